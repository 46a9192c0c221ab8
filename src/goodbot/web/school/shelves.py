"""What a person can choose from: robots, and rooms that are handed out, their own or ready-made.

A room's id is "ready-NAME", or its owner's number and its own, as in "7-2".
"""

import re
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from goodbot.errors import InputError
from goodbot.tasks.kits import PRESETS
from goodbot.tasks.loading import built_in
from goodbot.web import rooms
from goodbot.web.school.roster import KITS, TEACHER, Roster
from goodbot.web.school.workspace import Workspace


@cache
def _presets() -> list[str]:
    return [rooms.PLAYGROUND_ROBOT, *sorted(built_in(PRESETS))]


@cache
def _ready_made() -> dict[str, rooms.Room]:
    return {f"ready-{name}": room for name, room in rooms.ready_made().items()}


class Shelf:
    """One person's view of the robots and rooms. No id or name reaches another student's."""

    def __init__(self, owner: int, own: Workspace, teachers: Workspace, roster: Roster) -> None:
        self._owner, self._own, self._teachers, self._roster = owner, own, teachers, roster

    def robots(self) -> dict[str, str | Path]:
        """Each robot by its name: the file of one of the teacher's kits, or a preset."""
        files = sorted((self._roster.folder / KITS).glob("[!.]*.toml"))
        kits = {file.stem: file.resolve() for file in files}
        return {name: kits.get(name, name) for name in (*kits, *_presets())}

    def robot(self, name: str) -> str | Path:
        """One of `robots`."""
        if not (robot := self.robots().get(name)):
            raise InputError(rooms.NO_SUCH_ROBOT)
        return robot

    def describe(self) -> dict[str, Any]:
        """All that there is to choose from, and the class in which its ids hold, as JSON data."""
        record = self._roster.record
        return {
            "robots": list(self.robots()),
            "rooms": self.listing(),
            "hand_outs": record.hand_outs,
            "class_id": record.id,
        }

    def listing(self) -> list[dict[str, Any]]:
        """Each room's id, name and origin, in the order to show."""
        known: dict[str, dict[str, Any]] = {}
        for owner, workspace in {TEACHER: self._teachers, self._owner: self._own}.items():
            for saved in reversed(workspace.contents.rooms):
                known[f"{owner}-{saved.number}"] = saved.model_dump() | {
                    "own": owner == self._owner
                }
        known |= {key: {"name": room.name} for key, room in _ready_made().items()}
        handed_out = [key for key in self._roster.record.handed_out if key in known]
        others = [key for key in known if key in _ready_made() or known[key]["own"]]
        return [
            {**known[key], "id": key, "handed_out": key in handed_out}
            for key in dict.fromkeys([*handed_out, *others])
        ]

    def find(self, key: str) -> tuple[rooms.Room, Path]:
        """A room, and the folder of its photo."""
        if key in _ready_made():
            return _ready_made()[key], self._own.photos
        for listed in self.listing():
            if listed["id"] == key:
                workspace = self._own if listed["own"] else self._teachers
                return workspace.room(listed["number"]), workspace.photos
        raise InputError("This room is no longer there. Choose another.")

    def photos_with(self, name: str) -> Path:
        """The folder in which to look for a photo."""
        is_handed_out = any(
            room.get("photo") == name and not room["own"] for room in self.listing()
        )
        return self._teachers.photos if is_handed_out else self._own.photos

    def save(self, room: rooms.Room, key: str | None) -> str:
        """Keep a room in place of one's own of that id, or else as a new one. Returns its id."""
        if room.photo:
            photo = rooms.photo_path(room.photo.name, self.photos_with(room.photo.name))
            if photo.parent != self._own.photos:
                self._own.photos.mkdir(parents=True, exist_ok=True)
                shutil.copy(photo, self._own.photos)
        return f"{self._owner}-{self._own.save_room(room, self._own_number(key or ''))}"

    def remove(self, key: str) -> None:
        """Delete one of one's own rooms."""
        if not (number := self._own_number(key)):
            raise InputError("Only your own rooms can be deleted.")
        self._own.remove_room(number)

    def _own_number(self, key: str) -> int | None:
        found = re.fullmatch(rf"{self._owner}-([0-9]{{1,9}})", key)
        return int(found[1]) if found else None
