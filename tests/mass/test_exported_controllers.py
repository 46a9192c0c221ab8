"""Controllers that were trained with default settings, on robots with mass."""

import numpy as np
import pytest
from mass import courses, scores
from mass.jobs import lap_times, laps_for, line_task, trained_controller
from mass.pd import Pd, tune_pd

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("robot", ["3pi", "arduino", "cutebot", "cutebot-pro", "esp32", "xrp"])
def test_a_line_follower_laps_at_nearly_top_speed(robot, tmp_path):
    course = courses.TUNING["bean"]
    task = line_task(robot, course, tmp_path)
    times = lap_times(task, robot, course, trained_controller(task, 0, tmp_path / "c"), 4)
    assert max(times) < 1.4 * course.length / task.robot.drive.speed


@pytest.mark.parametrize("robot", ["fast-3pi", "maqueen-plus"])
def test_it_laps_faster_than_the_best_pd_controller(robot, tmp_path):
    course = courses.TUNING["bean"]
    task = line_task(robot, course, tmp_path)
    laps, ours = laps_for(task, robot, course, 4), trained_controller(task, 0, tmp_path / "c")
    peer = Pd(task, tune_pd(task, laps, tries=120))
    own, its = (np.median([lap.time(each) for lap in laps]) for each in (ours, peer))
    assert own < its < 1.4 * course.length / task.robot.drive.speed


def test_one_sensor_follows_the_edge_of_the_tape(tmp_path):
    course = courses.TUNING["stadium"]
    task = line_task("spike", course, tmp_path)
    times = lap_times(task, "spike", course, trained_controller(task, 0, tmp_path / "c"), 4)
    assert max(times) < 1.4 * course.length / task.robot.drive.speed


def test_five_sensors_manage_a_crossing_right_angles_and_gaps(tmp_path):
    task = line_task("3pi", courses.CONTEST, tmp_path)
    controller = trained_controller(task, 0, tmp_path / "c")
    assert np.isfinite(lap_times(task, "3pi", courses.CONTEST, controller, 4)).all()


def test_avoiding_by_sonar_keeps_its_score(tmp_path):
    simulated, real = scores.avoiding_scores("cutebot", 0, tmp_path, starts=12)
    assert real > 0.9 * simulated > 200


def test_a_taught_trick_keeps_its_score(tmp_path):
    simulated, real = scores.trick_scores("xrp", 0, tmp_path, starts=12)
    assert real > 0.9 * simulated > 0.5
