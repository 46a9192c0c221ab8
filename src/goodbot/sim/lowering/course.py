"""The signals of a course: progress along it, distance from it, laps and their time."""

import math

import numpy as np

from goodbot.errors import InputError
from goodbot.sim.program import Program
from goodbot.sim.rows import ZERO
from goodbot.sim.stages import arithmetic
from goodbot.sim.stages import course as stages
from goodbot.tasks import Task

_ON_COURSE = {
    "course_progress": stages.PROGRESS,
    "course_distance": stages.DISTANCE,
    "course_end": stages.END,
}
_OF_LAPS = {"laps": stages.LAPS, "lap_time": stages.LAP_TIME}

MOST_STRIDES = 3
"""A place on the course moves at most this many times as fast as the robot, as inside a bend."""
LONGEST_SLIDE, MOST_SLIDES = 0.02, 64
"""A slide takes a bend for straight, so a place gets one for each so many meters of a step."""


def lower_course(program: Program, task: Task, needed: set[str]) -> None:
    """Add the lines for whichever signals of the course are needed."""
    wanted = sorted(needed & {*_ON_COURSE, *_OF_LAPS})
    if not wanted or not any(arena.has_course for arena in task.arenas):
        return
    robot = task.robot
    state = program.row("course.state", stages.GAINED + 1)
    laps = program.row("course.laps", stages.LAP_STEPS + 1)
    program.rows.update({name: state + row for name, row in _ON_COURSE.items()})
    program.rows.update({name: laps + row for name, row in _OF_LAPS.items()})
    meters = robot.top_speed * robot.step_time + math.sqrt(2) * robot.noise.position
    stride, slides = MOST_STRIDES * meters, min(math.ceil(meters / LONGEST_SLIDE), MOST_SLIDES)
    progress = state + stages.PROGRESS
    for arena, layout in enumerate(task.layouts):
        if (course := layout.course) is None:
            raise InputError(f'{wanted[0]!r} needs a line; add line = "black" to every arena')
        points = np.hstack([course.points, course.directions])
        program.add("sense", stages.find_place, state, points, stride, arena=arena)
        for slide in range(slides):
            if slide:
                so_far = program.row("course.so far")
                program.add("sense", arithmetic.add, so_far, 0, progress, 1, ZERO, 0, arena=arena)
            program.add(
                "sense",
                stages.follow_course,
                state,
                points,
                spacing=course.spacing,
                closed=course.closed,
                stride=stride / slides,
                arena=arena,
            )
            if slide:
                program.add(
                    "sense", arithmetic.add, progress, 0, progress, 1, so_far, 1, arena=arena
                )
        if not needed.isdisjoint(_OF_LAPS):
            program.add(
                "sense",
                stages.count_laps,
                laps,
                gained=state + stages.GAINED,
                length=course.length,
                seconds=robot.step_time,
                arena=arena,
            )
