"""How well a brain does a trick by itself, from starts that no lesson has seen.

A brain's *share* is the part of the second half of a minute in which it does the trick, over all
the starts. It *passes* with a share of 70%. Its *score* is its share over that of a reference
brain, which `cma` trained on the true goal with no trainer and no live learner.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from goodbot.brains import Brain, load_brain
from goodbot.sim.scoring import record
from goodbot.studies.lesson_cases import room_task
from goodbot.teaching.room import Signals
from goodbot.teaching.tricks import SIGNALS, Trick, make_trick
from goodbot.training import train

PASS = 0.7
STARTS = 64
SECONDS = 60.0
REFERENCES = Path(__file__).with_name("reference_brains")
"""`benchmarks/reference_brains.py` trains them."""


def share(trick: Trick, brain: Brain) -> float:
    """The part of the second half of a minute in which a brain does a trick."""
    task = trick.room.task
    steps = round(SECONDS / task.robot.step_time)
    names = [*SIGNALS, *(name for pose in task.roster.pose_signals()[1:] for name in pose)]
    trace = record(task, brain, STARTS, steps, signals=names, fresh=True)
    return float(trick.done({name: trace[name][:, steps // 2 :] for name in names}).mean())


def completions(tricks: Sequence[Trick], brain: Brain) -> float:
    """The part of the starts from which a brain does these tricks in turn, a minute for each."""
    task = tricks[0].room.task
    steps = round(len(tricks) * SECONDS / task.robot.step_time)
    trace = record(task, brain, STARTS, steps, signals=SIGNALS, fresh=True)
    return float(completed(tricks, trace).mean())


def completed(tricks: Sequence[Trick], trace: Signals) -> NDArray[np.bool_]:
    """For each episode of a trace, whether these tricks are done in turn.

    A trick counts once it has been done for a whole second, after the one before it has counted.
    """
    second, (starts, steps) = round(1 / tricks[0].room.task.robot.step_time), trace["x"].shape
    free_from = np.zeros(starts, int)
    for trick in tricks:
        held = sliding_window_view(trick.done(trace), second, axis=1).all(axis=2)
        held &= np.arange(held.shape[1]) >= free_from[:, None]
        free_from = np.where(held.any(axis=1), held.argmax(axis=1) + second, steps + 1)
    return free_from <= steps


@cache
def reference_share(trick: str, room: str) -> float:
    """The share that scores 1."""
    return share(make_trick(trick, room_task(room)), load_brain(reference_file(trick, room)))


def reference_file(trick: str, room: str) -> Path:
    """Where the reference brain for a trick in a room is kept."""
    return REFERENCES / f"{trick}.{room}.json"


def train_reference(
    trick: str, room: str, *, generations: int, seed: int = 0, start: Brain | None = None
) -> Brain:
    """Train a brain on the true goal, with a little reward for nearly doing the trick."""
    task = room_task(room)
    goal = make_trick(trick, task, leniency=-0.5)

    def reward(signals: Signals) -> Any:
        pose = {name: signals[name] for name in SIGNALS}
        distance, speed = goal.distance(pose), pose["progress"] / task.robot.step_time
        nearly = sum(goal.idea.motion.seen(speed, pose["turn"], each) for each in (0.15, 0.3, 0.6))
        return goal.done(pose) + 0.15 * nearly * (distance <= 0) - 0.2 * np.maximum(distance, 0)

    settings = {
        "brain.kind": "elman",
        "brain.inputs": list(task.robot.sensors),
        "episode.starts": 12,
        "episode.steps": round(0.75 * SECONDS / task.robot.step_time),
        "generations": generations,
        "validation_starts": 64,
    }
    return train(task, "cma", seed, settings=settings, reward=reward, start=start, threads=1).brain
