"""A step that is compiled as straight code gives the same bits as its table."""

import numpy as np
import pytest
from controller.test_agreement import KINDS, Maker
from scenes import EVERYTHING, REAL, task_from
from worlds import BOX, DISC, SENSORS, room

import goodbot
from goodbot.brains import Trick, Tricks
from goodbot.sim import player, specializing
from goodbot.sim.episodes import Episodes
from goodbot.sim.lowering.task import all_signals


@pytest.fixture(autouse=True)
def nothing_compiled(monkeypatch):
    """As on a first run, although the code may then come from the cache."""
    monkeypatch.setattr(specializing, "is_stored", lambda *_: False)
    specializing._shared.cache_clear()
    yield
    specializing._shared.cache_clear()


@pytest.fixture
def calls(monkeypatch):
    """How many lines the step had in each call of a kernel."""
    lines, load = [], player.kernel

    def kernel(has_bodies):
        def run(block, together, table, setup_lines, *rest):
            lines.append(len(table) - setup_lines)
            load(has_bodies)(block, together, table, setup_lines, *rest)

        return run

    monkeypatch.setattr(player, "kernel", kernel)
    return lines


def compare(task, calls, brain=None, steps=150):
    brain = brain or goodbot.blank_brain(task)
    genomes = brain.random_genomes(np.random.default_rng(0), 32)
    episodes = Episodes(task, brain, ["reward"], all_signals(task, brain)[:60])
    starts = 6 * len(task.arenas)
    by_table = episodes.run(genomes, starts, steps, seed=1)
    assert min(calls) > 1
    calls.clear()
    episodes.player.specialize()
    straight = episodes.run(genomes, starts, steps, seed=1)
    assert set(calls) == {1}
    assert len(np.unique(by_table)) > len(genomes)
    np.testing.assert_array_equal(straight, by_table)


def test_a_long_job_changes_over_by_itself_with_the_same_scores(monkeypatch, calls):
    task = goodbot.load_task("carbot")
    brain = goodbot.blank_brain(task)
    genomes = brain.random_genomes(np.random.default_rng(0), 64)
    before = Episodes(task, brain).run(genomes, 2, 20, seed=0)
    monkeypatch.setattr(player, "_BRIEF_SECONDS", 0)
    monkeypatch.setattr(specializing, "PATIENCE", 0)
    episodes = Episodes(task, brain)
    for _ in range(2):
        np.testing.assert_array_equal(episodes.run(genomes, 2, 20, seed=0), before)
    assert [lines == 1 for lines in calls] == [False, False, True]
    # Too few episodes to fill the groups that the code runs together.
    np.testing.assert_array_equal(episodes.run(genomes[:3], 2, 20, seed=0), before[:3])

    calls.clear()
    traced = Episodes(task, brain, traced=["x"])
    for _ in range(2):
        traced.sample(genomes, 2, 20, 0, [20])
    assert min(calls) > 1, "a lesson must never wait for the compiler"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["color-floor", "line", "maze", "chase", "sumo"])
def test_built_in_tasks(name, calls):
    compare(goodbot.load_task(name), calls)


@pytest.mark.slow
def test_every_sensor_on_a_robot_with_mass(calls):
    compare(task_from(EVERYTHING, REAL | {"robot.body": {"length": 0.14, "width": 0.08}}), calls)


@pytest.mark.slow
def test_a_crowd_among_objects(calls):
    objects = {"crate": {"body": BOX}, "post": {"body": DISC, "fixed": True}}
    robots = {"count": 26, "step_time": 0.04, "sensors": {"sonar": SENSORS["sonar"]}}
    compare(room(robot=robots, objects=objects, arena={"size": [1.4, 1.4]}), calls, steps=60)


@pytest.mark.slow
def test_a_chase_in_which_the_robots_search_together(calls):
    many = {"robot.count": 75, "others.prey.count": 25, "arena.size": [10, 10]}
    compare(goodbot.load_task("chase", changes=many), calls, steps=30)


@pytest.mark.slow
def test_a_routine_of_every_kind_of_brain(calls):
    maker = Maker(3)
    task, kinds = maker.task(), [kind for kind in KINDS if kind != "tricks"]
    tricks = {kind: Trick(brain=maker.brain(task, kind), seconds=0.2) for kind in kinds}
    compare(task, calls, Tricks.of(tricks, {"all": kinds}, "all"), steps=30)
