"""What a lesson came to, as plain data for its folder and its report."""

from typing import Any

import numpy as np

from goodbot.lessons import events
from goodbot.lessons.acts import Acts
from goodbot.lessons.tricks import TaughtTrick

HISTORY_PERIOD = 10.0
"""Seconds of the lesson in each row of `history.csv`. The last row may have fewer."""


def summary_of(lesson: Acts) -> dict[str, Any]:
    """The content of `lesson.json`."""
    return {
        "seconds": round(lesson.time, 3),
        "rewards": lesson.rewards,
        "punishments": len(lesson.presses) - lesson.rewards,
        "simulated_trainer": lesson.header.simulated_trainer,
        "keeps": len(lesson.kept),
        "tricks": [_describe(trick, lesson.step_time) for trick in lesson.trick_set.tricks],
        "routines": lesson.trick_set.chains,
        "left_out": lesson.trick_set.untaught,
    }


def _describe(trick: TaughtTrick, step_time: float) -> dict[str, Any]:
    believed = trick.believed_of_result
    rewards = sum(press.value > 0 for press in trick.presses)
    origin = "best" if trick.acts else "start" if trick.start else "untaught"
    return {
        "name": trick.name,
        "route": trick.is_route,
        "brain": "kept" if trick.kept else origin,
        "words": believed.words,
        "certainty": None if believed.words is None else believed.certainty,
        "nothing_fits": believed.nothing_fits,
        "seconds": round(trick.history.steps * step_time, 3),
        "seconds_led": round(float(trick.history["led"].sum()) * step_time, 3),
        "rewards": rewards,
        "punishments": len(trick.presses) - rewards,
    }


def history_of(lesson: Acts) -> list[dict[str, float]]:
    """The rows of `history.csv`: the presses in each stretch, and the certainty at its end."""
    period = max(1, round(HISTORY_PERIOD / lesson.step_time))
    ends = np.array([*range(period, lesson.steps, period), lesson.steps])
    seconds = ends * lesson.step_time
    columns = {"actions": ends, "seconds": seconds.round(3)}
    for name, value in (("rewards", 1), ("punishments", -1)):
        times = [press.time for press in lesson.presses if press.value == value]
        columns[name] = np.bincount(np.searchsorted(seconds, times), minlength=len(ends))
    beliefs = _beliefs_shown(lesson)
    if any(belief.words for belief in beliefs):
        latest = np.searchsorted([belief.step for belief in beliefs], ends, "right")
        columns["certainty"] = np.array([0, *(belief.certainty for belief in beliefs)])[latest]
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _beliefs_shown(lesson: Acts) -> list[events.Believed]:
    """The beliefs about whichever trick was being taught at the time."""
    shown, cued = list[events.Believed](), None
    for event in lesson.events:
        if isinstance(event, events.Cued | events.Named):
            cued = event.name
        elif isinstance(event, events.Believed) and cued in (None, event.trick):
            shown.append(event)
    return shown
