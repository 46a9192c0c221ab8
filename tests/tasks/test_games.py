"""The built-in games: fair to both sides, solved by self-play, and open to other robots."""

import numpy as np
import pytest
from hardware.exported import random_brain, run_exported

import goodbot
from goodbot import InputError
from goodbot.sim.episodes import Episodes
from goodbot.tasks import built_in
from goodbot.tasks.copying import new_task
from goodbot.tasks.formulas import signals_in
from goodbot.tasks.loading import PRESETS

BOUTS = 4000


def assert_even(points):
    """Wins and losses are within what a fair coin gives in all but one of 2,000 tries."""
    wins, losses = np.sum(points > 0), np.sum(points < 0)
    print(f"{wins} to {losses}")
    assert wins + losses > 400
    assert abs(wins - losses) < 3.5 * np.sqrt(wins + losses)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "script"), [("sumo", "charge"), ("soccer", "ball_chaser")])
def test_neither_side_has_an_advantage_with_one_script(game, script):
    task = goodbot.load_task(game, changes={"episode.steps": 600})
    assert_even(goodbot.match(task, [script, script], 2 * BOUTS).points()[::2])


@pytest.mark.slow
@pytest.mark.parametrize("game", ["sumo", "soccer"])
def test_neither_side_has_an_advantage_with_one_brain(game):
    brain = goodbot.train(game, settings={"generations": 20}).brain
    task = goodbot.load_task(game)
    if game == "sumo":
        # So young a wrestler draws with itself. With a founder's reflexes it decides its bouts.
        [founder] = brain.random_genomes(np.random.default_rng(0), 1)
        brain = brain.with_genome(np.where(founder, founder, brain.genome))
    bouts = Episodes(task, brain, [task.match.points], fresh=True)
    assert_even(bouts.run([brain.genome], 2 * BOUTS, 600, seed=0))


@pytest.mark.slow
def test_soccer_learns_to_score_and_to_beat_a_robot_that_chases_the_ball():
    run = goodbot.train("soccer")
    assert goodbot.match("soccer", [run, "still"]).wins > 150
    against_chaser = goodbot.match("soccer", [run, "ball_chaser"])
    assert against_chaser.wins > 2 * against_chaser.losses + 20


def test_the_sumo_scripts_know_no_more_than_a_brain_does():
    task = goodbot.load_task("sumo")
    assert len(task.scripts) == 3
    for script in task.scripts.values():
        read = [name for formula in script.motors for name in signals_in(formula)]
        task.seen_by("opponent", script).require_onboard(read, "motors")


@pytest.mark.slow
@pytest.mark.parametrize("script", ["charge", "search_and_ram", "side_step"])
def test_a_sumo_script_stays_in_the_ring(script):
    task = goodbot.load_task("sumo", changes={"scripts.still.motors": ["0", "0"]})
    assert goodbot.match(task, [script, "still"]).losses < 10


@pytest.mark.slow
@pytest.mark.parametrize("kit", built_in(PRESETS))
def test_sumo_takes_any_kit_and_leaves_out_the_scripts_that_it_cannot_run(kit, tmp_path):
    task = goodbot.load_task(new_task(tmp_path / "ours", "sumo", robot=kit))
    assert not task.scripts and "strategies" not in (tmp_path / "ours.toml").read_text()
    assert task.robot == goodbot.load_task("sumo", changes={"robot.preset": kit}).robot
    run = goodbot.train(task, settings={"generations": 2, "episode.steps": 50})
    assert run.history[-1]["season"] == 1


def test_a_script_that_drives_the_opponent_is_never_left_out():
    task = goodbot.load_task("sumo", changes={"others.opponent.script": "charge"})
    with pytest.raises(InputError, match=r"scripts\.charge.*unknown signal"):
        task.changed({"robot.preset": "cutebot"})


@pytest.mark.parametrize("game", ["sumo", "soccer"])
def test_exported_c_drives_the_motors_as_the_simulator_does(game, tmp_path):
    task = goodbot.load_task(game)
    exported, simulated = run_exported(task, random_brain(task), "c", tmp_path / "c", steps=10)
    assert exported == pytest.approx(simulated, abs=1e-3)


def test_sumo_is_wired_for_an_arduino(tmp_path):
    task = goodbot.load_task("sumo")
    assert not goodbot.export(task, random_brain(task), "arduino", tmp_path / "out").unwired
