"""The other bodies of a world, as one robot senses them and its formulas read them."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from goodbot import signals
from goodbot.errors import InputError
from goodbot.sim.lowering.ranks import Ranks
from goodbot.sim.program import Program
from goodbot.sim.stages import bodies, circles, nearest, pairs, sensors, shapes
from goodbot.tasks.arena import Lamp, Region, Shape
from goodbot.tasks.bodies import Object
from goodbot.tasks.layout import Layout, edges
from goodbot.tasks.robot import Robot
from goodbot.tasks.roster import SIDES, WALL, BodyGroup, BodySignal, Roster
from goodbot.tasks.sensors import COLORS, Pixel, Sight

WALL_GRAY = 0.5
"""What a camera reads of a wall, in each color."""
TESTS_A_WALK, TESTS_A_SORT = 30, 20
"""About how many tests for the nearest body take as long as one robot's walk to it, and as keeping
one body in order."""


class World:
    """A task's bodies as the tables that stages read. See `stages/shapes.py`."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        solid = [group for group in roster.groups if group.body]
        self.solid_groups = sorted(solid, key=lambda group: not group.as_robot.body.radius)
        self.solids = [number for group in self.solid_groups for number in group.numbers]
        """The bodies that can be met, in the order of `shapes`."""
        counts = [len(group.numbers) for group in self.solid_groups]
        lines = np.array([self._shape(group) for group in self.solid_groups], np.float32)
        self.shapes = np.repeat(lines.reshape(-1, shapes.MARK + 1), counts, axis=0)
        self.circles = np.zeros((len(self.solids), circles.COLUMNS), np.float32)
        """Where they are many, each robot's `Lookout` fills in its line."""
        self.can_meet = len(self.solids) > 1
        """Whether there are two solid bodies."""
        self._lists: dict[tuple[int, ...], NDArray[np.int32]] = {}
        self._ranks: dict[str, Ranks] = {}
        self._columns: list[tuple[Sequence[int], NDArray[np.int32]]] = []

    def shape_of(self, group: BodyGroup) -> NDArray[np.float32]:
        """The lines of `shapes` that are a group's."""
        first = self.solids.index(group.numbers[0])
        return self.shapes[first : first + len(group.numbers)]

    def _shape(self, group: BodyGroup) -> list[float]:
        body, line = group.as_robot.body, [0.0] * (shapes.MARK + 1)
        gyration = body.radius / math.sqrt(2) if body.radius else body.outer_radius / math.sqrt(3)
        line[shapes.RADIUS], line[shapes.OUTER_RADIUS] = body.radius or 0, body.outer_radius
        line[shapes.HALF_LENGTH], line[shapes.HALF_WIDTH] = body.half_sizes
        line[shapes.INVERSE_MASS] = 1 / group.mass
        line[shapes.GYRATION_RADIUS], line[shapes.MARK] = gyration, self.mark(group)
        line[shapes.BOUNCE] = getattr(group.model, "bounce", 0)
        line[shapes.SWING] = gyration**-2
        line[shapes.WALL_SWING] = 0 if group.is_robot or body.radius else gyration**-2
        # What follows a path makes way only for what cannot.
        is_on_path = getattr(group.model, "path", None)
        line[shapes.YIELD] = 0.01 if is_on_path else math.isfinite(group.mass)
        line[shapes.STOPS] = group.as_robot.at_wall == "stop"
        return line

    def mark(self, group: BodyGroup) -> int:
        """The number that stands for a group in what is seen or touched."""
        return shapes.FIRST_MARK + [each.name for each in self.roster.groups].index(group.name)

    def bands(self, numbers: Sequence[int]) -> NDArray[np.int32]:
        """The first row of each of these bodies. It is filled in by `lay_out`."""
        return self._lists.setdefault(tuple(numbers), np.zeros(len(numbers), np.int32))

    def ranks_of_solids(self, scored: Program) -> Ranks:
        """Those by which the bodies find their contacts."""
        if (name := "bodies.ranks") not in self._ranks:
            ranks = self._ranks[name] = Ranks(scored, name, self.bands(self.solids))
            ranks.unsorted[:, pairs.RANK_RADIUS] = self.shapes[:, shapes.OUTER_RADIUS]
        return self._ranks[name]

    def ranks_of(self, scored: Program, numbers: Sequence[int]) -> Ranks:
        """Those of some whole groups, which are sorted before the other robots sense."""
        groups = [group.name for group in self.roster.groups if group.numbers[0] in numbers]
        if (name := f"bodies.ranks of {', '.join(groups)}") not in self._ranks:
            ranks = self._ranks[name] = Ranks(scored, name, self.bands(numbers))
            self._columns.append((numbers, ranks.unsorted.view(np.int32)[:, nearest.RANK_BAND]))
            ranks.sort("sense")
        return self._ranks[name]

    def begin_ranks(self) -> None:
        """Add the lines that sort the bodies once they are placed."""
        for ranks in self._ranks.values():
            ranks.begin()

    def lay_out(self, firsts: Sequence[int]) -> None:
        """Say where each body's band is, once every line that refers to one has been added."""
        known = np.array(firsts)
        for numbers, bands in [*self._lists.items(), *self._columns]:
            bands[:] = known[list(numbers)]


class Company:
    """Adds the lines by which the robots of one group sense the other bodies of their world."""

    def __init__(self, program: Program, world: World, group: BodyGroup) -> None:
        self.program, self.world, self.group, self.roster = program, world, group, world.roster

    def _bands(self, name: str) -> NDArray[np.int32]:
        return self.world.bands(self.roster.bodies_named(name, self.group))

    def looks(self, sensor: Sight | Pixel) -> list[float]:
        """What a sensor reads of each mark: of nothing, of a wall, and then of each group."""
        groups = self.roster.groups
        if isinstance(sensor, Sight):
            wanted = [each.name for each in self.roster.groups_named(sensor.of, self.group)]
            return [0, 0, *(group.name in wanted for group in groups)]
        colors = [ImageColor.getrgb(group.color) for group in groups]
        return [0, WALL_GRAY, *(color[COLORS.index(sensor.channel)] / 255 for color in colors)]

    @property
    def lamps(self) -> list[tuple[Lamp, NDArray[np.int32]]]:
        """Each lamp that a body carries, and that body's band."""
        lit = [(g.lamp, number) for g in self.roster.groups if g.lamp for number in g.numbers]
        return [(lamp, self.world.bands([number])) for lamp, number in lit]

    def nearest(self, name: str) -> int:
        """The rows of `bodies.find_nearest` for the bodies of a name, in every arena."""
        rows = f"nearest {name}"
        if rows not in self.program.rows:
            out = self.program.row(rows, bodies.NEAREST_ROWS)
            numbers = self.roster.bodies_named(name, self.group)
            is_walked = self._walk(out, numbers)
            self.program.add("sense", bodies.find_nearest, out, self._bands(name), is_walked)
        return self.program.rows[rows]

    def _walk(self, out: int, sought: Sequence[int]) -> bool:
        """If it pays, add a line that finds the nearest for all this program's bands at once."""
        scored, own = self.program.beside, self.group.numbers
        # Among those sought, a robot has to know its own rank so as to pass over it.
        seekers = sought if own[0] in sought else own
        tests = TESTS_A_WALK * len(seekers) + TESTS_A_SORT * len(sought)
        if not scored or len(own) * len(sought) <= tests:
            return False
        scored.add(
            "sense",
            nearest.walk_to_nearest,
            out=out,
            # The scored robot has a program of its own.
            readers=self.world.bands([number for number in own if number]),
            own_row=self.world.ranks_of(scored, seekers).row,
            seekers=len(seekers),
            rank_row=self.world.ranks_of(scored, sought).row,
            sought=len(sought),
            spare_row=scored.row(count=nearest.rows_for(len(seekers), len(sought))),
        )
        return True

    def lower_signals(self, layouts: Sequence[Layout], needed: set[str]) -> None:
        """Add the lines for the signals about bodies that are `needed`."""
        for name in sorted(needed & self.roster.signals.keys()):
            subject, kind, detail = signal = self.roster.signals[name]
            if subject and kind in (*signals.POSE, *signals.NEAREST):
                self._lower_nearest(name, signal, layouts)
                continue
            add, out = partial(self.program.add, "sense"), self.program.row(name)
            bands = self._bands(subject) if subject else self.world.bands([])
            if kind == "spread":
                add(bodies.measure_spread, out, bands)
            elif kind == "touches":
                self.program.flags.add(out)
                add(bodies.any_touches, out, bands, subject in SIDES, self._marks(detail))
            for arena, layout in enumerate(layouts):
                if subject and kind == "in" and (shape := layout.arena.regions.get(detail)):
                    region = region_table(shape), [self._half_tracks(subject, shape)]
                    add(bodies.count_inside, out, bands, subject in SIDES, *region, arena=arena)

    def _half_tracks(self, name: str, region: Region) -> list[float]:
        groups = list(self.roster.labels.values())
        numbers = self.roster.bodies_named(name, self.group)
        return [half_track(groups[number].model, region) for number in numbers]

    def _marks(self, name: str) -> int:
        if name == WALL:
            return 1 << shapes.WALL_MARK
        groups = self.roster.groups_named(name, self.group)
        return sum(1 << self.world.mark(group) for group in groups)

    def _lower_nearest(self, name: str, signal: BodySignal, layouts: Sequence[Layout]) -> None:
        assert signal.subject
        program, found = self.program, self.nearest(signal.subject)
        seen = found + bodies.SEEN
        if signal.kind in (own := {"x": found, "y": found + 1, "distance": seen + 2}):
            program.rows[name] = own[signal.kind]
        elif signal.kind == "bearing":
            program.add("sense", sensors.direction, program.row(name), seen)
        elif signal.kind == "heading":
            vector = program.row(count=2)
            program.add("sense", bodies.heading_of_nearest, vector, self._bands(signal.subject))
            program.add("sense", sensors.direction, program.row(name), vector)
        else:
            for arena, layout in enumerate(layouts):
                if not layout.target:
                    raise InputError(f"{name!r} needs a target; add target = [x, y] to the arena")
                out = program.row(name)
                program.add(
                    "sense", bodies.distance_between, out, found, *layout.target, arena=arena
                )


def half_track(body: Robot | Object, region: Region) -> float:
    """Meters to each side of a body's center that must be inside for it to be in a region."""
    if isinstance(body, Object) or region.by == "center":
        return 0
    return getattr(body.drive, "track", body.body.width or 2 * body.body.outer_radius) / 2


def region_table(shape: Shape) -> NDArray[np.float64]:
    """A shape as `stages/regions.py` reads it."""
    if shape.circle:
        return np.array([shape.circle])
    x1, y1, x2, y2 = edges(shape).T
    slope = np.divide(x2 - x1, y2 - y1, out=np.zeros_like(x1), where=np.abs(y2 - y1) > 1e-12)
    return np.column_stack([x1, y1, y2, slope])
