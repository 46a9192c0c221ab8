import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import goodbot
from goodbot.brains import Trick, Tricks
from goodbot.reports.lesson import add_lesson, add_tricks, press_rate
from goodbot.reports.run import run_page

pytestmark = pytest.mark.filterwarnings("error::goodbot.reports.run.ReportWarning")

SAMPLE = Path(__file__).parents[1] / "samples/format1/lesson"
BLANK = goodbot.blank_brain(goodbot.load_task("color-floor"))
# State 0 drives forward and state 1 spins. Each pair is the next state on white and on black.
STAYS_ON_BLACK = BLANK.with_genome([0, 1, *[0] * 6] + [0, 1] * 8)
STAYS_ON_WHITE = BLANK.with_genome([0, 1, *[0] * 6] + [1, 0] * 8)


def words_of(html):
    return " ".join(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", html).split())


@pytest.fixture
def folder(tmp_path):
    """A real lesson, of which Keep saved a known brain."""
    given = {"start": STAYS_ON_BLACK, "trainer": "black"}
    lesson = goodbot.Lesson("color-floor", "rank-ga", **given)
    lesson.advance(25)
    lesson.save(tmp_path / "lesson")
    lesson.close()
    return tmp_path / "lesson"


def test_it_says_who_taught_and_does_not_judge_by_the_tasks_rules(folder):
    words = words_of((folder / "report.html").read_text(encoding="utf-8"))
    assert "A simulated robot was taught by a simulated trainer (black) for 25 s" in words
    assert "The brain shown the best at the end; none was kept" in words
    assert "Score" not in words and "punished" not in words


def test_each_trick_has_its_belief_and_is_measured_on_its_own_cue(folder):
    brains = {"<bed>": STAYS_ON_BLACK, "$lamp$": STAYS_ON_WHITE}
    routines = {"show": list(brains)}
    tricks = Tricks.of({name: Trick(brain=brain) for name, brain in brains.items()}, routines)
    tricks.save(folder / "brain.json")
    summary = json.loads((folder / "lesson.json").read_text())
    (taught,) = summary["tricks"]
    summary["routines"] = routines
    summary["tricks"] = [
        taught | {"name": "<bed>", "brain": "kept", "words": "black floor", "certainty": 0.97},
        taught | {"name": "$lamp$", "nothing_fits": True, "words": "white", "certainty": 0.4},
    ]
    (folder / "lesson.json").write_text(json.dumps(summary))
    words = words_of(run_page(goodbot.load_run(folder)).html())
    _, bed, lamp = words.split("Trick: ")
    assert bed.startswith("&lt;bed&gt; Learned black floor How sure the learner was 97%")
    assert "the last one kept" in bed
    assert "nothing that the learner can express fits" in lamp and "40%" not in lamp
    on_black = [int(re.search(r"On dark floor (\d+)%", part)[1]) for part in (bed, lamp)]
    assert on_black[0] > 60 > 40 > on_black[1]
    assert "Routine: show &lt;bed&gt;, then $lamp$. It is completed within 1 min from 100%" in lamp
    assert re.findall(r"The trick “(.*?)”", lamp) == ["&lt;bed&gt;", "$lamp$"]

    summary["tricks"] = [summary["tricks"][0] | {"name": None, "certainty": 0.2}]
    (folder / "lesson.json").write_text(json.dumps(summary | {"routines": {}}))
    words = words_of(run_page(goodbot.load_run(folder), [add_lesson, add_tricks]).html())
    assert "color-floor: not sure yet" in words and "Only a guess black floor" in words


@given(st.floats(0.1, 4000))
def test_steady_presses_give_a_level_curve_whenever_the_lesson_ends(seconds):
    ends = np.append(np.arange(10, seconds, 10), seconds)
    curve = press_rate(ends, np.diff(ends, prepend=0) / 2)
    np.testing.assert_allclose(curve.y, 30)


def test_a_lesson_of_format_1_gets_a_report(tmp_path):
    words = words_of(run_page(goodbot.load_run(shutil.copytree(SAMPLE, tmp_path / "a"))).html())
    assert "A lesson in" in words and "The brain shown" in words
