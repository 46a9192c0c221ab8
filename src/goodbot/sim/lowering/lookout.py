"""Casting rays and cones at other bodies, and choosing how to find those that are near."""

import math
from collections.abc import Sequence
from functools import partial

from goodbot.sim.lowering.bodies import Company
from goodbot.sim.rows import ZERO
from goodbot.sim.stages import keys, neighbors, sensors, shapes, sights, strips
from goodbot.tasks.sensors import LightSensor, Pixel, RangeSensor, Reading, Sight

FEW_TO_SEE = 12
"""About where listing the bodies that are near begins to pay."""
SOME_TO_SEE = 32
"""About where testing their keys against a ray first begins to pay."""
MANY_TO_SEE = 200
"""About where sorting the keys into strips begins to pay."""

Ranged = RangeSensor | Sight | Pixel


class Lookout:
    """Adds the lines by which the robots of one group see the solid bodies of their world.

    `read` is all their sensors that are read. Positions may be off by `rounding` meters.
    """

    def __init__(self, company: Company, read: Sequence[Reading], rounding: float) -> None:
        program, world = company.program, company.world
        self._program, self.company = program, company
        self._add = partial(program.add, "sense")
        self._bands, self._shapes = world.bands(world.solids), world.shapes
        self._widest = self._shapes[:, shapes.OUTER_RADIUS].max() + 4 * rounding
        self._keys = ZERO
        self._index: tuple[int, int, int] | None = None
        self._around, self._own, self._reach = ZERO, ZERO, 0.0
        looks = any(isinstance(each, Ranged | LightSensor) for each in read)
        if looks and len(world.solids) > SOME_TO_SEE:
            self._keys, self._own = self._write_keys(), program.row(count=neighbors.LIST_ROWS)
            if len(world.solids) > MANY_TO_SEE:
                self._index = self._sort_keys()
        if len(world.solids) > FEW_TO_SEE:
            self._look_around(sorted(_reach_of(each) for each in read if isinstance(each, Ranged)))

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

    def _look_around(self, reaches: list[float]) -> None:
        """Where several sensors see only a little way, list the bodies near enough for them all."""
        # One that sees much farther than the others would fill the list.
        short = [reach for reach in reaches if reach <= 4 * reaches[0]]
        if len(short) < 2:
            return
        self._around, self._reach = self._program.row(count=neighbors.LIST_ROWS), short[-1]
        reach = 1.001 * self._reach
        if self._index:
            # A ray of next to no length stands for the robot's center.
            self._add(sensors.aim, 0, 0, 1, 0, reach=1e-9)
            self._list_near_ray(self._around, reach, arena=None)
        else:
            self._add(neighbors.list_around, self._around, self._bands, self._shapes, reach)

    def _list_near_ray(self, out: int, meters: float, arena: int | None) -> None:
        assert self._index
        near = meters + self._widest
        self._add(
            strips.list_near_ray, out, self._keys, *self._index, self._bands, near, arena=arena
        )

    def _neighbors(self, arena: int | None, sensor: Ranged | None, half_width: float = 0) -> int:
        """The list of the bodies that can be within `half_width` of the ray that has been aimed."""
        if sensor and _reach_of(sensor) <= self._reach:
            return self._around
        if self._index:
            self._list_near_ray(self._own, half_width, arena)
        elif self._keys != ZERO and half_width <= self._widest:
            among = self._keys, self._bands, half_width + self._widest
            self._add(keys.list_near_line, self._own, *among, arena=arena)
        else:
            # Along the whole line of a wide cone, most bodies would be listed.
            return ZERO
        return self._own

    def cast(self, arena: int | None, sensor: Ranged | None = None) -> int:
        """Shorten the ray that has been aimed to the first body. Returns the row of its mark."""
        if not self.company.world.can_meet:
            return ZERO
        mark, listed = self._program.row("ray.mark"), self._neighbors(arena, sensor)
        self._add(sights.cast_at_bodies, mark, listed, self._bands, self._shapes, arena=arena)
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


def _reach_of(sensor: Ranged) -> float:
    """From the robot's center."""
    return sensor.reach + math.hypot(*sensor.at)
