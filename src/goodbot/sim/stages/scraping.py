"""What a wall does to a body among other bodies, besides keeping it out."""

from typing import Any

from goodbot.sim.lanes import (
    Lanes,
    Mask,
    any_lane,
    maximum,
    sqrt,
    where,
)
from goodbot.sim.rows import (
    COS,
    SIN,
    SLIP_X,
    WALL_AHEAD,
    WALL_LEFT,
    WALL_X,
    WALL_Y,
    X,
    Y,
)
from goodbot.sim.stage import Row, Table, inline, world_stage
from goodbot.sim.stages.floor import Twist, dot, hold, let_go, plus
from goodbot.sim.stages.impacts import answer_to
from goodbot.sim.stages.maths import clamp, in_robot_frame, rotate
from goodbot.sim.stages.shapes import (
    BOUNCE,
    HALF_LENGTH,
    HALF_WIDTH,
    SWING,
    WALL_MARK,
    WALL_SWING,
)
from goodbot.sim.stages.slipping import DEGREE, note_touch, nudge, turn_back, twist_at

_FLAT = 0.05
"""Radians within which a box meets a wall with its side rather than with a corner."""
_SCRAPES = 4
"""Times that the floor and then the wall answer a robot that scrapes."""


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
        way, slip = _into_wall(lanes, shape[0]), twist_at(lanes, SLIP_X)
        answer = answer_to(way, 1, shape[0, SWING])
        mass = -1 / (1 + way[2] * answer[2])
        driven = lanes[motion] * way[0] + lanes[motion + 1] * DEGREE * way[2]
        let_go(lanes, shape[0])
        unhindered = slip[2]
        for number in range(_SCRAPES):
            slip = plus(slip, hold(lanes, shape[0], slip, meets), 1)
            unhindered = unhindered if number else slip[2]
            slip = plus(slip, answer, maximum(driven + dot(way, slip), 0) * mass)
        nudge(lanes, 0, 0, (slip[2] - unhindered) * seconds)


@world_stage
def go_straight(lanes: Lanes, motion: Row, seconds: float) -> None:
    """Before `coast`: a square robot that a wall has stopped tries its move without the turn.

    Other bodies press it flat against walls, where any turn would stop it for good.
    """
    meters = where(_is_at_wall(lanes), lanes[motion] * seconds, 0)
    lanes[X] += meters * lanes[COS]
    lanes[Y] += meters * lanes[SIN]


@world_stage
def rebound(lanes: Lanes, shape: Table) -> None:
    """End a part: a wall that was met is felt, and turns back any slip toward it."""
    meets = _is_at_wall(lanes)
    if any_lane(meets):
        ahead, left, lever = _into_wall(lanes, shape[0])
        x, y = rotate(ahead, left, lanes[COS], lanes[SIN])
        turn_back(lanes, x, y, shape[0, BOUNCE], lever, shape[0, WALL_SWING])
        note_touch(lanes, meets, WALL_MARK, x, y, WALL_X)


@world_stage
def feel(lanes: Lanes) -> None:
    """End a move: the wall that was met last in any of its parts is the one that bumpers feel."""
    lanes[WALL_AHEAD], lanes[WALL_LEFT] = in_robot_frame(lanes, lanes[WALL_X], lanes[WALL_Y])
