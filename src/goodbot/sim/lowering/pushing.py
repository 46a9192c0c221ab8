"""The phase "act" of a world with several bodies: they move in parts, and meet after each."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.sim import rows
from goodbot.sim.kernel import SKIP
from goodbot.sim.lowering.bodies import World
from goodbot.sim.lowering.loads import grip_of, has_heavy_load, parts_under_load
from goodbot.sim.lowering.motion import MAX_PARTS, Move, add_noise, add_part, end_move, parts_for
from goodbot.sim.lowering.variation import drawn
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.program import Line, Program
from goodbot.sim.stages import (
    arithmetic,
    pairs,
    pushing,
    scraping,
    sensors,
    shapes,
    slipping,
)
from goodbot.tasks.bodies import Object
from goodbot.tasks.roster import BodyGroup

FEW_BODIES = 24
"""About where testing every pair becomes slower than sorting the bodies."""
LONGEST_MOVE = 0.5
"""How far a body goes in one part. This and the next are shares of the least inner radius."""
SLACKS = {
    pushing.FIRST_PUSH: 0.002,
    pushing.SECOND_PUSH: 0.002,
    pushing.PUSH: 0.002,
    pushing.LAST_PUSH: 0.002,
    pushing.MAKE_WAY: 0.02,
    pushing.TAKE_BACK: 0.15,
    pushing.FEEL: 0.002,
}
"""The overlap that each remedy leaves alone. None over that of TAKE_BACK outlasts a part."""
PASSES, PASSES_WITH_BOXES, MOST_PASSES = 3, 6, 24
"""Times that the pairs are gone through. Discs get a series of pushes in the first, and boxes only
one in each. A push needs about n² more to get down a row of n cans."""
PASSES_UNDER_LOAD, SLACK_UNDER_LOAD = 48, 0.0001
"""For the pushes of a world with a heavy load. Whatever overlap or speed the passes leave is shared
out by mass alone, so a load that should stay creeps by that much in every part."""


class Mover(NamedTuple):
    """Bodies of one group that have one program, in so many `bands` that follow one another."""

    group: BodyGroup
    program: Program
    bands: int
    arenas: list[Walls]
    move: Move | None
    """None for what is fixed."""


def lower_moves(world: World, movers: Sequence[Mover]) -> int:
    """Add each mover's own phases of a move, and return how many parts a step is cut into.

    The phases are "begin move"; for each part "move", "collide", "collide again" and "rebound";
    and "end move".
    """
    parts, step_time = _parts(world, movers), world.roster.groups[0].step_time
    seconds = step_time / parts
    for group in world.solid_groups:
        _stand(world.shape_of(group), group, seconds)
    for mover in movers:
        group, program, _, _, move = mover
        if group.body:
            program.add(
                "begin move", arithmetic.fill, rows.WALL_X, rows.TOUCHES + 1 - rows.WALL_X, 0
            )
        if not move:
            continue
        add_noise(program, "begin move", group.as_robot, move, parts)
        add_part(program, "move", move, seconds)
        if group.body:
            _add_slipping(world, mover, move, seconds)
        if move.turned is not None:
            program.add("begin move", arithmetic.fill, move.turned, 1, 0)
            program.add("rebound", sensors.add_turn, move.turned, rows.ONE, step_time)
        if move.is_felt:
            program.add("end move", scraping.feel)
        end_move(program, "end move", move)
    return parts


def _add_slipping(world: World, mover: Mover, move: Move, seconds: float) -> None:
    """Add what the floor and the walls do to a solid body in a part of so many seconds."""
    group, program, _, arenas, _ = mover
    robot, shape = group.as_robot, world.shape_of(group)
    program.name("body.drive", rows.DRIVE_X, 3)
    program.name("body.slip", rows.SLIP_X, 3)
    program.add("place", arithmetic.add, rows.GRIP, 0, _grip(program, group), seconds, 0, 0)
    program.name("body.grip", rows.GRIP, 1)
    if scrapes := world.can_meet and group.is_robot and not robot.body.radius:
        for walls in arenas:
            walls.collide(program, "move", earlier=rows.ZERO)
        if robot.at_wall == "slide":
            program.add("move", scraping.scrape, move.real, shape, seconds)
        else:
            program.add("move", scraping.go_straight, move.real, seconds)
            for walls in arenas:
                walls.collide(program, "move", earlier=rows.ONE)
    fastest = LONGEST_MOVE * _least_radius(world) / seconds
    program.add("move", slipping.coast, move.real, shape, seconds, fastest)
    for walls in arenas:
        # If a wall undid every shove, squares that are wedged at it would stay so for good.
        collide = partial(walls.collide, program, is_shoved=scrapes)
        collide("collide", earlier=rows.ONE if scrapes else rows.ZERO)
        collide("collide again", earlier=rows.ONE)
    program.add("rebound", scraping.rebound, shape)


def _stand(lines: NDArray[np.float32], group: BodyGroup, seconds: float) -> None:
    """Fill in the columns of a group's `shapes` that say how it stands on the floor."""
    body, gyration = group.as_robot.body, float(lines[0, shapes.GYRATION_RADIUS])
    if not group.is_robot:
        feet = body.radius / 2 if body.radius else np.divide(body.half_sizes, math.sqrt(3))
        lines[:, [shapes.FOOT_AHEAD, shapes.FOOT_LEFT]] = feet
        return
    drive = group.as_robot.drive
    half_track = getattr(drive, "track", 2 * gyration) / 2
    lines[:, shapes.FOOT_LEFT], lines[:, shapes.WHEEL_ARM] = half_track, gyration**2 / half_track
    lags = np.array([drive.lag, drive.lag if drive.turn_lag is None else drive.turn_lag])
    lines[:, [shapes.GIVE, shapes.TURN_GIVE]] = lags / (lags + seconds)
    # How far a tire's slip changes for what it gives. The larger sets a step that is safe for both.
    leverage = (half_track / gyration) ** 2
    answers = (1 + lags / seconds) * [1, leverage]
    lines[:, [shapes.ALONG_STEP, shapes.TURN_STEP]] = answers / answers.max()
    lines[:, shapes.ACROSS_STEP] = min(1, 1 / leverage)


def _grip(program: Program, group: BodyGroup) -> int:
    """The row of the m/s² with which the floor holds a body."""
    robot = group.model
    if not isinstance(robot, Object) and robot.drive.grip:
        return drawn(program, "grip", robot.drive.grip, robot.variation.grip)
    return program.constant(grip_of(group))


def _least_radius(world: World) -> float:
    return min(group.as_robot.body.inner_radius for group in world.solid_groups)


def _parts(world: World, movers: Sequence[Mover]) -> int:
    """Enough that no body can jump a wall or another body, and that a push can build up."""
    moving = [mover for mover in movers if mover.move and mover.group.body]
    parts = max(parts_for(m.group.as_robot, walls) for m in moving for walls in m.arenas)
    if not world.can_meet:
        return parts
    fastest = max((mover.group for mover in moving), key=_stride)
    meters = _stride(fastest) * (1 + float(world.shapes[:, shapes.BOUNCE].max()))
    parts = max(parts, math.ceil(meters / (LONGEST_MOVE * _least_radius(world))))
    if parts > MAX_PARTS:
        smallest = min(world.solid_groups, key=lambda group: group.as_robot.body.inner_radius)
        raise InputError(
            f"{fastest.key or 'robot'}: it can move {_stride(fastest):g} m in one step, too far"
            f" beside {smallest.key or 'the robot'}, which is {2 * _least_radius(world):g} m wide;"
            " check the units, or shorten robot.step_time"
        )
    return max(parts, parts_under_load(world)) if has_heavy_load(world) else parts


def _stride(group: BodyGroup) -> float:
    """Meters that any point of a body's outline can go in a step by its own power."""
    if isinstance(group.model, Object):
        return group.model.top_speed * group.step_time if group.model.path else 0
    robot = group.model
    swing = 0 if robot.body.radius else math.radians(robot.top_turn) * robot.body.outer_radius
    # Two wheels cannot drive and turn at full rate at once.
    speed = max(robot.top_speed, swing) if robot.drive.kind == "wheels" else robot.top_speed + swing
    return speed * robot.step_time + math.sqrt(2) * robot.noise.position


def _pushes(world: World, is_loaded: bool) -> tuple[list[int], dict[int, float]]:
    """The remedy of each pass that pushes, and the slack of every remedy."""
    loose = sum(len(g.numbers) for g in world.solid_groups if g.mass < math.inf and not g.is_robot)
    passes = PASSES if world.shapes[:, shapes.RADIUS].all() else PASSES_WITH_BOXES
    passes = min(passes + loose**2, MOST_PASSES) if loose > 1 else passes
    first = pushing.FIRST_OF_MANY if is_loaded else pushing.FIRST_PUSH
    between = [pushing.PUSH] * ((PASSES_UNDER_LOAD if is_loaded else passes) - 3)
    remedies = [first, pushing.SECOND_PUSH, *between, pushing.LAST_PUSH]
    return remedies, SLACKS | dict.fromkeys(remedies, SLACK_UNDER_LOAD) if is_loaded else SLACKS


def _choose_crowd(lines: NDArray[np.float32]) -> int:
    """Fill in the column IN_CROWD of `shapes`, and return the place of one that is."""
    kinds = np.unique(lines[:, : shapes.IN_CROWD], axis=0, return_inverse=True)[1].ravel()
    commonest = np.bincount(kinds, lines[:, shapes.INVERSE_MASS] > 0).argmax()
    lines[:, shapes.IN_CROWD] = kinds == commonest
    return int(lines[:, shapes.IN_CROWD].argmax())


class Meetings:
    """Adds the lines, for the whole world, that find which bodies meet and part them."""

    def __init__(self, program: Program, world: World, parts: int) -> None:
        self._program, self._world = program, world
        self._seconds = world.roster.groups[0].step_time / parts
        # Either of two bodies may be pushed a whole move toward the other.
        self._margin = 2 * LONGEST_MOVE * _least_radius(world)
        count, self._is_few = len(world.solids), len(world.solids) <= FEW_BODIES
        self._most = min(count * (count - 1) // 2, self._room_for_pairs())
        self._pairs = program.row(count=self._most + 2)
        self._is_reversed = False
        self._is_loaded = has_heavy_load(world)
        self._pushes, self._slacks = _pushes(world, self._is_loaded)
        self._met, self._jammed = program.row(), program.row()
        self._bands = world.bands(world.solids)
        self._spare = rows.ZERO if self._is_few else program.row(count=pushing.SPARE_ROWS)
        self._crowd = _choose_crowd(world.shapes)
        if not self._is_few:
            self._ranks = world.ranks_of_solids(program)

    def _room_for_pairs(self) -> int:
        """A pair counts for its larger body or its smaller: the smaller has few such neighbors."""
        if self._is_few:
            return FEW_BODIES**2
        outlines = [(len(g.numbers), g.as_robot.body) for g in self._world.solid_groups]
        fill = min(body.area / (math.pi * body.outer_radius**2) for _, body in outlines)
        around = sum(count * (3 + self._margin / b.outer_radius) ** 2 for count, b in outlines)
        return math.ceil(around / fill)

    def push(self) -> None:
        """List the pairs that are near, and let those that overlap push each other."""
        add, world = partial(self._program.add, "act"), self._world
        if self._is_few:
            add(pairs.list_pairs, self._pairs, self._bands, world.shapes, self._margin)
            # Always begun from one end, a shared list would favor one of two robots at a ball.
            self._is_reversed = not self._is_reversed
        else:
            widest = world.shapes[:, shapes.OUTER_RADIUS].max()
            ranks = self._ranks.row, len(world.solids), widest, self._margin
            self._ranks.sort("act")
            add(pairs.sweep_pairs, self._pairs, self._most, *ranks)
        self._meet(rows.ONE, self._pushes)

    def clear_jams(self, collide_again: Iterable[Line]) -> None:
        """Part the bodies that still overlap, as where a wall has pushed one back.

        `collide_again` is the lines that then keep them out of the walls.
        """
        jammed = self._meet(rows.ONE, [pushing.MAKE_WAY], self._jammed)
        lines = self._program.lines["act"]
        first = len(lines)
        self._meet(jammed, [pushing.MAKE_WAY] * PASSES, first=1)
        lines += collide_again
        self._meet(jammed, [pushing.TAKE_BACK])
        skipped = lines[first:]
        lines[first:first] = [
            (arena, None, [SKIP, jammed, sum(own in (None, arena) for own, _, _ in skipped)])
            for arena in sorted({arena for arena, _, _ in skipped if arena is not None})
        ]
        if self._is_loaded:
            # A wall can put a body back into one that it met in no push.
            self._meet(rows.ONE, [pushing.FEEL])

    def _meet(self, wanted: int, remedies: list[int], met: int = 0, first: int = 0) -> int:
        """A line for each pass, so that the processor can work on several groups at once."""
        for number, remedy in enumerate(remedies, first):
            self._program.add(
                "act",
                pushing.meet,
                met=met or self._met,
                wanted=wanted,
                remedy=remedy,
                # There and back again, so that no body always has the last word.
                backward=(number + self._is_reversed) % 2,
                pairs=self._pairs,
                is_shared=self._is_few,
                spare=self._spare,
                crowd=self._crowd,
                bands=self._bands,
                shapes=self._world.shapes,
                slack=self._slacks[remedy] * _least_radius(self._world),
                seconds=self._seconds,
            )
            wanted = met or self._met
        return wanted
