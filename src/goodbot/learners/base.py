"""What every learner does, and the `ask`/`tell` interface for those that work on populations."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from goodbot.brains import Ability, Brain, Genomes, kinds_with
from goodbot.errors import InputError
from goodbot.learners.problem import Problem
from goodbot.model import Model

MAX_POPULATION = 100_000
MAX_POPULATION_GENES = 200_000_000


class Learner(ABC):
    """An algorithm that improves a brain by a task's rules, a round at a time.

    Between rounds its state is checkpointed. That is plain data: arrays, numbers, text, NumPy's
    random generators, and lists, tuples and dicts of these. All else `begin` must make again.
    """

    class Settings(Model):
        """Read from the task's `[learners.NAME]` table and from `--set`."""

    needs: ClassVar[tuple[Ability, ...]] = ("evolvable", "real-valued")
    """The abilities that it asks of a brain."""
    brains: ClassVar[tuple[str, ...]] = ()
    """In place of `needs`: the kinds of brain that it can train, by name."""
    checkpointed: ClassVar[tuple[str, ...]] = ("random", "best", "converged")
    """The attributes that are its state, besides those that its base classes list. A class without
    a list of its own has every attribute checkpointed."""
    borrowed_tables: ClassVar[tuple[str, ...]] = ()
    """The other learners whose `[learners.NAME]` tables it reads."""

    best: Genomes
    """The genome to keep if training stopped now."""
    converged: bool = False
    """Whether it has met its criterion, which ends the run."""

    def __init__(self, problem: Problem, settings: Any = None) -> None:
        self.check_brain(problem)
        self.problem, self.settings = problem, settings or self.Settings()
        self.random = problem.generator("learner")
        self.best = problem.first_genomes(1)[0]
        self.begin()

    @classmethod
    def can_train(cls, brain: Brain) -> bool:
        """Whether it takes a brain of this kind."""
        return brain.kind in cls.brains if cls.brains else brain.can(*cls.needs)

    @classmethod
    def check_brain(cls, problem: Problem, able: Sequence[str] = ()) -> None:
        """Refuse a brain that it cannot train. `able` names the learners to suggest instead."""
        if cls.can_train(problem.brain):
            return
        kinds = cls.brains or kinds_with(*cls.needs)
        offered = sorted(kinds, key=lambda kind: kind != "elman")
        other_brain = f"--brain {offered[0]} or " if kinds and problem.start is None else ""
        other_learner = f"--learner {able[0]}" if able else "another --learner"
        raise InputError(
            f"this learner trains {', '.join(kinds)} brains and not {problem.brain.kind} ones;"
            f" use {other_brain}{other_learner}"
        )

    def begin(self) -> None:  # noqa: B027
        """Set up the first state. Refuse here, with an InputError, what it cannot train."""

    @abstractmethod
    def advance(self) -> dict[str, float]:
        """Learn for one round, of under a second if it can. Returns a row for the history."""

    @classmethod
    def advance_together(cls, trials: Sequence[Self]) -> list[dict[str, float]]:
        """A round of several trials that differ only in their seeds and have had as many rounds.

        Override this to put them side by side in lanes. Each must end as it would have alone.
        """
        return [trial.advance() for trial in trials]

    @property
    @abstractmethod
    def progress(self) -> float:
        """The share of its budget that is spent. At 1 the run ends."""

    @property
    def brain(self) -> Brain:
        """The brain of the `best` genome."""
        return self.problem.brain.with_genome(self.best)

    @property
    def has_criterion(self) -> bool:
        """Whether it has a test of being done, so that to run out of budget is not to converge."""
        return getattr(self.settings, "criterion", None) is not None

    @classmethod
    def implied_settings(cls, changed: Collection[str]) -> dict[str, Any]:
        """Settings that make these keys of the task, which the user has just set, take effect."""
        return {}

    def unused_settings(self) -> dict[str, str]:
        """Settings that do nothing in this run, each with why: {"rate": "with --from"}."""
        return {}

    @classmethod
    def declares_state(cls) -> bool:
        """Whether it and all its base classes list their state in `checkpointed`."""
        return all(
            "checkpointed" in vars(each) for each in cls.__mro__ if issubclass(each, Learner)
        )

    def state(self) -> dict[str, Any]:
        """What a checkpoint keeps. Override this and `restore` for state that is not attributes."""
        if self.declares_state():
            classes = reversed(type(self).__mro__)
            names = [name for each in classes for name in vars(each).get("checkpointed", ())]
        else:
            names = [n for n in vars(self) if n not in ("problem", "settings") and n[0] != "_"]
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    def restore(self, state: dict[str, Any]) -> None:
        """Take over a checkpoint, just after `begin`."""
        for name, value in state.items():
            setattr(self, name, value)


class GenerationLearner(Learner):
    """Learns a generation a round, and keeps the genome that does best on validation starts."""

    class Settings(Learner.Settings):
        generations: int = Field(200, ge=1, le=10_000_000)
        """Generations to run."""
        validation_starts: int = Field(64, ge=1, le=100_000)
        """Starts on which each generation's candidate is compared with the best so far."""

    checkpointed: ClassVar[tuple[str, ...]] = ("generation", "best_score")

    settings: Settings
    generation: int = 0
    best_score: float | None = None

    def consider(self, genome: Genomes) -> float:
        """A genome's score on the validation starts. It is kept if that is the best so far."""
        seed, starts = self.problem.seed_for("validation"), self.settings.validation_starts
        [score] = self.problem.comparable_score(
            [genome], seed, starts, self.validation_steps
        ).tolist()
        if self.best_score is None or score > self.best_score:
            self.best, self.best_score = np.array(genome, np.float32), score
        return score

    @property
    def validation_steps(self) -> int:
        """The length of the episodes that `consider` plays."""
        return self.problem.task.episode.steps

    @property
    def progress(self) -> float:
        return self.generation / self.settings.generations


class PopulationLearner(GenerationLearner):
    """Proposes genomes (`ask`) and hears their scores (`tell`), a generation a round.

    A generation's top score is partly luck. So its `candidate` is tried again on a fixed, larger
    set of starts, and becomes `best` only by winning there.
    """

    checkpointed: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def ask(self) -> Genomes:
        """The genomes to score next: (count, genome size)."""

    @abstractmethod
    def tell(self, genomes: Genomes, scores: NDArray[np.float64]) -> None:
        """Learn from the scores of what `ask` returned. Higher is better."""

    def score(self, genomes: Genomes) -> NDArray[np.float64]:
        """Every genome of a generation gets the same starts, and each generation new ones."""
        return self.problem.score(genomes, self.problem.seed_for("starts", self.generation))

    def candidate(self, genomes: Genomes, scores: NDArray[np.float64]) -> Genomes | None:
        """The genome to try on the validation starts, or None to skip that this time."""
        return genomes[np.argmax(scores)]

    def advance(self) -> dict[str, float]:
        if self.best_score is None:
            self.consider(self.best)
        generation, asked = self.generation, self.ask()
        try:
            scores = self.score(asked)
            if not len(scores):
                raise InputError("genomes: there are none")
        except InputError as error:
            if not str(error).startswith("genomes"):
                raise
            where = f"{type(self).__name__}.ask, in generation {generation}"
            raise InputError(f"{where}: {error}") from None
        # `tell` may change its arrays in place, or count generations itself.
        genomes = np.array(asked)
        self.tell(np.asarray(asked), scores.copy())
        self.generation = generation
        if (candidate := self.candidate(genomes, scores)) is not None:
            self.consider(candidate)
        self.generation += 1
        assert self.best_score is not None
        return {
            "mean_score": scores.mean(),
            "top_score": scores.max(),
            "best_score": self.best_score,
        }

    def require_room(self, population: int) -> None:
        """Refuse a population too large to hold, before it is made."""
        if population > MAX_POPULATION or population * len(self.best) > MAX_POPULATION_GENES:
            raise InputError(
                f"population: {population:,} genomes of {len(self.best):,} numbers is over the"
                f" limit of {MAX_POPULATION:,} genomes and {MAX_POPULATION_GENES:,} numbers"
            )
