"""A symmetric search proposes only networks that treat left and right alike."""

import numpy as np
import pytest

import goodbot
from goodbot.learners.coordinates import Coordinates

BEHAVIORS = {"brain.kind": "behaviors", "brain.hidden": 10}


def coordinates_for(changes):
    task = goodbot.load_task("line", changes=BEHAVIORS | changes)
    brain = goodbot.blank_brain(task)
    return brain, Coordinates(goodbot.Problem(task, brain), sensor_gain=3, symmetric=True)


@pytest.mark.parametrize("preset", ["3pi", "cutebot"])
def test_about_half_of_the_genes_are_free_and_each_genome_has_its_point(preset):
    brain, coordinates = coordinates_for({"robot.preset": preset})
    point = np.random.default_rng(0).normal(size=coordinates.size)
    assert coordinates.size < 0.6 * len(brain.genome)
    np.testing.assert_allclose(coordinates.points(coordinates.genomes(point)), point, atol=1e-4)


@pytest.mark.parametrize(
    "changes",
    [
        {"robot.sensors.floor_left.at": ["38 mm", "15 mm"]},
        {"brain.muted": ["floor_left"]},
        {"brain.inputs": ["floor_left", "floor_center"]},
        {"brain.inputs": ["floor_left", "floor_right", "turn"]},
        {"brain.kind": "elman"},
        {"brain.inputs": ["floor_center"]},
    ],
)
def test_without_a_mirror_image_every_gene_is_free_and_the_setting_is_refused(changes):
    brain, coordinates = coordinates_for(changes)
    assert coordinates.size == len(brain.genome)
    with pytest.raises(goodbot.InputError, match=r"symmetric.*unless a behaviors"):
        goodbot.train("line", settings=BEHAVIORS | changes | {"symmetric": True, "generations": 1})
