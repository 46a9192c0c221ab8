import asyncio
import json
import random
import shutil
import socket
import threading
import time
from contextlib import asynccontextmanager

import aiohttp
import pytest
from class_rig import asynchronous, until
from lesson_rig import Bench, Spy
from yarl import URL

from goodbot import InputError, Lesson
from goodbot.web import address, channel, guards, sockets
from goodbot.web.classroom import Classroom
from goodbot.web.commands import read_command
from goodbot.web.limits import TimeShare
from goodbot.web.server import Server


@asynccontextmanager
async def served(host=None, mode="teach", lesson=None, **given):
    server = Server(Classroom(lesson or Lesson("color-floor", Spy, **given), mode), host)
    async with server.listening(), aiohttp.ClientSession() as client:
        clock = asyncio.create_task(server.classroom.keep_time())
        yield server, server.classroom, client
        assert not clock.done(), clock.exception()
        clock.cancel()


async def ask(page, kind, **fields):
    await page.send_json({"type": kind, **fields})
    return await reply(page)


async def reply(page):
    while "reply" not in (message := await page.receive_json()):
        pass
    return message


async def start(server, client):
    page = await client.ws_connect(server.link + "socket")
    await ask(page, "pause", paused=False)
    await runs(server.classroom)
    return page


async def runs(classroom):
    steps = classroom.lesson.steps
    await until(lambda: classroom.lesson.steps > steps + 1)


@asynchronous
async def test_only_the_link_opens_the_page():
    async with served() as (server, classroom, client):
        link = URL(server.link)
        assert (link.host, server.remote_link) == ("127.0.0.1", None)

        async def status(url, **headers):
            async with client.get(url, headers=headers) as response:
                return response.status

        assert await status(link) == await status(server.link[:-1]) == 200
        assert await status(link, Host=f"localhost:{link.port}") == 200
        for path in ("/", "/main.js", "/socket", "/wrong/", "/wrong/socket", "/é/", link.path[:-2]):
            assert await status(link.with_path(path)) == 403
        for host in ("other.invalid", "127.0.0.1.other.invalid", "[", ""):
            assert await status(link, Host=host) == 403
        assert await status(URL(server.link + "..%2Fserver.py", encoded=True)) == 404
        for origin in ("http://other.invalid", "null", "http://127.0.0.1:1"):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await client.ws_connect(link / "socket", origin=origin)
        assert not classroom.guests


def test_phones_are_sent_to_the_address_on_the_room_s_network(monkeypatch):
    addresses = ["127.0.0.1", "172.17.0.1", ("fe80::1", 0, 2), "169.254.3.4", "192.168.1.20"]
    adapter = guards.ifaddr.Adapter("a", "a", [guards.ifaddr.IP(ip, 24, "a") for ip in addresses])
    monkeypatch.setattr(guards.ifaddr, "get_adapters", lambda: [adapter])
    assert guards.Guard("0.0.0.0").public_name == "192.168.1.20"


@asynchronous
async def test_a_port_in_use_is_named():
    async with served() as (server, classroom, _):
        with pytest.raises(InputError, match="choose another with --port"):
            async with Server(classroom, port=URL(server.link).port).listening():
                pass


@asynchronous
async def test_a_press_is_in_the_log_with_its_moment_when_it_is_acknowledged(tmp_path):
    async with served(out=tmp_path) as (server, classroom, client):
        page = await start(server, client)
        answer = await ask(page, "press", value=-1, seen=0.02, id=7)
        assert answer == {"reply": 7, "rewards": 0, "punishments": 1, "undoable": "Bad"}
        lines = map(json.loads, (tmp_path / "lesson.jsonl").read_text().splitlines())
        assert [line["seen"] for line in lines if line.get("event") == "press"] == [0.02]
        await ask(page, "press", value=1, seen=1e9)
        assert classroom.lesson.presses[-1].time <= classroom.lesson.time
        classroom.lesson.close()


@asynchronous
async def test_closing_the_last_tab_pauses_and_a_remote_can_only_press():
    async with served("127.0.0.1") as (server, classroom, client):
        first = await start(server, client)
        second = await client.ws_connect(server.link + "socket")
        phone = await client.ws_connect(server.remote_link + "socket")
        await first.close()
        await runs(classroom)
        assert (await ask(phone, "press", value=1))["rewards"] == 1
        for command in ({"kind": "keep"}, {"kind": "lead", "forward": 1, "left": 0}):
            assert "cannot" in (await ask(phone, **command))["error"]
        await second.close()
        await until(lambda: classroom.paused)
        assert "page first" in (await ask(phone, "pause", paused=False))["error"]


@asynchronous
async def test_undo_takes_back_only_a_phones_own_presses_also_after_it_reconnects():
    async with served("127.0.0.1") as (server, classroom, client):
        page = await start(server, client)
        a, b, idle = [
            await client.ws_connect(f"{server.remote_link}socket?owner={n}") for n in "abc"
        ]
        await ask(a, "press", value=1)
        assert (await ask(b, "press", value=-1))["rewards"] == 0
        for bystander in (idle, page):
            assert "nothing to take back" in (await ask(bystander, "undo"))["error"]
        await a.close()
        a = await client.ws_connect(f"{server.remote_link}socket?owner=a")
        assert (await ask(a, "undo"))["undone"] == "Good"
        assert [press.value for press in classroom.lesson.presses] == [-1]


@asynchronous
async def test_a_late_press_counts_once_at_its_moment_or_is_refused():
    async with served("127.0.0.1") as (server, classroom, client):
        page, lesson = await start(server, client), classroom.lesson
        phone = await client.ws_connect(server.remote_link + "socket")
        made, clock = time.monotonic(), classroom.clock
        await ask(page, "pace", pace=8)
        await until(lambda: classroom.clock > clock + 3)
        for _ in range(2):
            assert (await ask(phone, "press", value=1, made=made))["rewards"] == 1
        assert (lesson.presses[0].time, lesson.presses[0].pace) == (
            pytest.approx(clock, abs=0.1),
            1,
        )
        for kind, fields in (("press", {"value": 1}), ("undo", {}), ("pause", {"paused": True})):
            assert "too late" in (await ask(phone, kind, made=made - 60, **fields))["error"]
        assert "error" in await ask(phone, "press", value=1, made=made + 1e6)
        assert len(lesson.presses) == 1 and not classroom.paused


@asynchronous
async def test_presses_in_one_tick_of_a_browsers_clock_each_count_once():
    async with served() as (server, classroom, client):
        page, made = await start(server, client), time.monotonic()
        for number, value in 2 * [(1, 1), (2, 1), (3, -1)]:
            await ask(page, "press", value=value, made=made, id=number)
        assert [press.value for press in classroom.lesson.presses] == [1, 1, -1]


@asynchronous
async def test_only_the_same_lesson_in_the_same_folder_gets_its_links_back(tmp_path, monkeypatch):
    monkeypatch.setattr(address, "cache_root", lambda: tmp_path / "cache")

    async def links(lesson, host=None):
        with lesson:
            async with served(host, lesson=lesson) as (server, _, _):
                server.address.remember(lesson.folder.path)
                return server.link, server.remote_link

    folder = tmp_path / "a"
    first = await links(Lesson("color-floor", "crbp", out=folder), "127.0.0.1")
    assert await links(Lesson.resume(folder)) == first
    copy = shutil.copytree(folder, tmp_path / "b")
    link, remote = await links(Lesson.resume(copy))
    assert URL(link).path != URL(first[0]).path and remote is None
    shutil.rmtree(folder)
    assert (await links(Lesson("color-floor", "crbp", out=folder)))[1] is None


@asynchronous
async def test_malformed_messages_are_refused_and_change_nothing():
    async with served() as (server, classroom, client):
        page = await start(server, client)
        for text in (
            "",
            "[" * 1000,
            "null",
            '{"type": ["press"]}',
            '{"type": "press", "value": 5}',
            '{"type": "press", "value": 1, "seen": NaN}',
            '{"type": "pace", "pace": 1e9}',
            '{"type": "place", "x": 1e300, "y": 0, "heading": 0}',
            '{"type": "place", "x": -5, "y": 0, "heading": 0}',
            '{"type": "undo"}',
            '{"type": "keep"}',
            '{"type": "cue", "name": "unheard of"}',
            '{"type": "begin", "name": " "}',
            '{"type": "begin", "name": "\\ud800"}',
            '{"type": "chain", "name": "show", "tricks": []}',
            '{"type": "answer", "question": "", "yes": true}',
            '{"type": "seek", "time": 1}',
        ):
            await page.send_str(text)
            assert "error" in await reply(page)
        await page.send_bytes(b"\xff\x00")
        assert "error" in await reply(page)
        other = await client.ws_connect(server.link + "socket")
        await until(lambda: len(classroom.guests) == 2)
        await other.send_str("x" * 100_000)
        await until(lambda: len(classroom.guests) == 1)
        await runs(classroom)
        assert classroom.lesson.learner.told == []


def test_a_mangled_command_is_read_or_refused():
    text, rng, refused = (
        '{"type": "press", "id": 12, "value": -1, "seen": 2.5}',
        random.Random(0),
        0,
    )
    for _ in range(500):
        at = rng.randrange(len(text))
        scrap = rng.choice(["", "[]", "{}", "null", "true", "1e999", "\\ud800", '"', "9" * 500])
        try:
            assert read_command(text[:at] + scrap + text[at + rng.randrange(4) :]).type == "press"
        except InputError:
            refused += 1
    assert 250 < refused < 500


@asynchronous
async def test_a_flood_is_cut_off_and_the_next_person_is_heard():
    async with served() as (server, classroom, client):
        page, flood = await start(server, client), await client.ws_connect(server.link + "socket")
        for _ in range(300):
            await flood.send_json({"type": "press", "value": 1})
        assert (await ask(page, "press", value=-1))["punishments"] == 1
        counted = sum(["error" not in await reply(flood) for _ in range(300)])
        assert channel.PRESSES_A_SECOND <= counted == classroom.lesson.rewards < 150
        await runs(classroom)


@asynchronous
async def test_a_slow_undo_holds_up_no_other_lesson_and_its_page_then_has_to_wait():
    entered, finish = threading.Event(), threading.Event()

    class Ponderer(Spy):
        def forget(self, press):
            entered.set()
            finish.wait(60)

    lesson = Lesson("color-floor", Ponderer)
    async with served(lesson=lesson) as (server, _, client), served() as (neighbor, other, _):
        page, beside = await start(server, client), await start(neighbor, client)
        await ask(page, "press", value=1)
        await page.send_json({"type": "undo"})
        await until(entered.is_set)
        await runs(other)
        assert (await ask(beside, "press", value=1))["rewards"] == 1
        # So small a share that any command uses up hours of it.
        other.time_share = TimeShare(1e-9)
        for _ in range(2):
            await beside.send_json({"type": "press", "value": -1})
        await reply(beside)
        await asyncio.sleep(0.2)
        assert len(other.lesson.presses) == 2
        finish.set()
        assert (await reply(page))["undone"] == "Good"


@asynchronous
async def test_a_client_that_never_reads_holds_up_nobody_and_is_dropped(monkeypatch):
    async with served() as (server, classroom, client):
        page, link = await start(server, client), URL(server.link)
        # More than the sockets between them can hold, so that sending to it really blocks.
        server.channel.updates.scene()["note"] = "x" * 20_000_000
        monkeypatch.setattr(sockets, "HEARTBEAT", 1.0)
        with socket.create_connection((link.host, link.port)) as stalled:
            stalled.sendall(
                f"GET {link.path}socket HTTP/1.1\r\nHost: {link.authority}\r\n"
                "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
            )
            await until(lambda: len(classroom.guests) == 2)
            await runs(classroom)
            assert (await ask(page, "press", value=1))["rewards"] == 1
            while len(classroom.guests) == 2:
                await page.receive()
        assert not classroom.paused


@asynchronous
async def test_a_page_that_falls_silent_loses_the_motors_and_a_tap_gets_a_step():
    async with served() as (server, classroom, client):
        page, lesson = await start(server, client), classroom.lesson
        await ask(page, "lead", forward=1, left=-1, teach=True)
        assert lesson.leading == (1, -1)
        await until(lambda: lesson.leading is None)
        await page.send_json({"type": "lead", "forward": -1, "left": 0, "teach": True})
        await ask(page, "release")
        await until(lambda: len(lesson.learner.told) == 2)


@asynchronous
async def test_a_real_robot_stops_on_a_fault_or_when_nobody_watches():
    robot = Bench()
    async with served(body=robot) as (server, classroom, client):
        page = await start(server, client)
        robot.broken = "sense"
        await until(lambda: classroom.paused)
        assert (classroom.fault, robot.motors) == ("the cable is out", None)
        await ask(page, "pause", paused=False)
        await runs(classroom)
        assert classroom.fault is None and robot.motors
        await page.close()
        await until(lambda: robot.motors is None)


@asynchronous
async def test_a_replay_runs_to_its_end_and_takes_no_presses(tmp_path):
    with Lesson("color-floor", "crbp", out=tmp_path) as taught:
        taught.advance(1)
        taught.reward()
        taught.advance(0.6)
    async with served(mode="replay", lesson=Lesson.replay(tmp_path)) as (server, classroom, client):
        page = await start(server, client)
        await ask(page, "pace", pace=8)
        assert "error" in await ask(page, "press", value=1)
        await until(lambda: classroom.over)
        assert (classroom.lesson.signals, classroom.lesson.brain) == (taught.signals, taught.brain)


@asynchronous
async def test_a_new_routine_cannot_take_the_place_of_another():
    async with served() as (server, classroom, client):
        page = await start(server, client)
        await ask(page, "press", value=1)
        await ask(page, "rename", name="sit")
        await ask(page, "chain", name="show", tricks=["sit"])
        assert "error" not in await ask(page, "chain", name="show", tricks=["sit"] * 2)
        too_long = await ask(page, "chain", name="show", tricks=["sit"] * 13)
        assert too_long["error"] == "A routine holds at most 12 tricks."
        await ask(page, "cue", name="sit")
        assert "is taken" in (await ask(page, "chain", name="Show", tricks=["sit"]))["error"]
        assert classroom.lesson.routines == {"show": ["sit", "sit"]}


@asynchronous
async def test_a_page_that_closes_during_a_save_writes_nothing_to_the_log_meanwhile():
    async with served(lesson=Lesson("playmates", Spy)) as (server, classroom, client):
        page, events = await start(server, client), classroom.lesson.events
        await ask(page, "guide", to=[1, 1])
        # A save holds this, and writes the log from another thread.
        async with classroom.lock:
            before = len(events)
            await page.close()
            await until(lambda: not classroom.guests)
            assert len(events) == before
        await until(lambda: events[-1].event == "guide" and events[-1].to is None)


def test_a_user_without_a_name_is_served_too(tmp_path, monkeypatch):
    """As in a container that is started with --user."""
    pwd = pytest.importorskip("pwd")
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    monkeypatch.setattr(address, "cache_root", lambda: tmp_path)
    (tmp_path / "task.toml").touch()
    (served_at := address.Address(port=1234)).remember(tmp_path)
    assert address.Address.recall(tmp_path) == served_at
