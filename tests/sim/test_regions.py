"""Regions that a robot is in by its wheels, against plain geometry."""

import numpy as np
import pytest
from matplotlib.path import Path

import goodbot

CORNERS = [[1.2, 1.2], [1.7, 1.3], [1.4, 1.45], [1.3, 1.7]]
SHAPES = {
    "circle": ({"circle": [1.4, 1.4, 0.2]}, lambda at: np.hypot(*(at - 1.4).T) <= 0.2),
    "polygon": ({"polygon": CORNERS}, Path(CORNERS).contains_points),
}


def wheels_inside(trace, prefix, track, contains):
    x, y, heading = (trace[prefix + name].ravel() for name in ("x", "y", "heading"))
    aside = track / 2 * np.transpose([-np.sin(np.radians(heading)), np.cos(np.radians(heading))])
    return contains(np.transpose([x, y]) + aside) & contains(np.transpose([x, y]) - aside)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_robot_is_inside_when_both_of_its_own_wheels_are(shape):
    region, contains = SHAPES[shape]
    changes = {
        "arena.regions.spot": region | {"by": "wheels"},
        "arena.start": {"x": [1.1, 1.7], "y": [1.1, 1.7]},
        "scripts.spin.motors": ["0.2", "1"],
        "others.opponent": {"script": "spin", "robot": {"preset": "xrp"}},
    }
    task = goodbot.load_task("sumo").model_copy(update={"scripts": {}}).changed(changes)
    names = [prefix + name for prefix in ("", "opponent_") for name in ("x", "y", "heading")]
    trace = goodbot.record(
        task, goodbot.blank_brain(task), 200, 10, signals=[*names, "spot", "opponent_in_spot"]
    )
    robots = {"": task.robot, "opponent_": task.others["opponent"].robot}
    for (prefix, robot), signal in zip(robots.items(), ("spot", "opponent_in_spot"), strict=True):
        inside = wheels_inside(trace, prefix, robot.drive.track, contains)
        assert inside.any() and (inside != wheels_inside(trace, prefix, 0, contains)).any()
        assert trace[signal].ravel().tolist() == inside.tolist()


def test_a_start_in_such_a_region_has_both_wheels_inside():
    region, contains = SHAPES["circle"]
    arena = {"size": [3, 3], "regions.spot": region | {"by": "wheels"}, "start.region": "spot"}
    task = goodbot.load_task("avoid", changes={"arena.obstacles": []})
    task = task.changed({f"arena.{key}": value for key, value in arena.items()})
    starts = goodbot.record(task, goodbot.blank_brain(task), 200, 1).start
    assert wheels_inside(starts, "", task.robot.drive.track, contains).all()
