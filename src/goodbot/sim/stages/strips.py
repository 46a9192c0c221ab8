"""Finding the bodies near a ray among hundreds, without testing every key.

The box of `keys.py` is cut into a few `strips` that run along x, and each strip into `columns`
cells. In each world, the keys are sorted by cell. Those near a ray are then a run in each strip
that it crosses, which the processor tests a batch at a time.
"""

import inspect
from typing import Any

import numpy as np

from goodbot.sim.lanes import (
    Integers,
    Lanes,
    any_lane,
    band,
    first_lane,
    from_bits,
    lane_set,
    maximum,
    minimum,
    put,
    take,
    to_bits,
    truncate,
    words,
)
from goodbot.sim.stage import Origin, Row, Rows, inline, world_stage
from goodbot.sim.stages.keys import (
    BOX_HEIGHT,
    BOX_WIDTH,
    HALF,
    KEYS,
    Ray,
    Test,
    between_ends,
    halves,
    near_line,
    passes,
    ray_in_ticks,
)
from goodbot.sim.stages.maths import clamp, slab
from goodbot.sim.stages.neighbors import append, close

MOST_STRIPS = 4
"""The runs of a ray in all the lanes are then the bits of one number."""

# The rows of an index.
_COLUMNS_A_TICK, _STRIPS_A_TICK = range(2)
_TEST = 2
"""Three rows for the test that keys are put to."""
_ONWARD = 5
"""What the words of the batches of a run are, less that of its first."""
_WEST, _EAST = 6, 6 + MOST_STRIPS
"""A row for each strip: the cell that a run begins with, and the one after its last. A cell is
given as the first word of its row among the `firsts`."""
_SORTED = _EAST + MOST_STRIPS
"""Each lane's sorted keys, one lane after another. The rows of `_later_rows` follow."""

_BATCH = 2
"""Rows of keys in a batch, which `_sift` takes at once. It may reach past its run, or even past the
last key. Its word has where it begins in the upper half, and in the lower the lane of its ray."""


def rows_for(bodies: int, strips: int, columns: int) -> int:
    """How many rows an index takes."""
    _, _, batches, passed = inspect.unwrap(_later_rows)(bodies, strips, columns)
    return 2 * passed - batches


@inline
def _later_rows(bodies: int, strips: int, columns: int) -> tuple[Row, Row, Row, Row]:
    """The first rows of four parts of an index.

    They are each key's place in `shapes`; `firsts`, where each cell's keys begin; the batches; and
    for each batch the set of its keys that have passed.
    """
    firsts = _SORTED + 2 * bodies + _BATCH
    batches = firsts + strips * columns + 1
    return _SORTED + bodies, firsts, batches, batches + bodies // _BATCH + strips + 2


@inline
def _note_cells(index: Lanes, keys: Integers, strips: int, columns: int) -> None:
    """Write the cell of each lane's key in the row `_WEST`."""
    x, y = halves(keys)
    column = truncate(minimum(x * index[_COLUMNS_A_TICK], columns - 1))
    strip = truncate(minimum(y * index[_STRIPS_A_TICK], strips - 1))
    index[_WEST] = from_bits((strip * columns + column) * len(index))


@world_stage
def sort_into_strips(
    lanes: Lanes, key_row: Row, out: Row, strips: int, columns: int, count: int
) -> None:
    """Write the index, by a counting sort in each lane."""
    keys, index = band(lanes, key_row), band(lanes, out)
    place_row, firsts, end, _ = _later_rows(count, strips, columns)
    counts, cells = words(index, firsts), words(index, _WEST)
    index[_COLUMNS_A_TICK] = columns / (keys[BOX_WIDTH] + 1)
    index[_STRIPS_A_TICK] = strips / (keys[BOX_HEIGHT] + 1)
    # A batch that reaches past the last key then finds real places too.
    for row in range(firsts - _BATCH, end):
        index[row] = 0
    for place in range(count):
        _note_cells(index, to_bits(keys[KEYS + place]), strips, columns)
        for lane in range(len(lanes)):
            counts[np.intp(cells[lane]) + lane] += 1
    for lane in range(len(lanes)):
        counts[lane] += lane * count
        words(index, _ONWARD)[lane] = lane * _BATCH * len(lanes) << HALF
    for row in range(firsts + 1, end):
        index[row] = from_bits(to_bits(index[row - 1]) + to_bits(index[row]))
    # Each cell now has its end. Filling it from there leaves its beginning.
    for place in range(count):
        _note_cells(index, to_bits(keys[KEYS + place]), strips, columns)
        for lane in range(len(lanes)):
            cell = np.intp(cells[lane]) + lane
            at = counts[cell] = np.intp(counts[cell]) - 1
            words(index, _SORTED)[at] = words(keys, KEYS + place)[lane]
            words(index, place_row)[at] = place


@world_stage
def list_near_ray(
    lanes: Lanes,
    origin: Origin,
    out: Row,
    key_row: Row,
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
    ray = ray_in_ticks(lanes, band(lanes, origin + key_row), near)
    place_row, firsts, batch_row, set_row = _later_rows(len(bands), strips, columns)
    batches, sets = words(index, batch_row), words(index, set_row)
    runs = _find_runs(index, ray, strips, columns)
    count = _cut_into_batches(index, runs, words(index, firsts), batches)
    count = _sift(index, near_line(ray), batches, sets, count, False)
    # The runs of a ray that is longer than a strip is high end about where it does.
    if any_lane(ray[4] * index[_STRIPS_A_TICK] < 1):
        count = _sift(index, between_ends(ray), batches, sets, count, True)
    end = 1
    # Past that length, testing every body is faster.
    while count and end <= len(bands):
        kept = 0
        for number in range(count):
            batch, passed = np.intp(batches[number]), np.intp(sets[number])
            place = words(index, place_row)[halves(batch)[0] + first_lane(passed)]
            end = append(lanes, out, end, place, origin + bands[place] != 0)
            kept = _keep(batches, sets, kept, batch, passed & passed - 1)
        count = kept
    close(lanes, out, end if end <= len(bands) else 0)


@inline
def _find_runs(index: Lanes, ray: Ray, strips: int, columns: int) -> int:
    """Note the cells that are near a ray. Returns a bit for each run, by strip and lane."""
    x, y, cos, sin, length, slack = ray
    height, runs = 1 / index[_STRIPS_A_TICK], 0
    for strip in range(strips):
        enters, leaves = slab(y - (strip + 0.5) * height, sin, 0.5 * height + slack)
        enters, leaves = maximum(enters, 0), minimum(leaves, length)
        one, other = x + cos * enters, x + cos * leaves
        west = (minimum(one, other) - slack) * index[_COLUMNS_A_TICK]
        east = (maximum(one, other) + slack) * index[_COLUMNS_A_TICK] + 1
        first, after = truncate(clamp(west, 0, columns)), truncate(clamp(east, 0, columns))
        index[_WEST + strip] = from_bits((first + strip * columns) * len(index))
        index[_EAST + strip] = from_bits((after + strip * columns) * len(index))
        runs |= lane_set((enters <= leaves) & (first < after)) << strip * len(index)
    return runs


@inline
def _cut_into_batches(index: Lanes, runs: int, firsts: Any, batches: Any) -> int:
    """Write the batches that cover some runs. Returns their count."""
    count, size, onward = 0, _BATCH * len(index), to_bits(index[_ONWARD])
    while runs:
        run, runs = first_lane(runs), runs & runs - 1
        lane = run % len(index)
        at = np.intp(firsts[np.intp(words(index, _WEST)[run]) + lane])
        end = np.intp(firsts[np.intp(words(index, _EAST)[run]) + lane])
        number, count = count, count + int(end - at + size - 1) // size
        # A row of them at once, since a loop of varying length is often guessed wrong.
        while True:
            put(batches, number, from_bits(onward + (at << HALF | lane)))
            number, at = number + len(index), at + size * len(index)
            if number >= count:
                break
    return count


@inline
def _passing(index: Lanes, at: int, lane: int) -> int:
    """The set of the keys, in a row's worth from `at` on, that pass the test of a lane."""
    own, row = words(index, _TEST), len(index)
    test = own[lane], own[lane + row], own[lane + 2 * row]
    return lane_set(passes(take(index, words(index, _SORTED), at), test))


@inline
def _sift(index: Lanes, test: Test, batches: Any, sets: Any, count: int, is_again: bool) -> int:
    """Test some batches, and keep those in which any key passes. Returns their count."""
    index[_TEST], index[_TEST + 1] = from_bits(test[0]), from_bits(test[1])
    index[_TEST + 2], kept = from_bits(test[2]), 0
    for number in range(count):
        batch = np.intp(batches[number])
        at, lane = halves(batch)
        passed = _passing(index, at, lane) | _passing(index, at + len(index), lane) << len(index)
        if is_again:
            passed &= sets[number]
        kept = _keep(batches, sets, kept, batch, passed)
    return kept


@inline
def _keep(batches: Any, sets: Any, kept: int, batch: Any, passed: Any) -> int:
    """Add a batch to the `kept` ones, unless it has no key left. Returns their new count."""
    batches[kept], sets[kept] = batch, passed
    return kept + (passed != 0)
