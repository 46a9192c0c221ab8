"""The local web server of one lesson: its page, and the remote for phones."""

import os
import re
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler

from goodbot.web import site
from goodbot.web.address import LOOPBACK, Address
from goodbot.web.channel import Channel
from goodbot.web.classroom import Classroom, Guest
from goodbot.web.guards import Guard, is_same
from goodbot.web.programs import describe_program, send_program
from goodbot.web.sockets import accept

MAX_GUESTS = 100


class Server:
    """Serves a classroom's pages to whoever holds one of its two links."""

    def __init__(self, classroom: Classroom, host: str | None = None, port: int = 0) -> None:
        """Without `host` it listens on loopback and offers no remote. Port 0 is any free one.

        A lesson that goes on in its folder is at its last address, as far as these leave it open.
        """
        self.classroom, self.channel = classroom, Channel(classroom)
        self.link = ""
        self.remote_link: str | None = None
        folder = classroom.lesson.folder
        last = (folder and Address.recall(folder.path)) or Address()
        self.address = last.model_copy(update={"host": host or last.host})
        self._ports = [port] if port else [last.port, 0]
        self._guard = Guard(self.address.host)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """Answer requests until the block ends. Inside it, the links are known."""
        app = web.Application(middlewares=[self._guard.check, self._check_link, site.explain])
        app.router.add_get("/{token}/socket", self._talk)
        app.router.add_get("/{token}/floor.png", self._send_floor)
        app.router.add_get("/{token}/qr.svg", self._send_qr_code)
        app.router.add_get("/{token}/{what:program|download}", self._send_program)
        app.router.add_get("/{token}/{name:[^/]*}", self._send_file)
        app.router.add_get("/{token}", site.add_slash)
        app.on_shutdown.append(lambda _: self.channel.close())
        async with site.listening(app, self.address.host or LOOPBACK, self._ports) as port:
            self.address = address = self.address.model_copy(update={"port": port})
            self.link = site.link_to(self._guard.local_name, port, f"/{address.token}/")
            if address.host and self.classroom.mode == "teach":
                path = f"/{address.remote_token}/"
                self.remote_link = site.link_to(self._guard.public_name, port, path)
                self.channel.updates.remote_link = self.remote_link
            yield

    def _is_remote(self, request: web.Request) -> bool:
        return is_same(request.match_info.get("token", ""), self.address.remote_token)

    @web.middleware
    async def _check_link(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        token = request.match_info.get("token", "")
        if not (is_same(token, self.address.token) or self._is_remote(request)):
            raise web.HTTPForbidden(
                text="This link opens no lesson. Scan the QR code again, or open the whole link"
                " that goodbot printed."
            )
        return await handler(request)

    async def _send_floor(self, request: web.Request) -> web.Response:
        return web.Response(body=await self.channel.floor(), content_type="image/png")

    async def _send_qr_code(self, request: web.Request) -> web.Response:
        if not self.remote_link:
            raise web.HTTPNotFound
        return site.qr_code(self.remote_link)

    async def _send_program(self, request: web.Request) -> web.Response:
        if self._is_remote(request):
            raise web.HTTPForbidden(text="A remote cannot download.")
        answer = describe_program if request.match_info["what"] == "program" else send_program
        return await answer(self.classroom, request.query.get("to"), "robot")

    async def _send_file(self, request: web.Request) -> web.Response:
        front = "remote.html" if self._is_remote(request) else "index.html"
        return site.page_file(request.match_info["name"] or front)

    async def _talk(self, request: web.Request) -> web.WebSocketResponse:
        if len(self.channel.sockets) >= MAX_GUESTS:
            raise web.HTTPServiceUnavailable(text=f"{MAX_GUESTS} pages are open already.")
        socket = await accept(request)
        named = re.fullmatch(r"[0-9a-z]{1,40}", request.query.get("owner", ""))
        phone = named[0] if named else secrets.token_hex(8)
        guest = Guest(phone if self._is_remote(request) else None)
        folder = None if guest.remote else self.classroom.lesson.folder
        place = {"folder": f"{folder.path}{os.sep}"} if folder else {}
        await self.channel.talk(socket, guest, lambda: place)
        return socket


def serve(
    classroom: Classroom,
    host: str | None = None,
    port: int = 0,
    browser: bool = True,
    when_listening: Callable[[], object] = lambda: None,
) -> None:
    """Print a classroom's links, open its page, and run it until Ctrl+C or SIGTERM."""
    server = Server(classroom, host, port)

    async def run() -> None:
        async with server.listening():
            when_listening()
            lines = [f"Open {server.link}"]
            if server.remote_link:
                lines.append(f"Phone remote: {server.remote_link}")
            if folder := classroom.lesson.folder:
                server.address.remember(folder.path)
                lines.append(f"Every press is saved in {folder.path}")
            await site.announce(lines, server.link if browser else None, classroom.keep_time())

    site.run_until_stopped(run())
