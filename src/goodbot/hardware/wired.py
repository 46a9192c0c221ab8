"""A task's robot and its wiring, matched part for part."""

import json
import math
import textwrap
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from goodbot.errors import InputError
from goodbot.tasks import Task
from goodbot.tasks.boards import BOARDS, Board
from goodbot.tasks.drivers import built_in_drivers
from goodbot.tasks.drives import Wheels
from goodbot.tasks.robot import Robot
from goodbot.tasks.sensors import RangeSensor, Reading
from goodbot.tasks.wires import NO_ECHO, MotorWire, SensorWire
from goodbot.tasks.wiring import Wiring

ECHO_MICROSECONDS_PER_METER = 5831
ECHO_BEGINS_WITHIN = 3000
"""Microseconds after the trigger. An HC-SR04 has been measured at 2,300."""
LONGEST_ECHO = 30_000


class MissingWiring(InputError):
    """A task has no wiring, or it leaves a part out."""


@dataclass(frozen=True)
class Wired:
    """A robot with the wiring of every motor and sensor."""

    robot: Robot
    wiring: Wiring

    @classmethod
    def of(cls, task: Task) -> "Wired":
        """A task's robot and wiring. Wiring that leaves a part out or cannot work is refused.

        This is not checked when a task is read: a robot can be simulated before it is built.
        """
        if task.wiring is None:
            raise MissingWiring(
                f"{task.name}: the task has no [wiring], so nothing says which pin does what; add"
                ' one (see docs/hardware.md), or start from a preset such as robot.preset = "xrp"'
            )
        wired = cls(task.robot, task.wiring)
        for group, needed in (("motors", wired.motor_names), ("sensors", task.robot.readings)):
            given = getattr(task.wiring, group)
            if missing := [name for name in needed if name not in given]:
                # A lidar alone has hundreds.
                names = textwrap.shorten(", ".join(missing), 100, placeholder=" ...")
                raise MissingWiring(
                    f"{task.name}: wiring.{group}: add {names};"
                    f" the wiring has {', '.join(given) or 'none'}"
                )
        motors = {name: task.wiring.motors[name] for name in wired.motor_names}
        if len({wire.blocks for wire in motors.values()}) == 1:
            raise InputError(
                f"{task.name}: wiring.motors: {' and '.join(motors)} are one and the same motor;"
                " give each its own side or port"
            )
        if task.wiring.board == "pico":
            _require_own_timers(task.name, motors)
        for name, wire in wired.sensors.items():
            _require_same_scale(
                f"{task.name}: wiring.sensors.{name}", wire, task.robot.readings[name]
            )
        return wired

    @property
    def board(self) -> Board:
        """The board's targets, memory and pins."""
        return BOARDS[self.wiring.board]

    @property
    def mixed(self) -> bool:
        """Whether throttle and steering have to be turned into two wheel speeds."""
        return self.robot.drive.kind == "unicycle" and "throttle" not in self.wiring.motors

    @property
    def motor_names(self) -> tuple[str, str]:
        """The keys of `wiring.motors` that this robot uses."""
        return Wheels.motors if self.mixed else self.robot.drive.motors

    @property
    def motors(self) -> dict[str, MotorWire]:
        """Each motor, with the power that gives the robot the speed that it was trained at."""
        powers, wires = self.powers_for_speed(), self.wiring.motors
        return {name: wires[name].model_copy(update=powers.get(name)) for name in self.motor_names}

    def powers_for_speed(self) -> dict[str, dict[str, float]]:
        """Each motor's new `power` and `least_power`, if the drive's speed is not the wiring's."""
        motors = {name: w for name, w in self.wiring.motors.items() if name in self.motor_names}
        speed, wired_speed = self.robot.drive.speed, self.wiring.speed
        if wired_speed is None or math.isclose(speed, wired_speed):
            return {}
        measured = f"or if you measured {speed:g} m/s, give it as wiring.speed too"
        if self.robot.drive.kind != "wheels":
            raise InputError(
                f"robot.drive.speed is {speed:g} m/s, but its motors' power gives {wired_speed:g}"
                " m/s, and more or less power would change how it turns; give the motors the"
                f" `power` for the new speed, {measured}"
            )
        dead_band = self.robot.drive.dead_band
        powers = {n: wire.powers_for(speed / wired_speed, dead_band) for n, wire in motors.items()}
        if any(each["power"] > 1 for each in powers.values()):
            spans = [(wire.power - wire.least_power) * (1 - dead_band) for wire in motors.values()]
            spare = min((1 - w.power) / s for w, s in zip(motors.values(), spans, strict=True) if s)
            raise InputError(
                f"robot.drive.speed is {speed:g} m/s, but at full power this robot drives at"
                f" {wired_speed * (1 + spare):.3g} m/s; train at that speed or less, {measured}"
            )
        return powers

    @property
    def sensors(self) -> dict[str, SensorWire]:
        """Each sensor's wiring, in the order in which the board sends raw values."""
        return {name: self.wiring.sensors[name] for name in self.robot.readings}

    @property
    def echo_wait(self) -> int:
        """Microseconds that a sonar listens for. Waiting beyond its reach would slow every step."""
        ranges = [sensor for sensor in self.robot.readings.values() if type(sensor) is RangeSensor]
        reach = max((sensor.reach for sensor in ranges), default=1.0)
        return min(
            LONGEST_ECHO, round(1.5 * reach * ECHO_MICROSECONDS_PER_METER) + ECHO_BEGINS_WITHIN
        )

    @property
    def echoes_wait(self) -> int:
        """The most microseconds that one step waits for its sonars. Later steps make up for it."""
        return self.echo_wait * sum(wire.calls.count("ping") for wire in self.sensors.values())

    @property
    def holds(self) -> dict[str, int]:
        """The milliseconds for which each slow sensor's last reading is used again."""
        step_time, holds = self.robot.step_time, {}
        for name, sensor in self.robot.readings.items():
            # Half a step short, so that a little jitter does not cost a whole step.
            if (steps := sensor.steps_between(step_time)) > 1:
                holds[name] = round(1000 * (steps - 0.5) * step_time)
        return holds

    def readings_behind(self, name: str) -> int:
        """How many readings old a sensor's value is.

        A micro:bit V2 often times a pulse wrongly, so its sonar gives the median of the last three.
        """
        return int(self.sensors[name].kind == "sonar" and self.wiring.board == "microbit")

    @property
    def fingerprint(self) -> int:
        """A checksum by which the host knows firmware that was made for other wiring.

        The sensors' scaling is left out, since the host does that.
        """
        buttons = dict(sorted(self.wiring.buttons.items()))
        parts = [*self.motors.values(), *self.sensors.values(), *buttons.values()]
        pins = [part.model_dump(exclude={"raw"}) for part in parts]
        inverted = {name: wire.is_inverted for name, wire in buttons.items()}
        holds = list(self.holds.values())
        described: list[object] = [
            self.wiring.board,
            self.mixed,
            self.echo_wait,
            inverted,
            pins,
            holds,
        ]
        # A built-in driver is known by its kind alone.
        if own := [d for k, d in self.wiring.drivers.items() if d != built_in_drivers().get(k)]:
            described.append([driver.model_dump(exclude={"raw"}) for driver in own])
        if self.wiring.i2c:
            described.append(self.wiring.i2c)
        return zlib.crc32(json.dumps(described).encode()) % 10**9

    def readings(self, raw: Sequence[float]) -> dict[str, float]:
        """The board's raw values in the task's units."""
        readings = {}
        for (name, sensor), value in zip(self.robot.readings.items(), raw, strict=True):
            (offset, gain), (low, high) = self.wiring.sensors[name].scale, sensor.span
            readings[name] = min(high, max(low, (value - offset) * gain))
        return readings


def _require_same_scale(place: str, wire: SensorWire, sensor: Reading) -> None:
    """A response table in raw values, on a wire that scales them down, leaves a sensor blind."""
    highest = {"analog": 1023, "sonar": NO_ECHO}.get(wire.kind)
    if highest and isinstance(sensor, RangeSensor) and sensor.response:
        offset, gain = wire.scale
        ends = np.clip([-offset * gain, (highest - offset) * gain], *sensor.span)
        if ends[0] == ends[1]:
            raise InputError(
                f"{place}: it would always read {ends[0]:g}, since its `response` is on another"
                " scale than its `raw`; if that table holds raw values, give it raw = [0, 1]"
            )


def _require_own_timers(task: str, motors: dict[str, MotorWire]) -> None:
    """A Pico's pins 16 apart give the same pulses, and pins 2n and 2n + 1 the same frequency."""
    pulsed = [
        (name, pin, role)
        for name, wire in motors.items()
        for pin, role in wire.roles()
        if role in ("pwm", "servo") and isinstance(pin, int) and pin < 32
    ]
    for (_, first, first_role), (name, second, second_role) in combinations(pulsed, 2):
        same_timer = first // 2 % 8 == second // 2 % 8
        if same_timer and (first % 2 == second % 2 or first_role != second_role):
            raise InputError(
                f"{task}: wiring.motors.{name}: pins {first} and {second} share one of the pico's"
                " timers, so they cannot give different pulses; move one of them"
            )


class FloorLevels(NamedTuple):
    """How an exported program finds its own black and white."""

    sensors: list[tuple[int, float, float]]
    """Each one's place among the raw readings, and the wiring's raw values for black and white."""
    least_contrast: float
    """The share of the wiring's contrast at which two shades are taken for black and white."""


def floor_levels(task: Task, wired: Wired) -> FloorLevels | None:
    """None unless every floor is plain black and white: a gray would be taken for one of them.

    A line follower soon crosses its tape, which corrects any such mistake. So it may trust a
    fainter contrast, and its floor may have a few grays, as a photo does.
    """
    levels = []
    for place, (name, sensor) in enumerate(task.robot.readings.items()):
        if sensor.kind == "floor" and name in task.robot.sensors and not task.reads_one_bit(name):
            wire = wired.wiring.sensors[name]
            black, white = wire.raw or wire.driver.usual_raw
            levels.append((place, black, white))
    if not levels:
        return None
    follows_line = all(arena.has_course for arena in task.arenas)
    for layout in task.layouts:
        shades = layout.floor.brightness
        dark, light = np.mean(shades < 64), np.mean(shades > 191)
        most_gray = max(min(dark, light), 0.1 if follows_line else 0)
        if not (dark and light and 1 - dark - light < most_gray):
            return None
    return FloorLevels(levels, least_contrast=0.2 if follows_line else 0.5)
