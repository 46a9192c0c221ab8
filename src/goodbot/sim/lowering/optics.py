"""The sensors that look at an arena: at its lamps, its floor, its walls and its bodies."""

import math
from functools import partial
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.sim.lowering.lookout import Lookout
from goodbot.sim.lowering.variation import pick
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.program import Program
from goodbot.sim.rows import ONE, RAY_LENGTH, ZERO
from goodbot.sim.stages import sensors, sights
from goodbot.tasks.floor import LINE_REACH, Floor
from goodbot.tasks.layout import Layout
from goodbot.tasks.sensors import (
    COLORS,
    Camera,
    FloorSensor,
    LightSensor,
    Pixel,
    RangeSensor,
    Sight,
)
from goodbot.tasks.units import Point

SPOT_SIZES = 3
"""How many sizes a varied spot takes. Each costs a blurred copy of the floor."""

Errors = dict[str, Any]
"""The parameters `gain`, `bias`, `noise` and `salt` of a stage that gives a reading."""

_blurred: WeakKeyDictionary[Layout, dict[Any, NDArray[np.uint8]]] = WeakKeyDictionary()


class _Mount(NamedTuple):
    at: Point
    clear: int = ONE
    """The row that `sensors.retract` writes for a mount outside the body."""


class Optics:
    """Adds one arena's lines for such sensors. Those on one mount share what they can."""

    def __init__(self, program: Program, walls: Walls, lookout: Lookout) -> None:
        self.program, self.walls, self.layout = program, walls, walls.layout
        self._lookout, self.company = lookout, lookout.company
        self._looks: dict[tuple[Point, float, float], int] = {}
        self._mounts: dict[Point, _Mount] = {}
        self._lamps: dict[Point, int] = {}
        self._carried: list[Any] = self.company.lamps
        self.add = partial(program.add, "sense", arena=walls.arena)
        """Appends a stage to this arena's phase "sense"."""
        self._cast = partial(walls.cast, program, "sense")

    def _mount(self, at: Point) -> _Mount:
        """A sensor outside the body can poke through a wall, so look along the way to it."""
        if at in self._mounts:
            return self._mounts[at]
        body, hair = self.walls.robot.body, 2 * self.walls.rounding
        mount, length = _Mount(at), math.hypot(*at)
        beyond = body.beyond(*at) if body.is_refined else -math.inf
        if beyond > hair:
            mount = _Mount(at, clear=self.program.row())
            self.add(sensors.aim, 0, 0, cos=at[0] / length, sin=at[1] / length, reach=length + hair)
            self._cast()
            self.add(sensors.retract, mount.clear, length + hair)
        elif beyond > -hair and self.walls.clamps:
            # The outline then lies right on a wall, and rounding could put the sensor past it.
            inward = 1 - 2 * hair / body.inner_radius
            mount = _Mount((at[0] * inward, at[1] * inward))
        self._mounts[at] = mount
        return mount

    def read_light(self, out: int, sensor: LightSensor, errors: Errors) -> None:
        """Put a light sensor's reading in the row `out`."""
        if sensor.at not in self._lamps:
            self._lamps[sensor.at] = self._see_lamps(self._mount(sensor.at))
        lamps, many = self._lamps[sensor.at], len(self.layout.arena.lights + self._carried)
        self.add(sensors.light, out, lamps, many, *unit(sensor.angle), sensor.ambient, **errors)

    def _see_lamps(self, mount: _Mount) -> int:
        """The first of three rows for each lamp, as `sensors.shine` writes them, with shadows."""
        lamps = [*((lamp, None) for lamp in self.layout.arena.lights), *self._carried]
        first = self.program.row(count=3 * len(lamps))
        for row, (lamp, carrier) in zip(count(first, 3), lamps, strict=False):
            light: dict[str, Any] = {"strength": lamp.strength, "falloff": lamp.half_distance**-2}
            # A carried lamp is on top of its body, and shines over the others.
            is_hidden_by_bodies = carrier is None and self.company.world.can_meet
            is_shaded = not self.layout.is_box or is_hidden_by_bodies
            way = self.program.row("lamp.way") if is_shaded or carrier is not None else ZERO
            if carrier is not None:
                self.add(sights.shine_carried, row, way, *mount.at, carrier, **light)
            else:
                self.add(sensors.shine, row, *mount.at, *lamp.at, **light)
                if is_shaded:
                    self.add(sensors.aim_at_lamp, way, *mount.at, *lamp.at)
            if not self.layout.is_box:
                self._cast()
            if is_hidden_by_bodies:
                self._lookout.cast(self.walls.arena)
            if is_shaded:
                self.add(sensors.shade, row + 2, way)
            if mount.clear != ONE:
                self.add(sensors.bury, row + 2, mount.clear)
        return first

    def read_look(self, out: int, sensor: Sight | Pixel, errors: Errors) -> None:
        """Put what the first thing along a sensor's ray looks like to it in the row `out`."""
        ray, looks = (sensor.at, sensor.angle, sensor.reach), self.company.looks(sensor)
        if ray not in self._looks:
            mount, self._looks[ray] = self._mount(sensor.at), self.program.row()
            self.add(sensors.aim, *mount.at, *unit(sensor.angle), reach=sensor.reach)
            # No body is beyond the sides of a box, so only a camera has to look for those.
            if not self.layout.is_box or mount.clear != ONE or self._sees_color:
                self._cast()
            if mount.clear != ONE:
                self.add(sensors.bury, RAY_LENGTH, mount.clear)
            mark = self._lookout.cast(self.walls.arena, sensor)
            self.add(sensors.mark_wall, self._looks[ray], mark, sensor.reach)
        self.add(sensors.read_mark, out, self._looks[ray], looks, **errors)

    @property
    def _sees_color(self) -> bool:
        return any(isinstance(sensor, Camera) for sensor in self.walls.robot.sensors.values())

    def read_range(self, out: int, sensor: RangeSensor, errors: Errors) -> None:
        """Put a range sensor's reading in the row `out`."""
        mount = self._mount(sensor.at)
        if sensor.rays:
            for ray, offset in enumerate(np.linspace(-0.5, 0.5, sensor.rays) * sensor.spread):
                reach = 0 if ray else sensor.reach
                self.add(sensors.aim, *mount.at, *unit(sensor.angle + offset), reach=reach)
                self._cast()
                self._lookout.cast(self.walls.arena, sensor)
        else:
            self.add(sensors.aim, *mount.at, *unit(sensor.angle), reach=sensor.reach)
            self.walls.cast_cone(self.program, "sense", spread=sensor.spread, reach=sensor.reach)
            self._lookout.cast_cone(self.walls.arena, sensor)
        if mount.clear != ONE:
            self.add(sensors.bury, RAY_LENGTH, mount.clear)
        meters, readings = np.transpose(sensor.response or [(0, 0), (sensor.reach, sensor.reach)])
        slopes = np.diff(readings) / np.diff(meters)
        pieces = np.column_stack([meters[:-1], meters[1:], readings[:-1], slopes])
        self.add(sensors.read_range, out, pieces, *sensor.span, **errors)

    def read_floor(self, out: int, sensor: FloorSensor, errors: Errors) -> None:
        """Put a floor sensor's reading in the row `out`."""
        layout, share = self.layout, self.walls.robot.variation.spot
        floor = layout.colors[COLORS.index(sensor.channel)] if sensor.channel else layout.floor
        pictures, first_row = floor.brightness, ZERO
        if sensor.spot:
            sizes = 1 + share * np.linspace(-1, 1, SPOT_SIZES if share else 1)
            known, key = _blurred.setdefault(layout, {}), (sensor.channel, sensor.spot, share)
            if key not in known:
                known[key] = np.vstack([_blur(floor, spot) for spot in sensor.spot * sizes])
            pictures = known[key]
            # The draw is named for the picture's height, which can differ from arena to arena.
            height = len(floor.brightness)
            first_row = pick(self.program, f"spot {height}", np.c_[: len(sizes)] * height)
        self._look_down(out, self._mount(sensor.at), floor, pictures, first_row, **errors)

    def read_line_distance(self, out: int) -> None:
        """An exact floor sensor, at the robot's center, over a picture of the distances."""
        if (line := self.layout.line) is None:
            raise InputError("'line_distance' needs a line; add line = \"black\" to the arena")
        exact = {"gain": self.program.constant(LINE_REACH), "bias": ZERO, "noise": 0, "salt": 0}
        self._look_down(out, _Mount((0, 0)), line, line.brightness, ZERO, **exact)

    def _look_down(
        self, out: int, mount: _Mount, floor: Floor, pictures: Any, first_row: int, **errors: Any
    ) -> None:
        """Read the pixel under a mount, in a stack of `pictures` that lie where `floor` does."""
        self.add(
            sensors.floor,
            out,
            *mount.at,
            clear=mount.clear,
            pictures=pictures,
            first_row=first_row,
            rows=len(floor.brightness),
            left_edge=floor.left,
            bottom_edge=floor.bottom,
            pixels_a_meter=1 / floor.pixel,
            **errors,
        )


def unit(degrees: float) -> Point:
    """The cosine and the sine."""
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))


def _blur(floor: Floor, spot: float) -> NDArray[np.uint8]:
    """The floor through a Gaussian that spreads as much as a disc of diameter `spot`."""
    from PIL import Image, ImageFilter

    blur = ImageFilter.GaussianBlur(float(spot) / 4 / floor.pixel)
    return np.asarray(Image.fromarray(floor.brightness).filter(blur))
