"""Brains for every goal, evolved in the simulator: a rough one for each, and better ones on demand.

Nothing here depends on a seed or a press. So lessons in one room share the work, and a lesson goes
the same way whether it did the work itself or found it done.
"""

import hashlib
import math
import threading
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary
from zipfile import BadZipFile

import numpy as np

from goodbot.brains import Brain, Genomes
from goodbot.errors import InputError
from goodbot.files import replacing
from goodbot.judges.preference import Liking, Preference
from goodbot.learners.live import Progress
from goodbot.learners.rehearsal.bodies import body_signals, places_of, with_roaming_bodies
from goodbot.learners.rehearsal.features import MOTION, false_start, fit_limits, onboard_features
from goodbot.learners.rehearsal.goals import NOTHING, Goals
from goodbot.learners.rehearsal.landmarks import Floats
from goodbot.learners.rehearsal.motions import Motions
from goodbot.learners.rehearsal.places import Signals, ramp
from goodbot.learners.rehearsal.variation import variation_for
from goodbot.sim.episodes import Episodes
from goodbot.sim.seeds import derive_seed, generator
from goodbot.sim.starts import start_poses
from goodbot.tasks import Task

SURVEYED = 4096
"""Poses at which the room is looked at."""
LONGEST_CROSSING = 600
"""Steps. In a larger room a brain is rehearsed for only a part of the way."""
BATCH = 128
PARENTS = 8
"""Children that are tried at a time, and brains that a generation of practice keeps."""
FEW_BODIES = 5
"""With more, fewer steps are simulated, so that a crowd takes no longer."""
ROOMS = 4
"""Repertoires that are kept in memory."""


class Trial(NamedTuple):
    """A way to try a brain out."""

    starts: int
    crossings: float
    """The length of an episode, in the time that it takes to cross the room."""
    moments: int
    """At how many moments of an episode it is judged."""


GLANCE = Trial(starts=8, crossings=2, moments=6)
SCREENING = Trial(starts=12, crossings=3, moments=12)
SELECTION = Trial(starts=48, crossings=5, moments=16)
VALIDATION = Trial(starts=96, crossings=5, moments=16)


class Elite(NamedTuple):
    """A brain, with its score for every goal."""

    genome: Genomes
    scores: Floats


class Repertoire:
    """The goals of one robot in one room, and the brains of one shape that meet them."""

    def __init__(self, task: Task, shape: Brain) -> None:
        self.task, self.shape = _roaming(with_roaming_bodies(task)), shape
        robot, (left, bottom, right, top) = task.robot, task.layouts[0].bounds
        seconds = math.hypot(right - left, top - bottom) / robot.top_speed
        self.crossing = int(np.clip(seconds / robot.step_time, 8, LONGEST_CROSSING))
        """Steps that it takes to cross the room."""
        features = onboard_features(task)
        self._features = list(features)
        read = [name for feature in [*features, *MOTION] for name in feature.signals]
        names = list(dict.fromkeys([*read, *shape.inputs, "x", "y", "heading", "progress"]))
        names += body_signals(task)
        self._with_readings = Episodes(self.task, shape, sums=(), traced=names)
        at_rest = self._with_readings.sample(shape.genome[None], SURVEYED, 1, 0, [0])
        self.survey = {name: values.ravel() for name, values in at_rest.items()}
        """The pose and the readings at starts all over the room."""
        self.goals = Goals(places_of(task, self.survey), Motions(task, shape))
        self._episodes = Episodes(self.task, shape, sums=(), traced=self.goals.signals)
        self._variation = variation_for(shape, features, self.survey)
        self.genomes, self.scores = np.empty((0, 0), np.float32), np.empty((0, 0), np.float32)
        """The rough brains, and their scores as (brains, goals)."""
        self.practiced = lru_cache(4096)(self._practice)
        self.liking = lru_cache(256)(self._liking)
        self.false_start = lru_cache(256)(self._false_start)

    def _play(
        self, genomes: Genomes, trial: Trial, seed: int, episodes: Episodes | None = None
    ) -> Signals:
        """Signals as (genomes, moments). The way to a place counts for less than staying there."""
        steps = round(trial.crossings * self.crossing)
        # The gaps are uneven, so that no rhythm of a brain can fall between the moments.
        at = np.ceil(steps * ((np.arange(trial.moments) + 0.7) / trial.moments) ** 0.7).astype(int)
        sampled = (episodes or self._episodes).sample(
            genomes, trial.starts, steps, seed, at.tolist()
        )
        return {name: values.reshape(len(genomes), -1) for name, values in sampled.items()}

    def _cost(self, trial: Trial) -> float:
        """Of trying one brain, in steps of a very small one."""
        size = (1 + len(self.shape.genome) / 500) * max(1, len(self.task.roster) / FEW_BODIES)
        return trial.starts * trial.crossings * self.crossing * size

    def validate(self, genome: Genomes, trial: Trial = VALIDATION) -> Elite:
        """Score a brain for every goal, from the same many starts as any other."""
        return Elite(genome, self.goals.scores(self._play(genome[None], trial, 0))[0])

    def prepare(self, steps: float, progress: Progress) -> None:
        """Evolve the rough brains by MAP-Elites (Mouret and Clune, 2015), one niche to a goal."""
        random, goals = generator(0, "repertoire"), self.goals
        elites = np.zeros((len(goals), len(self.shape.genome)), np.float32)
        best = np.full(len(goals), -1, np.float32)

        def try_out(genomes: Genomes, seed: int) -> None:
            scores = goals.scores(self._play(genomes, GLANCE, seed))
            better = np.flatnonzero(scores.max(axis=0) > best)
            elites[better] = genomes[scores[:, better].argmax(axis=0)]
            best[better] = scores[:, better].max(axis=0)

        batches, seed = max(4, round(steps / self._cost(GLANCE) / BATCH)), 1
        for batch in range(batches):
            progress("Rehearsing", batch / batches)
            if batch % 32 == 31:
                # New starts, so that no elite stays by luck.
                best[:], seed = -1, seed + 1
                try_out(np.unique(elites, axis=0), seed)
            if batch < batches / 8:
                try_out(self._variation.fresh(random, BATCH), seed)
            else:
                # Most can be gained where a brain is neither hopeless nor perfect.
                promise = (best * (1 - best)).clip(0.01) * goals.prior.astype(float) ** 0.7
                pairs = random.choice(len(goals), (2, BATCH), p=promise / promise.sum())
                try_out(self._variation.vary(random, *elites[pairs]), seed)
        genomes = np.unique(elites, axis=0)
        scores = np.array([self.validate(genome, SELECTION).scores for genome in genomes])
        champions = np.unique(scores.argmax(axis=0))
        self.genomes, self.scores = genomes[champions], scores[champions]

    def _practice(self, goal: int, rounds: int, steps: float) -> tuple[Elite, Genomes]:
        """The best brain for a goal after some rounds of `steps` each, and the parents by then."""
        random, only = generator(rounds, "practice", goal), np.array([goal])
        related = self.genomes[np.argsort(-self.scores[:, goal], kind="stable")[: 4 * PARENTS]]
        champion, parents = None, related[:PARENTS]
        if rounds > 1:
            champion, parents = self.practiced(goal, rounds - 1, steps)

        def fittest(genomes: Genomes, trial: Trial) -> Genomes:
            seed = derive_seed(int(random.integers(2**32)))
            scores = self.goals.scores(self._play(genomes, trial, seed), only)[:, 0]
            return genomes[np.argsort(-scores, kind="stable")[:PARENTS]]

        generation = BATCH * self._cost(SCREENING) + 2 * PARENTS * self._cost(SELECTION)
        for _ in range(max(1, round(steps / generation))):
            donors = random.choice(np.concatenate([parents, related]), BATCH)
            children = self._variation.vary(random, random.choice(parents, BATCH), donors)
            parents = fittest(np.concatenate([parents, fittest(children, SCREENING)]), SELECTION)
        rivals = [self.validate(genome) for genome in parents[:2]]
        rivals += [champion] if champion else []
        return max(rivals, key=lambda elite: elite.scores[goal]), parents

    def _liking(self, goal: int, genome: bytes) -> Liking:
        """A goal in the robot's own signals, fitted to what a brain for it meets, and others do."""
        goals, some = self.goals, slice(None, None, max(1, len(self.genomes) // 24))
        own = np.frombuffer(genome, np.float32)[None]
        parts = [
            self._play(own, Trial(starts=64, crossings=3, moments=24), 0, self._with_readings),
            self._play(self.genomes[some], GLANCE, 0, self._with_readings),
        ]
        signals = {name: np.concatenate([p[name].ravel() for p in parts]) for name in parts[0]}
        for name, values in self.survey.items():
            signals[name] = np.concatenate([signals[name], values[: SURVEYED // 4]])
        place, made = goals.place[[goal]], goals.motions.made(signals)
        # A routine moves on by these limits, so they leave out what a strict trainer would.
        inside = ramp(goals.places.depth(signals, place), 0, 2) * goals.places.aim(signals, place)
        elsewhere = goals.elsewhere[goal]
        return Liking(
            words=goals.words(goal),
            weight=1,
            where=fit_limits(self._features, signals, inside[:, 0]),
            doing=fit_limits(MOTION, signals, made[:, goals.motion[goal]]),
            elsewhere=None
            if elsewhere == NOTHING
            else fit_limits(MOTION, signals, made[:, elsewhere]),
        )

    def _false_start(self, goal: int, genome: bytes) -> float:
        """The seconds for which a goal's liking may hold before a brain really meets the goal."""
        own, step_time = np.frombuffer(genome, np.float32)[None], self.task.robot.step_time
        steps, every = round(VALIDATION.crossings * self.crossing), max(1, round(0.3 / step_time))
        trace = self._with_readings.sample(own, 128, steps, 0, slice(1, None, every))
        signals = {name: values[0] for name, values in trace.items()}
        liking = self.liking(goal, genome).model_copy(update={"elsewhere": None})
        seems = Preference(likings=[liking])(signals) > 0
        moments = {name: values.reshape(-1, 1) for name, values in signals.items()}
        met = self.goals.scores(moments, np.array([goal])).reshape(seems.shape)
        return false_start(seems, met) * every * step_time


_shared: dict[tuple[Task, str, float], Repertoire] = {}
_in_use: WeakValueDictionary[tuple[Task, str, float], Repertoire] = WeakValueDictionary()
_preparing = threading.Lock()
_store: Path | None = None


def store_repertoires_in(folder: Path | None) -> None:
    """Keep what is prepared in a folder, so that one process can prepare rooms for another."""
    global _store
    _store = folder


def shared_repertoire(task: Task, shape: Brain, steps: float, progress: Progress) -> Repertoire:
    """The repertoire that `steps` of preparation give, from memory if another lesson had it."""
    key = task.model_copy(update={"learners": {}}).changed({}), shape.model_dump_json(), steps
    if _store and (repertoire := _in_use.get(key)):
        return repertoire
    with _preparing:
        repertoire = _shared.pop(key, None) or (_in_use.get(key) if _store else None)
        if repertoire is None:
            repertoire = Repertoire(task, shape)
            _prepare_or_load(repertoire, steps, progress)
        _shared[key] = _in_use[key] = repertoire
        # What is stored is quick to read again, and need not take memory meanwhile.
        if len(_shared) > (0 if _store else ROOMS):
            del _shared[next(iter(_shared))]
    progress("Rehearsing", 1)
    return repertoire


def _prepare_or_load(repertoire: Repertoire, steps: float, progress: Progress) -> None:
    if not _store:
        return repertoire.prepare(steps, progress)
    # The survey tells apart two pictures of the same name.
    about = version("goodbot"), repertoire.task.model_dump_json(), repertoire.shape.kind, steps
    digest = hashlib.sha256(repr((about, len(repertoire.goals))).encode())
    for values in (repertoire.shape.genome, *repertoire.survey.values()):
        digest.update(values.tobytes())
    file = _store / f"{digest.hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(file) as stored:
        repertoire.genomes, repertoire.scores = stored["genomes"], stored["scores"]
        return None
    repertoire.prepare(steps, progress)
    # Two processes may prepare one room at once, and then one's file is enough.
    with suppress(InputError), replacing(file) as stream:
        np.savez(stream, genomes=repertoire.genomes, scores=repertoire.scores)
    return None


def _roaming(task: Task) -> Task:
    """A lesson's robot roams one arena, so brains are rehearsed from anywhere and never stopped."""
    arena = task.arenas[0].model_dump(exclude_unset=True, exclude={"start"})
    start = start_poses(task.layouts[0], task.robot, fresh=False)[0, :2]
    arena["start"] = {"connected_to": start.tolist()}
    changes = {f"goals.{name}.then": "next" for name in task.goals}
    return task.model_copy(update={"rules": {}}).changed({"arenas": [arena], **changes})
