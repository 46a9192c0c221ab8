"""What a robot did in its episodes: how far it went, and how each one ended."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.analysis.traces import from_start
from goodbot.brains import Brain
from goodbot.sim.scoring import record
from goodbot.sim.trace import Trace
from goodbot.tasks import Task
from goodbot.tasks.robot import Robot

MOST_EPISODES, MOST_STEPS = 200, 2_000_000
"""Of an evaluation's episodes, this many are recorded, with this many steps in all."""

UNDER_WAY = "still under way"
IDLE = ("circling", "rocking", "standing still")
"""The endings of a robot that is getting nowhere when its time is up."""
_REACHED, _ENDED_BY = "reached ", "ended by "


class Travels(NamedTuple):
    """Means over episodes. `Evaluation` describes the fields."""

    distance: float
    farthest: float
    endings: dict[str, float]
    idle_percent: float


def travels(task: Task, brain: Brain, starts: int, seed: int) -> Travels:
    """Watch a brain's episodes from fresh starts."""
    most = max(min(MOST_EPISODES, MOST_STEPS // task.episode.steps), len(task.arenas))
    signals = ["x", "y", "heading", "ended", "rule", "reached", "goal"]
    if has_course(task):
        signals.append("course_progress")
    trace = record(task, brain, min(starts, most), seed=seed, signals=signals, fresh=True)
    x, y, heading = (from_start(trace, name).astype(np.float64) for name in signals[:3])
    places, turns = x + 1j * y, (np.diff(heading) + 180) % 360 - 180
    strides, late = abs(np.diff(places)), slice(task.episode.steps // 2, None)
    # To go round in circles is no fault where that reaches goals, or follows the course.
    makes_headway, driven = trace["reached"][:, late].any(axis=1), strides[:, late].sum(axis=1)
    if has_course(task):
        along = trace["course_progress"][:, late].sum(axis=1)
        makes_headway |= along > np.maximum(driven / 2, task.robot.body.outer_radius)
    motions = _motions(task.robot, places[:, late], turns[:, late], driven)
    counts = Counter(
        cause_of_end(task, trace, episode) or motion
        for episode, motion in enumerate(np.where(makes_headway, UNDER_WAY, motions).tolist())
    )
    return Travels(
        distance=float(strides.sum(axis=1).mean()),
        farthest=float(abs(places - places[:, :1]).max(axis=1).mean()),
        endings={words: 100 * count / len(places) for words, count in counts.most_common()},
        idle_percent=100 * sum(counts[words] for words in IDLE) / len(places),
    )


def has_course(task: Task) -> bool:
    """Whether there is a line to follow in every arena."""
    return task.has_course and all(arena.has_course for arena in task.arenas)


def cause_of_end(task: Task, trace: Trace, episode: int) -> str | None:
    """The goal or the rule that ended an episode before its time was up."""
    if not trace["ended"][episode, -1]:
        return None
    last = {name: trace[name][episode, trace["ended"][episode].argmax()] for name in trace}
    for name, goal in task.goals.items():
        if goal.then == "end" and last["reached"] and last["goal"] == np.float32(goal.value):
            return _REACHED + name
    return _ENDED_BY + list(task.rules)[int(last["rule"])]


def ending_in_words(ending: str) -> str:
    """A key of `endings` for a reader. A goal or a rule can have any name, such as "won"."""
    for words, kind in ((_REACHED, "goal"), (_ENDED_BY, "rule")):
        if ending.startswith(words):
            return f'{words}the {kind} "{ending.removeprefix(words)}"'
    return ending


def _motions(
    robot: Robot, places: NDArray[Any], turns: NDArray[Any], driven: NDArray[Any]
) -> NDArray[np.str_]:
    """A word for each path, from its places as x + iy, its turn in each step, and its length."""
    extent = 2 * abs(places - places.mean(axis=1, keepdims=True)).max(axis=1)
    is_confined = extent < 4 * robot.body.outer_radius
    turns_steadily = abs(turns.mean(axis=1)) > 2 * turns.std(axis=1)
    turned = abs(turns.sum(axis=1))
    # This is half of an episode, so a steady half turn is part of a whole one.
    circles = (turns_steadily & (turned >= 180)) | (is_confined & (turned >= 360))
    stands = driven < 0.02 * robot.top_speed * robot.step_time * turns.shape[1]
    rocks = is_confined & (driven > 3 * extent)
    return np.select([circles, stands, rocks], ["circling", "standing still", "rocking"], UNDER_WAY)
