"""What a wrestler makes of a robot's sensors: where the border is, and how far off the opponent."""

import itertools
import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from goodbot.brains.base import Bounded
from goodbot.errors import InputError
from goodbot.model import Model
from goodbot.tasks import Task
from goodbot.tasks.responses import MOST_POINTS, meters_formula, one_way
from goodbot.tasks.sensors import Bumper, FloorSensor, RangeSensor, Sight

NOTHING = 100.0
"""The meters that stand for seeing nothing."""
SIGHTED = 0.1
"""The meters that stand for a sighting with no distance: within any `sight`, but not `touching`."""

Border = Literal["white", "black"]
_Pairs = list[tuple[Bounded, Bounded]]


class Sense(Model):
    """What a wrestler knows of one of its inputs."""

    kind: Literal["floor", "range", "bumper", "sight"]
    angle: Annotated[float, Field(ge=-180, le=180)]
    """Degrees to the left of ahead: where it points, or where a floor sensor is."""
    reach: Annotated[float, Field(ge=0, lt=1e15)] = 0
    """The meters within which a range sensor's reading is a thing that it sees."""
    response: Annotated[_Pairs, Field(min_length=2, max_length=MOST_POINTS)] | None = None
    """[meters, reading] pairs from near to far, for a range sensor that does not read meters."""

    def formula(self, name: str, border: Border) -> str:
        """1 on the border, or else the meters to the opponent."""
        if self.kind == "floor":
            return f"{name} > 0.5" if border == "white" else f"{name} < 0.5"
        if self.kind != "range":
            return f"{SIGHTED if self.kind == 'sight' else 0} if {name} > 0.5 else {NOTHING}"
        if not self.response:
            return f"{name} if {name} < {self.reach} else {NOTHING}"
        meters, readings = np.transpose(self.response)
        at_reach = np.interp(self.reach, meters, readings)
        sees = f"{name} {'<' if readings[0] < readings[-1] else '>'} {at_reach:.7g}"
        return f"{meters_formula(name, self.response)} if {sees} else {NOTHING}"

    @property
    def end(self) -> str:
        """The end of the robot at which it is."""
        return "front" if abs(self.angle) <= 90 else "rear"

    @property
    def sides(self) -> list[str]:
        """The side of the robot on which it is, or both if it is in the middle."""
        return (
            ["left", "right"] if self.angle % 180 == 0 else ["left" if self.angle > 0 else "right"]
        )

    @model_validator(mode="after")
    def _response_goes_one_way(self) -> Self:
        if self.response:
            farther, change = np.diff(self.response, axis=0).T
            if (farther <= 0).any() or not ((change > 0).all() or (change < 0).all()):
                raise ValueError("response: the meters must rise, and the readings rise or fall")
        return self


def senses_of(task: Task) -> dict[str, Sense]:
    """The inputs that a wrestler can use. It leaves out others, unless the task names them or it
    would have no way to find its opponent without them."""
    senses = {}
    for name in task.inputs:
        match sensor := task.robot.readings.get(name):
            case FloorSensor():
                ahead, left = sensor.at
                angle = round(math.degrees(math.atan2(left, ahead)), 3)
                senses[name] = Sense(kind="floor", angle=angle)
            case RangeSensor():
                senses[name] = _of_range(sensor)
            case Bumper() | Sight():
                senses[name] = Sense(kind=sensor.kind, angle=math.remainder(sensor.angle, 360))
    left_out = [name for name in task.inputs if name not in senses]
    if left_out and (task.brain.inputs or all(each.kind == "floor" for each in senses.values())):
        raise InputError(
            f"{task.name}: brain.inputs: a wrestler reads only floor, range and sight sensors and"
            f" bumpers, and {left_out[0]} is none of these; leave it out, or use --brain elman"
        )
    return senses


def border_of(task: Task) -> Border:
    """The color of the ring's border: the opposite of that of the floor where the robot starts."""
    layout = task.layouts[0]
    xs, ys = (np.linspace(low, high, 15) for low, high in layout.start_ranges()[:2])
    places = np.array(list(itertools.product(xs, ys)))
    return "white" if np.median(layout.floor.under(places)) < 128 else "black"


def _of_range(sensor: RangeSensor) -> Sense:
    response = one_way(sensor.response) if sensor.response else None
    farthest = min(sensor.reach, response[-1][0]) if response else sensor.reach
    # Noise and a sensor's own error take a reading of nothing a little below its reach.
    angle, reach = math.remainder(sensor.angle, 360), round(0.9 * farthest, 6)
    return Sense(kind="range", angle=angle, reach=reach, response=response)
