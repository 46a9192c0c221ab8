"""From the motors' power to a pose among the walls."""

import math
from typing import NamedTuple

import numpy as np

from goodbot.errors import InputError
from goodbot.sim.lowering.variation import Values, drawn, gain
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.program import Program, salt
from goodbot.sim.rows import ONE, SPEED, ZERO, X
from goodbot.sim.stages import arithmetic, motion, sensors
from goodbot.tasks.robot import Robot
from goodbot.tasks.sensors import Encoder, Gyro

MAX_PARTS = 4096
"""A step is cut into parts short enough that no wall can be jumped."""

_PERFECT_GRIP = 1e20


class Move(NamedTuple):
    """The rows that a body's move is made from, and those that it reports to."""

    real: int
    """Its motion in this step."""
    noise: int
    turned: int | None = None
    """What a gyro is to measure."""
    before: int | None = None
    """Its position before the move, if `progress` is needed."""
    is_felt: bool = False
    """Whether anything reads its bumpers, or `touching`."""


def begin_move(program: Program, robot: Robot, needed: set[str], can_end: bool) -> Move:
    """Begin the phase "act" with the lines that work out how the robot really moves."""
    real = _real_motion(program, robot)
    if can_end:
        stopped = program.row(count=3)
        program.add("act", motion.halt, stopped, real, program.rows["alive"])
        real = stopped
    turned = before = None
    for name, sensor in robot.readings.items():
        if name in needed and isinstance(sensor, Encoder):
            _count_travel(program, robot, name, sensor, real)
        elif name in needed and isinstance(sensor, Gyro):
            turned = odometer(program, name, sensor)
    if "progress" in needed:
        before = program.row(count=2)
        program.add("act", arithmetic.copy_where, before, X, 2, ONE)
    is_felt = not needed.isdisjoint([*robot.bumpers, "touching"])
    return Move(real, program.row(count=3), turned, before, is_felt)


def move_alone(program: Program, robot: Robot, arenas: list[Walls], move: Move) -> None:
    """End the phase "act" of a robot that meets only walls: each part, and their answer to it."""
    for walls in arenas:
        parts, arena = parts_for(robot, walls), walls.arena
        add_noise(program, "act", robot, move, parts, arena)
        for part in range(parts):
            earlier = ONE if part else ZERO
            add_part(program, "act", move, robot.step_time / parts, arena)
            walls.collide(program, "act", earlier=earlier, part=part, parts=parts)
            if move.turned is not None:
                turn = move.turned, earlier, robot.step_time
                program.add("act", sensors.add_turn, *turn, arena=arena)
    end_move(program, "act", move)


def add_noise(
    program: Program, phase: str, robot: Robot, move: Move, parts: int, arena: int | None = None
) -> None:
    """Draw the noise that each of a step's parts gets."""
    slip, spin = robot.noise.position / parts, math.radians(robot.noise.heading) / 2 / parts
    if slip or spin:
        noise = {"moving": move.real + 2, "slip": slip, "spin": spin, "salt": salt("motion")}
        program.add(phase, motion.draw_noise, move.noise, **noise, arena=arena)


def add_part(
    program: Program, phase: str, move: Move, seconds: float, arena: int | None = None
) -> None:
    """Move for some seconds, whatever is in the way."""
    half_turn = math.radians(seconds) / 2
    program.add(phase, motion.move, move.real, move.noise, seconds, half_turn, arena=arena)


def end_move(program: Program, phase: str, move: Move) -> None:
    """Measure how far it has come."""
    if move.before is not None:
        program.add(phase, sensors.progress, program.rows["progress"], move.before)


def _real_motion(program: Program, robot: Robot) -> int:
    """The rows of what the motors really do. The robot knows only what it asked of them."""
    drive, variation = robot.drive, robot.variation
    powers = [program.rows["motor.power_a"], program.rows["motor.power_b"]]
    uneven = variation.motors or variation.battery or drive.dead_band
    inert = drive.lag or drive.turn_lag or drive.grip
    if not (uneven or inert or drive.latency):
        return SPEED
    if uneven:
        powers = [_run_motor(program, robot, index, power) for index, power in enumerate(powers)]
    real = program.row(count=3)
    program.add("act", motion.mix, real, *powers, **drive.mixing._asdict())
    if drive.latency:
        _delay(program, robot, real)
    if inert:
        _accelerate(program, robot, real)
    return real


def _run_motor(program: Program, robot: Robot, index: int, power: int) -> int:
    """The row of one motor's output, after its gain, the battery and its dead band."""
    drive, variation = robot.drive, robot.variation
    strength, dead_band, factors = gain(program, f"motor {index}", variation.motors), ZERO, []
    # A flat battery slows a car, but does not change how far its wheels steer.
    if variation.battery and not (drive.kind == "car" and index):
        factors.append(gain(program, "the battery", variation.battery))
    if drive.dead_band:
        dead_band = drawn(
            program,
            f"dead band {index}",
            drive.dead_band,
            variation.dead_band,
            rows=lambda band: [band, 1 / (1 - band)],
        )
        factors.append(dead_band + 1)
    for factor in factors:
        product = program.row(f"motor.strength {index}")
        program.add("place", arithmetic.multiply_add, product, strength, factor, ZERO)
        strength = product
    out = program.row()
    program.add("act", motion.run_motor, out, power, dead_band, strength)
    return out


def _delay(program: Program, robot: Robot, real: int) -> None:
    """The latency: the motion in the rows `real` becomes that of some time ago."""
    usual, share = robot.drive.latency / robot.step_time, robot.variation.latency
    steps = math.ceil(usual * (1 + share))

    def shares(late: Values) -> list[Values]:
        return [np.maximum(1 - np.abs(late - age), 0) for age in range(steps + 1)]

    past = _momentum(program, "motion.past", 2 * steps)
    program.add(
        "act", motion.delay, real, past, drawn(program, "latency", usual, share, rows=shares), steps
    )


def _accelerate(program: Program, robot: Robot, real: int) -> None:
    """Inertia and grip: the motion in the rows `real` is only gradually reached."""
    drive, variation = robot.drive, robot.variation

    def gap_left(lag: Values) -> list[Values]:
        steps = np.maximum(lag / robot.step_time, 1e-30)
        return [np.exp(-1 / steps), np.where(lag > 0, -steps * np.expm1(-1 / steps), 0)]

    turn_lag = drive.lag if drive.turn_lag is None else drive.turn_lag
    program.add(
        "act",
        motion.accelerate,
        motion=real,
        velocity=_momentum(program, "motion.velocity", 2),
        lag=drawn(program, "lag", drive.lag, variation.lag, rows=gap_left),
        turn_lag=drawn(program, "turn lag", turn_lag, variation.lag, rows=gap_left),
        grip=drawn(program, "grip", drive.grip or _PERFECT_GRIP, variation.grip),
        seconds=robot.step_time,
        is_car=drive.kind == "car",
    )


def _momentum(program: Program, name: str, count: int) -> int:
    """Rows that carry motion from one step to the next, until the robot is put down anew."""
    if name not in program.rows:
        program.add("ready", arithmetic.fill, program.row(name, count), count, 0)
    return program.rows[name]


def odometer(program: Program, name: str, sensor: Encoder | Gyro) -> int:
    """The row in which the phase "act" leaves what an encoder or a gyro is to measure."""
    if isinstance(sensor, Gyro):
        return _momentum(program, "motion.turned", 1)
    return _momentum(program, f"travel of {name}", 2)


def _count_travel(program: Program, robot: Robot, name: str, encoder: Encoder, real: int) -> None:
    side = {"left": -1, "right": 1, None: 0}[encoder.wheel]
    program.add(
        "act",
        sensors.count_travel,
        out=odometer(program, name, encoder),
        motion=real,
        lever=side * math.radians(getattr(robot.drive, "track", 0) / 2),
        count=encoder.resolution / robot.step_time,
    )


def parts_for(robot: Robot, walls: Walls) -> int:
    """How many parts a step is cut into, so that no wall is jumped and no turn is over 90°."""
    degrees = robot.top_turn * robot.step_time + robot.noise.heading
    meters = robot.top_speed * robot.step_time + math.sqrt(2) * robot.noise.position
    if not robot.body.radius:
        meters += math.radians(degrees) * robot.body.outer_radius
    parts = math.ceil(max(degrees / 90, meters / walls.longest_move))
    if parts > MAX_PARTS:
        raise InputError(
            f"robot: it moves {meters:g} m and turns {degrees:g}° in one step, too far for its"
            " size; shorten robot.step_time"
        )
    return parts
