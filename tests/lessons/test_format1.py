"""Lessons that release 0.1.0 stored, with each of its learners, over a tether, and among walls.

Their paths are checked bit for bit, so these tests also fix how the stages of that release round.
"""

import json
import shutil
import warnings
from pathlib import Path

import pytest

import goodbot
from goodbot import Lesson
from goodbot.errors import InputWarning

SAMPLES = Path(__file__).parents[1] / "samples"
# What that release had at the end of each lesson: steps, presses, and the robot's x.
ENDS = {
    "format1-lessons/rehearsal": (240, 13, 1.7385203838348389),
    "format1-lessons/tamer": (800, 14, 1.0415846109390259),
    "format1-lessons/coach": (800, 8, 1.2487021684646606),
    "format1-lessons/crbp": (800, 8, 2.0600149631500244),
    "format1-lessons/rank-ga": (800, 8, 0.22256284952163696),
    "format1-lessons/carbot": (800, 8, 0.17100341618061066),
    "format1-lessons/cones": (800, 8, 1.1266553401947021),
    "format1-lessons/sonar": (800, 8, 0.43889686465263367),
    "format1-lessons/corners": (860, 8, 0.06006071716547012),
    "format1-lessons/map": (800, 8, 1.4397633075714111),
    "format1-lessons/tethered": (90, 3, float("nan")),
}


def copied(name, tmp_path):
    return Path(shutil.copytree(SAMPLES / name, tmp_path / "lesson"))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def kept_files(folder):
    return [goodbot.load_brain(file) for file in sorted(folder.glob("kept-*.json"))]


@pytest.mark.parametrize("name", ENDS)
def test_it_replays_to_where_it_ended_and_is_left_as_it_is(name, tmp_path):
    folder = copied(name, tmp_path)
    with warnings.catch_warnings(action="error"):
        replay = Lesson.replay(folder)
    replay.seek(replay.length)
    end = replay.steps, len(replay.presses), replay.signals["x"]
    assert end == pytest.approx(ENDS[name], nan_ok=True)
    assert replay.kept == kept_files(folder) != []
    assert replay.brain == goodbot.load_brain(folder / "best.json")
    assert contents(folder) == contents(SAMPLES / name)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] if "rehearsal" in name else [])
        for name in [*ENDS, "format1/lesson"]
    ],
)
def test_it_resumes_with_every_press_and_brain_and_keeps_its_originals(name, tmp_path):
    folder, original = copied(name, tmp_path), SAMPLES / name
    lines = [json.loads(line) for line in (original / "lesson.jsonl").read_text().splitlines()]
    pressed = [(line["value"], line["seen"]) for line in lines if line.get("event") == "press"]
    for _ in range(2):
        with Lesson.resume(folder) as lesson:
            assert [(e.value, e.seen) for e in lesson.events if e.event == "press"] == pressed
            assert lesson.kept == kept_files(original) == kept_files(folder)
            assert goodbot.load_brain(folder) == goodbot.load_brain(original)
            assert len(lesson.trick.presses) == len(lesson.presses) > 0
        assert contents(folder / "format1") | {"task.toml": b""} == contents(original) | {
            "task.toml": b""
        }
    if not lesson.real:
        with Lesson.resume(folder) as lesson:
            lesson.advance(3)
            lesson.keep()
        assert goodbot.load_brain(folder) == lesson.brain


@pytest.mark.parametrize("name", ["tamer", "crbp", "rank-ga"])
def test_a_path_that_cannot_be_worked_out_again_loses_no_press_and_no_brain(name, tmp_path):
    folder = copied(f"format1-lessons/{name}", tmp_path)
    task = folder / "task.toml"
    task.write_text(task.read_text().replace("speed = 0.15", "speed = 0.16"))
    best = goodbot.load_brain(folder / "best.json")
    with pytest.warns(InputWarning, match="cannot be worked out again"):
        lesson = Lesson.resume(folder)
    with lesson:
        assert len(lesson.presses) == ENDS[f"format1-lessons/{name}"][1]
        assert len(lesson.trick.presses) < 3
        assert (lesson.brain, len(lesson.kept)) == (best, 2)
        lesson.advance(1)
    assert goodbot.load_brain(folder) == goodbot.load_brain(folder / "format1")


@pytest.mark.parametrize("sample", ["format1/lesson", "format1-lessons/tamer"])
@pytest.mark.parametrize("name", ["brain.json", "kept-1.json"])
def test_a_brain_that_was_edited_by_hand_stays(sample, name, tmp_path):
    folder = copied(sample, tmp_path)
    mine = goodbot.blank_brain(goodbot.load_run(folder).task)
    mine.save(folder / name)
    with warnings.catch_warnings(action="ignore"), Lesson.resume(folder) as lesson:
        lesson.advance(1)
    assert goodbot.load_brain(folder / name) == mine
    for other in {"brain.json", "kept-1.json"} - {name}:
        assert goodbot.load_brain(folder / other) == goodbot.load_brain(SAMPLES / sample / other)
