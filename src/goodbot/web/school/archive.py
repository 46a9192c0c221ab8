"""All of a class's work as one zip file, without the secrets of its links."""

import math
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from goodbot.runs.folder import write_csv
from goodbot.web.school.desk import Desk
from goodbot.web.school.roster import TEACHER
from goodbot.web.school.workspace import TEACH

COLUMNS = "student", "job", "robot", "room", "result", "folder"


async def list_work(desks: list[Desk]) -> tuple[dict[str, Path], list[dict[str, Any]]]:
    """The `folders` and the `table` for `write_archive`. Open lessons are saved first."""
    folders, table = dict[str, Path](), list[dict[str, Any]]()
    for desk in desks:
        await desk.save_lesson()
        student, workspace = desk.student, desk.workspace
        home = folder_name(student.number, student.name)
        folders |= {f"{home}/{name}": workspace.folder / name for name in ("rooms", "photos")}
        for work in workspace.contents.works:
            name = f"{home}/{folder_name(work.number, work.job, work.robot, work.room_name)}"
            folders[name], result = workspace.folder_of(work.number), _result(desk.describe(work))
            row = student.name, work.job, work.robot, work.room_name, result, name
            table.append(dict(zip(COLUMNS, row, strict=True)))
        if not workspace.contents.works and student.number != TEACHER:
            table.append(dict.fromkeys(COLUMNS) | {"student": student.name})
    return folders, table


def _result(about: dict[str, Any]) -> str:
    """What has come of a work, given `Desk.describe` of it."""
    if about["job"] == TEACH:
        return ", ".join(about["tricks"]) or "It has learned nothing yet."
    return about["result"] or f"Its training is at {math.floor(100 * about['share'])}%."


def folder_name(number: int, *words: str) -> str:
    """A name that every file system takes, and that leads nowhere else."""
    # Letters, numbers and marks. The vowels of Hindi or Thai are marks.
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in " ".join(words))
    # A mark whose letter has gone, such as the one that colors an emoji, would be invisible.
    parts = [part for part in "".join(kept).split() if any(map(str.isalnum, part))]
    return "-".join([f"{number:02}", *parts])[:60]


def write_archive(file: Path, folders: dict[str, Path], table: list[dict[str, Any]]) -> None:
    """Pack folders under new names, with `table` as `class.csv`."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        with tempfile.TemporaryDirectory() as scratch:
            write_csv(summary := Path(scratch) / "class.csv", table)
            # With this mark, a spreadsheet reads names in any alphabet rightly.
            archive.writestr("class.csv", b"\xef\xbb\xbf" + summary.read_bytes())
        for name, folder in folders.items():
            for path in _files_in(folder):
                # Students carry on meanwhile, so a file may have gone.
                with suppress(FileNotFoundError):
                    archive.writestr(
                        f"{name}/{path.relative_to(folder).as_posix()}", path.read_bytes()
                    )


def _files_in(folder: Path) -> Iterable[Path]:
    return (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
