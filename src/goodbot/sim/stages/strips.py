"""Finding the bodies near a ray among hundreds, without testing every one.

In each world, the box around all bodies is cut into `strips` that run along x, and each strip into
`columns` cells. The bodies are sorted by cell. Those near a ray are then a short run in each strip
that it crosses, which the processor tests a vector at a time.

What is sorted is a body's key: one word with its x and y, in ticks of that box, and its place in
`shapes`. The test allows for the rounding to ticks, so it can only list a body too many.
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
from goodbot.sim.stages.maths import clamp, slab
from goodbot.sim.stages.neighbors import append, close

PLACE_BITS, _TICK_BITS = 10, 11
_TICKS = 1 << _TICK_BITS

# The rows of an index.
_LEFT, _BOTTOM, _TICK_X, _TICK_Y = range(4)
_AHEAD, _ASIDE = 4, 7
"""Three rows each: the affine maps from ticks to the rectangle around a ray, which is ±1."""
_CELL, _END_CELL = 10, 11
"""Each lane's word in `firsts`, for the cell at hand and for the one after a run."""
_KEYS = 12
"""Each lane's sorted keys in one run. The rows of `_later_rows` follow."""

_HALF_WORD = 16
"""A batch is a vector of keys. Its word has where that begins in the upper half. The lower has the
lane whose ray it is tested against, and afterwards the set of the keys that passed."""
_USUAL_BATCHES = 3
"""So many are written for every run, since a loop of varying length is often guessed wrong."""


def rows_for(bodies: int, strips: int, columns: int) -> int:
    """How many rows an index takes."""
    return _KEYS + 3 * bodies + strips * (columns + 1) + 1 + _USUAL_BATCHES


@inline
def _later_rows(bodies: int, strips: int, columns: int) -> tuple[Row, Row, Row]:
    """A row for each body's key, `firsts`: a row for where each cell's keys begin, and the batches.

    A batch that is read past the last lane's run finds keys too, and so only real places.
    """
    firsts = _KEYS + 2 * bodies
    return _KEYS + bodies, firsts, firsts + strips * columns + 1


@inline
def _ticks_of(keys: Integers) -> tuple[Integers, Integers]:
    return keys >> (_TICK_BITS + PLACE_BITS), (keys >> PLACE_BITS) & (_TICKS - 1)


@inline
def _part(ticks: Floats, parts: int) -> Integers:
    """Which of so many equal parts of an axis some ticks are in, or are nearest to."""
    return (truncate(clamp(ticks, 0, _TICKS - 1)) * parts) >> _TICK_BITS


@inline
def _note_cell(index: Lanes, row: Row, strip: Integers, column: Integers, columns: int) -> None:
    index[row] = from_bits((strip * columns + column) * len(index))


@inline
def _cell_of(index: Lanes, row: Row, lane: int) -> Any:
    return np.intp(words(index, row)[lane]) + lane


@inline
def _fit_box(lanes: Lanes, index: Lanes, bands: Rows) -> None:
    left = bottom = spread(lanes, math.inf)
    right = top = spread(lanes, -math.inf)
    for first in bands:
        x, y = lanes[first + X], lanes[first + Y]
        left, right = minimum(x, left), maximum(x, right)
        bottom, top = minimum(y, bottom), maximum(y, top)
    index[_LEFT], index[_TICK_X] = left, maximum(right - left, 1e-6) / (_TICKS - 1)
    index[_BOTTOM], index[_TICK_Y] = bottom, maximum(top - bottom, 1e-6) / (_TICKS - 1)


@world_stage
def sort_into_strips(lanes: Lanes, out: Row, strips: int, columns: int, bands: Rows) -> None:
    """Write the index, by a counting sort in each lane."""
    index, cells = band(lanes, out), strips * columns
    unsorted, firsts, _ = _later_rows(len(bands), strips, columns)
    counts = words(index, firsts)
    _fit_box(lanes, index, bands)
    for cell in range(cells + 1):
        index[firsts + cell] = 0
    for place in range(len(bands)):
        body = band(lanes, bands[place])
        x = _part((body[X] - index[_LEFT]) / index[_TICK_X] + 0.5, _TICKS)
        y = _part((body[Y] - index[_BOTTOM]) / index[_TICK_Y] + 0.5, _TICKS)
        index[unsorted + place] = from_bits((x * _TICKS + y) * (1 << PLACE_BITS) + place)
        _note_cell(index, _CELL, _part(y, strips), _part(x, columns), columns)
        for lane in range(len(lanes)):
            counts[_cell_of(index, _CELL, lane)] += 1
    for lane in range(len(lanes)):
        counts[lane] += lane * len(bands)
    for row in range(firsts, firsts + cells):
        index[row + 1] = from_bits(to_bits(index[row]) + to_bits(index[row + 1]))
    # Each cell now has its end. Filling it from there leaves its beginning.
    for row in range(unsorted, unsorted + len(bands)):
        x, y = _ticks_of(to_bits(index[row]))
        _note_cell(index, _CELL, _part(y, strips), _part(x, columns), columns)
        for lane in range(len(lanes)):
            cell = _cell_of(index, _CELL, lane)
            counts[cell] -= 1
            words(index, _KEYS)[counts[cell]] = words(index, row)[lane]


@world_stage
def list_near_ray(
    lanes: Lanes,
    origin: Origin,
    out: Row,
    index_row: Row,
    strips: int,
    columns: int,
    bands: Rows,
    near: float,
) -> None:
    """List the other bodies whose centers are near the ray that has been aimed.

    It goes in passes that have next to no branches. The list is as in `neighbors.py`.
    """
    index = band(lanes, origin + index_row)
    _, firsts, batch_row = _later_rows(len(bands), strips, columns)
    keys, batches = words(index, _KEYS), words(index, batch_row)
    start = lanes[RAY_X] - index[_LEFT], lanes[RAY_Y] - index[_BOTTOM]
    slack = near + 0.51 * (index[_TICK_X] + index[_TICK_Y])
    _frame_ray(lanes, index, start, slack)
    count = _find_batches(lanes, index, start, slack, (strips, columns, firsts), batches)
    if 2 * count > len(bands):
        # Testing every body is then faster.
        close(lanes, out, 0)
        return
    for number in range(count):
        at, lane = _halves(batches[number])
        x, y = _ticks_of(take(lanes, keys, at))
        ahead, aside = _mapped(index, _AHEAD, lane, x, y), _mapped(index, _ASIDE, lane, x, y)
        batches[number] = at << _HALF_WORD | lane_set(maximum(abs(ahead), abs(aside)) < 1)
    end, count = 1, _drop_empty(batches, count)
    while count:
        for number in range(count):
            at, passed = _halves(batches[number])
            place = keys[at + first_lane(passed)] & np.uint32((1 << PLACE_BITS) - 1)
            end = append(lanes, out, end, place, origin + bands[place] != 0)
            batches[number] = at << _HALF_WORD | passed & (passed - 1)
        count = _drop_empty(batches, count)
    close(lanes, out, end)


@inline
def _frame_ray(lanes: Lanes, index: Lanes, start: Any, slack: Floats) -> None:
    """Write the maps to the rectangle that reaches `slack` beyond the ray on every side."""
    (x, y), cos, sin, length = start, lanes[RAY_COS], lanes[RAY_SIN], lanes[RAY_LENGTH]
    # Beside a very long ray, the slack alone would be lost in rounding.
    lengthwise, sideways = 1 / (0.501 * length + slack), 1 / slack
    index[_AHEAD] = index[_TICK_X] * cos * lengthwise
    index[_AHEAD + 1] = index[_TICK_Y] * sin * lengthwise
    index[_AHEAD + 2] = -(x * cos + y * sin + 0.5 * length) * lengthwise
    index[_ASIDE] = -index[_TICK_X] * sin * sideways
    index[_ASIDE + 1] = index[_TICK_Y] * cos * sideways
    index[_ASIDE + 2] = (x * sin - y * cos) * sideways


@inline
def _mapped(index: Lanes, first: Row, lane: int, x: Integers, y: Integers) -> Floats:
    return x * index[first, lane] + (y * index[first + 1, lane] + index[first + 2, lane])


@inline
def _find_batches(
    lanes: Lanes, index: Lanes, start: Any, slack: Floats, grid: Any, batches: Any
) -> int:
    """Write the batches that cover the cells within `slack` of the ray. Returns their count."""
    (x, y), cos, sin, length = start, lanes[RAY_COS], lanes[RAY_SIN], lanes[RAY_LENGTH]
    (strips, columns, first_row), count = grid, 0
    firsts, ticks_a_meter = words(index, first_row), 1 / index[_TICK_X]
    height, rise = index[_TICK_Y] * _TICKS / strips, length * sin
    strip = _part((y + minimum(rise, 0) - slack) / index[_TICK_Y], strips)
    last = _part((y + maximum(rise, 0) + slack) / index[_TICK_Y], strips)
    while any_lane(strip <= last):
        enters, leaves = slab(y - (strip + 0.5) * height, sin, 0.5 * height + slack)
        one, other = x + cos * maximum(enters, 0), x + cos * minimum(leaves, length)
        west = (minimum(one, other) - slack) * ticks_a_meter
        east = (maximum(one, other) + slack) * ticks_a_meter
        _note_cell(index, _CELL, strip, _part(west, columns), columns)
        _note_cell(index, _END_CELL, strip, _part(east, columns) + 1, columns)
        waiting = lane_set((strip <= last) & (east >= 0) & (west < _TICKS))
        while waiting:
            lane, waiting = first_lane(waiting), waiting & (waiting - 1)
            at = np.intp(firsts[_cell_of(index, _CELL, lane)])
            needed = -((at - firsts[_cell_of(index, _END_CELL, lane)]) // len(lanes))
            for number in range(max(needed, _USUAL_BATCHES)):
                batches[count + number] = (at + number * len(lanes)) << _HALF_WORD | lane
            count += needed
        strip += 1
    return count


@inline
def _halves(batch: Any) -> tuple[Any, Any]:
    return np.intp(batch) >> _HALF_WORD, np.intp(batch) & ((1 << _HALF_WORD) - 1)


@inline
def _drop_empty(batches: Any, count: int) -> int:
    """Keep the batches that still have a key to list. Returns their count."""
    kept = 0
    for number in range(count):
        batch = batches[kept] = batches[number]
        kept += _halves(batch)[1] != 0
    return kept
