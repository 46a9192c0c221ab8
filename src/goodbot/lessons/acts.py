"""What a trainer's acts do to a lesson, whether they happen now or are retold from its log."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from goodbot.brains import Brain
from goodbot.errors import InputError, unknown
from goodbot.learners.live import LiveLearner, Press, Progress, Question
from goodbot.lessons import events
from goodbot.lessons.body import Body
from goodbot.lessons.events import ActKind, Event
from goodbot.lessons.header import LessonHeader
from goodbot.lessons.timeline import Stretch, Timeline
from goodbot.lessons.tricks import TaughtTrick
from goodbot.sim.stepper import mouse_followers
from goodbot.tasks import Task

TOGETHER = 0.25
"""Seconds within which a real robot's two buttons count as pushed at once."""

Undoing = list[Callable[[], object]]
"""The calls that take an act back."""


class _Lead(NamedTuple):
    """A lead that is going on."""

    began: events.Led
    go_back: Undoing


class Acts(Timeline):
    """A timeline with a trainer, whose every act is an event that can be logged and undone."""

    def __init__(
        self,
        task: Task,
        header: LessonHeader,
        learner: type[LiveLearner],
        body: Body | None,
        past: Iterable[Event],
        progress: Progress,
    ) -> None:
        super().__init__(task, header, learner, body, past, progress)
        self.presses: list[Press] = []
        """The presses that stand."""
        self.rewards = 0
        """How many of them are rewards."""
        self.acts: list[events.Act] = []
        """The presses, leads, moves, answers, Keeps and deletions that stand, in order."""
        self._undoing: list[Undoing] = []
        self._lead: _Lead | None = None
        self._pushed: events.Pressed | None = None
        """The latest push of a real robot's button."""
        self._arrive()

    @property
    def kept(self) -> list[Brain]:
        """The brain of each Keep that stands."""
        return [act.brain for act in self.acts if isinstance(act, events.Kept)]

    def last_act(self, owner: str | None = None) -> events.Act | None:
        """The event that `undo` would take back."""
        return next((act for act in reversed(self.acts) if act.owner == owner), None)

    def do(self, event: Event) -> None:
        """Refuse an event with an InputError, or log it and then carry it out."""
        self._check(event)
        self._log(event)
        self._carry_out(event)
        self._tick_if_due()

    def _log(self, event: Event) -> None:
        self.events.append(event)

    def _check(self, event: Event) -> None:
        match event:
            case events.Pressed() if self.routine and not self._stretch_seen(event.seen).trick:
                raise InputError(
                    "A routine is made of its tricks. Call for one of them to teach it."
                )
            case events.Placed() | events.Restarted() if self.real:
                raise InputError("A real robot has to be set down by hand.")
            case events.Placed():
                self._check_room(event)
            case events.Guided() if self.real or not mouse_followers(self.task):
                raise InputError('Nothing here follows the mouse; give an object path = "mouse".')
            case events.Undone():
                act = self.acts[self._find_act(event.what, event.owner)]
                if isinstance(act, events.Deleted):
                    self.trick_set.check_undelete()
            case events.Deleted():
                self.trick_set.check_delete(event.name)
            case events.Cued() if event.route or event.name not in self.trick_set.cues:
                self.trick_set.check_new(event.name)
                self.trick_set.check_room(routine=False)
            case events.Named() if self.routine:
                raise InputError("A routine cannot be renamed. Call for a trick to rename that.")
            case events.Named():
                self.trick_set.check_new(event.name, own=self.trick.name)
            case events.Chained():
                if event.name not in self.trick_set.routines:
                    self.trick_set.check_new(event.name)
                    self.trick_set.check_room(routine=True)
                for trick in map(self.trick_set.find, event.tricks):
                    if not trick.is_known:
                        raise InputError(f"Teach {trick.name!r} before it goes into a routine.")

    def _check_room(self, event: events.Placed) -> None:
        labels, label = self.task.roster.labels, event.body or self._label
        if label not in labels:
            raise InputError(unknown("body", label, labels))
        if event.teach and label != self._label:
            raise InputError("Only setting the robot itself down can teach.")
        if obstacle := self._robot.obstacle(label, (event.x, event.y, event.heading)):
            what = (event.body or "robot").replace("_", " ")
            why = f": the {obstacle.replace('_', ' ')} is there" if obstacle in labels else ""
            raise InputError(f"The {what} does not fit at ({event.x:.2f}, {event.y:.2f}){why}.")

    def _carry_out(self, event: Event) -> None:
        undoing: Undoing = []
        match event:
            case events.Pressed():
                undoing = self._press(event)
            case events.Led():
                self._change_lead(event)
            case events.Placed():
                undoing = self._place(event)
            case events.Guided() if not self.retelling:
                self._robot.pointer = event.to
            case events.Restarted():
                self._set_down(None)
            case events.Answered():
                question, learner = Question(event.words, event.about), self.learner
                learner.answered(question, event.yes)
                undoing = [partial(learner.forget_answer, question), self._count(self.trick)]
            case events.Kept():
                self.trick_set.keep(event.brain, key := object())
                undoing = [partial(self.trick_set.unkeep, key)]
            case events.Undone():
                index = self._find_act(event.what, event.owner)
                del self.acts[index]
                for call in self._undoing.pop(index):
                    call()
            case events.Cued():
                self._cue(event)
            case events.Named():
                self.trick.name = event.name
            case events.Chained():
                self.trick_set.routines[event.name] = [*map(self.trick_set.find, event.tricks)]
                if event.name == self.routine:
                    self._load_cued()
            case events.Deleted():
                undoing = self._delete(event.name)
        if isinstance(event, events.Act):
            self._stand(event, undoing)

    def _stand(self, act: events.Act, undoing: Undoing) -> None:
        if undoing:
            self.acts.append(act)
            self._undoing.append(undoing)

    def _find_act(self, what: ActKind, owner: str | None) -> int:
        for index in reversed(range(len(self.acts))):
            if (self.acts[index].event, self.acts[index].owner) == (what, owner):
                return index
        raise InputError(f"There is no {what} to take back.")

    @staticmethod
    def _count(trick: TaughtTrick) -> Callable[[], None]:
        """Count a teaching act, and give the call that uncounts it."""
        trick.count(1)
        return partial(trick.count, -1)

    def _stretch_seen(self, second: float) -> Stretch:
        return self._stretch_at(max(0, math.ceil(second / self.step_time - 1e-6) - 1))

    def _press(self, event: events.Pressed) -> Undoing:
        """A press goes to the trick that the person was looking at, in that trick's own time."""
        press = Press(event.value, min(event.seen, self.time), event.pace)
        self.presses.append(press)
        self.rewards += press.value > 0
        _, trick, offset = self._stretch_seen(press.time)
        undoing: Undoing = [partial(self._unpress, press)]
        if not (trick or self.trick).is_route:
            undoing.append(self._count(trick or self.trick))
        if trick:
            own = Press(press.value, max(0, press.time - offset * self.step_time), press.pace)
            trick.hear(own)
            undoing.append(partial(trick.forget, own))
        return undoing

    def _unpress(self, press: Press) -> None:
        self.presses.remove(press)
        self.rewards -= press.value > 0

    def _going_back(self) -> Undoing:
        """The call that sets every simulated body down again where it is now."""
        return [] if self.real else [partial(self._set_down, self.poses)]

    def _place(self, event: events.Placed) -> Undoing:
        undoing, trick = self._going_back(), self.trick
        self._set_down({event.body or self._label: (event.x, event.y, event.heading)})
        if event.teach and not (self.routine or trick.is_route):
            step = trick.history.steps
            trick.learner.pointed(step)
            undoing += [partial(trick.learner.forget_pointing, step), self._count(trick)]
        return undoing

    def _change_lead(self, event: events.Led) -> None:
        lead = self._lead
        if lead and (event.motors is None or event.teach != lead.began.teach):
            self._end_lead()
        self.leading = event.motors
        if event.motors is not None and not self._lead:
            self._lead = _Lead(event, self._going_back())

    def _end_lead(self) -> None:
        lead, self._lead, self.leading = self._lead, None, None
        if not lead or lead.began.step == self.steps:
            return
        began, undoing = lead
        first, trick, offset = self._stretch_at(self.steps - 1)
        if began.teach and trick:
            span = max(began.step, first) - offset, self.steps - offset
            trick.learner.led(*span)
            undoing += [partial(trick.learner.forget_lead, *span), self._count(trick)]
        self._stand(began, undoing)

    def _cue(self, event: events.Cued) -> None:
        self._end_lead()
        if self.trick.job and not self.executor:
            # The learners of two tricks may share things, so they never work at the same time.
            self.trick.job.join()
        if event.name not in self.trick_set.cues:
            self.trick_set.add(self._new_trick(event.name, None, event.route))
        self._turn_to(event.name)

    def _delete(self, name: str) -> Undoing:
        self.trick_set.delete(name)
        if self.trick not in self.trick_set.tricks:
            self.trick = self.trick_set.tricks[0]
        if self.routine:
            # Its brain knows the tricks by their numbers, which have changed.
            self._load_cued()
        return [self.trick_set.undelete]

    def _push(self, button: int) -> None:
        """A button rewards or punishes. Both together call for the next trick or routine."""
        before, self._pushed = self._pushed, None
        cues, cued = self.trick_set.cues, self.routine or self.trick.name
        together = before and before.value * button < 0 and self.time - before.seen <= TOGETHER
        if together and len(cues) > 1:
            if self.last_act() is before:
                self.do(events.Undone(step=self.steps, what="press"))
            following = cues.index(cued) + 1 if cued else 0
            self.do(events.Cued(step=self.steps, name=cues[following % len(cues)]))
            return
        self._pushed = events.Pressed(
            step=self.steps, value=1 if button > 0 else -1, seen=self.time
        )
        if not self.routine:
            self.do(self._pushed)
