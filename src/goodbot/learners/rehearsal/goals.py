"""Every goal that a trainer may have in mind: a motion in a place, and perhaps one elsewhere."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from goodbot.learners.rehearsal.catalog import ANYWHERE, Place
from goodbot.learners.rehearsal.landmarks import Floats
from goodbot.learners.rehearsal.motions import ANYHOW, RESTING, Motion, Motions
from goodbot.learners.rehearsal.places import Indices, Places, Signals, aimed, ramp

EVERY = slice(None)
NOTHING = -1
"""In place of the motion elsewhere: nothing is right there."""
STATES = ("doing", "there", "approaching", "aiming", "leaving", "misplaced", "away")
"""How a robot stands to a goal. In the place it is doing it, or is only there. Outside it may be
approaching, aiming at the place without moving to it, leaving, or making the motion misplaced."""


class Goals:
    """The goals for one robot in one room, as parallel arrays, and how a robot meets them."""

    def __init__(self, places: Places, motions: Motions) -> None:
        self.places, self.motions = places, motions
        *columns, weights = zip(*self._combine(), strict=True)
        self.place, self.motion, self.elsewhere = (np.array(column) for column in columns)
        self.prior = (np.array(weights) / sum(weights)).astype(np.float32)
        areas = np.array([(place.depth[places.free] > 0).mean() for place in places.all])
        self.area = areas[self.place].astype(np.float32)
        """The share of the room that each goal's place takes up."""
        self._by_turning = np.array([place.is_a_direction for place in places.all])[self.place]
        self.signals = ["x", "y", "heading", "progress", "speed", "turn", *places.signals]
        """All that goals are judged by."""

    def __len__(self) -> int:
        return len(self.prior)

    def _combine(self) -> Iterator[tuple[int, int, int, float]]:
        """Each goal's place, motion, motion elsewhere and weight."""
        motions = self.motions.all
        for index, place in enumerate(self.places.all):
            weights = np.array([_fit(motion, place) for motion in motions])
            if index == ANYWHERE:
                weights[ANYHOW] = 0
            for motion in np.flatnonzero(weights).tolist():
                yield index, motion, NOTHING, place.weight * weights[motion] / weights.sum()
            if place.weight >= 1 and index != ANYWHERE and not place.words:
                for (inside, first), (outside, second) in permutations(enumerate(motions), 2):
                    if first.basic and second.basic and second.travels and not first.travels:
                        weight = 0.01 * place.weight * first.weight * second.weight
                        yield index, inside, outside, weight

    def words(self, goal: int) -> str:
        """Such as "go to the black disc and stay there"."""
        place, motion = self.places.all[self.place[goal]], self.motions.all[self.motion[goal]]
        if place.words:
            return place.words[motion.verb]
        if self.elsewhere[goal] != NOTHING:
            other = self.motions.all[self.elsewhere[goal]]
            return f"{motion.verb} {place.where}, and {other.verb} everywhere else"
        if place.goal and not place.stance and not motion.travels:
            return f"go to {place.goal} and {motion.verb} there"
        return f"{motion.verb} {place.where}".strip()

    def scores(self, signals: Signals, goals: Indices | slice = EVERY) -> Floats:
        """From signals (brains, moments) to how well each brain meets each goal, from 0 to 1.

        Full marks are for being inside a place by anybody's boundary, with the whole body, and
        without touching a wall.
        """
        # All goals together have far fewer places than goals.
        places = goals if isinstance(goals, slice) else self.place[goals]
        column = self.place if isinstance(goals, slice) else np.arange(len(goals))
        inside = ramp(self.places.depth(signals, places), -1.5, 2.3) ** 2
        inside *= self.places.aim(signals, places)
        made, elsewhere = self.motions.made(signals), self.elsewhere[goals]
        made *= 0.7 + 0.3 * self.places.clear(signals)[..., None]
        together = inside.swapaxes(1, 2) @ made / made.shape[1]
        outside = made.mean(axis=1)[:, elsewhere] - together[:, column, elsewhere]
        # Where any motion will do, rest is best: it may be wanted too, and never looks wrong.
        together[..., ANYHOW] += 0.05 * (together[..., RESTING] - together[..., ANYHOW])
        # The motion elsewhere earns little, or a brain would simply keep out of the place.
        return together[:, column, self.motion[goals]] + 0.3 * outside * (elsewhere != NOTHING)

    def states(self, signals: Signals, goals: Indices | slice, boundaries: Floats) -> Floats:
        """(STATES, ..., goals): the share of each state, given where each goal's boundary is.

        `boundaries` are depths, and broadcast against (..., goals).
        """
        places, elsewhere = self.place[goals], self.elsewhere[goals]
        made = self.motions.made(signals)
        moving, one_part = made[..., self.motion[goals]], elsewhere == NOTHING
        slope = self.places.slope(signals, places) * one_part
        closing = slope * self.motions.speed(signals)[..., None]
        off_course, turn = self.places.off_course(signals, places), self.motions.turn(signals)
        directions = np.flatnonzero(self._by_turning[goals])
        closing[..., directions] += np.sign(off_course[..., directions]) * turn[..., None]
        right_elsewhere = made[..., elsewhere] * ~one_part
        approaching, leaving = ramp(closing, 0.05, 0.35), ramp(closing, -0.05, -0.35)
        idle = 1 - approaching - leaving - right_elsewhere
        aiming = idle * ramp(slope, 0.6, 0.95)
        misplaced = (idle - aiming) * moving * (self.motion[goals] != ANYHOW)
        away = idle - aiming - misplaced

        inside = ramp(self.places.depth(signals, places) - boundaries, -0.5, 0.5)
        aim = aimed(off_course)
        right = inside * (moving * aim)
        inside[..., directions] *= aim[..., directions]
        outside = 1 - inside
        states = np.empty((len(STATES), *inside.shape), np.float32)
        states[0], states[1] = right + outside * right_elsewhere, inside - right
        for state, share in enumerate((approaching, aiming, leaving, misplaced, away), 2):
            np.multiply(outside, share, out=states[state])
        # Nobody gives credit for being "anywhere", so there the wrong motion is simply wrong.
        everywhere = np.flatnonzero(places == ANYWHERE)
        states[-1][..., everywhere] += states[1][..., everywhere]
        states[1][..., everywhere] = 0
        return states


def _fit(motion: Motion, place: Place) -> float:
    """How likely a motion is to be asked for in a place."""
    if place.words:
        return motion.weight * (motion.verb in place.words)
    if place.is_a_direction:
        return motion.weight * (motion.verb in ("stay", "stand still"))
    if motion.travels:
        return motion.weight * place.travel
    return 0 if place.stance else motion.weight
