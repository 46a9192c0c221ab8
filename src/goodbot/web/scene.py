"""What a page is told at the start: the room, the robot, and the names of things."""

import io
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from goodbot.sim.stepper import mouse_followers
from goodbot.tasks import Task
from goodbot.tasks.cells import FREE
from goodbot.tasks.layout import Bounds, Layout, outline
from goodbot.tasks.sensors import COLORS, Camera, RangeSensor, Reading
from goodbot.web.classroom import Classroom
from goodbot.web.controls import LAG

TRAIL = 15.0
"""Seconds of the past that a page shows."""
BLACK, WALL = "#232937", "#7d879e"


def is_judged(classroom: Classroom) -> bool:
    """Whether the page shows what the task's rules make of the robot."""
    return classroom.mode == "play" and classroom.taught is None


def describe_scene(classroom: Classroom) -> dict[str, Any]:
    """All that stays the same while the robot runs, as JSON data."""
    lesson, mode = classroom.lesson, classroom.mode
    task, header = lesson.task, lesson.header
    notes = [f"simulated trainer: {header.trainer}"] if header.trainer else []
    if mode != "play":
        notes.append(f"learner: {header.learner}")
    if lesson.real:
        notes.append("real robot")
    rules = task.rules if is_judged(classroom) else {}
    return {
        "name": task.name,
        "note": " · ".join(notes) or task.description,
        "mode": mode,
        "taught": classroom.taught,
        "replay": {"length": lesson.length, "keeps": lesson.keep_times}
        if mode == "replay"
        else None,
        "arena": None if lesson.real else describe_arena(task.layouts[0], view_of(task)),
        **describe_bodies(task, alone=lesson.real),
        "arena_number": classroom.arena,
        "arena_count": len(task.arenas) if mode == "play" else 1,
        "has_brain": mode != "play" or lesson.start is not None,
        "sensors": {name: _sensor(task, each) for name, each in task.robot.readings.items()},
        "cameras": {
            name: _pixels(task, name, sensor)
            for name, sensor in task.robot.sensors.items()
            if isinstance(sensor, Camera)
        },
        "rules": [{"name": name, **rule.model_dump()} for name, rule in rules.items()],
        "goals": {f"{goal.value:g}": name for name, goal in task.goals.items()},
        "columns": list(lesson.trace),
        "trail": TRAIL,
        "lag": LAG,
    }


def _sensor(task: Task, sensor: Reading) -> dict[str, Any]:
    """One that looks for some bodies is drawn in their `paint`."""
    about = sensor.model_dump() | {"span": sensor.span, "unit": _unit(sensor)}
    if sought := getattr(sensor, "toward", None) or getattr(sensor, "of", None):
        about["paint"] = _paint(task.roster.groups_named(sought, task.roster.groups[0])[0].color)
    return about


def _unit(sensor: Reading) -> str:
    if isinstance(sensor, RangeSensor):
        # With a response curve, it reads whatever its maker's table says.
        return "" if sensor.response else "m"
    return {"encoder": "m/s", "gyro": "°/s"}.get(sensor.kind, "of 1")


def _pixels(task: Task, name: str, camera: Camera) -> dict[str, Any]:
    """A camera, with the names of each pixel's red, green and blue. It may lack some."""
    readings = task.robot.readings
    names = [[f"{name}_{pixel}_{color}" for color in COLORS] for pixel in range(camera.pixels)]
    pixels = [[each if each in readings else None for each in colors] for colors in names]
    return camera.model_dump() | {"pixels": pixels}


def describe_bodies(task: Task, alone: bool = False) -> dict[str, Any]:
    """The robot's `body`, `paint` and `lamp`, and those of the `others`, for page/bodies.js.

    `pose` names the signals of a body's x, y and heading.
    """
    roster, followers = task.roster, mouse_followers(task)
    own, *others = (
        {
            "name": label,
            "pose": pose,
            "body": group.body and group.body.model_dump(),
            "paint": _paint(group.color),
            "lamp": group.lamp and group.lamp.model_dump(),
            "is_robot": group.is_robot,
            "opposes": group.opposes,
            "follows_mouse": label in followers,
        }
        for (label, group), pose in zip(roster.labels.items(), roster.pose_signals(), strict=True)
    )
    # Where its color means nothing, the robot has the page's own.
    is_painted = len(roster.robots) > 1 or "color" in task.robot.model_fields_set
    return {
        "body": own["body"],
        "paint": own["paint"] if is_painted else None,
        "lamp": own["lamp"],
        "others": [] if alone else others,
    }


def _paint(color: str) -> str:
    """A task's color, made a little lighter so that a dark outline shows on it."""
    return "#" + bytes(round(0.6 * part + 102) for part in ImageColor.getrgb(color)[:3]).hex()


def view_of(task: Task) -> Bounds | None:
    """The surroundings of a region that the robot cannot leave, such as a sumo ring."""
    layout = task.layouts[0]
    endings = {rule.when for rule in task.rules.values() if rule.ends}
    for name, region in layout.arena.regions.items():
        if f"not {name}" in endings:
            corners, margin = outline(region), 2.5 * task.robot.body.outer_radius
            left, bottom = np.maximum(corners.min(axis=0) - margin, layout.bounds[:2]).tolist()
            right, top = np.minimum(corners.max(axis=0) + margin, layout.bounds[2:]).tolist()
            return left, bottom, right, top
    return None


def describe_arena(layout: Layout, view: Bounds | None = None) -> dict[str, Any]:
    """What a page draws over the floor's picture, and the part of it that has to be in `view`."""
    return {
        "bounds": layout.bounds,
        "view": view or layout.bounds,
        "walls": layout.segments.round(4).tolist(),
        "obstacles": [corners.round(4).tolist() for corners in layout.solids],
        "lights": [light.model_dump() for light in layout.arena.lights],
        "target": layout.target,
    }


def floor_picture(layout: Layout) -> bytes:
    """A PNG of the arena's bounds, first row at the bottom: its floor, and any walls of pixels."""
    darkest = ImageColor.getrgb(BLACK)
    bands = [
        Image.fromarray(band.brightness).point(np.linspace(black, 255, 256).round().tolist())
        for band, black in zip(layout.colors, darkest, strict=True)
    ]
    picture = Image.merge("RGB", bands)
    if cells := layout.cells:
        floor = layout.floor
        to_meters = [(floor.pixel, 0, floor.left), (0, floor.pixel, floor.bottom), (0, 0, 1)]
        to_cells = (cells.frame @ to_meters).ravel().tolist()
        solid = Image.fromarray((cells.states != FREE) * np.uint8(255))
        mask = solid.transform(picture.size, Image.Transform.AFFINE, to_cells, fillcolor=255)
        picture.paste(WALL, mask=mask)
    file = io.BytesIO()
    picture.save(file, "png", compress_level=1)
    return file.getvalue()
