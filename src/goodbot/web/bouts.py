"""Playing a task that has opponents: one bout after another, and who drives each side."""

import math
from collections import Counter
from pathlib import Path
from typing import Any, Literal

from goodbot.analysis.bouts import in_place_of
from goodbot.brains.fitting import brain_for
from goodbot.errors import InputError, unknown, warn
from goodbot.lessons.lesson import Lesson
from goodbot.matches import stored_contestant
from goodbot.sim.stepper import POINTS
from goodbot.tasks import Task
from goodbot.tasks.drives import Motors
from goodbot.web.classroom import Classroom

VERDICT, READY = 2.0, 1.0
"""Seconds for which the end of a bout stays on the page, and then the start of the next."""
TOO_FAST = 4.0
"""Lengths of its body a second. A person takes over a faster robot at half the pace."""
SAME_BRAIN = "the same brain"

Verdict = Literal["won", "lost", "drawn"]
Opponents = dict[str, dict[str, Any]]
"""What can drive the other side, by the page's name for it: the keys of `others` that say so."""


def playroom(lesson: Lesson, taught: str | None = None, against: str | None = None) -> Classroom:
    """The classroom for a lesson in which nothing is learned. See `Bouts` for `against`."""
    task = lesson.task
    is_scored = bool(task.rules) or "points" in task.match.model_fields_set
    if POINTS in lesson.trace and is_scored and (taught is None or against):
        return Bouts(lesson, against)
    if against:
        raise InputError(f"--against: {task.name} has no opponent with rules to decide a bout by")
    return Classroom(lesson, "play", taught)


class Bouts(Classroom):
    """Plays bouts, each an episode long, and keeps the score of the task's own robot.

    `against` is one of the task's scripts, or the path of a brain, to drive the opponents.
    """

    def __init__(self, lesson: Lesson, against: str | None = None) -> None:
        super().__init__(lesson, "play")
        self.by_hand = lesson.start is None
        """Whether a person drives the robot, which then stands still while no key is held."""
        self._as_written = lesson.task
        self._sides = [group.name for group in lesson.task.roster.groups if group.opposes]
        self.opponents = _opponents(lesson, self._sides)
        self.opponent = next(iter(self.opponents))
        self._clear_score()
        self._slow_down()
        if against and against not in lesson.task.scripts:
            self.opponents = _brain_at(lesson.task, self._sides, against) | self.opponents
            against = next(iter(self.opponents))
        if self.opponents[against or self.opponent]:
            self.choose_opponent(against or self.opponent)
            self.cuts = 0  # It has still not begun.

    def _slow_down(self) -> None:
        robot = self.lesson.task.robot
        if self.by_hand and robot.top_speed > TOO_FAST * 2 * robot.body.inner_radius:
            self.pace = min(self.pace, 0.5)

    def _clear_score(self) -> None:
        self.score = Counter[Verdict]()
        self.scored_from = self.lesson.steps
        self._begin_bout()

    def _begin_bout(self) -> None:
        self.verdict: Verdict | None = None
        """How the bout came out, from its end until the next is set up."""
        self._first, self._wait = self.lesson.steps, READY
        self._is_steered = False

    @property
    def _awaits_person(self) -> bool:
        return self.by_hand and not self._is_steered

    @property
    def _steps_left(self) -> int:
        return self._first + self.lesson.task.episode.steps - self.lesson.steps

    def pass_time(self, seconds: float) -> None:
        """Move the clock on, but hold it at each end of a bout. A person begins it by steering."""
        lesson = self.lesson
        if self._wait > 0 or self._awaits_person:
            self._wait -= seconds / self.pace
            if self._wait <= 0 and self.verdict:
                self._next_bout()
            return
        if self.by_hand and lesson.start and lesson.leading is None:
            lesson.lead((0, 0), teach=False)
        self.clock += seconds
        while lesson.time < self.clock and not self.verdict:
            lesson.run(1)
            if lesson.trace["ended"][-1] or not self._steps_left:
                points = lesson.trace[POINTS][self._first :].sum(dtype=float)
                self.verdict = "won" if points > 0 else "lost" if points < 0 else "drawn"
                self.score[self.verdict] += 1
                self.clock, self._wait = lesson.time, VERDICT

    def _next_bout(self) -> None:
        self.lesson.restart()
        self._cut()
        self._begin_bout()

    def lead(self, motors: Motors, teach: bool) -> None:
        """Whoever steers has taken the robot over."""
        self.choose_driver(by_hand=True)
        self._is_steered = True
        super().lead(motors, teach=False)

    def choose_driver(self, by_hand: bool) -> None:
        """Have a person drive the robot, or its brain. The score begins again."""
        if not (by_hand or self.lesson.start):
            raise InputError("This robot has no brain; train one, and play its folder.")
        if by_hand != self.by_hand:
            self.by_hand = by_hand
            self.lesson.release()
            self._clear_score()
            self._slow_down()
            self._next_bout()

    def choose_opponent(self, name: str) -> None:
        """Play against another of `opponents`. The score begins again."""
        if name not in self.opponents:
            raise InputError(unknown("opponent", name, self.opponents))
        others = self._as_written.model_dump(exclude_unset=True)["others"]
        for side in self._sides if self.opponents[name] else []:
            others[side] |= {"script": None, "brain": None} | self.opponents[name]
        before, self._task = self._task, self._as_written.changed({"others": others})
        try:
            self.choose_arena(self.arena)
        except InputError:
            self._task = before
            raise
        self.opponent = name

    def choose_arena(self, number: int) -> None:
        """Begin again in another arena, with no score."""
        super().choose_arena(number)
        self._clear_score()

    def state(self) -> dict[str, Any]:
        """What a page shows of the bouts, as JSON data."""
        return {
            "score": [self.score[verdict] for verdict in ("won", "lost", "drawn")],
            "verdict": self.verdict,
            "is_waiting": self._wait > 0,
            "awaits_person": self._awaits_person,
            "seconds_left": math.ceil(self._steps_left * self.lesson.step_time - 1e-6),
            "by_hand": self.by_hand,
            "opponent": self.opponent,
            "opponents": list(self.opponents),
        }


def _opponents(lesson: Lesson, sides: list[str]) -> Opponents:
    """What the task says comes first, and then each of its scripts."""
    task = lesson.task
    other = task.others[sides[0]]
    found: Opponents = {}
    if not other.self_plays:
        found[other.script or "its saved brain"] = {}
    elif lesson.start:
        found[SAME_BRAIN] = {}
    found |= {name: {"script": name} for name in task.scripts if name not in found}
    return found or {"a robot with no brain": {}}


def _brain_at(task: Task, sides: list[str], source: str) -> Opponents:
    if not Path(source).exists():
        scripts = f"; the task's scripts are {', '.join(task.scripts)}" if task.scripts else ""
        raise InputError(f"--against: there is no script, run or brain {source!r}{scripts}")
    name, brain, own = stored_contestant(Path(source))
    side = task.seen_by(sides[0])
    advice = f'to meet it with a robot like its own, use `goodbot play "{source}"` and steer'
    try:
        brain = brain_for(side, brain)
    except InputError as error:
        raise InputError(f"--against: {error.cause}; {advice}" if own else str(error)) from None
    if own and not _drives_as_at_home(own, side):
        warn(
            f"{name} learned with another robot or other signals than the opponent of {task.name}"
            f" has, and may play worse; {advice}"
        )
    label = source if name in task.scripts else name
    return {label: {"brain": brain.model_dump(mode="json", exclude_none=True)}}


def _drives_as_at_home(own: Task, side: Task) -> bool:
    """Whether a side has the robot, the step and the formulas that a brain's own task has."""
    return (
        in_place_of(side.robot, own.robot) == side.robot
        and own.robot.step_time == side.robot.step_time
        and own.own_formulas.items() <= side.own_formulas.items()
    )
