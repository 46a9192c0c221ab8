"""MakeCode projects, opened, compiled and run by MakeCode's own code."""

from xml.etree import ElementTree

import pytest
from hardware.exported import assert_agrees, export_largest, random_brain
from hardware.makecode import VARIANTS, ask, compile_project, run_project
from hardware.test_programs import two_tricks

import goodbot
from goodbot.brains import Tricks

pytestmark = pytest.mark.slow


def outline(blocks):
    """Each stack of blocks, without where it lies."""
    return sorted(
        [(part.get("type") or part.get("name"), (part.text or "").strip()) for part in stack.iter()]
        for stack in ElementTree.fromstring(blocks)
    )


def test_the_blocks_are_the_program_and_start_stop_and_cue_the_brain(kit, tmp_path):
    task, brain = two_tricks(kit("cutebot"))
    names = ["転がる नाचो 🐶", 'back" $x */\n//% shim=evil']
    brain = Tricks.of(dict(zip(names, brain.tricks.values(), strict=True)))
    goodbot.export(task, brain, "makecode", tmp_path)
    seen = ask(tmp_path, blocks=True)
    assert outline(seen["program"]) == outline((tmp_path / "main.blocks").read_text())
    assert {"start brain", "stop brain", "cue $trick", "cue next trick"} <= {*seen["toolbox"]}
    assert 'block="転がる नाचो 🐶"' in (tmp_path / "blocks.ts").read_text(encoding="utf-8")

    log = run_project(tmp_path, 2900, presses=[(2400, "AB"), (2500, "B"), (2700, "A")])
    left = [(time, data[1:3]) for time, name, data in log if name == "i2c 16" and data[0] == 1]

    def sent(first, last):
        return {tuple(data) for time, data in left if first <= time < last}

    assert sent(0, 2200) == sent(2500, 2700) == {(1, 0)}
    assert sent(2300, 2400) == {(2, 30)}
    assert sent(2420, 2500) == sent(2720, 2900) == {(1, 30)}


@pytest.mark.parametrize("board", VARIANTS)
def test_the_largest_brain_allowed_compiles_for_each_microbit(board, kit, tmp_path):
    when = "sin(time) + exp(sonar) + sqrt(sonar) + sonar ** 1.5 < 2"
    reflex = {"when": when, "motors": [-1, 1], "seconds": [5, 20], "either_way": True}
    task = kit(
        "maqueen", **{"wiring.board": board, "robot.step_time": 5, "robot.reflexes.a": reflex}
    )
    exported, refusal = export_largest(task, "makecode", tmp_path)
    assert f"too large for the {board}" in refusal
    assert compile_project(exported.files[0].parent, board).startswith(":")


def test_outputs_and_motion_agree_for_a_robot_that_has_no_microbit(tmp_path):
    task = goodbot.load_task("carbot")
    assert_agrees(task, random_brain(task), "makecode", tmp_path, steps=300)


def test_the_maqueen_project_will_not_drive_another_maqueen(kit, tmp_path):
    task = kit("maqueen")
    goodbot.export(task, random_brain(task), "makecode", tmp_path)
    log = run_project(tmp_path, 3000, {"i2c 16 51": list(b"MBT0046")})
    assert {str(value) for _, _, value in log} == {"[51]", "not for a Maqueen Plus or V5"}
