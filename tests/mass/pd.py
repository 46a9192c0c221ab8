"""The PD controller that a line follower has to beat, and its tuning in MuJoCo."""

import math
from typing import NamedTuple

import numba
import numpy as np
from mass.robots import CONTROL

BEHIND = 0.01
"""A try is given up once it trails the best so far by this share of a lap."""


class Gains(NamedTuple):
    proportional: float
    derivative: float
    """Seconds."""
    speed: float
    braking: float
    """The share of the speed that is given up at the largest error."""
    memory: bool
    """Whether a line that no sensor sees is taken to be on the side where it last was."""


_MOST_SENSORS = 16
_STATE = np.dtype(
    [
        *((name, float) for name in [*Gains._fields, "step_time", "error", "side"]),
        ("count", int),
        ("slots", int, _MOST_SENSORS),
        ("places", float, _MOST_SENSORS),
        ("one_bit", int, _MOST_SENSORS),
    ]
)
_FLOATS = numba.types.CPointer(numba.float32)


@numba.cfunc(numba.void(numba.types.CPointer(numba.from_dtype(_STATE)), _FLOATS, _FLOATS))
def _steer(state, readings, motors):
    pd = numba.carray(state, 1)[0]
    total = moment = 0.0
    for index in range(pd.count):
        reading = readings[pd.slots[index]]
        dark = (reading <= 0.5) if pd.one_bit[index] else max(0, 0.82 - reading)
        total += dark
        moment += dark * pd.places[index]
    error = moment / max(total, 0.7)
    if pd.count == 1:
        error = 2 * total / 0.78 - 1
    elif total < 0.1 and pd.memory:
        error = 1.5 * pd.side
    elif error:
        pd.side = math.copysign(1, error)
    slope, pd.error = (error - pd.error) / pd.step_time, error
    turn = pd.proportional * error + pd.derivative * slope
    speed = pd.speed * (1 - pd.braking * min(1, abs(error)))
    motors[0], motors[1] = speed - turn, speed + turn


class Pd:
    """The usual line follower: it steers by where the dark lies under its floor sensors.

    With only one, it follows the tape's edge, where that sensor sees half black and half white.
    """

    step = CONTROL(_steer.address)
    reads_pins = False

    def __init__(self, task, gains):
        floors = {n: s.at[1] for n, s in task.robot.sensors.items() if s.kind == "floor"}
        pd = np.zeros(1, _STATE)
        for name, value in gains._asdict().items():
            pd[name] = value
        pd["step_time"], pd["count"] = task.robot.step_time, len(floors)
        for index, (name, left) in enumerate(floors.items()):
            pd["slots"][0, index] = list(task.robot.readings).index(name)
            pd["places"][0, index] = left / (max(floors.values()) or 1)
            pd["one_bit"][0, index] = task.reads_one_bit(name)
        self._fresh = pd.view(float)

    def reset(self):
        self.state = self._fresh.copy()


def tune_pd(task, laps, tries):
    """The gains with the least time for all of these laps.

    The first third of the tries are anywhere, and the rest ever nearer to the best so far.
    """
    random, best = np.random.default_rng(0), None
    record = np.full((len(laps), 1), math.inf)
    for attempt, spread in enumerate(np.geomspace(1.2, 0.04, tries)):
        if best is None or attempt < tries // 3:
            numbers = np.exp(
                random.uniform(np.log([0.1, 0.002, 0.4, 0.02]), np.log([3, 0.2, 2, 1]))
            )
            gains = Gains(*numbers.tolist(), memory=bool(random.integers(2)))
        else:
            gains = Gains(*(best[:4] * np.exp(random.normal(0, spread, 4))).tolist(), best.memory)
        splits = _race(Pd(task, gains), laps, record)
        if splits is not None and splits[:, -1].sum() < record[:, -1].sum():
            best, record = gains, splits
    return best


def _race(controller, laps, record):
    """(laps, points) of split times. None if it fails, or falls well behind those of `record`."""
    splits, behind = [], 0.0
    for lap, best in zip(laps, record, strict=True):
        splits.append(lap.splits(controller, latest=best + BEHIND * best[-1] - behind))
        if splits[-1][-1] == math.inf:
            return None
        if best[-1] < math.inf:
            behind += splits[-1][-1] - best[-1]
    return np.array(splits)
