"""Quantities in task files: a number in meters, seconds or degrees, or text such as "8 cm"."""

import math
import re
from contextlib import suppress
from typing import Annotated

from pydantic import BeforeValidator, Field

from goodbot.errors import InputError, unknown

LARGEST = 100_000
"""The bound on any quantity, which keeps its square well inside float32."""

_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([^\d\s,.].*)?")

Units = dict[str, float]
"""The size of each unit, by its symbol, in the first of them."""

LENGTHS: Units = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "in": 0.0254, "ft": 0.3048}
ANGLES: Units = {"deg": 1.0, "rad": 180 / math.pi, "rev": 360.0}
TIMES: Units = {"s": 1.0, "ms": 0.001, "us": 1e-6, "min": 60.0, "h": 3600.0}


def _per_time(units: Units) -> Units:
    return {f"{a}/{b}": units[a] / TIMES[b] for b in ("s", "min", "h") for a in units}


SPEEDS: Units = _per_time(LENGTHS) | {"mph": 0.44704}
TURN_RATES: Units = _per_time(ANGLES)
MASSES: Units = {"kg": 1.0, "g": 0.001, "oz": 0.028349523125, "lb": 0.45359237}
ACCELERATIONS: Units = {f"{name}/s2": size for name, size in LENGTHS.items()} | {"g": 9.81}

_SPELLINGS = {
    "m": "meter metre",
    "cm": "centimeter centimetre",
    "mm": "millimeter millimetre",
    "km": "kilometer kilometre",
    "in": 'inch inches " ″ ”',
    "ft": "foot feet ' ′ ’",
    "kg": "kilogram kilo",
    "g": "gram gramme",
    "oz": "ounce",
    "lb": "pound",
    "deg": "degree ° º",
    "rad": "radian",
    "rev": "revolution turn rotation",
    "s": "sec second",
    "s2": "s² s^2 sec2 sec² sec^2",
    "ms": "msec millisecond",
    "us": "µs μs microsecond",
    "min": "minute",
    "h": "hr hour",
    "m/s": "mps",
    "km/h": "kph kmh",
    "deg/s": "dps",
    "rev/min": "rpm",
}
_SYMBOLS = {word: symbol for symbol, words in _SPELLINGS.items() for word in words.split()}
_SYMBOLS |= {symbol: symbol for symbol in _SPELLINGS}


def unit_size(typed: str, units: Units) -> float:
    """The size of a unit as people type it: "CM", "inches", "meters per second"."""
    words = re.split(r"\s*/\s*|\s+(?:per|an?)\s+", typed.lower().strip(" ."))
    symbol = "/".join(_SYMBOLS.get(w) or _SYMBOLS.get(w.removesuffix("s"), w) for w in words)
    if symbol not in units:
        raise ValueError(unknown("unit", typed, units))
    return units[symbol]


def read_number(text: str, place: str, advice: str) -> float:
    """A number in a file of numbers, or an InputError that names its place and gives advice."""
    with suppress(ValueError):
        if abs(number := float(text)) <= LARGEST:
            return number
    raise InputError(f"{place}: {text!r:.40} is not a number within ±{LARGEST:,}; {advice}")


def _in_units(units: Units) -> BeforeValidator:
    def convert(value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("expected a number, not true or false")
        if not isinstance(value, str):
            return value
        match = _QUANTITY.fullmatch(value.strip()[:100].replace("−", "-"))
        if not match:
            example = f"0.5 {next(iter(units))}"
            raise ValueError(f"expected a number or text such as {example!r}, not {value!r:.60}")
        number, unit = match.groups()
        return float(number) * (unit_size(unit, units) if unit else 1.0)

    return BeforeValidator(convert)


def _from_percent(value: object) -> object:
    match = _QUANTITY.fullmatch(value.strip()[:100]) if isinstance(value, str) else None
    return float(match[1]) / 100 if match and match[2] == "%" else value


Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Meters = Annotated[Number, _in_units(LENGTHS)]
Length = Annotated[Meters, Field(ge=1e-4)]
Degrees = Annotated[Number, _in_units(ANGLES)]
Seconds = Annotated[Number, Field(ge=1e-4), _in_units(TIMES)]
Duration = Annotated[Number, Field(ge=0), _in_units(TIMES)]
Mass = Annotated[Number, Field(ge=1e-6), _in_units(MASSES)]
Acceleration = Annotated[Number, Field(gt=0), _in_units(ACCELERATIONS)]
MetersPerSecond = Annotated[Number, Field(gt=0), _in_units(SPEEDS)]
DegreesPerSecond = Annotated[Number, Field(gt=0), _in_units(TURN_RATES)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_from_percent)]
Point = tuple[Meters, Meters]
