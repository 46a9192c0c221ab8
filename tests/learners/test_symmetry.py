"""A symmetric search proposes only networks that treat left and right alike."""

import numpy as np
import pytest

import goodbot
from goodbot.learners.coordinates import Coordinates
from goodbot.sim.stepper import Stepper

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


def outputs_for(task, brain, lights):
    """(steps, 2): the throttle and the steering, for each pair of readings in turn."""
    robot, outputs = Stepper(task, brain, real=True), []
    for pair in lights:
        robot.feel(
            dict.fromkeys(task.robot.readings, 0) | dict(zip(brain.inputs, pair, strict=True))
        )
        robot.run()
        outputs.append([robot.activity["throttle_output"], robot.activity["steering_output"]])
    return np.array(outputs)


def test_mirrored_readings_make_a_car_steer_the_other_way():
    inputs = {"brain.inputs": ["light_left", "light_right"]}
    task = goodbot.load_task("carbot", changes=BEHAVIORS | inputs)
    blank, random = goodbot.blank_brain(task), np.random.default_rng(0)
    coordinates = Coordinates(goodbot.Problem(task, blank), symmetric=True)
    brain = blank.with_genome(coordinates.genomes(random.normal(size=coordinates.size)))
    # Either car begins as if it had last turned left, so a bright light makes both turn at once.
    lights = np.vstack([(1, 0), random.random((200, 2)) ** 8])
    own, mirrored = (outputs_for(task, brain, each) for each in (lights, lights[:, ::-1]))
    np.testing.assert_allclose(mirrored, own * (1, -1), atol=1e-4)
    assert abs(own[:, 0]).max() > 0.1 and own[:, 1].min() < -0.1 and own[:, 1].max() > 0.1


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
