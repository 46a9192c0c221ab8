"""Teach small robots by reward and punishment.

Each name is imported when it is first used, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

from goodbot import display

if TYPE_CHECKING:
    from goodbot.analysis.evaluation import evaluate as evaluate
    from goodbot.analysis.figures import Evaluation as Evaluation
    from goodbot.analysis.matches import Match as Match
    from goodbot.brains import Brain as Brain
    from goodbot.brains import blank_brain as blank_brain
    from goodbot.brains import load_brain as load_brain
    from goodbot.errors import InputError as InputError
    from goodbot.hardware.export import export as export
    from goodbot.learners.base import Learner as Learner
    from goodbot.learners.base import PopulationLearner as PopulationLearner
    from goodbot.learners.live import LiveLearner as LiveLearner
    from goodbot.learners.problem import Problem as Problem
    from goodbot.lessons.lesson import Lesson as Lesson
    from goodbot.matches import match as match
    from goodbot.runs.run import Run as Run
    from goodbot.runs.run import load_run as load_run
    from goodbot.sim.measuring import measure as measure
    from goodbot.sim.scoring import record as record
    from goodbot.sim.scoring import score as score
    from goodbot.sweeps.sweep import resume_sweep as resume_sweep
    from goodbot.sweeps.sweep import sweep as sweep
    from goodbot.tasks import Task as Task
    from goodbot.tasks import load_task as load_task
    from goodbot.training import resume as resume
    from goodbot.training import train as train

_HOMES = {
    "Brain": "brains",
    "Evaluation": "analysis.figures",
    "InputError": "errors",
    "Learner": "learners.base",
    "Lesson": "lessons.lesson",
    "LiveLearner": "learners.live",
    "Match": "analysis.matches",
    "PopulationLearner": "learners.base",
    "Problem": "learners.problem",
    "Run": "runs.run",
    "Task": "tasks",
    "blank_brain": "brains",
    "evaluate": "analysis.evaluation",
    "export": "hardware.export",
    "load_brain": "brains",
    "load_run": "runs.run",
    "load_task": "tasks",
    "match": "matches",
    "measure": "sim.measuring",
    "record": "sim.scoring",
    "resume": "training",
    "resume_sweep": "sweeps.sweep",
    "score": "sim.scoring",
    "sweep": "sweeps.sweep",
    "train": "training",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'goodbot' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"goodbot.{_HOMES[name]}"), name)
    return globals()[name]


def _as_html(thing: object) -> str:
    from goodbot.reports.notebook import as_html

    return as_html(thing)


display.set_renderer(_as_html)


def __dir__() -> list[str]:
    return __all__
