"""Each network against its paper's equations in float64, and through all that a brain can do."""

import numpy as np
import pytest
from hardware.exported import run_exported
from scipy.special import expit

import goodbot


def dense(weights, *sources):
    return np.array(weights) @ np.concatenate([*sources, [1]])


def feedforward(brain, inputs, memory):
    for weights in brain.weights.values():
        inputs = expit(dense(weights, inputs))
    return inputs, memory


def ctrnn(brain, inputs, potentials):
    time_constants = 1 + np.exp(-np.array(brain.parameters["rates"]))
    drive = dense(brain.weights["hidden"], inputs, expit(potentials))
    potentials = potentials + (drive - potentials) / time_constants
    return expit(dense(brain.weights["output"], expit(potentials))), potentials


def gru(brain, inputs, hidden):
    reset, update = (expit(dense(brain.weights[g], inputs, hidden)) for g in ("reset", "update"))
    candidate = np.tanh(dense(brain.weights["candidate"], inputs, reset * hidden))
    hidden = (1 - update) * hidden + update * candidate
    return expit(dense(brain.weights["output"], hidden)), hidden


SHAPES = [
    (feedforward, {"layers": []}),
    (feedforward, {"hidden": 3}),
    (feedforward, {"layers": [7, 2, 6]}),
    (ctrnn, {"hidden": 2}),
    (ctrnn, {"hidden": 7}),
    (gru, {"hidden": 1}),
    (gru, {"hidden": 7}),
]


def made(equations, shape):
    keys = {"kind": equations.__name__, **shape}
    task = goodbot.load_task("avoid", changes={f"brain.{key}": keys[key] for key in keys})
    blank = goodbot.blank_brain(task)
    genome = blank.random_genomes(np.random.default_rng(1), 1)[0]
    return task, blank.with_genome(2 * genome)


@pytest.mark.parametrize(("equations", "shape"), SHAPES)
def test_it_follows_its_equations(equations, shape):
    task, brain = made(equations, shape)
    trace, memory = goodbot.record(task, brain, starts=1, steps=40), np.zeros(task.brain.hidden)
    seen = np.transpose([[trace.start[name][0], *trace[name][0]] for name in brain.inputs])
    for step in range(40):
        outputs, memory = equations(brain, seen[step] * brain.input_scales, memory)
        assert [trace[name][0, step] for name in brain.outputs] == pytest.approx(outputs, abs=2e-3)


@pytest.mark.parametrize(("equations", "shape"), SHAPES)
def test_it_is_stored_and_drawn(equations, shape, tmp_path):
    task, brain = made(equations, shape)
    brain.save(tmp_path / "brain.json")
    assert goodbot.load_brain(tmp_path) == brain
    drawn = {node.signal for node in brain.diagram().nodes} - {None}
    assert {*brain.inputs, *brain.inner_signals, *brain.outputs} == drawn
    assert drawn <= set(goodbot.record(task, brain, 1, 1))


@pytest.mark.parametrize("to", ["c", "micropython"])
@pytest.mark.parametrize(("equations", "shape"), SHAPES[::2])
def test_it_is_exported(equations, shape, to, tmp_path):
    exported, simulated = run_exported(*made(equations, shape), to, tmp_path, steps=40)
    assert exported == pytest.approx(simulated, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["feedforward", "ctrnn", "gru"])
def test_it_learns_to_avoid(kind):
    run = goodbot.train("avoid", seed=1, settings={"brain.kind": kind, "generations": 120})
    trace = goodbot.record(run.task, run.brain, starts=100, fresh=True)
    assert trace["touching"].mean() < 0.01 and trace["progress"].sum(axis=1).mean() > 4.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "remembers"), [("feedforward", False), ("ctrnn", True), ("gru", True)]
)
def test_only_the_recurrent_ones_solve_the_t_maze(kind, remembers):
    run = goodbot.train("t-maze", seed=1, settings={"brain.kind": kind})
    arrived = goodbot.record(run.task, run.brain, 200, fresh=True)["reached"].any(axis=1).mean()
    assert arrived > 0.9 if remembers else arrived < 0.62
