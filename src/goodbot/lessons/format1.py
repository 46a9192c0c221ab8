"""Converts the log of a lesson of format 1, which did not store the robot's steps.

They are simulated again from the logged brains, leads and moves, and compared with the log's
checksums. Steps that miss their checksum are left out, so nothing is learned from a wrong path.
"""

import zlib
from collections import deque
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from goodbot.brains import Brain, load_brain
from goodbot.errors import InputError, warn
from goodbot.learners.live import LiveLearner, Progress
from goodbot.learners.registry import find_live_learner
from goodbot.lessons import events
from goodbot.lessons.acts import Acts
from goodbot.lessons.events import MAX_STEPS, Event
from goodbot.lessons.header import LessonHeader
from goodbot.lessons.log import Line
from goodbot.lessons.playing import Player
from goodbot.model import Model
from goodbot.tasks import Task
from goodbot.tasks.drives import Motors
from goodbot.tasks.robot import Body
from goodbot.tasks.sensors import RangeSensor

_FIRST_SIGNALS = (
    "x y heading touching progress target_distance target_bearing line_distance"
    " speed turn moving reflex goal time"
)
_LAST_SIGNALS = "reached rule reward punished goals_reached ended alive led"


class _Plain(Event):
    event: Literal["undo", "keep"]


class _Readings(Event):
    event: Literal["readings"]
    readings: list[float]


class _Checksum(Event):
    event: Literal["reached"]
    check: int


class _OldEvent(Model):
    line: (
        events.Pressed
        | events.Led
        | events.Placed
        | events.BrainLoaded
        | _Plain
        | _Readings
        | _Checksum
    ) = Field(discriminator="event")


class _LoggedRobot:
    """A real robot that reads what the log says it read."""

    def __init__(self, task: Task, logged: list[Event]) -> None:
        self._names = list(task.robot.readings)
        self.readings = deque(event.readings for event in logged if isinstance(event, _Readings))

    def sense(self) -> dict[str, float]:
        if not self.readings or len(self.readings[0]) != len(self._names):
            raise InputError("the logged readings do not match the lesson's steps and sensors")
        return dict(zip(self._names, self.readings.popleft(), strict=True))

    def act(self, motors: Motors) -> None: ...
    def stop(self) -> None: ...
    def reconnect(self) -> None: ...

    def presses(self) -> list[int]:
        return []


def _following(logged: list[Event]) -> type[LiveLearner]:
    """A learner that puts in the robot the brains that the log names."""
    loads = deque(event for event in logged if isinstance(event, events.BrainLoaded))

    class Follower(Player):
        def tick(self, result: Any) -> Brain | Motors:
            while loads and loads[0].step <= self.history.steps:
                self._brain = loads.popleft().brain
            self.period = loads[0].step - self.history.steps if loads else MAX_STEPS
            return super().tick(result)

    return Follower


def convert(
    folder: Path,
    task: Task,
    header: LessonHeader,
    lines: list[Line],
    learner: str | type[LiveLearner] | None,
    progress: Progress,
) -> list[Event]:
    """Today's events for the lines of a log of format 1."""
    logged: list[Event] = []
    for place, content in lines:
        event = _OldEvent.parse({"line": content}, place).line
        if logged and event.step < logged[-1].step:
            raise InputError(f"{place}: step {event.step} is earlier than the line before it")
        logged.append(event)

    follows = any(isinstance(event, events.BrainLoaded) for event in logged)
    if not follows:
        # A learner that steered the robot itself left no record of that, and has to do it again.
        header.check_learner(learner, folder)
    kind = _following(logged) if follows else find_live_learner(learner or header.learner)
    body = _LoggedRobot(task, logged) if header.real_robot else None
    lesson = Acts(_as_simulated(task), header, kind, body, (), progress)
    checks = _repeat(lesson, logged, folder, follows, progress)
    if body:
        lesson.run(len(body.readings))

    with suppress(InputError):
        best = load_brain(folder / ("best.json" if lesson.kept else "brain.json"))
        lesson.events.append(events.Learned(step=lesson.steps, brain=best))
    return _with_steps(lesson, checks, folder)


class _UnrefinedBody(Body):
    is_refined = False


def _as_simulated(task: Task) -> Task:
    """The task as it was simulated then: a cone as a fan of three rays, and walls as they are."""
    cones = [
        name
        for name, sensor in task.robot.sensors.items()
        if isinstance(sensor, RangeSensor) and sensor.spread and not sensor.rays
    ]
    task = task.changed({f"robot.sensors.{name}.rays": 3 for name in cones})
    body = _UnrefinedBody(**task.robot.body.model_dump())
    return task.model_copy(update={"robot": task.robot.model_copy(update={"body": body})})


def _repeat(
    lesson: Acts, logged: list[Event], folder: Path, follows: bool, progress: Progress
) -> dict[int, bool]:
    """Do what the trainer did. Returns whether each checksum was met, by its step."""
    checks = {0: True}
    for event in logged:
        lesson.run(event.step - lesson.steps)
        match event:
            case _Checksum() if event.step:
                progress("Converting the lesson", event.step / logged[-1].step)
                checks[event.step] = _checksum(lesson) == event.check
            case _Plain(event="undo"):
                lesson.do(events.Undone(step=event.step, what="press"))
            case _Plain(event="keep"):
                # What was kept is the brain in the robot, and otherwise only its file knows it.
                file, brain = folder / f"kept-{len(lesson.kept) + 1}.json", lesson.showing
                if not follows:
                    with suppress(InputError):
                        brain = load_brain(file)
                lesson.do(events.Kept(step=event.step, brain=brain))
            case events.Pressed() | events.Led() | events.Placed():
                lesson.do(event)
    return checks


def _checksum(lesson: Acts) -> int:
    """That of the latest step."""
    task = lesson.task
    regions = sorted({name for arena in task.arenas for name in arena.regions})
    own = [*task.robot.drive.motors, *task.robot.readings, *regions, *task.signals]
    names = [*_FIRST_SIGNALS.split(), *own, *_LAST_SIGNALS.split()]
    names = [name for name in names if name in lesson.trace]
    values = np.array([lesson.trace[name][-1] for name in names])
    if lesson.real:
        # A real robot's clock was a step ahead.
        values[names.index("time")] = np.float32(lesson.steps) * np.float32(lesson.step_time)
    return zlib.crc32(values.tobytes())


def _with_steps(lesson: Acts, checks: dict[int, bool], folder: Path) -> list[Event]:
    """The events, with the steps that are borne out.

    A robot that has left its path does not find it again, so a checksum that is met bears out the
    steps before it, back to a jump. Those after the last checksum are taken to be like it.
    """
    checks.setdefault(lesson.steps, checks[max(checks)])
    cuts = sorted({*checks, *(event.step for event in lesson.events), *lesson.placements})
    jumps = set(lesson.placements)
    steps, met, jumped, missing = list[Event](), False, False, 0
    for start, stop in reversed(list(pairwise(cuts))):
        if stop in checks:
            met, jumped = checks[stop] or (met and not jumped and stop not in jumps), False
        jumped |= stop in jumps
        if met:
            steps += events.Steps.between(lesson.trace.table, start, stop)
        else:
            missing += stop - start
    if missing:
        warn(
            f"{folder}: format 1 did not store the robot's path, and"
            f" {missing * lesson.step_time:.0f} s of it cannot be worked out again. Every press and"
            " brain is kept, but the learner goes on without the presses of that time"
        )
    return sorted([*lesson.events, *steps], key=lambda event: event.step)
