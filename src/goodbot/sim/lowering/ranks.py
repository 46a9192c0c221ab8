"""Rows that keep some bodies in order of x, for `pairs.sort_bodies`."""

import numpy as np
from numpy.typing import NDArray

from goodbot.sim.program import Program
from goodbot.sim.stages import motion, nearest, pairs

_MARGIN_ROWS = max(nearest.MARGIN_ROWS, pairs.SPARE_ROWS)


class Ranks:
    """Those of the bodies with these `bands`. They are rows of the scored robot's program."""

    def __init__(self, scored: Program, name: str, bands: NDArray[np.int32]) -> None:
        self._scored, self._bands = scored, bands
        self.unsorted = np.zeros((len(bands), pairs.RANK_ROWS), np.float32)
        """What an episode begins with. The last column is to be filled in."""
        self.unsorted[:, pairs.RANK_PLACE] = np.arange(len(bands))
        self.row = scored.row(count=self.unsorted.size + 2 * _MARGIN_ROWS) + _MARGIN_ROWS
        scored.name(name, self.row, self.unsorted.size)

    def begin(self) -> None:
        """Add the lines that fill them in, after those that place the bodies."""
        self._scored.add("place", motion.draw_from, self.row, self.unsorted.reshape(1, -1), 0)
        self.sort("place", gap=len(self._bands))

    def sort(self, phase: str, gap: int = 1) -> None:
        """Add a line that sorts them."""
        self._scored.add(phase, pairs.sort_bodies, self.row, self._bands, gap)
