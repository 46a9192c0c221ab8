"""A sumo brain from self-play, exported as C, on robots with mass."""

import pytest
from mass.jobs import exported
from mass.sumo import Ring, outcomes

import goodbot

pytestmark = pytest.mark.slow


def test_a_robot_that_drives_off_the_ring_loses():
    task, drive, stand = goodbot.load_task("sumo"), lambda _: (1, 1), lambda _: (0, 0)
    ring = Ring(task, 0)
    ring.wrestlers[0].place(-0.2, 0, heading=3)
    assert ring.bout([drive, stand], seconds=2) == -1
    assert Ring(task, 0).bout([stand, stand], seconds=2) == 0


def test_self_play_makes_a_brain_that_finds_a_real_robot_and_pushes_it_out(tmp_path):
    changes = {"scripts.still.motors": ["0", "0"], "episode.steps": 800}
    task = goodbot.load_task("sumo", changes=changes)
    brain = goodbot.train(task, settings={"generations": 200}).brain
    played = outcomes(task, exported(task, brain, tmp_path / "c"), "still", 20)
    assert played.count(1) >= 14


def test_self_play_beats_the_scripts_that_it_never_met_here_and_in_mujoco(tmp_path):
    """A seed gives another brain on another processor, so these bounds are below the usual."""
    task = goodbot.load_task("sumo")
    brain = goodbot.train(task).brain
    for script in task.scripts:
        assert goodbot.match(task, [brain, script], 400).wins > 0.7 * 400
    code = exported(task, brain, tmp_path / "c")
    assert sum(outcomes(task, code, script, 20).count(1) for script in task.scripts) > 0.6 * 60
