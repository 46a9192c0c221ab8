"""Keeping a body out of the walls."""

from typing import Any

from goodbot.sim.lanes import (
    Integers,
    Lanes,
    alone,
    any_lane,
    element,
    gather,
    maximum,
    minimum,
    spread,
    sqrt,
    truncate,
    where,
)
from goodbot.sim.rows import (
    COS,
    LAST_COS,
    LAST_SIN,
    LAST_X,
    LAST_Y,
    RAY_COS,
    RAY_LENGTH,
    RAY_SIN,
    RAY_X,
    RAY_Y,
    SIN,
    WALL_AHEAD,
    WALL_LEFT,
    X,
    Y,
)
from goodbot.sim.stage import IntegerTable, Row, Rows, Table, inline, stage
from goodbot.sim.stages.maths import clamp, in_robot_frame, rotate, sign
from goodbot.sim.stages.walls import (
    Overlap,
    feel,
    in_grid,
    list_number,
    listed,
    overlap_of_disc,
    take_back,
    wall_at,
    way_to,
)


@stage
def slide_in_box(
    lanes: Lanes,
    earlier: Row,
    half_length: float,
    half_width: float,
    left: float,
    bottom: float,
    right: float,
    top: float,
) -> None:
    """Clamp x and y so that the body fits. A disc is a point in a smaller box.

    `earlier` is 1 to keep a contact from an earlier part of this step.
    """
    cos, sin = abs(lanes[COS]), abs(lanes[SIN])
    wide, high = half_length * cos + half_width * sin, half_width * cos + half_length * sin
    x, y = lanes[X], lanes[Y]
    least_x, most_x, least_y, most_y = left + wide, right - wide, bottom + high, top - high
    lanes[X], lanes[Y] = clamp(x, least_x, most_x), clamp(y, least_y, most_y)
    # Any push at all counts in full, so that a corner is felt on its diagonal.
    wall_x, wall_y = (x > most_x) - (x < least_x), (y > most_y) - (y < least_y)
    ahead, beside = in_robot_frame(lanes, wall_x, wall_y)
    lanes[WALL_AHEAD] = ahead + lanes[earlier] * lanes[WALL_AHEAD]
    lanes[WALL_LEFT] = beside + lanes[earlier] * lanes[WALL_LEFT]


@inline
def _disc_overlap(
    lanes: Lanes, segments: Table, members: Rows, span: tuple[int, int], radius: float
) -> Overlap:
    """That with the nearest wall."""
    nearest, toward_x, toward_y = spread(lanes, 1e30), spread(lanes, 1e15), spread(lanes, 0)
    for place in range(*span):
        x, y = way_to(wall_at(segments, members, place), lanes[X], lanes[Y])
        nearer = x * x + y * y < nearest
        nearest = minimum(x * x + y * y, nearest)
        toward_x, toward_y = where(nearer, x, toward_x), where(nearer, y, toward_y)
    return overlap_of_disc(toward_x, toward_y, radius)


@inline
def _rectangle_overlap(
    lanes: Lanes,
    segments: Table,
    members: Rows,
    span: tuple[int, int],
    half_length: float,
    half_width: float,
) -> Overlap:
    """By the three axes that can separate a rectangle from a segment.

    Those are across the segment, and the body's own two. The segments that it overlaps may be
    pieces of one wall, so each way out has to clear them all, and the shortest is taken.
    """
    zero = spread(lanes, 0)
    across, normal_x, normal_y = zero, zero, zero
    front, side = zero, zero
    for place in range(*span):
        x, y, dx, dy, inverse = wall_at(segments, members, place)
        dx, dy = in_robot_frame(lanes, dx, dy)
        x, y = in_robot_frame(lanes, x - lanes[X], y - lanes[Y])
        x, y = x + 0.5 * dx, y + 0.5 * dy
        lengthwise = half_length + 0.5 * abs(dx) - abs(x)
        sideways = half_width + 0.5 * abs(dy) - abs(y)
        if not any_lane(minimum(lengthwise, sideways) > 0):
            continue
        scale = sqrt(spread(lanes, inverse))
        axis_x, axis_y = -dy * scale, dx * scale
        offset = x * axis_x + y * axis_y
        depth = half_length * abs(axis_x) + half_width * abs(axis_y) - abs(offset)
        overlaps = minimum(minimum(lengthwise, sideways), depth) > 0
        deeper = overlaps & (depth > across)
        across = where(deeper, depth, across)
        normal_x = where(deeper, axis_x * sign(offset), normal_x)
        normal_y = where(deeper, axis_y * sign(offset), normal_y)
        # These two are negative for a wall behind the body, or on its right.
        front = where(overlaps & (lengthwise > abs(front)), lengthwise * sign(x), front)
        side = where(overlaps & (sideways > abs(side)), sideways * sign(y), side)
    depth = minimum(across, minimum(abs(front), abs(side)))
    ahead = where(across == depth, normal_x, where(abs(front) == depth, sign(front), 0))
    left = where(across == depth, normal_y, where(abs(front) == depth, 0, sign(side)))
    toward_x, toward_y = rotate(ahead, left, lanes[COS], lanes[SIN])
    return depth, toward_x, toward_y


@inline
def _lists_at(lanes: Lanes, firsts: IntegerTable, frame: Table) -> Integers:
    column, row = in_grid(frame, lanes[X], lanes[Y])
    return list_number(firsts, truncate(column), truncate(row))


@stage
def collide(
    lanes: Lanes,
    earlier: Row,
    wanted: Row,
    segments: Table,
    members: Rows,
    firsts: IntegerTable,
    frame: Table,
    radius: float,
    half_length: float,
    half_width: float,
    pushes: int,
    margin: float,
    farthest: float,
) -> None:
    """Push the body out of walls up to `pushes` times, and undo a move that still does not fit.

    It is left `margin` clear. A move of over `farthest` meters could have jumped a wall.
    `earlier` is 1 to keep a contact from an earlier part of this step. Only the lanes where
    `wanted` is 1 are pushed.
    """
    lanes[WALL_AHEAD] *= lanes[earlier]
    lanes[WALL_LEFT] *= lanes[earlier]
    walls, body = (segments, members, firsts, frame), (radius, half_length, half_width)
    if firsts.size == 2 and len(lanes) > 1:
        _push_out(lanes, wanted, walls, body, pushes, margin, farthest)
        return
    # Looking up every list before using any lets the processor fetch them all at once.
    numbers = _lists_at(lanes, firsts, frame)
    lengths = gather(firsts, numbers + 1) - gather(firsts, numbers)
    for lane in range(len(lanes)):
        if element(lengths, lane):
            _push_out(alone(lanes, lane), wanted, walls, body, pushes, margin, farthest)


@inline
def _push_out(
    lanes: Lanes, wanted: Row, walls: Any, body: Any, pushes: int, margin: float, farthest: float
) -> None:
    """For lanes that share a list."""
    (segments, members, firsts, frame), (radius, half_length, half_width) = walls, body
    blocked = lanes[wanted] > 0
    for push in range(pushes + 1):
        span = listed(firsts, element(_lists_at(lanes, firsts, frame), 0) if len(lanes) == 1 else 0)
        if radius > 0:
            overlap = _disc_overlap(lanes, segments, members, span, radius)
        else:
            overlap = _rectangle_overlap(lanes, segments, members, span, half_length, half_width)
        depth, toward_x, toward_y = overlap
        blocked &= depth > 0
        if push == 0:
            feel(lanes, blocked, overlap)
        if not any_lane(blocked):
            break
        lanes[X] -= where(blocked, (depth + margin) * toward_x, 0)
        lanes[Y] -= where(blocked, (depth + margin) * toward_y, 0)
    blocked = take_back(lanes, blocked, farthest)
    if radius == 0:
        lanes[COS] = where(blocked, lanes[LAST_COS], lanes[COS])
        lanes[SIN] = where(blocked, lanes[LAST_SIN], lanes[SIN])


@stage
def aim_along_move(lanes: Lanes) -> None:
    """Set up a ray whose length of 1 is the move that was just made."""
    lanes[RAY_X], lanes[RAY_Y], lanes[RAY_LENGTH] = lanes[LAST_X], lanes[LAST_Y], 1.0
    lanes[RAY_COS], lanes[RAY_SIN] = lanes[X] - lanes[LAST_X], lanes[Y] - lanes[LAST_Y]


@stage
def undo_crossing(lanes: Lanes) -> None:
    """Take back the move where that ray met something, which the robot feels in its way."""
    crossed = lanes[RAY_LENGTH] < 1
    ahead, beside = in_robot_frame(lanes, lanes[RAY_COS], lanes[RAY_SIN])
    scale = 1 / maximum(sqrt(ahead * ahead + beside * beside), 1e-12)
    lanes[WALL_AHEAD] = where(crossed, ahead * scale, lanes[WALL_AHEAD])
    lanes[WALL_LEFT] = where(crossed, beside * scale, lanes[WALL_LEFT])
    lanes[X] = where(crossed, lanes[LAST_X], lanes[X])
    lanes[Y] = where(crossed, lanes[LAST_Y], lanes[Y])
