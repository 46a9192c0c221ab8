"""Finding and reading a task: a built-in one, a TOML file, or the one in a run's folder."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from goodbot.errors import InputError, unknown, warn
from goodbot.files import FORMAT, check_format, refuse_wrapper
from goodbot.tasks.changes import build
from goodbot.tasks.kits import PRESETS, looks_like_kit
from goodbot.tasks.paths import rename_files
from goodbot.tasks.slips import likely_slips
from goodbot.tasks.task import Task
from goodbot.tasks.toml import read_toml
from goodbot.tasks.upgrading import upgraded

BUILT_IN = Path(__file__).parent / "builtin"


def built_in(folder: Path = BUILT_IN) -> dict[str, Path]:
    """The built-in tasks, or with `PRESETS` the built-in robots, by name."""
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def find_task(source: str | Path) -> Path:
    """The file of a built-in name, of a path, or in the folder of a run or a calibration."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"task: expected a name, a path or a task, such as run.task; got {source!r:.60}"
        )
    names = built_in()
    if isinstance(source, str) and source in names:
        return names[source]
    path = Path(source)
    found = list(path.glob("task.toml")) or list(path.glob("*.toml"))
    if not found:
        refuse_wrapper(path, "task.toml")
    if path.is_dir():
        if len(found) != 1:
            raise InputError(f"{path}: this is a folder; name the task's TOML file")
        return found[0]
    if not path.suffix and len(path.parts) == 1 and not path.is_file():
        if path.with_suffix(".toml").is_file():
            raise InputError(f"unknown task {path.name!r}; did you mean {path}.toml?")
        if path.name in built_in(PRESETS):
            raise InputError(f'{path} is a robot; write preset = "{path}" under [robot] in a task')
        raise InputError(unknown("task", str(source), names) + ", or the path of a TOML file")
    return path


def load_task(
    source: str | Path, condition: str | None = None, changes: Mapping[str, Any] | None = None
) -> Task:
    """Read a built-in task or a TOML file.

    `condition` names one of its variants. `changes` maps dotted keys to new values, such as
    {"brain.hidden": 8}.
    """
    path = find_task(source)
    given = upgraded(read_toml(path), path)
    if looks_like_kit(given) and not changes:
        raise InputError(
            f"{source}: the key 'arena' is missing; if this is a kit, make a task for it with"
            f" `goodbot new NAME --robot {source}`"
        )
    content = {"name": path.stem[:100], **given}
    check_format({"format": FORMAT, **content}, source)
    task = build_task(content, source, path.parent.resolve(), changes or {}, condition)
    for slip in likely_slips(task):
        warn(f"{source}: {slip}")
    return task


def as_task(
    given: Task | str | Path, condition: str | None = None, changes: Mapping[str, Any] | None = None
) -> Task:
    """A task, or the one that a name or a path stands for, with a condition and changes.

    Pass on a name or a path as it is. Only the file has the preset, and patterns such as `floor_*`,
    which are filled in after the changes.
    """
    if not isinstance(given, Task):
        return load_task(given, condition, changes)
    if condition is None:
        return given.changed(dict(changes)) if changes else given
    content = given.model_dump(exclude_unset=True)
    return build_task(content, given.name, given.folder, changes or {}, condition)


def build_task(
    content: dict[str, Any],
    source: object,
    folder: Path,
    changes: Mapping[str, Any],
    condition: str | None = None,
) -> Task:
    """Check the content of a task file, after its preset, condition and changes are applied."""
    task = build(Task, content, source, changes, folder, condition)
    task._folder = folder
    return task


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """Read KEY=VALUE pairs. A value is TOML, or `none` for no value, or else plain text."""
    settings = {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not key or not equals:
            raise InputError(f"--set {pair}: write KEY=VALUE, such as brain.hidden=8")
        try:
            settings[key] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            settings[key] = None if text == "none" else text
    # A map that is named on the command line is relative to the current folder, not the task.
    rename_files(settings, lambda name: str(Path(name).absolute()))
    return settings
