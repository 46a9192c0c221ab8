"""What a worker does for a student. Each call is one turn, of a few seconds."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from goodbot.brains import Brain
from goodbot.files import read_json, write_json
from goodbot.lessons.lesson import Lesson
from goodbot.lessons.playing import Player
from goodbot.model import Model
from goodbot.runs.folder import RunFolder
from goodbot.runs.self_play import SelfPlay
from goodbot.runs.training import prepare, reopen
from goodbot.training import resume
from goodbot.web import rooms
from goodbot.web.school.workspace import TEACH

TURN = 2.0
"""Seconds of training."""
CHART_POINTS = 60
SPARE_PHOTOS = 5
"""The editor's Undo may still bring these back."""
PROGRESS_NAME = "progress.json"


class Progress(Model):
    """How far a training has come. It is kept in the run folder, as `progress.json`."""

    format: int = 1
    share: float = 0.0
    scores: list[float] = []
    """The best score at evenly spaced moments so far."""
    result: str | None = None
    """In words, once it has ended."""

    @classmethod
    def read(cls, folder: Path) -> "Progress":
        """That of a run folder."""
        file = folder / PROGRESS_NAME
        return cls.parse(read_json(file), file) if file.exists() else cls()


def begin(
    room: rooms.Room, photos: Path, robot: str | Path, job: str, seed: int, out: Path
) -> None:
    """Make the run folder of a new lesson or training. A lesson's room is prepared, too."""
    with tempfile.TemporaryDirectory() as draft:
        task = rooms.write_task(room, robot=robot, job=job, folder=Path(draft), photos=photos)
        if job == TEACH:
            Lesson(task, seed=seed, out=out).close(report=False)
        else:
            prepare(task, seed=seed, threads=1).new_folder(out)


def train(path: Path) -> tuple[Progress, Brain]:
    """Carry a training on for one turn. Returns how far it has come, and its best brain."""
    folder = RunFolder(path)
    training = reopen(folder, threads=1)
    with folder:
        training.run_for(folder, TURN)
    # In self-play the opponents get better too, so the scores do not show what is learned.
    plays_itself = isinstance(training.learner, SelfPlay)
    scores = [] if plays_itself else [row["best_score"] for row in training.history]
    moments = np.linspace(0, len(scores) - 1, min(CHART_POINTS, len(scores))).astype(int)
    progress = Progress(
        share=1 if training.is_over else training.learner.progress,
        scores=[round(scores[moment], 1) for moment in moments],
        result=_result(path) if training.is_over else None,
    )
    write_json(path / PROGRESS_NAME, progress.model_dump())
    return progress, training.learner.brain


def _result(path: Path) -> str:
    """Measure a finished training on fresh starts, write its report, and say how it does."""
    run = resume(path, threads=1)
    measured = run.evaluation
    if seasons := run.history[-1].get("season"):
        return f"It has played {seasons:.0f} seasons against earlier champions."
    if measured.lap_time:
        return (
            f"It finishes {measured.finished_percent:.0f}% of its laps, in"
            f" {measured.lap_time:.1f} s each."
        )
    if measured.finished_percent == 0:
        return "It never gets around. Try wider bends, or another robot."
    return measured.verdict or (
        f"It scores {measured.score:,.0f}, and an untrained brain {measured.untrained_score:,.0f}."
    )


def write_task(room: rooms.Room, photos: Path, robot: str | Path, job: str, folder: Path) -> Path:
    """A task to test a brain in, in place of whatever the folder held."""
    delete(folder)
    task = rooms.write_task(room, robot=robot, job=job, folder=folder, photos=photos)
    # If this is the first room with a ball, a worker compiles the simulator, and not the server.
    Lesson(task, Player).run(1)
    return task


def store_photo(upload: Path, photos: Path, in_rooms: set[str | None]) -> str:
    """Keep an uploaded picture, and clear out old ones that no room came to use. Gives its name."""
    files = sorted(photos.glob("*.jpg"), key=lambda file: -file.stat().st_mtime)
    unused = [file for file in files if file.name not in in_rooms]
    # A student can neither see nor delete spare ones, so they must leave a place for the new one.
    places = max(0, rooms.MAX_PHOTOS - 1 - (len(files) - len(unused)))
    for file in unused[min(SPARE_PHOTOS, places) :]:
        file.unlink()
    return rooms.store_photo(upload.read_bytes(), photos)


def delete(folder: Path) -> None:
    """Delete a folder. As a turn, this comes after any other in which its owner writes there."""
    shutil.rmtree(folder, ignore_errors=True)
