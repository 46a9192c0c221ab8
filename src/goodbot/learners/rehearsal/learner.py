"""The live learner. At each tick it picks a brain to show; between ticks it practices."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from goodbot.brains import Brain, Genomes, blank_brain
from goodbot.judges.preference import FILE_NAME, Liking, Preference
from goodbot.learners.live import HOLD, Belief, LiveLearner, Press, Question, Setup
from goodbot.learners.rehearsal.evidence import Evidence
from goodbot.learners.rehearsal.experiments import Experimenter
from goodbot.learners.rehearsal.goals import EVERY
from goodbot.learners.rehearsal.landmarks import Floats
from goodbot.learners.rehearsal.localization import Localizer
from goodbot.learners.rehearsal.places import Indices, ramp
from goodbot.learners.rehearsal.questions import best_question, chance_of_yes
from goodbot.learners.rehearsal.repertoire import Elite, shared_repertoire
from goodbot.learners.rehearsal.settings import RehearsalSettings
from goodbot.sim.seeds import generator
from goodbot.tasks.drives import Motors

WORTH_PRACTICE = 0.03
"""The chance from which a goal gets better brains."""
LEAST_GAIN = 0.004
"""The expected gain in score for which a round of practice is still done."""
LEADING = 0.2, 0.6
"""The certainties between which experiments turn from the best guess to its rivals."""
LONGEST_HOLD = 15.0
"""The most seconds that a routine waits on a trick that seems achieved."""


class Rehearsal(LiveLearner):
    """Infers the trainer's goal from the presses, and evolves a brain for it in the simulator."""

    Settings = RehearsalSettings  # type: ignore[assignment]
    settings: RehearsalSettings

    def __init__(self, setup: Setup, settings: RehearsalSettings) -> None:
        super().__init__(setup, settings)
        shape = setup.start or blank_brain(self.task)
        shape = shape.with_genome(np.zeros_like(shape.genome))
        self._repertoire = repertoire = shared_repertoire(
            self.task, shape, settings.preparation * 1e7, setup.progress
        )
        self._goals, self._step_time = repertoire.goals, self.task.robot.step_time
        self.period = max(1, round(settings.tick / self._step_time))
        self._random = generator(self.seed, "rehearsal")
        self._experimenter = Experimenter(repertoire, self._random)
        self._true_readings, self._localizer = setup.true_readings, None
        if (truth := setup.truth) is None:
            self._localizer = Localizer(repertoire, self.history, generator(self.seed, "poses"))
            history = self._localizer.history
        else:
            history = lambda: truth  # noqa: E731
        prior = self._prior(setup.start)
        self._evidence = Evidence(self._goals, prior, settings, history, self._step_time)
        self._pointed: list[int] = []
        """Steps at which the trainer has pointed, until they have been taken."""

        self._has_start = setup.start is not None
        self._first = setup.start or shape.with_genome(shape.random_genomes(self._random, 1)[0])
        self._genomes, self._scores = repertoire.genomes, repertoire.scores
        """Every brain that it knows, and their scores as (brains, goals)."""
        self._rounds = np.zeros(len(self._goals), int)
        """Of practice, for each goal."""
        self._chosen = self._goal = 0
        """The best brain and the likeliest goal that it meets."""
        self._certainty = 0.0
        if setup.start:
            self.resume(setup.start)
        self._showing, self._shown_since = self._first.genome, 0.0
        self._question: Question | None = None
        self._asked: set[str] = set()
        self._next_question = settings.asking

    def _prior(self, start: Brain | None) -> Floats:
        """Goals that no brain comes near are less likely, and those of an earlier brain more."""
        scores = self._repertoire.scores
        prior = self._goals.prior * ramp(scores.max(axis=0), -0.1, 0.4)
        if self._localizer:
            # Without the true poses, nothing says how the robot stands to another body.
            prior[[bool(self._goals.places.all[each].words) for each in self._goals.place]] *= 1e-9
        if start:
            scores = np.vstack([scores, self._repertoire.validate(start.genome).scores])
            met = prior * _passes(_marks(scores, -1))
            prior += met / (met.sum() + 0.01)
        return prior / prior.sum()

    @property
    def _now(self) -> float:
        return self.history.steps * self._step_time

    # What the trainer says

    def hear(self, press: Press) -> None:
        self._evidence.hear(press, self._patience)
        self._conclude()

    @property
    def _is_sure(self) -> bool:
        return self._certainty >= self.settings.sure

    @property
    def _patience(self) -> float:
        """While much is in doubt, even a long silence is worth listening to."""
        return self.settings.patience * (1 if self._is_sure else 3)

    def led(self, start: int, stop: int) -> None:
        if (chances := self._evidence.of_leading(start, stop)) is not None:
            self._example(("led", start), chances)

    def _example(self, cause: object, chances: Floats) -> None:
        """Take in a showing. The more the presses have settled, the less it counts."""
        self._hint(cause, chances ** (1 - 0.85 * self._certainty))

    def pointed(self, step: int) -> None:
        self._pointed.append(step)

    def _catch_up(self) -> None:
        """Take in what comes with no call of its own: silence, and the step after a pointing."""
        while self._pointed and self._pointed[0] < self.history.steps:
            step = self._pointed.pop(0)
            self._example(("pointed", step), self._evidence.of_pointing(step))
        self._evidence.wait(self._now, self._patience)
        self._conclude()

    def answered(self, question: Question, yes: bool) -> None:
        chances = chance_of_yes(self._goals, question.about)
        self._hint(question.words, 2 * (chances if yes else 1 - chances))
        self._question, self._next_question = None, self._now

    def _hint(self, cause: object, chances: Floats) -> None:
        self._evidence.hint(cause, chances)
        self._conclude()

    def placed(self) -> None:
        if self._localizer:
            self._localizer.jumped()

    def forget(self, press: Press) -> None:
        self._take_back(press)

    def forget_lead(self, start: int, stop: int) -> None:
        self._take_back(("led", start))

    def forget_pointing(self, step: int) -> None:
        self._pointed = [other for other in self._pointed if other != step]
        self._take_back(("pointed", step))

    def forget_answer(self, question: Question) -> None:
        self._take_back(question.words)

    def _take_back(self, cause: object) -> None:
        self._evidence.take_back(cause)
        self._conclude()

    # What it has learned

    def _know(self, elite: Elite) -> None:
        """Add a brain to those that it chooses among."""
        if not (self._genomes == elite.genome).all(axis=1).any():
            self._genomes = np.vstack([self._genomes, elite.genome])
            self._scores = np.vstack([self._scores, elite.scores])

    def _champions(self, goals: Indices) -> Genomes:
        """The brains that are the best at any of these goals."""
        return self._genomes[np.unique(self._scores[:, goals].argmax(axis=0))]

    def _conclude(self, margin: float = 0.005) -> None:
        """Take any brain that is expected to do better by a margin, and see how sure a pass is."""
        if (chances := self._evidence.chances) is None:
            self._certainty = 0.0
            return
        likely = np.flatnonzero(chances >= chances.max() / 1000)
        marks = _marks(self._scores[:, likely])
        # A brain that also passes for the rivals of the likeliest goal is the safer choice.
        expected = (marks + _passes(marks)) / 2 @ chances[likely]
        if expected.max() > expected[self._chosen] + margin:
            self._chosen = int(expected.argmax())
        met = _passes(marks[self._chosen]) * chances[likely]
        self._goal = int(likely[(met + 0.1 * chances[likely]).argmax()])
        self._certainty = min(1.0, float(met.sum()))

    def best(self) -> Brain:
        if self._evidence.chances is None:
            return self._first
        return self._first.with_genome(self._genomes[self._chosen])

    def belief(self) -> Belief | None:
        if self._evidence.chances is None:
            return None
        return Belief(self._goals.words(self._goal), self._certainty)

    def nothing_fits(self) -> bool:
        chances = self._evidence.chances
        return chances is not None and chances.sum() < 0.5

    def _liking(self) -> Liking:
        return self._repertoire.liking(self._goal, self._genomes[self._chosen].tobytes())

    def achieved(self) -> str | None:
        return None if self._evidence.chances is None else self._liking().formula

    def hold(self) -> float:
        early = self._repertoire.false_start(self._goal, self._genomes[self._chosen].tobytes())
        return min(max(HOLD, round(early + HOLD / 2, 1)), LONGEST_HOLD)

    def save(self, folder: Path) -> None:
        if self._evidence.chances is None:
            (folder / FILE_NAME).unlink(missing_ok=True)
        else:
            Preference(likings=[self._liking()]).save(folder / FILE_NAME)

    def recall(self, choice: Brain | Motors) -> None:
        self._catch_up()

    def resume(self, best: Brain) -> None:
        self._first = best
        self._know(self._repertoire.validate(best.genome))
        self._chosen = int((self._genomes == best.genome).all(axis=1).argmax())
        self._conclude(margin=np.inf)

    # What the robot does

    def tick(self, result: Elite | None) -> Brain | None:
        if result:
            self._know(result)
        # Uneven ticks keep a spinning robot from always stopping at the same few headings.
        seconds = self.settings.tick * self._random.uniform(0.8, 1.2)
        self.period = max(1, round(seconds / self._step_time))
        self._catch_up()
        self._ask()
        genome = self._choose()
        if self.history.steps and np.array_equal(genome, self._showing):
            return None
        self._showing, self._shown_since = genome, self._now
        return self._first.with_genome(genome)

    def _choose(self) -> Genomes:
        """The best brain while nobody is teaching, or else the most telling experiment."""
        settings, evidence = self.settings, self._evidence
        told = evidence.chances is not None
        best = self._genomes[self._chosen] if told else self._first.genome
        quiet = self._now - (evidence.presses[-1].time if evidence.presses else 0)
        if (self._has_start and not told) or (self._is_sure and quiet > 1.5 * self._patience):
            return best
        marks = _marks(self._scores, self._chosen)
        # A best guess that is only one of many needs testing as much as its rivals do.
        lead = float(np.interp(self._certainty, LEADING, (0, 1)))
        stakes = 1 + (settings.stakes - 1) * lead * (1 - _passes(marks))
        if len(self.task.roster) > 1 and not self._localizer:
            self._experimenter.arrange(self._true_readings())
        genomes, tells, does = self._experimenter.prospects(
            [self._showing, best], self._champions, self._pose(), evidence.posterior, stakes
        )
        worth = tells + settings.showing_off * does
        # Let a brain finish what it began, and let the best one win a tie.
        shown = (self._now - self._shown_since) / self._step_time / self._experimenter.steps_ahead
        worth[0] *= 1 + settings.loyalty * max(0, 1 - shown)
        worth[1] *= 1.1
        return genomes[worth.argmax()]

    def _pose(self) -> Floats:
        if self._localizer:
            return self._localizer.pose()
        readings = self._true_readings()
        return np.array([readings[name] for name in ("x", "y", "heading")], np.float32)

    def background(self) -> Callable[[], Elite] | None:
        settings, chances = self.settings, self._evidence.chances
        if chances is None or not settings.practice:
            return None
        steps = max(1.0, settings.practice * settings.tick) * 1e6
        most = settings.most_practice * 1e6 / steps
        # Most is to be gained for a likely goal with a poor brain, and less with each round.
        gains = chances * (1.02 - self._scores.max(axis=0)) / (self._rounds + 1)
        gains *= (chances > WORTH_PRACTICE) & (self._rounds + 1 <= most)
        if gains[goal := int(gains.argmax())] < LEAST_GAIN:
            return None
        self._rounds[goal] += 1
        rounds = int(self._rounds[goal])
        return lambda: self._repertoire.practiced(goal, rounds, steps)[0]

    def _ask(self) -> None:
        """Put a question, or withdraw one that has gone unanswered."""
        chances = self._evidence.chances
        if chances is None or not self.settings.asking or self._now < self._next_question:
            return
        self._next_question = self._now + self.settings.asking
        if self._question or self._is_sure:
            self._question = None
        elif question := best_question(self._goals, chances, self._asked):
            self._question = question
            self._asked.add(question.words)

    def question(self) -> Question | None:
        return self._question

    def is_trying(self) -> bool:
        if self._evidence.chances is None:
            return not self._has_start
        return not np.array_equal(self._showing, self._genomes[self._chosen])

    def status(self) -> str:
        if self._evidence.chances is None:
            return "waiting for a first press"
        if self.nothing_fits():
            return "nothing that it can think of fits the presses"
        if self.is_trying():
            return "trying something to see what you say"
        return "showing its best guess"


def _marks(scores: Floats, brains: int | slice = EVERY) -> Floats:
    """Scores (brains, goals) as shares of the best for each goal, unless even that is poor."""
    return np.asarray(scores[brains] / scores.max(axis=0).clip(0.5))


def _passes(marks: Floats) -> Floats:
    """The chance that a trainer accepts a brain with this mark."""
    return ramp(marks, 0.7, 0.9)
