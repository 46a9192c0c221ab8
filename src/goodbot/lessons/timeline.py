"""The passing of time in a lesson: the robot's steps, and the learners' ticks.

There is no clock: a page, a simulated trainer or a script moves a lesson on. On arriving at a step
the learner ticks if it is due, then the simulated trainer acts, and then come acts from outside.

A stored lesson is retold: its steps and the learner's choices are read from its events, and not
worked out again. When the events run out, the robot and the learners take over.
"""

import itertools
import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.brains import Brain, Trick, Tricks, blank_brain, parse_brain
from goodbot.errors import InputError
from goodbot.learners.live import History, LiveLearner, Progress, Setup
from goodbot.learners.live_route import Route
from goodbot.lessons import events
from goodbot.lessons.body import Body
from goodbot.lessons.events import MAX_STEPS, Event
from goodbot.lessons.excerpt import Excerpt
from goodbot.lessons.header import LessonHeader, settings_of
from goodbot.lessons.past import Past
from goodbot.lessons.playing import Player
from goodbot.lessons.tricks import TaughtTrick, TrickSet, parts_of
from goodbot.sim.clearance import Pose
from goodbot.sim.stepper import Stepper, poses_in
from goodbot.tasks import Task
from goodbot.tasks.drives import Motors

BELIEF_PERIOD = 2.0
"""The least seconds between two looks at the learner's belief, for the log."""


class Stretch(NamedTuple):
    """Steps that were all spent on one trick, or on none."""

    first: int
    trick: TaughtTrick | None
    offset: int
    """The lesson's step less the trick's own."""


class Timeline(ABC):
    """A robot, its learners, and every step so far. Subclasses add what a trainer does."""

    executor: Executor | None = None
    """Where lessons that share a computer do their background work. The robot then never waits:
    a tick that comes before its result gets None, so the lesson depends on the computer's speed."""

    def __init__(
        self,
        task: Task,
        header: LessonHeader,
        learner: type[LiveLearner],
        body: Body | None,
        past: Iterable[Event],
        progress: Progress,
    ) -> None:
        self.task, self.header, self.body = task, header, body
        self.real, self.step_time = header.real_robot, task.robot.step_time
        self._learner_class, self._progress = learner, progress
        self._robot = Stepper(task, blank_brain(task), header.seed, self.real)
        self._label = next(iter(task.roster.labels))
        self.trace = History([*self._robot.names, "led"])
        """Every signal of every step so far. A real robot's pose is NaN."""
        self.events: list[Event] = []
        """All that has happened, but for the steps."""
        self.placements: list[int] = []
        """The first step after each jump of the robot, or of another body."""
        self.leading: Motors | None = None
        """The motors that the trainer holds."""
        self._onboard = [name for name in self.trace if task.signal_names.get(name, name == "led")]
        self._now = np.append(self._robot.values, np.float32(0))
        self._stretches: list[Stretch] = []
        self._next_attention, self._next_belief = 0, 0.0

        self._past = Past(past, self.trace.rows)
        self.retelling = bool(self._past)
        """Whether what happens now is read from a stored lesson."""

        self.trick_set = TrickSet()
        self._seeds = itertools.count(header.seed, 2**32)
        self.start = start = parse_brain(header.start, "start") if header.start else None
        """The brain that the lesson began from."""
        for name, part in (parts_of(start) if start else {None: None}).items():
            route = part is not None and Route.made(part.brain)
            self.trick_set.tricks.append(self._new_trick(name, part, route))
        self.trick = self.trick_set.tricks[0]
        """The trick that is being taught, or the last one before a routine."""
        self.routine: str | None = None
        """The routine that the robot is performing."""
        if isinstance(start, Tricks):
            for name, chain in start.routines.items():
                self.trick_set.routines[name] = [self.trick_set.find(each) for each in chain]
            self._turn_to(start.cue)
        if not self.retelling:
            self._note_signals()

    @abstractmethod
    def _carry_out(self, event: Event) -> None:
        """Carry out something that a trainer did."""

    @abstractmethod
    def _push(self, button: int) -> None:
        """Act on one of a real robot's own buttons."""

    def _attend(self) -> float:
        """Let a simulated trainer act, and give the second at which it wants to again."""
        return math.inf

    def _new_trick(self, name: str | None, start: Trick | None, route: bool) -> TaughtTrick:
        kind = self._learner_class
        settings = settings_of(self.header, kind)
        if route and not issubclass(kind, Player):
            kind, settings = Route, Route.Settings()
        setup = Setup(
            self.task,
            next(self._seeds),
            Excerpt(self.trace, self._onboard),
            start=start.brain if start else None,
            progress=self._progress,
            readings=self._readings,
        )
        if not (self.real or self.header.hide_pose):
            truth = Excerpt(self.trace, [*self.trace])
            setup = setup._replace(truth=truth, true_readings=lambda: self.signals)
        return TaughtTrick(name, start, route, setup, lambda setup: kind(setup, settings))

    # The present

    @property
    def steps(self) -> int:
        """Steps of the lesson so far."""
        return self.trace.steps

    @property
    def time(self) -> float:
        """Seconds of the lesson so far."""
        return self.trace.steps * self.step_time

    @property
    def signals(self) -> dict[str, float]:
        """Every signal now."""
        self._now[-1] = self.leading is not None
        return dict(zip(self.trace, self._now.tolist(), strict=True))

    def _readings(self) -> dict[str, float]:
        signals = self.signals
        return {name: signals[name] for name in self._onboard}

    @property
    def learner(self) -> LiveLearner:
        """The learner of the present trick."""
        return self.trick.learner

    @property
    def brain(self) -> Brain:
        """The best brain so far: one for all the taught tricks, once they have names."""
        return self.trick_set.result()

    @property
    def exploring(self) -> Motors | None:
        """The motors that the learner holds itself, if it does."""
        choice = self.trick.choice
        return None if self.routine or isinstance(choice, Brain) else choice

    @property
    def showing(self) -> Brain:
        """The brain in the robot now, which may be one that the learner is only trying."""
        if self.routine:
            return self._performance(self.routine)
        choice = self.trick.choice
        return choice if isinstance(choice, Brain) else self.learner.best()

    @property
    def trying(self) -> bool:
        """Whether the robot is only trying something, and not doing what it has learned."""
        return not self.routine and self.trick.is_trying

    @property
    def trick_in_routine(self) -> str | None:
        """The trick that a routine has come to. None in a replay, or if there is no routine."""
        if not self.routine or self.retelling:
            return None
        return self.trick_set.cues[int(self._robot["trick_number"])]

    @property
    def routine_done(self) -> bool:
        """Whether a routine has achieved its last trick."""
        return bool(self.trick_in_routine and self._robot["routine_done"])

    @property
    def activity(self) -> dict[str, float]:
        """The outputs and inner signals of the brain in the robot, while one is thinking there."""
        return {} if self.retelling or self.exploring else self._robot.activity

    @property
    def poses(self) -> dict[str, Pose]:
        """The x, y and heading of every body now, by its name. The robot's is the first."""
        return poses_in(self.task, self.signals)

    def fits(self, x: float, y: float, heading: float) -> bool:
        """Whether the robot can be set down like this, clear of the walls and of other bodies."""
        return not self._robot.obstacle(self._label, (x, y, heading))

    def _performance(self, routine: str) -> Brain:
        brain = self.trick_set.brain()
        assert isinstance(brain, Tricks)
        return brain.cued(routine)

    def _stretch_at(self, step: int) -> Stretch:
        """The stretch that holds a step. Before there is any, the one to come."""
        index = bisect_right(self._stretches, step, key=lambda stretch: stretch.first)
        return self._stretches[index - 1] if index else Stretch(0, self.trick, 0)

    # Taking steps

    def run(self, steps: int, wait: bool = True) -> None:
        """Take steps. Without `wait`, stop short of a tick whose background work is not done."""
        end = self.steps + steps
        if end > MAX_STEPS:
            raise InputError(f"a lesson has at most {MAX_STEPS:,} steps; go on with --from")
        # An error may have cut the last arrival short.
        self._arrive()
        while self.steps < end:
            count, trick = min(end, self._next_attention) - self.steps, self.trick
            if not self.routine:
                job = None if wait or self.retelling else trick.job
                held_up = job and not job.is_ready(self.executor) and not self.executor
                count = min(count, trick.steps_to_tick - (1 if held_up else 0))
            if count < 1:
                return
            motors = self.exploring if self.leading is None else self.leading
            if self.retelling:
                self._record(*self._past.next_steps(self.steps, count, self._now))
            elif self.real:
                self._step_real_robot(motors)
            else:
                self._record(self._with_led(self._robot.run(count, motors)))

    def _step_real_robot(self, motors: Motors | None) -> None:
        if not self.body:
            raise InputError(f"step {self.steps} has no readings: it needs the real robot")
        self._robot.feel(self.body.sense())
        values = self._with_led(self._robot.run(1, motors))
        try:
            self.body.act(self._robot.powers)
        finally:
            # The brain has thought, so the step counts even if the motors never heard of it.
            self._record(values)
        for button in self.body.presses():
            self._push(button)

    def _with_led(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        led = np.full((1, values.shape[1]), self.leading is not None, np.float32)
        return np.concatenate([values, led])

    def _record(self, values: NDArray[np.float32], known: bool = True) -> None:
        """Add steps. No learner hears of those of a routine, or of those that are not `known`."""
        first, trick = self.steps, self.trick if known and not self.routine else None
        if not self._stretches or self._stretches[-1].trick is not trick:
            if self._stretches and (before := self._stretches[-1].trick):
                before.rest()
            self._stretches.append(
                Stretch(first, trick, first - (trick.history.steps if trick else 0))
            )
            # A route began again when it was called for, and must not do so a second time.
            if trick and trick.history.steps and not trick.is_route:
                trick.learner.placed()
        self.trace.extend(values)
        self._now = values[:, -1].copy()
        if trick:
            trick.record(first, self.steps)
        if self._robot.restarts and known:
            first = max(first, 1)
            ends = np.flatnonzero(self.trace["ended"][first - 1 : -1])
            self.placements += (first + ends).tolist()
        self._arrive()

    def _arrive(self) -> None:
        self._tick_if_due()
        if self.steps == self._next_attention:
            due = math.ceil(min(self._attend() / self.step_time, MAX_STEPS + 1) - 1e-6)
            self._next_attention = max(due, self.steps + 1)
        if self.retelling:
            self._retell_events()

    def _tick_if_due(self) -> None:
        trick = self.trick
        if self.retelling:
            self._retell_choice()
        if self.routine or trick.steps_to_tick:
            return
        if self.retelling:
            # A log that a crash ended before a new trick's first choice leaves that to the learner.
            if self._past or trick.choice is not None:
                trick.recall()
            return
        choice = trick.tick(self.executor)
        if isinstance(choice, Brain):
            self._robot.load(choice)
            trick.choice = choice
            self.events.append(events.BrainLoaded(step=self.steps, brain=choice))
        elif choice is not None and (motors := _clipped(choice)) != trick.choice:
            trick.choice = motors
            self.events.append(events.Steered(step=self.steps, motors=motors))
        if self.time >= self._next_belief:
            self._next_belief = self.time + BELIEF_PERIOD - self.step_time / 2
            self._note_belief(trick)

    def _turn_to(self, cue: str) -> None:
        self.routine = cue if cue in self.trick_set.routines else None
        self.trick = self.trick if self.routine else self.trick_set.find(cue)
        self._load_cued()

    def _load_cued(self) -> None:
        """Put what has been cued in the robot, from its beginning."""
        if not self.retelling and (self.routine or isinstance(self.trick.choice, Brain)):
            self._robot.load(self.showing)

    def _set_down(self, poses: Mapping[str, Pose] | None) -> None:
        """Set some bodies down, by their names; or with None all, where a new episode begins."""
        if not self.retelling:
            if poses is None:
                self._robot.restart()
            else:
                self._robot.place(poses)
            self._now[:-1] = self._robot.values
            self._note_signals()
        self.placements.append(self.steps)
        if poses is None or self._label in poses:
            self.learner.placed()
            if self.trick.is_route and not self.routine and isinstance(self.learner, Player):
                # A player chooses only once, so it cannot begin the route again as a learner does.
                self._load_cued()

    # What the log says of the robot and the learners

    def _note_signals(self) -> None:
        values = [value if math.isfinite(value) else None for value in self.signals.values()]
        self.events.append(events.Signals(step=self.steps, names=[*self.trace], values=values))

    def _note_belief(self, trick: TaughtTrick) -> None:
        belief = trick.learner.belief()
        now: dict[str, Any] = {
            "words": belief.words if belief else None,
            "certainty": min(1.0, max(0.0, round(float(belief.certainty), 2))) if belief else 0.0,
            "trying": trick.is_trying,
            "nothing_fits": trick.learner.nothing_fits(),
        }
        if any(getattr(trick.believed, key) != value for key, value in now.items()):
            self._note(trick, events.Believed(step=self.steps, trick=trick.name, **now))

    def _note_learned(self) -> None:
        """Each trick's best brain, with the belief that goes with it."""
        for trick in self.trick_set.tricks:
            if trick.choice is not None:
                self._note_belief(trick)
            if (best := trick.best()) != trick.learned or trick.taught_since:
                learned = events.Learned(
                    step=self.steps,
                    trick=trick.name,
                    brain=best.brain,
                    achieved=best.achieved,
                    seconds=best.seconds,
                )
                self._note(trick, learned)

    def _note(self, trick: TaughtTrick, event: events.Believed | events.Learned) -> None:
        self.events.append(event)
        trick.remember(event)

    # Retelling

    def _retell_choice(self) -> None:
        """Take in what the robot read and the learner chose, which its tick may need."""
        kinds = events.BrainLoaded, events.Steered, events.Signals
        while event := self._past.take(self.steps, *kinds):
            self.events.append(event)
            match event:
                case events.BrainLoaded(brain=choice) | events.Steered(motors=choice):
                    self.trick.choice = choice
                case events.Signals():
                    self._now = self._past.read_signals(event, self._now)

    def _retell_events(self) -> None:
        while event := self._past.take(self.steps, Event):
            match event:
                case events.Steps():
                    self._past.read_steps(event, self._now)
                case events.Believed() | events.Learned():
                    self._note(self.trick_set.find(event.trick), event)
                case _:
                    self.events.append(event)
                    self._carry_out(event)
            self._tick_if_due()
        if not self._past:
            self._take_over()

    def _take_over(self) -> None:
        self.retelling = False
        self._robot.restore(self.signals, self.steps)
        self._note_signals()
        for trick in self.trick_set.tricks + self.trick_set.deleted:
            trick.resume()
        self._load_cued()
        self._tick_if_due()


def _clipped(motors: Motors) -> Motors:
    first, second = (min(1.0, max(-1.0, float(setting))) for setting in motors)
    return first, second
