"""Yes-or-no questions about the place and the motion, for when presses leave them in doubt."""

from typing import Any

import numpy as np

from goodbot.learners.live import Question
from goodbot.learners.rehearsal.catalog import ANYWHERE
from goodbot.learners.rehearsal.goals import Goals
from goodbot.learners.rehearsal.landmarks import Floats
from goodbot.learners.rehearsal.motions import ANYHOW
from goodbot.learners.rehearsal.places import ramp

POINTS = 16
MISTAKES = 0.1
"""The share of answers that are wrong, or are to a question understood otherwise."""


def best_question(goals: Goals, chances: Floats, asked: set[str]) -> Question | None:
    """The new question about a likely goal whose answer is most in doubt, if any is."""
    questions = {}
    for goal in np.argsort(-chances)[:4]:
        place, motion = goals.places.all[goals.place[goal]], goals.motion[goal]
        if goals.place[goal] != ANYWHERE and not (place.stance or place.signal or place.words):
            inside = goals.places.grid.points[((place.depth > 0) & goals.places.free).ravel()]
            if len(inside):
                points = inside[np.linspace(0, len(inside) - 1, POINTS + 2).astype(int)[1:-1]]
                about = {"asks": "place", "points": points.astype(float).round(3).tolist()}
                questions[f"Should I be {place.where}?"] = about
        if motion != ANYHOW:
            about = {"asks": "motion", **goals.motions.examples[motion]}
            questions[f"Should I {goals.motions.all[motion].verb}?"] = about
    doubts = {
        words: abs(chances @ chance_of_yes(goals, about) / chances.sum() - 0.5)
        for words, about in questions.items()
        if words not in asked
    }
    words = min(doubts, key=doubts.__getitem__, default=None)
    return Question(words, questions[words]) if words and doubts[words] < 0.25 else None


def chance_of_yes(goals: Goals, about: Any) -> Floats:
    """Under each goal. It is a half for a question that means nothing here."""
    match about:
        case {"asks": "place", "points": points}:
            x, y = np.array(points, np.float32).T
            inside = ramp(goals.places.depth({"x": x, "y": y}, goals.place), -1.5, 0.5)
            agrees = ramp(inside.mean(axis=0), 0.2, 0.8)
        case {"asks": "motion", "speed": speed, "turn": turn}:
            agrees = goals.motions.made_by(speed, turn)[goals.motion]
        case _:
            agrees = np.full(len(goals), 0.5, np.float32)
    return MISTAKES + (1 - 2 * MISTAKES) * agrees
