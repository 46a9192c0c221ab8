"""Exported programs as a MicroPython board runs them."""

import ast

import numpy as np
import pytest
import serial
from hardware.exported import export_largest, random_brain
from hardware.micropython import HostBoard, microbit, type_in
from hardware.uno import wait_for

from goodbot.hardware.export import export
from goodbot.sim.robots import Robots
from goodbot.tasks.wiring import START_DELAY

pytestmark = pytest.mark.slow


def simulated_motors(task, brain, readings, steps):
    robots, motors = Robots(task, brain), []
    for _ in range(steps):
        robots.feel(readings)
        robots.run("derive", "observe", "think", "decode")
        motors.append(robots.motors[0])
    return np.array(motors)


def test_an_xrp_runs_its_brain_once_a_step(kit, tmp_path):
    task = kit("xrp")
    brain = random_brain(task)
    export(task, brain, "micropython", tmp_path)
    with HostBoard(tmp_path, {"LINE_L": 850, "LINE_R": 550, "RANGE_ECHO": 2000}) as board:
        wait_for(lambda: len(board.log) >= 22)
        writes = [write for write in board.log if write[1].startswith("motor")]
    times, _, efforts = zip(*writes[:12], strict=True)
    readings = {"floor_left": 0.25, "floor_right": 1, "sonar": 0.343}
    assert efforts[2:] == pytest.approx(
        simulated_motors(task, brain, readings, 5).ravel(), abs=1e-5
    )
    assert np.diff(times[::2]) == pytest.approx([1000 * START_DELAY, 20, 20, 20, 20], abs=6)


@pytest.mark.parametrize("kind", ["elman", "fsm"])
def test_the_largest_brain_allowed_runs_on_a_microbit(kind, kit, tmp_path):
    task = kit(
        "maqueen", **{"wiring.board": "microbit-v1", "brain.kind": kind, "robot.step_time": 0.3}
    )
    exported, refusal = export_largest(task, "micropython", tmp_path)
    assert "too large for the microbit-v1" in refusal and "the board has 9,500" in refusal
    assert "--to makecode" in refusal
    folder = exported.files[0].parent
    key = "brain.states" if kind == "fsm" else "brain.hidden"
    task = task.changed({key: int(folder.name.removeprefix("size"))})
    with microbit(folder) as url, serial.serial_for_url(url, timeout=START_DELAY + 2) as link:
        link.write(b"\x04")
        assert b"Error" not in link.read_until(b">>> ")
        link.timeout = 30
        link.write(b"\x03")
        assert b"KeyboardInterrupt" in link.read_until(b">>> ")
        type_in(link, "controller = Controller()")
        motors = [ast.literal_eval(type_in(link, "controller.step([1, 0, 250])")) for _ in range(3)]
    readings = {"floor_left": 1, "floor_right": 0, "sonar": 0.25}
    expected = simulated_motors(task, random_brain(task), readings, 3)
    print(f"motors differ by {np.abs(motors - expected).max():.1e}")
    assert np.array(motors) == pytest.approx(expected, abs=1e-5)
