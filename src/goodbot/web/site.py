"""What every server of ours does: listen, send the page's files, and run until it is stopped."""

import asyncio
import html
import io
import signal
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Awaitable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import segno
from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from goodbot.errors import InputError

PAGE = Path(__file__).parent / "page"
# The system's own table of types is wrong about JavaScript on some Windows machines.
CONTENT_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_REFUSAL = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>goodbot</title>
<h2>{}</h2>
"""


@cache
def _page_files() -> dict[str, tuple[bytes, str]]:
    return {
        path.name: (path.read_bytes(), CONTENT_TYPES[path.suffix]) for path in PAGE.glob("[!.]*")
    }


def page_file(name: str) -> web.Response:
    """One of the files in `page/`."""
    if name not in _page_files():
        raise web.HTTPNotFound
    body, content_type = _page_files()[name]
    return web.Response(body=body, content_type=content_type)


def qr_code(link: str) -> web.Response:
    """A link as a picture for a camera."""
    code = io.BytesIO()
    segno.make_qr(link).save(code, "svg", omitsize=True, border=1)
    return web.Response(body=code.getvalue(), content_type=CONTENT_TYPES[".svg"])


def attachment(name: str) -> dict[str, str]:
    """The headers that make a browser save a file under a name."""
    return {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
    }


def link_to(host: str, port: int, path: str) -> str:
    """The address of a page of ours."""
    return str(URL.build(scheme="http", host=host, port=port, path=path))


async def add_slash(request: web.Request) -> web.Response:
    """Send a page to the address from which its files are found."""
    raise web.HTTPFound(f"{request.path}/")


@web.middleware
async def explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Answer bad input with its message, for the page to show."""
    try:
        return await handler(request)
    except InputError as error:
        raise web.HTTPBadRequest(text=str(error)) from None


@web.middleware
async def _show_refusal(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Refuse a link with a page, since a phone shows plain text too small to read."""
    try:
        return await handler(request)
    except web.HTTPClientError as refusal:
        if "text/html" not in request.headers.get("Accept", ""):
            raise
        page = _REFUSAL.format(html.escape(refusal.text or ""))
        return web.Response(status=refusal.status, text=page, content_type="text/html")


@asynccontextmanager
async def listening(app: web.Application, host: str, ports: Sequence[int]) -> AsyncIterator[int]:
    """Answer requests until the block ends, on the first of the ports that is free. 0 is any."""

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)

    app.middlewares.insert(0, _show_refusal)
    app.on_response_prepare.append(add_headers)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5, auto_decompress=False)
    await runner.setup()
    try:
        for port in ports:
            try:
                await web.TCPSite(runner, host, port).start()
                break
            except (OSError, UnicodeError) as error:
                problem = f"cannot listen on {host}, port {port}: {error}"
        else:
            raise InputError(f"{problem}; choose another with --port or --host")
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


async def announce(lines: Sequence[str], browse: str | None, work: Awaitable[object]) -> None:
    """Print how to reach a server, open a link in the browser, and work until SIGTERM."""
    running, loop = asyncio.ensure_future(work), asyncio.get_running_loop()
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(running.cancel))
    print(*lines, "Ctrl+C stops.", sep="\n", file=sys.stderr, flush=True)
    if browse:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[browse], daemon=True).start()
    await running


def run_until_stopped(main: Coroutine[Any, Any, None]) -> None:
    """Run a server, for which Ctrl+C and SIGTERM are the ordinary way to end."""
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(main)
