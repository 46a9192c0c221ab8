"""Whether a hidden unit stands for the goal, beyond what the sensors say at that moment.

A unit may hold a level while a goal is in force, or, like the one in Meeden's Figure 8, mark the
few steps after a goal is reached. The measure is the partial correlation, given the readings that
the unit acted on. The shuffled control pairs the same activations with other episodes' goals.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.analysis.traces import from_start
from goodbot.brains import Brain, Network
from goodbot.sim.trace import Trace
from goodbot.tasks import Task

MARKED_STEPS = 3
LEAST_CORRELATION = 0.5
LEAST_SWING = 0.25
"""A unit that barely moves can correlate with anything and still steer nothing."""
SIGNIFICANCE = 0.05


class Unit(NamedTuple):
    """What probing found out about one hidden unit."""

    name: str
    follows: str
    """What it correlates with most, such as "seek just reached"."""
    correlation: float
    """The size of that partial correlation."""
    shuffled: float
    """What the best of all units stays under in 95% of the shuffles."""
    p: float
    swing: float
    """How far its activation moves, from the 1st percentile to the 99th."""

    @property
    def goal_like(self) -> bool:
        """Whether it follows a goal strongly, and more than chance would have it."""
        strong = self.correlation >= LEAST_CORRELATION and self.swing >= LEAST_SWING
        return strong and self.p < SIGNIFICANCE


def has_hidden_units(task: Task, brain: Brain) -> bool:
    """Whether there are units to probe, and goals that they could stand for."""
    return bool(_units(brain)) and task.goals_take_turns


def probe_signals(brain: Brain) -> list[str]:
    """What a trace must hold for `probe_units`."""
    return [*_sensors(brain), *_units(brain), "goal", "reached"]


def probe_units(task: Task, brain: Brain, trace: Trace) -> list[Unit]:
    """Every hidden unit, the most goal-like first. The trace needs three episodes or more."""
    episodes, steps = trace["goal"].shape
    cues = _goal_cues(task, trace)
    read = [from_start(trace, name)[:, :-1] for name in _sensors(brain)]
    given = _columns([np.ones((episodes, steps)), *read])
    active = _columns([trace[name] for name in _units(brain)])
    units, goals = (
        np.fft.rfft(_unexplained(each, given), axis=0)
        for each in (active, _columns([*cues.values()]))
    )
    # (shift, unit, cue): the correlation at every shift of the goals along the joined episodes.
    found = abs(np.fft.irfft(units[:, :, None] * goals[:, None].conj(), episodes * steps, axis=0))
    control = found[steps:-steps].max(axis=(1, 2))
    swings = np.ptp(np.percentile(active, (1, 99), axis=0), axis=0)
    probed = [
        Unit(
            name,
            list(cues)[own.argmax()],
            float(own.max()),
            float(np.quantile(control, 1 - SIGNIFICANCE)),
            (1 + int(np.count_nonzero(control >= own.max()))) / (1 + len(control)),
            float(swing),
        )
        for name, own, swing in zip(_units(brain), found[0], swings, strict=True)
    ]
    return sorted(probed, key=lambda unit: (unit.goal_like, unit.correlation), reverse=True)


def _sensors(brain: Brain) -> list[str]:
    return [name for name in brain.inputs if name != "goal"]


def _units(brain: Brain) -> list[str]:
    return brain.inner_signals if isinstance(brain, Network) else []


def _goal_cues(task: Task, trace: Trace) -> dict[str, NDArray[np.bool_]]:
    cues: dict[str, NDArray[np.bool_]] = {}
    for name, goal in task.goals.items():
        in_force = trace["goal"] == np.float32(goal.value)
        reached, recent = in_force & (trace["reached"] > 0), np.zeros_like(in_force)
        for delay in range(1, MARKED_STEPS + 1):
            recent[:, delay:] |= reached[:, :-delay]
        # A robot that reaches a goal once and gets stuck would make any unit seem to follow it.
        often = reached.sum() >= len(reached)
        cues |= {f"{name} in force": in_force & often, f"{name} just reached": recent & often}
    if len(task.goals) == 2:
        # One is in force whenever the other is not.
        del cues[f"{name} in force"]
    return cues


def _columns(signals: list[NDArray[np.generic]]) -> NDArray[np.float64]:
    return np.array(signals, np.float64).reshape(len(signals), -1).T


def _unexplained(values: NDArray[np.float64], given: NDArray[np.float64]) -> NDArray[np.float64]:
    """What a linear fit leaves of each column, scaled to length 1; or 0 if it leaves nothing."""
    # With so few columns and so many rows, the normal equations are many times faster.
    rest = values - given @ np.linalg.lstsq(given.T @ given, given.T @ values)[0]
    length = np.linalg.norm(rest, axis=0)
    return rest / np.where(length > 1e-6, length, np.inf)
