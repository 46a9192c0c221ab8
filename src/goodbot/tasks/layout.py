"""An arena as plain geometry, which the simulator and every drawing share."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.errors import InputError
from goodbot.tasks.arena import Arena, FloorPicture, Region, Shape, Start
from goodbot.tasks.cells import Cells
from goodbot.tasks.course import Course
from goodbot.tasks.course_files import read_course
from goodbot.tasks.floor import (
    MOST_PIXELS_A_SIDE,
    Bounds,
    Floor,
    Mat,
    distances_to_line,
    paint_floor,
)
from goodbot.tasks.generated_mazes import generate_maze
from goodbot.tasks.mazes import Maze, read_maze
from goodbot.tasks.pictures import read_floor, read_walls
from goodbot.tasks.ros_maps import read_ros_map
from goodbot.tasks.tracing import trace_line
from goodbot.tasks.units import Point

__all__ = ["Bounds", "Layout", "edges", "is_map", "lay_out", "load_map", "outline"]

COURSE_MARGIN = 0.25
"""Meters of floor around a course that gives the arena its size."""
CIRCLE_SIDES = 24
"""A round obstacle is a regular polygon with this many sides."""

_PICTURES = (".png", ".jpg", ".jpeg", ".pgm", ".pbm", ".ppm", ".bmp", ".gif", ".tif", ".tiff")
_MAP_KEYS = {
    **dict.fromkeys((".yaml", ".yml"), "ros_map"),
    **dict.fromkeys((".txt", ".maze"), "maze"),
    **dict.fromkeys((*_PICTURES, ".webp", ".heic", ".svg"), "wall_picture"),
}


class WallsKey:
    """Stands for a layout's walls, which its copies with another start or target share."""

    def __repr__(self) -> str:
        return "walls"


@dataclass(frozen=True, eq=False)
class Layout:
    """An arena with its files read: its walls, its floor and its course, in meters."""

    arena: Arena
    bounds: Bounds
    """Left, bottom, right, top. The robot never leaves them."""
    segments: NDArray[np.float64]
    """(walls, 4): x1, y1, x2, y2 of every thin wall and obstacle edge."""
    target: Point | None
    start: Start
    cells: Cells | None = None
    """The pixels of a ROS map or a wall picture."""
    floor_picture: Mat | None = None
    given_course: Course | None = None
    """The course of a file of points."""
    walls_key: WallsKey = field(default_factory=WallsKey)

    def turned_points(self, points: ArrayLike) -> NDArray[np.float64]:
        """(n, 2) points, turned half way round the center."""
        return np.reshape(self.bounds, (2, 2)).sum(axis=0) - np.asarray(points)

    @cached_property
    def turned(self) -> "Layout":
        """The same arena for a robot that plays from the other end: see `Other.turned`."""

        def turn(region: Region) -> Region:
            if circle := region.circle:
                return Region(circle=(*self.turned_points(circle[:2]), circle[2]), by=region.by)
            return Region(polygon=self.turned_points(region.corners).tolist(), by=region.by)

        regions = {name: turn(region) for name, region in self.arena.regions.items()}
        target = self.target and tuple(self.turned_points(self.target).tolist())
        arena = self.arena.model_copy(update={"regions": regions})
        return replace(self, arena=arena, target=target)

    @property
    def is_box(self) -> bool:
        """Whether the bounds are the only walls."""
        return not len(self.segments) and self.cells is None

    @property
    def solids(self) -> list[NDArray[np.float64]]:
        """(corners, 2) of each obstacle."""
        return [outline(shape) for shape in self.arena.obstacles]

    @cached_property
    def floor(self) -> Floor:
        """The brightness of the floor."""
        return self._painted.band("L")

    @cached_property
    def colors(self) -> tuple[Floor, ...]:
        """The red, green and blue of the floor."""
        is_gray = self._painted.image.mode == "L"
        return tuple(self.floor if is_gray else self._painted.band(name) for name in "RGB")

    @cached_property
    def _painted(self) -> Mat:
        return paint_floor(self.arena, self.bounds, self.floor_picture, self.given_course)

    @cached_property
    def routes(self) -> list[Course]:
        """The course, and then any other branches of the line."""
        if self.given_course:
            return [self.given_course]
        if not self.arena.line:
            return []
        # A margin is no part of what the picture shows.
        is_pictured = self.floor_picture and not self.arena.patches
        shown = self.floor_picture.band("L") if self.floor_picture and is_pictured else self.floor
        routes = trace_line(shown, self.arena.line)
        low, high = self.start_ranges()[:2].T + np.array([[-1], [1]]) * routes[0].width / 2
        # The course is the longest route that passes through the start.
        routes.sort(key=lambda each: not ((each.points > low) & (each.points < high)).all(1).any())
        _room_for(routes[0], self.bounds)
        return routes

    @property
    def course(self) -> Course | None:
        """The route to follow, if the arena has one."""
        return self.routes[0] if self.routes else None

    @cached_property
    def line(self) -> Floor | None:
        """How far each point is from the line, if the arena has one."""
        return distances_to_line(self.floor, self.routes) if self.routes else None

    def start_ranges(self, part: Cells | None = None) -> NDArray[np.float64]:
        """(3, 2): the lowest and highest x, y and heading of a start, in one `part` if given."""
        start, corners = self.start, np.reshape(self.bounds, (2, 2))
        if start.region:
            corners = outline(self.arena.regions[start.region])
        elif cells := part or self.cells:
            corners = cells.cropped().corners
        around_x, around_y = np.column_stack([corners.min(axis=0), corners.max(axis=0)])
        return np.sort([start.x or around_x, start.y or around_y, start.heading or (0, 360)])

    def facts(self) -> dict[str, Any]:
        """Its width and height in meters, and what there is of walls, cells and course."""
        left, bottom, right, top = self.bounds
        width, height = self.cells.size if self.cells else (right - left, top - bottom)
        facts: dict[str, Any] = {"width": round(width, 9), "height": round(height, 9)}
        facts["walls"] = len(self.segments)
        if self.cells:
            facts["cells"] = self.cells.counts
        if self.course:
            facts["course"] = {"length": round(self.course.length, 3), "closed": self.course.closed}
        return facts


def lay_out(arena: Arena, folder: Path) -> Layout:
    """Build an arena's geometry. The files it names are relative to `folder`."""
    walls = np.array(arena.walls).reshape(-1, 4)
    target, start, cells, floor = arena.target, arena.start, _read_cells(arena, folder), None
    bounds = (0.0, 0.0, *arena.size) if arena.size else None
    if cells:
        bounds = _around(cells.corners)
    if maze := _maze_of(arena, folder):
        walls = np.concatenate([maze.walls, walls])
        target, start = target or maze.goal, _start_at(*maze.start, maze.heading, start)
        bounds = _around(
            np.vstack([maze.walls.reshape(-1, 2), maze.start, maze.goal or maze.start])
        )
    if arena.floor_picture:
        floor, bounds = _place_floor(arena.floor_picture, folder, bounds, is_track=arena.has_course)
    course = read_course(arena.course, folder) if arena.course else None
    if course:
        bounds = _room_for(course, bounds)
        across = np.ptp(course.points, axis=0).max()
        if arena.line and not floor and across > MOST_PIXELS_A_SIDE * course.width:
            raise InputError(
                f"arena.course: it is {across:.0f} m across, which is too large a floor for its"
                " tape; give its real width, or a unit in its headings, as in 'x (cm)'"
            )
    bounds = bounds or _around(walls.reshape(-1, 2))
    if bounds[0] == bounds[2] or bounds[1] == bounds[3]:
        source = folder / arena.maze.file if arena.maze else "arena.walls"
        raise InputError(f"{source}: the walls lie on one line; add walls around the room")
    segments = np.concatenate([walls, *map(edges, arena.obstacles)])
    return Layout(arena, bounds, segments, target, start, cells, floor, course)


def _maze_of(arena: Arena, folder: Path) -> Maze | None:
    if arena.maze:
        return read_maze(folder / arena.maze.file, arena.maze.scale)
    return generate_maze(arena.generated_maze) if arena.generated_maze else None


def _place_floor(
    picture: FloorPicture, folder: Path, bounds: Bounds | None, *, is_track: bool
) -> tuple[Mat, Bounds]:
    """Lay the picture in the lower left corner of the bounds, or else put bounds around it."""
    left, bottom, right, _ = bounds or (0.0, 0.0, 0.0, 0.0)
    margin = picture.margin
    width = picture.width or right - left - 2 * margin
    if width <= 0:
        raise InputError("arena.floor_picture: give its width, or a margin that leaves room for it")
    image = read_floor(picture, folder, width if is_track else None)
    mat = Mat(image, left + margin, bottom + margin, width / image.width)
    return mat, bounds or (0.0, 0.0, width + 2 * margin, image.height * mat.pixel + 2 * margin)


def _room_for(course: Course, bounds: Bounds | None) -> Bounds:
    """The bounds, which must hold the course, or else new ones around it."""
    low, high = course.points.min(axis=0), course.points.max(axis=0)
    if bounds and ((low < bounds[:2]).any() or (high > bounds[2:]).any()):
        raise InputError(
            f"arena: the course runs from {low.round(3).tolist()} to {high.round(3).tolist()},"
            " which is partly outside the arena; check its scale, or leave the arena's size out"
        )
    return bounds or _around(np.array([low - COURSE_MARGIN, high + COURSE_MARGIN]))


def _read_cells(arena: Arena, folder: Path) -> Cells | None:
    if arena.ros_map:
        return read_ros_map(folder / arena.ros_map.file)
    if not arena.wall_picture:
        return None
    walls = read_walls(arena.wall_picture, folder)
    floor_width = arena.floor_picture.width if arena.floor_picture else None
    width = arena.wall_picture.width or (arena.size[0] if arena.size else floor_width)
    assert width, "the arena has checked that one of them is given"
    cells = Cells(walls.view(np.uint8), width / walls.shape[1])
    if arena.size and not math.isclose(cells.size[1], arena.size[1], rel_tol=0.05):
        raise InputError(
            f"arena.size: at {width:g} m wide the wall_picture is {cells.size[1]:.3g} m high, not"
            f" {arena.size[1]:g}; give the picture a width, and leave the size out"
        )
    return cells


def _start_at(x: float, y: float, heading: float, chosen: Start) -> Start:
    """A maze's own start, except for what the task says."""
    if chosen.says_where or chosen.connected_to != "auto":
        return chosen
    return Start.model_construct(x=(x, x), y=(y, y), heading=chosen.heading or (heading, heading))


def _around(points: NDArray[np.float64]) -> Bounds:
    (left, bottom), (right, top) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, bottom, right, top


def is_map(path: str | Path) -> bool:
    """Whether a file's name is that of a ROS map, a maze or a picture."""
    return Path(path).suffix.lower() in _MAP_KEYS


def load_map(path: str | Path, width: float | None = None) -> Layout:
    """Read a ROS map, a maze or a wall picture by itself. A picture is 1 m wide unless told."""
    key = _MAP_KEYS.get(Path(path).suffix.lower(), "maze")
    if width and key != "wall_picture":
        raise InputError(f"{path}: a width is for a picture; this file gives its own size")
    details = {"width": width or 1.0} if key == "wall_picture" else {}
    return lay_out(Arena.parse({key: {"file": str(path), **details}}, path), Path())


def outline(shape: Shape) -> NDArray[np.float64]:
    """(corners, 2) of a shape."""
    if shape.circle is None:
        return np.array(shape.corners)
    x, y, radius = shape.circle
    angles = np.linspace(0, math.tau, CIRCLE_SIDES, endpoint=False)
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def edges(shape: Shape) -> NDArray[np.float64]:
    """(sides, 4) of a shape."""
    corners = outline(shape)
    return np.hstack([corners, np.roll(corners, -1, axis=0)])
