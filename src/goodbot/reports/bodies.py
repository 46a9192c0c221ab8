"""The bodies that share an arena with the scored robot, seen from above."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from PIL import ImageColor

from goodbot.reports import style
from goodbot.reports.arena import plot_lamps, plot_polygons, point_size
from goodbot.reports.geometry import Points, placed
from goodbot.reports.robot import Outline, body_outlines
from goodbot.tasks.roster import BodyGroup, Roster

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CROWD = 24
"""More bodies than this are drawn as pixels, which keeps a page small."""
MOST_TRAILS = 6
"""With more bodies on the move, their paths would hide everything."""

_PALETTE = {"blue": style.BLUE, "red": style.RED, "green": style.GREEN, "orange": style.ORANGE}
_CROSS = np.array([(-1, 0), (1, 0), (0, 0), (0, 1), (0, -1), (0, 0)])


def color_of(group: BodyGroup) -> str:
    """Its color as "#rrggbb", from the pictures' own palette if that has one of the name."""
    red, green, blue, *_ = ImageColor.getrgb(group.color)
    if min(red, green, blue) > 220:
        return style.SILVER  # White would not show on the page.
    return _PALETTE.get(group.color, f"#{red:02x}{green:02x}{blue:02x}")


def outlines_of(group: BodyGroup, point: float) -> list[Outline]:
    """The picture of one of its bodies. What has no body is a cross, sized by a `point`."""
    color = color_of(group)
    if not group.body:
        return [Outline(_CROSS * 5 * point, color, width=1.5)]
    edge, arrowhead = body_outlines(group.body, color)
    return [edge, arrowhead] if group.is_robot else [edge._replace(opacity=0.7)]


def other_bodies(roster: Roster) -> Iterator[tuple[BodyGroup, list[int]]]:
    """Each group with the numbers of its bodies, apart from the scored robot."""
    for group in roster.groups:
        if numbers := [number for number in group.numbers if number]:
            yield group, numbers


def plot_bodies(axes: "Axes", roster: Roster, poses: Points) -> None:
    """Add every body but the scored robot, at its true size. `poses` is (bodies, 3)."""
    for group, numbers in other_bodies(roster):
        if group.lamp:
            plot_lamps(axes, poses[numbers, :2], size=8)
        for part in outlines_of(group, point_size(axes)):
            plot_polygons(
                axes,
                placed(part.points, poses[numbers]),
                facecolor=(part.color, part.opacity),
                edgecolor=part.color,
                linewidth=part.width,
                zorder=2.5,
                rasterized=len(roster) > CROWD,
            )


def plot_trails(axes: "Axes", roster: Roster, poses: Points) -> None:
    """Add where the other bodies came from. `poses` is (moments, bodies, 3)."""
    has_moved = np.ptp(poses[..., :2], axis=0).max(axis=1) > 2 * point_size(axes)
    for group, numbers in other_bodies(roster):
        x, y, _ = poses[:, [number for number in numbers if has_moved[number]]].T
        if np.count_nonzero(has_moved) > MOST_TRAILS:
            axes.plot(x[:, 0], y[:, 0], ".", color=color_of(group), ms=4, alpha=0.35, mew=0)
        else:
            axes.plot(x.T, y.T, color=color_of(group), linewidth=0.8, alpha=0.6)
            axes.plot(x[:, 0], y[:, 0], "o", color=color_of(group), ms=5, mfc=style.WHITE)


def bodies_key(roster: Roster) -> str:
    """A sentence that says which color is what, if there is more than the robot."""
    names = []
    for group, _ in other_bodies(roster):
        look = "as a glowing dot" if group.lamp and not group.body else f"in {group.color}"
        names.append(f"{group.name if group.key else 'others like it'} {look}")
    return f"With the robot: {', '.join(names)}." if names else ""
