"""The room editor in a real browser, used by mouse, finger and keyboard."""

import re

import numpy as np
import pytest
from page_rig import expect
from room_rig import MAT, as_a_phone_saves, hosting, off_track, photograph

import goodbot
from goodbot.web import rooms
from goodbot.web.rooms import room as limits

pytestmark = pytest.mark.slow

LAPTOP = {"viewport": {"width": 1366, "height": 700}}
TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "device_scale_factor": 2}


class Student:
    def __init__(self, page, host):
        self.page, self.host = page, host
        self.message = page.locator(".editor-message")
        self.touches = page.context.new_cdp_session(page)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def keys(self, *presses):
        """Each is a key, or a key and how often."""
        for key, count in (each if isinstance(each, tuple) else (each, 1) for each in presses):
            for _ in range(count):
                self.page.keyboard.press(key)

    def on_screen(self, points):
        """Where points of the sheet are drawn."""
        return self.page.locator("canvas").evaluate(
            """async (canvas, points) => {
              await new Promise(requestAnimationFrame);
              const view = canvas.getContext("2d").getTransform();
              const [box, ratio] = [canvas.getBoundingClientRect(), devicePixelRatio];
              return points.map(([x, y]) => view.transformPoint({ x, y }))
                .map(({ x, y }) => ({ x: box.x + x / ratio, y: box.y + y / ratio }));
            }""",
            np.asarray(points, float).tolist(),
        )

    def drag(self, *points):
        first, *rest = self.on_screen(points)
        self.page.mouse.move(**first)
        self.page.mouse.down()
        for place in rest:
            self.page.mouse.move(**place)
        self.page.mouse.up()

    def swipe(self, *points):
        first, *rest = self.on_screen(points)
        moves = [("touchMove", [place]) for place in rest]
        for kind, places in [("touchStart", [first]), *moves, ("touchEnd", [])]:
            self.touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": places})

    def type_size(self, *sides):
        for label, meters in zip(("Width", "Height"), sides, strict=True):
            self.page.get_by_label(label).fill(f"{100 * meters:g}")
            self.keys("Enter")

    def save(self):
        self.press("Save room")
        expect(self.message).to_have_text("Saved.")
        return self.host.room


@pytest.fixture
def edit(browser, tmp_path):
    """Opens the editor. An error, a breach of policy or a request elsewhere fails the test."""
    pages, faults = [], []

    def open_editor(room=None, device=LAPTOP):
        host.room = room
        pages.append(page := browser.new_page(**device))
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(host.link) or faults.append(sent.url))
        page.goto(host.link)
        page.wait_for_selector(".editor")
        return Student(page, host)

    with hosting(tmp_path / "photos") as host:
        yield open_editor
        for page in pages:
            page.close()
    assert not faults


def shaky_oval(seed, turns):
    angles = np.linspace(0, 2 * np.pi * turns, 70)
    shake = np.random.default_rng(seed).normal(0, 0.008, (70, 2))
    return np.column_stack([1 + 0.7 * np.cos(angles), 0.75 + 0.45 * np.sin(angles)]) + shake


def tightest_bend(points):
    """The radius of the smallest circle through three points of a loop that are 3 cm apart."""
    a, b, c = (np.roll(points, shift, axis=0) @ (1, 1j) for shift in (-3, 0, 3))
    return 1 / (2 * abs(np.sin(np.angle((c - b) / (b - a)))) / abs(c - a)).max()


@pytest.mark.parametrize(("device", "turns"), [(LAPTOP, 0.985), (TABLET, 1.05)])
def test_shaky_tape_becomes_a_smooth_loop(edit, device, turns):
    student = edit(device=device)
    stroke = shaky_oval(1, turns)
    (student.swipe if device is TABLET else student.drag)(*stroke)
    expect(student.message).to_have_text("The tape is a loop.")
    line = rooms.find_line(student.save(), student.host.photos)
    assert line["closed"] and line["length"] == pytest.approx(3.66, rel=0.03)
    assert tightest_bend(np.array(line["points"])) > 0.09


def test_the_largest_robot_learns_a_track_that_was_drawn_with_sharp_corners(edit, tmp_path):
    student = edit()
    student.drag((0.3, 0.2), (1.7, 0.2), (1.6, 1.3), (1.2, 1.3), (1, 0.6), (0.7, 1.3), (0.3, 0.2))
    options = {"folder": tmp_path, "photos": student.host.photos}
    task = goodbot.load_task(rooms.write_task(student.save(), robot="xrp", job="line", **options))
    assert tightest_bend(task.layouts[0].course.points[::2]) > 0.06
    assert goodbot.train(task).evaluation.finished_percent > 80


def test_a_small_circle_keeps_its_size_and_a_scribble_is_still_a_room(edit):
    student, angles = edit(), np.linspace(0, 2 * np.pi, 30)
    student.drag(*np.column_stack([np.cos(angles), np.sin(angles)]) * 0.1 + 0.5)
    [circle] = student.save().tape
    assert circle.closed and np.ptp(circle.points, axis=0).min() > 0.17
    student.drag(*np.random.default_rng(0).uniform(-0.1, 2.1, (60, 2)) * (1, 0.75))
    assert len(student.save().tape) == 2


def test_tape_goes_on_from_its_end_and_stays_open_until_the_ends_meet(edit):
    student = edit()
    student.drag((0.3, 0.3), (1.7, 0.3), (1.7, 1.2))
    student.drag((0.3, 1.2), (1.68, 1.22))
    assert [strip.closed for strip in student.save().tape] == [False]
    student.drag((0.3, 1.2), (0.3, 0.3))
    assert [strip.closed for strip in student.save().tape] == [True]


def test_each_tool_by_mouse_then_undo_and_redo(edit):
    student = edit()
    for tool, stroke in {
        "Wall": [(0.51, 0.19), (0.49, 1.01)],
        "Box": [(1, 1), (1.3, 1.2)],
        "Patch": [(1.6, 0.2), (2.1, 0.5)],
        "Lamp": [(1.8, 0.35)],
        "Ball": [(0.2, 1.2)],
        "Start": [(1, 0.5), (1, 0.8)],
    }.items():
        student.press(tool)
        student.drag(*stroke)
    room = student.save()
    assert (room.walls, room.boxes) == ([(0.5, 0.2, 0.5, 1)], [(1, 1, 1.3, 1.2)])
    assert room.patches == [(1.6, 0.2, 2, 0.5)] and room.start.heading == 90
    places = [*room.lamps, *room.balls, room.start.at]
    assert np.allclose(places, [(1.8, 0.35), (0.2, 1.2), (1, 0.5)], atol=0.005)

    student.press("Move")
    student.drag((1.1, 1.1), (1.2, 1.5))
    student.press("Erase")
    student.drag((1.8, 0.35))
    student.drag((0.3, 0.5), (0.7, 0.5))
    changed = student.save()
    assert changed.boxes == [(1.1, 1.3, 1.4, 1.5)]
    assert changed.patches and not changed.lamps and not changed.walls
    student.press("Clear")
    for _ in range(4):
        student.press("Undo")
    assert student.page.evaluate("editor.unsaved") and student.save() == room
    for _ in range(3):
        student.press("Redo")
    assert student.save() == changed and not student.page.evaluate("editor.unsaved")


def test_undo_works_on_a_keyboard_of_another_alphabet(edit):
    student = edit()
    student.press("Lamp")
    student.drag((1, 1))
    student.page.dispatch_event("canvas", "keydown", {"key": "я", "code": "KeyZ", "ctrlKey": True})
    assert not student.save().lamps


def test_a_track_by_keyboard_alone(edit):
    student = edit()
    student.keys("Tab")
    student.page.keyboard.type("<b>Ours</b>")
    student.keys(("Tab", 6), "Enter", ("ArrowLeft", 12), ("ArrowDown", 8), "Space")
    student.keys(("ArrowRight", 24), ("ArrowUp", 16), ("ArrowLeft", 24), ("ArrowDown", 16), "Space")
    student.keys("2", "Space", "ArrowUp", "Escape", "5", "Space", "Control+z", "6", "Shift+ArrowUp")
    student.keys("Space", ("Tab", 2), "Enter")
    expect(student.message).to_contain_text("purple line: a loop of 3.8 m")
    student.keys("Tab", "Enter")
    expect(student.message).to_have_text("Saved.")
    room = student.host.room
    assert (room.name, room.walls, room.lamps, room.balls) == ("<b>Ours</b>", [], [], [(0.4, 0.41)])
    assert tightest_bend(np.array(rooms.find_line(room, student.host.photos)["points"])) > 0.07


def test_a_slanted_photo_from_a_tablet(edit):
    image, corners = photograph()
    student = edit(device=TABLET)
    with student.page.expect_file_chooser() as asked:
        student.press("Add a photo")
    photo = {"name": "IMG.jpg", "mimeType": "image/jpeg", "buffer": as_a_phone_saves(image)}
    asked.value.set_files(photo)
    expect(student.message).to_contain_text("four rings")
    # The sheet is one unit high, with y up.
    places = corners / image.height * (1, -1) + (0, 1)
    student.swipe((0.2, 0.85), (1.3, 0.1))
    student.press("Done")
    expect(student.message).to_contain_text("no sides that cross")
    student.swipe((1.3, 0.1), places[0])
    for ring, place in zip([(1.133, 0.85), (1.133, 0.15), (0.2, 0.15)], places[1:], strict=True):
        student.swipe(ring, place)
    student.type_size(*MAT)
    student.press("Done")
    expect(student.message).to_contain_text("purple line: a loop of 2.6 m")
    expect(student.message).to_contain_text(re.compile("about (18|19|20) mm wide"))
    room = student.save()
    assert off_track(rooms.find_line(room, student.host.photos)["points"]).max() < 0.008

    # Opened again, it shows the tape where the server finds it.
    student = edit(room)
    darkness = """([x, y]) => {
      const pen = document.querySelector("canvas").getContext("2d");
      const at = pen.getTransform().transformPoint({ x, y });
      const [red, , , alpha] = pen.getImageData(at.x, at.y, 1, 1).data;
      return alpha && red < 60;
    }"""
    student.page.wait_for_function(darkness, arg=[0.62, 0.88])
    assert not student.page.evaluate(darkness, [0.62, 0.78])


def test_a_smaller_room_loses_nothing_and_limits_are_explained(edit):
    student = edit(rooms.ready_made()["two-rooms"])
    before = student.save()
    student.type_size(0.012, 9)
    expect(student.message).to_have_text("A side can be from 30 to 500 cm long.")
    assert student.save() == before
    student.type_size(1.2, 5)
    room = student.save()
    assert (room.size, room.lamps, len(room.walls)) == ((1.2, 5), [(1, 0.75)], 2)
    student.press("Lamp")
    for number in range(8):
        student.drag((0.5, 0.5 * number))
    expect(student.message).to_have_text("A room can have 8 lamps. Erase one first.")
    known = student.page.evaluate("import('./editor-room.js').then((all) => ({ ...all }))")
    for name in ("SIDES", "MOST", "MAX_TAPE_POINTS", "MAX_NAME_LENGTH"):
        np.testing.assert_equal(known[name], getattr(limits, name))


def test_what_goes_wrong_is_said_in_words_and_the_drawing_stays(edit):
    student = edit(rooms.ready_made()["boxes"])
    student.press("Check the line")
    expect(student.message).to_contain_text("no line to follow")
    student.page.locator("canvas").evaluate(
        """(canvas) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File(["\\0\\0\\0\\x18ftypheic"], "IMG.HEIC"));
          canvas.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
    )
    expect(student.message).to_contain_text("This is a HEIC photo")
    student.page.context.set_offline(True)
    student.press("Save room")
    expect(student.message).to_contain_text("Not connected")
    student.page.context.set_offline(False)
    assert student.save() == rooms.ready_made()["boxes"]
