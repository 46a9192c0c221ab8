"""Robots that push a load straight on, beside what Coulomb's law says of it."""

from typing import NamedTuple

import numpy as np
from worlds import at, driven, room

GRAVITY, MASS, SECONDS = 9.81, 0.3, 4
ROUND = {"radius": 0.05, "length": None, "width": None}
SQUARE = {"radius": None, "length": 0.1, "width": 0.1}
BOX, CRATE = {"length": 0.1, "width": 0.16}, {"length": 0.1, "width": 0.5}
PUSHERS = {"round": ROUND, "square": SQUARE}
OBJECTS = {"disc": [ROUND], "box": [BOX], "crate": [CRATE], "crate for two": [CRATE]}
ROWS = {"three discs": [ROUND] * 3, "two boxes": [BOX] * 2}
ROBOTS = {"round robot": ROUND, "square robot": SQUARE}


class Shove(NamedTuple):
    """`mass` and `hold` are the load's mass and friction, over its pushers' mass and grip."""

    pusher: str
    load: str
    step_time: float
    speed: float
    mass: float
    hold: float
    power: float = 1

    @property
    def grip(self):
        """The pushers' m/s². It is less than usual where the load would need absurd friction."""
        return min(7, 25 * self.mass / self.hold)

    def task(self):
        pushers, others, objects = 2 if self.load == "crate for two" else 1, {}, {}
        mass, grip = pushers * MASS * self.mass, self.hold * self.grip / self.mass
        if pushers == 2:
            others["mate"] = {"script": "push", "start": at(1, 10.15)}
        if self.load in ROBOTS:
            robot = {"body": ROBOTS[self.load], "mass": mass, "drive": {"grip": grip}}
            others["load"] = {"robot": robot, "script": "still", "start": at(1.101, 10)}
        for number, body in enumerate(row := (OBJECTS | ROWS).get(self.load, [])):
            thing = {"body": body, "mass": mass / len(row), "friction": grip / GRAVITY}
            objects[f"load{number}"] = thing | {"start": at(1.101 + 0.101 * number, 10)}
        return room(
            robot={"body": PUSHERS[self.pusher], "mass": MASS, "step_time": self.step_time},
            robot__drive={"speed": self.speed, "track": 0.09, "grip": self.grip},
            arena={"size": [20, 20], "start": at(1, 10 - 0.15 * (pushers - 1))},
            scripts__push={"motors": [str(self.power)] * 2},
            others=others,
            objects=objects,
        )

    def speeds(self):
        """The load's m/s in the second half: as played, and by the law. None if it was lost."""
        steps, top = round(SECONDS / self.step_time), self.power * self.speed
        poses = driven(self.task(), steps, (self.power, self.power))[0]
        if abs(poses[-1, :, 1] - poses[0, :, 1]).max() > 0.04:
            return None
        played = np.hypot(*(poses[-1, -1, :2] - poses[steps // 2, -1, :2])) / (SECONDS / 2)
        # A robot has the speed of its first step at once, and meets the load with that.
        momentum = min(self.grip * self.step_time, top)
        momentum += (1 - self.hold) * self.grip * np.linspace(SECONDS / 2, SECONDS)
        return played, 0 if self.hold > 1 else np.minimum(momentum / (1 + self.mass), top).mean()


def shoves(count, loads, masses, pushers=tuple(PUSHERS), seed=0):
    """Every other load holds more than its pushers can give."""
    random = np.random.default_rng(seed)
    step_times, speeds = (0.01, 0.025, 0.05, 0.1, 0.1, 0.1, 0.2), (0.05, 0.1, 0.2, 0.4, 1)
    for number in range(count):
        drawn = [
            random.choice(list(x)).item() for x in (pushers, loads, step_times, speeds, masses)
        ]
        yield Shove(*drawn, hold=(1.2, 1 / 1.2, 1.5, 1 / 1.5)[number % 4])
