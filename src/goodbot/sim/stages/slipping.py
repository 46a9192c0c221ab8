"""A body's slip over the floor, which contacts add to and the floor takes away.

Its velocity is what its wheels give it (DRIVE) plus that slip (SLIP).
"""

import math
from typing import Any

import numpy as np

from goodbot.sim.lanes import (
    Floats,
    Lanes,
    Mask,
    any_lane,
    from_bits,
    maximum,
    minimum,
    sqrt,
    to_bits,
    truncate,
    where,
)
from goodbot.sim.rows import (
    COS,
    DRIVE_TURN,
    DRIVE_X,
    DRIVE_Y,
    EARLIER_X,
    SIN,
    SLIP_TURN,
    SLIP_X,
    SLIP_Y,
    TOUCH_X,
    TOUCHES,
    X,
    Y,
)
from goodbot.sim.stage import Row, Table, inline, world_stage
from goodbot.sim.stages.floor import Twist, expect, hold, let_go, plus
from goodbot.sim.stages.maths import clamp, cos_sin, in_robot_frame, rotate
from goodbot.sim.stages.shapes import (
    GYRATION_RADIUS,
)

DEGREE = math.pi / 180
_SAME_DIRECTION = math.cos(10 * DEGREE)
_FADED = 1e-5
"""The m/s at which a slip stops, before it becomes denormal."""
_LARGEST_TURN = 0.7
"""Radians in one nudge, within which `cos_sin` is exact enough."""


@inline
def nudge(body: Lanes, x: Floats, y: Floats, radians: Floats) -> None:
    """Move a body a little, and turn it."""
    body[X] += x
    body[Y] += y
    cos, sin = cos_sin(clamp(radians, -_LARGEST_TURN, _LARGEST_TURN))
    body[COS], body[SIN] = rotate(body[COS], body[SIN], cos, sin)


@inline
def twist_at(body: Lanes, first: Row) -> Twist:
    """The velocity in three rows, in the body's own frame."""
    ahead, left = in_robot_frame(body, body[first], body[first + 1])
    return ahead, left, body[first + 2]


@inline
def add_slip(body: Lanes, change: Twist) -> None:
    """Add a change that is given in the body's own frame."""
    x, y = rotate(change[0], change[1], body[COS], body[SIN])
    body[SLIP_X] += x
    body[SLIP_Y] += y
    body[SLIP_TURN] += change[2]


@inline
def turn_back(
    body: Lanes, x: Floats, y: Floats, bounce: float, lever: Floats, swing: float
) -> None:
    """Take away the slip along a unit vector, or with some bounce reverse it.

    With some `swing` it is that of the point of contact, whose turning moment is `lever`.
    """
    closing = body[SLIP_X] * x + body[SLIP_Y] * y
    if swing > 0:
        closing = (closing + body[SLIP_TURN] * lever) / (1 + swing * lever * lever)
    closing = maximum(closing, 0)
    closing += closing * bounce
    if swing > 0:
        body[SLIP_TURN] -= closing * lever * swing
    body[SLIP_X] -= closing * x
    body[SLIP_Y] -= closing * y


@inline
def note_mark(body: Lanes, mask: Mask, mark: float) -> None:
    """Note that it met something of a mark."""
    bit = truncate(where(mask, 1 << np.int32(mark), 0))
    body[TOUCHES] = from_bits(to_bits(body[TOUCHES]) | bit)


@inline
def note_touch(body: Lanes, mask: Mask, mark: float, x: Floats, y: Floats, out: Row) -> None:
    """The same, with its direction."""
    note_mark(body, mask, mark)
    body[out], body[out + 1] = where(mask, x, body[out]), where(mask, y, body[out + 1])


@inline
def note_body(body: Lanes, mask: Mask, mark: float, x: Floats, y: Floats) -> None:
    """Note that it met a body. One that it met in another direction becomes the earlier one."""
    is_another = mask & (x * body[TOUCH_X] + y * body[TOUCH_X + 1] < _SAME_DIRECTION)
    for part in range(2):
        body[EARLIER_X + part] = where(is_another, body[TOUCH_X + part], body[EARLIER_X + part])
    note_touch(body, mask, mark, x, y, TOUCH_X)


@inline
def _squared_speed(slip: Any, shape: Any) -> Floats:
    rim = slip[2] * shape[GYRATION_RADIUS]
    return slip[0] * slip[0] + slip[1] * slip[1] + rim * rim


@world_stage
def coast(lanes: Lanes, motion: Row, shape: Table, seconds: float, fastest: float) -> None:
    """After `move`: note the drive, and go on by the slip that the floor leaves."""
    drive = lanes[motion] * lanes[COS], lanes[motion] * lanes[SIN], lanes[motion + 1] * DEGREE
    gain = drive[0] - lanes[DRIVE_X], drive[1] - lanes[DRIVE_Y], drive[2] - lanes[DRIVE_TURN]
    lanes[DRIVE_X], lanes[DRIVE_Y], lanes[DRIVE_TURN] = drive
    let_go(lanes, shape[0])
    slip = lanes[SLIP_X], lanes[SLIP_Y], lanes[SLIP_TURN]
    slips = _squared_speed(slip, shape[0]) > _FADED**2
    lanes[SLIP_X] = lanes[SLIP_Y] = lanes[SLIP_TURN] = 0.0
    if any_lane(slips):
        # A robot that slips gains nothing from a new drive but what the floor then gives it.
        slip = plus(slip, gain, -1)
        # No slip may jump a body.
        share = where(slips, minimum(fastest / sqrt(_squared_speed(slip, shape[0])), 1), 0)
        lanes[SLIP_X], lanes[SLIP_Y] = slip[0] * share, slip[1] * share
        lanes[SLIP_TURN] = slip[2] * share
        ahead = in_robot_frame(lanes, gain[0], gain[1])[0]
        expect(lanes, shape[0], where(slips, ahead, 0), where(slips, gain[2], 0))
        add_slip(lanes, hold(lanes, shape[0], twist_at(lanes, SLIP_X), slips))
        nudge(lanes, lanes[SLIP_X] * seconds, lanes[SLIP_Y] * seconds, lanes[SLIP_TURN] * seconds)
