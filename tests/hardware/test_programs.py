"""What an exported program does around its controller: starting, and finding black and white."""

from itertools import groupby

import numpy as np
import pytest
from hardware.micropython import HostBoard
from hardware.uno import Uno, compile_sketch, wait_for

import goodbot
from goodbot.brains import Trick, Tricks
from goodbot.hardware.driving import Drive
from goodbot.hardware.tether import connect

TAPE = {"arena.patches": [{"circle": [1, 1, 0.5], "width": 0.02}]}


def copier(task):
    """A brain whose motors are 2 × logistic(reading) - 1 of the two floor sensors."""
    task = task.changed({"brain.kind": "feedforward", "brain.layers": []})
    blank = goodbot.blank_brain(task)
    return task, blank.with_genome(np.eye(2, len(blank.inputs) + 1).ravel())


def shades(motors):
    return 2 * np.arctanh(motors)


def assert_xrp_sees(board, left, right, expected):
    """Its wiring says 950 for black and 550 for white."""
    board.give({"LINE_L": left, "LINE_R": right})
    motors = lambda: [board.outputs.get(f"motor {index}", 0) for index in (1, 2)]  # noqa: E731
    wait_for(lambda: shades(motors()) == pytest.approx(expected, abs=0.01))


def test_a_micropython_program_finds_its_own_black_and_white(kit, tmp_path):
    goodbot.export(*copier(kit("xrp", **TAPE)), "micropython", tmp_path)
    with HostBoard(tmp_path, {"LINE_L": 640, "LINE_R": 640}) as board:
        assert_xrp_sees(board, 640, 640, [1, 1])
        assert_xrp_sees(board, 860, 640, [0, 1])
        assert_xrp_sees(board, 750, 805, [0.5, 0.25])


@pytest.mark.parametrize(("black", "white"), [(950, 800), (300, 60)])
def test_a_line_follower_finds_levels_that_are_far_from_the_wirings(kit, tmp_path, black, white):
    stain = {"rectangle": [0, 0, 0.4, 0.4], "brightness": 0.5}
    task = kit("xrp", **{"arena.patches": [*TAPE["arena.patches"], stain], "arena.line": "black"})
    goodbot.export(*copier(task), "micropython", tmp_path)
    with HostBoard(tmp_path, {"LINE_L": white, "LINE_R": white}) as board:
        assert_xrp_sees(board, black, white, [0, 1])
        assert_xrp_sees(board, white, (black + white) // 2, [1, 0.5])


def test_a_floor_with_grays_is_read_as_the_wiring_says(kit, tmp_path):
    gray = {"rectangle": [0, 0, 1, 1], "brightness": 0.5}
    task = kit("xrp", **{"arena.patches": [*TAPE["arena.patches"], gray]})
    goodbot.export(*copier(task), "micropython", tmp_path)
    assert "darkest" not in (tmp_path / "main.py").read_text()


def test_a_micropython_program_waits_for_its_button(kit, tmp_path):
    goodbot.export(*copier(kit("cutebot", **{"wiring.start": "button"})), "micropython", tmp_path)
    with HostBoard(tmp_path, {13: 1, 14: 1}) as board:
        wait_for(lambda: board.milliseconds > 2600)
        assert len(board.log) == 2

        def press_and_let_go():
            board.give({13: 1, 14: 1, "a": board.milliseconds // 200 % 2})
            return board.outputs["i2c 16"][2] > 0

        wait_for(press_and_let_go)


@pytest.mark.slow
def test_a_sketch_waits_for_its_button_and_finds_its_own_black_and_white(kit, tmp_path):
    changes = {"wiring.start": "button", "wiring.motors.left_motor.standby": 4, **TAPE}
    task, brain = copier(kit("arduino", **changes))
    goodbot.export(task, brain, "arduino", tmp_path / "robot")
    uno = Uno(compile_sketch(tmp_path / "robot")[0], task)

    def sees(left, right):
        uno.show({"floor_left": left, "floor_right": right, "sonar": 0.5})
        uno.sleep(0.6)
        return shades(uno.motors)

    assert not any(sees(0.75, 0.75)) and uno.level(4) == 1
    uno.sleep(2)
    assert not any(uno.motors)
    for down in (True, False):
        uno.push("reward", down)
        uno.sleep(0.05)
    assert sees(0.75, 0.75) == pytest.approx([1, 1], abs=0.03)
    assert sees(0.15, 0.75) == pytest.approx([0, 1], abs=0.03)
    assert sees(0.45, 0.3) == pytest.approx([0.5, 0.25], abs=0.03)


def test_a_micropython_button_can_be_turned_round(kit, tmp_path):
    task, brain = two_tricks(kit("xrp", **{"wiring.buttons.reward.raw": [1, 0]}))
    goodbot.export(task, brain, "micropython", tmp_path)
    with HostBoard(tmp_path, {"BOARD_USER_BUTTON": 0}) as board:
        wait_for(lambda: board.outputs.get("motor 1", 0) > 0.9)
        board.give({"BOARD_USER_BUTTON": 1})
        wait_for(lambda: board.outputs["motor 1"] < -0.9)


def two_tricks(task):
    """Ahead and back, whatever the sensors say."""
    task, brain = copier(task)
    biases = np.eye(len(brain.inputs) + 1)[[-1, -1]].ravel()
    ways = {"ahead": 9, "back": -9}
    return task, Tricks.of({n: Trick(brain=brain.with_genome(w * biases)) for n, w in ways.items()})


def test_the_button_calls_for_the_next_trick_in_micropython(kit, tmp_path):
    goodbot.export(*two_tricks(kit("xrp")), "micropython", tmp_path)
    with HostBoard(tmp_path) as board:
        for way in (1, -1, 1):
            wait_for(lambda way=way: board.outputs.get("motor 1", 0) * way > 0.9)
            board.give({})
            steps = len(board.log)
            wait_for(lambda steps=steps: len(board.log) > steps + 4)
            board.give({"BOARD_USER_BUTTON": 0})


@pytest.mark.slow
def test_the_button_calls_for_the_next_trick_in_a_sketch(kit, tmp_path):
    task, brain = two_tricks(kit("arduino", **{"wiring.start": "100 ms"}))
    goodbot.export(task, brain, "arduino", tmp_path / "robot")
    uno = Uno(compile_sketch(tmp_path / "robot")[0], task)
    uno.sleep(0.25)  # For the sonar to settle.
    for way in (1, -1, 1):
        uno.sleep(0.2)
        assert uno.motors == pytest.approx((way, way), abs=0.02)
        for down in (True, False, True, False):  # The contact bounces.
            uno.push("reward", down)
            uno.sleep(0.025)


def test_the_button_calls_for_the_next_trick_on_the_tether(kit, tethered_uno, plug_in):
    task, brain = two_tricks(kit("arduino"))
    uno, drive, ways = tethered_uno(task), Drive(task, brain), []
    plug_in(uno)
    with connect(task, "uno") as tether:
        for _ in drive.run(tether, 29, clock=uno):
            uno.push("reward", drive.steps % 10 in (5, 6, 7))
            uno.push("punish", drive.steps < 4)
            ways.append(round(uno.motors[0]))
    assert [way for way, _ in groupby(ways)] == [1, -1, 1, -1]
