import re

import numpy as np
import pytest
from helpers import mangled, only_clean_errors, run_goodbot
from PIL import Image, ImageDraw

import goodbot
from goodbot import InputError
from goodbot.tasks import built_in
from goodbot.tasks.copying import STARTER, new_task
from goodbot.tasks.kits import PRESETS


@pytest.mark.parametrize("source", built_in())
def test_a_copy_is_the_same_task_under_its_own_name_with_its_comments(source, tmp_path):
    path = new_task(tmp_path / "mein Gerät", source)
    apart = {"name": True, "published": True, "conditions": {"__all__": {"published"}}}
    copy, original = goodbot.load_task(path), goodbot.load_task(source)
    assert copy.model_dump(exclude=apart) == original.model_dump(exclude=apart)
    assert copy.name == "mein Gerät" and not copy.published
    comments = re.findall("# .*", built_in()[source].read_text("utf-8"))
    assert all(comment in path.read_text("utf-8") for comment in comments)


def draw_track(path, floor="white", tape="black"):
    image = Image.new("RGB", (500, 400), floor)
    ImageDraw.Draw(image).ellipse((50, 0, 450, 400), outline=tape, width=10)
    image.save(path)


def test_one_command_makes_a_follower_for_ones_own_robot_and_track(tmp_path):
    draw_track(tmp_path / "my track.png", floor="black", tape="white")
    options = "--from", "line", "--robot", "xrp", "--picture", "my track.png", "--width", "100 CM"
    said = run_goodbot("new", "tasks/mine", *options, cwd=tmp_path).stdout
    assert re.search(r"a loop of white tape, 2\.4\d m long", said)
    assert '"../my track.png"' in (tmp_path / "tasks/mine.toml").read_text()
    task = goodbot.load_task(tmp_path / "tasks/mine.toml")
    assert task.inputs == ["floor_left", "floor_right"] and not task.arenas[0].patches
    # The tape touches the picture's edge, and still the robot meets no wall there.
    assert task.layouts[0].bounds == pytest.approx((0, 0, 1.5, 1.3))


def test_a_robot_with_shorter_steps_gets_as_many_seconds_and_as_much_for_top_speed(tmp_path):
    task = goodbot.load_task(new_task(tmp_path / "a", "avoid", robot="cutebot"))
    assert task.episode.steps * task.robot.step_time == pytest.approx(20)
    task = task.changed({"robot.variation": {"motors": 0, "battery": 0}})
    full_ahead = goodbot.blank_brain(task).model_copy(update={"output_bias": [30.0, 30.0]})
    trace = goodbot.record(task, full_ahead, 50, 40)
    assert np.median(trace["reward"][:, -1]) == pytest.approx(1, abs=0.05)


def test_another_robot_waits_as_long_as_the_contest_asks(tmp_path):
    first = new_task(tmp_path / "a", "sumo", robot="cutebot")
    tasks = [first, new_task(tmp_path / "b", first, robot="xrp")]
    assert [goodbot.load_task(each).wiring.start for each in tasks] == [5, 5]
    assert goodbot.load_task("sumo", changes={"robot.preset": "xrp"}).wiring.start == 5
    unwired = tmp_path / "kit.toml"
    unwired.write_text(
        '[robot]\nbody = { radius = 0.05 }\ndrive = { kind = "wheels", speed = 0.2, track = 0.1 }\n'
        'sensors.floor = { kind = "floor" }'
    )
    assert goodbot.load_task(new_task(tmp_path / "c", "sumo", robot=str(unwired))).wiring is None


@pytest.mark.parametrize("preset", built_in(PRESETS))
def test_a_robot_alone_is_enough_for_a_task(preset, tmp_path):
    task = goodbot.load_task(new_task(tmp_path / "a", robot=preset))
    assert task.robot == goodbot.load_task("line", changes={"robot.preset": preset}).robot


def test_a_robot_with_longer_steps_gets_as_many_of_them(tmp_path):
    task = goodbot.load_task(new_task(tmp_path / "a", "line", robot="e-puck"))
    assert task.episode == goodbot.load_task("line").episode


def test_a_picture_is_the_walls_of_a_task_that_has_no_paint(tmp_path):
    draw_track(tmp_path / "plan.png")
    path = new_task(tmp_path / "a", "avoid", robot="xrp", picture=tmp_path / "plan.png", width=5)
    task = goodbot.load_task(path)
    assert task.arenas[0].model_fields_set == {"wall_picture"} and not task.evaluation.arena
    assert "sonar" in task.robot.sensors


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ("line", {"picture": "a.png"}, "give the real width"),
        ("line", {"picture": "a.png", "width": 100}, "no black line .* really is 100 m wide"),
        ("line", {"picture": "b.png", "width": 1}, "cannot read"),
        ("line", {"width": 1}, "give that too"),
        ("line", {"robot": "xpr"}, "did you mean 'xrp'"),
        ("wall", {"robot": "xrp"}, "unknown signal 'range_side'"),
        ("maze", {"picture": "a.png", "width": 1}, "no target"),
    ],
)
def test_options_that_cannot_work_write_nothing(source, options, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw_track("a.png")
    with pytest.raises(InputError, match=words):
        new_task("mine", source, **options)
    assert not list(tmp_path.glob("*.toml"))


def test_it_never_overwrites(tmp_path):
    assert "goodbot train mine.toml" in run_goodbot("new", "mine", cwd=tmp_path).stdout
    (tmp_path / "mine.toml").write_text("edited")
    assert "already exists" in run_goodbot("new", "mine.toml", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "mine.toml").read_text() == "edited"


@pytest.mark.parametrize(("name", "source"), [("", None), ("..", None), ("mine", "avoyd")])
def test_a_bad_name_or_source_writes_nothing(name, source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        new_task(name, source)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("key", ['maze = "m.txt"', 'maze = { file = "m.txt" }'])
def test_a_copy_in_another_folder_still_finds_its_map(key, tmp_path):
    (tmp_path / "m.txt").write_text("2 1 1 0 2 2  0 0 3 0  0 3 3 3")
    text = f'name = "old"\n[robot]\npreset = "xrp"\n[arena]\n{key}  # mine\n'
    (tmp_path / "old.toml").write_text(text, "utf-8-sig", newline="\r\n")
    path = new_task(tmp_path / "elsewhere" / "copy", tmp_path / "old.toml")
    task = goodbot.load_task(path)
    assert (task.name, task.layouts[0].facts()["walls"]) == ("copy", 2)
    assert "# mine" in path.read_text("utf-8")


def test_a_damaged_source_is_copied_or_refused(tmp_path):
    def copy(source):
        new_task(tmp_path / "copy", source).unlink()

    only_clean_errors(tmp_path / "source.toml", mangled(STARTER.read_bytes(), 1, 40), copy)


@pytest.mark.slow
def test_the_starter_is_solved_as_it_stands(tmp_path):
    assert goodbot.train(new_task(tmp_path / "mine")).evaluate().reached_percent > 95
