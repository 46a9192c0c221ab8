# /// script
# requires-python = ">=3.11"
# dependencies = ["goodbot", "evosax==0.3.2", "jax==0.6.2"]
# [tool.uv.sources]
# goodbot = { path = "..", editable = true }
# ///
"""evosax's separable CMA-ES, with restarts, timed to a target for `training_time.py`.

It scores with goodbot's simulator, except on the carbot, where it has the one in `jax_peer.py` and
is compiled whole. Compiling is not timed, and neither is finding out that its mean is good enough.
"""

import functools
import itertools
import json
import sys

import fast_jax
import jax
import jax.numpy as jnp
import jax_peer
import numpy as np
from to_target import Stopwatch, held_out, tuned

import goodbot
from goodbot.sim.starts import start_poses

fast_jax.configure(wide=True)

from evosax.algorithms import Sep_CMA_ES  # noqa: E402

ROUND = 5
"""Generations between two looks at its mean."""
ROUNDS_A_SEARCH = 40
POPULATIONS, SPREADS = (16, 64), (2, 8)


@functools.cache
def strategy_for(population, size):
    """Its start, and a step that tells the scores of one generation and asks for the next."""
    strategy = Sep_CMA_ES(population_size=population, solution=jnp.zeros(size))
    usual = strategy.default_params

    def begin(seed, spread):
        key = jax.random.key(seed)
        state = strategy.init(key, jnp.zeros(size), usual.replace(std_init=spread))
        return *strategy.ask(key, state, usual), key

    def step(search, scores):
        genomes, state, key = search
        key, asking = jax.random.split(key)
        state, _ = strategy.tell(key, genomes, -scores, state, usual)
        return *strategy.ask(asking, state, usual), key

    return jax.jit(begin), jax.jit(step)


@functools.cache
def round_in_goodbot(task, step, starts):
    def play(search, number):
        for generation in range(ROUND * number, ROUND * (number + 1)):
            scores = goodbot.score(task, np.asarray(search[0]), starts, seed=generation, threads=1)
            search = step(search, scores.astype(np.float32))
        return search

    return play


@functools.cache
def round_in_jax(task, step, starts):
    poses = jnp.float32(start_poses(task.layouts[0], task.robot, fresh=False)).T

    def generation(search, _):
        genomes, _, key = search
        keys = jnp.tile(jax.random.bits(key, (starts,)), len(genomes))
        totals = jax_peer.episodes(jnp.repeat(genomes.T, starts, axis=1), poses, keys)
        return step(search, totals.reshape(-1, starts).sum(axis=1)), None

    return jax.jit(lambda search, number: jax.lax.scan(generation, search, length=ROUND)[0])


def run(task, target, seed, limit, population, spread, starts):
    begin, step = strategy_for(population, len(goodbot.blank_brain(task).genome))
    play = (round_in_jax if task.name == "carbot" else round_in_goodbot)(task, step, starts)
    jax.block_until_ready(play(play(begin(0, 1.0), 0), 0))
    glance, exam = held_out(task, 64), held_out(task)

    def score_of(genome):
        return exam(genome) if (rough := glance(genome)) > 0.8 * target else rough

    watch, number = Stopwatch(target, limit), seed * 1_000_000
    while not watch.is_over:
        if number % ROUNDS_A_SEARCH == 0:
            search = begin(number, float(spread))
        search = play(search, number)
        watch.examine(score_of, np.asarray(search[1].mean))
        number += 1
    return watch.result()


def main(task, target, **trials):
    task = goodbot.load_task(task)
    if task.brain.kind == "fsm":
        task = task.changed({"brain.kind": "elman"})
    few_and_many = (6, 24) if task.episode.steps < 100 else (2, 8)
    counts = few_and_many if task.episode.starts > 1 else [1]
    choices = [
        {"population": population, "spread": spread, "starts": starts}
        for starts, population, spread in itertools.product(counts, POPULATIONS, SPREADS)
    ]
    return tuned(functools.partial(run, task, target), choices, **trials)


if __name__ == "__main__":
    print(json.dumps(main(**json.load(sys.stdin))))
