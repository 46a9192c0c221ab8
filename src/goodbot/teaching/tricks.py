"""Tricks as a simulated trainer sees them: a place to be in, and a way to move there.

A trick is judged from the true pose, and a place counts only when the whole body is in it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from goodbot.tasks import Task
from goodbot.tasks.drives import Motors
from goodbot.teaching.room import Measure, Room, Signals, off_course, uphill

SIGNALS = ("x", "y", "heading", "progress", "turn")
"""All that a trick is judged by."""

SHARP, VAGUE = 0.012, 0.05
"""Meters by which trainers disagree about a painted edge, and about a word such as "near"."""
CORNER = 0.37
"""Meters that a corner reaches along each wall."""
LINE = 0.04
"""The width of a gray line in meters."""


class Place(NamedTuple):
    """A part of the room."""

    distance: Measure
    """Meters still to go; 0 or less when the robot is there."""
    doubt: float
    """Meters that the most lenient trainer gives, and the strictest takes."""
    course: Measure | None = None
    """For a place to drive along, the heading that follows it."""


class Motion(NamedTuple):
    """A way of moving."""

    seen: Callable[[Any, Any, float], Any]
    """Whether it is this motion, from meters and degrees a second, and a strictness near 1."""
    motors: Motors
    """How a trainer shows it with two wheels."""
    approach: float = 0.7
    """The motor setting at which a trainer drives to the place."""


ANY = Motion(lambda speed, turn, strict: np.isfinite(speed), (0, 0))
STILL = Motion(
    lambda v, turn, strict: (abs(v) < 0.036 / strict) & (abs(turn) < 24 / strict), (0, 0)
)
SPIN = Motion(
    lambda v, turn, strict: (abs(v) < 0.065 / strict) & (abs(turn) > 68 * strict), (-0.8, 0.8)
)
FORWARD = Motion(lambda speed, turn, strict: speed > 0.085 * strict, (0.7, 0.7))
BACKWARD = Motion(lambda speed, turn, strict: speed < -0.085 * strict, (-0.7, -0.7))
LOOPING = FORWARD._replace(motors=(0.1, 0.9), approach=1)
"""Forward, shown in circles that fit in a small place, without slowing to turn back into it."""


def _on_black(room: Room) -> Place:
    from_black = room.from_black()
    return Place(lambda pose: from_black(pose) + room.radius, SHARP)


def _on_white(room: Room) -> Place:
    from_black = room.from_black()
    return Place(lambda pose: room.radius - from_black(pose), SHARP)


def _on_disc(room: Room) -> Place:
    from_disc = room.from_disc()
    return Place(lambda pose: from_disc(pose) + room.radius, SHARP)


def _on_mat(room: Room) -> Place:
    from_mat = room.from_mat()
    return Place(lambda pose: from_mat(pose) + room.radius, SHARP)


def _in_middle(room: Room) -> Place:
    from_middle = room.from_middle()
    return Place(lambda pose: from_middle(pose) + room.radius - 0.35, VAGUE)


def _at_lamp(room: Room) -> Place:
    from_lamp = room.from_lamp()
    return Place(lambda pose: from_lamp(pose) + room.radius - 0.35, VAGUE)


def _far_from_lamp(room: Room) -> Place:
    """The dimmest third of the room."""
    from_lamp = room.from_lamp()
    far = float(np.quantile(from_lamp(room.random_poses(np.random.default_rng(0), 4000)), 2 / 3))
    return Place(lambda pose: far - from_lamp(pose) + room.radius, VAGUE)


def _facing_lamp(room: Room) -> Place:
    """Not a part of the room, so 200° to turn counts as a meter to go."""
    x, y = room.lamp()

    def distance(pose: Signals) -> Any:
        direction = np.degrees(np.arctan2(y - pose["y"], x - pose["x"]))
        return (abs(off_course(pose, direction)) - 30) / 200

    return Place(distance, 0.03)


def _in_corner(room: Room) -> Place:
    across, along = room.from_walls()
    return Place(lambda pose: np.maximum(across(pose), along(pose)) + room.radius - CORNER, VAGUE)


def _in_dark_corner(room: Room) -> Place:
    """The corner farthest from the lamp."""
    (left, bottom, right, top), (lamp_x, lamp_y) = room.layout.bounds, room.lamp()
    x = max(left, right, key=lambda side: abs(side - lamp_x))
    y = max(bottom, top, key=lambda side: abs(side - lamp_y))
    reach = CORNER - room.radius
    return Place(lambda pose: np.maximum(abs(pose["x"] - x), abs(pose["y"] - y)) - reach, VAGUE)


def _in_ring(room: Room) -> Place:
    """Inside the gray line, and clear of it."""
    from_track = room.from_track()
    return Place(lambda pose: from_track(pose) + LINE + room.radius, SHARP)


def _near_wall(room: Room) -> Place:
    """With a gap of 4 to 20 cm, so that a robot stuck against a wall has not stopped by it."""
    from_wall = room.from_wall()
    return Place(lambda pose: abs(from_wall(pose) - room.radius - 0.12) - 0.08, 0.03)


def _in_the_open(room: Room) -> Place:
    white, from_wall = _on_white(room).distance, room.from_wall()
    return Place(lambda pose: np.maximum(white(pose), 0.13 + room.radius - from_wall(pose)), SHARP)


def _band(measure: Measure, middle: float, half_width: float, doubt: float) -> Place:
    """Where a measure is near `middle`. Its course keeps the lower side on the right."""

    def course(pose: Signals) -> Any:
        return uphill(measure, pose) - 90 + np.clip((middle - measure(pose)) * 450, -70, 70)

    return Place(lambda pose: abs(measure(pose) - middle) - half_width, doubt, course)


def _around_lamp(room: Room) -> Place:
    return _band(room.from_lamp(), middle=0.38, half_width=0.17, doubt=0.03)


def _around_disc(room: Room) -> Place:
    """On the disc's edge, or just outside it."""
    return _band(room.from_disc(), middle=0.07, half_width=0.13, doubt=0.03)


def _around_box(room: Room) -> Place:
    """With a gap of up to 25 cm."""
    return _band(room.from_box(), middle=room.radius + 0.11, half_width=0.14, doubt=0.03)


def _on_line(room: Room) -> Place:
    """With the line under the body."""
    return _band(room.from_track(), middle=-LINE / 2, half_width=room.radius - 0.005, doubt=SHARP)


def _over_line(room: Room) -> Place:
    """On the line, and not to drive along it."""
    return _on_line(room)._replace(course=None)


def _by_wall(room: Room, side: int = 1) -> Place:
    """Its course keeps the wall on the right (`side` 1) or on the left (-1)."""
    from_wall, half_width = room.from_wall(), 0.16 - room.radius + 0.01
    return _band(lambda pose: side * from_wall(pose), side * 0.16, half_width, doubt=0.03)


class Idea(NamedTuple):
    """A trick before it is put in a room."""

    words: str
    place: Callable[[Room], Place]
    motion: Motion
    sense: tuple[int, ...] = ()
    """Degrees from the place's course that the robot may be heading in. Without: any."""
    meanwhile: Motion | None = None
    """What also pleases the trainer while the robot is elsewhere."""


TRICKS = {
    "stay-on-black": Idea("stay on black", _on_black, ANY),
    "stay-on-white": Idea("stay on white", _on_white, ANY),
    "circle-light": Idea("circle the light", _around_lamp, FORWARD, sense=(0, 180)),
    "spin-on-black": Idea("spin on black and drive on white", _on_black, SPIN, meanwhile=FORWARD),
    "stop-at-light": Idea("go to the light and stop", _at_lamp, STILL),
    "hide": Idea("hide from the light", _far_from_lamp, ANY),
    "follow-line": Idea("follow the line", _on_line, FORWARD),
    "follow-wall": Idea("follow the wall on the right", _by_wall, FORWARD, sense=(0,)),
    "face-light": Idea("stand facing the light", _facing_lamp, STILL),
    "spin-in-corner": Idea("spin in a corner", _in_corner, SPIN),
    "roam": Idea("keep driving, off the black and clear of the walls", _in_the_open, FORWARD),
    "spin-at-light": Idea("go to the light and spin", _at_lamp, SPIN),
    "stop-on-disc": Idea("go to the black disc and stop", _on_disc, STILL),
    "stop-in-corner": Idea("go to a corner and stop", _in_corner, STILL),
    "back-along-wall": Idea("back along the wall", _by_wall, BACKWARD),
    "stay-on-mat": Idea("go to the gray mat and stay on it", _on_mat, ANY),
    "stop-by-wall": Idea("stop by a wall without touching it", _near_wall, STILL),
    "stop-in-middle": Idea("go to the middle of the room and stop", _in_middle, STILL),
    "spin-in-dark": Idea("get away from the light and spin", _far_from_lamp, SPIN),
    "drive-on-black": Idea("keep driving on the black", _on_black, LOOPING),
    "circle-disc": Idea("drive clockwise around the black disc", _around_disc, FORWARD, sense=(0,)),
    "spin-on-mat": Idea("go to the gray mat and spin", _on_mat, SPIN),
    "spin-in-middle": Idea("spin in the middle of the room", _in_middle, SPIN),
    "stop-on-line": Idea("drive to the gray line and stop on it", _over_line, STILL),
    "sleep-in-corner": Idea("go to sleep in the darkest corner", _in_dark_corner, STILL),
    "stay-near-light": Idea("stay close to the light", _at_lamp, ANY),
    "stay-in-ring": Idea("get into the ring and stay inside it", _in_ring, ANY),
    "circle-box": Idea("drive around the box", _around_box, FORWARD, sense=(0, 180)),
    "lap-room": Idea("drive clockwise laps", partial(_by_wall, side=-1), FORWARD, sense=(0,)),
    "back-around-light": Idea("back around the light", _around_lamp, BACKWARD, sense=(0, 180)),
}
"""By the name of the simulated trainer who wants it."""


@dataclass(frozen=True)
class Trick:
    """A trick in one room, with its boundaries where one trainer draws them."""

    idea: Idea
    room: Room
    place: Place
    leniency: float
    """From -1 (tight) to 1 (loose)."""

    @property
    def words(self) -> str:
        """Such as "spin in a corner"."""
        return self.idea.words

    def distance(self, pose: Signals) -> Any:
        """Meters still to go to its place; 0 or less there."""
        return self.place.distance(pose) - self.leniency * self.place.doubt

    def done(self, pose: Signals) -> Any:
        """Whether the robot is doing the trick, step by step."""
        done = (self.distance(pose) <= 0) & self._moves(self.idea.motion, pose)
        if self.idea.sense and self.place.course:
            course = self.place.course(pose)
            off = [abs(off_course(pose, course + sense)) for sense in self.idea.sense]
            done &= np.min(off, axis=0) < 65
        return done

    def pleases(self, pose: Signals) -> Any:
        """Whether the robot is doing the trick, or what it should do on its way there."""
        if not self.idea.meanwhile:
            return self.done(pose)
        return self.done(pose) | (self.distance(pose) > 0) & self._moves(self.idea.meanwhile, pose)

    def answer(self, about: Mapping[str, Any]) -> bool | None:
        """Yes or no to "should I be here?" or "should I move so?". None to anything else."""
        match about:
            case {"asks": "place", "points": points}:
                x, y = np.transpose(points)
                there = self.distance({"x": x, "y": y, "heading": np.zeros_like(x)}) <= 0
                return bool(there.mean() >= 0.5)
            case {"asks": "motion", "speed": speed, "turn": turn}:
                return bool(self.idea.motion.seen(speed, turn, self._strictness))
        return None

    def spot(self, random: np.random.Generator) -> tuple[float, float, float]:
        """A pose well inside its place, for a trainer who sets the robot down."""
        poses = self.room.random_poses(random, 200)
        best = self.distance(poses).argmin()
        pose = {name: float(values[best]) for name, values in poses.items()}
        heading = float(self.place.course(pose)) if self.place.course else pose["heading"]
        return pose["x"], pose["y"], heading

    def guide(self, pose: Signals) -> Motors:
        """How a trainer drives two wheels to show it."""
        left, right = self.idea.motion.motors
        if self.place.course:
            return _steer(pose, self.place.course(pose) + (180 if left < 0 else 0), left)
        if self.distance(pose) < -0.04:
            return left, right
        turned = [self.distance({**pose, "heading": pose["heading"] + by}) for by in (-5, 5)]
        if turned[0] != turned[1]:
            return (-0.3, 0.3) if turned[1] < turned[0] else (0.3, -0.3)
        return _steer(pose, uphill(self.distance, pose) + 180, self.idea.motion.approach)

    @property
    def _strictness(self) -> float:
        return 1 - self.leniency / 4

    def _moves(self, motion: Motion, pose: Signals) -> Any:
        speed = pose["progress"] / self.room.task.robot.step_time
        return motion.seen(speed, pose["turn"], self._strictness)


def make_trick(name: str, task: Task, leniency: float = 0.0) -> Trick:
    """One of TRICKS in a task's room, or an InputError that says what the room lacks."""
    room = Room(task)
    return Trick(TRICKS[name], room, TRICKS[name].place(room), leniency)


def _steer(pose: Signals, heading: Any, speed: float) -> Motors:
    turn = float(np.clip(off_course(pose, heading) / 110, -0.6, 0.6))
    speed *= 1 - abs(turn)
    return speed - turn, speed + turn
