"""Timed laps of a course by a robot with mass.

A controller has `reset()`, its `state`, a `step` in C, and says whether it `reads_pins` or is given
each floor sensor's brightness.
"""

import math

import numba
import numpy as np
from mass.robots import NOISE, brightness, drive, on_pin, pin_of, point_on, pose_of

LOST = 0.12
"""Meters from the line at which a lap is given up."""
SLOWEST = 4
"""A lap may take this many times as long as it would at top speed."""
NEAR = 40
"""Points of the course, either way, among which the robot is looked for after a step."""


class Lap:
    """A lap from rest, with the same noise for every controller.

    Even starts go one way round, and odd ones back.
    """

    def __init__(self, course, robot, start):
        count, task = len(course.points), robot.task
        first = course.straight_after(int((0.05 + start * 0.382) % 1 * count))
        self.points = course.points[(first + (1 - 2 * (start % 2)) * np.arange(count)) % count]
        self.robot, self.step_time = robot, task.robot.step_time
        steps = math.ceil(SLOWEST * course.length / task.robot.drive.speed / self.step_time)
        self.noise = robot.random.normal(0, NOISE, (steps, len(robot.sensors)))
        self.places = np.array([sensor.at for sensor in robot.sensors.values()], float)
        self.levels = np.array(list(robot.levels.values()))
        self.slots = np.array([list(task.robot.readings).index(name) for name in robot.sensors])
        wires = [task.wiring.sensors[name] for name in robot.sensors] if task.wiring else []
        self.pins = np.reshape([pin_of(wire) for wire in wires], (-1, 3))

    def time(self, controller):
        """Seconds, which are infinite if it does not finish."""
        return float(self.splits(controller)[-1])

    def splits(self, controller, latest=math.inf):
        """The seconds at which it passes each point. It gives up at one that is past `latest`."""
        (x, y), ahead = self.points[0], self.points[4]
        self.robot.place(x, y, math.degrees(math.atan2(ahead[1] - y, ahead[0] - x)))
        controller.reset()
        pins = self.pins if controller.reads_pins else self.pins[:0]
        raw = np.zeros(len(self.robot.task.robot.readings), np.float32)
        steps = _follow(
            self.robot.motion,
            sensors=(self.robot.floor, self.places, self.levels, self.noise, self.slots, pins),
            control=controller.step,
            state=controller.state,
            raw=raw,
            points=self.points,
            latest=np.full(len(self.points), latest) / self.step_time,
        )
        return steps * self.step_time


@numba.njit
def _follow(motion, sensors, control, state, raw, points, latest):
    """The step after which each point was passed, from the second round to the first again."""
    floor, places, levels, noise, slots, pins = sensors
    passed, motors = np.full(len(points), np.inf), np.zeros(2, np.float32)
    at = farthest = 0
    for step in range(len(noise)):
        pose = pose_of(motion.position)
        for index, slot in enumerate(slots):
            point = point_on(pose, places[index, 0], places[index, 1])
            seen = brightness(floor, point, levels[index, 0], levels[index, 1]) + noise[step, index]
            if len(pins):
                seen = on_pin(seen, pins[index, 0], pins[index, 1], pins[index, 2] > 0)
            raw[slot] = seen
        control(state.ctypes.data, raw.ctypes.data, motors.ctypes.data)
        drive(motion, motors[0], motors[1])
        at, miss = _nearest(points, at, motion.position[0], motion.position[1])
        if miss > LOST or step > latest[farthest]:
            break
        passed[farthest : max(at, 0)], farthest = step + 1, max(at, farthest)
        if farthest >= len(points):
            break
    return passed


@numba.njit
def _nearest(points, at, x, y):
    """The nearest of the points around `at`, and the meters to it."""
    nearest, least = at, np.inf
    for index in range(at - NEAR, at + NEAR + 1):
        point = points[index % len(points)]
        square = (point[0] - x) ** 2 + (point[1] - y) ** 2
        if square < least:
            nearest, least = index, square
    return nearest, math.sqrt(least)
