"""What a learner is asked to solve, and its way to the simulator."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.brains import Brain, Genomes
from goodbot.judges.python import JudgedEpisodes, Reward
from goodbot.sim.drivers import Drivers
from goodbot.sim.episodes import Episodes, total_reward
from goodbot.sim.seeds import derive_seed, generator
from goodbot.tasks import Task


@dataclass
class Problem:
    """A task and a shape of brain, with methods that score genomes and count their actions."""

    task: Task
    brain: Brain
    """The shape of every genome. Make a brain with `brain.with_genome(genome)`."""
    seed: int = 0
    start: Genomes | None = None
    """The genome of an earlier brain to start from."""
    reward: Reward | None = None
    """A Python reward, which takes the place of the task's rules."""
    threads: int | None = None
    device: str = "cpu"
    actions: int = 0
    """Steps of a robot simulated so far."""
    caution: float = 1.0
    """How many times a punishment counts in a score. A learner may set it before it plays."""
    drivers: Drivers | None = None
    """What drives the other robots, in place of what the task says. See `face`."""
    _episodes: dict[tuple[str, ...], Any] = field(default_factory=dict, init=False, repr=False)

    def seed_for(self, *purpose: str | int) -> int:
        """A seed that depends only on the run's seed and the purpose."""
        return derive_seed(self.seed, *purpose)

    def generator(self, *purpose: str | int) -> np.random.Generator:
        """Random numbers that depend only on the run's seed and the purpose."""
        return generator(self.seed, *purpose)

    def face(self, drivers: Drivers) -> None:
        """From now on, play with these drivers of the other robots."""
        self.drivers, self._episodes = drivers, {}

    def first_genomes(self, count: int) -> Genomes:
        """Untrained genomes; or, when the run starts from an earlier brain, copies of that."""
        if self.start is not None:
            return np.tile(self.start, (count, 1))
        return self.brain.random_genomes(self.generator("first genomes"), count)

    def starts(self, asked: int | None = None) -> int:
        """How many starts are played: those asked for or the task's, and one in every arena."""
        return max(asked or self.task.episode.starts, len(self.task.arenas))

    def play(
        self,
        genomes: ArrayLike,
        seed: int | NDArray[np.uint32],
        starts: int | None = None,
        finals: Sequence[str] = (),
        steps: int | None = None,
    ) -> NDArray[np.float32]:
        """(genomes, starts, 1 + finals): each episode's reward, then each formula at its end.

        One seed gives every genome the same starts; an array gives each its own.
        """
        steps = steps or self.task.episode.steps
        results = self.episodes(*finals).run(genomes, self.starts(starts), steps, seed)
        self.actions += results.shape[0] * results.shape[1] * steps
        return results[:, :, : 1 + len(finals)]

    def episodes(self, *finals: str) -> Episodes | JudgedEpisodes:
        """The simulator behind `play`. What is run on it directly counts no actions.

        It may measure more formulas after these, since making another takes milliseconds.
        """
        for measured, episodes in self._episodes.items():
            if measured[: len(finals)] == finals:
                return episodes
        return self._episodes.setdefault(finals, self._lower(finals))

    def _lower(self, finals: tuple[str, ...]) -> Episodes | JudgedEpisodes:
        options: dict[str, Any] = {"finals": finals, "threads": self.threads, "device": self.device}
        options["drivers"] = self.drivers
        extra = self.caution - 1
        if self.reward:
            reward = _weighted(self.reward, extra) if extra else self.reward
            return JudgedEpisodes(self.task, self.brain, reward, **options)
        weighted = f"reward + {extra} * min(reward, 0)" if extra else "reward"
        return Episodes(self.task, self.brain, [weighted], **options)

    def score(
        self, genomes: ArrayLike, seed: int | NDArray[np.uint32], starts: int | None = None
    ) -> NDArray[np.float64]:
        """(genomes,): the reward added up over the starts."""
        return self.total(self.play(genomes, seed, starts), starts)

    def total(self, results: NDArray[np.float32], starts: int | None = None) -> NDArray[np.float64]:
        """The scores of what `play` returned, scaled to these starts or the task's."""
        totals, share = (
            total_reward(results),
            (starts or self.task.episode.starts) / results.shape[1],
        )
        return totals if share == 1 else totals * share

    def comparable_score(
        self, genomes: ArrayLike, seed: int, starts: int, steps: int
    ) -> NDArray[np.float64]:
        """A score on other starts and steps, scaled to as many steps in all as the task's."""
        totals = total_reward(self.play(genomes, seed, starts, steps=steps))
        episode = self.task.episode
        return totals * (episode.starts * episode.steps / (self.starts(starts) * steps))


def _weighted(reward: Reward, extra: float) -> Reward:
    @functools.wraps(reward)
    def weighted(signals: Mapping[str, NDArray[np.float32]]) -> ArrayLike:
        values = np.asarray(reward(signals), np.float32)
        return values + extra * np.minimum(values, 0)

    return weighted
