"""What a page can ask of a lesson. Anything else that arrives on the socket is refused."""

import json
from typing import Annotated, Literal

from pydantic import Field

from goodbot.errors import InputError
from goodbot.model import Model
from goodbot.tasks.units import Number, Point


class _Command(Model):
    id: int = Field(0, ge=0, lt=2**53)
    """Comes back in the reply."""
    made: float | None = None
    """When the person did it, on the clock that the updates are stamped with. Without: now."""


class Press(_Command):
    """Good or Bad."""

    type: Literal["press"]
    value: Literal[1, -1]
    seen: float | None = None
    """The lesson's second on the sender's screen. A remote has no screen."""


class Pause(_Command):
    """Stop the clock, or start it."""

    type: Literal["pause"]
    paused: bool


class Pace(_Command):
    """Run so many times as fast as real time."""

    type: Literal["pace"]
    pace: float = Field(ge=0.25, le=8)


class Lead(_Command):
    """The arrows that are held. It has to be repeated for as long as they are."""

    type: Literal["lead"]
    forward: Literal[-1, 0, 1]
    left: Literal[-1, 0, 1]
    teach: bool = False


class Place(_Command):
    """Set the robot down, or another body."""

    type: Literal["place"]
    body: str | None = None
    x: Number
    y: Number
    heading: Number
    teach: bool = False


class Guide(_Command):
    """Where the pointer is, for the things that follow it. Without: it has left."""

    type: Literal["guide"]
    to: Point | None = None


class ChooseDriver(_Command):
    """Whether a person drives the robot in bouts, or its brain."""

    type: Literal["driver"]
    by_hand: bool


class ChooseOpponent(_Command):
    """Play bouts against something else."""

    type: Literal["opponent"]
    name: str


class Answer(_Command):
    """Yes or no to the learner's question."""

    type: Literal["answer"]
    question: str
    """As the person read it, in case the learner has asked another since."""
    yes: bool


class Name(_Command):
    """Call for a trick or routine that the robot knows, delete one, or name the present trick."""

    type: Literal["cue", "delete", "rename"]
    name: str


class Begin(_Command):
    """Begin a new trick."""

    type: Literal["begin"]
    name: str
    route: bool = False


class Chain(_Command):
    """Make a routine, and call for it."""

    type: Literal["chain"]
    name: str
    tricks: list[str]


class Seek(_Command):
    """Go to a second of a replay."""

    type: Literal["seek"]
    time: float = Field(ge=0)


class ChooseArena(_Command):
    """Play in another of the task's arenas, counting from 0."""

    type: Literal["arena"]
    number: int = Field(ge=0)


class Plain(_Command):
    """A command that needs no details."""

    type: Literal["undo", "release", "keep"]


Command = (
    Press
    | Pause
    | Pace
    | Lead
    | Place
    | Answer
    | Name
    | Begin
    | Chain
    | Seek
    | ChooseArena
    | Plain
    | Guide
    | ChooseDriver
    | ChooseOpponent
)


class _Message(Model):
    command: Annotated[Command, Field(discriminator="type")]


def read_command(text: str | bytes) -> Command:
    """The command in a message from a page, or an InputError."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("message: this is not JSON") from None
    return _Message.parse({"command": content}, "message").command
