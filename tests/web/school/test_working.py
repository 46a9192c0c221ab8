"""Students at work in a real `goodbot serve`, as their pages behave on the wire."""

import asyncio
import csv
import io
import os
import shutil
import socket
import time
import zipfile
from contextlib import suppress

import psutil
import pytest
from class_rig import Person, Refused, asynchronous, new_client, until
from lesson_rig import serving
from room_rig import MAT, as_a_phone_saves, photograph

import goodbot
from goodbot.tasks.kits import PRESETS
from goodbot.web.school import workers

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "class"
    with serving(folder.parent, "serve", folder) as run:
        run.folder = folder
        yield run
        run.process.terminate()
        assert run.process.wait() == 0 and "Traceback" not in run.process.stderr.read()


async def trained(student, number, beyond=0):
    while (work := await student.work(number))["share"] <= beyond:
        assert not work["problem"]
        await asyncio.sleep(0.2)
    return work["share"]


@asynchronous
async def test_lessons_are_apart_and_the_teacher_sees_projects_and_pauses_them(run):
    async with new_client() as client, new_client() as teachers:
        teacher = await Person.teacher(teachers, run.link)
        ada, bo = [await Person.student(client, run.remote, name) for name in ("Ada", "Bo")]
        hers = await ada.begin()
        async with bo.page(work=hers) as page:
            assert "no longer in your workspace" in page.state["ended"]
        with pytest.raises(Refused, match="no longer in your workspace"):
            await bo.post(f"works/{hers}/delete")

        async with (
            ada.page(work=hers) as a,
            bo.page(work=await bo.begin()) as b,
            teacher.page() as screen,
        ):
            await asyncio.gather(a.start(), b.start())
            assert (await a.ask("press", value=1))["rewards"] == 1
            assert (await b.ask("press", value=-1))["rewards"] == 0
            await until(lambda: len(screen.state["robots"]) == 2)
            number = next(
                s["number"] for s in screen.state["class"]["students"] if s["name"] == "Ada"
            )
            async with teacher.page(f"students/{number}/socket") as projector:
                assert projector.state["now"]["rewards"] == 1
                assert "cannot" in (await projector.ask("press", value=1))["error"]

            await b.ask("pause", paused=True)
            await teacher.post("hold", on=True)
            await until(lambda: a.state["now"]["held"])
            await asyncio.sleep(0.2)
            stopped = a.clock
            for kind, fields in (("pause", {"paused": False}), ("press", {"value": 1})):
                assert "teacher has paused" in (await a.ask(kind, **fields))["error"]
            assert a.clock == stopped
            await teacher.post("hold", on=False)
            await until(lambda: a.clock > stopped and not b.state["now"]["held"])
            assert b.state["now"]["paused"]

            await a.ask("rename", name="sit")
            await a.ask("begin", name="never taught")
            assert (await ada.work(hers))["tricks"] == ["sit"]
            await a.ask("keep")
            async with ada.page(work=hers, test=1, room="ready-oval") as test:
                await until(lambda: "another tab" in a.state.get("ended", ""))
                assert (test.state["scene"]["mode"], test.state["scene"]["arena"]["lights"]) == (
                    "play",
                    [],
                )
                await test.start()
            assert (await ada.work(hers))["kept"] == 1
            assert (await ada.work(hers))["tricks"] == ["sit"]


@asynchronous
async def test_a_photo_becomes_a_track_that_is_trained_on_raced_and_handed_in(run, tmp_path):
    async with new_client() as client, new_client() as teachers:
        teacher = await Person.teacher(teachers, run.link)
        names = "=1+1", "../Cy"
        cy, di = [await Person.student(client, run.remote, name) for name in names]
        with pytest.raises(Refused, match="Nobody has trained"):
            await teacher.post("contests", job="line", room="ready-oval")
        with pytest.raises(Refused, match="400"):
            await cy.request("POST", "photos", data=b"no picture")
        image, corners = photograph()
        photo = {"name": await cy.request("POST", "photos", data=as_a_phone_saves(image))}
        room = {"size": MAT, "photo": photo | {"corners": (corners / image.size).tolist()}}
        assert (await cy.post("line", **room))["closed"]
        for robot, job, why in (("../x.toml", "line", "robots"), ("3pi", "mine.py:X", "jobs")):
            with pytest.raises(Refused, match=f"one of the {why}"):
                await cy.begin(job, robot, "ready-oval")

        (run.folder / "kits").mkdir()
        shutil.copy(PRESETS / "3pi.toml", run.folder / "kits" / "our robot.toml")
        assert (await cy.get("state"))["robots"][0] == "our robot"
        hers = await cy.begin("line", "our robot", await cy.post("rooms", room=room))
        his = await di.begin("line", "cutebot", "ready-oval")
        async with cy.page(work=hers) as page:
            await page.start()
            await until(lambda: page.state["training"]["share"])
            assert page.state["training"]["place"] is not None
            brain, share = page.state["brain"], page.state["training"]["share"]
            await until(
                lambda: page.state["training"]["share"] > share or page.state["brain"] != brain
            )
            assert "floor" in str(page.state["brain"]) and page.state["training"]["scores"]
        for student, number in ((cy, hers), (di, his)):
            await trained(student, number, beyond=0.05)
            await student.post(f"works/{number}/stop")
        workers = psutil.Process(run.process.pid).children()
        assert sum(worker.nice() == 19 for worker in workers) >= 1

        races = (teacher.post("contests", job="line", room="ready-oval") for _ in range(2))
        number, next_number = await asyncio.gather(*races)
        assert number != next_number
        first, second = (await teacher.get(f"contests/{number}.json"))["robots"]
        assert {first["name"], second["name"]} == set(names)
        assert first["seconds"] <= (second["seconds"] or 999)
        assert first["poses"][0] == second["poses"][0]
        assert first["poses"][-1][:2] == pytest.approx(first["poses"][0][:2], abs=0.08)
        assert len(first["poses"]) * first["period"] == pytest.approx(first["seconds"], abs=0.3)

        (run.folder / "kits" / "our robot.toml").unlink()
        number = await teacher.post("contests", job="line", room="ready-oval")
        [out] = (await teacher.get(f"contests/{number}.json"))["out"]
        assert "no longer has this robot" in out["result"]

        archive = zipfile.ZipFile(io.BytesIO(await teacher.get("class.zip")))
        archive.extractall(tmp_path)
        assert not [name for name in archive.namelist() if ".." in name or "class.json" in name]
        with (tmp_path / "class.csv").open(encoding="utf-8-sig") as file:
            rows = {row["student"]: row for row in csv.DictReader(file)}
        handed_in = goodbot.load_run(tmp_path / rows["'=1+1"]["folder"])
        assert handed_in.task.layouts[0].course.closed
    for file in run.folder.rglob("task.toml"):
        assert str(run.folder.parent) not in file.read_text() and ".." not in file.read_text()


@asynchronous
async def test_sumo_is_trained_watched_driven_against_and_fought_out(run):
    async with new_client() as client, new_client() as teachers:
        teacher = await Person.teacher(teachers, run.link)
        for name, robot in (("Ed", "maqueen"), ("Flo", "arduino")):
            student = await Person.student(client, run.remote, name)
            number = await student.begin("sumo", robot)
            async with student.page(work=number) as page:
                await until(lambda page=page: page.state["training"]["share"])
                await student.post(f"works/{number}/stop")
                assert page.state["seat"]["note"] == f"{robot} · The ring"
        async with student.page(work=number, test=0) as page:
            await page.start()
            await page.ask("lead", forward=1, left=0)
            await until(lambda: page.state["now"]["bouts"]["by_hand"])
        result = await teacher.get(f"contests/{await teacher.post('contests', job='sumo')}.json")
        [final] = result["meetings"]
        assert {final["winner"], final["loser"]} == {"Ed", "Flo"} and not result["out"]
        assert final["robots"][0]["body"] != final["robots"][1]["body"]


@asynchronous
async def test_after_a_kill_the_same_links_lead_to_all_that_was_counted(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with new_client() as client:
        with serving(tmp_path, "serve", "--port", port) as run:
            teacher = await Person.teacher(client, run.link)
            ada = await Person.student(client, run.remote, "Ada")
            lesson, training = await ada.begin(), await ada.begin("line", "3pi", "ready-oval")
            share = await trained(ada, training)
            children = psutil.Process(run.process.pid).children()
            async with ada.page(work=lesson) as page:
                await page.start()
                for value in (1, 1, -1):
                    await page.ask("press", value=value)
                await page.ask("keep")
                program = await ada.get(f"download?work={lesson}")
                assert (await page.ask("press", value=-1))["punishments"] == 2
                run.process.kill()

        def has_ended(child):
            with suppress(psutil.NoSuchProcess):
                return child.status() == psutil.STATUS_ZOMBIE
            return True

        await until(lambda: all(map(has_ended, children)))
        with serving(tmp_path, "serve") as again:
            assert (again.link, again.remote) == (run.link, run.remote)
            assert await teacher.get("students/1/link") == ada.link
            async with ada.page(work=lesson) as page:
                assert (page.state["now"]["rewards"], page.state["now"]["punishments"]) == (2, 2)
                before, after = (
                    zipfile.ZipFile(io.BytesIO(each)).read("Ada/brain.c")
                    for each in (program, await ada.get(f"download?work={lesson}"))
                )
                assert before == after
                await page.start()
            work = await ada.work(training)
            assert work["share"] >= share
            assert work["result"] or await trained(ada, training, beyond=work["share"])


@asynchronous
async def test_a_worker_that_dies_or_is_stuck_is_replaced(tmp_path, monkeypatch):
    worker = workers.Worker(tmp_path)
    with pytest.raises(goodbot.InputError, match="too much time or memory"):
        await worker.run(os._exit, 1)
    process = await worker.run(os.getpid)
    monkeypatch.setattr(workers, "LONGEST_TURN", 0.2)
    with pytest.raises(goodbot.InputError, match="too much time or memory"):
        await worker.run(time.sleep, 600)
    await until(lambda: not psutil.pid_exists(process))
