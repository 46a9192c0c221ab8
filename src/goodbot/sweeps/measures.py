"""The figures that a sweep can compare its combinations by."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from goodbot.analysis.evaluation import evaluation_task
from goodbot.analysis.figures import Evaluation
from goodbot.analysis.sparring import against_each
from goodbot.analysis.travels import has_course
from goodbot.errors import InputError, unknown
from goodbot.tasks import Task


class Measure(NamedTuple):
    """A figure that each trial has: its possible values, and which way is better."""

    least: float = -math.inf
    most: float = math.inf
    higher_is_better: bool | None = True
    """None for one of the task's own, such as the cans that are left."""


MEASURES = {
    "score": Measure(),
    "punished_percent": Measure(0, 100, higher_is_better=False),
    "steps_to_goal": Measure(0, higher_is_better=False),
    "reached_percent": Measure(0, 100),
    "finished_percent": Measure(0, 100),
    "lap_time": Measure(0, higher_is_better=False),
    "win_percent": Measure(0, 100),
    "distance": Measure(0),
    "idle_percent": Measure(0, 100, higher_is_better=False),
    "converged_percent": Measure(0, 100),
    "actions": Measure(0, higher_is_better=False),
}
COMMON = "common_"
"""Begins the column of a trial's figure by the first combination's episodes and rules."""
_OTHER_COLUMNS = ("seed", "converged", "seconds", "trials", "best")


def own_column(name: str) -> str:
    """The column for one of a task's `evaluation.measures`, which may have any name."""
    is_taken = name.startswith(COMMON) or name in (*MEASURES, *Evaluation._fields, *_OTHER_COLUMNS)
    return f"own_{name}" if is_taken else name


def measures_of(tasks: Sequence[Task]) -> dict[str, Measure]:
    """The measures of every sweep, and then the tasks' own."""
    own = (own_column(name) for task in tasks for name in task.evaluation.measures)
    return MEASURES | dict.fromkeys(own, Measure(higher_is_better=None))


def check_measure(measure: str, task: Task) -> None:
    """Refuse a measure that no brain can have in this task."""
    if measure not in (known := measures_of([task])):
        raise InputError(f"measure: {unknown('measure', measure, known)}")
    if measure in ("steps_to_goal", "reached_percent") and not task.goals:
        raise InputError(f"measure: {task.name} has no [goals], and so no {measure}")
    if measure in ("finished_percent", "lap_time") and not has_course(evaluation_task(task)):
        raise InputError(f"measure: {task.name} has no line to follow, and so no {measure}")
    if measure == "win_percent" and not against_each(task):
        raise InputError(f"measure: {task.name} has no bouts, and so no {measure}")
