"""Finding the nearest of many bodies for each of many robots, by walking outward in order of x.

The ranks are those of `pairs.sort_bodies`. One rank has about the same x in every lane, so all the
lanes walk together, each among bodies of its own, until the rest are too far in x alone.
"""

import math
from typing import Any

import numpy as np

from goodbot.sim.lanes import (
    Floats,
    Integers,
    Lanes,
    any_lane,
    band,
    from_bits,
    maximum,
    minimum,
    spread,
    to_bits,
    where,
    words,
)
from goodbot.sim.stage import Row, Rows, inline, world_stage
from goodbot.sim.stages.pairs import RANK_RADIUS, RANK_ROWS, RANK_X, RANK_Y

RANK_BAND = RANK_RADIUS
"""In place of a radius, these ranks carry the first row of the body's band, as an integer."""
_STRIDE = 8 * RANK_ROWS
"""The rows that a walk passes on each side before it asks whether to go on."""
MARGIN_ROWS = _STRIDE
"""Those that it may read before the first rank and after the last."""

TAG = 1023
"""The last bits of a squared distance are given up for the number of the body's rank, so that a
minimum carries that along."""

Least = tuple[Integers, Integers]
"""The least of some tagged squares, and the next."""
Walk = tuple[Lanes, Any, Floats, Floats]
"""The ranks, the tag for the first row of each, and the x and y that it is from."""


def rows_for(seekers: int, sought: int) -> int:
    """How many spare rows `walk_to_nearest` takes."""
    return 2 * (1 + seekers) + RANK_ROWS * sought + 2 * MARGIN_ROWS


@inline
def _tagged(walk: Walk, row: Row) -> Integers:
    ranks, tags, x, y = walk
    dx, dy = ranks[row + RANK_X] - x, ranks[row + RANK_Y] - y
    return to_bits(dx * dx + dy * dy) & ~TAG | tags[row]


@inline
def _with_two(walk: Walk, row: Row, least: Least) -> Least:
    one, other = _tagged(walk, row), _tagged(walk, row + RANK_ROWS)
    low, high = minimum(one, other), maximum(one, other)
    return minimum(low, least[0]), minimum(minimum(maximum(low, least[0]), high), least[1])


@inline
def _walk_out(walk: Walk, west: Row, east: Row, end: Row) -> Least:
    """Through the ranks before the row `west`, and from `east` on."""
    (ranks, _, x, _), far = walk, to_bits(spread(walk[0], 1e38))
    least = far, far
    while True:
        for row in range(0, _STRIDE, 2 * RANK_ROWS):
            least = _with_two(walk, west - _STRIDE + row, _with_two(walk, east + row, least))
        west, east = max(west - _STRIDE, 0), min(east + _STRIDE, end)
        gap = minimum(ranks[east + RANK_X] - x, x - ranks[west - RANK_ROWS + RANK_X])
        if not any_lane(gap * abs(gap) <= from_bits(least[0] | TAG)):
            return least


@world_stage
def walk_to_nearest(
    lanes: Lanes,
    out: Row,
    readers: Rows,
    own_row: Row,
    seekers: int,
    rank_row: Row,
    sought: int,
    spare_row: Row,
) -> None:
    """For each of the `seekers` ranks from `own_row` on, find the nearest of the `sought` ones.

    Its x and y go to the rows `out` of the seeker's band, if that is among the `readers`, which
    follow one another. Where the tags leave it open which is nearest, x is infinite.
    """
    own, ranks, end = band(lanes, own_row), band(lanes, rank_row), sought * RANK_ROWS
    # Two spare rows take what nobody reads. Each seeker has two for the words to copy, and to.
    copies = band(lanes, spare_row + 2)
    tags = words(copies, 2 * seekers + MARGIN_ROWS)
    for row in range(0, MARGIN_ROWS, RANK_ROWS):
        for beyond, side in ((row - MARGIN_ROWS, -math.inf), (end + row, math.inf)):
            ranks[beyond + RANK_X], ranks[beyond + RANK_Y], tags[beyond] = side, 0, 0
    for rank in range(sought):
        tags[rank * RANK_ROWS] = rank
    middle, pace = 0.0, sought / seekers
    for rank in range(seekers):
        row = rank * RANK_ROWS
        x, y, first = own[row + RANK_X], own[row + RANK_Y], to_bits(own[row + RANK_BAND])
        west, east = row, row + RANK_ROWS
        if own_row != rank_row:
            # As far through those ranks as through its own, but for where all lanes disagree.
            west = east = int(middle) * RANK_ROWS
            there = ranks[east + RANK_X]
            change = 1 + int(any_lane(there < x)) - int(any_lane(there > x))
            middle = min(middle + change * pace, sought)
        least = _walk_out((ranks, tags, x, y), west, east, end)
        found = where(least[0] | TAG < least[1], least[0] & TAG, sought)
        is_read = (first >= readers[0]) & (first <= readers[len(readers) - 1])
        copies[2 * rank] = from_bits(found * (RANK_ROWS * len(lanes)))
        copies[2 * rank + 1] = from_bits(where(is_read, first + out, spare_row) * len(lanes))
    # In a loop of its own, this does not wait for a walk to end.
    for row in range(0, 2 * seekers, 2):
        for lane in range(len(lanes)):
            source = np.intp(words(copies, row)[lane]) + lane
            to = np.intp(words(copies, row + 1)[lane]) + lane
            words(lanes, 0)[to] = words(ranks, RANK_X)[source]
            words(lanes, 1)[to] = words(ranks, RANK_Y)[source]
