"""Courses of tape."""

import functools
import math

import numpy as np
from mass.robots import PIXEL, through_a_spot
from PIL import Image, ImageDraw
from scipy.interpolate import splev, splprep

TAPE = 0.019
MARGIN = 0.25
SPACING = 0.005


def _smooth(*points):
    closed = np.array([*points, points[0]], float)
    return np.transpose(splev(np.linspace(0, 1, 600), splprep(closed.T, s=0, per=True)[0]))


def _polar(radius, stretch=1.0):
    angles = np.linspace(0, math.tau, 600)
    return np.column_stack([stretch * np.cos(angles), np.sin(angles)]) * radius(angles)[:, None]


def _stadium(length, radius):
    half = np.linspace(-math.pi / 2, math.pi / 2, 100)
    end = np.column_stack([length / 2 + radius * np.cos(half), radius * np.sin(half)])
    return np.vstack([end, -end, end[:1]])


class Course:
    """A closed line of black tape on white. `gaps` are (from, to) in meters along it."""

    def __init__(self, corners, gaps=()):
        corners = np.array(corners, float)
        corners += MARGIN - corners.min(axis=0)
        along = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T)))
        self.length, self.size = along[-1], corners.max(axis=0) + MARGIN
        marks = np.arange(0, self.length, SPACING)
        self.points = np.column_stack([np.interp(marks, along, each) for each in corners.T])
        self.taped = np.ones(len(marks), bool)
        for first, last in gaps:
            self.taped[(marks > first - TAPE / 2) & (marks < last + TAPE / 2)] = False

    @functools.cached_property
    def picture(self):
        """One PIXEL a cell, with its first row at the top."""
        image = Image.new("L", tuple(np.round(self.size / PIXEL).astype(int)), 255)
        for x, y in self.points[self.taped] / PIXEL:
            ImageDraw.Draw(image).circle((x, image.height - y), TAPE / 2 / PIXEL, fill=0)
        return image

    @functools.cached_property
    def floor(self):
        return through_a_spot(np.asarray(self.picture)[::-1] / 255)

    def straight_after(self, at):
        """The first point from `at` on with tape and no corner nearby, as people start a robot."""
        for here in range(at, at + len(self.points)):
            near = np.arange(here - 20, here + 21) % len(self.points)
            back, middle, front = self.points[near[[0, 20, -1]]]
            if self.taped[near].all() and math.dist((back + front) / 2, middle) < 0.012:
                return here
        return at


TUNING = {
    "stadium": Course(_stadium(0.9, 0.3)),
    "bean": Course(_polar(lambda a: 0.5 + 0.13 * np.cos(2 * a) + 0.09 * np.sin(3 * a), 1.2)),
    "eight": Course(
        [(0.8 * math.sin(a), 0.4 * math.sin(2 * a)) for a in np.linspace(0, math.tau, 600)]
    ),
}
MORE_TUNING = {
    "clover": Course(_polar(lambda a: 0.58 + 0.13 * np.cos(4 * a))),
    "hairpin": Course(
        _smooth((0, 0), (0.7, -0.1), (1.4, 0), (1.5, 0.4), (1.1, 0.5), (0.7, 0.55), (0.7, 0.95),
                (0.4, 1.2), (0, 1), (-0.15, 0.5))
    ),
    "esses": Course(
        _smooth((0, 0), (0.8, -0.1), (1.7, 0), (1.9, 0.45), (1.6, 0.85), (1.25, 0.65), (0.9, 0.85),
                (0.55, 0.65), (0.15, 0.85), (-0.15, 0.45))
    ),
}  # fmt: skip
SET_ASIDE = {
    "peanut": Course(_polar(lambda a: 0.52 + 0.23 * np.cos(2 * a) + 0.04 * np.sin(a))),
    "boot": Course(
        _smooth((0, 0), (0.7, -0.05), (1.4, 0), (1.55, 0.3), (1.25, 0.5), (0.85, 0.45), (0.6, 0.75),
                (0.65, 1.2), (0.3, 1.35), (0, 1.1), (0.05, 0.55))
    ),
    "chicane": Course(
        _smooth((0, 0), (0.4, -0.08), (0.75, -0.03), (1, 0.22), (1.4, 0.1), (1.75, 0.3), (1.7, 0.8),
                (1.25, 0.95), (0.75, 0.75), (0.25, 0.95), (-0.15, 0.8), (-0.22, 0.35))
    ),
}  # fmt: skip
"""No setting of goodbot was chosen by a result on these."""
CONTEST = Course(
    [(0, 0), (1, 0), (1, 1.1), (1.6, 1.1), (1.6, 0.55), (0, 0.55), (0, 0)],
    gaps=[(0.45, 0.55), (4.3, 4.4)],
)
"""A crossing, right angles and two gaps of 10 cm."""
