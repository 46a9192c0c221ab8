"""A brain that was made earlier, in a task that may describe another."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from goodbot.brains import KINDS, Brain, blank_brain, load_brain, planned_kind
from goodbot.errors import InputError, warn
from goodbot.tasks import Task


def brain_for(task: Task, given: Brain | str | Path) -> Brain:
    """The brain, or that of a file or folder, deaf to the inputs that the task mutes."""
    if not isinstance(given, Brain | str | Path):
        raise InputError(
            f"brain: expected a brain, such as run.brain or blank_brain(task).with_genome(genome),"
            f" or its folder; got a {type(given).__name__}"
        )
    # A misspelled kind is a fault of the task's file, whichever brain is run in it.
    planned_kind(task)
    brain = given if isinstance(given, Brain) else load_brain(given)
    if missing := [name for name in brain.inputs if name not in task.signal_names]:
        raise InputError(
            f"the brain reads {', '.join(missing)!s:.200}, which {task.name} does not have; use a"
            " task with the robot and signals that it was trained for"
        )
    return brain.muting(task.muted) if set(task.muted) & set(brain.inputs) else brain


def check_settings(task: Task, changed: Iterable[str]) -> None:
    """Refuse a `changed` key, such as brain.hidden, that the task's kind of brain has no use for.

    A task's file may hold such keys, as it may for other learners: they serve `--brain`. But
    `memory = false` is a claim about the brain, so it is refused wherever it would be untrue.
    """
    blank = blank_brain(task)
    used = [setting for setting in blank.settings if setting in blank.shape(task)]
    if not task.brain.memory and blank.can_remember and "memory" not in used:
        raise InputError(
            f"brain.memory: {blank.title} always has a memory; for a brain without one, use"
            " --brain elman or --brain feedforward"
        )
    for key in changed:
        table, setting, *_ = *key.split("."), ""
        users = [name for name, other in KINDS.items() if setting in other.settings]
        if table != "brain" or not users or setting in (*used, "inputs"):
            continue
        if setting in blank.settings:
            raise InputError(
                f"{key}: this has no effect beside brain.{used[0]}; change that instead"
            )
        raise InputError(
            f"{key}: {blank.title} has no such setting, only {' and '.join(used)};"
            f" leave it out, or add --brain {users[0]}"
        )


def check_shape(task: Task, brain: Brain, changed: Iterable[str]) -> None:
    """Warn if an earlier brain, which keeps its shape, is not what the task's `[brain]` describes.

    If the user has just `changed` a key that differs, such as brain.hidden, that is refused.
    """
    differences = _differences(task, brain)
    for key in changed:
        if (name := ".".join(key.split(".")[:2])) in differences:
            raise InputError(
                f"{key}: the earlier brain has {differences[name]}, and keeps its shape; leave this"
                " setting out, or train a new brain"
            )
    if differences:
        listed = ", ".join(f"{key} = {value}" for key, value in differences.items())
        warn(f"the earlier brain keeps its own {listed}; {task.name} describes another")


def _differences(task: Task, brain: Brain) -> dict[str, Any]:
    plan = task.brain
    ours: dict[str, Any] = {"kind": brain.kind, **brain.shape(task)}
    if ours["kind"] != plan.kind:
        return {"brain.kind": brain.kind}
    asked = blank_brain(task).shape(task) | {"kind": plan.kind}
    # What the task leaves to a default, or mutes, is not asked for.
    asked["thresholds"] = ours.get("thresholds", {}) | plan.thresholds
    asked["muted"] = [name for name in brain.inputs if name in task.muted]
    for shape in (ours, asked):
        shape["inputs"] = [name for name in shape["inputs"] if name not in task.muted]
    return {f"brain.{key}": value for key, value in ours.items() if value != asked[key]}
