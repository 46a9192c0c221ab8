"""What a robot can sense. A sensor's readings are onboard signals.

Most sensors give one reading, under their own name. A color sensor, a lidar and a camera give
several, each of which is described by a sensor of one reading: see `Robot.readings`.
"""

import functools
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from goodbot.model import Model
from goodbot.tasks.formulas import Name
from goodbot.tasks.units import (
    Degrees,
    DegreesPerSecond,
    Length,
    Meters,
    MetersPerSecond,
    Number,
    Point,
    Seconds,
    Share,
)

COLORS = ("red", "green", "blue")
MAX_BEAMS = 360
MAX_PIXELS = 64


class _Sensor(Model):
    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest reading."""
        return 0.0, 1.0

    def steps_between(self, step_time: float) -> int:
        """It is read on every step whose number is a multiple of this, and held in between."""
        return 1


class _Sampled(_Sensor):
    period: Seconds | None = None
    """Seconds between two readings, to the nearest step. Without: it is read at every step."""

    def steps_between(self, step_time: float) -> int:
        """Its `period` in whole steps."""
        return max(1, round((self.period or 0) / step_time))


class _Analog(_Sampled):
    at: Point = (0.0, 0.0)
    """Where it is mounted: meters ahead of the robot's center, and to its left."""
    noise: Annotated[Number, Field(ge=0)] = 0.0
    """Uniform noise of up to this much either way, in the units of the reading."""


class _Downward(_Analog):
    spot: Annotated[Meters, Field(ge=0, le=0.1)] = 0.0
    """The diameter in meters of the patch of floor that it averages; 0 is a point."""


class Bumper(_Sensor):
    """Reads 1 when the last move met a wall or a body in its direction."""

    kind: Literal["bumper"]
    angle: Degrees = 0.0
    """The middle of the directions it covers, in degrees from ahead; left is positive."""
    spread: Annotated[Degrees, Field(gt=0, le=360)] = 180.0
    """How many degrees it covers."""


class LightSensor(_Analog):
    """Reads 0 to 1: ambient light, plus each lamp's light times ((1 + cos bearing) / 2)³."""

    kind: Literal["light"]
    angle: Degrees = 0.0
    """Where it points, in degrees from ahead; left is positive."""
    ambient: Share = 0.0
    """The reading with no lamp in sight."""


class FloorSensor(_Downward):
    """Reads the brightness of the floor under it: 0 is black, 1 is white."""

    kind: Literal["floor"]
    channel: Literal["red", "green", "blue"] | None = None
    """The one color of light that it sees. Without: all."""


class ColorSensor(_Downward):
    """Reads the color of the floor under it: NAME_red, NAME_green and NAME_blue, from 0 to 1."""

    kind: Literal["color"]

    @property
    def parts(self) -> dict[str, FloorSensor]:
        """A sensor for each of its readings, by the end of that reading's name."""
        shared = self.model_dump(exclude={"kind"})
        return {color: FloorSensor(kind="floor", channel=color, **shared) for color in COLORS}


class RangeSensor(_Analog):
    """Reads the meters to the nearest wall or body, up to its reach."""

    kind: Literal["range"]
    angle: Degrees = 0.0
    """Where it points, in degrees from ahead; left is positive."""
    reach: Length = 1.0
    """The farthest it sees, in meters. Without: 1, or the last distance of a longer `response`."""
    spread: Annotated[Degrees, Field(ge=0, le=180)] = 0.0
    """The width in degrees of its cone, in which it sees the nearest thing; 0 is a single ray."""
    rays: int | None = Field(None, ge=2, le=32)
    """Fan out this many thin rays instead of filling the cone. The shortest one counts."""
    response: Annotated[list[tuple[Meters, Number]], Field(min_length=2, max_length=64)] | None = (
        None
    )
    """Measured [meters, reading] pairs. With them it reads the interpolated value, not meters."""

    @field_validator("response")
    @classmethod
    def _in_order(cls, pairs: list[tuple[float, float]] | None) -> list[tuple[float, float]] | None:
        if pairs is None:
            return None
        pairs = sorted(pairs)
        if any(far[0] - near[0] < 1e-6 for near, far in pairwise(pairs)):
            raise ValueError("two readings are given for the same distance")
        if len({reading for _, reading in pairs}) == 1:
            raise ValueError("every reading is the same")
        return pairs

    @model_validator(mode="after")
    def _rays_have_a_cone(self) -> Self:
        if self.rays and not self.spread:
            raise ValueError("rays: give the `spread` that they fan out over, or leave it out")
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _reaches_its_response(cls, content: Any, validate: Any) -> Self:
        sensor: Self = validate(content)
        farthest = sensor.response[-1][0] if sensor.response else 0
        if farthest > sensor.reach and "reach" not in sensor.model_fields_set:
            vars(sensor)["reach"] = farthest
        return sensor

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest reading."""
        readings = [reading for _, reading in self.response or [(0, 0.0), (0, self.reach)]]
        return min(readings), max(readings)


class Lidar(_Analog):
    """A scanning rangefinder. NAME_0, NAME_1, ... read the meters to a wall along each beam."""

    kind: Literal["lidar"]
    beams: int = Field(36, ge=2, le=MAX_BEAMS)
    """How many beams. They are evenly spaced, and numbered counterclockwise."""
    angle: Degrees = 0.0
    """Where the middle of its fan points, or the first beam of a full circle; left is positive."""
    spread: Annotated[Degrees, Field(gt=0, le=360)] = 360.0
    """Degrees from the first beam to the last; 360 is a full circle."""
    reach: Length = 4.0
    """The farthest it sees, in meters."""

    @property
    def parts(self) -> dict[str, RangeSensor]:
        """A sensor for each of its readings, by the end of that reading's name."""
        return _beams(self)


@functools.lru_cache(maxsize=16)
def _beams(lidar: Lidar) -> dict[str, RangeSensor]:
    first, gap = lidar.angle - lidar.spread / 2, lidar.spread / (lidar.beams - 1)
    if lidar.spread == 360:
        first, gap = lidar.angle, 360 / lidar.beams
    shared = lidar.model_dump(include={"at", "noise", "period", "reach"})
    return {
        str(beam): RangeSensor(kind="range", angle=(first + beam * gap) % 360, **shared)
        for beam in range(lidar.beams)
    }


class Compass(_Sampled):
    """Senses the direction of the arena's target, or of the nearest of some bodies. Walls hide
    nothing from it."""

    kind: Literal["compass"]
    toward: Name | None = None
    """The name of those bodies, such as `ball`, `opponent` or `neighbor`. Without: the target."""
    angle: Degrees = 0.0
    """Where it points, in degrees from ahead; left is positive."""
    spread: Annotated[Degrees, Field(gt=0, le=360)] | None = None
    """Reads 1 when the target is within a slice this wide. Without: (1 + cos bearing) / 2."""


class _Ray(_Analog):
    angle: Degrees = 0.0
    """Where it points, in degrees from ahead; left is positive."""
    reach: Length = 2.0
    """The farthest it sees, in meters."""


class Sight(_Ray):
    """Reads 1 when the first thing along a ray is one of some bodies, and 0 otherwise."""

    kind: Literal["sight"]
    of: Name = "neighbor"
    """The name of those bodies."""


class Pixel(_Ray):
    """One color of one pixel of a camera."""

    kind: Literal["pixel"] = "pixel"
    channel: Literal["red", "green", "blue"]


class Camera(_Ray):
    """A row of pixels, from left to right. NAME_0_red, ... read the color of the first thing along
    each one's ray, from 0 to 1. A wall is mid gray, and nothing within reach is black."""

    kind: Literal["camera"]
    pixels: int = Field(5, ge=1, le=MAX_PIXELS)
    """How many pixels."""
    spread: Annotated[Degrees, Field(gt=0, le=360)] = 60.0
    """Degrees from the left edge of its view to the right."""
    channels: Annotated[
        tuple[Literal["red", "green", "blue"], ...], Field(min_length=1, max_length=3)
    ] = ("red", "green", "blue")
    """The colors that it reads."""

    @property
    def parts(self) -> dict[str, Pixel]:
        """A sensor for each of its readings, by the end of that reading's name."""
        return _pixels(self)


@functools.lru_cache(maxsize=16)
def _pixels(camera: Camera) -> dict[str, Pixel]:
    shared = camera.model_dump(include={"at", "noise", "period", "reach"})
    shares = [0.5 - (pixel + 0.5) / camera.pixels for pixel in range(camera.pixels)]
    return {
        f"{pixel}_{color}": Pixel(
            angle=camera.angle + share * camera.spread, channel=color, **shared
        )
        for pixel, share in enumerate(shares)
        for color in camera.channels
    }


class Encoder(_Sensor):
    """Reads the meters a second that a wheel rolled in the last step, even against a wall."""

    kind: Literal["encoder"]
    wheel: Literal["left", "right"] | None = None
    """Which wheel of a `wheels` drive. Without: the robot's forward speed."""
    resolution: Annotated[Meters, Field(ge=0)] = 0.0
    """The meters that the wheel rolls for one count; 0 is exact."""
    limit: MetersPerSecond | None = None
    """The most that it reads either way. Without: a quarter over the robot's top speed, or more
    if a step's whole counts need it."""

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest reading."""
        return _either_way(self.limit)


class Gyro(_Sampled):
    """Reads the degrees a second that the robot really turned in the last step, left positive."""

    kind: Literal["gyro"]
    noise: Annotated[Number, Field(ge=0)] = 0.0
    """Uniform noise of up to this many degrees a second either way."""
    drift: Annotated[Number, Field(ge=0)] = 0.0
    """At rest it reads up to this many degrees a second either way, drawn for each episode."""
    limit: DegreesPerSecond | None = None
    """The most that it reads either way. Without: a quarter over the robot's top turn rate."""

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest reading."""
        return _either_way(self.limit)


def _either_way(limit: float | None) -> tuple[float, float]:
    """`Robot.readings` fills in a limit that the task leaves out."""
    return -(limit or 1.0), limit or 1.0


_Single = Bumper | LightSensor | FloorSensor | RangeSensor | Compass | Sight | Encoder | Gyro
Reading = _Single | Pixel
"""A sensor that gives one signal."""

Sensor = Annotated[_Single | ColorSensor | Lidar | Camera, Field(discriminator="kind")]
