"""One program's tables, and the call of the kernel or the GPU that plays episodes with them."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.brains import Genomes
from goodbot.sim.kernel import GROUPS, kernel, new_block
from goodbot.sim.lanes import WIDTH
from goodbot.sim.packing import Packed
from goodbot.sim.program import RESET, STEP, Program, only_if
from goodbot.sim.rows import GENOME
from goodbot.sim.specializing import Specialized, specialized
from goodbot.tasks import Task

_CROWD = 9
"""So many bodies fill the processor's cache with a single group of worlds."""
_BRIEF_SECONDS = 0.005
"""A player that has worked for less does not even look for straight code."""


class Played(NamedTuple):
    """What the kernel returns for one slice. Each of its lanes plays `turns` episodes in a row."""

    results: NDArray[np.float32]
    """(genomes, starts, measures)"""
    trace: NDArray[np.float32]
    """(signals, steps + 1, turns, lanes)"""

    def by_episode(self, values: NDArray[np.floating]) -> NDArray[np.floating]:
        """Turn (..., turns, lanes), as in the trace, into (..., genomes, starts)."""
        genomes, starts = self.results.shape[:2]
        flat = values.swapaxes(-1, -2).reshape(*values.shape[:-2], -1)
        return flat[..., : genomes * starts].reshape(*values.shape[:-2], genomes, starts)


class Player:
    """Plays episodes on the calling thread. `kept` and `traced` are names of the program's rows."""

    def __init__(
        self,
        task: Task,
        program: Program,
        kept: Sequence[str],
        traced: Sequence[str] = (),
        device: str = "cpu",
    ) -> None:
        self.program = program
        self.kept, self.traced = (
            np.array([program.rows[name] for name in names], np.int32) for names in (kept, traced)
        )
        self.tables = [_table(program, arena, task.can_end) for arena in range(len(task.arenas))]
        """Each arena's table, and how many of its lines set an episode up."""
        self.memory, self._kernel = program.memory(), kernel(bool(program.bodies))
        self.lanes = WIDTH * (GROUPS if len(task.roster) < _CROWD else 1)
        """How many episodes it plays at once."""
        is_plain = not traced and program.gene_order is None
        self._can_relay = task.can_end and is_plain
        # Lessons trace their episodes, and must never wait for the compiler. Packed genomes are
        # of large networks, whose loops straight code does not speed up.
        self._gains_by_compiling = is_plain
        self._seconds = 0.0
        self._straight: dict[int, Specialized] = {}
        self.gpu = []
        if device == "cuda":
            from goodbot.sim.cuda import CudaPlayer, Episode

            self.gpu = [
                CudaPlayer(self.memory, Episode.of(self.memory, table, setup_lines, *self.sizes))
                for table, setup_lines in self.tables
            ]

    @property
    def sizes(self) -> tuple[int, int, NDArray[np.int32], int]:
        """What a `cuda.Episode` needs besides a table."""
        program = self.program
        return program.row_count, program.first_own_row - GENOME, self.kept, program.rows["ended"]

    def play(
        self,
        genomes: Genomes,
        seeds: NDArray[np.uint32],
        starts: NDArray[np.uint32],
        steps: int,
        arena: int,
    ) -> Played:
        """Every genome from every start, in one arena."""
        packed, turns = None, -(-len(genomes) * len(starts) // self.lanes)
        if self.program.gene_order is not None:
            packed = Packed(genomes, seeds, starts, self.program.gene_order, self.lanes // WIDTH)
            genomes, seeds, starts, turns = (
                packed.genomes,
                packed.seeds,
                packed.starts,
                packed.turns,
            )
        episodes = len(genomes) * len(starts)
        groups = -(-episodes // (turns * WIDTH))
        results = np.empty((len(genomes), len(starts), len(self.kept)), np.float32)
        trace = np.empty((len(self.traced), steps + 1, turns, groups * WIDTH), np.float32)
        flat = results.reshape(episodes, len(self.kept))
        if self.gpu:
            self.gpu[arena].play(genomes, seeds, starts, steps, flat)
        else:
            self._run(arena, groups, turns, steps, (genomes, seeds, starts), flat, trace)
        return Played(packed.unpacked(results) if packed else results, trace)

    def specialize(self) -> None:
        """Compile each arena's step now, as a long job does by itself."""
        for arena in range(len(self.tables) if self._gains_by_compiling else 0):
            self._straight_code(arena).compile()

    def _run(
        self,
        arena: int,
        groups: int,
        turns: int,
        steps: int,
        episodes: tuple[Any, Any, Any],
        results: NDArray[np.float32],
        trace: NDArray[np.float32],
    ) -> None:
        (table, setup_lines), together = self.tables[arena], groups
        straight = self._straight.get(arena)
        if straight and straight.line is not None and groups % straight.groups == 0:
            table, together = np.concatenate([table[:setup_lines], straight.line]), straight.groups
        relays = self._can_relay and turns > 1
        block = new_block((1 + relays) * groups * WIDTH, self.program.row_count)
        ended, began = self.program.rows["ended"] if relays else 0, time.thread_time()
        self._kernel(
            block, together, table, setup_lines, self.memory, steps, turns, ended,
            *episodes, self.kept, results, self.traced, trace,
        )  # fmt: skip
        seconds = time.thread_time() - began
        self._seconds += seconds
        if self._gains_by_compiling and self._seconds > _BRIEF_SECONDS:
            self._straight_code(arena).count(seconds)

    def _straight_code(self, arena: int) -> Specialized:
        if arena not in self._straight:
            table, setup_lines = self.tables[arena]
            step, groups = table[setup_lines:], self.lanes // WIDTH
            self._straight[arena] = specialized(step, self.program, groups)
        return self._straight[arena]


def _table(program: Program, arena: int, can_end: bool) -> tuple[NDArray[np.int32], int]:
    setup = program.table(["begin", *RESET], arena)
    first, rest = (program.table(phases, arena) for phases in (STEP[:1], STEP[1:]))
    if can_end:
        rest = only_if(program.rows["alive"], rest)
    return np.concatenate([setup, first, rest]), len(setup)
