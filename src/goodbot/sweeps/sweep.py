"""Starting and resuming a sweep."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goodbot.brains import Brain
from goodbot.errors import InputError
from goodbot.files import read_files
from goodbot.judges.python import Reward
from goodbot.learners.base import Learner
from goodbot.learners.registry import LEARNERS
from goodbot.plugins import short_name
from goodbot.runs.cells import CellLog, Workers, on_threads
from goodbot.runs.folder import RunFolder
from goodbot.runs.run import former_verdict
from goodbot.sweeps.cluster import connected, run_on_cluster
from goodbot.sweeps.grid import Grid, grid_points, value_text
from goodbot.sweeps.measures import check_measure
from goodbot.sweeps.plan import Plan, plan_points, write_files
from goodbot.sweeps.summary import Sweep, summarize
from goodbot.sweeps.trial import TrialInputs, run_trial, tasks_of
from goodbot.tasks import Task, load_task
from goodbot.tasks.loading import as_task

if TYPE_CHECKING:
    from distributed import Client

Named = str | type[Learner]


def sweep(
    task: Task | str | Path,
    grid: Grid | None = None,
    seeds: int = 10,
    *,
    learner: Named | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    reward: Reward | str | None = None,
    start: Brain | str | Path | None = None,
    measure: str = "score",
    threads: int | None = None,
    device: str = "cpu",
    scheduler: "str | Client | None" = None,
    out: str | Path | None = None,
    progress: bool = False,
) -> Sweep:
    """Train every combination of `grid`'s values with `seeds` seeds, counting up from `seed`.

    A key of `grid` is a key of `settings`, "learner" or "condition". `measure` is what the plot
    shows. `scheduler` is the address of a Dask cluster, or a client of one. The other arguments are
    those of `train`, and each trial's result is that of `train` with its seed.
    """
    name = as_task(task).name
    plan = Plan.parse({"name": name, "seed": seed, "seeds": seeds, "measure": measure}, "sweep")
    combinations, fixed = grid_points(grid or {}), {"learner": learner, **(settings or {})}
    for key in combinations[0]:
        if key in (settings or {}) or (key == "learner" and learner):
            raise InputError(f"grid: {key}: it is also set for the whole sweep; leave that out")
    # The GPUs may be on the cluster alone.
    here = "cpu" if scheduler and device == "cuda" else device
    points, files = plan_points(
        task, combinations, fixed, measure, runs_on=device, reward=reward, start=start, device=here
    )
    plan = plan.model_copy(update={"points": points})
    learners = {
        point.recipe.learner: (fixed | values)["learner"] or point.recipe.learner
        for point, values in zip(points, combinations, strict=True)
    }
    inputs, trials = TrialInputs(points, files, learners, reward), plan.trials
    with ExitStack() as stack:
        workers, folder = _workers(stack, inputs, threads, scheduler), None
        if out is not None:
            details = plan.model_dump(mode="json", exclude={"format", "kind", "versions"})
            fill = partial(write_files, files=files)
            made = RunFolder.create(out, f"{name}-sweep", "sweep", details, fill=fill)
            folder = stack.enter_context(made).path
        return _finish(plan, trials, inputs, workers, folder, progress)


def resume_sweep(
    out: str | Path,
    *,
    learner: Named | Sequence[Named] | None = None,
    reward: Reward | str | None = None,
    threads: int | None = None,
    scheduler: "str | Client | None" = None,
    progress: bool = False,
) -> Sweep:
    """Finish a stopped sweep, here or on a cluster, with the result of one that never stopped.

    Learners and a reward of your own have to be given again: a folder never makes us run Python.
    """
    folder = RunFolder(out)
    plan = Plan.parse(folder.to_resume("sweep"), folder.path / "run.json")
    if not plan.points:
        raise InputError(f"{folder.path / 'run.json'}: points: there are none")
    given = [learner] if isinstance(learner, str | type) else list(learner or ())
    learners = _match_learners(plan, given, out)
    for name, recipe in {point.recipe.learner: point.recipe for point in plan.points}.items():
        recipe.check_learner(learners[name], out)
        recipe.check_reward(reward, out)
    with ExitStack() as stack:
        stack.enter_context(folder)
        for point in plan.points:
            check_measure(plan.measure, load_task(folder.path / point.task))
        inputs = TrialInputs(plan.points, read_files(folder.path, "tasks"), learners, reward)
        workers = _workers(stack, inputs, threads, scheduler)
        return _finish(plan, plan.trials, inputs, workers, folder.path, progress)


def _match_learners(plan: Plan, given: list[Named], source: object) -> dict[str, Named]:
    """A learner's file may have moved, so where the whole name fails its class's name will do."""
    names = list(dict.fromkeys(point.recipe.learner for point in plan.points))
    found: dict[str, Named] = {}
    for name in names:
        same = [own for own in given if value_text(own) == name]
        alike = [own for own in given if short_name(value_text(own)) == short_name(name)]
        if name not in LEARNERS and not same and len(alike) != 1:
            own = ",".join(other for other in names if other not in LEARNERS)
            raise InputError(f"{source}: this sweep has its own learner; add --learner {own}")
        found[name] = name if name in LEARNERS else (same or alike)[0]
    for each in given:
        if each not in found.values():
            raise InputError(f"{source}: {value_text(each)} is not one of this sweep's learners")
    return found


def _workers(
    stack: ExitStack, inputs: TrialInputs, threads: int | None, scheduler: "str | Client | None"
) -> Workers:
    if not scheduler:
        return on_threads(threads, inputs)
    if threads:
        raise InputError("--threads has no effect with --scheduler; use `dask worker --nthreads`")
    return partial(run_on_cluster, stack.enter_context(connected(scheduler)), inputs.packed())


def _finish(
    plan: Plan,
    trials: dict[str, tuple[int, int]],
    inputs: TrialInputs,
    workers: Workers,
    folder: Path | None,
    progress: bool,
) -> Sweep:
    # `seeds` and `measure` are left out, so raising the one or changing the other keeps the work.
    files = {name: hashlib.sha256(content).hexdigest() for name, content in inputs.files.items()}
    points = plan.model_dump(mode="json", exclude_defaults=True)["points"]
    log = CellLog(folder, json.dumps([points, files], sort_keys=True))
    cells = {name: partial(run_trial, *trial) for name, trial in trials.items()}
    results = log.run(cells, workers, f"Sweeping {plan.name}", progress)
    tasks = tasks_of(inputs)
    for name, (index, _) in trials.items():
        # goodbot 0.1 logged no common score.
        if "common_score" not in (result := results[name]):
            header = dict(plan.points[index].recipe)
            result["converged"] = former_verdict(result["converged"], header, tasks[index])
    return summarize(plan, results, folder, tasks)
