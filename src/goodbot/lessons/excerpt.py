"""A trick's share of a lesson's steps, which are stored only in the lesson's trace."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from goodbot.learners.live import History


class Excerpt(History):
    """Some signals of another history, over some spans of its steps. Its arrays are read-only."""

    def __init__(self, whole: History, names: Sequence[str]) -> None:
        super().__init__(names)
        self._whole = whole
        self._spans: list[slice] = []
        self._joined: dict[str, History] = {}
        """Signals that have been read across several spans, so as not to join them at each read."""

    def include(self, start: int, stop: int) -> None:
        """Go on with steps `start` to `stop` - 1 of the whole."""
        self.steps += stop - start
        if self._spans and self._spans[-1].stop == start:
            start = self._spans.pop().start
        self._spans.append(slice(start, stop))

    def release(self) -> None:
        """Free the joined signals, when they will not be read for a while."""
        self._joined = {}

    @property
    def table(self) -> NDArray[np.float32]:
        return np.array([*self.values()])

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self.rows:
            raise KeyError(name)
        if len(self._spans) > 1:
            values = self._join(name)
        else:
            values = self._whole[name][self._spans[0] if self._spans else slice(0)]
        values.flags.writeable = False
        return values

    def _join(self, name: str) -> NDArray[np.float32]:
        if name not in self._joined:
            self._joined[name] = History([name])
        joined, whole = self._joined[name], self._whole[name]
        parts, missing = [], self.steps - joined.steps
        for span in reversed(self._spans):
            if not missing:
                break
            parts.append(whole[span][-missing:])
            missing -= len(parts[-1])
        for part in reversed(parts):
            joined.extend(part[None])
        return joined[name]
