"""The ways in which people use two buttons. A lesson's trainer is taken to be near one of them."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from goodbot.learners.rehearsal.goals import STATES
from goodbot.learners.rehearsal.landmarks import Floats

CUES = (*STATES, "better", "worse")
"""What a trainer reacts to: a goal's STATES, and doing better or worse than lately."""
LATELY = 7.0
"""Seconds of the past with which a trainer compares how the robot is doing."""
NOTICED = 0.35
"""A change in quality that is plain to see."""


def cues(states: Floats, lately: Floats) -> Floats:
    """From (STATES, ...) and the quality of late to (CUES, ...)."""
    change = (_quality(states) - lately) / np.float32(NOTICED)
    return np.concatenate([states, np.array([change, -change]).clip(0, 1)])


def remembered(lately: Floats, states: Floats, seconds: float) -> Floats:
    """The quality of late, after some seconds in these states."""
    return lately + np.float32(1 - math.exp(-seconds / LATELY)) * (_quality(states) - lately)


def _quality(states: Floats) -> Floats:
    """How well the robot is doing: 1 for the trick, and a half for only being in its place."""
    doing, there = states[:2]
    return np.asarray(doing + there / 2)


class Style(NamedTuple):
    """One way of pressing. Rates are shares of that at which the trick is first rewarded."""

    progress: float = 0
    """Praise for heading to the place (Ho and others, 2019)."""
    hope: float = 0
    """The share of that praise which is given for only facing the place."""
    place: float = 0
    """Praise for being in the place with the wrong motion."""
    motion: float = 0
    """Praise for the right motion outside the place."""
    lasting: float = 1
    """What is left of the praise once it is no news (MacGlashan and others, 2017)."""
    stern: float = 1
    """Punishment for heading away. Most people punish little (Thomaz and Breazeal, 2008)."""
    impatient: float = 1
    """The share of that punishment which is also given for getting nowhere."""
    slips: float = 0.05
    """Presses that are unmeant."""

    def rates(self) -> Floats:
        """(2, CUES): how often each cue draws a reward, and a punishment."""
        progress, hope, place, motion, lasting, stern, impatient, slips = self
        idle, stray = stern * impatient, 0.06 * progress
        meant = {
            "doing": (lasting, 0),
            "there": (place * lasting, idle * max(0, 1 - 4 * place) * lasting),
            "approaching": (progress, 0 if progress else idle),
            "aiming": (progress * hope, idle * (0.4 * (1 - hope) if progress else 1)),
            "leaving": (0, stern),
            "misplaced": (stray + motion * lasting, idle * max(0, 1 - 4 * motion)),
            "away": (stray, idle),
            "better": (1 - lasting, 0),
            "worse": (0, stern * (1 - lasting)),
        }
        rates = np.array([meant[cue] for cue in CUES], float).T
        rates[:, : len(STATES)] += [[slips], [slips * stern**0.7]]
        # Whoever punishes much rewards the less, so that eagerness means the same in every style.
        return np.asarray(rates / rates.max(), np.float32)


PLAIN = {
    Style(): 0.09,
    Style(slips=0.25): 0.02,
    Style(stern=0.3): 0.02,
    Style(stern=0.01): 0.02,
    Style(stern=100, slips=0.2): 0.02,
}
"""Good for the trick and Bad for all else, also carelessly or with one key, and their chances."""
QUANTILES = {
    "progress": (0, 0, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 1),
    "hope": (0, 0.1, 0.3, 0.8),
    "place": (0, 0, 0.2, 0.4, 0.6),
    "motion": (0, 0, 0, 0, 0, 0, 0, 0.6),
    "lasting": (0.2, 0.6, 0.85, 1, 1),
    "stern": (0.01, 0.1, 0.25, 0.4, 0.6, 0.8, 2.5, 8),
    "impatient": (0.1, 0.4, 0.6, 1),
    "slips": (0.02, 0.04, 0.06, 0.13),
}
"""How each habit is taken to be spread over all other people, from the least to the most."""
SAMPLED = 59
"""Styles that stand for those people."""


@cache
def styles() -> tuple[Floats, Floats]:
    """The rates of every style, as (styles, 2, CUES), and the chance of each."""
    # Multiples of the roots of primes fill a cube evenly (Richtmyer, 1951).
    points = np.outer(np.sqrt([2, 3, 5, 7, 11, 13, 17, 19]), np.arange(1, SAMPLED + 1)) % 1
    habits = [
        np.interp(shares, np.linspace(0, 1, len(QUANTILES[name])), QUANTILES[name])
        for name, shares in zip(Style._fields, points, strict=True)
    ]
    every = PLAIN | dict.fromkeys(
        map(Style._make, zip(*habits, strict=True)), (1 - sum(PLAIN.values())) / SAMPLED
    )
    return np.array([style.rates() for style in every]), np.array([*every.values()], np.float32)
