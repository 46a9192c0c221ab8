"""Reading users' files with limits, and writing ours so that a crash never leaves half of one."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from goodbot.errors import InputError

FORMAT = 1
"""The format number in every file that goodbot stores."""

MEGABYTE = 1 << 20


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            # `read` sets aside as much as it is asked for. A pipe has no size.
            size = os.fstat(file.fileno()).st_size
            content = b"" if size > limit else file.read(size or limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path}: cannot read this file: {reason}") from None
    if max(size, len(content)) > limit:
        raise InputError(f"{path}: the file is over the limit of {limit / MEGABYTE:g} MB")
    return content


def read_text(path: Path, limit: int) -> str:
    """Read UTF-8 text of at most `limit` bytes, with or without a byte-order mark."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def refuse_wrapper(path: Path, name: str) -> None:
    """Refuse a zip, or a folder that has the file `name` only further in, as after unpacking."""
    if path.suffix.lower() == ".zip" and path.is_file():
        raise InputError(f"{path}: this is a zip file; unpack it, and give the run's folder")
    if path.is_dir() and not (path / name).exists():
        inside = sorted(path.glob(f"*/{name}")) or sorted(path.glob(f"*/*/{name}"))
        if inside:
            raise InputError(f"{path}: there is no {name} here; did you mean {inside[0].parent}?")


def read_files(folder: Path, under: str) -> dict[str, bytes]:
    """Every file under a subfolder, by its path in `folder`."""
    return {
        path.relative_to(folder).as_posix(): read_bytes(path, 256 * MEGABYTE)
        for path in sorted(folder.glob(f"{under}/**/*"), key=Path.as_posix)
        # A file browser leaves hidden files of its own, and so does a write that was cut short.
        if path.is_file() and not path.name.startswith(".")
    }


def read_json(path: Path, limit: int = 64 * MEGABYTE) -> dict[str, Any]:
    """Read one of goodbot's stored JSON files."""
    text = read_text(path, limit)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: the file is damaged: {error}") from None
    check_format(content, path)
    return content


def check_format(content: object, source: object, newest: int = FORMAT) -> None:
    """Refuse stored content that has no format number, or one from a later release."""
    number = content.get("format") if isinstance(content, dict) else None
    if not isinstance(number, int) or number < 1:
        raise InputError(f"{source}: 'format' is missing or damaged; it should be {newest}")
    if number > newest:
        raise InputError(
            f"{source}: this is format {number} and this goodbot reads up to format {newest};"
            " upgrade goodbot"
        )


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file whose content takes the place of `path` only once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write this file: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with replacing(path) as file:
        file.write(text.encode())


def json_text(content: dict[str, Any]) -> str:
    """The text of one of goodbot's stored JSON files, which begins with the format number."""
    return json.dumps({"format": FORMAT, **content}, indent=1, allow_nan=False) + "\n"


def write_json(path: Path, content: dict[str, Any]) -> None:
    """Write one of goodbot's stored JSON files, whole or not at all."""
    write_text(path, json_text(content))
