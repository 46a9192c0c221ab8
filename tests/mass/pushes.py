"""Pushes played twice: by goodbot, and by pymunk in steps of half a millisecond.

The pymunk world is built from the task file alone. An object rubs on the floor at 24 points of its
area. A robot stands on two wheels, each with Coulomb friction and a DC motor whose force falls in
proportion to its speed.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pymunk
from worlds import at, room

import goodbot
from goodbot.sim.robots import Robots

GRAVITY, BETWEEN_BODIES, TICK = 9.81, 0.3, 0.0005
SHORTEST_LAG = 0.002
"""Seconds that stand for a motor with no lag."""

METERS, SHARE, DEGREES = 0.01, 0.1, 15
"""The tolerance: a body ends within 1 cm and a tenth of its path, and within 15 degrees."""


class Push(NamedTuple):
    """Robots that drive on among some objects, in a room of 2 by 1 m."""

    robot: dict
    start: dict
    objects: dict = {}
    rival: dict | None = None
    seconds: float = 2.0
    stops_after: float = math.inf
    """Seconds after which the first robot's motors are off."""
    motors: tuple = (1, 1)
    """Those of the first robot."""

    def motors_at(self, seconds):
        return self.motors if seconds < self.stops_after else (0, 0)

    def task(self, step_time):
        return room(
            robot=self.robot | {"step_time": step_time},
            arena__start=self.start,
            objects=self.objects,
            others={"rival": self.rival} if self.rival else {},
        )


def robot(body, mass=0.5, grip=7, lag=0.0, speed=0.3, track=0.08):
    # The motors that give it its lag also have to turn its moment of inertia.
    turn_lag = lag * _moment(1, body) / (track / 2) ** 2
    drive = {"kind": "wheels", "speed": speed, "track": track, "grip": grip}
    outline = dict.fromkeys(("radius", "length", "width")) | body
    return {"body": outline, "mass": mass, "drive": drive | {"lag": lag, "turn_lag": turn_lag}}


def _moment(mass, body):
    if body.get("radius"):
        return pymunk.moment_for_circle(mass, 0, body["radius"])
    return pymunk.moment_for_box(mass, (body["length"], body["width"]))


ROUND, SQUARE = {"radius": 0.05}, {"length": 0.1, "width": 0.1}


def can(x, y, mass=0.05):
    return {"body": {"radius": 0.033}, "mass": mass, "start": at(x, y)}


def box(x, y, heading=0):
    return {"body": {"length": 0.1, "width": 0.16}, "mass": 0.2, "start": at(x, y, heading)}


def ball(x, y):
    rolls = {"mass": 0.046, "friction": 0.02, "bounce": 0.6}
    return {"body": {"radius": 0.021}, "start": at(x, y), **rolls}


def _pushes():
    left = at(0.3, 0.5)
    for (weight, mass), (place, y) in itertools.product(
        {"light": 0.05, "heavy": 0.6}.items(), {"centered": 0.5, "off center": 0.52}.items()
    ):
        for shape, body in {"round": ROUND, "square": SQUARE}.items():
            push = Push(robot(body), left, {"can": can(0.45, y, mass)})
            yield f"{shape} robot, {weight} disc, {place}", push
    yield "heavy disc, with lag", Push(robot(SQUARE, lag=0.05), left, {"can": can(0.45, 0.5, 0.4)})
    yield "disc too heavy to move", Push(robot(SQUARE), left, {"can": can(0.45, 0.5, 1.2)})

    yield "box, flat", Push(robot(SQUARE), left, {"box": box(0.45, 0.5)})
    yield "box, flat and off center", Push(robot(SQUARE), left, {"box": box(0.45, 0.53)})
    yield "box, far off center", Push(robot(SQUARE), left, {"box": box(0.45, 0.59)})
    yield "box, off center, round robot", Push(robot(ROUND), left, {"box": box(0.45, 0.54)})
    yield "box, at a corner", Push(robot(SQUARE), left, {"box": box(0.5, 0.5, 25)})

    for name, mass in {"light": 0.05, "heavy": 0.18, "too heavy": 0.3}.items():
        cans = {f"can{n}": can(0.45 + 0.08 * n, 0.5, mass) for n in range(4)}
        yield f"chain of four {name} cans", Push(robot(SQUARE), left, cans)
    yield "chain of two cans", Push(robot(SQUARE), left, {"a": can(0.45, 0.5), "b": can(0.53, 0.5)})
    yield "can into a wall", Push(robot(SQUARE), at(1.6, 0.5), {"can": can(1.8, 0.5)})
    yield "can along a wall", Push(robot(SQUARE), at(0.3, 0.2, -30), {"can": can(0.43, 0.125)})
    yield (
        "can along a wall, round robot",
        Push(robot(ROUND), at(0.3, 0.2, -30), {"can": can(0.43, 0.125)}),
    )
    yield "box into a wall at 20°", Push(robot(ROUND), at(1.55, 0.5), {"box": box(1.87, 0.5, 20)})
    yield "box along a wall", Push(robot(SQUARE), at(0.3, 0.3, -30), {"box": box(0.43, 0.225, -30)})
    yield "can beside a wall", Push(robot(SQUARE), at(0.3, 0.052), {"can": can(0.45, 0.034)})

    def kick(start, **balls):
        return Push(robot(SQUARE, speed=0.5), start, balls, seconds=3, stops_after=0.4)

    yield "ball off a robot", kick(left, ball=ball(0.45, 0.5))
    yield (
        "ball off a round robot",
        kick(left, ball=ball(0.45, 0.53))._replace(robot=robot(ROUND, speed=0.5)),
    )
    yield "ball off a wall and back", kick(at(1.2, 0.5), ball=ball(1.35, 0.5))
    yield "ball off a wall at 45°", kick(at(0.3, 0.5, 45), ball=ball(0.41, 0.61))
    yield "ball off a ball, head on", kick(left, ball=ball(0.45, 0.5), other=ball(0.9, 0.5))
    yield "ball off a ball, glancing", kick(left, ball=ball(0.45, 0.5), other=ball(0.9, 0.52))

    rivals = {
        "lighter": {"mass": 0.3},
        "with less grip": {"grip": 4},
        "heavier, with less grip": {"mass": 0.7, "grip": 3},
    }
    meetings = {
        "head on": at(1.2, 0.5, 180),
        "at 30°": at(1.18, 0.6, 210),
        "side on": at(1, 0.33, 90),
    }
    for (kind, differs), (angle, start), lag in itertools.product(
        rivals.items(), meetings.items(), (0, 0.05)
    ):
        rival = {"robot": robot(SQUARE, lag=lag, **differs), "script": "ahead", "start": start}
        name = f"rival {kind}, {angle}" + (", with lag" if lag else "")
        yield name, Push(robot(SQUARE, lag=lag), at(0.75, 0.5), rival=rival, seconds=1.5)


def _steered():
    shapes, masses = {"round": ROUND, "square": SQUARE}, {"heavy": 0.6, "too heavy": 5}
    for shape, weight, motors in itertools.product(shapes, masses, [(1, 0.6), (1, 0)]):
        own = robot(shapes[shape], lag=0.035, speed=0.5, track=0.085)
        things = {"box": box(0.851, 0.5) | {"mass": masses[weight]}}
        push = Push(own, at(0.75, 0.5), things, seconds=0.5, motors=motors)
        yield f"{shape} robot, motors at {motors[0]} and {motors[1]}, {weight} box", push


def _held_out():
    def bout(name, own, its, start):
        rival = {"robot": its, "script": "ahead", "start": start}
        return name, Push(own, at(0.75, 0.5), rival=rival, seconds=1.5)

    sumo = {"lag": 0.035, "speed": 0.5, "track": 0.085}
    wide, long = robot(SQUARE, track=0.14), {"length": 0.14, "width": 0.08}
    yield bout("wide track, side on", wide, robot(SQUARE, mass=0.3), at(1, 0.33, 90))
    yield bout("narrow track, at 60°", robot(SQUARE, track=0.05), wide, at(1.1, 0.28, 120))
    weaker = robot(ROUND, grip=5, **sumo)
    yield bout("round sumo robots, offset", robot(ROUND, **sumo), weaker, at(1.2, 0.53, 180))
    yield bout("round sumo robots, side on", robot(ROUND, **sumo), weaker, at(1, 0.26, 90))
    yield bout("square and round sumo robots", robot(SQUARE, **sumo), weaker, at(1.15, 0.66, 215))
    yield bout("from behind", robot(SQUARE, speed=0.45), robot(long, speed=0.15), at(0.95, 0.53))

    aside = {"can": can(1.8, 0.8)}
    yield "wall at 15°", Push(robot(SQUARE, lag=0.06), at(0.3, 0.13, -15), aside)
    yield "wall at 65°", Push(robot(SQUARE), at(0.3, 0.25, -65), aside)
    yield "wall at 40°, long robot", Push(robot(long, track=0.07), at(0.3, 0.25, -40), aside)

    left, plank = at(0.3, 0.5), {"body": {"length": 0.04, "width": 0.24}}
    yield "plank, off center", Push(robot(ROUND), left, {"plank": box(0.45, 0.55) | plank})
    yield "box, end on", Push(robot(ROUND, lag=0.06), left, {"box": box(0.5, 0.52, 80)})
    yield "can into a box", Push(robot(SQUARE), left, {"can": can(0.42, 0.5), "b": box(0.6, 0.54)})


PUSHES = dict(_pushes())
STEERED = dict(_steered())
HELD_OUT = dict(_held_out())
"""Nothing in the simulator may be tuned on these."""


def in_goodbot(push, step_time):
    """(steps + 1, bodies, 3) of x, y and heading."""
    task = push.task(step_time)
    robots = Robots(task, goodbot.blank_brain(task), signals=sum(task.roster.pose_signals(), ()))
    poses = [robots.body_poses[0]]
    for step in range(round(push.seconds / step_time)):
        robots.step(1, push.motors_at((step + 0.5) * step_time))
        poses.append(robots.body_poses[0])
    return np.array(poses, float)


def in_pymunk(push, tick=TICK, floor=1.0):
    """(ticks + 1, bodies, 3). Friction and grip on the floor are `floor` times the task's."""
    task, space = push.task(0.1), pymunk.Space()
    space.iterations, space.collision_slop = 30, 1e-5
    space.collision_bias = 0.8 ** (1 / tick)
    _add_walls(space, *task.arenas[0].size)
    bodies, drives = [], []
    starts = [push.start, *(each["start"] for each in [push.rival, *push.objects.values()] if each)]
    for group, start in zip(task.roster.groups, starts, strict=True):
        bodies.append(body := _add_body(space, group.model, start))
        if group.is_robot:
            drives.append(_Wheels(space, body, group.model.drive, floor))
        else:
            _rest_on_floor(space, body, group.model, floor)

    def bounce(arbiter, *_):
        arbiter.restitution = max(shape.elasticity for shape in arbiter.shapes)

    space.on_collision(pre_solve=bounce)
    poses = [[(*body.position, math.degrees(body.angle)) for body in bodies]]
    for step in range(round(push.seconds / tick)):
        for number, wheels in enumerate(drives):
            wheels.drive((1, 1) if number else push.motors_at(step * tick))
        space.step(tick)
        poses.append([(*body.position, math.degrees(body.angle)) for body in bodies])
    return np.array(poses)


def _add_walls(space, width, height):
    thick = 0.1
    corners = [(-thick, -thick), (width + thick, -thick), (width + thick, height + thick)]
    corners += [(-thick, height + thick), corners[0]]
    for ends in itertools.pairwise(corners):
        space.add(pymunk.Segment(space.static_body, *ends, thick))


def _add_body(space, model, start):
    outline = model.body
    body = pymunk.Body(model.mass, _moment(model.mass, outline.model_dump()))
    body.position, body.angle = (start["x"], start["y"]), math.radians(start["heading"])
    if outline.radius:
        shape = pymunk.Circle(body, outline.radius)
    else:
        shape = pymunk.Poly.create_box(body, (outline.length, outline.width))
    # Pymunk multiplies the coefficients of the two shapes.
    shape.friction, shape.elasticity = math.sqrt(BETWEEN_BODIES), getattr(model, "bounce", 0)
    space.add(body, shape)
    return body


def _rest_on_floor(space, body, thing, floor):
    """Each point bears an equal share of the weight, for an equal share of the area."""
    outline = thing.body
    if outline.radius:
        rings = [outline.radius * math.sqrt((ring + 0.5) / 3) for ring in range(3)]
        points = [pymunk.Vec2d.from_polar(r, n * math.pi / 4) for r in rings for n in range(8)]
    else:
        along, across = ((np.arange(count) + 0.5) / count - 0.5 for count in (4, 6))
        points = list(itertools.product(along * outline.length, across * outline.width))
    for point in points:
        joint = pymunk.PivotJoint(space.static_body, body, (0, 0), point)
        joint.max_bias = 0
        joint.max_force = floor * thing.friction * thing.mass * GRAVITY / len(points)
        space.add(joint)


class _Wheels:
    """Along the wheels their friction is a force. Across them it is a joint that can give way."""

    def __init__(self, space, body, drive, floor):
        self.body, self.speed, self.track = body, drive.speed, drive.track
        self.grip = floor * body.mass * drive.grip / 2
        self.damping = body.mass / 2 / (drive.lag or SHORTEST_LAG)
        self.axle = pymunk.GrooveJoint(body, space.static_body, (-1, 0), (1, 0), body.position)
        self.axle.max_bias = 0
        space.add(self.axle)

    def drive(self, motors):
        body, across = self.body, 0
        ahead, aside = body.velocity.rotated(-body.angle)
        for left, power in zip((self.track / 2, -self.track / 2), motors, strict=True):
            force = self._force(power * self.speed - ahead + body.angular_velocity * left, aside)
            body.apply_force_at_local_point((force, 0), (0, left))
            across += math.sqrt(self.grip**2 - force**2)
        self.axle.anchor_b, self.axle.max_force = body.position, across

    def _force(self, shortfall, aside):
        """Friction is against the tire's slip, and the motor slows under it. Solved by halving."""
        low, high = -self.grip, self.grip
        if abs(aside) < 1e-6:
            return min(max(self.damping * shortfall, low), high)
        for _ in range(16):
            force = (low + high) / 2
            slip = shortfall - force / self.damping
            is_weak = force < self.grip * slip / math.hypot(slip, aside)
            low, high = (force, high) if is_weak else (low, force)
        return force


class Error(NamedTuple):
    """How far from the reference the bodies end."""

    meters: float
    degrees: float
    """Of robots and boxes. Nothing shows the heading of a round object."""
    of_tolerance: float
    """The worst of either, as a share of what is allowed."""


def error_of(push, poses, reference):
    groups = push.task(0.1).roster.groups
    has_heading = [group.is_robot or not group.body.radius for group in groups]
    paths = np.linalg.norm(np.diff(reference[..., :2], axis=0), axis=2).sum(axis=0)
    off = poses[-1] - reference[-1]
    meters, degrees = np.hypot(*off.T[:2]), abs((off[has_heading, 2] + 180) % 360 - 180).max()
    worst = max(*meters / (METERS + SHARE * paths), degrees / DEGREES)
    return Error(meters.max(), degrees, worst)
