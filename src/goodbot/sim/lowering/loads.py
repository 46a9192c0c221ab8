"""Whether a world has a load so heavy that its pushes must be worked out closely.

A pass hands on no more than a robot's momentum, and the floor then gives the robot that back. So it
takes many passes for a push to reach the robot's grip, or the load's friction.
"""

import math

from goodbot.sim.lowering.bodies import World
from goodbot.tasks.bodies import Object
from goodbot.tasks.roster import BodyGroup

GRAVITY = 9.81
USUAL_GRIP = 7
"""The m/s² with which the tires of a robot that has no `drive.grip` hold against a push."""

HEAVY = 0.4
"""The share of what a robot easily pushes from which a load is heavy."""
ROW = 4
"""So many objects count as one load."""
SPEEDS_IN_A_PART, MOST_PARTS = 2, 16
"""Under load, a robot's grip can give it so many times its top speed in a part, if that does not
take more than so many parts."""


def grip_of(group: BodyGroup) -> float:
    """The m/s² with which the floor holds a body, before any variation."""
    if isinstance(group.model, Object):
        return group.model.friction * GRAVITY
    return group.model.drive.grip or USUAL_GRIP


def has_heavy_load(world: World) -> bool:
    """Whether loose objects are heavy for some robot, or robots differ in how well they hold."""
    robots = _robots(world)
    loose = [g for g in world.solid_groups if g.mass < math.inf and not g.is_robot]
    newtons = sum(sorted(_hold(group) for group in loose for _ in group.numbers)[-ROW:])
    if any(newtons >= HEAVY * _easy_push(group) for group in robots):
        return True
    return len({_hold(group) for group in robots}) > 1


def parts_under_load(world: World) -> int:
    """The parts of a step that let every robot's push build up in one of them."""
    speeds = max(grip_of(g) * g.step_time / g.as_robot.top_speed for g in _robots(world))
    return min(math.ceil(speeds / SPEEDS_IN_A_PART), MOST_PARTS)


def _robots(world: World) -> list[BodyGroup]:
    return [group for group in world.solid_groups if group.is_robot]


def _hold(group: BodyGroup) -> float:
    """The newtons that it takes to slide one of a group."""
    return group.mass * grip_of(group)


def _easy_push(group: BodyGroup) -> float:
    """The newtons that its grip and its motors allow, and that would not stop it in one step."""
    robot = group.as_robot
    stopping = robot.top_speed / max(robot.drive.lag, group.step_time)
    return group.mass * min(grip_of(group), stopping)
