"""Leading a person through the measurements, with the robot on the tether."""

import math
import time
from collections.abc import Callable, Iterator

from goodbot.errors import InputError, warn
from goodbot.hardware.calibration.measurements import FEWEST_GIVEN, SURFACES, Measurement, in_unit
from goodbot.hardware.calibration.response import motion_sensor, step_test
from goodbot.hardware.tether import REPEAT_EVERY, Clock, Tether
from goodbot.tasks.robot import Robot
from goodbot.tasks.sensors import RangeSensor

Ask = Callable[[str], str]
"""Shows a question and returns what the person types."""

METERS, DEGREES, SECONDS = 0.4, 120.0, 5.0
"""An action runs until the first of these: long enough to measure, short enough for a table."""
READINGS = 10


def blank_sheet(robot: Robot, repeats: int) -> list[Measurement]:
    """What is to be measured, with the results left out."""
    rows = []
    for name, motors in robot.action_motors.items():
        speed, turn = robot.drive.mixing.motion(*motors)
        if speed or turn:
            seconds = 1 / max(abs(speed) / METERS, abs(turn) / DEGREES, 1 / SECONDS)
            seconds = round(math.ceil(seconds / robot.step_time) * robot.step_time, 4)
            rows += [Measurement(name=name, seconds=seconds)] * repeats
    for name, sensor in robot.sensors.items():
        if sensor.kind == "floor":
            rows += [Measurement(name=name, surface=surface) for surface in SURFACES.values()]
        elif sensor.kind in ("range", "light"):
            farthest = sensor.reach if isinstance(sensor, RangeSensor) else 2.0
            shares = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1.0)
            rows += [Measurement(name=name, distance=round(farthest * s, 3)) for s in shares]
    return rows


def measure(
    tether: Tether, ask: Ask, repeats: int = 3, clock: Clock = time
) -> Iterator[Measurement]:
    """Let the robot test its motors if it can, and then fill in the blank sheet, row by row."""
    robot = tether.wired.robot
    if name := motion_sensor(robot):
        sees_wall = robot.readings[name].kind == "range"
        where = "facing a flat wall 40 cm away" if sees_wall else "with 30 cm of room all round"
        if not _skips(f"Stand the robot {where}. It will go to and fro for 30 s.", ask):
            yield from step_test(tether, name, clock)
    for row in blank_sheet(robot, repeats):
        sensor = robot.sensors.get(row.name)
        if sensor is None:
            prompt = f"Mark the robot's center and heading. It will go {row.name}"
            prompt += f" for {row.seconds:g} s."
        elif row.distance is None:
            prompt = f"Stand the robot with {row.name} over {'white' if row.surface else 'black'}."
        else:
            thing = "the lamp" if sensor.kind == "light" else "a wall"
            prompt = f"Point {row.name} straight at {thing}, {row.distance * 100:g} cm from it."
        if _skips(prompt, ask):
            continue
        if sensor is None:
            yield _run_action(row, tether, ask, clock)
        else:
            for _ in range(READINGS):
                raw = tether.raw()[list(robot.readings).index(row.name)]
                yield row.model_copy(update={"reading": raw})
                clock.sleep(REPEAT_EVERY)


def without_unfinished(robot: Robot, rows: list[Measurement]) -> list[Measurement]:
    """Leave out the sensors of which too much was skipped, so that the rest can still be fitted."""
    for name, sensor in robot.sensors.items():
        shown = {(r.surface, r.distance) for r in rows if r.name == name and r.signal is None}
        if 0 < len(shown) < FEWEST_GIVEN.get(sensor.kind, 0):
            warn(f"{name} was not measured in enough places, so it stays as it is")
            rows = [row for row in rows if row.name != name or row.signal is not None]
    if not rows:
        raise InputError("too little was measured to fit anything")
    return rows


def _skips(prompt: str, ask: Ask) -> bool:
    return ask(f"{prompt} Press Enter, or type s to skip:").strip().lower().startswith("s")


def _run_action(row: Measurement, tether: Tether, ask: Ask, clock: Clock) -> Measurement:
    motors = tether.wired.robot.action_motors[row.name]
    tether.act(motors)
    started = clock.monotonic()
    end = started + (row.seconds or 0)
    while end - clock.monotonic() > 2 * REPEAT_EVERY:
        clock.sleep(REPEAT_EVERY)
        tether.act(motors)
    clock.sleep(max(0, end - clock.monotonic()))
    tether.stop()
    seconds = round(clock.monotonic() - started, 3)

    rightward = tether.wired.robot.drive.mixing.motion(*motors)[1] < 0
    way, other = ("right", "left") if rightward else ("left", "right")
    distance = _ask_for("distance", "cm", "How many cm is its center from the mark?", ask)
    turn = _ask_for("turn", "deg", f"How many degrees did it turn {way}? Negative is {other}.", ask)
    turn = -turn if rightward else turn
    return Measurement(name=row.name, seconds=seconds, distance=distance, turn=turn)


def _ask_for(column: str, unit: str, question: str, ask: Ask) -> float:
    problem = ""
    while True:
        answer = in_unit(ask(problem + question).strip(), unit)
        try:
            return getattr(Measurement.parse({"name": "", column: answer}, ""), column)
        except InputError:
            problem = "Type a number, such as 12.5. "
