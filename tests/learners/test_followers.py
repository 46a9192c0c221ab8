"""The rough line followers from which `cma` begins."""

import numpy as np
import pytest

import goodbot
from goodbot.learners.followers import line_followers

RADIUS = 0.4
RING = {"circle": [0.7, 0.7, RADIUS], "width": 0.019}
ON_WHITE = {"size": [1.4, 1.4], "patches": [RING]}
ON_BLACK = {
    "size": [1.4, 1.4],
    "line": "white",
    "patches": [{"rectangle": [0, 0, 1.4, 1.4]}, {**RING, "brightness": 1}],
}


def insets(changes):
    """For each guess, the median meters that it keeps inside a ring, once it has settled."""
    task = goodbot.load_task("line", changes={"arena": ON_WHITE, **changes})
    blank, found = goodbot.blank_brain(task), []
    for genome in line_followers(task, blank):
        trace = goodbot.record(task, blank.with_genome(genome), 16, 600, signals=["x", "y", "laps"])
        assert np.median(trace["laps"][:, -1]) > 0.5
        found.append(np.median(RADIUS - np.hypot(trace["x"] - 0.7, trace["y"] - 0.7)[:, 400:]))
    return found


@pytest.mark.parametrize("arena", [ON_WHITE, ON_BLACK])
def test_each_guess_keeps_farther_inside_than_the_one_before(arena):
    assert np.diff(insets({"robot.preset": "maqueen-plus", "arena": arena})).min() > 0.003


@pytest.mark.parametrize(
    "changes",
    [
        {"robot.preset": "spike"},
        {"robot.preset": "xrp", "brain.inputs": ["sonar", "floor_right", "floor_left"]},
        {"robot.preset": "cutebot", "brain.hidden": 1},
        {"brain.inputs": ["floor_center", "floor_left"]},
    ],
)
def test_the_guesses_follow_a_line_with_any_floor_sensors(changes):
    assert np.abs(insets(changes)).max() < 0.04


def test_every_guess_has_its_turn_and_then_the_best_goes_on():
    settings = {"generations": 8, "guessing": 0.75, "episode.steps": 20}
    run = goodbot.train("line", settings=settings)
    assert [row["searches"] for row in run.history] == [1, 1, 2, 2, 3, 3, 4, 4]


@pytest.mark.parametrize(
    ("task", "changes"),
    [("line", {"brain.kind": "elman"}), ("avoid", {"brain.kind": "steering"})],
)
def test_guessing_is_refused_where_there_is_no_guess(task, changes):
    with pytest.raises(goodbot.InputError, match=r"guessing.*unless a new steering network"):
        goodbot.train(task, settings={**changes, "guessing": 0.5, "generations": 1})
