"""How a robot stands to each place of a room: how deep in it, how turned, and which way bound."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.learners.rehearsal.catalog import ANYWHERE, Place, places_among, places_of_signals
from goodbot.learners.rehearsal.landmarks import Floats, Grid, find_landmarks
from goodbot.tasks import Task

Signals = Mapping[str, Floats]
Indices = NDArray[np.intp]

_TURNS = {"": 0, "facing": 0, "backing": 180, "along": 90, "left": -90, "right": 90}
"""Degrees from the direction of a landmark to the heading that a stance asks for."""


def ramp(values: ArrayLike, zero: float, one: float) -> Floats:
    """A soft threshold: 0 at `zero`, 1 at `one`, and straight between them."""
    scaled = np.asarray(values, np.float32) - np.float32(zero)
    scaled *= np.float32(1 / (one - zero))
    # The same as `clip`, whose checks take longer than the work on arrays this small.
    return np.minimum(np.maximum(scaled, 0, out=scaled), 1, out=scaled)


def aimed(off_course: Floats) -> Floats:
    """From 0 to 1: how well a robot is turned, if it is so many degrees off."""
    return ramp(abs(off_course), 55, 20)


class Places:
    """All the places of a task's first arena, and how a robot stands to each."""

    def __init__(self, task: Task, survey: Signals) -> None:
        """`survey` holds the signals at poses all over the room."""
        layout, radius = task.layouts[0], task.robot.body.outer_radius
        self.grid = grid = Grid(layout)
        landmarks = find_landmarks(layout, grid, radius)
        self.free = landmarks[0].distance > task.robot.body.inner_radius - grid.pixel / 2
        """The cells in which the robot's center can be."""
        self._clear = ramp(landmarks[0].distance - radius, 0, radius / 2)
        self.near = near = max(0.12 * math.hypot(grid.width, grid.height), 2.2 * radius)
        self.all = places_among(landmarks, self.free, radius, near)
        self.all += places_of_signals(task, survey, self.all[ANYWHERE])
        self.signals = list(dict.fromkeys(place.signal[0] for place in self.all if place.signal))

        self._depths = np.column_stack([place.depth.ravel() for place in self.all])
        # Views in place of copies, since a class has thirty rooms in memory.
        columns = self._depths.T.reshape(-1, *grid.shape)
        self.all = [p._replace(depth=depth) for p, depth in zip(self.all, columns, strict=True)]
        self._slacks = np.array([place.slack for place in self.all], np.float32)
        self._headings = np.column_stack([_headings(place).ravel() for place in self.all])
        # Doubling an angle makes a heading and its opposite the same, and 0 makes all the same.
        folds = {"": 0, "along": 2}
        self._folds = np.array([folds.get(place.stance, 1) for place in self.all], np.uint8)
        self._degrees = (360 / 256 / self._folds.clip(1)).astype(np.float32)

    def fits(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        """Whether the robot's center can be at each point."""
        return self.free.take(self.grid.cells(x, y))

    def clear(self, signals: Signals) -> Floats:
        """0 if the robot touches a wall, and 1 if it plainly does not."""
        return self._clear.take(self.grid.cells(signals["x"], signals["y"]))

    def depth(self, signals: Signals, places: Indices | slice) -> Floats:
        """(..., places): how deep the robot is in each."""
        depths = self._depths.take(self.grid.cells(signals["x"], signals["y"]), axis=0)
        for index, place in enumerate(self.all if self.signals else []):
            if place.signal and place.signal[0] in signals:
                name, level, scale = place.signal
                depths[..., index] = (signals[name] - level) * scale
        return depths[..., places]

    def aim(self, signals: Signals, places: Indices | slice) -> Floats:
        """(..., places): how well it is turned for each, from 0 to 1."""
        return aimed(self.off_course(signals, places))

    def off_course(self, signals: Signals, places: Indices | slice) -> Floats:
        """(..., places): the degrees to turn left, to be turned as each asks."""
        wanted = self._headings.take(self.grid.cells(signals["x"], signals["y"]), axis=0)
        off = (wanted[..., places] - _as_byte(signals["heading"])[..., None]) * self._folds[places]
        return np.asarray(off.view(np.int8) * self._degrees[places])

    def slope(self, signals: Signals, places: Indices | slice) -> Floats:
        """(..., places): 1 if the robot points straight into each, -1 if straight out of it."""
        step, angle = 5 * self.grid.pixel, np.radians(signals["heading"])
        dx, dy = step / 2 * np.cos(angle), step / 2 * np.sin(angle)
        ahead = self._depths.take(self.grid.cells(signals["x"] + dx, signals["y"] + dy), axis=0)
        behind = self._depths.take(self.grid.cells(signals["x"] - dx, signals["y"] - dy), axis=0)
        return (ahead - behind)[..., places] * (self._slacks[places] / step)


def _as_byte(degrees: Floats) -> NDArray[np.uint8]:
    """An angle in 256ths of a turn, in which differences wrap around by themselves."""
    return (degrees * (256 / 360)).astype(np.int32).astype(np.uint8)


def _headings(place: Place) -> NDArray[np.uint8]:
    if place.toward is None:
        return np.zeros(place.depth.shape, np.uint8)
    up, across = np.gradient(place.toward)
    return _as_byte(np.degrees(np.arctan2(-up, -across)) + _TURNS[place.stance])
