"""A wrestler's reflexes: it pursues its opponent, and answers three events with a timed move.

With random numbers they are the plain strategies that a league is founded with.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goodbot.brains.base import Genomes
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.equations import Equations
from goodbot.controller.statements import Table


class Gene(NamedTuple):
    """One of its numbers, in meters, seconds or shares of full power."""

    low: float
    high: float
    """Its range among untrained wrestlers."""
    first: float = 0
    """What it is in one that is to learn, which only ambles toward its opponent."""


def _move(*ranges: tuple[float, float]) -> dict[str, Gene]:
    """Two timed strokes. `own` is the power of the wheel on the side that the move is toward."""
    names = "own", "other", "seconds", "then_own", "then_other", "then_seconds"
    return {name: Gene(*ends) for name, ends in zip(names, ranges, strict=True)}


# Powers reach past 1, so that many are at full power.
_AHEAD, _BACK = (0.8, 1.3), (-1.3, -0.8)
MOVES = {
    # The border is under its rear.
    "backed": _move(_AHEAD, _AHEAD, (0, 0.2), (0, 1.3), _AHEAD, (0, 0.2)),
    # The border is under its front, and the opponent is not `touching`.
    "edge": _move(_BACK, _BACK, (0.05, 0.4), (0.4, 1.2), (-1.2, -0.4), (0, 0.45)),
    # The opponent ahead has come within `dodge_range`.
    "dodge": _move((-0.2, 1), _AHEAD, (0, 0.35), _AHEAD, _AHEAD, (0, 0.35)),
}
"""If several events happen at once, the first counts."""
PARTS = {
    "pursuit": {
        "sight": Gene(0.05, 0.55, first=0.5),
        "speed": Gene(0.65, 1.2, first=0.45),
        "slowing": Gene(-0.3, 2.4, first=0.5),
        "steering": Gene(0.3, 4, first=0.5),
        "tolerance": Gene(-0.1, 0.4),
        "lean": Gene(-0.05, 0.1),
        "search_power": Gene(-0.4, 0.9, first=0.05),
        "search_turn": Gene(0.2, 1.2, first=0.3),
        "touching": Gene(-0.1, 0.18),
        "dodge_range": Gene(-0.3, 0.3),
        "dodge_rest": Gene(0, 2),
    },
    **MOVES,
}
LOW, HIGH, FIRST = np.array(
    [gene for part in PARTS.values() for gene in part.values()], np.float32
).T

MEMORY = {"toward": 1, "elapsed": 1000, "dodged": 1000}

_PURSUE = """
off = bearing if angle > tolerance else 0.0
power = speed - slowing * abs(off) if distance < sight else search_power
turn = steering * off + lean * side if distance < sight else search_turn * side
"""
_NOTICE = """
elapsed = min(elapsed + step_time, 1000.0)
dodged = min(dodged + step_time, 1000.0)
backed = rear_left + rear_right > 0
edge = front_left + front_right > 0 and distance > touching
rested = elapsed > seconds + then_seconds and dodged > dodge_rest
dodge = rested and angle < 0.35 and distance < dodge_range
begins = backed or edge or dodge
border_side = rear_left - rear_right if backed else front_left - front_right if edge else 0.0
toward = (1 if border_side > 0 else -1 if border_side < 0 else side) if begins else toward
elapsed = 0.0 if begins else elapsed
dodged = 0.0 if dodge else dodged
"""
"""A move is toward the side that is on the border, or else toward the opponent's."""
_MOVE = """
own_wheel = clamp(own if elapsed < seconds else then_own, -1.0, 1.0)
other_wheel = clamp(other if elapsed < seconds else then_other, -1.0, 1.0)
moves = elapsed < seconds or (elapsed < seconds + then_seconds and distance > touching)
power = 0.5 * (own_wheel + other_wheel) if moves else power
turn = 0.5 * (other_wheel - own_wheel) * toward if moves else turn
"""
"""A touch cuts the second stroke short."""


def write_reflexes(step: BrainStep, equations: Equations) -> None:
    """Set `power` and `turn`. This takes the genes of `PARTS`."""

    def genes(part: str) -> Table:
        table = step.genes(part, len(PARTS[part]))
        return replace(table, layout=f"In order: {', '.join(PARTS[part])}.")

    tables = {part: genes(part) for part in PARTS}
    plan = step.vector("plan", len(MOVES["edge"]), start=0)
    equations.name_elements(tables["pursuit"], PARTS["pursuit"])
    equations.name_elements(plan, MOVES["edge"])
    equations.write(_PURSUE)
    equations.write(_NOTICE, step_time=step.robot.step_time)
    for name in reversed(MOVES):
        step.each(
            plan, "new if now else old", new=tables[name], now=equations.named[name], old=plan
        )
    equations.write(_MOVE)


def plain_reflexes(random: np.random.Generator, count: int) -> Genomes:
    """(count, genes): strategies that push head on, and drive away from the border."""
    return np.asarray(LOW + (HIGH - LOW) * random.random((count, len(LOW))), np.float32)
