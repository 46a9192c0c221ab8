"""Whether a task's evaluation starts are new to a brain."""

import numpy as np

from goodbot.analysis.traces import pose_names
from goodbot.brains import Brain
from goodbot.sim.scoring import record
from goodbot.tasks import Task


def describe_starts(task: Task, brain: Brain) -> str:
    """Where a brain is evaluated, in words that can end a sentence."""
    if task.evaluation.arena and task.evaluation.arena not in task.arenas:
        return "in an arena that training never saw"
    arenas, pose = len(task.arenas), pose_names(task)
    start = record(task, brain, 8 * arenas, 1, signals=pose, fresh=True).start
    if any(np.ptp(start[name].reshape(-1, arenas), axis=0).any() for name in pose):
        return "on starts that training never saw"
    return "from a fixed start, which training also used"
