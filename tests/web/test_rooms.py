import io
import json
import shutil

import numpy as np
import pytest
from helpers import mangled
from PIL import Image
from room_rig import MAT, as_a_phone_saves, off_track, photograph

import goodbot
from goodbot import InputError
from goodbot.tasks.kits import PRESETS
from goodbot.tasks.loading import built_in
from goodbot.web import rooms
from goodbot.web.rooms import Room
from goodbot.web.rooms import room as limits

OVAL = rooms.ready_made()["oval"].model_dump()
WHOLE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def task_for(content, folder, robot="cutebot", job="teach"):
    room = Room.parse({"size": [2, 1.5], **content}, "room")
    options = {"robot": robot, "job": job, "folder": folder / "task", "photos": folder / "photos"}
    return goodbot.load_task(rooms.write_task(room, **options))


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def test_everything_that_is_drawn_is_in_the_task(tmp_path):
    drawn = {
        "walls": [[1, 0, 1, 0.5]],
        "boxes": [[1.5, 1.2, 1.3, 1]],
        "tape": [{"points": [[0.2, 1], [0.8, 1]]}],
        "patches": [[1.6, 0.4, 2, 0]],
        "lamps": [[0.3, 0.3]],
        "start": {"at": [0.5, 0.6], "heading": 90},
    }
    task = task_for(drawn, tmp_path)
    layout = task.layouts[0]
    assert layout.bounds == (0, 0, 2, 1.5) and len(layout.segments) == 5
    shades = layout.floor.under(np.array([[0.5, 1], [1.8, 0.2], [0.5, 1.02], [1.4, 0.2]]))
    assert shades.tolist() == [0, 0, 255, 255]
    assert layout.arena.lights[0].at == (0.3, 0.3)
    assert layout.start_ranges()[:, 0].tolist() == [0.5, 0.6, 90]
    assert task.wiring.board == "microbit" and not task.rules


@pytest.mark.parametrize(("job", "margin"), [("teach", 0), ("avoid", 0), ("line", 0.25)])
def test_balls_lie_where_they_were_drawn(job, margin, tmp_path):
    task = task_for({**OVAL, "balls": [[1, 0.6], [2, 0]]}, tmp_path, job=job)
    places = [(ball.start.x[0], ball.start.y[0]) for ball in task.objects.values()]
    assert np.allclose(np.subtract(places, margin), [(1, 0.6), (1.97, 0.03)], atol=0.005)
    assert all(ball.can_be_pushed for ball in task.objects.values())


@pytest.mark.parametrize("key", rooms.ready_made())
def test_a_ready_made_room_suits_the_largest_robot(key, tmp_path):
    room = rooms.ready_made()[key]
    for job in ("teach", "avoid", "line") if room.tape else ("teach", "avoid"):
        task = task_for(room.model_dump(), tmp_path, "xrp", job)
    if room.tape:
        corners = np.array(room.tape[0].points)
        length = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1).sum()
        course = task.layouts[0].course
        assert course.closed and course.length == pytest.approx(length, rel=0.01)


@pytest.mark.parametrize("robot", [*built_in(PRESETS), rooms.PLAYGROUND_ROBOT])
def test_every_robot_can_be_taught_and_follows_the_built_in_rules_of_a_line(robot, tmp_path):
    taught = task_for(OVAL, tmp_path, robot)
    follower = task_for(OVAL, tmp_path, robot, "line")
    assert taught.robot.body == follower.robot.body
    assert follower.rules == goodbot.load_task("line").rules


@pytest.mark.parametrize("robot", ["cutebot", "e-puck", rooms.PLAYGROUND_ROBOT])
def test_every_robot_avoids_walls_for_20_seconds_and_earns_1_for_a_full_step(robot, tmp_path):
    task = task_for(OVAL, tmp_path, robot, "avoid")
    step_time, reward = task.robot.step_time, task.rules["drive"].reward
    assert task.episode.steps * step_time == pytest.approx(20)
    assert reward.startswith(f"progress / {task.robot.drive.speed * step_time:g} *")


@pytest.mark.slow
@pytest.mark.parametrize("robot", ["cutebot", "e-puck"])
def test_a_robot_learns_to_drive_around_without_touching(robot, tmp_path):
    task = task_for(rooms.ready_made()["boxes"].model_dump(), tmp_path, robot, "avoid")
    trace = goodbot.record(task, goodbot.train(task).brain, 50, fresh=True)
    assert trace["touching"].mean() < 0.01 and np.ptp(trace["x"], axis=1).mean() > 0.8


@pytest.mark.parametrize("robot", [*built_in(PRESETS), rooms.PLAYGROUND_ROBOT])
def test_sumo_is_ten_seconds_in_the_ring_whatever_the_room(robot, tmp_path):
    photo = {"name": "0" * 16 + ".jpg", "corners": WHOLE}
    task = task_for({"balls": [[1, 1]], "photo": photo}, tmp_path, robot, "sumo")
    assert task.arenas == goodbot.load_task("sumo").arenas and not task.objects
    assert task.episode.steps * task.robot.step_time == pytest.approx(10, abs=0.1)
    assert task.others["opponent"].self_plays


def test_tape_along_the_edge_of_the_room_can_be_followed(tmp_path):
    around = {"points": [[0, 0], [2, 0], [2, 1.5], [0, 1.5]], "closed": True}
    course = task_for({"tape": [around]}, tmp_path, "xrp", "line").layouts[0].course
    assert course.closed and course.length == pytest.approx(7, rel=0.02)


@pytest.mark.parametrize("name", ['"""\n[rules]\nx = 1', "../../a", "<b>{x}</b> \\", "Zoë 🤖"])
def test_a_name_stays_text(name, tmp_path):
    task = task_for({"name": name}, tmp_path)
    assert task.description.endswith(" ".join(name.split())) and not task.rules
    assert [path.name for path in tmp_path.rglob("*")] == ["task", "task.toml"]


@pytest.mark.parametrize(
    ("content", "robot", "job", "words"),
    [
        ({}, "xrp", "line", "no line to follow"),
        ({"tape": [{"points": [[1, 1], [1.05, 1]]}]}, "xrp", "line", "too short"),
        ({**OVAL, "walls": [[1, 0, 1, 0.5]]}, "cutebot", "line", "in the robot's way"),
        ({**OVAL, "boxes": [[0.9, 0.35, 1.1, 0.5]]}, "xrp", "line", "smaller robot"),
        ({"boxes": [[0.1, 0, 2, 1.5]]}, "xrp", "avoid", "19 cm wide, and fits nowhere"),
        ({"start": {"at": [0.02, 1]}}, "xrp", "teach", "does not fit at the start"),
        ({"balls": [[1, 1]], "boxes": [[0.5, 0.5, 2, 1.5]]}, "xrp", "teach", "or in a box"),
        ({"balls": [[1, 1], [1.02, 1]]}, "xrp", "avoid", "too close"),
        ({"balls": [[1, 1]], "start": {"at": [1.1, 1]}}, "xrp", "teach", "too close"),
        ({}, "3pi", "avoid", "no distance sensor"),
        ({}, "../presets/xrp.toml", "teach", "Choose one of the robots"),
        ({}, "xrp", "maze", "Choose one of the jobs"),
        ({"photo": {"name": "0" * 16 + ".jpg", "corners": WHOLE}}, "xrp", "line", "is missing"),
    ],
)
def test_what_cannot_work_is_refused_for_a_student(content, robot, job, words, tmp_path):
    with pytest.raises(InputError, match=words) as refusal:
        task_for(content, tmp_path, robot, job)
    assert "/" not in str(refusal.value) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "content",
    [
        {"size": [2, 50]},
        {"size": [2, "x"]},
        {"name": "a" * 41},
        {"name": "\ud800"},
        {"lamps": [[1, 1]] * 9},
        {"lamps": [[1, 1.6]]},
        {"balls": [[1, float("nan")]]},
        {"walls": [[1, 1, 1, 1]]},
        {"boxes": [[1, 1, 1, 0]]},
        {"tape": [{"points": [[1, 1]] * 501}]},
        {"photo": {"name": "../a.jpg", "corners": WHOLE}},
        {"photo": {"name": "0" * 16 + ".jpg\n", "corners": WHOLE}},
        {"photo": {"name": "0" * 16 + ".jpg", "corners": WHOLE[::-1]}},
        {"rules": {}},
    ],
)
def test_a_room_past_its_limits_is_refused(content):
    with pytest.raises(InputError):
        Room.parse({"size": [2, 1.5], **content}, "room")


def test_the_fullest_room_is_within_the_limit_on_bytes():
    point = [1.234, 1.345]
    span, strip = [*point, 0.123, 0.234], {"points": [point] * limits.MAX_TAPE_POINTS}
    one = {"walls": span, "boxes": span, "patches": span, "tape": strip}
    content = {kind: [one.get(kind, point)] * most for kind, most in limits.MOST.items()}
    room = Room.parse({"size": [2, 2], **content}, "room")
    assert len(json.dumps(room.model_dump())) < rooms.MAX_ROOM_BYTES


@pytest.mark.parametrize("seed", range(12))
def test_any_drawing_gives_a_task_or_a_sentence(seed, tmp_path):
    random = np.random.default_rng(seed)
    size = random.uniform(0.3, 1.2, 2)

    def points(count):
        return (random.uniform(0, 1, (count, 2)) * size).tolist()

    content = {kind: points(random.integers(3)) for kind in ("lamps", "balls")}
    for kind in ("walls", "boxes", "patches"):
        content[kind] = np.reshape(points(2 * random.integers(2)), (-1, 4)).tolist()
    content["tape"] = [{"points": points(random.integers(2, 5)), "closed": seed % 2 == 0}]
    content["start"] = {"at": points(1)[0]} if seed % 3 else None
    for job in ("teach", "line", "avoid"):
        try:
            task = task_for({**content, "size": size.tolist()}, tmp_path, "maqueen", job)
        except InputError as error:
            assert str(error)[0].isupper() and str(error).endswith(".")
        else:
            assert len(task.arenas[0].walls) == len(content["walls"])


@pytest.mark.slow
@pytest.mark.parametrize(("color", "floor", "tape"), [("black", 225, 35), ("white", 40, 230)])
def test_a_photo_becomes_a_task_that_stands_alone(color, floor, tape, tmp_path):
    image, corners = photograph(4, (2400, 1800), floor=floor, tape=tape)
    name = rooms.store_photo(as_a_phone_saves(image), tmp_path / "photos")
    with Image.open(rooms.photo_path(name, tmp_path / "photos")) as stored:
        assert stored.size == (1600, 1200) and not stored.getexif()
    content = {"size": MAT, "photo": {"name": name, "corners": (corners / image.size).tolist()}}
    found = rooms.find_line(Room.parse(content, "room"), tmp_path / "photos")
    assert found["color"] == color and off_track(found["points"]).max() < 0.004

    task_for(content, tmp_path, job="line")
    shutil.rmtree(tmp_path / "photos")
    task = goodbot.load_task((tmp_path / "task").rename(tmp_path / "elsewhere"))
    assert task.files == [name] and off_track(task.layouts[0].course.points - 0.25).max() < 0.004


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: b"\0\0\0\x18ftypheic" + bytes(99), "This is a HEIC photo.* JPEG"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a picture"),
        (lambda: b"", "not a picture"),
        (lambda: bytes(rooms.MAX_PHOTO_BYTES + 1), "over 20 MB"),
        (lambda: saved(Image.new("1", (6000, 5000)), "png"), "over the limit of 25 million"),
        (lambda: saved(Image.new("L", (9000, 200)), "png"), "too narrow"),
        (lambda: saved(Image.effect_noise((300, 300), 50), "jpeg")[:5000], "damaged"),
    ],
)
def test_an_upload_that_cannot_be_used_says_why(content, words, tmp_path):
    with pytest.raises(InputError, match=words):
        rooms.store_photo(content(), tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_photo_that_a_messenger_compressed_still_loses_its_shadow(tmp_path):
    image, corners = photograph(size=(640, 480))
    name = rooms.store_photo(saved(image, "jpeg", quality=20), tmp_path)
    room = Room(size=MAT, photo={"name": name, "corners": (corners / image.size).tolist()})
    assert rooms.find_line(room, tmp_path)["closed"]


def test_a_damaged_upload_is_stored_or_refused(tmp_path):
    clean, outcomes = as_a_phone_saves(Image.effect_noise((120, 120), 50)), set()
    for number, content in enumerate(mangled(clean, 0, 60)):
        try:
            outcomes.add(rooms.store_photo(content, tmp_path / str(number))[-4:])
        except InputError:
            outcomes.add("refused")
    assert outcomes == {".jpg", "refused"}


def test_a_folder_takes_only_so_many_photos(tmp_path):
    photos = [saved(Image.new("L", (100, 100), 10 * n), "png") for n in range(rooms.MAX_PHOTOS + 1)]
    names = [rooms.store_photo(content, tmp_path) for content in photos[:-1]]
    assert rooms.store_photo(photos[0], tmp_path) == names[0]
    with pytest.raises(InputError, match="20 photos"):
        rooms.store_photo(photos[-1], tmp_path)
    with pytest.raises(InputError, match="missing"):
        rooms.photo_path(f"../{tmp_path.name}/{names[0]}", tmp_path)


@pytest.mark.parametrize("job", rooms.JOBS)
def test_a_mistake_in_a_teachers_kit_names_the_file_and_not_its_folder(job, tmp_path):
    (kit := tmp_path / "ours.toml").write_text("robot.body.radios = 0.05")
    with pytest.raises(InputError, match=r"^ours\.toml: robot\.body: unknown key 'radios'"):
        task_for(OVAL, tmp_path, kit, job)
