"""One lesson of the lessons study, given in one of several ways, and the marks along the way."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from goodbot.brains import Brain, Tricks
from goodbot.learners.live import LiveLearner, Setup
from goodbot.learners.registry import find_live_learner, live_learners
from goodbot.lessons.lesson import Lesson
from goodbot.sim.seeds import generator
from goodbot.studies.exams import PASS, completions, share
from goodbot.studies.lesson_cases import PARTS, Case, room_task
from goodbot.tasks import Task
from goodbot.teaching.habits import MAX_LEADING, Habits
from goodbot.teaching.population import individual
from goodbot.teaching.trainers import SimulatedTrainer
from goodbot.teaching.tricks import Trick, make_trick
from goodbot.teaching.wishes import Wish

MARKED_MINUTES = 1, 3, 5
AFTERWARD_MINUTES = 10
"""How long a learned trick has to last."""
SELDOM = 15.0
"""Seconds between two rare rewards, or two test drags."""


class Variant(NamedTuple):
    """A way of giving a lesson."""

    learner: str = "rehearsal"
    habits: Mapping[str, Any] = {}
    """Changes to the habits of the trainer."""
    hide_pose: bool = False
    speed: float = 1.0
    """Of the robot in the lesson, against the one that the learner is told of."""
    afterward: "Callable[[Trial], list[float]] | None" = None
    """What happens once the trick is taught, and the figures that come of it."""
    minutes: int | None = None
    """The length of the lesson before that, if it is not the study's."""


class Trial:
    """A lesson in which one simulated individual teaches a case."""

    def __init__(
        self, case: Case, variant: Variant, seed: int, settings: Mapping[str, Any] | None = None
    ) -> None:
        self.case, self.seed, self.task = case, seed, room_task(case.room)
        learner = find_live_learner(variant.learner)
        if variant.speed != 1:
            learner = _told_of(self.task, learner)
            speed = self.task.robot.drive.speed * variant.speed
            self.task = self.task.changed({"robot.drive.speed": speed})
        usual = individual(case.kind, seed).model_dump()
        self.habits = Habits.parse({**usual, **variant.habits}, "trainer")
        self.lesson = Lesson(
            self.task, learner, seed, settings=settings, hide_pose=variant.hide_pose
        )
        self.want(case.trick)
        self.old_share: float | None = None
        """After a change of mind: the share of the first trick a minute later."""

    def want(self, trick: str) -> None:
        """Have the trainer begin on a trick, with fresh energy."""
        self.trick: Trick = make_trick(trick, self.task, self.habits.leniency)
        seed = self.seed + self.lesson.steps
        self._trainer = SimulatedTrainer(Wish.for_trick(self.trick), self.habits, seed)

    def teach(self, seconds: float) -> None:
        """Let the trainer teach."""
        lesson = self.lesson
        end = lesson.steps + round(seconds / lesson.step_time)
        while lesson.steps < end:
            due = round(self._trainer.attend(lesson) / lesson.step_time)
            lesson.run(max(1, min(due, end) - lesson.steps))

    def share(self) -> float:
        """How much of the time the learned brain does the trick, as this trainer judges it."""
        return share(self.trick, self.brain_for(self.lesson.cued))

    def brain_for(self, cue: str | None) -> Brain:
        """The learned brain, set to a trick or a routine if the lesson has named any."""
        brain = self.lesson.trick_set.brain()
        return brain.cued(cue) if cue and isinstance(brain, Tricks) else brain


def run_trial(case: Case, variant: Variant, seed: int, minutes: int) -> dict[str, Any]:
    """Give a lesson. The result has a mark for each of MARKED_MINUTES, and for its end."""
    trial, marks, end = Trial(case, variant, seed), {}, variant.minutes or minutes
    lesson = trial.lesson
    for minute in [*(minute for minute in MARKED_MINUTES if minute < end), end]:
        trial.teach(60 * minute - lesson.time)
        belief = lesson.belief
        words, certainty = (belief.words, belief.certainty) if belief else (None, 0.0)
        marks[str(minute)] = {"share": trial.share(), "certainty": certainty, "belief": words}
    result = {"marks": marks, "presses": len(lesson.presses)}
    if variant.afterward:
        result["afterward"] = variant.afterward(trial)
    if trial.old_share is not None:
        result["old_share"] = trial.old_share
    return result


def _told_of(described: Task, learner: type[LiveLearner]) -> type[LiveLearner]:
    """The learner, believing in this task whatever robot is really in the lesson."""

    class Misinformed(learner):  # type: ignore[valid-type,misc]
        def __init__(self, setup: Setup, settings: Any) -> None:
            super().__init__(setup._replace(task=described), settings)

    return Misinformed


def _now_and_then(trial: Trial, act: Callable[[], None]) -> list[float]:
    """The share after each of ten minutes in which the trainer does only this."""
    trial.lesson.release()
    shares = []
    for _ in range(AFTERWARD_MINUTES):
        for _ in range(round(60 / SELDOM)):
            trial.lesson.advance(SELDOM)
            act()
        shares.append(trial.share())
    return shares


def _silence(trial: Trial) -> list[float]:
    return _now_and_then(trial, lambda: None)


def _rare_praise(trial: Trial) -> list[float]:
    """A Good if the robot was doing the trick one reaction time ago. Never a Bad."""
    lesson, habits, wish = trial.lesson, trial.habits, Wish.for_trick(trial.trick)
    late = math.ceil(habits.delay / lesson.step_time)
    look = slice(-late - habits.steps_judged(lesson.step_time), -late)

    def praise() -> None:
        if wish.opinion({name: values[look] for name, values in lesson.trace.items()}) > 0:
            lesson.reward()

    return _now_and_then(trial, praise)


def _test_drags(trial: Trial) -> list[float]:
    """Set the robot down away from the trick's place, with no press, to see what it does."""
    random = generator(trial.seed, "test drags")

    def drag() -> None:
        poses = trial.trick.room.random_poses(random, 100)
        for index in (trial.trick.distance(poses) > 0).nonzero()[0]:
            x, y, heading = (float(poses[name][index]) for name in ("x", "y", "heading"))
            if trial.lesson.fits(x, y, heading):
                trial.lesson.place(x, y, heading)
                return

    return _now_and_then(trial, drag)


def other_tricks(case: Case) -> list[str]:
    """The other tricks that the study teaches in a case's room, from the one after its own."""
    cases = (each for part in PARTS.values() for each in part if each.room == case.room)
    tricks = list(dict.fromkeys(each.trick for each in cases))
    own = tricks.index(case.trick)
    return tricks[own + 1 :] + tricks[:own]


def _change_of_mind(trial: Trial) -> list[float]:
    """The trainer wants another trick from now on, without saying so. A share for each minute."""
    old, shares = trial.trick, []
    trial.want(other_tricks(trial.case)[0])
    for minute in range(3):
        trial.teach(60)
        shares.append(trial.share())
        if minute == 0:
            trial.old_share = share(old, trial.lesson.brain)
    return shares


def _teach_more(trial: Trial, count: int) -> dict[str, tuple[Trick, float]]:
    """Name the first trick, and teach others up to `count` for as long. Each with its share."""
    lesson, seconds = trial.lesson, trial.lesson.time
    lesson.rename(trial.case.trick)
    taught = {trial.case.trick: (trial.trick, trial.share())}
    for name in other_tricks(trial.case)[: count - 1]:
        lesson.cue(name)
        trial.want(name)
        trial.teach(seconds)
        taught[name] = trial.trick, trial.share()
    return taught


def _four_tricks(trial: Trial) -> list[float]:
    """For each trick that passed, the part of its share that the final brain has kept."""
    taught = _teach_more(trial, 4)
    return [
        share(trick, trial.brain_for(name)) / then
        for name, (trick, then) in taught.items()
        if then >= PASS
    ]


def _routine(trial: Trial) -> list[float]:
    """The part of the starts from which a routine of three tricks is completed."""
    taught = _teach_more(trial, 3)
    if not all(trial.lesson.trick_set.find(name).acts for name in taught):
        return [0.0]  # The trainer never pressed for one of them, so it cannot be chained.
    trial.lesson.chain("routine", list(taught))
    return [completions([trick for trick, _ in taught.values()], trial.brain_for("routine"))]


VARIANTS = {
    **{name: Variant(learner=name) for name in live_learners()},
    "tethered": Variant(hide_pose=True, speed=0.9),
    "answers": Variant(habits={"answering": 0.5}),
    "leading": Variant(habits={"leading": MAX_LEADING}),
    "rare praise": Variant(afterward=_rare_praise),
    "silence": Variant(afterward=_silence),
    "test drags": Variant(afterward=_test_drags),
    "change of mind": Variant(afterward=_change_of_mind),
    "four tricks": Variant(afterward=_four_tricks, minutes=3),
    "routine": Variant(afterward=_routine, minutes=3),
    "no presses": Variant(habits={"keys": "none"}),
    "random keys": Variant(habits={"wrong_keys": 0.5}),
    "20% wrong keys": Variant(habits={"wrong_keys": 0.2}),
    "reward only": Variant(habits={"keys": "reward"}),
    "punishment only": Variant(habits={"keys": "punish"}),
    "30% faster": Variant(speed=1.3),
    "30% slower": Variant(speed=0.7),
}
"""Each learner by presses alone, then rehearsal in other circumstances."""
