"""Seeing other bodies: along the ray that has been aimed, in a cone around it, and by their lamps.

`bands` and `shapes` are as in `shapes.py`. A robot never sees itself. `neighbors` is a list
of `neighbors.py`, or ZERO for all the bodies.
"""

import math
from typing import Any

from goodbot.sim.lanes import (
    Floats,
    Lanes,
    any_lane,
    band,
    maximum,
    minimum,
    spread,
    sqrt,
    to_bits,
    where,
)
from goodbot.sim.rows import RAY_COS, RAY_LENGTH, RAY_SIN, RAY_X, RAY_Y, X, Y
from goodbot.sim.stage import Origin, Row, Rows, Table, inline, world_stage
from goodbot.sim.stages.cones import cone_edges, squared_distance_in_cone
from goodbot.sim.stages.maths import clamp, in_robot_frame, slab
from goodbot.sim.stages.neighbors import count_of, place_of
from goodbot.sim.stages.sensors import aim_at, shine_from
from goodbot.sim.stages.shapes import HALF_LENGTH, HALF_WIDTH, MARK, RADIUS


@inline
def _from_ray(lanes: Lanes, body: Lanes) -> tuple[Floats, Floats]:
    """How far a body's center is along the ray, and to its left."""
    x, y = body[X] - lanes[RAY_X], body[Y] - lanes[RAY_Y]
    return x * lanes[RAY_COS] + y * lanes[RAY_SIN], y * lanes[RAY_COS] - x * lanes[RAY_SIN]


@inline
def _ray_in_frame(lanes: Lanes, box: Lanes) -> tuple[Floats, Floats, Floats, Floats]:
    """The ray's origin and direction, as a box has them."""
    x, y = in_robot_frame(box, lanes[RAY_X] - box[X], lanes[RAY_Y] - box[Y])
    cos, sin = in_robot_frame(box, lanes[RAY_COS], lanes[RAY_SIN])
    return x, y, cos, sin


@world_stage
def cast_at_bodies(
    lanes: Lanes,
    origin: Origin,
    mark: Row,
    neighbors: Row,
    is_jumbled: int,
    bands: Rows,
    shapes: Table,
) -> None:
    """Shorten the ray to the first body, and leave that body's mark, or else 0.

    Bodies do not overlap, so it is the one whose stretch of the ray has the nearest middle. A tie
    goes to the earlier place, which takes more work if the list `is_jumbled`.
    """
    cos, sin = lanes[RAY_COS], lanes[RAY_SIN]
    behind = -lanes[RAY_X] * cos - lanes[RAY_Y] * sin
    right = lanes[RAY_X] * sin - lanes[RAY_Y] * cos
    nearest, half_squared, seen = spread(lanes, math.inf), spread(lanes, 0), spread(lanes, 0)
    (count, is_listed), its_place = count_of(lanes, neighbors, bands), to_bits(seen)
    for index in range(count):
        place = place_of(lanes, neighbors, index, is_listed)
        if origin + bands[place]:
            body, radius = band(lanes, origin + bands[place]), shapes[place, RADIUS]
            if radius > 0:
                left = body[Y] * cos + (right - body[X] * sin)
                middle = body[X] * cos + (body[Y] * sin + behind)
                squared = radius * radius - left * left
            else:
                middle, squared = _through_box(lanes, body, shapes[place])
            # The stretch has to end ahead of the origin, which may be inside the body.
            back = minimum(middle, 0)
            middle = where(back * back < squared, middle, math.inf)
            is_nearer = middle < nearest
            if is_jumbled:
                wins_tie = (middle == nearest) & (its_place > place) & (middle < math.inf)
                # Behind a branch, no body has to wait for the place of the one before.
                if any_lane(wins_tie):
                    is_nearer |= wins_tie
                its_place = where(is_nearer, place, its_place)
            nearest = minimum(middle, nearest)
            half_squared = where(is_nearer, squared, half_squared)
            seen = where(is_nearer, shapes[place, MARK], seen)
    length = nearest - sqrt(half_squared)
    lanes[mark] = where(length < lanes[RAY_LENGTH], seen, 0)
    lanes[RAY_LENGTH] = clamp(length, 0, lanes[RAY_LENGTH])


@inline
def _through_box(lanes: Lanes, box: Lanes, shape: Any) -> tuple[Floats, Floats]:
    """The middle of the ray's stretch in a box, and the square of half its length, or else 0."""
    x, y, cos, sin = _ray_in_frame(lanes, box)
    ends, sides = slab(x, cos, shape[HALF_LENGTH]), slab(y, sin, shape[HALF_WIDTH])
    enters, leaves = maximum(maximum(ends[0], sides[0]), 0), minimum(ends[1], sides[1])
    half = 0.5 * maximum(leaves - enters, 0)
    return enters + half, half * half


@world_stage
def cone_at_bodies(
    lanes: Lanes,
    origin: Origin,
    neighbors: Row,
    bands: Rows,
    shapes: Table,
    half_cos: float,
    half_sin: float,
) -> None:
    """Shorten the ray to the nearest point of any body in a cone around it."""
    length = lanes[RAY_LENGTH]
    count, is_listed = count_of(lanes, neighbors, bands)
    for index in range(count):
        place = place_of(lanes, neighbors, index, is_listed)
        if not origin + bands[place]:
            continue
        body, radius = band(lanes, origin + bands[place]), shapes[place, RADIUS]
        if radius > 0:
            # The nearest point is toward the center, or else on the cone's nearer edge.
            along, left = _from_ray(lanes, body)
            off = maximum(abs(left) * half_cos - along * half_sin, 0)
            ahead = sqrt(maximum(along * along + left * left - off * off, 0))
            meets = (off < radius) & (along * half_cos + abs(left) * half_sin > 0)
            meets |= along * along + left * left < radius * radius
            found = where(meets, ahead - sqrt(abs(radius * radius - off * off)), math.inf)
        else:
            found = _cone_at_box(lanes, body, shapes[place], half_cos, half_sin)
        length = minimum(found, length)
    lanes[RAY_LENGTH] = maximum(length, 0)


@inline
def _cone_at_box(
    lanes: Lanes, box: Lanes, shape: Table, half_cos: float, half_sin: float
) -> Floats:
    """Only the two sides that face the cone's tip can be nearest."""
    x, y, cos, sin = _ray_in_frame(lanes, box)
    edges, zero = cone_edges(cos, sin, half_cos, half_sin), spread(lanes, 0)
    corner_x = where(x < 0, -shape[HALF_LENGTH], shape[HALF_LENGTH])
    corner_y = where(y < 0, -shape[HALF_WIDTH], shape[HALF_WIDTH])
    nearest = spread(lanes, math.inf)
    for dx, dy in ((-2 * corner_x, zero), (zero, -2 * corner_y)):
        side, inverse = (corner_x - x, corner_y - y, dx, dy), 1 / (dx * dx + dy * dy)
        nearest = minimum(squared_distance_in_cone(lanes, side, inverse, edges), nearest)
    return where((abs(x) < shape[HALF_LENGTH]) & (abs(y) < shape[HALF_WIDTH]), 0, sqrt(nearest))


@world_stage
def shine_carried(
    lanes: Lanes,
    origin: Origin,
    out: Row,
    whole_way: Row,
    ahead: float,
    left: float,
    carrier: Rows,
    strength: float,
    falloff: float,
) -> None:
    """`sensors.shine` and `sensors.aim_at_lamp`, for the lamp on the body of one band."""
    body = band(lanes, origin + carrier[0])
    lit = spread(lanes, strength if origin + carrier[0] else 0)
    shine_from(lanes, out, ahead, left, body[X], body[Y], lit, falloff)
    aim_at(lanes, whole_way, ahead, left, body[X], body[Y])
