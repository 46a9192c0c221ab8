"""The sockets between one classroom and the pages that are open on it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web

from goodbot.errors import InputError
from goodbot.tasks.layout import Layout
from goodbot.web.classroom import Classroom, Guest
from goodbot.web.commands import read_command
from goodbot.web.limits import Allowance
from goodbot.web.scene import floor_picture
from goodbot.web.sockets import meanwhile, send
from goodbot.web.updates import Parts, Updates, Viewer

MESSAGES_A_SECOND = 200
"""A page that sends faster is read no faster."""
PRESSES_A_SECOND = 20
"""From one page; more are refused. Two drumming fingers manage about 15."""
_UNCOUNTED = {"lead", "release", "guide", "seek"}
"""These come in streams, from a held key or a drag. Every other command counts as a press."""


class Channel:
    """Tells a classroom's pages its news, and passes their commands on."""

    def __init__(self, classroom: Classroom) -> None:
        self.classroom, self.updates = classroom, Updates(classroom)
        self.sockets: dict[web.WebSocketResponse, Guest] = {}
        self._floor: tuple[Layout, bytes] | None = None
        self._is_closed = False
        self._why_closed: str | None = None

    async def floor(self) -> bytes:
        """The picture of the floor that the robot is on."""
        layout = self.classroom.lesson.task.layouts[0]
        if not self._floor or self._floor[0] is not layout:
            self._floor = layout, await asyncio.to_thread(floor_picture, layout)
        return self._floor[1]

    async def talk(
        self, socket: web.WebSocketResponse, guest: Guest, more: Callable[[], Parts]
    ) -> None:
        """Attend to a page until it closes. `more` gives further parts for it to keep current."""
        if self._is_closed:
            return await self._send_away(socket, guest)
        self.sockets[socket] = guest
        self.classroom.enter(guest)
        try:
            async with meanwhile(self._send_updates(socket, guest, more)):
                with suppress(ConnectionError):
                    await self._answer(socket, guest)
        finally:
            del self.sockets[socket]
            self.classroom.leave(guest)

    async def _answer(self, socket: web.WebSocketResponse, guest: Guest) -> None:
        messages, presses = Allowance(MESSAGES_A_SECOND), Allowance(PRESSES_A_SECOND)
        async for message in socket:
            if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
                break
            reply: dict[str, Any] = {"reply": None}
            try:
                with self.classroom.time_share.counting():
                    command = read_command(message.data)
                reply["reply"] = command.id
                if command.type not in _UNCOUNTED and not presses.take():
                    raise InputError("Too fast: that one was not counted.")
                reply |= await self.updates.controls.obey(guest, command)
            except InputError as error:
                reply["error"] = str(error)
            await send(socket, reply)
            await asyncio.sleep(0 if messages.take() else 1 / MESSAGES_A_SECOND)
            await self.classroom.time_share.rest()

    async def _send_updates(
        self, socket: web.WebSocketResponse, guest: Guest, more: Callable[[], Parts]
    ) -> None:
        viewer = Viewer(self.updates, guest)
        with suppress(ConnectionError):
            while await guest.stale.wait():
                guest.stale.clear()
                async with self.classroom.lock:
                    news = viewer.news(more())
                if news:
                    await send(socket, news)

    async def close(self, why: str | None = None) -> None:
        """Close every socket, and any that comes later.

        Given a reason, its page shows that and does not come back.
        """
        self._is_closed, self._why_closed = True, why
        await asyncio.gather(*(self._send_away(*each) for each in self.sockets.items()))

    async def _send_away(self, socket: web.WebSocketResponse, guest: Guest) -> None:
        if self._why_closed and not guest.spectator:
            with suppress(ConnectionError, TimeoutError):
                await asyncio.wait_for(send(socket, {"ended": self._why_closed}), 0.5)
        await socket.close(code=WSCloseCode.GOING_AWAY, drain=False)
