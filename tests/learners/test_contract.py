"""What every learner promises, a user's own included."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from scenes import EVERYTHING, random_brain, task_from
from stopping import hand_over, no_reports, stopped_after  # noqa: F401

import goodbot
from goodbot import InputError
from goodbot.brains import kinds_with
from goodbot.learners.registry import find_learner, training_learners
from goodbot.runs import training
from goodbot.tasks import built_in

OWN = f"{Path(__file__).parents[2] / 'examples' / 'own_learner.py'}:HillClimber"
EVERY = [*training_learners(), OWN]
by_learner = pytest.mark.parametrize("name", EVERY, ids=[*training_learners(), "own"])


def brief(name, rounds=6):
    """Settings for a short run."""
    budget = {"generations": rounds, "max_actions": 300 * rounds, "window": 300, "criterion": None}
    return {
        key: value
        for key, value in budget.items()
        if key in find_learner(name).Settings.model_fields
    }


def task_for(name):
    return goodbot.load_task("carbot-sonar" if name == "protoplans" else "carbot")


def train(name, seed=1, **options):
    return goodbot.train(task_for(name), name, seed, settings=brief(name), **options)


@by_learner
def test_one_seed_gives_one_result_at_any_thread_count(name):
    first, again, other = train(name, threads=1), train(name, threads=3), train(name, seed=2)
    assert first.brain == again.brain
    assert first.history == again.history
    assert first.brain != other.brain
    assert first.actions == first.history[-1]["actions"] > 0


@by_learner
@pytest.mark.parametrize("stop", [1, 4])
def test_a_run_that_is_stopped_and_resumed_equals_one_that_was_not(name, stop, tmp_path):
    whole = train(name)
    with stopped_after(min(stop, len(whole.history) - 1)):
        train(name, out=tmp_path)
    resumed = goodbot.resume(tmp_path, learner=name)
    assert resumed.brain == whole.brain == goodbot.load_brain(tmp_path)
    assert resumed.history == whole.history == goodbot.load_run(tmp_path).history


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in EVERY if name != "novelty"])
def test_it_learns(name):
    task = task_for(name)
    settings = {key: 60 for key in ["generations"] if key in brief(name)}
    trained = goodbot.train(task, name, 1, settings=settings).evaluate().score
    # Untrained carbots score about -200, and the best of fifty about 400.
    assert trained > 500


@by_learner
def test_a_python_reward_that_repeats_the_rules_gives_the_same_brain(name):
    assert train(name, reward=lambda signals: signals["reward"]).brain == train(name).brain


@pytest.mark.parametrize("name", [n for n in EVERY if n != "protoplans"])
def test_it_starts_from_an_earlier_brain(name):
    earlier = goodbot.train("carbot", "crbp", 1)
    later = goodbot.train("carbot", name, 2, settings=brief(name, 1), start=earlier.brain)
    assert later.evaluate().score > 0.7 * earlier.evaluate().score


@by_learner
def test_ask_gives_genomes_and_tell_takes_their_scores(name):
    if not issubclass(kind := find_learner(name), goodbot.PopulationLearner):
        pytest.skip("it learns step by step")
    task = task_for(name)
    learner = kind(goodbot.Problem(task, goodbot.blank_brain(task), seed=1))
    asked = []
    for _ in range(3):
        asked.append(np.array(learner.ask()))
        assert asked[-1].shape[1:] == (89,)
        learner.tell(asked[-1], learner.score(asked[-1]))
    assert not np.array_equal(asked[0], asked[-1])


@by_learner
def test_a_wrong_setting_is_named(name):
    with pytest.raises(InputError, match="unknown key 'nonsense'"):
        goodbot.train(task_for(name), name, settings={"nonsense": 1})


@pytest.mark.slow
@pytest.mark.parametrize("task", [*built_in(), "everything"])
def test_every_combination_trains_or_is_refused_before_it_starts(task, tmp_path):
    loaded = task_from(EVERYTHING) if task == "everything" else goodbot.load_task(task)
    trained, judges = set(), [None, lambda signals: signals["speed"]]
    kinds = kinds_with("evolvable") if task == "everything" else ["elman", "fsm"]
    for number, (kind, name, reward) in enumerate(itertools.product(kinds, EVERY, judges)):
        settings = brief(name, 1) | {
            "brain.kind": kind,
            "episode.steps": 20,
            "evaluation.starts": 2,
        }
        out = tmp_path / str(number)
        try:
            run = goodbot.train(loaded, name, settings=settings, reward=reward, out=out)
        except InputError as error:
            assert not out.exists(), error
        else:
            assert np.isfinite(run.evaluation.score)
            trained.add(run.brain.kind)
    assert trained >= set(kinds)


def test_crbp_resumes_with_everything_that_a_robot_can_remember():
    task = task_from(EVERYTHING, {"signals.late": "time", "rules.onward.reward": "closing - late"})
    learners = [training.prepare(task, "crbp", settings={"window": 37}).learner for _ in "ab"]
    for _ in range(12):
        learners[0].advance()
        hand_over(*learners)
        assert learners[0].advance() == learners[1].advance()
        assert learners[0].brain == learners[1].brain


def test_a_brain_for_another_robot_is_refused():
    with pytest.raises(InputError, match=r"does not have|do not fit this robot"):
        goodbot.train("carbot", start=random_brain(task_from(EVERYTHING)))


@pytest.mark.parametrize(
    ("changes", "settings", "words"),
    [
        ({"learners.cbrp.stretch": 3}, {}, "did you mean 'crbp'"),
        ({"learners.CMA.population": 9}, {}, "did you mean 'cma'"),
        ({"learners.x.population": 9}, {}, "unknown learner 'x'"),
        ({}, {"learners.ga.population": 9}, "add --learner ga"),
        ({}, {"learners": {"ga": {"population": 9}}}, "add --learner ga"),
        ({}, {"conditions.delay.brain.hidden": 9}, "--condition"),
    ],
)
def test_a_table_of_settings_that_nothing_would_read_is_refused(changes, settings, words):
    with pytest.raises(InputError, match=words):
        training.prepare(goodbot.load_task("carbot", changes=changes), settings=settings)


@pytest.mark.parametrize(
    ("name", "settings", "start"),
    [
        ("cma", {"explore": 0.5}, True),
        ("cma", {"learners.cma.step_size": 1}, True),
        ("ga", {"criterion": None, "test_steps": 9}, False),
        ("crbp", {"criterion": 30, "max_actions": 99}, False),
        ("novelty", {"select": "score", "neighbors": 3}, False),
        ("rank-ga", {"seconds": 5}, False),
        ("hybrid", {"learners.ga.generations": 5}, False),
        ("protoplans", {"shuffle": True}, False),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(name, settings, start):
    task = task_for(name)
    with pytest.raises(InputError, match="has no effect"):
        training.prepare(task, name, settings=settings, start=random_brain(task) if start else None)


@pytest.mark.parametrize("kind", kinds_with("real-valued"))
@pytest.mark.parametrize("name", ["cma", "ga", "novelty", "rank-ga"])
def test_every_network_evolves(name, kind):
    settings = {"brain.kind": kind, "generations": 30, "population": 16, "validation_starts": 8}
    run = goodbot.train("carbot", name, settings=settings)
    assert run.brain.kind == kind
    assert run.evaluation.score > run.evaluation.untrained_score + 100


@by_learner
def test_only_a_learner_with_a_criterion_can_fail_to_converge(name):
    assert train(name).converged is None
    if "criterion" in brief(name):
        settings = brief(name, 17) | {"criterion": 0}
        assert goodbot.train(task_for(name), name, settings=settings).converged is False
