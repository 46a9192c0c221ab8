"""Pictures that Matplotlib draws. It is slow to import, so that waits until one is wanted."""

import io
import re
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from markupsafe import Markup

from goodbot.reports.style import LINE_HEIGHT, LINE_LENGTH, RC_PARAMS, WIDTH

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_lock = threading.Lock()
"""Matplotlib's settings belong to the process, so one thread at a time borrows them."""


@dataclass(frozen=True)
class Drawing:
    """A picture: a chart, an arena or a diagram. Its height and width are in points."""

    plot: "Callable[[Axes], None]"
    """Draws it on any Matplotlib axes."""
    height: float
    caption: str = ""
    width: float = WIDTH

    def under(self, layer: "Callable[[Axes], object]") -> Self:
        """The same picture, with what `layer` draws on top."""

        def plot(axes: "Axes") -> None:
            self.plot(axes)
            layer(axes)

        return replace(self, plot=plot)

    def captioned(self, words: str) -> Self:
        """The same picture, with these words before any caption that it has."""
        return replace(self, caption=f"{words} {self.caption}".strip())

    def svg(self) -> Markup:
        """An `<svg>` element for a page or a file. Its text stays text."""
        text = encode([replace(self, caption="")], "svg").decode()
        # Matplotlib's style sheet would reach the whole page, and its groups' names would repeat.
        text = re.sub(r'(?s)<(style|metadata).*?</\1>|(?<=<g) id="[^"]*"', "", text)
        return Markup(re.sub(r"\s*\n\s*", " ", text[text.index("<svg") :]))

    def _repr_html_(self) -> str:
        return str(self.svg())


def encode(drawings: Sequence[Drawing], kind: str, dpi: float = 144) -> bytes:
    """A file of a `kind` such as "png": the drawings, two to a row, under their captions."""
    from matplotlib import style
    from matplotlib.figure import Figure

    columns = min(2, len(drawings))
    rows = [drawings[first : first + columns] for first in range(0, len(drawings), columns)]
    captions = [max(map(_caption_height, row)) for row in rows]
    heights = [max(each.height for each in row) + captions[n] for n, row in enumerate(rows)]
    width, height, file = columns * max(each.width for each in drawings), sum(heights), io.BytesIO()
    with _lock, style.context(["default", RC_PARAMS]), warnings.catch_warnings():
        if kind == "svg":
            # Whatever shows the file has its own fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        figure = Figure((width / 72, height / 72))
        for index, drawing in enumerate(drawings):
            row, column = divmod(index, columns)
            top = 1 - (sum(heights[:row]) + captions[row]) / height
            axes = figure.add_subplot()
            drawing.plot(axes)
            axes.set_title(textwrap.fill(drawing.caption, LINE_LENGTH), pad=2)
            if axes.axison:
                figure.set_layout_engine("constrained")
            else:
                share = drawing.height / height
                axes.set_position((column / columns, top - share, 1 / columns, share))
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        figure.savefig(file, format=kind, dpi=dpi, metadata=undated)
    return file.getvalue()


def _caption_height(drawing: Drawing) -> float:
    lines = len(textwrap.wrap(drawing.caption, LINE_LENGTH))
    return LINE_HEIGHT * lines + 6 if lines else 0
