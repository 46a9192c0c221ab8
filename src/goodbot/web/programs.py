"""The page's Download window: a brain's program for its robot, and the steps to put it on."""

import asyncio
from typing import Any

from aiohttp import web

from goodbot.errors import InputError
from goodbot.hardware.export import Program, build_program, targets_for
from goodbot.web.classroom import Classroom
from goodbot.web.site import attachment


async def describe_program(classroom: Classroom, to: str | None, name: str) -> web.Response:
    """The targets that suit the robot, and for one of them the steps or else the problem."""
    lesson = classroom.lesson
    targets = targets_for(lesson.task)
    about: dict[str, Any] = {
        "targets": [{"name": target.name, "title": target.title} for target in targets],
        "to": to or targets[0].name,
        "kept": len(lesson.kept),
        "left_out": lesson.trick_set.untaught,
    }
    try:
        program = await _build(classroom, to, name)
    except InputError as error:
        return web.json_response(about | {"problem": str(error)})
    file, _ = await asyncio.to_thread(program.download)
    return web.json_response(about | {"file": file, "steps": program.steps})


async def send_program(classroom: Classroom, to: str | None, name: str) -> web.Response:
    """The program, as one file to save."""
    program = await _build(classroom, to, name)
    file, content = await asyncio.to_thread(program.download)
    return web.Response(body=content, headers=attachment(file))


async def _build(classroom: Classroom, to: str | None, name: str) -> Program:
    async with classroom.lock:
        lesson = classroom.lesson
        if classroom.mode == "teach" and not (lesson.taught or lesson.start):
            raise InputError("There is nothing to download yet. Teach it something first.")
        if classroom.mode == "play" and not lesson.start:
            raise InputError("This robot has no brain to download.")
        # As in the lesson's brain.json: each trick as it was last kept, or else at its best.
        brain = lesson.trick_set.result(kept=True)
        if classroom.mode == "play" and not lesson.tricks:
            brain = lesson.learner.best()  # A training that is watched has gone on meanwhile.
    return await asyncio.to_thread(build_program, lesson.task, brain, to, name=name)
