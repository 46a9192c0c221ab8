"""One trial of a sweep, and its inputs in a form that can be sent to another machine."""

import functools
import tempfile
import threading
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from goodbot.analysis.evaluation import evaluate
from goodbot.analysis.figures import Evaluation
from goodbot.errors import InputError
from goodbot.files import read_bytes
from goodbot.judges import find_reward
from goodbot.learners.registry import find_learner
from goodbot.plugins import MAX_SOURCE_SIZE, file_of, load_from_file, modules_in, short_name
from goodbot.runs.loop import Training
from goodbot.sweeps.grid import point_label
from goodbot.sweeps.measures import COMMON, own_column
from goodbot.sweeps.plan import Files, Point, write_files
from goodbot.tasks import Task, load_task
from goodbot.tasks.formulas import signals_in
from goodbot.tasks.loading import build_task


class Source(NamedTuple):
    """A user's "FILE.py:NAME", with that file and the modules beside it that have been imported."""

    place: str
    files: Files


@dataclass(frozen=True)
class TrialInputs:
    """All that a sweep's trials need: its points, task files, learners and reward."""

    points: list[Point] = field(compare=False)
    files: Files = field(compare=False, repr=False)
    learners: dict[str, Any] = field(compare=False)
    """By their names in the points' headers: a name, a class, "FILE.py:CLASS" or a Source."""
    reward: Any = field(compare=False)
    release: str = field(default_factory=lambda: version("goodbot"))
    token: uuid.UUID = field(default_factory=uuid.uuid4)
    """Makes copies equal, so that a worker unpacks them once."""

    def packed(self) -> "TrialInputs":
        """A copy that holds the user's Python files, and not just their names."""
        learners = {name: _packed(learner) for name, learner in self.learners.items()}
        reward = _packed(self.reward) if file_of(self.reward) else find_reward(self.reward)
        return replace(self, learners=learners, reward=reward)


def _packed(given: Any) -> Any:
    if not (file := file_of(given)):
        return given
    main = file.resolve()
    # Only loading it shows what it imports.
    load_from_file(given)
    paths = [main, *(Path(str(module.__file__)) for module in modules_in(main.parent).values())]
    files = {p.relative_to(main.parent).as_posix(): read_bytes(p, MAX_SOURCE_SIZE) for p in paths}
    return Source(f"{main.name}:{short_name(given)}", files)


class _Unpacked:
    """The inputs' files in a temporary folder, which lasts as long as this object."""

    def __init__(self, inputs: TrialInputs) -> None:
        if inputs.release != version("goodbot"):
            raise InputError(
                f"a worker has goodbot {version('goodbot')}; install {inputs.release} there as well"
            )
        self._temporary = tempfile.TemporaryDirectory(prefix="goodbot-", ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        write_files(self.folder, inputs.files)
        self.learners = {
            name: self._load(own, find_learner) for name, own in inputs.learners.items()
        }
        self.reward = self._load(inputs.reward, find_reward)

    def _load(self, given: Any, find: Any) -> Any:
        if isinstance(given, Source):
            write_files(folder := Path(tempfile.mkdtemp(dir=self.folder)), given.files)
            given = str(folder / given.place)
        return find(given) if isinstance(given, str) else given

    def task(self, point: Point) -> Task:
        """The task of a point."""
        return _read_task(self.folder / point.task)


_unpack = functools.lru_cache(maxsize=2)(_Unpacked)
_read_task = functools.lru_cache(maxsize=8)(load_task)
_unpacking = threading.Lock()


def tasks_of(inputs: TrialInputs) -> list[Task]:
    """Each point's task."""
    with _unpacking:
        return [_unpack(inputs).task(point) for point in inputs.points]


def run_trial(index: int, seed: int, inputs: TrialInputs) -> dict[str, Any]:
    """Train and measure, as `goodbot train` does with that seed."""
    point = inputs.points[index]
    with _unpacking:
        unpacked = _unpack(inputs)
        task, first = unpacked.task(point), unpacked.task(inputs.points[0])
    header = point.recipe.model_copy(update={"seed": seed})
    try:
        training = Training(
            task, header, unpacked.learners[header.learner], unpacked.reward, threads=1
        )
        run = training.run()
        measure = functools.partial(evaluate, brain=run.brain, reward=run.reward, robustness=False)
        result, yardstick = measure(task), _on_the_scale_of(first, task)
        common = _figures(measure(yardstick)) if yardstick else {"score": result.score}
    except InputError as error:
        raise InputError(f"with {point_label(point.values)}, seed {seed}: {error}") from None
    spent = {"converged": run.converged, "actions": run.actions, "seconds": run.seconds}
    own = {own_column(name): value for name, value in (result.measures or {}).items()}
    return _figures(result) | own | {COMMON + key: value for key, value in common.items()} | spent


def _figures(result: Evaluation) -> dict[str, Any]:
    # A trial is a row of a table, which has no room for figures that are tables themselves.
    tables = "endings", "robustness", "wins", "draws", "losses", "measures"
    return {key: value for key, value in result._asdict().items() if key not in tables}


def _on_the_scale_of(first: Task, task: Task) -> Task | None:
    """The task with the first point's rules, starts and seconds. None if it has those already."""
    steps = max(1, round(first.episode.steps * first.robot.step_time / task.robot.step_time))
    starts, signals = first.episode.starts, task.signals | _scoring_signals(first, task)
    own = task.rules, task.signals, task.episode.starts, task.episode.steps
    if own == (first.rules, signals, starts, steps):
        return None
    content = task.model_dump(exclude_unset=True) | first.model_dump(include={"rules"})
    changes = {"episode.starts": starts, "episode.steps": steps}
    return build_task(content | {"signals": signals}, task.name, task.folder, changes)


def _scoring_signals(first: Task, task: Task) -> dict[str, str]:
    """Those of the first task's signals that are only parts of its rules, such as a weight.

    One that also steers the robot stays as it was in training, and so does one that reads
    something else in the two tasks.
    """
    scoring = _read_by(first, (each for rule in first.rules.values() for each in rule.formulas))
    steering = [reflex.when for reflex in task.robot.reflexes.values()]
    steering += [*task.inputs, *(goal.reached for goal in task.goals.values())]
    names = (scoring - _read_by(task, steering)) & task.signals.keys()
    return {
        name: formula
        for name, formula in first.signals.items()
        if name in names and set(signals_in(formula)) == set(signals_in(task.signals[name]))
    }


def _read_by(task: Task, formulas: Iterable[str]) -> set[str]:
    """The signals that these formulas depend on, however far removed."""
    found, waiting = set[str](), list(formulas)
    while waiting:
        new = set(signals_in(waiting.pop())) - found
        found |= new
        waiting += [formula for name, formula in task.own_formulas.items() if name in new]
    return found
