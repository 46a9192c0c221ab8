"""How fast a task runs here."""

import time

import numpy as np

from goodbot.brains import blank_brain
from goodbot.sim.episodes import Episodes
from goodbot.tasks import Task

_LONG_ENOUGH = 0.05
_MOST_GENES = 1 << 26


def steps_per_second(
    task: Task, threads: int, device: str = "cpu", specialize: bool = False
) -> float:
    """How many steps of a task untrained brains take in a second.

    Steps after an episode has ended do not count. `specialize` first compiles the step, as a long
    job would.
    """
    brain, lengths = blank_brain(task), (task.episode.starts, task.episode.steps)
    scoring, counting = (
        Episodes(task, brain, [each], threads=threads, device=device)
        for each in ("reward", "alive")
    )
    if specialize:
        scoring.player.specialize()

    def seconds() -> float:
        began = time.perf_counter()
        scoring.run(genomes, *lengths, seed=0)
        return time.perf_counter() - began

    genomes = brain.random_genomes(np.random.default_rng(0), 64)
    while min(seconds(), seconds()) < _LONG_ENOUGH and genomes.size < _MOST_GENES:
        genomes = brain.random_genomes(np.random.default_rng(0), 2 * len(genomes))
    steps = counting.run(genomes, *lengths, seed=0).sum(dtype=np.float64)
    return float(steps) / min(seconds() for _ in range(3))
