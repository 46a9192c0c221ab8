"""From what a user asks for, or from a run folder, to a training that is ready to run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from goodbot.analysis.evaluation import check_evaluation
from goodbot.brains import Brain
from goodbot.brains.fitting import brain_for, check_settings, check_shape
from goodbot.errors import InputError, unknown
from goodbot.judges import find_reward, stored_reward
from goodbot.judges.python import Reward
from goodbot.learners.base import Learner
from goodbot.learners.league import self_playing
from goodbot.learners.registry import find_learner, training_learners
from goodbot.plugins import is_own, name_of
from goodbot.runs.folder import RunFolder
from goodbot.runs.header import TrainingHeader
from goodbot.runs.loop import Training
from goodbot.runs.settings import check_tables, check_used, learner_settings, sort_settings
from goodbot.tasks import Task
from goodbot.tasks.changes import dotted_keys
from goodbot.tasks.loading import as_task


def prepare(
    task: Task | str | Path,
    learner: str | type[Learner] | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    reward: Reward | str | None = None,
    start: Brain | str | Path | None = None,
    threads: int | None = None,
    device: str = "cpu",
    condition: str | None = None,
) -> Training:
    """Check the arguments of `train`, and set its training up without running it."""
    learner, settings = learner or _learner_of(as_task(task, condition)), settings or {}
    kind, name = find_learner(learner), name_of(learner)
    of_task, of_learner = sort_settings(name, kind.Settings, settings)
    task = as_task(task, condition, of_task)
    own = learner_settings(task, name, kind.Settings, of_learner)
    check_tables(task, name, of_task, kind.borrowed_tables)
    changed = dotted_keys(of_task)
    implied = kind.implied_settings(changed)
    if reward and task.rules and "criterion" in own.model_fields_set and not is_own(kind):
        # The task's criterion counts the punishments of its rules, and says nothing of another's.
        implied["criterion"] = None
    own = own.model_copy(update={key: implied[key] for key in implied.keys() - of_learner.keys()})
    first = None if start is None else brain_for(task, start)
    header = TrainingHeader.describe(
        learner,
        own,
        start=first,
        start_source=start,
        changes=settings,
        seed=seed,
        condition=condition,
        reward=reward and name_of(reward),
        device=device,
    )
    training = Training(task, header, kind, find_reward(reward), threads)
    for key in of_task:
        if key.partition(".")[0] == "self_play" and not self_playing(task):
            raise InputError(
                f"{key}: this has no effect unless an opponent has no script or brain; leave it out"
            )
    check_evaluation(task, training.problem.brain, changed)
    # A learner may take the earlier brain as a teacher, and build its own from the task.
    if first and training.problem.start is not None:
        check_shape(task, first, changed)
    else:
        check_settings(task, changed)
    check_used(name, {*of_learner, *of_task}, training.learner.unused_settings())
    return training


def _learner_of(task: Task) -> str:
    if task.learner not in training_learners():
        # A task file must not be able to make us run Python.
        raise InputError(
            f"{task.name}: learner: {unknown('learner', task.learner, training_learners())}."
            " Name one of your own with --learner"
        )
    return task.learner


def reopen(
    folder: RunFolder,
    learner: str | type[Learner] | None = None,
    reward: Reward | str | None = None,
    threads: int | None = None,
) -> Training:
    """The training that a folder holds, at its start. The user's own code must be given again."""
    header = TrainingHeader.parse(folder.to_resume("training"), folder.path / "run.json")
    header.check_learner(learner, folder.path)
    judge = stored_reward(folder.path) if header.reward else None
    if judge and reward and find_reward(reward) != judge:
        raise InputError(
            f"{folder.path}: it keeps what {header.reward} had taught when it began, and a run"
            " cannot change its reward; leave out --reward, or begin a new one with --from"
        )
    if not judge:
        header.check_reward(reward, folder.path)
    kind = find_learner(learner or header.learner)
    return Training(folder.task(), header, kind, judge or find_reward(reward), threads)
