"""Two bodies that push each other, by mass and grip.

A contact changes their slips by an impulse, as in a collision. Overlap is taken out of the
positions alone, so that it never turns into speed.
"""

from typing import Any

from goodbot.sim.lanes import (
    Lanes,
    Mask,
    maximum,
    spread,
    where,
)
from goodbot.sim.rows import (
    COS,
    DRIVE_X,
    SIN,
    SLIP_X,
    X,
    Y,
)
from goodbot.sim.stage import inline
from goodbot.sim.stages.floor import Twist, dot, hold, plus
from goodbot.sim.stages.maths import clamp, in_robot_frame, rotate
from goodbot.sim.stages.shapes import (
    BOUNCE,
    INVERSE_MASS,
    SWING,
    Contact,
)
from goodbot.sim.stages.slipping import add_slip, nudge, twist_at

RUBBING = 0.3
"""The coefficient of friction between two bodies."""

_Moved = tuple[Twist, Twist]
"""How far a body's slip and its pose have changed."""


@inline
def unit_pushes(body: Lanes, contact: Contact) -> tuple[Twist, Twist]:
    """A unit push along the normal, and one across it to its left: each a force and its moment."""
    _, normal_x, normal_y, x, y = contact
    ahead, left = in_robot_frame(body, normal_x, normal_y)
    x, y = x - body[X], y - body[Y]
    return (ahead, left, x * normal_y - y * normal_x), (-left, ahead, x * normal_x + y * normal_y)


@inline
def answer_to(way: Twist, lightness: float, swing: float) -> Twist:
    """What a unit push does to a body of this inverse mass."""
    return way[0] * lightness, way[1] * lightness, way[2] * (lightness * swing)


@inline
def _pushed(moved: _Moved, answers: tuple[Twist, Twist], impulse: Any, shove: Any) -> _Moved:
    """After an impulse and a shove of the position, each along the normal and across it."""
    (change, shift), (along, across) = moved, answers
    change = plus(plus(change, along, impulse[0]), across, impulse[1])
    return change, plus(plus(shift, along, shove[0]), across, shove[1])


@inline
def _held(
    moved: _Moved, body: Lanes, shape: Any, slip: Twist, mask: Mask, seconds: float
) -> _Moved:
    """After the floor's answer. `slip` is from before the first push."""
    if shape[INVERSE_MASS] == 0:
        return moved
    change, shift = moved
    held = hold(body, shape, plus(slip, change, 1), mask)
    return plus(change, held, 1), plus(shift, held, seconds)


@inline
def _apply(body: Lanes, moved: _Moved) -> None:
    change, shift = moved
    add_slip(body, change)
    x, y = rotate(shift[0], shift[1], body[COS], body[SIN])
    nudge(body, x, y, shift[2])


@inline
def collide(
    a: Lanes, b: Lanes, shapes: Any, contact: Contact, meets: Mask, turns: int, seconds: float
) -> None:
    """Collisions with friction, which keep momentum and never add energy.

    The two bodies and the floor take `turns` in all: first a push, then the floor, and so on.
    """
    first, second = shapes
    own, its = unit_pushes(a, contact), unit_pushes(b, contact)
    own_answers = (
        answer_to(own[0], -first[INVERSE_MASS], first[SWING]),
        answer_to(own[1], -first[INVERSE_MASS], first[SWING]),
    )
    its_answers = (
        answer_to(its[0], second[INVERSE_MASS], second[SWING]),
        answer_to(its[1], second[INVERSE_MASS], second[SWING]),
    )
    own_slip, its_slip = twist_at(a, SLIP_X), twist_at(b, SLIP_X)
    own_speed = plus(twist_at(a, DRIVE_X), own_slip, 1)
    its_speed = plus(twist_at(b, DRIVE_X), its_slip, 1)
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
    own_move = its_move = none, none
    for turn in range(0, turns, 2):
        (own_change, own_shift), (its_change, its_shift) = own_move, its_move
        impulse = maximum(closing + dot(own[0], own_change) - dot(its[0], its_change), 0) * springy
        shove = maximum(contact[0] + dot(own[0], own_shift) - dot(its[0], its_shift), 0) * mass
        stopping = sliding + dot(own[1], own_change) - dot(its[1], its_change) - impulse * coupling
        stopping *= mass_across
        rub = clamp(stopping, -RUBBING * impulse, RUBBING * impulse)
        drag = clamp(stopping * seconds, -RUBBING * shove, RUBBING * shove)
        own_move = _pushed(own_move, own_answers, (impulse, rub), (shove, drag))
        its_move = _pushed(its_move, its_answers, (impulse, rub), (shove, drag))
        if turn + 1 < turns:
            own_move = _held(own_move, a, first, own_slip, meets, seconds)
            its_move = _held(its_move, b, second, its_slip, meets, seconds)
    _apply(a, own_move)
    _apply(b, its_move)
