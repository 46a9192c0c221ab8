"""Finding the bodies near a ray by their keys, which are quicker to test than the bodies.

A key is one word with a body's x and y, in ticks from the corner of the box around all the bodies
of its world. The test allows for the rounding to ticks, so it can only list a body too many.
"""

import math
from typing import Any

from goodbot.sim.lanes import (
    Floats,
    Integers,
    Lanes,
    Mask,
    band,
    dot_halves,
    first_lane,
    from_bits,
    lane_set,
    maximum,
    minimum,
    spread,
    take,
    to_bits,
    truncate,
    words,
)
from goodbot.sim.rows import RAY_COS, RAY_LENGTH, RAY_SIN, RAY_X, RAY_Y, X, Y
from goodbot.sim.stage import Origin, Row, Rows, inline, world_stage
from goodbot.sim.stages.maths import clamp
from goodbot.sim.stages.neighbors import append, close

HALF = 16
"""Bits in half a word."""
_TICKS = 32000
"""Along the box's longer side, and in a unit vector. With a sign, they fit in half a word."""
_ROUNDING = 2
"""The most ticks by which a body seems to move when its key and a direction are rounded."""
SET = 64
"""Bits in a plain number."""

_LEFT, _BOTTOM, _TICKS_A_METER, BOX_WIDTH, BOX_HEIGHT, KEYS = range(6)
"""The rows of `write_keys`. From KEYS on there is one for each body, in the order of `shapes`."""

Ray = tuple[Floats, Floats, Floats, Floats, Floats, Floats]
"""In ticks: x, y, cos, sin, its length, and how near to it a key has to be."""
Test = tuple[Integers, Integers, Integers]
"""A key passes if its inner product with the first, plus the second, is less than the third."""


@inline
def _half(number: Floats) -> Integers:
    # Lifted above 0 for the truncation, and then given its sign back.
    sign = 1 << HALF - 1
    return truncate(number + (sign + 0.5)) ^ sign


@inline
def _pair(upper: Floats, lower: Floats) -> Integers:
    """Two numbers, rounded, as the halves of a word."""
    return _half(upper) * (1 << HALF) | _half(lower)


@inline
def halves(word: Any) -> tuple[Any, Any]:
    """The upper and the lower, without signs."""
    return word >> HALF, word & (1 << HALF) - 1


@inline
def _in_ticks(keys: Lanes, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    return (x - keys[_LEFT]) * keys[_TICKS_A_METER], (y - keys[_BOTTOM]) * keys[_TICKS_A_METER]


@world_stage
def write_keys(lanes: Lanes, out: Row, bands: Rows) -> None:
    """Fit the box around the bodies, and write their keys."""
    keys = band(lanes, out)
    left = bottom = spread(lanes, math.inf)
    right = top = spread(lanes, -math.inf)
    for first in bands:
        x, y = lanes[first + X], lanes[first + Y]
        left, right = minimum(x, left), maximum(x, right)
        bottom, top = minimum(y, bottom), maximum(y, top)
    keys[_LEFT], keys[_BOTTOM] = left, bottom
    keys[_TICKS_A_METER] = _TICKS / maximum(maximum(right - left, top - bottom), 1e-6)
    keys[BOX_WIDTH], keys[BOX_HEIGHT] = _in_ticks(keys, right, top)
    for place in range(len(bands)):
        x, y = _in_ticks(keys, lanes[bands[place] + X], lanes[bands[place] + Y])
        keys[KEYS + place] = from_bits(_pair(x, y))


@inline
def key_near(keys: Lanes, x: Floats, y: Floats) -> Integers:
    """The key of a point, or else of one at the box's edge, which is no farther from any body."""
    x, y = _in_ticks(keys, x, y)
    return _pair(clamp(x, 0, _TICKS), clamp(y, 0, _TICKS))


@inline
def nearness(keys: Lanes, meters: Floats) -> Floats:
    """The ticks within which the difference of two keys is, for points within so many meters."""
    # Besides their rounding, the lower half may borrow one from the upper.
    return meters * keys[_TICKS_A_METER] + (_ROUNDING + 1)


@inline
def ray_in_ticks(lanes: Lanes, keys: Lanes, near: float) -> Ray:
    """The ray that has been aimed, for finding the centers within `near` meters of it."""
    (x, y), scale = _in_ticks(keys, lanes[RAY_X], lanes[RAY_Y]), keys[_TICKS_A_METER]
    return x, y, lanes[RAY_COS], lanes[RAY_SIN], lanes[RAY_LENGTH] * scale, near * scale + _ROUNDING


@inline
def _between(cos: Floats, sin: Floats, low: Floats, high: Floats) -> Test:
    """The test for a stretch of ticks in a direction.

    The stretch is shifted to begin at the least integer, so that one comparison tests both ends.
    """
    shift = -(2**31) - truncate(clamp(low, -2 * _TICKS, 2 * _TICKS) * _TICKS)
    limit = shift + truncate(clamp(high, -2 * _TICKS, 2 * _TICKS) * _TICKS)
    return _pair(cos * _TICKS, sin * _TICKS), shift, limit


@inline
def near_line(ray: Ray) -> Test:
    """The test for keys that are near the endless line of a ray."""
    x, y, cos, sin, _, slack = ray
    aside = x * sin - y * cos
    return _between(sin, -cos, aside - slack, aside + slack)


@inline
def between_ends(ray: Ray) -> Test:
    """The test for keys that are neither behind a ray nor beyond it."""
    x, y, cos, sin, length, slack = ray
    ahead = x * cos + y * sin
    return _between(cos, sin, ahead - slack, ahead + length + slack)


@inline
def passes(keys: Integers, test: Test) -> Mask:
    """Which keys pass a test."""
    return dot_halves(keys, test[0]) + test[1] < test[2]


def rows_for(bodies: int) -> int:
    """How many rows `write_keys` and `list_near_line` take."""
    return KEYS + 2 * (bodies + SET)


@world_stage
def list_near_line(
    lanes: Lanes, origin: Origin, out: Row, key_row: Row, bands: Rows, near: float
) -> None:
    """List the other bodies whose centers are near the ray, by testing every key.

    The list is as in `neighbors.py`.
    """
    keys, count, end = band(lanes, origin + key_row), len(bands), 1
    ray = ray_in_ticks(lanes, keys, near)
    beside, ends = near_line(ray), between_ends(ray)
    # For each key, the lanes whose line it is near. Those past the last key are not used.
    sets = words(keys, KEYS + count + SET)
    for place in range(0, count, 4):
        sets[place] = _lanes_passed(keys, place, beside)
        sets[place + 1] = _lanes_passed(keys, place + 1, beside)
        sets[place + 2] = _lanes_passed(keys, place + 2, beside)
        sets[place + 3] = _lanes_passed(keys, place + 3, beside)
    for first in range(0, count, SET):
        found = 0
        for onward in range(0, SET, len(lanes)):
            found |= lane_set(take(lanes, sets, first + onward) != 0) << onward
        if count - first < SET:
            found &= (1 << count - first) - 1
        while found:
            place, found = first + first_lane(found), found & found - 1
            is_near = sets[place] & _lanes_passed(keys, place, ends) != 0
            end = append(lanes, out, end, place, is_near & (origin + bands[place] != 0))
    close(lanes, out, end)


@inline
def _lanes_passed(keys: Lanes, place: int, test: Test) -> int:
    return lane_set(passes(to_bits(keys[KEYS + place]), test))
