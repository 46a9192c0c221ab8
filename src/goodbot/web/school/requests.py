"""Reading what a page sends, within limits on its size and its time."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from aiohttp import web

from goodbot.errors import InputError
from goodbot.model import Model
from goodbot.web.channel import Channel
from goodbot.web.classroom import Guest
from goodbot.web.sockets import accept, send
from goodbot.web.updates import PULSE, Parts

MAX_FORM_BYTES = 4096
UPLOAD_SECONDS = 120

Form = TypeVar("Form", bound=Model)


async def read_body(request: web.Request, limit: int, write: Callable[[bytes], object]) -> None:
    """Pass on a request's body piece by piece, or refuse it as soon as it is too large."""
    size = 0
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for piece in request.content.iter_any():
                size += len(piece)
                if max(size, request.content_length or 0) > limit:
                    most = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
                    text = f"That is too large: the limit is {most}."
                    raise web.HTTPRequestEntityTooLarge(limit, size, text=text)
                write(piece)
    except (TimeoutError, ConnectionError):
        raise web.HTTPRequestTimeout(text="That took too long to arrive. Try again.") from None


async def read_form(request: web.Request, kind: type[Form], limit: int = MAX_FORM_BYTES) -> Form:
    """A request's JSON, checked."""
    body = bytearray()
    await read_body(request, limit, body.extend)
    try:
        content = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("That was not JSON.") from None
    return kind.parse(content, "That cannot be used")


async def talk_when_open(
    request: web.Request,
    opening: Callable[[], Awaitable[Channel]],
    waiting: Callable[[], Parts],
    guest: Guest,
    more: Callable[[], Parts],
) -> web.WebSocketResponse:
    """Attend to a lesson page. Until its channel is open, it is told what it is `waiting` for."""
    socket = await accept(request)
    task = asyncio.ensure_future(opening())
    try:
        with suppress(ConnectionError):
            while not (await asyncio.wait([task], timeout=PULSE))[0]:
                await send(socket, {"waiting": waiting()})
        # An opening goes on to its end even if the page has gone, so nothing is left half open.
        channel = await task
    except InputError as error:
        with suppress(ConnectionError):
            await send(socket, {"ended": str(error)})
    else:
        await channel.talk(socket, guest, more)
    return socket
