"""The environment of one robot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium

from goodbot.brains import Brain
from goodbot.gym.interface import (
    Interface,
    Observation,
    check_render_mode,
    picture_of,
    place,
    task_of,
    with_opponent,
)
from goodbot.judges.python import Reward
from goodbot.sim.robots import Robots
from goodbot.tasks import Task


class RobotEnv(gymnasium.Env[Observation, Any]):
    """One robot. As usual, `gymnasium.make` adds the step limit.

    `info` names signals or formulas to return with each step. `reward` is a function of the
    signals that takes the place of the task's rules. `opponent` is the name of one of the task's
    scripts, or a brain or its path; without, the first script takes the place of self-play.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}

    def __init__(
        self,
        task: Task | str | Path,
        condition: str | None = None,
        render_mode: str | None = None,
        info: Sequence[str] = (),
        reward: Reward | None = None,
        opponent: Brain | str | Path | None = None,
    ) -> None:
        check_render_mode(render_mode)
        task = with_opponent(task_of(task, condition), opponent)
        self._interface = interface = Interface(task, info, reward)
        self.task, self.render_mode = interface.task, render_mode
        self.observation_space = interface.observation_space
        self.action_space = interface.action_space
        self.metadata = {**self.metadata, "render_fps": 1 / self.task.robot.step_time}
        self._robots = Robots(self.task, interface.brain, signals=interface.signals)
        self._seeded = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode. The options are `pose`, or any of `x`, `y` and `heading`; `arena`."""
        options = self._interface.checked_options(options, 1) if options else {}
        super().reset(seed=seed)
        robots, arenas = self._robots, len(self.task.arenas)
        if seed is not None or not self._seeded:
            robots.reseed(int(self.np_random.integers(1 << 62)))
            self._seeded = True
        if arenas > 1:
            robots.arena = int(options.get("arena", self.np_random.integers(arenas)))
        robots.reset()
        place(robots, options, slice(None))
        return self._interface.split(robots.observe()[:, 0].copy())

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take one step of the robot's `step_time`."""
        interface = self._interface
        values = interface.step(self._robots, interface.to_motors(action, ()))[:, 0].copy()
        observation, info = interface.split(values)
        return observation, values.item(-2), values.item(-1) > 0, False, info

    def render(self) -> Any:
        """The arena and the robot from above, as (rows, columns, 3) bytes."""
        return picture_of(self._robots) if self.render_mode else None
