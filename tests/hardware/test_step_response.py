"""The step test on a MuJoCo robot, whose motors share nothing with the model that is fitted."""

import math

import mujoco
import pytest
from mass.robots import TICK, Build, Robot

from goodbot.errors import InputError
from goodbot.hardware.calibration import calibrate, read_sheet
from goodbot.hardware.calibration.measurements import write_sheet
from goodbot.hardware.calibration.response import motion_sensor, step_test
from goodbot.hardware.wired import Wired

BUILD = Build(kilograms=0.6, wheel_radius=0.03, rise_time=0.2, friction=0.17, delay=0.03)
EXTRA = {
    "sonar": {},
    "wheel": {
        "robot.sensors.wheel": {"kind": "encoder", "wheel": "left"},
        "wiring.sensors.wheel": {"kind": "xrp-encoder", "side": "left"},
    },
    "spin": {"robot.sensors.spin": {"kind": "gyro"}, "wiring.sensors.spin": {"kind": "xrp-gyro"}},
}


class Tethered:
    """Both the tether and the clock. Each command reaches the motors after the build's delay."""

    def __init__(self, task, name, wall=0.5):
        self.wired, self.name, self.sent = Wired.of(task), name, []
        self.robot = Robot(task, BUILD, seed=0, boxes=[(wall, -2, wall + 0.1, 2)])
        self.robot.place(0, 0, 0)
        self.counted = 0, self.monotonic() - 0.015

    def monotonic(self):
        return self.robot.data.time

    def sleep(self, seconds):
        for _ in range(math.ceil(seconds / TICK)):
            while self.sent and self.sent[0][0] + BUILD.delay <= self.monotonic():
                self.robot.data.ctrl[:] = self.sent.pop(0)[1]
            mujoco.mj_step(self.robot.model, self.robot.data)

    def act(self, motors):
        self.sent.append((self.monotonic(), motors))

    def stop(self):
        self.act((0, 0))

    def raw(self):
        data, (before, then) = self.robot.data, self.counted
        self.robot.echoes.clear()
        self.counted = round(data.joint("left").qpos[0] / math.tau * 585), data.time
        value = {
            "sonar": round(1000 * (self.robot.readings()["sonar"] or 9.999)),
            "wheel": round((self.counted[0] - before) * 60 * math.pi / 585 / (data.time - then)),
            "spin": round(10 * math.degrees(data.qvel[5])),
        }[self.name]
        return [value] * len(self.wired.sensors)


@pytest.mark.parametrize("name", EXTRA)
def test_it_finds_the_lag_the_dead_band_and_the_latency(name, kit, tmp_path):
    task = kit("xrp", **EXTRA[name])
    assert motion_sensor(task.robot) == name
    tether = Tethered(task, name)
    write_sheet(tmp_path / "sheet.csv", list(step_test(tether, name, tether)))
    drive = task.changed(
        calibrate(task, read_sheet(tmp_path / "sheet.csv", task)).changes
    ).robot.drive
    # A sonar is slow and noisy: over six seeds its lag had a standard deviation of 20%.
    assert drive.lag == pytest.approx(BUILD.rise_time, rel=0.35 if name == "sonar" else 0.05)
    assert drive.dead_band == pytest.approx(BUILD.friction, abs=0.02)
    assert drive.latency == pytest.approx(BUILD.delay, abs=0.02 if name == "sonar" else 0.003)


def test_a_new_dead_band_leaves_the_powers_that_followed_from_a_speed(kit):
    task = kit("xrp", **EXTRA["wheel"], **{"robot.drive.speed": "0.37 km/h"})
    tether = Tethered(task, "wheel")
    fitted = task.changed(calibrate(task, list(step_test(tether, "wheel", tether))).changes)
    assert fitted.robot.drive.dead_band != task.robot.drive.dead_band
    assert Wired.of(fitted).fingerprint == Wired.of(task).fingerprint


def test_a_step_test_with_no_wall_in_sight_is_refused(kit):
    task = kit("xrp")
    tether = Tethered(task, "sonar", wall=5)
    with pytest.raises(InputError, match="sonar did not see the robot move"):
        calibrate(task, list(step_test(tether, "sonar", tether)))


def test_a_lidars_beam_is_not_used_since_no_sheet_can_name_it(kit):
    task = kit("xrp", **{"robot.sensors.sonar": False, "robot.sensors.scan": {"kind": "lidar"}})
    assert motion_sensor(task.robot) is None
