"""The table of solid bodies, and how far two of them overlap.

Each body has a band of rows, which begins with those of `sim/rows.py`. `bands` lists where each
solid body's band is, and `shapes` has a line for each, with the columns below. Discs come first.
"""

from typing import Any

import numba

from goodbot.sim.lanes import Floats, Lanes, maximum, minimum, sqrt, where
from goodbot.sim.rows import COS, SIN, X, Y
from goodbot.sim.stage import INTERNAL, inline
from goodbot.sim.stages.maths import clamp, in_robot_frame, rotate, sign

(
    # A disc has a radius, and a box two half sizes. Either fits in its outer radius.
    RADIUS,
    HALF_LENGTH,
    HALF_WIDTH,
    OUTER_RADIUS,
    # 0 for what cannot be pushed.
    INVERSE_MASS,
    GYRATION_RADIUS,
    BOUNCE,
    # 1 / GYRATION_RADIUS², and the same only for a loose box, which a wall sets spinning.
    SWING,
    WALL_SWING,
    # How readily it makes way in a jam.
    YIELD,
    # 1 for a robot with `at_wall = "stop"`.
    STOPS,
    # The columns from here to TURN_STEP are for `floor.py`. First, where the front left foot is.
    # A robot has 0 and half its track, and WHEEL_ARM is GYRATION_RADIUS² over that half.
    FOOT_AHEAD,
    FOOT_LEFT,
    WHEEL_ARM,
    # The share of a slip along the heading, and of a spin, that its motors leave after one part.
    GIVE,
    TURN_GIVE,
    # The shares of what would stop each kind of slip that skidding wheels try for at a time.
    ALONG_STEP,
    ACROSS_STEP,
    TURN_STEP,
    # 1 if it has the commonest shape that can be pushed, whatever its group.
    IN_CROWD,
    # The number of its group, from FIRST_MARK.
    MARK,
) = range(21)

WALL_MARK, FIRST_MARK = 1, 2
"""A mark tells what a ray has met, or which bit of the row TOUCHES stands for it."""

Contact = tuple[Floats, Floats, Floats, Floats, Floats]
"""The depth, the unit normal from the first body to the second, and the point: x, y."""


@inline
def overlap(a: Lanes, b: Lanes, first: Any, second: Any) -> Contact:
    """The deepest contact of two bodies with these shapes. If either is a box, the first is."""
    if first[RADIUS] > 0:
        dx, dy = b[X] - a[X], b[Y] - a[Y]
        # The small offset gives a direction even to discs with one center.
        dx += 1e-12
        distance = sqrt(dx * dx + dy * dy)
        inverse = 1 / maximum(distance, 1e-12)
        normal_x, normal_y = dx * inverse, dy * inverse
        depth = first[RADIUS] + second[RADIUS] - distance
        # On either rim, the point would give that disc the longer lever.
        middle = first[RADIUS] - 0.5 * depth
        return depth, normal_x, normal_y, a[X] + middle * normal_x, a[Y] + middle * normal_y
    halves = first[HALF_LENGTH], first[HALF_WIDTH]
    if second[RADIUS] > 0:
        return _box_and_disc(a, b, halves, second[RADIUS])
    return _two_boxes(a, b, halves, (second[HALF_LENGTH], second[HALF_WIDTH]))


@inline
def _box_and_disc(box: Lanes, disc: Lanes, halves: Any, radius: float) -> Contact:
    ahead, left = in_robot_frame(box, disc[X] - box[X], disc[Y] - box[Y])
    past_front, past_side = abs(ahead) - halves[0], abs(left) - halves[1]
    # A center that is inside the box leaves by the nearest side.
    inside = minimum(maximum(past_front, past_side), 0)
    out_ahead = where(inside < 0, past_front > past_side, maximum(past_front, 1e-12))
    out_left = where(inside < 0, 1 - out_ahead, maximum(past_side, 0))
    length = sqrt(out_ahead * out_ahead + out_left * out_left)
    normal_x, normal_y = rotate(
        sign(ahead) * out_ahead / length, sign(left) * out_left / length, box[COS], box[SIN]
    )
    distance = where(inside < 0, inside, length)
    x, y = disc[X] - distance * normal_x, disc[Y] - distance * normal_y
    return radius - distance, normal_x, normal_y, x, y


@inline
def _best_face(box: Lanes, other: Lanes, halves: Any, its_halves: Any) -> Any:
    """The face of a box that another is least deep in: depth, outward normal, half its width."""
    ahead, left = in_robot_frame(box, other[X] - box[X], other[Y] - box[Y])
    cos, sin = in_robot_frame(box, other[COS], other[SIN])
    cos, sin = abs(cos), abs(sin)
    front = halves[0] + its_halves[0] * cos + its_halves[1] * sin - abs(ahead)
    side = halves[1] + its_halves[0] * sin + its_halves[1] * cos - abs(left)
    is_front = front < side
    normal_x, normal_y = rotate(
        where(is_front, sign(ahead), 0), where(is_front, 0, sign(left)), box[COS], box[SIN]
    )
    return minimum(front, side), normal_x, normal_y, where(is_front, halves[1], halves[0])


@inline
def _deepest_point(box: Lanes, other: Lanes, its_halves: Any, face: Any) -> Any:
    """The other's deepest corner, or where its edge passes the end of the face: depth, x, y."""
    depth, normal_x, normal_y, half_face = face
    ahead, left = in_robot_frame(other, normal_x, normal_y)
    x, y = rotate(-sign(ahead) * its_halves[0], -sign(left) * its_halves[1], other[COS], other[SIN])
    x, y = x + other[X], y + other[Y]
    across = (y - box[Y]) * normal_x - (x - box[X]) * normal_y
    beyond = across - clamp(across, -half_face, half_face)
    rise = abs(beyond) * minimum(abs(ahead), abs(left)) / maximum(abs(ahead), abs(left))
    x, y = x + beyond * normal_y + rise * normal_x, y - beyond * normal_x + rise * normal_y
    return depth - rise, x, y


# Inlined, this would only lengthen the loop that discs go round.
@numba.njit(**INTERNAL)
def _two_boxes(a: Lanes, b: Lanes, halves: Any, its_halves: Any) -> Contact:
    """By separating axes, of which each box has two."""
    own, its = _best_face(a, b, halves, its_halves), _best_face(b, a, its_halves, halves)
    in_own, in_its = _deepest_point(a, b, its_halves, own), _deepest_point(b, a, halves, its)
    is_own = own[0] < its[0]
    return (
        where(is_own, in_own[0], in_its[0]),
        where(is_own, own[1], -its[1]),
        where(is_own, own[2], -its[2]),
        where(is_own, in_own[1], in_its[1]),
        where(is_own, in_own[2], in_its[2]),
    )
