"""A class's folder, and its `class.json`: who has joined, and the secrets in their links."""

import hashlib
import secrets
from pathlib import Path
from typing import Any

import filelock
from pydantic import Field

from goodbot.errors import InputError
from goodbot.files import read_json, write_json
from goodbot.model import Model
from goodbot.web.address import Token, new_token
from goodbot.web.school.names import MAX_NAME_LENGTH, plain, tidy

FILE_NAME = "class.json"
LOCK = ".lock"
KITS = "kits"
"""The subfolder in which a teacher can put kits of their own."""
MAX_STUDENTS = 60
CODE_LETTERS = "ACDEFGHJKLMNPQRTUVWXY34679"
"""None of these is mistaken for another on a projector."""
CODE_LENGTH = 6
TEACHER = 0
"""The number of the teacher's own workspace. Students count from 1."""
TEACHER_NAME = "Teacher"
"""The name under which the teacher's brains go into contests, so no student may take it."""


def _new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


class Student(Model):
    """One who has joined: a student, or a pair."""

    number: int = Field(ge=0)
    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    token: Token = Field(default_factory=new_token)


class Record(Model):
    """The content of `class.json`."""

    format: int = 1
    port: int = Field(0, ge=0, le=65535)
    """Where it was last served."""
    teacher_token: Token = Field(default_factory=new_token)
    invitation: Token = Field(default_factory=new_token)
    """The secret in the link and the QR code that students join by."""
    code: str = Field(default_factory=_new_code, pattern=r"^[A-Z0-9]{6}$")
    """The same, short enough to type."""
    is_open: bool = True
    """Whether more students may join."""
    is_held: bool = False
    """Whether the teacher has paused everyone."""
    students: list[Student] = []
    joined: int = 0
    """How many ever have, so that no number is used twice."""
    handed_out: list[str] = []
    """The rooms that the teacher has given to everyone, the latest first."""
    hand_outs: int = 0
    """How often one was given, so that open pages also notice one that is given again."""

    @property
    def id(self) -> str:
        """Tells this class from another at the same address. It is no secret."""
        return hashlib.sha256(self.invitation.encode()).hexdigest()[:12]


class Roster:
    """A class's folder, which this process holds until `close`. Each change is on disk at once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / FILE_NAME
        self._lock = filelock.FileLock(folder / LOCK, blocking=False, thread_local=False)
        try:
            # It holds every link, so no other user of this computer may read it.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            is_new = not self._file.exists()
            if is_new and any(entry.name != KITS for entry in folder.glob("[!.]*")):
                raise InputError(
                    f"{folder}: this folder is not empty and holds no class; name a new folder,"
                    " or one that `goodbot serve` made"
                )
            if is_new:
                folder.chmod(0o700)
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(f"{folder}: another goodbot is serving this class") from None
        except OSError as error:
            raise InputError(f"{folder}: cannot keep a class here: {error.strerror}") from None
        self.record = Record() if is_new else Record.parse(read_json(self._file), self._file)

    def change(self, **fields: Any) -> None:
        """Change the record."""
        record = self.record.model_copy(update=fields)
        write_json(self._file, record.model_dump())
        self.record = record

    def add(self, typed: str) -> Student:
        """Let a student in, under the name that they typed."""
        record, name = self.record, tidy(typed)
        if not record.is_open:
            raise InputError("Your teacher has closed the class. Ask to be let in.")
        if len(record.students) >= MAX_STUDENTS:
            raise InputError(f"The class is full: it has {MAX_STUDENTS} workspaces.")
        taken = [TEACHER_NAME, *(student.name for student in record.students)]
        if plain(name) in map(plain, taken):
            raise InputError(
                "That name is taken. Add a letter to it, or, if it is you, ask your teacher for"
                " your link."
            )
        student = Student(number=record.joined + 1, name=name)
        self.change(students=[*record.students, student], joined=student.number)
        return student

    def remove(self, number: int) -> None:
        """Make a student's link stop working. Their files stay."""
        self.change(students=[each for each in self.record.students if each.number != number])

    def folder_of(self, number: int) -> Path:
        """Where a workspace is kept. No name that a student types is part of a path."""
        return self.folder / ("teacher" if number == TEACHER else f"students/{number}")

    def close(self) -> None:
        """Let go of the folder."""
        self._lock.release()
