"""The whole way that a user goes, from a picture of a course to a robot with mass."""

from helpers import run_goodbot
from mass.laps import Lap
from mass.robots import BUILDS, PIXEL, Exported, Robot

import goodbot

ROBOTS = {name: (name, {}) for name in BUILDS} | {"fast-3pi": ("3pi", {"robot.drive.speed": 0.9})}
"""A preset, and the changes to it."""


def line_task(robot, course, folder):
    preset, changes = ROBOTS[robot]
    course.picture.save(folder / "course.png")
    width = f"{course.picture.width * PIXEL:g} m"
    options = ["--from", "line", "--robot", preset, "--picture", "course.png", "--width", width]
    run_goodbot("new", "follower", *options, cwd=folder)
    return goodbot.load_task(folder / "follower.toml", changes=changes)


def exported(task, brain, folder):
    goodbot.export(task, brain, "c", folder)
    return Exported(folder)


def trained_controller(task, seed, folder):
    return exported(task, goodbot.train(task, seed=seed, threads=1).brain, folder)


def laps_for(task, robot, course, count):
    """Laps from different starts, each by its own robot."""
    build = BUILDS[ROBOTS[robot][0]]
    robots = [Robot(task, build, seed, course.floor, only="floor") for seed in range(count)]
    return [Lap(course, each, start) for start, each in enumerate(robots)]


def lap_times(task, robot, course, controller, count):
    """Seconds for each of `count` laps. One that is not finished is infinite."""
    return [lap.time(controller) for lap in laps_for(task, robot, course, count)]
