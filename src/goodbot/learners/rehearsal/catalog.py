"""Where a trainer may want the robot: at, on, away from or alongside each landmark of the room."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from goodbot.learners.rehearsal.landmarks import Floats, Landmark, Mask
from goodbot.tasks import Task

ANYWHERE = 0
"""The first place."""
DEEP = 10.0
"""A depth that is inside by anybody's boundary."""

Stance = Literal["", "facing", "backing", "along", "left", "right"]


class Place(NamedTuple):
    """A part of the room, and perhaps a way to be turned in it."""

    where: str
    """Such as "on the black disc"."""
    depth: Floats
    """How far inside each cell is, in units of `slack`. It is negative outside."""
    slack: float
    """Meters by which people differ on where its boundary is."""
    weight: float
    """How likely a trainer is to mean it."""
    goal: str = ""
    """What to go to, such as "the black disc", if it is somewhere that one goes."""
    travel: float = 1.0
    """How much likelier than usual it is that the robot should keep moving there."""
    stance: Stance = ""
    """Facing the landmark, or having it behind, on the left, on the right or on either side."""
    toward: Floats | None = None
    """With a stance: the distance to the landmark."""
    signal: tuple[str, float, float] | None = None
    """For a state of one of the task's own signals: depth = (signal - level) × scale."""
    words: Mapping[str, str] | None = None
    """For a place about another body: the verb of each motion that suits it, and the whole goal."""

    @property
    def is_a_direction(self) -> bool:
        """Whether the robot gets there by turning."""
        return self.stance in ("facing", "backing")


def places_among(landmarks: list[Landmark], free: Mask, radius: float, near: float) -> list[Place]:
    """Anywhere, then the places of each landmark, then the pairs of those.

    `free` has the cells where a robot of this `radius` fits, and `near` is the meters that count
    as being at a spot.
    """
    simple = [place for each in landmarks for place in _around(each, free, radius, near)]
    simple = [p for p in simple if p.stance or 0 < (p.depth[free] > -1).mean() < 0.99]
    anywhere = Place("", np.full(free.shape, DEEP, np.float32), 1.0, 0.9)
    return [anywhere, *simple, *_pairs(simple, free)]


def _around(landmark: Landmark, free: Mask, radius: float, near: float) -> Iterator[Place]:
    """The places that one landmark gives."""
    name, kind, distance, salience = landmark
    farthest = float(distance[free].max(initial=near))

    def place(where: str, meters: Floats, slack: float, weight: float, goal: str = "") -> Place:
        depth = meters / np.float32(slack)
        # What is too small to hold the robot is taken to reach a little further.
        depth += np.clip(2.3 - depth[free].max(initial=-DEEP), 0, 2)
        return Place(where, depth, slack, weight * salience, goal)

    def alongside(where: str, meters: Floats, slack: float, weight: float) -> Iterator[Place]:
        lane = place(where, meters, slack, weight)._replace(toward=distance)
        yield lane._replace(stance="along")
        for side in ("left", "right") if kind != "side" else ():
            words = f"{where}, with {'them' if name.endswith('walls') else 'it'} on the {side}"
            yield lane._replace(where=words, stance=side, weight=lane.weight * 0.7)

    def turned(there: Place, to: str, weight: float) -> Iterator[Place]:
        there = there._replace(toward=distance, weight=weight * salience)
        yield there._replace(where=f"facing {to}", stance="facing")
        words = f"with its back to {to}"
        yield there._replace(where=words, stance="backing", weight=there.weight / 2)

    # The weights are guesses at how often people ask for each, beside simply going there.
    if kind == "area":
        where = "on" if name.endswith(("floor", "disc", "patch", " line")) else "in"
        # The robot is deep in an area once its whole body is.
        inside = place(f"{where} {name}", -distance, 0.7 * radius, 1, name)
        yield inside._replace(goal="") if name.endswith("floor") else inside._replace(travel=0.45)
        yield place(f"off {name}", distance, 0.7 * radius, 0.15)
        edge = 1.2 * radius - abs(distance), radius / 2
        if name.startswith("the inside of"):
            # Its edge is a line, and only this place tells the two ways along it apart.
            yield from alongside(f"around {name}", *edge, 0.5)
        else:
            yield place(f"on the edge of {name}", *edge, 0.12)._replace(travel=0)
            yield from alongside(f"along the edge of {name}", *edge, 0.08)
        if not name.endswith(("floor", " line")):
            outside = 2.3 * radius - abs(distance - 1.8 * radius), 0.8 * radius
            yield place(f"beside {name}", *outside, 0.05)._replace(travel=0)
            yield from alongside(f"around {name}", *outside, 0.13)
    elif kind == "line":
        yield place(f"on {name}", 0.6 * radius - distance, 0.35 * radius, 1.5, name)._replace(
            travel=4
        )
    elif kind in ("lamp", "spot"):
        yield place(f"at {name}", near - distance, near / 4.5, 1, name)._replace(travel=0.2)
    else:
        one = "a wall" if name == "the walls" else name
        # Touching a wall is at the very edge of what anyone means.
        lane = np.minimum(radius + 0.7 * near - distance, 1.5 * (distance - radius))
        beside = place(f"by {one}", lane, near / 6, 0.55, one)
        yield beside._replace(travel=0)  # To travel by a wall is to go along it.
        yield from turned(beside, one, 0.06)
        way = "around" if kind == "obstacle" else "along"
        yield from alongside(f"{way} {name}", lane, near / 6, 0.45)
    if kind == "walls":
        yield place(f"clear of {name}", distance - radius - 0.55 * near, near / 5, 0.3)
        against = place("against a wall", 1.6 * radius - distance, radius / 4, 0.05)
        yield against._replace(travel=0)
    if kind == "side":
        half = f"the {name.split()[1]} half"
        yield place(f"in {half}", float(distance.max()) / 2 - distance, near / 4, 0.7, half)
    if kind == "lamp":
        yield place(f"near {name}", 2 * near - distance, near / 3.5, 0.3)
        yield place(f"far from {name}", distance - 0.66 * farthest, 0.08 * farthest, 0.5)
        yield from turned(place("", np.full_like(distance, DEEP), 1, 1), name, 0.3)
        for orbit, weight in ((1.2 * near, 0.3), (1.8 * near, 0.08)):
            ring = 0.5 * near - abs(distance - orbit), near / 6
            yield place(f"{orbit:.1f} m from {name}", *ring, 0.04)._replace(travel=0)
            yield from alongside(f"around {name}", *ring, weight)


def _pairs(places: list[Place], free: Mask) -> Iterator[Place]:
    """Where two of the likelier places overlap, if each narrows the other."""
    likely = sorted((p for p in places if not p.stance), key=lambda p: -p.weight)[:16]
    for first, second in combinations(likely, 2):
        depth = np.minimum(first.depth, second.depth)
        shares = [(each[free] > 0).mean() for each in (first.depth, second.depth, depth)]
        if min(shares[:2]) > 0.15 and 0.05 < shares[2] < 0.85 * min(shares[:2]):
            weight = 0.06 * math.sqrt(first.weight * second.weight)
            yield Place(f"{first.where} and {second.where}", depth, first.slack, weight)


def places_of_signals(task: Task, survey: Mapping[str, Floats], anywhere: Place) -> Iterator[Place]:
    """Each onboard signal of the task's own, high and low."""
    for name in task.signals:
        if task.signal_names[name]:
            low, high = np.percentile(survey[name], (5, 95)).tolist()
            high = high if high > low else low + 1
            for words, sign in (("high", 1), ("low", -1)):
                signal = name, (low + high) / 2, sign * 8 / (high - low)
                where = f"where {name.replace('_', ' ')} is {words}"
                yield anywhere._replace(where=where, weight=0.2, signal=signal)
