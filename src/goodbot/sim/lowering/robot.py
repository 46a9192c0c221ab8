"""One robot's lines: its sensors, its controller, its motors and its judge."""

from collections.abc import Sequence
from typing import NamedTuple

from goodbot import signals
from goodbot.brains import Brain
from goodbot.controller.lowering import Controller
from goodbot.errors import InputError, unknown
from goodbot.sim import rows
from goodbot.sim.lowering.bodies import Company, World
from goodbot.sim.lowering.controller import TablePrinter
from goodbot.sim.lowering.course import lower_course
from goodbot.sim.lowering.formulas import Formulas
from goodbot.sim.lowering.judge import lower_judge
from goodbot.sim.lowering.learning import Reinforcement, lower_reinforcement
from goodbot.sim.lowering.motion import Move, begin_move
from goodbot.sim.lowering.sensors import lower_sensors, reserve_sensors
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.program import Program
from goodbot.sim.stages import arithmetic
from goodbot.tasks import Task
from goodbot.tasks.roster import BodyGroup


class LoweredRobot(NamedTuple):
    """What is left to do for a robot: to put it down, to move it, and to tally its formulas."""

    controller: Controller
    arenas: list[Walls]
    move: Move

    def tally(self, program: Program, formulas: Sequence[str]) -> None:
        """Give each of the formulas that it was lowered for a row of that name."""
        lines = Formulas(program, "tally")
        for formula in dict.fromkeys(formulas):
            program.rows[formula] = lines.row(self.controller.formulas[formula])


def add_ones(program: Program) -> None:
    """Set the rows that are 1 when an episode begins, once a body's rows have been cleared."""
    for row in {rows.ONE, program.rows.get("alive", rows.ONE)}:
        program.add("clear", arithmetic.fill, row, 1, 1)


def known_signals(task: Task, brain: Brain) -> list[str]:
    """Everything that a formula can read, or a recording hold."""
    missing = set(task.outputs)
    if any(layout.target is None for layout in task.layouts):
        missing |= {"target_distance", "target_bearing"}
        missing |= {n for n, each in task.roster.signals.items() if each.kind == "target_distance"}
    if not all(arena.line for arena in task.arenas):
        missing.add("line_distance")
    if task.has_course and not all(arena.has_course for arena in task.arenas):
        missing |= signals.COURSE.keys()
    names = [name for name in task.signal_names if name not in missing]
    return [*names, *brain.outputs, *brain.inner_signals, *signals.JUDGED]


def lower_robot(
    program: Program,
    task: Task,
    brain: Brain,
    formulas: Sequence[str],
    world: World,
    group: BodyGroup,
    reinforcement: Reinforcement | None = None,
) -> LoweredRobot:
    """Add all of a robot's lines but those that place it and move it. `task` is as it sees it."""
    formulas = [*formulas, *task.judging_formulas]
    if reinforcement:
        formulas += ["reward", "rule"] if reinforcement.rule_rates else ["reward"]
    controller = Controller(task, brain, formulas, show_outputs=bool(reinforcement))
    needed = set(controller.read)
    _require_known(task, brain, needed)
    robot, company = task.robot, Company(program, world, group)
    program.rows.update(zip(robot.drive.motors, (rows.MOTOR_A, rows.MOTOR_B), strict=True))
    printer = TablePrinter(program, controller.brain, learns=bool(reinforcement))
    reserve_sensors(program, robot)
    for name in [*task.signal_names, *signals.JUDGED]:
        # There can be thousands of those about bodies.
        if name not in task.roster.signals:
            program.row(name)
    if not task.can_end:
        program.rows["alive"] = rows.ONE
    arenas = [Walls(layout, robot, index) for index, layout in enumerate(task.layouts)]

    company.lower_signals(task.layouts, needed)
    lower_sensors(program, task, arenas, needed, company)
    if task.has_course:
        lower_course(program, task, needed)
    for phase, statements in controller.phases.items():
        printer.print(phase, statements)
    move = begin_move(program, robot, needed, task.can_end)
    lower_judge(program, controller, needed)
    if reinforcement:
        lower_reinforcement(program, printer.layers, reinforcement)
    program.add("ready", arithmetic.fill, rows.STARTED, 1, 1)
    return LoweredRobot(controller, arenas, move)


def _require_known(task: Task, brain: Brain, needed: set[str]) -> None:
    known = known_signals(task, brain)
    if len(set(known)) < len(known):
        twice = next(name for name in known if known.count(name) > 1)
        raise InputError(f"the task has a signal {twice!r}, and so has the brain; rename it")
    # A missing target or line has a better message of its own.
    explained = {*signals.STANDARD, *(signals.COURSE if task.has_course else ())}
    for name in sorted(needed - {*known, *explained, *task.roster.signals}):
        raise InputError(unknown("signal", name, known))
