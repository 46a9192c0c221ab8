"""An arena's walls as the tables that the stages read, made once for each body."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.sim.buckets import Buckets, fill_buckets
from goodbot.sim.gaps import narrow_gaps
from goodbot.sim.grid import Grid, Lists, build_grid, one_list
from goodbot.sim.outline import taut_outline
from goodbot.tasks.cells import Cells, Floats
from goodbot.tasks.layout import Bounds, Layout
from goodbot.tasks.robot import Body

FEW_WALLS = 100
"""About where testing every wall becomes slower than looking in a grid."""
FEWEST_ALIGNED = 4
"""Fewer walls along the axes than this are not worth a line of their own."""
COARSEST_STAIRS = 4
"""A pixel wider than this many of a body's outer radii is a block to it, not part of a slope."""


class Index(NamedTuple):
    """Walls, and the way to those that are near. See `stages/walls.py`."""

    segments: NDArray[np.float32]
    lists: Lists
    grid: Grid | None = None
    thin: int = 0
    """With a grid, how many of the segments come before the outline of its pixels."""


class Aligned(NamedTuple):
    """Walls sorted by their direction. Those of most rooms lie along the axes."""

    across_x: NDArray[np.float32]
    across_y: NDArray[np.float32]
    """A row is where a wall crosses that axis, its two ends on the other, and its length."""
    slanted: Index | None


class Geometry:
    """The walls that rays see (`seen`), and those that a body feels (`felt`).

    They differ on a map, whose staircases are straightened for the body. Positions may be off by
    `rounding` meters.
    """

    def __init__(self, layout: Layout, body: Body, rounding: float) -> None:
        self._bounds, self._body, self._rounding = layout.bounds, body, rounding
        self._crowded: dict[tuple[float, int], float] = {}
        self.outline: Floats | None = None
        """A map's outline, if it was straightened."""
        cells = layout.cells.cropped() if layout.cells else None
        thin = seen = felt = layout.segments if cells else _with_bounds(layout)
        if cells:
            pixels = cells.outline()
            seen = felt = np.vstack([thin, pixels])
            if body.is_refined and cells.pixel <= COARSEST_STAIRS * body.outer_radius:
                self.outline = taut_outline(cells, len(pixels))
                felt = np.vstack([thin, self.outline])
        self._felt_ends = _lengthened(felt, rounding)
        self.segments = _table(seen, rounding)
        """Every wall that sensors see."""
        if len(seen) <= FEW_WALLS:
            self.seen, self.felt = Index(self.segments, one_list(len(seen))), self._plain(felt)
        else:
            self.seen = self._gridded(felt, cells, thin=len(thin))
            self.felt = self._plain(felt) if len(felt) <= FEW_WALLS else self.seen

    @property
    def radius(self) -> float:
        """A disc's, grown by what its lists can miss so that it stays out of every wall; else 0."""
        return (self._body.radius or 0.0) * (1 + self.felt.lists.blur)

    @cached_property
    def aligned(self) -> Aligned | None:
        """The walls that rays see, if they have no grid and enough of them lie along the axes."""
        starts, vectors = self.segments[:, :2], self.segments[:, 2:4]
        crosses = vectors == 0
        if self.seen.grid or not self._body.is_refined or crosses.sum() < FEWEST_ALIGNED:
            return None
        lower, upper = np.sort([starts, starts + vectors], axis=0)
        along = np.stack([lower, upper, abs(vectors)], axis=2)
        across_x, across_y = (
            np.c_[starts[:, axis], along[:, 1 - axis]][crosses[:, axis]] for axis in (0, 1)
        )
        rest = self.segments[~crosses.any(axis=1)]
        return Aligned(across_x, across_y, Index(rest, one_list(len(rest))) if len(rest) else None)

    @cached_property
    def buckets(self) -> Buckets:
        """The index for cones among many walls."""
        return fill_buckets(self.segments, self._rounding)

    @cached_property
    def gaps(self) -> Index | None:
        """The lines that a disc's center may not cross, if there are any. See `sim/gaps.py`."""
        if not (self._body.radius and self._body.is_refined):
            return None
        ends = narrow_gaps(self._felt_ends, self.felt.lists, self.radius)
        if len(ends) > FEW_WALLS:
            return self._gridded(ends, None, thin=len(ends))
        return self._plain(ends) if len(ends) else None

    def crowded_share(self, reach: float, most: int) -> float:
        """The share of the ends of the felt walls that have more than `most` walls within reach."""
        if (reach, most) not in self._crowded:
            starts, stops = (self._felt_ends[:, ::2] + 1j * self._felt_ends[:, 1::2]).T
            ways, vectors = np.r_[starts, stops][:, None] - starts, stops - starts
            distances = np.abs(ways - (ways / vectors).real.clip(0, 1) * vectors)
            self._crowded[reach, most] = np.mean((distances < reach).sum(axis=1) > most)
        return self._crowded[reach, most]

    def _plain(self, ends: Floats) -> Index:
        return Index(_table(ends, self._rounding), one_list(len(ends)))

    def _gridded(self, ends: Floats, cells: Cells | None, thin: int) -> Index:
        grid, lists = build_grid(
            cells or _empty_cells(self._bounds, len(ends)),
            _lengthened(ends, self._rounding),
            thin=thin,
            reach=self._body.outer_radius,
            is_round=bool(self._body.radius),
            slack=self._rounding,
        )
        return Index(_table(ends, self._rounding), lists, grid, thin)


def _table(ends: Floats, rounding: float) -> NDArray[np.float32]:
    # A hair of overlap, so that no ray slips between two walls that meet.
    ends = _lengthened(ends, rounding)
    vectors = ends[:, 2:] - ends[:, :2]
    inverse = 1 / np.square(vectors).sum(axis=1, keepdims=True)
    return np.hstack([ends[:, :2], vectors, inverse], dtype=np.float32)


def _with_bounds(layout: Layout) -> Floats:
    """The four sides, and every wall that does not lie along one of them."""
    left, bottom, right, top = layout.bounds
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    ends = layout.segments.reshape(-1, 2, 2)
    on_a_side = ((ends <= corners[0]).all(axis=1) | (ends >= corners[2]).all(axis=1)).any(axis=1)
    sides = np.hstack([corners, np.roll(corners, -1, axis=0)])
    return np.vstack([layout.segments[~on_a_side], sides])


def _lengthened(ends: Floats, meters: float) -> Floats:
    vectors = ends[:, 2:] - ends[:, :2]
    # A wall of no length still needs a direction.
    vectors[~vectors.any(axis=1)] = 1, 0
    vectors *= meters / np.hypot(*vectors.T)[:, None]
    return ends + np.hstack([-vectors, vectors])


def _empty_cells(bounds: Bounds, walls: int) -> Cells:
    """Cells for thin walls to be marked in: about 400 a wall, and one more around the bounds."""
    left, bottom, right, top = bounds
    width, height = right - left, top - bottom
    pixel = max(math.sqrt(width * height / (400 * walls)), max(width, height) / 2000)
    shape = math.ceil(height / pixel) + 2, math.ceil(width / pixel) + 2
    return Cells(np.zeros(shape, np.uint8), pixel, (left - pixel, bottom - pixel))
