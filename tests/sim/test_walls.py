"""The wall stages against plain float64 geometry that knows nothing of grids or outlines."""

import dataclasses
import itertools
import math
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from goodbot import load_task, record
from goodbot.brains import blank_brain
from goodbot.errors import InputError
from goodbot.sim import rows
from goodbot.sim.lowering.walls import Walls
from goodbot.sim.outline import taut_outline
from goodbot.sim.robots import Robots
from goodbot.sim.starts import start_poses
from goodbot.tasks.cells import FREE, OCCUPIED, UNKNOWN, Cells
from goodbot.tasks.loading import build_task

DISC, BRICK = {"radius": 0.03}, {"length": 0.1, "width": 0.04}
SENSORS = {
    "ahead": {"kind": "range", "reach": 0.7},
    "aside": {"kind": "range", "reach": 5, "angle": 90, "at": [0.01, 0.01]},
    "sonar": {"kind": "range", "reach": 0.4, "spread": 25},
    "wide": {"kind": "range", "reach": 2, "spread": 180, "angle": 90},
    "eye": {"kind": "light"},
    "left": {"kind": "bumper", "angle": 50, "spread": 80},
    "right": {"kind": "bumper", "angle": -50, "spread": 80},
}
LAMP = (0.5, 0.5)

seeds = st.integers(0, 2**32 - 1)
bodies = st.sampled_from([DISC, BRICK])


def make_task(arena, cells=None, body=DISC, speed=0.05, **robot):
    drive = {"kind": "unicycle", "speed": speed, "turn_rate": 60}
    robot = {"body": body, "drive": drive, "step_time": 1, "sensors": SENSORS, **robot}
    arena = {"size": [1, 1], "lights": [{"at": LAMP}], **arena}
    task = build_task({"name": "walls", "robot": robot, "arena": arena}, "walls", None, {})
    if cells:
        bounds = (*cells.corners.min(axis=0), *cells.corners.max(axis=0))
        task.layouts[0] = dataclasses.replace(task.layouts[0], cells=cells, bounds=bounds)
    return task


def make_robots(task, count=32):
    return Robots(task, blank_brain(task), count)


def drive(robots, throttle, steering=0.0):
    robots["throttle"], robots["steering"] = throttle, steering
    robots.run("observe", "drive", "act", "sense")
    return poses(robots)


def poses(robots):
    return robots.block[rows.X : rows.SIN + 1].astype(float)


def closed(corners):
    return np.hstack([corners, np.roll(corners, -1, axis=0)])


def ring(random, pieces):
    """A closed thin wall with corners of every angle, or a smooth one in many pieces."""
    angles = np.linspace(0, math.tau, pieces, endpoint=False)
    radii = random.uniform(0.15, 0.4, pieces) if pieces < 50 else 0.3 + 0.08 * np.sin(5 * angles)
    return closed(0.5 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))


def sticks(random, count):
    starts = random.uniform(-0.1, 1.1, (count, 2))
    return np.hstack([starts, starts + random.normal(0, 0.3 / math.sqrt(count), (count, 2))])


def random_cells(random, side):
    """A turned map with specks, a patch of unknown, and a diagonal wall one pixel thin."""
    states = np.full((side, side + 3), FREE, np.uint8)
    states[tuple(random.integers(side, size=(2, side // 8)))] = OCCUPIED
    states[: side // 4, -side // 3 :] = states[-1] = UNKNOWN
    states[np.arange(side), np.arange(side)] = OCCUPIED
    return Cells(states, 1 / side, tuple(random.uniform(-0.1, 0.1, 2)), random.uniform(-30, 30))


def pixel_sides(cells):
    """Every side that a solid pixel or the outside shares with a free pixel, one by one."""
    free, sides = np.pad(cells.states == FREE, 1), []
    for row, column in np.argwhere(free[1:, 1:] != free[:-1, 1:]):
        sides.append([(column, row), (column + 1, row)])
    for row, column in np.argwhere(free[1:, 1:] != free[1:, :-1]):
        sides.append([(column, row), (column, row + 1)])
    return cells.to_meters(np.array(sides)).reshape(-1, 4)


@st.composite
def rooms(draw, kinds=None):
    """An arena, its cells, all its walls, and a function that names the part that a point is in."""
    random = np.random.default_rng(draw(seeds))
    kind, size = draw(st.sampled_from(kinds or ROOMS))
    if kind == "walls":
        fence = ring(random, size)
        walls = np.vstack([fence, sticks(random, 5 if size < 50 else 30)])
        sides = closed(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]))
        return (
            {"walls": walls.tolist()},
            None,
            np.vstack([walls, sides]),
            lambda at: inside(at, fence),
        )
    cells, extra = random_cells(random, size), sticks(random, 4)
    parts = ndimage.label(cells.states == FREE)[0]

    def part(points):
        cos, sin = math.cos(math.radians(cells.yaw)), math.sin(math.radians(cells.yaw))
        x, y = ((points - cells.origin) / cells.pixel).T
        found = parts[(y * cos - x * sin).astype(int), (x * cos + y * sin).astype(int)]
        assert found.all(), "in a cell that is not free"
        return found

    return {"walls": extra.tolist()}, cells, np.vstack([extra, pixel_sides(cells)]), part


# Few and many walls; pixels larger than the robot, smaller, and much smaller.
ROOMS = [("walls", 9), ("walls", 1000), ("map", 10), ("map", 90), ("map", 400)]


def cross(first, second):
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def first_hit(origins, directions, walls):
    starts, vectors = walls[:, :2] - origins[:, None], walls[:, 2:] - walls[:, :2]
    with np.errstate(all="ignore"):
        slant = cross(directions[:, None], vectors)
        distance, along = cross(starts, vectors) / slant, cross(starts, directions[:, None]) / slant
    return np.where((distance >= 0) & (along >= 0) & (along <= 1), distance, np.inf).min(axis=1)


def inside(points, fence):
    x1, y1, x2, y2 = fence.T
    x, y = points[:, :1], points[:, 1:]
    with np.errstate(all="ignore"):
        return (((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))).sum(1) % 2


def overlaps(at, body, walls, tolerance=1e-6):
    starts, vectors = walls[:, :2] - at[:, None, :2], walls[:, 2:] - walls[:, :2]
    if "radius" in body:
        along = (-(starts * vectors).sum(axis=2) / (vectors**2).sum(axis=1)).clip(0, 1)
        distances = np.linalg.norm(starts + along[..., None] * vectors, axis=2)
        return distances.min(axis=1) < body["radius"] - tolerance
    # Clip each wall to the rectangle, one pair of sides at a time.
    enters, leaves = 0.0, 1.0
    for axis, size in ((at[:, 2:], body["length"]), (at[:, :1:-1] * (-1, 1), body["width"])):
        start, rate = (starts * axis[:, None]).sum(axis=2), axis @ vectors.T + 1e-30
        ends = np.sort([(side * (size / 2 - tolerance) - start) / rate for side in (-1, 1)], axis=0)
        enters, leaves = np.maximum(enters, ends[0]), np.minimum(leaves, ends[1])
    return (enters < leaves).any(axis=1)


def check_driving(room, body, at_wall, speed, seed, steps):
    arena, cells, walls, part = room
    noise = {"position": 0.01 * (seed % 2), "heading": 10 * (seed % 2)}
    robots = make_robots(make_task(arena, cells, body, speed, at_wall=at_wall, noise=noise), 16)
    random, at = np.random.default_rng(seed), poses(robots)
    home = part(at[:, :2])
    for _ in range(steps):
        assert not overlaps(at, body, walls).any()
        for _ in range(4):
            at = drive(robots, random.choice([1, 1, 0.3, -1], 16), random.uniform(-1, 1, 16))
            assert (part(at[:, :2]) == home).all()
    return robots


@given(rooms(), bodies, st.sampled_from(["slide", "stop"]), st.sampled_from([0.02, 0.3, 3]), seeds)
def test_no_robot_starts_in_enters_or_passes_a_wall(room, body, at_wall, speed, seed):
    check_driving(room, body, at_wall, speed, seed, steps=6)


@pytest.mark.slow
@settings(max_examples=150)
@given(rooms(), bodies, st.sampled_from(["slide", "stop"]), st.floats(0.005, 10), seeds)
def test_no_robot_enters_a_wall_on_a_long_drive(room, body, at_wall, speed, seed):
    check_driving(room, body, at_wall, speed, seed, steps=15)


def keeping_walls(keeps):
    """Whether a sliding disc keeps the walls that are near, however crowded they are."""
    return mock.patch("goodbot.sim.lowering.walls.MOST_CROWDED", 1 if keeps else -1)


@given(rooms([("walls", 9), ("walls", 40), ("map", 10)]), st.sampled_from([0.035, 0.3]), seeds)
def test_a_disc_that_keeps_its_near_walls_enters_none(room, speed, seed):
    with keeping_walls(True):
        check_driving(room, DISC, "slide", speed, seed, steps=6)


@pytest.mark.parametrize("seed", range(4))
def test_keeping_the_near_walls_moves_a_disc_as_testing_them_all_does(seed):
    random = np.random.default_rng(seed)
    task = make_task({"walls": np.vstack([ring(random, 9), sticks(random, 5)]).tolist()}, speed=0.1)
    with keeping_walls(True):
        keeping = make_robots(task, 512)
    with keeping_walls(False):
        plain = make_robots(task, 512)
    assert "walls.kept" in keeping.program.rows and "walls.kept" not in plain.program.rows
    gaps, touches = [], []
    for steering in random.uniform(-0.3, 0.3, (12, 512)):
        keeping.block[rows.X : rows.SIN + 1] = poses(plain)
        gaps.append(np.abs(drive(keeping, 1.0, steering) - drive(plain, 1.0, steering)).max(axis=1))
        touches.append([keeping["touching"], plain["touching"]])
    assert np.mean(touches) > 0.3
    # A tangent stands in for the end of a wall, which shows only beside a second wall.
    assert np.mean(np.array(gaps) < 1e-5) > 0.98
    assert np.mean([one == other for one, other in touches]) > 0.999


@given(rooms(), bodies, st.sampled_from(["slide", "stop"]))
def test_a_robot_that_ran_into_a_wall_can_get_away(room, body, at_wall):
    robots = make_robots(make_task(*room[:2], body, speed=0.2, at_wall=at_wall))
    for _ in range(8):
        before = drive(robots, 1.0)
    assert robots["touching"].any()
    state, freed = robots.block.array.copy(), np.zeros(32, bool)
    for steering in (0.0, -0.2, 0.2):
        robots.block.array[...] = state
        after = drive(robots, -0.05, steering)
        freed |= np.hypot(*(after - before)[:, :2].T) > 1e-3
    assert freed.all()


@given(rooms(), bodies)
def test_ranges_and_shadows_agree_with_exact_geometry(room, body):
    arena, cells, walls, _ = room
    robots = make_robots(make_task(arena, cells, body), 64)
    at = poses(robots)
    ahead, left = at[:, 2:], at[:, :1:-1] * (-1, 1)
    exact = np.minimum(first_hit(at[:, :2], ahead, walls), 0.7)
    np.testing.assert_allclose(robots["ahead"], exact, atol=3e-5)
    exact = first_hit(at[:, :2] + 0.01 * (ahead + left), left, walls)
    np.testing.assert_allclose(robots["aside"], exact, atol=3e-5)
    exact = np.minimum(nearest_in_cone(at[:, :2], ahead, 25, walls), 0.4)
    np.testing.assert_allclose(robots["sonar"], exact, atol=3e-5)
    exact = nearest_in_cone(at[:, :2], left, 180, walls)
    np.testing.assert_allclose(robots["wide"], exact, atol=3e-5)

    distance = np.hypot(*(LAMP - at[:, :2]).T)
    toward = (LAMP - at[:, :2]) / distance[:, None]
    lit = first_hit(at[:, :2], toward, walls) > 0.999 * distance
    shine = ((1 + (toward * ahead).sum(axis=1)) / 2) ** 3 / (1 + (distance / 0.7) ** 2)
    np.testing.assert_allclose(robots["eye"], shine * lit, atol=1e-4)


@given(seeds, st.sampled_from([0, 90, 180, -90, [0, 360]]))
def test_ranges_among_walls_along_the_axes_agree_with_exact_geometry(seed, heading):
    random = np.random.default_rng(seed)
    walls = sticks(random, 12)
    walls[:5, 2], walls[5:10, 3] = walls[:5, 0], walls[5:10, 1]
    arena = {"walls": walls.tolist(), "start": {"heading": heading}}
    robots = make_robots(make_task(arena), 64)
    at, sides = poses(robots), closed(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]))
    exact = np.minimum(first_hit(at[:, :2], at[:, 2:], np.vstack([walls, sides])), 0.7)
    np.testing.assert_allclose(robots["ahead"], exact, atol=3e-5)


def test_from_one_pose_walls_along_the_axes_change_no_bit_of_a_route():
    def route():
        task = load_task("maze")
        brain = blank_brain(task)
        [genome] = brain.random_genomes(np.random.default_rng(3), 1)
        trace = record(task, brain.with_genome(4 * genome), starts=1, steps=300)
        return np.array([trace[name] for name in task.robot.sensors])

    with mock.patch("goodbot.sim.geometry.Geometry.aligned", None):
        plain = route()
    assert len(np.unique(plain)) > 100
    np.testing.assert_array_equal(route(), plain)


def test_a_ray_cannot_slip_through_the_corner_of_a_room():
    for x, y in np.random.default_rng(0).uniform(0.3, 0.7, (8, 2)).tolist():
        start = {"x": x, "y": y, "heading": math.degrees(math.atan2(1 - y, 1 - x))}
        task = make_task({"start": start}, sensors={"ahead": {"kind": "range", "reach": 5}})
        assert make_robots(task, 1)["ahead"] == pytest.approx(math.hypot(1 - x, 1 - y), abs=1e-5)


def nearest_in_cone(origins, axes, spread, walls):
    """It is on one of the cone's edges, or else it is the nearest point of some wall."""
    starts, vectors = walls[:, :2] - origins[:, None], walls[:, 2:] - walls[:, :2]
    along = (-(starts * vectors).sum(axis=2) / (vectors**2).sum(axis=1)).clip(0, 1)
    points = starts + along[..., None] * vectors
    distances, half = np.linalg.norm(points, axis=2), math.radians(spread / 2)
    within = (points * axes[:, None]).sum(axis=2) >= distances * math.cos(half)
    edges = [axes * math.cos(half) + axes[:, ::-1] * (-s, s) * math.sin(half) for s in (1, -1)]
    hits = [first_hit(origins, edge, walls) for edge in edges]
    return np.min([*hits, np.where(within, distances, np.inf).min(axis=1)], axis=0)


def test_a_cone_sees_a_thin_post_anywhere_in_it():
    for off in np.radians(np.linspace(-12, 12, 7)):
        post = [0.1 + 0.3 * math.cos(off), 0.5 + 0.3 * math.sin(off), 0.001]
        arena = {"obstacles": [{"circle": post}], "start": {"x": 0.1, "y": 0.5, "heading": 0}}
        assert make_robots(make_task(arena), 1)["sonar"] == pytest.approx(0.299, abs=1e-4)


@pytest.mark.parametrize("wall", ["thin", "pixels", "bounds"])
@pytest.mark.parametrize("body", [DISC, BRICK])
def test_a_sensor_that_pokes_through_a_wall_sees_nothing_beyond_it(wall, body):
    sensors = {
        "ahead": {"kind": "range", "at": [0.08, 0]},
        "sonar": {"kind": "range", "at": [0.08, 0.01], "spread": 30},
        "scan": {"kind": "lidar", "at": [0.08, 0], "beams": 4},
        "eye": {"kind": "light", "at": [0.08, 0]},
        "ground": {"kind": "floor", "at": [0.08, 0]},
    }
    arena = {
        "walls": [(0.5, 0, 0.5, 1)] if wall == "thin" else [],
        "size": [0.5 if wall == "bounds" else 1, 1],
        "lights": [{"at": [0.9, 0.5]}],
        "patches": [{"rectangle": [0.505, 0, 1, 1]}],
        "start": {"x": 0.3, "y": 0.5, "heading": 0},
    }
    cells = Cells(np.tile(np.arange(200) == 100, (200, 1)).view(np.uint8), 1 / 200)
    task = make_task(arena, cells if wall == "pixels" else None, body, sensors=sensors)
    robots = make_robots(task, 1)
    assert robots["ahead"] == pytest.approx(0.12, abs=1e-5)
    for _ in range(6):
        drive(robots, 1.0)
    readings = {name: robots[name][0] for name in task.robot.readings}
    assert readings == dict.fromkeys(readings, 0) | {"ground": 1}


@pytest.mark.parametrize("body", [DISC, BRICK])
def test_a_sensor_on_the_outline_reads_0_at_the_wall_that_it_touches(body):
    nose = {"kind": "range", "at": [body.get("radius", 0.05), 0]}
    start = {"x": [0.5, 0.6], "y": [0.3, 0.7], "heading": [-0.01, 0.01]}
    task = make_task({"size": [0.77, 1], "start": start}, body=body, sensors={"nose": nose})
    robots = make_robots(task, 256)
    for _ in range(8):
        drive(robots, 1.0)
    assert robots["nose"].max() < 1e-4


def test_a_ray_cannot_slip_between_pixels_that_meet_at_a_corner():
    cells = Cells(np.eye(128, dtype=np.uint8), 1 / 128)
    robots = make_robots(make_task({}, cells), 1)
    for corner in np.arange(40, 90) / 128:
        assert robots.place(corner + 0.125, corner - 0.125, 135)
        assert robots["ahead"][0] == pytest.approx(0.125 * math.sqrt(2), abs=1e-5)


@pytest.mark.parametrize("pieces", [1, 500])
@pytest.mark.parametrize("body", [DISC, BRICK])
@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
def test_sliding_stopping_and_the_bumper_on_the_side_of_the_wall(pieces, body, side, sign):
    ends = np.linspace(0, 1, pieces + 1)
    arena = {
        "walls": [(x1, 0.5, x2, 0.5) for x1, x2 in itertools.pairwise(ends)],
        "start": {"x": 0.2, "y": 0.5 - 0.06 * sign, "heading": 30 * sign},
    }
    reached = {}
    for at_wall in ("slide", "stop"):
        robots = make_robots(make_task(arena, body=body, at_wall=at_wall), 1)
        reached[at_wall] = [drive(robots, 1.0)[0, 0] for _ in range(10)][-1]
        assert [name for name in ("left", "right") if robots[name][0]] == [side]
    assert reached["slide"] == pytest.approx(0.2 + 0.5 * math.cos(math.radians(30)), abs=1e-3)
    assert reached["stop"] < 0.26


@pytest.mark.parametrize("body", [DISC, BRICK])
@pytest.mark.parametrize("side", [200, 1000])
def test_a_robot_slides_along_a_staircase_of_pixels(body, side):
    rows, columns = np.indices((side, side))
    cells = Cells((rows > 0.2 * side + 0.7 * columns).view(np.uint8), 1 / side)
    slope = math.degrees(math.atan(0.7))
    start = {"x": [0.15, 0.2], "y": 0.22, "heading": [slope + 15, slope + 45]}
    robots = make_robots(make_task({"start": start}, cells, body))
    first, last = poses(robots), [drive(robots, 1.0) for _ in range(12)][-1]
    along = np.array([1, 0.7]) / math.hypot(1, 0.7)
    share = ((last - first)[:, :2] @ along) / (0.6 * first[:, 2:] @ along)
    assert share == pytest.approx(1, abs=0.01)
    assert robots["left"].all() and not robots["right"].any()


@pytest.mark.parametrize("body", [DISC, {"radius": 0.1}, BRICK, {"length": 0.19, "width": 0.19}])
@pytest.mark.parametrize("slant", [3, 18, 35, 42, 45, 80, 117, 250])
def test_a_robot_slides_along_a_coarse_map_as_along_a_true_wall(body, slant):
    along = np.exp(1j * math.radians(slant))
    rows, columns = (np.indices((100, 100)) + 0.5) * 0.05 - 2.5
    cells = Cells((((columns + 1j * rows) / along).imag > 1e-3).view(np.uint8), 0.05)
    robots = make_robots(make_task({}, cells, body, speed=0.03))
    starts = 2.5 + 2.5j + (np.linspace(-0.5, 0.5, 32) - 0.25j) * along
    off = np.concatenate([np.linspace(10, 75, 16), np.linspace(105, 170, 16)])
    robots.poses = np.column_stack([starts.real, starts.imag, slant + off])
    x, y = [drive(robots, 1.0) for _ in range(50)][-1][:, :2].T
    covered = ((x + 1j * y - starts) / along).real
    assert covered == pytest.approx(1.5 * np.cos(np.radians(off)), rel=0.02)
    assert robots["touching"][4:-4].all()


def test_straightening_stairs_keeps_the_corners_of_rooms_and_the_width_of_passages():
    plan = ["########", "#....###", "####...#", "########"]
    room = ["#" * 12, *["#" + "." * 10 + "#"] * 3, *["#" + "." * 5 + "#" * 6] * 3, "#" * 12]
    for picture in (plan, room):
        cells = Cells(np.array([[c == "#" for c in row] for row in picture], np.uint8), 0.05)
        taut, pixels = taut_outline(cells, 100), cells.outline()
        assert len(taut) == len(pixels)
        assert set(map(tuple, taut[:, :2])) == set(map(tuple, pixels.reshape(-1, 2)))


def test_a_disc_slides_around_the_end_of_a_wall():
    arena = {"walls": [(0.5, 0.5, 1, 0.5)], "start": {"x": 0.3, "y": [0.501, 0.52], "heading": 0}}
    robots = make_robots(make_task(arena))
    assert ([drive(robots, 1.0) for _ in range(12)][-1][:, 0] > 0.7).all()


@pytest.mark.parametrize("at_wall", ["slide", "stop"])
@pytest.mark.parametrize("gap", [0.0605, 0.0599, 0.058, 0.055, 0.05])
@pytest.mark.parametrize("door", ["two ends", "an end and a wall", "among many", "pixels"])
def test_a_door_must_be_as_wide_as_the_robot(door, gap, at_wall):
    low, high, cells = 0.5 - gap / 2, 0.5 + gap / 2, None
    walls = [(0.5, 0, 0.5, low), (0.5, high, 0.5, 1)]
    if door == "an end and a wall":
        walls[0] = (0, low, 1, low)
    if door == "among many":
        posts = itertools.product(np.arange(0.7, 3, 0.059), (0.1, 0.159, 0.8))
        walls += [(x, y, x + 1e-4, y) for x, y in posts]
    if door == "pixels":
        states, walls = np.zeros((400, 400), np.uint8), []
        states[:188, 200] = states[212:, 200] = OCCUPIED
        cells = Cells(states, gap / 24, (0.5 - 200 * gap / 24,) * 2)
    arena = {"size": [3, 1], "walls": walls, "start": {"x": 0.2, "y": 0.7}}
    robots = make_robots(make_task(arena, cells, speed=0.3, at_wall=at_wall))
    robots.poses = np.column_stack(
        [np.linspace(0.3, 0.4, 32), [max(0.5, low + 0.03001)] * 32, [0] * 32]
    )
    assert (([drive(robots, 1.0) for _ in range(2)][-1][:, 0] > 0.5) == (gap > 0.06)).all()
    assert gap > 0.06 or robots["touching"].all()


@given(rooms(), bodies)
@settings(max_examples=10)
def test_a_robot_does_not_depend_on_the_others_in_its_group(room, body):
    task = make_task(*room[:2], body, speed=0.1)
    many, one = (Robots(task, blank_brain(task), len(s), s) for s in (list(range(16)), [5]))
    for _ in range(10):
        assert (drive(many, 1.0, 0.2)[5] == drive(one, 1.0, 0.2)[0]).all()
        assert many["aside"][5] == one["aside"][0]


def test_starts_avoid_solid_obstacles_and_cover_the_rest_evenly():
    obstacles = [{"rectangle": [0, 0, 0.5, 0.5]}, {"circle": [0.75, 0.75, 0.15]}]
    task = make_task({"obstacles": obstacles})
    x, y, _, _ = start_poses(task.layouts[0], task.robot, fresh=False).T
    assert not ((x < 0.5) & (y < 0.5)).any() and np.hypot(x - 0.75, y - 0.75).min() > 0.178
    assert np.mean(x < 0.5) == pytest.approx(np.mean(y < 0.5), abs=0.02)


def test_a_small_room_is_found_in_a_large_unknown_map():
    states = np.full((2000, 2000), UNKNOWN, np.uint8)
    states[700:704, 900:904] = FREE
    task = make_task({}, Cells(states, 0.05))
    found = start_poses(task.layouts[0], task.robot, fresh=False)
    assert len(found) == 8192 and (np.abs(found[:, :2] - (45.1, 35.1)) < 0.0701).all()
    assert len(Walls(task.layouts[0], task.robot).geometry.segments) == 4


def test_no_room_to_start_is_explained():
    task = make_task({"obstacles": [{"circle": [0.5, 0.5, 0.2]}], "start": {"x": 0.5, "y": 0.5}})
    with pytest.raises(InputError, match=r"arena\.start: .* fits nowhere with x = 0\.5 and y ="):
        make_robots(task)
    with pytest.raises(InputError, match="fits nowhere"):
        make_robots(make_task({}, Cells(np.ones((5, 5), np.uint8), 1.0)))


def test_a_map_too_far_out_for_float32_is_refused():
    with pytest.raises(InputError, match="too far to place"):
        make_robots(make_task({}, Cells(np.zeros((5, 5), np.uint8), 1.0, (90_000, 0))))
