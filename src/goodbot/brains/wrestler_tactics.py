"""A wrestler's tactics, the ranges in which a search looks for them, and untrained ones."""

from typing import Any

import numpy as np

from goodbot.brains.base import Bounded, Genomes
from goodbot.model import Model


class Move(Model):
    """Two timed strokes toward one side. `own` is the power of that side's wheel."""

    own: Bounded
    other: Bounded
    seconds: Bounded
    then_own: Bounded
    then_other: Bounded
    then_seconds: Bounded
    firmness: Bounded
    """The share of the move during which no border interrupts it."""


class Pursuit(Model):
    """How it drives between moves, and when they begin. Lengths are in meters."""

    sight: Bounded
    """It ignores what is farther off."""
    steering: Bounded
    """How hard it turns toward an opponent that is at right angles to it."""
    slowing: Bounded
    """How much power it gives up for that."""
    search_power: Bounded
    search_turn: Bounded
    """With nothing in sight, toward the side where the opponent last was."""
    touching: Bounded
    """Nearer than this, it pushes."""
    push_power: Bounded
    push_steering: Bounded
    lean: Bounded
    """A steady turn in a push, toward the side where the opponent last was."""
    near: Bounded
    """At the border, an opponent nearer than this calls for `cornered` or `brink`."""
    patience: Bounded
    """The seconds of pushing that make a stalemate."""
    dodge_range: Bounded
    """It dodges when an opponent ahead comes this near; never, if this is below 0."""


class Moves(Model):
    """Its answer to each event. If several happen at once, the first counts."""

    cornered: Move
    """The border is under its rear, and the opponent is near."""
    backed: Move
    """The border is under its rear."""
    brink: Move
    """The border is under its front, and the opponent is near."""
    edge: Move
    """The border is under its front."""
    stalemate: Move
    dodge: Move


class Tactics(Model):
    """All that a wrestler learns."""

    pursuit: Pursuit
    moves: Moves

    @property
    def genome(self) -> Genomes:
        """The numbers of the pursuit, and then those of each move."""
        parts = [self.pursuit.model_dump(), *self.moves.model_dump().values()]
        return np.array([number for part in parts for number in part.values()], np.float32)

    @classmethod
    def of(cls, genome: Genomes) -> "Tactics":
        """The tactics that a genome stands for."""
        genes = iter(genome.tolist())

        def taken(model: type[Model]) -> dict[str, Any]:
            return {name: next(genes) for name in model.model_fields}

        content = {"pursuit": taken(Pursuit), "moves": {name: taken(Move) for name in MOVES}}
        return cls.parse(content, "genome")


MOVES = list(Moves.model_fields)

_RANGES = {
    "sight": (0.15, 0.65),
    "steering": (0, 4.8),
    "slowing": (0, 2.4),
    "search_power": (-0.6, 1),
    "search_turn": (0.2, 1.3),
    "touching": (0, 0.07),
    "push_power": (0.6, 2),
    "push_steering": (0, 3.6),
    "lean": (-0.5, 0.5),
    "near": (0, 0.3),
    "patience": (1, 9),
    "dodge_range": (-0.3, 0.3),
    # Powers reach past 1, so that a search finds it easy to stay at full power.
    **dict.fromkeys(["own", "other", "then_own", "then_other"], (-1.5, 1.5)),
    "seconds": (0, 0.45),
    "then_seconds": (-0.1, 0.4),
    "firmness": (0, 1.5),
}
_GENES = [("", name) for name in Pursuit.model_fields]
_GENES += [(move, name) for move in MOVES for name in Move.model_fields]
LOWEST, HIGHEST = np.array([_RANGES[name] for _, name in _GENES]).T
"""The ends of each gene's range."""

_RETREAT = {"own": -1.0, "other": -1.0}
_ADVANCE = {"own": 1.0, "other": 1.0}
_FIRST_GUESS = {"backed": _ADVANCE, "brink": _RETREAT, "edge": _RETREAT}
_PLAIN = {
    "": {"lean": 0.0},
    **dict.fromkeys(
        ["cornered", "backed", "stalemate"], _ADVANCE | {"then_own": 1.0, "then_other": 1.0}
    ),
    **dict.fromkeys(["brink", "edge"], _RETREAT | {"then_own": 0.7, "then_other": -0.7}),
    "dodge": {"own": 0.2, "other": 1.0, "then_own": 1.0, "then_other": 1.0},
}
_PLAIN_SPREAD, _OTHER_SPREAD = 0.08, 0.25
"""Among untrained wrestlers, as shares of a gene's range."""


def _middles_but(given: dict[str, dict[str, float]]) -> Genomes:
    genes = [given.get(move, {}).get(name, sum(_RANGES[name]) / 2) for move, name in _GENES]
    return np.array(genes, np.float32)


FIRST_GUESS = _middles_but(_FIRST_GUESS)
"""Where a search begins. It drives away from the border, and has no answer to being cornered."""


def plain_genomes(random: np.random.Generator, count: int) -> Genomes:
    """Wrestlers that know no tricks: they drive away from the border, and otherwise as it falls."""
    is_set = [name in _PLAIN[move] for move, name in _GENES]
    spreads = np.where(is_set, _PLAIN_SPREAD, _OTHER_SPREAD) * (HIGHEST - LOWEST)
    draws = random.standard_normal((count, len(_GENES))).astype(np.float32)
    return np.clip(_middles_but(_PLAIN) + spreads * draws, LOWEST, HIGHEST).astype(np.float32)
