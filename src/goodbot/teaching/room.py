"""A room as someone watching sees it: how far the robot is from the lamp, the paint or a wall.

Each measure takes signals that are numbers or arrays, and works element by element.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from goodbot.errors import InputError
from goodbot.tasks import Task

Signals = Mapping[str, Any]
Measure = Callable[[Signals], Any]

PAINTS = {"black": (0, 63), "gray": (64, 191)}
"""The brightness of each paint, out of 255."""
MAP_PIXELS = 600
"""The most pixels along a side of a map of distances."""


class Room:
    """The things in a task's arena that a trainer can point at.

    Asking for a thing that is not there raises an InputError.
    """

    def __init__(self, task: Task) -> None:
        self.task, self.layout = task, task.layouts[0]
        self.radius = task.robot.body.outer_radius
        """Meters from the robot's center to its farthest edge."""

    def lamp(self) -> tuple[float, float]:
        """Where the lamp is."""
        lights = self.layout.arena.lights
        self._require(len(lights) == 1, "one lamp")
        return lights[0].at

    def from_lamp(self) -> Measure:
        """Meters from the lamp."""
        return _from_point(*self.lamp())

    def from_disc(self) -> Measure:
        """Meters outside the black disc; negative inside."""
        patches = self.layout.arena.patches
        discs = [p.circle for p in patches if p.circle and not p.width and p.brightness < 0.25]
        self._require(len(discs) == 1, "one black disc")
        x, y, radius = discs[0]
        from_center = _from_point(x, y)
        return lambda pose: from_center(pose) - radius

    def from_mat(self) -> Measure:
        """Meters outside the gray mat; negative inside."""
        darkest, lightest = PAINTS["gray"]
        mats = [
            patch.rectangle
            for patch in self.layout.arena.patches
            if patch.rectangle and not patch.width and darkest <= 255 * patch.brightness <= lightest
        ]
        self._require(len(mats) == 1, "one gray mat")
        return _from_rectangle(*mats[0])

    def from_box(self) -> Measure:
        """Meters from the box that stands on the floor."""
        boxes = [shape.rectangle for shape in self.layout.arena.obstacles if shape.rectangle]
        self._require(len(boxes) == 1, "one box")
        return _from_rectangle(*boxes[0])

    def from_middle(self) -> Measure:
        """Meters from the middle of the room."""
        left, bottom, right, top = self.layout.bounds
        return _from_point((left + right) / 2, (bottom + top) / 2)

    def from_black(self) -> Measure:
        """Meters from black floor; negative on it."""
        return _from_paint(self.task, "black", filled=False) or self._lacks("black and white floor")

    def from_track(self) -> Measure:
        """Meters outside the gray line's outer edge; negative inside."""
        return _from_paint(self.task, "gray", filled=True) or self._lacks("a gray line")

    def from_walls(self) -> tuple[Measure, Measure]:
        """Meters from the nearer of the left and right walls, and of the other two."""
        self._require(self.layout.is_box, "four plain walls")
        left, bottom, right, top = self.layout.bounds
        return (
            lambda pose: np.minimum(pose["x"] - left, right - pose["x"]),
            lambda pose: np.minimum(pose["y"] - bottom, top - pose["y"]),
        )

    def from_wall(self) -> Measure:
        """Meters from the nearest wall."""
        across, along = self.from_walls()
        return lambda pose: np.minimum(across(pose), along(pose))

    def random_poses(self, random: np.random.Generator, count: int) -> dict[str, NDArray[Any]]:
        """Poses anywhere inside the outer walls."""
        left, bottom, right, top = self.layout.bounds
        return {
            "x": random.uniform(left + self.radius, right - self.radius, count),
            "y": random.uniform(bottom + self.radius, top - self.radius, count),
            "heading": random.uniform(-180, 180, count),
        }

    def _require(self, present: bool, thing: str) -> None:
        if not present:
            self._lacks(thing)

    def _lacks(self, thing: str) -> Any:
        raise InputError(
            f"this simulated trainer needs a room with {thing};"
            f" for {self.task.name} try --trainer rules"
        )


def uphill(measure: Measure, pose: Signals) -> Any:
    """The heading, in degrees, in which a measure grows fastest."""
    step = 0.02

    def moved(right: float, up: float) -> Any:
        return measure({**pose, "x": pose["x"] + right, "y": pose["y"] + up})

    rise = moved(0, step) - moved(0, -step), moved(step, 0) - moved(-step, 0)
    return np.degrees(np.arctan2(*rise))


def off_course(pose: Signals, direction: Any) -> Any:
    """Degrees to turn left to face a direction."""
    difference = direction - pose["heading"]
    return difference - 360 * np.round(difference / 360)


def _from_point(x: float, y: float) -> Measure:
    return lambda pose: np.sqrt((pose["x"] - x) ** 2 + (pose["y"] - y) ** 2)


def _from_rectangle(x1: float, y1: float, x2: float, y2: float) -> Measure:
    def measure(pose: Signals) -> Any:
        across = abs(pose["x"] - (x1 + x2) / 2) - abs(x2 - x1) / 2
        along = abs(pose["y"] - (y1 + y2) / 2) - abs(y2 - y1) / 2
        outside = np.hypot(np.maximum(across, 0), np.maximum(along, 0))
        return outside + np.minimum(np.maximum(across, along), 0)

    return measure


@lru_cache(maxsize=16)
def _from_paint(task: Task, paint: str, filled: bool) -> Measure | None:
    """The signed distance to a paint, or to all that it encloses. None if it has no edge."""
    floor, (darkest, lightest) = task.layouts[0].floor, PAINTS[paint]
    every = -(-max(floor.brightness.shape) // MAP_PIXELS)
    brightness, pixel = floor.brightness[::every, ::every], floor.pixel * every
    painted = (darkest <= brightness) & (brightness <= lightest)
    if filled:
        painted = ndimage.binary_fill_holes(painted)
    if painted.all() or not painted.any():
        return None
    pixels = ndimage.distance_transform_edt(~painted) - ndimage.distance_transform_edt(painted)
    meters = (pixel * pixels).astype(np.float32)

    def measure(pose: Signals) -> Any:
        row = np.asarray((pose["y"] - floor.bottom) / pixel, np.intp)
        column = np.asarray((pose["x"] - floor.left) / pixel, np.intp)
        return meters.take(np.ravel_multi_index((row, column), meters.shape, mode="clip"))

    return measure
