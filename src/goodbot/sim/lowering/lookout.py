"""Casting rays and cones at other bodies, and choosing how to find those that are near."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from goodbot.sim.lowering.bodies import Company
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.rows import ZERO
from goodbot.sim.stages import circles, keys, neighbors, shapes, sights, strips
from goodbot.tasks.sensors import LightSensor, Pixel, RangeSensor, Reading, Sight

FEW_TO_SEE = 12
"""About where listing the bodies that are near begins to pay."""
SOME_TO_SEE = 32
"""About where testing their keys against a ray first begins to pay."""
MANY_TO_SEE = 200
"""About where sorting the keys into strips begins to pay."""
MANY_LOOKING, SMALL_CIRCLE = 60, 0.01
"""About how many robots it takes for listing what is near them all at once to pay, and the most of
an arena that each may then look at."""
SHORT_RAY = 10
"""In radii of the widest body. Around a longer ray, a circle holds too many that it misses."""

Ranged = RangeSensor | Sight | Pixel


class Lookout:
    """Adds the lines by which the robots of one group see the solid bodies of their world.

    `read` is all their sensors that are read.
    """

    def __init__(self, company: Company, read: Sequence[Reading], arenas: Sequence[Walls]) -> None:
        program, world = company.program, company.world
        self._rounding = max(walls.rounding for walls in arenas)
        self._program, self.company = program, company
        self._add = partial(program.add, "sense")
        self._bands, self._shapes = world.bands(world.solids), world.shapes
        self._widest = self._shapes[:, shapes.OUTER_RADIUS].max() + 4 * self._rounding
        self._keys = self._own = ZERO
        self._jumbled: set[int] = set()
        """The lists that are not in the order of `shapes`."""
        self._index: tuple[int, int, int] | None = None
        ranged, many = [each for each in read if isinstance(each, Ranged)], len(world.solids)
        short = self._short_of(ranged) if many > FEW_TO_SEE else []
        self._around = self._look_around(short, arenas) if short else ZERO
        self._reach = max(map(_reach_of, short), default=0)
        looks_far = len(short) < sum(isinstance(each, Ranged | LightSensor) for each in read)
        if looks_far and many > SOME_TO_SEE:
            self._keys, self._own = self._write_keys(), program.row(count=neighbors.LIST_ROWS)
            if many > MANY_TO_SEE:
                self._index = self._sort_keys()
                self._jumbled.add(self._own)

    def _write_keys(self) -> int:
        """The first row of the world's one set of keys."""
        scored = self._program.beside or self._program
        if "bodies.keys" not in scored.rows:
            first = scored.rows["bodies.keys"] = scored.row(count=keys.rows_for(len(self._bands)))
            scored.add("sense", keys.write_keys, first, self._bands)
        return scored.rows["bodies.keys"]

    def _sort_keys(self) -> tuple[int, int, int]:
        """The first row of the world's one index, its strips, and its columns."""
        scored, count = self._program.beside or self._program, len(self._bands)
        shape = (
            min(math.ceil(math.sqrt(count) / 8), strips.MOST_STRIPS),
            round(2 * math.sqrt(count)),
        )
        if "bodies.index" not in scored.rows:
            first = scored.rows["bodies.index"] = scored.row(count=strips.rows_for(count, *shape))
            scored.add("sense", strips.sort_into_strips, self._keys, first, *shape, count)
        return scored.rows["bodies.index"], *shape

    def _short_of(self, ranged: list[Ranged]) -> list[Ranged]:
        """The sensors that are to share one list of the bodies that are near."""
        # One that sees much farther than the others would fill the list.
        limit = 4 * min(map(_reach_of, ranged), default=0)
        short = [each for each in ranged if _reach_of(each) <= limit]
        return [] if len(short) == 1 and short[0].reach > SHORT_RAY * self._widest else short

    def _look_around(self, short: list[Ranged], arenas: Sequence[Walls]) -> int:
        """Add what writes that list, and return its row."""
        world, group, scored = self.company.world, self.company.group, self._program.beside
        out, key_row = self._program.row(count=neighbors.LIST_ROWS), self._write_keys()
        (ahead, left, radius), body = _circle_around(short), group.as_robot.body
        # Besides all rounding, `Optics` may move a mount a little way in from the outline.
        radius = 1.001 * radius + 1e-3 * math.hypot(ahead, left)
        radius += 4 * self._rounding * (1 + body.outer_radius / body.inner_radius)
        near, robots = radius + self._widest, sum(len(g.numbers) for g in world.roster.robots)
        is_small = math.pi * near**2 < SMALL_CIRCLE * min(map(_area_of, arenas))
        if not (scored and robots > MANY_LOOKING and is_small):
            self._add(circles.list_in_circle, out, key_row, self._bands, ahead, left, near)
            return out
        if not world.circles.any():
            ranks = world.ranks_of_solids(scored).row
            rows = scored.row(count=circles.rows_for(len(self._bands))), key_row, ranks
            scored.add("sense", circles.list_in_circles, *rows, self._bands, world.circles)
        # The scored robot has a program of its own.
        places = [world.solids.index(number) for number in group.numbers if number]
        world.circles[places] = ahead, left, radius, out
        self._jumbled.add(out)
        return out

    def _neighbors(self, arena: int | None, sensor: Ranged | None, half_width: float = 0) -> int:
        """The list of the bodies that can be within `half_width` of the ray that has been aimed."""
        if sensor and _reach_of(sensor) <= self._reach:
            return self._around
        add, among = partial(self._add, arena=arena), (self._bands, half_width + self._widest)
        if self._index:
            add(strips.list_near_ray, self._own, self._keys, *self._index, *among)
        elif self._keys != ZERO and half_width <= self._widest:
            add(keys.list_near_line, self._own, self._keys, *among)
        else:
            # Along the whole line of a wide cone, most bodies would be listed.
            return ZERO
        return self._own

    def cast(self, arena: int | None, sensor: Ranged | None = None) -> int:
        """Shorten the ray that has been aimed to the first body. Returns the row of its mark."""
        if not self.company.world.can_meet:
            return ZERO
        mark, listed = self._program.row("ray.mark"), self._neighbors(arena, sensor)
        among = listed, listed in self._jumbled, self._bands, self._shapes
        self._add(sights.cast_at_bodies, mark, *among, arena=arena)
        return mark

    def cast_cone(self, arena: int | None, sensor: RangeSensor) -> None:
        """Shorten it to the nearest body in a sensor's cone."""
        if not sensor.spread:
            self.cast(arena, sensor)
        elif self.company.world.can_meet:
            half = math.radians(sensor.spread / 2)
            cos, sin = math.cos(half), math.sin(half)
            listed = self._neighbors(arena, sensor, half_width=sensor.reach * sin)
            among = listed, self._bands, self._shapes
            self._add(sights.cone_at_bodies, *among, cos, sin, arena=arena)


def _area_of(walls: Walls) -> float:
    left, bottom, right, top = walls.layout.bounds
    return (right - left) * (top - bottom)


def _reach_of(sensor: Ranged) -> float:
    """From the robot's center."""
    return sensor.reach + math.hypot(*sensor.at)


def _circle_around(sensors: Sequence[Ranged]) -> tuple[float, float, float]:
    """A circle that holds all that they can see: how far ahead it is and left, and its radius."""
    centers, radii = np.zeros((len(sensors), 2)), np.zeros((len(sensors), 1))
    for index, each in enumerate(sensors):
        along = 0 if isinstance(each, RangeSensor) and each.spread else each.reach / 2
        angle = math.radians(each.angle)
        centers[index] = each.at[0] + along * math.cos(angle), each.at[1] + along * math.sin(angle)
        radii[index] = each.reach - along
    middle = ((centers - radii).min(axis=0) + (centers + radii).max(axis=0)) / 2
    return middle[0], middle[1], np.max(np.hypot(*(centers - middle).T) + radii[:, 0])
