"""Exported code against the simulator."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from hardware.exported import (
    FIXED_REFLEX,
    QUICK,
    REPLAYS,
    assert_agrees,
    export_largest,
    random_brain,
    run_exported,
)
from hardware.uno import Uno, compile_sketch
from hypothesis import given, settings
from hypothesis import strategies as st
from micropython_microbit_fs import get_files

import goodbot
from goodbot.brains import Protoplan, blank_brain
from goodbot.cli.export import export as export_command
from goodbot.errors import InputError, InputWarning
from goodbot.hardware.export import export
from goodbot.hardware.export.firmware import write_firmware
from goodbot.runs.folder import RunFolder
from goodbot.tasks import load_task

SAMPLES = Path(__file__).parents[1] / "samples" / "format1"
SLOW_STEPS = {"robot.step_time": 0.1}
TARGETS = pytest.mark.parametrize("to", QUICK)


@TARGETS
@pytest.mark.parametrize(
    "plan",
    [
        {"hidden": 1, "decoding": "continuous"},
        {"hidden": 5, "decoding": "switches", "muted": ["light_left"]},
        {"hidden": 12, "decoding": "bits", "memory": False},
        {"hidden": 40, "decoding": "choice"},
        {"kind": "fsm", "states": 8, "thresholds": {"light_left": 0.7}},
        {"kind": "fsm", "states": 200, "inputs": ["light_right", "goal"]},
    ],
    ids=str,
)
def test_every_shape_of_brain_agrees(plan, to, tmp_path):
    task = load_task("carbot", changes={"brain": plan})
    assert_agrees(task, random_brain(task), to, tmp_path)


@TARGETS
def test_a_brain_with_protoplans_agrees(to, tmp_path):
    task, rng = load_task("carbot-sonar"), np.random.default_rng(1)
    plans, cues = rng.random((9, 4)), rng.random((9, 3, 7))
    brain = Protoplan.around(blank_brain(task), plans, cues, cue_only=["goal", "range_back"])
    brain = brain.with_genome(brain.random_genomes(rng, 1)[0])
    circling = brain.model_copy(update={"output_bias": [3.0] * 4})
    signals, _ = assert_agrees(task, circling, to, tmp_path)
    assert len(set(signals["plan_0"])) > 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "learner", "settings"),
    [
        ("carbot", "crbp", {}),
        ("carbot", "crbp", {"brain.hidden": 16, "max_actions": 100_000}),
        ("carbot", "cma", {"brain.hidden": 3, "generations": 100}),
        ("avoid", "cma", {"brain.hidden": 8, "generations": 50}),
        ("color-floor", "rank-ga", {"robot.reflexes.wall": FIXED_REFLEX}),
        ("color-floor", "rank-ga", {"robot.reflexes.wall": FIXED_REFLEX, "brain.states": 32}),
        ("carbot-sonar", "protoplans", {"max_actions": 100_000}),
        ("carbot-sonar", "protoplans", {"max_actions": 50_000, "plans": 8, "brain.hidden": 9}),
    ],
    ids=str,
)
def test_trained_brains_agree(task, learner, settings, tmp_path):
    run = goodbot.train(load_task(task), learner, seed=1, settings=settings, threads=1)
    for to in QUICK:
        assert_agrees(run.task, run.brain, to, tmp_path / to)


@TARGETS
def test_scaling_reflexes_ramps_and_goals_are_carried(to, kit, tmp_path):
    changes = {
        "robot.drive.ramp_time": 0.35,
        "robot.sensors.sonar.reach": 0.6,
        "robot.reflexes": {
            "back_off": {"when": "sonar < 0.15", "motors": [-1, -0.2], "seconds": [0.7, 0.7]},
            "lunge": {"when": "change(sonar) > 0.02 and left_motor > -1", "motors": [1, 1]},
        },
        "signals": {"int": "abs(change(speed)) * 3 + moving", "late": "time > 40.05 or reflex"},
        "goals": {
            "near": {"value": 0.3, "reached": "sonar < 0.3"},
            "far": {"value": -2, "reached": "sonar > 0.5 and goal"},
        },
        "brain.inputs": ["sonar", "floor_left", "goal", "int", "late", "turn", "left_motor_output"],
        "arena.size": [0.9, 0.9],
    }
    task = kit("xrp", **changes, **SLOW_STEPS)
    brain = random_brain(task)
    brain = brain.model_copy(update={"output_bias": [3.0, 2.0]})
    signals, _ = assert_agrees(task, brain, to, tmp_path)
    assert 0.05 < signals["reflex"].mean() < 0.95
    assert signals["reached"].sum() > 5


@pytest.mark.slow
@TARGETS
@pytest.mark.parametrize("plan", [{"kind": "fsm"}, {"decoding": "switches"}], ids=str)
def test_awkward_formulas_agree_through_reflexes_and_goal_switches(plan, to, tmp_path):
    shy = "range_far_left < 0.2 and forward and not reflex"
    changes = {
        "robot.drive.ramp_time": 0.25,
        "robot.reflexes": {
            "shy": {"when": shy, "motors": [-1, 0.3], "seconds": [0.3, 0.3]},
            "brake": {"when": "change(change(range_left)) > 0.01", "motors": [0, 0]},
        },
        "signals": {
            "by_zero": "min(2, abs(range_left / left_motor + 1 / 0 + time / moving / 100))",
            "news": "change(goal) + change(time) + change(reflex)",
        },
        "goals": {
            "open": {"value": 1, "reached": "change(range_ahead) > 0.003"},
            "turned": {"value": 0, "reached": "moving and reflex or turn > 11.3"},
        },
        "brain": {"inputs": ["range_left", "by_zero", "news", "goal", "forward", "reflex"], **plan},
    }
    task = load_task("avoid", changes=changes)
    brain = random_brain(task, 2)
    exported, simulated = run_exported(task, brain, to, tmp_path, steps=300)
    assert exported == pytest.approx(simulated, abs=1e-4)
    signals = goodbot.record(task, brain, 1, 300)
    assert signals["reflex"].any() and signals["reached"].sum() > 5


@TARGETS
def test_the_robot_stops_at_a_goal_that_ends_the_episode(to, kit, tmp_path):
    task = kit("xrp", goals={"done": {"reached": "time > 2.05", "then": "end"}}, **SLOW_STEPS)
    _, motors = assert_agrees(task, random_brain(task), to, tmp_path, steps=30)
    assert motors.any(axis=1).tolist() == [True] * 21 + [False] * 9


@TARGETS
def test_a_random_reflex_takes_every_length_and_both_ways(to, kit, tmp_path):
    reflex = {"when": "sonar < 0.5", "motors": [-1, 1], "seconds": [0.2, 0.4], "either_way": True}
    task = kit("xrp", **{"robot.reflexes.turn_away": reflex}, **SLOW_STEPS)
    export(task, blank_brain(task), to, tmp_path)
    steps = [({}, [0] * 3, [0, 0, raw]) for raw in [100, 900, 900, 900, 900] * 200]
    turns = REPLAYS[to](tmp_path, blank_brain(task), steps)[1][:, 1].reshape(-1, 5).sum(axis=1)
    values, counts = np.unique(turns, return_counts=True)
    assert values.tolist() == [-4, -3, -2, 2, 3, 4]
    assert counts.min() > 15


FORMULAS = st.recursive(
    st.sampled_from(["light_left", "light_right", "touching", "goal", "0", "1", "0.5", "True"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *(f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "/", "and", "or", "<", "!=")),
                *("(0.25 <= {} < {})", "(not {})", "(-{})", "abs({})", "sqrt({})", "change({})"),
                *("min({}, {})", "max({}, {}, 0.3)", "({} if {} else 1)", "cos(90 * {})"),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=8,
)


@pytest.mark.slow
@TARGETS
@settings(max_examples=8)
@given(formulas=st.lists(FORMULAS, min_size=8, max_size=8))
def test_formulas_mean_the_same(to, formulas, tmp_path_factory):
    signals = {f"f{index}": f"max(-2, min(2, {text}))" for index, text in enumerate(formulas)}
    plan = {"inputs": list(signals), "decoding": "continuous"}
    task = load_task("carbot", changes={"signals": signals, "brain": plan})
    task = task.model_copy(update={"wiring": None})
    folder = tmp_path_factory.mktemp("formulas")
    exported, simulated = run_exported(task, random_brain(task), to, folder, steps=50)
    assert exported == pytest.approx(simulated, abs=1e-4)


@TARGETS
def test_a_name_cannot_break_out_of_a_comment(to, tmp_path):
    name = '*/ BOOM /* \nBOOM\r"""; BOOM ??/ \\ coding: rot13 \u2028é{{ 1 }}'
    task = load_task("carbot", changes={"name": name, "description": name})
    assert_agrees(task, random_brain(task), to, tmp_path / "robot", steps=5)
    files = [*(tmp_path / "robot").glob("*.[chp]*"), *write_firmware(task, tmp_path / "tether")]
    for path in files:
        title, *rest = path.read_bytes().decode("ascii").splitlines()
        assert title.count("*/") <= 1 and "BOOM" not in "".join(rest)
    with pytest.raises(InputError, match="cannot be a name"):
        load_task("carbot", changes={"robot.reflexes": {"a */ b": {"when": "1", "motors": [0, 0]}}})


def test_a_goal_switch_that_only_the_simulator_can_see_is_refused(tmp_path):
    task = load_task("carbot", changes={"goals.seek.reached": "x < 0.2"})
    with pytest.raises(InputError, match=r"goals\.seek\.reached: only the simulator knows 'x'"):
        export(task, blank_brain(task), "c", tmp_path)
    blind = task.changed({"brain.inputs": ["light_left"]})
    assert export(blind, blank_brain(blind), "c", tmp_path).files
    with pytest.raises(InputError, match="not empty"):
        export(blind, blank_brain(blind), "c", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("board", ["uno", "nano", "mega"])
def test_every_kind_of_wiring_compiles(board, kit, tmp_path):
    motors = {
        "left_motor": {"kind": "servo", "pin": 4, "reversed": True},
        "right_motor": {"kind": "h-bridge", "enable": None, "least_power": 0.2},
    }
    task = kit("arduino", wiring={"board": board, "motors": motors})
    export(task, random_brain(task), "arduino", tmp_path / "robot")
    write_firmware(task, tmp_path / "tether")
    assert compile_sketch(tmp_path / "robot", board) and compile_sketch(tmp_path / "tether", board)


@pytest.mark.slow
def test_protoplans_fit_an_uno_as_estimated(tmp_path):
    brain = goodbot.load_brain(SAMPLES / "protoplan-brain.json")
    size = export(load_task("carbot-sonar"), brain, "arduino", tmp_path / "robot").size
    assert 0.75 * size.flash < compile_sketch(tmp_path / "robot")[1] <= size.flash


@pytest.mark.slow
@pytest.mark.parametrize("changes", [{}, {"brain.layers": []}, {"robot.preset": "mbot"}], ids=str)
def test_a_wrestler_fits_an_uno_as_estimated(changes, tmp_path):
    task = load_task("sumo", changes=changes)
    size = export(task, random_brain(task), "arduino", tmp_path / "robot").size
    assert 0.75 * size.flash < compile_sketch(tmp_path / "robot")[1] <= size.flash


@pytest.mark.slow
def test_a_sketch_without_wiring_compiles_and_says_so(kit, tmp_path):
    task = kit("xrp")
    exported = export(task, random_brain(task), "arduino", tmp_path / "robot")
    assert "wiring is for the pico" in exported.unwired
    compile_sketch(tmp_path / "robot")


def test_a_brain_is_checked_against_its_board_even_if_a_sensor_is_not_wired(kit, tmp_path):
    task = kit("xrp", **{"robot.sensors.scan": {"kind": "lidar", "beams": 360}})
    with pytest.raises(InputError, match="too large for the pico"):
        export(task, random_brain(task), "micropython", tmp_path)
    task = task.changed({"brain.inputs": ["sonar"]})
    unwired = export(task, random_brain(task), "micropython", tmp_path).unwired
    assert "add scan_0, scan_1" in unwired and len(unwired) < 200


def test_a_folder_that_cannot_hold_a_sketch_is_refused(kit, tmp_path):
    with pytest.raises(InputError, match="Arduino IDE will not open"):
        write_firmware(kit("arduino"), tmp_path / "my robot")
    (tmp_path / "notes").touch()
    with pytest.raises(InputError, match="this is a file"):
        write_firmware(kit("arduino"), tmp_path / "notes")
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


def test_a_brain_that_would_miss_its_step_or_not_load_is_refused(kit, tmp_path):
    task = kit("xrp", **{"brain.hidden": 25})
    with pytest.raises(InputError, match=r'too slow.*step_time="\d+ms"') as refusal:
        export(task, blank_brain(task), "micropython", tmp_path)
    slower = task.changed({"robot.step_time": str(refusal.value).split('"')[1]})
    assert export(slower, blank_brain(slower), "micropython", tmp_path / "robot").files
    large = task.changed({"brain.hidden": 35, "robot.step_time": 1})
    with pytest.raises(InputError, match="1,437 numbers the program would take about 14 s to load"):
        export(large, blank_brain(large), "micropython", tmp_path / "large")
    assert [path.name for path in tmp_path.iterdir()] == ["robot"]


TIMED = """#include "controller.h"
controller_state state;
void setup() {
  float raw[CONTROLLER_SENSORS] = {1, 0, 0, 0, 377, 613}, motors[2];
  controller_reset(&state);
  Serial.begin(115200);
  unsigned long began = micros();
  for (int i = 0; i < 4; i++) controller_step(&state, raw, motors);
  Serial.println((micros() - began) / 4);
}
void loop() {}
"""


@pytest.mark.slow
@pytest.mark.parametrize("plan", [{"hidden": 20}, {"kind": "gru"}], ids=str)
def test_a_step_takes_an_uno_as_long_as_estimated(plan, tmp_path):
    task = load_task("carbot", changes={"brain": plan})
    size = export(task, random_brain(task), "arduino", tmp_path / "robot").size
    (tmp_path / "robot" / "robot.ino").write_text(TIMED)
    uno = Uno(compile_sketch(tmp_path / "robot")[0], task)
    uno.sleep(0.2)
    assert 0.7 * size.seconds < int(uno.read()) / 1e6 < size.seconds


def test_a_brain_file_is_exported_with_the_task_beside_it_or_a_named_one(tmp_path):
    export_command(SAMPLES / "lesson" / "kept-1.json", "c", tmp_path / "kept")
    alone = SAMPLES / "protoplan-brain.json"
    with pytest.raises(InputError, match="does not describe its robot; add --task"):
        export_command(alone, "c", tmp_path / "alone")
    export_command(alone, "c", tmp_path / "alone", task="carbot-sonar")
    assert "protoplans" in (tmp_path / "alone" / "brain.c").read_text()
    assert (tmp_path / "kept" / "brain.c").exists()


def test_a_kept_brain_named_without_its_folder_is_pointed_to(tmp_path, monkeypatch):
    monkeypatch.chdir(SAMPLES)
    with pytest.raises(InputError, match=r"did you mean lesson.kept-1\.json"):
        export_command(Path("kept-1.json"), "c", tmp_path)


@pytest.mark.slow
def test_the_largest_brain_allowed_goes_into_a_microbits_hex(kit, tmp_path):
    task = kit("cutebot", **{"robot.step_time": 1})
    exported, refusal = export_largest(task, "micropython", tmp_path)
    main, hex_file = (file.read_text() for file in exported.files)
    assert "too large for the microbit" in refusal
    assert [(file.name, file.get_text()) for file in get_files(hex_file)] == [("main.py", main)]


def test_a_brain_that_is_given_a_task_of_another_pace_gets_a_warning(kit, tmp_path):
    task = kit("xrp", **{"robot.step_time": 0.1})
    run = RunFolder.create(tmp_path / "run", "", "training", {}, task).path
    blank_brain(task).save(run / "brain.json")
    (newer := tmp_path / "newer.toml").write_text('robot.preset = "xrp"\narena.size = [2, 2]')
    with pytest.warns(InputWarning, match="learned with a step of 100 ms, .* every 20 ms"):
        export_command(run, "c", tmp_path / "fast", str(newer))
    with warnings.catch_warnings(action="error"):
        export_command(run, "c", tmp_path / "same", str(run))
