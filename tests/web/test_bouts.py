"""Playing against an opponent, without a browser."""

from pathlib import Path

import pytest
from helpers import run_goodbot

from goodbot import InputError, Lesson, blank_brain, load_task
from goodbot.errors import InputWarning
from goodbot.lessons.playing import Player
from goodbot.runs.folder import RunFolder
from goodbot.web.bouts import Bouts, playroom
from goodbot.web.steering import motors_for
from goodbot.web.updates import Updates

DUEL = load_task(Path(__file__).with_name("duel.toml"))


def constant_brain(bias):
    """Both motors forward, or with a negative bias backward."""
    blank = blank_brain(DUEL)
    return type(blank).parse(blank.model_dump() | {"output_bias": [bias, bias]}, "brain")


def play_one(bouts, motors=None):
    while bouts.verdict:
        bouts.pass_time(0.1)
    if bouts.by_hand:
        bouts.lead((0, 0), teach=False)
        bouts.lesson.release()
    while not bouts.verdict:
        if motors:
            bouts.lead(motors, teach=False)
        bouts.pass_time(0.1)
    bouts.lesson.release()
    return bouts.verdict


def test_bouts_are_won_lost_and_drawn_and_each_begins_afresh():
    bouts = playroom(Lesson(DUEL, Player))
    assert bouts.state()["opponents"] == ["sitter", "quitter"]
    assert [play_one(bouts, motors) for motors in ((1, 1), (-1, -1))] == ["won", "lost"]
    began = bouts.lesson.steps
    assert play_one(bouts) == "drawn" and bouts.lesson.steps - began == DUEL.episode.steps
    assert bouts.lesson.poses["robot"] == pytest.approx((1.3, 1.5, 0))
    assert bouts.state()["score"] == [1, 1, 1]
    bouts.choose_opponent("quitter")
    assert play_one(bouts) == "won" and bouts.state()["score"] == [1, 0, 0]
    with pytest.raises(InputError, match="no brain"):
        bouts.choose_driver(by_hand=False)


def test_a_bout_waits_for_the_person_and_a_quick_robot_is_slowed_for_them():
    bouts = playroom(Lesson(DUEL, Player))
    for _ in range(50):
        bouts.pass_time(0.1)
    assert bouts.lesson.steps == 0 and bouts.state()["awaits_person"] and bouts.pace == 0.5
    assert playroom(Lesson(DUEL, Player, start=constant_brain(0))).pace == 1


def test_a_person_takes_the_robot_over_and_its_brain_drives_on_as_the_opponent():
    bouts = playroom(Lesson(DUEL, Player, start=constant_brain(-9)))
    assert not bouts.by_hand and play_one(bouts) == "drawn"
    assert Updates(bouts).panels()["learner"]["outcome"]
    bouts.lead((0, 0), teach=False)
    bouts.lesson.release()
    assert not Updates(bouts).panels()["learner"]["outcome"]
    assert bouts.by_hand and play_one(bouts) == "won"
    bouts.choose_opponent("sitter")
    assert play_one(bouts) == "drawn"
    bouts.choose_driver(by_hand=False)
    assert play_one(bouts) == "lost" and bouts.state()["score"] == [0, 1, 0]


def test_a_saved_brain_can_be_the_opponent(tmp_path):
    constant_brain(-9).save(file := tmp_path / "coward.json")
    bouts = playroom(Lesson(DUEL, Player), against=str(file))
    assert bouts.opponent == "coward" and play_one(bouts) == "won"
    bouts.choose_opponent("sitter")
    assert play_one(bouts) == "drawn"


@pytest.mark.filterwarnings("error")
def test_a_run_that_loses_its_own_robot_as_the_opponent_is_pointed_out(tmp_path):
    def against(name, changes):
        task = DUEL.changed({"robot.mass": "100 g"} | changes)
        RunFolder.create(tmp_path / name, name, "train", {}, task).save_brain(blank_brain(task))
        return playroom(Lesson(DUEL, Player), against=str(tmp_path / name))

    assert against("twin", {}).opponent == "twin"
    assert against("sitter", {}).state()["opponents"][1:] == ["sitter", "quitter"]
    with pytest.warns(InputWarning, match="heavy learned with another robot"):
        against("heavy", {"robot.mass": "900 g"})
    with pytest.raises(InputError, match=r"--against: the brain reads nose.*goodbot play"):
        against("kit", {"robot.sensors.nose": {"kind": "range"}})


def test_a_task_with_nothing_to_win_has_no_bouts():
    for task in ("playmates", "carbot"):
        assert not isinstance(playroom(Lesson(task, Player)), Bouts)
    assert isinstance(playroom(Lesson("chase", Player)), Bouts)


def test_a_quick_robot_keeps_its_speed_in_a_bout():
    motion = DUEL.robot.drive.mixing.motion
    assert motion(*motors_for(DUEL.robot, 1, 0, race_pace=1)) == pytest.approx((0.6, 0))
    assert motion(*motors_for(DUEL.robot, 0, -1, race_pace=1)) == pytest.approx((0, -200))
    speed, turn = motion(*motors_for(DUEL.robot, 1, 1, race_pace=1))
    assert speed > 0.4 and turn == pytest.approx(200)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "message"), [("chase", "the task's scripts are flee"), ("carbot", "has no opponent")]
)
def test_a_bad_opponent_is_refused(task, message, tmp_path):
    result = run_goodbot("play", task, "--against", "nobody", cwd=tmp_path, status=2)
    assert message in " ".join(result.stderr.split())
