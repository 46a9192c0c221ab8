"""The faults of a real robot, against what the names of their settings promise."""

import math

import numpy as np
import pytest
from scenes import task_from

import goodbot
from goodbot import InputError
from goodbot.sim.robots import Robots
from goodbot.tasks.loading import PRESETS, built_in

FIELD = """
[robot]
body = { radius = 0.05 }
drive = { kind = "wheels", speed = 1, track = 0.2 }
step_time = 0.01
sensors.ground = { kind = "floor" }
sensors.spin = { kind = "gyro" }
sensors.wheel = { kind = "encoder", wheel = "right" }
[arena]
size = [4, 4]
patches = [{ rectangle = [0, 0, 2, 4] }]
start = { x = 1, y = 2, heading = 0 }
"""


def robots_with(changes, count=1):
    task = task_from(FIELD, {f"robot.{key}": value for key, value in changes.items()})
    return Robots(task, goodbot.blank_brain(task), count)


def speeds(changes, motors=(1, 1), steps=100, count=1):
    return robots_with(changes, count).step(steps, motors)["progress"] / 0.01


@pytest.mark.parametrize("step_time", [0.005, 0.02, 0.1])
def test_lag_and_latency_cost_the_same_distance_at_any_step_time(step_time):
    robots = robots_with({"step_time": step_time, "drive.lag": "100 ms", "drive.latency": 0.035})
    trace = robots.step(round(2 / step_time), (1, 1))
    assert trace["x"][0, -1] - 1 == pytest.approx(2 - 0.1 - 0.035, abs=1e-3)


def test_a_lagging_robot_reaches_63_percent_in_its_lag_and_stops_when_put_down():
    robots = robots_with({"drive.lag": 0.2, "drive.turn_lag": 0.05})
    trace = robots.step(21, (0.5, 1))
    assert trace["progress"][0, 19:21].mean() / 0.0075 == pytest.approx(0.632, abs=0.002)
    assert trace["spin"][0, 4:6].mean() / math.degrees(2.5) == pytest.approx(0.632, abs=0.005)
    assert robots.place(3, 3, 0)
    assert not robots.step(3, (0, 0))["progress"].any()


def test_a_dead_band_eats_weak_signals_and_leaves_full_speed():
    found = [speeds({"drive.dead_band": 0.2}, (s, s), 1)[0, 0] for s in (0.19, 0.6, -0.6, 1)]
    assert found == pytest.approx([0, 0.5, -0.5, 1], abs=1e-4)


def test_grip_limits_the_acceleration_along_and_across():
    assert np.diff(speeds({"drive.grip": 2})[0, :45]) / 0.01 == pytest.approx(2, abs=0.01)
    trace = robots_with({"drive.grip": 2}).step(100, (0.2, 1))
    assert math.radians(trace["spin"][0, -1]) * 0.6 == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    ("changes", "low", "high"),
    [
        ({"variation.battery": 0.1}, 0.9, 1.1),
        ({"drive.lag": 0.1, "variation.lag": 0.5}, 0.85, 0.95),
        ({"drive.latency": 0.1, "variation.latency": 0.5}, 0.85, 0.95),
        ({"drive.grip": 4, "variation.grip": 0.5}, 0.755, 0.922),
    ],
)
def test_episodes_differ_over_the_whole_stated_range(changes, low, high):
    meters = speeds(changes, count=600).mean(axis=1)
    assert (meters.min(), meters.max()) == pytest.approx((low, high), abs=0.003)


def test_a_spot_blurs_an_edge_over_its_width_and_levels_move_black_and_white():
    robots = robots_with({"sensors.ground.spot": "4 cm"}, 3)
    assert robots.place([1.97, 2.011, 2.03], 2, 0)
    # One standard deviation from the edge, give or take half a pixel of 2 mm.
    assert robots["ground"] == pytest.approx([0, 0.84, 1], abs=0.04)
    robots = robots_with({"variation.levels": 0.2}, 600)
    black = robots["ground"]
    assert robots.place(3, 2, 0)
    ends = [black.min(), black.max(), robots["ground"].min(), robots["ground"].max()]
    assert ends == pytest.approx([0, 0.2, 0.8, 1], abs=0.005)


def test_noise_is_uniform_and_new_at_each_step():
    noise = robots_with({"sensors.spin.noise": 3}, 100).step(100, (0, 0))["spin"]
    assert np.histogram(noise, 5, (-3, 3))[0] == pytest.approx(2000, rel=0.08)
    assert abs(np.corrcoef(noise[:, 1:].ravel(), noise[:, :-1].ravel())[0, 1]) < 0.04


def test_an_encoder_loses_no_count_and_rolls_on_against_a_wall():
    trace = robots_with({"sensors.wheel.resolution": "3 mm"}).step(400, (1, 1))
    assert trace["touching"][0, -1] and np.unique(trace["wheel"]) == pytest.approx([0.9, 1.2])
    assert trace["wheel"].sum() * 0.01 == pytest.approx(4, abs=0.003)


@pytest.mark.parametrize("resolution", [0.009, 0.03])
def test_a_coarse_encoder_loses_no_count_in_short_steps(resolution):
    trace = robots_with({"sensors.wheel.resolution": resolution}).step(200, (-1, -1))
    assert trace["wheel"].sum() * 0.01 == pytest.approx(-2, abs=resolution)


@pytest.mark.parametrize("lag", [0, 0.05])
def test_a_car_with_little_grip_keeps_its_turning_circle_as_it_starts_and_stops(lag):
    drive = {"kind": "car", "speed": 1, "turn_rate": 90, "grip": 2, "lag": lag}
    text = FIELD.replace(', wheel = "right"', "").replace(", track = 0.2", "")
    task = task_from(text, {"robot.drive": drive})
    robots = Robots(task, goodbot.blank_brain(task))
    for throttle in (1, 0):
        trace = robots.step(60, (throttle, 1))
        assert trace["spin"] == pytest.approx(90 * trace["progress"] / 0.01, abs=0.05)


def test_a_slow_sensor_keeps_its_own_time_in_each_episode():
    robots = robots_with({"sensors.sonar": {"kind": "range", "reach": 5, "period": "30 ms"}}, 2)
    robots.step(1, (1, 1))
    robots.reset([False, True])
    changed = np.diff(robots.step(7, (1, 1))["sonar"]) != 0
    assert changed.tolist() == [[True, False, False] * 2, [False, True, False] * 2]


def test_a_lidar_of_360_beams_maps_the_room_and_feeds_a_brain():
    task = task_from(FIELD, {"robot.sensors.scan": {"kind": "lidar", "beams": 360, "reach": 5}})
    brain = goodbot.blank_brain(task)
    start = goodbot.record(task, brain, 1, 1).start
    hits = [start[f"scan_{n}"][0] * np.exp(1j * math.radians(n)) - 1 for n in range(360)]
    assert np.maximum(np.abs(np.real(hits)), np.abs(np.imag(hits))) == pytest.approx(2, abs=1e-4)
    assert len(brain.inputs) == 363


def test_a_response_table_is_used_to_its_end():
    infrared = {"kind": "range", "response": [[0, 1000], [4, 0]]}
    assert robots_with({"sensors.infrared": infrared})["infrared"] == pytest.approx(250)


@pytest.mark.parametrize("name", built_in(PRESETS))
def test_every_preset_is_a_real_robot(name):
    robot = task_from(f'robot.preset = "{name}"\narena.size = [1, 1]').robot
    assert robot.drive.lag and robot.drive.latency and robot.drive.grip and robot.variation.lag


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"drive.latency": 20}, 'as in "20 ms"'),
        ({"drive.dead_band": 0.6, "variation.dead_band": 0.8}, "stop a motor"),
        ({"drive": {"kind": "car", "speed": 1, "turn_rate": 90}}, "wheel: a car has one speed"),
        ({"sensors.eye": {"kind": "range", "rays": 5}}, "give the `spread`"),
        ({"sensors.a": {"kind": "lidar"}, "sensors.a_3": {"kind": "light"}}, "'a_3'"),
        ({"sensors.a": {"kind": "lidar", "beams": 361}}, "360"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, words):
    with pytest.raises(InputError, match=words):
        robots_with(changes)
