import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import goodbot
from goodbot.studies.lesson_cases import room_task
from goodbot.teaching.habits import Habits
from goodbot.teaching.opinions import Opinions
from goodbot.teaching.population import KINDS, individual
from goodbot.teaching.room import Room
from goodbot.teaching.trainers import make_trainer
from goodbot.teaching.tricks import TRICKS, make_trick
from goodbot.teaching.wishes import Wish

PLAYGROUND = goodbot.load_task("playground")
LAMP = Wish.for_trick(make_trick("stop-at-light", PLAYGROUND))


def moving(x, speed, heading=0, turn=0):
    """A look at a robot on the lamp's level, which is at x = 1.3."""
    path = x + speed * 0.1 * np.arange(-5, 1)
    still = {"y": 0.62, "heading": heading, "progress": abs(speed) * 0.1, "turn": turn}
    return {"x": path} | {name: np.full(6, value) for name, value in still.items()}


@pytest.mark.parametrize("name", TRICKS)
def test_a_steady_hand_on_the_guide_does_the_trick(name):
    rooms = {"stay-on-mat": "den", "spin-on-mat": "den", "circle-box": "library"}
    task = room_task(rooms.get(name, "playground"))
    trick, lesson = make_trick(name, task), goodbot.Lesson(task, "tamer")
    lesson.place(*trick.spot(np.random.default_rng(0)))
    for _ in range(100):
        lesson.lead(trick.guide(lesson.signals))
        lesson.run(1)
    assert trick.done(lesson.trace)[30:].mean() > 0.7


@pytest.mark.parametrize(
    ("x", "white", "black"),
    [(1.0, True, False), (1.06, False, False), (1.14, False, False), (1.2, False, True)],
)
def test_the_whole_body_has_to_be_on_a_color(x, white, black):
    floor, pose = goodbot.load_task("color-floor"), {"x": x, "y": 0.5, "progress": 0, "turn": 0}
    assert make_trick("stay-on-white", floor).done(pose) == white
    assert make_trick("stay-on-black", floor).done(pose) == black


@given(st.floats(0, 2), st.floats(0, 1.5), st.permutations([0.3, 0.9]), st.permutations([0.2, 0.7]))
def test_the_distance_to_a_mat_whichever_corners_describe_it(x, y, xs, ys):
    mat = {"rectangle": [xs[0], ys[0], xs[1], ys[1]], "brightness": 0.5}
    room = Room(PLAYGROUND.changed({"arena.patches": [mat]}))
    outside = np.hypot(x - np.clip(x, 0.3, 0.9), y - np.clip(y, 0.2, 0.7))
    inside = min(x - 0.3, 0.9 - x, y - 0.2, 0.7 - y)
    assert room.from_mat()({"x": x, "y": y}) == pytest.approx(outside or -inside, abs=1e-9)


@pytest.mark.parametrize("leniency", [-1, 1])
def test_a_robot_stuck_against_a_wall_has_not_stopped_by_it(leniency):
    trick = make_trick("stop-by-wall", PLAYGROUND, leniency)
    assert [trick.done(moving(x, 0)).all() for x in (0.06, 0.18, 0.4)] == [False, True, False]


def test_the_disc_is_circled_clockwise():
    trick = make_trick("circle-disc", PLAYGROUND)
    on_its_left = {"x": 0.45, "y": 0.68, "progress": 0.02, "turn": 0}
    assert [trick.done(on_its_left | {"heading": each}) for each in (90, -90)] == [True, False]


@pytest.mark.parametrize(("name", "heading"), [("lap-room", 90), ("follow-wall", -90)])
def test_laps_keep_the_wall_on_the_left(name, heading):
    trick = make_trick(name, PLAYGROUND)
    by_left_wall = {"x": 0.16, "y": 0.75, "progress": 0.02, "turn": 0}
    assert trick.done(by_left_wall | {"heading": heading})
    assert not trick.done(by_left_wall | {"heading": -heading})


def test_only_the_corner_farthest_from_the_lamp_is_for_sleeping():
    x, y = np.transpose([(0.2, 0.2), (0.2, 1.3), (1.8, 0.2), (1.8, 1.3)])
    pose = {"x": x, "y": y, "progress": 0, "turn": 0}
    assert make_trick("stop-in-corner", PLAYGROUND).done(pose).all()
    assert make_trick("sleep-in-corner", PLAYGROUND).done(pose).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("x", "on_line", "in_ring"), [(0.15, False, False), (0.26, True, False), (0.68, False, True)]
)
def test_on_the_line_and_inside_it(x, on_line, in_ring):
    task, pose = room_task("classroom"), {"x": x, "y": 0.95, "progress": 0, "turn": 0}
    assert make_trick("stop-on-line", task).done(pose) == on_line
    assert make_trick("stay-in-ring", task).done(pose) == in_ring


def test_trainers_draw_a_boundary_in_different_places():
    edge = moving(1.0, 0)
    done = [make_trick("stop-at-light", PLAYGROUND, each).done(edge).all() for each in (-1, 1)]
    assert done == [False, True]


@pytest.mark.parametrize(
    ("seen", "opinion"),
    [
        (moving(1.3, 0), 1),
        (moving(1.3, 0, turn=90), 0.2),
        (moving(0.5, 0.2), 0.7),
        (moving(0.5, 0), 0.4),
        (moving(0.5, 0, heading=90), -0.5),
        (moving(0.5, -0.2), -1),
    ],
)
def test_praise_for_progress(seen, opinion):
    habits = Habits(approaching=0.7, aiming=0.4, arrived=0.2, dawdling=-0.5)
    assert Opinions().form(LAMP, habits, seen, 0.1) == opinion
    assert Opinions().form(LAMP, Habits(), seen, 0.1) == (1 if opinion == 1 else -1)


def test_praise_for_improvement_fades_once_all_is_well():
    opinions, habits = Opinions(), Habits(improvement=0.8)
    looks = [moving(0.2, 0), *[moving(1.3, 0)] * 40, moving(1.3, 0, turn=90)]
    _, first, *_, habitual, lapse = (opinions.form(LAMP, habits, seen, 0.1) for seen in looks)
    assert (first, habitual, lapse) == pytest.approx((1, 0.2, -1), abs=0.01)


def test_praise_fades_while_the_trick_goes_on_and_returns_after_a_lapse():
    opinions, habits = Opinions(), Habits(fading=0.75, approaching=0.7)
    looks = [moving(1.3, 0)] * 40 + [moving(0.5, 0.2)] * 40 + [moving(1.3, 0)]
    formed = [opinions.form(LAMP, habits, seen, 0.1) for seen in looks]
    assert [formed[look] for look in (0, 39, 40, 80)] == pytest.approx([1, 0.25, 0.7, 1], abs=0.01)


def test_answers():
    assert LAMP.answer({"asks": "place", "points": [[1.3, 0.6], [1.2, 0.7], [0, 0]]}) is True
    assert LAMP.answer({"asks": "place", "points": [[0.3, 0.6]]}) is False
    assert LAMP.answer({"asks": "motion", "speed": 0, "turn": 0}) is True
    assert LAMP.answer({"asks": "motion", "speed": 0, "turn": 120}) is False
    assert LAMP.answer({"asks": "the time"}) is None


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_picks_an_individual_of_a_kind(kind):
    assert make_trainer(f"hide:{kind}", PLAYGROUND, 3).habits == individual(kind, 3)
    assert (individual(kind, 3) == individual(kind, 4) == Habits()) == (kind == "plain")


def test_the_populations_delays_are_like_those_of_people():
    random = np.random.default_rng(0)
    people = [individual(kind, seed) for kind in KINDS for seed in range(10)]
    delays = np.concatenate([habits.looks(random, 100, 0.01).delay for habits in people]) / 100
    assert np.percentile(delays, [5, 50, 95]) == pytest.approx([0.45, 1.0, 2.4], rel=0.15)


@pytest.mark.parametrize(
    ("name", "lacks"),
    [
        ("stay-on-black", "black and white"),
        ("follow-line", "gray line"),
        ("stay-on-mat", "gray mat"),
        ("circle-box", "one box"),
    ],
)
def test_a_trainer_says_what_a_room_lacks(name, lacks):
    with pytest.raises(goodbot.InputError, match=lacks):
        make_trainer(name, goodbot.load_task("carbot"))
