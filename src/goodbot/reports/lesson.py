"""The sections of a lesson's report: what was taught, by whom, and what the robot now does."""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ConfigDict

from goodbot.analysis.places import time_in_places
from goodbot.analysis.travels import travels
from goodbot.brains import Brain
from goodbot.files import read_json
from goodbot.model import Model
from goodbot.reports.animation import animate
from goodbot.reports.behavior import draw_paths, path_key, replay
from goodbot.reports.charts import Series, line_chart
from goodbot.reports.origin import describe_options, file_name
from goodbot.reports.page import Page
from goodbot.runs.folder import SUMMARY_NAME
from goodbot.runs.run import Run
from goodbot.sim.episodes import Episodes

EPISODES = 100
"""Over which a trick's behavior is measured."""
MOST_STRETCHES = 30
"""Presses are counted in at most this many stretches of the lesson."""

_BRAINS = {
    "kept": "the last one kept",
    "best": "the best at the end; none was kept",
    "start": "the one that the lesson began with",
    "untaught": "an untaught one",
}


class TrickSummary(Model):
    """What a report reads of one trick in `lesson.json`."""

    model_config = ConfigDict(extra="ignore")

    name: str | None = None
    route: bool = False
    brain: Literal["kept", "best", "start", "untaught"]
    words: str | None = None
    certainty: float | None = None
    nothing_fits: bool = False
    seconds: float
    seconds_led: float = 0
    rewards: int
    punishments: int

    @property
    def learned(self) -> str | None:
        """What the learner takes the trick to be, if it can say."""
        if self.brain in ("start", "untaught"):
            return "nothing was taught"
        if self.route:
            return "a route, shown by leading"
        return "nothing that the learner can express fits" if self.nothing_fits else self.words

    @property
    def has_belief(self) -> bool:
        """Whether `learned` is a belief of the learner's, with a certainty."""
        return self.certainty is not None and self.learned == self.words

    @property
    def is_sure(self) -> bool:
        """Whether `learned` is more likely right than wrong."""
        return not self.has_belief or (self.certainty or 0) > 0.5


class LessonSummary(Model):
    """What a report reads of `lesson.json`."""

    model_config = ConfigDict(extra="ignore")

    tricks: list[TrickSummary]
    routines: dict[str, list[str]] = {}
    left_out: list[str] = []
    """The tricks and routines that the brain lacks, since they were never taught."""
    simulated_trainer: bool = False

    @property
    def omission(self) -> str:
        """Words for what was never taught, if anything."""
        if all(trick.brain == "untaught" for trick in self.tricks):
            return "Nothing was taught in this lesson, so its brain is an untaught one."
        names = ", ".join(map(repr, self.left_out))
        return names and f"Never taught, and so left out of the brain: {names}."


def read_summary(run: Run) -> LessonSummary:
    """A lesson's summary. In a folder of format 1, it is as much as the history tells."""
    folder = run.out or Path()
    if (file := folder / SUMMARY_NAME).exists():
        return LessonSummary.parse(read_json(file), file)
    presses = {key: sum(row[key] for row in run.history) for key in ("rewards", "punishments")}
    brain = "kept" if (folder / "kept-1.json").exists() else "best"
    trick = {"brain": brain, "seconds": run.actions * run.task.robot.step_time, **presses}
    simulated = bool(run.details.get("trainer"))
    return LessonSummary.parse({"tricks": [trick], "simulated_trainer": simulated}, folder)


def add_lesson(page: Page, run: Run) -> None:
    """Say in the title and the summary what was taught, how, and by whom."""
    lesson, details = read_summary(run), run.details
    tricks = lesson.tricks
    names = (trick.name or (trick.learned if trick.is_sure else "not sure yet") for trick in tricks)
    taught = ", ".join(name for name in names if name and name not in lesson.left_out)
    page.title = f"A lesson in {run.task.name}" + (f": {taught}" if taught else "")
    trainer, presses = "", sum(trick.rewards + trick.punishments for trick in tricks)
    if lesson.simulated_trainer:
        name = details.get("trainer")
        trainer = f" by a simulated trainer ({name})" if name else " by a simulated trainer"
    page.summary = (
        f"A {'real' if details.get('real_robot') else 'simulated'} robot was taught{trainer} for"
        f" {_duration(sum(trick.seconds for trick in tricks))}, with"
        f" {presses:,} {'press' if presses == 1 else 'presses'}."
        f" The learner is {file_name(run.learner)}."
    )
    page.text(lesson.omission)
    if options := describe_options(details):
        page.text(f"Options: {options}")
    if details.get("real_robot"):
        page.text("The figures and paths below are simulated, in the task's arena.")


def add_tricks(page: Page, run: Run) -> None:
    """Add a section for each trick and each routine."""
    lesson = read_summary(run)
    for trick in lesson.tricks:
        if trick.name in lesson.left_out:
            continue
        brain = run.brain if trick.name is None else run.brain.cued(trick.name)
        page.section("What it learned" if trick.name is None else f"Trick: {trick.name}")
        page.facts(_teaching(trick))
        page.facts(
            _behavior(run, brain),
            f"What that brain does in {EPISODES} episodes of"
            f" {_duration(run.task.episode.steps * run.task.robot.step_time)}. Where it is and how"
            " it moves are measured over the second half of each.",
        )
        _add_paths(page, run, brain, episodes=4 if len(lesson.tricks) == 1 else 2)
    for name, chain in lesson.routines.items():
        if name in lesson.left_out:
            continue
        brain, steps = run.brain.cued(name), run.task.episode.steps * len(chain)
        episodes = Episodes(run.task, brain, ["routine_done"], fresh=True)
        done = episodes.run([brain.genome], EPISODES, steps, 0) > 0
        page.section(
            f"Routine: {name}",
            f"{', then '.join(chain)}. It is completed within"
            f" {_duration(steps * run.task.robot.step_time)} from {done.mean():.0%} of starts.",
        )
        _add_paths(page, run, brain, episodes=2, steps=steps)


def _teaching(trick: TrickSummary) -> dict[str, str | None]:
    return {
        "Learned" if trick.is_sure else "Only a guess": trick.learned,
        "How sure the learner was": f"{trick.certainty:.0%}" if trick.has_belief else None,
        "The brain shown": _BRAINS[trick.brain],
        "Presses": f"{trick.rewards:,} Good, {trick.punishments:,} Bad",
        "Time": _duration(trick.seconds),
        "Time being led": _duration(trick.seconds_led) if trick.seconds_led else None,
    }


def _behavior(run: Run, brain: Brain) -> dict[str, str]:
    done, places = travels(run.task, brain, EPISODES, 0), time_in_places(run.task, brain, EPISODES)
    return {
        **{place.capitalize(): f"{share:.0f}% of the time" for place, share in places.items()},
        **{how.capitalize(): f"{share:.0f}% of episodes" for how, share in done.endings.items()},
        "Distance an episode": f"{done.distance:,.2f} m",
    }


def _add_paths(page: Page, run: Run, brain: Brain, episodes: int, steps: int | None = None) -> None:
    trace = replay(run.task, brain, episodes, steps)
    page.text(path_key(run.task, brain))
    page.figures(draw_paths(run.task, brain, trace))
    page.figure(animate(run.task, trace, by_rules=False), "The first of these episodes.")


def add_progress(page: Page, run: Run) -> None:
    """Add charts of the presses, and of how sure the learner was, over the lesson."""
    if not run.history or not run.history[-1]["seconds"]:
        return
    columns = {key: np.array([row.get(key, 0) for row in run.history]) for key in run.history[0]}
    rates = {
        label: press_rate(columns["seconds"], columns[key])
        for label, key in (("Good", "rewards"), ("Bad", "punishments"))
    }
    presses = line_chart(rates, "Minutes", "Presses a minute")
    charts = [presses.under(lambda axes: axes.set_ylim(bottom=0))]
    if "certainty" in columns:
        sure = Series(columns["seconds"] / 60, 100 * columns["certainty"])
        charts.append(line_chart({"sure": sure}, "Minutes", "How sure, in percent", percent=True))
    page.section("How the lesson went")
    page.figures(charts)


def press_rate(ends: ArrayLike, counts: ArrayLike) -> Series:
    """Presses a minute, from the counts in stretches that end at these seconds.

    The last stretch is usually cut short, so the lesson is divided anew into equal ones.
    """
    times, totals = np.append(0, ends) / 60, np.append(0, np.cumsum(counts))
    edges = np.linspace(0, times[-1], min(MOST_STRETCHES, max(1, len(times) // 2)) + 1)
    return Series((edges[1:] + edges[:-1]) / 2, np.diff(np.interp(edges, times, totals)) / edges[1])


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{rest} s" if not minutes else f"{minutes} min {rest} s" if rest else f"{minutes} min"
