"""Whole episodes in bulk: every genome from every start, in slices over threads."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.brains import Brain, Genomes
from goodbot.errors import InputError, unknown
from goodbot.sim.drivers import Drivers
from goodbot.sim.lowering.task import lower
from goodbot.sim.packing import is_worth_packing
from goodbot.sim.player import Played, Player
from goodbot.sim.seeds import derive_seed
from goodbot.tasks.evaluation import MAX_STARTS, MAX_STEPS
from goodbot.tasks.task import Task

DEVICES = ("cpu", "cuda")
MAX_THREADS = 1024

_SLICE_STEPS = 1 << 20
"""Steps in a slice: milliseconds of work, so that Ctrl-C is answered and threads end together."""
_SLICE_GENES = 1 << 17
"""A slice's genomes stay in the cache while they are checked, packed and dealt."""
_GPU_SLICE_STEPS, _GPU_SLICE_EPISODES = 1 << 28, 1 << 21
_GPU_SLICE_GENES = 1 << 19, 1 << 21
"""The fewest that are worth a launch of their own, and the most."""
_TRACED_SLICE_VALUES = 1 << 18
"""A slice's trace stays in the processor's cache."""
_WORTH_A_THREAD = 1 << 15


class Slice(NamedTuple):
    """The episodes of some genomes from some starts, all in one arena."""

    genomes: slice
    starts: slice


class Episodes:
    """Plays a task with many genomes of one shape of brain.

    It measures formulas: each of `sums` added up over an episode, then each of `finals` at its end,
    then the least of each of `lowest` and the most of each of `highest`. The `traced` ones are
    recorded at every step, for `sample` and `each_slice`. `drivers` take over other robots.
    """

    def __init__(
        self,
        task: Task,
        brain: Brain,
        sums: Sequence[str] = ("reward",),
        finals: Sequence[str] = (),
        traced: Sequence[str] = (),
        *,
        lowest: Sequence[str] = (),
        highest: Sequence[str] = (),
        fresh: bool = False,
        threads: int | None = 1,
        device: str = "cpu",
        drivers: Drivers | None = None,
    ) -> None:
        self.task, self.brain, self.genome_size = task, brain, len(brain.genome)
        self.threads = thread_count(threads)
        if device not in DEVICES:
            raise InputError(unknown("device", device, DEVICES))
        if device == "cuda" and (traced or not sums):
            raise InputError("a Python reward runs on the CPU only; use --device cpu")
        options: dict[str, Any] = {
            "lowest": lowest,
            "highest": highest,
            "fresh": fresh,
            "drivers": drivers,
        }
        self._lower = functools.partial(lower, task, brain, traced, sums, finals, **options)
        measures = {"sum": sums, "final": finals, "min": lowest, "max": highest}
        self._kept = [f"{kind} {each}" for kind, formulas in measures.items() for each in formulas]
        self._traced, self._bodies = traced, len(task.roster)
        self.player = Player(task, self._lower(), self._kept, traced, device)
        self._can_pack = device == "cpu" and not traced and self._bodies == 1

    @functools.cached_property
    def _packed_player(self) -> Player:
        return Player(self.task, self._lower(packed=True), self._kept)

    def _player_for(self, starts: int, steps: int) -> Player:
        """The one for genomes that play so many starts in each arena."""
        packs = self._can_pack and is_worth_packing(self.brain, self.genome_size, starts, steps)
        return self._packed_player if packs else self.player

    def run(
        self, genomes: ArrayLike, starts: int, steps: int, seed: int | NDArray[np.uint32]
    ) -> NDArray[np.float32]:
        """Play every genome from every start. Returns (genomes, starts, measures).

        One seed gives every genome the same starts and noise; an array gives each its own.
        """
        genomes = self.checked(genomes, starts, steps)
        if (
            len(self.task.arenas) == 1
            and len(genomes)
            and self._is_brief(len(genomes) * starts * steps)
        ):
            # A steady-state GA makes thousands of such calls, and slicing would slow them.
            seeds, numbers = _seeds(seed, len(genomes)), np.arange(starts, dtype=np.uint32)
            player = self._player_for(starts, steps)
            return player.play(self._usable(genomes), seeds, numbers, steps, 0).results
        results = np.empty((len(genomes), starts, len(self._kept)), np.float32)

        def keep(part: Slice, played: Played) -> None:
            results[part] = played.results

        self.each_slice(genomes, starts, steps, seed, keep)
        return results

    def sample(
        self, genomes: ArrayLike, starts: int, steps: int, seed: int, at: Sequence[int] | slice
    ) -> dict[str, NDArray[np.float32]]:
        """Each `traced` formula after the steps `at`, as (genomes, starts, those steps).

        Step 0 is from before the first step.
        """
        genomes = self.checked(genomes, starts, steps)
        shape = len(self._traced), len(genomes), starts, len(np.arange(steps + 1)[at])
        values = np.empty(shape, np.float32)

        def keep(part: Slice, played: Played) -> None:
            values[:, *part] = np.moveaxis(played.by_episode(played.trace[:, at]), 1, -1)

        self.each_slice(genomes, starts, steps, seed, keep)
        return dict(zip(self._traced, values, strict=True))

    def checked(self, genomes: ArrayLike, starts: int, steps: int) -> NDArray[np.floating]:
        """The genomes as an array. It refuses wrong sizes, since the kernel checks nothing."""
        require_count("starts", starts, MAX_STARTS)
        require_count("steps", steps, MAX_STEPS)
        return self.brain.as_genomes(genomes, self.genome_size)

    def each_slice(
        self,
        genomes: NDArray[np.floating],
        starts: int,
        steps: int,
        seed: int | NDArray[np.uint32],
        take: Callable[[Slice, Played], None],
    ) -> None:
        """Play `checked` genomes a slice at a time. `take` may be called from several threads."""
        seeds, numbers = _seeds(seed, len(genomes)), np.arange(starts, dtype=np.uint32)
        arenas = len(self.task.arenas)
        player = self._player_for(-(-starts // arenas), steps)

        def play(part: Slice) -> None:
            some = self._usable(genomes[part.genomes], part.genomes.start)
            own = seeds[part.genomes], numbers[part.starts].copy()
            take(part, player.play(some, *own, steps, part.starts.start % arenas))

        parts = list(self._slices(len(genomes), starts, steps))
        if self.threads == 1 or len(parts) == 1 or self._is_brief(len(genomes) * starts * steps):
            for part in parts:
                play(part)
        else:
            # Leaving this loop early cancels the slices that have not begun.
            for _ in _pool(self.threads, os.getpid()).map(play, parts):
                pass

    def _is_brief(self, steps: int) -> bool:
        return steps * self._bodies < 2 * _WORTH_A_THREAD

    def _usable(self, genomes: NDArray[np.floating], first: int = 0) -> Genomes:
        if genomes.dtype != np.float32:
            with np.errstate(over="ignore"):
                genomes = genomes.astype(np.float32)
        usable = np.ascontiguousarray(genomes, np.float32)
        self.brain.check_genomes(usable, first)
        return usable

    def _slice_sizes(self, genomes: int, starts: int, steps: int) -> tuple[int, int]:
        """The most steps in a slice, and the most genes."""
        if self.player.gpu:
            # Checking and copying genomes is all that the host's threads have to share.
            fewest, most = _GPU_SLICE_GENES
            genes = min(max(genomes * self.genome_size // self.threads, fewest), most)
            return min(_GPU_SLICE_STEPS, _GPU_SLICE_EPISODES * steps), genes
        most = _TRACED_SLICE_VALUES // len(self._traced) if len(self._traced) else _SLICE_STEPS
        most = min(most, _SLICE_STEPS // self._bodies)
        # Every thread gets as many slices, so that none is left working alone at the end.
        share = max(genomes * starts * steps // self.threads, _WORTH_A_THREAD // self._bodies)
        return share // -(-share // most), _SLICE_GENES

    def _slices(self, genomes: int, starts: int, steps: int) -> Iterator[Slice]:
        most, genes = self._slice_sizes(genomes, starts, steps)
        lanes, arenas = self.player.lanes, len(self.task.arenas)
        episodes = -(-max(most // steps, 1) // lanes) * lanes
        for arena in range(min(arenas, starts)):
            at_once = max(episodes // len(range(arena, starts, arenas)), 1)
            at_once = min(at_once, max(genes // max(self.genome_size, 1), lanes))
            # With whole genomes to a lane, each genome is loaded once.
            at_once -= at_once % lanes if at_once > lanes else 0
            for genome in range(0, genomes, at_once):
                for start in range(arena, starts, episodes * arenas):
                    yield Slice(
                        slice(genome, genome + at_once),
                        slice(start, start + episodes * arenas, arenas),
                    )


def total_reward(results: NDArray[np.float32]) -> NDArray[np.float64]:
    """(genomes,): the first measure of what `Episodes.run` returned, added up over the starts."""
    # Several times faster than `sum` along so short an axis.
    return np.einsum("gs->g", results[:, :, 0], dtype=np.float64)


def _seeds(seed: int | NDArray[np.uint32], count: int) -> NDArray[np.uint32]:
    if not isinstance(seed, np.ndarray):
        return np.full(count, derive_seed(seed), np.uint32)
    if seed.shape != (count,):
        raise InputError(f"seed: expected one for each genome, got shape {seed.shape}")
    return seed.astype(np.uint32)


def require_count(name: str, value: object, most: int) -> None:
    """Refuse a value that is not a whole number from 1 to `most`."""
    if not isinstance(value, (int, Integral)) or not 1 <= int(value) <= most:
        raise InputError(f"{name}: expected a whole number from 1 to {most:,}, not {value!r}")


def thread_count(threads: int | None) -> int:
    """`threads`, or every core that this process may use."""
    if threads is None:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    require_count("threads", threads, MAX_THREADS)
    return threads


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A user's forked process would inherit the pool without its threads, and wait for ever."""
    return ThreadPoolExecutor(threads, "goodbot")
