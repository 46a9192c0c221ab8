"""Bodies that push each other, by mass and grip.

A body's velocity is what its wheels give it (DRIVE) plus its slip over the floor (SLIP). A contact
adds slip, by an impulse as in a collision, and the floor takes it away, up to the body's grip.
Overlap is taken out of the positions alone, so that it never turns into speed.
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
    element,
    from_bits,
    maximum,
    minimum,
    spread,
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
    KEY,
    LAST_X,
    SIN,
    SLIP_TURN,
    SLIP_X,
    SLIP_Y,
    STARTED,
    TOUCH_X,
    TOUCH_Y,
    TOUCHES,
    WALL_AHEAD,
    WALL_LEFT,
    WALL_X,
    WALL_Y,
    X,
    Y,
)
from goodbot.sim.stage import Row, Rows, Table, inline, world_stage
from goodbot.sim.stages.floor import Twist, dot, expect, hold, let_go, plus
from goodbot.sim.stages.maths import clamp, cos_sin, in_robot_frame, rotate
from goodbot.sim.stages.pairs import pair_at
from goodbot.sim.stages.sensors import in_slice
from goodbot.sim.stages.shapes import (
    BOUNCE,
    GYRATION_RADIUS,
    HALF_LENGTH,
    HALF_WIDTH,
    INVERSE_MASS,
    MARK,
    OUTER_RADIUS,
    RADIUS,
    SWING,
    WALL_MARK,
    WALL_SWING,
    YIELD,
    Contact,
    overlap,
)

FIRST_PUSH, PUSH, LAST_PUSH, MAKE_WAY, TAKE_BACK = range(5)
"""What `meet` does about an overlap, from the first remedy to the last. After a push the floor
pulls the bodies back into each other, so the last push leaves the floor out. Where two discs touch
hardly changes with a push, so their first is a whole series, which is all that most pairs need."""
_SERIES = 4
"""The pushes in that series, with the floor's answer between them."""

RUBBING = 0.3
"""The coefficient of friction between two bodies."""
_PINNED = 1e-4
"""How readily a body makes way when there is a wall behind it."""
_FLAT = 0.05
"""Radians within which a box meets a wall with its side rather than with a corner."""
_FADED = 1e-5
"""The m/s at which a slip stops, before it becomes denormal."""
_RADIAN = math.pi / 180
_LARGEST_TURN = 0.7
"""Radians in one nudge, within which `cos_sin` is exact enough."""


@inline
def _nudge(body: Lanes, x: Floats, y: Floats, radians: Floats) -> None:
    body[X] += x
    body[Y] += y
    cos, sin = cos_sin(clamp(radians, -_LARGEST_TURN, _LARGEST_TURN))
    body[COS], body[SIN] = rotate(body[COS], body[SIN], cos, sin)


@inline
def _twist(body: Lanes, first: Row) -> Twist:
    """The velocity in three rows, in the body's own frame."""
    ahead, left = in_robot_frame(body, body[first], body[first + 1])
    return ahead, left, body[first + 2]


@inline
def _add_slip(body: Lanes, change: Twist) -> None:
    x, y = rotate(change[0], change[1], body[COS], body[SIN])
    body[SLIP_X] += x
    body[SLIP_Y] += y
    body[SLIP_TURN] += change[2]


@world_stage
def coast(lanes: Lanes, motion: Row, shape: Table, seconds: float, fastest: float) -> None:
    """After `move`: note the drive, and go on by the slip that the floor leaves."""
    drive = lanes[motion] * lanes[COS], lanes[motion] * lanes[SIN], lanes[motion + 1] * _RADIAN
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
        _add_slip(lanes, hold(lanes, shape[0], _twist(lanes, SLIP_X), slips))
        _nudge(lanes, lanes[SLIP_X] * seconds, lanes[SLIP_Y] * seconds, lanes[SLIP_TURN] * seconds)


@inline
def _squared_speed(slip: Any, shape: Any) -> Floats:
    rim = slip[2] * shape[GYRATION_RADIUS]
    return slip[0] * slip[0] + slip[1] * slip[1] + rim * rim


@inline
def _touch(body: Lanes, mask: Mask, mark: float, x: Floats, y: Floats, out: Row = TOUCH_X) -> None:
    bit = truncate(where(mask, 1 << np.int32(mark), 0))
    body[TOUCHES] = from_bits(to_bits(body[TOUCHES]) | bit)
    body[out], body[out + 1] = where(mask, x, body[out]), where(mask, y, body[out + 1])


@inline
def _ways(body: Lanes, contact: Contact) -> tuple[Twist, Twist]:
    """A unit push along the normal, and one across it to its left: each a force and its moment."""
    _, normal_x, normal_y, x, y = contact
    ahead, left = in_robot_frame(body, normal_x, normal_y)
    x, y = x - body[X], y - body[Y]
    return (ahead, left, x * normal_y - y * normal_x), (-left, ahead, x * normal_x + y * normal_y)


@inline
def _answer(way: Twist, lightness: float, swing: float) -> Twist:
    """What a unit push does to a body of this inverse mass."""
    return way[0] * lightness, way[1] * lightness, way[2] * (lightness * swing)


@inline
def _give_way(
    body: Lanes, shape: Any, state: Any, answers: Any, push: Any, holds: Any, seconds: float
) -> tuple[Twist, Twist]:
    """A body's change of slip and of pose, `state`, after one more push and the floor's answer.

    `push` is an impulse along and across the normal, then a shove of the position likewise.
    `holds` is whether the floor answers, the lanes where it does, and the slip to begin with.
    """
    (change, shift), (along, across), (is_held, mask, slip) = state, answers, holds
    change = plus(plus(change, along, push[0]), across, push[1])
    shift = plus(plus(shift, along, push[2]), across, push[3])
    if is_held and shape[INVERSE_MASS] > 0:
        held = hold(body, shape, plus(slip, change, 1), mask)
        return plus(change, held, 1), plus(shift, held, seconds)
    return change, shift


@inline
def _apply(body: Lanes, state: Any) -> None:
    change, shift = state
    _add_slip(body, change)
    x, y = rotate(shift[0], shift[1], body[COS], body[SIN])
    _nudge(body, x, y, shift[2])


@inline
def _push(
    a: Lanes, b: Lanes, shapes: Any, contact: Contact, meets: Mask, remedy: int, seconds: float
) -> None:
    """Collisions with friction, which keep momentum and never add energy."""
    first, second = shapes
    own, its = _ways(a, contact), _ways(b, contact)
    own_answers = (
        _answer(own[0], -first[INVERSE_MASS], first[SWING]),
        _answer(own[1], -first[INVERSE_MASS], first[SWING]),
    )
    its_answers = (
        _answer(its[0], second[INVERSE_MASS], second[SWING]),
        _answer(its[1], second[INVERSE_MASS], second[SWING]),
    )
    own_slip, its_slip = _twist(a, SLIP_X), _twist(b, SLIP_X)
    own_speed = plus(_twist(a, DRIVE_X), own_slip, 1)
    its_speed = plus(_twist(b, DRIVE_X), its_slip, 1)
    closing = dot(own[0], own_speed) - dot(its[0], its_speed)
    sliding = dot(own[1], own_speed) - dot(its[1], its_speed)
    # The mass that a push meets at the point of contact, and how one along moves it across.
    mass = 1 / (dot(its[0], its_answers[0]) - dot(own[0], own_answers[0]) + 1e-20)
    mass_across = 1 / (dot(its[1], its_answers[1]) - dot(own[1], own_answers[1]) + 1e-20)
    coupling = dot(its[1], its_answers[0]) - dot(own[1], own_answers[0])
    # Bodies at rest are left to make way. Wedged at a wall, a push would only have them creep.
    mass = where(meets & ((closing != 0) | (sliding != 0)), mass, 0)
    springy = mass + mass * max(first[BOUNCE], second[BOUNCE])

    none = spread(a, 0), spread(a, 0), spread(a, 0)
    p = q = none, none
    is_series = remedy == FIRST_PUSH and first[RADIUS] > 0
    for to_come in range(_SERIES - 1 if is_series else 0, -1, -1):
        impulse = maximum(closing + dot(own[0], p[0]) - dot(its[0], q[0]), 0) * springy
        shove = maximum(contact[0] + dot(own[0], p[1]) - dot(its[0], q[1]), 0) * mass
        stopping = sliding + dot(own[1], p[0]) - dot(its[1], q[0]) - impulse * coupling
        stopping *= mass_across
        rub = clamp(stopping, -RUBBING * impulse, RUBBING * impulse)
        drag = clamp(stopping * seconds, -RUBBING * shove, RUBBING * shove)
        push, is_held = (
            (impulse, rub, shove, drag),
            to_come > 0 if is_series else remedy != LAST_PUSH,
        )
        p = _give_way(a, first, p, own_answers, push, (is_held, meets, own_slip), seconds)
        q = _give_way(b, second, q, its_answers, push, (is_held, meets, its_slip), seconds)
    _apply(a, p)
    _apply(b, q)
    _touch(a, meets, second[MARK], contact[1], contact[2])
    _touch(b, meets, first[MARK], -contact[1], -contact[2])


@inline
def _turn_back(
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
def _glance(
    body: Lanes, fixed: Lanes, shapes: Any, is_first: bool, contact: Contact, meets: Mask
) -> None:
    """What is fixed is met as a wall is: a body slides along it."""
    own, its = shapes if is_first else shapes[::-1]
    way = where(meets, 1 if is_first else -1, 0)
    x, y = contact[1] * way, contact[2] * way
    lever = _ways(body, contact)[0][2] * way
    body[X] -= contact[0] * x
    body[Y] -= contact[0] * y
    _turn_back(body, x, y, max(own[BOUNCE], its[BOUNCE]), lever, own[WALL_SWING])
    _touch(body, meets, its[MARK], x, y)
    _touch(fixed, meets, own[MARK], -x, -y)


@inline
def _readiness(body: Lanes, shape: Any, x: Floats, y: Floats) -> Floats:
    ahead, left = in_robot_frame(body, x, y)
    return shape[YIELD] * where(ahead * body[WALL_AHEAD] + left * body[WALL_LEFT] > 0, _PINNED, 1)


@inline
def _make_way(a: Lanes, b: Lanes, shapes: Any, contact: Contact, meets: Mask) -> None:
    """Part two bodies whatever their masses. One that a wall stands behind stays."""
    depth, normal_x, normal_y, _, _ = contact
    own = _readiness(a, shapes[0], -normal_x, -normal_y)
    its = _readiness(b, shapes[1], normal_x, normal_y)
    share = where(meets, depth / (own + its + 1e-20), 0)
    a[X], a[Y] = a[X] - own * share * normal_x, a[Y] - own * share * normal_y
    b[X], b[Y] = b[X] + its * share * normal_x, b[Y] + its * share * normal_y


@inline
def _take_back(body: Lanes, shape: Any, meets: Mask) -> Any:
    """Put a body where it was before this part, at rest. Returns whether that moved it."""
    has_moved = False
    if shape[YIELD] > 0:
        for part in range(4):
            has_moved |= any_lane(meets & (body[X + part] != body[LAST_X + part]))
            body[X + part] = where(meets, body[LAST_X + part], body[X + part])
        for part in range(3):
            body[SLIP_X + part] = where(meets, 0, body[SLIP_X + part])
    return has_moved


@world_stage
def meet(
    lanes: Lanes,
    met: Row,
    wanted: Row,
    remedy: int,
    backward: int,
    pairs: Row,
    is_shared: int,
    bands: Rows,
    shapes: Table,
    slack: float,
    seconds: float,
) -> None:
    """Go through a list of pairs, and mend each overlap of over `slack`.

    This is done only where the row `wanted` is set, and then `met` is set if there was any.
    """
    is_wanted = (lanes[wanted] > 0) & (lanes[pairs] > 0)
    lanes[met] = 0
    if not any_lane(is_wanted):
        return
    settings = met, remedy, backward, slack, seconds
    if is_shared and len(lanes) > 1:
        _go_through(lanes, pairs, bands, shapes, settings)
        return
    chosen = truncate(where(is_wanted, 1, 0))
    # A lane's own list is in order of x. Always begun from one end, it would make crowds drift.
    ends = (to_bits(lanes[KEY]) & (0 if is_shared else 1)) ^ backward
    for lane in range(len(lanes)):
        if element(chosen, lane):
            own = met, remedy, np.intp(element(ends, lane)), slack, seconds
            _go_through(alone(lanes, lane), pairs, bands, shapes, own)


@inline
def _go_through(lanes: Lanes, pairs: Row, bands: Rows, shapes: Table, settings: Any) -> None:
    met, remedy, backward, slack, seconds = settings
    count, index = int(lanes[pairs, 0]), 0
    has_moved = False
    while index < count:
        row, index = pairs + (count - index if backward else index + 1), index + 1
        first, second = pair_at(lanes, row)
        a, b = band(lanes, bands[first]), band(lanes, bands[second])
        both = shapes[first], shapes[second]
        dx, dy = b[X] - a[X], b[Y] - a[Y]
        near = both[0][OUTER_RADIUS] + both[1][OUTER_RADIUS] - slack
        is_near = (lanes[row] > 0) & (dx * dx + dy * dy < near * near)
        if any_lane(is_near):
            contact = overlap(a, b, both[0], both[1])
            meets = is_near & (contact[0] > slack)
            lanes[met] = where(meets, 1, lanes[met])
            if remedy == TAKE_BACK:
                has_moved |= _take_back(a, both[0], meets) | _take_back(b, both[1], meets)
            elif not both[0][YIELD] * both[1][YIELD]:
                is_first = both[1][YIELD] == 0
                _glance(a if is_first else b, b if is_first else a, both, is_first, contact, meets)
            elif remedy == MAKE_WAY:
                _make_way(a, b, both, contact, meets)
            elif both[0][RADIUS] > 0 or any_lane(meets):
                _push(a, b, both, contact, meets, remedy, seconds)
        if has_moved and index == count:
            # A body that was taken back may be in the way of one that was looked at before.
            index, has_moved = 0, False


@inline
def _into_wall(lanes: Lanes, shape: Any) -> Twist:
    """A unit push toward the wall that was met, at the corner that met it. 0 where none was."""
    ahead, left = lanes[WALL_AHEAD], lanes[WALL_LEFT]
    scale = 1 / sqrt(maximum(ahead * ahead + left * left, 1e-20))
    ahead, left = ahead * scale, left * scale
    lever = shape[HALF_LENGTH] * clamp(ahead * (1 / _FLAT), -1, 1) * left
    return ahead, left, lever - shape[HALF_WIDTH] * clamp(left * (1 / _FLAT), -1, 1) * ahead


@inline
def _is_at_wall(lanes: Lanes) -> Mask:
    return (lanes[WALL_AHEAD] != 0) | (lanes[WALL_LEFT] != 0)


@world_stage
def scrape(lanes: Lanes, motion: Row, shape: Table, seconds: float) -> None:
    """Before `coast`: a wall turns a square robot that drives a corner into it."""
    meets = _is_at_wall(lanes)
    if any_lane(meets):
        way, slip = _into_wall(lanes, shape[0]), _twist(lanes, SLIP_X)
        answer = _answer(way, 1, shape[0, SWING])
        mass = -1 / (1 + way[2] * answer[2])
        driven = lanes[motion] * way[0] + lanes[motion + 1] * _RADIAN * way[2]
        let_go(lanes, shape[0])
        unhindered = slip[2]
        for number in range(_SERIES):
            slip = plus(slip, hold(lanes, shape[0], slip, meets), 1)
            unhindered = unhindered if number else slip[2]
            slip = plus(slip, answer, maximum(driven + dot(way, slip), 0) * mass)
        _nudge(lanes, 0, 0, (slip[2] - unhindered) * seconds)


@world_stage
def rebound(lanes: Lanes, shape: Table) -> None:
    """End a part: a wall that was met is felt, and turns back any slip toward it."""
    meets = _is_at_wall(lanes)
    if any_lane(meets):
        ahead, left, lever = _into_wall(lanes, shape[0])
        x, y = rotate(ahead, left, lanes[COS], lanes[SIN])
        _turn_back(lanes, x, y, shape[0, BOUNCE], lever, shape[0, WALL_SWING])
        _touch(lanes, meets, WALL_MARK, x, y, WALL_X)


@world_stage
def feel(lanes: Lanes) -> None:
    """End a move: the wall that was met last in any of its parts is the one that bumpers feel."""
    lanes[WALL_AHEAD], lanes[WALL_LEFT] = in_robot_frame(lanes, lanes[WALL_X], lanes[WALL_Y])


@world_stage
def bump_bodies(lanes: Lanes, out: Row, slices: Table) -> None:
    """After `sensors.bumpers`, which feels the walls: add the body that was met last."""
    ahead, left = in_robot_frame(lanes, lanes[TOUCH_X], lanes[TOUCH_Y])
    # A robot that has just been put down has met nothing.
    is_met = ((ahead != 0) | (left != 0)) & (lanes[STARTED] > 0)
    lanes[out + len(slices)] = where(is_met, 1, lanes[out + len(slices)])
    for index in range(len(slices)):
        faces = in_slice(ahead, left, 1, slices[index, 0], slices[index, 1], slices[index, 2])
        lanes[out + index] = where(is_met & faces, 1, lanes[out + index])
