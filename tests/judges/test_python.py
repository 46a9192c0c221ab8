import numpy as np
import pytest
from scenes import EVERYTHING, random_brain, task_from

import goodbot
from goodbot import InputError
from goodbot.judges.python import JudgedEpisodes

TASK = task_from(EVERYTHING)


def judge(reward, genomes, starts=7):
    return JudgedEpisodes(TASK, goodbot.blank_brain(TASK), reward).run(genomes, starts, 25, 0)[
        :, :, 0
    ]


def test_it_adds_up_the_function_over_the_living_steps():
    def reward(signals):
        return np.where(signals["ground"] < 0.5, signals["speed"], -signals["x"])

    brains = [random_brain(TASK, seed) for seed in range(30)]
    totals = judge(reward, [brain.genome for brain in brains])
    for index in (0, 13, 29):
        trace = goodbot.record(TASK, brains[index], 7, 25)
        assert totals[index] == pytest.approx(
            (reward(trace) * trace["alive"]).sum(axis=1), abs=1e-4
        )


def test_a_function_that_catches_errors_still_gets_its_signals():
    def careful(signals):
        try:
            return signals["x"]
        except Exception:
            return 0

    genomes = [random_brain(TASK).genome]
    assert (judge(careful, genomes) == judge(lambda signals: signals.get("x"), genomes)).all()


@pytest.mark.parametrize(
    ("reward", "words"),
    [
        (lambda signals: signals["sped"], "unknown signal 'sped'; did you mean 'speed'"),
        (lambda signals: 1 if signals["x"] > 1 else 0, "use np.where"),
        (lambda signals: signals["x"].mean(), r"returned shape \(\)"),
        (lambda signals: None, r"returned shape \(\)"),
        (lambda signals: signals["x"] * np.nan, "NaN"),
        (lambda signals: signals["x"] - signals["x"].mean(), "each element by itself"),
        (lambda signals: signals["x"] - np.roll(signals["x"], 1, 0), "each element by itself"),
        (lambda signals: np.cumsum(signals["x"], axis=-1), "each element by itself"),
    ],
)
def test_a_faulty_function_is_refused_before_a_folder_is_made(reward, words, tmp_path):
    with pytest.raises(InputError, match=words):
        goodbot.train(TASK, reward=reward, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.filterwarnings("error")
def test_a_criterion_that_was_meant_for_the_rules_does_not_stop_training_on_another_reward():
    def never_negative(signals):
        return signals["light"]

    budget = {"max_actions": 20_000}
    run = goodbot.train("carbot", "crbp", reward=never_negative, settings=budget)
    assert (run.converged, run.actions) == (None, 20_000)
    run = goodbot.train("carbot", "crbp", reward=never_negative, settings=budget | {"criterion": 5})
    assert (run.converged, run.actions) == (True, 5000)


def test_a_long_episode_adds_up_exactly():
    task = goodbot.load_task("carbot", changes={"episode": {"starts": 1, "steps": 300_000}})
    problem = goodbot.Problem(task, goodbot.blank_brain(task), reward=lambda s: 0 * s["x"] + 0.1)
    assert problem.score(problem.first_genomes(1), 0) == pytest.approx(30_000, rel=1e-6)


def test_a_signal_of_bodies_that_is_not_on_offer_says_how_to_get_it():
    def problem(name, **changes):
        task = goodbot.load_task("push", changes=changes)
        return goodbot.Problem(task, goodbot.blank_brain(task), reward=lambda s: s[name] + 1)

    plain, mended = (
        problem("can_touches_wall"),
        problem("mine", signals={"mine": "can_touches_wall"}),
    )
    with pytest.raises(InputError, match=r"mine = 'can_touches_wall' under \[signals\]"):
        plain.score(plain.first_genomes(1), 0)
    assert mended.score(mended.first_genomes(1), 0) > 0
    with pytest.raises(KeyError, match="signals="):
        goodbot.record(plain.task, plain.brain, 1, 1)["can_touches_wall"]
