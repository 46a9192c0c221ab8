"""A lesson's run folder. Its log takes the place of a checkpoint."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Self

from goodbot.brains import Brain
from goodbot.brains.tricks import MAX_TRICKS
from goodbot.errors import InputError
from goodbot.files import write_json
from goodbot.judges import preference
from goodbot.learners.live import LiveLearner, Progress
from goodbot.lessons import events, format1
from goodbot.lessons.acts import Acts
from goodbot.lessons.events import Event
from goodbot.lessons.header import LessonHeader
from goodbot.lessons.log import LOG_FORMAT, LogWriter, parse_events, read_lines
from goodbot.lessons.summary import history_of, summary_of
from goodbot.lessons.tricks import TaughtTrick
from goodbot.runs.folder import SUMMARY_NAME, RunFolder, write_csv

LOG_NAME = "lesson.jsonl"
ORIGINALS = "format1"
"""The subfolder where a lesson of format 1 is kept as it was."""


class LessonFolder:
    """The files of a lesson. It is read at any time, and written between `open` and `close`."""

    log: LogWriter

    def __init__(self, path: str | Path) -> None:
        self.path, self.claim = Path(path), RunFolder(path)
        details = self.claim.details()
        if details.get("kind") != "lesson":
            raise InputError(f"{self.path}: this run is not a lesson")
        self.header = LessonHeader.parse(details, self.path / "run.json")
        self.task = self.claim.task()
        self.steps = self._events = 0
        """How many of the lesson's steps and events are in the log."""
        self._format = LOG_FORMAT
        self._kept: list[Brain | None] = []

    @classmethod
    def create(cls, out: str | Path | None, lesson: Acts) -> Self:
        """Make and open a new folder: `out`, or else one under `runs`."""
        header, task = lesson.header, lesson.task
        made = RunFolder.create(
            out,
            f"{task.name}-lesson",
            header.kind,
            header.details(),
            task,
            fill=lambda path: LogWriter(path / LOG_NAME).close(),
        )
        folder = cls(made.path)
        folder.open(lesson, past=())
        return folder

    def read(self, learner: str | type[LiveLearner] | None, progress: Progress) -> list[Event]:
        """What happened. A log of format 1 is converted in memory, which may need its `learner`."""
        self._format, lines = read_lines(self.path / LOG_NAME)
        if self._format == LOG_FORMAT:
            return list(parse_events(lines))
        return format1.convert(self.path, self.task, self.header, lines, learner, progress)

    def open(self, lesson: Acts, past: Sequence[Event]) -> None:
        """Claim the folder in order to log to it. The lesson has retold `past`, and no more."""
        if self._format < LOG_FORMAT:
            self._set_originals_aside()
        self.log = LogWriter(self.path / LOG_NAME, past)
        self.claim.__enter__()
        self.steps = events.length_of(past)
        self._events = sum(not isinstance(event, events.Steps) for event in past)
        self._kept = [
            brain if (self.path / kept_name(number)).exists() else None
            for number, brain in enumerate(lesson.kept, 1)
        ]

    def _set_originals_aside(self) -> None:
        try:
            (self.path / ORIGINALS).mkdir(exist_ok=True)
            for file in self.path.iterdir():
                if file.suffix in (".json", ".jsonl", ".csv", ".html"):
                    shutil.copy2(file, self.path / ORIGINALS)
        except OSError as error:
            raise InputError(f"{self.path}: cannot copy its files: {error.strerror}") from None

    def write_log(self, lesson: Acts, coming: Event | None = None) -> None:
        """Bring the log up to date, and add an event that the lesson is about to carry out."""
        for event in lesson.events[self._events :]:
            self._write_steps(lesson, event.step)
            self.log.add(event)
            self._events += 1
        self._write_steps(lesson, lesson.steps)
        if coming:
            self.log.add(coming)
            self._events += 1

    def _write_steps(self, lesson: Acts, stop: int) -> None:
        for steps in events.Steps.between(lesson.trace.table, self.steps, stop):
            self.log.add(steps)
            self.steps += steps.count

    def save(self, lesson: Acts) -> None:
        """Write every file, the log first."""
        self.write_log(lesson)
        self.log.sync()
        self._save_kept(lesson.kept)
        # A folder of format 1 has no checksums, and its result was the last brain that was kept.
        released = lesson.kept[-1:] if self._format < LOG_FORMAT else []
        self.claim.save_brain(lesson.trick_set.result(kept=True), own=released)
        if lesson.kept or (self.path / "best.json").exists():
            self.claim.save_brain(lesson.brain, "best.json")
        write_csv(self.path / "history.csv", history_of(lesson))
        write_json(self.path / SUMMARY_NAME, summary_of(lesson))
        self._save_learners(lesson.trick_set.tricks)

    def _save_learners(self, tricks: list[TaughtTrick]) -> None:
        for number, trick in zip_longest(range(1, MAX_TRICKS + 1), tricks):
            place = self.path / f"trick-{number}" if number > 1 else self.path
            if not trick or trick.is_route:
                # Before a deletion, another trick may have had this number.
                (place / preference.FILE_NAME).unlink(missing_ok=True)
            else:
                place.mkdir(exist_ok=True)
                trick.learner.save(place)
            # Most learners save nothing.
            with suppress(OSError):
                place.rmdir()

    def _save_kept(self, kept: list[Brain]) -> None:
        for number, written in enumerate(self._kept[len(kept) :], len(kept) + 1):
            self.claim.remove_brain(kept_name(number), own=[written] if written else [])
        for number, brain in enumerate(kept, 1):
            if [brain] != self._kept[number - 1 : number]:
                self.claim.save_brain(brain, kept_name(number))
        self._kept = [*kept]

    def close(self) -> None:
        """Let go of the log and the folder."""
        self.log.close()
        self.claim.__exit__(None, None, None)


def kept_name(number: int) -> str:
    """The file of a lesson's Keep, counting from 1."""
    return f"kept-{number}.json"
