"""Randomness and the few functions that stages share. None calls the C library."""

import math

from goodbot.controller.activation import LIMIT, A, B, C, D
from goodbot.sim.lanes import Floats, Integers, Lanes, maximum, minimum, to_bits, where
from goodbot.sim.rows import COS, KEY, SIN, X, Y
from goodbot.sim.stage import inline

GOLDEN = 0x9E3779B9
"""2³² over the golden ratio: a counter that steps by it spreads evenly."""


@inline
def scramble(counter: Integers) -> Integers:
    """Chris Wellons's `lowbias32` integer hash (public domain)."""
    mixed = (counter ^ (counter >> 16)) * 0x7FEB352D
    mixed = (mixed ^ (mixed >> 15)) * 0x846CA68B
    return mixed ^ (mixed >> 16)


@inline
def random_bits(lanes: Lanes, salt: int) -> Integers:
    """32 bits that depend only on the episode, the step and `salt`."""
    return scramble(to_bits(lanes[KEY]) + salt)


@inline
def uniform(lanes: Lanes, salt: int) -> Floats:
    """From 0 up to 1."""
    return (random_bits(lanes, salt) >> 8) * 2.0**-24


@inline
def either_way(lanes: Lanes, salt: int) -> Floats:
    """From -1 to 1."""
    return random_bits(lanes, salt) * 2.0**-31


@inline
def clamp(value: Floats, low: Floats, high: Floats) -> Floats:
    return minimum(maximum(value, low), high)


@inline
def sign(value: Floats) -> Floats:
    """-1 or 1."""
    return where(value < 0, -1, 1)


@inline
def slab(start: Floats, slope: Floats, half: Floats) -> tuple[Floats, Floats]:
    """Where a ray enters and leaves the strip within `half` of 0."""
    inverse = 1 / where(abs(slope) < 1e-12, 1e-12, slope)
    middle, either_way = -start * inverse, half * abs(inverse)
    return middle - either_way, middle + either_way


@inline
def logistic(value: Floats) -> Floats:
    x = clamp(value, -LIMIT, LIMIT)
    q = x * x
    return 0.5 + x * (0.25 + q * (A + q * B)) / (1 + q * (C + q * D))


@inline
def cos_sin(radians: Floats) -> tuple[Floats, Floats]:
    """Taylor series, within 4e-6 up to 45° either way."""
    q = radians * radians
    cos = 1 + q * (-1 / 2 + q * (1 / 24 + q * (-1 / 720)))
    return cos, radians + radians * q * (-1 / 6 + q * (1 / 120 + q * (-1 / 5040)))


@inline
def rotate(x: Floats, y: Floats, cos: Floats, sin: Floats) -> tuple[Floats, Floats]:
    return x * cos - y * sin, y * cos + x * sin


@inline
def in_robot_frame(lanes: Lanes, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """How far a direction points ahead of the robot, and to its left."""
    cos, sin = lanes[COS], lanes[SIN]
    return x * cos + y * sin, y * cos - x * sin


@inline
def mounted_at(lanes: Lanes, ahead: float, left: float) -> tuple[Floats, Floats]:
    """Where a point on the robot is in the arena."""
    x, y = rotate(ahead, left, lanes[COS], lanes[SIN])
    return lanes[X] + x, lanes[Y] + y


@inline
def degrees_of(x: Floats, y: Floats) -> Floats:
    """The direction of a vector, within 1e-4°."""
    small, large = minimum(abs(x), abs(y)), maximum(maximum(abs(x), abs(y)), 1e-30)
    # Measured from 22.5°, the tangent stays under 0.42, where the series is short.
    tangent = (small - large * (math.sqrt(2) - 1)) / (large + small * (math.sqrt(2) - 1))
    q = tangent * tangent
    series = 1 + q * (-1 / 3 + q * (1 / 5 + q * (-1 / 7 + q * (1 / 9 + q * (-1 / 11)))))
    angle = where(small > 0, 22.5 + tangent * series * (180 / math.pi), 0)
    angle = where(abs(y) > abs(x), 90 - angle, angle)
    angle = where(x < 0, 180 - angle, angle)
    return where(y < 0, -angle, angle)
