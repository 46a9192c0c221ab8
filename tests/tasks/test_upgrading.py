"""Tasks that goodbot 0.1 stored keep their meaning, and so do those that are stored today."""

import tomllib

import numpy as np
import pytest
from PIL import Image, ImageDraw

import goodbot
from goodbot.analysis.evaluation import evaluation_task
from goodbot.runs.folder import RunFolder
from goodbot.tasks.copying import new_task

ROBOT = """
robot.body.radius = 0.05
robot.drive = { kind = "wheels", speed = 0.3, track = 0.1 }
robot.sensors.ahead = { kind = "range" }
rules.go.reward = "progress"
"""
RING = """
[arena]
size = [1.4, 1.4]
patches = [{ circle = [0.7, 0.7, 0.4], width = 0.02 }]
line = "black"
"""
PLAN = 'arena.wall_picture = { file = "plan.png", width = 3 }'


def written(folder, text):
    (folder / "task.toml").write_text(text)
    return goodbot.load_task(folder)


def stored(task, folder):
    return RunFolder.create(folder / "run", task.name, "training", {}, task=task).task()


def draw_plan(folder, wall):
    """A plan of 3 m by 1 m, which a wall at this x divides in two."""
    image = Image.new("L", (300, 100), 255)
    ImageDraw.Draw(image).rectangle((0, 0, 299, 99), outline=0, width=2)
    ImageDraw.Draw(image).line((100 * wall, 0, 100 * wall, 99), 0, 2)
    image.save(folder / "plan.png")


def start_x(task):
    return goodbot.record(task, goodbot.blank_brain(task), 500, 1).start["x"]


def test_stored_progress_stays_along_the_heading(tmp_path):
    task = written(tmp_path, "format = 1" + ROBOT + RING).changed({"episode.steps": 50})
    circling = goodbot.blank_brain(task).model_copy(update={"output_bias": [0.0, 30.0]})
    trace = goodbot.record(stored(task, tmp_path), circling, 5)
    assert np.allclose(trace["reward"], trace["progress"]) and trace["reward"].sum() > 1


def test_progress_that_is_typed_today_is_along_the_course(tmp_path):
    old = written(tmp_path, "format = 1" + ROBOT + RING)
    assert old.changed({"rules.go.reward": "2 * progress"}).rules["go"].reward == (
        "2 * course_progress"
    )
    copy = goodbot.load_task(new_task(tmp_path / "copy", tmp_path / "task.toml"))
    for task in copy, stored(written(tmp_path, ROBOT + RING), tmp_path):
        assert task.rules["go"].reward == "course_progress"


def test_a_stored_map_with_sealed_parts_starts_in_all_of_them(tmp_path):
    draw_plan(tmp_path, wall=1.5)
    with pytest.raises(goodbot.InputError, match="seal this map into 2 parts"):
        start_x(written(tmp_path, ROBOT + PLAN))
    with pytest.raises(goodbot.InputError, match="the choices are: auto, anywhere"):
        written(tmp_path, ROBOT + PLAN + '\narena.start.connected_to = "all"')
    old = written(tmp_path, "format = 1" + ROBOT + PLAN)
    copy = goodbot.load_task(new_task(tmp_path / "copy", tmp_path / "task.toml"))
    for task in old, copy, stored(old, tmp_path):
        assert 0.4 < (start_x(task) < 1.5).mean() < 0.6


def test_a_map_that_is_stored_today_starts_in_the_part_that_is_meant(tmp_path):
    draw_plan(tmp_path, wall=0.25)
    assert start_x(stored(written(tmp_path, ROBOT + PLAN), tmp_path)).min() > 0.25


@pytest.mark.parametrize("place", ["arena", "evaluation.arena"])
def test_a_run_without_a_line_pays_along_a_new_one_as_its_file_does(tmp_path, place):
    ring = tomllib.loads(RING)["arena"]
    typed = written(tmp_path, ROBOT + "arena.size = [1.4, 1.4]")
    for task in typed, stored(typed, tmp_path):
        measured_in = evaluation_task(task.changed({place: ring}))
        assert measured_in.rules["go"].reward == "course_progress"


def test_a_size_that_scales_a_picture_still_does_so_in_a_run(tmp_path):
    draw_plan(tmp_path, wall=0.25)
    task = written(tmp_path, ROBOT + 'arena = { wall_picture = "plan.png", size = [3, 1] }')
    typed, kept = (each.changed({"arena.size": [6, 2]}) for each in (task, stored(task, tmp_path)))
    assert kept.layouts[0].facts() == typed.layouts[0].facts()


def test_a_task_with_a_learners_setting_of_none_can_be_stored(tmp_path):
    task = goodbot.load_task("carbot").changed({"learners.crbp.criterion": None})
    assert stored(task, tmp_path).learners["crbp"] == {"restart": False}
