"""A driver: how one kind of motor, sensor or button is worked, as data for every language."""

import ast
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from goodbot.errors import unknown
from goodbot.model import Model
from goodbot.tasks import driver_code
from goodbot.tasks.driver_code import Code, Lines, Role
from goodbot.tasks.formulas import Name
from goodbot.tasks.kits import PRESETS
from goodbot.tasks.moving import table
from goodbot.tasks.toml import read_toml
from goodbot.tasks.units import Length, Number

GENERAL = Path(__file__).with_name("drivers.toml")
SECTIONS = ("setup", "before", "drive", "read", "after")
MAX_EXTENSIONS = 4


def _unquoted(pin: object) -> object:
    """Beside "A0", people write "4" for pin 4."""
    return int(pin) if isinstance(pin, str) and pin.isdecimal() and len(pin) <= 2 else pin


Pin = Annotated[Annotated[int, Field(ge=0, le=99, strict=True)] | Name, BeforeValidator(_unquoted)]
"""A number, or a name that the board knows, such as "A0"."""
Kind = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")]

_KEY_SORTS: dict[str, tuple[TypeAdapter[Any], str]] = {
    "pin": (TypeAdapter(Pin, config={"defer_build": True}), 'a pin, such as 13 or "A0"'),
    "number": (TypeAdapter(int | Number, config={"defer_build": True}), "a number"),
    "length": (TypeAdapter(Length, config={"defer_build": True}), 'a length, such as "3 mm"'),
}


class Driver(Model):
    """How a kind of part is worked. Its code is explained in [Kits](kits.md)."""

    extends: Kind | None = None
    """Another driver, whose boards, keys and variables it has too, and whose lines run first."""
    boards: list[str] = Field([], max_length=16)
    """The boards that can drive it. Without: any."""
    keys: dict[Name, Literal["pin", "number", "length"] | dict[str, int | Number | Code]] = Field(
        {}, max_length=16
    )
    """What each part of this kind gives: a pin, a number, a length in meters, or one of a table's
    words. In the code, the key's name stands for that value, or for the word's."""
    defaults: dict[Name, int | Number | str] = {}
    """Values for the keys that a part leaves out."""
    setup: Code = ""
    """Runs once, when the program starts."""
    before: Code = ""
    """Runs before the motors are set, or before the sensors are read."""
    drive: Code = ""
    """Runs a motor at `share` of its full power, from -1 to 1."""
    read: Code = ""
    """Reads a sensor or a button. Its last line is the raw value, which is rounded."""
    after: Code = ""
    """Runs after the motors are set, or after the sensors are read."""
    gives: Literal["number", "bit", "level", "millimeters", "travel"] = "number"
    """What `read` gives: 0 or 1; a level between the two of `raw`; a distance; or the millimeters
    that a wheel has rolled, of which the raw value is then the change in a second."""
    raw: tuple[Number, Number] | None = None
    """The raw values at which a sensor reads 0 and 1. Without: 0 and 1, or 0 and 1000 for
    millimeters."""

    @model_validator(mode="after")
    def _has_one_job(self) -> Self:
        if self.drive and self.read:
            raise ValueError("give `drive` for a motor or `read` for a sensor, not both")
        if self.raw and abs(self.raw[1] - self.raw[0]) < 1e-3:
            raise ValueError("raw: the two values must differ")
        return self

    @property
    def usual_raw(self) -> tuple[float, float]:
        """`raw`, or what goes with what it gives."""
        return self.raw or (0, 1000 if self.gives in ("millimeters", "travel") else 1)


@dataclass(frozen=True)
class Block:
    """The code under one of a driver's keys, with a part's values filled in."""

    section: str
    text: str
    family: str
    """The first of the drivers that extend one another. They share their variables."""

    def lines(self) -> Lines:
        """Its statements, which the caller is free to change."""
        return driver_code.parse(self.text)

    @functools.cached_property
    def pins(self) -> list[tuple[Pin, Role]]:
        """The pins that it uses, and what for."""
        return list(driver_code.pins_in(self.lines()))

    @functools.cached_property
    def calls(self) -> list[str]:
        """The name in each call that it makes."""
        return [name for name, _ in driver_code.calls_in(self.lines())]

    @functools.cached_property
    def is_shared(self) -> bool:
        """Whether it runs once for all the parts that have it."""
        names = (
            node.id for node in driver_code.nodes_in(self.lines()) if isinstance(node, ast.Name)
        )
        return self.section not in ("drive", "read") and not any(map(is_own, names))


def is_own(variable: str) -> bool:
    """Whether each part has a variable of its own under this name."""
    return variable.startswith("my_")


@functools.cache
def built_in_drivers() -> dict[str, Driver]:
    """The general drivers and those of the presets. Any task can name them."""
    return {
        kind: Driver.parse(content, path)
        for path in [GENERAL, *sorted(PRESETS.glob("*.toml"))]
        for kind, content in table(read_toml(path), "wiring", "drivers").items()
    }


def lineage(kind: str, own: Mapping[str, Driver]) -> dict[str, Driver]:
    """The driver of a kind, after those that it extends. `own` come before the built-in ones."""
    found: dict[str, Driver] = {}
    name: str | None = kind
    while name is not None:
        if name in found or len(found) > MAX_EXTENSIONS:
            raise ValueError(
                f"drivers.{kind}.extends: this goes in a circle, or over {MAX_EXTENSIONS} deep"
            )
        if not (driver := own.get(name) or built_in_drivers().get(name)):
            problem = unknown("driver", name, [*own, *built_in_drivers()])
            raise ValueError(f"drivers.{next(iter(found))}.extends: {problem}")
        found, name = {name: driver} | found, driver.extends
    return found


def values_of(drivers: Sequence[Driver], given: Mapping[str, Any]) -> dict[str, str]:
    """The piece of code that each of the drivers' keys stands for, from what a part gives."""
    keys = {key: sort for driver in drivers for key, sort in driver.keys.items()}
    defaults = {key: value for driver in drivers for key, value in driver.defaults.items()}
    given = defaults | {key: value for key, value in given.items() if value is not None}
    for key in sorted(defaults.keys() - keys.keys()):
        raise ValueError(f"defaults: {unknown('key', key, keys)}")
    values = {}
    for key, sort in keys.items():
        if key not in given:
            raise ValueError(f"the key {key!r} is missing")
        if isinstance(sort, dict):
            if str(given[key]) not in sort:
                raise ValueError(f"{key}: {unknown('value', given[key], sort)}")
            values[key] = str(sort[str(given[key])])
            continue
        adapter, wanted = _KEY_SORTS[sort]
        try:
            values[key] = repr(adapter.validate_python(given[key]))
        except ValidationError:
            raise ValueError(f"{key}: expected {wanted}, not {given[key]!r:.60}") from None
    return values


def blocks_of(drivers: Mapping[str, Driver], values: Mapping[str, str]) -> tuple[Block, ...]:
    """The checked code of a lineage, with `values` for its keys."""
    texts = tuple(
        (kind, section, text)
        for kind, driver in drivers.items()
        for section in SECTIONS
        if (text := getattr(driver, section))
    )
    return _checked(next(iter(drivers)), texts, tuple(values.items()))


@functools.lru_cache(maxsize=1024)
def _checked(
    family: str, texts: tuple[tuple[str, str, str], ...], values: tuple[tuple[str, str], ...]
) -> tuple[Block, ...]:
    place = texts[-1][0]
    try:
        filled = [driver_code.parse(text, dict(values)) for _, _, text in texts]
        checker, blocks = driver_code.Checker([line for lines in filled for line in lines]), []
        for (kind, section, _), lines in zip(texts, filled, strict=True):
            place = f"{kind}.{section}"
            checker.check(section, lines)
            blocks.append(Block(section, "\n".join(map(ast.unparse, lines)), family))
    except ValueError as error:
        raise ValueError(f"drivers.{place}: {error}") from None
    return tuple(blocks)
