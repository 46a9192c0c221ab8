"""An arena seen from above, in meters."""

import math
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from goodbot.reports import style
from goodbot.reports.drawing import Drawing
from goodbot.reports.geometry import Points, rectangle
from goodbot.tasks.cells import FREE, OCCUPIED, UNKNOWN
from goodbot.tasks.layout import Bounds, Layout, outline

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_MARGIN = 10
"""Points around an arena. Below it is twice as much, for the scale."""
_LETTER = 6.5
"""About the points across a letter."""
_MOST_PIXELS = 1000
"""Along a side of a floor or a map, as it is handed to Matplotlib."""
_MOST_VECTOR_WALLS = 2000
_CELL_OPACITIES = {FREE: 0, OCCUPIED: 215, UNKNOWN: 65}
"""A map's cells are black laid over the floor, this strongly out of 255."""
_DARKEST_FLOOR = 165
"""Black paint is drawn gray, so that paths and walls show on it."""


def draw_arena(layout: Layout, view: Bounds | None = None) -> Drawing:
    """An arena, or the part of it in `view`. Its `plot(axes)` goes under whatever else is there."""
    left, bottom, right, top = frame(view or layout.bounds)
    plot = partial(_plot_arena, layout=layout, view=view or layout.bounds)
    return Drawing(plot, style.WIDTH * (top - bottom) / (right - left))


def frame(view: Bounds) -> Bounds:
    """The edges of the picture that shows `view`, which is never much taller than wide."""
    left, bottom, right, top = view
    point = max(right - left, top - bottom) / (style.WIDTH - 2 * _MARGIN)
    middle, half, margin = (left + right) / 2, point * style.WIDTH / 2, point * _MARGIN
    return middle - half, bottom - 2.2 * margin, middle + half, top + margin


def show_plane(axes: "Axes", bounds: Bounds) -> None:
    """Make axes show just these bounds, undistorted and without ticks."""
    axes.set(xlim=bounds[::2], ylim=bounds[1::2], aspect="equal")
    axes.set_axis_off()


def point_size(axes: "Axes") -> float:
    """The length of one point, in the units of the plane that `axes` shows."""
    return float(np.ptp(axes.get_xlim())) / style.WIDTH


def plot_polygons(axes: "Axes", polygons: Any, **look: Any) -> None:
    """Many closed shapes, each of (corners, 2), as one collection."""
    from matplotlib.collections import PolyCollection

    axes.add_collection(PolyCollection(polygons, **look), autolim=False)


def plot_lamps(axes: "Axes", places: Points, size: float = 14) -> None:
    """A glowing dot, `size` points wide, at each of (n, 2) places."""
    axes.plot(*places.T, "o", color=style.ORANGE, ms=size, mec=(style.YELLOW, 0.6), mew=0.43 * size)


def crop(axes: "Axes", artists: Iterable["Artist"], view: Bounds) -> None:
    """Hide whatever these artists draw outside `view`."""
    from matplotlib.patches import Polygon

    window = Polygon(rectangle(view), transform=axes.transData)
    for artist in artists:
        artist.set(clip_on=True, clip_path=window)


def _plot_arena(axes: "Axes", layout: Layout, view: Bounds) -> None:
    from matplotlib.patches import Polygon

    before = set(axes.get_children())
    _plot_ground(axes, layout, view)
    plot_polygons(axes, layout.solids, color=style.GRAY, linewidth=0)
    _plot_walls(axes, layout)
    _plot_places(axes, layout, np.ptp(frame(view)[::2]) / style.WIDTH)
    added = set(axes.get_children()) - before
    for artist in added:
        artist.set_zorder(artist.get_zorder() / 10)
    if view != layout.bounds:
        crop(axes, added, view)
        axes.add_patch(Polygon(rectangle(view), fill=False, color=style.SILVER, linestyle="--"))
    show_plane(axes, frame(view))
    _plot_scale(axes, view)


def _plot_ground(axes: "Axes", layout: Layout, view: Bounds) -> None:
    arena, cells = layout.arena, layout.cells
    if arena.patches or arena.floor_picture or arena.course or arena.floor < 1:
        floor = layout.floor
        to_meters = np.array([(floor.pixel, 0), (0, floor.pixel), (floor.left, floor.bottom)])
        colors = Image.merge("RGB", [Image.fromarray(band.brightness) for band in layout.colors])
        paler = np.linspace(_DARKEST_FLOOR, 255, 256).round().tolist() * 3
        part, place = _part_in_view(axes, colors, to_meters, view)
        axes.imshow(part.point(paler), **place)
    if cells:
        origin, right, up = cells.to_meters(np.array([(0, 0), (1, 0), (0, 1)]))
        to_meters = np.array([right - origin, up - origin, origin])
        opacities = Image.fromarray(cells.states).point(lambda s: _CELL_OPACITIES.get(s, 0))
        part, place = _part_in_view(axes, opacities, to_meters, view)
        axes.imshow(Image.merge("RGBA", [Image.new("L", part.size)] * 3 + [part]), **place)


def _part_in_view(
    axes: "Axes", image: Image.Image, to_meters: Points, view: Bounds
) -> tuple[Image.Image, dict[str, Any]]:
    """The part of an image that is in view, no larger than needed, and `imshow`'s place for it.

    `to_meters` is (3, 2): the step from column to column, that from row to row, and the origin.
    """
    from matplotlib.transforms import Affine2D

    placing, size = Affine2D.from_values(*to_meters.ravel()), np.array(image.size)
    seen = placing.inverted().transform(rectangle(view))
    left, bottom = np.floor(seen.min(axis=0)).clip(0, size - 1).astype(int).tolist()
    right, top = np.ceil(seen.max(axis=0)).clip(1, size).astype(int).tolist()
    factor = math.ceil(max(right - left, top - bottom) / _MOST_PIXELS)
    place = {"extent": (left, right, bottom, top), "transform": placing + axes.transData}
    return image.reduce(factor, (left, bottom, right, top)), place | {"origin": "lower"}


def _plot_walls(axes: "Axes", layout: Layout) -> None:
    many = len(layout.segments) > _MOST_VECTOR_WALLS
    # One line with gaps is drawn far sooner than a line for each wall.
    ends = np.pad(layout.segments, ((0, 0), (0, 2)), constant_values=np.nan).reshape(-1, 2)
    axes.plot(*ends.T, color=style.INK, linewidth=0.4 if many else 1.3, rasterized=many)
    border = layout.cells.corners if layout.cells else rectangle(layout.bounds)
    axes.fill(*border.T, fill=False, color=style.INK, linewidth=1.3, zorder=2)


def _plot_places(axes: "Axes", layout: Layout, point: float) -> None:
    taken = [layout.target] if layout.target else []
    for name, shape in layout.arena.regions.items():
        corners = outline(shape)
        axes.fill(*corners.T, color=(style.SKY, 0.15), ec=style.BLUE, linewidth=0.7, linestyle="--")
        (x, y), (width, height) = corners.mean(axis=0), np.ptp(corners, axis=0)
        place = {"x": x, "y": y, "ha": "center", "va": "center"}
        if height > 2 * width and width < _LETTER * len(name) * point:
            # A narrow one, such as a goal, is named along the side that faces the middle.
            way = 1 if x < np.mean(layout.bounds[::2]) else -1
            place |= {"x": x + way * (width / 2 + 9 * point), "rotation": 90}
        elif any(math.dist((x, y), spot) < height / 8 for spot in taken):
            # Rings around one center are named above them.
            place |= {"y": corners[:, 1].max(), "va": "bottom"}
        taken.append((x, y))
        axes.text(s=name, color=style.BLUE, **place)
    if course := layout.course:
        axes.plot(*course.path.T, color=style.RED, linewidth=0.8)
    plot_lamps(axes, np.reshape([light.at for light in layout.arena.lights], (-1, 2)))
    if layout.target:
        axes.plot(*layout.target, "o", color=style.GREEN, markersize=11, mfc=style.WHITE, mew=2)
        axes.plot(*layout.target, "o", color=style.GREEN, markersize=3)


def _plot_scale(axes: "Axes", view: Bounds) -> None:
    point = point_size(axes)
    most, x, y = 80 * point, axes.get_xlim()[0] + _MARGIN * point, view[1] - 11 * point
    power = 10 ** math.floor(math.log10(most))
    length = max(step * power for step in (1, 2, 5) if step * power <= most * 1.001)
    axes.plot([x, x + length], [y, y], color=style.GRAY, zorder=0.3)
    text = f"{length:g} m" if length >= 1 else f"{length * 100:g} cm"
    axes.text(x + length + 5 * point, y, text, color=style.GRAY, va="center")
