"""What a sweep will do: checked before any of it runs, and kept in its folder."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from goodbot.errors import InputError
from goodbot.files import read_files, replacing, write_text
from goodbot.learners.base import Learner
from goodbot.learners.registry import LEARNERS, find_learner
from goodbot.model import Model
from goodbot.plugins import name_of, short_name
from goodbot.runs.folder import task_to_toml
from goodbot.runs.header import TrainingHeader
from goodbot.runs.loop import Training
from goodbot.runs.training import prepare
from goodbot.sweeps.grid import MAX_POINTS, point_label, value_text
from goodbot.sweeps.measures import check_measure
from goodbot.tasks import Task
from goodbot.tasks.bundling import bundle
from goodbot.tasks.loading import as_task
from goodbot.tasks.paths import without_folders

MAX_TRIALS = 100_000

Files = dict[str, bytes]
"""The content of files, by their paths in a sweep's folder."""


class Point(Model):
    """One combination of a grid's values."""

    values: dict[str, Any]
    """Its value for each key of the grid."""
    task: Annotated[str, Field(pattern=r"^tasks/\d+/\d+\.toml$")]
    """Its task file, with the values worked in."""
    recipe: TrainingHeader
    """The header of its trials, apart from their seeds."""


class Plan(Model):
    """`run.json` of a sweep: with the files under `tasks`, all that decides the result."""

    format: int = 1
    kind: Literal["sweep"] = "sweep"
    name: str
    seed: int = Field(ge=0)
    """The first seed."""
    seeds: int = Field(ge=1, le=MAX_TRIALS)
    """How many seeds each point is trained with."""
    measure: str
    """What the plot shows."""
    points: list[Point] = Field([], max_length=MAX_POINTS)
    versions: dict[str, str] = {}

    @property
    def trials(self) -> dict[str, tuple[int, int]]:
        """Each trial's point and seed, by its name in the log."""
        if len(self.points) * self.seeds > MAX_TRIALS:
            raise InputError(f"seeds: the sweep is over the limit of {MAX_TRIALS:,} trials")
        seeds, points = range(self.seed, self.seed + self.seeds), range(len(self.points))
        return {f"point {p + 1}, seed {s}": (p, s) for p in points for s in seeds}


def plan_points(
    task: Task | str | Path,
    points: list[dict[str, Any]],
    settings: Mapping[str, Any],
    measure: str = "score",
    runs_on: str = "cpu",
    **options: Any,
) -> tuple[list[Point], Files]:
    """The points of a sweep and their task files. A point that would not train is refused.

    `runs_on` is the device of its trials, and `options` are those of `prepare`, which checks them.
    """
    planned, groups, has_criterion = [], dict[str, str](), False
    named = (values.get("learner") for values in points)
    learners = {*LEARNERS, *(short_name(name_of(each)) for each in named if each)}
    with tempfile.TemporaryDirectory() as temporary:
        for number, values in enumerate(points, 1):
            training = _prepared(task, values, settings, learners, options)
            own = training.problem.task
            check_measure(measure, own)
            has_criterion |= training.learner.has_criterion
            # Points that name the same maps share one copy of them.
            maps = repr([a and a.files for a in [*own.arenas, own.evaluation.arena]])
            group = groups.setdefault(maps, f"tasks/{len(groups) + 1}")
            (folder := Path(temporary, group)).mkdir(parents=True, exist_ok=True)
            write_text(folder / f"{number}.toml", task_to_toml(bundle(own, folder)))
            plain = json.loads(json.dumps(without_folders(values), default=value_text))
            file = f"{group}/{number}.toml"
            header = training.header.model_copy(update={"device": runs_on})
            planned.append(Point(values=plain, task=file, recipe=header))
        if measure == "converged_percent" and not has_criterion:
            raise InputError(f"measure: no learner here has a criterion, and so no {measure}")
        # A setting for a learner that no point uses would change nothing, and say nothing.
        unused = LEARNERS.keys() - {point.recipe.learner for point in planned}
        for key in [*settings, *points[0]]:
            is_read = any(key in point.recipe.changes for point in planned)
            if (learner := _learner_of(key)) in unused and not is_read:
                raise InputError(f"{key}: {learner} is not one of this sweep's learners")
        return planned, read_files(Path(temporary), "tasks")


def _prepared(
    task: Task | str | Path,
    values: dict[str, Any],
    settings: Mapping[str, Any],
    learners: set[str],
    options: dict[str, Any],
) -> Training:
    changes = {**settings, **values}
    condition, learner = changes.pop("condition", None), changes.pop("learner", None)
    condition = None if condition is None else str(condition)
    try:
        if not isinstance(learner, str | type | None):
            raise InputError(f"learner: expected a name or a class, not {learner!r}")
        own_learner = learner or as_task(task, condition).learner
        # With several learners in the grid, `cma.population` is for that one alone.
        others = learners - {short_name(name_of(own_learner))}
        kept = {
            key: value
            for key, value in changes.items()
            if _learner_of(key) not in others or _is_borrowed(key, own_learner)
        }
        return prepare(task, learner, settings=kept, threads=1, condition=condition, **options)
    except InputError as error:
        if not values:
            raise
        message = f"with {point_label(values)}: {error}"
        if "learner" in values and str(error).startswith("settings of"):
            message += ". A setting for one learner alone is written as in cma.population"
        raise InputError(message) from None


def _learner_of(key: str) -> str:
    """The "cma" of "cma.population" or "learners.cma.population"."""
    return key.removeprefix("learners.").partition(".")[0]


def _is_borrowed(key: str, learner: str | type[Learner]) -> bool:
    """Whether a learner takes this key from another's table, as a hybrid does from its parts'."""
    first, table, setting, *_ = *key.split("."), "", ""
    if first != "learners":
        return False
    kind = find_learner(learner)
    return table in kind.borrowed_tables and setting not in kind.Settings.model_fields


def write_files(folder: Path, files: Files) -> None:
    """Write files under a folder, with the subfolders that they need."""
    for name, content in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot write here: {error.strerror}") from None
        with replacing(folder / name) as file:
            file.write(content)
