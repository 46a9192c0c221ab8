"""Lists of the bodies that a robot's sensor may see, so that only those are tested exactly.

One list serves all the lanes, so it has every body that matters in any of them. Its first word is
1 more than its length, or 0 if the bodies were too many to list. Their places in `shapes` follow.
"""

from typing import Any

import numpy as np

from goodbot.sim.lanes import Lanes, words
from goodbot.sim.stage import Row, Rows, inline

LIST_ROWS = 16
"""A power of two, so that a list that is too long wraps round."""


@inline
def count_of(lanes: Lanes, neighbors: Row, bands: Rows) -> tuple[Any, bool]:
    """How many bodies there are to look at, and whether they are those of a list."""
    end = np.intp(words(lanes, neighbors)[0])
    return (end - 1, True) if end else (len(bands), False)


@inline
def place_of(lanes: Lanes, neighbors: Row, index: int, is_listed: bool) -> Any:
    """The place in `shapes` of one of those."""
    return words(lanes, neighbors)[1 + index] if is_listed else np.uint32(index)


@inline
def append(lanes: Lanes, out: Row, end: int, place: int, is_wanted: bool) -> int:
    """Add to a list that ends at the word `end`, which is 1 at first. Returns its new end."""
    # Written either way, since a branch here is often guessed wrong.
    words(lanes, out)[end & LIST_ROWS * len(lanes) - 1] = place
    return end + is_wanted


@inline
def close(lanes: Lanes, out: Row, end: int) -> None:
    """Finish a list. An end of 0 gives up on it."""
    words(lanes, out)[0] = end if end < LIST_ROWS * len(lanes) else 0
