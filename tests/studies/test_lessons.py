from collections import Counter
from itertools import combinations

import pytest

import goodbot
from goodbot.brains import Trick, Tricks
from goodbot.studies import exams
from goodbot.studies.lesson_cases import PARTS, Case, room_task
from goodbot.studies.lesson_report import Mark, Result, _changes, verdicts
from goodbot.studies.lesson_trials import VARIANTS, Trial, Variant, run_trial
from goodbot.studies.registry import reproduce
from goodbot.teaching.population import KINDS
from goodbot.teaching.tricks import make_trick

HIDE = Case("shaping", "hide", "playground")


def test_a_third_is_set_aside_and_no_other_part_touches_it():
    aside = [set(column) for column in zip(*PARTS["set-aside"], strict=True)]
    tuning = [set(column) for column in zip(*PARTS["tuning"], strict=True)]
    used = [set(column) for column in zip(*PARTS["tuning"], *PARTS["playground"], strict=True)]
    assert [len(names) for names in aside] == [len(names) // 2 for names in tuning]
    assert not any(ours & theirs for ours, theirs in zip(aside, used, strict=True))
    assert aside[0] | tuning[0] == set(KINDS)


def test_the_set_aside_cells_are_balanced():
    cases = PARTS["set-aside"]
    uses = [set(Counter(column).values()) for column in zip(*cases, strict=True)]
    # The variant "four tricks" needs four in each room.
    assert uses == [{3}, {2}, {4, 5}]
    for pair in combinations(zip(*cases, strict=True), 2):
        assert len(set(zip(*pair, strict=True))) == len(cases) == 18


@pytest.mark.slow
@pytest.mark.parametrize("case", PARTS["set-aside"], ids="/".join)
def test_a_set_aside_trick_can_please_the_strictest_and_is_no_other_trick_of_its_room(case):
    task = room_task(case.room)
    brain = goodbot.load_brain(exams.reference_file(case.trick, case.room))
    assert exams.share(make_trick(case.trick, task, leniency=-1), brain) >= 0.85
    for other in {each.trick for each in PARTS["set-aside"] if each.room == case.room}:
        if other != case.trick:
            assert exams.share(make_trick(other, task, leniency=1), brain) < 0.3, other


@pytest.mark.slow
def test_every_trick_can_be_done_from_the_sensors_and_is_not_done_by_standing_still():
    for trick, room in {(case.trick, case.room) for cases in PARTS.values() for case in cases}:
        task = room_task(room)
        assert exams.reference_share(trick, room) > 0.8, (trick, room)
        assert exams.share(make_trick(trick, task), goodbot.blank_brain(task)) < 0.6, (trick, room)


def test_a_share_is_of_the_second_half_of_a_minute_from_fresh_starts():
    task = room_task("hall")
    brain = goodbot.load_brain(exams.reference_file("spin-in-corner", "hall"))
    seen = goodbot.record(task, brain, exams.STARTS, 600, fresh=True)
    on_disc = (seen["x"] - 1.85) ** 2 + (seen["y"] - 0.62) ** 2 <= (0.3 - 0.06) ** 2
    assert exams.share(make_trick("stay-on-black", task), brain) == on_disc[:, 300:].mean()
    assert exams.share(make_trick("spin-in-corner", task), brain) > 0.9


def test_a_routine_is_complete_only_when_its_tricks_were_done_in_order():
    task, names = room_task("hall"), ["stop-at-light", "spin-in-corner"]
    brains = {name: goodbot.load_brain(exams.reference_file(name, "hall")) for name in names}
    parts = {name: Trick(brain=brain, seconds=40) for name, brain in brains.items()}
    routine = Tricks.of(parts, routines={"both": names}).cued("both")
    tricks = [make_trick(name, task) for name in names]
    assert exams.completions(tricks, routine) > 0.9
    assert exams.completions(tricks[::-1], routine) < 0.2


@pytest.mark.parametrize(("variant", "cues"), [("four tricks", 4), ("routine", 3)])
def test_further_tricks_are_taught_under_their_own_names(variant, cues):
    trial = Trial(Case("plain", "stop-at-light", "hall"), Variant(learner="tamer"), seed=0)
    trial.teach(6)
    VARIANTS[variant].afterward(trial)
    assert len(trial.lesson.tricks) == cues and trial.lesson.time == pytest.approx(6 * cues)
    assert bool(trial.lesson.routines) == (variant == "routine")


def test_verdicts_follow_the_marks():
    def results(kind, shares, count=100, variant="rehearsal", afterward=()):
        marks = {m: Mark(share, 0.95, "") for m, share in zip((1, 3, 5), shares, strict=True)}
        return [Result(variant, HIDE._replace(kind=kind), marks, 10, afterward)] * count

    lessons = results("plain", [0.69, 0.7, 1], 400) + results("weary", [0, 0, 0.5], 10)
    lessons += results("plain", [1] * 3, 5, "silence", [1, 0.6, 1])
    lessons += results("plain", [1] * 3, 5, "test drags", [1, 0.8, 1])
    lessons += results("plain", [0] * 3, 5, "test drags", [0, 0, 0])
    assert [verdict.outcome for verdict in verdicts(lessons)] == [
        "does not hold",  # at one minute
        "holds",  # at three
        "holds",  # at five
        "does not hold",  # for the weary
        "does not hold",  # when sure
        "does not hold",  # silence
        "holds",  # test drags: a trick that was never learned is not lost
    ]


def test_what_follows_a_lesson_is_as_named():
    def after(name):
        trial = Trial(HIDE, Variant(learner="tamer"), seed=0)
        trial.share = lambda: 1
        trial.teach(5)
        before = len(trial.lesson.presses)
        VARIANTS[name].afterward(trial)
        return {p.value for p in trial.lesson.presses[before:]}, len(trial.lesson.placements)

    assert after("silence") == (set(), 0)
    assert after("test drags") == (set(), 40)
    assert after("change of mind") == ({1, -1}, 0)


def test_a_change_of_mind_is_reported_for_the_tricks_that_had_passed():
    def result(before, old, news):
        marks = {"5": {"share": before, "certainty": 1, "belief": None}}
        found = {"marks": marks, "presses": 9, "afterward": news, "old_share": old}
        return Result.of("change of mind", HIDE, found)

    results = [result(1, 0.9, [0, 0, 1]), result(1, 0.1, [0, 1, 1]), result(0, 0, [1, 1, 1])]
    assert list(_changes(results)) == [
        {
            "trials": 2,
            "percent_old_given_up_1_min": 50,
            "percent_new_passed_1_min": 0,
            "percent_new_passed_2_min": 50,
            "percent_new_passed_3_min": 100,
        }
    ]


def test_a_trial_repeats_from_its_seed():
    first, again, other = (run_trial(HIDE, VARIANTS["tamer"], seed, 1) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lessons": ["folow-line"]}, "follow-line"),
        ({"part": "tunning"}, "tuning"),
        ({"kinds": ["shaping"]}, "plain"),
    ],
)
def test_an_unknown_name_is_refused_before_a_folder_is_made(settings, message, tmp_path):
    with pytest.raises(goodbot.InputError, match=message):
        reproduce("lessons", settings, out=tmp_path / "study")
    assert not (tmp_path / "study").exists()


@pytest.mark.slow
def test_rehearsal_beats_the_control(tmp_path):
    settings = {"trials": 3, "lessons": ["hide"], "variants": ["rehearsal", "no presses"]}
    outcome = reproduce("lessons", settings, out=tmp_path / "study")
    cells = {cell["learner"]: cell for cell in outcome.figures["cells"]}
    assert cells["rehearsal"]["median_5_min"] > 0.8 > cells["no presses"]["median_5_min"]
    assert cells["no presses"]["mean_presses"] == 0
    assert "simulated trainers" in (outcome.out / "report.html").read_text(encoding="utf-8")
