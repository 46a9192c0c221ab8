"""What the class's contests have in common: who enters, and the recording that a page replays."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from goodbot.analysis.traces import from_start
from goodbot.files import replacing
from goodbot.sim.trace import Trace
from goodbot.tasks import Task
from goodbot.web.scene import describe_arena, floor_picture, view_of

CONTESTS = {"line": "race", "sumo": "tournament"}
"""What the brains of each job compete in."""
POSE_PERIOD = 0.05
"""Seconds between two poses of a replay, at the least."""

Data = dict[str, Any]


class Entrant(NamedTuple):
    """A student's brain in a contest."""

    name: str
    robot: str | Path
    """A preset, or the file of a kit."""
    folder: Path


def describe_place(task: Task, floor: Path) -> Data:
    """Where a contest is held. The picture of its floor is written to `floor`."""
    with replacing(floor) as file:
        file.write(floor_picture(task.layouts[0]))
    return {"arena": describe_arena(task.layouts[0], view_of(task))}


def describe_motion(task: Task, trace: Trace, steps: int, body: int = 0) -> Data:
    """One of a task's bodies, and its poses in a recording's first steps, thinned out."""
    group, names = list(task.roster.labels.values())[body], task.roster.pose_signals()[body]
    poses = np.column_stack([from_start(trace, name)[0, : steps + 1] for name in names])
    stride = math.ceil(POSE_PERIOD / task.robot.step_time)
    return {
        "body": group.body and group.body.model_dump(),
        "period": stride * task.robot.step_time,
        "poses": np.vstack([poses[::stride], poses[-1:]]).astype(float).round(3).tolist(),
    }
