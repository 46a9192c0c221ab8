"""The network of behaviors: its auction in plain Python, and its mirror image."""

import numpy as np
import pytest
from hardware.exported import run_exported

import goodbot
from goodbot.learners.coordinates import Coordinates
from goodbot.learners.symmetry import symmetry_of


def sumo(hidden=9):
    return goodbot.load_task("sumo", changes={"brain": {"kind": "behaviors", "hidden": hidden}})


def drawn(task, seed, symmetric=False):
    """A brain as a search first draws it."""
    blank = goodbot.blank_brain(task)
    space = Coordinates(goodbot.Problem(task, blank), symmetric=symmetric)
    return blank.with_genome(space.genomes(np.random.default_rng(seed).normal(size=space.size)))


def motors_for(brain, readings, side=1):
    """Its motors at each step, with the behavior that set them."""
    bid_weights, output_weights = map(np.array, brain.weights.values())
    lengths = 32 / (1 + np.exp(-np.array(brain.parameters["durations"])))
    winner, bid, until, units = None, 0, 0, np.zeros(brain.hidden + 1)
    for step, seen in enumerate((readings - brain.input_offsets) * brain.input_scales):
        bids = bid_weights @ [*seen, *units, 1]
        if step >= until:
            winner, bid = None, 0
        if bids.max() > bid:
            winner = int(bids.argmax())
            bid, until = bids[winner], step + lengths[winner]
        units = np.append(np.arange(brain.hidden) == winner, side if winner is None else 0)
        left, right = np.clip(1.2 * np.sin(np.pi / 3 * (output_weights @ [*units, 1])), -1, 1)
        if winner is not None and abs(right - left) >= 0.1:
            side = np.sign(right - left)
        yield left, right, winner


def test_it_follows_its_equations():
    task, winners = sumo(), set()
    for seed in range(8):
        brain = drawn(task, seed)
        trace = goodbot.record(task, brain, starts=1, steps=80, seed=seed)
        seen = np.transpose([[trace.start[name][0], *trace[name][0]] for name in brain.inputs])
        steps = int(trace["alive"].sum())
        left, right, chosen = zip(*motors_for(brain, seen[:steps]), strict=True)
        motors = np.array([trace[name][0, :steps] for name in brain.outputs])
        assert motors == pytest.approx(np.array([left, right]), abs=2e-3)
        winners |= set(chosen)
    assert None in winners and len(winners) > 6


def test_a_range_sensor_reads_0_when_it_sees_nothing():
    brain = goodbot.blank_brain(sumo())
    offset, scale = dict(zip(brain.inputs, brain.scaling, strict=True))["range_ahead"]
    assert (np.array([0.6, 0]) - offset) * scale == pytest.approx([0, 1])


@pytest.mark.parametrize("hidden", [4, 9, 20])
def test_a_symmetric_one_does_to_the_right_what_it_does_to_the_left(hidden):
    brain = drawn(sumo(hidden), 0, symmetric=True)
    random = np.random.default_rng(0)
    readings = np.where(random.random((300, 9)) < 0.05, random.random((300, 9)), 0)
    readings = readings / brain.input_scales + brain.input_offsets
    mirrored = readings[:, [1, 0, 3, 2, 8, 7, 6, 5, 4]]
    own = np.array([each[:2] for each in motors_for(brain, readings)])
    its = np.array([each[:2] for each in motors_for(brain, mirrored, side=-1)])
    # Only where twins bid just the same does the first win on both sides.
    assert np.isclose(own, its[:, ::-1], atol=1e-5).mean() > 0.8
    assert abs(own[:, 0] - own[:, 1]).max() > 0.1


def test_there_is_no_symmetry_if_a_behavior_lacks_its_twin():
    task = sumo(5)
    assert symmetry_of(goodbot.blank_brain(task), task.robot) is None


def test_it_is_stored_drawn_and_exported(tmp_path):
    task = goodbot.load_task("avoid", changes={"brain.kind": "behaviors"})
    brain = drawn(task, 1)
    brain.save(tmp_path / "brain.json")
    assert goodbot.load_brain(tmp_path) == brain
    shown = {node.signal for node in brain.diagram().nodes} - {None}
    assert shown == {*brain.inputs, *brain.inner_signals, *brain.outputs}
    exported, simulated = run_exported(task, brain, "c", tmp_path / "c", steps=60)
    assert exported == pytest.approx(simulated, abs=1e-4)
    assert len(np.unique(simulated, axis=0)) > 1
