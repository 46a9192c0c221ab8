"""Finding the course on a floor.

The middle of the tape is cut at its junctions into strokes. Their ends are then joined in pairs:
across a gap if they point at each other, and through a junction by the straightest way. That
makes routes, of which the longest is the course. Lengths here are in widths of the tape.
"""

import itertools
import math
from collections import ChainMap, defaultdict

import numpy as np
import scipy
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.tasks.course import Course, Points, distances_along
from goodbot.tasks.floor import FINEST_PIXEL, Floor
from goodbot.tasks.tape import WIDTHS, Mask, Tape, find_tape, grown

LONGEST_GAP = 15
SHORTEST_BRANCH = 3
"""A shorter dead end is a mark beside the line, and two junctions that are closer are one."""
SMALLEST_COURSE = 10
"""Across. Anything smaller is a letter or a logo."""
SHARPEST_TURN = 60
"""Degrees that a route may turn at a crossing, or at each side of a gap."""
AS_STRAIGHT = 45
"""Degrees by which a way through a fork may turn more than the straightest, and still be taken."""
MOST_STROKES = 4000
MOST_FORKS = 48

Joints = dict[int, int]
"""The end that each end is joined to. Stroke n has the ends 2n and 2n + 1."""


def trace_line(floor: Floor, color: str) -> list[Course]:
    """The routes of the black or white tape on a floor, with the course first."""
    every = max(1, round(FINEST_PIXEL / floor.pixel))
    shades, pixel = floor.brightness[::every, ::every], every * floor.pixel
    tape = find_tape(shades if color == "black" else 255 - shades, pixel)
    corner = np.add((floor.left, floor.bottom), floor.pixel / 2)
    # Tape has floor on both sides. Only if there is none such may it run along the picture's edge.
    for beyond in (0, 255) if tape else ():
        assert tape
        width = tape.width * pixel
        routes = [
            Course.through(corner + width * points, closed=closed, width=width)
            for points, closed in _routes(tape, beyond)
        ]
        if large := sorted(filter(_is_large, routes), key=lambda route: -route.length):
            return large + [each for each in routes if each not in large and _meets(each, large[0])]
    raise InputError(
        f"arena.line: there is no {color} line on this floor. A line is {WIDTHS[0] * 1000:g} to"
        f" {WIDTHS[1] * 1000:g} mm wide and at least {SMALLEST_COURSE} times as long; check its"
        f" color, and that the floor really is {shades.shape[1] * pixel:.3g} m wide"
    )


def _is_large(route: Course) -> bool:
    return math.hypot(*np.ptp(route.points, axis=0)) >= SMALLEST_COURSE * route.width


def _meets(branch: Course, course: Course) -> bool:
    ends = branch.points[[0, -1], None]
    return bool(np.linalg.norm(ends - course.points, axis=2).min() < 2 * course.width)


def _routes(tape: Tape, beyond: int) -> list[tuple[Points, bool]]:
    """The points of each route, and whether it is closed."""
    strokes, junctions = _cut(tape, beyond)
    if not strokes:
        return []
    outward = [stroke[::step] for stroke in strokes for step in (-1, 1)]
    tips, aims = np.array([_tip(points) for points in outward]).swapaxes(0, 1)
    meeting = defaultdict(list)
    for end, junction in enumerate(junctions):
        meeting[junction].append(end)
    free = meeting.pop(0, []) + [ends[0] for ends in meeting.values() if len(ends) == 1]
    joints = _bridge_gaps(free, tips, aims)

    lengths = [float(distances_along(stroke)[-1]) for stroke in strokes]
    dead = set(free) - joints.keys()
    stubs = {end // 2 for end in dead if lengths[end // 2] < SHORTEST_BRANCH - 1}
    choices = []
    for ends in meeting.values():
        through = [end for end in ends if end // 2 not in stubs]
        choices.append(_ways_through(through if len(through) > 1 else ends, aims))
    joints = _best_joints(joints, choices, lengths)
    for a, b in joints.items():
        outward[a] = np.vstack([outward[a], *_corner(tips[[a, b]], aims[[a, b]])])
    return [
        (np.vstack([outward[end] for end in ends]), ends[-1] in joints)
        for ends in _chains(joints, len(strokes))
    ]


def _cut(tape: Tape, beyond: int) -> tuple[list[Points], list[int]]:
    """The strokes between junctions, and the number of the junction at each end, or 0 for none."""
    skeleton, square = tape.skeleton, np.ones((3, 3), np.uint8)
    neighbors = scipy.ndimage.convolve(skeleton.view(np.uint8), square, mode="constant") - 1
    # A junction's zone is the skeleton within one width of a pixel where it branches.
    zones = grown(skeleton & (neighbors > 2), tape.width) & skeleton
    paths = _paths(skeleton & ~zones)
    if len(paths) > MOST_STROKES:
        raise InputError(
            f"arena.line: the floor has over {MOST_STROKES:,} marks like pieces of tape; crop the"
            " picture to the course, or paint the rest out"
        )
    strokes = []
    for path in paths:
        is_between = _around(zones, path[0]).any() and _around(zones, path[-1]).any()
        if is_between and len(path) < (SHORTEST_BRANCH - 2) * tape.width:
            zones[tuple(path.T)] = True
        elif len(path) > max(2, tape.width / 2) and tape.runs_along(path, beyond):
            strokes.append(path)
    labels, count = scipy.ndimage.label(zones, square)
    junctions = []
    for number, path in enumerate(strokes, count + 1):
        ends = [int(_around(labels, path[at]).max()) for at in (0, -1)]
        # A loop that meets no junction gets one of its own, which joins its two ends.
        is_loop = len(path) > 8 and abs(path[0] - path[-1]).max() <= 2 and not ends[0]
        junctions += [number, number] if is_loop else ends
    return [_smoothed(path[:, ::-1] / tape.width, tape.width) for path in strokes], junctions


def _around(picture: NDArray[np.generic], pixel: NDArray[np.intp]) -> NDArray[np.generic]:
    """A pixel and its eight neighbors."""
    row, column = pixel
    return picture[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]


def _paths(curves: Mask) -> list[NDArray[np.intp]]:
    """The (row, column) of each pixel of each curve, in order. No pixel has three neighbors."""
    left, paths = set(map(tuple, np.argwhere(curves).tolist())), []
    steps = list(itertools.product((-1, 0, 1), repeat=2))
    for first in sorted(left):
        if first not in left:
            continue
        left.remove(first)
        path = [first]
        for _ in "forth", "back":
            while near := left & {(path[-1][0] + up, path[-1][1] + right) for up, right in steps}:
                path.append(min(near))
                left.remove(path[-1])
            path.reverse()
        paths.append(np.array(path))
    return paths


def _smoothed(points: Points, pixels: float) -> Points:
    """A stroke without the steps of its pixels, which would add 5% to its length."""
    return scipy.ndimage.gaussian_filter1d(points, max(1.5, pixels / 4), axis=0, mode="nearest")


def _tip(points: Points) -> tuple[Points, Points]:
    """Where a stroke ends, and the unit vector that it points along there."""
    back = distances_along(points[::-1])[1:]
    # The very end may bend toward a corner of the tape.
    near, far = np.searchsorted(back, [min(0.4, back[-1] / 8), 2.5])
    aim = points[::-1][near] - points[::-1][far]
    return points[-1], aim / max(math.hypot(*aim), 1e-9)


def _corner(tips: Points, aims: Points) -> list[Points]:
    """The point that two joined ends both point at, if they make a corner close by."""
    if not -0.7 < aims[0] @ aims[1] < 0.95:
        return []
    reaches = np.linalg.solve(np.column_stack([aims[0], -aims[1]]), tips[1] - tips[0])
    is_close = reaches.min() > 0 and reaches.max() < SHORTEST_BRANCH
    return [tips[0] + reaches[0] * aims[0]] if is_close else []


def _bridge_gaps(ends: list[int], tips: Points, aims: Points) -> Joints:
    """Join ends that point at each other, the shortest and straightest gaps first."""
    ways = tips[ends][None] - tips[ends][:, None]
    gaps = np.linalg.norm(ways, axis=2).clip(1e-9)
    off = np.degrees(np.arccos((np.einsum("ijk,ik->ij", ways, aims[ends]) / gaps).clip(-1, 1)))
    off = np.maximum(off, off.T)
    # A short gap may lie in a bend or be a missing corner, and a long one has to be straight.
    allowed = np.interp(gaps, [4, LONGEST_GAP], [SHARPEST_TURN, 25])
    pairs = np.argwhere(np.triu((gaps <= LONGEST_GAP + 1) & (off <= allowed), 1))
    costs = gaps * (1 + off / 20)
    return _matched([(costs[a, b], ends[a], ends[b]) for a, b in pairs])


def _ways_through(ends: list[int], aims: Points) -> list[Joints]:
    """How the ends at a junction may be joined: straightest first, then as good at a fork."""
    pairs = [
        (math.degrees(math.acos(np.clip(-aims[a] @ aims[b], -1, 1))), a, b)
        for a, b in itertools.combinations(ends[:16], 2)
    ]
    if len(ends) > 3:
        return [_matched([pair for pair in pairs if pair[0] <= SHARPEST_TURN])]
    return [{a: b, b: a} for turn, a, b in sorted(pairs) if turn <= min(pairs)[0] + AS_STRAIGHT]


def _best_joints(bridges: Joints, choices: list[list[Joints]], lengths: list[float]) -> Joints:
    """Settle the forks so that the course is a loop if it can be, and is long."""

    def merit(joints: Joints) -> float:
        return max(
            sum(lengths[end // 2] for end in ends) * (2 if ends[-1] in joints else 1)
            for ends in _chains(joints, len(lengths))
        )

    joints = bridges | {a: b for ways in filter(None, choices) for a, b in ways[0].items()}
    forks = [ways for ways in choices if len(ways) > 1][:MOST_FORKS]
    # A loop may need two forks changed at once, so a few are tried in every combination.
    for first in range(0, len(forks), 4):
        some = forks[first : first + 4]
        ends = {end for ways in some for way in ways for end in way}
        others = {a: b for a, b in joints.items() if a not in ends}
        combined = (dict(ChainMap(others, *ways)) for ways in itertools.product(*some))
        joints = max(combined, key=merit)
    return joints


def _matched(pairs: list[tuple[float, int, int]]) -> Joints:
    """Join pairs of (cost, end, end), the cheapest first, so that no end is used twice."""
    joints: Joints = {}
    for _, a, b in sorted(pairs):
        if a not in joints and b not in joints:
            joints[a], joints[b] = b, a
    return joints


def _chains(joints: Joints, count: int) -> list[list[int]]:
    """The ends by which each route leaves its strokes: from every open end, then around loops."""
    chains, used = [], set[int]()
    for first in sorted(range(2 * count), key=joints.__contains__):
        ends: list[int] = []
        entered: int | None = first
        while entered is not None and entered // 2 not in used:
            used.add(entered // 2)
            ends.append(entered ^ 1)
            entered = joints.get(entered ^ 1)
        if ends:
            chains.append(ends)
    return chains
