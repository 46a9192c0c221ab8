import numpy as np

import goodbot
from goodbot.brains import blank_brain
from goodbot.learners.hybrid import Hybrid
from goodbot.learners.problem import Problem

TASK = goodbot.load_task("carbot")
SHORT = {"generations": 12, "max_actions": 15_000}


def test_it_is_the_ga_and_then_crbp():
    hybrid = goodbot.train(TASK, "hybrid", 4, settings=SHORT | {"validation_starts": 0})
    first = goodbot.train(TASK, "ga", 4, settings={"generations": 12, "criterion": None})
    tuning = {"max_actions": 15_000, "criterion": None}
    second = goodbot.train(TASK, "crbp", 4, settings=tuning, start=first.brain)
    assert hybrid.brain == second.brain != first.brain
    assert hybrid.actions == first.actions + second.actions == 13 * 6000 + 15_000


def test_tuning_that_does_harm_is_not_kept():
    harmful = {**SHORT, "learners.crbp.punish_rate": 100, "learners.crbp.reward_rate": 0}
    gains = []
    for seed in range(4):
        kept = goodbot.train(TASK, "hybrid", seed, settings=harmful)
        last = goodbot.train(TASK, "hybrid", seed, settings=harmful | {"validation_starts": 0})
        gains.append(kept.evaluate().score - last.evaluate().score)
        assert (np.diff([row["best_score"] for row in kept.history]) >= 0).all()
    assert min(gains) > 0
    assert np.mean(gains) > 300


def test_trials_side_by_side_equal_trials_alone():
    settings = Hybrid.Settings(**SHORT)
    trials = [Hybrid(Problem(TASK, blank_brain(TASK), seed), settings) for seed in range(3)]
    while trials[0].progress < 1:
        Hybrid.advance_together(trials)
    alone = goodbot.train(TASK, "hybrid", 2, settings=SHORT)
    assert (trials[2].brain, trials[2].problem.actions) == (alone.brain, alone.actions)
