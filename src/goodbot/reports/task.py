"""The pictures of a task: its arenas, where the robot starts, and the robot."""

from typing import TYPE_CHECKING

import numpy as np

from goodbot.analysis.traces import body_poses, pose_names
from goodbot.brains import blank_brain
from goodbot.errors import InputError, warn
from goodbot.reports import style
from goodbot.reports.arena import crop, draw_arena, point_size
from goodbot.reports.bodies import bodies_key, color_of, plot_bodies
from goodbot.reports.drawing import Drawing
from goodbot.reports.paths import view_around
from goodbot.reports.robot import beams, draw_sensors, plot_robot
from goodbot.sim.drivers import idle_drivers
from goodbot.sim.scoring import record
from goodbot.tasks import Task

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ARENAS = 8
SHOWN_STARTS = 150


def draw_task(task: Task) -> list[Drawing]:
    """Each arena with the robot at one start and dots at others, then the robots from close by."""
    arenas = {f"Arena {n}.": arena for n, arena in enumerate(task.arenas[:MOST_ARENAS], 1)}
    if task.evaluation.arena:
        arenas["Evaluation arena."] = task.evaluation.arena
    drawings = [
        _draw_starts(task.in_arenas([arena]), name if len(arenas) > 1 else "")
        for name, arena in arenas.items()
    ]
    unlike = [group for group in task.roster.robots if group.other and group.other.robot]
    robots = [draw_sensors(group.as_robot, group.name, color_of(group)) for group in unlike]
    return [*drawings, draw_sensors(task.robot), *robots]


def _draw_starts(task: Task, name: str) -> Drawing:
    layout, robot, ranges = task.layouts[0], task.robot, beams(task.robot)
    roster, signals = task.roster, [*pose_names(task), *ranges]
    # Where the others start does not depend on what drives them, which may be an outside agent.
    idle = idle_drivers(task)
    try:
        trace = record(task, blank_brain(task), SHOWN_STARTS, 1, signals=signals, drivers=idle)
    except InputError as error:
        warn(str(error))
        # A picture is the best help in mending an arena where the robot cannot start.
        return draw_arena(layout).captioned(f"{name} {error.cause}")
    worlds = body_poses(task, trace, slice(None))[:, 0]
    poses = worlds[:, 0]
    view = view_around(layout, roster, worlds) if len(roster) > 1 else layout.bounds
    # The start nearest the middle of them all hides the least.
    chosen = np.abs(poses[:, :2] - poses[:, :2].mean(axis=0)).sum(axis=1).argmin()
    reaches = {beam: float(trace.start[beam][chosen]) for beam in ranges}
    # In a swarm, dots would be taken for robots.
    has_dots = robot.count == 1 and np.ptp(poses[:, :2], axis=0).any()

    def plot(axes: "Axes") -> None:
        if has_dots:
            axes.plot(*poses[:, :2].T, ".", color=style.BLUE, markersize=4, alpha=0.3, mew=0)
        plot_bodies(axes, roster, worlds[chosen])
        if robot.body.outer_radius < 3 * point_size(axes):
            axes.plot(*poses[chosen, :2], "o", color=style.BLUE, markersize=14, alpha=0.25)
        before = set(axes.patches)
        plot_robot(axes, robot, poses[chosen], reaches)
        if view != layout.bounds:
            crop(axes, set(axes.patches) - before, view)

    key = "Dots are starts." if has_dots else ""
    caption = " ".join(filter(None, [name, key, bodies_key(roster)]))
    return draw_arena(layout, view).under(plot).captioned(caption)
