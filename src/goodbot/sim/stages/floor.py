"""How the floor holds a body that slips: by Coulomb friction at two wheels, or at four feet.

Each of these has two rows from HELD: the speed, ahead and to the left, that it has given the body
in this part of the step. Together they can give GRIP. A call of `hold` is one step of projected
gradient descent on the slip's energy, so calls in turn with the pushes close in on the answer.
"""

from typing import Any

from goodbot.sim.lanes import Floats, Lanes, Mask, maximum, minimum, sqrt, where
from goodbot.sim.rows import GRIP, HELD
from goodbot.sim.stage import Row, inline
from goodbot.sim.stages.shapes import (
    ACROSS_STEP,
    ALONG_STEP,
    FOOT_AHEAD,
    FOOT_LEFT,
    GIVE,
    SWING,
    TURN_GIVE,
    TURN_STEP,
    WHEEL_ARM,
)

Twist = tuple[Floats, Floats, Floats]
"""A motion in a body's own frame: ahead, to the left, and a turn in radians."""

_EXPECTED = HELD + 4
"""Two rows that a robot has in place of two more feet. An object with feet expects nothing."""


@inline
def plus(twist: Twist, other: Twist, times: Floats) -> Twist:
    """One twist plus a multiple of another."""
    return twist[0] + other[0] * times, twist[1] + other[1] * times, twist[2] + other[2] * times


@inline
def dot(twist: Twist, other: Twist) -> Floats:
    """Their inner product, such as a velocity's part along a unit push."""
    return twist[0] * other[0] + twist[1] * other[1] + twist[2] * other[2]


@inline
def let_go(body: Lanes, shape: Any) -> None:
    """Begin a part, in which the floor has its whole grip to spend."""
    body[HELD] = body[HELD + 1] = body[HELD + 2] = body[HELD + 3] = 0.0
    body[HELD + 4] = body[HELD + 5] = 0.0
    if shape[FOOT_AHEAD] > 0:
        body[HELD + 6] = body[HELD + 7] = 0.0


@inline
def expect(body: Lanes, shape: Any, ahead: Floats, turn: Floats) -> None:
    """Say how much speed and turn a robot's motors would add in this part without giving way."""
    body[_EXPECTED], body[_EXPECTED + 1] = ahead, turn * shape[WHEEL_ARM]


@inline
def hold(body: Lanes, shape: Any, slip: Twist, mask: Mask) -> Twist:
    """How the floor changes a slip, in the lanes of `mask`."""
    if shape[FOOT_AHEAD] > 0:
        return _on_feet(body, shape, slip, mask)
    return _on_wheels(body, shape, slip, mask)


@inline
def _settle_for(body: Lanes, foot: Row, wanted: Any, grip: Floats, mask: Mask) -> Any:
    """Have a foot or a wheel give what is `wanted`, up to its grip. Returns the change."""
    ahead, left = wanted
    share = minimum(grip / sqrt(ahead * ahead + left * left + 1e-20), 1)
    ahead = where(mask, ahead * share - body[foot], 0)
    left = where(mask, left * share - body[foot + 1], 0)
    body[foot] += ahead
    body[foot + 1] += left
    return ahead, left


@inline
def _on_feet(body: Lanes, shape: Any, slip: Twist, mask: Mask) -> Twist:
    """Each foot stops a quarter of the mass. They are placed so as to have the body's inertia."""
    ahead = left = moment = where(mask, 0, 0)
    for foot in range(4):
        x = shape[FOOT_AHEAD] if foot & 1 else -shape[FOOT_AHEAD]
        y = shape[FOOT_LEFT] if foot & 2 else -shape[FOOT_LEFT]
        row = HELD + 2 * foot
        wanted = (
            body[row] - 0.25 * (slip[0] - slip[2] * y),
            body[row + 1] - 0.25 * (slip[1] + slip[2] * x),
        )
        more = _settle_for(body, row, wanted, 0.25 * body[GRIP], mask)
        ahead, left, moment = ahead + more[0], left + more[1], moment + more[1] * x - more[0] * y
    return ahead, left, moment * shape[SWING]


@inline
def _on_wheels(body: Lanes, shape: Any, slip: Twist, mask: Mask) -> Twist:
    """If neither wheel skids, they stop all the slip but what their motors give way to."""
    left, right, grip = body[HELD], body[HELD + 2], 0.5 * body[GRIP]
    spin = slip[2] * shape[WHEEL_ARM]
    along = -0.5 * (slip[0] + (left + right - body[_EXPECTED] - slip[0]) * shape[GIVE])
    turn = -0.5 * (spin + (right - left - body[_EXPECTED + 1] - spin) * shape[TURN_GIVE])
    across = 0.5 * (body[HELD + 1] + body[HELD + 3] - slip[1])
    most = maximum(abs(left + along - turn), abs(right + along + turn))
    skids = most * most + across * across > grip * grip

    along *= where(skids, shape[ALONG_STEP], 1)
    turn *= where(skids, shape[TURN_STEP], 1)
    aside = -0.5 * shape[ACROSS_STEP] * slip[1]
    own = left + along - turn, where(skids, body[HELD + 1] + aside, across)
    its = right + along + turn, where(skids, body[HELD + 3] + aside, across)
    if shape[GIVE] + shape[TURN_GIVE] > 0:
        softness = (1 - shape[GIVE]) * shape[ALONG_STEP] / shape[ACROSS_STEP]
        own, its = _against_skid(own, grip, softness), _against_skid(its, grip, softness)
    own, its = (
        _settle_for(body, HELD, own, grip, mask),
        _settle_for(body, HELD + 2, its, grip, mask),
    )
    return own[0] + its[0], own[1] + its[1], (its[0] - own[0]) * (shape[FOOT_LEFT] * shape[SWING])


@inline
def _against_skid(wanted: Any, grip: Floats, softness: float) -> Any:
    """Turn what a wheel cannot give, so that its friction will be straight against its skid.

    A motor that gives way asks for only `softness` times as much along the wheel as across it.
    This is one step of Newton's method toward the nearest force in that measure.
    """
    along, across = wanted[0] * wanted[0], wanted[1] * wanted[1]
    excess = maximum(sqrt(along + across) / grip - 1, 0)
    excess *= (along + across) / (softness * along + across + 1e-20)
    return wanted[0] + wanted[0] * excess, wanted[1] + wanted[1] * (excess * softness)
