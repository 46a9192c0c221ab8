"""What an exported program does around its controller: starting, and finding black and white."""

from itertools import groupby

import numpy as np
import pytest
from hardware.makecode import run_project
from hardware.micropython import HostBoard
from hardware.uno import Uno, compile_sketch, wait_for

import goodbot
from goodbot.brains import Trick, Tricks
from goodbot.hardware.driving import Drive
from goodbot.hardware.export.firmware import write_firmware
from goodbot.hardware.protocol import Line
from goodbot.hardware.tether import connect

PINS_8_TO_13 = 0x23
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


@pytest.mark.slow
def test_a_short_press_in_a_long_step_calls_for_the_next_trick_in_micropython(kit, tmp_path):
    clock = "from time import ticks_ms; begun = ticks_ms()"
    driver = {"setup": clock, "read": "abs(ticks_ms() - begun - 450) < 50", "gives": "bit"}
    button = {"wiring.drivers.timed": driver, "wiring.buttons.reward": {"kind": "timed"}}
    task = kit("xrp", **{"robot.step_time": 0.8, "wiring.start": 0}, **button)
    goodbot.export(*two_tricks(task), "micropython", tmp_path)
    with HostBoard(tmp_path) as board:
        wait_for(lambda: len(efforts(board.log)) >= 3)
        assert efforts(board.log)[:3] == pytest.approx([0, 1, -1], abs=0.01)


def efforts(log):
    return [effort for _, name, effort in log if name == "motor 1"]


@pytest.mark.slow
def test_a_start_button_that_bounces_and_is_held_begins_the_first_trick(kit, tmp_path):
    task, brain = two_tricks(kit("arduino", **{"wiring.start": "button"}))
    goodbot.export(task, brain, "arduino", tmp_path / "robot")
    uno = Uno(compile_sketch(tmp_path / "robot")[0], task)
    for down, seconds in ((False, 0.3), (True, 0.001), (False, 0.001), (True, 0.7)):
        uno.push("reward", down)
        uno.sleep(seconds)
    assert not any(uno.motors)
    uno.push("reward", False)
    uno.sleep(0.6)
    assert uno.motors == pytest.approx((1, 1), abs=0.02)


@pytest.mark.slow
def test_a_sketch_holds_its_servo_at_the_middle_until_it_starts(kit, tmp_path):
    servo = {"kind": "servo", "pin": 4, "reversed": True, "power": 0.8}
    changes = {"wiring.motors.left_motor": servo, "wiring.start": 0.2}
    task, brain = two_tricks(kit("arduino", **changes))
    goodbot.export(task, brain, "arduino", tmp_path / "robot")
    uno = Uno(compile_sketch(tmp_path / "robot")[0], task)
    for wait, microseconds in ((0.31, 1500), (0.2, 1100)):
        uno.sleep(wait)
        levels = [uno.sleep(1e-5) or uno.level(4) for _ in range(6000)]
        pulses = [10 * len([*run]) for level, run in groupby(levels) if level]
        assert max(pulses, default=0) == pytest.approx(microseconds, abs=30)


def far_sighted(kit, preset, period):
    """Its sonar waits 29 ms for an echo, which is longer than a step."""
    sonar = {"robot.sensors.sonar.reach": 3, "robot.sensors.sonar.period": period}
    return two_tricks(kit(preset, **sonar, **{"wiring.start": 0}))


@pytest.mark.slow
@pytest.mark.parametrize("period", [0.04, 0.06])
@pytest.mark.parametrize("to", ["micropython", "makecode"])
def test_steps_make_up_for_the_wait_for_an_echo(to, period, kit, tmp_path):
    goodbot.export(*far_sighted(kit, "cutebot", period), to, tmp_path)
    if to == "makecode":
        log = run_project(tmp_path, 1500, {"echo milliseconds": 29})
    else:
        with HostBoard(tmp_path, {"echo milliseconds": 29}) as board:
            wait_for(lambda: board.milliseconds > 1500)
            log = board.log
    times = [time for time, name, data in log if name == "i2c 16" and data[:2] == [1, 2]]
    assert (times[30] - times[0]) / 30 == pytest.approx(20, abs=1)


@pytest.mark.slow
def test_a_sketch_pings_no_more_often_for_steps_that_are_late(kit, tmp_path):
    task, brain = far_sighted(kit, "arduino", 0.04)
    goodbot.export(task, brain, "arduino", tmp_path / "robot")
    uno = Uno(compile_sketch(tmp_path / "robot")[0], task)
    uno.call("set_sonar", 11, 12, 28_500)
    uno.sleep(0.3)
    echoes = [uno.sleep(2e-4) or uno.call("register", PINS_8_TO_13) >> 4 & 1 for _ in range(2000)]
    assert sum(level for level, _ in groupby(echoes)) in (10, 11)


@pytest.mark.slow
def test_makecodes_start_block_forgets_the_black_of_the_air(kit, tmp_path):
    wires = {
        f"wiring.sensors.floor_{side}": {"kind": "analog", "pin": pin, "raw": [300, 800]}
        for pin, side in enumerate(("left", "right"))
    }
    goodbot.export(*copier(kit("cutebot", **wires, **TAPE)), "makecode", tmp_path)
    lifted = [(2400, {0: 0, 1: 0}), (2500, {0: 300, 1: 800})]
    log = run_project(tmp_path, 2800, {0: 300, 1: 800}, [(2600, "B"), (2700, "A")], lifted)
    left = {time // 100: data[2] for time, name, data in log if name == "i2c 16" and data[0] == 1}
    assert left[23] == left[27] == 0 < left[25]


@pytest.mark.slow
def test_a_jammed_i2c_bus_does_not_keep_a_tethered_unos_motors_on(kit, tmp_path):
    changes = {
        "wiring.drivers.ranger": {"read": "i2c_read(0x29, 1)[0]", "gives": "millimeters"},
        "wiring.sensors.sonar": {"kind": "ranger"},
    }
    write_firmware(task := kit("arduino", **changes), tmp_path / "tether")
    uno = Uno(compile_sketch(tmp_path / "tether")[0], task, at_rest=False)

    def send(*line):
        uno.sleep(0.02)
        uno.write(Line(*line).encode())
        uno.sleep(0.02)

    send("hello", 1)
    send("drive", 2, (1000, 1000))
    assert all(uno.motors)
    uno.call("jam_i2c")
    send("read", 3)
    uno.sleep(0.2)
    assert not any(uno.motors)
