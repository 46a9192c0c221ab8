"""One loop for every learner, with checkpoints that make a stop harmless."""

import hashlib
import inspect
import json
import math
import time
from pathlib import Path
from typing import Any

import numpy as np

from goodbot.brains import blank_brain, parse_brain
from goodbot.errors import InputError, warn
from goodbot.files import read_bytes, read_files, replacing, write_json
from goodbot.judges.preference import FILE_NAME, Preference
from goodbot.judges.python import Reward
from goodbot.learners.base import Learner
from goodbot.learners.league import self_playing
from goodbot.learners.problem import Problem
from goodbot.learners.registry import training_learners
from goodbot.plugins import is_own, short_name
from goodbot.progress import progress_bar
from goodbot.runs.checkpoint import MAX_SIZE, pack, unpack, unstorable
from goodbot.runs.folder import RunFolder, read_history, write_csv
from goodbot.runs.header import TrainingHeader
from goodbot.runs.run import Run, load_run
from goodbot.runs.self_play import SelfPlay
from goodbot.tasks import Task
from goodbot.tasks.bundling import SUBFOLDER
from goodbot.tasks.toml import read_toml

CHECKPOINT_SECONDS = 2.0
MOST_TIME_SAVING = 0.03
"""A long history takes longer to save, so it is saved less often."""
TRIAL_ROUNDS = 2
"""Rounds before and after the checkpoint that is tried out on a user's learner."""


class Training:
    """A learner on its problem, and the history of its rounds so far."""

    def __init__(
        self,
        task: Task,
        header: TrainingHeader,
        kind: type[Learner],
        reward: Reward | None,
        threads: int | None,
    ) -> None:
        if not task.rules and not reward:
            raise InputError(
                f"{task.name}: the task has no [rules] to learn from; add some, give a --reward,"
                " or use `goodbot teach`"
            )
        first = parse_brain(header.start, "start") if header.start else None
        self.header, self._kind, brain = header, kind, first or blank_brain(task)
        self.problem = Problem(
            task,
            brain,
            seed=header.seed,
            start=first.genome if first else None,
            reward=reward,
            threads=threads,
            device=header.device,
        )
        able = [name for name, its in training_learners().items() if its.can_train(brain)]
        if not able and not kind.can_train(brain):
            raise InputError(
                f"no learner can train {brain.title} by rules; leave out --from, or go on with"
                " `goodbot teach --from`"
            )
        kind.check_brain(self.problem, able)
        self.learner = kind(
            self.problem, kind.Settings.parse(header.settings, "run.json: settings")
        )
        for name in vars(self.learner):
            if inspect.isfunction(getattr(kind, name, None)):
                raise InputError(f"{kind.__name__}: self.{name} hides a method; use another name")
        if self_playing(task):
            self.learner = SelfPlay(self.learner)
        # One short episode finds what is wrong with the task or the reward before a folder is made.
        self.problem.episodes().run([self.learner.best], len(task.arenas), task.episode.steps, 0)
        self.history: list[dict[str, float]] = []
        self.seconds = 0.0

    @property
    def is_over(self) -> bool:
        """Whether the learner has met its criterion or spent its budget."""
        return bool(self.learner.converged or self.learner.progress >= 1)

    def advance(self) -> dict[str, float]:
        """Learn for one round, and return the learner's figures."""
        began = time.monotonic()
        row = {key: float(value) for key, value in self.learner.advance().items()}
        self.history.append({"actions": self.problem.actions, **row})
        self.seconds += time.monotonic() - began
        return row

    def new_folder(self, out: str | Path) -> RunFolder:
        """Make the folder that this run is to be kept in."""
        if is_own(self._kind):
            self._try_resuming()
        task, reward = self.problem.task, self.problem.reward

        def keep_reward(path: Path) -> None:
            if isinstance(reward, Preference):
                reward.save(path / FILE_NAME)

        name = f"{task.name}-{short_name(self.header.learner)}"
        return RunFolder.create(out, name, "training", self.header.details(), task, keep_reward)

    def _try_resuming(self) -> None:
        """Take the first rounds, and warn if a checkpoint among them would not give the same.

        That finds a user's hidden state and global random numbers now, not after a crash.
        """
        for _ in range(TRIAL_ROUNDS):
            if not self.is_over and self.seconds < CHECKPOINT_SECONDS:
                self.advance()
        problem, kind = self.problem, self._kind
        if parts := unstorable(self.learner):
            warn(
                f"{kind.__name__}.{parts[0]} is not plain data, so to resume this run is to repeat"
                " it from its start. For checkpoints, list what changes in `checkpointed`, or"
                " override state() and restore()"
            )
        if parts or self.is_over or self.seconds >= CHECKPOINT_SECONDS:
            return
        twin = Training(problem.task, self.header, kind, problem.reward, problem.threads)
        twin.learner.restore(unpack(pack(self.learner), kind.__name__)["learner"])
        for _ in range(TRIAL_ROUNDS):
            if self.is_over:
                return
            # A row of the user's own may hold a time, so only a score is compared.
            ours, theirs = (each.advance().get("mean_score") for each in (self, twin))
            if ours != theirs or not np.array_equal(self.learner.best, twin.learner.best):
                warn(
                    f"{kind.__name__} does not repeat itself from a checkpoint, so a resumed run"
                    " will differ. Draw random numbers from self.random, and keep all that changes"
                    " in its state"
                )
                return

    def run_for(self, folder: RunFolder, seconds: float) -> None:
        """Carry on from a claimed folder's checkpoint for about this long, and leave a new one."""
        saver, end = _Saver(self, folder), time.monotonic() + seconds
        while not self.is_over and time.monotonic() < end:
            self.advance()
        saver.save()

    def run(self, folder: RunFolder | None = None, progress: bool = False) -> Run:
        """Train to the end. A folder, which the caller has claimed, is resumed and kept current."""
        learner, problem = self.learner, self.problem
        saver = _Saver(self, folder) if folder else None
        if saver and saver.is_finished:
            return load_run(saver.path, problem.reward)
        with progress_bar(f"Training {problem.task.name}", progress) as show:
            while not self.is_over:
                if saver:
                    saver.save_if_due()
                row = self.advance()
                show(learner.progress, row)
        outcome: dict[str, Any] = {
            "converged": bool(learner.converged) or (False if learner.has_criterion else None),
            "actions": problem.actions,
            "seconds": self.seconds,
        }
        run = Run(
            problem.task,
            self.header.learner,
            learner.brain,
            self.history,
            **outcome,
            out=saver.path if saver else None,
            reward=problem.reward,
            details=self.header.details(),
            brain_file=saver.save() if saver else None,
        )
        if saver:
            write_json(
                saver.path / "result.json", outcome | {"evaluation": run.evaluation._asdict()}
            )
        return run


class _Saver:
    """Restores a training from its folder, and keeps the folder up to date with it.

    Without a checkpoint that it can use, a run repeats itself from its seed. Until it is back where
    it was, the folder's brain is the later one, and so that stays.
    """

    def __init__(self, training: Training, folder: RunFolder) -> None:
        self.training, self.folder, self.path = training, folder, folder.path
        results = ("result.json", "brain.json", "history.csv")
        self.is_finished = all((self.path / name).exists() for name in results)
        self._fingerprint, self._next_save = _fingerprint(folder), -math.inf
        self._brain_actions = _actions_behind_brain(self.path)
        if (file := self.path / "checkpoint.npz").exists():
            self._restore(file)

    def _restore(self, file: Path) -> None:
        training, stored = self.training, unpack(read_bytes(file, MAX_SIZE), file)
        if stored.get("fingerprint") != self._fingerprint:
            raise InputError(
                f"{self.path}: task.toml, a map or run.json has changed since the checkpoint;"
                " undo that, or start a new run from this one with --from"
            )
        if stored["learner"] is not None and not unstorable(training.learner):
            training.learner.restore(stored["learner"])
            training.problem.actions, training.seconds = stored["actions"], stored["seconds"]
            training.history = stored["history"]

    def save_if_due(self) -> None:
        """Save, if enough time has passed since the last checkpoint."""
        now = time.monotonic()
        # Saving on catching up shows the folder's brain to be ours, even without its checksum.
        if now >= self._next_save or self.training.problem.actions == self._brain_actions:
            self.save()
            spent = time.monotonic() - now
            self._next_save = now + max(CHECKPOINT_SECONDS, spent / MOST_TIME_SAVING)

    def save(self) -> Path | None:
        """Write the checkpoint, the brain and the history. Returns the brain's file, if written."""
        training = self.training
        with replacing(self.path / "checkpoint.npz") as file:
            facts = {"fingerprint": self._fingerprint, "actions": training.problem.actions}
            file.write(
                pack(training.learner, **facts, seconds=training.seconds, history=training.history)
            )
        if training.problem.actions < self._brain_actions and not training.is_over:
            return None
        self._brain_actions = -1
        brain_file = self.folder.save_brain(training.learner.brain)
        write_csv(self.path / "history.csv", training.history)
        return brain_file


def _actions_behind_brain(path: Path) -> float:
    """How many actions the folder's brain has learned from. If that is unknown, more than any."""
    if not (path / "brain.json").exists():
        return 0
    try:
        history = read_history(path / "history.csv")
    except InputError:
        return math.inf
    return history[-1].get("actions", math.inf) if history else 0


def _fingerprint(folder: RunFolder) -> str:
    """A hash of all that decides a run: its task, its maps and its header.

    It is of the files' content and not of our models, which a later release may extend.
    """
    content = read_toml(folder.path / "task.toml"), folder.details() | {"versions": None}
    digest = hashlib.sha256(json.dumps(content, default=str).encode())
    for file in read_files(folder.path, SUBFOLDER).values():
        digest.update(file)
    return digest.hexdigest()
