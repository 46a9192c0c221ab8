import numpy as np
import pytest
from scenes import EVERYTHING, task_from

import goodbot

FORMULAS = ["reward", "x", "speed", "abs(turn) / 100 - y", "max(x, y)", "touching"]


@pytest.mark.parametrize("task", [goodbot.load_task("carbot"), task_from(EVERYTHING)])
def test_each_measure_is_that_of_the_recording(task):
    blank = goodbot.blank_brain(task)
    genomes = 3 * blank.random_genomes(np.random.default_rng(0), 5)
    kinds = ["max", "mean", "last", "sum", "min"]
    measures = [f"{kind}({formula})" for formula in FORMULAS for kind in kinds]
    values = goodbot.measure(task, genomes, measures, starts=7, steps=60, seed=3)
    assert values.shape == (5, 7, 30)
    for genome, measured in zip(genomes, values, strict=True):
        trace = goodbot.record(task, blank.with_genome(genome), 7, 60, 3, signals=FORMULAS)
        for start, alive in enumerate(trace["alive"] == 1):
            lived = [trace[formula][start, alive] for formula in FORMULAS]
            expected = [[f.max(), f.mean(), f[-1], f.sum(), f.min()] for f in lived]
            assert measured[start] == pytest.approx(np.ravel(expected), rel=1e-4, abs=1e-4)
    scores = goodbot.score(task, genomes, 7, 60, 3)
    assert values[..., measures.index("sum(reward)")].sum(axis=1) == pytest.approx(scores, rel=1e-5)


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        (["x"], "write sum, mean, last"),
        (["median(x)"], "write sum, mean, last"),
        (["min(x, y)"], r"measure 'min\(x, y\)'"),
        (["sum(x) + sum(y)"], "of one formula"),
        (["sum(sped)"], "did you mean 'speed'"),
        ([], "give 1 to 256"),
    ],
)
def test_a_wrong_measure_is_named(measures, message):
    with pytest.raises(goodbot.InputError, match=message):
        goodbot.measure("carbot", np.zeros((1, 89)), measures)
