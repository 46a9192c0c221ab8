"""What one person has going on: the lesson or test that is open, and a training."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from goodbot.brains import Brain, blank_brain, load_brain
from goodbot.errors import InputError
from goodbot.files import read_json
from goodbot.lessons.folder import kept_name
from goodbot.lessons.lesson import Lesson
from goodbot.lessons.playing import Player
from goodbot.model import Model
from goodbot.runs.folder import SUMMARY_NAME
from goodbot.tasks import load_task
from goodbot.web.bouts import playroom
from goodbot.web.channel import Channel
from goodbot.web.classroom import Classroom
from goodbot.web.limits import TimeShare
from goodbot.web.school import turns
from goodbot.web.school.queue import FairQueue
from goodbot.web.school.roster import Student
from goodbot.web.school.shelves import Shelf
from goodbot.web.school.turns import Progress
from goodbot.web.school.workspace import SUMO, TEACH, Work, Workspace
from goodbot.web.sockets import start

FRAME = 1 / 20
"""Seconds between two updates of a page. The page glides between them."""
TIME_SHARE = 0.1
"""The share of a core that one person's robot and commands may take; and again, their opening."""
LONGEST_LESSON = 3600.0
"""Seconds. A lesson keeps every step in memory."""
MAX_KEEPS = 100


class View(Model):
    """What the lesson page is to show. It is the query of that page's address."""

    work: int
    """A lesson to teach, or a training to watch."""
    test: int | None = Field(None, ge=0)
    """Test a brain instead: that of this Keep, or with 0 the work's result."""
    room: str | None = None
    """The room to test it in, if not its own."""


class Commons(NamedTuple):
    """What the desks of a class share."""

    queue: FairQueue
    opening: Executor
    """Threads that read lessons back in."""
    practice: Executor
    """The thread for the learners' background work."""


def _watching(latest: Callable[[], Brain | None]) -> type[Player]:
    """A player of the best brain of a training that is still going on."""

    class Watcher(Player):
        period = 10
        _shown: Brain | None = None

        def tick(self, result: Any) -> Brain | None:  # type: ignore[override]
            # Putting a brain in clears its memory, so each goes in only once.
            before, self._shown = self._shown, self.best()
            return None if before is self._shown else self._shown

        def best(self) -> Brain:
            return latest() or super().best()

    return Watcher


class Desk:
    """A workspace in use. One lesson or test is open at a time, and one training goes on."""

    def __init__(
        self, student: Student, workspace: Workspace, shelf: Shelf, commons: Commons
    ) -> None:
        self.student, self.workspace, self.shelf = student, workspace, shelf
        self.view: View | None = None
        self.channel: Channel | None = None
        self.training: int | None = None
        """The number of the work that is being trained."""
        self.is_beginning = False
        """Whether a new work is being prepared."""
        self._commons, self._held = commons, False
        self._changing = asyncio.Lock()
        self._clock: asyncio.Task[None] | None = None
        self._trainer: asyncio.Task[None] | None = None
        self._time_share = TimeShare(TIME_SHARE, burst=2)
        self._opening_share = TimeShare(TIME_SHARE, burst=20)
        self._progress: dict[int, Progress] = {}
        self._latest: dict[int, Brain] = {}
        self._problems: dict[int, str] = {}
        self._lessons: dict[int, dict[str, Any]] = {}

    async def take_turn(self, function: Any, *arguments: Any) -> Any:
        """Call a function in a worker, when it is this person's turn."""
        return await self._commons.queue.run(self.student.number, function, *arguments)

    async def _insist_on_turn(self, function: Any, *arguments: Any) -> Any:
        """For what goes on unasked, where nobody is there to try again."""
        return await self._commons.queue.run_anyway(self.student.number, function, *arguments)

    @property
    def place(self) -> int | None:
        """This person's place in the queue, 0 during their turn, or None."""
        return self._commons.queue.places().get(self.student.number)

    # Works

    async def begin(self, job: str, robot: str, room_id: str) -> Work:
        """Make a new lesson, or start a new training."""
        if self.is_beginning:
            raise InputError("Wait until the last one is ready.")
        self.workspace.check_room_for_work()
        kit, (room, photos) = self.shelf.robot(robot), self.shelf.find(room_id)
        room_name = "The ring" if job == SUMO else room.name
        number = self.workspace.new_number()
        folder, seed = self.workspace.folder_of(number), 1000 * self.student.number + number
        self.is_beginning = True
        try:
            await self.take_turn(turns.begin, room, photos, kit, job, seed, folder)
        finally:
            self.is_beginning = False
        self.workspace.put_work(
            work := Work(number=number, job=job, robot=robot, room_name=room_name)
        )
        if job != TEACH:
            self.train(number)
        return work

    async def delete(self, number: int) -> None:
        """Delete a work, with its brains."""
        self.workspace.work(number)
        if self.training == number:
            self.stop_training()
        async with self._changing:
            if self.view and self.view.work == number:
                await self._close("This was deleted.")
            self.workspace.remove_work(number)
        self._latest.pop(number, None)
        start(self._delete_folder(number))

    async def _delete_folder(self, number: int) -> None:
        with suppress(InputError):
            await self._insist_on_turn(turns.delete, self.workspace.folder_of(number))

    def describe(self, work: Work) -> dict[str, Any]:
        """A work and how far it has come, as JSON data."""
        about = work.model_dump()
        if work.job == TEACH:
            return about | self._describe_lesson(work.number)
        return about | {
            **self.progress(work.number).model_dump(exclude={"format"}),
            "is_training": self.training == work.number,
            "problem": self._problems.get(work.number),
        }

    def _describe_lesson(self, number: int) -> dict[str, Any]:
        if self.channel and self.view == View(work=number):
            # Its folder may be half a minute behind.
            lesson = self.channel.classroom.lesson
            known = [trick for trick in lesson.trick_set.tricks if trick.is_known]
            return _learned(len(lesson.kept), [t.name or t.believed_of_result.words for t in known])
        if number not in self._lessons:
            folder, words = self.workspace.folder_of(number), []
            with suppress(InputError, KeyError):
                tricks = read_json(folder / SUMMARY_NAME)["tricks"]
                words = [t["name"] or t["words"] for t in tricks if t["brain"] != "untaught"]
            self._lessons[number] = _learned(len(list(folder.glob("kept-*.json"))), words)
        return self._lessons[number]

    # Training

    def progress(self, number: int) -> Progress:
        """How far a training has come."""
        if number not in self._progress:
            self._progress[number] = Progress()
            with suppress(InputError):
                self._progress[number] = Progress.read(self.workspace.folder_of(number))
        return self._progress[number]

    def train(self, number: int) -> None:
        """Carry on with a training, in place of any other."""
        work = self.workspace.work(number)
        if work.job == TEACH or self.progress(number).result or self.training == number:
            return
        self.stop_training()
        for failed in self.workspace.contents.works:
            if failed.number in self._problems:
                # Or else a restart would try it again, in the place of this one.
                self.workspace.put_work(failed.model_copy(update={"is_stopped": True}))
        self.workspace.put_work(work.model_copy(update={"is_stopped": False}))
        self._problems.pop(number, None)
        self.training, self._trainer = number, start(self._train(number))

    def resume_training(self) -> None:
        """Carry on with what was being trained when the server last ended."""
        for work in self.workspace.contents.works:
            if not work.is_stopped:
                self.train(work.number)

    def stop_training(self) -> None:
        """Stop the training. Its best brain so far stays, and it can be carried on."""
        if self._trainer and self.training:
            self._trainer.cancel()
            work = self.workspace.work(self.training)
            self.workspace.put_work(work.model_copy(update={"is_stopped": True}))
        self.training = self._trainer = None

    async def _train(self, number: int) -> None:
        try:
            while not self.progress(number).result:
                folder = self.workspace.folder_of(number)
                turn = self._insist_on_turn(turns.train, folder)
                self._progress[number], self._latest[number] = await turn
        except InputError as error:
            self._problems[number] = str(error)
        except Exception:
            logging.exception("The training in %s failed", self.workspace.folder_of(number))
            self._problems[number] = "The training went wrong. The teacher's terminal says how."
        self.training = self._trainer = None

    # What is open

    async def open(self, view: View) -> Channel:
        """Open a lesson or a test, in place of whatever else was."""
        async with self._changing:
            if self.channel and self.view == view and not self._needs_reopening(self.channel):
                return self.channel
            work = self.workspace.work(view.work)
            await self._close(
                "You have opened something else, in another tab or on another device."
            )
            task = self.workspace.folder_of(work.number)
            if view.room:
                room, photos = self.shelf.find(view.room)
                kit, test = self.shelf.robot(work.robot), self.workspace.folder / ".test"
                task = await self.take_turn(turns.write_task, room, photos, kit, work.job, test)

            def read() -> Classroom:
                with self._opening_share.counting():
                    return self._read(work, view, task)

            await self._opening_share.rest()
            classroom = await asyncio.wrap_future(self._commons.opening.submit(read))
            classroom.frame, classroom.time_share = FRAME, self._time_share
            classroom.longest, classroom.most_keeps = LONGEST_LESSON, MAX_KEEPS
            classroom.hold(self._held)
            self.view, self.channel = view, Channel(classroom)
            self._clock = start(classroom.keep_time())
            return self.channel

    def _needs_reopening(self, channel: Channel) -> bool:
        """A test that has run out of time can begin anew. A lesson would only be there again."""
        classroom = channel.classroom
        has_failed = bool(self._clock and self._clock.done())
        return has_failed or (classroom.mode == "play" and classroom.is_spent)

    def _read(self, work: Work, view: View, task_file: Path) -> Classroom:
        folder = self.workspace.folder_of(work.number)
        if work.job == TEACH and view == View(work=work.number):
            lesson = Lesson.resume(folder)
            lesson.executor = self._commons.practice
            return Classroom(lesson)
        task = load_task(task_file)
        file = folder / (kept_name(view.test) if view.test else "brain.json")
        if view.test and not file.exists():
            raise InputError("That Keep has been taken back.")
        # Before its first turn, a training has no brain of its own.
        brain = load_brain(file) if file.exists() else blank_brain(task)
        is_watched = view == View(work=work.number)
        learner = _watching(lambda: self._latest.get(work.number)) if is_watched else Player
        lesson = Lesson(task, learner, work.number, start=brain)
        return playroom(lesson, "" if work.job == TEACH else None)

    async def save_lesson(self) -> None:
        """Bring the folder of the open lesson up to date, if there is one."""
        if channel := self.channel:
            async with channel.classroom.lock:
                if channel.classroom.lesson.folder:
                    await asyncio.to_thread(channel.classroom.lesson.save)

    def hold(self, held: bool) -> None:
        """Pause for the teacher, or carry on."""
        self._held = held
        if self.channel:
            self.channel.classroom.hold(held)

    async def close(self, why: str | None = None) -> None:
        """Put everything away. Given a reason, open pages show that and do not come back."""
        if self._trainer:
            self._trainer.cancel()
        async with self._changing:
            await self._close(why)

    async def _close(self, why: str | None) -> None:
        channel, view, clock = self.channel, self.view, self._clock
        if not (channel and view and clock):
            return
        self.channel = self.view = self._clock = None
        channel.classroom.hold(True)
        await channel.close(why)
        async with channel.classroom.lock:
            clock.cancel()
            await asyncio.to_thread(channel.classroom.lesson.close, report=False)
        self._lessons.pop(view.work, None)


def _learned(keeps: int, tricks: list[str | None]) -> dict[str, Any]:
    """What a workspace says of a lesson. Each trick is its name, or else the learner's words."""
    return {"kept": keeps, "tricks": list(filter(None, tricks))}
