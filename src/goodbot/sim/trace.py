"""Recorded signals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from goodbot.errors import unknown


class Trace(Mapping[str, NDArray[np.float32]]):
    """A recording of signals. `trace["x"]` is (episodes, steps): x after each step.

    A step's pose, sensors and reward are the result of that step's outputs and motors, under that
    step's goal. `trace.start["x"]` is (episodes,), from before the first step.
    """

    def __init__(self, names: Sequence[str], values: Iterable[NDArray[np.float32]]) -> None:
        """`values` is (names, episodes, steps + 1)."""
        self._values = dict(zip(names, values, strict=True))

    @property
    def start(self) -> dict[str, NDArray[np.float32]]:
        """Each signal before the first step, as (episodes,)."""
        return {name: values[:, 0] for name, values in self._values.items()}

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self._values:
            hint = "not in this recording, which `signals=[...]` can choose"
            raise KeyError(f"{hint}: {unknown('signal', name, self._values)}")
        return self._values[name][:, 1:]

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Trace({', '.join(self)})"


def goal_legs(trace: Trace, episode: int) -> list[tuple[int, int]]:
    """The first step, and the one after the last, of each stretch that ends by reaching a goal."""
    return list(pairwise([0, *(np.flatnonzero(trace["reached"][episode]) + 1).tolist()]))
