"""What a task may say, but probably does not mean. Most of it is a missing unit."""

from collections.abc import Iterator

from goodbot.errors import near_miss
from goodbot.tasks.arena import MAP_KEYS
from goodbot.tasks.layout import outline
from goodbot.tasks.task import Task

LONGEST_STRIDE = 20
"""Radii of the body in one step, beyond which a speed or a step time looks like a slip."""
LONGEST_DELAY = 5
"""Seconds of a motor's lag or a sensor's period, beyond which milliseconds were probably meant."""
GOLD = 19_300
"""Kilograms in a cubic meter."""


def likely_slips(task: Task) -> Iterator[str]:
    """A warning for each."""
    speed, seconds = task.robot.drive.speed, task.robot.step_time
    if speed * max(seconds, 0.1) > LONGEST_STRIDE * task.robot.body.outer_radius:
        yield (
            f"at {speed:g} m/s and {seconds:g} s a step, the robot covers"
            f' {speed * seconds:g} m blind; if a unit is missing, write "20 cm/s" or "50 ms"'
        )
    # A kit may give its mass for any task, but then it has a lag too.
    if task.robot.mass and len(task.roster) == 1 and not task.robot.drive.lag:
        yield (
            "robot.mass counts only in a push, and there is nothing to push; for a robot that takes"
            " time to speed up, give robot.drive.lag"
        )
    yield from _too_slow(task)
    yield from _too_heavy(task)
    yield from _regions_outside(task)
    yield from _misplaced_colors(task)
    yield from _misspelled_wires(task)


def _too_slow(task: Task) -> Iterator[str]:
    robot = task.robot
    delays = {"drive.lag": robot.drive.lag, "drive.turn_lag": robot.drive.turn_lag}
    for name, sensor in robot.sensors.items():
        delays[f"sensors.{name}.period"] = getattr(sensor, "period", None)
    for key, seconds in delays.items():
        if seconds and seconds > LONGEST_DELAY:
            yield f'robot.{key} is {seconds:g} s; if a unit is missing, write "{seconds:g} ms"'


def _too_heavy(task: Task) -> Iterator[str]:
    for group in task.roster.groups:
        mass, body = group.model.mass, group.body
        # A body has no height, so it is taken to be as tall as it is wide.
        if mass and body and mass > GOLD * body.area * 2 * body.outer_radius:
            yield (
                f"{group.key or 'robot'} weighs {mass:g} kg, which is more than solid gold would;"
                f' if a unit is missing, write "{mass:g} g"'
            )


def _regions_outside(task: Task) -> Iterator[str]:
    for arena in task.arenas:
        if not arena.size or any(getattr(arena, key) for key in (*MAP_KEYS, "generated_maze")):
            continue
        for name, shape in arena.regions.items():
            corners = outline(shape)
            if (corners.min(axis=0) >= arena.size).any() or (corners.max(axis=0) <= 0).any():
                yield (
                    f"nothing can get into the region {name!r}, which is outside the arena of"
                    f" {arena.size[0]:g} by {arena.size[1]:g} m; move it inside the walls"
                )


def _misplaced_colors(task: Task) -> Iterator[str]:
    for group in task.roster.robots:
        # A robot that is given as changes to the task's has that one's color without asking.
        robot, expected = group.as_robot, (group.color, task.robot.color)
        if "color" in robot.model_fields_set and robot.color not in expected:
            yield f"{group.key}.robot.color has no effect; give it as {group.key}.color"


def _misspelled_wires(task: Task) -> Iterator[str]:
    """Spare wiring is allowed, so one with a slip in its name would leave the preset's in force."""
    sensors = task.robot.readings
    for name in task.wiring.sensors if task.wiring else ():
        if name not in sensors and (meant := near_miss(name, sensors)):
            yield f"wiring.sensors.{name} is for no sensor of the robot; did you mean {meant!r}?"
