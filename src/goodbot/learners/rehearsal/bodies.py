"""Places that move with another body: near it, away from it, facing, circling or pushing it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from goodbot.learners.rehearsal.catalog import DEEP, Place
from goodbot.learners.rehearsal.landmarks import MOST_OF_A_KIND, Floats
from goodbot.learners.rehearsal.places import Indices, Places, Signals
from goodbot.tasks import Task
from goodbot.tasks.arena import Start
from goodbot.tasks.bodies import Object
from goodbot.tasks.roster import OWN, BodyGroup

_ALL = slice(None)
SALIENCE = 2.5
"""How readily a person thinks of a thing that moves, beside a landmark's 1 or 2."""


class Ring(NamedTuple):
    """The poses at some distances from a body, and perhaps with it at one bearing."""

    where: str
    words: dict[str, str]
    """The whole goal for each motion that may be asked for there, by the motion's verb."""
    weight: float
    slack: float
    inner: float = -math.inf
    outer: float = math.inf
    """Meters between the two centers."""
    bearing: float = math.nan
    """Degrees to either side."""


def _subjects(task: Task) -> dict[str, BodyGroup]:
    """The other bodies, by the name under which signals give the nearest of each group."""
    own, *others = task.roster.groups
    subjects = {group.name: group for group in others[:MOST_OF_A_KIND]}
    return subjects | ({"teammate": own} if len(own.numbers) > 1 else {})


def body_signals(task: Task) -> list[str]:
    """All that places about bodies are judged by, beside the robot's pose."""
    return [f"{name}_{axis}" for name in _subjects(task) for axis in "xy"]


def with_roaming_bodies(task: Task) -> Task:
    """The task in which whatever can move begins anywhere, as it will be during a lesson."""
    others = {name: other.model_copy(update={"start": None}) for name, other in task.others.items()}
    objects = dict(task.objects)
    for name, thing in task.objects.items():
        if thing.can_be_pushed:
            objects[name] = thing.model_copy(update={"start": Start()})
        elif thing.path == "mouse":
            objects[name] = thing.model_copy(update={"path": "random"})
    return task.model_copy(update={"others": others, "objects": objects})


def _rings(group: BodyGroup, radius: float, near: float) -> Iterator[Ring]:
    """The places about one group. `near` is the meters that count as being at a spot."""
    thing = group.model if isinstance(group.model, Object) else None
    name = ("another robot" if group.name == OWN else group.name).replace("_", " ")
    if thing and thing.path == "mouse":
        name = "me"
    elif group.name != OWN:
        name = f"the {'nearest ' if len(group.numbers) > 1 else ''}{name}"
    touching = radius + group.body.inner_radius if group.body else 0
    beside = max(near, touching + 0.7 * near)
    moves = not thing or thing.path
    words = {verb: f"go to {name} and {verb} there" for verb in ("stay", "stand still", "spin")}
    if moves:
        words = {"stay": f"follow {name}", "spin": f"spin near {name}"}
    yield Ring(f"near {name}", words, 1, near / 4.5, outer=beside)
    words = {"stay": f"keep away from {name}"}
    yield Ring(f"away from {name}", words, 0.6 if moves else 0.25, near / 3, inner=beside + near)
    yield Ring(f"facing {name}", {"stay": f"face {name}"}, 0.2, 1, bearing=0)
    orbit = {"inner": touching + 0.3 * near, "outer": touching + 1.4 * near}
    yield Ring(f"around {name}", {"drive": f"circle {name}"}, 0.15, near / 6, bearing=90, **orbit)
    if thing and thing.can_be_pushed:
        reach = touching + 2 * radius
        words = {"drive": f"push {name}"}
        yield Ring(f"behind {name}", words, 1.5, 0.7 * radius, outer=reach, bearing=0)


class PlacesAmongBodies(Places):
    """The places of the room, and after them those about each group of other bodies.

    A body whose signals are missing or NaN, as beside a real robot, has no place that is ever met.
    """

    def __init__(self, task: Task, survey: Signals) -> None:
        super().__init__(task, survey)
        grid, radius = self.grid, task.robot.body.outer_radius
        self._names = list(subjects := _subjects(task))
        found = [
            (number, ring)
            for number, group in enumerate(subjects.values())
            for ring in _rings(group, radius, self.near)
        ]
        self._subject = np.array([number for number, _ in found])
        self._slack, self._inner, self._outer, self._bearing = np.array(
            [(ring.slack, ring.inner, ring.outer, ring.bearing) for _, ring in found], np.float32
        ).T
        # A place's size is taken with its body in the middle of the room.
        middle = grid.distance_from(grid.left + grid.width / 2, grid.bottom + grid.height / 2)
        depths = self._depth_at(middle[..., None])
        self.all += [
            Place(ring.where, depth, ring.slack, SALIENCE * ring.weight, words=ring.words)
            for (_, ring), depth in zip(found, np.moveaxis(depths, -1, 0), strict=True)
        ]
        self.signals += body_signals(task)

    def _offsets(self, signals: Signals) -> tuple[Floats, Floats]:
        """(..., bodies) twice: how far each is to the right of the robot, and above it."""
        x, y = (
            np.stack([signals.get(f"{n}_{axis}", np.nan) - signals[axis] for n in self._names], -1)
            for axis in "xy"
        )
        return x, y

    def _bearings(self, signals: Signals) -> Floats:
        """(..., rings): degrees from the heading to each one's body, from 0 to 180."""
        x, y = self._offsets(signals)
        degrees = np.degrees(np.arctan2(y, x)) - signals["heading"][..., None]
        return np.nan_to_num(abs((degrees + 180) % 360 - 180), nan=90)[..., self._subject]

    def _distances(self, signals: Signals) -> Floats:
        return np.asarray(np.hypot(*self._offsets(signals))[..., self._subject])

    def _depth_at(self, meters: Floats) -> Floats:
        depths = np.minimum(meters - self._inner, self._outer - meters) / self._slack
        return np.nan_to_num(np.minimum(depths, DEEP), nan=-DEEP)

    def depth(self, signals: Signals, places: Indices | slice) -> Floats:
        own = self._depth_at(self._distances(signals))
        return np.concatenate([super().depth(signals, _ALL), own], axis=-1)[..., places]

    def off_course(self, signals: Signals, places: Indices | slice) -> Floats:
        # The side does not matter here, and a body is a wider mark than a point.
        own = (np.nan_to_num(abs(self._bearings(signals) - self._bearing)) - 5).clip(0)
        return np.concatenate([super().off_course(signals, _ALL), own], axis=-1)[..., places]

    def slope(self, signals: Signals, places: Indices | slice) -> Floats:
        meters = self._distances(signals)
        too_near, too_far = self._inner - meters, meters - self._outer
        own = np.cos(np.radians(self._bearings(signals)))
        own *= (too_far > too_near).astype(np.float32) - (too_near > too_far)
        return np.concatenate([super().slope(signals, _ALL), own], axis=-1)[..., places]


def places_of(task: Task, survey: Signals) -> Places:
    """All the places of a task's first arena, with those about other bodies if it has any."""
    return (PlacesAmongBodies if len(task.roster) > 1 else Places)(task, survey)
