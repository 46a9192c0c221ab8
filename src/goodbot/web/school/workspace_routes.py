"""What the pages of a workspace can ask for. Each handler gets only its owner's desk."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web

from goodbot.errors import InputError
from goodbot.model import Model
from goodbot.web import rooms, site
from goodbot.web.channel import Channel
from goodbot.web.classroom import Guest
from goodbot.web.limits import Allowance
from goodbot.web.programs import describe_program, send_program
from goodbot.web.school import turns
from goodbot.web.school.contests import CONTESTS
from goodbot.web.school.desk import Desk, View
from goodbot.web.school.requests import read_body, read_form, talk_when_open
from goodbot.web.school.roster import TEACHER
from goodbot.web.school.workspace import TEACH
from goodbot.web.updates import Parts

MAX_PAGES = 4
"""Lesson pages that one workspace may have open."""
READS = 30, 200
"""Requests a second from one workspace, and how many at once."""
CHANGES = 2, 20
"""The same for those that change or build something."""

DeskHandler = Callable[[web.Request, Desk], Awaitable[web.StreamResponse]]


class NewWork(Model):
    """What a student has chosen to begin."""

    job: str
    robot: str
    room: str


class RoomToSave(Model):
    """A drawing, and the id of the room that it began from."""

    room: rooms.Room
    id: str | None = None


class WorkspaceRoutes:
    """The routes under one prefix. `desk_for` refuses a request, or says whose it is."""

    def __init__(self, prefix: str, desk_for: Callable[[web.Request], Desk]) -> None:
        self._prefix, self._desk_for = prefix, desk_for
        self._reads: dict[Desk, Allowance] = defaultdict(lambda: Allowance(*READS))
        self._changes: dict[Desk, Allowance] = defaultdict(lambda: Allowance(*CHANGES))
        self._pages = Counter[Desk]()
        self._uploading: set[Desk] = set()

    def routes(self) -> list[web.RouteDef]:
        """For an application's router."""
        reads, changes, number = self._reads, self._changes, "{number:[0-9]{1,9}}"
        table: list[tuple[str, str, DeskHandler, dict[Desk, Allowance]]] = [
            ("GET", "state", _state, reads),
            ("GET", "rooms/{id}", _room, reads),
            ("POST", "rooms", _save_room, changes),
            ("POST", "rooms/{id}/delete", _delete_room, changes),
            ("POST", "line", _find_line, changes),
            ("GET", "photos/{name}", _photo, reads),
            ("POST", "photos", self._upload_photo, changes),
            ("POST", "works", _begin, changes),
            ("POST", f"works/{number}/{{action:train|stop|enter|delete}}", _act_on_work, changes),
            ("GET", "socket", self._talk, changes),
            ("GET", "floor.png", send_floor, reads),
            ("GET", "{what:program|download}", _program, changes),
            ("GET", "{name:[^/]*}", _file, reads),
        ]
        return [web.get(self._prefix, site.add_slash)] + [
            web.route(method, f"{self._prefix}/{path}", self._guarded(handler, allowances))
            for method, path, handler, allowances in table
        ]

    def _guarded(self, handler: DeskHandler, allowances: dict[Desk, Allowance]) -> Any:
        async def handle(request: web.Request) -> web.StreamResponse:
            desk = self._desk_for(request)
            if not allowances[desk].take():
                raise web.HTTPTooManyRequests(text="That was too fast. Wait a moment.")
            return await handler(request, desk)

        return handle

    async def _upload_photo(self, request: web.Request, desk: Desk) -> web.Response:
        if desk in self._uploading:
            raise InputError("Wait until your last photo is in.")
        # It waits for its turn on disk: a class's photos together would fill the memory.
        upload = desk.workspace.folder / ".upload"
        self._uploading.add(desk)
        try:
            upload.parent.mkdir(parents=True, exist_ok=True)
            with upload.open("wb") as file:
                await read_body(request, rooms.MAX_PHOTO_BYTES, file.write)
            in_rooms = {room.photo for room in desk.workspace.contents.rooms}
            name = await desk.take_turn(turns.store_photo, upload, desk.workspace.photos, in_rooms)
        finally:
            self._uploading.remove(desk)
            upload.unlink(missing_ok=True)
        return web.json_response(name)

    async def _talk(self, request: web.Request, desk: Desk) -> web.WebSocketResponse:
        if self._pages[desk] >= MAX_PAGES:
            raise web.HTTPServiceUnavailable(text=f"{MAX_PAGES} pages are open already.")
        self._pages[desk] += 1
        try:
            return await talk_when_open(
                request,
                opening=lambda: desk.open(_view(request)),
                waiting=lambda: {"place": desk.place},
                guest=Guest(),
                more=lambda: describe_view(desk),
            )
        finally:
            self._pages[desk] -= 1


def _view(request: web.Request) -> View:
    asked = {key: request.query[key] for key in View.model_fields if key in request.query}
    return View.parse(asked, "This address is wrong")


def describe_view(desk: Desk, spectator: bool = False) -> Parts:
    """What the lesson page needs to know in a class, beside the lesson's own news."""
    if not (view := desk.view):
        return {}
    work = desk.workspace.work(view.work)
    is_followed = work.job != TEACH and view == View(work=work.number)
    return {
        "seat": {
            "student": desk.student.name,
            "spectator": spectator,
            "title": rooms.JOBS.get(work.job, work.job) if view.test is None else "Test",
            "note": work.robot if view.room else f"{work.robot} · {work.room_name}",
        },
        "training": desk.describe(work) | {"place": desk.place} if is_followed else None,
    }


async def _state(request: web.Request, desk: Desk) -> web.Response:
    workspace = desk.workspace
    entries = {entry.number for job in CONTESTS if (entry := workspace.entry(job))}
    works = [
        desk.describe(work)
        | {"contest": CONTESTS.get(work.job), "is_entered": work.number in entries}
        for work in reversed(workspace.contents.works)
    ]
    return web.json_response(
        {
            **desk.shelf.describe(),
            "jobs": [{"id": job, "title": title} for job, title in rooms.JOBS.items()],
            "student": desk.student.name,
            "is_teacher": desk.student.number == TEACHER,
            "works": works,
            "place": desk.place,
        }
    )


async def _room(request: web.Request, desk: Desk) -> web.Response:
    room, _ = await asyncio.to_thread(desk.shelf.find, request.match_info["id"])
    return web.json_response(text=room.model_dump_json())


async def _save_room(request: web.Request, desk: Desk) -> web.Response:
    form = await read_form(request, RoomToSave, rooms.MAX_ROOM_BYTES)
    return web.json_response(desk.shelf.save(form.room, form.id))


async def _delete_room(request: web.Request, desk: Desk) -> web.Response:
    desk.shelf.remove(request.match_info["id"])
    return web.json_response(None)


async def _find_line(request: web.Request, desk: Desk) -> web.Response:
    room = await read_form(request, rooms.Room, rooms.MAX_ROOM_BYTES)
    photos = desk.shelf.photos_with(room.photo.name) if room.photo else desk.workspace.photos
    return web.json_response(await desk.take_turn(rooms.find_line, room, photos))


async def _photo(request: web.Request, desk: Desk) -> web.FileResponse:
    name = request.match_info["name"]
    file = rooms.photo_path(name, desk.shelf.photos_with(name))
    return web.FileResponse(file, headers={"Content-Type": "image/jpeg"})


async def _begin(request: web.Request, desk: Desk) -> web.Response:
    form = await read_form(request, NewWork)
    work = await desk.begin(form.job, form.robot, form.room)
    return web.json_response(work.number)


async def _act_on_work(request: web.Request, desk: Desk) -> web.Response:
    number = int(request.match_info["number"])
    match request.match_info["action"]:
        case "train":
            desk.train(number)
        case "stop" if desk.training == number:
            desk.stop_training()
        case "enter":
            desk.workspace.enter(number)
        case "delete":
            await desk.delete(number)
    return web.json_response(None)


def _open_channel(desk: Desk) -> Channel:
    if not desk.channel:
        raise InputError("Nothing is open.")
    return desk.channel


async def send_floor(request: web.Request, desk: Desk) -> web.Response:
    """The picture of the floor of whatever is open at a desk."""
    return web.Response(body=await _open_channel(desk).floor(), content_type="image/png")


async def _program(request: web.Request, desk: Desk) -> web.Response:
    if desk.view != _view(request):
        raise InputError("You have opened something else. Load this page again.")
    answer = describe_program if request.match_info["what"] == "program" else send_program
    return await answer(_open_channel(desk).classroom, request.query.get("to"), desk.student.name)


async def _file(request: web.Request, desk: Desk) -> web.Response:
    name = request.match_info["name"]
    return site.page_file({"": "workspace.html", "lesson": "index.html"}.get(name, name))
