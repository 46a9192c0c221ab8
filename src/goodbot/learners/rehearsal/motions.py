"""The ways of moving that a trainer may ask for."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from goodbot.brains import Brain
from goodbot.learners.rehearsal.landmarks import Floats
from goodbot.learners.rehearsal.places import Signals, ramp
from goodbot.tasks import Task

ANYHOW, RESTING = 0, 1
"""The first motions: any at all, and standing still or else the next that the robot can make."""


class Motion(NamedTuple):
    """A way of moving, with soft edges: people differ on how fast "driving" is."""

    verb: str
    weight: float
    """How likely a trainer is to mean it."""
    made: Callable[[Floats, Floats], Floats]
    """From 0 to 1, given the speed and the turn as shares of the fastest. Left is positive."""
    travels: bool = False
    basic: bool = False
    """Whether it is also paired with another motion, for the rest of the room."""


def _in_place(speed: Floats) -> Floats:
    return ramp(abs(speed), 0.35, 0.1)


def _still(speed: Floats, turn: Floats) -> Floats:
    return ramp(abs(speed), 0.25, 0.05) * ramp(abs(turn), 0.25, 0.05)


def _spinning(speed: Floats, turn: Floats) -> Floats:
    return _in_place(speed) * ramp(turn, 0.15, 0.55)


def _curving(speed: Floats, turn: Floats) -> Floats:
    return ramp(speed, 0.15, 0.45) * ramp(turn, 0.08, 0.25)


MOTIONS = [
    Motion("stay", 3, lambda speed, _: np.ones_like(speed)),
    Motion("stand still", 3, _still, basic=True),
    Motion("drive", 3, lambda speed, _: ramp(speed, 0.15, 0.6), travels=True, basic=True),
    Motion("spin", 2.5, lambda speed, turn: _spinning(speed, abs(turn)), basic=True),
    Motion("reverse", 1.5, lambda speed, _: ramp(speed, -0.15, -0.6), travels=True, basic=True),
    Motion("spin left", 0.5, _spinning),
    Motion("spin right", 0.5, lambda speed, turn: _spinning(speed, -turn)),
    Motion("drive fast", 0.4, lambda speed, _: ramp(speed, 0.55, 0.9), travels=True),
    Motion("creep", 0.4, lambda speed, _: ramp(abs(speed - 0.28), 0.25, 0.12), travels=True),
    Motion("drive in circles", 0.3, lambda speed, turn: _curving(speed, abs(turn))),
    Motion("circle left", 0.15, _curving),
    Motion("circle right", 0.15, lambda speed, turn: _curving(speed, -turn)),
]


class Motions:
    """The motions that one kind of brain can make one robot do."""

    def __init__(self, task: Task, brain: Brain) -> None:
        robot = task.robot
        levels = {"continuous": 9, "switches": 3}.get(brain.decoding(robot), 0)
        settings = [*product(np.linspace(-1, 1, levels), repeat=2)] or robot.action_motors.values()
        speed, turn = robot.drive.mixing.motion(*np.array(list(settings), np.float32).T)
        self._top_speed = float(abs(speed).max()) or 1.0
        self._top_turn = float(abs(turn).max()) or 1.0
        self._step_time = robot.step_time
        self.all: list[Motion] = []
        self.examples: list[dict[str, float]] = []
        """A speed and a turn for each."""
        seen = set()
        for motion in MOTIONS:
            made = motion.made(speed / self._top_speed, turn / self._top_turn)
            if made.max() > 0.8 and made.tobytes() not in seen:
                seen.add(made.tobytes())
                self.all.append(motion)
                best = (made + 0.01 * abs(speed) / self._top_speed * motion.travels).argmax()
                self.examples.append({"speed": float(speed[best]), "turn": float(turn[best])})

    def speed(self, signals: Signals) -> Floats:
        """How fast the robot really moves, as a share of the fastest."""
        return signals["progress"] / np.float32(self._step_time * self._top_speed)

    def turn(self, signals: Signals) -> Floats:
        """How fast it turns left, as a share of the fastest."""
        return signals["turn"] / np.float32(self._top_turn)

    def made(self, signals: Signals) -> Floats:
        """(..., motions): how well the robot makes each."""
        speed, turn = self.speed(signals), self.turn(signals)
        made = np.stack([motion.made(speed, turn) for motion in self.all], axis=-1)
        # Pushing at a wall looks a little like standing still, but is not what anyone asks for.
        pushing = ramp(abs(signals["speed"] / np.float32(self._top_speed) - speed), 0.1, 0.5)
        made[..., ANYHOW + 1 :] *= 1 - 0.4 * pushing[..., None]
        return made

    def made_by(self, speed: float, turn: float) -> Floats:
        """(motions,): how well one speed and turn make each."""
        values = {"speed": speed, "progress": speed * self._step_time, "turn": turn}
        return self.made({name: np.array([value], np.float32) for name, value in values.items()})[0]
