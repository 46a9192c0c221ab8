"""A class as students and their teacher use it, in real Chromium."""

import re
import socket
import zipfile

import pytest
from hardware.uno import compile_sketch
from lesson_rig import serving
from page_rig import PHONE, SIZES, expect_counts, middle, resize, smallest_text, start, swipe, until
from playwright.sync_api import expect

import goodbot
from goodbot.hardware.export import build_program

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=f()>"
TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True}
PROJECTOR = {"viewport": {"width": 1024, "height": 768}}
QUEUE = 240_000
"""Milliseconds to wait for a worker, which gets only the time that other tests leave."""


@pytest.fixture
def run(tmp_path):
    with serving(tmp_path, "serve", "class") as run:
        yield run


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def join(page, name):
    page.fill("#student", name)
    page.click("#enter")
    expect(page.locator("#whose")).to_have_text(name)


def fits_every_screen(page, *parts):
    before = page.viewport_size
    for size in SIZES:
        resize(page, size)
        assert smallest_text(page) >= 12, size
        for part in parts if size in ("tablet", "old projector") else ():
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.set_viewport_size(before)


def test_the_whole_way_on_a_tablet_from_joining_to_a_program_that_compiles(visit, run, tmp_path):
    page = visit(run.remote, "#student:focus", **TABLET)
    page.fill("#student", "Ada")
    page.tap("#enter")
    page.get_by_label("arduino", exact=True).tap()
    fits_every_screen(page, "#jobs", "#draw")
    page.tap("#draw")
    page.get_by_label("Name").fill(MARKUP)
    x, y = middle(page, "#editor canvas")
    swipe(page, (x - 200, y), (400, 0))
    press(page, "Wall")
    swipe(page, (x, y + 100), (0, 100))
    press(page, "Save room")
    expect(page.get_by_role("radio", name=MARKUP)).to_be_checked()

    press(page, "Teach it yourself")
    expect(page.locator("#cover")).to_contain_text("Teach it a trick", timeout=QUEUE)
    page.tap("#download")
    expect(page.locator("#program-problem")).to_contain_text("Teach it something first")
    press(page, "Close")
    start(page)
    expect(page.locator("#clock")).to_have_text(re.compile("0:0[2-9]|0:[1-5].|[1-9]:.."))
    for button in ("#reward", "#reward", "#punish"):
        page.tap(button)
    expect_counts(page, 2, 1)
    page.tap("#keep")
    expect(page.locator("#toast")).to_contain_text("Kept")
    fits_every_screen(page, "#home", "#robot", "#reward", "#download")
    page.tap("#download")
    expect(page.locator("#steps")).to_contain_text("Arduino IDE")
    with page.expect_download() as download:
        page.tap("#program-file")
    assert download.value.suggested_filename == "Ada.zip"
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    compile_sketch(tmp_path / "Ada")

    [folder] = tmp_path.glob("class/students/1/work/*")
    arena = goodbot.load_task(folder).arenas[0]
    assert len(arena.walls) == len(arena.patches) == 1
    kept = build_program(folder, folder / "kept-1.json", name="Ada")
    assert (tmp_path / "Ada" / "brain.c").read_text() == kept.files["brain.c"]

    page.goto(run.remote)
    page.get_by_role("link", name="Carry on as Ada").tap()
    expect(page.locator(".work")).to_contain_text(MARKUP)
    press(page, "Test")
    page.select_option("#test-room", label="Oval track")
    press(page, "Test it")
    expect(page.locator("#cover")).to_contain_text("Watch, or take the wheel", timeout=QUEUE)


def test_what_is_drawn_while_a_room_is_on_its_way_is_not_lost(visit, run):
    page = visit(run.remote, "#student:focus", **TABLET)
    page.fill("#student", "Ada")
    page.tap("#enter")
    page.get_by_label("arduino", exact=True).tap()
    page.tap("#draw")
    held = []
    page.route("**/rooms", lambda request: held.append(request), times=1)
    press(page, "Save room")
    until(page, lambda: held)
    press(page, "Lamp")
    page.tap("#editor canvas")
    held[0].continue_()
    expect(page.locator(".editor-message")).to_have_text("Saved.")
    press(page, "Save room")
    saved = page.get_by_role("radio", name="My room")
    expect(saved).to_be_checked()
    room = page.request.get(f"{page.url}rooms/{saved.get_attribute('value')}").json()
    assert len(room["lamps"]) == 1


def test_by_keyboard_a_student_trains_while_the_teacher_watches_pauses_and_races(visit, run):
    teacher = visit(run.link, "#inviting[open]", **PROJECTOR)
    assert teacher.url.endswith("/teacher/")
    address, code = teacher.inner_text("#long-address"), teacher.inner_text("#long-code")
    teacher.wait_for_function("() => document.getElementById('qr').naturalWidth")
    teacher.keyboard.press("Escape")
    press(teacher, "Hand out a room")
    teacher.get_by_role("radio", name="Oval track").check()
    press(teacher, "Hand it out")
    expect(teacher.locator("#toast")).to_contain_text("Handed out")

    page = visit(f"http://{address}/", "#code:focus")
    for words, key in ((code.lower(), "Tab"), (MARKUP, "Enter")):
        page.keyboard.type(words)
        page.keyboard.press(key)
    expect(page.get_by_role("radio", name="Oval track")).to_be_checked()

    def tab_to(target):
        for _ in range(12):
            if target.evaluate("(part) => part === document.activeElement"):
                return
            page.keyboard.press("Tab")
        raise AssertionError("the keyboard cannot reach it")

    tab_to(page.get_by_role("radio", name="playground (on"))
    page.keyboard.press("ArrowRight")
    expect(page.get_by_label("3pi", exact=True)).to_be_checked()
    tab_to(page.get_by_role("button", name="Follow the line"))
    page.keyboard.press("Enter")
    expect(page.locator("#scores")).to_contain_text("best score", timeout=QUEUE)
    expect(page.locator("#training-note")).to_have_text(re.compile("your turn|in the queue|100%"))
    expect(page.locator("#clock")).not_to_have_text("0:00")

    expect(teacher.locator(".tile")).to_contain_text(MARKUP)
    picture = "() => document.querySelector('.tile canvas').toDataURL()"
    teacher.wait_for_function(
        f"(before) => ({picture})() !== before", arg=teacher.evaluate(picture)
    )
    fits_every_screen(teacher, "#hold", ".tile")
    teacher.keyboard.press("p")
    expect(page.locator("#cover")).to_contain_text("Your teacher has paused everyone")
    teacher.keyboard.press("p")
    expect(page.locator("#cover")).to_be_hidden()

    teacher.get_by_role("link", name=MARKUP).click()
    expect(teacher.locator("#whose")).to_have_text(MARKUP)
    expect(teacher.locator("#pause")).to_be_hidden()
    teacher.click("#home")
    # The buttons do nothing until the page's script has run, and then there is a tile.
    expect(teacher.locator(".tile")).to_contain_text(MARKUP)
    teacher.click("#race")
    teacher.click("#pick")
    expect(teacher.locator("#contest")).to_be_visible(timeout=QUEUE)
    teacher.clock.install()
    teacher.clock.fast_forward(130_000)
    expect(teacher.locator("#results li")).to_contain_text(MARKUP)
    with teacher.expect_download(timeout=QUEUE) as download:
        teacher.click("#archive")
    assert "class.csv" in zipfile.ZipFile(download.value.path()).namelist()
    assert teacher.locator("img[src=x]").count() + page.locator("img[src=x]").count() == 0


def test_a_room_can_be_handed_out_again_and_taken_back(visit, run):
    def choose(button):
        press(teacher, "Hand out a room")
        teacher.get_by_role("radio", name="Oval track").check()
        press(teacher, button)

    teacher = visit(run.link, "#inviting[open]")
    teacher.keyboard.press("Escape")
    join(page := visit(run.remote, "#student:focus"), "Ada")
    for button in ("Hand it out", "Hand it out again"):
        page.get_by_role("radio", name="Boxes").check()
        choose(button)
        expect(page.get_by_role("radio", name="Oval track")).to_be_checked()
    choose("Take it back")
    expect(page.get_by_text("Handed out")).to_have_count(0)


def test_two_classes_take_turns_at_one_address_and_on_the_same_devices(visit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        at_one_address = "--port", free.getsockname()[1]
    with serving(tmp_path, "serve", "monday", *at_one_address) as monday:
        join(page := visit(monday.remote, "#student:focus"), "Ada")
        teacher = visit(monday.link, ".tile")
    with serving(tmp_path, "serve", "tuesday", *at_one_address) as tuesday:
        page.goto(monday.remote)
        page.fill("#student", "Bo")
        page.click("#enter")
        expect(page.locator("#problem")).to_contain_text("Type the code instead")
        page.goto("about:blank")
        page.goto(tuesday.remote)
        join(page, "Bo")
        # As when the teacher's link opens in another tab, while Monday's is still there.
        teacher.request.get(tuesday.link)
        expect(teacher.locator(".tile a")).to_have_text("Bo")
    with serving(tmp_path, "serve", "monday", *at_one_address):
        page.goto(monday.remote)
        expect(page.locator("#back")).to_have_text("Carry on as Ada")


def test_on_a_phone_the_editor_is_offered_once_it_works_and_is_large_enough(visit, run):
    page = visit(
        run.remote, "#student:focus", **PHONE | {"viewport": {"width": 390, "height": 660}}
    )
    join(page, "Ada")
    held = []
    page.route("**/state", lambda request: held.append(request), times=1)
    page.reload()
    until(page, lambda: held)
    assert page.locator("#draw").is_hidden()
    held[0].continue_()
    page.tap("#draw")
    assert page.locator("#editor canvas").bounding_box()["height"] > 280
    press(page, "Save room")
    expect(page.get_by_role("radio", name="My room")).to_be_checked()
