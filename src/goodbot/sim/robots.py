"""Robots that go on from call to call: for step learners, lessons, Gymnasium and tethers."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.brains import Brain, Genomes
from goodbot.errors import InputError, unknown
from goodbot.sim import rows
from goodbot.sim.block import Block
from goodbot.sim.drivers import Drivers
from goodbot.sim.lowering.formulas import Formulas, Range
from goodbot.sim.lowering.learning import Reinforcement
from goodbot.sim.lowering.task import all_signals, lower
from goodbot.sim.program import CONCLUDE, DRIVE, MOVE, RESET, STEP, THINK, Program, only_if
from goodbot.sim.seeds import derive_seed
from goodbot.sim.stages import arithmetic, bodies
from goodbot.sim.starts import fits
from goodbot.sim.trace import Trace
from goodbot.tasks import Task
from goodbot.tasks.drives import Motors
from goodbot.tasks.units import Point

Judge = Callable[[Mapping[str, NDArray[np.float32]]], ArrayLike]
"""Gives each robot's reward from its signals, in place of the task's rules."""

AGE = "episode.age"
"""A signal of `Robots` alone: the steps since the episode began, if episodes restart."""

_CARRY_OUT = (*DRIVE, *MOVE, *CONCLUDE)
_JUDGED = STEP.index("judge") + 1


class Robots:
    """`count` robots of one task that do not meet, each with a genome of its own.

    With one seed, robot i begins as episode i of `record` does. With a seed for each, a robot does
    not depend on the others. `robots["x"]` reads or writes a signal, as (count,). Only `signals`
    (formulas; default: every signal) are sure to be computed. `robots["sum " + formula]` adds up
    each of `sums`.

    A robot whose episode has ended, or has lasted `episode_steps`, begins its next one by itself.
    With `reinforcement` each brain learns by CRBP as it goes.

    Each has a world of its own, with the task's other bodies. `robots["x@ball"]` is a row of one
    of those, and `drivers` take over other robots.
    """

    def __init__(
        self,
        task: Task,
        brain: Brain,
        count: int = 1,
        seed: int | Sequence[int] = 0,
        *,
        signals: Sequence[str] | None = None,
        sums: Sequence[str] = (),
        episode_steps: int | None = None,
        reinforcement: Reinforcement | None = None,
        fresh: bool = False,
        drivers: Drivers | None = None,
    ) -> None:
        self.task, self.brain, self.count = task, brain, count
        self.signals = all_signals(task, brain) if signals is None else list(signals)
        self.arena = 0
        """The arena that they are in. Reset after changing it."""
        stride = 1 if isinstance(seed, Sequence) else count
        watched = [name for name in self.signals if name != AGE]
        self.program = lower(
            task,
            brain,
            watched,
            sums,
            fresh=fresh,
            stride=stride,
            reinforcement=reinforcement,
            drivers=drivers,
        )
        self._restarts = bool(episode_steps) or task.can_end
        self._lower_restart(episode_steps)
        self._tables: dict[tuple[int, tuple[str, ...]], NDArray[np.int32]] = {}
        self._genes = slice(rows.GENOME, self.program.first_own_row)
        self._traced = self.rows(self.signals)
        self.block = Block(self.program, count)
        self.block[self._genes] = brain.genome
        self.reseed(seed)
        self.reset()

    def _lower_restart(self, episode_steps: int | None) -> None:
        """Set every row aside, reset all, and put the rows back where no restart was due."""
        program = self.program
        age, due, kept = program.row(AGE), program.row("restart.due"), program.row()
        program.add("clear", arithmetic.fill, age, 1, 0)
        if self._restarts:
            program.add("act", arithmetic.add, age, 1, age, 1, rows.ZERO, 0)
        ask = Formulas(program, "restart.ask")
        ask.choose(due, [Range(age, episode_steps or math.inf, math.inf)], 1, program.rows["ended"])
        Formulas(program, "restart.save").choose(kept, [Range(due, 0, 0)], 1, rows.ZERO)
        for first, count in [*program.episode_rows, (rows.START, 1), (age, 1)]:
            aside = program.row(count=count)
            program.add("restart.save", arithmetic.copy_where, aside, first, count, kept)
            program.add("restart.restore", arithmetic.copy_where, first, aside, count, kept)

    # Episodes

    def reseed(self, seed: int | Sequence[int], same_starts: bool = False) -> None:
        """Choose the episodes that the next resets begin: with `same_starts`, the same for all."""
        seeds = [derive_seed(each) for each in (seed if isinstance(seed, Sequence) else [seed])]
        different = 1 if same_starts or isinstance(seed, Sequence) else self.count
        self.block[rows.SEED] = np.array(seeds, np.uint32).view(np.float32)
        self.block[rows.START] = np.arange(different, dtype=np.uint32).view(np.float32)

    def reset(self, which: ArrayLike | None = None) -> None:
        """Begin the next episode of every robot, or of those in a mask. Genomes stay."""
        if which is None:
            self.run(*RESET)
        else:
            self["restart.due"] = which
            self.run("restart.do")

    def forget(self) -> None:
        """Clear what the brains remember."""
        self.run("forget")

    def clear_sums(self) -> None:
        """Set the running total of each of `sums` back to 0."""
        self.run("begin")

    # Whole steps

    def step(self, steps: int = 1, motors: Motors | None = None) -> Trace:
        """Take steps and record `signals`. With `motors`, hold those in place of the brains'."""
        values = self.block.run(self.step_table(motors), steps, self._traced)
        return Trace(self.signals, values.swapaxes(1, 2))

    def advance(self, steps: int, judge: Judge | None = None) -> None:
        """Take steps without recording them."""
        if judge is None:
            self.run("restart", *STEP, steps=steps)
            return
        first, second = self.table("restart", *STEP[:_JUDGED]), self.table(*STEP[_JUDGED:])
        # Views of (groups, lanes): a copy of each signal would cost more than the step.
        lanes = self.block.array[:, :, : self.count].swapaxes(0, 1)
        signals = {name: lanes[self._row(name)] for name in self.signals}
        for _ in range(steps):
            self.block.run(first)
            reward = judge(signals)
            signals["reward"][...], signals["punished"][...] = reward, np.less(reward, 0)
            self.block.run(second)

    def try_out(
        self, genes: ArrayLike, values: NDArray[np.float32], steps: int
    ) -> NDArray[np.float32]:
        """Take steps with some genes set to `values`, (genes, count).

        Returns (signals, steps + 1, count), from before the first step but after any restart.
        """
        for gene, own in zip(np.asarray(genes), values, strict=True):
            self.block[rows.GENOME + gene] = own
        self.run("restart", "tally")
        return self.block.run(self.step_table(None), steps, self._traced)

    # Parts of a step, for agents and learners that take the place of the rest

    def observe(self, which: ArrayLike | None = None) -> NDArray[np.float32]:
        """Begin a step of every robot, or of those in a mask. Returns (signals, count).

        This brings the next goal into force.
        """
        with self._only(which):
            return self.block.run_once(self.table("observe", "tally"), self._traced)

    def act(
        self, motors: ArrayLike, *, restart: bool = False, observe: bool = False
    ) -> NDArray[np.float32]:
        """End a step with these motors, (count, 2) from -1 to 1. Returns (signals, count).

        With `restart`, a robot whose episode was already over begins its next one instead. With
        `observe`, the next step is begun in the same call.
        """
        self.block[rows.MOTOR_A : rows.MOTOR_B + 1] = motors
        phases: tuple[str, ...] = (*DRIVE, *MOVE, "derive", "judge")
        if restart:
            phases = ("restart.ask", *phases, "restart.do")
        if observe:
            phases = (*phases, "observe")
        return self.block.run_once(self.table(*phases, "tally"), self._traced)

    def judge(self) -> None:
        """Apply the goals and rules to the robots as they stand."""
        self.run("judge")

    def explore(self, steps: int = 1) -> None:
        """Let each brain think for some steps on its present inputs, then draw its motors."""
        self.run("observe", "think", steps=steps)
        self.run("explore", "decode")

    def reinforce(self, reward: ArrayLike) -> None:
        """Train each brain by CRBP on its latest draw."""
        self["reward"] = reward
        self.run("learn")

    # Phases, for the rest of the simulator

    def run(self, *phases: str, steps: int = 1) -> None:
        """Run some phases in order, `steps` times over."""
        self.block.run(self.table(*phases), steps)

    def table(self, *phases: str) -> NDArray[np.int32]:
        """The lines of some phases. Besides those of the program there is "restart"."""
        key = self.arena, phases
        if key not in self._tables:
            self._tables[key] = np.concatenate([self._phase(phase) for phase in phases])
        return self._tables[key]

    def step_table(self, motors: Motors | None, real: bool = False) -> NDArray[np.int32]:
        """The lines of a step in which the brain decides, or else `motors` are held.

        That of a `real` robot ends once its motors' powers are known.
        """
        before, after = (["observe"], DRIVE) if real else (["restart", "observe"], _CARRY_OUT)
        if motors is None:
            return self.table(*before, *THINK, *after)
        return np.concatenate([self.table(*before), _holding(*motors), self.table(*after)])

    def _phase(self, phase: str) -> NDArray[np.int32]:
        program = self.program
        if phase == "restart":
            halves = [self._phase("restart.ask"), self._phase("restart.do")]
            return np.concatenate(halves) if self._restarts else program.table([])
        if phase == "restart.do":
            reset = program.table(["restart.save", *RESET, "restart.restore"], self.arena)
            return only_if(program.rows["restart.due"], reset)
        return program.table([phase], self.arena)

    # State

    @property
    def states(self) -> NDArray[np.float32]:
        """(count, size): all there is to each robot, for other `Robots` made in the same way."""
        return self.block[:]

    @states.setter
    def states(self, states: ArrayLike) -> None:
        self.block[:] = states

    def describe_state(self, state: NDArray[np.float32]) -> dict[str, list[int]]:
        """One robot's state as the bits of each named part, which later releases can read too."""
        spans = self.program.named_spans()
        return {name: state[span].view(np.uint32).tolist() for name, span in spans.items()}

    def state_from(self, described: Mapping[str, Sequence[int]]) -> NDArray[np.float32]:
        """The first robot's state, with the parts that `describe_state` gave laid over it."""
        state = self.states[0]
        for name, span in self.program.named_spans().items():
            if name in described:
                state[span] = np.array(described[name], np.uint32).view(np.float32)
        return state

    def rows(self, names: Sequence[str]) -> NDArray[np.int32]:
        """The row of each signal."""
        return np.array([self._row(name) for name in names], np.int32)

    def _row(self, name: str) -> int:
        if (row := self.program.find(name)) is None:
            raise InputError(unknown("signal", name, self.signals))
        return row

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.block[self._row(name)]

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self.block[self._row(name)] = values

    @property
    def poses(self) -> NDArray[np.float32]:
        """(count, 3): x, y, heading. Setting them does not check that they fit; `place` does."""
        x, y, cos, sin = self.block[rows.X : rows.SIN + 1].T
        return np.column_stack([x, y, np.degrees(np.arctan2(sin, cos))])

    @poses.setter
    def poses(self, poses: ArrayLike) -> None:
        self.block[rows.X : rows.SIN + 1] = _with_unit_headings(poses)
        self.block[rows.WALL_AHEAD : rows.WALL_LEFT + 1] = 0
        self._come_to_rest(0)
        self._look_around()

    def _come_to_rest(self, first: int) -> None:
        """Stop the sliding of the body whose band begins at a row."""
        self.block[first + rows.SLIP_X : first + rows.SLIP_TURN + 1] = 0

    def _look_around(self) -> None:
        self.block[rows.STARTED] = 0
        self.run("sense", "derive", "ready")

    @property
    def body_poses(self) -> NDArray[np.float32]:
        """(count, bodies, 3): the pose of every body in each world, in the order of the roster."""
        firsts = [0, *(first for _, first in self.program.bodies.values())]
        x, y, cos, sin = (self.block[np.add(firsts, row)] for row in range(rows.X, rows.SIN + 1))
        return np.stack([x, y, np.degrees(np.arctan2(sin, cos))], axis=-1)

    def place_body(self, label: str, poses: ArrayLike) -> None:
        """Set another body down at rest, at a pose that is not checked: x, y and heading."""
        self.place_bodies({label: poses})

    def place_bodies(self, poses: Mapping[str, ArrayLike]) -> None:
        """The same for several at once, by their labels. The scored robot may be among them."""
        others = self.program.bodies
        for label in poses.keys() & others.keys():
            first = others[label][1]
            self.block[first + rows.X : first + rows.SIN + 1] = _with_unit_headings(poses[label])
            self._come_to_rest(first)
        if (own := next(iter(self.task.roster.labels))) in poses:
            self.poses = np.asarray(poses[own])
        else:
            self._look_around()

    def lead(self, label: str, point: Point | None) -> None:
        """Have a thing that moves at random head for a point instead, or with None go on."""
        aim = self._row(f"path.aim@{label}")
        self.block[aim + bodies.AIM_X : aim + bodies.AIM_Y + 1] = point or (0, 0)
        self.block[aim + bodies.IS_LED] = point is not None

    @property
    def motors(self) -> NDArray[np.float32]:
        """(count, 2): what the brain or a reflex last asked of the motors."""
        return self.block[rows.MOTOR_A : rows.MOTOR_B + 1]

    @motors.setter
    def motors(self, motors: ArrayLike) -> None:
        self.block[rows.MOTOR_A : rows.MOTOR_B + 1] = np.clip(motors, -1, 1)

    @property
    def genomes(self) -> Genomes:
        """(count, genome size). Setting them leaves what the brains remember: see `forget`."""
        return self.block[self._genes]

    @genomes.setter
    def genomes(self, genomes: ArrayLike) -> None:
        checked = np.array(genomes, np.float32, ndmin=2)
        self.brain.as_genomes(checked, self._genes.stop - self._genes.start)
        self.brain.check_genomes(checked)
        self.block[self._genes] = checked

    def feel(self, readings: Mapping[str, float]) -> None:
        """Take a real robot's readings, in place of the phase "sense"."""
        for name, reading in readings.items():
            self[name] = reading
        self["touching"] = any(readings[name] for name in self.task.robot.bumpers)

    def place(
        self, x: ArrayLike, y: ArrayLike, heading: ArrayLike, which: ArrayLike = True
    ) -> bool:
        """Set the robots, or those in a mask, down and let them look around.

        Each of x, y and heading is a number or (count,). False, with nothing changed, if a robot
        does not fit there.
        """
        *pose, chosen = np.broadcast_arrays(x, y, heading, np.atleast_1d(which))
        poses = np.column_stack(pose)
        if not self.fit(poses[chosen]):
            return False
        with self._only(chosen):
            self.poses = poses
        return True

    def fit(self, poses: ArrayLike, label: str | None = None) -> bool:
        """Whether a robot, or another body, would be clear of the walls at each pose."""
        robot = self.task.roster.labels[label].as_robot if label else self.task.robot
        return bool(fits(self.task.layouts[self.arena], robot, _with_unit_headings(poses)).all())

    @contextmanager
    def _only(self, which: ArrayLike | None) -> Iterator[None]:
        """Take back what is done meanwhile to the robots outside a mask."""
        if which is None:
            yield
            return
        before = self.states
        yield
        self.states = np.where(np.reshape(which, (-1, 1)), self.states, before)


def _with_unit_headings(poses: ArrayLike) -> NDArray[np.float64]:
    """(n, 4) of x, y, cos and sin, from (n, 3) or (3,) of x, y and heading."""
    x, y, heading = np.transpose(poses)
    return np.column_stack([x, y, np.cos(np.radians(heading)), np.sin(np.radians(heading))])


def task_signals(task: Task, brain: Brain) -> list[str]:
    """Every signal that can be recorded, but for the brain's own."""
    own = {*brain.outputs, *brain.inner_signals}
    return [name for name in all_signals(task, brain) if name not in own]


@functools.lru_cache(maxsize=256)
def _holding(*motors: float) -> NDArray[np.int32]:
    """Lines that set the motors anew on every step, since a reflex overwrites them."""
    program = Program()
    for row, setting in zip((rows.MOTOR_A, rows.MOTOR_B), motors, strict=True):
        program.add("hold", arithmetic.fill, row, 1, min(1, max(-1, setting)))
    return program.table(["hold"])
