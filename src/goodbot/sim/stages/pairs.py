"""Listing the pairs of bodies that are near enough to meet in this part of a step.

A list is a row with its length, and then a row for each pair. Few bodies have one list for all the
lanes, in which a pair is negative in the lanes where it is not near. Many have a list in each lane.
"""

import math
from typing import Any

import numpy as np

from goodbot.sim.lanes import (
    Floats,
    Lanes,
    Mask,
    alone,
    any_lane,
    band,
    first_lane,
    from_bits,
    lane_set,
    maximum,
    minimum,
    truncate,
    where,
    words,
)
from goodbot.sim.rows import X, Y
from goodbot.sim.stage import Row, Rows, Table, inline, world_stage
from goodbot.sim.stages.shapes import OUTER_RADIUS

_BITS = 11
"""Those of a body's place in `shapes`. Two of these fit in a float exactly."""

RANK_X, RANK_Y, RANK_PLACE, RANK_RADIUS, RANK_ROWS = range(5)
"""`sort_bodies` keeps these rows for each body, in order of x."""
SPARE_ROWS = 5 * RANK_ROWS
"""`sweep_pairs` reads past the last of them, where it puts bodies that are infinitely far."""

Rank = tuple[Floats, Floats, Floats, Floats]


@inline
def _pair(later: Floats, earlier: Floats) -> Floats:
    return later * (1 << _BITS) + earlier


@inline
def pair_at(lanes: Lanes, row: Row) -> Any:
    """The places of a listed pair in `shapes`: the later one first, so that a box is."""
    pair = np.uint32(abs(lanes[row, 0]))
    return pair >> np.uint32(_BITS), pair & np.uint32((1 << _BITS) - 1)


@world_stage
def list_pairs(lanes: Lanes, out: Row, bands: Rows, shapes: Table, margin: float) -> None:
    """Test every pair."""
    count = 0
    for later in range(1, len(bands)):
        a = band(lanes, bands[later])
        x, y, reach = a[X], a[Y], shapes[later, OUTER_RADIUS] + margin
        for earlier in range(later):
            b, near = band(lanes, bands[earlier]), reach + shapes[earlier, OUTER_RADIUS]
            dx, dy = b[X] - x, b[Y] - y
            is_near = dx * dx + dy * dy < near * near
            # Written either way, since a branch here is often guessed wrong.
            lanes[out + 1 + count] = where(is_near, 1, -1) * _pair(later, earlier)
            count += any_lane(is_near)
    lanes[out] = count


@inline
def _rank(lanes: Lanes, first: Row) -> Rank:
    return lanes[first], lanes[first + 1], lanes[first + 2], lanes[first + 3]


@inline
def _set_rank(lanes: Lanes, first: Row, rank: Rank) -> None:
    lanes[first], lanes[first + 1], lanes[first + 2], lanes[first + 3] = rank


@inline
def _either(mask: Mask, a: Rank, b: Rank) -> Rank:
    x, y = where(mask, a[0], b[0]), where(mask, a[1], b[1])
    return x, y, where(mask, a[2], b[2]), where(mask, a[3], b[3])


@world_stage
def sort_bodies(lanes: Lanes, ranks: Row, bands: Rows, gap: int) -> None:
    """Bring the ranks up to date.

    They change little in a step, so a bubble sort needs few passes, and those have no branches.
    From no order it needs one for each body, so a comb sort goes first if the `gap` is over 1.
    """
    end = ranks + RANK_ROWS * len(bands)
    # The row of x holds each place as an integer, until the body's x has been fetched.
    for row in range(ranks, end, RANK_ROWS):
        lanes[row + RANK_X] = from_bits(truncate(lanes[row + RANK_PLACE]))
    for row in range(ranks, end, RANK_ROWS):
        # Three gathers would take longer.
        for lane in range(len(lanes)):
            body = band(alone(lanes, lane), bands[words(lanes, row + RANK_X)[lane]])
            lanes[row + RANK_X, lane], lanes[row + RANK_Y, lane] = body[X, 0], body[Y, 0]
    while gap > 1:
        gap = gap * 3 // 4
        for row in range(ranks, end - gap * RANK_ROWS, RANK_ROWS):
            one, other = _rank(lanes, row), _rank(lanes, row + gap * RANK_ROWS)
            swaps = one[RANK_X] > other[RANK_X]
            _set_rank(lanes, row, _either(swaps, other, one))
            _set_rank(lanes, row + gap * RANK_ROWS, _either(swaps, one, other))
    while end > ranks:
        rising, last_swap = _rank(lanes, ranks), ranks
        for row in range(ranks + RANK_ROWS, end, RANK_ROWS):
            other = _rank(lanes, row)
            swaps = rising[RANK_X] > other[RANK_X]
            _set_rank(lanes, row - RANK_ROWS, _either(swaps, other, rising))
            rising = _either(swaps, rising, other)
            last_swap = row if any_lane(swaps) else last_swap
        _set_rank(lanes, end - RANK_ROWS, rising)
        end = last_swap


@inline
def _near_set(a: Rank, b: Rank, reach: Floats) -> int:
    dx, dy, near = b[RANK_X] - a[RANK_X], b[RANK_Y] - a[RANK_Y], reach + b[RANK_RADIUS]
    return lane_set(dx * dx + dy * dy < near * near)


@world_stage
def sweep_pairs(
    lanes: Lanes, out: Row, most: int, ranks: Row, count: int, widest: float, margin: float
) -> None:
    """Sweep and prune: test each body against the next ranks, while any lane's is near in x."""
    end, width = ranks + RANK_ROWS * count, len(lanes)
    lanes[out] = 0
    for row in range(end, end + SPARE_ROWS):
        lanes[row] = math.inf
    for row in range(ranks, end, RANK_ROWS):
        a = _rank(lanes, row)
        reach, after = a[RANK_RADIUS] + margin, row + RANK_ROWS
        while True:
            # Four at a time, since the branches cost more than the tests.
            near = _near_set(a, _rank(lanes, after), reach)
            near |= _near_set(a, _rank(lanes, after + RANK_ROWS), reach) << width
            near |= _near_set(a, _rank(lanes, after + 2 * RANK_ROWS), reach) << 2 * width
            near |= _near_set(a, _rank(lanes, after + 3 * RANK_ROWS), reach) << 3 * width
            while near:
                (onward, lane), near = divmod(first_lane(near), width), near & near - 1
                own = alone(lanes, lane)
                one, other = own[row + RANK_PLACE], own[after + onward * RANK_ROWS + RANK_PLACE]
                own[out + 1 + int(own[out, 0])] = _pair(maximum(one, other), minimum(one, other))
                own[out] = minimum(own[out] + 1, most)
            after += 4 * RANK_ROWS
            if not any_lane(lanes[after + RANK_X] - a[RANK_X] < reach + widest):
                break
