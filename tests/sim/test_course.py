"""The signals of a course, against a plain twin and against geometry."""

import numpy as np
import pytest
from scenes import task_from

import goodbot
from goodbot.analysis.course import lap_figures
from goodbot.sim.robots import Robots

ROBOT = """
[robot]
body = { radius = 0.04 }
drive = { kind = "unicycle", speed = 0.3, turn_rate = 360 }
step_time = 0.02
sensors.floor = { kind = "floor", at = [0.03, 0] }
"""
TURN = np.linspace(0, 2 * np.pi, 400)
RING = 0.3 * np.exp(1j * TURN)
EIGHT = 0.5 * np.cos(TURN) + 0.25j * np.sin(2 * TURN)
SQUARE = 0.3 * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j])
SIGNALS = ["x", "y", "heading", "course_progress", "course_distance", "course_end", "laps"]


def on_course(points, folder, changes=None):
    np.savetxt(folder / "a.csv", np.column_stack([points.real, points.imag]), delimiter=",")
    return task_from(ROBOT, {"arena.course": str(folder / "a.csv"), **(changes or {})})


def robots_in(task, count):
    return Robots(task, goodbot.blank_brain(task), count, 0, signals=[*SIGNALS, "lap_time"])


def steady(task, turn):
    """A brain that drives at full speed, with this share of the full turn."""
    blank = goodbot.blank_brain(task)
    return blank.model_copy(update={"output_bias": [30.0, 2 * np.arctanh(turn)]})


def meters_along(course, path):
    """The plain twin: the nearest point among those just before and after the last one."""
    points, count = course.points @ (1, 1j), len(course.points)
    places = [int(abs(points - path[0]).argmin())]
    for position in path[1:]:
        near = places[-1] + np.arange(-20, 21)
        places.append(near[abs(points[near % count] - position).argmin()])
    return (np.array(places) - places[0]) * course.spacing, abs(
        points[np.mod(places, count)] - path
    )


@pytest.mark.parametrize("points", [RING, EIGHT, SQUARE])
def test_progress_and_distance_agree_with_the_nearest_point(tmp_path, points):
    task = on_course(points, tmp_path, {"arena.start": {"x": [0.1, 0.6]}})
    course, robots, steps = task.layouts[0].course, robots_in(task, 8), []
    # Each robot chases a point that runs along the course, and so cuts its corners.
    here = robots["x"] + 1j * robots["y"]
    first = abs(course.points @ (1, 1j) - here[:, None]).argmin(axis=1)
    heading = np.exp(1j * np.radians(robots["heading"]))
    way = np.sign((course.directions[first] @ (1, 1j) / heading).real)
    for step in range(900):
        lure = course.at(first + (way * (12 + step * 0.004 / course.spacing)).astype(int)) @ (1, 1j)
        seen = (lure - robots["x"] - 1j * robots["y"]) / np.exp(1j * np.radians(robots["heading"]))
        robots.observe()
        steps.append(
            robots.act(np.column_stack([abs(seen) * 10, np.angle(seen)]).clip(-1, 1)).copy()
        )
    trace = dict(zip(robots.signals, np.moveaxis(steps, 0, -1), strict=True))
    for robot in range(8):
        path = np.append(here[robot], trace["x"][robot] + 1j * trace["y"][robot])
        along, apart = meters_along(course, path)
        gained = trace["course_progress"][robot].cumsum()
        assert gained[-1] > 3.4
        assert np.median(abs(gained - way[robot] * along[1:])) < 0.004
        assert gained == pytest.approx(way[robot] * along[1:], abs=0.03)
        # Inside a corner its place is the corner itself, which is not quite the nearest point.
        farther = trace["course_distance"][robot] - apart[1:]
        assert np.median(abs(farther)) < 0.002 and -0.004 < farther.min() < farther.max() < 0.02
        assert trace["laps"][robot] == pytest.approx(gained / course.length, abs=1e-4)


@pytest.mark.parametrize("points", [RING, EIGHT, SQUARE])
@pytest.mark.parametrize("turn", [0.999, -0.5])
def test_circling_on_the_tape_earns_nothing(tmp_path, points, turn):
    task = on_course(points, tmp_path)
    trace = goodbot.record(task, steady(task, turn), 100, 1000, signals=["course_progress"])
    # It drives 6 m. What it gains is never more than the course that lies within one circle.
    assert abs(trace["course_progress"].cumsum(axis=1)).max() < 0.4


def test_a_lap_of_a_ring_takes_as_long_as_geometry_says(tmp_path):
    task = on_course(RING, tmp_path, {"arena.start": {"x": 0.3, "y": 0, "heading": 90}})
    brain = steady(task, 1 / (2 * np.pi))
    trace = goodbot.record(task, brain, 1, 700)
    assert set(trace["lap_time"][0, :310]) == {0}
    assert trace["lap_time"][0, 320:] == pytest.approx(2 * np.pi, abs=0.03)
    assert trace["laps"][0, -1] == pytest.approx(14 / (2 * np.pi), abs=0.01)
    assert lap_figures(task, brain, 4, 0) == pytest.approx((100, 2 * np.pi), abs=0.03)
    assert lap_figures(task, steady(task, 0.9), 4, 0) == (0, None)


def test_an_open_course_ends_at_the_far_end_only(tmp_path):
    task = on_course(
        np.array([0, 1.5]), tmp_path, {"arena.start": {"x": 0.3, "y": 0, "heading": 0}}
    )
    robots = robots_in(task, 1)
    back = robots.step(70, (-1, 0))
    assert back["course_progress"].sum() == pytest.approx(-0.3, abs=0.005)
    assert back["course_distance"][0, -1] == pytest.approx(0.12, abs=0.005)
    on = robots.step(300, (1, 0))
    assert not back["course_end"].any()
    assert on["x"][on["course_end"] > 0].min() == pytest.approx(1.5, abs=0.01)
    assert lap_figures(task, steady(task, 0), 4, 0) == pytest.approx((100, 5), abs=0.03)


def test_a_robot_that_is_carried_is_found_again_and_gains_nothing(tmp_path):
    robots = robots_in(on_course(RING, tmp_path, {"arena.start": {"x": 0.3, "y": 0}}), 1)
    assert robots.place(-0.3, 0, 90)
    trace = robots.step(3, (1, 0))
    assert trace["course_distance"].max() < 0.005
    assert 0 < trace["course_progress"].sum() < 0.02


@pytest.mark.parametrize("step_time", [0.1, 0.5])
def test_long_steps_round_a_bend_lose_no_lap_and_do_not_stray(tmp_path, step_time):
    drive = {"speed": 1, "turn_rate": np.degrees(1 / 0.3)}
    task = on_course(RING, tmp_path, {"robot.drive": drive, "robot.step_time": step_time})
    robots, center = robots_in(task, 1), task.layouts[0].course.points.mean(axis=0)
    assert robots.place(center[0] + 0.3, center[1], 90)
    trace = robots.step(round(10 / step_time), (1, 1))
    off = abs(np.hypot(trace["x"] - center[0], trace["y"] - center[1]) - 0.3)
    assert trace["course_distance"] == pytest.approx(off, abs=0.001)
    assert trace["laps"][0, -1] == pytest.approx(10 / (0.6 * np.pi), abs=0.01)
    assert trace["course_progress"].sum() == pytest.approx(10, abs=0.02)
