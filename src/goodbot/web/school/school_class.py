"""A class while it is served: its roster, a desk for each person, and what they share."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from goodbot.errors import InputError
from goodbot.learners.rehearsal.repertoire import store_repertoires_in
from goodbot.sim.episodes import thread_count
from goodbot.web.guards import is_same
from goodbot.web.school.desk import Commons, Desk
from goodbot.web.school.queue import FairQueue
from goodbot.web.school.roster import TEACHER, TEACHER_NAME, Roster, Student
from goodbot.web.school.shelves import Shelf
from goodbot.web.school.workers import Worker
from goodbot.web.school.workspace import Workspace

MOST_WORKERS = 4
"""Each takes about 300 MB."""


class SchoolClass:
    """The class that is kept in a folder. It holds the folder until `close`."""

    def __init__(self, folder: Path) -> None:
        self.roster = roster = Roster(folder)
        self._prepared = folder.resolve() / ".prepared"
        self._workers = [
            Worker(self._prepared) for _ in range(min(thread_count(None), MOST_WORKERS))
        ]
        self.queue = FairQueue(self._workers)
        # Few threads, because each takes turns with the server's own at running Python.
        self._commons = Commons(self.queue, ThreadPoolExecutor(2), ThreadPoolExecutor(1))
        self._teachers = Workspace(roster.folder_of(TEACHER))
        self.teacher = self._desk_for(Student(number=TEACHER, name=TEACHER_NAME))
        self.desks = {each.number: self._desk_for(each) for each in roster.record.students}
        """The students' desks, by number."""

    def _desk_for(self, student: Student) -> Desk:
        number, is_teacher = student.number, student.number == TEACHER
        workspace = self._teachers if is_teacher else Workspace(self.roster.folder_of(number))
        shelf = Shelf(number, workspace, self._teachers, self.roster)
        desk = Desk(student, workspace, shelf, self._commons)
        desk.hold(self.roster.record.is_held and not is_teacher)
        return desk

    def begin(self, port: int) -> None:
        """Note where the class is served, and carry on with its trainings."""
        self.roster.change(port=port)
        self._prepared.mkdir(exist_ok=True)
        store_repertoires_in(self._prepared)
        for desk in (self.teacher, *self.desks.values()):
            desk.resume_training()

    def join(self, name: str) -> Student:
        """Give a new student a workspace."""
        student = self.roster.add(name)
        self.desks[student.number] = self._desk_for(student)
        return student

    def desk_with(self, token: str) -> Desk | None:
        """The desk that a student's link opens."""
        return next((d for d in self.desks.values() if is_same(token, d.student.token)), None)

    def desk(self, number: int) -> Desk:
        """A student's desk."""
        if number not in self.desks:
            raise InputError("That student is not in the class.")
        return self.desks[number]

    async def remove(self, number: int) -> None:
        """Take a student out of the class. Their files stay in its folder."""
        desk = self.desk(number)
        self.roster.remove(number)
        del self.desks[number]
        await desk.close("Your teacher has taken this workspace out of the class.")

    def hold(self, held: bool) -> None:
        """Pause every student's robot, or let them all carry on."""
        self.roster.change(is_held=held)
        for desk in self.desks.values():
            desk.hold(held)

    def hand_out(self, room_id: str, handed_out: bool) -> None:
        """Put one of the teacher's rooms first on every student's list, or take it back."""
        self.teacher.shelf.find(room_id)
        record = self.roster.record
        others = [key for key in record.handed_out if key != room_id]
        if handed_out:
            self.roster.change(handed_out=[room_id, *others], hand_outs=record.hand_outs + 1)
        else:
            self.roster.change(handed_out=others)

    async def close(self) -> None:
        """Save every lesson, and end the workers."""
        self.queue.close()
        for worker in self._workers:
            worker.close()
        desks = self.teacher, *self.desks.values()
        await asyncio.gather(*(desk.close() for desk in desks))
        for threads in (self._commons.opening, self._commons.practice):
            threads.shutdown(wait=False, cancel_futures=True)
        store_repertoires_in(None)
        self.roster.close()
