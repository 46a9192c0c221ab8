"""A quick game for the tests of matches."""

from pathlib import Path

import numpy as np

import goodbot

DUEL = Path(__file__).parent / "samples" / "duel.toml"


def duel(**changes):
    return goodbot.load_task(DUEL, changes={k.replace("__", "."): v for k, v in changes.items()})


def random_brain(task, seed=0):
    blank = goodbot.blank_brain(task)
    return blank.with_genome(blank.random_genomes(np.random.default_rng(seed), 1)[0])
