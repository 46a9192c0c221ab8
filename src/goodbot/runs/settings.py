"""From `--set` and a task's `[learners]` tables to a changed task and a learner's settings."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from goodbot.errors import InputError, near_miss, unknown, warn
from goodbot.learners.registry import LEARNERS
from goodbot.model import Model
from goodbot.plugins import short_name
from goodbot.tasks import Task
from goodbot.tasks.changes import with_changes
from goodbot.tasks.loading import as_task

_Settings = TypeVar("_Settings", bound=Model)


class Split(NamedTuple, Generic[_Settings]):
    """A task and a learner's settings, each with its share of a user's changes."""

    task: Task
    settings: _Settings
    of_task: dict[str, Any]
    """The changes that went to the task."""


def split_settings(
    task: Task | str | Path,
    learner: str,
    model: type[_Settings],
    settings: Mapping[str, Any],
    condition: str | None = None,
) -> Split[_Settings]:
    """Apply KEY=VALUE settings: a key of the task's to the task, any other to the learner.

    `task` and `condition` are as for `as_task`.
    """
    of_task, own = sort_settings(learner, model, settings)
    task = as_task(task, condition, of_task)
    return Split(task, learner_settings(task, learner, model, own), of_task)


def learner_settings(
    task: Task, learner: str, model: type[_Settings], changes: Mapping[str, Any]
) -> _Settings:
    """A learner's table in the task, with changes."""
    table = task.learners.get(short_name(learner), {}) | task.learners.get(learner, {})
    return model.parse(with_changes(table, changes), f"settings of {learner}")


def sort_settings(
    learner: str, model: type[Model], settings: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings of the task, and those of the learner without its name in front."""
    of_task, own, name = dict[str, Any](), dict[str, Any](), short_name(learner)
    task_keys = {*Task.model_fields, "arena"} - set(model.model_fields)
    for key, value in _one_by_one(settings):
        if key == "learner":
            raise InputError(f"learner: this is not a setting; use --learner {value}")
        if key == "brain" and isinstance(value, str):
            raise InputError(f"brain: this is a table of settings; write brain.kind={value:.40}")
        if key.partition(".")[0] in ("condition", "conditions"):
            raise InputError(f"{key}: choose a variant with --condition, and set its keys directly")
        for prefix in ("learner", learner, name, f"learners.{name}"):
            key = key.removeprefix(f"{prefix}.")
        (of_task if key.partition(".")[0] in task_keys else own)[key] = value
    return of_task, own


def _one_by_one(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The settings, with a whole table of learners, or of one learner, taken apart."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and "learners" in (key, key.rpartition(".")[0]):
            yield from _one_by_one({f"{key}.{inner}": part for inner, part in value.items()})
        else:
            yield key, value


def check_tables(
    task: Task, learner: str, settings: Collection[str], also_read: Collection[str] = ()
) -> None:
    """Refuse `[learners.NAME]` tables that nothing can read, and settings that this run would not.

    `also_read` names the other learners whose tables this one takes its settings from.
    """
    name = short_name(learner)
    known = list(dict.fromkeys([name, *LEARNERS]))
    for table in task.learners.keys() - {learner, *known}:
        # A name like that of a class may be for another learner of the user's own.
        if not short_name(table)[:1].isupper() or table.lower() in map(str.lower, known):
            raise InputError(
                f"{task.name}: [learners.{table}]: {unknown('learner', table, known)}, or the name"
                " of a class of your own"
            )
        if name not in task.learners and near_miss(table, [name]):
            warn(f"{task.name}: nothing reads [learners.{table}]; did you mean [learners.{name}]?")
    for key in settings:
        first, table, *_ = *key.split("."), ""
        if first == "learners" and table not in ("", name, *also_read):
            raise InputError(f"{key}: this run's learner is {name}; add --learner {table}")


def check_used(learner: str, settings: Collection[str], unused: Mapping[str, str]) -> None:
    """Refuse any of `settings` that is among a learner's `unused_settings()`."""
    for key, reason in unused.items():
        if key in settings:
            raise InputError(
                f"settings of {learner}: {key}: this has no effect {reason}; leave it out"
            )
