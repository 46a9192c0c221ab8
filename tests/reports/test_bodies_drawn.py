"""Pictures of several bodies, checked by their pixels."""

import io

import numpy as np
import pytest
from PIL import Image

import goodbot
from goodbot.reports.arena import frame
from goodbot.reports.behavior import add_behavior, draw_run
from goodbot.reports.bodies import bodies_key
from goodbot.reports.drawing import encode
from goodbot.reports.frames import render_frame
from goodbot.reports.run import run_page
from goodbot.reports.task import draw_task

pytestmark = pytest.mark.filterwarnings("error::goodbot.reports.run.ReportWarning")

SENSORS = {
    "eye": {"kind": "camera", "pixels": 3},
    "sees": {"kind": "sight", "of": "ball"},
    "way": {"kind": "compass", "toward": "crate"},
}
OBJECTS = {
    "ball": {"body": {"radius": 0.1}, "color": "#00ff00"},
    "crate": {"body": {"length": 0.4, "width": 0.1}, "color": "magenta"},
    "torch": {"lamp": {}, "path": "random"},
}


def test_a_frame_has_each_body_at_its_pose_in_its_color():
    task = goodbot.load_task("wall", changes={"objects": OBJECTS, "arena.obstacles": []})
    poses = [(0.2, 0.2, 0), (0.5, 0.6, 0), (1.0, 0.5, 90), (0.2, 1, 0)]
    red, green, blue = render_frame(task.layouts[0], task.roster, poses).astype(int).T
    left, _, right, top = frame(task.layouts[0].bounds)
    pixel = (right - left) / len(red)
    for is_body, middle, size in [
        ((green > 240) & (red < 100), (0.5, 0.6), (0.2, 0.2)),
        ((red > 240) & (blue > 240) & (green < 100), (1.0, 0.5), (0.1, 0.4)),
    ]:
        places = (left, top) + (np.argwhere(is_body) + 0.5) * (pixel, -pixel)
        assert places.mean(axis=0) == pytest.approx(middle, abs=0.01)
        assert np.ptp(places, axis=0) == pytest.approx(size, abs=0.015)


def test_a_task_names_its_bodies_and_what_its_sensors_see():
    task = goodbot.load_task("wall", changes={"objects": OBJECTS, "robot.sensors": SENSORS})
    html = task._repr_html_()
    for words in ("crate in magenta", "3-pixel camera", "sight of ball", "compass to crate"):
        assert words in html


@pytest.mark.slow
def test_the_report_of_a_hundred_robots_is_small():
    task = goodbot.load_task("swarm", "hundred")
    brain = goodbot.blank_brain(task).with_genome([4, -0.85, 0, -4, -4, 0])
    html = run_page(goodbot.Run(task, "cma", brain, [], None, 0, 0.0), [add_behavior]).html()
    assert html.count("<image") >= 4
    assert len(html) < 1_000_000


def test_a_robot_that_only_an_outside_agent_could_drive_is_drawn():
    task = goodbot.load_task("avoid", changes={"others.prey.robot.preset": "cutebot"})
    assert "prey in red" in draw_task(task)[0].caption


def _in_a_close_up():
    """A robot whose ray reaches far past the part of the arena that is drawn."""
    changes = {
        "robot.sensors": {"far": {"kind": "range", "reach": 4}},
        "arena": {"size": [8, 8], "start": {"x": 4, "y": 4, "heading": 0}},
        "evaluation.arena": None,
        "objects.ball": {"body": {"radius": 0.1}, "start": {"x": 4, "y": 4.5}},
        "rules.bump": {"when": "not touching", "reward": 1, "ends": True},
    }
    return goodbot.load_task("avoid", changes=changes)


def test_a_ray_ends_at_the_edge_of_a_close_up():
    picture = Image.open(io.BytesIO(encode(draw_task(_in_a_close_up())[:1], "png")))
    assert np.all(np.array(picture.convert("RGB"))[:, -15:] == 255)


def test_a_close_up_animation_is_cropped_and_a_caption_quotes_its_rule():
    task = _in_a_close_up()
    run = goodbot.Run(task, "cma", goodbot.blank_brain(task), [], None, 0, 0.0)
    assert "clip-path: inset(" in run_page(run, [add_behavior]).html()
    assert draw_run(run)[0].caption.startswith('Ended by the rule "bump" after')


def test_the_key_tells_a_lamp_from_a_ball_of_its_color():
    key = bodies_key(goodbot.load_task("playmates").roster)
    assert "ball in orange" in key and "lamp as a glowing dot" in key
