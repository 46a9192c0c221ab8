"""Whether a task's evaluation starts are new to a brain."""

import numpy as np

from goodbot.analysis.evaluation import evaluation_task
from goodbot.analysis.traces import pose_names
from goodbot.brains import Brain
from goodbot.sim.scoring import record
from goodbot.tasks import Task


def describe_starts(task: Task, brain: Brain) -> str:
    """Where a brain is evaluated, in words that can end a sentence."""
    if task.evaluation.arena and task.evaluation.arena not in task.arenas:
        if task.evaluation.arena.generated_maze:
            return _describe_mazes(task)
        return "in an arena that training never saw"
    arenas, pose = len(task.arenas), pose_names(task)
    start = record(task, brain, 8 * arenas, 1, signals=pose, fresh=True).start
    if any(np.ptp(start[name].reshape(-1, arenas), axis=0).any() for name in pose):
        return "on starts that training never saw"
    return "from a fixed start, which training also used"


def _describe_mazes(task: Task) -> str:
    # Few cells allow few mazes, so another seed can give the same one.
    known = {layout.segments.tobytes() for layout in task.layouts}
    seen = [layout.segments.tobytes() in known for layout in evaluation_task(task).layouts]
    mazes = f"{len(seen)} mazes" if len(seen) > 1 else "a maze"
    if any(seen):
        return f"in {mazes}, of which training also used {sum(seen)}"
    return f"in {mazes} that training never saw"
