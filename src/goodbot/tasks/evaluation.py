"""How a task's brains are measured: in training, afterwards, and in a published study."""

import re
from itertools import accumulate
from typing import Annotated

from pydantic import AfterValidator, Field

from goodbot.model import Model
from goodbot.tasks.arena import Arena, Start
from goodbot.tasks.formulas import Formula, Name, parse

MAX_STEPS = 10_000_000
MAX_STARTS = 1_000_000

Steps = Annotated[int, Field(ge=1, le=MAX_STEPS)]
Starts = Annotated[int, Field(ge=1, le=MAX_STARTS)]

_MEASURE = re.compile(r"\s*(sum|mean|last|min|max)\s*\((.*)\)\s*", re.DOTALL)


def split_measure(text: str) -> tuple[str, str]:
    """What a measure such as "last(x)" takes over an episode, and of which formula."""
    match = _MEASURE.fullmatch(text) if isinstance(text, str) else None
    # In "sum(a) / sum(b)", the first bracket closes too soon.
    if not match or min(accumulate((each == "(") - (each == ")") for each in match[2] + " ")) < 0:
        raise ValueError("write sum, mean, last, min or max of one formula, as in 'last(x)'")
    parse(match[2])
    return match[1], match[2].strip()


def _valid_measure(text: str) -> str:
    split_measure(text)
    return text


Measure = Annotated[str, AfterValidator(_valid_measure)]


class Episode(Model):
    """How a brain is scored in training."""

    starts: Starts = 8
    """Episodes that a score adds up."""
    steps: Steps = 200
    """Steps in an episode."""
    goal: Name | None = None
    """The goal that every episode begins with. Without: a random one."""


class PunishmentTest(Model):
    """A run of its own for percent punished."""

    start: Start
    """Where it begins."""
    goal: Name | None = None
    """The goal it begins with. Without: a random one."""
    steps: Steps
    """Its length."""
    repeats: Starts = 10
    """How often it is run, with different noise."""


class Evaluation(Model):
    """How a trained brain is measured, always on starts that training never saw."""

    starts: Starts = 100
    """Fresh starts to measure on."""
    arena: Arena | None = None
    """Measure here instead of in the training arenas."""
    goal_steps: Steps | None = None
    """Steps allowed for the first goal; a miss counts as one more. Without: an episode."""
    drop_trivial: bool = False
    """For steps to goal, drop starts from which no action or one action reaches the goal."""
    punishment: PunishmentTest | None = None
    """Measure percent punished on this run instead of on the fresh starts."""
    measures: dict[Name, Measure] = Field({}, max_length=16)
    """Figures of your own, by name: `sum`, `mean`, `last`, `min` or `max` of a formula, such as
    "last(can_in_ring)". Each is averaged over the starts. A name may end in `_percent`."""


class Match(Model):
    """How a bout against an opponent is decided."""

    points: Formula = "reward"
    """Added up over the bout: above 0 the task's robot wins, below 0 it loses, and 0 is a draw."""


class SelfPlay(Model):
    """How a brain is trained against opponents that have no script and no brain."""

    season: int = Field(25, ge=1, le=10_000_000)
    """Generations against one league. After them, the best brain joins it."""
    steps: Steps | None = None
    """The most steps of a bout in training, where short ones save time. Without: an episode."""
    challenges: float = Field(0.5, ge=0, le=100)
    """Seasons for a challenger, which begins from nothing, to each season of the run's learner."""
    challenger_life: int = Field(4, ge=1, le=10_000)
    """The seasons that a challenger plays before a new one begins."""
    founders: int = Field(8, ge=1, le=256)
    """The untrained brains that the league begins with, as far as it has room."""
    tryouts: int = Field(1, ge=1, le=64)
    """Untrained brains that play each other for each founder's place."""
    league: int = Field(48, ge=2, le=256)
    """The most brains that the league keeps."""
    bouts: int = Field(32, ge=1, le=1000)
    """Bouts between two of them, to find the hard opponents and at the end the best brain."""


class Published(Model):
    """A study's figures for one learner, shown beside ours."""

    punished_percent: float
    """Percent of steps punished."""
    steps_to_goal: float
    """Mean steps to the goal."""
