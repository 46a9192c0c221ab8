"""Every kind of report on a phone, on paper and in a browser's automatic dark mode."""

import io
import shutil

import numpy as np
import pytest
from helpers import require, run_goodbot
from PIL import Image

import goodbot
from goodbot.reports.animation import animate
from goodbot.reports.page import Page
from goodbot.studies.registry import reproduce

pytestmark = pytest.mark.slow

PHONE = {"width": 390, "height": 844}
A4 = {"width": 680, "height": 1010}
"""The pixels that are left of the page within margins of 15 mm."""

KINDS = ["network", "machine", "lesson", "sweep", "match", "carbot study", "color-floor study"]

SMALLEST_TEXT = """() => {
  const sizes = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const parent = walker.currentNode.parentElement;
    if (!walker.currentNode.data.trim() || !parent.checkVisibility()) continue;
    const matrix = parent.getScreenCTM?.(), scale = matrix ? Math.hypot(matrix.a, matrix.b) : 1;
    sizes.push([parseFloat(getComputedStyle(parent).fontSize) * scale, walker.currentNode.data]);
  }
  return sizes.sort((a, b) => a[0] - b[0])[0];
}"""

CUT_OFF_TEXT = """() => [...document.querySelectorAll("svg text")].filter((text) => {
  const [own, frame] = [text, text.ownerSVGElement].map((each) => each.getBoundingClientRect());
  return own.left < frame.left - 2 || own.right > frame.right + 2;
}).map((text) => text.textContent)"""

RIGHT_EDGE = """() => Math.max(...[...document.querySelectorAll("td, th, svg, p")].map(
  (each) => each.getBoundingClientRect().right))"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    out = tmp_path_factory.mktemp("reports")
    goodbot.train("carbot", settings={"brain.hidden": 12}, out=out / "network")
    goodbot.train("color-floor", settings={"generations": 3}, out=out / "machine")
    run_goodbot(
        "teach", "color-floor", "--trainer", "black", "--minutes", 1, "--out", out / "lesson"
    )
    grid = {"learner": ["crbp"], "condition": ["control", "nogoal"], "brain.hidden": [2]}
    grid |= {"robot.drive.speed": [0.178], "arena.size": [[1.25, 0.625]], "stretch": [1, 2]}
    goodbot.sweep("carbot", grid, 2, settings={"max_actions": 10_000}, out=out / "sweep")
    run_goodbot(
        "match", "--task", "sumo", *goodbot.load_task("sumo").scripts, "--out", out / "match"
    )
    reproduce("carbot", {"trials": 2}, out=out / "carbot study")
    reproduce("color-floor", {"trials": 2}, out=out / "color-floor study")
    return {kind: (out / kind / "report.html").as_uri() for kind in KINDS}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    with browser.new_context(reduced_motion="reduce") as context:
        yield context.new_page()


@pytest.mark.parametrize("kind", KINDS)
def test_on_a_phone_all_text_can_be_read(tab, reports, kind):
    tab.set_viewport_size(PHONE)
    tab.goto(reports[kind])
    assert tab.locator("svg text").count()
    size, text = tab.evaluate(SMALLEST_TEXT)
    assert size >= 11, text
    assert tab.evaluate(CUT_OFF_TEXT) == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize("kind", KINDS)
def test_on_paper_nothing_is_cut_off(tab, reports, kind):
    tab.set_viewport_size(A4)
    tab.emulate_media(media="print")
    tab.goto(reports[kind])
    tab.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert tab.evaluate(RIGHT_EDGE) <= A4["width"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [390, 820, 1920])
def test_on_any_screen_no_column_is_hidden(tab, reports, kind, width):
    tab.set_viewport_size({"width": width, "height": 1080})
    tab.goto(reports[kind])
    hidden = "tables => tables.map(table => table.scrollWidth - table.clientWidth)"
    assert not any(tab.locator(".table").evaluate_all(hidden))


def test_a_long_fact_leaves_room_for_the_names_of_the_facts(tab):
    page = Page("")
    page.facts({"seed": "0", "generations": "30", "critic": "a long formula, " * 40})
    tab.set_content(page.html())
    seed, generations, _ = (each.bounding_box() for each in tab.locator(".facts th").all())
    assert generations["height"] == pytest.approx(seed["height"], abs=1)


# So long an animation leaves out steps, in half of which an e-puck can turn by 0.25 radians.
@pytest.mark.parametrize(
    ("name", "steps", "radians"), [("chase", 250, 0.01), ("swarm", 3000, 0.25)]
)
def test_an_animation_moves_every_body_as_it_was_recorded(tab, name, steps, radians):
    task = goodbot.load_task(name)
    blank = goodbot.blank_brain(task)
    brain = blank.with_genome(blank.random_genomes(np.random.default_rng(0), 1)[0])
    trace = goodbot.record(task, brain, 1, steps)
    page = Page("")
    page.figure(animate(task, trace))
    tab.set_content(page.html())
    for step in (1, steps // 3, steps):
        tab.locator("input").fill(str(step))
        shown = tab.locator(".robot, .other").evaluate_all(
            "bodies => bodies.map(body => body.transform.baseVal.consolidate().matrix)"
            ".map(m => [m.e, m.f, m.a, m.b])"
        )
        names = np.roll(task.roster.pose_signals(), -1, axis=0)
        x, y, heading = np.transpose([[trace[n][0, step - 1] for n in own] for own in names])
        expected = np.column_stack([x, y, np.cos(np.radians(heading)), np.sin(np.radians(heading))])
        assert (abs(shown - expected) < (0.005, 0.005, radians, radians)).all()


def test_automatic_dark_mode_leaves_white_floor_white(tab, reports):
    def shown():
        return np.array(Image.open(io.BytesIO(tab.screenshot(full_page=True))).convert("L"))

    tab.goto(reports["machine"])
    usual = shown()
    tab.emulate_media(color_scheme="dark")
    session = tab.context.new_cdp_session(tab)
    session.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    np.testing.assert_array_equal(shown(), usual)
    tab.goto("data:text/html,A page that does not opt out")
    assert shown().mean() < 50
