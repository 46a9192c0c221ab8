"""From a grid of settings to its points."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

from goodbot.errors import InputError
from goodbot.tasks.loading import parse_settings

MAX_POINTS = 1000

Grid = Mapping[str, Iterable[Any]]
"""The values to try for each key: any key that `--set` takes, `learner` or `condition`."""


def parse_grid(axes: Iterable[str]) -> dict[str, list[Any]]:
    """Read KEY=VALUE,VALUE... Each value is TOML, or else plain text."""
    grid: dict[str, list[Any]] = {}
    for axis in axes:
        key, _, text = (part.strip() for part in axis.partition("="))
        if not key or not text:
            raise InputError(f"--grid {axis}: write KEY=VALUE,VALUE, such as brain.hidden=2,4,8")
        # As one TOML list, values may hold commas of their own.
        values = parse_settings([f"{key}=[{text}]"])[key]
        if not isinstance(values, list):
            parts = filter(str.strip, text.split(","))
            values = [parse_settings([f"{key}={part}"])[key] for part in parts]
        grid.setdefault(key, []).extend(values)
    return grid


def grid_points(grid: Grid) -> list[dict[str, Any]]:
    """Every combination, with the last key changing fastest."""
    axes = {key: _axis(key, values) for key, values in grid.items()}
    if math.prod(map(len, axes.values())) > MAX_POINTS:
        raise InputError(f"grid: it is over the limit of {MAX_POINTS:,} points; split it up")
    return [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]


def _axis(key: str, given: Iterable[Any]) -> list[Any]:
    if key == "seed":
        raise InputError("grid: seed: use --seeds for how many, and --seed for the first")
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"grid: {key}: expected a list of values, such as [{given!r}]")
    some = itertools.islice(given, MAX_POINTS + 1)
    values = [value.tolist() if hasattr(value, "tolist") else value for value in some]
    if not values or len({value_text(value) for value in values}) < len(values):
        raise InputError(f"grid: {key}: give at least one value, and each value once")
    return values


def value_text(value: object) -> str:
    """One of a grid's values, as a person would type it."""
    if value is None:
        return "none"
    if isinstance(value, type):
        return value.__name__
    return value if isinstance(value, str) else json.dumps(value, default=str)


def point_label(values: Mapping[str, Any]) -> str:
    """A point in words, such as "brain.hidden=4, learner=cma"."""
    return ", ".join(f"{key}={value_text(value)}" for key, value in values.items()) or "as it is"
