"""A league: the earlier brains of a run, which take the place of its opponents.

Hard opponents are played more, as in the prioritized fictitious self-play of O. Vinyals and others,
"Grandmaster level in StarCraft II using multi-agent reinforcement learning" (2019).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from goodbot.brains import Genomes
from goodbot.learners.problem import Problem
from goodbot.sim.drivers import Driver, Drivers
from goodbot.sim.episodes import Episodes
from goodbot.tasks import Task

PLACES = 128
"""An episode draws its opponent from this many, among which a hard one stands several times."""
LEAST_WEIGHT = 0.03
"""Even a member that always loses is met now and then, so that how to beat it is not forgotten."""
TRYOUT_BOUTS = 4
"""Times the league's `bouts` that an untrained brain plays for a founder's place."""


def self_playing(task: Task) -> list[str]:
    """The names of the task's opponents that have no script and no brain."""
    return [name for name, other in task.others.items() if other.self_plays]


@dataclass
class League:
    """Brains of one shape, oldest first, and how hard the run's champion finds each."""

    problem: Problem
    members: Genomes
    hardness: NDArray[np.float64]
    """The share of its bouts against the champion that each won, with half for a draw."""

    @classmethod
    def founded(cls, problem: Problem, random: np.random.Generator) -> Self:
        """A league of untrained brains: with `tryouts`, the best of many that play each other."""
        rules = problem.task.self_play
        count = min(rules.founders, rules.league)
        drawn = problem.brain.random_genomes(random, count * rules.tryouts)
        league = cls(problem, drawn, np.full(count, 0.5))
        if len(drawn) > count:
            bouts, seed = TRYOUT_BOUTS * rules.bouts, problem.seed_for("tryouts")
            shares = league._shares(drawn, drawn[:PLACES], bouts, seed, draw=1 / 2)
            league.members = drawn[np.argsort(-shares, kind="stable")[:count]]
        return league

    def admit(self, genome: Genomes, champion: Genomes, seed: int) -> None:
        """Add a member, and measure them all. If the league is full, the easiest leaves."""
        rules = self.problem.task.self_play
        members = np.vstack([self.members, genome])
        hardness = self._shares(members, champion[None], rules.bouts, seed, draw=1 / 2)
        leaving = [np.argmin(hardness[:-1])] if len(members) > rules.league else []
        self.members, self.hardness = np.delete(members, leaving, 0), np.delete(hardness, leaving)

    def drivers(self) -> Drivers:
        """The opponents for a season."""
        weights = np.cumsum(self.hardness * self.hardness + LEAST_WEIGHT)
        places = np.searchsorted(weights, (np.arange(PLACES) + 0.5) * (weights[-1] / PLACES))
        return self._driving(self.members[places])

    def standings(self, genomes: Genomes, seed: int) -> NDArray[np.float64]:
        """The share of its bouts against the whole league that each of some genomes wins.

        A draw counts a third, as in a soccer table, so that one that never risks a bout ranks low.
        """
        bouts = self.problem.task.self_play.bouts * len(self.members)
        return self._shares(genomes, self.members, bouts, seed, draw=1 / 3)

    def _shares(
        self, genomes: Genomes, opponents: Genomes, bouts: int, seed: int, draw: float
    ) -> NDArray[np.float64]:
        problem, task = self.problem, self.problem.task
        # On the CPU, since a GPU would compile again for each size of league.
        episodes = Episodes(
            task,
            problem.brain,
            [task.match.points],
            threads=problem.threads,
            drivers=self._driving(opponents),
        )
        points = episodes.run(genomes, problem.starts(bouts), task.episode.steps, seed)[:, :, 0]
        return np.mean((points > 0) + draw * (points == 0), axis=1, dtype=np.float64)

    def _driving(self, genomes: Genomes) -> Drivers:
        driver = Driver([self.problem.brain.with_genome(genome) for genome in genomes])
        return dict.fromkeys(self_playing(self.problem.task), driver)
