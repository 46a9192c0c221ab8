"""Going through the pairs of bodies that are near, and mending each overlap."""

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
    to_bits,
    truncate,
    where,
)
from goodbot.sim.rows import (
    COS,
    DRIVE_X,
    EARLIER_X,
    KEY,
    LAST_X,
    SIN,
    SLIP_TURN,
    SLIP_X,
    SLIP_Y,
    STARTED,
    TOUCH_X,
    WALL_AHEAD,
    WALL_LEFT,
    X,
    Y,
)
from goodbot.sim.stage import Row, Rows, Table, inline, world_stage
from goodbot.sim.stages.impacts import collide, unit_pushes
from goodbot.sim.stages.maths import in_robot_frame
from goodbot.sim.stages.pairs import pair_at
from goodbot.sim.stages.sensors import in_slice
from goodbot.sim.stages.shapes import (
    BOUNCE,
    MARK,
    OUTER_RADIUS,
    RADIUS,
    STOPS,
    WALL_SWING,
    YIELD,
    Contact,
    overlap,
)
from goodbot.sim.stages.slipping import note_body, nudge, turn_back, twist_at

FIRST_PUSH, SECOND_PUSH, PUSH, LAST_PUSH, MAKE_WAY, TAKE_BACK = range(6)
"""What `meet` does about an overlap, from the first remedy to the last. After a push the floor
pulls the bodies back into each other, so the last push leaves the floor out."""
_DISC_PUSHES = 4
"""Where two discs touch hardly changes with a push. So their first is a series of this many, with
the floor's answers between them, which is all that most pairs need."""
_PINNED = 1e-4
"""How readily a body makes way when there is a wall behind it."""


@inline
def _stop(body: Lanes, shape: Any, meets: Mask, remedy: int, seconds: float) -> None:
    """Undo a robot's own move, and leave it what others have shoved it by.

    As at a wall, a disc still turns, and a square robot first tries its move without the turn.
    """
    is_box = shape[RADIUS] == 0
    speed = twist_at(body, DRIVE_X)[0] * (1 if is_box and remedy == FIRST_PUSH else 0)
    for part in range(4 if is_box else 2):
        body[X + part] = where(meets, body[LAST_X + part], body[X + part])
    time = where(meets, seconds, 0)
    x, y = speed * body[COS] + body[SLIP_X], speed * body[SIN] + body[SLIP_Y]
    nudge(body, x * time, y * time, body[SLIP_TURN] * time * (1 if is_box else 0))


@inline
def _meet_fixed(
    a: Lanes, b: Lanes, shapes: Any, contact: Contact, meets: Mask, remedy: int, seconds: float
) -> None:
    """What is fixed is met as a wall is: a body slides along it, or stops.

    One that has stopped and still overlaps was shoved, and the later remedies slide it out.
    """
    is_first = shapes[1][YIELD] == 0
    body, fixed = (a, b) if is_first else (b, a)
    own, its = shapes if is_first else shapes[::-1]
    way = where(meets, 1 if is_first else -1, 0)
    x, y = contact[1] * way, contact[2] * way
    lever = unit_pushes(body, contact)[0][2] * way
    if own[STOPS] and remedy <= SECOND_PUSH:
        _stop(body, own, meets, remedy, seconds)
    else:
        body[X] -= contact[0] * x
        body[Y] -= contact[0] * y
    turn_back(body, x, y, max(own[BOUNCE], its[BOUNCE]), lever, own[WALL_SWING])
    note_body(body, meets, its[MARK], x, y)
    note_body(fixed, meets, own[MARK], -x, -y)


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
                _meet_fixed(a, b, both, contact, meets, remedy, seconds)
            elif remedy == MAKE_WAY:
                _make_way(a, b, both, contact, meets)
            elif both[0][RADIUS] > 0 or any_lane(meets):
                turns = 1 if remedy == LAST_PUSH else 2
                if remedy == FIRST_PUSH and both[0][RADIUS] > 0:
                    turns = 2 * _DISC_PUSHES - 1
                collide(a, b, both, contact, meets, turns, seconds)
                note_body(a, meets, both[1][MARK], contact[1], contact[2])
                note_body(b, meets, both[0][MARK], -contact[1], -contact[2])
        if has_moved and index == count:
            # A body that was taken back may be in the way of one that was looked at before.
            index, has_moved = 0, False


@world_stage
def bump_bodies(lanes: Lanes, out: Row, slices: Table) -> None:
    """After `sensors.bumpers`, which feels the walls: add the two bodies that were met last."""
    for touch in (TOUCH_X, EARLIER_X):
        ahead, left = in_robot_frame(lanes, lanes[touch], lanes[touch + 1])
        # A robot that has just been put down has met nothing.
        is_met = ((ahead != 0) | (left != 0)) & (lanes[STARTED] > 0)
        lanes[out + len(slices)] = where(is_met, 1, lanes[out + len(slices)])
        for index in range(len(slices)):
            faces = in_slice(ahead, left, 1, slices[index, 0], slices[index, 1], slices[index, 2])
            lanes[out + index] = where(is_met & faces, 1, lanes[out + index])
