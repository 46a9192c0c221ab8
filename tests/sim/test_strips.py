"""In a crowd, sensors read exactly what they would by testing every one."""

from unittest import mock

import naive_bodies
import numpy as np
import pytest
from worlds import BOX, SENSORS, room

import goodbot
from goodbot.sim.drivers import Driver
from goodbot.sim.lanes import WIDTH
from goodbot.sim.robots import Robots
from goodbot.sim.stages.keys import HALF
from goodbot.tasks.robot import MAX_BODIES

WORLDS, SIDE = 20, 40
LOOKING = {name: SENSORS[name] for name in ("ahead", "feeler", "sonar", "wide", "fan", "eye")}
LOOKING |= {
    "far": {"kind": "range", "reach": 1000},
    "beam": {"kind": "range", "reach": 9, "spread": 3},
    "sees": {"kind": "sight", "of": "crate", "reach": 30},
}


def crowd(robots, crates):
    return room(
        robot={"count": robots, "sensors": LOOKING},
        objects={"crate": {"body": BOX, "count": crates}},
        arena={"size": [SIDE, SIDE], "lights": [{"at": [20, 20], "half_distance": 20}]},
    )


def layouts(random, count):
    """(worlds, bodies, 3), each world of another kind. On a lattice, no two bodies overlap."""
    worlds = []
    for number in range(WORLDS):
        columns, rows = [(256, 256), (33, 33), (256, 5), (5, 256), (100, 100)][number % 5]
        places = np.divmod(random.choice(columns * rows, count, replace=False), rows)
        points = 0.3 + 0.15 * np.transpose(places)
        headings = random.uniform(-180, 180, count)
        if number % 2:
            # Rays then run exactly along the strips, and across them.
            headings = random.choice([0, 90, 180, -90], count)
        if number % 10 == 1:
            points[-1] = SIDE - 0.5
        worlds.append(np.column_stack([points, headings]))
    return np.array(worlds)


def readings(task, poses, **limits):
    """Each reading as (worlds, robots), with some limits of the lowering changed."""
    names, group = list(LOOKING), task.roster.groups[0]
    drivers = {group.name: Driver(watched=names)}
    with mock.patch.multiple("goodbot.sim.lowering.lookout", **limits):
        robots = Robots(task, goodbot.blank_brain(task), WORLDS, signals=names, drivers=drivers)
    labels = [label for each in task.roster.groups for label in each.labels]
    robots.place_bodies(dict(zip(labels, poses.swapaxes(0, 1), strict=True)))
    robots.observe()
    endings = ["", *(f"@{label}" for label in group.labels[1:])]
    return {name: np.transpose([robots[name + each] for each in endings]) for name in names}


def test_a_batch_has_room_for_any_key():
    assert MAX_BODIES * WIDTH < 2 ** (HALF - 1)


@pytest.mark.parametrize(
    ("robots", "crates"),
    [(30, 90), (30, 180), pytest.param(900, MAX_BODIES - 900, marks=pytest.mark.slow)],
)
def test_readings_are_those_of_testing_every_body(robots, crates):
    task, random = crowd(robots, crates), np.random.default_rng(robots)
    poses = layouts(random, robots + crates)
    found = readings(task, poses, MANY_TO_SEE=200)
    plain = readings(task, poses, SOME_TO_SEE=MAX_BODIES, FEW_TO_SEE=MAX_BODIES)
    for name, values in plain.items():
        assert np.ptp(values) > 0, name
        np.testing.assert_array_equal(found[name], values, name)
    for world in range(0, WORLDS, 2):
        number = random.integers(robots)
        things = naive_bodies.things_of(task, poses[world])
        view = naive_bodies.View(task, things, things[number].label)
        for name in ("ahead", "far", "sees"):
            expected = float(view.read(name)[name])
            assert found[name][world, number] == pytest.approx(expected, abs=2e-3), (world, name)


@pytest.mark.parametrize("crates", [90, 180])
def test_a_body_that_a_ray_only_grazes_is_seen(crates):
    """Each robot looks past a far one, 20 µm inside its rim: far less than a tick."""
    task, random = crowd(30, crates), np.random.default_rng(crates)
    poses = layouts(random, 30 + crates)
    poses[..., :2] = 1 + np.transpose(np.divmod(np.arange(30 + crates), 15)) * 2.5
    poses[..., :2] += random.uniform(-0.8, 0.8, poses[..., :2].shape)
    for robot in range(30):
        x, y = (poses[:, 29 - robot, :2] - poses[:, robot, :2]).T
        aside = np.arcsin((task.robot.body.radius - 2e-5) / np.hypot(x, y))
        poses[:, robot, 2] = np.degrees(np.arctan2(y, x) + aside * (-1) ** robot)
    # Beside a crate, whose corners reach farther, a disc would have room to spare.
    task = task.changed({"objects.crate.body": {"radius": task.robot.body.radius}})
    found = readings(task, poses, MANY_TO_SEE=200)["far"]
    plain = readings(task, poses, SOME_TO_SEE=MAX_BODIES)["far"]
    np.testing.assert_array_equal(found, plain)
    distances = np.hypot(*(poses[:, 29::-1, :2] - poses[:, :30, :2]).T).T
    assert np.isclose(found, distances, atol=0.01).mean() > 0.5
