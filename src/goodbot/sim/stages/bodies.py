"""Placing a world's bodies, moving those that follow a path, and the signals about them.

`bands` lists where some bodies' bands are in the world, which begins at the row `origin`.
"""

import math

from goodbot.sim.lanes import (
    Floats,
    Lanes,
    any_lane,
    band,
    from_bits,
    gather,
    maximum,
    minimum,
    spread,
    sqrt,
    to_bits,
    truncate,
    where,
)
from goodbot.sim.rows import COS, GENOME, GOAL, KEY, SIN, TOUCHES, X, Y
from goodbot.sim.stage import Origin, Row, Rows, Table, inline, world_stage
from goodbot.sim.stages.maths import scramble, uniform
from goodbot.sim.stages.regions import is_inside
from goodbot.sim.stages.sensors import sighting

SEEN, NEAREST_ROWS = 2, 5
"""The rows of `find_nearest`: x and y, and then those of `sensors.locate`."""

AIM_X, AIM_Y, WAYPOINT, IS_LED, AIM_ROWS = range(5)
"""The rows of `head_for`. While IS_LED is set, the aim is the pointer of a page."""


@world_stage
def place_bodies(lanes: Lanes, bands: Rows, worlds: Table, salt: int) -> None:
    """Draw a line of `worlds`, with x, y, cos and sin for each body, and share out the episode."""
    first = truncate(uniform(lanes, salt) * len(worlds)) * worlds.shape[1]
    for number in range(len(bands)):
        body = band(lanes, bands[number])
        for part in range(4):
            body[X + part] = gather(worlds, first + (4 * number + part))
        if number:
            body[KEY], body[GOAL] = from_bits(scramble(to_bits(lanes[KEY]) + number)), lanes[GOAL]


@world_stage
def borrow(lanes: Lanes, origin: Origin, out: Row, count: int, first: int) -> None:
    """Copy some of the scored robot's genes."""
    for gene in range(count):
        lanes[out + gene] = lanes[origin + GENOME + first + gene]


@inline
def _face(lanes: Lanes, x: Floats, y: Floats) -> Floats:
    """Turn to a point that is so far from here, and return its distance."""
    distance = sqrt(x * x + y * y)
    lanes[COS] = where(distance > 1e-6, x / distance, lanes[COS])
    lanes[SIN] = where(distance > 1e-6, y / distance, lanes[SIN])
    return distance


@world_stage
def follow_points(
    lanes: Lanes, motion: Row, following: Row, points: Table, speed: float, seconds: float
) -> None:
    """Head for where some seconds along the points lead, however many of them that passes."""
    waypoint, left = lanes[following], spread(lanes, speed * seconds)
    x, y = spread(lanes, 0), spread(lanes, 0)
    for _ in range(len(points)):
        dx = gather(points, truncate(waypoint) * 2) - lanes[X] - x
        dy = gather(points, truncate(waypoint) * 2 + 1) - lanes[Y] - y
        distance = sqrt(dx * dx + dy * dy)
        passes, share = distance < left, minimum(left / maximum(distance, 1e-9), 1)
        x, y, left = x + dx * share, y + dy * share, maximum(left - distance, 0)
        waypoint = where(passes, where(waypoint + 1 < len(points), waypoint + 1, 0), waypoint)
        if not any_lane(passes):
            break
    lanes[following], lanes[motion] = waypoint, _face(lanes, x, y) / seconds


@world_stage
def head_for(
    lanes: Lanes,
    motion: Row,
    aim: Row,
    points: Table,
    speed: float,
    led_speed: float,
    seconds: float,
    restlessness: float,
    salt: int,
) -> None:
    """Face the aim, and set the speed for this step. On arrival a random point is the next aim.

    `restlessness` is the chance of giving up early.
    """
    waypoint, is_led = lanes[aim + WAYPOINT], lanes[aim + IS_LED] > 0
    x = where(is_led, lanes[aim + AIM_X], gather(points, truncate(waypoint) * 2)) - lanes[X]
    y = where(is_led, lanes[aim + AIM_Y], gather(points, truncate(waypoint) * 2 + 1)) - lanes[Y]
    distance = _face(lanes, x, y)
    lanes[motion] = minimum(distance / seconds, where(is_led, led_speed, speed))
    # The first point is nobody's aim, so that each episode begins by drawing one.
    is_done = (
        (distance <= speed * seconds) | (uniform(lanes, salt) < restlessness) | (waypoint == 0)
    )
    following = 1.0 + truncate(uniform(lanes, salt + 1) * (len(points) - 1))
    lanes[aim + WAYPOINT] = where(is_done, where(following < len(points), following, 0), waypoint)


@inline
def _of_nearest(lanes: Lanes, origin: Origin, bands: Rows, row: Row) -> tuple[Floats, Floats]:
    """Two rows of the nearest of some bodies. That is the robot only if it is the one body."""
    nearest, x, y = spread(lanes, math.inf), lanes[X], lanes[Y]
    one, other = lanes[row], lanes[row + 1]
    for first in bands:
        if origin + first:
            body = band(lanes, origin + first)
            dx, dy = body[X] - x, body[Y] - y
            is_nearer = dx * dx + dy * dy < nearest
            nearest = minimum(dx * dx + dy * dy, nearest)
            one, other = where(is_nearer, body[row], one), where(is_nearer, body[row + 1], other)
    return one, other


@world_stage
def find_nearest(lanes: Lanes, origin: Origin, out: Row, bands: Rows, is_walked: int) -> None:
    """Where the nearest of some bodies is. `nearest.walk_to_nearest` may have found it already."""
    x, y = lanes[out], lanes[out + 1]
    if not is_walked or any_lane(x == math.inf):
        x, y = lanes[out], lanes[out + 1] = _of_nearest(lanes, origin, bands, X)
    lanes[out + SEEN], lanes[out + SEEN + 1], lanes[out + SEEN + 2] = sighting(lanes, x, y)


@world_stage
def heading_of_nearest(lanes: Lanes, origin: Origin, out: Row, bands: Rows) -> None:
    """The cos and sin of its heading. Few tasks read that, and it would slow `find_nearest`."""
    lanes[out], lanes[out + 1] = _of_nearest(lanes, origin, bands, COS)


@world_stage
def distance_between(lanes: Lanes, out: Row, point: Row, x: float, y: float) -> None:
    """Meters from the point in two rows to a fixed one."""
    dx, dy = lanes[point] - x, lanes[point + 1] - y
    lanes[out] = sqrt(dx * dx + dy * dy)


@world_stage
def count_inside(
    lanes: Lanes,
    origin: Origin,
    out: Row,
    bands: Rows,
    skips_own: int,
    region: Table,
    half_tracks: Table,
) -> None:
    """How many of some bodies are in a region."""
    count = spread(lanes, 0)
    for index, first in enumerate(bands):
        if origin + first or not skips_own:
            count += is_inside(band(lanes, origin + first), region, half_tracks[0, index])
    lanes[out] = count


@world_stage
def any_touches(
    lanes: Lanes, origin: Origin, out: Row, bands: Rows, skips_own: int, marks: int
) -> None:
    """Whether any of some bodies, or with none the robot itself, met one with a bit of `marks`."""
    touches = to_bits(spread(lanes, 0) if len(bands) else lanes[TOUCHES])
    for first in bands:
        if origin + first or not skips_own:
            touches |= to_bits(lanes[origin + first + TOUCHES])
    lanes[out] = (touches & marks) != 0


@world_stage
def measure_spread(lanes: Lanes, origin: Origin, out: Row, bands: Rows) -> None:
    """The root mean square of some bodies' distances from their common center."""
    x, y, squares = spread(lanes, 0), spread(lanes, 0), spread(lanes, 0)
    # Measured from one of them, the sums stay small wherever the arena lies.
    any_one = band(lanes, origin + bands[0])
    for first in bands:
        body = band(lanes, origin + first)
        dx, dy = body[X] - any_one[X], body[Y] - any_one[Y]
        x, y, squares = x + dx, y + dy, squares + (dx * dx + dy * dy)
    lanes[out] = sqrt(maximum(squares - (x * x + y * y) / len(bands), 0) / len(bands))
