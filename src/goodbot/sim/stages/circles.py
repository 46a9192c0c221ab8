"""Listing the bodies that reach into a robot's circle, which holds all that its short sensors see.

The tests are of the keys of `keys.py`, and the lists are as in `neighbors.py`. A few robots each
test every key. Many do it together, each only among the bodies that are near it in order of x.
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
    dot_halves,
    first_lane,
    from_bits,
    gather,
    lane_set,
    maximum,
    minimum,
    spread,
    to_bits,
    truncate,
    words,
)
from goodbot.sim.stage import Origin, Row, Rows, Table, inline, world_stage
from goodbot.sim.stages.keys import KEYS, SET, halves, key_near, nearness
from goodbot.sim.stages.maths import mounted_at
from goodbot.sim.stages.neighbors import LIST_ROWS, append, close
from goodbot.sim.stages.pairs import RANK_PLACE, RANK_RADIUS, RANK_ROWS

AHEAD, LEFT, RADIUS, LIST, COLUMNS = range(5)
"""Those of `circles`, which has a line for each of `shapes`: where its circle is on the body, and
the row of its list in its band. That is 0 if it needs none."""

_KEY, _CENTER, _LIMIT, _PLACE, _WEST, _EAST, _HEIGHT = range(7)
"""The rows of a body in the order of x. No center that is west of _WEST is near this body or a
later one, and none east of _EAST is near this or an earlier one."""
_RUN = 32
"""Bodies that are tested in one go, each for a bit of a word."""
_MARGIN = (_RUN + 1) * _HEIGHT
"""The rows that a run may reach before the first body and after the last."""
_BATCH = 4
"""Runs whose finds are handed out together. A bit for each of their lanes fits in one number."""

# The spare rows begin with a row of finds for each run of a batch, and then these.
_OWNERS, _RUN_ENDS, _UNREAD_LIST = _BATCH, 2 * _BATCH, 3 * _BATCH
_BY_PLACE = _UNREAD_LIST + LIST_ROWS


def rows_for(bodies: int) -> int:
    """How many spare rows `list_in_circles` takes."""
    return _BY_PLACE + (4 + _HEIGHT) * bodies + 2 * _MARGIN


@inline
def _limit(ticks: Floats) -> Integers:
    # No two keys are as far apart as the largest of these.
    return truncate(minimum(ticks * ticks, 2.1e9))


@inline
def _squared_ticks(key: Floats, center: Integers) -> Integers:
    apart = to_bits(key) - center
    return dot_halves(apart, apart)


@world_stage
def list_in_circle(
    lanes: Lanes,
    origin: Origin,
    out: Row,
    key_row: Row,
    bands: Rows,
    ahead: float,
    left: float,
    near: float,
) -> None:
    """List the other bodies whose centers are `near` a point on the robot, by testing every key."""
    keys, end = band(lanes, origin + key_row), 1
    x, y = mounted_at(lanes, ahead, left)
    center, limit = key_near(keys, x, y), _limit(nearness(keys, near))
    for first in range(0, len(bands), SET):
        # A loop that also appended would wait for each test.
        found = 0
        for place in range(min(first + SET, len(bands)) - 1, first - 1, -1):
            found = found * 2 + any_lane(_squared_ticks(keys[KEYS + place], center) < limit)
        while found:
            place, found = first + first_lane(found), found & found - 1
            end = append(lanes, out, end, place, origin + bands[place] != 0)
    close(lanes, out, end)


@world_stage
def list_in_circles(
    lanes: Lanes, spare_row: Row, key_row: Row, rank_row: Row, bands: Rows, circles: Table
) -> None:
    """Write the lists of all the robots, each in no order.

    The ranks are those of `pairs.sort_bodies`. It is right for any order of them, and quick for
    one that is nearly that of x.
    """
    count, keys, spare = len(bands), band(lanes, key_row), band(lanes, spare_row)
    lists, ends = words(spare, _BY_PLACE), words(spare, _BY_PLACE + count)
    lasts = words(spare, _BY_PLACE + 2 * count)
    centers, radius = band(spare, _BY_PLACE + 3 * count), np.float32(0)
    for place in range(count):
        circle = circles[place]
        x, y = mounted_at(band(lanes, bands[place]), circle[AHEAD], circle[LEFT])
        centers[place], radius = from_bits(key_near(keys, x, y)), max(radius, circle[RADIUS])
        out = bands[place] + int(circle[LIST]) if circle[LIST] else spare_row + _UNREAD_LIST
        lists[place], ends[place], lasts[place] = out, 1, place
    ordered = band(centers, count + _MARGIN)
    _put_in_order(ordered, band(lanes, rank_row), keys, centers, count, radius)
    # Past that length, testing every body is faster.
    longest, run, waiting = min(count, LIST_ROWS * len(lanes) - 1), 0, 0
    for row in range(0, count * _HEIGHT, _HEIGHT):
        center = to_bits(ordered[row + _CENTER])
        x, at = halves(center)[0], row - _RUN // 2 * _HEIGHT
        while any_lane(ordered[at - _HEIGHT + _EAST] > x):
            at -= _RUN // 4 * _HEIGHT
        while True:
            finds, at = _test_run(ordered, at, center), at + _RUN * _HEIGHT
            if 0 < at - row <= _RUN * _HEIGHT:
                finds &= ~(1 << (at - row) // _HEIGHT - 1)
            spare[run], spare[_OWNERS + run] = from_bits(finds), ordered[row + _PLACE]
            words(spare, _RUN_ENDS)[run] = at + _MARGIN
            waiting, run = waiting | lane_set(finds != 0) << run * len(lanes), (run + 1) % _BATCH
            if run == 0 or row == (count - 1) * _HEIGHT:
                _hand_out(lanes, spare, ordered, waiting, (lists, ends, lasts, longest))
                waiting = 0
            if not any_lane(ordered[at + _WEST] < x):
                break
    for place in range(count):
        close(lanes, lists[place], ends[place] if ends[place] <= longest else 0)


@inline
def _put_in_order(
    ordered: Lanes, ranks: Lanes, keys: Lanes, centers: Lanes, count: int, radius: Any
) -> None:
    end = count * _HEIGHT
    for rank in range(count):
        own, given = band(ordered, rank * _HEIGHT), band(ranks, rank * RANK_ROWS)
        own[_WEST] = own[_EAST] = near = nearness(keys, radius + given[RANK_RADIUS])
        places = truncate(given[RANK_PLACE])
        own[_LIMIT], own[_PLACE] = from_bits(_limit(near)), from_bits(places)
        own[_KEY], own[_CENTER] = gather(band(keys, KEYS), places), gather(centers, places)
    west, east = spread(ordered, math.inf), spread(ordered, -math.inf)
    for row in range(0, _MARGIN, _HEIGHT):
        before, after = band(ordered, -_HEIGHT - row), band(ordered, end + row)
        before[_KEY] = before[_LIMIT] = after[_KEY] = after[_LIMIT] = 0.0
        before[_EAST], after[_WEST] = east, west
    for row in range(0, end, _HEIGHT):
        rising, falling = band(ordered, row), band(ordered, end - _HEIGHT - row)
        rising[_EAST] = east = maximum(halves(to_bits(rising[_KEY]))[0] + rising[_EAST], east)
        falling[_WEST] = west = minimum(halves(to_bits(falling[_KEY]))[0] - falling[_WEST], west)


@inline
def _with_test(finds: Integers, body: Lanes, center: Integers) -> Integers:
    return finds * 2 | (_squared_ticks(body[_KEY], center) - to_bits(body[_LIMIT])) >> 31


@inline
def _test_run(ordered: Lanes, first: Row, center: Integers) -> Integers:
    """A bit for each body of a run that is near, with the last one lowest."""
    early = late = center ^ center
    for row in range(first, first + _RUN // 2 * _HEIGHT, _HEIGHT):
        early = _with_test(early, band(ordered, row), center)
        late = _with_test(late, band(ordered, row + _RUN // 2 * _HEIGHT), center)
    return early * (1 << _RUN // 2) | late


@inline
def _hand_out(lanes: Lanes, spare: Lanes, ordered: Lanes, waiting: int, listing: Any) -> None:
    """Add the finds of a batch to the lists. In a round, each of the `waiting` words gives one."""
    (lists, ends, lasts, longest), finds = listing, words(spare, 0)
    while waiting:
        again = 0
        while waiting:
            word, waiting = first_lane(waiting), waiting & waiting - 1
            found, owner = np.intp(finds[word]), words(spare, _OWNERS)[word]
            run, lane = divmod(word, len(lanes))
            row = words(spare, _RUN_ENDS)[run] - _MARGIN - _HEIGHT * (1 + first_lane(found))
            place = words(ordered, row + _PLACE)[lane]
            # Worlds from one start often find the same body.
            is_new, lasts[owner] = lasts[owner] != place, place
            ends[owner] = end = append(lanes, lists[owner], int(ends[owner]), place, is_new)
            finds[word] = rest = found & found - 1
            again |= ((rest != 0) & (end <= longest)) << word
        waiting = again
