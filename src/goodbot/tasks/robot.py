"""A robot: its body, drive, actions, sensors and reflexes. It knows nothing of reward."""

import math
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from goodbot.model import Model
from goodbot.tasks.arena import Color, Lamp
from goodbot.tasks.drives import Car, Motors, Unicycle, Wheels
from goodbot.tasks.formulas import Formula, Name
from goodbot.tasks.sensors import Bumper, Camera, ColorSensor, Encoder, Gyro, Lidar, Reading, Sensor
from goodbot.tasks.units import Degrees, Length, Mass, Meters, Seconds, Share

FARTHEST_PART = 50
"""How many times the body's radius a sensor or a wheel can be away from it."""

MAX_LATENCY_STEPS = 32
MAX_READINGS = 1024
MAX_BODIES = 1024

Count = Annotated[int, Field(ge=1, le=MAX_BODIES)]


class Body(Model):
    """A disc (`radius`) or a rectangle (`length` and `width`), centered on the robot's position."""

    radius: Length | None = None
    """Meters."""
    length: Length | None = None
    """Meters from back to front."""
    width: Length | None = None
    """Meters from side to side."""

    is_refined: ClassVar[bool] = True
    """Whether the simulator keeps its sensors out of walls, straightens maps for it, closes narrow
    gaps and tests only near walls. Lessons of format 1 were simulated without any of these."""

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        given = [size is not None for size in (self.radius, self.length, self.width)]
        if given not in ([True, False, False], [False, True, True]):
            raise ValueError("give either radius, or both length and width")
        return self

    @property
    def half_sizes(self) -> tuple[float, float]:
        """Half the length and half the width; both 0 for a disc."""
        return (self.length or 0.0) / 2, (self.width or 0.0) / 2

    @property
    def area(self) -> float:
        """The square meters that it covers."""
        return math.pi * self.radius**2 if self.radius else 4 * math.prod(self.half_sizes)

    @property
    def inner_radius(self) -> float:
        """Meters from the center to the nearest point of the outline."""
        return self.radius or min(self.half_sizes)

    def beyond(self, ahead: float, left: float) -> float:
        """About how many meters a point is outside the outline; negative for one inside."""
        if self.radius:
            return math.hypot(ahead, left) - self.radius
        half_length, half_width = self.half_sizes
        return max(abs(ahead) - half_length, abs(left) - half_width)

    @property
    def outer_radius(self) -> float:
        """Meters from the center to the farthest point of the outline."""
        return self.radius or math.hypot(*self.half_sizes)


class Noise(Model):
    """Uniform noise added to every step on which the robot moves."""

    position: Annotated[Meters, Field(ge=0)] = 0.0
    """Up to this many meters either way, in x and in y."""
    heading: Annotated[Degrees, Field(ge=0, le=180)] = 0.0
    """Up to this many degrees either way."""


class Variation(Model):
    """How the robot differs from one episode to the next, so that brains survive a real one."""

    motors: Share = 0.0
    """Each motor is stronger or weaker by up to this share."""
    sensors: Share = 0.0
    """The gain of each light, floor, color, range, lidar and gyro sensor is off by up to this."""
    battery: Share = 0.0
    """Both motors together are stronger or weaker by up to this share."""
    levels: Annotated[Share, Field(le=0.4)] = 0.0
    """Floor, color and light sensors read up to this much over 0 for black, under 1 for white."""
    lag: Share = 0.0
    """`drive.lag` and `drive.turn_lag` are each longer or shorter by up to this share."""
    latency: Share = 0.0
    """`drive.latency` is longer or shorter by up to this share."""
    dead_band: Share = 0.0
    """Each motor's `drive.dead_band` is wider or narrower by up to this share."""
    grip: Annotated[Share, Field(le=0.9)] = 0.0
    """`drive.grip` is higher or lower by up to this share."""
    spot: Share = 0.0
    """The floor and color sensors' `spot` is wider or narrower by up to this share."""

    @property
    def strongest(self) -> float:
        """How many times its usual strength a motor can have."""
        return (1 + self.motors) * (1 + self.battery)


class Reflex(Model):
    """Takes the motors whatever the brain says. The brain is paused until the reflex is over."""

    when: Formula
    """A formula over onboard signals. Its motor signals are what the brain has just asked for."""
    motors: Motors
    """What the two motors do."""
    seconds: tuple[Seconds, Seconds] | None = None
    """It lasts a random time in this range. Without: one step."""
    either_way: bool = False
    """Mirror the motion left to right half of the time."""

    def steps(self, step_time: float) -> list[int]:
        """The fewest and the most steps that it lasts."""
        return sorted(max(1, round(seconds / step_time)) for seconds in self.seconds or (0, 0))


class Robot(Model):
    """The machine itself."""

    body: Body
    """Its outline."""
    drive: Annotated[Car | Wheels | Unicycle, Field(discriminator="kind")]
    """How it moves."""
    step_time: Seconds = 0.1
    """Seconds between two decisions."""
    at_wall: Literal["slide", "stop"] = "slide"
    """Whether a move into a wall slides along it or stops."""
    noise: Noise = Noise()
    """Noise in its motion."""
    variation: Variation = Variation()
    """Differences between episodes."""
    actions: Annotated[dict[Name, Motors], Field(min_length=2, max_length=32)] | None = None
    """Named motor settings for brains that pick among actions. Each drive has a default set."""
    sensors: dict[Name, Sensor] = Field({}, max_length=64)
    """Its sensors, by name. `NAME = false` removes one of a preset's."""
    reflexes: dict[Name, Reflex] = Field({}, max_length=16)
    """Its reflexes, by name. The first that applies wins."""
    count: Count = 1
    """How many such robots share the arena and one brain. The first is the one that is scored."""
    mass: Mass | None = None
    """Kilograms, for pushing. Without: 3 g for each square centimeter that it covers."""
    color: Color = "blue"
    """What other robots' cameras see."""
    lamp: Lamp | None = None
    """A lamp at its center, which other robots' light sensors see."""

    @model_validator(mode="after")
    def _parts_are_near_the_body(self) -> Self:
        """A length that is far off was most likely meant as centimeters or millimeters."""
        lengths = {
            f"sensors.{name}.at": math.hypot(*getattr(sensor, "at", (0, 0)))
            for name, sensor in self.sensors.items()
        }
        lengths["drive.track"] = getattr(self.drive, "track", 0)
        for key, meters in lengths.items():
            if meters > FARTHEST_PART * self.body.outer_radius:
                raise ValueError(
                    f"{key}: {meters:.3g} m is far too much for this body; a bare number is meters,"
                    ' so give a unit, as in "30 mm"'
                )
        return self

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        drive, variation = self.drive, self.variation
        if drive.latency * (1 + variation.latency) > MAX_LATENCY_STEPS * self.step_time:
            raise ValueError(
                f"drive.latency: {drive.latency:g} s can be over {MAX_LATENCY_STEPS} steps; a bare"
                ' number is seconds, so give a unit, as in "20 ms"'
            )
        if drive.dead_band * (1 + variation.dead_band) >= 1:
            raise ValueError("drive.dead_band: with variation.dead_band it can stop a motor wholly")
        for name, sensor in self.sensors.items():
            if isinstance(sensor, Encoder) and sensor.wheel and drive.kind != "wheels":
                raise ValueError(
                    f"sensors.{name}.wheel: a {drive.kind} has one speed; leave it out"
                )
        names = [reading for name in self.sensors for reading in self.readings_of(name)]
        if len(names) > MAX_READINGS:
            raise ValueError(f"sensors: {len(names):,} readings; the most is {MAX_READINGS:,}")
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"sensors: two of them give a reading {twice!r}; rename one")
        return self

    @property
    def action_motors(self) -> dict[str, Motors]:
        """Its own actions, or else those of its kind of drive."""
        return self.actions or self.drive.actions

    @property
    def top_speed(self) -> float:
        """Meters a second that it cannot exceed."""
        fastest = max(self.drive.speed, self.drive.speed - self.drive.mixing.drag)
        return fastest * self.variation.strongest

    @property
    def top_turn(self) -> float:
        """Degrees a second that it cannot exceed."""
        _, _, _, turn_a, turn_b, turn_ab = self.drive.mixing
        gain = self.variation.strongest
        return (abs(turn_a) + turn_b + turn_ab * gain) * gain

    @property
    def readings(self) -> dict[str, Reading]:
        """The signals that its sensors give, in the order of a real robot's raw values.

        Each is described by a sensor of one reading: a lidar's beam by a range sensor.
        """
        return {
            reading: part for name in self.sensors for reading, part in self.parts_of(name).items()
        }

    def parts_of(self, name: str) -> dict[str, Reading]:
        """The `readings` of one sensor."""
        sensor = self.sensors[name]
        if isinstance(sensor, Camera | ColorSensor | Lidar):
            return {f"{name}_{ending}": part for ending, part in sensor.parts.items()}
        if isinstance(sensor, Encoder | Gyro) and not sensor.limit:
            return {name: sensor.model_copy(update={"limit": self._limit_of(sensor)})}
        return {name: sensor}

    def _limit_of(self, sensor: Encoder | Gyro) -> float:
        if isinstance(sensor, Gyro):
            return 1.25 * self.top_turn
        # Counts are whole, so one step's can stand for far more than the top speed.
        count = sensor.resolution / self.step_time
        return max(1.25 * self.top_speed, count and (self.top_speed // count + 1) * count)

    def readings_of(self, name: str) -> list[str]:
        """The names of a sensor's signals. Any other name stands for itself."""
        return list(self.parts_of(name)) if name in self.sensors else [name]

    @property
    def bumpers(self) -> dict[str, Bumper]:
        """The sensors that feel a touch."""
        return {name: s for name, s in self.sensors.items() if isinstance(s, Bumper)}

    @property
    def feels_every_touch(self) -> bool:
        """Whether its bumpers cover every direction, so that `touching` is any of them."""
        degrees, felt = np.arange(0.5, 360), np.zeros(360, bool)
        for bumper in self.bumpers.values():
            felt |= np.abs((degrees - bumper.angle + 180) % 360 - 180) <= bumper.spread / 2
        return bool(felt.all())

    def mirrored(self, motors: Motors) -> Motors:
        """The same motion with left and right exchanged."""
        first, second = motors
        return (second, first) if self.drive.kind == "wheels" else (first, -second)

    def outputs(self, decoding: str) -> list[str]:
        """The names of the outputs that a brain has under a decoding (see `Decoding`)."""
        if decoding == "switches":
            return ["forward", "drive", "right", "steer"]
        if decoding == "continuous":
            return [f"{motor}_output" for motor in self.drive.motors]
        if decoding == "choice":
            return list(self.action_motors)
        bits = (len(self.action_motors) - 1).bit_length()
        return [f"bit_{bit}" for bit in reversed(range(bits))]


Decoding = Literal["continuous", "switches", "bits", "choice"]
"""How a network's outputs become motor settings.

continuous: each output, from 0 to 1, sets a motor from -1 to 1.
switches: `forward` and `drive` give the first motor's direction and whether it runs; `right` and
    `steer` do so for the second. An output is on above 0.5.
bits: the outputs are the binary number of an action, high bit first; it wraps around.
choice: one output an action; the highest wins, and the first of equals.
"""
