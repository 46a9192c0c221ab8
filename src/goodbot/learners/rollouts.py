"""Episodes in which a network tries things out, by noise on the biases of its last layer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.brains import Genomes, Network
from goodbot.judges.python import as_judge
from goodbot.learners.backprop import Floats
from goodbot.learners.problem import Problem
from goodbot.sim.lowering.task import all_signals
from goodbot.sim.robots import Robots


class Rollout(NamedTuple):
    """What happened in some worlds. The last two axes of each part are the moves and the worlds."""

    states: Floats
    """As each move began: what the network's first layer read, and then the other formulas."""
    rewards: Floats
    ends: NDArray[np.bool_]
    """Whether the episode ended in that move."""


class Rollouts:
    """Plays a problem's task in some worlds at once. A move is `hold` steps with one noise."""

    def __init__(self, problem: Problem, worlds: int, hold: int, formulas: Sequence[str]) -> None:
        task, brain = problem.task, problem.brain
        assert isinstance(brain, Network)
        self.problem, self.drivers, self._hold = problem, problem.drivers, hold
        scaled = dict(zip(brain.inputs, brain.input_formulas, strict=True))
        sources, known = brain.layers[0].sources, {*brain.inputs, *brain.layers[0].units} - {"goal"}
        # A recording has the rest only once the step that works them out is over.
        self._moments = [int(name not in known) for name in sources] + [0] * len(formulas)
        self._judged = all_signals(task, brain) if problem.reward else ["reward", "ended"]
        signals = [*(scaled.get(name, name) for name in sources), *formulas, *self._judged]
        self._robots = Robots(task, brain, worlds, signals=signals, drivers=problem.drivers)
        self._biases = np.cumsum(brain.unit_sizes)[-len(brain.outputs) :] - 1

    def play(self, genome: Genomes, noise: Floats, seed: int, arena: int) -> Rollout:
        """`noise` is (outputs, moves, worlds). Where an episode ends, another begins."""
        robots, count = self._robots, len(self._moments)
        robots.arena, robots.genomes = arena, genome
        robots.reseed(seed)
        robots.reset()
        states = np.empty((count, *noise.shape[1:]), np.float32)
        judged = np.empty((len(self._judged), self._hold, *noise.shape[1:]), np.float32)
        biases, rows = noise + genome[self._biases, None, None], np.arange(count)
        for move in range(noise.shape[1]):
            values = robots.try_out(self._biases, biases[:, move], self._hold)
            states[:, move], judged[:, :, move] = values[rows, self._moments], values[count:, 1:]
        self.problem.actions += judged[0].size

        signals = dict(zip(self._judged, judged, strict=True))
        rewards, ended = signals["reward"], signals["ended"] > 0
        if reward := self.problem.reward:
            rewards = np.asarray(as_judge(self.problem.task, reward)(signals))
        is_over = ended.cumsum(axis=0) > ended
        return Rollout(states, np.where(is_over, 0, rewards).sum(axis=0), ended.any(axis=0))
