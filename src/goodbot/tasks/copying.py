"""A new task file to edit, made from the starter or from any other task."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit

from goodbot.errors import InputError
from goodbot.files import read_text
from goodbot.tasks.changes import kept_of_robot, make_way_for, with_preset
from goodbot.tasks.evaluation import MAX_STEPS
from goodbot.tasks.kits import is_kit_file
from goodbot.tasks.loading import build_task, find_task, load_task
from goodbot.tasks.moving import LINE_MARGIN, Content, table
from goodbot.tasks.paths import rename_files
from goodbot.tasks.task import Task
from goodbot.tasks.toml import MAX_FILE_SIZE
from goodbot.tasks.upgrading import upgraded

STARTER = Path(__file__).with_name("starter.toml")

_INDENT = "    "
_ITEMS_A_LINE = 4
_HEADER = """\
# A goodbot task. `goodbot show FILE` draws it and `goodbot train FILE` trains it.
# Every key is explained in docs/task-reference.md of goodbot's manual.
"""


class Draft:
    """A copy of a task's file that is being changed, comments and all, and the task that it is."""

    def __init__(self, source: str | Path, name: str | Path) -> None:
        """`name` is what errors call it."""
        original = find_task(source)
        self.task, self._name = load_task(source), name
        self._first_step_time = self.task.robot.step_time
        text = read_text(original, MAX_FILE_SIZE).replace("\r\n", "\n")
        self.document = document = tomlkit.parse(text.removeprefix(_HEADER))
        # The new task takes its name from its file, and is no longer the one that a study measured.
        document.pop("name", None)
        # Nor is it a stored task any more, so it must not be read as one.
        upgraded(document, original).pop("format", None)
        for part in (document, *table(document, "conditions").values()):
            table(part).pop("published", None)

    def change_robot(self, robot: Content) -> None:
        """Put another robot's table, such as {"preset": "xrp"}, in place of its own."""
        kit = with_preset(robot, self.task.folder, self._name)
        make_way_for(kit, self.document, self.task.folder, self._name)
        robot = robot | kept_of_robot(self.document)
        if list(old := table(self.document, "robot")) == list(robot):
            old.update(robot)
        else:
            self.document["robot"] = robot
        self._rebuild()

    def keep_durations(self) -> None:
        """Give episodes more steps, if that is needed to last as many seconds as the source's."""
        more = max(self._first_step_time / self.task.robot.step_time, 1)
        for name, key in (
            ("episode", "steps"),
            ("evaluation", "goal_steps"),
            ("self_play", "steps"),
        ):
            if key in (part := table(self.document, name)):
                part[key] = min(round(part[key] * more), MAX_STEPS)
        self._rebuild()

    def change_room(self, arena: Content) -> None:
        """Put another arena in place of its own, and take out what went with the old one."""
        self.task = _laid_out(self.task, arena)
        self._write_arena()

    def change_room_to_line(self, arena: Content) -> None:
        """The same for a picture of a line, which is found to be black or white."""
        found, refusals = [], []
        for color in ("black", "white"):
            try:
                found.append(_laid_out(self.task, {**arena, "line": color}))
            except InputError as error:
                refusals.append(error)
        if not found:
            raise refusals[0]
        self.task = max(found, key=_line_merit)
        self._write_arena()

    def add_objects(self, objects: Mapping[str, Content]) -> None:
        """Give it more entries under `[objects]`."""
        if not objects:
            return
        self.task = self.task.changed({"objects": objects})
        section = self.document.setdefault("objects", tomlkit.table(is_super_table=True))
        for name, keys in objects.items():
            section[name] = {key: _as_toml(value) for key, value in keys.items()}

    def text(self, rename: Callable[[Path], str], name: str | None = None) -> str:
        """The finished file, in which each map and picture is called what `rename` says."""
        rename_files(self.document, lambda file: rename(self.task.folder / file))
        return _HEADER + tomlkit.dumps({"name": name} if name else {}) + self.document.as_string()

    def _rebuild(self) -> None:
        content = {"name": Path(self._name).stem[:100], **self.document.unwrap()}
        self.task = build_task(content, self._name, self.task.folder, {})

    def _write_arena(self) -> None:
        arena, document = tomlkit.table(), self.document
        for key, value in self.task.arenas[0].model_dump(mode="json", exclude_unset=True).items():
            arena[key] = _as_toml(value)
        document.pop("arenas", None)
        document["arena"] = arena.add(tomlkit.nl())
        table(document, "evaluation").pop("arena", None)
        if test := table(document, "evaluation", "punishment"):
            test["start"] = tomlkit.inline_table()


def new_task(
    name: str | Path,
    source: str | Path | None = None,
    *,
    robot: str | None = None,
    picture: str | Path | None = None,
    width: float | str | None = None,
    height: float | str | None = None,
    corners: Sequence[Sequence[float]] | None = None,
) -> Path:
    """Write NAME.toml, which must not exist yet. The source's comments are kept.

    Without a `source` it is the starter, or for another robot `avoid`.
    `robot` is a preset to take the place of its robot, and `picture` shows a room to take the
    place of its own: a floor if the source's is painted, or else walls. `width` is its real width.
    In a slanted photo, `corners` are the pixels of a rectangle of that width and `height`.
    """
    if not Path(name).name.removesuffix(".toml").strip(" ."):
        raise InputError(f"{str(name)!r} cannot be a task's name; try: goodbot new my-robot")
    given = {"width": width, "height": height, "corners": corners}
    details = {key: value for key, value in given.items() if value}
    if details and not picture:
        raise InputError(f"--{next(iter(details))} describes a --picture; give that too")
    path = Path(name if Path(name).suffix.lower() == ".toml" else f"{name}.toml")
    # The starter's rules read light sensors, which no preset has.
    draft = Draft(source or ("avoid" if robot else STARTER), path)
    if robot:
        draft.change_robot({"preset": str(Path(robot).resolve()) if is_kit_file(robot) else robot})
        draft.keep_durations()
    if picture:
        _move_into(draft, Path(picture).resolve(), details)
    text = draft.text(lambda file: _way_to(file, path.parent))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        if path.exists():
            raise InputError(f"{path}: this already exists; choose another name") from None
        raise InputError(f"{path}: cannot write this file: {error.strerror}") from None
    return path


def _way_to(file: Path, folder: Path) -> str:
    """A relative path, which survives when both are moved. Between two drives there is none."""
    file, folder = file.resolve(), folder.resolve()
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()


def _move_into(draft: Draft, picture: Path, details: Content) -> None:
    """Move a draft to the room that a picture or a file of points shows."""
    old, named = draft.task.arenas[0], {"file": str(picture), **details}
    if picture.suffix.lower() in (".csv", ".tsv", ".txt"):
        draft.change_room({"course": named, "line": "black"})
    elif "width" not in details:
        raise InputError(f'{picture.name}: give the real width of what it shows: --width "120 cm"')
    elif old.has_course:
        draft.change_room_to_line({"floor_picture": {**named, "margin": LINE_MARGIN}})
    else:
        is_painted = old.patches or old.floor_picture
        draft.change_room({"floor_picture" if is_painted else "wall_picture": named})


def _line_merit(task: Task) -> float:
    """How likely a line is to be the one that is meant: its length, but less for a white one.

    Black tape may be edged with white, which is then a line too, and even a longer one. So a white
    line counts only as far as the floor is dark.
    """
    layout = task.layouts[0]
    length = layout.course.length if layout.course else 0
    if layout.arena.line == "black":
        return length
    return length * float(np.mean(layout.floor.brightness < 64))


def _laid_out(task: Task, arena: Content) -> Task:
    """The task in one other arena, which is read now so that a mistake writes no file."""
    moved = task.changed({"arenas": [arena]})
    moved.layouts[0].facts()
    return moved


def _as_toml(value: Any, indent: str = "") -> Any:
    """A value as a person would type it: tables inline, and long lists over several lines."""
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update({key: _as_toml(part, indent) for key, part in value.items()})
        return inline
    if not isinstance(value, list):
        return value
    items, array = [_as_toml(part, indent + _INDENT) for part in value], tomlkit.array()
    is_tables = len(value) > 1 and isinstance(value[0], dict)
    if len(value) <= _ITEMS_A_LINE and not is_tables:
        array.extend(items)
        return array
    count = 1 if is_tables else _ITEMS_A_LINE
    for first in range(0, len(items), count):
        array.add_line(*items[first : first + count], indent=indent + _INDENT)
    array.add_line(indent=indent)
    return array
