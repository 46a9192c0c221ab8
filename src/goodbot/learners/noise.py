"""How many starts it takes to rank a generation.

Early in a search the genomes differ so much that two starts tell the better from the worse. As they
grow alike, luck decides more, and more starts are needed. A two-way analysis of variance of each
generation's rewards, by genome and by start, says how much of each there is.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

FEWEST_STARTS = 2
"""With one, luck and merit could not be told apart."""
FIRST_SHARE = 1 / 8
"""Of the most starts, for a search's first generation."""
CLARITY = 2
"""The variance of merit should be this many times that of luck in a mean over the starts."""
FADING = 0.7
"""The weight of the generations before, since one alone gives a poor estimate."""


class Noise(NamedTuple):
    """Fading sums of two variances of an episode's reward, and the starts that they call for."""

    merit: float = 0.0
    """Between genomes, if each had endless starts."""
    luck: float = 0.0
    """Of how well a start happens to suit a genome. A start that is easy for all adds nothing."""
    wanted: int | None = None

    def starts(self, most: int) -> int:
        """How many the next generation should get."""
        return min(most, max(FEWEST_STARTS, self.wanted or int(FIRST_SHARE * most)))

    def after(self, rewards: NDArray[np.float32]) -> Self:
        """With one more generation, whose rewards are (genomes, starts)."""
        genomes, starts = rewards.shape
        if min(genomes, starts) < 2:
            return self
        means = rewards.mean(axis=1, dtype=np.float64)
        rest = rewards - means[:, None]
        rest -= rest.mean(axis=0)
        luck = float((rest * rest).sum()) / ((genomes - 1) * (starts - 1))
        merit = FADING * self.merit + float(means.var(ddof=1)) - luck / starts
        luck += FADING * self.luck
        # An estimate of merit near 0 is mostly error, so the starts at most double.
        is_clear = CLARITY * luck < 2 * starts * merit
        wanted = max(1, math.ceil(CLARITY * luck / merit)) if is_clear else 2 * starts
        return self._replace(merit=merit, luck=luck, wanted=wanted)
