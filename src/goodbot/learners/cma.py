"""CMA-ES, with restarts. `gaussian.py` has its equations.

A search draws genomes from a Gaussian, which moves and stretches toward those that scored best.
When one stalls, another begins: at first from nothing, to explore, and later from the best brain
so far, to refine it.

Large first weights find decisive brains, but they can push the motors to full power, where no small
change has any effect. So where motors are graded, the second search is a narrow one, and so are
the next ones for as long as each finds the best brain so far. A refining search that ends on such a
plateau makes the next one narrower.

A line follower's searches can begin from its guesses instead of from nothing.
"""

import math
from collections.abc import Collection
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from goodbot.brains import Brain, Genomes, LineFollower
from goodbot.errors import InputError
from goodbot.learners.base import PopulationLearner
from goodbot.learners.coordinates import Coordinates, Logarithms
from goodbot.learners.gaussian import Gaussian
from goodbot.learners.noise import Noise
from goodbot.tasks.evaluation import MAX_STARTS, MAX_STEPS

CHECK_EVERY = 5
"""Generations between two trials of the Gaussian's center on the validation starts."""
PROGRESS = 0.02
"""A search makes progress when it beats its record by this share of what it has gained so far."""
REFINING_STEP = 0.6
"""A search from the best brain spreads by about this share of the size of its weights."""
WEIGHT_SIZES = 1, 25
"""Beyond these the size is ignored, or each search would make the weights larger still."""
STEP_SIZES = 1e-6, 1e6
"""Outside these a search has collapsed or run away."""
FLAT, FLAT_GENERATIONS = 1e-4, 10
"""A search is on a plateau if for this long its better half has differed by less than this share
of the range of its first generation's scores."""
NARROW = 1 / 8
"""The step size of a narrow search, as a share of the usual one."""
NARROW_CHECKS = 3
"""A narrow search is not cut short for refining before this many checks, nor while it leads."""
NARROWINGS = 1, 1 / 3, 1 / 9, 1 / 27
"""A refining search's step size as a share of the usual one. Each plateau moves on to the next."""
MAX_FULL_NUMBERS = 50_000_000
"""The full form holds population × genome size² numbers while it learns."""

_FORMER_NAMES = {
    "_mean": "mean",
    "_sigma": "step_size",
    "_C": "covariance",
    "_p_sigma": "step_path",
    "_pc": "covariance_path",
    "_g": "generation",
}
"""The names that checkpoints of goodbot 0.1 have for the Gaussian's fields."""


class Cma(PopulationLearner):
    """The covariance matrix adaptation evolution strategy, for a network or a follower."""

    class Settings(PopulationLearner.Settings):
        generations: int = Field(1500, ge=1, le=10_000_000)
        """Generations to run, over all searches."""
        validation_starts: int = Field(256, ge=1, le=100_000)
        """Starts on which a search's center is compared with the best so far."""
        population: int = Field(48, ge=4)
        """Genomes in a generation."""
        least_steps: int = Field(3000, ge=0, le=MAX_STARTS)
        """If the task's starts come to fewer steps than this, each genome gets more starts.
        With `--set episode.starts` it is 0."""
        adapt_starts: bool | None = None
        """While it explores, play only as many of those starts as it takes to rank the genomes.
        By default it does for a robot alone, unless `covariance` is "full" or you
        `--set episode.starts`."""
        step_size: float = Field(2.0, ge=1e-4, le=1000)
        """The spread of each weight in a search from nothing."""
        max_spread: float | None = Field(None, ge=1e-4, le=1000)
        """The most that a search may spread. Noisy scores can otherwise widen it without end."""
        symmetric: bool = False
        """Search only among networks that treat left and right alike, which is quicker. It needs a
        `behaviors` brain whose sensors are placed symmetrically, on both sides."""
        centered: bool = False
        """Let a weight change nothing while its input reads as it usually does at the start. This
        helps to learn what to do about something rare, such as the edge of a ring."""
        sensor_gain: float = Field(3.0, ge=1e-3, le=1000)
        """Weights from graded sensors, which swing little, spread this many times as far."""
        covariance: Literal["diagonal", "full"] = "diagonal"
        """Learn a spread for each weight, or also how weights vary together, which is slower."""
        patience: int = Field(50, ge=1, le=10_000_000)
        """Generations without progress that end a search. Refining waits twice as long."""
        explore: float = Field(0.3, ge=0, le=1)
        """The share of the generations that goes to searches from nothing. None with `--from`."""
        guessing: float = Field(0, ge=0, le=1)
        """The share of the generations that goes to short searches from each of a `follower`
        brain's first guesses. The best is then taken further."""
        lengthen: int = Field(4, ge=1, le=100)
        """Where goals follow one another without end, refining and validation use episodes this
        many times as long, which weeds out brains that only begin well."""
        caution: float = Field(1.0, ge=0, le=1000)
        """How many times a punishment counts in the scores that it learns from."""

    checkpointed = (
        "searches",
        "narrow",
        "narrow_is_due",
        "refining",
        "checks",
        "first_range",
        "flat_for",
        "plateaus",
    )

    settings: Settings
    searches: int = 0
    plateaus: int = 0
    """Refining searches that have ended on a plateau."""

    @classmethod
    def can_train(cls, brain: Brain) -> bool:
        return isinstance(brain, LineFollower) or super().can_train(brain)

    def begin(self) -> None:
        settings = self.settings
        self.require_room(settings.population)
        numbers = settings.population * len(self.best) ** 2
        if settings.covariance == "full" and numbers > MAX_FULL_NUMBERS:
            raise InputError(
                f"covariance: {settings.population:,} genomes of {len(self.best):,} numbers are too"
                ' many for "full"; use "diagonal", or a smaller brain or population'
            )
        self.problem.caution = settings.caution
        brain, is_new = self.problem.brain, self.problem.start is None
        self._coordinates: Coordinates | Logarithms
        if isinstance(brain, LineFollower):
            self._coordinates = Logarithms(brain)
            self._guesses = brain.guesses if is_new and settings.guessing else []
        else:
            self._coordinates = Coordinates(
                self.problem,
                settings.sensor_gain,
                symmetric=settings.symmetric,
                centered=settings.centered,
            )
            self._guesses = []
        is_plain = len(self.problem.task.roster) == 1 and settings.covariance == "diagonal"
        self._adapts = is_plain if settings.adapt_starts is None else settings.adapt_starts
        self._is_graded = self.problem.brain.decoding(self.problem.task.robot) == "continuous"
        self.narrow_is_due = self._is_graded and is_new and not self._guesses
        self._restart()

    def _restart(self, narrow: bool = False, is_stuck: bool = False) -> None:
        """Begin a search. `is_stuck` says that the best brain itself is on a plateau."""
        settings = self.settings
        self.searches += 1
        self.narrow, self.refining = narrow, self._is_time_to_refine and not narrow
        center, step_size = np.zeros(self._coordinates.size), settings.step_size
        if narrow:
            self.narrow_is_due, step_size = False, NARROW * step_size
        elif self.refining:
            center = self._coordinates.points(self.best)
            size = float(np.clip(center.std(), *WEIGHT_SIZES))
            share = NARROWINGS[self.plateaus % len(NARROWINGS)]
            step_size = REFINING_STEP * size * self.random.uniform(0.5, 1.5) * share
            if is_stuck:
                # Smaller weights take the motors off full power.
                center *= share
        elif self._guesses:
            guess = [*self._guesses, self.best][self._guess_at(self.generation)]
            center = self._coordinates.points(guess)
        self._gaussian = Gaussian.around(center, step_size, settings.covariance == "diagonal")
        self.checks: list[float] = []
        """The center's validation scores in this search."""
        self.first_range, self.flat_for, self.noise = 0.0, 0, Noise()

    def _guess_at(self, generation: int) -> int:
        """Which guess has its turn in a generation. After the last, it is their count."""
        count, guessing = len(self._guesses), self.settings.guessing * self.settings.generations
        return count and min(int(count * max(generation, 0) / guessing), count)

    @property
    def _is_time_to_refine(self) -> bool:
        return self.problem.start is not None or self.progress >= self.settings.explore

    @property
    def validation_steps(self) -> int:
        longer = self.settings.lengthen if self._is_endless else 1
        return min(self.problem.task.episode.steps * longer, MAX_STEPS)

    @property
    def _is_endless(self) -> bool:
        return len(self.problem.task.goals) > 1 and not self.problem.task.can_end

    @classmethod
    def implied_settings(cls, changed: Collection[str]) -> dict[str, Any]:
        return {"least_steps": 0, "adapt_starts": False} if "episode.starts" in changed else {}

    def unused_settings(self) -> dict[str, str]:
        unused = {} if self._is_endless else {"lengthen": "unless goals take turns without end"}
        if self.problem.start is not None:
            exploring = "explore", "step_size", "adapt_starts"
            unused |= dict.fromkeys(exploring, "with --from, which only refines")
        if not isinstance(self._coordinates, Coordinates):
            unused |= dict.fromkeys(["sensor_gain", "centered"], f"for {self.problem.brain.title}")
        if self.settings.guessing and not self._guesses:
            unused["guessing"] = "unless the brain is a new line follower"
        if self.settings.symmetric and not self._coordinates.symmetry:
            unused["symmetric"] = (
                "unless a behaviors brain reads symmetrical sensors, and brain.hidden gives each"
                " a behavior"
            )
        return unused

    def advance(self) -> dict[str, float]:
        low, high = STEP_SIZES
        is_late = self._is_time_to_refine and not self.refining
        leads = self.narrow and self.best_score in self.checks
        has_had_its_chance = not self.narrow or len(self.checks) >= NARROW_CHECKS
        is_flat = self._is_graded and self.flat_for >= FLAT_GENERATIONS
        if self._guess_at(self.generation) != self._guess_at(self.generation - 1):
            self._restart()
        elif is_flat and self.narrow_is_due:
            self._restart(narrow=True)
        elif is_flat and self.refining:
            self.plateaus += 1
            self._restart(
                is_stuck=math.isclose(self.checks[-1], self.best_score or 0, rel_tol=0.01)
            )
        elif self._has_stalled() or not low < self._gaussian.step_size < high:
            self._restart(narrow=(self.narrow_is_due or leads) and not self._is_time_to_refine)
        elif is_late and has_had_its_chance and not leads:
            self._restart()
        return {**super().advance(), "searches": self.searches}

    def _has_stalled(self) -> bool:
        recent = math.ceil(self.settings.patience * (2 if self.refining else 1) / CHECK_EVERY)
        if len(self.checks) <= recent:
            return False
        record, earlier = max(self.checks), max(self.checks[:-recent])
        return record - earlier <= PROGRESS * (record - self.checks[0])

    def ask(self) -> Genomes:
        self._draws = self._gaussian.draw(self.random, self.settings.population)
        return self._coordinates.genomes(self._draws.points)

    def score(self, genomes: Genomes) -> NDArray[np.float64]:
        problem, episode = self.problem, self.problem.task.episode
        steps = self.validation_steps if self.refining else episode.steps
        starts = max(episode.starts, self.settings.least_steps // steps)
        seed = problem.seed_for("starts", self.generation)
        if self.refining or not self._adapts:
            return problem.comparable_score(genomes, seed, starts, steps)
        results = problem.play(genomes, seed, self.noise.starts(starts))
        self.noise = self.noise.after(results[:, :, 0])
        return problem.total(results)

    def tell(self, genomes: Genomes, scores: NDArray[np.float64]) -> None:
        self._gaussian.adapt(self._draws, np.asarray(scores))
        if self.settings.max_spread:
            self._gaussian.narrow_to(self.settings.max_spread)
        worst, middle, top = np.sort(scores)[[0, len(scores) // 2, -1]].tolist()
        self.first_range = self.first_range or top - worst
        self.flat_for = self.flat_for + 1 if top - middle < FLAT * self.first_range else 0

    def candidate(self, genomes: Genomes, scores: NDArray[np.float64]) -> None:
        """Validate the Gaussian's center, now and then, in place of a generation's top genome.

        The center is better than the genomes drawn around it, but it moves slowly.
        """
        done = self.generation + 1
        if done % CHECK_EVERY == 0 or done == self.settings.generations:
            self.checks.append(self.consider(self._coordinates.genomes(self._gaussian.mean)))

    def state(self) -> dict[str, Any]:
        return super().state() | {"strategy": vars(self._gaussian), "noise": tuple(self.noise)}

    def restore(self, state: dict[str, Any]) -> None:
        stored = {_FORMER_NAMES.get(key, key): part for key, part in state.pop("strategy").items()}
        self._gaussian = Gaussian(**{name: stored[name] for name in vars(self._gaussian)})
        self.noise = Noise(*state.pop("noise", ()))
        super().restore(state)
