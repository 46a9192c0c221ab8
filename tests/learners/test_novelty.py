import numpy as np
import pytest
from stopping import hand_over

import goodbot
from goodbot import InputError, train
from goodbot.runs.training import prepare

SMALL = {"population": 16, "episode.steps": 60}


def novelty(reward=None, **settings):
    return prepare("maze", "novelty", 1, SMALL | settings, reward, threads=1).learner


@pytest.mark.parametrize(("select", "is_blind"), [("novelty", True), ("score", False)])
def test_only_the_comparison_breeds_by_reward(select, is_blind):
    rewards = lambda signals: signals["x"], lambda signals: -signals["x"]
    learners = [novelty(reward, select=select) for reward in rewards]
    for learner in learners * 4:
        learner.advance()
    assert np.array_equal(learners[0].ask(), learners[1].ask()) == is_blind


def test_the_loneliest_behavior_ranks_first():
    learner = novelty(neighbors=3, archived=0)
    learner.advance()
    ends = learner.behaviors
    loneliness = np.sort(np.linalg.norm(ends[:, None] - ends, axis=2))[:, 1:4].sum(axis=1)
    assert np.all(np.diff(loneliness) <= 1e-6)
    assert loneliness[0] > loneliness[-1]


def test_it_resumes_exactly_across_restarts():
    whole, resumed = novelty(restart=3), novelty(restart=3)
    for _ in range(9):
        hand_over(whole, resumed)
        assert resumed.advance() == whole.advance()
    assert whole.searches == 3


def test_it_stops_with_the_brain_that_arrived_whatever_that_scores():
    task = goodbot.load_task("maze", changes={"arena.target": [0.3, 0.9]})
    run = train(task, settings={"rules.success.reward": -100})
    assert run.converged
    assert run.evaluate().reached_percent == 100


def test_it_goes_on_until_the_goal_that_ends_the_episode():
    goals = {"goals.arrive.reached": "x > 99", "goals.arrive.value": 2}
    goals |= {"goals.first": {"reached": "time > 0"}, "episode.goal": "first"}
    assert train("maze", settings=SMALL | goals | {"generations": 3}).converged is False


@pytest.mark.slow
def test_it_solves_a_maze_whose_reward_misleads_evolution_by_score():
    def solved(select):
        settings = {"select": select, "generations": 70}
        runs = [train("maze", seed=seed, settings=settings, threads=1) for seed in range(20)]
        return sum(run.converged for run in runs)

    # With survivors picked at random, about 5 of the 20 are solved.
    by_novelty = solved("novelty")
    assert by_novelty >= 17
    assert solved("score") <= by_novelty - 5


def test_a_misspelled_behavior_is_named():
    with pytest.raises(InputError, match=r"behavior.*'headng'.*heading"):
        novelty(behavior=["x", "headng"])
    with pytest.raises(InputError, match="needs a target"):
        prepare("avoid", "novelty", settings={"behavior": ["target_distance"]})


def test_one_simulator_serves_its_search_and_its_validation():
    learner = novelty()
    problem, genomes = learner.problem, learner.ask()
    assert problem.episodes() is problem.episodes(*learner._finals)
    plain = goodbot.Problem(problem.task, problem.brain)
    np.testing.assert_array_equal(problem.play(genomes, 0), plain.play(genomes, 0), strict=True)
