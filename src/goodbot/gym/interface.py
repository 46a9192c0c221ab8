"""What the single and the vector environment share: spaces, actions, rewards and options."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from goodbot.analysis.sparring import against, without_self_play
from goodbot.brains import Brain, Feedforward, blank_brain
from goodbot.errors import InputError, unknown
from goodbot.judges.python import Reward, Signals, call_reward
from goodbot.sim.drivers import idle_drivers
from goodbot.sim.robots import Robots, task_signals
from goodbot.tasks import Task, load_task
from goodbot.tasks.formulas import signals_in

POSE = ("x", "y", "heading")

Observation = NDArray[np.float32]
Values = NDArray[np.float32]
"""(signals, robots): the observation, the info, any that a reward reads, `reward` and `ended`."""


class Interface:
    """A task's spaces, and what its observations, actions and rewards are in the simulator."""

    def __init__(self, task: Task, info: Sequence[str], reward: Reward | None) -> None:
        if not (reward is None or callable(reward)):
            raise InputError(f"reward: expected a function of the signals, not {reward!r:.60}")
        self.task = task
        decoding = blank_brain(task).decoding(task.robot)
        outputs = task.robot.outputs(decoding)
        self.info, self.reward = [info] if isinstance(info, str) else list(info), reward
        for formula in [*task.own_formulas.values(), *task.judging_formulas, *self.info]:
            for name in set(signals_in(formula)) & set(outputs):
                raise InputError(
                    f"{task.name}: {formula!r} reads the brain's output {name!r}, which an agent"
                    f" does not have; use {' or '.join(task.robot.drive.motors)} there"
                )
        plan = task.brain.model_copy(update={"decoding": decoding})
        # It never thinks. It gives the inputs' scaling, and is as small as a brain can be.
        self.brain = Feedforward.zeroed(task.in_same_world({"brain": plan}), sizes=[])
        self.observed = [
            f"({name} - {offset!r}) * {scale!r}"
            for name, (offset, scale) in zip(self.brain.inputs, self.brain.scaling, strict=True)
        ]
        readable = task_signals(task, self.brain) if reward else []
        self.signals = [*self.observed, *self.info, *readable, "reward", "ended"]
        self._readable = {name: self.signals.index(name) for name in readable}
        low, high = np.array([self._bounds(name) for name in self.brain.inputs], np.float32).T
        self.observation_space = spaces.Box(low, high)
        self.motors = None
        self.action_space: spaces.Space[Any] = spaces.Box(-1, 1, (2,))
        if decoding != "continuous":
            still = [(0, 0)] if decoding == "switches" else []
            self.motors = np.array([*task.robot.action_motors.values(), *still], np.float32)
            self.action_space = spaces.Discrete(len(self.motors))

    def _bounds(self, name: str) -> tuple[float, float]:
        if name == "goal":
            values = [goal.value for goal in self.task.goals.values()]
            return min([0, *values]), max([1, *values])
        # A hair of room, for rounding in the scaling.
        return (-1e-5, 1 + 1e-5) if self.task.span(name) else (-3e38, 3e38)

    def step(self, robots: Robots, motors: NDArray[np.float32], restart: bool = False) -> Values:
        """Take a step. The observation is of the next goal, and all else of the step's own."""
        if not (self.info or self.reward):
            return robots.act(motors, restart=restart, observe=True)
        values, observed = robots.act(motors, restart=restart), len(self.observed)
        if self.reward:
            signals = Signals(
                self.task, list(self._readable), lambda name: values[self._readable[name]]
            )
            values[-2] = call_reward(self.reward, signals, values.shape[1:])
        values[:observed] = robots.observe()[:observed]
        return values

    def split(self, values: Values) -> tuple[Observation, dict[str, Any]]:
        """The observation and the info."""
        count = len(self.observed)
        info = dict(zip(self.info, values[count:], strict=False)) if self.info else {}
        return values[:count].T, info

    def to_motors(self, actions: Any, shape: tuple[int, ...]) -> NDArray[np.float32]:
        """Actions of the given shape as (*shape, 2). Motor settings are clipped."""
        given = np.asarray(actions)
        if self.motors is None:
            is_numbers = given.dtype.kind in "biuf"
            if is_numbers and given.shape == (*shape, 2) and not np.isnan(given).any():
                return np.minimum(np.maximum(given, -1), 1)
        elif given.shape == shape and given.dtype.kind in "iu":
            low, high = (given.min(), given.max()) if shape else (actions, actions)
            if low >= 0 and high < len(self.motors):
                return self.motors.take(given, axis=0)
        raise InputError(
            f"action: expected {shape or 'one'} of {self.action_space}, got {actions!r:.80}"
        )

    def checked_options(
        self, options: Mapping[str, Any] | None, count: int, *others: str
    ) -> dict[str, Any]:
        """The options of `reset`, with each of x, y and heading that is given as (count,)."""
        checked, known = dict(options or {}), ["pose", *POSE, "arena", *others]
        for key in checked.keys() - set(known):
            raise InputError(f"options: {unknown('option', key, known)}")
        if checked.get("arena", 0) not in range(arenas := len(self.task.arenas)):
            raise InputError(f"options: arena: expected a whole number from 0 to {arenas - 1}")
        if "pose" in checked:
            if not checked.keys().isdisjoint(POSE):
                raise InputError("options: give pose, or x, y and heading, not both")
            checked |= zip(POSE, option_numbers(checked, "pose", (count, 3)).T, strict=True)
        return checked | {
            key: option_numbers(checked, key, (count,)) for key in POSE if key in checked
        }


def task_of(task: Task | str | Path, condition: str | None) -> Task:
    """The task that an environment is asked for."""
    if isinstance(task, Task) and condition:
        raise InputError("condition: give it to load_task, or give the task by name or path")
    return task if isinstance(task, Task) else load_task(task, condition)


def with_opponent(task: Task, opponent: Brain | str | Path | None) -> Task:
    """The task for one agent. It has no brain to play against, so by default a script stands in."""
    return without_self_play(task)[0] if opponent is None else against(task, opponent)


def check_render_mode(mode: str | None) -> None:
    """Refuse any way of rendering but the one that there is."""
    if mode not in (None, "rgb_array"):
        raise InputError(unknown("render_mode", mode, ["rgb_array"]))


def picture_of(robots: Robots) -> NDArray[np.uint8]:
    """The first robot's arena from above, as (rows, columns, 3) bytes."""
    from goodbot.reports.frames import render_frame
    from goodbot.reports.robot import beams

    task, poses = robots.task, robots.body_poses[0]
    # An environment computes only the sensors that its agent reads, so a stand-in reads the beams.
    idle = idle_drivers(task)
    stand_in = Robots(task, robots.brain, signals=list(beams(task.robot)), drivers=idle)
    stand_in.arena = robots.arena
    stand_in.reset()
    stand_in.place_bodies(dict(zip(task.roster.labels, poses, strict=True)))
    reaches = {name: stand_in[name].item() for name in stand_in.signals}
    return render_frame(task.layouts[robots.arena], task.roster, poses, reaches)


def option_numbers(
    options: Mapping[str, Any], key: str, shape: tuple[int, ...]
) -> NDArray[np.float64]:
    """An option for all environments or for each, as an array for each."""
    try:
        numbers = np.asarray_chkfinite(options[key], float)
        if numbers.shape in (shape, shape[1:]):
            return np.broadcast_to(numbers, shape)
    except (ValueError, TypeError):
        pass
    what = "(x, y, heading)" if key == "pose" else "a number"
    raise InputError(f"options: {key}: expected {what}, or one for each environment")


def place(robots: Robots, options: Mapping[str, Any], share: slice, which: Any = True) -> None:
    """Move robots that have just been reset to the pose in `options`, if there is one."""
    if not options.keys().isdisjoint(POSE):
        drawn = zip(POSE, robots.poses.T, strict=True)
        x, y, heading = (options[key][share] if key in options else own for key, own in drawn)
        if not robots.place(x, y, heading, which):
            raise InputError("options: the robot does not fit at this pose; keep it clear of walls")
