"""How likely each goal is, given the presses and the silences between them.

A hypothesis is a goal, where its boundary lies, and the trainer's style. Under each, presses are a
Poisson process whose rate follows what the robot has just done. How eager the trainer is overall is
unknown and drifts, so that is integrated out under a gamma distribution that forgets. The trainer's
delay is learned too, as one distribution that all hypotheses share.
"""

import math

import numpy as np

from goodbot.learners.rehearsal.goals import EVERY, STATES, Goals
from goodbot.learners.rehearsal.landmarks import Floats
from goodbot.learners.rehearsal.places import Indices, Signals
from goodbot.learners.rehearsal.settings import RehearsalSettings
from goodbot.learners.rehearsal.styles import cues, remembered, styles

BOUNDARIES = np.array([-1.8, -0.6, 0.4, 1.3, 2.2], np.float32)
"""Depths at which a trainer may draw the boundary of a place."""
_BOUNDARY_PRIOR = np.array([0.1, 0.2, 0.27, 0.27, 0.16], np.float32)
SLOWNESS = np.array([0.5, 0.75, 1.05, 1.5])
"""A trainer's median delay, as a multiple of the usual one."""
_UNKNOWN_GOALS = np.array(
    [[0.2, 0.2, 0.2, 0.05, 0.2, 0, 0.15], [0.5, 0.1, 0.15, 0.03, 0.15, 0, 0.07]], np.float32
).T
"""(STATES, 2): stand-ins for goals that are not listed, under which presses look like chance."""
_EDGES = np.linspace(0.2, 1, 13, dtype=np.float32) ** 2
"""Where the past that a stretch may be about is cut into moments, as shares of it."""
_THROUGHOUT = np.linspace(0, 1, 5)
"""Where in a stretch the presses that did not come are imagined."""
PAUSE = 1.1
"""Seconds after a press in which another is rare, so that a silence says little."""
DRIFT = 8.0
"""In a silence, changes of goal and style are allowed for after this many seconds."""
USUAL_GAP, TIRING = 2.5, 3.0
"""Once so many expected presses have not come, each so many more cut the eagerness by a factor
of e. Otherwise a trainer who has merely begun to press less would seem to want something else."""


class Posterior:
    """The chance of every hypothesis. Evidence must be added in the order that it came."""

    PRESSES, SECONDS = 4.0, 8.0
    """The prior on eagerness: as if it had been seen for so many presses in so many seconds."""

    def __init__(self, goals: Goals, prior: Floats, settings: RehearsalSettings) -> None:
        self._goals, self._settings = goals, settings
        self._rates, self._style_prior = styles()
        listed = np.outer(_BOUNDARY_PRIOR, prior).ravel()
        self._prior = np.append(0.92 * listed, [0.04, 0.04]).astype(np.float32)
        self._joint = np.outer(self._style_prior, self._prior)
        """(styles, boundaries × goals)"""
        self._totals = self._prior
        """The same, over all styles."""
        self._presses, self._exposure = 0.0, np.zeros_like(self._joint)
        """The presses of late, and how many each hypothesis expected at an eagerness of 1."""
        self._delays = np.full(len(SLOWNESS), 1 / len(SLOWNESS), np.float32)
        self._lately = np.zeros_like(self._prior)
        """How well the robot has been doing of late, by each boundary and goal."""
        self._undrifted = 0.0
        self._pause = 0.0
        """What is left of the PAUSE after the last press."""
        self._due = 0.0
        """The presses that were expected since the last one."""

    def moments(self, seconds: float, pace: float) -> Floats:
        """The seconds before the end of a stretch at which `add_stretch` needs the signals."""
        edges = self._edges(seconds, pace)
        return (edges[1:] + edges[:-1]) / 2

    def _edges(self, seconds: float, pace: float) -> Floats:
        return (self._settings.delay * pace * 3 + seconds) * _EDGES

    def _credit(self, seconds: float, pace: float, ago: Floats) -> Floats:
        """(delays, moments): what presses at some seconds before the end of a stretch are about."""
        from scipy.special import ndtr

        settings = self._settings
        lags = (self._edges(seconds, pace) - ago[:, None]).clip(1e-6) / (settings.delay * pace)
        reached = ndtr(np.log(lags / SLOWNESS[:, None, None]) / settings.delay_spread)
        weights = np.diff(reached).sum(axis=1)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)

    def _states(self, signals: Signals) -> Floats:
        """(STATES, moments, boundaries × goals)"""
        states = self._goals.states(signals, EVERY, BOUNDARIES[:, None, None])
        unknown = np.broadcast_to(_UNKNOWN_GOALS[:, None], (len(STATES), states.shape[2], 2))
        return np.concatenate([*states.swapaxes(0, 1), unknown], axis=2)

    def add_stretch(
        self, signals: Signals, seconds: float, pace: float, attention: float, press: int
    ) -> None:
        """Weigh some seconds of silence, and the press (1 or -1, else 0) that ended them.

        `signals` are those at `moments`. `attention` is how much the silence counts, from 0 to 1.
        """
        pausing = min(self._pause, seconds / pace)
        self._pause = PAUSE if press else self._pause - pausing
        states, watched = self._states(signals), attention * (seconds / pace - 0.9 * pausing)
        seen = self._delays @ self._credit(seconds, pace, seconds * _THROUGHOUT) @ states
        self._undrifted += watched + abs(press)
        if press or self._undrifted > DRIFT:
            self._drift(objection=float(self._totals @ seen[0]) if press < 0 else 0)

        expected = (self._rates.sum(axis=1) * np.float32(watched)) @ cues(seen, self._lately)
        before = self._exposure + np.float32(self.SECONDS)
        due = (self._presses + self.PRESSES) * float(np.vdot(self._joint, expected / before))
        overdue = min(due, max(0, self._due + due - USUAL_GAP))
        self._due = 0 if press else self._due + due
        self._exposure += expected
        after = np.add(before, expected, out=expected)
        # The negative binomial chance of no press, (before / after) ^ presses, without copies.
        likelihood = np.log(np.divide(before, after, out=before), out=before)
        likelihood *= self._presses + self.PRESSES
        np.exp(likelihood, out=likelihood)
        if press:
            meant = cues(self._credit(seconds, pace, np.zeros(1)) @ states, self._lately)
            rates = self._rates[:, int(press < 0)]
            likelihood /= after
            by_delay = np.einsum("ch,cdh->d", rates.T @ (self._joint * likelihood), meant)
            likelihood *= rates @ (self._delays @ meant)
            delays = self._delays * by_delay
            # No delay is ever ruled out, since another person may take the buttons.
            self._delays = 0.996 * delays / delays.sum() + 0.004 / len(delays)
        self._multiply(likelihood)

        fading = math.exp(-watched / self._settings.stamina)
        self._exposure *= fading
        self._presses = self._presses * fading * math.exp(-overdue / TIRING) + abs(press)
        self._lately = remembered(self._lately, seen, seconds / pace)

    def add_hint(self, chances: Floats) -> None:
        """Weigh evidence that has this likelihood under each goal, and 1 under an unlisted one."""
        self._multiply(np.append(np.tile(chances, len(BOUNDARIES)), [1, 1]).astype(np.float32))

    def _drift(self, objection: float) -> None:
        """Allow for a new goal in the same style, and for a new style with the same goal.

        `objection` is the chance that the trainer has just punished the trick itself.
        """
        joint, settings = self._joint, self._settings
        seconds, self._undrifted = self._undrifted, 0.0
        hazard = seconds / settings.change_of_mind + objection * settings.objection
        by_style = np.column_stack([joint.sum(axis=1) * hazard, self._style_prior])
        by_goal = np.array([self._prior, self._totals * (seconds / settings.change_of_style)])
        arriving = by_style @ by_goal
        # Whatever has changed, the trainer is taken to be as eager as before.
        self._exposure *= joint
        joint += arriving
        arriving *= self._exposure.sum()
        self._exposure += arriving
        self._exposure /= joint

    def _multiply(self, likelihood: Floats) -> None:
        self._joint *= likelihood
        totals = self._joint.sum(axis=0)
        self._joint *= 1 / totals.sum()
        # Numbers that underflow are slow.
        np.maximum(self._joint, 1e-20, out=self._joint)
        self._totals = np.maximum(totals / totals.sum(), 1e-20)

    def goals(self) -> tuple[Floats, Floats]:
        """Each goal's chance, and its expected boundary. The rest of 1 is for unlisted goals."""
        chances = self._totals[:-2].reshape(len(BOUNDARIES), -1)
        total = chances.sum(axis=0)
        return total, BOUNDARIES @ chances / total

    def expectations(self, goals: Indices) -> tuple[Floats, Floats]:
        """If each goal is the one: presses a second, (goals, 2, CUES), and the quality of late.

        Each goal explains the presses so far by its own style. To "stay there", a little praise is
        the most that this trainer gives; to "spin there", spinning would draw much more.
        """
        at = goals + len(self._goals) * np.arange(len(BOUNDARIES))[:, None]
        joint = self._joint[:, at]
        joint /= joint.sum(axis=(0, 1))
        eagerness = (self._presses + self.PRESSES) / (self._exposure[:, at] + self.SECONDS)
        rates = np.tensordot((joint * eagerness).sum(axis=1).T, self._rates, 1)
        return rates, (joint.sum(axis=0) * self._lately[at]).sum(axis=0)
