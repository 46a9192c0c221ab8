"""Scoring on an NVIDIA GPU: the carbot beside JAX, and every task beside the CPU.

uv run --extra cuda --with "jax[cuda13]" benchmarks/gpu.py [GENOMESxSTARTSxSTEPS ...] [TASK ...]
"""

import os
import sys
import time
from functools import partial

import numpy as np
from numba import cuda
from timing import fastest, processor_name

import goodbot
from goodbot.sim.episodes import Episodes
from goodbot.sim.starts import start_poses
from goodbot.tasks import built_in

SHAPES = ["1024x6x20", "16384x6x20", "262144x6x20", "16384x16x200", "4096x64x1000"]
UNROLLS = (1, 4, 10)
"""Steps that JAX compiles together. Each saves launches, and takes longer to compile."""

best = partial(fastest, repeats=9, clock=time.perf_counter)


def jax_scorer(starts, steps, unroll):
    """The carbot of `jax_peer.py`, with all its episodes at once."""
    import jax
    import jax.numpy as jnp
    from jax_peer import episodes

    @jax.jit
    def score(weights, poses):
        # The weights are broadcast over the starts. Copied for each, they overflow the cache.
        numbers = jnp.arange(starts * weights.shape[1], dtype=jnp.uint32).reshape(starts, -1)
        keys, none = numbers * jnp.uint32(0x85EBCA6B), jnp.zeros(numbers.shape)
        return episodes(weights, poses, keys, none, steps, unroll).sum(axis=0)

    return score


def beside_jax(count, starts, steps):
    import jax.numpy as jnp

    task = goodbot.load_task("carbot")
    genomes = goodbot.blank_brain(task).random_genomes(np.random.default_rng(0), count)
    poses = jnp.float32(start_poses(task.layouts[0], task.robot, fresh=False).T)
    ours, weights = partial(goodbot.score, task, genomes, starts, steps), genomes.T.copy()
    resident = jnp.asarray(weights)
    scorers = [jax_scorer(starts, steps, unroll) for unroll in UNROLLS]
    # As in JAX, each genome has starts of its own here.
    means = (
        ours(np.arange(count, dtype=np.uint32), device="cuda").mean(),
        float(scorers[0](resident, poses).mean()),
    )
    times = {
        "goodbot": best(partial(ours, device="cuda")),
        "JAX": min(best(lambda f=f: np.asarray(f(weights, poses))) for f in scorers),
        "JAX with genomes and scores left on the GPU": min(
            best(lambda f=f: f(resident, poses).block_until_ready()) for f in scorers
        ),
        "goodbot on every core of the CPU": best(ours),
    }
    print(f"{count} x {starts} x {steps}: mean scores {means[0]:.1f} and JAX's {means[1]:.1f}")
    for name, took in times.items():
        rate = count * starts * steps / took / 1e9
        print(f"  {name}: {rate:.3g} billion steps a second, {took / times['goodbot']:.2f}x")


def beside_the_cpu(name):
    task = goodbot.load_task(name)
    brain = goodbot.blank_brain(task)
    genomes = brain.random_genomes(np.random.default_rng(0), 8192)
    starts, steps = 32, 100
    make = partial(Episodes, task, brain, ["reward", "alive"], ["x"], threads=None)
    cpu, began = make(), time.perf_counter()
    gpu, compiling = make(device="cuda"), time.perf_counter() - began
    runs = [partial(each.run, genomes, starts, steps, 0) for each in (cpu, gpu)]
    on_cpu, on_gpu = (run() for run in runs)
    rates = [on_cpu[..., 1].sum(dtype=float) / best(run, repeats=2) / 1e6 for run in runs]
    print(
        f"{name}: compiles in {compiling:.0f} s; {rates[1]:,.0f} million steps a second, and"
        f" {rates[0]:,.0f} on the CPU; {(on_cpu == on_gpu).all(axis=2).mean():.2%} of episodes"
        f" are the same bits, {np.isclose(on_cpu, on_gpu, 1e-3, 1e-3).all(axis=2).mean():.2%} close"
    )


def main(wanted):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    print(f"{cuda.get_current_device().name}, {os.cpu_count()} cores of {processor_name()}")
    for each in wanted or [*SHAPES, *built_in()]:
        if each[0].isdigit():
            beside_jax(*map(int, each.split("x")))
        else:
            beside_the_cpu(each)


if __name__ == "__main__":
    main(sys.argv[1:])
