"""A match: every contestant plays every other, on each side for half of the bouts."""

from collections.abc import Sequence
from itertools import combinations
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.analysis.bouts import Bout, Contestant, Entry, Pairing, Tally, opponents_in
from goodbot.analysis.evaluation import evaluation_task
from goodbot.display import Displayable
from goodbot.errors import InputError, unknown, warn
from goodbot.progress import progress_bar
from goodbot.sim.episodes import require_count
from goodbot.tasks import Task

BOUTS = 200
MAX_BOUTS, MAX_CONTESTANTS = 100_000, 64

Who = int | str
"""A contestant's name, or its place in the list that was given, counting from 0."""


class Standing(NamedTuple):
    """One line of a match's table."""

    rank: int
    """From 1, by wins less losses. Equals share a rank, and are listed by name."""
    name: str
    tally: Tally


class Match(Displayable):
    """The results of a match, from which any bout can be replayed. See `match`."""

    def __init__(
        self,
        task: Task,
        contestants: Sequence[Contestant],
        bouts: int = BOUTS,
        seed: int = 0,
        threads: int | None = None,
        progress: bool = False,
    ) -> None:
        require_count("bouts", bouts, MAX_BOUTS)
        require_opponent(task)
        self.task = evaluation_task(task)
        """The game."""
        self.names = [contestant.name for contestant in contestants]
        """The contestants, in the order that they were given."""
        self.bouts = bouts
        """How many each pair played."""
        self.seed = seed
        """What their starts and their noise came from."""
        self._entries = [Entry(self.task, contestant) for contestant in contestants]
        pairs = list(combinations(range(len(contestants)), 2))
        self._points = {}
        with progress_bar("Playing", progress and len(pairs) > 1) as show:
            for pair in pairs:
                self._points[pair] = self._play(*pair, threads)
                show(len(self._points) / len(pairs))

    def _play(self, first: int, second: int, threads: int | None) -> NDArray[np.float32]:
        """The first one's points. Bouts 2n and 2n + 1 have one start, with the sides changed."""
        points, is_repetitive = np.empty(self.bouts, np.float32), self.bouts > 2
        for side, sign in enumerate((1, -1)[: self.bouts]):
            pairing = self._pairing(first, second, side)
            results = pairing.play(len(points[side::2]), self.seed, threads)
            points[side::2] = sign * results[:, 0]
            is_repetitive &= not np.ptp(results, axis=0).any()
        if is_repetitive:
            warn(
                f"every bout of {self.names[first]} and {self.names[second]} on a side goes the"
                " same way, so the intervals mean nothing; let the starts vary, or add noise"
            )
        return points

    def _pairing(self, first: int, second: int, number: int) -> Pairing:
        home, away = sorted((first, second), reverse=bool(number % 2))
        return Pairing(self._entries[home], self._entries[away])

    def _number(self, who: Who) -> int:
        if isinstance(who, Integral) and 0 <= who < len(self.names):
            return int(who)
        if who not in self.names:
            raise InputError(unknown("contestant", who, self.names))
        return self.names.index(str(who))

    def _pair(self, who: Who, against: Who) -> tuple[int, int]:
        first, second = self._number(who), self._number(against)
        if first == second:
            raise InputError(f"{self.names[first]} did not play itself; name two contestants")
        return first, second

    def points(self, who: Who = 0, against: Who = 1) -> NDArray[np.float32]:
        """(bouts,): above 0 for a win. In even bouts the one given earlier is the task's robot."""
        first, second = self._pair(who, against)
        return (
            self._points[first, second].copy() if first < second else -self._points[second, first]
        )

    def tally(self, who: Who = 0, against: Who | None = None) -> Tally:
        """A contestant's wins, draws and losses against one other, or against them all."""
        everyone = [n for n in range(len(self.names)) if n != self._number(who)]
        rivals: Sequence[Who] = everyone if against is None else [against]
        return Tally.of(np.array([self.points(who, rival) for rival in rivals]))

    def p_value(self, who: Who = 0, against: Who = 1) -> float:
        """How often luck alone would give two equal contestants a gap as large as this pair's.

        It is a sign test over the starts, since the two bouts from one start go together.
        """
        from scipy import stats

        by_start = np.add.reduceat(np.sign(self.points(who, against)), range(0, self.bouts, 2))
        better, _, worse = Tally.of(by_start)
        return float(stats.binomtest(better, better + worse).pvalue) if better + worse else 1.0

    @property
    def wins(self) -> int:
        """The bouts that the first contestant won."""
        return self.tally().wins

    @property
    def draws(self) -> int:
        """The bouts that the first contestant drew."""
        return self.tally().draws

    @property
    def losses(self) -> int:
        """The bouts that the first contestant lost."""
        return self.tally().losses

    @property
    def standings(self) -> list[Standing]:
        """Every contestant's tally, the best first."""
        tallies = {name: self.tally(name) for name in self.names}
        margins = {name: tally.wins - tally.losses for name, tally in tallies.items()}
        return [
            Standing(
                1 + sum(other > margins[name] for other in margins.values()), name, tallies[name]
            )
            for name in sorted(margins, key=lambda name: (-margins[name], name))
        ]

    def bout(self, who: Who = 0, against: Who = 1, number: int | None = None) -> Bout:
        """The recording of a pair's bout, counting from 0.

        Without a `number` it is the first that ended as most of theirs did.
        """
        if number is None:
            outcomes = np.sign(self.points(who, against))
            number = int(np.argmax(outcomes == 1 - np.argmax(self.tally(who, against))))
        if not isinstance(number, Integral) or not 0 <= number < self.bouts:
            raise InputError(f"number: expected 0 to {self.bouts - 1:,}, not {number!r}")
        return self._pairing(*self._pair(who, against), number).record(number // 2, self.seed)

    def __repr__(self) -> str:
        table = ", ".join(f"{name}: {tally.wins} wins" for _, name, tally in self.standings)
        return f"Match({self.task.name}, {table})"


def require_opponent(task: Task) -> None:
    """Refuse a task that is no game for two sides."""
    if not opponents_in(task):
        raise InputError(
            f"{task.name} has no opponent, so there is no match to play; add one under [others], as"
            " the task sumo does, or compare the brains with `goodbot evaluate`"
        )
