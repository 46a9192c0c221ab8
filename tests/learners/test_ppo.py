"""PPO: its gradients, what its rollouts record, and that it learns."""

import numpy as np
import pytest

import goodbot
from goodbot import InputError
from goodbot.learners.backprop import LOGISTIC, RELU, TANH, Stack
from goodbot.learners.rollouts import Rollouts
from goodbot.runs.training import prepare


@pytest.mark.parametrize("activation", [TANH, LOGISTIC, RELU], ids=["tanh", "logistic", "relu"])
@pytest.mark.parametrize("sizes", [[3, 2], [4, 5, 1], [3, 4, 3, 2]])
def test_the_gradient_is_the_slope_of_the_loss(activation, sizes):
    random = np.random.default_rng(len(sizes))
    stack = Stack.new(sizes, activation, random)
    weights = random.normal(size=len(stack.weights))
    inputs, errors = random.normal(size=(sizes[0], 7)), random.normal(size=(sizes[-1], 7))

    def loss(change):
        stack.weights = weights + change
        return np.sum(errors * stack.forward(inputs)[-1])

    slopes = [(loss(step) - loss(-step)) / 2e-6 for step in 1e-6 * np.eye(len(weights))]
    stack.weights = weights
    assert stack.gradient(stack.forward(inputs), errors) == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "kind"), [("carbot", "elman"), ("avoid", "feedforward"), ("sumo", "wrestler")]
)
def test_a_rollout_has_what_the_network_read_for_each_move(name, kind):
    """The first layer, worked out here from a state, is the simulator's as the next move begins."""
    task = goodbot.load_task(name, changes={"brain.kind": kind})
    brain, random = goodbot.blank_brain(task), np.random.default_rng(0)
    genome = np.float32(brain.genome + random.normal(0, 0.3, len(brain.genome)))
    first, matrix = brain.layers[0], brain.matrices(genome)[0]
    noise = np.float32(random.normal(0, 2, (len(brain.outputs), 200, 32)))
    rollout = Rollouts(goodbot.Problem(task, brain), 32, 1, first.units).play(genome, noise, 0, 0)

    read, units = np.split(rollout.states, [len(first.sources)])
    sums = np.tensordot(matrix[:, :-1], read, 1) + matrix[:, -1, None, None]
    expected = (TANH if kind == "wrestler" else LOGISTIC).value(sums)
    goes_on = ~rollout.ends[:-1]
    assert units[:, 1:][:, goes_on] == pytest.approx(expected[:, :-1][:, goes_on], abs=1e-3)
    assert rollout.ends.any() == task.can_end


def test_a_move_has_the_rewards_of_its_steps_until_its_episode_ends():
    rules = {"late": {"when": "time > 0.45", "reward": 10, "ends": True}, "on": {"reward": 1}}
    task = goodbot.load_task("avoid", changes={"robot.step_time": 0.1})
    task = task.model_copy(update={"rules": {}}).changed({"rules": rules})
    brain = goodbot.blank_brain(task)
    noise = np.zeros((2, 4, 16), np.float32)
    rollout = Rollouts(goodbot.Problem(task, brain), 16, 3, []).play(brain.genome, noise, 0, 0)
    # The second episode has its first step in the second move.
    assert rollout.rewards[:, 0].tolist() == [3, 11, 3, 10]
    assert rollout.ends[:, 0].tolist() == [False, True, False, True]


def test_it_learns_whatever_the_size_of_the_rewards():
    for size in (1e-3, 1e12):
        run = goodbot.train(
            "avoid",
            "ppo",
            settings={"generations": 20, "moves": 8192},
            reward=lambda signals, size=size: size * signals["speed"],
        )
        speeds = goodbot.record("avoid", run.brain, signals=["speed"])["speed"]
        assert speeds.mean() > 0.8 * run.task.robot.top_speed


def test_a_reward_too_large_to_learn_from_is_named():
    with pytest.raises(InputError, match=r"reward: .* 1e\+25.* scale the reward down"):
        goodbot.train("avoid", "ppo", reward=lambda signals: 0 * signals["speed"] - 1e25)


def test_a_mistake_in_what_the_critic_reads_is_refused_before_it_starts():
    with pytest.raises(InputError, match=r"critic.*unknown signal 'heding'"):
        prepare("avoid", "ppo", settings={"critic": ["heding"]})


@pytest.mark.parametrize("kind", ["elman", "feedforward"])
def test_sumos_critic_serves_a_brain_that_does_not_mirror(kind):
    small = {"moves": 2048, "episode.steps": 30, "self_play.founders": 2, "self_play.league": 4}
    run = goodbot.train("sumo", settings={"brain.kind": kind, "generations": 1} | small)
    assert run.brain.kind == kind


@pytest.mark.parametrize(("steps", "hold", "within"), [(5000, 1, 0.01), (20, 100, 1)])
def test_the_mean_score_is_that_of_episodes_of_the_tasks_length(steps, hold, within):
    """Where a world plays part of an episode, and where a move would outlast one."""
    settings = {"generations": 1, "moves": 2048, "hold": hold, "episode.steps": steps}
    run = goodbot.train("avoid", "ppo", settings=settings, reward=lambda s: 1 + 0 * s["speed"])
    [row] = run.history
    assert row["mean_score"] == pytest.approx(row["best_score"], rel=within)


@pytest.mark.parametrize(
    "settings",
    [{"episode.steps": 1, "brain.hidden": 256}, {"moves": 1_000_000, "hold": 100}],
    ids=["worlds", "steps"],
)
def test_a_generation_too_large_to_hold_is_refused_before_it_is_made(settings):
    with pytest.raises(InputError, match=r"moves: .* over the limit"):
        prepare("avoid", "ppo", settings=settings)
