"""The line follower: what it estimates, where it drives, and its way through search and export."""

import numpy as np
import pytest
from hardware.exported import run_exported

import goodbot
from goodbot.brains import parse_brain
from goodbot.hardware.export import build_program
from goodbot.learners.coordinates import Logarithms

RADIUS = 0.4
RING = {"circle": [0.7, 0.7, RADIUS], "width": 0.019}
ON_WHITE = {"size": [1.4, 1.4], "patches": [RING]}
ON_BLACK = {
    "size": [1.4, 1.4],
    "line": "white",
    "patches": [{"rectangle": [0, 0, 1.4, 1.4]}, {**RING, "brightness": 1}],
}


def on_a_ring(changes, guess=0):
    """The trace of an untrained guess once it has settled, and the meters that it keeps inside."""
    task = goodbot.load_task("line", changes={"arena": ON_WHITE, **changes})
    blank = goodbot.blank_brain(task)
    trace = goodbot.record(task, blank.with_genome(blank.guesses[guess]), 16, 700)
    assert np.median(trace["laps"][:, -1]) > 0.5
    late = {name: trace[name][:, 500:] for name in ("x", "y", "heading", *blank.inner_signals)}
    return late, RADIUS - np.hypot(late["x"] - 0.7, late["y"] - 0.7)


@pytest.mark.parametrize("arena", [ON_WHITE, ON_BLACK])
def test_the_second_guess_keeps_farther_inside_the_loop(arena):
    changes = {"robot.preset": "maqueen-plus", "arena": arena}
    first, second = (np.median(on_a_ring(changes, guess)[1]) for guess in (0, 1))
    assert second > first + 0.003


def test_its_estimates_are_of_where_it_really_is():
    late, inside = on_a_ring({"robot.preset": "maqueen-plus"}, guess=1)
    heading = np.radians(late["heading"])
    way = np.sign((late["x"] - 0.7) * np.sin(heading) - (late["y"] - 0.7) * np.cos(heading))
    assert np.median(way * late["hidden_side"]) == 1
    assert np.median(way * late["hidden_bend"]) > 0.02
    assert np.median(abs(late["hidden_offset"] - way * inside)) < 0.006 < np.median(inside)


def test_one_sensor_crosses_the_tape_to_the_inner_edge():
    _, staying = on_a_ring({"robot.preset": "spike"})
    _, crossing = on_a_ring({"robot.preset": "spike"}, guess=1)
    assert (staying.mean(axis=1) < 0).mean() > 0.25
    assert (crossing.mean(axis=1) > 0.008).mean() > 0.8


@pytest.mark.parametrize(
    "changes",
    [
        {"robot.preset": "xrp", "brain.inputs": ["floor_right", "floor_left"]},
        {"brain.inputs": ["floor_center", "floor_left"]},
        {"brain.muted": ["floor_far_left"]},
    ],
)
def test_it_follows_a_line_with_any_floor_sensors(changes):
    assert np.median(abs(on_a_ring(changes)[1])) < 0.03


@pytest.mark.parametrize("kind", ["car", "unicycle"])
def test_it_follows_a_line_with_a_throttle_and_steering(kind):
    robot = goodbot.load_task("line").robot.model_dump(include={"body", "sensors", "step_time"})
    robot["drive"] = {"kind": kind, "speed": 0.3, "turn_rate": 200, "lag": 0.05}
    brain = {"kind": "follower", "inputs": ["floor_left", "floor_right"]}
    content = {"name": "ring", "robot": robot, "arenas": [ON_WHITE | {"line": "black"}]}
    task = goodbot.Task.parse(content | {"brain": brain}, "ring")
    trace = goodbot.record(task, goodbot.blank_brain(task), 16, 700)
    assert np.median(trace["laps"][:, -1]) > 0.7


def test_an_input_that_is_no_floor_sensor_is_refused():
    task = goodbot.load_task("line", changes={"brain.inputs": ["floor_left", "bump_left"]})
    with pytest.raises(goodbot.InputError, match=r"only floor sensors, and bump_left .* elman"):
        goodbot.blank_brain(task)


@pytest.mark.parametrize(
    ("part", "key", "wrong", "words"),
    [
        ("gains", "power", -1, "gains.power"),
        ("gains", "agility", 3, "gains.agility"),
        ("build", "places", [0.0], "build.places: expected 5"),
    ],
)
def test_a_wrong_number_in_its_file_is_named(part, key, wrong, words):
    content = goodbot.blank_brain(goodbot.load_task("line")).model_dump()
    content[part][key] = wrong
    with pytest.raises(goodbot.InputError, match=words):
        parse_brain(content, "file")


def test_every_untrained_genome_is_a_follower():
    brain = goodbot.blank_brain(goodbot.load_task("line", changes={"robot.preset": "e-puck"}))
    for genome in brain.random_genomes(np.random.default_rng(0), 20):
        assert parse_brain(brain.with_genome(genome).model_dump(), "untrained")


def test_every_point_of_a_search_is_a_follower():
    blank = goodbot.blank_brain(goodbot.load_task("line", changes={"robot.preset": "e-puck"}))
    space, random = Logarithms(blank), np.random.default_rng(0)
    for genome in space.genomes(random.normal(0, 1000, (20, space.size))):
        np.testing.assert_array_equal(blank.with_genome(genome).genome, genome)
    point = -abs(random.normal(size=space.size))
    np.testing.assert_allclose(space.points(space.genomes(point)), point, atol=1e-4)


def test_each_guess_has_its_turn_and_then_the_best_goes_on():
    settings = {"generations": 6, "guessing": 0.66, "episode.steps": 20}
    run = goodbot.train("line", settings=settings)
    assert [row["searches"] for row in run.history] == [1, 1, 2, 2, 3, 3]


def test_guessing_is_refused_for_a_network():
    with pytest.raises(goodbot.InputError, match=r"guessing.*unless the brain is a new line"):
        goodbot.train("line", settings={"brain.kind": "elman", "guessing": 0.5, "generations": 1})


@pytest.mark.parametrize("to", ["c", "micropython"])
@pytest.mark.parametrize("preset", ["e-puck", "spike"])
def test_it_is_exported(preset, to, tmp_path):
    task = goodbot.load_task("line", changes={"robot.preset": preset})
    exported, simulated = run_exported(task, goodbot.blank_brain(task), to, tmp_path, steps=60)
    assert exported == pytest.approx(simulated, abs=2e-3)
    assert np.ptp(simulated) > 0.2


@pytest.mark.parametrize("preset", ["cutebot", "cutebot-pro", "maqueen", "maqueen-plus"])
def test_a_microbit_v1_has_the_time_and_the_room_for_it_in_makecode(preset):
    changes = {"robot.preset": preset, "wiring.board": "microbit-v1"}
    task = goodbot.load_task("line", changes=changes)
    assert "brain.ts" in build_program(task, goodbot.blank_brain(task), "makecode").files
