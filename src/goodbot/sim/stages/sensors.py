"""Sensors, and the signals that only the simulator knows."""

import numpy as np

from goodbot.sim.lanes import Floats, Lanes, Mask, gather, maximum, spread, sqrt, truncate, where
from goodbot.sim.rows import (
    COS,
    LAST_COS,
    LAST_SIN,
    RAY_COS,
    RAY_LENGTH,
    RAY_SIN,
    RAY_X,
    RAY_Y,
    SIN,
    STARTED,
    WALL_AHEAD,
    WALL_LEFT,
    X,
    Y,
)
from goodbot.sim.stage import Picture, Row, Table, inline, stage
from goodbot.sim.stages.maths import (
    clamp,
    degrees_of,
    either_way,
    in_robot_frame,
    mounted_at,
    rotate,
)
from goodbot.sim.stages.shapes import WALL_MARK

_HALF = np.float32(0.5)


@inline
def in_slice(
    ahead: Floats, left: Floats, length: Floats, cos: float, sin: float, edge: float
) -> Mask:
    """Whether a direction is near (cos, sin). `edge` is the cosine of half the slice."""
    return ahead * cos + left * sin > edge * length


@inline
def reading_of(
    lanes: Lanes, value: Floats, gain: Row, bias: Row, noise: float, salt: int
) -> Floats:
    """What an imperfect sensor makes of a true value."""
    value = value * lanes[gain] + lanes[bias]
    return value + noise * either_way(lanes, salt) if noise > 0 else value


@stage
def measure(
    lanes: Lanes, out: Row, source: Row, limit: float, gain: Row, bias: Row, noise: float, salt: int
) -> None:
    """The reading of a value that is already in a row, up to `limit` either way."""
    lanes[out] = clamp(reading_of(lanes, lanes[source], gain, bias, noise, salt), -limit, limit)


@stage
def contrast(lanes: Lanes, out: Row, black: Row, white: Row, gain: Row) -> None:
    """The gain of a sensor that reads `black` for 0 and, but for `gain`, `white` for 1."""
    lanes[out] = (lanes[white] - lanes[black]) * lanes[gain]


@stage
def count_step(lanes: Lanes, age: Row, period: int) -> None:
    """Count the steps since slow sensors were read, from 0 up to one less than their period."""
    lanes[age] = where(lanes[age] + 1 < period, lanes[age] + 1, 0)


@stage
def is_due(lanes: Lanes, out: Row, age: Row) -> None:
    """Whether slow sensors are read now. They also are when the robot has just been put down."""
    lanes[out] = (lanes[age] == 0) | (lanes[STARTED] == 0)


@stage
def count_travel(lanes: Lanes, out: Row, motion: Row, lever: float, count: float) -> None:
    """A wheel's speed in whole counts, then a row for the part of a count that is left over.

    `lever` is the wheel's meters for a degree of turn, and `count` the speed of one count a step.
    """
    speed = lanes[motion] + lever * lanes[motion + 1]
    if count > 0:
        counts = speed / count + lanes[out + 1]
        whole = truncate(counts + where(counts < 0, -0.5, 0.5))
        speed, lanes[out + 1] = whole * count, counts - whole
    lanes[out] = speed


@stage
def add_turn(lanes: Lanes, out: Row, earlier: Row, step_time: float) -> None:
    """The turn rate over a step, from the last part of its move. `earlier` is 0 for the first."""
    cos, sin = in_robot_frame(lanes, lanes[LAST_COS], lanes[LAST_SIN])
    lanes[out] = lanes[earlier] * lanes[out] - degrees_of(cos, sin) / step_time


@stage
def retract(lanes: Lanes, out: Row, length: float) -> None:
    """The share of the way to a sensor's mount that is clear, from a ray that was cast there."""
    lanes[out] = where(lanes[RAY_LENGTH] < length, 0.999 * lanes[RAY_LENGTH] / length, 1)


@stage
def bury(lanes: Lanes, out: Row, clear: Row) -> None:
    """Zero what a sensor sees where it is in or beyond a wall. `clear` is what `retract` wrote."""
    lanes[out] = where(lanes[clear] < 1, 0, lanes[out])


@stage
def bumpers(lanes: Lanes, out: Row, slices: Table) -> None:
    """One row for each slice (cos, sin, edge), then one for any touch at all."""
    ahead, left = lanes[WALL_AHEAD], lanes[WALL_LEFT]
    length = sqrt(ahead * ahead + left * left)
    lanes[out + len(slices)] = length > 0
    for index in range(len(slices)):
        cos, sin, edge = slices[index, 0], slices[index, 1], slices[index, 2]
        lanes[out + index] = in_slice(ahead, left, length, cos, sin, edge)


@stage
def shine(
    lanes: Lanes,
    out: Row,
    ahead: float,
    left: float,
    x: float,
    y: float,
    strength: float,
    falloff: float,
) -> None:
    """A lamp from a point on the robot, in three rows: its unit direction, ahead and left, and
    its light, strength / (1 + falloff·d²)."""
    shine_from(lanes, out, ahead, left, x, y, strength, falloff)


@inline
def shine_from(
    lanes: Lanes,
    out: Row,
    ahead: float,
    left: float,
    x: Floats,
    y: Floats,
    strength: Floats,
    falloff: float,
) -> None:
    """`shine`, for a lamp that may differ from lane to lane."""
    dx, dy = in_robot_frame(lanes, x - lanes[X], y - lanes[Y])
    dx, dy = dx - ahead, dy - left
    squared = dx * dx + (dy * dy + 1e-12)
    distance, dimming = sqrt(squared), 1 + falloff * squared
    # One division serves all three.
    inverse = 1 / (distance * dimming)
    lanes[out], lanes[out + 1] = dx * dimming * inverse, dy * dimming * inverse
    lanes[out + 2] = strength * distance * inverse


@stage
def shade(lanes: Lanes, light: Row, whole_way: Row) -> None:
    """No light where the ray toward the lamp ended early."""
    lanes[light] = where(lanes[RAY_LENGTH] > 0.999 * lanes[whole_way], lanes[light], 0)


@stage
def light(
    lanes: Lanes,
    out: Row,
    lamps: Row,
    count: int,
    cos: float,
    sin: float,
    ambient: float,
    gain: Row,
    bias: Row,
    noise: float,
    salt: int,
) -> None:
    """Ambient plus each lamp's light × ((1 + cos bearing) / 2)³. `lamps` is what `shine` wrote."""
    total, lamp = spread(lanes, ambient), lamps
    while lamp < lamps + 3 * count:
        lobe = 0.5 + lanes[lamp] * (cos * _HALF) + lanes[lamp + 1] * (sin * _HALF)
        total += (lanes[lamp + 2] * lobe) * (lobe * lobe)
        lamp += 3
    lanes[out] = clamp(reading_of(lanes, total, gain, bias, noise, salt), 0, 1)


@stage
def aim_at_lamp(
    lanes: Lanes, whole_way: Row, ahead: float, left: float, x: float, y: float
) -> None:
    """Set up the ray from a point on the robot to a lamp, and keep its length in `whole_way`."""
    aim_at(lanes, whole_way, ahead, left, x, y)


@inline
def aim_at(lanes: Lanes, whole_way: Row, ahead: float, left: float, x: Floats, y: Floats) -> None:
    """`aim_at_lamp`, for a lamp that may differ from lane to lane."""
    at_x, at_y = mounted_at(lanes, ahead, left)
    dx, dy = x - at_x, y - at_y
    distance = maximum(sqrt(dx * dx + dy * dy), 1e-9)
    lanes[RAY_X], lanes[RAY_Y] = at_x, at_y
    lanes[RAY_COS], lanes[RAY_SIN] = dx / distance, dy / distance
    lanes[RAY_LENGTH] = lanes[whole_way] = distance


@stage
def aim(lanes: Lanes, ahead: float, left: float, cos: float, sin: float, reach: float) -> None:
    """Set up a ray. With a reach of 0 it goes only as far as the last one got."""
    lanes[RAY_X], lanes[RAY_Y] = mounted_at(lanes, ahead, left)
    lanes[RAY_COS], lanes[RAY_SIN] = rotate(cos, sin, lanes[COS], lanes[SIN])
    if reach > 0:
        lanes[RAY_LENGTH] = reach


@stage
def read_range(
    lanes: Lanes,
    out: Row,
    response: Table,
    low: float,
    high: float,
    gain: Row,
    bias: Row,
    noise: float,
    salt: int,
) -> None:
    """The ray's length through a broken line. A piece is: from, to, reading at `from`, slope."""
    value = spread(lanes, response[0, 2])
    for piece in range(len(response)):
        near, far = response[piece, 0], response[piece, 1]
        value += (clamp(lanes[RAY_LENGTH], near, far) - near) * response[piece, 3]
    lanes[out] = clamp(reading_of(lanes, value, gain, bias, noise, salt), low, high)


@stage
def mark_wall(lanes: Lanes, out: Row, mark: Row, reach: float) -> None:
    """The mark of what the ray met: that of a body, or else of a wall if it ended early."""
    lanes[out] = maximum(lanes[mark], where(lanes[RAY_LENGTH] < reach, WALL_MARK, 0))


@stage
def read_mark(
    lanes: Lanes, out: Row, mark: Row, looks: Table, gain: Row, bias: Row, noise: float, salt: int
) -> None:
    """What a sensor makes of a mark. `looks` has the true value of each."""
    value = spread(lanes, 0)
    for index in range(looks.shape[1]):
        value = where(lanes[mark] == index, looks[0, index], value)
    lanes[out] = clamp(reading_of(lanes, value, gain, bias, noise, salt), 0, 1)


@stage
def floor(
    lanes: Lanes,
    out: Row,
    ahead: float,
    left: float,
    clear: Row,
    pictures: Picture,
    first_row: Row,
    rows: int,
    left_edge: float,
    bottom_edge: float,
    pixels_a_meter: float,
    gain: Row,
    bias: Row,
    noise: float,
    salt: int,
) -> None:
    """The pixel under a point on the robot, or at the foot of a wall that the point is beyond.

    `pictures` is a stack of pictures that are `rows` high, of which `first_row` picks one.
    """
    x, y = mounted_at(lanes, ahead * lanes[clear], left * lanes[clear])
    columns = pictures.shape[1]
    column = truncate(clamp((x - left_edge) * pixels_a_meter, 0, columns - 1))
    row = truncate(clamp((y - bottom_edge) * pixels_a_meter, 0, rows - 1) + lanes[first_row])
    value = gather(pictures, row * columns + column) * (1 / 255)
    lanes[out] = clamp(reading_of(lanes, value, gain, bias, noise, salt), 0, 1)


@stage
def locate(lanes: Lanes, out: Row, x: float, y: float) -> None:
    """A point as the robot would see it, in three rows: ahead, left, distance."""
    lanes[out], lanes[out + 1], lanes[out + 2] = sighting(lanes, x, y)


@inline
def sighting(lanes: Lanes, x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """The values of `locate`."""
    ahead, left = in_robot_frame(lanes, x - lanes[X], y - lanes[Y])
    return ahead, left, sqrt(ahead * ahead + left * left)


@stage
def compass(
    lanes: Lanes, out: Row, target: Row, cos: float, sin: float, edge: float, graded: int
) -> None:
    """How well (cos, sin) points at what `locate` wrote: by degrees, or as 1 within a slice."""
    ahead, left = lanes[target], lanes[target + 1]
    if graded:
        along = (ahead * cos + left * sin) / maximum(lanes[target + 2], 1e-9)
        lanes[out] = clamp(0.5 + 0.5 * along, 0, 1)
    else:
        lanes[out] = in_slice(ahead, left, lanes[target + 2], cos, sin, edge)


@stage
def direction(lanes: Lanes, out: Row, vector: Row) -> None:
    """Degrees of the vector in two rows."""
    lanes[out] = degrees_of(lanes[vector], lanes[vector + 1])


@stage
def progress(lanes: Lanes, out: Row, before: Row) -> None:
    """How far ahead the robot is of the position in two rows."""
    lanes[out] = in_robot_frame(lanes, lanes[X] - lanes[before], lanes[Y] - lanes[before + 1])[0]
