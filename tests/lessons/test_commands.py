"""What `teach` and `play` make of their arguments, short of serving the page."""

import shutil

import pytest

import goodbot
from goodbot.cli.calibrate import calibrate
from goodbot.cli.export import export
from goodbot.cli.play import play
from goodbot.cli.show import show
from goodbot.cli.teach import resume_lesson, teach
from goodbot.cli.training import resume
from goodbot.errors import InputError
from goodbot.web import server


@pytest.fixture
def served(monkeypatch, tmp_path):
    lessons = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server, "serve", lambda classroom, *_: lessons.append(classroom.lesson))
    return lessons


@pytest.fixture
def kept(served):
    """The brains kept in the lesson `a`."""
    with goodbot.Lesson("color-floor", "rank-ga", settings={"seconds": 1}, out="a") as lesson:
        for value in (-1, 1):
            lesson.advance(0.5)
            lesson.press(value)
            lesson.keep()
            lesson.advance(0.5)
    assert lesson.kept[0] != lesson.kept[1]
    return lesson.kept


def test_any_kept_brain_plays_in_the_task_of_its_folder(served, kept):
    play("a/kept-1.json")
    play("a")
    assert [lesson.showing for lesson in served] == kept
    shutil.copy("a/kept-1.json", "mine.json")
    with pytest.raises(InputError, match="add --task"):
        play("mine.json")
    play("mine.json", task="color-floor")
    assert served[-1].showing == kept[0]


def test_teaching_a_lesson_s_folder_says_that_it_starts_afresh(kept):
    with pytest.warns(UserWarning, match="add --from a"):
        teach("a", learner="rank-ga")


@pytest.mark.filterwarnings("error::goodbot.errors.InputWarning")
def test_a_calibration_s_folder_is_a_task_and_no_run(served, tmp_path, capsys):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("name,seconds,distance\nforward_straight,2,0.5\n")
    calibrate("carbot", sheet=sheet, out=(measured := tmp_path / "measured"))
    teach("measured", learner="rank-ga")
    play("measured")
    assert [lesson.task.robot.drive.speed for lesson in served] == pytest.approx([0.25] * 2)
    show("measured", as_json=True)
    assert '"width"' in capsys.readouterr().out
    with pytest.raises(InputError, match="calibrated task, with no brain"):
        export(measured, "c", tmp_path / "code")
    with pytest.raises(InputError, match="folder of a calibration; only a training"):
        resume(measured)


@pytest.mark.parametrize(
    ("command", "source", "options", "reason"),
    [
        (teach, "color-floor", {"watch": True}, "name one with --trainer"),
        (teach, "color-floor", {"learner": "cma"}, "use it with `goodbot train`"),
        (teach, "color-floor", {"start": "a", "settings": ["brain.states=3"]}, "keeps its shape"),
        (teach, "playground", {"start": "a"}, "the brain reads black"),
        (play, "a", {"condition": "start_black"}, "--condition needs --task"),
        (play, "a", {"replay": True, "task": "line"}, "as it was"),
        (play, "a", {"replay": True, "seed": 1}, "as it was"),
        (teach, "color-floor", {"trainer": "white", "port": 8000}, "has no page"),
        (resume_lesson, "a", {"as_json": False, "learner": "tamer"}, "cannot change its learner"),
    ],
)
def test_an_option_that_cannot_be_followed_is_refused(kept, command, source, options, reason):
    with pytest.raises(InputError, match=reason):
        command(source, **options)


OWN = """
from goodbot.learners.tamer import Tamer

class Mine(Tamer):
    pass
"""


def test_a_learner_from_a_file_teaches_and_must_be_named_again(served, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(OWN)
    teach("color-floor", "mine.py:Mine", trainer="white", minutes=0.1, out=tmp_path / "b")
    assert "Taught by a simulated trainer for 0:06" in capsys.readouterr().out
    with pytest.raises(InputError, match=r"add --learner mine\.py:Mine"):
        resume_lesson(tmp_path / "b", as_json=False)
    resume_lesson(tmp_path / "b", as_json=False, learner="mine.py:Mine")
    (tmp_path / "mine.py").unlink()
    play("b", replay=True)
    assert served[-1].length == pytest.approx(6)


def test_another_robot_fills_the_tasks_sensor_patterns(tmp_path):
    settings = ["robot.preset=cutebot"]
    teach("line", "tamer", settings=settings, trainer="rules", minutes=0.02, out=tmp_path)
    assert goodbot.load_task(tmp_path).inputs == ["floor_left", "floor_right"]


def test_the_last_words_of_a_lesson_name_every_trick_and_routine(served, tmp_path, capsys):
    with goodbot.Lesson("color-floor", "tamer", out="c") as lesson:
        lesson.cue("sit")
        lesson.advance(1)
        lesson.reward()
        lesson.keep()
        lesson.cue("beg")
        lesson.chain("show", ["sit", "sit"])
    resume_lesson(tmp_path / "c", as_json=False)
    assert capsys.readouterr().out.splitlines()[1:4] == [
        "Trick:  sit: the last one kept",
        "Trick:  beg: untaught",
        "Routine: show: sit, then sit",
    ]
