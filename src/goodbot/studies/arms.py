"""The arms of a carbot experiment: training their trials side by side, and reporting on them."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from goodbot.analysis.evaluation import evaluate_genomes
from goodbot.analysis.statistics import Interval, Verdict, compare, mean_interval
from goodbot.brains import Brain, blank_brain
from goodbot.learners.problem import Problem
from goodbot.learners.registry import find_learner
from goodbot.reports.charts import interval_chart
from goodbot.reports.drawing import Drawing
from goodbot.reports.page import Page
from goodbot.reports.style import series_color
from goodbot.runs.settings import split_settings
from goodbot.studies.study import Study
from goodbot.tasks import Task
from goodbot.tasks.evaluation import Published

MOST_TOGETHER = 32
"""The most trials that are trained at once, and so the most that stopping a study can lose."""

MEASURES = {"punished_percent": "Percent punished", "steps_to_goal": "Steps to goal"}
MOST = {"punished_percent": 100, "steps_to_goal": 51}
"""The most that each measure can be. The carbot has 50 steps to reach its goal."""


class Arm(NamedTuple):
    """One way to train, which a study repeats with different seeds."""

    task: Task
    learner: str | None
    """None leaves the brains untrained."""
    settings: Mapping[str, Any] = {}
    starts: Sequence[Brain] = ()
    """For each trial, the brain to start from."""


class Trial(NamedTuple):
    """One run of an arm. It ends as `train` with its seed would."""

    seed: int
    converged: bool | None
    """None if it had no criterion."""
    actions: int
    seconds: float
    """Its share of the time that training took."""
    punished_percent: float
    steps_to_goal: float
    genome: list[float]
    curve: list[tuple[int, float]]
    """The actions so far and the percent punished, after each round of CRBP."""


Trials = list[Trial]


def run_arms(study: Study, arms: Mapping[str, Arm], title: str | None = None) -> dict[str, Trials]:
    """The study's number of trials of each arm, all independent of one another."""
    jobs = {
        name: partial(train_together, arm, trial_seeds(study, name)) for name, arm in arms.items()
    }
    batches = study.run_batches(jobs, MOST_TOGETHER, title)
    return {name: [Trial(*row) for batch in batches[name] for row in batch] for name in arms}


def trial_seeds(study: Study, arm: str) -> list[int]:
    """The seed of each trial of an arm."""
    return [study.seed_for(arm, trial) for trial in range(study.settings.trials)]


def train_together(arm: Arm, seeds: Sequence[int], batch: range) -> Trials:
    """Train the trials of an arm whose numbers are in `batch`, side by side in one simulator."""
    began, name = time.perf_counter(), arm.learner or "ga"
    kind = find_learner(name)
    task, settings, _ = split_settings(arm.task, name, kind.Settings, arm.settings)
    blank, learners = blank_brain(task), []
    for trial in batch:
        brain = arm.starts[trial] if arm.starts else blank
        genome = brain.genome if arm.starts else None
        learners.append(kind(Problem(task, brain, seeds[trial], genome, threads=1), settings))
    curves: dict[Any, list[tuple[int, float]]] = {learner: [] for learner in learners}
    while arm.learner and (going := [x for x in learners if not x.converged and x.progress < 1]):
        for learner, row in zip(going, kind.advance_together(going), strict=True):
            if "punished_percent" in row:
                curves[learner].append((learner.problem.actions, row["punished_percent"]))
    seconds = (time.perf_counter() - began) / len(batch)
    genomes = np.array([learner.best for learner in learners])
    results = evaluate_genomes(task, learners[0].problem.brain, genomes)
    return [
        Trial(
            seed=seeds[trial],
            converged=learner.converged if arm.learner and learner.has_criterion else None,
            actions=learner.problem.actions,
            seconds=seconds,
            punished_percent=float(result.punished_percent or 0),
            steps_to_goal=float(result.steps_to_goal or 0),
            genome=learner.best.tolist(),
            curve=curves[learner],
        )
        for trial, learner, result in zip(batch, learners, results, strict=True)
    ]


def sample(trials: Trials, measure: str) -> list[float]:
    """One measure of each trial."""
    return [getattr(trial, measure) for trial in trials]


def counts(trials: Trials) -> dict[str, int]:
    """How many trials there are, and how many of them met their criterion."""
    return {"trials": len(trials), "converged": sum(bool(trial.converged) for trial in trials)}


def means(trials: Trials) -> dict[str, Interval]:
    """The mean of each of MEASURES."""
    return {m: mean_interval(sample(trials, m)).within(0, MOST[m]) for m in MEASURES}


def compare_trials(
    claim: str, first: Trials, second: Trials, measure: str, **bounds: float
) -> Verdict:
    """Decide a claim that the first's mean less the second's is `above` or `below` a bound."""
    return compare(
        claim, sample(first, measure), sample(second, measure), widest=MOST[measure], **bounds
    )


def draw_means(
    runs: Mapping[str, Trials], papers: Mapping[str, Published] | None = None
) -> Iterator[Drawing]:
    """A chart for each measure. Arms whose names begin with the same word share a color."""
    learners = list(dict.fromkeys(name.split()[0] for name in runs))
    colors = [series_color(learners.index(name.split()[0])) for name in runs]
    for measure, label in MEASURES.items():
        rows = {name: means(trials)[measure] for name, trials in runs.items()}
        theirs = {name: getattr(paper, measure) for name, paper in (papers or {}).items()}
        chart = interval_chart(rows, label, colors=colors, references=theirs)
        yield chart.captioned("A cross is the paper's mean." if papers else "")


def add_every_run(page: Page, runs: Mapping[str, Trials], column: str) -> None:
    """Add a table with a row for each trial, in which `column` names its arm."""
    page.section("Every run")
    rows = ({column: name, **trial_row(trial)} for name in runs for trial in runs[name])
    page.table(rows, name="runs")


def trial_row(trial: Trial) -> dict[str, Any]:
    """A trial in the table of every run. Its seed is text, so that it is shown as it is typed."""
    figures = {key: getattr(trial, key) for key in ("converged", "actions", *MEASURES)}
    return {k: v for k, v in figures.items() if v is not None} | {"seed": str(trial.seed)}
