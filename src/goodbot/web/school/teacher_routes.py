"""What the teacher's screen can ask for. The server lets only the teacher's browser get here."""

import asyncio
import itertools
import secrets
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aiohttp import WSCloseCode, web

from goodbot.errors import InputError
from goodbot.files import write_json
from goodbot.model import Model
from goodbot.web import rooms, site
from goodbot.web.classroom import Guest
from goodbot.web.school import contests
from goodbot.web.school.archive import list_work, write_archive
from goodbot.web.school.desk import Desk
from goodbot.web.school.overview import Tiles, describe_class
from goodbot.web.school.race import race
from goodbot.web.school.requests import read_form
from goodbot.web.school.school_class import SchoolClass
from goodbot.web.school.tournament import tournament
from goodbot.web.school.workspace_routes import describe_view, send_floor
from goodbot.web.sockets import accept, meanwhile, send
from goodbot.web.updates import PULSE

PERIOD = 0.2
"""Seconds between two updates of the teacher's screen."""


class Switch(Model):
    """On or off."""

    on: bool


class Contest(Model):
    """The job whose brains compete, and for a race the id of the room."""

    job: str
    room: str | None = None


class TeacherRoutes:
    """The routes under /teacher/. `link_to` gives the address of a path, for students' devices."""

    def __init__(self, school: SchoolClass, link_to: Callable[[str], str]) -> None:
        self._school, self._link_to = school, link_to
        self._contests = school.roster.folder / "contests"
        last = max(map(_number_of, self._contests.glob("*.png")), default=0)
        self._contest_numbers = itertools.count(last + 1)
        self._sockets: set[web.WebSocketResponse] = set()

    def routes(self) -> list[web.RouteDef]:
        """For an application's router."""
        student = "/teacher/students/{number:[0-9]{1,9}}"
        return [
            web.get("/teacher", site.add_slash),
            web.get("/teacher/socket", self._talk),
            web.get("/teacher/qr.svg", self._invitation),
            web.get("/teacher/class.zip", self._archive),
            web.post("/teacher/{what:hold|open}", self._switch),
            web.post("/teacher/hand-out/{id}", self._hand_out),
            web.post("/teacher/contests", self._run_contest),
            web.get("/teacher/contests/{name:[0-9]{1,9}\\.(?:json|png)}", self._contest_file),
            web.get(f"{student}/socket", self._project),
            web.get(f"{student}/floor.png", self._floor),
            web.get(f"{student}/link", self._student_link),
            web.get(f"{student}/qr.svg", self._student_qr_code),
            web.post(f"{student}/remove", self._remove),
            web.get(f"{student}/{{name:[^/]*}}", self._lesson_file),
            web.get("/teacher/{name:[^/]*}", self._file),
        ]

    async def close(self) -> None:
        """Close the screen's sockets."""
        code = WSCloseCode.GOING_AWAY
        await asyncio.gather(*(socket.close(code=code, drain=False) for socket in self._sockets))

    def _desk(self, request: web.Request) -> Desk:
        return self._school.desk(int(request.match_info["number"]))

    async def _file(self, request: web.Request) -> web.Response:
        return site.page_file(request.match_info["name"] or "teacher.html")

    async def _lesson_file(self, request: web.Request) -> web.Response:
        return site.page_file(request.match_info["name"] or "index.html")

    # Who is in the class

    @property
    def invitation(self) -> str:
        """The link that students join by."""
        return f"{self._link_to('/')}#{self._school.roster.record.invitation}"

    async def _invitation(self, request: web.Request) -> web.Response:
        return site.qr_code(self.invitation)

    def _link_of(self, request: web.Request) -> str:
        return self._link_to(f"/s/{self._desk(request).student.token}/")

    async def _student_link(self, request: web.Request) -> web.Response:
        return web.json_response(self._link_of(request))

    async def _student_qr_code(self, request: web.Request) -> web.Response:
        return site.qr_code(self._link_of(request))

    async def _remove(self, request: web.Request) -> web.Response:
        await self._school.remove(int(request.match_info["number"]))
        return web.json_response(None)

    async def _switch(self, request: web.Request) -> web.Response:
        switch = await read_form(request, Switch)
        if request.match_info["what"] == "hold":
            self._school.hold(switch.on)
        else:
            self._school.roster.change(is_open=switch.on)
        return web.json_response(None)

    async def _hand_out(self, request: web.Request) -> web.Response:
        self._school.hand_out(request.match_info["id"], (await read_form(request, Switch)).on)
        return web.json_response(None)

    # Every robot at once

    async def _talk(self, request: web.Request) -> web.WebSocketResponse:
        self._sockets.add(socket := await accept(request))
        try:
            async with meanwhile(self._send_updates(socket)):
                async for _ in socket:
                    pass
        finally:
            self._sockets.remove(socket)
        return socket

    async def _send_updates(self, socket: web.WebSocketResponse) -> None:
        tiles = Tiles(self._school)
        with suppress(ConnectionError):
            while True:
                links = {"address": self._link_to("/"), "invitation": self.invitation}
                news = {"class": links | describe_class(self._school), "robots": tiles.news()}
                await send(socket, news | {"sent": time.monotonic()})
                await asyncio.sleep(PERIOD)

    async def _floor(self, request: web.Request) -> web.Response:
        return await send_floor(request, self._desk(request))

    async def _project(self, request: web.Request) -> web.WebSocketResponse:
        """Show whatever a student has open. When that changes, the page comes back for the next."""
        desk, socket = self._desk(request), await accept(request)
        with suppress(ConnectionError):
            while not desk.channel:
                await send(socket, {"waiting": {"student": desk.student.name}})
                with suppress(TimeoutError):
                    await socket.receive(timeout=PULSE)
            guest = Guest(spectator=True)
            await desk.channel.talk(socket, guest, lambda: describe_view(desk, spectator=True))
        return socket

    # Contests

    async def _run_contest(self, request: web.Request) -> web.Response:
        form, teacher = await read_form(request, Contest), self._school.teacher
        if form.job not in contests.CONTESTS:
            raise InputError("Choose a race or a tournament.")
        robots = teacher.shelf.robots()
        entrants = [
            contests.Entrant(
                desk.student.name,
                robots.get(work.robot, work.robot),
                desk.workspace.folder_of(work.number),
            )
            for desk in (*self._school.desks.values(), teacher)
            if (work := desk.workspace.entry(form.job))
        ]
        if not entrants:
            raise InputError(f"Nobody has trained a brain for “{rooms.JOBS[form.job]}” yet.")
        self._contests.mkdir(exist_ok=True)
        number = next(self._contest_numbers)
        floor, seed = self._contests / f"{number}.png", secrets.randbelow(2**31)
        if contests.CONTESTS[form.job] == "race":
            room, photos = teacher.shelf.find(form.room or "")
            result = await teacher.take_turn(race, entrants, room, photos, seed, floor)
        else:
            result = await teacher.take_turn(tournament, form.job, entrants, seed, floor)
        await asyncio.to_thread(write_json, floor.with_suffix(".json"), result | {"seed": seed})
        return web.json_response(number)

    async def _contest_file(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(self._contests / request.match_info["name"])

    # All the work

    async def _archive(self, request: web.Request) -> web.StreamResponse:
        folders, table = await list_work([self._school.teacher, *self._school.desks.values()])
        folders = {"contests": self._contests} | folders
        response = web.StreamResponse(headers=site.attachment("class.zip"))
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch) / "class.zip"
            await self._school.teacher.take_turn(write_archive, file, folders, table)
            response.content_length = file.stat().st_size
            await response.prepare(request)
            with file.open("rb") as packed, suppress(ConnectionError):
                while piece := packed.read(1 << 18):
                    await response.write(piece)
        return response


def _number_of(file: Path) -> int:
    return int(file.stem) if file.stem.isdecimal() else 0
