"""Going through the pairs of bodies that are near, and mending each overlap."""

from typing import Any

import numpy as np

from goodbot.sim.lanes import (
    Floats,
    Integers,
    Lanes,
    Mask,
    alone,
    any_lane,
    band,
    element,
    first_lane,
    lane_set,
    maximum,
    to_bits,
    where,
)
from goodbot.sim.rows import (
    COS,
    DRIVE_X,
    EARLIER_X,
    GENOME,
    HELD,
    KEY,
    LAST_X,
    SIN,
    SLIP_TURN,
    SLIP_X,
    SLIP_Y,
    STARTED,
    TOUCH_X,
    TOUCHES,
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
    IN_CROWD,
    MARK,
    OUTER_RADIUS,
    RADIUS,
    STOPS,
    WALL_SWING,
    YIELD,
    Contact,
    overlap,
)
from goodbot.sim.stages.slipping import note_body, note_mark, nudge, turn_back, twist_at

FIRST_OF_MANY, FIRST_PUSH, SECOND_PUSH, PUSH, LAST_PUSH, MAKE_WAY, TAKE_BACK, FEEL = range(8)
"""What `meet` does about an overlap, from the first remedy to the last. After a push the floor
pulls the bodies back into each other, so the last push leaves the floor out. FEEL only notes
the touch."""
_DISC_PUSHES = 4
"""Where two discs touch hardly changes with a push. So their first is a series of this many, with
the floor's answers between them, which is all that most pairs need. It leaves no overlap for later
passes to find, so pairs that need those begin with FIRST_OF_MANY, which is a single push."""
_PINNED = 1e-4
"""How readily a body makes way when there is a wall behind it."""

_INDEX, _ROW, _LANE, _MET, SPARE_ROWS = range(2 * GENOME, 2 * GENOME + 5)
"""`_go_side_by_side` works in these rows, which follow the stand-ins for two bodies. They have how
far each lane has got, and for each pair of stand-ins where it is listed and whether it has met."""


@inline
def _stop(body: Lanes, shape: Any, meets: Mask, remedy: int, seconds: float) -> None:
    """Undo a robot's own move, and leave it what others have shoved it by.

    As at a wall, a disc still turns, and a square robot first tries its move without the turn.
    """
    is_box = shape[RADIUS] == 0
    speed = twist_at(body, DRIVE_X)[0] * (1 if is_box and remedy <= FIRST_PUSH else 0)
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
    body = a if is_first else b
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
    spare: Row,
    crowd: int,
    bands: Rows,
    shapes: Table,
    slack: float,
    seconds: float,
) -> None:
    """Go through a list of pairs, and mend each overlap of over `slack`.

    This is done only where the row `wanted` is set, and then `met` is set if there was any.
    A list that is not shared needs `spare` rows, and the place of the commonest shape, `crowd`.
    """
    is_wanted = (lanes[wanted] > 0) & (lanes[pairs] > 0)
    lanes[met] = 0
    if not any_lane(is_wanted):
        return
    listed, settings = (pairs, bands, shapes), (met, remedy, slack, seconds)
    # A lane's own list is in order of x. Always begun from one end, it would make crowds drift.
    ends = (to_bits(lanes[KEY]) & 1) ^ backward
    if is_shared or len(lanes) == 1:
        way = backward if is_shared else element(ends, 0)
        _go_through(lanes, listed, settings, way, 0, False, 0)
    else:
        waiting = lane_set(is_wanted)
        _go_side_by_side(lanes, listed, settings, ends, waiting, band(lanes, spare), shapes[crowd])


@inline
def _pair_in(lanes: Lanes, row: Row, listed: Any) -> tuple[Lanes, Lanes, Any]:
    """The bodies in a row, and their shapes. `listed` is `meet`'s pairs, bands and shapes."""
    (_, bands, shapes), (first, second) = listed, pair_at(lanes, row)
    return band(lanes, bands[first]), band(lanes, bands[second]), (shapes[first], shapes[second])


@inline
def _mend(lanes: Lanes, a: Lanes, b: Lanes, shapes: Any, is_near: Mask, settings: Any) -> Any:
    """Apply the remedy where two bodies overlap. Returns whether that took one back."""
    met, remedy, slack, seconds = settings
    contact = overlap(a, b, shapes[0], shapes[1])
    meets = is_near & (contact[0] > slack)
    lanes[met] = where(meets, 1, lanes[met])
    if remedy == TAKE_BACK:
        return _take_back(a, shapes[0], meets) | _take_back(b, shapes[1], meets)
    if remedy == FEEL:
        pass
    elif not shapes[0][YIELD] * shapes[1][YIELD]:
        _meet_fixed(a, b, shapes, contact, meets, remedy, seconds)
    elif remedy == MAKE_WAY:
        _make_way(a, b, shapes, contact, meets)
        return False
    elif shapes[0][RADIUS] > 0 or any_lane(meets):
        turns = 1 if remedy == LAST_PUSH else 2
        if remedy == FIRST_PUSH and shapes[0][RADIUS] > 0:
            turns = 2 * _DISC_PUSHES - 1
        collide(a, b, shapes, contact, meets, turns, seconds)
    note_body(a, meets, shapes[1][MARK], contact[1], contact[2])
    note_body(b, meets, shapes[0][MARK], -contact[1], -contact[2])
    return False


@inline
def _bodies_in(lanes: Lanes, row: Row) -> Any:
    """A bit for each of the two. Bodies share bits, which at worst makes one wait for nothing."""
    first, second = pair_at(lanes, row)
    return 1 << (np.intp(first) & 63) | 1 << (np.intp(second) & 63)


@inline
def _go_through(
    lanes: Lanes, listed: Any, settings: Any, backward: int, index: int, stops: bool, busy: int
) -> tuple[Row, int]:
    """Go on through a list, of which `index` pairs are done, and mend each overlap.

    If it `stops`, that is at two bodies of the crowd that may overlap. It stops before any of the
    `busy` ones. Returns the row of those two or else 0, and the index to go on from.
    """
    pairs, slack, has_moved = listed[0], settings[2], False
    count = int(lanes[pairs, 0])
    while index < count:
        row = pairs + (count - index if backward else index + 1)
        if busy & _bodies_in(lanes, row):
            break
        index += 1
        a, b, both = _pair_in(lanes, row, listed)
        dx, dy = b[X] - a[X], b[Y] - a[Y]
        near = both[0][OUTER_RADIUS] + both[1][OUTER_RADIUS] - slack
        is_near = (lanes[row] > 0) & (dx * dx + dy * dy < near * near)
        if any_lane(is_near):
            if stops and both[0][IN_CROWD] * both[1][IN_CROWD]:
                return row, index
            has_moved |= _mend(lanes, a, b, both, is_near, settings)
        if has_moved and index == count:
            # A body that was taken back may be in the way of one that was looked at before.
            index, has_moved = 0, False
    return 0, index


@inline
def _go_side_by_side(
    lanes: Lanes, listed: Any, settings: Any, ends: Integers, waiting: int, spare: Lanes, crowd: Any
) -> None:
    """Go through the own lists of the `waiting` lanes, with the same result as one after another.

    In a round, lanes take turns to hand in their next pushes between two bodies of the shape
    `crowd`, until a body comes up again. Those are copied to stand-ins, and pushed there at once.
    """
    # The copying pays only for a push.
    stops = settings[1] <= LAST_PUSH
    spare[_INDEX], in_line = 0, waiting
    while waiting:
        taken, rest, spare[_ROW] = 0, waiting, 0
        while rest and taken < len(lanes):
            in_line = in_line & rest or rest
            lane = first_lane(in_line)
            own, index, busy = alone(lanes, lane), int(spare[_INDEX, lane]), 0
            while taken < len(lanes):
                backward = element(ends, lane)
                row, index = _go_through(own, listed, settings, backward, index, stops, busy)
                if not row:
                    break
                spare[_ROW, taken], spare[_LANE, taken] = row, lane
                _copy_pair(_stand_ins(alone(spare, taken)), _pair_in(own, row, listed))
                taken, busy = taken + 1, busy | _bodies_in(own, row)
            spare[_INDEX, lane], rest = index, rest ^ 1 << lane
            waiting ^= (index >= own[listed[0], 0]) << lane
        if taken:
            _push_stand_ins(lanes, listed, settings, spare, crowd, taken)


@inline
def _push_stand_ins(
    lanes: Lanes, listed: Any, settings: Any, spare: Lanes, crowd: Any, taken: int
) -> None:
    """Push the first `taken` pairs, and copy them back."""
    met, remedy, slack, seconds = settings
    (a, b), spare[_MET] = _stand_ins(spare), 0
    _mend(spare, a, b, (crowd, crowd), spare[_ROW] > 0, (_MET, remedy, slack, seconds))
    for number in range(taken):
        pair = alone(spare, number)
        own = alone(lanes, int(pair[_LANE, 0]))
        real = _pair_in(own, int(pair[_ROW, 0]), listed)
        _copy_pair(real, _stand_ins(pair))
        # The stand-ins all have one mark, and the crowd may be of several groups.
        note_mark(real[0], pair[_MET] > 0, real[2][1][MARK])
        note_mark(real[1], pair[_MET] > 0, real[2][0][MARK])
        own[met] = maximum(own[met], pair[_MET])


@inline
def _stand_ins(spare: Lanes) -> tuple[Lanes, Lanes]:
    return spare, band(spare, GENOME)


@inline
def _copy_pair(to: Any, source: Any) -> None:
    """Copy the rows that a push reads or writes, but for TOUCHES."""
    for row in range(X, SIN + 1):
        to[0][row], to[1][row] = source[0][row], source[1][row]
    for row in range(DRIVE_X, TOUCHES):
        to[0][row], to[1][row] = source[0][row], source[1][row]
    for row in range(HELD, GENOME):
        to[0][row], to[1][row] = source[0][row], source[1][row]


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
