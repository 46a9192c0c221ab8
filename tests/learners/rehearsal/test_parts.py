"""The goals of a room, and the other parts of rehearsal one by one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import goodbot
from goodbot.brains import blank_brain, kinds_with
from goodbot.judges.preference import Feature, Liking, Preference
from goodbot.learners.live import History
from goodbot.learners.rehearsal.experiments import draw
from goodbot.learners.rehearsal.features import false_start, fit_limits, onboard_features
from goodbot.learners.rehearsal.goals import STATES
from goodbot.learners.rehearsal.localization import Localizer
from goodbot.learners.rehearsal.questions import best_question, chance_of_yes
from goodbot.learners.rehearsal.repertoire import Repertoire
from goodbot.learners.rehearsal.styles import CUES, styles
from goodbot.learners.rehearsal.variation import variation_for

PLAYGROUND = goodbot.load_task("playground")


def unprepared(task):
    return Repertoire(task, blank_brain(task))


def words_of(goals):
    return [goals.words(goal) for goal in range(len(goals))]


@pytest.fixture(scope="module")
def playground():
    return unprepared(PLAYGROUND)


@pytest.fixture(scope="module")
def goals(playground):
    return playground.goals


def moment(x, y, heading, speed=0.0, turn=0.0):
    values = {
        "x": x,
        "y": y,
        "heading": heading,
        "speed": speed,
        "turn": turn,
        "progress": speed / 10,
    }
    return {name: np.full((1, 1), value, np.float32) for name, value in values.items()}


@pytest.mark.parametrize(
    "words, pose, state",
    [
        ("go to the black disc and stay there", (0.72, 0.68, 0), "doing"),
        ("go to the black disc and spin there", (0.72, 0.68, 0), "there"),
        ("go to the black disc and spin there", (0.72, 0.68, 0, 0, -200), "doing"),
        ("go to the black disc and spin there", (0.2, 0.68, 0, 0.2), "approaching"),
        ("go to the black disc and spin there", (0.2, 0.68, 0, -0.2), "leaving"),
        ("go to the black disc and spin there", (0.2, 0.68, 90, 0.2), "away"),
        ("go to the black disc and spin there", (0.2, 0.68, 0), "aiming"),
        ("go to the black disc and spin there", (0.2, 0.68, 90, 0, 200), "misplaced"),
        ("drive along the walls, with them on the right", (1, 0.12, 0, 0.2), "doing"),
        ("drive along the walls, with them on the right", (1, 0.12, 180, 0.2), "there"),
        ("drive along the walls", (1, 0.12, 180, 0.2), "doing"),
        ("drive on the gray line", (1, 0.32, 0, 0.2), "doing"),
        ("drive around the lamp, with it on the left", (1.3, 0.25, 0, 0.2), "doing"),
        ("stand still facing the lamp", (1.3, 0.1, 90), "doing"),
        ("stand still facing the lamp", (1.3, 0.1, -90), "misplaced"),
        ("stand still facing the lamp", (1.3, 0.1, 0, 0, 150), "approaching"),
        ("stand still facing the lamp", (1.3, 0.1, 0, 0, -150), "leaving"),
        ("stand still with its back to the lamp", (1.3, 0.1, -90), "doing"),
        ("drive around the black disc, with it on the right", (0.72, 1.01, 0, 0.2), "doing"),
        ("drive around the black disc, with it on the right", (0.72, 1.01, 180, 0.2), "there"),
        ("spin on the black floor, and drive everywhere else", (0.2, 0.2, 0, 0.2), "doing"),
    ],
)
def test_a_moment_is_judged_as_a_person_would(goals, words, pose, state):
    goal = np.array([words_of(goals).index(words)])
    shares = goals.states(moment(*pose), goal, np.zeros(1)).ravel()
    assert shares[STATES.index(state)] > 0.9


@given(st.floats(-1, 3), st.floats(-1, 3), st.floats(-720, 720), st.floats(-0.25, 0.25))
def test_the_states_of_every_goal_are_shares(goals, x, y, heading, speed):
    shares = goals.states(moment(x, y, heading, speed), slice(None), np.zeros(1))
    assert shares.min() > -1e-6 and np.allclose(shares.sum(axis=0), 1)


def test_half_on_a_patch_is_far_from_full_marks(goals):
    goal = words_of(goals).index("go to the black disc and stay there")
    half, whole = (goals.scores(moment(x, 0.68, 0))[0, goal] for x in (0.5, 0.6))
    assert half < 0.3 and whole > 0.95


def test_scraping_along_a_wall_is_far_from_full_marks(goals):
    goal = words_of(goals).index("drive along the walls")
    scraping, clear = (goals.scores(moment(1, y, 0, 0.2))[0, goal] for y in (0.06, 0.14))
    assert scraping < 0.3 and clear > 0.95


def test_every_style_rewards_the_trick_most_or_punishes_it_least():
    rates, chances = styles()
    assert chances.sum() == pytest.approx(1) and (rates[..., : len(STATES)] > 0).all()
    new = rates[..., CUES.index("doing")] + rates[..., CUES.index("better")]
    assert (new[:, :1] >= rates[:, 0, : len(STATES)]).all()
    assert (new[:, 1:] <= rates[:, 1, : len(STATES)]).all()


def test_another_room_has_other_words():
    room = {
        "size": [2, 2],
        "lights": [{"at": [0.3, 1]}, {"at": [1.7, 1]}],
        "obstacles": [{"rectangle": [0.8, 1.3, 1.2, 1.5]}],
        "regions": {"dog_bed": {"circle": [1, 0.4, 0.2]}},
    }
    words = words_of(unprepared(PLAYGROUND.changed({"arenas": [room]})).goals)
    assert {
        "go to the lamp on the left and stand still there",
        "go to a lamp and spin there",
        "go to the dog bed and stay there",
        "drive around the obstacle",
        "go to the shadow and stay there",
    } <= set(words)
    assert not any("black" in each for each in words)


def test_a_signal_of_the_task_is_a_place_too():
    task = PLAYGROUND.changed({"signals.cramped": "range_front < 0.3"})
    goals = unprepared(task).goals
    goal = words_of(goals).index("stand still where cramped is high")
    for value in (0, 1):
        signals = moment(1, 1, 0) | {"cramped": np.full((1, 1), value, np.float32)}
        assert goals.scores(signals)[0, goal] == value


def test_a_question_halves_the_doubt_and_is_not_asked_twice(goals):
    words, chances = words_of(goals), np.full(len(goals), 1e-6)
    lamp, disc = (words.index(f"go to the {it} and spin there") for it in ("lamp", "black disc"))
    chances[[lamp, disc]] = 0.55, 0.45
    question = best_question(goals, chances, asked={"Should I be on the black disc?"})
    assert question.words == "Should I be at the lamp?"
    assert chance_of_yes(goals, question.about)[[lamp, disc]] == pytest.approx([0.9, 0.1])
    assert (chance_of_yes(goals, {"asks": "something new"}) == 0.5).all()


def test_fitted_limits_find_a_box_and_their_formula_means_the_same():
    sides = "floor_left", "floor_right"
    features = [Feature(signals=sides, take=take) for take in ("mean", "lowest", "difference")]
    features += [Feature(signals=("turn",), take="size"), Feature(signals=("range_front",))]
    brain = blank_brain(PLAYGROUND)
    brain = brain.with_genome(brain.random_genomes(np.random.default_rng(0), 1)[0])
    trace = goodbot.record(PLAYGROUND, brain, 200, 10)
    signals = {name: values.ravel() for name, values in trace.items()}
    wanted = (features[1].of(signals) > 0.75) & (signals["range_front"] <= 0.4)
    liking = Liking(weight=1, where=fit_limits(features, signals, wanted.astype(float)))
    liked = Preference(likings=[liking])(signals) > 0
    assert len(liking.where) == 2 and (liked == wanted).mean() > 0.995

    formulas = [liking.formula, *(feature.formula for feature in features)]
    again = goodbot.record(PLAYGROUND, brain, 200, 10, signals=formulas)
    assert np.array_equal(again[liking.formula].ravel(), liked)
    for feature in features:
        assert again[feature.formula].ravel() == pytest.approx(feature.of(signals), abs=1e-6)


@pytest.mark.parametrize(
    ("seems", "moments"),
    [
        ("..........######", 1),
        (".....###########", 6),
        ("####.###########", 9),
        ("###.......######", 3),
    ],
)
def test_a_false_start_lasts_until_the_goal_is_met_for_good(seems, moments):
    met = "..#.......######"
    seems, met = (np.array([[mark == "#" for mark in row]] * 5) for row in (seems, met))
    assert false_start(seems, met.astype(np.float32)) == moments


def test_a_robot_that_is_slower_than_described_is_found_in_the_room(playground):
    real = PLAYGROUND.changed({"robot.drive.speed": 0.21})
    lesson = goodbot.Lesson(real, "tamer")
    for motors in [(1, 1), (-1, 1), (1, 0.6), (0.5, 1), (1, 1), (-1, -1)] * 3:
        lesson.lead(motors)
        lesson.advance(1.7)
    onboard = History(["speed", "turn", *real.robot.readings])
    told = [lesson.trace[name] / (0.84 if name in ("speed", "turn") else 1) for name in onboard]
    onboard.extend(np.array(told))
    found = Localizer(playground, onboard, np.random.default_rng(0)).history()
    misses = np.hypot(found["x"] - lesson.trace["x"], found["y"] - lesson.trace["y"])
    assert np.median(misses) < 0.06


@given(st.lists(st.floats(0.01, 1), min_size=1, max_size=20), st.integers(0, 1000))
def test_a_systematic_sample_is_within_one_of_the_weights(weights, seed):
    drawn = draw(np.random.default_rng(seed), np.array(weights), 50)
    due = 50 * np.array(weights) / sum(weights)
    assert (abs(np.bincount(drawn, minlength=len(weights)) - due) < 1.001).all()


@pytest.mark.parametrize("kind", kinds_with("evolvable"))
def test_children_are_valid_genomes_that_differ_from_their_parents(kind):
    task = goodbot.load_task("carbot").changed({"brain.kind": kind})
    brain, random = blank_brain(task), np.random.default_rng(0)
    variation = variation_for(brain, onboard_features(task), unprepared(task).survey)
    parents = variation.fresh(random, 200)
    children = variation.vary(random, parents, parents[::-1])
    brain.check_genomes(children)
    assert children.shape == (200, len(brain.genome))
    assert (children != parents).any(axis=1).mean() > 0.8
