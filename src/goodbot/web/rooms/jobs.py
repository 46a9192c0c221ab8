"""The task file for a room, a robot and a job: a built-in task, moved into that room.

Whatever cannot work is refused, in words for a student, before anything is written.
"""

from pathlib import Path
from typing import Any

from goodbot.errors import InputError
from goodbot.files import replacing, write_text
from goodbot.tasks.copying import Draft
from goodbot.tasks.kits import PRESETS
from goodbot.tasks.loading import built_in
from goodbot.tasks.moving import LINE_MARGIN, table
from goodbot.tasks.toml import read_toml
from goodbot.web.rooms.checks import require_a_start, require_clear_line, require_sensor, saying
from goodbot.web.rooms.room import Room, moved

JOBS = {
    "teach": "Teach it yourself",
    "line": "Follow the line",
    "avoid": "Avoid the walls",
    "sumo": "Sumo, in the ring",
}
PLAYGROUND_ROBOT = "playground"
"""The robot of the built-in task of this name. It has every kind of sensor, and no real twin."""
NO_SUCH_ROBOT = "The class no longer has this robot. Choose one of the robots in the list."
"""A teacher can take away a kit that brains were made for."""
RANGEFINDERS = ("range", "lidar")
FLOOR_SENSORS = ("floor", "color")
BOUT_SECONDS = 10
SUMO_GENERATIONS = 100
"""A whole class trains on one computer, and a kit with one sonar has little more to learn."""
BUMP = -20
"""With less, a robot with one sonar scrapes along corners; with much more, it circles."""


def write_task(room: Room, *, robot: str | Path, job: str, folder: Path, photos: Path) -> Path:
    """Write `folder/task.toml`, with a copy of the room's photo beside it.

    `robot` is a preset, `PLAYGROUND_ROBOT`, or as a Path a kit's file, which is copied too. Text
    from a page is never taken for a path. `photos` is the folder of `store_photo`.
    Sumo is played in its own ring whatever the room, so that any two brains of a class can meet.
    """
    if job not in JOBS:
        raise InputError("Choose one of the jobs in the list.")
    kits = [robot.resolve()] if isinstance(robot, Path) else []
    if not kits and robot not in (PLAYGROUND_ROBOT, *built_in(PRESETS)):
        raise InputError(NO_SUCH_ROBOT)
    name, robot = f"{Path(robot).stem}-{job}", str(kits[0] if kits else robot)
    try:
        draft = _draft(room, robot, job, photos)
    except InputError as error:
        # Students read this, and have no business with the folders of the teacher's computer.
        raise InputError(str(error).replace(robot, Path(robot).name)) from None
    folder.mkdir(parents=True, exist_ok=True)
    copies = {photo: photo.name for photo in map(Path, draft.task.files)}
    copies |= dict.fromkeys(kits, "kit.toml")
    for original, copy in copies.items():
        with replacing(folder / copy) as file:
            file.write(original.read_bytes())
    write_text(folder / "task.toml", draft.text(copies.__getitem__, name))
    return folder / "task.toml"


def find_line(room: Room, photos: Path) -> dict[str, Any]:
    """The line that a robot would be trained to follow, in the room's meters, as JSON data."""
    draft = Draft("line", "line")
    _move_to_line(draft, room, photos)
    layout = draft.task.layouts[0]
    assert layout.course
    return {
        "points": (layout.course.points[::2] - LINE_MARGIN).round(3).tolist(),
        "closed": layout.course.closed,
        "length": round(layout.course.length, 2),
        "width": round(layout.course.width, 3),
        "color": layout.arena.line,
    }


def _draft(room: Room, robot: str, job: str, photos: Path) -> Draft:
    if job == "sumo":
        return _sumo(robot)
    draft = {"teach": _teach, "line": _line, "avoid": _avoid}[job](room, robot, photos)
    require_a_start(draft.task)
    draft.document["description"] = f"{JOBS[job]}: {room.name}"
    return draft


def _teach(room: Room, robot: str, photos: Path) -> Draft:
    draft, margin = _with_robot("playground", robot), _margin(room)
    arena = room.arena(photos, margin)
    if room.start:
        x, y = moved(room.start.at, margin)
        arena["start"] = {"x": x, "y": y, "heading": room.start.heading}
    draft.change_room(arena)
    draft.add_objects(room.objects(margin))
    return draft


def _line(room: Room, robot: str, photos: Path) -> Draft:
    # The line task itself would refuse such a robot, but not in a student's words.
    machine = _with_robot("playground", robot).task.robot
    require_sensor(machine, FLOOR_SENSORS, "floor sensor, so it cannot see a line")
    draft = _with_robot("line", robot)
    _move_to_line(draft, room, photos)
    require_clear_line(draft.task)
    draft.add_objects(room.objects(LINE_MARGIN))
    return draft


def _avoid(room: Room, robot: str, photos: Path) -> Draft:
    draft, margin = _with_robot("avoid", robot), _margin(room)
    machine, document = draft.task.robot, draft.document
    require_sensor(machine, RANGEFINDERS, "distance sensor, so it cannot see a wall coming")
    draft.keep_durations()
    arena = room.arena(photos, margin)
    if room.start:
        # From one pose it would learn one route by heart.
        arena["start"] = {"connected_to": moved(room.start.at, margin)}
    draft.change_room(arena)
    draft.add_objects(room.objects(margin))
    # The built-in figures suit a robot that sees all around its front.
    table(document, "rules", "bump")["reward"] = BUMP
    table(document, "brain")["inputs"] = [
        name for name, sensor in machine.sensors.items() if sensor.kind in (*RANGEFINDERS, "bumper")
    ]
    table(document, "episode")["starts"] = 16
    return draft


def _sumo(robot: str) -> Draft:
    draft = _with_robot("sumo", robot)
    machine = draft.task.robot
    require_sensor(machine, FLOOR_SENSORS, "floor sensor, so it cannot see the edge of the ring")
    table(draft.document, "episode")["steps"] = round(BOUT_SECONDS / machine.step_time)
    table(draft.document, "learners", "ppo")["generations"] = SUMO_GENERATIONS
    return draft


def _with_robot(source: str, robot: str) -> Draft:
    draft = Draft(source, source)
    if robot != PLAYGROUND_ROBOT:
        draft.change_robot({"preset": robot})
    elif source != PLAYGROUND_ROBOT:
        draft.change_robot(table(read_toml(built_in()[PLAYGROUND_ROBOT]), "robot"))
    return draft


def _margin(room: Room) -> float:
    """The edge of a photo's mat is no wall."""
    return LINE_MARGIN if room.photo else 0


def _move_to_line(draft: Draft, room: Room, photos: Path) -> None:
    if not (room.tape or room.photo):
        raise InputError(
            "This room has no line to follow. Draw one with the tape, or add a photo of a track."
        )
    arena = room.arena(photos, LINE_MARGIN)
    if room.photo:
        with saying(
            "No line was found in the photo. Check its corners and the room's size, or take it"
            " again in even light."
        ):
            draft.change_room_to_line(arena)
    else:
        with saying("The tape is too short or too tangled to follow. Draw at least 30 cm."):
            draft.change_room({**arena, "line": "black"})
