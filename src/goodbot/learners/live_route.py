"""Learns a route, such as a figure eight, from being led along it once.

The brain is a network that reads only a clock. Each hidden unit switches on at one moment, and
changes the motors by what the trainer changed them then. So the robot repeats the route from
wherever it stands, by dead reckoning, and needs no sensor that could tell it where it is.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodbot.brains import Brain, Feedforward, Trick, Tricks
from goodbot.learners.live import Belief, LiveLearner, Press, Setup
from goodbot.tasks import Task
from goodbot.tasks.brain_plan import BrainPlan
from goodbot.tasks.drives import Motors

PAUSE = 2.0
"""Seconds for which the robot waits after a lead. A lead within them continues the route."""
SATURATED = 20
"""A logistic unit with a sum this far from 0 is fully on or off."""
MAX_LEGS = 48
TOLERANCE = 0.005
"""A wheel may run ahead of the shown one, or behind, by this many seconds at full power."""


class Route(LiveLearner):
    """Stands still until it is led, and then repeats the way that it was led."""

    _begins: int | None
    """The step at which the robot is to begin the route, unless it has."""

    def __init__(self, setup: Setup, settings: Any) -> None:
        super().__init__(setup, settings)
        self._start = setup.start if setup.start and self.made(setup.start) else None
        self._leads: list[tuple[int, int]] = []
        self._pause = round(PAUSE / self.task.robot.step_time)
        self._learn()

    @staticmethod
    def made(brain: Brain) -> bool:
        """Whether a brain is a route."""
        return brain.inputs == ["time"]

    @classmethod
    def can_teach(cls, kind: type[Brain]) -> bool:
        return kind is Feedforward

    def led(self, start: int, stop: int) -> None:
        self._leads.append((start, stop))
        self._learn()

    def forget_lead(self, start: int, stop: int) -> None:
        self._leads.remove((start, stop))
        self._learn()

    def placed(self) -> None:
        self._begins = self.history.steps

    def _learn(self) -> None:
        start, stop = self._leads[-1] if self._leads else (0, 0)
        for earlier, ended in reversed(self._leads[:-1]):
            start = earlier if start - ended <= self._pause else start
        motors = [self.history[name][start:stop] for name in self.task.robot.drive.motors]
        self._seconds = (stop - start) * self.task.robot.step_time
        self._brain = route_brain(self.task, np.column_stack(motors))
        if self._start and not self._leads:
            self._brain = self._start
        self._begins = stop + self._pause if self._leads else 0

    def tick(self, result: None) -> Brain | Motors | None:
        if self._begins is None:
            return None
        if self.history.steps < self._begins:
            return 0.0, 0.0
        self._begins = None
        return on_own_clock(self._brain)

    def hear(self, press: Press) -> None:
        """Presses do not change a route."""

    def forget(self, press: Press) -> None:
        pass

    def best(self) -> Brain:
        return self._brain

    def achieved(self) -> str | None:
        return f"time > {self._seconds:.3f}" if self._leads else None

    def belief(self) -> Belief | None:
        words = f"drive the route that you showed ({self._seconds:.0f} s)"
        return Belief(words, 1.0) if self._leads else None

    def is_trying(self) -> bool:
        return False

    def status(self) -> str:
        return "" if self._leads or self._start else "waiting to be led along a route"


def on_own_clock(route: Brain) -> Brain:
    """A route that begins when it is put in the robot, as a trick does, not with the episode."""
    return Tricks.of({"route": Trick(brain=route)})


def route_brain(task: Task, motors: NDArray[np.float32]) -> Brain:
    """A network of `time` that repeats (steps, 2) motor settings, and then stops."""
    step_time = task.robot.step_time
    travel = np.cumsum(np.vstack([[0, 0], motors]), axis=0, dtype=float)
    corners = _corners(travel, TOLERANCE / step_time)
    legs = np.diff(travel[corners], axis=0) / np.diff(corners)[:, None]
    # An output is a logistic unit, stretched to run from -1 to 1.
    sums = 2 * np.arctanh(np.vstack([legs, [0, 0]]).clip(-0.9995, 0.9995))
    # Each unit goes from off to on between two steps.
    slope = 2 * SATURATED / step_time
    switches = (corners[1:] - 0.5) * step_time
    hidden = np.column_stack([np.full(len(switches), slope), -slope * switches])
    output = np.column_stack([np.diff(sums, axis=0).T, sums[0]])
    if not len(legs):
        hidden, output = np.zeros((1, 2)), np.zeros((2, 2))
    plan = BrainPlan(inputs=["time"], layers=[len(hidden)])
    blank = Feedforward.blank(task.model_copy(update={"brain": plan}))
    return blank.with_genome(np.concatenate([hidden.ravel(), output.ravel()]))


def _corners(travel: NDArray[np.float64], tolerance: float) -> NDArray[np.intp]:
    """The steps between which straight lines stay close to each motor's running sum.

    The worst miss is made a corner again and again (Douglas and Peucker, 1973). At a corner each
    wheel has gone exactly as far as it was led, so errors in the heading do not add up.
    """
    steps = np.arange(len(travel))
    corners = np.unique(steps[[0, -1]])
    while len(corners) <= MAX_LEGS:
        lines = [np.interp(steps, corners, column[corners]) for column in travel.T]
        misses = np.abs(travel.T - lines).max(axis=0)
        if misses.max() <= tolerance:
            break
        corners = np.union1d(corners, [misses.argmax()])
    return corners
