"""A result says what the robot did."""

import json
import math

import numpy as np
import pytest
from helpers import run_goodbot
from scenes import task_from

import goodbot
from goodbot.brains import Elman

OPEN_FLOOR = """
name = "open"
[robot]
body = { radius = 0.05 }
drive = { kind = "wheels", speed = 0.2, track = 0.1 }
step_time = 0.1
sensors.ahead = { kind = "range" }
[arena]
size = [10, 10]
start = { x = 2, y = 5, heading = 0 }
[rules]
go = { reward = "abs(speed)" }
[brain]
hidden = 1
[episode]
starts = 2
steps = 200
[evaluation]
starts = 4
"""

TWO_GOALS = {
    "goals.first": {"value": 0.1, "reached": "x > 2.51"},
    "goals.last": {"value": 0.2, "reached": "x > 3.01", "then": "end"},
    "episode.goal": "first",
}


def driver(task, left, right, flips=False):
    """A brain that holds its motors, or reverses them at every step."""
    sums = [math.log((1 + power + 1e-9) / (1 - power + 1e-9)) for power in (left, right)]
    if flips:
        weights = {"context_weights": [[-40.0]], "hidden_bias": [15.0]}
        weights |= {"output_weights": [[2 * s] for s in sums], "output_bias": [-s for s in sums]}
    else:
        weights = {"output_bias": sums}
    return Elman.parse(goodbot.blank_brain(task).model_dump() | weights, "the test")


def evaluate(*motors, changes=None, **options):
    task = task_from(OPEN_FLOOR, changes or {})
    return goodbot.evaluate(task, driver(task, *motors, **options), robustness=True)


@pytest.mark.parametrize(
    ("motors", "flips", "ending", "distance", "farthest"),
    [
        ((1, 1), False, "still under way", 4, 4),
        ((0, 0), False, "standing still", 0, 0),
        ((1, 1), True, "rocking", 4, 0.02),
        ((-1, 1), False, "circling", 0, 0),
        # Wheels 10 cm apart at 10 and 20 cm/s go round a circle of 30 cm across.
        ((0.5, 1), False, "circling", 3, 0.3),
    ],
)
def test_it_tells_travel_from_rocking_and_circling(motors, flips, ending, distance, farthest):
    result = evaluate(*motors, flips=flips)
    assert result.endings == {ending: 100}
    assert (result.distance, result.farthest) == pytest.approx((distance, farthest), abs=0.01)
    assert (ending in (result.verdict or "")) == (ending != "still under way")


def test_a_robot_that_pushes_against_a_wall_stands_still():
    result = evaluate(1, 1, changes={"arena.start.x": 9})
    assert result.endings == {"standing still": 100}
    assert result.distance == pytest.approx(0.95, abs=0.01)


def test_an_episode_is_put_down_to_the_goal_or_rule_that_ended_it():
    assert evaluate(1, 1, changes=TWO_GOALS).endings == {"reached last": 100}
    fence = {"rules.go": {"when": "x > 2.71", "ends": True}}
    result = evaluate(1, 1, changes=TWO_GOALS | fence)
    assert result.endings == {"ended by go": 100}
    assert result.distance == pytest.approx(0.72, abs=0.01)


def test_the_goal_that_counts_is_the_one_that_ends_the_episode():
    assert evaluate(1, 1, changes=TWO_GOALS)[2:4] == (51, 100)
    never = evaluate(1, 1, changes=TWO_GOALS | {"goals.last.reached": "x > 99"})
    assert never[2:4] == (201, 0)
    assert never.verdict == "It never reaches its goal."
    in_turn = evaluate(1, 1, changes=TWO_GOALS | {"goals.last.then": "next"})
    assert in_turn[2:4] == (26, 100)


def test_the_untrained_score_is_that_of_random_genomes():
    task = task_from(OPEN_FLOOR)
    genomes = goodbot.blank_brain(task).random_genomes(np.random.default_rng(5), 2000)
    idle = evaluate(0, 0)
    assert idle.untrained_score == pytest.approx(goodbot.score(task, genomes).mean(), rel=0.25)
    assert "no better than an untrained brain" in idle.verdict


def test_a_circle_is_a_lap_on_a_round_course_and_no_lap_elsewhere():
    ring = {
        "arena.size": [1, 1],
        "arena.line": "black",
        "arena.patches": [{"circle": [0.5, 0.5, 0.15], "width": 0.02}],
        "arena.start": {"x": 0.5, "y": 0.35, "heading": 0},
    }
    lapping = evaluate(0.5, 1, changes=ring)
    assert (lapping.finished_percent, lapping.endings) == (100, {"still under way": 100})
    assert lapping.lap_time == pytest.approx(math.pi * 0.3 / 0.15, rel=0.03)
    spinning = evaluate(-1, 1, changes=ring)
    assert (spinning.finished_percent, spinning.lap_time) == (0, None)
    assert "circling" in spinning.verdict and "never finishes a lap" in spinning.verdict
    assert evaluate(1, 1).finished_percent is None


def test_robustness_is_the_score_of_robots_that_differ():
    result = evaluate(1, 1, changes={"rules.go.reward": "progress", "episode.steps": 50})
    scores = result.robustness
    assert result.score == pytest.approx(2, abs=0.001)
    assert scores["motors 20% slower"] == pytest.approx(1.6, abs=0.001)
    assert scores["motors 20% faster"] == pytest.approx(2.4, abs=0.001)
    # Each of two episodes loses that long at 0.2 m/s.
    assert scores["50 ms more lag"] == pytest.approx(2 - 2 * 0.05 * 0.2, abs=0.003)
    assert scores["20 ms more latency"] == pytest.approx(2 - 2 * 0.02 * 0.2, abs=0.001)
    assert "half the grip" not in scores and "grayer black and white" not in scores


def test_a_start_that_does_not_fit_is_named_by_its_own_key():
    task = goodbot.load_task("carbot", changes={"arena.size": [0.5, 0.5]})
    with pytest.raises(goodbot.InputError, match=r"evaluation\.punishment\.start"):
        goodbot.evaluate(task, goodbot.blank_brain(task))


def test_every_arena_is_trained_and_measured_in_however_few_the_starts():
    task = task_from(OPEN_FLOOR, {"rules.go.reward": "y", "episode.starts": 1})
    elsewhere = task.changed({"arena.start.y": 1}).arenas
    task = task.in_arenas(task.arenas + elsewhere).changed({"evaluation.starts": 1})
    still = driver(task, 0, 0)
    assert goodbot.evaluate(task, still).score == pytest.approx(200 * 3)
    assert goodbot.Problem(task, still).score([still.genome], 0) == pytest.approx(200 * 3)


@pytest.mark.slow
def test_the_command_measures_in_the_room_that_it_is_given(tmp_path):
    run = goodbot.train("avoid", settings={"generations": 1, "brain.hidden": 1}, out=tmp_path)
    driver(run.task, 1, 1).save(tmp_path / "brain.json")
    cell = ["--set", "arena.obstacles=[]", "--set", "arena.size=[0.3, 0.3]"]
    result = json.loads(run_goodbot("evaluate", tmp_path, *cell, "--json").stdout)
    assert result["farthest"] < 0.26 < goodbot.load_run(tmp_path).evaluation.farthest
    refused = run_goodbot("evaluate", tmp_path, "--set", "learners.cma.population=9", status=2)
    assert "no effect" in refused.stderr
    assert "--port" in run_goodbot("resume", tmp_path, "--port", 8123, status=2).stderr


@pytest.mark.parametrize("reward", [None, lambda signals: signals["reward"]])
def test_a_stuck_robot_s_jitter_is_not_counted_as_punishment(reward):
    blank = goodbot.blank_brain(task := goodbot.load_task("maze"))
    brain = blank.with_genome(blank.random_genomes(np.random.default_rng(0), 30)[9])
    trace = goodbot.record(task, brain, starts=1)
    moved = np.hypot(*(np.diff(trace[name][0], prepend=0) for name in "xy")) > 1e-6
    lost = trace["reward"][0] < 0
    assert (lost & ~moved).mean() > 0.1
    result = goodbot.evaluate(task, brain, reward=reward)
    assert result.punished_percent == pytest.approx(100 * (lost & moved).mean(), abs=2)
