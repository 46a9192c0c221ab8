"""What `goodbot teach` and `play` share: the options of their page, and their progress bars."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

from typer import Option

Port = Annotated[int, Option(min=0, max=65535, help="The page's port. Default: any free one.")]
Host = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Listen here and show a QR code for phones; 0.0.0.0 is every network."
        " Default: this computer only.",
    ),
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Print the link and open nothing.")]


@contextmanager
def progress_bars() -> Iterator[Callable[[str, float], None]]:
    """A bar for each slow thing that a lesson reports, and none if there is no such thing."""
    from goodbot.progress import Show, progress_bar

    with ExitStack() as stack:
        bars: dict[str, Show] = {}

        def report(what: str, share: float) -> None:
            if what not in bars:
                stack.close()
                bars.clear()
                bars[what] = stack.enter_context(progress_bar(what))
            bars[what](share)

        yield report
