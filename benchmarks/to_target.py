"""The processor time until a learner has a brain of a given held-out score.

As a script it trains with whichever goodbot is on the path, today's or the release's. It reads the
arguments of `main` as JSON, and prints the result. The peers use `Stopwatch` and `tuned` too.
"""

import json
import math
import statistics
import sys
import time

import numpy as np

import goodbot
from goodbot.analysis.evaluation import evaluation_task
from goodbot.runs.training import prepare
from goodbot.sim.episodes import Episodes

HELD_OUT_SEED = 2**31


class Stopwatch:
    """Times one run, leaving out the time for which its brains are examined."""

    def __init__(self, target, limit=math.inf):
        self.target, self.limit = target, limit
        self.score, self.reached = -math.inf, math.inf
        self._began = time.process_time()

    @property
    def seconds(self):
        return time.process_time() - self._began

    @property
    def is_over(self):
        return self.reached < math.inf or self.seconds > self.limit

    def examine(self, score_of, brain):
        seconds = self.seconds
        self.score = float(score_of(brain))
        if self.score >= self.target:
            self.reached = min(self.reached, seconds)
        self._began = time.process_time() - seconds

    def result(self):
        """`reached` is the seconds to the target, or infinity. `score` is the last brain's."""
        return {"reached": self.reached, "seconds": self.seconds, "score": self.score}


def held_out(task, starts=None):
    """A function that gives genomes' mean reward an episode, on starts that no training sees."""
    exam = evaluation_task(task)
    episodes = Episodes(exam, goodbot.blank_brain(task), fresh=True)
    lengths = min(starts or math.inf, exam.evaluation.starts), exam.episode.steps
    return lambda genomes: episodes.run(np.atleast_2d(genomes), *lengths, HELD_OUT_SEED).mean()


def tuned(run, choices, tuning_seeds, seeds, limit):
    """The runs of a peer with the settings that were quickest, or scored most, on other seeds."""
    best, record = None, (math.inf, math.inf)
    for settings in choices:
        runs = [run(seed, min(limit, record[0]), **settings) for seed in tuning_seeds]
        merit = (
            statistics.median(each["reached"] for each in runs),
            -statistics.median(each["score"] for each in runs),
        )
        if merit < record:
            best, record = settings, merit
    return {"settings": best, "runs": [run(seed, limit, **best) for seed in seeds]}


def train(task, learner, seed, target, to_the_end):
    """Examine each brain that would be kept if the run stopped, until one reaches the target."""
    score_of, examined = held_out(task), None
    watch = Stopwatch(target)
    training = prepare(task, learner, seed, threads=1)
    while not training.is_over and (to_the_end or not watch.is_over):
        training.advance()
        best = training.learner.best
        if best is not examined and not watch.is_over:
            watch.examine(score_of, examined := best)
    watch.examine(score_of, best)
    return watch.result() | {"genome": best.tolist()}


def main(task, learner, seeds, target=-math.inf, to_the_end=False, genomes=()):
    """Train with each of `seeds`, and score each of `genomes`."""
    task = goodbot.load_task(task)
    # The first run loads the kernel and makes the pool of starts.
    train(task, learner, 0, -math.inf, to_the_end=False)
    untrained = goodbot.blank_brain(task).random_genomes(np.random.default_rng(0), 64)
    return {
        "runs": [train(task, learner, seed, target, to_the_end) for seed in seeds],
        "scores": [float(held_out(task)(genome)) for genome in genomes],
        "untrained": float(held_out(task)(untrained)),
    }


if __name__ == "__main__":
    print(json.dumps(main(**json.load(sys.stdin))))
