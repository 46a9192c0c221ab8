"""A brain's diagram. Each kind of brain lays out its own, and this draws any of them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from goodbot.brains import Brain, Tricks
from goodbot.brains.diagram import Diagram, Edge, Node
from goodbot.reports import style
from goodbot.reports.arena import plot_polygons, show_plane
from goodbot.reports.drawing import Drawing
from goodbot.reports.geometry import arc, placed
from goodbot.reports.robot import ARROWHEAD

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_EDGES = 400
"""Of more, only the strongest are drawn."""


def draw_brain(brain: Brain) -> Drawing:
    """A brain's diagram, as wide as it has to be for its smallest text to be read."""
    diagram = brain.diagram()
    em = style.SMALL / min(node.label_size for node in diagram.nodes)
    plot = partial(_plot_diagram, diagram=diagram, em=em)
    width = max(style.WIDTH, diagram.width * em)
    return Drawing(plot, diagram.height * em, diagram.caption, width)


def draw_each_trick(brain: Brain) -> Iterator[Drawing]:
    """A diagram for each trick of a set of tricks, or the one of any other brain."""
    if not isinstance(brain, Tricks):
        yield draw_brain(brain)
        return
    said = set[str]()
    for name, trick in brain.tricks.items():
        drawing = draw_brain(trick.brain)
        key = "" if drawing.caption in said else drawing.caption
        said.add(key)
        yield replace(drawing, caption=key).captioned(f"The trick “{name}”.")


def _plot_diagram(axes: "Axes", diagram: Diagram, em: float) -> None:
    show_plane(axes, (0, diagram.height, diagram.width, 0))
    edges = sorted(diagram.edges, key=lambda edge: abs(edge.weight or 1))
    _plot_edges(axes, edges[-_MOST_EDGES:], em)
    for node in diagram.nodes:
        _plot_node(axes, node, em)


def _plot_edges(axes: "Axes", edges: list[Edge], em: float) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    for edge in edges:
        if edge.weight is None:
            color, strength = style.GRAY, 0.4
            across, down = np.subtract(edge.curve[3], edge.curve[2])
            tip = *edge.curve[3], np.degrees(np.arctan2(down, across))
            plot_polygons(axes, [placed(0.8 * (ARROWHEAD - ARROWHEAD[0]), tip)], color=color, lw=0)
        else:
            color, strength = style.BLUE if edge.weight > 0 else style.RED, abs(edge.weight)
        curve = Path(edge.curve, [Path.MOVETO, *[Path.CURVE4] * 3])
        ink = color, 0.25 + 0.7 * strength
        axes.add_artist(PathPatch(curve, fill=False, edgecolor=ink, linewidth=0.2 + 2 * strength))
        if edge.label:
            blank = {"color": (style.WHITE, 0.85), "pad": 0.3, "linewidth": 0}
            axes.text(*edge.label_at, edge.label, size=em, ha="center", va="center", bbox=blank)


def _plot_node(axes: "Axes", node: Node, em: float) -> None:
    color = {"plain": style.INK, "faint": style.SILVER, "marked": style.BLUE}[node.look]
    sides = {"left": (-1, "right"), "inside": (0, "center"), "right": (1, "left")}
    side, align = sides[node.label_side]
    rim = 3 if node.look == "marked" else 1
    circle = node.at + arc(node.radius, step=8)
    axes.fill(*circle.T, facecolor=style.WHITE, edgecolor=color, linewidth=rim, zorder=2)
    x, y = node.at[0] + side * (node.radius + 0.3), node.at[1]
    axes.text(x, y, node.label, size=em * node.label_size, ha=align, va="center")
