"""Measurements of a real robot, and the CSV sheet that holds them."""

import csv
import difflib
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, Field

from goodbot.errors import InputError, unknown
from goodbot.files import MEGABYTE, read_text, write_text
from goodbot.model import Model
from goodbot.tasks import Task
from goodbot.tasks.units import Degrees, Meters, Number, Seconds, Share

MAX_FILE_SIZE = 4 * MEGABYTE
MAX_TITLE_LINES = 50
SURFACES = {"black": 0.0, "white": 1.0}

_HEADING = re.compile(r"([a-z]+)[ _]*[(\[]?(.*?)[)\]]?")
_QUANTITY = re.compile(r"[-−+]?\d*[.,]?\d+ ?\D{0,8}")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][.,]\d{3}")


def _brightness(surface: object) -> object:
    if isinstance(surface, str) and surface.isalpha():
        if surface.lower() not in SURFACES:
            raise ValueError(unknown("surface", surface, SURFACES))
        return SURFACES[surface.lower()]
    return surface


class Measurement(Model):
    """One run of an action, or one reading of a sensor."""

    name: str
    """The action or the sensor."""
    seconds: Seconds | None = None
    """How long the action ran."""
    distance: Meters | None = None
    """From start to end of an action in a straight line; from a sensor to the wall or lamp."""
    turn: Degrees | None = None
    """How far an action turned the robot; left is positive."""
    surface: Annotated[Share, BeforeValidator(_brightness)] | None = None
    """What a floor sensor was over: black, white, or a brightness from 0 to 1."""
    reading: Number | None = None
    """The sensor's raw value, or its reading if the task has no wiring."""
    signal: Annotated[float, Field(ge=-1, le=1)] | None = None
    """In a step test, what the motors were told after this reading, which was at `seconds`."""
    place: str = Field("the measurements", exclude=True)
    """The file and line that it was read from, for messages."""


COLUMNS = ("name", "seconds", "distance", "turn", "surface", "reading")
"""Every sheet has these. One with a step test also has `signal`."""
GIVEN = {"floor": "surface", "range": "distance", "light": "distance"}
"""The sensors that can be calibrated, and the column that says what each was shown."""
FEWEST_GIVEN = {"floor": 2, "range": 2, "light": 3}
"""How many different surfaces or distances each has to be shown."""
_WITH_UNITS = ("seconds", "distance", "turn")
_OTHER_HEADINGS = {
    **dict.fromkeys(("time", "duration", "sec", "secs"), "seconds"),
    **dict.fromkeys(("angle", "rotation"), "turn"),
    "dist": "distance",
    "raw": "reading",
}


class _Row(NamedTuple):
    """A row under the header."""

    place: str
    cells: dict[str, str]
    """Its filled cells, by our name for the column."""
    units: dict[str, str]
    """The unit in each column's heading."""
    unread: list[str]
    """The headings of the user's own columns in which it has a number."""


def write_sheet(path: Path, measurements: Sequence[Measurement]) -> None:
    """Write a sheet that `read_sheet` and any spreadsheet can read."""
    text = io.StringIO()
    more = ["signal"] if any(each.signal is not None for each in measurements) else []
    sheet = csv.DictWriter(text, [*COLUMNS, *more], lineterminator="\n")
    with_units = {"distance": "distance (m)", "turn": "turn (deg)"}
    sheet.writerow({column: column for column in sheet.fieldnames} | with_units)
    words = {brightness: word for word, brightness in SURFACES.items()}
    for measurement in measurements:
        row = measurement.model_dump(exclude_none=True)
        cells = {key: value if key == "name" else f"{value:g}" for key, value in row.items()}
        if measurement.surface in words:
            cells["surface"] = words[measurement.surface]
        sheet.writerow(cells)
    write_text(path, text.getvalue())


def read_sheet(path: Path, task: Task) -> list[Measurement]:
    """Read a sheet as a spreadsheet saves it. Rows with nothing measured yet are left out."""
    names = {name.lower(): name for name in [*task.robot.action_motors, *task.robot.sensors]}
    measurements = []
    rows = list(_rows(path))
    filled = {column for row in rows for column in row.cells}
    for place, cells, units, unread in rows:
        name = names.get(cells.get("name", "").lower().replace(" ", "_"))
        if name and unread and (absent := [c for c in _columns_for(name, task) if c not in filled]):
            raise InputError(
                f"{place}: is {unread[0]!r:.60} the column {absent[0]!r}, which has no values?"
                " If so, rename it; if not, delete it"
            )
        if cells.keys() <= {"name"}:
            continue
        if "name" not in cells:
            raise InputError(
                f"{place}: the name is missing; every row needs one, and units go in the header,"
                " as in 'distance (cm)'"
            )
        if name is None:
            problem = unknown("action or sensor", cells["name"][:60], names.values())
            raise InputError(f"{place}: {problem}")
        content = {"name": name, "place": place}
        for column in cells.keys() - {"name"}:
            cell, unit = cells[column].replace("−", "-"), units[column]
            counted = column == "reading" and task.wiring is not None
            if (counted or unit == "mm") and _MAYBE_THOUSANDS.fullmatch(cell):
                raise InputError(
                    f"{place}: {column}: is {cell!r} about {cell[:-4]} or in the thousands?"
                    " Write it without a thousands separator, or with fewer decimals"
                )
            content[column] = in_unit(cell, unit if column in _WITH_UNITS else "")
        measurement = Measurement.parse(content, place)
        if _is_complete(measurement, task):
            measurements.append(measurement)
    if not measurements:
        raise InputError(f"{path}: there are no measurements under the header")
    return measurements


def in_unit(typed: str, unit: str) -> str:
    """A typed number with a point for its comma, and with `unit` unless it has one of its own."""
    text = typed.replace(",", ".")
    return f"{text} {unit}" if unit and text.removesuffix(".")[-1:].isdigit() else text


def _columns_for(name: str, task: Task) -> list[str]:
    """The columns of a row for this action or sensor: what was done, and then its results."""
    if sensor := task.robot.sensors.get(name):
        return [GIVEN[sensor.kind], "reading"] if sensor.kind in GIVEN else []
    return ["seconds", "distance", "turn"]


def _is_complete(measurement: Measurement, task: Task) -> bool:
    """False for a row that is yet to be measured. One that cannot be used is refused."""
    name, place = measurement.name, measurement.place
    columns = _columns_for(name, task) if measurement.signal is None else ["seconds", "reading"]
    if not columns:
        kind = task.robot.sensors[name].kind
        raise InputError(f"{place}: {name} is a {kind}, which has nothing to calibrate")
    needed, *results = columns
    if all(getattr(measurement, result) is None for result in results):
        return False
    if getattr(measurement, needed) is None:
        raise InputError(f"{place}: {name} needs a value in the column {needed!r}")
    return True


def _rows(path: Path) -> Iterator[_Row]:
    text = unicodedata.normalize("NFKC", read_text(path, MAX_FILE_SIZE))
    lines = io.StringIO(text, newline=None).readlines()
    start, separator, header = _find_header(lines, path)
    columns, units = _columns(header, f"{path}, line {start + 1}")
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            place = f"{path}, line {start + 1 + reader.line_num}"
            row = [cell.strip() for cell in row]
            if not any(row) or row == header or row[0].startswith("#"):
                continue
            if any(row[len(header) :]) or (separator == "," and _split_number(row, columns)):
                raise InputError(
                    f"{place}: the cells do not line up with the header; if numbers have decimal"
                    " commas, write them with points, or separate the cells with semicolons"
                )
            cells = {key: cell for key, cell in zip(columns, row, strict=False) if key and cell}
            own = zip(header, columns, row, strict=False)
            unread = [title for title, key, cell in own if not key and _QUANTITY.fullmatch(cell)]
            yield _Row(place, cells, units, unread)
    except csv.Error as error:
        raise InputError(f"{path}, line {start + 1 + reader.line_num}: {error}") from None


def _split_number(row: list[str], columns: list[str]) -> bool:
    """Whether a decimal comma has pushed cells into columns that no single row fills together."""
    filled = {column for column, cell in zip(columns, row, strict=False) if cell}
    return {"turn", "surface"} <= filled or {"surface", "distance"} <= filled


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in ",;\t|":
            cells = [cell.strip().strip('"').strip() for cell in line.split(separator)]
            if len(cells) > 2 and "name" in map(str.lower, cells):
                return number, separator, cells
    raise InputError(
        f"{path}: there is no header; begin with a row of the columns {', '.join(COLUMNS)}"
    )


def _columns(header: list[str], place: str) -> tuple[list[str], dict[str, str]]:
    """Our name for each column ("" for one of the user's own), and the units in the headings."""
    columns: list[str] = []
    units: dict[str, str] = {}
    matches = [_HEADING.fullmatch(heading.lower()[:100]) for heading in header]
    ours = {match[1] for match in matches if match}
    for heading, match in zip(header, matches, strict=True):
        column, unit = match.groups() if match else ("", "")
        if _OTHER_HEADINGS.get(column) not in {*ours, None}:
            column = _OTHER_HEADINGS[column]
        if column in units:
            raise InputError(f"{place}: there are two columns for {column!r}; keep one")
        if column in (*COLUMNS, "signal"):
            units[column] = unit
        elif difflib.get_close_matches(column, set(COLUMNS) - ours, cutoff=0.7):
            raise InputError(f"{place}: {unknown('column', heading, COLUMNS)}")
        columns.append(column if column in units else "")
    return columns, units
