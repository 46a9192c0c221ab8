"""A world of several bodies: each gets a band of rows, and its lines join the scored robot's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from goodbot.brains import Brain
from goodbot.sim import rows
from goodbot.sim.drivers import Drivers, seat_of
from goodbot.sim.kernel import BANDS, REPEAT
from goodbot.sim.lowering.bodies import World
from goodbot.sim.lowering.motion import Move
from goodbot.sim.lowering.pushing import Meetings, Mover, lower_moves
from goodbot.sim.lowering.robot import LoweredRobot, add_ones, lower_robot
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.placing import places_of, require_reachable, start_worlds
from goodbot.sim.program import DRIVE, THINK, Line, Program, salt
from goodbot.sim.stages import bodies, episode, motion
from goodbot.tasks import Task
from goodbot.tasks.arena import Start
from goodbot.tasks.bodies import Object
from goodbot.tasks.roster import BodyGroup

WANDER_PLACES = 256
"""How many places a thing that moves at random chooses from."""
WANDER_SECONDS = 10
"""About how long it heads for one that it cannot reach."""


def lower_world(
    program: Program,
    task: Task,
    brain: Brain,
    world: World,
    scored: LoweredRobot,
    drivers: Drivers,
    fresh: bool,
) -> None:
    """Add the other bodies to the program of the scored robot, and the lines that move them all."""
    groups = task.roster.groups
    movers = [Mover(groups[0], program, 1, scored.arenas, scored.move)]
    for group in groups:
        count = len(group.numbers) - (group is groups[0])
        if isinstance(group.model, Object):
            movers.append(_lower_object(program, task, group, group.model, fresh))
        elif count:
            movers.append(_lower_other(program, task, brain, world, group, drivers, count))
    parts = lower_moves(world, movers)
    for mover in movers:
        _steer(mover, parts)
    everyone = world.bands(range(len(task.roster)))
    # The others draw their own episodes' variations, so they are placed first.
    for arena, layout in enumerate(task.layouts):
        worlds = start_worlds(layout, groups, fresh)
        program.add("place", bodies.place_bodies, everyone, worlds, salt("world"), arena=arena)
    bands = _Bands(program, movers)
    for phase in ("clear", "place", "forget", "observe", "judge", "tally", "ready"):
        program.lines[phase] += bands.of_others(phase)
    program.lines["sense"] += bands.of_others("sense", "derive")
    _lower_act(program, world, bands, parts)
    world.begin_ranks()
    world.lay_out([0, *(first for _, first in program.bodies.values())])


def _lower_act(program: Program, world: World, bands: "_Bands", parts: int) -> None:
    """The others decide here, so that they go on while the scored robot is driven by hand."""
    meetings = Meetings(program, world, parts) if world.can_meet else None
    act = program.lines["act"]
    act += bands.of_others("decide", *DRIVE, "act")
    act += bands.of_all("begin move", "steer", "move")
    for part in range(1, parts + 1):
        following = ["steer", "move"] if part < parts else ["end move"]
        if meetings:
            meetings.push()
        act += bands.of_all("collide")
        if meetings:
            meetings.clear_jams(bands.of_all("collide again"))
        act += bands.of_all("rebound", *following)


class _Bands:
    """Gives every other body its rows, and wraps a mover's lines so that they run on those."""

    def __init__(self, program: Program, movers: Sequence[Mover]) -> None:
        self._scored = program
        self._others: list[tuple[Program, list[int]]] = []
        for group, own, count, *_ in movers[1:]:
            # With an odd height, the same row of many bodies spreads over the processor's cache.
            height = own.row_count | 1
            first = program.row(count=count * height)
            self._others.append((own, [BANDS, first, height, count]))
            for index, label in enumerate(group.labels[-count:]):
                program.bodies[label] = own, first + index * height

    def of_scored(self, *phases: str) -> list[Line]:
        return [line for phase in phases for line in self._scored.lines[phase]]

    def of_others(self, *phases: str) -> list[Line]:
        lines: list[Line] = []
        for program, heading in self._others:
            own = [line for phase in phases for line in program.lines[phase]]
            lines += [(None, None, heading), *own, (None, None, [REPEAT])] if own else []
        return lines

    def of_all(self, *phases: str) -> list[Line]:
        return self.of_scored(*phases) + self.of_others(*phases)


def _lower_other(
    scored: Program,
    task: Task,
    brain: Brain,
    world: World,
    group: BodyGroup,
    drivers: Drivers,
    count: int,
) -> Mover:
    seat = seat_of(task, brain, group, drivers)
    view, size = seat.task, len(seat.brain.genome)
    if group.other and group.other.turned:
        view = view.in_same_world({}, [layout.turned for layout in task.layouts])
    program = Program(size if seat.pool else 0, beside=scored)
    program.borrows_genome = not seat.pool
    robot = lower_robot(program, view, seat.brain, seat.watched or [], world, group)
    robot.tally(program, seat.watched or [])
    add_ones(program)
    lines = program.lines
    if seat.watched is None:
        # Nothing reads its goal before it decides, so that takes no section of its own.
        lines["decide"] = [line for phase in ("observe", *THINK) for line in lines.pop(phase, [])]
    if size and seat.pool:
        genomes = np.array([each.genome for each in seat.pool])
        program.add("place", motion.draw_from, rows.GENOME, genomes, salt("brain"))
    if seat.pool:
        lines["place"] += lines.pop("forget", [])
    return Mover(group, program, count, robot.arenas, robot.move)


def _lower_object(
    scored: Program, task: Task, group: BodyGroup, thing: Object, fresh: bool
) -> Mover:
    program, count = Program(beside=scored), len(group.numbers)
    if not (thing.can_be_pushed or thing.path):
        return Mover(group, program, count, [], None)
    add_ones(program)
    move = Move(real=program.row(count=3), noise=program.row(count=3))
    arenas = [Walls(layout, group.as_robot, index) for index, layout in enumerate(task.layouts)]
    if isinstance(thing.path, str):
        program.add("decide", episode.begin_step, np.zeros((0, 2)))
        # It roams the region that it starts in, or else the whole arena.
        roaming = thing.model_copy(update={"start": Start(region=thing.start.region)})
        for walls in arenas:
            places = places_of(walls.layout, replace(group, model=roaming), fresh)
            program.add(
                "decide",
                bodies.head_for,
                motion=move.real,
                aim=program.row("path.aim", bodies.AIM_ROWS),
                points=places[:WANDER_PLACES, :2].tolist(),
                speed=thing.speed,
                led_speed=thing.top_speed,
                seconds=group.step_time,
                restlessness=group.step_time / WANDER_SECONDS,
                salt=salt("path"),
                arena=walls.arena,
            )
    elif thing.path and thing.body:
        for walls in arenas:
            require_reachable(walls.layout, group, thing.path)
    return Mover(group, program, count, arenas, move)


def _steer(mover: Mover, parts: int) -> None:
    """A thing with a list of points aims anew for each part, so that it cuts no corner."""
    group, program, _, _, move = mover
    if move and isinstance(thing := group.model, Object) and isinstance(thing.path, list):
        following, seconds = program.row("path.following"), group.step_time / parts
        program.add(
            "steer", bodies.follow_points, move.real, following, thing.path, thing.speed, seconds
        )
