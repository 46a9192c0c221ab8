"""Every task as a Gymnasium environment, single and vector. Importing this registers them.

An observation is what the task's brain would read, scaled the same way. Reflexes, goals and rules
work as they do in training; the agent takes only the brain's place.
"""

import re
from pathlib import Path

import gymnasium

from goodbot.errors import InputError
from goodbot.gym.interface import task_of
from goodbot.gym.single import RobotEnv
from goodbot.gym.vector import RobotVectorEnv
from goodbot.tasks import Task, built_in

__all__ = ["RobotEnv", "RobotVectorEnv", "register"]


def register(task: Task | str | Path, name: str | None = None, condition: str | None = None) -> str:
    """Register a task, a built-in name or a TOML file. Returns its id, as "goodbot/carbot-v0"."""
    steps = task_of(task, condition).episode.steps
    if isinstance(task, Task):
        if not name and task.name in built_in():
            raise InputError(f"name: {task.name} is that of a built-in task; give another as name=")
        stem = task.name
    else:
        stem, task = Path(task).stem, task if task in built_in() else str(Path(task).resolve())
    name = name or "-".join(filter(None, [stem, condition]))
    identifier = "goodbot/" + re.sub(r"[^\w.-]+", "-", name) + "-v0"
    gymnasium.register(
        identifier,
        entry_point="goodbot.gym:RobotEnv",
        vector_entry_point="goodbot.gym:RobotVectorEnv",
        max_episode_steps=steps,
        kwargs={"task": task, "condition": condition},
    )
    return identifier


for _name in built_in():
    register(_name)
