"""Whether a task's default training succeeds with every seed. See docs/research/training-time.md.

    uv run benchmarks/every_seed.py [TASK...] [--seeds 20] [--first 0] [--whole]

The tasks of goodbot 0.1 are in `training_time.py`.
"""

import argparse
import functools
import math
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
from timing import processor_name
from to_target import HELD_OUT_SEED

import goodbot
from goodbot.runs.training import prepare
from goodbot.sim.measuring import Measures

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from swarm_rig import gathering, published_brain

STARTS = 1000
EXAMS = 20
"""In a run, evenly spaced."""


def measured(task, brain, *measures):
    """Each measure's values, from starts that no training sees."""
    episodes = Measures(task, brain, measures, fresh=True)
    return episodes.run([brain.genome], STARTS, task.episode.steps, HELD_OUT_SEED)[0].T


@functools.cache
def published_gathering(task):
    return gathering(task, published_brain())


# Each judge returns whether a brain passes, and the figures that decide it.
def homing(task, brain):
    battery, away = measured(task, brain, "min(battery)", "mean(target_distance > 0.2)")
    roams = 100 * ((battery > 0) & (away > 0.5)).mean()
    return roams >= 90, {"% last and roam": roams}


def push(task, brain):
    [cleared] = 100 * measured(task, brain, "last(can_in_ring == 0 and ring)").mean(axis=1)
    return cleared >= 90, {"% cleared": cleared}


def chase(task, brain):
    [touching] = measured(task, brain, "mean(prey_touches_robot)")
    caught, held = 100 * (touching > 0).mean(), 100 * touching.mean()
    return caught >= 90 and held > 50, {"% caught": caught, "% of the time on it": held}


def swarm(task, brain):
    spread, cluster = gathering(task, brain)
    their_spread, their_cluster = published_gathering(task)
    passes = spread < 1.05 * their_spread and cluster > their_cluster - 0.02
    return passes, {"cm of spread": 100 * spread, "% in the cluster": 100 * cluster}


def soccer(task, brain):
    still, chaser = (
        goodbot.match(task, [brain, name], STARTS, threads=1).tally()
        for name in ("still", "ball_chaser")
    )
    won, lead = 100 * still.wins / STARTS, 100 * (chaser.wins - chaser.losses) / STARTS
    return won >= 90 and lead > 0, {"% won against still": won, "points ahead of the chaser": lead}


def sumo(task, brain):
    wins = [goodbot.match(task, [brain, name], STARTS, threads=1).wins for name in task.scripts]
    least = 100 * min(wins) / STARTS
    return least >= 80, {"% won against the hardest script": least}


JUDGES = {judge.__name__: judge for judge in (homing, chase, push, swarm, soccer, sumo)}


def exams(task, seed):
    """Train, and examine the brain that would be kept, now and then. The clock stops for exams."""
    training, seconds, examined = prepare(task, seed=seed, threads=1), 0.0, None
    learner, judge = training.learner, JUDGES[task.name]
    for exam in range(1, EXAMS + 1):
        began = time.process_time()
        while not training.is_over and learner.progress < exam / EXAMS:
            training.advance()
        seconds += time.process_time() - began
        if not np.array_equal(learner.best, examined):
            examined = learner.best.copy()
            passes, figures = judge(task, learner.brain)
        yield passes, figures | {"% of the run": 100 * learner.progress, "s": seconds}


def try_seed(task, seed, whole):
    """Whether the last exam is passed, and its figures. Unless `whole`, a pass ends the run."""
    passed_at, relapses = None, 0
    for passes, figures in exams(task, seed):
        if passes and not whole:
            break
        if passed_at is not None:
            relapses += not passes
        elif passes:
            passed_at = figures["% of the run"]
    if whole:
        figures["% of the run to a pass"] = math.inf if passed_at is None else passed_at
        figures["later exams failed"] = relapses
    return passes, figures


def try_seeds(task, seeds, whole):
    """Print each seed's figures, then their least, median and most."""
    rows, passed = [], 0
    for seed in seeds:
        passes, figures = try_seed(task, seed, whole)
        rows.append(figures)
        passed += passes
        shown = ", ".join(f"{value:.1f} {unit}" for unit, value in figures.items())
        print(f"{task.name} {seed:3}: {shown}{'' if passes else '  FAILS'}", flush=True)
    print(f"{task.name}: {passed} of {len(rows)} pass")
    for unit in rows[0]:
        values = [row[unit] for row in rows]
        print(f"  {min(values):.1f}, {median(values):.1f}, {max(values):.1f} {unit}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", nargs="*", metavar="TASK", default=list(JUDGES))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="tune settings from 100 on")
    parser.add_argument("--whole", action="store_true", help="go on after a pass, to the end")
    options = parser.parse_args()
    if unknown := set(options.tasks) - set(JUDGES):
        parser.error(f"no mark for {', '.join(sorted(unknown))}; choose from {', '.join(JUDGES)}")
    seeds = range(options.first, options.first + options.seeds)
    print(processor_name())
    for name in options.tasks:
        try_seeds(goodbot.load_task(name), seeds, options.whole)
