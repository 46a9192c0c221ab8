"""A line follower's gains, and first guesses at them from a robot's build."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field

from goodbot.brains.base import Genomes
from goodbot.model import Model
from goodbot.tasks.robot import Robot
from goodbot.tasks.sensors import FloorSensor

USUAL_TAPE = 0.019
"""Meters across."""

_Gain = Annotated[float, Field(ge=0, lt=1e15)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Length = Annotated[float, Field(gt=1e-9, lt=1e6)]


class Gains(Model):
    """The numbers in the equations of `follower.py`. Lengths are in meters, and times in steps."""

    floor_level: _Gain
    """The reading below which a sensor sees some tape."""
    contrast: _Gain
    """How much more tape it sees, as the reading falls further."""
    half_width: _Gain
    """Of the tape."""
    sharpness: _Gain
    """How much less tape a sensor is expected to see, as it moves across the edge."""

    waking: _Gain
    """How soon surprises count in full. A lone sensor may begin over the wrong edge."""
    lost_gain: _Gain
    """How many times a surprise counts while no sensor sees tape."""
    bend_alertness: _Gain
    """Surprises count for more in a bend, where weaving costs no time."""
    unrest_share: _Share
    calming: _Gain
    """They count for less after many, since a sensor that is sharper than usual makes it weave."""
    offset_gain: _Gain
    angle_gain: _Gain
    bend_gain: _Gain
    """How far a surprise moves each estimate."""
    bend_fading: _Share
    """The share of the estimated bend that it forgets in a step."""

    turned_gain: _Gain
    """How fast its turning adds up, toward at most 1 either way."""
    least_turned: _Gain
    """Less turning than this may only be that of uneven motors, and says nothing of the side."""
    side_pace: _Gain
    """How fast it then moves to that side."""
    loop_inset: _Gain
    """How far it keeps toward the inside of the loop."""
    bend_inset: _Gain
    """How far it keeps toward the inside of a bend."""
    bend_sureness: _Gain
    """A bend of 1 / this gets the whole of that."""

    bend_steering: _Gain
    offset_steering: _Gain
    angle_steering: _Gain
    damping: _Gain
    """How hard it steers for each estimate, and against a turn that the bend does not need."""
    kick: _Gain
    """How hard it steers at once for a surprise."""
    power: _Gain
    """What its motors get before it steers."""

    agility: _Share
    """The share of a change of its motors that takes effect in a step."""
    stride: _Gain
    """How far it goes in a step."""
    swing: _Gain
    """How far its hardest turn moves the sensors sideways in a step."""
    turn_stride: _Gain
    """The radians of that turn."""

    @property
    def genome(self) -> Genomes:
        """The gains in their order."""
        return np.array([*self.model_dump().values()], np.float32)


class _Usual(NamedTuple):
    """About where training in the simulator leaves a gain of the presets, in `Build._units`."""

    astride: float
    """With sensors on both sides of the tape."""
    on_edge: float
    """With one sensor."""
    spread: float
    """How far a search spreads its logarithm, beside the others."""


_USUAL = {
    "floor_level": _Usual(0.86, 0.94, 0.1),
    "contrast": _Usual(1.3, 0.97, 0.4),
    "half_width": _Usual(1, 0.97, 0.1),
    "sharpness": _Usual(45, 80, 0.6),
    "waking": _Usual(200, 13, 0.6),
    "lost_gain": _Usual(2.2, 1.6, 0.5),
    "bend_alertness": _Usual(1.8, 1, 0.6),
    "unrest_share": _Usual(2.5, 1.1, 0.6),
    "calming": _Usual(7, 17, 1),
    "offset_gain": _Usual(0.07, 0.05, 0.6),
    "angle_gain": _Usual(0.021, 0.019, 0.6),
    "bend_gain": _Usual(0.008, 0.0027, 0.9),
    "bend_fading": _Usual(0.7, 4, 1.2),
    "turned_gain": _Usual(0.45, 0.35, 0.6),
    "least_turned": _Usual(0.45, 0.45, 0.6),
    "side_pace": _Usual(10, 100, 0.6),
    "loop_inset": _Usual(0.75, 1.04, 0.25),
    "bend_inset": _Usual(0.26, 0.15, 0.5),
    "bend_sureness": _Usual(0.33, 0.28, 0.8),
    "bend_steering": _Usual(1.5, 0.6, 0.6),
    "offset_steering": _Usual(7.5, 22, 0.6),
    "angle_steering": _Usual(0.95, 2.3, 0.8),
    "damping": _Usual(4.8, 4.7, 0.6),
    "kick": _Usual(0.17, 0.38, 1.2),
    "power": _Usual(2, 1.7, 0.25),
    "agility": _Usual(1.5, 2.1, 0.4),
    "stride": _Usual(0.9, 0.92, 0.3),
    "swing": _Usual(0.87, 1.25, 0.4),
    "turn_stride": _Usual(1, 1, 0.3),
}
SPREADS = 0.15 * np.array([_USUAL[name].spread for name in Gains.model_fields])
"""Of each gain's logarithm, for a step size of 1."""
HIGHEST = np.array(
    [1 if kind == _Share else 1e12 for kind in Gains.__annotations__.values()], np.float32
)
"""The most that a search may make each gain."""


class Build(Model):
    """What a follower knows of its robot and its line, in meters."""

    places: Annotated[list[Annotated[float, Field(gt=-1e6, lt=1e6)]], Field(min_length=1)]
    """How far each input's sensor is to the left of the middle of them all."""
    ahead: _Length
    """How far they are ahead of the axle."""
    stride: _Length
    """A step at top speed."""
    radius: _Length
    """Its top speed over its top rate of turn: with two wheels, half the track."""
    lag: Annotated[float, Field(ge=0, lt=1e6)]
    """How far it goes before a change of its motors takes effect."""
    tape: _Length
    """The line's width."""

    @classmethod
    def of(cls, robot: Robot, sensors: Sequence[FloorSensor], tape: float | None) -> Self:
        """The build of a robot with these of its sensors."""
        drive, (aheads, lefts) = robot.drive, np.transpose([sensor.at for sensor in sensors])
        hardest = max(drive.mixing.motion(a, 1)[1] for a in (-1, 1))
        return cls(
            places=(lefts - (lefts.min() + lefts.max()) / 2).tolist(),
            ahead=max(float(aheads.mean()), 0.001),
            stride=drive.speed * robot.step_time,
            radius=drive.speed / math.radians(hardest),
            lag=drive.speed * (drive.lag + drive.latency),
            tape=tape or USUAL_TAPE,
        )

    @property
    def follows_edge(self) -> bool:
        """Whether it lacks sensors on two sides, and so cannot straddle the tape."""
        return not any(self.places)

    def guesses(self) -> list[Gains]:
        """One that keeps to the inside of each bend, and one that also does so of the whole loop.

        A search from the first does not find the second: every way there begins with a worse brain.
        """
        units, usual = self._units, {}
        for (name, each), highest in zip(_USUAL.items(), HIGHEST.tolist(), strict=True):
            factor = each.on_edge if self.follows_edge else each.astride
            usual[name] = min(factor * units.get(name, 1), highest)
        return [Gains(**usual | {"side_pace": 1e-5 * usual["side_pace"]}), Gains(**usual)]

    @property
    def _units(self) -> dict[str, float]:
        """How each gain grows with the robot's size and speed. The rest do not."""
        stride, radius, reach = self.stride, self.radius, max(self.places) + self.tape / 2
        # The distances in which the estimates settle, and in which the robot does.
        sensing, steering = max(0.025, 5 * stride), max(0.045, self.lag)
        return {
            "half_width": self.tape / 2,
            "waking": stride,
            "unrest_share": stride,
            "offset_gain": stride / sensing,
            "angle_gain": stride / sensing**2,
            "bend_gain": stride * radius / sensing**3,
            "bend_fading": stride,
            "turned_gain": stride / radius,
            "side_pace": stride,
            "loop_inset": reach,
            "bend_inset": reach,
            "bend_sureness": 1 / radius,
            "offset_steering": radius / steering**2,
            "angle_steering": radius / steering,
            "agility": stride / (stride + self.lag),
            "stride": stride,
            "swing": self.ahead * stride / radius,
            "turn_stride": stride / radius,
        }
