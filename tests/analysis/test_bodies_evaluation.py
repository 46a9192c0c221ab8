"""Evaluation among other bodies: bouts against scripts, and a task's own measures."""

from pathlib import Path

import numpy as np
import pytest

import goodbot
from goodbot.analysis.robustness import with_other_robots
from goodbot.errors import InputError

DUEL = goodbot.load_task(Path(__file__).parents[1] / "samples" / "duel.toml")
STILL = goodbot.blank_brain(DUEL)


def test_a_self_play_brain_is_measured_against_each_script():
    result = goodbot.evaluate(DUEL, STILL, robustness=True)
    assert list(result.tallies) == ["seeker", "slowpoke", "sleeper"]
    assert result.tallies["seeker"] == (0, 0, 100)
    assert 0 < result.wins["slowpoke"] < result.wins["sleeper"] < 65
    assert result.win_percent == pytest.approx(sum(result.wins.values()) / 3)
    assert result.rows()[0][1:] == ("Against seeker", 0, "0 won, 0 drawn, 100 lost")
    assert result.endings is result.distance is result.punished_percent is None

    alone = [DUEL.changed({"others.opponent.script": name}) for name in DUEL.scripts]
    scores = [goodbot.evaluate(task, STILL).score for task in alone]
    assert result.score == pytest.approx(np.mean(scores))
    assert result.robustness["motors 20% faster"] == pytest.approx(result.score)


def test_without_scripts_it_plays_an_untrained_brain():
    result = goodbot.evaluate(DUEL.model_copy(update={"scripts": {}}), STILL)
    assert {name: sum(each) for name, each in result.tallies.items()} == {"an untrained brain": 100}


def test_a_teammates_script_is_no_opponent():
    task = DUEL.changed({"others.friend": {"teammate": True, "script": "sleeper"}})
    assert list(goodbot.evaluate(task, STILL).wins) == ["seeker", "slowpoke"]


def test_an_opponent_is_not_changed_with_the_robot():
    own, other = with_other_robots(DUEL)["motors 20% slower"].roster.robots
    assert (own.model.drive.speed, other.model.drive.speed) == pytest.approx((0.24, 0.3))


def test_a_tasks_own_measures_are_means_over_fresh_starts():
    measures = {"seconds": "last(time)", "in_the_upper_half_percent": "mean(100 * (y > 0.5))"}
    task = DUEL.changed({"evaluation": {"measures": measures, "starts": 2000}})
    result = goodbot.evaluate(task, STILL)
    assert list(result.measures.values()) == pytest.approx([3, 50], rel=0.08)
    assert [row.label for row in result.rows()[:2]] == ["Seconds", "In the upper half"]
    assert result.rows()[1].text.endswith("%")


@pytest.mark.parametrize(
    ("measure", "reason"), [("x", "write sum, mean"), ("last(laed)", "did you mean 'lead'")]
)
def test_a_wrong_measure_is_refused_with_its_key(measure, reason):
    with pytest.raises(InputError, match=f"evaluation.measures.mine: .*{reason}"):
        DUEL.changed({"evaluation.measures.mine": measure})


@pytest.mark.slow
def test_push_clears_its_ring():
    run = goodbot.train("push")
    task = run.task.changed({"evaluation.starts": 1000})
    trace = goodbot.record(task, run.brain, starts=1000, fresh=True)
    robot, *cans = (
        np.hypot(trace[x][:, -1] - 1, trace[y][:, -1] - 1) for x, y, _ in task.roster.pose_signals()
    )
    cleared = 100 * np.mean((np.min(cans, axis=0) > 0.385) & (robot < 0.385))
    assert cleared >= 90
    assert run.evaluate(task).reached_percent == pytest.approx(cleared, abs=3)


@pytest.mark.slow
def test_the_hunters_of_chase_learn_to_hold_their_prey():
    run = goodbot.train("chase")
    untrained = goodbot.evaluate(run.task, goodbot.blank_brain(run.task))
    assert run.evaluation.wins["flee"] >= 90
    assert run.evaluation.measures["time_on_the_prey_percent"] > 50
    assert untrained.measures["time_on_the_prey_percent"] < 10


def test_small_scores_can_be_told_apart():
    result = goodbot.Evaluation(0.04, None, None, None, untrained_score=-0.0156)
    assert [row.text for row in result.rows()] == ["0.04", "-0.0156"]
