"""Recorded signals as whole arrays, which begin before the first step."""

import numpy as np
from numpy.typing import NDArray

from goodbot.sim.trace import Trace
from goodbot.tasks import Task


def from_start(trace: Trace, name: str) -> NDArray[np.float32]:
    """(episodes, steps + 1): a signal before the first step, and then after each."""
    return np.column_stack([trace.start[name], trace[name]])


def pose_names(task: Task) -> list[str]:
    """What a trace must hold for `body_poses`."""
    return [name for names in task.roster.pose_signals() for name in names]


def body_poses(task: Task, trace: Trace, episodes: int | slice) -> NDArray[np.float64]:
    """(..., steps + 1, bodies, 3): each body's x, y and heading, in one episode or in several."""
    values = np.stack([from_start(trace, name)[episodes] for name in pose_names(task)], axis=-1)
    return values.reshape(*values.shape[:-1], -1, 3).astype(np.float64)
