"""The environment of many robots, which the simulator steps together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from goodbot.brains import Brain
from goodbot.errors import InputError, unknown
from goodbot.gym.interface import (
    Interface,
    Observation,
    Values,
    option_numbers,
    place,
    task_of,
    with_opponent,
)
from goodbot.judges.python import Reward
from goodbot.sim.episodes import require_count
from goodbot.sim.robots import AGE, Robots
from goodbot.tasks import Task
from goodbot.tasks.evaluation import MAX_STEPS

MAX_ENVIRONMENTS = 1 << 20


class RobotVectorEnv(VectorEnv[Observation, Any, Any]):
    """Many robots in the simulator's lanes. With several arenas, each gets an equal share of them.

    `autoreset_mode` is any of Gymnasium's three. The other arguments are those of `RobotEnv`.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}

    def __init__(
        self,
        task: Task | str | Path,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        condition: str | None = None,
        render_mode: None = None,
        info: Sequence[str] = (),
        reward: Reward | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        opponent: Brain | str | Path | None = None,
    ) -> None:
        if render_mode is not None:
            raise InputError('render_mode: to render, use vectorization_mode="sync"')
        require_count("num_envs", num_envs, MAX_ENVIRONMENTS)
        if max_episode_steps is not None:
            require_count("max_episode_steps", max_episode_steps, MAX_STEPS)
        modes = [mode.value for mode in AutoresetMode]
        if getattr(autoreset_mode, "value", autoreset_mode) not in modes:
            raise InputError(unknown("autoreset_mode", autoreset_mode, modes))
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        task = with_opponent(task_of(task, condition), opponent)
        self._interface = interface = Interface(task, info, reward)
        self.task, self.num_envs = interface.task, num_envs
        self._limit = limit = max_episode_steps or self.task.episode.steps
        self.single_observation_space = interface.observation_space
        self.single_action_space = interface.action_space
        self.observation_space = batch_space(interface.observation_space, num_envs)
        self.action_space = batch_space(interface.action_space, num_envs)
        shares = np.array_split(np.arange(num_envs), min(len(self.task.arenas), num_envs))
        signals = [*interface.signals[:-2], AGE, *interface.signals[-2:]]
        make = partial(Robots, self.task, interface.brain, signals=signals, episode_steps=limit)
        self._shares = [(make(len(share)), slice(share[0], share[-1] + 1)) for share in shares]
        self._values = np.zeros((len(signals), num_envs), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode in every environment, or in those of the option `reset_mask`.

        The option `same_starts` gives all of them the same episodes until the next such call. The
        others are those of `RobotEnv.reset`, each for all environments or for each.
        """
        count = self.num_envs
        options = self._interface.checked_options(options, count, "same_starts", "reset_mask")
        if "reset_mask" in options:
            if seed is not None or not options.keys().isdisjoint(["arena", "same_starts"]):
                raise InputError("reset_mask: it cannot go with a seed, arena or same_starts")
            mask = option_numbers(options, "reset_mask", (count,)) != 0
            return self._split(self._restart(self._values, mask, options))
        super().reset(seed=seed)
        same, first = bool(options.get("same_starts")), int(self.np_random.integers(1 << 62))
        for index, (robots, share) in enumerate(self._shares):
            nth = 0 if same else index
            robots.arena = int(options.get("arena", first % len(self.task.arenas) if same else nth))
            robots.reseed(first + nth, same_starts=same)
            robots.reset()
            place(robots, options, share)
        self._values = _joined([robots.observe() for robots, _ in self._shares])
        return self._split(self._values)

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        """Take one step in every environment."""
        interface, restart = self._interface, self.autoreset_mode is AutoresetMode.NEXT_STEP
        motors = interface.to_motors(actions, (self.num_envs,))
        parts = [interface.step(robots, motors[share], restart) for robots, share in self._shares]
        values = self._values = _joined(parts)
        age, rewards, ended = values[-3:]
        if interface.reward:
            rewards[age == 0] = 0
        terminated, truncated = ended > 0, age >= self._limit
        observations, infos = self._split(values)
        at_once = self.autoreset_mode is AutoresetMode.SAME_STEP
        if at_once and (over := terminated | truncated).any():
            last = np.full(self.num_envs, None)
            for index in np.flatnonzero(over):
                last[index] = observations[index]
            final = infos | {f"_{name}": over for name in interface.info}
            observations, infos = self._split(self._restart(values, over, {}))
            infos |= {"final_obs": last, "_final_obs": over}
            infos |= {"final_info": final, "_final_info": over}
        return observations, rewards, terminated, truncated, infos

    def _restart(self, values: Values, mask: NDArray[np.bool_], options: Any) -> Values:
        """Begin the next episode of some robots. The others keep their `values`."""
        parts = []
        for robots, share in self._shares:
            robots.reset(mask[share])
            place(robots, options, share, mask[share])
            parts.append(robots.observe(mask[share]))
        self._values = np.where(mask, _joined(parts), values)
        return self._values

    def _split(self, values: Values) -> tuple[Observation, dict[str, Any]]:
        observations, infos = self._interface.split(values)
        # Gymnasium wants a mask beside each entry, of the environments that have it.
        return observations, infos | {f"_{name}": np.ones(self.num_envs, bool) for name in infos}


def _joined(parts: list[Values]) -> Values:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
