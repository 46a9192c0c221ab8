"""Sliding a disc along the few walls that it can reach, without going through all of them again.

Each lane keeps its own copy of those walls for several parts of a step. In one part, each is taken
for its tangent, which it lies wholly behind, so a push needs no new distances. The work is cut into
short stages because the processor then overlaps that of several groups.
"""

import math
from typing import Any

from goodbot.sim.lanes import Floats, Lanes, Mask, maximum, spread, where
from goodbot.sim.rows import LAST_X, LAST_Y, WALL_AHEAD, WALL_LEFT, X, Y
from goodbot.sim.stage import Row, Table, inline, stage
from goodbot.sim.stages.walls import Overlap, feel, overlap_of_disc, take_back, way_to

KEPT = 3
"""The most walls that a lane keeps."""

_WALL_ROWS = 8
"""A kept wall's five numbers, and then the disc's overlap with it."""
_OVERLAP = 5
IS_CROWDED = KEPT * _WALL_ROWS
"""The row that is 1 where the walls were too many to keep. `collisions.collide` then takes over."""
ROWS = IS_CROWDED + 1


@inline
def _either(mask: Mask, yes: Any, no: Any) -> Any:
    """`where` for the five numbers of a wall."""
    x, y = where(mask, yes[0], no[0]), where(mask, yes[1], no[1])
    dx, dy = where(mask, yes[2], no[2]), where(mask, yes[3], no[3])
    return x, y, dx, dy, where(mask, yes[4], no[4])


@stage
def keep_near(lanes: Lanes, kept: Row, segments: Table, reach: float) -> None:
    """Keep the walls within reach of where the move began."""
    count = spread(lanes, 0)
    first = second = third = spread(lanes, 1e15), count, count, count, count
    for line in segments:
        wall = line[0], line[1], line[2], line[3], line[4]
        x, y = way_to(wall, lanes[LAST_X], lanes[LAST_Y])
        is_near = x * x + y * y < reach * reach
        third, second = _either(is_near, second, third), _either(is_near, first, second)
        first, count = _either(is_near, wall, first), where(is_near, count + 1, count)
    _store(lanes, kept, first)
    _store(lanes, kept + _WALL_ROWS, second)
    _store(lanes, kept + 2 * _WALL_ROWS, third)
    lanes[kept + IS_CROWDED] = count > KEPT


@inline
def _store(lanes: Lanes, row: Row, wall: Any) -> None:
    lanes[row], lanes[row + 1], lanes[row + 2], lanes[row + 3], lanes[row + 4] = wall


@stage
def overlap_kept(lanes: Lanes, kept: Row, radius: float) -> None:
    """Work out the disc's overlap with each kept wall."""
    for row in range(kept, kept + IS_CROWDED, _WALL_ROWS):
        wall = lanes[row], lanes[row + 1], lanes[row + 2], lanes[row + 3], lanes[row + 4]
        x, y = way_to(wall, lanes[X], lanes[Y])
        out = row + _OVERLAP
        lanes[out], lanes[out + 1], lanes[out + 2] = overlap_of_disc(x, y, radius)


@inline
def _overlap(lanes: Lanes, kept: Row, number: int) -> Overlap:
    row = kept + number * _WALL_ROWS + _OVERLAP
    return lanes[row], lanes[row + 1], lanes[row + 2]


@inline
def _deeper(one: Overlap, other: Overlap) -> Overlap:
    is_one = one[0] > other[0]
    x, y = where(is_one, one[1], other[1]), where(is_one, one[2], other[2])
    return maximum(one[0], other[0]), x, y


@inline
def _after_push(overlap: Overlap, dx: Floats, dy: Floats) -> Overlap:
    depth, x, y = overlap
    return depth - dx * x - dy * y, x, y


@stage
def slide_along_kept(
    lanes: Lanes, earlier: Row, kept: Row, pushes: int, margin: float, farthest: float
) -> None:
    """`collisions.collide`, for the kept walls."""
    lanes[WALL_AHEAD] *= lanes[earlier]
    lanes[WALL_LEFT] *= lanes[earlier]
    a, b, c = _overlap(lanes, kept, 0), _overlap(lanes, kept, 1), _overlap(lanes, kept, 2)
    deepest, x, y = _deeper(a, _deeper(b, c)), lanes[X], lanes[Y]
    is_kept = lanes[kept + IS_CROWDED] == 0
    feel(lanes, is_kept & (deepest[0] > 0), deepest)
    for _ in range(pushes):
        meters = where(is_kept & (deepest[0] > 0), deepest[0] + margin, 0)
        dx, dy = meters * deepest[1], meters * deepest[2]
        a, b, c = _after_push(a, dx, dy), _after_push(b, dx, dy), _after_push(c, dx, dy)
        deepest, x, y = _deeper(a, _deeper(b, c)), x - dx, y - dy
    lanes[X], lanes[Y] = x, y
    take_back(lanes, is_kept & (deepest[0] > 0), where(is_kept, farthest, math.inf))
