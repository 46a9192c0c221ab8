import os
import subprocess
import sys

import numpy as np
import pytest
from scenes import task_from
from stopping import hand_over

import goodbot
from goodbot import InputError, train
from goodbot.analysis.evaluation import evaluate_genomes
from goodbot.brains import kinds_with
from goodbot.learners.coordinates import Coordinates
from goodbot.learners.gaussian import Gaussian
from goodbot.learners.noise import Noise
from goodbot.runs.training import prepare

SMALL = {"population": 8, "least_steps": 0, "validation_starts": 8}


def cma(task="carbot", **settings):
    return prepare(task, "cma", 1, settings, threads=1).learner


@pytest.mark.parametrize(
    "brain",
    [{"kind": kind} for kind in kinds_with("real-valued")]
    + [{"memory": False}, {"kind": "feedforward", "layers": []}],
)
def test_coordinates_go_there_and_back(brain):
    task = goodbot.load_task("carbot", changes={"brain": brain})
    brain = goodbot.blank_brain(task)
    coordinates = Coordinates(goodbot.Problem(task, brain), sensor_gain=3, output_gain=2)
    genomes = brain.random_genomes(np.random.default_rng(0), 5)
    np.testing.assert_allclose(coordinates.genomes(coordinates.points(genomes)), genomes, atol=1e-6)


def test_a_bias_coordinate_is_the_sum_of_a_unit_whose_inputs_are_at_their_middle():
    task = goodbot.load_task("carbot")
    blank = goodbot.blank_brain(task)
    point = np.random.default_rng(0).normal(size=89)
    brain = blank.with_genome(Coordinates(goodbot.Problem(task, blank), 3, 2).genomes(point))
    middles = [0, 0, 0, 0, 0.5, 0.5, 0]
    sums = np.dot(brain.input_weights, middles) + 0.5 * np.sum(brain.context_weights, axis=1)
    np.testing.assert_allclose(
        sums + brain.hidden_bias, blank.with_genome(point).hidden_bias, atol=1e-5
    )


@pytest.mark.parametrize(
    ("covariance", "population"), [("diagonal", 48), ("full", 48), ("diagonal", 600)]
)
def test_ask_and_tell_find_the_top_of_a_hill(covariance, population):
    plain = {"brain.kind": "ctrnn", "brain.hidden": 1, "max_spread": 1000}
    learner = cma("line", covariance=covariance, population=population, **plain)
    top = np.linspace(-3, 3, len(learner.best))
    for _ in range(70):
        genomes = learner.ask()
        learner.tell(genomes, -((genomes - top) ** 2).sum(axis=1))
    np.testing.assert_allclose(learner.ask().mean(axis=0), top, atol=0.05)


def test_the_full_form_learns_the_shape_of_a_slanting_valley():
    random = np.random.default_rng(0)
    axes = np.linalg.qr(random.normal(size=(6, 6)))[0] * np.geomspace(1, 100, 6)
    errors = {}
    for diagonal in (True, False):
        gaussian = Gaussian.around(np.ones(6), 1.0, diagonal)
        for _ in range(200):
            draws = gaussian.draw(random, 16)
            gaussian.adapt(draws, -np.square(draws.points @ axes).sum(axis=1))
        errors[diagonal] = abs(gaussian.mean).max()
    assert errors[False] < 1e-6 and errors[True] > 1e-2
    # The covariance has become the inverse of the valley's curvature, whose condition is 10,000.
    assert np.linalg.cond(axes.T @ gaussian.covariance @ axes) < 20


CRUISE = """
name = "cruise"
[robot]
body = { radius = 0.04 }
drive = { kind = "wheels", speed = 0.5, track = 0.08 }
sensors.front = { kind = "range" }
[arena]
size = [3, 3]
[rules]
cruise = { reward = "-abs(speed - 0.2) - abs(turn) / 150" }
[episode]
steps = 15
"""


@pytest.mark.parametrize("seed", range(4))
def test_it_finds_a_speed_between_none_and_full(seed):
    run = train(task_from(CRUISE), "cma", seed, settings={"generations": 200}, threads=1)
    speeds = goodbot.record(run.task, run.brain, signals="speed")["speed"]
    assert speeds.mean() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("seed", [4, 5])
def test_refining_leaves_full_power_even_when_a_step_off_it_is_punished(seed):
    """With these seeds, exploring finds nothing better than full power, which scores -30."""
    task = task_from(CRUISE).changed({"rules.cruise.reward": "-abs(speed - 0.25) - abs(turn) / 2"})
    settings = {"least_steps": 300, "validation_starts": 16, "adapt_starts": False}
    assert train(task, "cma", seed, settings=settings, threads=1).history[-1]["best_score"] > -15


FINGERPRINT = """
import hashlib
import numpy as np
from goodbot.runs.training import prepare

for covariance, generations in (("diagonal", 300), ("full", 40)):
    settings = {"generations": generations, "covariance": covariance, "least_steps": 0}
    training = prepare("carbot", "cma", settings=settings, threads=1)
    training.run()
    for part in training.learner.state()["strategy"].values():
        print(hashlib.sha256(np.asarray(part).tobytes()).hexdigest())
"""


@pytest.mark.slow
def test_its_last_bit_does_not_depend_on_the_processors_instructions():
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    older_processors = [
        {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": " ".join(found)},
        {"OPENBLAS_CORETYPE": "Sandybridge", "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA"},
    ]
    results = {
        subprocess.check_output([sys.executable, "-c", FINGERPRINT], env=os.environ | changes)
        for changes in [{}, *older_processors]
    }
    assert len(results) == 1


def test_a_generation_shares_its_starts_and_the_next_has_new_ones():
    learner = cma(**SMALL)
    twins = np.tile(learner.ask()[0], (8, 1))
    first = learner.score(twins)
    learner.advance()
    assert len(set(first)) == 1
    assert learner.score(twins)[0] != first[0]


def test_it_adds_starts_to_a_short_task_unless_the_starts_were_asked_for():
    for settings, starts in ({"adapt_starts": False}, 150), ({"episode.starts": 40}, 40):
        learner = cma(**settings)
        counted = learner.problem.actions
        learner.score(learner.ask())
        assert learner.problem.actions - counted == 48 * starts * 20


@pytest.mark.parametrize(("luck", "fewest", "most"), [(0, 2, 2), (3, 14, 24), (100, 64, 64)])
def test_the_starts_settle_where_merit_shows_through_luck(luck, fewest, most):
    """Merit's variance is 1, so 2 × luck² starts are needed, however hard each start is for all."""
    random, noise, counts = np.random.default_rng(0), Noise(), []
    for _ in range(40):
        counts.append(starts := noise.starts(64))
        rewards = random.normal(size=(48, 1)) + random.normal(0, 50, starts)
        noise = noise.after((rewards + random.normal(0, luck, rewards.shape)).astype(np.float32))
    assert fewest <= np.median(counts[10:]) <= most


def test_it_saves_starts_only_while_a_robot_alone_explores():
    def starts_played(task="avoid", **settings):
        learner = cma(task, **settings)
        learner.score(learner.ask()[:4])
        return learner.problem.actions / 4 / learner.problem.task.episode.steps

    assert starts_played() == 2
    assert starts_played(explore=0) == starts_played(covariance="full") == 15
    assert starts_played("push", adapt_starts=True) < starts_played("push")


def test_a_search_that_stalls_gives_way_to_another():
    settings = SMALL | {"generations": 35, "patience": 5, "explore": 1}
    run = train("carbot", "cma", settings=settings, reward=lambda signals: 0 * signals["x"])
    assert [row["searches"] for row in run.history[::10]] == [1, 2, 3, 4]


def test_caution_multiplies_punishments_and_nothing_else():
    learner = cma(caution=3)
    task, genome = learner.problem.task, learner.ask()[0]
    rewards = goodbot.record(task, learner.problem.brain.with_genome(genome), seed=5)["reward"]
    assert rewards.min() < 0 < rewards.max()
    assert learner.problem.score([genome], 5) == np.where(rewards < 0, 3 * rewards, rewards).sum()


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
def test_it_resumes_exactly_across_restarts(covariance):
    settings = SMALL | {"generations": 30, "patience": 1, "explore": 0.6, "covariance": covariance}
    whole, resumed = cma(**settings), cma(**settings)
    while whole.progress < 1:
        hand_over(whole, resumed)
        assert resumed.advance() == whole.advance()
    assert whole.refining
    assert whole.brain == resumed.brain


def test_a_large_brain_trains_in_the_diagonal_form_and_is_refused_in_the_full_one():
    large = {"brain.hidden": 120, "generations": 5} | SMALL
    assert len(train("carbot", "cma", settings=large).brain.genome) > 15_000
    with pytest.raises(InputError, match='use "diagonal"'):
        cma(covariance="full", **large)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "most"), [("control", 6.6), ("delay", 7.1), ("nogoal", 12.3)]
)
def test_the_carbot_needs_half_the_steps_of_the_papers_best(condition, most):
    task = goodbot.load_task("carbot", condition)
    brains = [train(task, "cma", seed).brain for seed in range(3)]
    results = evaluate_genomes(task, brains[0], [brain.genome for brain in brains])
    assert np.median([result.steps_to_goal for result in results]) <= most
    if condition == "control":
        assert np.median([result.punished_percent for result in results]) <= 17


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
def test_a_search_up_an_endless_slope_spreads_no_farther_than_its_limit(covariance):
    spreads = {}
    for limit in (2, 1000):
        learner = cma(covariance=covariance, max_spread=limit, sensor_gain=1, **{"brain.hidden": 1})
        for _ in range(30):
            genomes = learner.ask()
            learner.tell(genomes, genomes[:, 0])
        spreads[limit] = np.sqrt(learner.ask().var(axis=0).mean())
    assert spreads[2] < 3 and spreads[1000] > 10
