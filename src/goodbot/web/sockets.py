"""Opening a page's socket, sending on it, and the tasks that run beside it."""

import asyncio
import json
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web

MAX_MESSAGE_SIZE = 8192
HEARTBEAT = 4.0
"""Seconds of silence before a page is asked if it is there; half as many more and it is gone."""


async def accept(request: web.Request) -> web.WebSocketResponse:
    """Open the socket that a page asks for."""
    socket = web.WebSocketResponse(
        timeout=0.5, heartbeat=HEARTBEAT, max_msg_size=MAX_MESSAGE_SIZE, compress=False
    )
    await socket.prepare(request)
    return socket


async def send(socket: web.WebSocketResponse, parts: dict[str, Any]) -> None:
    """Send JSON, without its spaces."""
    await socket.send_str(json.dumps(parts, separators=(",", ":")))


def start(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """Start a task that nobody waits for. An error in it is logged, and does not pass unseen."""
    task = asyncio.create_task(work)
    task.add_done_callback(lambda task: task.cancelled() or task.result())
    return task


@asynccontextmanager
async def meanwhile(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run a task until the block ends."""
    task = start(work)
    try:
        yield
    finally:
        task.cancel()
