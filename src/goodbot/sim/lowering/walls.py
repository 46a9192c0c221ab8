"""One arena's walls: picks the stages that keep a body out of them and cast rays at them."""

import math
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.sim.geometry import Geometry, Index
from goodbot.sim.kernel import SKIP
from goodbot.sim.outline import encloses
from goodbot.sim.program import Program
from goodbot.sim.rows import ONE
from goodbot.sim.stages import collisions, cones, rays, sliding
from goodbot.tasks.cells import Floats
from goodbot.tasks.layout import Layout, WallsKey
from goodbot.tasks.robot import Body, Robot

THINNEST_CONE = 0.01
"""Degrees. A thinner one is a ray, since its two edges would be lost in rounding."""
LONG_CONE = 4
"""In buckets. For a longer one it pays to learn from a ray how far it has to be searched."""
PARTS_A_LOOK = 4
"""A sliding disc looks for the walls that are near once in so many parts of a step."""
FEWEST_PARTS = 3
"""In a step of fewer, keeping them costs more than it saves."""
MOST_CROWDED = 0.1
"""It keeps them only if at most this share of the corners have more walls near than it can keep."""

_geometries: WeakKeyDictionary[WallsKey, dict[Body, Geometry]] = WeakKeyDictionary()


class Walls:
    """The walls of one arena as one robot meets them. `arena` numbers it among a task's."""

    def __init__(self, layout: Layout, robot: Robot, arena: int | None = None) -> None:
        self.layout, self.robot, self.arena = layout, robot, arena
        left, bottom, right, top = layout.bounds
        roomy = 2 * robot.body.outer_radius < min(right - left, top - bottom)
        self.clamps = layout.is_box and roomy and robot.at_wall == "slide"
        """Whether limiting x and y is all that it takes to keep the body in."""
        self.rounding = 3e-7 * max(map(abs, layout.bounds))
        """A few float32 steps of the largest coordinate, in meters."""
        if self.rounding > robot.body.inner_radius / 20:
            raise InputError(
                f"arena: it reaches {max(map(abs, layout.bounds)):g} m from (0, 0), too far to"
                " place so small a robot exactly; check the units, or move the map's origin"
            )
        known = _geometries.setdefault(layout.walls_key, {})
        if robot.body not in known:
            known[robot.body] = Geometry(layout, robot.body, self.rounding)
        self.geometry = known[robot.body]

    @property
    def longest_move(self) -> float:
        """Meters that any point of the body may move between two checks."""
        if self.clamps:
            return math.inf
        # Sliding needs shorter moves, or a body that meets the end of a wall is flung aside.
        return (0.5 if self.robot.at_wall == "slide" else 0.85) * self.robot.body.inner_radius

    def is_open(self, points: Floats) -> NDArray[np.bool_]:
        """Whether each of (n, 2) points is on the free side of the map's walls, if there is one."""
        cells, outline = self.layout.cells, self.geometry.outline
        if not cells:
            return np.ones(len(points), bool)
        # In a notch that was filled, a large body overlaps the outline anyway.
        if outline is not None and 2 * cells.pixel > self.robot.body.inner_radius:
            return encloses(outline, points)
        return cells.is_free(points.astype(float))

    def collide(
        self,
        program: Program,
        phase: str,
        earlier: int,
        part: int = 0,
        parts: int = 1,
        *,
        is_shoved: bool = False,
    ) -> None:
        """Keep the body out of the walls after a move. `earlier` is as in `collisions.collide`.

        The move may be one `part` of several, with nothing else that moves the body between them.
        A body that `is_shoved` slides, even if its own moves stop at a wall.
        """
        body, (left, bottom, right, top) = self.robot.body, self.layout.bounds
        add, radius = partial(program.add, phase, arena=self.arena), body.radius or 0.0
        if self.clamps:
            box = left + radius, bottom + radius, right - radius, top - radius
            add(collisions.slide_in_box, earlier, *body.half_sizes, *box)
            return
        (segments, lists, grid, _), wanted = self.geometry.felt, ONE
        pushing: dict[str, Any] = {
            "pushes": 3 if is_shoved or self.robot.at_wall == "slide" else 0,
            "margin": (1e-3 + lists.blur) * body.inner_radius + self.rounding,
            "farthest": self._farthest,
        }
        if reach := self._reach_to_keep(parts):
            kept = program.row("walls.kept", sliding.ROWS)
            if part % PARTS_A_LOOK == 0:
                add(sliding.keep_near, kept, segments, reach)
            add(sliding.overlap_kept, kept, self.geometry.radius)
            add(sliding.slide_along_kept, earlier, kept, **pushing)
            earlier, wanted = ONE, kept + sliding.IS_CROWDED
            program.lines[phase].append((self.arena, None, [SKIP, wanted, 1]))
        add(
            collisions.collide,
            earlier=earlier,
            wanted=wanted,
            segments=segments,
            members=lists.members,
            firsts=lists.firsts,
            frame=grid.frame / 2**lists.shift if grid else np.zeros((2, 3)),
            radius=self.geometry.radius,
            half_length=body.half_sizes[0],
            half_width=body.half_sizes[1],
            **pushing,
        )
        if gaps := self.geometry.gaps:
            add(collisions.aim_along_move)
            self._cast_at(program, phase, gaps)
            add(collisions.undo_crossing)

    def _reach_to_keep(self, parts: int) -> float | None:
        """How far around it a disc keeps walls, if `stages/sliding.py` pays here."""
        geometry = self.geometry
        if self.robot.at_wall != "slide" or not geometry.radius or geometry.felt.grid:
            return None
        if parts < FEWEST_PARTS or not self.robot.body.is_refined:
            return None
        reach = geometry.radius + min(parts, PARTS_A_LOOK) * self._farthest + self.rounding
        return reach if geometry.crowded_share(reach, sliding.KEPT) <= MOST_CROWDED else None

    @property
    def _farthest(self) -> float:
        """A move that ends farther away is taken back."""
        return 1.15 * self.longest_move

    def cast(self, program: Program, phase: str) -> None:
        """Shorten the ray that has been aimed to the first wall."""
        rest: Index | None = self.geometry.seen
        if aligned := self.geometry.aligned:
            *walls, rest = aligned
            # A stored brain that learned one route from one pose can depend on the last bit.
            program.add(phase, rays.cast_at_aligned, *walls, self._has_one_start, arena=self.arena)
        if rest:
            self._cast_at(program, phase, rest)

    @cached_property
    def _has_one_start(self) -> bool:
        return all(low == high for low, high in self.layout.start_ranges())

    def cast_cone(self, program: Program, phase: str, *, spread: float, reach: float) -> None:
        """Shorten it to the nearest wall in a cone that is `spread` degrees wide."""
        add, half = partial(program.add, phase, arena=self.arena), math.radians(spread / 2)
        cos, sin = math.cos(half), math.sin(half)
        if spread < THINNEST_CONE:
            self.cast(program, phase)
        elif self.geometry.seen.grid:
            buckets = self.geometry.buckets
            if reach * buckets.buckets_a_meter > LONG_CONE:
                self.cast(program, phase)
            add(cones.cone_in_buckets, **buckets._asdict(), half_cos=cos, half_sin=sin)
        else:
            add(cones.cone_at_segments, self.geometry.segments, half_cos=cos, half_sin=sin)

    def _cast_at(self, program: Program, phase: str, index: Index) -> None:
        walls = index.segments, index.lists.members, index.lists.firsts
        if grid := index.grid:
            picture = grid.frame, grid.mosaic, grid.tiles, index.lists.shift, index.thin
            program.add(phase, rays.cast_through_grid, *walls, *picture, arena=self.arena)
        else:
            program.add(phase, rays.cast_at_segments, *walls, arena=self.arena)
