"""A lesson as its users see it: what a trainer can do, and the folder that keeps it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from goodbot.brains import Brain
from goodbot.errors import InputError
from goodbot.learners.live import Belief, LiveLearner, Progress, Question, no_progress
from goodbot.learners.registry import find_live_learner, live_learners
from goodbot.lessons import events
from goodbot.lessons.acts import Acts
from goodbot.lessons.body import Body
from goodbot.lessons.events import MAX_STEPS, Event
from goodbot.lessons.folder import LessonFolder
from goodbot.lessons.header import LessonHeader, plan_lesson, refuse_unused
from goodbot.lessons.playing import Playback
from goodbot.reports.run import write_report
from goodbot.runs.run import load_run
from goodbot.tasks import Task
from goodbot.tasks.drives import Motors
from goodbot.teaching.trainers import Trainer, make_trainer

LEARNED_PERIOD = 10.0
"""The least seconds between two best brains in a folder's log, unless it is saved sooner."""


class Lesson(Acts):
    """A robot, a live learner, and whoever presses the buttons.

    `learner` is a name, a subclass of LiveLearner or "FILE.py:CLASS". `settings` holds its
    settings, dotted keys of the task, and `trainer.KEY` for a simulated `trainer` given by name.
    `start` is a brain to begin from, and `body` a real robot. `hide_pose` keeps from the learner
    what only the simulator knows. With `out`, that new folder logs each event until `close`.
    `condition` names one of the task's variants.
    """

    def __init__(
        self,
        task: Task | str | Path,
        learner: str | type[LiveLearner] | None = None,
        seed: int = 0,
        *,
        condition: str | None = None,
        settings: Mapping[str, Any] | None = None,
        start: Brain | str | Path | None = None,
        trainer: Trainer | str | None = None,
        body: Body | None = None,
        hide_pose: bool = False,
        out: str | Path | None = None,
        progress: Progress = no_progress,
    ) -> None:
        learner = learner or next(iter(live_learners()))
        kind = find_live_learner(learner)
        task, header = plan_lesson(
            task,
            condition,
            learner,
            kind,
            settings or {},
            start,
            trainer,
            seed=seed,
            real_robot=body is not None,
            hide_pose=hide_pose,
        )
        self._begin(task, header, kind, trainer, body, progress)
        refuse_unused(header, self.learner)
        if out is not None:
            self.save(out)

    def _begin(
        self,
        task: Task,
        header: LessonHeader,
        learner: type[LiveLearner],
        trainer: Trainer | str | None = None,
        body: Body | None = None,
        progress: Progress = no_progress,
        past: Sequence[Event] = (),
    ) -> None:
        if trainer and header.real_robot:
            raise InputError(
                "a simulated trainer judges from the true pose, which a real robot lacks"
            )
        if isinstance(trainer, str):
            trainer = make_trainer(trainer, task, header.seed, header.trainer_settings)
        self.trainer = trainer
        self.folder: LessonFolder | None = None
        self.stored = past
        """The events of the stored lesson that this one began by retelling."""
        self._owed = self._next_learned = 0.0
        super().__init__(task, header, learner, body, past, progress)

    # Stored lessons

    @classmethod
    def replay(
        cls,
        folder: str | Path,
        learner: str | type[LiveLearner] | None = None,
        progress: Progress = no_progress,
    ) -> Self:
        """A stored lesson at its first moment. Advancing it shows what happened.

        No learner is at work, so `learner` is needed only for a log of format 1 whose robot was
        steered by a learner of your own.
        """
        stored, lesson = LessonFolder(folder), cls.__new__(cls)
        past = stored.read(learner, progress)
        lesson._begin(stored.task, stored.header, Playback, past=past)
        return lesson

    @classmethod
    def resume(
        cls,
        folder: str | Path,
        progress: Progress = no_progress,
        *,
        learner: str | type[LiveLearner] | None = None,
        trainer: Trainer | None = None,
        body: Body | None = None,
    ) -> Self:
        """A stored lesson where it stopped, logging to its folder again.

        A `learner` or a `trainer` of your own has to be given again: a folder never runs Python.
        """
        stored, lesson = LessonFolder(folder), cls.__new__(cls)
        header = stored.header
        header.check_learner(learner, folder)
        if body and not header.real_robot:
            raise InputError(f"{folder}: this robot is simulated; teach a real one with --from")
        kind = find_live_learner(learner or header.learner)
        with stored.claim:
            past = stored.read(learner, progress)
            lesson._begin(
                stored.task, header, kind, trainer or header.trainer, body, progress, past
            )
            end = events.length_of(past)
            while lesson.retelling:
                lesson.run(min(1024, end - lesson.steps))
                progress("Reading the lesson", lesson.steps / end)
            if not trainer and (repeated := lesson._repeated(progress)):
                lesson, past = repeated, []
            stored.open(lesson, past)
        lesson.folder = stored
        lesson.save()
        return lesson

    def _repeated(self, progress: Progress) -> Self | None:
        """An unfinished lesson of a simulated trainer, worked out again from its seed.

        That one goes on exactly as if it had never stopped. None if it would not be the lesson
        that was stored, as in another release.
        """
        header, again = self.header, type(self).__new__(type(self))
        if not (header.trainer and header.minutes) or self.time >= 60 * header.minutes:
            return None
        again._begin(self.task, header, self._learner_class, header.trainer, progress=progress)
        again.run(self.steps)
        acts, acts_again = (
            [event for event in each.events if isinstance(event, events.Act)]
            for each in (self, again)
        )
        is_same = np.array_equal(self.trace.table, again.trace.table)
        return again if is_same and acts == acts_again[: len(acts)] else None

    @property
    def length(self) -> float:
        """The seconds of the stored lesson that this one replays or resumes."""
        return events.length_of(self.stored) * self.step_time

    @property
    def keep_times(self) -> list[float]:
        """The second of each Keep that stood at the end of the stored lesson."""
        keeps = list[events.Kept]()
        for event in self.stored:
            if isinstance(event, events.Kept):
                keeps.append(event)
            elif isinstance(event, events.Undone) and event.what == "keep":
                for undone in [keep for keep in keeps if keep.owner == event.owner][-1:]:
                    keeps.remove(undone)
        return [keep.step * self.step_time for keep in keeps]

    def seek(self, seconds: float) -> None:
        """Go to a second of a replay, forward or back."""
        if not isinstance(self.learner, Playback):
            raise InputError("Only a replay can go to another moment.")
        step = round(self._in_steps(min(seconds, self.length)))
        if step < self.steps:
            self._begin(self.task, self.header, Playback, past=self.stored)
        self.run(step - self.steps)

    # Time

    def advance(self, seconds: float) -> None:
        """Let time pass, to the nearest step. What is left over counts toward the next call."""
        self._owed += self._in_steps(seconds)
        steps = round(self._owed)
        self._owed -= steps
        self.run(steps)
        if self.folder and (self.steps - self.folder.steps) * self.step_time >= 1:
            self.mark()

    def _in_steps(self, seconds: float) -> float:
        if not 0 <= seconds / self.step_time <= MAX_STEPS:
            most = MAX_STEPS * self.step_time
            raise InputError(f"seconds: expected a number from 0 to {most:g}, not {seconds!r}")
        return seconds / self.step_time

    # What the learner says

    @property
    def belief(self) -> Belief | None:
        """What the learner takes the present trick to be, and how sure it is."""
        return None if self.routine else self.learner.belief()

    @property
    def nothing_fits(self) -> bool:
        """Whether the presses fit nothing that the learner can express."""
        return not self.routine and self.learner.nothing_fits()

    @property
    def status(self) -> str:
        """A few words on what the learner is doing."""
        return "" if self.routine else self.learner.status()

    @property
    def question(self) -> Question | None:
        """What the learner would like to know, for `answer`."""
        return None if self.routine else self.learner.question()

    # Teaching. `owner` tells apart the people who teach together, for `undo`.

    def reward(self) -> None:
        """Press Good."""
        self.press(1)

    def punish(self) -> None:
        """Press Bad."""
        self.press(-1)

    def press(
        self, value: int, seen: float | None = None, pace: float = 1.0, *, owner: str | None = None
    ) -> None:
        """A press while looking at the second `seen` (default: now), at `pace` times real speed."""
        seen = self.time if seen is None else min(seen, self.time)
        self._act(events.Pressed, value=value, seen=seen, pace=pace, owner=owner)

    def lead(self, motors: Motors | None, teach: bool = True, *, owner: str | None = None) -> None:
        """Hold the motors, each from -1 to 1, until `release`. Reflexes still apply.

        It shows the learner what is wanted. Without `teach` it is only a test drive.
        """
        same_purpose = self._lead is None or motors is None or teach == self._lead.began.teach
        if (None if motors is None else tuple(motors)) != self.leading or not same_purpose:
            self._act(events.Led, motors=motors, teach=teach, owner=owner)

    def release(self) -> None:
        """Let go of the motors."""
        self.lead(None)

    def place(
        self,
        x: float,
        y: float,
        heading: float | None = None,
        teach: bool = False,
        *,
        body: str | None = None,
        owner: str | None = None,
    ) -> None:
        """Set the robot down somewhere. With `teach`, that tells the learner "here is good".

        With `body`, one of the names in `poses`, that one is set down instead.
        """
        if heading is None:
            heading = self.poses.get(body or self._label, (0, 0, 0))[2]
        heading = 0.0 if self.real else heading
        self._act(events.Placed, x=x, y=y, heading=heading, teach=teach, body=body, owner=owner)

    def guide(self, to: tuple[float, float] | None) -> None:
        """Have the things with `path = "mouse"` head for a point, or with None wander again."""
        if to != self._robot.pointer:
            self._act(events.Guided, to=to)

    def restart(self) -> None:
        """Begin the next episode now, with every body at a new start."""
        self._act(events.Restarted)

    def answer(self, yes: bool, *, owner: str | None = None) -> None:
        """Answer the learner's `question`."""
        if asked := self.question:
            self._act(events.Answered, words=asked.words, about=asked.about, yes=yes, owner=owner)
        elif not self.retelling:
            raise InputError("The robot has not asked anything.")

    @property
    def taught(self) -> bool:
        """Whether anything has been taught in this lesson, so that there is something to keep."""
        return any(trick.acts for trick in self.trick_set.tricks)

    def keep(self, *, owner: str | None = None) -> None:
        """Keep `brain`. The lesson's result then has each taught trick as it is now."""
        if not self.retelling:
            self._note_learned()
            self._act(events.Kept, brain=self.brain, owner=owner)
            self._save_if_stored()

    def undo(self, *, owner: str | None = None) -> events.Act | None:
        """Take back the owner's last press, lead, move, answer, Keep or deletion; give its event.

        After a lead or a move, every simulated body is back where it was before. What was deleted
        is called for again, with a number after its name if that has been taken since.
        """
        if self.retelling:
            return None
        if self._lead and self._lead.began.owner == owner:
            self.release()
        if not (act := self.last_act(owner)):
            raise InputError("There is nothing to take back.")
        before = self.trick_set.cues
        self._act(events.Undone, what=act.event, owner=owner)
        if isinstance(act, events.Deleted):
            self.cue(next(name for name in self.trick_set.cues if name not in before))
        if isinstance(act, events.Kept | events.Deleted):
            self._save_if_stored()
        return act

    # Tricks

    @property
    def tricks(self) -> list[str]:
        """The names of the tricks."""
        return [trick.name for trick in self.trick_set.tricks if trick.name]

    @property
    def routines(self) -> dict[str, list[str]]:
        """The tricks of each routine, by its name."""
        return self.trick_set.chains

    @property
    def cued(self) -> str | None:
        """The name of the trick that is being taught, or of the routine that is performed."""
        return self.routine or self.trick.name

    def cue(self, name: str, route: bool = False) -> None:
        """Begin a trick of this name, or call for a trick or a routine that the robot knows.

        With `route`, the new trick is to repeat the way that the robot is led.
        """
        self._act(events.Cued, name=self.trick_set.spelling(name), route=route)

    def rename(self, name: str) -> None:
        """Give the present trick a name, or another one."""
        self._act(events.Named, name=name)

    def chain(self, name: str, tricks: Iterable[str]) -> None:
        """Make a routine, which does these tricks in turn, each until it is achieved."""
        self._act(events.Chained, name=self.trick_set.spelling(name), tricks=tricks)

    def delete(self, name: str) -> None:
        """Delete a routine, or a trick that no routine uses. `undo` brings it back."""
        if not self.retelling:
            self.trick_set.check_delete(name := self.trick_set.spelling(name))
            if name == self.cued:
                self.cue(next(cue for cue in self.trick_set.cues if cue != name))
            self._note_learned()
            self._act(events.Deleted, name=name)
            self._save_if_stored()

    # The folder

    def mark(self) -> None:
        """Log how far the lesson has got, so that a resume comes back to here."""
        if self.folder:
            if self.time >= self._next_learned:
                self._next_learned = self.time + LEARNED_PERIOD
                self._note_learned()
            self.folder.write_log(self)

    def save(self, out: str | Path | None = None) -> Path:
        """Bring the run folder up to date. A lesson that has none yet gets `out`, or a new one."""
        if isinstance(self.learner, Playback):
            raise InputError("A replay has nothing new to save; go on with `Lesson.resume`.")
        if self.folder is None:
            self.folder = LessonFolder.create(out, self)
        elif out is not None and Path(out) != self.folder.path:
            raise InputError(f"{out}: this lesson is already kept in {self.folder.path}")
        self._note_learned()
        self.folder.save(self)
        return self.folder.path

    def close(self, report: bool = True) -> None:
        """Save the folder, if there is one, and let go of it. Its `report` takes a second."""
        if self.folder:
            try:
                path = self.save()
                if report:
                    write_report(load_run(path))
            finally:
                self.folder.close()
                self.folder = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _save_if_stored(self) -> None:
        if self.folder:
            self.save()

    def _attend(self) -> float:
        return self.trainer.attend(self) if self.trainer else math.inf

    def _act(self, kind: type[Event], **fields: Any) -> None:
        """While a stored lesson is retold, its log already says what the trainer did."""
        if not self.retelling:
            self.do(kind.parse({"step": self.steps, **fields}, "the lesson"))

    def _log(self, event: Event) -> None:
        if self.folder:
            self.folder.write_log(self, event)
        super()._log(event)
