"""The lesson page as a person uses it, in real Chromium."""

import json
import re
import zipfile

import pytest
from lesson_rig import Bench, serving
from page_rig import (
    PHONE,
    SIZES,
    Talker,
    expect_counts,
    middle,
    overlap,
    resize,
    served,
    smallest_text,
    start,
    swipe,
    until,
)
from playwright.sync_api import expect

from goodbot import Lesson, load_brain, load_task
from goodbot.hardware.export import build_program
from goodbot.web.classroom import Classroom

pytestmark = pytest.mark.slow
MARKUP = '<img src=x onerror="alert(1)"></title>'


def taught(lesson):
    """What the learner was told that is meant to teach."""
    return [told[0] for told in lesson.learner.told if told[0] != "placed"]


def second_shown(page):
    minutes, seconds = page.locator("#clock").inner_text().split(":")
    return 60 * int(minutes) + int(seconds)


def test_a_whole_lesson_by_keyboard_through_a_reload_and_a_kill(visit, tmp_path):
    folder = tmp_path / "lesson"
    with serving(tmp_path, "teach", "color-floor", "--learner", "crbp", "--out", folder) as run:
        page = visit(run.link)
        expect(page.locator("#cover")).to_contain_text("Teach it a trick")
        page.keyboard.press("k")
        expect(page.locator("#toast.error")).to_be_visible()
        page.keyboard.press("Space")
        expect(page.locator("#clock")).not_to_have_text("0:00")
        # A press is about the seconds before it, so there have to be some.
        expect(page.locator("#clock")).to_have_text(re.compile("0:0[3-9]|0:[1-5].|[1-9]:.."))
        widths = "[...document.querySelectorAll('#brain .weight')].map((w) => w.outerHTML).join()"
        untaught = page.evaluate(widths)
        page.dispatch_event("body", "keydown", {"key": "เ", "code": "KeyG"})  # Another alphabet.
        for key in "gbbu":
            page.keyboard.press(key)
        expect_counts(page, 2, 1)
        expect(page.locator("#status")).to_have_text("trained by 3 presses")
        until(page, lambda: page.evaluate(widths) != untaught)
        expect(page.locator("#chart-note")).to_have_text("67% good lately")

        page.reload()
        expect_counts(page, 2, 1)
        page.keyboard.press("k")
        expect(page.locator("#toast")).to_contain_text("kept-1.json")
        kept = load_brain(folder)
        page.keyboard.press("d")
        expect(page.locator("#program-file")).to_be_focused()
        with page.expect_download() as download:
            page.keyboard.press("Enter")
        with zipfile.ZipFile(download.value.path()) as archive:
            assert (
                archive.read("robot/brain.c").decode()
                == build_program(folder, kept).files["brain.c"]
            )
        page.route("**/program?*", lambda request: request.abort())
        page.locator("#targets button").first.click()
        expect(page.locator("#program-problem")).to_contain_text("Not connected")
        expect(page.locator("#targets [aria-pressed=true]")).to_have_count(0)
        page.keyboard.press("Escape")
        page.locator("#punish").press("Enter")
        expect_counts(page, 2, 2)
        run.process.kill()
        expect(page.locator("#cover")).to_contain_text("Not connected")

    with serving(tmp_path, "resume", folder, "--json") as run:
        expect(page.locator("#cover")).to_be_hidden()
        page.keyboard.press("g")
        expect_counts(page, 3, 2)
        run.process.terminate()
        assert json.load(run.process.stdout)["rewards"] == 3
    assert load_brain(folder) == kept


def test_keys_mean_the_same_wherever_the_focus_is(visit):
    with served(classroom := Classroom(lesson := Lesson("color-floor", Talker))) as server:
        start(page := visit(server.link))
        expect(page.locator(".by-key").first).to_be_hidden()
        page.get_by_text("4×").focus()
        for key in ("ArrowLeft", "ArrowUp"):
            page.keyboard.press(key)
        expect(page.locator("#undo span")).to_have_text("Undo lead")
        expect(page.locator(".by-key").first).to_be_visible()
        assert classroom.pace == 1
        page.focus("#punish")
        page.keyboard.press("Space")
        expect(page.locator("#badge")).to_have_text("Paused")
        assert not lesson.presses

        page.keyboard.press("g")
        expect(page.locator("#chart-note")).to_have_text("100% good lately")
        page.get_by_text("8×").press("Enter")
        page.keyboard.press("Space")
        expect(page.locator("#chart-note")).to_be_empty()


def test_moving_the_robot_teaches_only_when_it_is_meant_and_can_be_undone(visit, tmp_path):
    with (
        Lesson("color-floor", Talker, out=tmp_path) as lesson,
        served(Classroom(lesson)) as server,
    ):
        start(page := visit(server.link))
        undo = page.locator("#undo span")

        def lead_and_move(badge):
            page.keyboard.down("ArrowUp")
            expect(page.locator("#badge")).to_have_text(badge)
            page.keyboard.up("ArrowUp")
            expect(undo).to_have_text("Undo lead")
            for key in ("m", "ArrowLeft", ",", "Enter"):
                page.keyboard.press(key)
            expect(undo).to_have_text("Undo move")

        lead_and_move("Only a test: this teaches nothing")
        assert taught(lesson) == []
        page.keyboard.press("s")
        page.evaluate("window.setTimeout = () => {}")  # Showing does not run out meanwhile.
        lead_and_move("Showing it what to do")
        assert taught(lesson) == ["led", "pointed"]
        expect(page.locator("#show")).to_have_attribute("aria-pressed", "false")

        page.keyboard.press("k")
        for act in ("Keep", "move", "lead"):
            expect(undo).to_have_text(f"Undo {act}")
            page.click("#undo")
        until(page, lambda: not lesson.taught)
        assert not lesson.kept


def test_it_says_when_it_is_trying_asking_or_at_a_loss(visit):
    with served(Classroom(lesson := Lesson("color-floor", Talker))) as server:
        start(page := visit(server.link))
        learner = lesson.learner
        expect(page.locator("#badge")).to_have_text("Doing its best so far")
        expect(page.locator("#certainty")).to_have_text("Fairly sure")
        learner.trying, learner.asks = True, MARKUP
        expect(page.locator("#badge")).to_have_text("Only trying something")
        expect(page.locator("#question p")).to_have_text(MARKUP)
        page.keyboard.press("n")
        expect(page.locator("#question")).to_be_hidden()
        assert learner.told == [("answered", MARKUP, False)]
        learner.lost = True
        expect(page.locator("#headline-label")).to_contain_text("Nothing that it can do fits")
        expect(page.locator("#certainty")).to_be_hidden()


def test_tricks_are_named_taught_chained_and_called_for(visit):
    with served(Classroom(lesson := Lesson("playground", Talker))) as server:
        start(page := visit(server.link))
        phone, window = visit(server.remote_link, **PHONE), page.locator("#naming")

        def name(words):
            page.keyboard.type(words)
            page.keyboard.press("Enter")

        def expect_cued(words):
            for each in (page, phone):
                expect(each.locator("#cues [aria-pressed=true] span")).to_have_text(words)

        page.keyboard.press("g")
        page.click("#rename")
        name("go to bed")  # Its letters are no presses.
        expect_cued("go to bed")
        page.keyboard.press("t")
        name("Go to  bed")
        expect(window).to_contain_text("is taken")
        page.fill("#name", "")
        name(MARKUP)
        expect_cued(MARKUP)
        # A press belongs to the trick that was on the screen, which runs a little behind.
        cued_at = lesson.time
        until(page, lambda: second_shown(page) > cued_at)
        page.keyboard.press("b")
        expect_counts(page, 1, 1)

        page.keyboard.press("r")
        page.keyboard.type("show")
        for trick in (MARKUP, "go to bed"):
            window.get_by_role("button", name=trick).click()
        page.keyboard.press("Enter")
        expect_cued("show")
        expect(page.locator("#headline")).to_have_text(f"{MARKUP}, then go to bed")
        expect(page.locator("#badge")).to_have_text(re.compile("Now: "))
        expect(page.locator("#show")).to_be_disabled()
        expect(page.locator("#caption")).to_contain_text("The trick “")
        expect(phone.locator("#headline")).to_contain_text("doing the routine “show”")
        page.keyboard.press("2")
        expect_cued(MARKUP)
        phone.get_by_role("button", name="go to bed").tap()
        expect_cued("go to bed")

        page.click("#delete")
        expect(page.locator("#toast")).to_contain_text("'go to bed' is in the routine 'show'")
        page.keyboard.press("3")
        expect_cued("show")
        page.dblclick("#delete")
        expect_cued("go to bed")
        assert (len(lesson.tricks), lesson.routines) == (2, {})
        page.get_by_role("button", name="Undo Delete").click()
        expect_cued("show")

        page.keyboard.press("t")
        page.check("#route")
        page.focus("#name")
        name("eight")
        expect(page.locator("#show")).to_have_attribute("aria-pressed", "true")
        page.keyboard.down("ArrowUp")
        expect(page.locator("#badge")).to_have_text("Showing it what to do")
        page.keyboard.up("ArrowUp")
        expect(page.locator("#headline")).to_contain_text("the route that you showed")
        assert lesson.routines == {"show": [MARKUP, "go to bed"]}
        assert page.locator("img[src=x]").count() + phone.locator("img").count() == 0


def test_steering_shows_a_route_until_it_has_one_and_never_another_trick(visit):
    lesson = Lesson("playground", Talker)
    for number in range(15):
        lesson.cue(f"trick number {number}")
    lesson.cue("eight", route=True)
    with served(Classroom(lesson)) as server:
        start(page := visit(server.link))
        other_tab, undo = visit(server.link), page.locator("#undo span")

        def expect_showing(tab, is_showing):
            expect(tab.locator("#show")).to_have_attribute("aria-pressed", json.dumps(is_showing))

        for tab in (page, visit(server.remote_link, **PHONE)):
            expect(tab.locator("#cues [aria-pressed=true]")).to_be_in_viewport(ratio=0.9)
        # It is first carried to where there is room.
        for key in ("m", "Enter"):
            page.keyboard.press(key)
        expect(undo).to_have_text("Undo move")
        expect_showing(other_tab, True)
        page.keyboard.press("ArrowUp")
        expect(page.locator("#headline")).to_contain_text("the route that you showed")
        expect_showing(other_tab, False)
        expect_showing(page, False)
        page.keyboard.press("u")
        expect_showing(page, True)
        page.keyboard.press("1")
        expect_showing(page, False)


def test_a_finger_scrolls_from_good_and_carries_and_turns_the_robot(visit):
    changes = {"name": MARKUP, "arena.start": {"x": 1.1, "y": 0.75, "heading": 180}}
    with served(
        Classroom(lesson := Lesson(load_task("color-floor", changes=changes), Talker))
    ) as s:
        page = visit(s.link, **PHONE)
        expect(page.locator("#task")).to_have_text(MARKUP)
        expect(page.locator("header img")).to_have_count(0)
        page.keyboard.down("h")
        expect(page.locator("#cover")).to_be_hidden()
        room = page.locator("#robot").bounding_box()
        swipe(page, middle(page, "#robot"), (room["width"] / 4, -room["width"] / 4))
        until(page, lambda: lesson.placements)
        pose = [lesson.signals[name] for name in ("x", "y", "heading")]
        assert pose[:2] == pytest.approx((1.67, 1.32), abs=0.06)
        assert pose[2] == pytest.approx(45, abs=10)

        page.tap("#punish")
        expect_counts(page, 0, 1)
        swipe(page, middle(page, "#reward"), (0, -200))
        page.wait_for_function("() => scrollY > 50")
        page.keyboard.press("b")
        expect_counts(page, 0, 2)


@pytest.mark.parametrize("task", ["playground", "color-floor"])
def test_at_every_size_text_is_legible_and_messages_cover_nothing(visit, task):
    with served(Classroom(lesson := Lesson(task, Talker))) as server:
        start(page := visit(server.link, **PHONE))
        lesson.learner.asks = "Should I go to the black disc near the lamp?"
        expect(page.locator("#question")).to_be_visible()
        page.evaluate("document.getElementById('toast').textContent = 'A message. '.repeat(9)")
        for size in SIZES:
            resize(page, size)
            for part in ("#headline", "#robot", "#pad", "#reward", "#punish"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
                assert not overlap(page, "#toast", part), (size, part)
            assert smallest_text(page) >= 12, size
        page.click("#enlarge")
        expect(page.locator("#large-brain text").first).to_be_visible()
        assert smallest_text(page) >= 12


def test_a_tethered_robot_shows_its_readings_is_steered_and_comes_back_from_a_fault(visit):
    robot = Bench()
    with served(Classroom(Lesson("color-floor", "crbp", body=robot))) as server:
        start(page := visit(server.link, **PHONE))
        expect(page.locator("#pace")).to_be_hidden()
        expect(page.locator(".helping")).not_to_contain_text("Drag", use_inner_text=True)
        page.get_by_role("button", name="What it senses").tap()
        expect(page.locator("#sensors div", has_text="front")).to_contain_text("0.30 m")
        robot.buttons = [1]
        expect_counts(page, 1, 0)
        page.keyboard.down("ArrowDown")
        until(page, lambda: robot.motors == (-1, 0))
        page.keyboard.up("ArrowDown")
        robot.broken = "sense"
        expect(page.locator("#cover")).to_contain_text("the cable is out")
        assert robot.motors is None and smallest_text(page) >= 12
        page.get_by_role("button", name="Try again").click()
        until(page, lambda: robot.motors)
