"""A reward written as a plain NumPy function: `reward(signals) -> array`, element by element."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.brains import Brain
from goodbot.errors import InputError, unknown
from goodbot.plugins import describe_error
from goodbot.sim.episodes import Episodes, Slice
from goodbot.sim.lowering.task import all_signals
from goodbot.sim.player import Played
from goodbot.sim.robots import Judge
from goodbot.tasks import Task

Reward = Callable[[Mapping[str, NDArray[np.float32]]], ArrayLike]


class _NotRecorded(BaseException):
    """Passes through the user's function, past any `except Exception` in it."""


class Signals(Mapping[str, NDArray[np.float32]]):
    """What a reward function is given. Each signal is fetched when it is asked for."""

    def __init__(
        self, task: Task, names: Sequence[str], fetch: Callable[[str], NDArray[np.float32]]
    ) -> None:
        self.task, self._names, self._fetch = task, names, fetch

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self._names:
            if not self.task.roster.is_recorded(name):
                raise KeyError(
                    f"{name} is worked out only if the task reads it; add a line such as"
                    f" mine = '{name}' under [signals], and read 'mine'"
                )
            raise KeyError(unknown("signal", name, self._names))
        values = self._fetch(name).view()
        values.flags.writeable = False
        return values

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def call_reward(reward: Reward, signals: Mapping[str, Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """The function's result, checked to be one finite number for each step."""
    name = getattr(reward, "__name__", type(reward).__name__)
    try:
        values = np.asarray(reward(signals), np.float32)
    except Exception as error:
        hint = ""
        if "truth value" in str(error):
            hint = " Signals are arrays: use np.where for 'if', and & and | for 'and' and 'or'."
        file = getattr(getattr(inspect.unwrap(reward), "__code__", None), "co_filename", None)
        raise InputError(f"reward {name!r} {describe_error(error, file)}{hint}") from error
    if values.shape != shape:
        raise InputError(
            f"reward {name!r} returned shape {values.shape} for signals of shape {shape};"
            " it must give one number for each element"
        )
    if not np.isfinite(values).all():
        raise InputError(f"reward {name!r} returned NaN or infinity")
    return values


def as_judge(task: Task, reward: Reward) -> Judge:
    """A reward as a function of recorded signals, which it may read but not change."""

    def judge(signals: Mapping[str, Any]) -> Any:
        read_only = Signals(task, list(signals), signals.__getitem__)
        return call_reward(reward, read_only, signals["reward"].shape)

    return judge


def _require_elementwise(reward: Reward, signals: Signals, values: NDArray[Any]) -> None:
    """A mean, a shift or noise would make a score depend on what else is in the batch."""
    count = max(values.size // 3, 1)
    some = np.random.default_rng(0).integers(values.size // 2 + 1, size=count) % values.size
    fewer = Signals(
        signals.task, list(signals), lambda name: signals[name].ravel()[some].reshape(-1, 1, 1)
    )
    again = call_reward(reward, fewer, (count, 1, 1)).ravel()
    if not np.allclose(again, values.ravel()[some], rtol=1e-3, atol=1e-4):
        raise InputError(
            f"reward {getattr(reward, '__name__', 'reward')!r} must judge each element by itself,"
            " with no mean, difference, running sum or randomness: the arrays mix robots and"
            " steps. For something over time, add a signal with change() to the task"
        )


class JudgedEpisodes:
    """Like `Episodes`, with a Python reward in the place of the rules.

    It records only the signals that the function turns out to read.
    """

    def __init__(
        self, task: Task, brain: Brain, reward: Reward, finals: Sequence[str] = (), **options: Any
    ) -> None:
        self.task, self.reward, self.known = task, reward, all_signals(task, brain)
        self._build = lambda: Episodes(task, brain, (), finals, self._traced, **options)
        self._traced: list[str] = ["alive"] if task.can_end else []
        self._episodes, self._measures = self._build(), 1 + len(finals)
        self._checked = False

    def run(
        self, genomes: ArrayLike, starts: int, steps: int, seed: int | NDArray[np.uint32]
    ) -> NDArray[np.float32]:
        """(genomes, starts, measures): the summed reward, then the finals."""
        genomes = self._episodes.checked(genomes, starts, steps)
        results = np.empty((len(genomes), starts, self._measures), np.float32)

        def judge(part: Slice, played: Played) -> None:
            def fetch(name: str) -> NDArray[np.float32]:
                if name not in traced:
                    raise _NotRecorded(name)
                return played.trace[traced.index(name), 1:]

            shape = (steps, *played.trace.shape[2:])
            signals = Signals(self.task, self.known, fetch)
            rewards = call_reward(self.reward, signals, shape)
            if not self._checked:
                _require_elementwise(self.reward, signals, rewards)
                self._checked = True
            if self.task.can_end:
                rewards = rewards * fetch("alive")
            results[(*part, 0)] = played.by_episode(rewards.sum(axis=0, dtype=np.float64))
            results[(*part, slice(1, None))] = played.results

        while True:
            traced = list(self._traced)
            try:
                self._episodes.each_slice(genomes, starts, steps, seed, judge)
                return results
            except _NotRecorded as missing:
                self._traced.append(missing.args[0])
                self._episodes = self._build()
