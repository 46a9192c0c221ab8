"""The phone remote, in real Chromium."""

import pytest
from lesson_rig import serving
from page_rig import (
    PHONE,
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

from goodbot import Lesson
from goodbot.web.classroom import Classroom

pytestmark = pytest.mark.slow


def test_two_phones_own_their_presses_and_both_pause(visit):
    with served(classroom := Classroom(lesson := Lesson("color-floor", Talker))) as server:
        start(page := visit(server.link))
        a, b = (visit(server.remote_link, **PHONE) for _ in range(2))
        swipe(a, middle(a, "#reward"), (25, 25))  # A thumb that slides still presses here.
        expect_counts(a, 1, 0)
        expect(b.locator("#undo")).to_be_disabled()
        b.tap("#punish")
        expect_counts(page, 1, 1)
        a.reload()
        a.tap("#undo")
        expect_counts(page, 0, 1)

        for size in ("phone", "phone on its side"):
            resize(a, size)
            a.evaluate("import('./dom.js').then(({ toast }) => toast('A message. '.repeat(9)))")
            assert not any(overlap(a, "#toast", button) for button in ("#reward", "#punish"))
            assert smallest_text(a) >= 12
        assert middle(a, "#punish") < middle(a, "#reward")
        assert middle(page, "#punish") < middle(page, "#reward")

        lesson.learner.asks = "Should I spin?"
        b.tap("#yes")
        until(b, lambda: ("answered", "Should I spin?", True) in lesson.learner.told)

        # The second finger lands just as the first one's pause shows.
        b.evaluate("""new MutationObserver((_, watch) => {
          watch.disconnect();
          document.getElementById("pause").click();
        }).observe(document.querySelector("#pause span"), { childList: true })""")
        a.tap("#pause")
        expect(b.locator("#pause")).to_have_text("Go on")
        assert classroom.paused
        b.tap("#pause")
        expect(a.locator("#pause")).to_have_text("Pause")


def test_on_a_stalled_network_each_press_counts_once_at_its_moment_or_visibly_fails(visit):
    with served(classroom := Classroom(lesson := Lesson("color-floor", Talker))) as server:
        start(visit(server.link))
        phone = visit(server.network.through(server.remote_link), **PHONE)
        server.network.stall()
        before = classroom.clock
        phone.evaluate("['reward', 'punish'].forEach((id) => document.getElementById(id).click())")
        after = classroom.clock
        expect(phone.locator("#headline")).to_have_text(
            "Not connected. 2 presses are waiting to be counted."
        )
        phone.tap("#reward")
        expect(phone.locator("#toast")).to_have_text("Not connected, so that did not count.")
        assert not lesson.presses

        server.network.recover()
        expect_counts(phone, 1, 1)
        phone.tap("#punish")
        expect_counts(phone, 1, 2)
        assert [press.value for press in lesson.presses] == [1, -1, -1]
        assert all(before - 1 < press.time <= after for press in lesson.presses[:2])


def test_a_phone_and_an_old_tab_carry_on_after_a_kill_and_a_resume(visit, tmp_path):
    lesson = "color-floor", "--learner", "crbp"
    with serving(tmp_path, "teach", *lesson, "--host", "127.0.0.1", "--out", "a") as run:
        page, phone = visit(run.link), visit(run.remote, **PHONE)
        page.get_by_role("button", name="Phone remote").click()
        expect(page.locator("#invitation a")).to_have_text(run.remote)
        expect(page.locator("#invitation img")).not_to_have_js_property("naturalWidth", 0)
        page.keyboard.press("Escape")
        start(page)
        phone.tap("#reward")
        expect_counts(phone, 1, 0)
    expect(page.locator("#cover")).to_contain_text("Not connected")
    expect(phone.locator("#headline")).to_contain_text("Not connected")

    with serving(tmp_path, "resume", "a"):
        expect(page.locator("#cover")).to_be_hidden()
        expect(phone.locator("#headline")).to_have_text("Paused")
        phone.tap("#punish")
        expect_counts(page, 1, 1)
        phone.tap("#undo")
        expect_counts(phone, 1, 0)


def test_undo_waits_until_a_page_has_heard_from_the_lesson(visit):
    with served(Classroom(Lesson("color-floor", Talker))) as server:
        for link in (server.link, server.remote_link):
            page = visit(link, **PHONE)
            page.route_web_socket("**/socket*", lambda silent: None)
            page.reload()
            assert page.locator("#undo").is_disabled()


def test_a_phone_with_an_old_link_can_read_what_to_do(visit):
    with served(Classroom(Lesson("color-floor", Talker))) as server:
        old = server.remote_link.replace(server.address.remote_token, "old")
        phone = visit(old, "body", **PHONE)
        assert "Scan the QR code again" in phone.inner_text("body")
        assert phone.evaluate("visualViewport.scale") == 1 and smallest_text(phone) >= 12
