"""Mistakes about other bodies, as they are typed. Each message names the place and the fix."""

import re
import shutil

import pytest
from helpers import run_goodbot
from stopping import no_reports, stopped_after  # noqa: F401
from worlds import ROOM, at, driven, room

import goodbot
from goodbot import InputError
from goodbot.errors import InputWarning

TASK = ROOM + '[rules]\nfar = { reward = "x" }\n'
CAN = "[objects.can]\nbody = { radius = 0.03 }\n"
TIN = CAN.replace("can", "tin")
HERE = "start = { x = 1, y = 0.5 }\n"
RIVAL = "[others.rival]\n"
UNLIKE = 'robot = { preset = "cutebot" }\n'
GOAL = "[arena.regions.net]\nrectangle = "

MISTAKES = [
    (CAN + "count = 2000", "objects.can.count: .* 1024"),
    (CAN + "count = 600\n" + TIN + "count = 600", "1,201 bodies; the most is 1,024"),
    ("[objects.glow]\nlamp = {}\ncount = 200", "200 bodies carry a lamp; the most is 128"),
    (CAN + "count = 1000", "objects.can: there is no room .* have fewer"),
    (CAN + HERE + "count = 2", "objects.can: .* another of them stands; move it"),
    (CAN + HERE + TIN + HERE, "objects.tin: .* objects.can stands; move it"),
    ("[arena.start]\nx = 1\ny = 0.5\n" + RIVAL, "others.rival: .* the robot stands; move it"),
    (CAN + "start = { x = 30, y = 50 }", "objects.can: start: .* spans x from 0 to 2"),
    (CAN + "path = [[1, 0.5], [2, 0.5]]", r"objects.can.path: .* \[2.0, 0.5\]; keep each point"),
    (CAN + 'path = "random"\nspeed = 9000', "objects.can: .* shorten robot.step_time"),
    (CAN.replace("can", "wall"), "objects.wall: the name 'wall' is taken; rename"),
    (CAN + "[others.can]", "objects.can: the name 'can' is taken; rename"),
    (CAN + "count = 2\n[objects.can_1]", "objects.can_1: the name 'can_1' is taken; rename"),
    ("[objects.target]", "objects.target: .* 'target_distance'.* rename"),
    (CAN + "[objects.can_target]", "objects.can_target: .* 'can_target_distance'.* rename"),
    (CAN + '[signals]\ncan_x = "x"', "objects.can: .* 'can_x'.* rename"),
    (CAN + 'start = { region = "pen" }', "objects.can: start.region: unknown region 'pen'"),
    (CAN + '[signals]\nscore = "can_in_pen"', "signals.score: unknown signal 'can_in_pen'"),
    (CAN + '[robot.sensors.nose]\nkind = "compass"\ntoward = "cans"', "nose.toward: .* mean 'can'"),
    ('[objects.dot]\n[robot.sensors.eye]\nkind = "sight"\nof = "dot"', "eye.of: .* give it a body"),
    (RIVAL + 'script = "ahaed"', "others.rival: script: .* did you mean 'ahead'"),
    (RIVAL + 'brain = "lost.json"', "others.rival.brain: .*lost.json.* give the path"),
    (RIVAL + 'brain = "carbot.json"', "others.rival: the brain reads touch_left.* its robot"),
    (RIVAL + UNLIKE, "others.rival: .* self-play lends .* its robot [^;]*; give it a script"),
    (RIVAL + UNLIKE + "teammate = true", "others.rival: .* shares the task's brain, but .* script"),
]


def train(task, out=None):
    settings = {"generations": 4, "population": 8, "validation_starts": 2}
    changes = {"episode.starts": 2, "episode.steps": 20}
    return goodbot.train(goodbot.load_task(task, changes=changes), "ga", settings=settings, out=out)


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=[each[1][:24] for each in MISTAKES])
def test_a_mistake_is_refused_before_a_run_is_begun(text, message, tmp_path):
    goodbot.blank_brain(goodbot.load_task("carbot")).save(tmp_path / "carbot.json")
    (tmp_path / "mine.toml").write_text(TASK + text)
    with pytest.raises(InputError, match=message):
        train(tmp_path / "mine.toml", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("slip", "meant", "message"),
    [
        (CAN + "mass = 30", CAN + 'mass = "400 g"', 'objects.can weighs 30 kg.* write "30 g"'),
        (RIVAL + "robot.mass = 500", RIVAL + "robot.mass = 3", "others.rival weighs 500 kg"),
        (RIVAL + 'robot.color = "green"', RIVAL + 'color = "green"', "as others.rival.color"),
        (GOAL + "[2, 0.3, 2.1, 0.7]", GOAL + "[1.9, 0.3, 2.1, 0.7]", "region 'net'.* outside"),
    ],
)
def test_a_likely_slip_gets_a_warning(slip, meant, message, tmp_path, recwarn):
    (tmp_path / "meant.toml").write_text(TASK + meant)
    goodbot.load_task(tmp_path / "meant.toml")
    assert not recwarn
    (tmp_path / "slip.toml").write_text(TASK + slip)
    with pytest.warns(InputWarning, match=message):
        goodbot.load_task(tmp_path / "slip.toml")


def test_a_mass_that_changes_nothing_gets_a_warning(tmp_path, recwarn):
    heavy = TASK.replace("[robot]", '[robot]\nmass = "800 g"')
    (tmp_path / "pushing.toml").write_text(heavy + CAN)
    goodbot.load_task(tmp_path / "pushing.toml")
    assert not recwarn
    (tmp_path / "alone.toml").write_text(heavy)
    with pytest.warns(InputWarning, match="nothing to push.* give robot.drive.lag"):
        goodbot.load_task(tmp_path / "alone.toml")


@pytest.mark.slow
def test_the_command_refuses_a_start_with_no_room(tmp_path):
    (tmp_path / "mine.toml").write_text(TASK + CAN + "count = 1000")
    done = run_goodbot("train", "mine.toml", status=2, cwd=tmp_path)
    assert re.search("objects.can: there is no room", done.stderr)
    assert [file.name for file in tmp_path.iterdir()] == ["mine.toml"]


@pytest.mark.parametrize(
    ("start", "fits"),
    [(at(0.601, 0.5), True), (at(0.599, 0.5), False), (at(0.61, 0.5, 20), False),
     (at(0.62, 0.62, 45), True), (at(0.58, 0.58, 45), False)],
)  # fmt: skip
def test_bodies_that_are_given_places_can_stand_as_close_as_they_fit(start, fits):
    square = {"radius": None, "length": 0.1, "width": 0.1}
    things = {
        "crate": {"body": square, "start": start},
        "can": {"body": {"radius": 0.02}, "start": at(0.429, 0.5)},
    }
    task = room(robot__body=square, arena__start=at(0.5, 0.5), objects=things)
    if fits:
        poses, _ = driven(task, 3, (0, 0))
        assert (poses == poses[0]).all()
    else:
        with pytest.raises(InputError, match=r"objects\.crate: .* the robot stands"):
            driven(task, 1)


def test_the_motors_of_a_script_can_be_numbers():
    assert room(scripts__slow={"motors": [1, -0.5]}).scripts["slow"].motors == ("1", "-0.5")


@pytest.mark.slow
def test_a_run_outlives_the_run_that_its_opponent_came_from(tmp_path):
    (tmp_path / "alone.toml").write_text(TASK)
    train(tmp_path / "alone.toml", tmp_path / "first")
    chasing = TASK.replace('"x"', '"x + rival_x"') + RIVAL + 'brain = "first"'
    (tmp_path / "mine.toml").write_text(chasing)
    whole = train(tmp_path / "mine.toml")
    with stopped_after(2):
        train(tmp_path / "mine.toml", tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    moved = (tmp_path / "second").rename(tmp_path / "moved")
    assert goodbot.resume(moved).brain == whole.brain
    run = goodbot.load_run(moved)
    again, before = (goodbot.record(each.task, whole.brain)["rival_x"] for each in (run, whole))
    assert (again == before).all()
    with pytest.raises(InputError, match=r"others\.rival\.brain: .*first"):
        goodbot.load_task(tmp_path / "mine.toml")
