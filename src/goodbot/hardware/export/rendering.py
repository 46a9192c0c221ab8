"""Filling in the code templates, and writing the result to a folder."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from goodbot.errors import InputError
from goodbot.files import replacing
from goodbot.hardware import protocol
from goodbot.hardware.export.printer import number, plain
from goodbot.tasks import Task


def _label(text: str) -> str:
    """A block's label may be in any script, or emoji. MakeCode's own markup is all ASCII."""
    joiners = "\u200c\u200d"
    return "".join(
        plain(each) if each.isascii() or not (each.isprintable() or each in joiners) else each
        for each in text
    )


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("goodbot.hardware"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.globals.update(protocol=protocol)
_ENVIRONMENT.filters.update(
    number=number,
    plain=plain,
    c_float=lambda value: f"{number(float(value))}f",
    label=_label,
)


def render(templates: Mapping[str, str], task: Task, **context: Any) -> dict[str, str]:
    """The text of each file, from its template.

    Signal and pin names are identifiers by the time they get here. Other text must be made `plain`.
    """
    context |= {"title": plain(task.name), "robot": task.robot}
    return {
        name: _ENVIRONMENT.get_template(f"{template}.j2").render(context)
        for name, template in templates.items()
    }


def sketch_name(folder: Path) -> str:
    """The name of a sketch. The Arduino tools want it to be that of its folder."""
    name = folder.resolve().name
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}", name):
        raise InputError(
            f"{folder}: the Arduino IDE will not open a sketch of this name; give --out one with"
            " only letters (a to z), digits, - and _"
        )
    return name


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> list[Path]:
    """Write each file under its name into a folder that is new or empty."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder}: this folder is not empty; give --out a new one")
    except FileExistsError:
        raise InputError(f"{folder}: this is a file; give --out a new folder") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot make this folder: {error.strerror}") from None
    for name, content in files.items():
        with replacing(folder / name) as file:
            file.write(content.encode() if isinstance(content, str) else content)
    return [folder / name for name in files]
