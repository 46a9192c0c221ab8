"""A sweep's results: each combination's means, on one scale, and the report that compares them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from goodbot.analysis.statistics import (
    Interval,
    mean_difference,
    mean_interval,
    percent_interval,
    rounded,
)
from goodbot.files import write_text
from goodbot.reports import style
from goodbot.reports.charts import interval_chart
from goodbot.reports.drawing import Drawing
from goodbot.reports.origin import describe_options, without_folder
from goodbot.reports.page import Page, flattened, heading
from goodbot.runs.folder import write_csv
from goodbot.sweeps.grid import point_label, value_text
from goodbot.sweeps.measures import COMMON, Measure, measures_of
from goodbot.sweeps.plan import Plan
from goodbot.tasks import Task

MOST_PLOTTED = 40
"""Of more combinations, the plot shows the best."""
UNEQUAL = 1.25
"""A combination that takes this many times another's actions has had an advantage."""


@dataclass(frozen=True, eq=False)
class Combination:
    """One point of the grid, with its trials."""

    values: dict[str, Any]
    trials: list[dict[str, Any]]
    measures: dict[str, Measure]

    @property
    def label(self) -> str:
        """Its values in words."""
        return point_label(self.values)

    @property
    def columns(self) -> dict[str, Any]:
        """Its values for a table, in which a learner's setting may have the name of a figure."""
        taken = {*self.measures, *self.trials[0], "best"}
        return {f"{key} (set)" if key in taken else key: v for key, v in self.values.items()}

    def sample(self, measure: str) -> list[float | None]:
        """Each trial's figure, on the scale that all combinations share."""
        key = "converged" if measure == "converged_percent" else measure
        return [trial.get(COMMON + key, trial.get(key)) for trial in self.trials]

    @cached_property
    def means(self) -> dict[str, Interval]:
        """The mean of each measure."""
        means = {
            name: mean_interval(self.sample(name)).within(measure.least, measure.most)
            for name, measure in self.measures.items()
        }
        flags = [flag for flag in self.sample("converged_percent") if flag is not None]
        return means | {"converged_percent": percent_interval(flags)}


@dataclass(frozen=True, repr=False)
class Sweep:
    """A finished sweep. In a notebook it shows its report."""

    plan: Plan
    combinations: list[Combination]
    out: Path | None

    @property
    def measure(self) -> str:
        """The figure that the combinations are compared by."""
        return self.plan.measure

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        """A row for each combination: its values, each mean with its _low and _high, and `best`."""
        return [
            flattened(each.columns | {"trials": len(each.trials)} | each.means)
            | {"best": each in self.best}
            for each in self.combinations
        ]

    @cached_property
    def trials(self) -> list[dict[str, Any]]:
        """A row for each combination and seed."""
        return [each.columns | trial for each in self.combinations for trial in each.trials]

    @cached_property
    def ranking(self) -> list[Combination]:
        """The combinations that have a figure for `measure`, best or else highest first."""
        known = [each for each in self.combinations if each.means[self.measure].trials]
        return sorted(known, key=self._mean, reverse=self._higher_is_better is not False)

    @cached_property
    def best(self) -> list[Combination]:
        """Those with the best mean, unless all have it, or neither way is known to be better."""
        if self._higher_is_better is None:
            return []
        tied = [each for each in self.ranking if self._mean(each) == self._mean(self.ranking[0])]
        return tied if len(tied) < len(self.combinations) else []

    def label(self, combination: Combination) -> str:
        """A combination in words, marked if it is the best."""
        return combination.label + (" (best)" if combination in self.best else "")

    @property
    def plot(self) -> Drawing:
        """The means of `measure`. With several keys, the first one's value gives the color."""
        shown = self.combinations
        if len(shown) > MOST_PLOTTED:
            shown = self.ranking[:MOST_PLOTTED] or shown[:MOST_PLOTTED]
        groups = [
            str([*each.values.values()][:1]) if len(each.values) > 1 else "" for each in shown
        ]
        order = list(dict.fromkeys(groups))
        colors = [style.series_color(order.index(group)) for group in groups]
        rows = {self.label(each): each.means[self.measure] for each in shown}
        top = "highest" if self._higher_is_better is None else "best"
        which = f"The {top} {len(shown)} means" if len(shown) < len(self.combinations) else "Means"
        chart = interval_chart(rows, heading(self.measure), colors=colors)
        return chart.captioned(f"{which}, with their 95% confidence intervals.")

    def findings(self) -> Iterator[str]:
        """Sentences on which combination did best, and on what makes the comparison less fair."""
        name = heading(self.measure).lower()
        if not self.ranking:
            yield f"No trial has a figure for {name}."
        elif self.best:
            more = f", tied with {len(self.best) - 1} more" if len(self.best) > 1 else ""
            yield f"The best mean {name} is that of {self.best[0].label}{more}."
        elif self._mean(high := self.ranking[0]) > self._mean(low := self.ranking[-1]):
            yield f"The mean {name} is highest for {high.label}, and lowest for {low.label}."
        elif len(self.ranking) > 1:
            yield f"The combinations do not differ in their mean {name}."
        for each in self.best[:1]:
            if (known := each.means[self.measure].trials) < len(each.trials):
                yield f"Only {known} of its {len(each.trials)} trials have a {name}."
        if len(self.best) == 1 and len(self.ranking) > 1:
            first, second = self.ranking[:2]
            lead = mean_difference(first.sample(self.measure), second.sample(self.measure))
            clear = "is more than" if lead.low > 0 or lead.high < 0 else "could be"
            yield f"Its lead over {second.label} {clear} chance."
        actions = {each.label: each.means["actions"].mean for each in self.combinations}
        least, most = min(actions, key=actions.__getitem__), max(actions, key=actions.__getitem__)
        if actions[most] >= UNEQUAL * actions[least] > 0:
            times = actions[most] / actions[least]
            yield f"The budgets are unequal: {most} took {times:.1f} times the actions of {least}."
        if any(t.get(COMMON + key, own) != own for t in self.trials for key, own in t.items()):
            first_label = self.combinations[0].label
            yield f"Every brain is measured with the episodes and rules of {first_label}."

    @cached_property
    def page(self) -> Page:
        """The report."""
        plan, first = self.plan, self.combinations[0]
        page = Page(f"A sweep of {plan.name}", " ".join(self.findings()))
        options = describe_options(plan.points[0].recipe.model_dump(), without=first.values)
        page.text(
            f"Each combination is trained with seeds {plan.seed} to {plan.seed + plan.seeds - 1}."
            + (f" They share these options: {options}" if options else "")
        )
        page.figure(self.plot)
        shown = [
            key for key in first.measures if any(c.means[key].trials for c in self.combinations)
        ]
        untrained = mean_interval(first.sample("untrained_score"))
        caption = (
            "Under each mean is its interval. Distance is in meters an episode. Idle episodes end"
            " circling, rocking or standing still."
        )
        if untrained.trials:
            caption += f" An untrained brain scores {rounded(untrained.mean)}."
        page.table(
            (
                {key: value_text(value) for key, value in each.columns.items()}
                | ({"best": each in self.best} if self.best else {})
                | {measure: each.means[measure] for measure in shown}
                for each in self.combinations
            ),
            caption,
        )
        if self.out:
            page.text(
                "This table is sweep.csv, the chart is sweep.svg, and trials.csv has each run."
            )
        return page

    @property
    def _higher_is_better(self) -> bool | None:
        return self.combinations[0].measures[self.measure].higher_is_better

    def _mean(self, combination: Combination) -> float:
        return combination.means[self.measure].mean

    def __repr__(self) -> str:
        return f"Sweep(cells={self.cells}, out={self.out!r})"

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


def summarize(
    plan: Plan, results: dict[str, Any], out: Path | None, tasks: Sequence[Task]
) -> Sweep:
    """Gather the trials' results. With `out`, write the report, the tables and the plot there."""
    shown = [{key: without_folder(v) for key, v in point.values.items()} for point in plan.points]
    if len(set(map(point_label, shown))) < len(shown):
        # Files of one name came from different folders.
        shown = [{"number": number, **values} for number, values in enumerate(shown, 1)]
    measures = measures_of(tasks)
    combinations = [Combination(values, [], measures) for values in shown]
    for name, (index, seed) in plan.trials.items():
        trial = {"seed": seed, **results[name]}
        # A trial that was logged without a common score is brought to the first task's starts.
        scale = tasks[0].episode.starts / tasks[index].episode.starts
        trial.setdefault("common_score", trial["score"] and trial["score"] * scale)
        combinations[index].trials.append(trial)
    sweep = Sweep(plan, combinations, out)
    if out:
        write_csv(out / "sweep.csv", sweep.cells)
        write_csv(out / "trials.csv", sweep.trials)
        write_text(out / "sweep.svg", sweep.plot.svg())
        sweep.page.save(out)
    return sweep
