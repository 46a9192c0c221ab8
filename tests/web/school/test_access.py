"""Who can reach what in a class. Nothing here needs a worker, so it is quick."""

import json
import random
import re
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
from class_rig import Person, Refused, asynchronous, new_client
from helpers import mangled, only_clean_errors
from yarl import URL

from goodbot import InputError
from goodbot.web import rooms
from goodbot.web.school import door, roster, workspace_routes
from goodbot.web.school.archive import folder_name
from goodbot.web.school.school_class import SchoolClass
from goodbot.web.school.server import ClassServer

ROOM = {"name": "<b>=1+1", "size": [1, 1]}
PHOTO = {"name": "0123456789abcdef.jpg", "corners": [[0, 0], [1, 0], [1, 1], [0, 1]]}


@asynccontextmanager
async def served(folder):
    server = ClassServer(folder)
    async with server.listening(), new_client() as client, new_client() as teachers:
        yield SimpleNamespace(
            server=server,
            record=lambda: server.school.roster.record,
            door=Person(client, server.link_to("/")),
            join=lambda name: Person.student(client, server.invitation, name),
            teacher=await Person.teacher(teachers, server.teacher_link),
            mine=Person(teachers, server.link_to("/teacher/mine/")),
        )


def refused(words):
    return pytest.raises(Refused, match=words)


def put_photo(workspace):
    workspace.photos.mkdir(parents=True)
    (workspace.photos / PHOTO["name"]).write_bytes(b"a photo")


@asynchronous
async def test_it_listens_on_loopback_and_answers_only_its_own_name_and_pages(tmp_path):
    async with served(tmp_path) as at:
        assert URL(at.server.invitation).host == "127.0.0.1"
        assert b"Join the class" in await at.door.get("")
        for headers in ({"Host": "other.invalid"}, {"Origin": "http://other.invalid"}):
            with refused("403"):
                await at.teacher.request("POST", "hold", json={"on": True}, headers=headers)
        assert not at.record().is_held
    assert not tmp_path.stat().st_mode & 0o077


@asynchronous
async def test_the_code_is_read_as_people_type_it_and_guessing_it_is_slowed(tmp_path):
    async with served(tmp_path) as at:
        code = at.record().code
        await at.door.post("join", code=f" {code[:3]}-{code[3:].lower()} ", name="Ada")
        for _ in range(door.GUESSES_A_MINUTE):
            with refused("400 That is not this class's code"):
                await at.door.post("join", code="000000", name="Bo")
        for guess in ("000000", code):
            with refused("429 Too many wrong codes"):
                await at.door.post("join", code=guess, name="Bo")
        await at.join("Bo")
        assert [student.name for student in at.record().students] == ["Ada", "Bo"]


def test_one_guesser_shuts_out_nobody_else_and_many_together_are_slowed_too(tmp_path):
    held = roster.Roster(tmp_path)
    gate, tried = door.Door(held), 0
    for address in ["one"] * 100 + [None, *map(str, range(200))]:
        try:
            gate.check("000000" if address else held.record.code, address)
        except InputError:
            tried += 1
        except door.web.HTTPTooManyRequests:
            assert address
    assert door.ALL_GUESSES_A_MINUTE <= tried < door.ALL_GUESSES_A_MINUTE + 5


@asynchronous
async def test_names_are_tidied_and_the_teacher_says_who_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(roster, "MAX_STUDENTS", 2)
    async with served(tmp_path) as at:
        ada = await at.join(" ../Ada\n\u202e<b> ")
        assert (await ada.get("state"))["student"] == "../Ada <b>"
        for name, why in (
            ("../ADA\u200b <B>", "taken"),
            ("teacher", "taken"),
            ("\u200b", "1 to 24"),
            ("x" * 25, "1 to 24"),
        ):
            with refused(why):
                await at.join(name)
        with refused("400"):
            await at.join("\ud800")
        await at.teacher.post("open", on=False)
        with refused("closed"):
            await at.join("Bo")
        await at.teacher.post("open", on=True)
        await at.join("Bo")
        with refused("full"):
            await at.join("Cy")
        assert await at.teacher.get("students/1/link") == ada.link
        await at.teacher.post("students/1/remove")
        with refused("403"):
            await ada.get("state")
        await at.join("Cy")
        assert [student.number for student in at.record().students] == [2, 3]


@asynchronous
async def test_no_route_of_the_teachers_answers_a_student(tmp_path):
    async with served(tmp_path) as at:
        ada, server = await at.join("Ada"), at.server
        token = URL(ada.link).parts[2]
        routes = (
            server._teacher.routes()
            + workspace_routes.WorkspaceRoutes("/teacher/mine", None).routes()
        )
        examples = {"number": "1", "id": "1-1", "name": "1.json", "what": "hold", "action": "stop"}
        assert len(routes) > 25
        for route in routes:
            path = re.sub(
                r"{(\w+)(:([^{}]|{.*?})*)?}", lambda part: examples[part[1]], route.path[1:]
            )
            for spelling in (path, path.replace("teacher", "%74eacher")):
                with refused("403"):
                    cookies = {f"goodbot-teacher-{server.port}": token}
                    await at.door.request(route.method, spelling, cookies=cookies)
        for secret in (token, at.record().invitation, at.record().code):
            with refused("403"):
                await at.door.get(f"t/{secret}")
        assert URL(at.teacher.link).path == "/teacher/"
        told = json.dumps(await ada.get("state"))
        assert at.record().teacher_token not in told and at.record().code not in told


@asynchronous
async def test_a_student_reaches_only_their_own_rooms_and_those_handed_out(tmp_path):
    async with served(tmp_path) as at:
        ada, bo = await at.join("Ada"), await at.join("Bo")
        put_photo(at.server.school.desk(1).workspace)
        hers = await ada.post("rooms", room=ROOM | {"photo": PHOTO})
        teachers = await at.mine.post("rooms", room=ROOM | {"name": "The test"})
        for room in (hers, teachers, "..%2F1%2Frooms%2F1"):
            with refused("no longer there"):
                await bo.get(f"rooms/{room}")
            with refused("no longer there"):
                await bo.begin(room=room)
            with refused("Only your own"):
                await bo.post(f"rooms/{room}/delete")
        for name in (PHOTO["name"], f"..%2F..%2F1%2Fphotos%2F{PHOTO['name']}"):
            with refused("missing"):
                await bo.get(f"photos/{name}")
        for name in (
            PHOTO["name"],
            f"../../1/photos/{PHOTO['name']}",
            str(tmp_path / "class.json"),
        ):
            with refused("400"):
                await bo.post("rooms", room=ROOM | {"photo": PHOTO | {"name": name}})
        with refused("404"):
            await bo.get("..%2F..%2Fclass.json")
        assert await bo.post("rooms", room=ROOM | {"name": "Mine now"}, id=hers) != hers
        assert (await ada.get(f"rooms/{hers}"))["name"] == ROOM["name"]
        assert await ada.get(f"photos/{PHOTO['name']}") == b"a photo"


@asynchronous
async def test_a_room_that_is_handed_out_comes_first_and_a_copy_outlives_it(tmp_path):
    async with served(tmp_path) as at:
        put_photo(at.server.school.teacher.workspace)
        track = await at.mine.post("rooms", room=ROOM | {"photo": PHOTO})
        await at.teacher.post(f"hand-out/{track}", on=True)
        late = await at.join("Late")
        first = (await late.get("state"))["rooms"][0]
        assert (first["id"], first["handed_out"], first["own"]) == (track, True, False)
        copy = await late.post("rooms", room=await late.get(f"rooms/{track}"), id=track)
        await at.mine.post(f"rooms/{track}/delete")
        assert not list((tmp_path / "teacher" / "photos").iterdir())
        assert (await late.get("state"))["rooms"][0]["id"] == copy
        assert await late.get(f"photos/{PHOTO['name']}") == b"a photo"


@asynchronous
async def test_too_much_or_too_fast_is_refused_and_others_are_still_answered(tmp_path):
    async def endless():
        while True:
            yield bytes(1 << 16)

    async with served(tmp_path) as at:
        ada, bo = await at.join("Ada"), await at.join("Bo")
        for path, limit in (("photos", "20 MB"), ("rooms", "512 KB"), ("works", "4 KB")):
            with refused(f"413 .* the limit is {limit}"):
                await ada.request("POST", path, data=endless())
        with refused("413"):
            await ada.request("POST", "rooms", data=bytes(rooms.MAX_ROOM_BYTES + 1))
        for body in (b"", b"[" * 3000, b"\xff", b'{"room": {"size": [1, NaN]}}'):
            with refused("400"):
                await ada.request("POST", "rooms", data=body)
        with refused("429"):
            for _ in range(100):
                await ada.post("works/1/stop")
        await bo.post("rooms", room=ROOM)
        assert not list((tmp_path / "students" / "1").iterdir())


def test_a_folder_is_served_once_and_never_if_it_holds_something_else(tmp_path):
    held = roster.Roster(tmp_path / "class")
    with pytest.raises(InputError, match="another goodbot"):
        roster.Roster(held.folder)
    with pytest.raises(InputError, match="not empty and holds no class"):
        roster.Roster(tmp_path)


def test_a_damaged_class_file_is_read_or_refused(tmp_path):
    held = roster.Roster(tmp_path)
    held.add("Ada")
    held.close()
    file = tmp_path / "class.json"
    only_clean_errors(
        file, mangled(file.read_bytes(), 0, 100), lambda _: SchoolClass(tmp_path).roster.close()
    )


def test_any_name_makes_a_folder_that_stays_inside_the_archive():
    dice = random.Random(0)
    for _ in range(200):
        name = folder_name(3, "".join(dice.choices('./\\:*?"<>| \0aé字', k=12)))
        assert name.startswith("03") and name.replace("-", "").isalnum()


@asynchronous
async def test_a_name_is_spelled_as_it_was_typed_and_one_that_looks_the_same_is_taken(tmp_path):
    persian, astronaut = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627", "\U0001f469\u200d\U0001f680"
    async with served(tmp_path) as at:
        for name in (persian, astronaut, "O\u2019Brien", "\u2764\ufe0f", "Mia"):
            assert (await (await at.join(name)).get("state"))["student"] == name
        for name in (persian.replace("\u200c", ""), "o'brien", "\u2764", "M\u200dia", "\uff2dia"):
            with refused("taken"):
                await at.join(name)
        for blank in ("  ", "\u3164", "\u2800\u200d", "\ufe0f"):
            with refused("400 Type a name of 1 to 24 letters"):
                await at.join(blank)


def test_a_folder_keeps_the_vowels_of_a_name_and_nothing_invisible():
    assert folder_name(7, "प्रिया & น้ำ") == "07-प्रिया-น้ำ"
    assert folder_name(8, "\u2764\ufe0f") == "08"
