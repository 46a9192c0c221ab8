"""Episodes on an NVIDIA GPU: one thread an episode, running the same stages as the CPU.

A thread's registers cannot be indexed at run time. So here a table is not read as data: it is
compiled into one straight run of calls with constant rows, once for each task and shape of brain.
"""

import warnings
from typing import Any

import numba
import numpy as np
from numba import cuda
from numpy.typing import NDArray

from goodbot.errors import InputError
from goodbot.sim.lanes import group
from goodbot.sim.rows import GENOME, SEED, START
from goodbot.sim.stage import OPTIONS
from goodbot.sim.straight import Listing, run_straight

THREADS_A_BLOCK = 128


class CudaPlayer:
    """Plays episodes of one table. See `episode_kernel` for the arguments."""

    def __init__(self, memory: NDArray[np.int32], *program: Any) -> None:
        if not cuda.is_available():
            raise InputError(
                "--device cuda needs an NVIDIA GPU with its driver, and goodbot's cuda extra"
                ' (pip install ".[cuda]"); none was found, so use --device cpu'
            )
        # Numba warns of every small launch, such as that of one genome to validate.
        warnings.filterwarnings("ignore", ".*Grid size .* under-utilization")
        self._memory = cuda.to_device(memory)
        self._kernel = cuda.jit(episode_kernel(memory, *program))

    def play(self, genomes: Any, seeds: Any, starts: Any, steps: int, results: Any) -> None:
        """Fill `results`, (episodes, kept rows), with each genome's episode from each start."""
        given = [cuda.to_device(array) for array in (genomes, seeds, starts)]
        found = cuda.device_array(results.shape, np.float32)
        launch = self._kernel[-(-len(results) // THREADS_A_BLOCK), THREADS_A_BLOCK]
        launch(*given, steps, self._memory, found)
        found.copy_to_host(results)


def episode_kernel(
    memory: NDArray[np.int32],
    table: NDArray[np.int32],
    setup_lines: int,
    rows: int,
    genome_size: int,
    kept: NDArray[np.int32],
    ended: int,
) -> Any:
    """The function for one thread. It stops early once the row `ended` is set."""
    setup, step = (Listing.of(part, memory).text for part in np.split(table, [setup_lines]))
    kept_rows, shape = tuple(map(int, kept)), (1, rows)

    @numba.njit(forceinline=True, **OPTIONS)
    def play(
        block: Any, genome: Any, seed: Any, start: Any, steps: int, memory: Any, out: Any
    ) -> None:
        lanes = group(block, 0)
        lanes[SEED, 0], lanes[START, 0] = np.uint32(seed), np.uint32(start)
        for gene in range(genome_size):
            lanes[GENOME + gene, 0] = genome[gene]
        run_straight(lanes, memory, setup)
        for _ in range(steps):
            run_straight(lanes, memory, step)
            if lanes[ended, 0] > 0:
                break
        for column in range(len(kept_rows)):
            out[column] = lanes[kept_rows[column], 0]

    def kernel(
        genomes: Any, seeds: Any, starts: Any, steps: int, memory: Any, results: Any
    ) -> None:
        episode = cuda.grid(1)
        if episode < len(results):
            # Dividing 64 bits is slow on a GPU.
            genome = np.uint32(episode) // np.uint32(len(starts))
            start = episode - genome * len(starts)
            block = cuda.local.array(shape, np.float32)
            play(
                block,
                genomes[genome],
                seeds[genome],
                starts[start],
                steps,
                memory,
                results[episode],
            )

    return kernel
