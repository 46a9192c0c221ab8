"""Shortening the ray that has been aimed to the first wall that it meets."""

import math

import numpy as np

from goodbot.sim.lanes import (
    Floats,
    Integers,
    Lanes,
    alone,
    any_lane,
    element,
    gather,
    maximum,
    minimum,
    spread,
    truncate,
    where,
)
from goodbot.sim.rows import RAY_COS, RAY_LENGTH, RAY_SIN, RAY_X, RAY_Y
from goodbot.sim.stage import IntegerTable, Picture, Rows, Table, inline, stage
from goodbot.sim.stages.maths import clamp
from goodbot.sim.stages.walls import in_grid, list_number, listed, wall_at

SOLID, CROSSED = 0, 255
"""A cell of a clearance picture is solid, or crossed by a thin wall, or else holds the side of the
largest empty square that has it as the lower left cell."""

TILE_BITS = 3
TILE = 1 << TILE_BITS
"""The picture is stored as tiles this many cells wide, each one cache line. Open space and solid
space share a few tiles, so that even a large map stays in the processor's cache."""


@inline
def _shorten(lanes: Lanes, segments: Table, members: Rows, span: tuple[int, int]) -> None:
    cos, sin, length = lanes[RAY_COS], lanes[RAY_SIN], lanes[RAY_LENGTH]
    for place in range(*span):
        x, y, dx, dy, _ = wall_at(segments, members, place)
        x, y = x - lanes[RAY_X], y - lanes[RAY_Y]
        inverse = 1 / (cos * dy - sin * dx)
        distance, along = (x * dy - y * dx) * inverse, (x * sin - y * cos) * inverse
        # Ahead of the origin, and between the wall's ends.
        meets = minimum(along - along * along, distance) >= 0
        length = minimum(where(meets, distance, math.inf), length)
    lanes[RAY_LENGTH] = length


@stage
def cast_at_segments(lanes: Lanes, segments: Table, members: Rows, firsts: IntegerTable) -> None:
    """For walls that make one list."""
    _shorten(lanes, segments, members, listed(firsts, 0))


_OnAxis = tuple[Floats, Floats]
"""A ray's start and slope on one axis."""


@inline
def _shortened_on_axis(
    walls: Table, across: _OnAxis, beside: _OnAxis, length: Floats, same_bits: int
) -> Floats:
    (start, slope), (aside, drift) = across, beside
    inverse = 1 / slope
    for wall in walls:
        if same_bits:
            distance = (wall[0] - start) * wall[3] * (1 / (slope * wall[3]))
        else:
            distance = (wall[0] - start) * inverse
        along = aside + distance * drift
        meets = minimum(minimum(along - wall[1], wall[2] - along), distance) >= 0
        length = minimum(where(meets, distance, math.inf), length)
    return length


@stage
def cast_at_aligned(lanes: Lanes, across_x: Table, across_y: Table, same_bits: int) -> None:
    """For walls along the axes. See `geometry.Aligned`.

    They share one division, unless they are to give the `same_bits` as `cast_at_segments`.
    """
    x, y = (lanes[RAY_X], lanes[RAY_COS]), (lanes[RAY_Y], lanes[RAY_SIN])
    length = _shortened_on_axis(across_x, x, y, lanes[RAY_LENGTH], same_bits)
    lanes[RAY_LENGTH] = _shortened_on_axis(across_y, y, x, length, same_bits)


@inline
def _forward(start: Floats, slope: Floats, cells: int) -> tuple[Floats, Floats]:
    """A ray's start and slope on one axis, mirrored if need be so that it goes up the axis."""
    start = clamp(start, 0.5, cells - 0.5)
    return where(slope < 0, cells - start, start), maximum(abs(slope), 1e-20)


@inline
def _clearance(
    mosaic: IntegerTable, tiles: Picture, first: Integers, column: Integers, row: Integers
) -> Integers:
    tile = gather(mosaic, (row >> TILE_BITS) * mosaic.shape[1] + ((column >> TILE_BITS) + first))
    return gather(tiles, tile * (TILE * TILE) + ((row & TILE - 1) * TILE + (column & TILE - 1)))


@stage
def cast_through_grid(
    lanes: Lanes,
    segments: Table,
    members: Rows,
    firsts: IntegerTable,
    frame: Table,
    mosaic: IntegerTable,
    tiles: Picture,
    shift: int,
    thin: int,
) -> None:
    """Jump from each cell across the empty square ahead of it, up to a solid cell.

    `mosaic` numbers the `tiles` of four pictures with solid borders: as it is, mirrored in x, in y,
    and in both. Each ray takes the one in which it goes up and to the right. It leaves a square by
    one side only, so it cannot slip between two cells that meet at a corner. A list of thin walls
    covers 2^`shift` cells each way, and has the `thin` first walls of the table before any other.
    """
    rows, columns = len(mosaic) // 4 * TILE, mosaic.shape[1] * TILE
    x, y = in_grid(frame, lanes[RAY_X], lanes[RAY_Y])
    slope_x = lanes[RAY_COS] * frame[0, 0] + lanes[RAY_SIN] * frame[0, 1]
    slope_y = lanes[RAY_COS] * frame[1, 0] + lanes[RAY_SIN] * frame[1, 1]
    x, dx = _forward(x, slope_x, columns)
    y, dy = _forward(y, slope_y, rows)
    picture = truncate(where(slope_x < 0, 1, 0) + where(slope_y < 0, 2, 0)) * (mosaic.size // 4)
    meters_x, meters_y = 1 / dx, 1 / dy
    across, up, gone = truncate(x), truncate(y), spread(lanes, 0)
    while any_lane(gone < lanes[RAY_LENGTH]):
        room = _clearance(mosaic, tiles, picture, across, up)
        # The side of the square to cross, which is 0 for a ray that has ended.
        side = where(gone < lanes[RAY_LENGTH], room, 0)
        if not any_lane(side > 0):
            break
        lanes[RAY_LENGTH] = where(side > 0, lanes[RAY_LENGTH], minimum(gone, lanes[RAY_LENGTH]))
        if any_lane(side == CROSSED):
            column = where(slope_x < 0, columns - 1 - across, across) >> shift
            row = where(slope_y < 0, rows - 1 - up, up) >> shift
            numbers = where(side == CROSSED, list_number(firsts, column, row), -1)
            for lane in range(len(lanes)):
                number = element(numbers, lane)
                if number >= 0:
                    first, end = listed(firsts, number)
                    while end > first and members[end - np.uint32(1)] >= thin:
                        end = np.uint32(end - 1)
                    _shorten(alone(lanes, lane), segments, members, (first, end))
            side = where(side == CROSSED, 1, side)
        to_side, to_top = (across + side - x) * meters_x, (up + side - y) * meters_y
        gone = maximum(minimum(to_side, to_top), gone)
        next_across = minimum(truncate(x + gone * dx), across + side - 1)
        next_up = minimum(truncate(y + gone * dy), up + side - 1)
        across = where(to_side < to_top, across + side, maximum(next_across, across))
        up = where(to_side < to_top, maximum(next_up, up), up + side)
    lanes[RAY_LENGTH] = minimum(gone, lanes[RAY_LENGTH])
