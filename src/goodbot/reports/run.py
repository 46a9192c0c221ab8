"""The report of one training run or lesson."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from goodbot.analysis.figures import no_better_than_untrained
from goodbot.analysis.sparring import self_plays
from goodbot.analysis.starts import describe_starts
from goodbot.analysis.statistics import rounded
from goodbot.reports.behavior import add_behavior
from goodbot.reports.brain import draw_each_trick
from goodbot.reports.charts import Series, line_chart
from goodbot.reports.lesson import add_lesson, add_progress, add_tricks
from goodbot.reports.origin import add_settings, describe_options, file_name
from goodbot.reports.page import Page, heading
from goodbot.reports.strategy import add_strategy
from goodbot.runs.run import Run

Section = Callable[[Page, Run], None]
"""Adds to the page, or leaves it alone if it has nothing to say of this task or brain."""

MOST_CURVES = 4


class ReportWarning(UserWarning):
    """A report, or a part of it, could not be made. The run itself is unharmed."""


def add_outcome(page: Page, run: Run) -> None:
    """Say in the title and the summary whether training worked."""
    result = run.evaluation
    page.title = f"{run.task.name}: {file_name(run.learner)} {_outcome(run)}"
    seconds = f", in {rounded(run.seconds)} s" if run.seconds else ""
    sentences = [result.verdict, f"Training took {run.actions:,} actions{seconds}."]
    if result.score is not None and result.untrained_score is not None:
        ours, untrained = rounded(result.score), rounded(result.untrained_score)
        sentences.insert(0, f"It scores {ours}, and an untrained brain {untrained}.")
    page.summary = " ".join(filter(None, sentences))
    page.text(f"The task: {run.task.description}" if run.task.description else "")
    if options := describe_options(run.details):
        page.text(f"Options: {options}")


def _outcome(run: Run) -> str:
    result = run.evaluation
    if not run.finished:
        return "was stopped before the end"
    # Another judge may have wanted something other than the task's goal.
    own_goal = not run.details.get("reward")
    laps, goals = (result.finished_percent, result.reached_percent) if own_goal else (None, None)
    if no_better_than_untrained(result) or 0 in (laps, goals):
        return "did not learn it"
    if run.converged is not None:
        return "met its criterion" if run.converged else "did not meet its criterion"
    if result.win_percent is not None:
        return f"wins {result.win_percent:.3g}% of its bouts"
    if laps is not None:
        return f"finishes a lap from {laps:.3g}% of starts"
    return "finished training" if goals is None else f"reaches its goal from {goals:.3g}% of starts"


def add_figures(page: Page, run: Run) -> None:
    """Add the table of how well the brain does and what it does, beside a paper's figures."""
    paper = run.published
    page.table(
        (
            {"measure": row.label, "this_brain": row.text}
            | ({"The paper's mean": getattr(paper, row.key, None)} if paper else {})
            for row in run.evaluation.rows()
        ),
        f"Judged by {run.judge}, {describe_starts(run.task, run.brain)}.",
    )


def add_robustness(page: Page, run: Run) -> None:
    """Add the brain's score on robots that are a little unlike the task's."""
    score, others = run.evaluation.score, run.evaluation.robustness
    if score is not None and others:
        page.section("On another robot", "A real robot is never quite as its file says.")
        page.table(
            {"If the robot had": words, "score": other, "change": other - score}
            for words, other in others.items()
        )


def add_learning_curves(page: Page, run: Run) -> None:
    """Add a chart for the scores in the history, and for each other column that ever changes."""
    columns = dict.fromkeys(key for row in run.history for key in row)
    times = [row.get("actions", np.nan) for row in run.history]
    charts: dict[str, dict[str, Series]] = {}
    for key in [key for key in columns if key not in ("actions", "seconds", "season")]:
        line = Series(times, [row.get(key, np.nan) for row in run.history])
        title = heading("score" if key.endswith("_score") else key)
        if title == "Score" or not charts or len(np.unique(line.y)) > 1:
            charts.setdefault(title, {})[key.replace("_", " ")] = line
    if charts:
        stronger = "Its opponents get stronger as it does, so its score need not rise."
        page.section("Learning curve", stronger if self_plays(run.task) else "")
        page.figures(
            line_chart(lines, "Actions", title)
            for title, lines in list(charts.items())[:MOST_CURVES]
        )


def add_brain(page: Page, run: Run) -> None:
    """Add the brain's diagram."""
    page.section("The brain")
    page.figures(draw_each_trick(run.brain))


SECTIONS: Sequence[Section] = (
    add_outcome,
    add_figures,
    add_learning_curves,
    add_behavior,
    add_robustness,
    add_strategy,
    add_brain,
    add_settings,
)
LESSON_SECTIONS: Sequence[Section] = add_lesson, add_tricks, add_progress, add_brain, add_settings


def run_page(run: Run, sections: Sequence[Section] | None = None) -> Page:
    """A run's report. A section that fails is left out, with a ReportWarning."""
    page = Page(run.task.name)
    usual = LESSON_SECTIONS if run.details.get("kind") == "lesson" else SECTIONS
    for section in sections or usual:
        with _as_warning(f"a part of the report ({section.__name__}) is missing"):
            section(page, run)
    return page


def write_report(run: Run) -> None:
    """Write `report.html` in a saved run's folder. Whatever goes wrong is only a ReportWarning."""
    assert run.out
    with _as_warning(f"{run.out} is saved, but its report could not be written"):
        run_page(run).save(run.out)


@contextmanager
def _as_warning(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        warnings.warn(f"{what}: {error!r}", ReportWarning, stacklevel=3)
