"""What a learner in a live lesson sees and does. `goodbot.Lesson` drives it.

A live learner has no clock and never touches the robot. The lesson tells it of presses and
leading, and at fixed ticks asks what the robot should do. Everything it does must follow from
its seed and those calls, so that a lesson repeats.

Each trick of a lesson has a learner of its own, whose steps and seconds count only the time spent
on that trick.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.brains import Ability, Brain
from goodbot.model import Model
from goodbot.tasks.drives import Motors
from goodbot.tasks.task import Task

MEDIAN_DELAY = 1.0
DELAY_SPREAD = 0.42


@dataclass(frozen=True, eq=False)
class Press:
    """One push of a button. Each is its own object, so it can be a dictionary key."""

    value: int
    """1 for a reward, -1 for a punishment."""
    time: float
    """The lesson's second that the person was looking at as they pressed.

    The delay of the screen and the network is taken out. The person's own reaction time is not.
    """
    pace: float = 1.0
    """Lesson seconds to a real one. At double speed a reaction takes twice the lesson time."""

    def credit(self, edges: ArrayLike) -> NDArray[np.float64]:
        """The chance that it was about each stretch between these seconds, in rising order.

        People react after a lognormal delay, with a median of a second.
        """
        from scipy.special import ndtr

        delays = np.maximum(self.time - np.asarray(edges, float), 1e-9) / self.pace
        return -np.diff(ndtr(np.log(delays / MEDIAN_DELAY) / DELAY_SPREAD))


class History(Mapping[str, NDArray[np.float32]]):
    """Every step so far, as one (steps,) array a signal.

    Step i runs from i·step_time to (i + 1)·step_time. It holds the outputs and motors of that
    step and the readings after it. `led` is 1 while the trainer had the motors.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.rows = {name: row for row, name in enumerate(names)}
        self.steps = 0
        self._values = np.empty((len(names), 0), np.float32)

    @property
    def table(self) -> NDArray[np.float32]:
        """(signals, steps), in the order of `rows`."""
        return self._values[:, : self.steps]

    def extend(self, values: NDArray[np.float32]) -> None:
        """Add (signals, steps)."""
        end = self.steps + values.shape[1]
        if end > self._values.shape[1]:
            self._values = np.pad(self.table, ((0, 0), (0, values.shape[1] + 256 + end // 8)))
        self._values[:, self.steps : end] = values
        self.steps = end

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self._values[self.rows[name], : self.steps]

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


HOLD = 4.0
"""The usual seconds for which a trick must stay achieved before a routine moves on.

A robot that has just reached its place needs most of them to settle into its motion.
"""


class Belief(NamedTuple):
    """What the learner takes the trainer to want, for the page."""

    words: str
    """Such as "white floor, driving forward"."""
    certainty: float
    """From 0 to 1."""


@dataclass(frozen=True)
class Question:
    """A yes-or-no question from the learner to the trainer."""

    words: str
    """Such as "Should I go to the lamp?"."""
    about: Mapping[str, Any] = field(default_factory=dict)
    """What it means, as JSON data. It is stored with the answer, so a later release reads it."""


Progress = Callable[[str, float], None]
"""Takes a few words and the share done, while anything slow is prepared."""


def no_progress(what: str, share: float) -> None:
    """The Progress that shows nothing."""


class Setup(NamedTuple):
    """What a live learner is given to work with."""

    task: Task
    seed: int
    history: History
    """The onboard signals. It grows as the lesson goes on."""
    start: Brain | None = None
    """A brain to begin from."""
    progress: Progress = no_progress
    readings: Callable[[], dict[str, float]] = dict
    """Gives the onboard signals now, also before the first step and after a jump."""
    truth: History | None = None
    """Like `history`, with what only the simulator knows too: `x`, `y`, `heading`, `progress`,
    `touching` and the regions. None on a real robot. A brain cannot read these."""
    true_readings: Callable[[], dict[str, float]] = dict
    """Like `readings`, for the signals of `truth`. Empty on a real robot."""


class LiveLearner(ABC):
    """Learns a brain from a trainer's presses while the robot moves."""

    class Settings(Model):
        """Read from the task's `[learners.NAME]` table."""

    needs: ClassVar[tuple[Ability, ...]] = ("evolvable",)
    """The abilities of the brains that it can teach."""
    period: int = 1
    """Steps from one tick to the next. It is read after each tick, so it may change."""
    _recalled_job: Callable[[], Any] | None = None

    def __init__(self, setup: Setup, settings: Any) -> None:
        self.task, self.seed, self.history = setup.task, setup.seed, setup.history
        self.settings = settings

    @classmethod
    def can_teach(cls, kind: type[Brain]) -> bool:
        """Whether it can teach this kind of brain. If not the task's, it gets one that it can."""
        return kind.can(*cls.needs)

    def unused_settings(self) -> dict[str, str]:
        """Settings that do nothing here, each with why: {"generations": "in a lesson"}."""
        return {}

    @abstractmethod
    def tick(self, result: Any) -> Brain | Motors | None:
        """Decide what the robot does until the next tick. The first is before any step.

        Return a brain to put in the robot with its memory cleared, motors to hold while the
        learner explores by itself (reflexes still apply), or None to carry on. The first tick
        cannot return None. `result` is what the last `background` job returned, or None.
        Ticks and presses run between two frames of the page: keep them to a few milliseconds.
        """

    @abstractmethod
    def hear(self, press: Press) -> None:
        """Take in a press."""

    @abstractmethod
    def forget(self, press: Press) -> None:
        """The trainer took back the latest press that still stood."""

    @abstractmethod
    def best(self) -> Brain:
        """The best brain so far. Asking must not change what happens next."""

    def background(self) -> Callable[[], Any] | None:
        """Slow work to do between this tick and the next, which waits for its result.

        In a live lesson the job runs on another thread while presses arrive, so it must not
        share changing state with the other methods.
        """
        return None

    def led(self, start: int, stop: int) -> None:  # noqa: B027
        """The trainer has just shown what is wanted, by driving for steps start to stop - 1.

        Driving that is not meant to teach is not told; `history["led"]` is 1 for both kinds.
        """

    def forget_lead(self, start: int, stop: int) -> None:  # noqa: B027
        """The trainer took back what `led` told."""

    def placed(self) -> None:  # noqa: B027
        """The robot is suddenly somewhere else, which says nothing about what is wanted.

        The next step is the first there. It was set down, or has done another trick meanwhile.
        """

    def pointed(self, step: int) -> None:  # noqa: B027
        """Follows `placed` if the trainer means "here is good". `step` is the first there."""

    def forget_pointing(self, step: int) -> None:  # noqa: B027
        """The trainer took back what `pointed` told."""

    def question(self) -> Question | None:
        """What it would like to ask now. It changes nothing, and may never be answered."""
        return None

    def answered(self, question: Question, yes: bool) -> None:  # noqa: B027
        """Take in an answer. In a resumed lesson the question may be another release's."""

    def forget_answer(self, question: Question) -> None:  # noqa: B027
        """The trainer took back the latest answer to this question."""

    def recall(self, choice: Brain | Motors) -> Callable[[], Any] | None:
        """Takes the place of `tick` while a stored lesson is told again, in order to go on.

        The history grows and every other call is made as it was then. `choice` is what the robot
        really ran from this step on. By default the tick and its job are repeated, and what they
        choose is dropped; a learner with slow ticks does less. It may return work, as
        `background` does, whose result is for the first real tick.
        """
        self.tick(self._recalled_job() if self._recalled_job else None)
        self._recalled_job = self.background()
        return self._recalled_job

    def resume(self, best: Brain) -> None:  # noqa: B027
        """The stored lesson has been told. `best` is the brain that it had learned."""

    def belief(self) -> Belief | None:
        """What seems to be wanted, if this learner keeps a model of that. It changes nothing."""
        return None

    def is_trying(self) -> bool | None:
        """Whether the robot is only trying something. None: whenever it does not run `best`."""
        return None

    def nothing_fits(self) -> bool:
        """Whether the presses fit nothing that this learner can express."""
        return False

    def achieved(self) -> str | None:
        """A formula of onboard signals that holds while `best` is doing the trick, if it has one.

        In a routine, the next trick begins once it has held for `hold` seconds.
        """
        return None

    def hold(self) -> float:
        """The seconds for which `achieved` must hold: more, if it can hold too soon."""
        return HOLD

    def status(self) -> str:
        """A few plain words on what it is doing, such as "trying brain 3 of 20"."""
        return ""

    def save(self, folder: Path) -> None:  # noqa: B027
        """Write whatever else is worth keeping into the run folder. It changes nothing."""


def trained_by(presses: int) -> str:
    """The status of a learner that changes its one brain at each press."""
    return f"trained by {presses} press" + "es" * (presses != 1)
