"""From a task and a brain's shape to a program. Only signals that are read are computed."""

from collections.abc import Sequence

import numpy as np

from goodbot.brains import Brain
from goodbot.sim import rows
from goodbot.sim.drivers import Drivers
from goodbot.sim.lowering.bodies import World
from goodbot.sim.lowering.learning import Reinforcement
from goodbot.sim.lowering.motion import move_alone
from goodbot.sim.lowering.robot import add_ones, known_signals, lower_robot
from goodbot.sim.lowering.world import lower_world
from goodbot.sim.packing import rows_for
from goodbot.sim.program import Program
from goodbot.sim.stages import arithmetic, episode
from goodbot.sim.starts import start_poses
from goodbot.tasks import Task


def all_signals(task: Task, brain: Brain) -> list[str]:
    """What a recording holds unless it is told: everything, but for details of other bodies."""
    return list(filter(task.roster.is_recorded, known_signals(task, brain)))


def lower(
    task: Task,
    brain: Brain,
    watched: Sequence[str],
    summed: Sequence[str] = (),
    finals: Sequence[str] = (),
    *,
    lowest: Sequence[str] = (),
    highest: Sequence[str] = (),
    fresh: bool = False,
    stride: int = 0,
    reinforcement: Reinforcement | None = None,
    drivers: Drivers | None = None,
    packed: bool = False,
) -> Program:
    """The program of a task.

    Afterwards `rows[formula]` holds each `watched` formula, and `rows["final " + formula]` each of
    `finals` as it was when the episode ended. "sum ", "min " and "max " before a formula name what
    each of `summed`, `lowest` and `highest` came to over the steps since the phase "begin".

    `fresh` draws from the start poses kept for evaluation. `stride` is how far a lane's start
    number moves on at each reset. `drivers` take the place of those that the task gives its others.
    `packed` is for genomes as `sim/packing.py` deals them.
    """
    tallied = [*watched, *summed, *finals, *lowest, *highest]
    size, world, group = len(brain.genome), World(task.roster), task.roster.groups[0]
    program = Program(rows_for(size) if packed else size)
    if packed:
        program.gene_order = np.arange(size)
        program.add("begin", episode.skip_starts, program.first_own_row - 1)
    first = [goal for name, goal in task.goals.items() if task.episode.goal in (None, name)]
    goals = np.array([[goal.value] for goal in first] or [[0]])
    robot = lower_robot(program, task, brain, tallied, world, group, reinforcement)
    after_placing = program.lines.pop("place", [])
    for walls in robot.arenas:
        poses = start_poses(walls.layout, task.robot, fresh)
        program.add("place", episode.begin_episode, poses, goals, stride, arena=walls.arena)
    program.lines["place"] += after_placing
    if len(task.roster) == 1:
        move_alone(program, task.robot, robot.arenas, robot.move)
    else:
        lower_world(program, task, brain, world, robot, drivers or {}, fresh)

    robot.tally(program, tallied)
    # So that a recorded formula also has its value from before the first step.
    program.lines["ready"][:0] = program.lines["tally"] if watched else []
    alive = program.rows["alive"]
    for formula in finals:
        final = program.rows[f"final {formula}"] = program.rows[formula]
        if task.can_end:
            held = program.rows[f"final {formula}"] = program.row()
            program.add("tally", arithmetic.copy_where, held, final, 1, alive)
    _lower_clearing(program, len(task.roster) == 1)
    # These last until the phase "begin", through any resets.
    for formula in dict.fromkeys(summed):
        total, error = program.row(f"sum {formula}"), program.row(f"error of sum {formula}")
        program.add("begin", arithmetic.fill, total, 2, 0)
        program.add("tally", arithmetic.accumulate, total, error, program.rows[formula], alive)
    for word, sign, measured in (("min", -1, lowest), ("max", 1, highest)):
        for formula in dict.fromkeys(measured):
            best = program.row(f"{word} {formula}")
            program.add("begin", arithmetic.fill, best, 1, -sign * np.inf)
            program.add("tally", arithmetic.keep_extreme, best, program.rows[formula], sign, alive)
    return program


def _lower_clearing(program: Program, is_alone: bool) -> None:
    """Zero every row so far but the genome and the episode's name, before anything else."""
    own, end = program.first_own_row, rows.DRIVE_X if is_alone else rows.GENOME
    program.episode_rows = [(rows.KEY, end - rows.KEY), (own, program.row_count - own)]
    of_others = program.lines.pop("clear", [])
    for first, count in program.episode_rows:
        program.add("clear", arithmetic.fill, first, count, 0)
    add_ones(program)
    program.lines["clear"] += of_others
