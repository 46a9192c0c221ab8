"""Single frames of an episode, as pixels."""

import io
from collections.abc import Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from goodbot.reports.arena import draw_arena
from goodbot.reports.bodies import plot_bodies
from goodbot.reports.drawing import encode
from goodbot.reports.robot import plot_robot
from goodbot.tasks.layout import Layout
from goodbot.tasks.roster import Roster


def render_frame(
    layout: Layout, roster: Roster, poses: ArrayLike, reaches: Mapping[str, float] | None = None
) -> NDArray[np.uint8]:
    """(rows, columns, 3) of red, green and blue: an arena, with its bodies at (bodies, 3) poses.

    The first robot's beams are cut to `reaches`.
    """
    poses = np.asarray(poses, np.float64)
    drawing = draw_arena(layout).under(partial(plot_bodies, roster=roster, poses=poses))
    robot = roster.groups[0].as_robot
    drawing = drawing.under(partial(plot_robot, robot=robot, pose=poses[0], reaches=reaches))
    return np.array(Image.open(io.BytesIO(encode([drawing], "png"))).convert("RGB"))
