import json
from pathlib import Path

import numpy as np
import pytest
from helpers import run_goodbot
from PIL import Image
from typer.testing import CliRunner

import goodbot
from goodbot.cli import app


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def show(*arguments):
    return CliRunner().invoke(app, ["show", *arguments], catch_exceptions=False).stdout


def test_a_ros_map_gives_its_facts_and_no_file():
    Image.fromarray(np.array([[0, 254, 254], [205, 254, 254]], np.uint8)).save("room.pgm")
    Path("room.yaml").write_text(
        "image: room.pgm\nresolution: 0.5\norigin: [1, 2, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    facts = json.loads(show("room.yaml", "--json"))
    assert (facts["width"], facts["height"]) == (1.5, 1)
    assert facts["cells"] == {"occupied": 1, "free": 4, "unknown": 1}
    assert len(list(Path().iterdir())) == 2


def test_a_wall_picture_is_not_drawn_over_itself():
    Image.fromarray(np.pad(np.full((10, 20), 255, np.uint8), 1)).save("plan.png")
    before = Path("plan.png").read_bytes()
    assert "2.2 × 1.2 m" in show("plan.png", "--width", "2.2")
    assert json.loads(show("plan.png", "--width", "80cm", "--json"))["width"] == 0.8
    with pytest.raises(goodbot.InputError, match="width"):
        show("plan.png", "--width", "0")
    with pytest.raises(goodbot.InputError, match="will not be overwritten"):
        show("plan.png", "--out", "plan.png")
    assert Path("plan.png").read_bytes() == before
    assert Image.open("plan-2.png").width > 1000


def test_a_task_shows_each_sensor_and_takes_settings():
    said = show("carbot", "--set", "arena.size=[2, 1]", "--out", "new földer/a.SVG")
    picture = Path("new földer/a.SVG").read_text(encoding="utf-8")
    assert "2 × 1 m" in said
    assert all(name in picture for name in goodbot.load_task("carbot").robot.sensors)


def test_an_arena_too_small_for_the_robot_is_still_drawn_and_says_so():
    with pytest.warns(UserWarning, match="fits nowhere.* check the sizes"):
        show("carbot", "--set", "arena.size=[0.1, 0.1]", "--out", "a.svg")
    assert "fits nowhere" in Path("a.svg").read_text(encoding="utf-8")


def test_a_run_shows_its_paths_or_its_report():
    goodbot.train("carbot", out="run")
    show("run", "--out", "paths.svg")
    show("run", "--out", "again.html")
    assert "Goal seek" in Path("paths.svg").read_text(encoding="utf-8")
    assert Path("again.html").read_bytes() == Path("run/report.html").read_bytes()


def test_a_run_with_a_python_reward_is_shown_with_the_score_that_it_got():
    def backward(signals):
        return -signals["speed"]

    settings = {"max_actions": 5000, "criterion": None}
    goodbot.train("carbot", settings=settings, reward=backward, out="run")
    show("run", "--out", "again.html")
    assert Path("again.html").read_bytes() == Path("run/report.html").read_bytes()
    assert "Judged by backward" in Path("again.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["carbto"], "did you mean 'carbot'"),
        (["carbot", "--out", "a.pgn"], "kind of picture 'pgn'"),
        (["carbot", "--out", "a.html"], "kind of picture 'html'"),
        (["missing.yaml"], "missing.yaml: cannot read"),
        (["."], "not a run folder"),
        (["a.txt", "--condition", "delay"], "change a task"),
        (["carbot", "--width", "2"], "width of a wall picture"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(arguments, message):
    with pytest.raises(goodbot.InputError, match=message):
        show(*arguments)
    assert not list(Path().iterdir())


def test_one_wall_is_counted_in_the_singular():
    assert ", 1 wall\n" in show("carbot", "--set", "arena.walls=[[0, 0, 0.1, 0.1]]")


def test_a_folder_with_a_built_in_name_is_pointed_out():
    Path("maze").mkdir()
    assert "./maze" in run_goodbot("show", "maze", "--json").stderr
