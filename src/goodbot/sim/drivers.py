"""What drives each robot other than the scored one."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from goodbot.brains import Brain, parse_brain
from goodbot.brains.fitting import brain_for
from goodbot.brains.scripted import Scripted
from goodbot.errors import InputError, unknown
from goodbot.tasks import Task
from goodbot.tasks.bodies import Script
from goodbot.tasks.roster import OWN, BodyGroup


class Driver(NamedTuple):
    """What drives a group of robots, in place of what its task says: one of the first three."""

    brains: Sequence[Brain] = ()
    """Brains of one shape, of which each robot draws one for each episode."""
    script: str | None = None
    """The name of one of the task's scripts."""
    watched: Sequence[str] | None = None
    """Its motors are set from outside, and these of its signals are computed."""
    task: Task | None = None
    """The task that the brains were made for, if its signals and state are not this one's."""


Drivers = Mapping[str, Driver]
"""By the name of a group: one of a task's `others`, or "robot" for the copies of its own robot."""


def idle_drivers(task: Task) -> Drivers:
    """For a task's `others` to stand still, whatever it says should drive them."""
    return dict.fromkeys(task.others, Driver(watched=()))


class Seat(NamedTuple):
    """A group of robots as the simulator runs it."""

    task: Task
    """The task as they see it."""
    brain: Brain
    pool: Sequence[Brain] = ()
    """The brains that they draw from. Without any, they have the genome of the scored robot."""
    watched: Sequence[str] | None = None
    """As in `Driver`."""


def seat_of(task: Task, brain: Brain, group: BodyGroup, drivers: Drivers) -> Seat:
    """How a group of robots is run, beside a scored robot with this brain."""
    other, names = group.other, [OWN, *task.others]
    for name in drivers.keys() - set(names):
        raise InputError(unknown("robot", name, names))
    driver = drivers.get(group.name, Driver())
    if other and driver == Driver():
        saved = [parse_brain(other.brain, f"others.{group.name}.brain")] if other.brain else []
        driver = Driver(saved, other.script)
    if driver.script and driver.script not in task.scripts:
        raise InputError(unknown("script", driver.script, task.scripts))
    script = task.scripts[driver.script] if driver.script else None
    view = task.seen_by(group.name, script)
    if driver.task:
        own = {key: getattr(driver.task, key) for key in ("signals", "state", "goals", "brain")}
        view = view.in_same_world(own)
    if driver.watched is not None:
        # Only the scored robot's rules end an episode.
        rules = {name: rule.model_copy(update={"ends": False}) for name, rule in view.rules.items()}
        idle = Scripted.of(Script(motors=("0", "0")), view.robot)
        return Seat(view.in_same_world({"rules": rules}), idle, [idle], driver.watched)
    view = view.in_same_world({"rules": {}})
    if script:
        scripted = Scripted.of(script, view.robot)
        return Seat(view, scripted, [scripted])
    # An error would otherwise blame the task for what only this robot lacks.
    its = view.in_same_world({"name": "its robot"})
    try:
        pool = [brain_for(its, each) for each in driver.brains]
        seat = Seat(view, pool[0] if pool else brain_for(its, brain), pool)
        seat.brain.decoding(view.robot)
    except InputError as error:
        self_plays = other and other.self_plays and not driver.task
        if driver.brains and not self_plays:
            raise InputError(f"others.{group.name}: {error}") from None
        # The usual advice, to use another task, is for a brain that was chosen.
        raise InputError(
            f"others.{group.name}: it has no script or brain, so"
            f" {'self-play lends it' if self_plays else 'it shares'} the task's brain, but"
            f" {error.cause}; give it a script or a brain of its own, or the"
            " sensors and drive of the task's robot"
        ) from None
    return seat
