"""What a calibration finds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.hardware.calibration.measurements import Measurement

Floats = NDArray[np.float64]

MOST_PLAUSIBLE = 8
"""A figure this many times the file's, or less by as much, is taken for a wrong unit."""
CHECK_UNITS = "check the units (a heading can give one, as in 'distance (cm)')"
FEWEST_FOR_NOISE = 5


class Comparison(NamedTuple):
    """Measured values beside what the file predicted and what the fit does."""

    title: str
    across: str
    unit: str
    given: Sequence[str] | Floats
    measured: Floats
    before: Floats
    after: Floats

    @property
    def errors(self) -> tuple[float, float]:
        """Root-mean-square, before and after."""
        return rms(self.measured - self.before), rms(self.measured - self.after)


@dataclass
class Fit:
    """The figures that a calibration changes, and how well they explain what was measured."""

    changes: dict[str, Any] = field(default_factory=dict)
    """New values by dotted key, as `Task.changed` takes them."""
    comparisons: list[Comparison] = field(default_factory=list)
    evens_out_motors: bool = False
    """Whether it turns the stronger motor down, which takes new firmware."""


def require_agreement(
    rows: Sequence[Measurement], column: str, expected: Floats, tolerance: Floats | float
) -> None:
    """Refuse the row whose `column` is farthest past its tolerance, such as a slipped decimal.

    `expected` has to come from a fit that one wrong row cannot pull along.
    """
    measured = np.array([getattr(row, column) for row in rows], float)
    measured = np.abs(measured) if column == "distance" else measured
    misses = np.nan_to_num(np.abs(measured - expected) / tolerance)
    if misses[worst := int(misses.argmax())] > 1:
        row, unit = rows[worst], {"distance": " m", "turn": "°"}.get(column, "")
        raise InputError(
            f"{row.place}: the {column} of {row.name} is {measured[worst]:.4g}{unit}, where about"
            f" {expected[worst]:.3g}{unit} is expected; correct this row or {CHECK_UNITS}"
        )


def past_dead_band(signals: Floats, dead_band: float) -> Floats:
    """The share of its top speed that a motor reaches at each signal."""
    return (signals - signals.clip(-dead_band, dead_band)) / (1 - dead_band)


def rms(values: Floats) -> float:
    """The root of the mean square."""
    return float(np.sqrt(np.mean(values**2)))


def uniform_width(misses: Floats) -> float:
    """The w for which noise uniform in ±w has the spread that a fit of two figures left over."""
    return math.sqrt(3 * np.sum(misses**2) / (len(misses) - 2))
