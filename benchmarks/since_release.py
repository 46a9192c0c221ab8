"""Scoring the release's own tasks, today and in the release. See docs/research/speed.md.

    uv run --with cmaes==0.13.1 benchmarks/since_release.py

They have one robot, without mass, so they show what a task pays for features that it does not use.
"""

import json
import os
import subprocess
import sys

import numpy as np
from timing import fastest, processor_name, use_one_core
from training_time import TASKS, release, source_of

import goodbot

ROUNDS = 3
GENOMES, STARTS, STEPS = 1024, 16, 50


def rate(source):
    """Million steps a second, of whichever goodbot this process finds."""
    task = goodbot.load_task(source)
    genomes = goodbot.blank_brain(task).random_genomes(np.random.default_rng(0), GENOMES)
    seconds = fastest(lambda: goodbot.score(task, genomes, starts=STARTS, steps=STEPS, seed=0))
    return GENOMES * STARTS * STEPS / seconds / 1e6


def compare():
    use_one_core()
    command = [sys.executable, __file__, *map(source_of, TASKS)]
    sides = os.environ | {"PYTHONPATH": str(release())}, os.environ
    rounds = [
        [json.loads(subprocess.check_output(command, env=side)) for side in sides]
        for _ in range(ROUNDS)
    ]
    print(processor_name())
    for index, name in enumerate(TASKS):
        before, today = (max(each[side][index] for each in rounds) for side in (0, 1))
        print(f"{name:14}{before:7.1f} then{today:7.1f} today{today / before:7.2f}x")


if __name__ == "__main__":
    if sources := sys.argv[1:]:
        print(json.dumps([rate(source) for source in sources]))
    else:
        compare()
