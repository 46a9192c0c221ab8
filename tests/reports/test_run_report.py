import base64
import dataclasses
import re
import shutil

import numpy as np
import pytest
from helpers import require
from PIL import Image

import goodbot
from goodbot.brains import kinds_with
from goodbot.reports import run as report
from goodbot.reports.animation import animate, animation_signals
from goodbot.reports.arena import frame
from goodbot.reports.page import Page
from goodbot.tasks import built_in

pytestmark = pytest.mark.filterwarnings("error::goodbot.reports.run.ReportWarning")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return goodbot.train("carbot", out=tmp_path_factory.mktemp("run"))


def untrained(task, history=()):
    blank = goodbot.blank_brain(task)
    brain = blank.with_genome(blank.random_genomes(np.random.default_rng(0), 1)[0])
    return goodbot.Run(task, "cma", brain, list(history), False, 0, 0.0)


def texts(html):
    return re.findall(r">([^<>]+)<", html)


def test_a_report_has_our_figures_beside_the_papers_and_labelled_paths(run):
    html = (run.out / "report.html").read_text()
    words = [text for text in texts(html) if text.strip()]
    at = words.index("Steps punished")
    assert words[at + 1 : at + 3] == [f"{run.evaluate().punished_percent:.1f}%", "24.2"]
    assert "carbot: crbp met its criterion" in words
    assert {"motors 20% slower", "Score of an untrained brain", "Distance an episode"} <= set(words)
    assert {"Learning curve", "Paths", "Animation", "start", "end"} <= set(words)
    assert sum(word in ("F", "FL", "FR", "B", "BL", "BR") for word in words) >= 6


def words_of(run):
    return " ".join(texts(report.run_page(run, [report.add_outcome, report.add_figures]).html()))


def test_a_failed_run_says_so_in_its_headline():
    maze = goodbot.load_task("maze")
    still = goodbot.Run(maze, "cma", goodbot.blank_brain(maze), [], None, 0, 0.0)
    words = words_of(still)
    assert "maze: cma did not learn it" in words and "never reaches its goal" in words
    assert "fixed start" in words and "never saw" not in words


def test_without_a_criterion_the_headline_says_how_often_it_succeeds(run):
    poor = run.evaluation._replace(reached_percent=12.0)
    words = words_of(dataclasses.replace(run, converged=None, stored_evaluation=poor))
    assert "crbp reaches its goal from 12% of starts" in words


def test_a_column_that_never_changes_gets_no_chart(run):
    history = [{"actions": n, "top_score": 1, "searches": 1, "spread": n} for n in (1, 2)]
    page = report.run_page(dataclasses.replace(run, history=history), [report.add_learning_curves])
    assert {"Score", "Searches", "Spread"} & set(texts(page.html())) == {"Score", "Spread"}


def test_only_a_learner_with_a_criterion_can_miss_it(run):
    assert "did not meet its criterion" in words_of(dataclasses.replace(run, converged=False))
    assert "criterion" not in words_of(dataclasses.replace(run, converged=None))


def test_a_changed_run_names_its_options_but_no_folder_and_no_paper(run, tmp_path):
    home = tmp_path / "home of pat"
    home.mkdir()
    (home / "mine.py").write_text("def fast(signals):\n    return signals['speed']\n")
    exif = Image.Exif()
    exif[0x013B] = "pat the photographer"
    Image.new("L", (60, 30), 200).save(home / "mat.jpg", exif=exif)
    settings = {"max_actions": 5000, "criterion": None}
    settings["arena.floor_picture.file"] = str(home / "mat.jpg")
    given = {"condition": "nogoal", "reward": f"{home / 'mine.py'}:fast", "start": run.out}
    goodbot.train("carbot", settings=settings, out=home / "run", **given)
    html = (home / "run/report.html").read_text()
    for option in ("--condition nogoal", "--reward mine.py:fast", "--set max_actions=5000"):
        assert option in html
    assert f"--from {run.out.name}" in html and "file=mat.jpg" in html
    assert "paper" not in html and "of pat" not in html and tmp_path.name not in html
    pictures = [base64.b64decode(data) for data in re.findall(r'base64,([^"]+)', html)]
    assert pictures and not any(b"pat the" in picture for picture in pictures)
    score = re.search(r"Score +(\S+)", " ".join(texts(html)).replace("\n", " "))[1]
    assert score in words_of(goodbot.load_run(home / "run"))


def test_resuming_writes_a_missing_report(run, tmp_path):
    folder = shutil.copytree(run.out, tmp_path / "moved")
    (folder / "report.html").unlink()
    goodbot.resume(folder)
    assert (folder / "report.html").read_text() == (run.out / "report.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", built_in())
def test_every_task_and_its_brain_draw_themselves(name):
    task = goodbot.load_task(name)
    run = untrained(task)
    assert {"Paths", "Animation", "The brain"} <= set(texts(run._repr_html_()))
    shown = task._repr_html_()
    assert all(sensor in shown for sensor in task.robot.sensors)


@pytest.mark.parametrize("kind", kinds_with())
def test_every_kind_of_brain_is_drawn_with_its_labels(kind):
    brain = untrained(goodbot.load_task("line", changes={"brain.kind": kind})).brain
    lines = {line for node in brain.diagram().nodes for line in node.label.splitlines()}
    assert lines and lines <= set(texts(brain._repr_html_()))


@pytest.mark.parametrize(
    "changes",
    [
        {"brain.kind": "fsm", "brain.inputs": ["light_left", "goal"]},
        {"brain.hidden": 120},
        {"brain.hidden": 1, "brain.memory": False, "episode.steps": 1},
        {"goals.seek.reached": "light > 9", "goals.avoid.reached": "light < 0"},
        {"arenas": [{"size": size, "lights": [{"at": [0, 0]}]} for size in ([1, 1], [300, 200])]},
    ],
)
def test_unusual_runs_get_a_small_whole_report(changes):
    task = goodbot.load_task("carbot", changes=changes)
    history = [{"actions": 1, "odd": np.nan}, {"actions": 2, "top_score": 1}]
    html = report.run_page(untrained(task, history)).html()
    assert {"Learning curve", "Paths", "Animation"} <= set(texts(html))
    assert len(html) < 300_000


def test_a_failing_section_costs_only_itself(run):
    def broken(page, run):
        raise MemoryError

    with pytest.warns(report.ReportWarning, match="broken"):
        page = report.run_page(run, [broken, report.add_learning_curves])
    assert "Learning curve" in page.html()


def test_a_failing_report_does_not_lose_the_run(run, tmp_path, monkeypatch):
    monkeypatch.setattr(Page, "html", lambda self: 1 / 0)
    with pytest.warns(report.ReportWarning, match="is saved"):
        again = goodbot.train("carbot", out=tmp_path)
    assert again.brain == goodbot.load_run(tmp_path).brain == run.brain


@pytest.mark.slow
def test_in_a_browser_the_robot_moves_along_its_trace(run, tmp_path):
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium"), "Chromium")
    hostile = "'></script><script>throw 1</script>"
    task = goodbot.load_task("avoid", changes={"name": hostile, "description": hostile})
    other = untrained(task)
    trace = goodbot.record(task, other.brain, 1, 50, signals=animation_signals(task))
    page = report.run_page(dataclasses.replace(run, task=run.task.changed({"name": hostile})))
    page.figure(animate(task, trace))
    page.save(tmp_path)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        tab, problems = browser.new_page(viewport={"width": 400, "height": 800}), []
        tab.on("pageerror", problems.append)
        tab.on("request", lambda request: problems.extend(re.findall("^http.*", request.url)))
        tab.goto((tmp_path / "report.html").as_uri())
        tab.wait_for_function("document.querySelector('.animation input').value >= 2")
        box = tab.locator(".animation").last
        box.locator("input").fill("40")
        scene, body = (box.locator(part).first.bounding_box() for part in ("svg", ".robot > *"))
        moved = box.locator(".robot").get_attribute("transform")
        assert box.locator("button").inner_text() == "Play"
        assert tab.locator("h1").inner_text().startswith(hostile)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 400
        browser.close()
    left, _, right, top = frame(task.layouts[0].bounds)
    meters = (right - left) / scene["width"]
    x = left + (body["x"] + body["width"] / 2 - scene["x"]) * meters
    y = top - (body["y"] + body["height"] / 2 - scene["y"]) * meters
    assert (x, y) == pytest.approx((trace["x"][0, 39], trace["y"][0, 39]), abs=2 * meters)
    turned = float(re.findall(r"-?[\d.]+", moved)[-1])
    assert (turned - trace["heading"][0, 39] + 180) % 360 == pytest.approx(180, abs=0.6)
    assert not problems
