"""What many robots work out together is, bit for bit, what each would by itself."""

import math
from unittest import mock

import numpy as np
import pytest
from worlds import BOX, DISC, room

import goodbot
from goodbot.sim.drivers import Driver
from goodbot.sim.episodes import Episodes
from goodbot.sim.lanes import WIDTH
from goodbot.sim.program import STEP
from goodbot.sim.robots import Robots
from goodbot.sim.stage import STAGES
from goodbot.sim.stages.nearest import TAG
from goodbot.tasks.robot import MAX_BODIES

WORLDS = 20
COMPASSES = {
    f"to_{name}": {"kind": "compass", "toward": name}
    for name in ("teammate", "opponent", "neighbor", "can", "dot")
}
ONE_RAY = {"ahead": {"kind": "range", "reach": 0.5, "at": [0.02, 0.01], "angle": 20}}
SEVERAL = ONE_RAY | {
    "cone": {"kind": "range", "reach": 0.2, "spread": 100, "at": [0, -0.05], "angle": -70},
    "fan": {"kind": "range", "reach": 0.3, "spread": 50, "rays": 2},
    "sees": {"kind": "sight", "of": "opponent", "reach": 0.4},
}
PLACES = [f"{name}_{axis}" for name in ("teammate", "opponent", "neighbor", "can") for axis in "xy"]

LOOKOUT, BODIES = "goodbot.sim.lowering.lookout", "goodbot.sim.lowering.bodies"
PLAIN = {"FEW_TO_SEE": MAX_BODIES, "SOME_TO_SEE": MAX_BODIES, "MANY_TO_SEE": MAX_BODIES}, math.inf
EACH = {"MANY_LOOKING": MAX_BODIES}, math.inf
TOGETHER = {"MANY_LOOKING": 0, "SMALL_CIRCLE": math.inf}, -MAX_BODIES
"""Limits of `lookout.py`, and what a walk to the nearest is taken to cost."""


def hunt(count, sensors, **rules):
    side = math.sqrt(count)
    return room(
        robot={"count": count - count // 3, "sensors": COMPASSES | sensors},
        others={"prey": {"count": count // 3}},
        objects={
            "can": {"body": {"radius": 0.03}, "count": 9},
            "post": {"body": BOX, "count": 2, "fixed": True},
            "hand": {"body": DISC, "path": "random", "speed": 0.5},
            "dot": {"path": "random", "count": 3},
        },
        arena={"size": [side, side]},
        rules=rules | {"far": {"reward": "opponent_distance"}},
    )


def lowered(way, make):
    limits, cost = way
    with mock.patch.multiple(LOOKOUT, **limits), mock.patch(f"{BODIES}.TESTS_A_WALK", cost):
        return make()


def live(task, names):
    brain = goodbot.blank_brain(task)
    drivers = {group.name: Driver(watched=names) for group in task.roster.robots}
    robots = Robots(task, brain, WORLDS, signals=names, drivers=drivers)
    random = np.random.default_rng(0)
    robots.genomes = brain.random_genomes(random, WORLDS)
    for ending in endings(task)[1:]:
        for motor in task.robot.drive.motors:
            robots[motor + ending] = random.uniform(0, 1, WORLDS)
    return robots


def endings(task):
    _, *others = (label for group in task.roster.robots for label in group.labels)
    return ["", *(f"@{label}" for label in others)]


def values(robots):
    """(signals, worlds, robots)"""
    own = endings(robots.task)
    return np.array([robots.block[robots.rows([n + e for e in own])] for n in robots.signals])


def stages_of(robots):
    return {STAGES[line[0]].__name__ for line in robots.table(*STEP) if line[0] >= 0}


def scattered(random, task, blur):
    """(worlds, bodies, 3). Each body is within `blur` of its own point of a lattice."""
    count, worlds = len(task.roster), []
    across = int(8 * task.arenas[0].size[0]) - 2
    tight = math.ceil(math.sqrt(count))
    for number in range(WORLDS):
        wide = -(-count // across)
        columns, rows = [(across, across), (tight, tight), (wide, across), (across, wide)][
            number % 4
        ]
        places = random.choice(columns * rows, count, replace=False)
        if number % 5 == 0:
            # Each group then keeps to itself.
            places.sort()
        points = 0.1875 + 0.125 * np.transpose(np.divmod(places, rows))
        points += random.uniform(-blur, blur, points.shape)
        headings = random.choice([0, 90, 180, *random.uniform(-180, 180, 9)], count)
        worlds.append(np.column_stack([points, headings]))
    return np.array(worlds)


def put_down(robots, poses):
    robots.place_bodies(dict(zip(robots.task.roster.labels, poses.swapaxes(0, 1), strict=True)))
    robots.observe()


def history(robots):
    """The signals as they drive, are begun anew, are put elsewhere, and as a thing is led."""
    random = np.random.default_rng(1)
    # With no blur many bodies are equally near, and with a little they nearly are.
    for blur in (0, 1e-6, 1e-3):
        robots.lead("hand", tuple(random.uniform(0.5, 2, 2)))
        robots.run(*STEP, steps=8)
        yield values(robots)
        robots.reset(random.random(WORLDS) < 0.5)
        yield values(robots)
        put_down(robots, scattered(random, robots.task, blur))
        yield values(robots)
        robots.run(*STEP)
        yield values(robots)


def test_a_tag_has_room_for_any_rank():
    assert MAX_BODIES <= TAG + 1


@pytest.mark.parametrize(
    ("count", "sensors"),
    [(12, SEVERAL), (75, ONE_RAY), pytest.param(MAX_BODIES - 15, SEVERAL, marks=pytest.mark.slow)],
)
def test_signals_are_those_of_testing_every_body(count, sensors):
    task = hunt(count, sensors)
    names = [*COMPASSES, *sensors, *PLACES]
    plain, each, together = (
        lowered(way, lambda: live(task, names)) for way in (PLAIN, EACH, TOGETHER)
    )
    assert not stages_of(plain) & {"walk_to_nearest", "list_in_circle", "list_in_circles"}
    assert stages_of(each) - stages_of(plain) == {"write_keys", "list_in_circle"}
    assert {"walk_to_nearest", "list_in_circles"} <= stages_of(together)
    for expected, *found in zip(*map(history, (plain, each, together)), strict=True):
        np.testing.assert_array_equal(found, [expected] * 2)
    assert np.ptp(expected, axis=(1, 2)).all()


def test_a_body_at_the_very_end_of_a_ray_is_seen():
    """It is 20 µm within reach, where a tick is a millimeter."""
    task, random = hunt(36, ONE_RAY), np.random.default_rng(2)
    task = task.changed({"arena.size": [32, 32], "objects.post.body": DISC})
    count = len(task.roster)
    points = 2 + 4 * (np.arange(count) // 8 + 1j * (np.arange(count) % 8))
    points = points + random.uniform(-1, 1, (WORLDS, count)) * (1 + 1j)
    ways = np.exp(1j * random.uniform(-np.pi, np.pi, (WORLDS, count)))
    tip = 0.02 + 0.01j + (0.5 + 0.05 - 2e-5) * np.exp(1j * np.radians(20))
    # Each world has other pairs, since a list has what is near in any of them.
    partners = random.permuted(np.tile(np.arange(1, 36, 2), (WORLDS, 1)), axis=1)
    np.put_along_axis(points, partners, points[:, :36:2] + tip * ways[:, :36:2], axis=1)
    for way in (EACH, TOGETHER):
        robots = lowered(way, lambda: live(task, ["ahead"]))
        put_down(robots, np.dstack([points.real, points.imag, np.angle(ways, deg=True)]))
        assert (values(robots)[0, :, ::2] < 0.5).all()


def test_a_ray_that_meets_two_bodies_alike_sees_the_same_one_every_way():
    task = hunt(12, {"sees": SEVERAL["sees"]})
    poses = np.zeros((WORLDS, len(task.roster), 3))
    poses[..., :2] = 1 + 0.25 * np.transpose(np.divmod(np.arange(len(task.roster)), 6))
    # The second robot looks into the overlap of a teammate and a prey, which later change sides.
    poses[:, [1, 2, 9], :2] = [0.25, 0.5], [0.5, 0.5 + 3 / 64], [0.5, 0.5 - 3 / 64]
    poses[WIDTH:, [2, 9]] = poses[WIDTH:, [9, 2]]
    in_strips = {"FEW_TO_SEE": MAX_BODIES, "SOME_TO_SEE": 0, "MANY_TO_SEE": 0}, math.inf
    for way in (PLAIN, EACH, TOGETHER, in_strips):
        robots = lowered(way, lambda: live(task, ["sees"]))
        put_down(robots, poses)
        assert not values(robots)[0, :, 1].any()


def test_a_score_does_not_depend_on_the_search_the_threads_or_when_episodes_end():
    task = hunt(30, ONE_RAY, over={"when": "x > 3", "reward": 1, "ends": True})
    brain = goodbot.blank_brain(task)
    genomes = brain.random_genomes(np.random.default_rng(3), 24)
    plain, *others = (
        lowered(way, lambda n=threads: Episodes(task, brain, threads=n)).run(genomes, 3, 20, 0)
        for way, threads in ((PLAIN, 1), (TOGETHER, 1), (TOGETHER, 3))
    )
    np.testing.assert_array_equal(others, [plain] * 2)


def test_robots_of_two_groups_are_pushed_side_by_side_as_they_are_one_by_one():
    task = hunt(30, ONE_RAY).changed({"arena.size": [1.3, 1.3]})
    names = ["x", "y", "heading", "bump", "touches_opponent", "touches_teammate"]
    together = live(task, names)
    with mock.patch("goodbot.sim.lowering.pushing._choose_crowd", return_value=0):
        singly = live(task, names)
    for _ in range(10):
        for robots in (together, singly):
            robots.run(*STEP, steps=3)
        np.testing.assert_array_equal(values(together), values(singly))
    assert np.ptp(values(together), axis=(1, 2)).all()
