"""Episodes on an NVIDIA GPU: one thread an episode, running the same stages as the CPU.

A thread's registers cannot be indexed at run time. So here a table is not read as data: it is
compiled as straight code, once for each task and shape of brain.
"""

import functools
import threading
import warnings
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import cuda
from numpy.typing import DTypeLike, NDArray

from goodbot.errors import InputError
from goodbot.sim.lanes import group
from goodbot.sim.rows import GENOME, SEED, START
from goodbot.sim.stage import OPTIONS
from goodbot.sim.straight import Listing, run_straight

THREADS_A_BLOCK = 128

_FLOATS, _NUMBERS, _COUNT = numba.float32[::1], numba.uint32[::1], numba.uint32
SIGNATURE = numba.void(_FLOATS, _NUMBERS, _COUNT, _COUNT, _COUNT, numba.int32[::1], _FLOATS)


class Episode(NamedTuple):
    """All that the code for one thread depends on."""

    setup: str
    step: str
    """Each is the text of a `Listing`."""
    rows: int
    genome_size: int
    kept: tuple[int, ...]
    """The rows that are the results."""
    ended: int
    """The row that stops it early."""

    @classmethod
    def of(
        cls,
        memory: NDArray[np.int32],
        table: NDArray[np.int32],
        setup_lines: int,
        rows: int,
        genome_size: int,
        kept: NDArray[np.int32],
        ended: int,
    ) -> "Episode":
        """That of a table, whose first lines set it up."""
        setup, step = (Listing.of(part, memory).text for part in np.split(table, [setup_lines]))
        return cls(setup, step, rows, genome_size, tuple(kept.tolist()), ended)


class CudaPlayer:
    """Plays episodes of one table, from any number of the host's threads at once."""

    def __init__(self, memory: NDArray[np.int32], episode: Episode) -> None:
        if not cuda.is_available():
            raise InputError(
                "--device cuda needs an NVIDIA GPU with its driver, and goodbot's cuda extra"
                ' (pip install ".[cuda]"); none was found, so use --device cpu'
            )
        # Numba warns of every small launch, such as that of one genome to validate.
        warnings.filterwarnings("ignore", ".*Grid size .* under-utilization")
        self._memory, self._kernel = cuda.to_device(memory), _compiled(episode)

    def play(self, genomes: Any, seeds: Any, starts: Any, steps: int, results: Any) -> None:
        """Fill `results`, (episodes, kept rows), with each genome's episode from each start."""
        genes = _port.holding("genes", genomes.ravel())
        numbers = _port.holding("numbers", np.concatenate([seeds, starts]))
        found = _port.room("results", results.size, np.float32)
        launch = self._kernel[-(-len(results) // THREADS_A_BLOCK), THREADS_A_BLOCK, _port.stream]
        counts = map(np.uint32, (len(genomes), len(starts), steps))
        launch(genes, numbers, *counts, self._memory, found)
        _port.stream.synchronize()
        results[:] = np.asarray(found)[: results.size].reshape(results.shape)


class _Port(threading.local):
    """A host thread's own stream, and arrays in the host's memory that the GPU reads and writes.

    They are kept, since allocating and copying would take far longer than most kernels.
    """

    def __init__(self) -> None:
        self._arrays: dict[str, Any] = {}

    @functools.cached_property
    def stream(self) -> Any:
        return cuda.stream()

    def room(self, name: str, size: int, dtype: DTypeLike) -> Any:
        if name not in self._arrays or len(self._arrays[name]) < size:
            self._arrays[name] = cuda.mapped_array(1 << size.bit_length(), dtype)
        return self._arrays[name]

    def holding(self, name: str, values: NDArray[Any]) -> Any:
        array = self.room(name, len(values), values.dtype)
        np.asarray(array)[: len(values)] = values
        return array


_port = _Port()


@functools.lru_cache(maxsize=16)
def _compiled(episode: Episode) -> Any:
    """Shared, since self-play makes a new player of the same table for every season."""
    return cuda.jit(SIGNATURE)(episode_kernel(episode))


def episode_kernel(episode: Episode) -> Any:
    """The function for one thread. Its `numbers` are the genomes' seeds, and then the starts."""
    setup, step, rows, genome_size, kept, ended = episode
    shape = 1, rows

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
        for column in range(len(kept)):
            out[column] = lanes[kept[column], 0]

    def kernel(
        genes: Any, numbers: Any, genomes: Any, starts: Any, steps: Any, memory: Any, results: Any
    ) -> None:
        number = cuda.grid(1)
        # Dividing 64 bits is slow on a GPU.
        genome = np.uint32(number) // starts
        if genome < genomes:
            start = number - np.intp(genome) * starts
            block = cuda.local.array(shape, np.float32)
            own, out = genes[genome * genome_size :], results[number * len(kept) :]
            play(block, own, numbers[genome], numbers[genomes + start], steps, memory, out)

    return kernel
