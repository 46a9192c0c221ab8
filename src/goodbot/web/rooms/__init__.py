"""Rooms that students draw in the browser, and the ordinary task files that are made from them."""

from goodbot.web.rooms.examples import ready_made
from goodbot.web.rooms.jobs import JOBS, NO_SUCH_ROBOT, PLAYGROUND_ROBOT, find_line, write_task
from goodbot.web.rooms.room import MAX_ROOM_BYTES, Room
from goodbot.web.rooms.uploads import MAX_PHOTO_BYTES, MAX_PHOTOS, photo_path, store_photo

__all__ = [
    "JOBS",
    "MAX_PHOTOS",
    "MAX_PHOTO_BYTES",
    "MAX_ROOM_BYTES",
    "NO_SUCH_ROBOT",
    "PLAYGROUND_ROBOT",
    "Room",
    "find_line",
    "photo_path",
    "ready_made",
    "store_photo",
    "write_task",
]
