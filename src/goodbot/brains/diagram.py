"""A picture of a brain as plain data, which reports and pages draw without knowing its kind.

Lengths are in ems, the height of a label's text. x goes right and y down, from the top left corner.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.model import Model

Point = tuple[float, float]

LETTER = 0.55
"""The width of an average letter."""
MOST_UNITS = 24
"""Of a larger column of a network, this many units from all over it are drawn."""
_WIDTH = 32.0
"""What fits a phone. A network is this wide unless its columns would be too close."""
_ROW, _LEAST_GAP, _RADIUS = 1.7, 4.0, 0.5


class Node(Model):
    """A circle: a unit or a state."""

    at: Point
    radius: float
    label: str = ""
    """Inside the circle it may have several lines."""
    label_side: Literal["left", "right", "inside"] = "inside"
    label_size: float = 1.0
    look: Literal["plain", "faint", "marked"] = "plain"
    """A faint one stands for a unit's last value. A marked one, with a thick rim, comes first."""
    signal: str
    """What lights it while the robot runs."""
    span: tuple[float, float] = (0.0, 1.0)
    """The signal's values at which it is dark and fully lit."""
    lit_by: list[int] | None = None
    """If given, it is lit when the signal has one of these values, and is dark otherwise."""


class Edge(Model):
    """A cubic Bézier curve: a weight, or an arrow from one state to another."""

    curve: tuple[Point, Point, Point, Point]
    weight: float | None = None
    """From -1 to 1, as a share of its layer's strongest. None for an arrow, whose head is last."""
    label: str = ""
    label_at: Point = (0.0, 0.0)


class Diagram(Model):
    """A picture of a brain: circles for its units or states, and curves between them.

    Draw the edges in order, then the nodes, then all labels, scaled alike in x and y.
    """

    width: float
    height: float
    nodes: list[Node]
    edges: list[Edge]
    caption: str
    """Sentences that say how to read it."""


class Connections(NamedTuple):
    """The weights into one column of a network's diagram: (units, sources), by signal name."""

    sources: list[str]
    units: list[str]
    weights: NDArray[np.floating]


def network_diagram(
    layers: Sequence[Connections], spans: dict[str, tuple[float, float]], caption: str
) -> Diagram:
    """Columns from left to right: what the first layer reads, then each layer's units.

    A unit that is read before it is worked out appears a second time, faint, among the inputs.
    """
    later = {unit for layer in layers for unit in layer.units}
    columns = [_some(names) for names in (layers[0].sources, *(layer.units for layer in layers))]
    first = [f"last {name}" if name in later else _label(name) for name in columns[0]]
    last = [_label(name) for name in columns[-1]]
    left, right = (LETTER * max(map(len, labels)) + 1.5 for labels in (first, last))
    gap = max(_LEAST_GAP, (_WIDTH - left - right) / len(layers))
    height = _ROW * max(map(len, columns)) + 0.6

    nodes, edges, places = [], [], dict[str, Point]()
    for number, names in enumerate(columns):
        rows = height / 2 + (np.arange(len(names)) - (len(names) - 1) / 2) * _ROW
        own = {
            name: (left + number * gap, round(y, 2))
            for name, y in zip(names, rows.tolist(), strict=True)
        }
        if number:
            edges += _weights(layers[number - 1], places, own)
        places |= own
        labels = first if number == 0 else last if number == len(layers) else [""] * len(names)
        nodes += [
            Node(
                at=own[name],
                radius=_RADIUS,
                label=label,
                label_side="right" if number else "left",
                look="faint" if number == 0 and name in later else "plain",
                signal=name,
                span=spans.get(name, (0.0, 1.0)),
            )
            for name, label in zip(names, labels, strict=True)
        ]
    caption += " Blue weights are positive and red ones negative; stronger ones are thicker."
    width = left + len(layers) * gap + right
    return Diagram(width=width, height=height, nodes=nodes, edges=edges, caption=caption)


def _label(signal: str) -> str:
    """Without the prefix that keeps a brain's own signals apart from the task's."""
    return signal.removeprefix("hidden_")


def _some(names: list[str]) -> list[str]:
    count = min(len(names), MOST_UNITS)
    return [names[(2 * index + 1) * len(names) // (2 * count)] for index in range(count)]


def _weights(layer: Connections, sources: dict[str, Point], units: dict[str, Point]) -> list[Edge]:
    """The weights that can be seen, weakest first so that the strong ones lie on top."""
    shares, edges = layer.weights / (np.abs(layer.weights).max() or 1), []
    for row, column in zip(*np.nonzero(np.abs(shares) >= 0.03), strict=True):
        start, end = sources.get(layer.sources[column]), units.get(layer.units[row])
        if start and end:
            middle = (start[0] + end[0]) / 2
            curve = start, (middle, start[1]), (middle, end[1]), end
            edges.append(Edge(curve=curve, weight=round(float(shares[row, column]), 2)))
    return sorted(edges, key=lambda edge: abs(edge.weight or 0))
