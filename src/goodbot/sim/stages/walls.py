"""Finding the walls that matter to a robot, and what collisions and rays share about them.

A segment table has one row a wall: x, y, its vector dx, dy, and 1 / its squared length. Each cell
of a grid has a list of row numbers: `members` from that cell's entry in `firsts` to the next entry.
Few walls make one list, which a whole group tests at once. With many (see `sim/grid.py`), robots
take turns at their own lists. The geometry is the same for both.
"""

from typing import Any

import numpy as np

from goodbot.sim.lanes import Floats, Integers, Lanes, Mask, maximum, sqrt, where
from goodbot.sim.rows import LAST_X, LAST_Y, WALL_AHEAD, WALL_LEFT, X, Y
from goodbot.sim.stage import IntegerTable, Rows, Table, inline
from goodbot.sim.stages.maths import clamp, in_robot_frame

Overlap = tuple[Floats, Floats, Floats]
"""How deep a body is in a wall, and the unit vector toward that wall."""


@inline
def in_grid(frame: Table, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A point's column and row, with fractions. `frame` is a 2 × 3 affine map."""
    return (
        x * frame[0, 0] + y * frame[0, 1] + frame[0, 2],
        x * frame[1, 0] + y * frame[1, 1] + frame[1, 2],
    )


@inline
def list_number(firsts: IntegerTable, column: Integers, row: Integers) -> Integers:
    """The last row of `firsts` is there only to end the list before it."""
    rows, columns = firsts.shape
    return clamp(row, 0, rows - 2) * columns + clamp(column, 0, columns - 1)


@inline
def listed(firsts: IntegerTable, number: int) -> tuple[Any, Any]:
    """Where a list begins and ends in `members`. Unsigned, which saves a test at each index."""
    return np.uint32(firsts.flat[np.uint32(number)]), np.uint32(firsts.flat[np.uint32(number + 1)])


@inline
def wall_at(segments: Table, members: Rows, place: int) -> tuple[float, ...]:
    """The five numbers of the wall at a place in `members`."""
    wall = segments[np.uint32(members[place])]
    return wall[0], wall[1], wall[2], wall[3], wall[4]


@inline
def way_to(wall: Any, from_x: Floats, from_y: Floats) -> tuple[Floats, Floats]:
    """From a point to the nearest point of a wall."""
    x, y, dx, dy, inverse = wall
    x, y = x - from_x, y - from_y
    back = clamp((x * dx + y * dy) * inverse, -1, 0)
    return x - back * dx, y - back * dy


@inline
def overlap_of_disc(x: Floats, y: Floats, radius: float) -> Overlap:
    """From the way to a wall."""
    distance = maximum(sqrt(x * x + y * y), 1e-12)
    return radius - distance, x / distance, y / distance


@inline
def feel(lanes: Lanes, touches: Mask, overlap: Overlap) -> None:
    """Note the wall's direction in some lanes."""
    _, toward_x, toward_y = overlap
    ahead, beside = in_robot_frame(lanes, toward_x, toward_y)
    lanes[WALL_AHEAD] = where(touches, ahead, lanes[WALL_AHEAD])
    lanes[WALL_LEFT] = where(touches, beside, lanes[WALL_LEFT])


@inline
def take_back(lanes: Lanes, is_stuck: Mask, farthest: Floats) -> Mask:
    """Undo the move where it is stuck, or so long that it could have jumped a wall. Says where."""
    dx, dy = lanes[X] - lanes[LAST_X], lanes[Y] - lanes[LAST_Y]
    undone = is_stuck | (dx * dx + dy * dy > farthest * farthest)
    lanes[X] = where(undone, lanes[LAST_X], lanes[X])
    lanes[Y] = where(undone, lanes[LAST_Y], lanes[Y])
    return undone
