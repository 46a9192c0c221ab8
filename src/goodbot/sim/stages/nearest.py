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
    first_lane,
    from_bits,
    maximum,
    minimum,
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
MARGIN_ROWS = _STRIDE + RANK_ROWS
"""Those that it may read before the first rank and after the last."""
_PARTY = 32
"""Seekers that take turns to stride. The end of one walk by itself is often guessed wrong."""

TAG = 1023
"""The last bits of a squared distance are given up for the number of the body's rank, so that a
minimum carries that along."""

_LEAST, _NEXT, _HEIGHT = range(3)
"""A seeker's spare rows: the least of its tagged squares so far, and the next."""
_SOURCE, _TARGET = _LEAST, _NEXT
"""After its walk, they have the word of the x that it has found, and the word to copy that to."""
_UNREAD_ROWS = 2
"""The first spare rows take the x and y that nobody reads."""

Least = tuple[Integers, Integers]
Walk = tuple[Lanes, Any, Floats, Floats]
"""The ranks, the tag for the first row of each, and the x and y that it is from."""


def rows_for(seekers: int, sought: int) -> int:
    """How many spare rows `walk_to_nearest` takes."""
    return _UNREAD_ROWS + _HEIGHT * seekers + _PARTY + RANK_ROWS * sought + 2 * MARGIN_ROWS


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
    notes, is_among = band(lanes, spare_row + _UNREAD_ROWS), own_row == rank_row
    starts = words(notes, _HEIGHT * seekers)
    tags = words(notes, _HEIGHT * seekers + _PARTY + MARGIN_ROWS)
    _number_ranks(ranks, tags, sought)
    middle, pace, last = 0.0, sought / seekers, readers[len(readers) - 1]
    for first in range(0, seekers, _PARTY):
        party, onward = min(seekers - first, _PARTY), 0
        walking = (1 << party) - 1
        while walking:
            turns, walking = walking, 0
            while turns:
                turn, turns = first_lane(turns), turns & turns - 1
                rank = first + turn
                seeker, note = band(own, rank * RANK_ROWS), band(notes, rank * _HEIGHT)
                walk = ranks, tags, seeker[RANK_X], seeker[RANK_Y]
                if not onward:
                    if first:
                        # Copying takes other parts of the processor than a stride does.
                        _deliver(lanes, ranks, band(note, -_PARTY * _HEIGHT))
                    note[_LEAST] = note[_NEXT] = 1e38
                    starts[turn] = (rank if is_among else int(middle)) * RANK_ROWS
                    if not is_among:
                        middle = min(middle + _paces(walk, starts[turn]) * pace, sought)
                start: Any = np.intp(starts[turn])
                west, east = start - onward, start + is_among * RANK_ROWS + onward
                walking |= _stride(walk, max(west, 0), min(east, end), note) << turn
            onward += _STRIDE
        for rank in range(first, first + party):
            note, its = band(notes, rank * _HEIGHT), to_bits(own[rank * RANK_ROWS + RANK_BAND])
            least, is_read = to_bits(note[_LEAST]), (its >= readers[0]) & (its <= last)
            found = where(least | TAG < to_bits(note[_NEXT]), least & TAG, sought)
            note[_SOURCE] = from_bits(found * (RANK_ROWS * len(lanes)))
            note[_TARGET] = from_bits(where(is_read, its + out, spare_row) * len(lanes))
    for rank in range(max(seekers - _PARTY, 0), seekers):
        _deliver(lanes, ranks, band(notes, rank * _HEIGHT))


@inline
def _number_ranks(ranks: Lanes, tags: Any, count: int) -> None:
    """Write the tags, and fill the margins with bodies that are infinitely far."""
    for row in range(0, MARGIN_ROWS, RANK_ROWS):
        for beyond, side in ((row - MARGIN_ROWS, -math.inf), (count * RANK_ROWS + row, math.inf)):
            ranks[beyond + RANK_X], ranks[beyond + RANK_Y], tags[beyond] = side, 0, 0
    for rank in range(count):
        tags[rank * RANK_ROWS] = rank


@inline
def _paces(walk: Walk, start: Row) -> int:
    """How far on the next seeker starts: 1, but 0 or 2 if this one's start is off in every lane."""
    ranks, _, x, _ = walk
    there = ranks[start + RANK_X]
    return 1 + int(any_lane(there < x)) - int(any_lane(there > x))


@inline
def _stride(walk: Walk, west: Row, east: Row, note: Lanes) -> bool:
    """Test some ranks before the row `west`, and from `east` on. Returns whether to go farther."""
    (ranks, _, x, _), least = walk, (to_bits(note[_LEAST]), to_bits(note[_NEXT]))
    for row in range(0, _STRIDE, 2 * RANK_ROWS):
        least = _with_two(walk, west - _STRIDE + row, _with_two(walk, east + row, least))
    note[_LEAST], note[_NEXT] = from_bits(least[0]), from_bits(least[1])
    west, east = west - _STRIDE - RANK_ROWS, east + _STRIDE
    gap = minimum(ranks[east + RANK_X] - x, x - ranks[west + RANK_X])
    return any_lane(gap * abs(gap) <= from_bits(least[0] | TAG))


@inline
def _with_two(walk: Walk, row: Row, least: Least) -> Least:
    one, other = _tagged(walk, row), _tagged(walk, row + RANK_ROWS)
    low, high = minimum(one, other), maximum(one, other)
    return minimum(low, least[0]), minimum(minimum(maximum(low, least[0]), high), least[1])


@inline
def _tagged(walk: Walk, row: Row) -> Integers:
    ranks, tags, x, y = walk
    dx, dy = ranks[row + RANK_X] - x, ranks[row + RANK_Y] - y
    return to_bits(dx * dx + dy * dy) & ~TAG | tags[row]


@inline
def _deliver(lanes: Lanes, ranks: Lanes, note: Lanes) -> None:
    for lane in range(len(lanes)):
        source = np.intp(words(note, _SOURCE)[lane]) + lane
        target = np.intp(words(note, _TARGET)[lane]) + lane
        words(lanes, 0)[target] = words(ranks, RANK_X)[source]
        words(lanes, 1)[target] = words(ranks, RANK_Y)[source]
