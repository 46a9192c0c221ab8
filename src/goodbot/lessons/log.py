"""A lesson's log: its format number, then one JSON line for each event, as it happened."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from goodbot.brains import Brain
from goodbot.errors import InputError
from goodbot.files import MEGABYTE, check_format, read_bytes, write_text
from goodbot.lessons import events
from goodbot.lessons.events import Event
from goodbot.model import Model

LOG_FORMAT = 2
MAX_LOG_SIZE = 512 * MEGABYTE

Line = tuple[str, dict[str, Any]]
"""Where a line is, for messages, and what it holds."""


class _AnyEvent(Model):
    line: (
        events.Pressed
        | events.Led
        | events.Placed
        | events.Guided
        | events.Restarted
        | events.Answered
        | events.Kept
        | events.Undone
        | events.Cued
        | events.Named
        | events.Chained
        | events.Deleted
        | events.BrainLoaded
        | events.Steered
        | events.Believed
        | events.Learned
        | events.Signals
        | events.Steps
    ) = Field(discriminator="event")


def read_lines(path: Path) -> tuple[int, list[Line]]:
    """A log's format number and its other lines.

    A last line that a crash cut short was never acknowledged, and is left out.
    """
    texts, lines = read_bytes(path, MAX_LOG_SIZE).split(b"\n"), list[Line]()
    for number, text in enumerate(texts, 1):
        place = f"{path}, line {number}"
        try:
            content = json.loads(text)
        except (ValueError, RecursionError):
            content = None
        if isinstance(content, dict):
            lines.append((place, content))
        elif text.strip() and number < len(texts):
            raise InputError(f"{place}: this line is damaged; repair or delete it")
    form = lines[0][1].get("format") if lines else None
    if not isinstance(form, int) or form < 1:
        raise InputError(f'{path}: the first line should be {{"format": {LOG_FORMAT}}}')
    check_format(lines[0][1], path, LOG_FORMAT)
    return form, lines[1:]


def parse_events(lines: Iterable[Line]) -> Iterator[Event]:
    """The event of each line, checked for its order and for damage."""
    reached, signals, whole = 0, 0, None
    for place, content in lines:
        if "genome" in content and whole:
            genome = events.unpack(str(content.pop("genome")), len(whole.genome), place)
            event = _AnyEvent.parse(
                {"line": content | {"brain": whole.with_genome(genome)}}, place
            ).line
        else:
            event = _AnyEvent.parse({"line": content}, place).line
            whole = getattr(event, "brain", whole)
        if event.step < reached:
            raise InputError(f"{place}: step {event.step} is earlier than the line before it")
        reached = event.step
        if isinstance(event, events.Signals):
            signals = len(event.names)
        elif isinstance(event, events.Steps):
            events.unpack(event.values, signals * event.count, place)
            reached += event.count
        yield event


class LogWriter:
    """Appends to a log. When `add` returns, killing the process cannot lose the line."""

    def __init__(self, path: Path, past: Iterable[Event] = ()) -> None:
        """Begin the file anew with the `past`, in one move that a crash cannot cut short."""
        self._path = path
        self._whole: Brain | None = None
        lines = [json.dumps({"format": LOG_FORMAT}) + "\n", *map(self._line, past)]
        write_text(path, "".join(lines))
        self._file = path.open("ab", buffering=0)

    def add(self, event: Event) -> None:
        """Write a whole line, or else nothing."""
        whole = self._whole
        line, end = self._line(event).encode(), self._file.tell()
        try:
            if end + len(line) > MAX_LOG_SIZE:
                raise OSError(0, f"it is at its limit of {MAX_LOG_SIZE // MEGABYTE} MB")
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            self._whole = whole
            self._file.truncate(self._file.seek(end))
            raise InputError(f"{self._path}: cannot write this file: {error.strerror}") from None

    def _line(self, event: Event) -> str:
        """A brain of the same shape as the last one that was written whole is just its genome."""
        content = event.model_dump(mode="json", exclude_none=True, exclude={"brain"})
        if brain := getattr(event, "brain", None):
            genome, whole = brain.genome, self._whole
            if whole and _same_but_for(genome, whole, brain):
                content["genome"] = events.pack(genome)
            else:
                content["brain"], self._whole = brain.model_dump(exclude_none=True), brain
        return json.dumps(content, separators=(",", ":")) + "\n"

    def sync(self) -> None:
        """After this, a power cut cannot lose a line either."""
        os.fsync(self._file.fileno())

    def close(self) -> None:
        """Let go of the file."""
        self._file.close()


def _same_but_for(genome: np.ndarray, first: Brain, second: Brain) -> bool:
    try:
        return type(first) is type(second) and first.with_genome(genome) == second
    except InputError:
        return False
