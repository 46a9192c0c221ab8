"""Sensors, regions, and the signals that come from the pose."""

import math
from collections import defaultdict
from functools import partial

import numpy as np

from goodbot.errors import InputError
from goodbot.sim.kernel import SKIP
from goodbot.sim.lowering.bodies import Company, half_track, region_table
from goodbot.sim.lowering.lookout import Lookout
from goodbot.sim.lowering.motion import odometer
from goodbot.sim.lowering.optics import Errors, Optics, unit
from goodbot.sim.lowering.variation import drawn, gain
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.program import Program, salt
from goodbot.sim.rows import COS, ONE, ZERO
from goodbot.sim.stages import arithmetic, pushing, regions, sensors
from goodbot.sim.stages.bodies import SEEN
from goodbot.tasks import Task
from goodbot.tasks.arena import Shape
from goodbot.tasks.robot import Robot
from goodbot.tasks.sensors import (
    Bumper,
    Compass,
    Encoder,
    FloorSensor,
    Gyro,
    LightSensor,
    Pixel,
    RangeSensor,
    Reading,
    Sight,
)


def reserve_sensors(program: Program, robot: Robot) -> None:
    """Name the rows that have to follow one another, before anything else names them."""
    # One stage writes every bumper, and then `touching`.
    first = program.named_rows([*robot.bumpers, "touching"])
    program.flags.update(range(first, first + len(robot.bumpers) + 1))
    program.rows["target_distance"] = program.row("target.seen", 3) + 2


def lower_sensors(
    program: Program, task: Task, arenas: list[Walls], needed: set[str], company: Company
) -> None:
    """Add the phase "sense", for the signals that are `needed`."""
    robot, rows = task.robot, program.rows
    slices = np.reshape([_slice(b.angle, b.spread) for b in robot.bumpers.values()], (-1, 3))
    if not needed.isdisjoint([*robot.bumpers, "touching"]):
        first = rows["touching"] - len(slices)
        program.add("sense", sensors.bumpers, first, slices)
        if company.world.can_meet:
            program.add("sense", pushing.bump_bodies, first, slices)
    if "heading" in needed:
        program.add("sense", sensors.direction, rows["heading"], COS)
    aims = {n: s.toward for n, s in robot.sensors.items() if isinstance(s, Compass) and n in needed}
    for toward in filter(None, aims.values()):
        company.nearest(toward)
    compasses = [name for name, toward in aims.items() if not toward]
    need_target = sorted(needed & {*compasses, "target_distance", "target_bearing"})
    read = [sensor for name, sensor in robot.readings.items() if name in needed]
    lookout = Lookout(company, read, arenas)
    by_period = defaultdict(list)
    for name, sensor in robot.sensors.items():
        if not isinstance(sensor, Bumper) and not needed.isdisjoint(robot.readings_of(name)):
            by_period[sensor.steps_between(robot.step_time)].append(name)

    for walls in arenas:
        optics = Optics(program, walls, lookout)
        if need_target and walls.layout.target:
            optics.add(sensors.locate, rows["target.seen"], *walls.layout.target)
        elif need_target:
            raise InputError(f"{need_target[0]!r} needs a target; add target = [x, y] to the arena")
        if "target_bearing" in needed:
            optics.add(sensors.direction, rows["target_bearing"], rows["target.seen"])
        if "line_distance" in needed:
            optics.read_line_distance(rows["line_distance"])
        for period, names in by_period.items():
            # These lines may be skipped, so they share nothing with those of another period.
            _read_every(
                task, Optics(program, walls, lookout), period=period, names=names, needed=needed
            )
        for name, shape in walls.layout.arena.regions.items():
            if name in needed:
                lower_region(
                    program, "sense", rows[name], shape, walls.arena, half_track(robot, shape)
                )


def _read_every(
    task: Task, optics: Optics, *, period: int, names: list[str], needed: set[str]
) -> None:
    """One arena's lines for the sensors that are read every `period` steps."""
    program, walls = optics.program, optics.walls
    lines = program.lines["sense"]
    if period > 1:
        age, due = program.row(f"sensors.age {period}"), program.row("sensors.due")
        program.add("act", sensors.count_step, age, period, arena=walls.arena)
        optics.add(sensors.is_due, due, age)
    first = len(lines)
    for device in names:
        for name, sensor in task.robot.parts_of(device).items():
            if name not in needed:
                continue
            out = program.row("sensors.fresh" if period > 1 else name)
            _read(program, optics, out=out, name=name, device=device, sensor=sensor)
            if task.reads_one_bit(name):
                optics.add(arithmetic.choose, out, 1, ZERO, out, 0.5, 1)
            if period > 1:
                optics.add(arithmetic.copy_where, program.row(name), out, 1, due)
    if period > 1:
        lines.insert(first, (walls.arena, None, [SKIP, due, len(lines) - first]))


def _read(
    program: Program, optics: Optics, *, out: int, name: str, device: str, sensor: Reading
) -> None:
    """The lines that put one reading of the sensor `device` in the row `out`."""
    if isinstance(sensor, Compass):
        facing, graded = _slice(sensor.angle, sensor.spread or 360), not sensor.spread
        seen = optics.company.nearest(sensor.toward) + SEEN if sensor.toward else None
        optics.add(sensors.compass, out, seen or program.rows["target.seen"], *facing, graded)
        return
    errors = _errors(program, optics.walls.robot, name=name, device=device, sensor=sensor)
    match sensor:
        case LightSensor():
            optics.read_light(out, sensor, errors)
        case FloorSensor():
            optics.read_floor(out, sensor, errors)
        case RangeSensor():
            optics.read_range(out, sensor, errors)
        case Sight() | Pixel():
            optics.read_look(out, sensor, errors)
        case Encoder() | Gyro():
            source = odometer(program, name, sensor)
            optics.add(sensors.measure, out, source, limit=sensor.span[1], **errors)


def _errors(program: Program, robot: Robot, *, name: str, device: str, sensor: Reading) -> Errors:
    """A stage's parameters for how a reading is off. A device's readings share a gain and bias."""
    variation = robot.variation
    scale = ONE if isinstance(sensor, Encoder | Sight) else gain(program, device, variation.sensors)
    bias = ZERO
    if isinstance(sensor, Gyro) and sensor.drift:
        bias = drawn(program, f"drift of {device}", sensor.drift, 1, rows=lambda v: [v - v.mean()])
    if isinstance(sensor, FloorSensor | LightSensor) and variation.levels:
        bias = drawn(program, f"black of {device}", variation.levels / 2, 1)
        white = drawn(
            program, f"white of {device}", variation.levels / 2, 1, rows=lambda v: [1 - v]
        )
        if (spanned := f"contrast of {device}") not in program.rows:
            program.add("place", sensors.contrast, program.row(spanned), bias, white, scale)
        scale = program.rows[spanned]
    noise = getattr(sensor, "noise", 0)
    return {"gain": scale, "bias": bias, "noise": noise, "salt": salt(f"sensor {name}")}


def lower_region(
    program: Program, phase: str, out: int, shape: Shape, arena: int | None, half_track: float = 0
) -> None:
    """Add the lines that set the row `out` to whether the robot is inside a shape."""
    add = partial(program.add, phase, arena=arena)
    if shape.circle and not half_track:
        x, y, radius = shape.circle
        seen = program.row("region.seen", 3)
        add(sensors.locate, seen, x, y)
        add(arithmetic.choose, out, 1, ZERO, seen + 2, 0, radius)
        return
    add(regions.inside_region, out, region_table(shape), half_track)


def _slice(angle: float, spread: float) -> tuple[float, float, float]:
    """A slice of directions for a stage: the middle one, and the cosine of half their width."""
    # A hair wider than asked, so that a direction on the border of two slices is in one at least.
    return *unit(angle), math.cos(math.radians(spread / 2)) - 1e-6
