"""Tricks on cue, routines, and routes."""

import html
import json
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import run_goodbot
from lesson_rig import Bench, Spy
from routine_rig import driven_by_c, simulated, teach_routine

import goodbot
from goodbot import InputError, Lesson
from goodbot.brains import Trick, Tricks
from goodbot.learners.live import Belief
from goodbot.lessons.playing import Player
from goodbot.studies.exams import completed
from goodbot.teaching.tricks import make_trick

FLOOR = goodbot.load_task("color-floor")
ROOM = goodbot.load_task("playground").changed({"robot.noise": {"position": 0, "heading": 0}})
MOTORS = {"ahead": (1, 0), "back": (-1, 0), "spin": (0, 1)}


def teach(lesson, *names):
    """TAMER takes a reward after leading for the action that was led."""
    for name in names:
        lesson.cue(name)
        lesson.place(1.1, 0.75, 0)
        lesson.lead(MOTORS[name])
        lesson.advance(5)
        lesson.reward()
        lesson.release()


def first_motors(brain, cue):
    trace = goodbot.record(FLOOR.changed({"robot.reflexes": {}}), brain, starts=8, steps=3, cue=cue)
    [motors] = set(zip(trace["throttle"][:, 2], trace["steering"][:, 2], strict=True))
    return motors


def test_one_brain_holds_every_trick_and_a_new_one_leaves_the_others_intact(tmp_path):
    with Lesson(FLOOR, "tamer", out=tmp_path) as lesson:
        teach(lesson, "spin")
        before = lesson.brain.tricks["spin"]
        teach(lesson, "back")
    assert lesson.brain.tricks["spin"] == before
    later = Lesson(FLOOR, "tamer", start=tmp_path)
    teach(later, "ahead")
    later.cue("Spin ")
    later.advance(5)
    assert (later.tricks, later.cued) == (["spin", "back", "ahead"], "spin")
    assert later.brain.tricks["spin"] == before
    assert later.trace["steering"][-1] == 1
    assert {name: first_motors(later.brain, name) for name in MOTORS} == MOTORS
    summary = json.loads((tmp_path / "lesson.json").read_text())
    assert [(each["name"], each["rewards"]) for each in summary["tricks"]] == [
        ("spin", 1),
        ("back", 1),
    ]


def test_what_was_taught_before_any_name_stays_as_a_trick():
    lesson = Lesson(FLOOR, Spy)
    lesson.reward()
    plain = lesson.brain
    lesson.cue("next")
    later = Lesson(FLOOR, Spy, start=plain)
    later.cue("next")
    for each in (lesson, later):
        assert each.tricks == ["first", "next"]
        assert each.brain.tricks["first"].brain == plain


def test_a_trick_s_learner_knows_only_its_own_time_and_presses():
    lesson = Lesson(FLOOR, Spy)
    for name in "aba":
        lesson.cue(name)
        lesson.run(100)
    lesson.press(1, seen=8)
    lesson.press(-1, seen=4)
    a, b = (trick.learner for trick in lesson.trick_set.tricks)
    assert a.told == [("placed", 100), ("hear", 1, pytest.approx(5))]
    assert b.told == [("hear", -1, pytest.approx(1))]
    assert a.history["floor"].tolist() == np.delete(lesson.trace["floor"], np.s_[100:200]).tolist()


def test_a_learner_s_history_is_its_steps_however_often_it_looks():
    lesson, random, own = Lesson(FLOOR, Spy), np.random.default_rng(0), []
    lesson.cue("a")
    learner = lesson.learner
    assert learner.history.table.shape == (len(learner.history), 0)
    for name in random.choice(["a", "b"], 60):
        lesson.cue(str(name))
        lesson.lead((1, 0.3))
        first = lesson.steps
        lesson.run(int(random.integers(1, 200)))
        if name == "a":
            own += range(first, lesson.steps)
        if random.random() < 0.5:
            assert np.array_equal(learner.truth.table, lesson.trace.table[:, own])
            assert np.array_equal(learner.history["front"], lesson.trace["front"][own])
    assert "x" not in learner.history


def test_a_learner_reads_the_lesson_s_own_steps_and_cannot_change_them():
    lesson = Lesson(FLOOR, Spy)
    lesson.run(5000)
    for history in (lesson.learner.history, lesson.learner.truth):
        assert np.shares_memory(history["floor"], lesson.trace.table)
        with pytest.raises(ValueError, match="read-only"):
            history["floor"][0] = 0.5


def test_a_new_trick_s_learner_waits_for_the_last_one_s_background_work():
    begun, busy, overlaps = threading.Event(), threading.Lock(), []

    class Slow(Spy):
        def __init__(self, setup, settings):
            super().__init__(setup, settings)
            overlaps.append(busy.locked())

        def background(self):
            def work():
                with busy:
                    begun.set()
                    time.sleep(0.05)

            return work

    lesson = Lesson(FLOOR, Slow)
    lesson.run(1, wait=False)
    begun.wait()
    lesson.cue("next")
    assert overlaps == [False, False]


def test_a_crash_just_after_a_new_cue_goes_on_with_that_trick(tmp_path):
    lesson = Lesson(FLOOR, "rank-ga", out=tmp_path)
    lesson.advance(1)
    lesson.reward()
    lesson.cue("next")
    lesson.folder.close()
    with Lesson.resume(tmp_path) as again:
        assert (again.cued, again.exploring, again.showing) == ("next", None, lesson.showing)


def test_a_trick_taught_after_a_keep_is_in_the_result_too(tmp_path):
    with Lesson(FLOOR, "tamer", out=tmp_path) as lesson:
        teach(lesson, "spin")
        lesson.keep()
        lesson.advance(1)
        for _ in range(9):
            lesson.punish()
        teach(lesson, "back")
    result = goodbot.load_brain(tmp_path)
    assert first_motors(result, "spin") == MOTORS["spin"]
    assert result.tricks["spin"] != lesson.brain.tricks["spin"]
    assert first_motors(result, "back") == MOTORS["back"]


def test_a_trick_that_was_only_named_is_left_out_of_every_saved_brain(tmp_path, reports):
    with Lesson(FLOOR, "tamer", out=(folder := tmp_path / "lesson")) as lesson:
        lesson.cue("never")
        teach(lesson, "spin")
        lesson.cue("undone")
        lesson.advance(1)
        lesson.reward()
        lesson.chain("show", ["spin", "undone"])
        lesson.undo()
        lesson.keep()
    for file in ("brain.json", "best.json", "kept-1.json"):
        assert goodbot.load_brain(folder / file).cue_names == ["spin"]
    words = "left out of the brain: 'never', 'undone', 'show'"
    exported = run_goodbot("export", folder, "--to", "c", "--out", tmp_path / "c")
    assert words in exported.stderr and "numbered: 0 'spin'." in exported.stdout
    assert words in html.unescape((folder / "report.html").read_text(encoding="utf-8"))
    with Lesson.resume(folder) as again:
        assert again.tricks == ["never", "spin", "undone"]


def test_a_real_robot_learns_tricks_and_performs_them():
    lesson = Lesson(FLOOR.changed({"robot.reflexes": {}}), "tamer", body=(robot := Bench()))
    for name in ("spin", "back"):
        lesson.cue(name)
        lesson.lead(MOTORS[name])
        lesson.advance(5)
        robot.buttons = [1]
        lesson.run(1)
    lesson.chain("show", ["spin", "back"])
    lesson.cue("show")
    robot.buttons = [1]
    for name in ("spin", "back"):
        lesson.advance(7)
        assert robot.motors == MOTORS[name]
    assert len(lesson.presses) == 2


def test_both_buttons_of_a_real_robot_call_for_the_next_trick(tmp_path):
    def push(first, second, steps_between):
        for button, steps in (first, steps_between), (second, 10):
            robot.buttons.append(button)
            lesson.run(steps)
        return lesson.cued

    task = FLOOR.changed({"robot.step_time": 0.1})
    with Lesson(task, "tamer", body=(robot := Bench()), out=tmp_path) as lesson:
        for name in ("spin", "back"):
            lesson.cue(name)
            assert push(1, -1, 5) == name
        lesson.chain("show", ["spin", "back"])
        assert [push(1, -1, 0), push(-1, 1, 1), push(1, -1, 2)] == ["show", "spin", "back"]
        assert push(1, 1, 1) == "back"
    with Lesson.resume(tmp_path, body=robot) as resumed:
        assert [press.value for press in resumed.presses] == [1, -1, 1, -1, 1, 1]
        assert resumed.cued == "back"


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (("cue", " "), "name"),
        (("cue", "two\nlines"), "one line"),
        (("cue", None), "expected text"),
        (("cue", "spin", True), "is taken"),
        (("rename", "SPIN"), "is taken"),
        (("chain", "spin", ["spin"]), "is taken"),
        (("chain", "show", ["spun"]), "unknown trick"),
        (("chain", "show", ["spin", "new"]), "Teach 'new' before"),
        (("chain", "show", []), "tricks"),
        (("chain", "show", "spin"), "tricks"),
    ],
)
def test_a_cue_that_cannot_work_is_refused(act, words):
    lesson = Lesson(FLOOR, "tamer")
    teach(lesson, "spin")
    lesson.cue("new")
    with pytest.raises(InputError, match=words):
        getattr(lesson, act[0])(*act[1:])
    assert lesson.trick_set.cues == ["spin", "new"]


def test_a_routine_runs_in_the_lesson_and_in_play_and_teaches_no_trick():
    lesson = Lesson(FLOOR.changed({"robot.reflexes": {}}), "tamer")
    teach(lesson, "spin", "back")
    lesson.chain("show", ["back", "spin"])
    brain = lesson.brain
    for each in (lesson, Lesson(lesson.task, Player, start=brain)):
        each.cue("show")
        each.advance(9)
        assert (each.trick_in_routine, each.signals["throttle"]) == ("back", -1)
        each.advance(2)
        assert (each.trick_in_routine, each.signals["steering"]) == ("spin", 1)
        assert not each.routine_done
        each.advance(10)
        assert each.routine_done
    with pytest.raises(InputError, match="made of its tricks"):
        lesson.reward()
    assert lesson.brain == brain


def test_a_deletion_is_stored_and_undo_takes_it_back_also_after_a_resume(tmp_path):
    with Lesson(FLOOR, "tamer", out=tmp_path) as lesson:
        teach(lesson, "back", "ahead", "spin")
        lesson.chain("show", ["back", "spin"])
        lesson.chain("encore", ["back"])
        lesson.keep()
        whole = lesson.brain
        lesson.delete("Show")
        lesson.delete("spin")
        assert goodbot.load_brain(tmp_path).cue_names == ["back", "ahead", "encore"]
        lesson.advance(1)
    replay = Lesson.replay(tmp_path)
    replay.seek(replay.length)
    with Lesson.resume(tmp_path) as again:
        for each in (replay, again):
            assert (each.brain, each.cued) == (lesson.brain, "back")
        assert [again.undo().name, again.cued, again.undo().name] == ["spin", "spin", "show"]
        assert again.brain == whole and again.brain.cue_names == whole.cue_names
    with Lesson.resume(tmp_path) as last:
        assert (last.brain, last.cued) == (whole, "show")


def test_what_is_still_needed_cannot_be_deleted():
    def refused(name, words):
        with pytest.raises(InputError, match=words):
            lesson.delete(name)

    teach(lesson := Lesson(FLOOR, "tamer"), "spin")
    refused("spin", "the only trick")
    refused("spun", "unknown trick or routine")
    lesson.chain("show", ["spin"])
    refused("spin", "'spin' is in the routine 'show'. Change or delete that first")
    assert (lesson.cued, lesson.last_act().event) == ("spin", "lead")


def test_a_deleted_trick_comes_back_beside_its_successor_if_there_is_room():
    teach(lesson := Lesson(FLOOR, "tamer"), "back", "spin")
    spin = lesson.brain.tricks["spin"]
    lesson.delete("spin")
    lesson.cue("Spin")
    lesson.undo()
    assert lesson.tricks == ["back", "spin 2", "Spin"] and lesson.brain.tricks["spin 2"] == spin
    lesson.delete("spin 2")
    for number in range(14):
        lesson.cue(str(number))
    with pytest.raises(InputError, match="at most 16 tricks"):
        lesson.undo()


def test_a_routine_goes_on_when_another_trick_is_deleted():
    teach(lesson := Lesson(FLOOR, "tamer"), "ahead", "spin", "back")
    lesson.chain("show", ["spin"])
    lesson.cue("show")
    for name in ("back", "ahead"):
        lesson.delete(name)
        lesson.run(1)
        assert (lesson.cued, lesson.trick_in_routine) == ("show", "spin")


def test_a_deleted_trick_s_preference_is_not_taken_for_another_s(tmp_path):
    class Liking(Spy):
        def save(self, folder):
            (folder / "preference.json").write_text(str(len(self.told)))

    def stored():
        return [str(file.relative_to(tmp_path)) for file in tmp_path.rglob("preference.json")]

    with Lesson(FLOOR, Liking, out=tmp_path) as lesson:
        for name in "abc":
            lesson.cue(name, route=name == "b")
        lesson.save()
        lesson.delete("a")
        assert stored() == [str(Path("trick-2", "preference.json"))]


def test_a_learner_s_hold_is_kept_in_the_brain_and_in_a_stored_lesson(tmp_path):
    class Patient(Spy):
        def achieved(self):
            return "floor > 0.5"

        def hold(self):
            return 7.5

    with Lesson(FLOOR, Patient, out=tmp_path) as lesson:
        lesson.cue("wait")
        lesson.run(1)
        lesson.reward()
    replay = Lesson.replay(tmp_path)
    replay.run(1)
    for each in lesson, replay:
        assert each.brain.tricks["wait"].seconds == 7.5


def test_a_brain_is_played_from_its_own_cue():
    lesson = Lesson(FLOOR, "tamer")
    teach(lesson, "spin", "back")
    lesson.chain("show", ["back", "spin"])
    for cue in ("back", "show"):
        played = Lesson(FLOOR, Player, start=lesson.brain.cued(cue))
        played.place(1.1, 0.75, 0)
        played.run(2)
        assert (played.cued, played.signals["throttle"]) == (cue, -1)


def test_evaluate_says_which_trick_it_measures_and_takes_another(tmp_path):
    with Lesson(FLOOR, "tamer", out=tmp_path) as lesson:
        teach(lesson, "ahead", "spin")
    first, spin = (
        run_goodbot("evaluate", tmp_path, "--json", *more) for more in ((), ("--cue", "spin"))
    )
    assert "only 'ahead'" in first.stderr and "--cue" not in spin.stderr
    assert json.loads(first.stdout)["distance"] > 1 + json.loads(spin.stdout)["distance"]


def test_the_summary_has_each_trick_s_latest_belief(tmp_path):
    class Counting(Spy):
        period = 1000

        def belief(self):
            return Belief(f"{len(self.told)} presses", 0.5)

    with Lesson(FLOOR, Counting, out=tmp_path) as lesson:
        for name, presses in (("a", 1), ("b", 2)):
            lesson.cue(name)
            for _ in range(presses):
                lesson.run(1)
                lesson.reward()
        lesson.keep()
        lesson.reward()
    tricks = json.loads((tmp_path / "lesson.json").read_text())["tricks"]
    assert [(each["words"], each["brain"]) for each in tricks] == [
        ("1 presses", "kept"),
        ("2 presses", "kept"),
    ]


@pytest.mark.slow
def test_a_routine_of_three_taught_by_presses_completes_also_as_exported_c(tmp_path):
    task, names = goodbot.load_task("playground"), ["stop-at-light", "spin-on-black", "hide"]
    brain = teach_routine(task, names, seed=100).brain
    tricks = first, second, last = [make_trick(name, task) for name in names]
    for poses in simulated(task, brain, 50, 1000), driven_by_c(task, brain, 30, 1001, tmp_path):
        ends_in_the_last = last.done(poses)[:, -50:].mean(axis=1) >= 0.7
        assert (completed(tricks, poses) & ends_in_the_last).mean() >= 0.8
        assert completed([second, first, last], poses).mean() < 0.2


def path(signals, steps):
    return np.column_stack([signals["x"][steps], signals["y"][steps]])


def lead_figure_eight(lesson, shake):
    """Two loops of a quarter of a meter's radius, by a hand that corrects four times a second."""
    random = np.random.default_rng(0)
    lesson.place(1, 0.75, 90)
    for side in (1, -1):
        for _ in range(40):
            lesson.lead(
                tuple(random.normal(0.6 + 0.18 * side * np.array([-1, 1]), shake).clip(-1, 1))
            )
            lesson.advance(0.25)
        lesson.release()
        lesson.advance(0.5)


@pytest.mark.parametrize(("shake", "miss"), [(0, 0.005), (0.05, 0.04)])
def test_a_figure_eight_is_learned_from_one_lead(shake, miss, tmp_path):
    with Lesson(ROOM, "tamer", out=tmp_path) as lesson:
        lesson.cue("eight", route=True)
        lead_figure_eight(lesson, shake)
        shown = path(lesson.trace, np.s_[:205])
    assert np.ptp(shown, axis=0).min() > 0.4
    start = {"x": [1, 1], "y": [0.75, 0.75], "heading": [90, 90]}
    trace = goodbot.record(ROOM.changed({"arena.start": start}), lesson.brain, starts=1, steps=400)
    driven = path(trace, 0)
    assert np.hypot(*(driven[:205] - shown).T).max() < miss
    assert np.hypot(*(driven[-1] - driven[215])) < 0.005

    later = Lesson(ROOM, "tamer", start=tmp_path)
    later.advance(30)
    later.place(1, 0.75, 90)
    later.advance(21)
    assert np.hypot(*(path(later.trace, np.s_[301:506]) - shown).T).max() < miss + 0.02


def test_a_later_lead_replaces_a_route_and_undo_brings_it_back():
    lesson = Lesson(ROOM, "tamer")
    lesson.cue("route", route=True)
    brains = []
    for motors in ((1, 1), (-1, 1)):
        lesson.lead(motors)
        lesson.advance(1)
        lesson.release()
        lesson.advance(2.5)
        assert (lesson.signals["left_motor"], lesson.signals["right_motor"]) == pytest.approx(
            motors, abs=0.01
        )
        lesson.advance(2)
        brains.append(lesson.brain)
    lesson.undo()
    assert lesson.brain == brains[0] != brains[1]


def with_a_route():
    lesson = Lesson(ROOM, "tamer")
    lesson.cue("other")
    lesson.advance(1)
    lesson.cue("turn", route=True)
    lesson.lead((0.3, -0.3))
    lesson.advance(2)
    lesson.release()
    lesson.advance(5)
    return lesson


@pytest.mark.parametrize("played", [False, True])
def test_a_route_is_driven_once_and_in_full_whenever_it_is_called_for_or_set_down(played):
    lesson = with_a_route()
    shown = lesson.trace["left_motor"][lesson.trace["led"] > 0].sum()
    if played:
        lesson = Lesson(ROOM, Player, start=lesson.brain)
    lesson.cue("other")
    lesson.advance(10)
    for begin in (*[lambda: lesson.cue("turn")] * 2, lambda: lesson.place(1, 0.75, 0)):
        begin()
        first = lesson.steps
        lesson.advance(4)
        assert lesson.trace["left_motor"][first:].sum() == pytest.approx(shown, abs=0.05)


def test_only_leading_teaches_a_route_so_a_keep_cannot_hold_an_empty_one(tmp_path):
    with Lesson(ROOM, "tamer", out=tmp_path) as lesson:
        lesson.cue("loop", route=True)
        lesson.place(1, 0.75, 0, teach=True)
        lesson.advance(1)
        lesson.reward()
        lesson.keep()
        with pytest.raises(InputError, match="Teach 'loop' before"):
            lesson.chain("show", ["loop"])
        lesson.lead((1, 0.5))
        lesson.advance(1)
        lesson.release()
    assert goodbot.load_brain(tmp_path) == lesson.brain


def test_a_trick_can_be_renamed_in_capitals_but_not_from_within_a_routine():
    lesson = with_a_route()
    lesson.chain("show", ["turn"])
    lesson.rename("Turn")
    lesson.rename("Turn")
    lesson.cue("show")
    with pytest.raises(InputError, match="routine cannot be renamed"):
        lesson.rename("finale")
    assert lesson.routines == {"show": ["Turn"]}


def test_the_names_of_a_brain_made_by_hand_are_told_apart_or_refused():
    def lesson_of(*names):
        brain = Tricks.of(dict.fromkeys(names, Trick(brain=goodbot.blank_brain(FLOOR))))
        return Lesson(FLOOR, Player, start=brain)

    (lesson := lesson_of("a", "A")).cue("A")
    assert lesson.cued == "A"
    for name in (" a", "a\nb"):
        with pytest.raises(InputError, match="one line, with no space"):
            lesson_of(name)
