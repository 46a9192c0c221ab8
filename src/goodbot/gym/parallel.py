"""A task with several robots as a PettingZoo parallel environment."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from goodbot.errors import InputError, unknown, warn
from goodbot.gym.interface import (
    POSE,
    Interface,
    Observation,
    Values,
    check_render_mode,
    picture_of,
    task_of,
)
from goodbot.sim.agents import Agents
from goodbot.sim.episodes import require_count
from goodbot.tasks import Task
from goodbot.tasks.evaluation import MAX_STEPS
from goodbot.tasks.roster import OWN


class RobotParallelEnv(ParallelEnv[str, Observation, Any]):
    """Every robot of a task is an agent, with its own observation and its own reward.

    `scripted` names those of the task's `others` that keep their script or saved brain instead.
    `info` names signals or formulas to return with each step, and `max_cycles` is the most steps
    in an episode; without, the task's.
    """

    metadata = {"name": "goodbot", "render_modes": ["rgb_array"], "is_parallelizable": True}

    def __init__(
        self,
        task: Task | str | Path,
        condition: str | None = None,
        scripted: Sequence[str] = (),
        info: Sequence[str] = (),
        max_cycles: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        check_render_mode(render_mode)
        self.task, self.render_mode = task_of(task, condition), render_mode
        self.max_cycles = self.task.episode.steps if max_cycles is None else max_cycles
        require_count("max_cycles", self.max_cycles, MAX_STEPS)
        self.metadata = {**self.metadata, "render_fps": 1 / self.task.robot.step_time}
        views = {name: self.task.seen_by(name) for name in _groups(self.task, scripted)}
        for name, view in views.items():
            if self.task.rules and not view.rules and self.task.others[name].rules is None:
                warn(
                    f"others.{name}: its reward is always 0, since the task's rules are for a robot"
                    f" with other sensors or motors; give it [others.{name}.rules]"
                )
        groups = {name: Interface(view, info, None) for name, view in views.items()}
        labels = self.task.roster.labels.items()
        self._interfaces = {label: groups[g.name] for label, g in labels if g.name in groups}
        self.possible_agents, self.agents = list(self._interfaces), list[str]()
        ends = accumulate((len(each.signals) for each in self._interfaces.values()), initial=0)
        self._spans = [slice(*pair) for pair in pairwise(ends)]
        signals = {name: interface.signals for name, interface in groups.items()}
        self._agents = Agents(self.task, groups[OWN].brain, signals)
        self.state_space = spaces.Box(-np.inf, np.inf, (3 * len(self.task.roster),))
        self._random: np.random.Generator | None = None
        self._steps, self._has_info = 0, bool(groups[OWN].info)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """What that robot's brain would read, scaled the same way."""
        return self._interface(agent).observation_space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Its two motors, or the number of one of its actions."""
        return self._interface(agent).action_space

    def _interface(self, agent: str) -> Interface:
        if agent not in self._interfaces:
            raise InputError(unknown("agent", agent, self._interfaces))
        return self._interfaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        """Begin an episode. The option `arena` picks one of several; PettingZoo has others pass."""
        for key in sorted({"pose", *POSE} & set(options or {})):
            raise InputError(f"options: {key}: here robots begin only as the task's `start` says")
        arena = {key: value for key, value in (options or {}).items() if key == "arena"}
        self._interfaces[self.possible_agents[0]].checked_options(arena, 1)
        world = self._agents.world
        if seed is not None or self._random is None:
            self._random = np.random.default_rng(seed)
            world.reseed(int(self._random.integers(1 << 62)))
        world.arena = int(arena.get("arena", self._random.integers(len(self.task.arenas))))
        world.reset()
        self.agents, self._steps = list(self.possible_agents), 0
        values = self._agents.observe()
        return self._split(values, values)

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Take one step. The rules of the task's own robot end the episode for all."""
        if not self.agents:
            raise InputError("step: no episode is going on; call reset first")
        if not isinstance(actions, Mapping) or actions.keys() != self._interfaces.keys():
            agents_named = ", ".join(self.agents)[:200]
            raise InputError(f"actions: expected one for each of {agents_named}, by name")
        motors = [each.to_motors(actions[agent], ()) for agent, each in self._interfaces.items()]
        # The info is of this step, and the observation of the next, whose goal may be another.
        values = self._agents.act(np.array(motors), observe=not self._has_info)
        following, agents = self._agents.observe() if self._has_info else values, self.agents
        self._steps += 1
        rewards = {
            a: values.item(span.stop - 2) for a, span in zip(agents, self._spans, strict=True)
        }
        has_ended, is_late = (
            values.item(self._spans[0].stop - 1) > 0,
            self._steps >= self.max_cycles,
        )
        if has_ended or is_late:
            self.agents = []
        observations, infos = self._split(following, values)
        ends = dict.fromkeys(agents, has_ended), dict.fromkeys(agents, is_late)
        return observations, rewards, *ends, infos

    def _split(self, observed: Values, told: Values) -> tuple[dict[str, Any], dict[str, Any]]:
        observations, infos = {}, {}
        for (agent, interface), span in zip(self._interfaces.items(), self._spans, strict=True):
            observations[agent], infos[agent] = interface.split(observed[span])
            if told is not observed:
                _, infos[agent] = interface.split(told[span])
        return observations, infos

    def state(self) -> NDArray[np.float32]:
        """The x, y and heading of every body, robots first."""
        return self._agents.world.body_poses.ravel()

    def render(self) -> Any:
        """The arena and its bodies from above, as (rows, columns, 3) bytes."""
        return picture_of(self._agents.world) if self.render_mode else None


def _groups(task: Task, scripted: Sequence[str]) -> list[str]:
    """The names of the groups whose robots are agents."""
    if "neighbor" not in task.roster.names:
        raise InputError(f"{task.name} has one robot; use it with Gymnasium, or add [others]")
    kept = [scripted] if isinstance(scripted, str) else list(scripted)
    able = [name for name, other in task.others.items() if other.script or other.brain]
    for name in sorted(set(kept) - set(able)):
        raise InputError(f"scripted: {unknown('robot with a script or a brain', name, able)}")
    return [group.name for group in task.roster.robots if group.name not in kept]
