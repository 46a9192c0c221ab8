"""The web server of a class, and who may reach which part of it.

/            anyone: the page to join on
/s/TOKEN/    one student's workspace
/t/TOKEN     the teacher's link. It sets a cookie, so that no projector shows the secret.
/teacher/    the teacher's screen, and under mine/ the teacher's own workspace
"""

import asyncio
import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import Field

from goodbot.errors import warn
from goodbot.lessons.lesson import Lesson
from goodbot.lessons.playing import Player
from goodbot.model import Model
from goodbot.web import site
from goodbot.web.address import LOOPBACK
from goodbot.web.guards import Guard, is_same
from goodbot.web.school.desk import Desk
from goodbot.web.school.door import Door
from goodbot.web.school.requests import read_form
from goodbot.web.school.school_class import SchoolClass
from goodbot.web.school.teacher_routes import TeacherRoutes
from goodbot.web.school.workspace_routes import WorkspaceRoutes

USUAL_PORT = 8700
"""Students may have to type it."""
SWITCH_INTERVAL = 0.0005
"""Seconds for which another thread may keep Python from the one that answers presses."""


class Joining(Model):
    """What a student gives at the door."""

    code: str = Field(max_length=100)
    name: str = Field(max_length=200)


class ClassServer:
    """Serves the class that is kept in a folder."""

    def __init__(self, folder: Path, host: str | None = None, port: int = 0) -> None:
        """Without `host` it listens on loopback. Without `port` it is where it was last time."""
        self.school = SchoolClass(folder)
        self.port = self.school.roster.record.port
        self._host, self._guard = host or LOOPBACK, Guard(host)
        self._ports = [port] if port else [self.port or USUAL_PORT, 0]
        self._door = Door(self.school.roster)
        self._teacher = TeacherRoutes(self.school, self.link_to)

    def link_to(self, path: str) -> str:
        """The address of a path, for students' devices."""
        return site.link_to(self._guard.public_name, self.port, path)

    @property
    def invitation(self) -> str:
        """The link that students join by."""
        return self._teacher.invitation

    @property
    def teacher_link(self) -> str:
        """The link that opens the teacher's screen."""
        token = self.school.roster.record.teacher_token
        return site.link_to(self._guard.local_name, self.port, f"/t/{token}")

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """Answer requests until the block ends, and then put the class away."""
        app = web.Application(middlewares=[self._guard.check, self._check_teacher, site.explain])
        app.router.add_post("/join", self._join)
        app.router.add_get("/t/{token}", self._sign_in)
        app.add_routes(WorkspaceRoutes("/s/{token}", self._students_desk).routes())
        app.add_routes(WorkspaceRoutes("/teacher/mine", self._teachers_desk).routes())
        app.add_routes(self._teacher.routes())
        app.router.add_get("/{name:[^/]*}", self._send_file)
        app.on_shutdown.extend([lambda _: self._teacher.close(), lambda _: self.school.close()])
        async with site.listening(app, self._host, self._ports) as port:
            if self.port not in (0, port):
                warn(f"the class was on port {self.port}; in its old links, change that to {port}")
            self.port = port
            self.school.begin(port)
            yield

    async def _send_file(self, request: web.Request) -> web.Response:
        return site.page_file(request.match_info["name"] or "join.html")

    async def _join(self, request: web.Request) -> web.Response:
        form = await read_form(request, Joining)
        self._door.check(form.code, request.remote)
        return web.json_response(f"/s/{self.school.join(form.name).token}/")

    def _students_desk(self, request: web.Request) -> Desk:
        if desk := self.school.desk_with(request.match_info["token"]):
            return desk
        raise web.HTTPForbidden(text="This link opens no workspace. Ask your teacher for yours.")

    def _teachers_desk(self, request: web.Request) -> Desk:
        self._require_teacher(request.cookies.get(self._cookie, ""))
        return self.school.teacher

    @property
    def _cookie(self) -> str:
        """Its name. A browser keeps one jar for all the ports of a host."""
        return f"goodbot-teacher-{self.port}"

    def _require_teacher(self, token: str) -> None:
        if not is_same(token, self.school.roster.record.teacher_token):
            raise web.HTTPForbidden(text="Open the teacher's link that goodbot printed.")

    async def _sign_in(self, request: web.Request) -> web.Response:
        self._require_teacher(token := request.match_info["token"])
        response = web.Response(status=303, headers={"Location": "/teacher/"})
        response.set_cookie(self._cookie, token, path="/teacher", httponly=True, samesite="Lax")
        return response

    @web.middleware
    async def _check_teacher(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # By the route that matched, so that no spelling of a path can get around it.
        resource = request.match_info.route.resource
        if resource and resource.canonical.startswith("/teacher"):
            self._require_teacher(request.cookies.get(self._cookie, ""))
        return await handler(request)


def serve_class(folder: Path, host: str | None = None, port: int = 0, browser: bool = True) -> None:
    """Print a class's links, open the teacher's screen, and serve until Ctrl+C or SIGTERM."""
    server = ClassServer(folder, host, port)
    # The first time ever, this compiles the simulator, which no student should wait for.
    Lesson("playground", Player).run(1)
    sys.setswitchinterval(SWITCH_INTERVAL)
    # A full collection stops every lesson, so spare it all that has been imported.
    gc.freeze()

    async def run() -> None:
        async with server.listening():
            code = server.school.roster.record.code
            lines = [
                f"Teacher:  {server.teacher_link}",
                f"Students: {server.invitation}",
                f"          or {server.link_to('/')} with the code {code}",
                f"The class is saved in {folder}",
            ]
            if not host:
                lines.append("Only this computer can reach it. For a class, add --host 0.0.0.0")
            link = server.teacher_link if browser else None
            await site.announce(lines, link, asyncio.Event().wait())

    site.run_until_stopped(run())
