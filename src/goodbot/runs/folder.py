"""A run folder: claimed by one process, never overwritten, and whole at every moment."""

import csv
import hashlib
import io
import itertools
import platform
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import filelock
import tomlkit

from goodbot.brains import Brain, load_brain
from goodbot.errors import InputError, warn
from goodbot.files import (
    FORMAT,
    MEGABYTE,
    json_text,
    read_bytes,
    read_json,
    read_text,
    refuse_wrapper,
    write_json,
    write_text,
)
from goodbot.tasks import Task, load_task
from goodbot.tasks.bundling import bundle

LOCK = ".lock"
SUMMARY_NAME = "lesson.json"
CHECKSUMS = "checksums.json"
"""The file that lists checksums of the brains that goodbot wrote in a folder, by file name."""

NEW_FOLDER = Path("runs")
"""As `out`: the first free folder under `runs`."""


class RunFolder:
    """The folder of a training run, a lesson, a study or a sweep.

    Its `run.json` says which it is, and how to redo it. Use it as a context manager to write there:
    that keeps other processes out.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._lock = filelock.FileLock(self.path / LOCK, blocking=False, thread_local=False)

    @classmethod
    def create(
        cls,
        out: str | Path | None,
        name: str,
        kind: str,
        details: dict[str, Any],
        task: Task | None = None,
        fill: Callable[[Path], None] = lambda path: None,
    ) -> Self:
        """Make a new folder: `out`, or else the first free `runs/NAME-N`.

        `fill` writes what else resuming needs. `run.json` comes last, so with it the rest is there.
        """
        try:
            folder = cls(out if out and out is not NEW_FOLDER else _free_folder(name))
            folder.path.mkdir(parents=True, exist_ok=True)
            folder.require_empty()
        except OSError as error:
            raise InputError(
                f"{error.filename}: cannot make a folder here: {error.strerror}"
            ) from None
        with folder:
            folder.require_empty()
            if task:
                write_text(folder.path / "task.toml", task_to_toml(bundle(task, folder.path)))
            fill(folder.path)
            versions = {package: version(package) for package in ("goodbot", "numpy", "numba")}
            versions["python"] = platform.python_version()
            write_json(folder.path / "run.json", {"kind": kind, **details, "versions": versions})
        return folder

    def require_empty(self) -> None:
        """Refuse a place where something is already. One that does not exist yet is empty."""
        if self.path.is_file():
            raise InputError(f"{self.path}: cannot make a folder here: it is a file")
        if self.path.exists() and any(entry.name != LOCK for entry in self.path.iterdir()):
            raise InputError(
                f"{self.path}: this folder is not empty and will not be overwritten;"
                " choose another --out, or continue a run there with `goodbot resume`"
            )

    def __enter__(self) -> Self:
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(f"{self.path}: another goodbot is working in this folder") from None
        except OSError as error:
            raise InputError(f"{self.path}: cannot write here: {error.strerror}") from None
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._lock.release()
        if isinstance(error, KeyboardInterrupt) and (self.path / "run.json").exists():
            error.add_note(f"Stopped. Carry on with: goodbot resume {self.path}")

    def to_resume(self, kind: str) -> dict[str, Any]:
        """The content of `run.json`, which must not be that of another `kind` of folder."""
        details = self.details()
        if (own := details.get("kind", kind)) != kind:
            raise InputError(
                f"{self.path}: this is a {own!s:.40} folder. resume is for a training run,"
                " resume_sweep for a sweep, and Lesson.resume for a lesson"
            )
        return details

    def details(self) -> dict[str, Any]:
        """The content of `run.json`."""
        if not (self.path / "run.json").is_file():
            refuse_wrapper(self.path, "run.json")
            what = "it has no run.json" if self.path.is_dir() else "there is no such folder"
            raise InputError(f"{self.path}: this is not a run folder: {what}")
        return read_json(self.path / "run.json")

    def save_brain(
        self, brain: Brain, name: str = "brain.json", own: Container[Brain] = ()
    ) -> Path:
        """Write a brain without ever replacing one that the run did not write. Returns its file.

        If someone has edited or swapped `brain.json`, it stays, and the brain goes to
        `brain.new.json`. `own` holds brains that the caller knows to be the run's, which matters in
        a folder that has no checksums.
        """
        file = self.path / name
        if file.exists() and not (self.wrote(name) or _holds(file, [brain]) or _holds(file, own)):
            beside = file.with_suffix(".new.json")
            if not beside.exists():
                warn(f"{file} is not as this run left it, so it stays; see {beside.name}")
            return self.save_brain(brain, beside.name)
        text = json_text(brain.model_dump(exclude_none=True))
        old, new = _checksum_of(file), _checksum(text.encode())
        if new != old or not self.wrote(name):
            # Both are listed first, so that whichever a crash leaves is known as ours.
            write_json(self.path / CHECKSUMS, self._checksums() | {name: [old, new]})
            write_text(file, text)
        return file

    def remove_brain(self, name: str, own: Container[Brain] = ()) -> None:
        """Delete a brain's file, unless it holds one that the run did not write."""
        if self.wrote(name) or _holds(self.path / name, own):
            (self.path / name).unlink(missing_ok=True)

    def wrote(self, name: str) -> bool:
        """Whether a brain's file is as the run wrote it."""
        present = _checksum_of(self.path / name)
        return present is not None and present in self._checksums().get(name, [])

    def _checksums(self) -> dict[str, Any]:
        try:
            listed = read_json(self.path / CHECKSUMS)
        except InputError:
            return {}
        return {name: sums for name, sums in listed.items() if isinstance(sums, list)}

    def task(self) -> Task:
        """The task that a training run or a lesson keeps."""
        if (kind := self.details().get("kind")) in ("sweep", "study", "match"):
            raise InputError(
                f"{self.path}: a {kind} keeps no brain, and its results are in report.html;"
                " give the folder of a training run or a lesson"
            )
        return load_task(self.path / "task.toml")


def _checksum(content: bytes) -> str:
    """A short hash that ignores white space, which Git and editors change unasked."""
    return hashlib.sha256(b"".join(content.split())).hexdigest()[:16]


def _checksum_of(file: Path) -> str | None:
    return _checksum(read_bytes(file, 64 * MEGABYTE)) if file.exists() else None


def _holds(file: Path, brains: Container[Brain]) -> bool:
    try:
        return load_brain(file) in brains
    except InputError:
        return False


def _free_folder(name: str) -> Path:
    stem, numbers = re.sub(r"[^\w-]+", "-", name).strip("-"), itertools.count(1)
    NEW_FOLDER.mkdir(exist_ok=True)
    while True:
        with suppress(FileExistsError):
            (path := NEW_FOLDER / f"{stem}-{next(numbers)}").mkdir()
            return path


def task_to_toml(task: Task) -> str:
    """The task as it stands, with its preset, condition and changes worked in."""
    content = task.model_dump(
        mode="json", exclude_unset=True, exclude_none=True, exclude={"conditions"}
    )
    for name in task.learners:
        # TOML cannot say None, and `exclude_none` leaves it in plain tables.
        content["learners"][name] = {
            key: value for key, value in content["learners"][name].items() if value is not None
        }
    if len(task.arenas) == 1:
        content["arena"] = content.pop("arenas")[0]
    return tomlkit.dumps({"format": FORMAT, **content})


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """A table with every key of any row as a column."""
    text = io.StringIO()
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.writer(text)
    writer.writerow(_inert(columns))
    writer.writerows(_inert(row.get(column) for column in columns) for row in rows)
    write_text(path, text.getvalue())


def _inert(cells: Iterable[Any]) -> list[Any]:
    """Text that a spreadsheet would run as a formula gets a quote in front."""
    return [f"'{c}" if isinstance(c, str) and c.startswith(tuple("=+-@\t\r")) else c for c in cells]


def read_history(path: Path) -> list[dict[str, float]]:
    """The rows of a `history.csv`, without empty cells or rows."""
    text = io.StringIO(read_text(path, 1024 * MEGABYTE), newline="")
    table = csv.DictReader(text, skipinitialspace=True)
    try:
        rows = [{key.strip(): float(cell) for key, cell in row.items() if cell} for row in table]
    except (ValueError, AttributeError, csv.Error) as error:
        raise InputError(
            f"{path}: line {table.line_num} should be numbers between commas, under one row of"
            f" names: {error!s:.200}"
        ) from None
    return [row for row in rows if row]
