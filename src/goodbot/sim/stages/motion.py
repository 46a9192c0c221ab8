"""From the motors to a new pose, before any wall is considered.

A `motion` is three rows: meters a second, degrees a second, and 1 if the motors are driven.
"""

import math

from goodbot.sim.lanes import Floats, Lanes, gather, maximum, minimum, truncate, where
from goodbot.sim.rows import COS, LAST_COS, LAST_SIN, LAST_X, LAST_Y, SIN, X, Y
from goodbot.sim.stage import Row, Table, inline, stage
from goodbot.sim.stages.maths import clamp, cos_sin, random_bits, rotate, uniform


@stage
def draw_from(lanes: Lanes, out: Row, choices: Table, salt: int) -> None:
    """Copy a random line of `choices` to the rows from `out`."""
    count, columns = choices.shape
    first = truncate(uniform(lanes, salt) * count) * columns
    for column in range(columns):
        lanes[out + column] = gather(choices, first + column)


@stage
def ramp(lanes: Lanes, power: Row, motor: Row, most: float) -> None:
    """The power follows what is asked by at most `most` a step."""
    lanes[power] = clamp(lanes[motor], lanes[power] - most, lanes[power] + most)


@stage
def run_motor(lanes: Lanes, out: Row, power: Row, dead_band: Row, strength: Row) -> None:
    """What a real motor makes of its power: the part beyond the dead band, times its strength."""
    eaten = clamp(lanes[power], -lanes[dead_band], lanes[dead_band])
    lanes[out] = (lanes[power] - eaten) * lanes[strength]


@stage
def mix(
    lanes: Lanes,
    out: Row,
    power_a: Row,
    power_b: Row,
    speed_a: float,
    speed_b: float,
    drag: float,
    turn_a: float,
    turn_b: float,
    turn_ab: float,
) -> None:
    """The motion that two motors give. See `Mixing`."""
    a, b = lanes[power_a], lanes[power_b]
    speed = speed_b * b + a * (speed_a - drag * abs(b))
    turn = turn_b * b + a * (turn_a + turn_ab * b)
    lanes[out], lanes[out + 1], lanes[out + 2] = speed, turn, (speed != 0) | (turn != 0)


@stage
def delay(lanes: Lanes, motion: Row, past: Row, shares: Row, steps: int) -> None:
    """Blend a motion with those of the last `steps` steps, which `past` keeps in two rows each.

    `shares` is how much of this step is spent on the newest motion, on the one before, and so on.
    """
    for part in range(2):
        newer = lanes[motion + part]
        blend = newer * lanes[shares]
        for age in range(steps):
            row = past + 2 * age + part
            newer, lanes[row] = lanes[row], newer
            blend += newer * lanes[shares + age + 1]
        lanes[motion + part] = blend


@inline
def _settle(lanes: Lanes, now: Floats, wanted: Floats, lag: Row) -> tuple[Floats, Floats]:
    """A first-order filter's value at the end of the step, and its mean over the step."""
    # Left to fade for ever, the gap would become a denormal number, and those are slow.
    gap = where(abs(now - wanted) < 1e-9, 0, now - wanted)
    return wanted + gap * lanes[lag], wanted + gap * lanes[lag + 1]


@stage
def accelerate(
    lanes: Lanes,
    motion: Row,
    velocity: Row,
    lag: Row,
    turn_lag: Row,
    grip: Row,
    seconds: float,
    is_car: int,
) -> None:
    """Move the speed and turn in `velocity` toward a motion, which becomes the step's mean.

    A lag is two rows: the share of a gap that is left at the end of a step, and on average in it.
    `grip` limits the m/s² along the path, and across it by widening the turn. A car turns by
    rolling, so its turn is held back with its speed.
    """
    before = lanes[velocity]
    speed, mean_speed = _settle(lanes, before, lanes[motion], lag)
    turn, mean_turn = _settle(lanes, lanes[velocity + 1], lanes[motion + 1], turn_lag)
    held = minimum(lanes[grip] * seconds / maximum(abs(speed - before), 1e-9), 1)
    speed = where(held < 1, before + held * (speed - before), speed)
    mean_speed = where(held < 1, before + held * (mean_speed - before), mean_speed)
    if is_car:
        turning = lanes[velocity + 1]
        turn = where(held < 1, turning + held * (turn - turning), turn)
        mean_turn = where(held < 1, turning + held * (mean_turn - turning), mean_turn)
    sharpest = lanes[grip] * (180 / math.pi) / maximum(abs(mean_speed), 1e-9)
    lanes[velocity], lanes[velocity + 1] = speed, clamp(turn, -sharpest, sharpest)
    lanes[motion], lanes[motion + 1] = mean_speed, clamp(mean_turn, -sharpest, sharpest)


@stage
def halt(lanes: Lanes, out: Row, motion: Row, alive: Row) -> None:
    """A copy of the motion, but none where `alive` is 0."""
    for part in range(3):
        lanes[out + part] = lanes[motion + part] * lanes[alive]


@stage
def draw_noise(lanes: Lanes, out: Row, moving: Row, slip: float, spin: float, salt: int) -> None:
    """Three rows: up to `slip` either way for x and for y, and up to `spin` for the heading."""
    # One hash gives all three draws, at 1,024 levels each.
    bits, scale = random_bits(lanes, salt), lanes[moving] * (1 / 511.5)
    lanes[out] = ((bits >> 22) - 511.5) * (scale * slip)
    lanes[out + 1] = (((bits >> 11) & 1023) - 511.5) * (scale * slip)
    lanes[out + 2] = ((bits & 1023) - 511.5) * (scale * spin)


@stage
def move(lanes: Lanes, motion: Row, noise: Row, seconds: float, half_turn: float) -> None:
    """Go along the mean of the old and the new heading.

    `noise` is what `draw_noise` wrote. `half_turn` is the radians of half the turn for each degree
    a second.
    """
    x, y, cos, sin = lanes[X], lanes[Y], lanes[COS], lanes[SIN]
    lanes[LAST_X], lanes[LAST_Y], lanes[LAST_COS], lanes[LAST_SIN] = x, y, cos, sin
    half_cos, half_sin = cos_sin(lanes[motion + 1] * half_turn + lanes[noise + 2])
    # One Newton step keeps rounding from adding up in the heading's length.
    length = 1.5 - 0.5 * (cos * cos + sin * sin)
    cos, sin = rotate(cos * length, sin * length, half_cos, half_sin)
    distance = lanes[motion] * seconds
    lanes[X], lanes[Y] = x + lanes[noise] + distance * cos, y + lanes[noise + 1] + distance * sin
    lanes[COS], lanes[SIN] = rotate(cos, sin, half_cos, half_sin)
