"""The things that can happen in a lesson. Each is one line of its log."""

import base64
import zlib
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from goodbot.brains import AnyBrain
from goodbot.brains.tricks import LONGEST_NAME, LONGEST_ROUTINE
from goodbot.errors import InputError
from goodbot.learners.live import HOLD
from goodbot.model import Model
from goodbot.tasks.drives import Motors
from goodbot.tasks.units import Number, Point

MAX_STEPS = 2_000_000
"""The longest lesson: over 16 hours at 30 ms a step."""
MAX_STEPS_A_LINE = 4096

ActKind = Literal["press", "lead", "place", "answer", "keep", "delete"]


def is_one_line(name: str) -> bool:
    """Whether a name has no line break, and no space at either end."""
    return name.strip().splitlines() == [name]


def _one_line(name: str) -> str:
    if not is_one_line(name.strip()):
        raise ValueError("a name is one line")
    return name


CueName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME),
    AfterValidator(_one_line),
]


class Event(Model):
    """Something that happened between two steps."""

    event: str
    step: int = Field(ge=0, le=MAX_STEPS)
    """The number of steps that had been taken."""


# What the trainer did


class Act(Event):
    """Something that a trainer did and can take back."""

    owner: str | None = Field(None, max_length=100)
    """Who did it, when several people teach."""


class Pressed(Act):
    """A reward or a punishment."""

    event: Literal["press"] = "press"
    value: Literal[1, -1]
    seen: float = Field(ge=0)
    """The lesson's second that the person was looking at."""
    pace: float = Field(1.0, gt=0, le=1000)


class Led(Act):
    """The trainer took the motors, changed them or let go."""

    event: Literal["lead"] = "lead"
    motors: Motors | None = None
    """Absent when the trainer lets go."""
    teach: bool = True
    """Whether it is meant to show what is wanted."""


class Placed(Act):
    """The trainer set the robot down, or another body."""

    event: Literal["place"] = "place"
    body: str | None = Field(None, max_length=200)
    """The name of that other body."""
    x: Number
    y: Number
    heading: Number
    teach: bool = False
    """Whether it is meant to show where the robot should be."""


class Guided(Event):
    """The trainer moved the pointer that some things follow, or took it away."""

    event: Literal["guide"] = "guide"
    to: Point | None = None


class Restarted(Event):
    """The next episode began, before the last had ended by itself."""

    event: Literal["restart"] = "restart"


class Answered(Act):
    """The trainer answered a question of the learner's."""

    event: Literal["answer"] = "answer"
    words: str
    about: dict[str, Any]
    yes: bool


class Kept(Act):
    """The trainer kept what had been learned."""

    event: Literal["keep"] = "keep"
    brain: AnyBrain


class Undone(Event):
    """The owner's latest act of one kind was taken back."""

    event: Literal["undo"] = "undo"
    what: ActKind
    owner: str | None = None


class Cued(Event):
    """The trainer called for a trick or a routine, or began a new trick."""

    event: Literal["cue"] = "cue"
    name: CueName
    route: bool = False
    """Whether a new trick is a route, which is learned from leading."""


class Named(Event):
    """The present trick got another name."""

    event: Literal["name"] = "name"
    name: CueName


class Chained(Event):
    """The trainer made a routine, or changed one."""

    event: Literal["chain"] = "chain"
    name: CueName
    tricks: list[CueName] = Field(min_length=1, max_length=LONGEST_ROUTINE)


class Deleted(Act):
    """The trainer deleted a trick or a routine, after calling for something else."""

    event: Literal["delete"] = "delete"
    name: CueName


# What the learner did


class BrainLoaded(Event):
    """The learner put a brain in the robot."""

    event: Literal["brain"] = "brain"
    brain: AnyBrain


class Steered(Event):
    """The learner held the motors itself."""

    event: Literal["motors"] = "motors"
    motors: Motors


class Believed(Event):
    """What one trick's learner said of itself from here on."""

    event: Literal["belief"] = "belief"
    trick: CueName | None = None
    words: str | None = None
    certainty: float = Field(0.0, ge=0, le=1)
    trying: bool = False
    nothing_fits: bool = False


class Learned(Event):
    """The best brain so far for one trick."""

    event: Literal["learned"] = "learned"
    trick: CueName | None = None
    brain: AnyBrain
    achieved: str | None = None
    seconds: float = Field(HOLD, ge=0, le=1e6)
    """How long that must hold before a routine moves on."""


# What the robot did


class Signals(Event):
    """Every signal when a sitting begins or the robot jumps. `Steps` follow this order."""

    event: Literal["signals"] = "signals"
    names: list[str] = Field(min_length=1, max_length=4096)
    values: list[Number | None]
    """None for what a real robot cannot know."""

    @model_validator(mode="after")
    def _one_value_a_name(self) -> Self:
        if len(self.values) != len(self.names):
            raise ValueError(f"values: expected {len(self.names)}, one for each name")
        return self


class Steps(Event):
    """Every signal of the next `count` steps."""

    event: Literal["steps"] = "steps"
    count: int = Field(ge=1, le=MAX_STEPS_A_LINE)
    values: str
    """(signals, count), as `pack` gives them."""

    @classmethod
    def between(cls, table: NDArray[np.float32], start: int, stop: int) -> Iterator["Steps"]:
        """The lines for steps `start` to `stop` - 1 of a (signals, steps) table."""
        for first in range(start, stop, MAX_STEPS_A_LINE):
            part = table[:, first : min(stop, first + MAX_STEPS_A_LINE)]
            yield cls(step=first, count=part.shape[1], values=pack(part))


def length_of(events: Sequence[Event]) -> int:
    """How many steps these events span."""
    if not events:
        return 0
    last = events[-1]
    return last.step + (last.count if isinstance(last, Steps) else 0)


def pack(numbers: NDArray[np.float32]) -> str:
    """Little-endian float32s as text: all first bytes, then all second ones and so on, deflated.

    Neighbors share their high bytes, so they compress better that way.
    """
    planes = numbers.astype("<f4").ravel().view(np.uint8).reshape(-1, 4).T
    return base64.b64encode(zlib.compress(planes.tobytes())).decode()


def unpack(text: str, count: int, place: str) -> NDArray[np.float32]:
    """The reverse of `pack`, which must give `count` numbers."""
    try:
        inflater = zlib.decompressobj()
        content = inflater.decompress(base64.b64decode(text), 4 * count + 1)
        if inflater.eof and len(content) == 4 * count:
            return np.frombuffer(content, np.uint8).reshape(4, -1).T.copy().view("<f4").ravel()
    except (ValueError, zlib.error):
        pass
    raise InputError(f"{place}: its numbers are damaged; delete this line")
