"""All of a class's work as one zip file, without the secrets of its links."""

import re
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from goodbot.runs.folder import write_csv
from goodbot.web.school.desk import Desk
from goodbot.web.school.workspace import TEACH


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
            folders[name], about = workspace.folder_of(work.number), desk.describe(work)
            result = ", ".join(about["tricks"]) if work.job == TEACH else about["result"]
            row = {"student": student.name, "job": work.job, "robot": work.robot}
            table.append(row | {"room": work.room_name, "result": result, "folder": name})
    return folders, table


def folder_name(number: int, *words: str) -> str:
    """A name that every file system takes, and that leads nowhere else."""
    return "-".join([f"{number:02}", *re.findall(r"\w+", " ".join(words))])[:60]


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
