"""Brains: the networks and state machines that pick a robot's actions, one kind to a file."""

from pathlib import Path

from goodbot.brains.base import KINDS, Ability, AnyBrain, Brain, Genomes, kind_named
from goodbot.brains.behaviors import Behaviors
from goodbot.brains.ctrnn import Ctrnn
from goodbot.brains.elman import Elman
from goodbot.brains.feedforward import Feedforward
from goodbot.brains.follower import LineFollower
from goodbot.brains.fsm import Machine
from goodbot.brains.gru import Gru
from goodbot.brains.network import Network
from goodbot.brains.protoplan import Protoplan
from goodbot.brains.tricks import Trick, Tricks
from goodbot.brains.wrestler import Wrestler
from goodbot.errors import InputError, unknown
from goodbot.files import read_json, refuse_wrapper
from goodbot.tasks import Task
from goodbot.tasks.loading import as_task

__all__ = [
    "KINDS",
    "Ability",
    "AnyBrain",
    "Behaviors",
    "Brain",
    "Ctrnn",
    "Elman",
    "Feedforward",
    "Genomes",
    "Gru",
    "LineFollower",
    "Machine",
    "Network",
    "Protoplan",
    "Trick",
    "Tricks",
    "Wrestler",
    "blank_brain",
    "kinds_with",
    "load_brain",
    "parse_brain",
    "planned_kind",
]


def kinds_with(*abilities: Ability) -> list[str]:
    """The kinds of brain that a task can ask for, and that have all of these abilities."""
    return [name for name, kind in KINDS.items() if kind.settings and kind.can(*abilities)]


def planned_kind(task: Task) -> type[Brain]:
    """The kind of brain that the task's `[brain]` asks for. An unknown one is refused."""
    if task.brain.kind not in kinds_with():
        problem = unknown("kind of brain", task.brain.kind, kinds_with())
        raise InputError(f"{task.name}: brain.kind: {problem}")
    return KINDS[task.brain.kind]


def blank_brain(task: Task | str | Path) -> Brain:
    """A brain of the shape that the task's `[brain]` asks for. Fill it with `with_genome`."""
    task = as_task(task)
    return planned_kind(task).blank(task)


def parse_brain(content: dict[str, object], source: object) -> Brain:
    """The brain of any kind that a file's content describes. Errors name `source`."""
    return kind_named(content.get("kind"), f"{source}: kind").parse(content, source)


def load_brain(path: str | Path) -> Brain:
    """Read a `brain.json`, or the one in a run folder."""
    path = Path(path)
    refuse_wrapper(path, "brain.json")
    file = path / "brain.json" if path.is_dir() else path
    return parse_brain(read_json(file), file)
