"""The tricks of a lesson, each with a learner of its own, and the routines that chain them."""

import itertools
from collections.abc import Callable, Collection
from concurrent.futures import Executor
from typing import NamedTuple

from goodbot.brains import Brain, Trick, Tricks
from goodbot.brains.tricks import LONGEST_NAME, MAX_ROUTINES, MAX_TRICKS
from goodbot.errors import InputError, unknown
from goodbot.learners.live import HOLD, LiveLearner, Press, Setup
from goodbot.lessons.events import Believed, Learned
from goodbot.lessons.excerpt import Excerpt
from goodbot.lessons.jobs import Job
from goodbot.lessons.playing import Playback
from goodbot.tasks.drives import Motors

FIRST_NAME = "first"
"""For what was taught before any trick had a name."""
TURN = 10.0
"""Seconds that a routine gives to a trick whose learner cannot tell when it is achieved."""
MOST_DELETED = 32
"""Tricks in one lesson. Each keeps its learner in memory, for Undo."""


class TaughtTrick:
    """One trick of a lesson: its learner, and the steps and presses that were spent on it."""

    def __init__(
        self,
        name: str | None,
        start: Trick | None,
        is_route: bool,
        setup: Setup,
        make_learner: Callable[[Setup], LiveLearner],
    ) -> None:
        """The histories of `setup` are excerpts of the lesson's trace."""
        self.name, self.start, self.history = name, start, setup.history
        self.is_route = is_route
        """Whether it is learned from leading alone."""
        self._excerpts = [
            each for each in (setup.history, setup.truth) if isinstance(each, Excerpt)
        ]
        self.presses: list[Press] = []
        """Those that stand, in the trick's own time."""
        self.acts = 0
        """How many presses, answers, and leads and moves that were meant to teach, stand."""
        self.choice: Brain | Motors | None = None
        """What the learner last put in the robot."""
        self.kept: dict[object, tuple[Trick, Believed]] = {}
        """Its part of each Keep that stands, and the belief at the time."""
        self.believed = Believed(step=0)
        """The last belief that went into the log."""
        self.learned: Trick | None = None
        """The last best brain that went into the log."""
        self.taught_since = False
        """Whether it has been taught since then."""
        self.job: Job | None = None
        self._next_tick = 0
        self._stand_in: tuple[Brain, Trick] | None = None
        self.learner = make_learner(setup)

    @property
    def is_known(self) -> bool:
        """Whether it has been taught, in this lesson or an earlier one."""
        return bool(self.acts or self.start)

    @property
    def is_trying(self) -> bool:
        """Whether what the learner put in the robot is only an experiment."""
        said = self.learner.is_trying()
        return self.choice != self.learner.best() if said is None else said

    @property
    def last_kept(self) -> tuple[Trick, Believed]:
        """The latest of `kept`, which must not be empty."""
        return next(reversed(self.kept.values()))

    @property
    def believed_of_result(self) -> Believed:
        """The belief at the moment from which its part of `brain.json` dates."""
        return self.last_kept[1] if self.kept else self.believed

    @property
    def steps_to_tick(self) -> int:
        """0 when the learner's tick is due."""
        return self._next_tick - self.history.steps

    def tick(self, executor: Executor | None = None) -> Brain | Motors | None:
        """Ask the learner what the robot does next. An `executor`'s late work waits for a tick."""
        if executor and self.job and not self.job.is_ready(executor):
            choice = self.learner.tick(None)
            self._next_tick = self.history.steps + max(1, self.learner.period)
            return choice
        choice = self.learner.tick(self.job.result() if self.job else None)
        self._schedule(self.learner.background())
        return choice

    def recall(self) -> None:
        """In place of a tick, tell the learner what the robot did next."""
        self.choice = self.choice or (0.0, 0.0)
        self._schedule(self.learner.recall(self.choice))

    def _schedule(self, work: Callable[[], object] | None) -> None:
        self._next_tick = self.history.steps + max(1, self.learner.period)
        self.job = Job(work) if work else None

    def resume(self) -> None:
        """End the retelling. Until the learner changes its mind, the stored brain is the best."""
        if self.learned and self.choice is not None:
            self.learner.resume(self.learned.brain)
            if not self.taught_since:
                self._stand_in = self.learner.best(), self.learned

    def remember(self, event: Believed | Learned) -> None:
        """Take note of what the log says about the learner."""
        if isinstance(event, Believed):
            self.believed = event
        else:
            self.learned = as_trick(event.brain, event.achieved, event.seconds)
            self.taught_since = False
        if isinstance(self.learner, Playback):
            self.learner.show(event)

    def record(self, start: int, stop: int) -> None:
        """Add the lesson's steps `start` to `stop` - 1."""
        for excerpt in self._excerpts:
            excerpt.include(start, stop)

    def rest(self) -> None:
        """The steps that follow are spent on something else."""
        for excerpt in self._excerpts:
            excerpt.release()

    def count(self, acts: int) -> None:
        """Count a teaching act, or with -1 its undoing."""
        self.acts, self.taught_since = self.acts + acts, True

    def hear(self, press: Press) -> None:
        """Pass on a press."""
        self.presses.append(press)
        self.learner.hear(press)

    def forget(self, press: Press) -> None:
        """Take back any press. A learner can only forget its latest, so later ones are retold."""
        later = []
        while (latest := self.presses.pop()) is not press:
            self.learner.forget(latest)
            later.append(latest)
        self.learner.forget(press)
        for each in reversed(later):
            self.hear(each)

    def best(self) -> Trick:
        """What has been learned. A brain from an earlier lesson stays until it is taught more."""
        if self.start and not self.acts:
            return self.start
        brain = self.learner.best()
        if self._stand_in and brain == self._stand_in[0]:
            return self._stand_in[1]
        if self.start and brain == self.start.brain:
            return self.start
        achieved = self.learner.achieved()
        return as_trick(brain, achieved, self.learner.hold()) if achieved else as_trick(brain)


def as_trick(brain: Brain, achieved: str | None = None, hold: float = HOLD) -> Trick:
    """A brain, with the way that its turn in a routine ends."""
    return Trick(brain=brain, achieved=achieved, seconds=hold if achieved else TURN)


class _Deletion(NamedTuple):
    name: str
    place: int
    what: TaughtTrick | list[TaughtTrick]
    """A trick, or the tricks of a routine."""


class TrickSet:
    """The tricks and routines of a lesson, and the one brain that holds them all."""

    def __init__(self) -> None:
        self.tricks: list[TaughtTrick] = []
        self.routines: dict[str, list[TaughtTrick]] = {}
        self._deleted: list[_Deletion] = []

    @property
    def deleted(self) -> list[TaughtTrick]:
        """The tricks that Undo can bring back."""
        return [each.what for each in self._deleted if isinstance(each.what, TaughtTrick)]

    @property
    def cues(self) -> list[str]:
        """The names of the tricks, then those of the routines."""
        return [*(trick.name for trick in self.tricks if trick.name), *self.routines]

    @property
    def chains(self) -> dict[str, list[str]]:
        """The names of each routine's tricks."""
        return {name: [str(t.name) for t in chain] for name, chain in self.routines.items()}

    def spelling(self, name: str) -> str:
        """A name as it was first written: phones add capitals."""
        if not isinstance(name, str):
            raise InputError(f"name: expected text, not {name!r}")
        if name in self.cues:
            return name
        return next((cue for cue in self.cues if cue.casefold() == name.strip().casefold()), name)

    def find(self, name: str | None) -> TaughtTrick:
        """The trick of this name."""
        for trick in self.tricks:
            if trick.name == (name and self.spelling(name)):
                return trick
        raise InputError(unknown("trick", name, [t.name for t in self.tricks if t.name]))

    def check_new(self, name: str, own: str | None = None) -> None:
        """Refuse a name that is taken, unless it is a way to write its taker's `own`."""
        if self.spelling(name) in set(self.cues) - {own}:
            raise InputError(f"The name {self.spelling(name)!r} is taken.")

    def check_room(self, routine: bool) -> None:
        """Refuse one trick, or one routine, more than a brain can hold."""
        if routine and len(self.routines) >= MAX_ROUTINES:
            raise InputError(f"A brain holds at most {MAX_ROUTINES} routines.")
        if not routine and len(self.tricks) >= MAX_TRICKS:
            raise InputError(f"A brain holds at most {MAX_TRICKS} tricks.")

    def add(self, trick: TaughtTrick) -> None:
        """Add a named trick. One without a name gets one if it knows anything, and else goes."""
        self.tricks = [each for each in self.tricks if each.name or each.is_known]
        self.tricks.append(trick)
        if self.tricks[0].name is None:
            taken = self.spelling(FIRST_NAME) in self.cues
            self.tricks[0].name = f"before {FIRST_NAME}" if taken else FIRST_NAME

    def check_delete(self, name: str) -> None:
        """Refuse to delete what is not there, or is still needed."""
        if name not in self.cues:
            raise InputError(unknown("trick or routine", name, self.cues))
        if users := [repr(routine) for routine, chain in self.chains.items() if name in chain]:
            which, it = ("routines", "those") if users[1:] else ("routine", "that")
            raise InputError(
                f"{name!r} is in the {which} {', '.join(users)}. Change or delete {it} first."
            )
        if self.cues == [name]:
            raise InputError(f"{name!r} is the only trick. Begin another one first.")
        if name not in self.routines and len(self.deleted) >= MOST_DELETED:
            raise InputError(f"At most {MOST_DELETED} tricks can be deleted in one lesson.")

    def delete(self, name: str) -> None:
        """Take out a trick or a routine."""
        if name in self.routines:
            place = [*self.routines].index(name)
            self._deleted.append(_Deletion(name, place, self.routines.pop(name)))
        else:
            place = self.tricks.index(self.find(name))
            self._deleted.append(_Deletion(name, place, self.tricks.pop(place)))

    def check_undelete(self) -> None:
        """Refuse to put back what there is no room for any more."""
        self.check_room(routine=isinstance(self._deleted[-1].what, list))

    def undelete(self) -> None:
        """Put back the last that was deleted. If its name has been taken, it gets a number."""
        name, place, what = self._deleted.pop()
        endings = itertools.chain([""], (f" {number}" for number in itertools.count(2)))
        names = (name[: LONGEST_NAME - len(ending)] + ending for ending in endings)
        name = next(each for each in names if self.spelling(each) not in self.cues)
        if isinstance(what, list):
            routines = [*self.routines.items()]
            self.routines = dict([*routines[:place], (name, what), *routines[place:]])
        else:
            what.name = name
            self.tricks.insert(place, what)

    def keep(self, brain: Brain, key: object) -> None:
        """Note each taught trick's part of a kept brain. `key` stands for this Keep."""
        parts = parts_of(brain)
        for trick in self.tricks:
            if trick.acts and trick.name in parts:
                trick.kept[key] = parts[trick.name], trick.believed

    def unkeep(self, key: object) -> None:
        """Take back a Keep."""
        for trick in self.tricks + self.deleted:
            trick.kept.pop(key, None)

    @property
    def untaught(self) -> list[str]:
        """What `result` leaves out: tricks that were only named, and routines that use them.

        A brain cannot be empty, so nothing is left out until something has been taught.
        """
        names = [str(trick.name) for trick in self.tricks if not (trick.is_known or trick.kept)]
        routines = [name for name, chain in self.chains.items() if set(chain) & set(names)]
        return names + routines if len(names) < len(self.tricks) else []

    def result(self, kept: bool = False) -> Brain:
        """The brain to save. With `kept`, a trick that has been kept is as it was then."""
        return self.brain(kept, without=self.untaught)

    def brain(self, kept: bool = False, without: Collection[str] = ()) -> Brain:
        """One brain for all the tricks and routines, but for those of some names."""
        tricks = [trick for trick in self.tricks if trick.name not in without]
        parts = {t.name: t.last_kept[0] if kept and t.kept else t.best() for t in tricks}
        if None in parts:
            return parts[None].brain
        routines = {name: chain for name, chain in self.chains.items() if name not in without}
        return Tricks.of({str(name): part for name, part in parts.items()}, routines)


def parts_of(brain: Brain) -> dict[str | None, Trick]:
    """A brain's tricks by name. A plain brain is one trick without a name."""
    return {**brain.tricks} if isinstance(brain, Tricks) else {None: as_trick(brain)}  # type: ignore[dict-item]
