"""Rows that keep some bodies in order of x, for `pairs.sort_bodies`."""

import numpy as np
from numpy.typing import NDArray

from goodbot.sim.program import Program
from goodbot.sim.stages import motion, nearest, pairs, shapes

_MARGIN_ROWS = max(nearest.MARGIN_ROWS, pairs.SPARE_ROWS)


def add_ranks(scored: Program, name: str, count: int) -> NDArray[np.float32]:
    """Name rows for so many bodies. Returns the ranks that episodes begin with, to fill in."""
    unsorted = np.zeros((count, pairs.RANK_ROWS), np.float32)
    unsorted[:, pairs.RANK_PLACE] = np.arange(count)
    first = scored.row(count=unsorted.size + 2 * _MARGIN_ROWS) + _MARGIN_ROWS
    scored.name(name, first, unsorted.size)
    scored.add("place", motion.draw_from, first, unsorted.reshape(1, -1), 0)
    return unsorted


def ranks_of_solids(scored: Program, solids: NDArray[np.float32]) -> int:
    """The first row of those by which the bodies of these `shapes` find their contacts."""
    if "bodies.ranks" not in scored.rows:
        unsorted = add_ranks(scored, "bodies.ranks", len(solids))
        unsorted[:, pairs.RANK_RADIUS] = solids[:, shapes.OUTER_RADIUS]
    return scored.rows["bodies.ranks"]
