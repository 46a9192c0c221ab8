"""What happens at a desk when two things come at once. Its worker is one that the test lets run."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
from class_rig import Person, asynchronous, new_client, until
from PIL import Image

from goodbot import InputError, blank_brain, load_task
from goodbot.web.rooms import MAX_PHOTOS
from goodbot.web.school import queue, school_class, turns
from goodbot.web.school.archive import list_work
from goodbot.web.school.desk import View
from goodbot.web.school.server import ClassServer


class Gated:
    """A worker in this process. A turn of training only makes up a brain."""

    def __init__(self):
        self.free, self.brains = asyncio.Event(), []
        self.free.set()

    async def run(self, function, *arguments):
        await self.free.wait()
        if function is not turns.train:
            return function(*arguments)
        await asyncio.sleep(0.01)
        blank = blank_brain(load_task(*arguments))
        self.brains.append(blank.with_genome(blank.genome + 0.01 * (len(self.brains) + 1)))
        return turns.Progress(), self.brains[-1]

    def close(self):
        pass


@pytest.fixture
def served(tmp_path, monkeypatch):
    @asynccontextmanager
    async def serve(name="Ada"):
        worker = Gated()
        monkeypatch.setattr(school_class, "Worker", lambda _: worker)
        server = ClassServer(tmp_path)
        async with new_client() as client, server.listening():
            ada = await Person.student(client, server.invitation, name)
            yield SimpleNamespace(ada=ada, desk=server.school.desk(1), worker=worker)

    return serve


def soon(condition):
    return asyncio.wait_for(until(condition), 30)


@asynchronous
async def test_a_watched_training_is_still_followed_against_another_opponent(served):
    async with served() as at:
        number = await at.ada.begin("sumo", "maqueen")
        async with at.ada.page(work=number) as page:
            await soon(lambda: at.worker.brains)
            other = page.state["now"]["bouts"]["opponents"][-1]
            await at.ada.post(f"works/{number}/stop")
            classroom = at.desk.channel.classroom
            shown = classroom.lesson.learner.best()
            assert "error" not in await page.ask("opponent", name=other)
            assert classroom.lesson.showing == shown and shown in at.worker.brains
            await at.ada.post(f"works/{number}/train")
            await soon(lambda: classroom.lesson.learner.best() != shown)


@asynchronous
async def test_many_deletions_in_a_busy_class_are_all_done_and_stop_no_training(served):
    async with served() as at:
        *old, last = [
            await at.ada.begin("line", "3pi", "ready-oval") for _ in range(queue.MAX_WAITING + 2)
        ]
        at.worker.free.clear()
        await asyncio.sleep(0.1)
        for number in old:
            await at.ada.post(f"works/{number}/delete")
        at.worker.free.set()
        turns_before = len(at.worker.brains)
        await soon(lambda: len(at.worker.brains) > turns_before + 1 or not at.desk.training)
        assert (await at.ada.work(last))["problem"] is None
        assert not any(at.desk.workspace.folder_of(number).exists() for number in old)


@asynchronous
async def test_of_two_tabs_that_open_at_once_the_first_is_told_that_it_has_ended(served):
    async def visit(part, **view):
        async with at.ada.page(work=number, **view) as page:
            await soon(lambda: part in page.state)
            return page.state.get("ended")

    async with served() as at:
        number = await at.ada.begin("line", "3pi", "ready-oval")
        await at.ada.post(f"works/{number}/stop")
        await soon(lambda: at.desk.place is None)
        at.worker.free.clear()
        first = asyncio.create_task(visit("ended", room="ready-eight"))
        await soon(lambda: at.desk.place == 0)
        second = asyncio.create_task(visit("scene", test=0))
        await asyncio.sleep(0.2)
        at.worker.free.set()
        assert "another tab" in await first and not await second


@pytest.mark.parametrize("has_asked", [True, False])
@asynchronous
async def test_the_server_ends_while_a_room_is_being_prepared(served, has_asked):
    async def serve_and_stop():
        async with served() as at:
            number = await at.ada.begin("line", "3pi", "ready-oval")
            at.desk.stop_training()
            await at.desk.open(View(work=number))
            await soon(lambda: at.desk.place is None)
            at.worker.free.clear()
            opening = asyncio.create_task(at.desk.open(View(work=number, room="ready-eight")))
            await (soon(lambda: at.desk.place == 0) if has_asked else asyncio.sleep(0))
        return opening

    assert (await asyncio.wait_for(serve_and_stop(), 30)).cancelled()


@asynchronous
async def test_a_training_that_failed_does_not_take_anothers_place_after_a_restart(served):
    async with served() as at:
        earlier, later = [await at.ada.begin("line", "3pi", "ready-oval") for _ in range(2)]
        (at.desk.workspace.folder_of(later) / "task.toml").write_text("damaged")
        await soon(lambda: not at.desk.training)
        await at.ada.post(f"works/{earlier}/train")
    async with served("Bob") as at:
        assert at.desk.training == earlier


def test_spare_photos_make_way_for_those_of_rooms(tmp_path):
    def upload(shade):
        Image.new("L", (100, 100), shade).save(tmp_path / "upload.png")
        return turns.store_photo(tmp_path / "upload.png", tmp_path / "photos", in_rooms)

    in_rooms = {None}
    for number in range(turns.SPARE_PHOTOS):
        upload(250 - 5 * number)
    for number in range(MAX_PHOTOS):
        in_rooms.add(upload(10 * number))
    assert {file.name for file in (tmp_path / "photos").iterdir()} == in_rooms - {None}
    with pytest.raises(InputError, match="20 photos"):
        upload(255)


@asynchronous
async def test_the_list_of_work_has_a_student_without_any_and_a_training_without_an_end(served):
    async with served() as at:
        _, [row] = await list_work([at.desk])
        assert (row["student"], row["job"]) == ("Ada", None)
        await at.ada.begin("line", "3pi", "ready-oval")
        _, [row] = await list_work([at.desk])
        assert (row["job"], row["result"]) == ("line", "Its training is at 0%.")


@asynchronous
async def test_a_training_that_was_watched_until_its_clock_ran_out_can_be_watched_again(served):
    async with served() as at:
        number = await at.ada.begin("line", "3pi", "ready-oval")
        async with at.ada.page(work=number) as page:
            await page.start()
            at.desk.channel.classroom.longest = page.clock
            await soon(lambda: page.state["now"]["fault"])
            assert "Open it again" in page.state["now"]["fault"]
        async with at.ada.page(work=number) as page:
            assert not page.state["now"]["fault"]
            await page.start()
