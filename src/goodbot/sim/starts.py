"""The poses that episodes begin from: a pool of ones where the robot fits, drawn once an arena."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.sim import rows
from goodbot.sim.block import Block
from goodbot.sim.lowering.bodies import half_track
from goodbot.sim.lowering.sensors import lower_region
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.program import Program
from goodbot.sim.stages import arithmetic
from goodbot.tasks.course import Course
from goodbot.tasks.layout import Layout
from goodbot.tasks.robot import Robot
from goodbot.tasks.sealed import part_to_start_in
from goodbot.tasks.sensors import FloorSensor

POOL = 8192
MAX_DRAWS = 128
OFF_CENTER = 0.35
"""Widths of the tape by which a robot's center, and its sensors, start off the middle at most."""
OFF_HEADING = 15
"""Degrees by which a heading that the task gives may differ from the line's."""
LEAST_RUN = 0.4
"""Meters of an open course that lie ahead of a start, if it is twice as long."""

Poses = NDArray[np.float64]
"""(poses, 3): x, y and heading."""

_pools: WeakKeyDictionary[Layout, dict[tuple[object, ...], NDArray[np.float32]]] = (
    WeakKeyDictionary()
)


def start_poses(layout: Layout, robot: Robot, fresh: bool) -> NDArray[np.float32]:
    """(poses, 4): x, y, cos, sin. Training and evaluation (`fresh`) have separate pools."""
    known, key = _pools.setdefault(layout, {}), (robot.body, robot.at_wall, _nose(robot), fresh)
    if key not in known:
        known[key] = _draw_pool(layout, robot, np.random.default_rng(int(fresh)))
    return known[key]


def fits(layout: Layout, robot: Robot, poses: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Which poses (x, y, cos, sin) are clear of every wall, obstacle and unknown cell."""
    return _FitTest(layout, robot, None).passed_by(poses)


def _draw_pool(layout: Layout, robot: Robot, random: np.random.Generator) -> NDArray[np.float32]:
    """Poses on the course if it has room for any, or else wherever the arena's `start` allows."""
    part = part_to_start_in(layout, robot.body.inner_radius)
    ranges = layout.start_ranges(part)
    count = POOL if np.ptp(ranges, axis=1).any() else 1
    test = _FitTest(layout, robot, layout.start.region)

    def those_that_fit(draw: Callable[[], Poses]) -> NDArray[np.float32]:
        found = []
        for _ in range(MAX_DRAWS if count > 1 else 1):
            x, y, degrees = draw().T
            poses = np.column_stack(
                [x, y, np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]
            )
            if part:
                poses = poses[part.is_free(poses[:, :2])]
            found.append(poses[test.passed_by(poses)])
            if sum(map(len, found)) >= count:
                break
        return np.concatenate(found, dtype=np.float32)[:count]

    if count > 1 and (course := layout.course):
        pool = those_that_fit(lambda: _along(course, layout, _nose(robot), ranges, random))
        if len(pool):
            return pool
    # A place that the course does not pass through is meant as it stands.
    if layout.start.says_where or not layout.course:
        pool = those_that_fit(lambda: random.uniform(ranges[:, 0], ranges[:, 1], (count, 3)))
        if len(pool):
            return pool
    raise InputError(_no_room(layout, robot))


def _nose(robot: Robot) -> float:
    """Meters from the center ahead to the point that is set down on a line."""
    ahead = [sensor.at[0] for sensor in robot.sensors.values() if isinstance(sensor, FloorSensor)]
    return max([robot.body.inner_radius / 2, *ahead])


def _along(
    course: Course,
    layout: Layout,
    nose: float,
    ranges: NDArray[np.float64],
    random: np.random.Generator,
) -> Poses:
    """Poses within the ranges with the center and the nose on the tape, heading either way."""
    numbers, ways = random.integers(len(course.points), size=POOL), random.choice([-1, 1], POOL)
    ends = np.array([numbers, numbers + ways * max(1, round(nose / course.spacing))])
    normals = course.directions.take(ends, axis=0, mode="wrap")[..., ::-1] * (1, -1)
    sideways = random.uniform(-OFF_CENTER, OFF_CENTER, (2, POOL, 1)) * course.width
    centers, noses = course.at(ends) + normals * sideways
    x, y = (noses - centers).T
    middle = ranges[2].mean()
    poses = np.column_stack([centers, (np.degrees(np.arctan2(y, x)) - middle + 180) % 360 - 180])
    poses[:, 2] += middle

    # A single value, or a narrow range, takes the poses that are near enough to it.
    allowed = poses.clip(ranges[:, 0], ranges[:, 1])
    slack = (course.width / 2, course.width / 2, OFF_HEADING) - np.ptp(ranges, axis=1) / 2
    is_good = (abs(allowed - poses) <= slack.clip(0)).all(axis=1)
    if not layout.given_course:
        is_dark = layout.floor.under(np.vstack([centers, noses])).reshape(2, -1) < 128
        is_good &= (is_dark == (layout.arena.line == "black")).all(axis=0)
    if not course.closed:
        ahead = np.where(ways > 0, len(course.points) - 1 - numbers, numbers) * course.spacing
        is_good &= ahead >= min(LEAST_RUN, course.length / 2)
    return allowed[is_good]


def _no_room(layout: Layout, robot: Robot) -> str:
    start, (left, bottom, right, top) = layout.start, layout.bounds
    given = [
        f"{name} = {span[0]:g}" if span[0] == span[1] else f"{name} from {span[0]:g} to {span[1]:g}"
        for name, span in (("x", start.x), ("y", start.y))
        if span
    ]
    if start.region:
        given.append(f"the region {start.region!r}")
    if layout.course and not start.says_where:
        given.append("its center and nose on the line")
    narrowed = f" with {' and '.join(given)}" if given else ""
    return (
        f"arena.start: the robot, {2 * robot.body.inner_radius:g} m wide, fits nowhere{narrowed} in"
        f" this arena, which spans x from {left:g} to {right:g} and y from {bottom:g} to {top:g};"
        " start it clear of walls, obstacles and unknown cells, and check the sizes"
    )


class _FitTest:
    """Whether poses fit, by the same stages that will then keep the robot out of the walls."""

    def __init__(self, layout: Layout, robot: Robot, region: str | None) -> None:
        self.layout, self.program = layout, Program()
        self.walls, shapes = Walls(layout, robot), list(layout.arena.obstacles)
        self.wanted = [False] * len(shapes) + [True] * bool(region)
        self.first = self.program.row(count=len(self.wanted))
        self.program.add("test", arithmetic.fill, rows.ONE, 1, 1)
        for row, shape in enumerate(shapes, self.first):
            lower_region(self.program, "test", row, shape, None)
        if region:
            within, row = layout.arena.regions[region], self.first + len(shapes)
            lower_region(self.program, "test", row, within, None, half_track(robot, within))
        self.walls.collide(self.program, "test", earlier=rows.ZERO)
        self.table = self.program.table(["test"])

    def passed_by(self, poses: NDArray[np.floating]) -> NDArray[np.bool_]:
        """Which poses (x, y, cos, sin) touch nothing, and lie in the region if there is one."""
        points, (low, high) = poses[:, :2], np.reshape(self.layout.bounds, (2, 2))
        passed = ((points > low) & (points < high)).all(axis=1)
        passed &= self.walls.is_open(points.astype(float))
        if not passed.any():
            return passed
        block = Block(self.program, int(passed.sum()))
        block[rows.X : rows.SIN + 1] = block[rows.LAST_X : rows.LAST_SIN + 1] = poses[passed]
        block.run(self.table)
        touching = block[rows.WALL_AHEAD : rows.WALL_LEFT + 1].any(axis=1)
        inside = block[self.first : self.first + len(self.wanted)]
        passed[passed] = ~touching & (inside == self.wanted).all(axis=1)
        return passed
