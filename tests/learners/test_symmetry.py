"""A symmetric search proposes only networks that treat left and right alike."""

import numpy as np
import pytest

import goodbot
from goodbot.learners.coordinates import Coordinates


def coordinates_for(changes):
    task = goodbot.load_task("line", changes=changes)
    brain = goodbot.blank_brain(task)
    return brain, Coordinates(goodbot.Problem(task, brain), sensor_gain=3, symmetric=True)


def motors(brain, readings):
    """The brain's outputs at each step, by its equations."""
    hidden, outputs = np.zeros(brain.hidden), []
    for *inputs, side in readings:
        bend = [side, *side * (2 * np.array(inputs) - 1)]
        drive = np.tanh(np.dot(brain.weights["hidden"], [*inputs, *hidden, *bend, 1]))
        hidden += (drive - hidden) / (1 + np.exp(-np.array(brain.parameters["rates"])))
        outputs.append(np.dot(brain.weights["output"], [*inputs, *hidden, *bend, 1]))
    return np.array(outputs)


def mirror_images(random, count):
    """Readings of a row of sensors, with the side of the bend last; and their mirror image."""
    readings, sides = random.random((20, count)), random.integers(-1, 2, (20, 1))
    return np.hstack([readings, sides]), np.hstack([readings[:, ::-1], -sides])


@pytest.mark.parametrize("hidden", [1, 4, 9])
@pytest.mark.parametrize("preset", ["3pi", "cutebot"])
def test_mirrored_readings_exchange_the_wheels(preset, hidden):
    blank, coordinates = coordinates_for({"robot.preset": preset, "brain.hidden": hidden})
    random = np.random.default_rng(hidden)
    point = random.normal(size=coordinates.size)
    brain = blank.with_genome(coordinates.genomes(point))
    readings, mirrored = mirror_images(random, len(brain.inputs))
    plain = motors(brain, readings)
    np.testing.assert_allclose(motors(brain, mirrored), plain[:, ::-1], atol=1e-4)
    assert np.ptp(plain[:, 0] - plain[:, 1]) > 0.1
    unmirrored = len(brain.parameters["bends"])
    assert coordinates.size - unmirrored < 0.6 * (len(brain.genome) - unmirrored)
    np.testing.assert_allclose(coordinates.points(brain.genome), point, atol=1e-4)


def test_mirrored_readings_make_a_car_steer_the_other_way():
    task = goodbot.load_task("carbot", changes={"brain.kind": "steering"})
    task = task.changed({"brain.inputs": [*task.robot.sensors][-2:], "brain.muted": []})
    blank = goodbot.blank_brain(task)
    coordinates = Coordinates(goodbot.Problem(task, blank), symmetric=True)
    random = np.random.default_rng(0)
    brain = blank.with_genome(coordinates.genomes(random.normal(size=coordinates.size)))
    readings, mirrored = mirror_images(random, 2)
    np.testing.assert_allclose(
        motors(brain, mirrored), motors(brain, readings) * (1, -1), atol=1e-4
    )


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
    with pytest.raises(goodbot.InputError, match=r"symmetric.*unless a steering or"):
        goodbot.train("line", settings={**changes, "symmetric": True, "generations": 1})
