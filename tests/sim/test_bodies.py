"""Worlds of several bodies, checked by plain geometry on what was recorded."""

import itertools

import numpy as np
import pytest
from worlds import BOX, DISC, at, depth, driven, poses_in, reach, room, scrum

import goodbot
from goodbot.sim.drivers import Driver
from goodbot.sim.episodes import Episodes
from goodbot.sim.robots import Robots


@pytest.mark.parametrize(("seed", "count"), [*((seed, 2) for seed in range(6)), (6, 9), (7, 9)])
def test_no_body_passes_through_another_or_a_wall(seed, count):
    task = scrum(seed, count)
    blank = goodbot.blank_brain(task)
    genome = 2 * blank.random_genomes(np.random.default_rng(seed), 1)[0]
    genome[-1] = genome[-4] = 3
    trace = goodbot.record(task, blank.with_genome(genome), starts=48 // count, steps=200)
    poses, bodies = poses_in(task, trace), [group.body for group in task.roster.labels.values()]
    side, least = task.arenas[0].size[0], min(body.inner_radius for body in bodies)

    assert np.isfinite(poses).all()
    for body, own in zip(bodies, np.moveaxis(poses, 2, 0), strict=True):
        extent = reach(body, own[..., 2:], np.eye(2))
        assert (own[..., :2] > extent - 1e-4).all()
        assert (own[..., :2] < side - extent + 1e-4).all()
        if seed % 2:
            assert (np.sign(own[..., 0] - side / 2) == np.sign(own[:, :1, 0] - side / 2)).all()
    deepest = 0
    for i, j in itertools.combinations(range(len(bodies)), 2):
        a, b = poses[:, :, i], poses[:, :, j]
        is_near = bodies[i].outer_radius + bodies[j].outer_radius > np.hypot(*(a - b).T[:2]).T
        deepest = depth(bodies[i], a[is_near], bodies[j], b[is_near]).max(initial=deepest)
    assert trace["touches_ball"].any() or trace["touches_can"].any()
    assert deepest < 0.2 * least


def test_a_robot_pushes_a_light_can_at_full_speed_and_stalls_against_a_heavy_one():
    for mass, speed in ((0.02, 0.3), (5, 0)):
        can = {"body": DISC, "mass": mass, "start": at(0.4, 0.5)}
        poses, trace = driven(room(objects={"can": can}, arena__start=at(0.2, 0.5)), 40)
        assert (poses[-1, :, 0] - poses[-11, :, 0]) / 0.5 == pytest.approx([speed] * 2, abs=0.005)
        assert trace["bump"][0, -1] == trace["touches_can"][0, -1] == 1
        assert not trace["touches_wall"].any()


@pytest.mark.parametrize(("mass", "grip", "way"), [(1, 7, 1), (0.25, 7, -1), (0.5, 3, -1)])
def test_the_robot_with_more_mass_times_grip_wins(mass, grip, way):
    rival = {"robot": {"mass": 0.5, "drive": {"grip": 7}}, "script": "ahead"}
    task = room(
        robot__mass=mass,
        robot__drive__grip=grip,
        robot__body=BOX,
        others={"rival": rival | {"start": at(1.2, 0.5, 180)}},
        arena__start=at(0.8, 0.5),
    )
    poses, _ = driven(task, 40)
    assert (poses[-1, 0, 0] - poses[-11, 0, 0]) / 0.5 == pytest.approx(0.3 * way, abs=0.05)


def test_a_stalled_robot_that_reverses_goes_no_faster_than_its_wheels():
    can = {"body": DISC, "mass": 5, "start": at(0.4, 0.5)}
    task = room(objects={"can": can}, arena__start=at(0.2, 0.5), robot__step_time=0.02)
    robots = Robots(task, goodbot.blank_brain(task))
    robots.step(40, (1, 1))
    speeds = np.diff(poses_in(task, robots.step(20, (-1, -1)))[0, :, 0, 0]) / 0.02
    assert speeds.min() == pytest.approx(-0.3, abs=1e-3)


@pytest.mark.parametrize("kind", ["elman", "fsm"])
def test_robots_that_share_a_brain_do_what_each_would_with_a_copy(kind):
    task = room(others={"twin": {}}, brain__kind=kind)
    blank = goodbot.blank_brain(task)
    brain = blank.with_genome(blank.random_genomes(np.random.default_rng(3), 1)[0])
    shared, copied = (
        poses_in(task, Robots(task, brain, 8, drivers=drivers).step(40))
        for drivers in ({}, {"twin": Driver([brain])})
    )
    assert np.ptp(shared[:, :, 1], axis=1).max() > 0.1
    assert (shared == copied).all()


def test_bumpers_feel_two_bodies_at_once():
    posts = {
        name: {"body": DISC, "fixed": True, "start": at(0.4, y)}
        for name, y in (("north", 0.57), ("south", 0.43))
    }
    sides = {
        n: {"kind": "bumper", "angle": a, "spread": 60} for n, a in (("port", 45), ("flank", -45))
    }
    _, trace = driven(room(objects=posts, arena__start=at(0.2, 0.5), robot__sensors=sides), 20)
    assert trace["x"][0, -1] < 0.4
    assert trace["port"][0, -1] == trace["flank"][0, -1] == 1


def test_bumpers_feel_a_wall_and_a_body_at_once():
    can = {"body": DISC, "mass": 0.02, "start": at(0.31, 0.052)}
    sides = {"bump": {"spread": 60}, "flank": {"kind": "bumper", "angle": -90, "spread": 60}}
    task = room(objects={"can": can}, arena__start=at(0.2, 0.051, -3), robot__sensors=sides)
    _, trace = driven(task, 10)
    assert [trace[name][0, -1] for name in ("bump", "flank", "touching")] == [1, 1, 1]


def test_a_robot_that_meets_nothing_moves_as_if_alone():
    changes = {
        "robot__drive__lag": 0.1,
        "robot__variation__motors": 0.1,
        "arena__start": at(1, 0.5),
    }
    alone, _ = driven(room(**changes), 60, (1, 0.6))
    among, _ = driven(room(**changes, objects={"lamp": {"lamp": {}}}), 60, (1, 0.6))
    np.testing.assert_allclose(among[:, 0], alone[:, 0], atol=1e-5)


@pytest.mark.parametrize("count", [2, 9])
def test_a_result_does_not_depend_on_lanes_or_threads(count):
    task = scrum(1, count).changed({"rules.far.reward": "x + can_x + bully_y + touching"})
    genomes = 3 * goodbot.blank_brain(task).random_genomes(np.random.default_rng(0), 24)
    together = goodbot.score(task, genomes, starts=3, steps=60, threads=1)
    assert len(set(together)) == len(genomes)
    assert (goodbot.score(task, genomes[::-1], 3, 60, threads=3)[::-1] == together).all()
    assert goodbot.score(task, genomes[7:8], 3, 60)[0] == together[7]


@pytest.mark.parametrize("body", [{"radius": 0.05}, {"length": 0.1, "width": 0.08}])
def test_pushes_that_worlds_work_out_together_are_those_of_each_alone(body, monkeypatch):
    task = room(
        robot={"count": 30, "body": body},
        objects={"can": {"body": DISC, "count": 3}, "post": {"body": BOX, "fixed": True}},
        arena={"size": [1.2, 1.2]},
    )
    brain = goodbot.blank_brain(task)
    genomes = 3 * brain.random_genomes(np.random.default_rng(0), 16)

    def play():
        return Episodes(task, brain, ["touching"], ["x", "can_y", "robot_spread"]).run(
            genomes, 1, 40, seed=0
        )

    together = play()
    assert together[..., 0].mean() > 4
    # With nobody in the crowd, nothing is left to work out together.
    monkeypatch.setattr("goodbot.sim.lowering.pushing._choose_crowd", lambda _: 0)
    np.testing.assert_array_equal(play(), together)


@pytest.mark.parametrize("step_time", [0.02, 0.1, 0.5])
@pytest.mark.parametrize("thing", [{"body": DISC}, {"lamp": {}}])
def test_a_thing_keeps_its_speed_along_a_path_of_many_points(thing, step_time):
    ring = 1 + 0.5j + 0.3 * np.exp(2j * np.pi * np.arange(100) / 100)
    path = {"path": np.column_stack([ring.real, ring.imag]).tolist(), "speed": 0.3}
    task = room(robot__step_time=step_time, arena__start=at(0.1, 0.1), objects__hand=thing | path)
    poses = driven(task, round(10 / step_time), (0, 0))[0][:, 1]
    due = 1 + 0.5j + 0.3 * np.exp(1j * step_time * np.arange(len(poses)))
    assert abs(poses[:, :2] @ (1, 1j) - due).max() < 0.002


def test_a_path_goes_round_the_end_of_a_wall_even_in_long_steps():
    path = [[0.94, 0.2], [0.94, 0.56], [1.06, 0.56], [1.06, 0.2], [1.06, 0.56], [0.94, 0.56]]
    task = room(
        robot__step_time=0.5,
        arena={"walls": [[1, 0, 1, 0.5]], "start": at(0.1, 0.1)},
        objects__hand={"body": DISC, "path": path, "speed": 0.56},
    )
    poses = driven(task, 6, (0, 0))[0][:, 1]
    assert poses[[3, 6], :2] == pytest.approx(np.array([path[3], path[0]]), abs=0.01)
