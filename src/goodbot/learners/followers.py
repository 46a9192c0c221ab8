"""Rough line followers, from which a search for a `steering` network can begin.

The shortest lap keeps to the inside of the bends, with the line under an outer sensor. A search
from nothing does not get there: it finds the middle of the line first, and every way from the
middle to the inside begins with a worse brain. So each guess keeps a different distance inside.
"""

from typing import NamedTuple

import numpy as np

from goodbot.brains import Brain, Genomes
from goodbot.brains.steering import Steering
from goodbot.tasks import Task
from goodbot.tasks.sensors import FloorSensor


class _Follower(NamedTuple):
    """It turns left by gain × Σ (place + inset × s) × tape - outward × s.

    A sensor's place is from -1 on the right to 1 on the left, and its tape is 1 over the line and
    0 over the floor. The side s of the bend is 1 to the left.
    """

    gain: float
    inset: float
    outward: float
    """Its turn when no sensor sees the line, which is out of the bend if it keeps inside."""


_FOLLOWERS = (
    _Follower(gain=0.6, inset=0, outward=-0.15),
    _Follower(gain=0.6, inset=1.2, outward=0.25),
    _Follower(gain=0.5, inset=1.9, outward=0.18),
)
_EDGE_GAINS = 0.9, 1.3, 2.0
"""Without sensors on two sides, it follows the left edge: it turns by gain × (tape - 1/2)."""


def line_followers(task: Task, brain: Brain) -> list[Genomes]:
    """The guesses' genomes. There are none unless a steering network reads a course's floor."""
    arena, readings = task.arenas[0], task.robot.readings
    sensors = [readings.get(name) for name in brain.inputs]
    lefts = np.array([each.at[1] if isinstance(each, FloorSensor) else np.nan for each in sensors])
    is_floor = np.isfinite(lefts)
    if not (isinstance(brain, Steering) and arena.has_course and is_floor.any()):
        return []
    # A reading of x is this much tape: 1/2 + slope × (x - 1/2).
    slopes = is_floor * (1.0 if arena.line == "white" else -1.0)
    least, most = np.nanmin(lefts), np.nanmax(lefts)
    if least == most:
        share = slopes / is_floor.sum()
        return [brain.turning_by(gain * share, 0 * share, 0) for gain in _EDGE_GAINS]
    places = np.nan_to_num((2 * lefts - least - most) / (most - least))
    places -= is_floor * places[is_floor].mean()
    return [
        brain.turning_by(
            gain * places * slopes,
            in_bend=gain * inset * slopes / 2,
            side=gain * inset * is_floor.sum() / 2 - outward,
        )
        for gain, inset, outward in _FOLLOWERS
    ]
