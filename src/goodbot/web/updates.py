"""What a page is told as the lesson goes on. Each page gets only what it has not seen."""

import math
import time
from typing import Any

import numpy as np

from goodbot.brains import Brain, Tricks
from goodbot.lessons.lesson import Lesson
from goodbot.web.bouts import Bouts
from goodbot.web.classroom import Classroom, Guest
from goodbot.web.controls import Controls
from goodbot.web.scene import TRAIL, describe_scene, is_judged

PANEL_PERIOD = 0.25
"""Seconds for which the slower parts are shared by all pages."""
PULSE = 0.5
"""A page hears something this often, so that it can tell a quiet lesson from a lost one."""
BARS = 36
"""In the chart, which starts at three minutes wide and doubles when it is full."""
FIRST_BAR_SECONDS = 5
LATELY = 30.0
"""Seconds of the lesson."""
MOST_MARKS = 24

Parts = dict[str, Any]


class Updates:
    """The lesson's state as plain data, worked out once for all pages."""

    def __init__(self, classroom: Classroom) -> None:
        self.classroom, self.controls = classroom, Controls(classroom)
        self.remote_link: str | None = None
        self._panels: Parts = {}
        self._expires = 0.0
        self._scene: tuple[Lesson, Parts] | None = None
        self._diagram: tuple[tuple[Brain, str | None], Parts] | None = None

    def scene(self) -> Parts:
        """What changes only with the arena."""
        if not self._scene or self._scene[0] is not self.classroom.lesson:
            scene = describe_scene(self.classroom) | {"remote": self.remote_link}
            self._scene, self._expires = (self.classroom.lesson, scene), 0.0
        return self._scene[1]

    def panels(self) -> Parts:
        """The parts that take a while to work out."""
        if time.monotonic() >= self._expires:
            self._expires = time.monotonic() + PANEL_PERIOD
            lesson, by_rules = self.classroom.lesson, is_judged(self.classroom)
            shown = lesson.showing, lesson.trick_in_routine
            if not self._diagram or self._diagram[0] != shown:
                self._diagram = shown, _diagram(*shown)
            belief = lesson.belief
            self._panels = {
                "brain": self._diagram[1],
                "chart": _chart(lesson, by_rules),
                # A learner's numbers may be NumPy's, which JSON does not take.
                "learner": {
                    "belief": belief
                    and {"words": belief.words, "certainty": float(belief.certainty)},
                    "nothing_fits": bool(lesson.nothing_fits),
                    "trying": bool(lesson.trying),
                    "status": lesson.status,
                    "outcome": _outcome(self.classroom, by_rules),
                },
            }
        return self._panels

    def now(self, guest: Guest) -> Parts:
        """The clock, the counts and what the learner says."""
        classroom, lesson = self.classroom, self.classroom.lesson
        return {
            **self.controls.counts(guest),
            **self.panels()["learner"],
            "question": getattr(lesson.question, "words", None),
            "clock": math.ceil(classroom.clock) if guest.remote else classroom.clock,
            "pace": classroom.pace,
            "paused": classroom.paused,
            "over": classroom.over,
            "fault": classroom.fault,
            "held": classroom.held,
            "begun": lesson.steps > 0 or classroom.cuts > 0,
            "bouts": classroom.state() if isinstance(classroom, Bouts) else None,
            "judged": lesson.steps > max(lesson.placements[-1:], default=0),
        }

    def cues(self) -> Parts:
        """The tricks and routines, and which is in force."""
        lesson = self.classroom.lesson
        is_route = lesson.trick.is_route and not lesson.routine
        return {
            "tricks": lesson.tricks,
            "routines": [{"name": name, "tricks": each} for name, each in lesson.routines.items()],
            "cued": lesson.cued,
            "route": is_route,
            "unshown": is_route and not lesson.trick.is_known,
            "running": lesson.trick_in_routine,
            "done": lesson.routine_done,
        }


class Viewer:
    """What one page has been told."""

    def __init__(self, updates: Updates, guest: Guest) -> None:
        self._updates, self._guest = updates, guest
        self._sent: Parts = {}
        self._sent_at = 0.0
        self._steps = 0
        self._jumps = -1, -1

    def news(self, more: Parts | None = None) -> Parts:
        """The parts that have changed, of ours and `more`, with `now` and `sent`; or nothing."""
        updates = self._updates
        scene = updates.scene()
        parts: Parts = {"now": updates.now(self._guest), "cues": updates.cues(), **(more or {})}
        if self._guest.remote:
            parts["scene"] = {"name": scene["name"]}
        else:
            panels, presses = updates.panels(), updates.classroom.lesson.presses[-MOST_MARKS:]
            parts |= {"scene": scene, "brain": panels["brain"], "chart": panels["chart"]}
            parts["marks"] = [(press.time, press.value) for press in presses]
        news = {name: part for name, part in parts.items() if self._sent.get(name) != part}
        news |= {} if self._guest.remote else self._motion()
        if not news and time.monotonic() < self._sent_at + PULSE:
            return {}
        self._sent, self._sent_at = parts, time.monotonic()
        return news | {"now": parts["now"], "sent": self._sent_at}

    def _motion(self) -> Parts:
        classroom, lesson = self._updates.classroom, self._updates.classroom.lesson
        jumps = classroom.cuts, len(lesson.placements)
        jumped = jumps != self._jumps
        if not jumped and self._steps == lesson.steps:
            return {}
        oldest = lesson.steps - math.ceil(TRAIL / lesson.step_time)
        first = max(0 if jumped else self._steps, oldest, *lesson.placements[-1:])
        self._steps, self._jumps = lesson.steps, jumps
        if first == lesson.steps:
            rows = np.array([[lesson.time, *lesson.signals.values()]])
        else:
            times = np.arange(first + 1, lesson.steps + 1) * lesson.step_time
            rows = np.vstack([times, lesson.trace.table[:, first:]]).T
        activity = {name: round(value, 2) for name, value in lesson.activity.items()}
        samples = np.nan_to_num(rows).round(4).tolist()
        return {"samples": samples, "jumped": jumped, "activity": activity}


def _diagram(brain: Brain, trick: str | None) -> Parts:
    """In a routine, that of the trick which it has come to: all of them would not fit."""
    if not (trick and isinstance(brain, Tricks)):
        return brain.diagram().model_dump()
    diagram = brain.tricks[trick].brain.diagram()
    caption = f"The trick “{trick}”. In a routine, only its senses light up. {diagram.caption}"
    return diagram.model_dump() | {"caption": caption}


def _outcome(classroom: Classroom, by_rules: bool) -> Parts | None:
    """The last time that a run ended, or that a goal of the rules was reached."""
    lesson = classroom.lesson
    trace, task = lesson.trace, lesson.task
    happened = trace["ended"] + trace["reached"] if by_rules else trace["ended"]
    if lesson.real or not happened[classroom.scored_from :].any():
        return None
    step = np.flatnonzero(happened)[-1]
    words = "Arrived" if trace["reached"][step] else list(task.rules)[int(trace["rule"][step])]
    return {
        "words": words,
        "reward": float(trace["reward"][step]) if by_rules else None,
        "time": float(step + 1) * lesson.step_time,
        "ended": bool(trace["ended"][step]),
    }


def _chart(lesson: Lesson, by_rules: bool) -> Parts:
    if by_rules:
        times = np.arange(lesson.steps) * lesson.step_time
        values = np.nan_to_num(lesson.trace["reward"])
    else:
        times = np.array([press.time for press in lesson.presses])
        values = np.array([press.value for press in lesson.presses], np.float32)
    seconds = FIRST_BAR_SECONDS
    while seconds * BARS <= lesson.time:
        seconds *= 2
    bars = (times // seconds).astype(int)
    good, bad = (np.bincount(bars, part.clip(0), BARS) for part in (values, -values))
    recent = values[times > lesson.time - LATELY]
    total = float(np.abs(recent).sum())
    return {
        "seconds": seconds,
        "good": good.round(2).tolist(),
        "bad": bad.round(2).tolist(),
        "lately": round(100 * float(recent.clip(0).sum()) / total) if total else None,
    }
