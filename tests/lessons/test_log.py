import json
import warnings

import numpy as np
import pytest
from helpers import mangled, only_clean_errors
from lesson_rig import Spy

import goodbot
from goodbot import InputError, Lesson
from goodbot.learners import live_crbp, live_rank_ga, policy
from goodbot.lessons.log import parse_events, read_lines
from goodbot.sim.stepper import Stepper


def read_log(path):
    return list(parse_events(read_lines(path)[1]))


@pytest.fixture
def log(tmp_path):
    with Lesson("color-floor", "rank-ga", out=tmp_path) as lesson:
        for act in (lesson.reward, lesson.punish, lesson.undo, lambda: lesson.place(1, 1, 0)):
            lesson.advance(1)
            act()
        lesson.advance(1)
    return tmp_path / "lesson.jsonl"


def test_a_log_cut_anywhere_keeps_every_whole_line(log):
    content, events = log.read_bytes(), read_log(log)
    for end in range(content.index(b"\n"), len(content), 37):
        log.write_bytes(content[:end])
        whole = content[: end + 1].count(b"\n") - 1
        assert read_log(log) == events[:whole]


def test_a_log_that_ends_after_any_line_goes_on_from_there(log):
    lines = log.read_text().splitlines(keepends=True)
    for count in range(1, len(lines)):
        log.write_text("".join(lines[:count]) + lines[count][:9])
        presses = sum('"press",' in line for line in lines[:count] if "undo" not in line)
        lesson = Lesson.resume(log.parent)
        lesson.advance(0.1)
        lesson.punish()
        lesson.folder.close()
        assert sum(event.event == "press" for event in read_log(log)) == presses + 1


def test_the_order_of_keys_changes_nothing(log):
    events, lines = read_log(log), log.read_text().splitlines()
    log.write_text("\n".join(json.dumps(json.loads(line), sort_keys=True) for line in lines))
    assert read_log(log) == events


def test_an_editor_s_line_ends_and_byte_order_mark_change_nothing(log):
    events = read_log(log)
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_log(log) == events


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format": 2', '"format": 3', "upgrade goodbot"),
        ('"what":"press"}', '"what":"press"', r"line \d+: this line is damaged"),
        ('"event":"undo"', '"event":"undoo"', "'undoo'"),
        ('"undo","step":100,', '"undo","step":1,', "earlier than"),
        ('"count":34', '"count":33', r"line \d+: its numbers are damaged"),
    ],
)
def test_a_changed_log_is_refused_and_left_as_it_is(log, old, new, words):
    changed = log.read_text().replace(old, new)
    log.write_text(changed)
    with pytest.raises(InputError, match=words):
        Lesson.resume(log.parent)
    assert log.read_text() == changed


def test_a_press_about_steps_that_were_deleted_counts_but_teaches_nothing(tmp_path):
    with Lesson("color-floor", Spy, out=tmp_path) as lesson:
        for value in (1, -1, 1):
            lesson.advance(3)
            lesson.press(value)
    log = tmp_path / "lesson.jsonl"
    lines = log.read_text().splitlines(keepends=True)
    lost = [line for line in lines if line.startswith('{"event":"steps","step":1')][1:]
    log.write_text("".join(line for line in lines if line not in lost))
    with Lesson.resume(tmp_path, learner=Spy) as again:
        assert (again.steps, len(again.presses)) == (300, 3)
        assert [told[1] for told in again.learner.told if told[0] == "hear"] == [1, 1]


def test_a_mangled_log_is_read_or_refused(log):
    only_clean_errors(log, mangled(log.read_bytes(), seed=0, count=200), read_log)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lesson.jsonl", "run.json"])
def test_a_mangled_folder_is_replayed_or_refused(log, name):
    file = log.with_name(name)
    versions = mangled(file.read_bytes(), seed=1, count=200)
    only_clean_errors(file, versions, lambda _: Lesson.replay(log.parent).run(200))


@pytest.mark.parametrize("learner", ["crbp", "rank-ga", "coach"])
def test_other_arithmetic_replays_and_resumes_the_same_lesson(learner, tmp_path, monkeypatch):
    """The simulator does not run at all, and the learner draws other random numbers."""
    settings = {"seconds": 2, "population": 4} if learner == "rank-ga" else {}
    with Lesson("color-floor", learner, settings=settings, trainer="white", out=tmp_path) as lesson:
        lesson.advance(30)
    monkeypatch.delattr(Stepper, "run")
    for module in (live_crbp, live_rank_ga, policy):
        monkeypatch.setattr(module, "generator", lambda *_: np.random.default_rng(99))
    replay = Lesson.replay(tmp_path)
    replay.advance(30)
    with Lesson.resume(tmp_path) as resumed:
        for again in (replay, resumed):
            np.testing.assert_array_equal(again.trace.table, lesson.trace.table)
            assert (again.brain, again.rewards) == (lesson.brain, lesson.rewards)
        if learner != "rank-ga":
            assert resumed.learner.best() == lesson.brain


def test_the_clock_the_goal_and_the_task_s_state_go_on_after_a_resume(tmp_path):
    task = goodbot.load_task("carbot").changed(
        {"state.charge": {"start": 1, "next": "charge - 0.01"}}
    )
    with Lesson(task, "coach", out=tmp_path) as lesson:
        lesson.run(10)
    with Lesson.resume(tmp_path) as again:
        again.run(1)
    after, before = again.signals, lesson.signals
    assert after["time"] == pytest.approx(again.time)
    assert after["charge"] == pytest.approx(before["charge"] - 0.01)
    assert after["goal"] == before["goal"]


def test_a_release_with_other_signals_and_settings_goes_on(log):
    log.write_text(log.read_text().replace('"moving"', '"wandering"'))
    header = json.loads((log.parent / "run.json").read_text())
    header["settings"]["forgotten"] = 1
    (log.parent / "run.json").write_text(json.dumps(header))
    with Lesson.resume(log.parent) as lesson:
        lesson.advance(1)
    assert lesson.trace["x"][134] == pytest.approx(1, abs=0.01)
    assert '"wandering"' in log.read_text()


def test_a_replay_goes_to_any_moment(tmp_path):
    with Lesson("color-floor", "tamer", trainer="white", out=tmp_path) as lesson:
        moments = []
        for _ in range(3):
            lesson.advance(6)
            lesson.keep()
            moments.append((lesson.time, lesson.signals, len(lesson.presses), lesson.brain))
        lesson.undo()
    replay = Lesson.replay(tmp_path)
    assert (replay.length, replay.keep_times) == (18, [6, 12])
    for moment in [*reversed(moments), *moments]:
        replay.seek(moment[0])
        assert (replay.time, replay.signals, len(replay.presses), replay.brain) == moment


def test_the_log_is_small_and_grows_evenly(tmp_path):
    with Lesson("playground", "tamer", trainer="hide", out=tmp_path) as lesson:
        sizes = []
        for _ in range(3):
            for _ in range(60):
                lesson.advance(1)
            sizes.append((tmp_path / "lesson.jsonl").stat().st_size)
    second, third = np.diff(sizes)
    assert third < 1.2 * second < 150_000


@pytest.mark.parametrize("name", ["brain.json", "kept-1.json", "best.json"])
def test_a_brain_that_was_edited_by_hand_stays(name, tmp_path):
    with Lesson("color-floor", "tamer", trainer="white", out=tmp_path) as lesson:
        lesson.advance(10)
        lesson.keep()
    mine = goodbot.blank_brain(lesson.task)
    mine.save(tmp_path / name)
    with warnings.catch_warnings(action="ignore"), Lesson.resume(tmp_path) as again:
        again.undo()
        again.advance(10)
        again.keep()
    assert goodbot.load_brain(tmp_path / name) == mine
    assert goodbot.load_brain(tmp_path / name.replace(".", ".new.")) == again.brain
