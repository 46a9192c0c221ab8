"""Whole lessons, with a trainer that is written out here and shares nothing with the learner."""

import math

import numpy as np
import pytest

import goodbot
from goodbot.learners.registry import live_learners
from goodbot.learners.rehearsal import repertoire

QUICK = {"preparation": 2, "practice": 1, "most_practice": 10}
FLOOR = goodbot.load_task("color-floor").changed(
    {
        "robot.step_time": 0.1,
        "brain": {"kind": "elman", "inputs": ["floor", "front", "rear"], "decoding": "continuous"},
    }
)
BORDER, RADIUS = 1.1, 0.08
PLAYGROUND = goodbot.load_task("playground")
LAMP = 1.3, 0.62


def on_white(seen):
    return seen["x"] < BORDER - RADIUS


def on_black(seen):
    return seen["x"] > BORDER + RADIUS


def to_lamp(seen):
    return np.hypot(seen["x"] - LAMP[0], seen["y"] - LAMP[1])


def rests_at_lamp(seen):
    return (to_lamp(seen) < 0.33) & (abs(seen["speed"]) < 0.04) & (abs(seen["turn"]) < 25)


def teach(lesson, trick, seconds, keys=(1, -1), slips=0.0, distance=None):
    """Look every two seconds and press a second later. With `distance`, praise progress too."""
    random, glance = np.random.default_rng(lesson.steps), math.ceil(0.5 / lesson.step_time)
    for _ in range(seconds // 2):
        lesson.advance(1)
        seen = {name: values[-glance:] for name, values in lesson.trace.items()}
        lesson.advance(1)
        good = trick(seen).mean() > 0.5 or (distance and np.diff(distance(seen)).mean() < -0.005)
        key = 1 if bool(good) != (random.random() < slips) else -1
        if key in keys:
            lesson.press(key)
    return lesson


def floor_lesson(seed=1, **settings):
    return goodbot.Lesson(FLOOR, seed=seed, settings=QUICK | settings)


def share(lesson, trick, brain=None):
    """Of the second half of a minute, from fresh starts."""
    steps = round(60 / lesson.step_time)
    trace = goodbot.record(lesson.task, brain or lesson.brain, 48, steps, fresh=True)
    return trick(trace)[:, steps // 2 :].mean()


def test_it_is_the_default():
    assert next(iter(live_learners())) == "rehearsal"


@pytest.mark.slow
@pytest.mark.parametrize("color, trick", [("white", on_white), ("black", on_black)])
def test_the_whole_body_stays_on_a_color(color, trick):
    lesson = teach(goodbot.Lesson(FLOOR, seed=1), trick, 70)
    assert share(lesson, trick) > 0.9
    assert color in lesson.learner.belief().words


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["fsm", "elman", "feedforward", "ctrnn", "gru"])
def test_every_kind_of_brain_learns_the_color_floor(kind):
    settings = {"preparation": 2, "practice": 2, "brain.kind": kind}
    if kind != "fsm":
        settings["brain.inputs"] = ["floor", "front", "rear"]
    lesson = teach(goodbot.Lesson("color-floor", seed=1, settings=settings), on_white, 70)
    assert lesson.brain.kind == kind and share(lesson, on_white) > 0.75


@pytest.mark.slow
@pytest.mark.parametrize("habits", [{"keys": [1]}, {"keys": [-1]}, {"slips": 0.2}])
def test_it_copes_with_one_key_and_with_wrong_keys(habits):
    assert share(teach(floor_lesson(), on_white, 150, **habits), on_white) > 0.8


@pytest.mark.parametrize("hardship", ["silence", "rare praise", "drags"])
def test_a_learned_trick_is_not_lost(hardship):
    certainties = []
    for seed in (1, 2, 3):
        lesson = teach(floor_lesson(seed), on_white, 70)
        for _ in range(12):
            if hardship == "drags":
                lesson.place(1.7, 0.7, 0)
            lesson.advance(15)
            if hardship == "rare praise" and on_white(lesson.signals):
                lesson.reward()
        assert share(lesson, on_white) > 0.8 and "white" in lesson.learner.belief().words
        # While presses still come, it may go on asking by trying things.
        assert hardship == "rare praise" or not lesson.learner.is_trying()
        certainties.append(lesson.learner.belief().certainty)
    # Rare praise that happens to fall on an experiment leaves one lesson in twenty in some doubt.
    assert sorted(certainties)[hardship == "rare praise"] > 0.8


def test_a_short_lead_does_not_overturn_many_presses():
    lesson = teach(floor_lesson(), on_white, 60)
    lesson.place(1.4, 0.7, 0, teach=True)
    lesson.lead((1, 0))
    lesson.advance(5)
    lesson.release()
    assert share(lesson, on_white) > 0.8


@pytest.mark.slow
def test_it_follows_a_change_of_mind_within_a_minute():
    lesson = teach(teach(floor_lesson(), on_white, 120), on_black, 60)
    assert share(lesson, on_black) > 0.8


def test_the_best_brain_is_what_was_learned_while_another_is_tried():
    lesson, tried = teach(floor_lesson(showing_off=0), on_white, 60), 0
    for _ in range(6):
        teach(lesson, on_white, 2)
        assert lesson.learner.is_trying() == (lesson.showing != lesson.brain)
        tried += lesson.learner.is_trying()
        assert share(lesson, on_white) > 0.7
    assert tried


@pytest.mark.slow
def test_it_says_when_nothing_fits():
    lesson = teach(floor_lesson(), on_white, 160, slips=0.5)
    assert lesson.learner.nothing_fits() and lesson.learner.belief().certainty < 0.5
    assert not teach(floor_lesson(), on_white, 60).learner.nothing_fits()


def test_without_presses_there_is_no_belief_and_no_file(tmp_path):
    with goodbot.Lesson(FLOOR, settings=QUICK, out=tmp_path / "lesson") as lesson:
        untaught = lesson.brain
        lesson.place(1.7, 0.7, 0)
        lesson.advance(20)
        assert lesson.learner.belief() is None and lesson.brain == untaught
    assert not (tmp_path / "lesson" / "preference.json").exists()


@pytest.mark.parametrize("act", ["press", "lead", "point"])
def test_what_is_taken_back_leaves_the_belief_as_it_was(act):
    lesson = teach(floor_lesson(practice=0), on_white, 10)
    lesson.advance(1)
    learner, before = lesson.learner, lesson.learner.belief()
    if act == "press":
        lesson.punish()
    elif act == "lead":
        learner.led(0, lesson.steps)
    else:
        learner.pointed(step := lesson.steps - 1)
        lesson.advance(2)
    assert learner.belief() != before
    if act == "press":
        lesson.undo()
    elif act == "lead":
        learner.forget_lead(0, lesson.steps)
    else:
        learner.forget_pointing(step)
    assert learner.belief().certainty == pytest.approx(before.certainty, abs=0.01)


def test_pointing_and_leading_teach_without_a_press():
    lesson = floor_lesson()
    for x, y in (1.4, 0.4), (1.8, 1.1), (1.5, 0.8):
        lesson.place(x, y, 0, teach=True)
        lesson.lead((0, 1))
        lesson.advance(5)
        lesson.release()
    words = lesson.learner.belief().words
    assert "black" in words and "spin" in words


def test_an_earlier_brain_stays_until_it_is_spoken_against():
    start = teach(floor_lesson(), on_white, 60).brain
    lesson = goodbot.Lesson(FLOOR, settings=QUICK, start=start)
    lesson.advance(20)
    assert lesson.showing == lesson.brain == start
    lesson.reward()
    assert share(lesson, on_white) > 0.8


def test_a_lesson_is_the_same_whether_or_not_another_has_done_its_rehearsing(monkeypatch):
    monkeypatch.setattr(repertoire, "_shared", {})
    first, second = (teach(floor_lesson(preparation=0.1), on_white, 30) for _ in range(2))
    assert np.array_equal(first.trace.table, second.trace.table) and first.brain == second.brain


def test_a_lesson_is_the_same_from_a_repertoire_that_another_process_stored(monkeypatch, tmp_path):
    def taught():
        monkeypatch.setattr(repertoire, "_shared", {})
        monkeypatch.setattr(repertoire, "_in_use", {})
        return teach(floor_lesson(preparation=0.1), on_white, 30)

    monkeypatch.setattr(repertoire, "_store", tmp_path)
    first = taught()
    monkeypatch.delattr(repertoire.Repertoire, "prepare")
    second = taught()
    assert np.array_equal(first.trace.table, second.trace.table) and first.brain == second.brain


def test_preparing_reports_its_progress():
    done = []
    goodbot.Lesson(FLOOR, settings={"preparation": 0.05}, progress=lambda _, s: done.append(s))
    assert done == sorted(done) and done[-1] == 1


@pytest.mark.slow
@pytest.mark.parametrize("hide_pose", [False, True])
def test_praise_for_progress_teaches_a_trick_and_when_it_is_achieved(hide_pose):
    lesson = goodbot.Lesson(PLAYGROUND, hide_pose=hide_pose)
    teach(lesson, rests_at_lamp, 180, distance=to_lamp)
    assert lesson.learner.belief().words == "go to the lamp and stand still there"
    assert share(lesson, rests_at_lamp) > 0.9

    achieved = lesson.learner.achieved()
    names = [achieved, "x", "y", "speed", "turn"]
    trace = goodbot.record(PLAYGROUND, lesson.brain, 64, 300, signals=names, fresh=True)
    said = trace[achieved] > 0
    assert said[:, -1].mean() > 0.9 and rests_at_lamp(trace)[said].mean() > 0.97
    # Its sensors can tell, so a routine need not wait anywhere near the longest hold, of 15 s.
    assert 4 <= lesson.learner.hold() < 8


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_some_praise_for_the_place_alone_does_not_hide_the_motion(seed):
    def spins_at_lamp(seen):
        return (to_lamp(seen) < 0.33) & (abs(seen["speed"]) < 0.06) & (abs(seen["turn"]) > 60)

    lesson, random = goodbot.Lesson(PLAYGROUND, seed=seed), np.random.default_rng(seed)
    for _ in range(110):
        lesson.advance(1)
        seen = {name: values[-5:] for name, values in lesson.trace.items()}
        lesson.advance(1)
        if to_lamp(seen)[-1] < 0.33:
            chance = 0.9 if spins_at_lamp(seen).mean() > 0.5 else 0.35
        else:
            chance = 0.7 * (np.diff(to_lamp(seen)).mean() < -0.005)
        if random.random() < chance:
            lesson.reward()
    assert share(lesson, spins_at_lamp) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("name", ["carbot", "avoid", "line", "wall"])
@pytest.mark.parametrize("kind, least", [("elman", 0.8), ("fsm", 0.6)])
def test_other_robots_learn_to_drive_backward(name, kind, least):
    """A machine has to turn on the spot now and then, to keep off walls that it cannot see."""
    # With quick settings, one carbot lesson in ten believes that it should rest at the lamp.
    effort = {} if name == "carbot" else QUICK
    lesson = goodbot.Lesson(name, seed=1, settings=effort | {"brain.kind": kind})
    visibly = -0.2 * lesson.task.robot.top_speed
    teach(lesson, lambda seen: seen["speed"] < visibly, 120)
    trace = goodbot.record(lesson.task, lesson.brain, 16, max(10, round(1 / lesson.step_time)))
    assert (trace["speed"] < visibly).mean() > least


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 2, 3])
def test_a_motion_that_is_wanted_everywhere_is_not_tied_to_a_place(seed):
    lesson = goodbot.Lesson("carbot", seed=seed)
    teach(lesson, lambda seen: seen["speed"] < 0, 120)
    assert lesson.learner.belief().words == "reverse"
