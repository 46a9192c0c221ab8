"""A robot's path as the carbot paper draws it: an arrowhead and the action's initials a step."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.analysis.traces import body_poses, pose_names
from goodbot.reports import style
from goodbot.reports.arena import draw_arena, plot_polygons, point_size
from goodbot.reports.bodies import MOST_TRAILS, plot_bodies, plot_trails
from goodbot.reports.drawing import Drawing
from goodbot.reports.geometry import Points, placed
from goodbot.reports.robot import ARROWHEAD, plot_robot
from goodbot.sim.trace import Trace
from goodbot.tasks import Task
from goodbot.tasks.layout import Bounds, Layout, outline
from goodbot.tasks.robot import Robot
from goodbot.tasks.roster import Roster

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ACTION_KEY = "F is forward, B backward, L left, R right and S standing still."

_FEW_STEPS = 30
"""Up to this many, every step gets its arrowhead."""


class Route(NamedTuple):
    """Some steps of one episode."""

    roster: Roster
    layout: Layout
    bodies: Points
    """(steps + 1, bodies, 3): each one's x, y and heading, beginning before the first step."""
    actions: list[str]
    """The initials of each step's action."""

    @property
    def robot(self) -> Robot:
        """The scored robot."""
        return self.roster.groups[0].as_robot

    @property
    def poses(self) -> Points:
        """(steps + 1, 3): those of the scored robot."""
        return self.bodies[:, 0]

    def part(self, first: int, stop: int) -> "Route":
        """The steps from `first` up to `stop`."""
        return self._replace(bodies=self.bodies[first : stop + 1], actions=self.actions[first:stop])


def route_signals(task: Task) -> list[str]:
    """What a trace must hold for `route_of`."""
    return [*pose_names(task), *task.robot.drive.motors]


def route_of(task: Task, trace: Trace, episode: int = 0) -> Route:
    """One episode of a trace as a route, without the steps after it ended."""
    robot, layout = task.robot, task.layouts[episode % len(task.layouts)]
    steps = np.count_nonzero(trace["alive"][episode])
    bodies = body_poses(task, trace, episode)[: steps + 1]
    motors = (trace[name][episode, :steps] for name in robot.drive.motors)
    return Route(task.roster, layout, bodies, action_initials(robot, *motors))


def action_initials(
    robot: Robot, first: NDArray[np.float32], second: NDArray[np.float32]
) -> list[str]:
    """The initials, such as "FL" or "B", of what each setting of the two motors does.

    For a car, L and R say where it steers, which in reverse is not the way it turns.
    """
    speed, turn = robot.drive.mixing.motion(first, second)
    speed, turn = speed / robot.top_speed, turn / robot.top_turn
    if robot.drive.kind == "car":
        turn = turn * np.sign(speed)
    ways = np.select([speed > 0.1, speed < -0.1], ["F", "B"], "")
    sides = np.select([turn > 0.1, turn < -0.1], ["L", "R"], "")
    return [way + side or "S" for way, side in zip(ways.tolist(), sides.tolist(), strict=True)]


def view_of(route: Route) -> Bounds:
    """The part of the arena to draw: all of it, unless the route would be too small to see."""
    layout, places = route.layout, route.poses[:, :2]
    if len(route.roster) > 1:
        return view_around(layout, route.roster, route.bodies)
    lowest, highest = np.reshape(layout.bounds, (2, 2))
    half = max(0.6 * np.ptp(places, axis=0).max(), 12 * route.robot.body.outer_radius)
    if half > (highest - lowest).max() / 5:
        return layout.bounds
    x, y = (places.min(axis=0) + places.max(axis=0)) / 2
    return x - 1.4 * half, y - half, x + 1.4 * half, y + half


def view_around(layout: Layout, roster: Roster, poses: Points) -> Bounds:
    """The part of an arena with its regions and bodies at (..., 3) poses; if most, all."""
    places = np.vstack(
        [poses[..., :2].reshape(-1, 2), *map(outline, layout.arena.regions.values())]
    )
    lowest, highest = np.reshape(layout.bounds, (2, 2))
    largest = max(group.as_robot.body.outer_radius for group in roster.groups)
    half = 0.55 * np.ptp(places, axis=0).max() + 2 * largest
    if 2 * half > 0.8 * (highest - lowest).min():
        return layout.bounds
    x, y = np.clip((places.min(axis=0) + places.max(axis=0)) / 2, lowest + half, highest - half)
    return x - half, y - half, x + half, y + half


def draw_route(route: Route, color: str = style.BLUE, labels: bool = False) -> Drawing:
    """A route in its arena, from a ring at its start. `labels` writes its actions out."""
    arena = draw_arena(route.layout, view_of(route))
    return arena.under(partial(_plot_route, route=route, color=color, labels=labels))


def _plot_route(axes: "Axes", route: Route, color: str, labels: bool) -> None:
    places, point = route.poses[:, :2], point_size(axes)
    marked = _marked_steps(route, point)
    if len(route.roster) > 1:
        plot_bodies(axes, route.roster, route.bodies[-1])
        plot_robot(axes, route.robot.model_copy(update={"sensors": {}}), route.poses[-1])
        plot_trails(axes, route.roster, route.bodies)
    if route.robot.count > MOST_TRAILS:
        # It is one of a swarm, whose shape its arrowheads would hide.
        axes.plot(*places.T, color=style.GRAY, linewidth=0.5, alpha=0.6)
        return
    axes.plot(*places.T, color=color, linewidth=1.1, alpha=0.75)
    axes.plot(*places[0], "o", color=color, markersize=8, mfc=style.WHITE, mew=1.5)
    arrowheads = placed(ARROWHEAD * 11 * point, route.poses[marked])
    plot_polygons(axes, arrowheads, facecolor=color, edgecolor=style.WHITE, linewidth=0.5, zorder=3)
    if labels:
        ends = [(0, "start"), (len(places) - 1, "end")]
        texts = [*ends, *((step, route.actions[step - 1]) for step in marked)]
        edges = np.column_stack([axes.get_xlim(), axes.get_ylim()])
        for (x, y), text in _place_labels(places / point, marked, texts, edges / point):
            axes.text(x * point, y * point, text, ha="center", va="center")


def _marked_steps(route: Route, point: float) -> list[int]:
    """The poses that get an arrowhead: all of a few, or else those far enough apart."""
    steps = len(route.actions)
    if steps <= _FEW_STEPS:
        return list(range(1, steps + 1))
    travel = np.hypot(*np.diff(route.poses[:, :2], axis=0).T).cumsum()
    spacing = max(40 * point, travel[-1] / 40)
    return sorted({*(np.flatnonzero(np.diff(travel // spacing, prepend=0)) + 1).tolist(), steps})


def _place_labels(
    places: Points, marked: list[int], labels: list[tuple[int, str]], edges: Points
) -> Iterator[tuple[Points, str]]:
    """For each label that finds room, the side of its step with the most. Lengths are in points."""
    taken = [(*places[step], 5.0) for step in [0, *marked]]
    line = np.linspace(places[:-1], places[1:], 1 + 300 // len(places)).reshape(-1, 2)
    angles = np.radians(np.arange(0, 360, 30))
    for step, text in labels:
        half = 3.3 * len(text)
        spots = places[step] + np.column_stack([(half + 9) * np.cos(angles), 15 * np.sin(angles)])
        x, y, halves = np.transpose(taken)
        gaps = np.maximum(abs(spots[:, :1] - x) - halves - half, abs(spots[:, 1:] - y) - 11)
        # Among free spots, the one that is least likely to be read as a neighbor's.
        on_line = (abs(spots[:, None] - line) < (half + 1, 7)).all(axis=2).any(axis=1)
        crowding = np.exp(-gaps / 8).sum(axis=1) + on_line
        corner = np.array([half, 6])
        inside = ((spots - corner > edges[0]) & (spots + corner < edges[1])).all(axis=1)
        room = np.where(inside & (gaps.min(axis=1) > 0), -crowding, -np.inf)
        if np.isfinite(room.max()):
            taken.append((*spots[room.argmax()], half))
            yield spots[room.argmax()], text
