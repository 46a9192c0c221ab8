"""What holds for any bodies, however fast, small or crowded. Judged from recorded poses alone."""

import gymnasium
import numpy as np
import pytest
from PIL import Image
from stopping import no_reports, stopped_after  # noqa: F401
from worlds import BOX, DISC, at, depth, driven, poses_in, reach, room, scrum

import goodbot
import goodbot.gym
from goodbot.sim.robots import Robots

ROUND_AND_SQUARE = pytest.mark.parametrize("body", [DISC, BOX], ids=["disc", "box"])


def outline(random, least=0.02):
    if random.random() < 0.5:
        return {"radius": random.uniform(least, 0.06)}
    return {"length": random.uniform(2 * least, 0.14), "width": random.uniform(2 * least, 0.1)}


def as_robot_body(body):
    return {"radius": None} | body


def history(robots, steps, motors):
    """(steps, worlds, bodies, 3)"""
    poses = []
    for _ in range(steps):
        robots.step(1, motors)
        poses.append(robots.body_poses)
    return np.array(poses, float)


def robots_of(task, count):
    return Robots(task, goodbot.blank_brain(task), count, signals=["x"])


def kinetic_energy(task, poses):
    """(steps - 1, worlds) of the objects, from their mean velocity in each step."""
    change = np.diff(poses, axis=0) / task.robot.step_time
    turn = np.radians((np.diff(poses[..., 2], axis=0) + 180) % 360 - 180) / task.robot.step_time
    total = 0
    for number, group in list(enumerate(task.roster.labels.values()))[1:]:
        body = group.body
        gyration = body.radius**2 / 2 if body.radius else (body.length**2 + body.width**2) / 12
        squares = (change[:, :, number, :2] ** 2).sum(axis=-1) + gyration * turn[..., number] ** 2
        total += group.model.mass * squares / 2
    return total


@pytest.mark.parametrize("bounce", [0, 0.6, 1])
@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 1), (2, 2), (3, 2), (4, 7)])
def test_bodies_that_nobody_drives_never_gain_energy(seed, count, bounce):
    """A robot shoves them about, with no friction on the floor to hide a gain, and is taken out."""
    random, side = np.random.default_rng(seed), 0.35 * np.sqrt(4 * count + 1)
    pen = {"x": [0, side], "y": [0, side]}
    slippery = {"friction": 0, "bounce": bounce, "count": count, "start": pen}
    task = room(
        robot__step_time=0.02,
        objects={
            name: {"body": outline(random), "mass": 10 ** random.uniform(-2, 0), **slippery}
            for name in "abcd"
        },
        arena={"size": [side + 0.3, side], "walls": [[side, 0, side, side]], "start": pen},
    )
    robots = robots_of(task, 32)
    robots.step(150, (1, 0.85))
    robots.poses = side + 0.15, side / 2, 0
    energy = kinetic_energy(task, history(robots, 401, (0, 0)))
    # A step with a collision in it shows less than there is. Now and then one shows more, when
    # bodies are lifted out of each other, but that must not last.
    first, later = np.quantile(energy[:50], 0.9, axis=0) + 1e-8, energy[50:].reshape(7, 50, -1)
    assert np.count_nonzero(first > 1e-5) > 8
    assert (np.median(later, axis=1) / first).max() < 1.01
    assert np.mean(later > 1.05 * first) < 0.001


@pytest.mark.parametrize("seed", range(3))
def test_a_heap_comes_to_rest_and_stays_there(seed):
    random = np.random.default_rng(seed)
    things = {name: {"body": outline(random), "count": 2, "bounce": 0.5} for name in "abc"}
    robots = robots_of(room(objects=things, arena__size=[0.6, 0.6]), 32)
    robots.step(100, (1, 0.9))
    robots.step(40, (0, 0))
    assert np.ptp(history(robots, 20, (0, 0))[..., :2], axis=0).max() < 1e-6


def divided(kind, folder):
    """A room of 2 by 1 m with a thin wall across it at x = 1."""
    if kind == "wall":
        return {"size": [2, 1], "walls": [[1, 0, 1, 1]]}
    pixels = np.full((100, 200), 254, np.uint8)
    pixels[:, 100] = pixels[[0, -1]] = pixels[:, [0, -1]] = 0
    Image.fromarray(pixels).save(folder / "map.pgm")
    (folder / "map.yaml").write_text(
        "image: map.pgm\nresolution: 0.01\norigin: [0, 0, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    return {"size": None, "ros_map": str(folder / "map.yaml")}


@pytest.mark.parametrize("kind", ["wall", "map"])
@pytest.mark.parametrize(("speed", "step_time"), [(0.3, 0.1), (20, 0.02), (0.5, 2)])
@ROUND_AND_SQUARE
def test_nothing_is_driven_through_a_thin_wall_or_out_of_the_arena(
    kind, speed, step_time, body, tmp_path
):
    left = {"x": [0, 1], "y": [0, 1], "connected_to": [0.5, 0.5]}
    loose = {"start": left, "count": 2, "mass": 0.002, "bounce": 1, "friction": 0}
    task = room(
        robot={"body": as_robot_body(body), "mass": 50, "step_time": step_time},
        robot__drive__speed=speed,
        arena=divided(kind, tmp_path) | {"start": left},
        objects={
            "marble": {"body": {"radius": 0.008}, **loose},
            "ruler": {"body": {"length": 0.3, "width": 0.016}, **loose},
            "hand": {"body": DISC, "path": [[0.2, 0.2], [1.8, 0.9]], "speed": speed},
        },
    )
    poses = history(robots_of(task, 16), min(100, round(20 / (speed * step_time))), (1, 0.97))
    for number, group in enumerate(task.roster.labels.values()):
        own = poses[:, :, number]
        extent = reach(group.body, own[..., 2:], np.eye(2))
        # The outline of a map is smoothed, by up to a pixel.
        slack = 0.01 if kind == "map" else 1e-4
        assert (own[..., :2] > extent - slack).all(), group.name
        assert (own[..., :2] < 1 - extent + slack).all(), group.name


@pytest.mark.parametrize(("speed", "step_time"), [(0.3, 0.1), (30, 0.02), (0.5, 3), (50, 0.1)])
@pytest.mark.parametrize("pusher", ["robot", "hand"])
def test_bodies_in_a_corridor_keep_their_order(speed, step_time, pusher):
    """None has room to pass another, and they are rammed from one end, or from both."""
    plate, big = {"length": 0.012, "width": 0.098}, {"radius": 0.049}
    things = {
        "plate": {"body": plate, "mass": 0.001, "start": at(0.5, 0.05)},
        "ball": {"body": big, "mass": 0.01, "bounce": 1, "friction": 0, "start": at(0.8, 0.05)},
        "sheet": {"body": plate, "mass": 5, "start": at(1.1, 0.05)},
    }
    if pusher == "hand":
        things["hand"] = {"body": big, "path": [[1.9, 0.05], [0.05, 0.05]], "speed": speed}
    task = room(
        robot={"body": big, "mass": 100, "step_time": step_time, "drive": {"speed": speed}},
        arena={"size": [2, 0.1], "start": at(0.1, 0.05)},
        objects=things,
    )
    steps = max(4, round(3 / (speed * step_time)))
    x = history(robots_of(task, 1), steps, (pusher == "robot",) * 2)[:, 0, :, 0]
    assert (np.diff(x, axis=1) > 0.05).all()
    assert ((x > 0) & (x < 2)).all()
    assert abs(x[:, 2] - 0.8).max() > 0.2


@pytest.mark.parametrize("speed", [0.2, 5])
@ROUND_AND_SQUARE
def test_a_thing_on_a_path_does_not_run_over_what_it_pins_in_a_corner(speed, body):
    hand = {"body": {"radius": 0.08}, "path": [[0.5, 0.5], [0.081, 0.081]], "speed": speed}
    can = {"body": body, "start": {"x": [0.1, 0.3], "y": [0.1, 0.3]}}
    task = room(objects={"hand": hand, "can": can}, arena__start=at(1.8, 0.5))
    poses = history(robots_of(task, 32), 100, (0, 0))
    hand, can = (task.objects[name].body for name in ("hand", "can"))
    assert -0.001 < depth(hand, poses[:, :, 1], can, poses[:, :, 2]).max() < 0.2 * can.inner_radius
    assert (poses[:, :, 2, :2] > reach(can, poses[:, :, 2, 2:], np.eye(2)) - 1e-4).all()


def test_a_box_that_walls_stop_does_not_slide_by_its_own_drive():
    task = room(
        robot={"body": as_robot_body(BOX), "at_wall": "stop"},
        objects={"can": {"body": DISC, "start": at(0.9, 0.9)}},
        arena__start=at(0.2, 0.15, -30),
    )
    poses = history(robots_of(task, 1), 60, (1, 1))[:, 0, 0]
    assert poses[30, 0] > 0.25
    np.testing.assert_allclose(poses[-1], poses[30], atol=1e-6)


SLAB = {"length": 1.6, "width": 0.1}


def beside_fixed(body, start, obstacle=SLAB, at_wall="stop", **more):
    """A room with a fixed object whose top is at (1, 0.3)."""
    y = 0.3 - obstacle.get("radius", SLAB["width"] / 2)
    return room(
        robot={"body": as_robot_body(body), "at_wall": at_wall},
        objects={"block": {"body": obstacle, "fixed": True, "start": at(1, y)}},
        arena__start=start,
        **more,
    )


@ROUND_AND_SQUARE
@pytest.mark.parametrize("obstacle", [SLAB, {"radius": 0.14}], ids=["slab", "post"])
@pytest.mark.parametrize("cans", [1, 30])
def test_a_fixed_object_stops_a_robot_that_walls_stop(body, obstacle, cans):
    far = {"body": {"radius": 0.03}, "count": cans, "start": {"x": [0, 2], "y": [0.7, 1]}}
    paths = {}
    for at_wall in ("stop", "slide"):
        task = beside_fixed(body, at(0.7, 0.48, -30), obstacle, at_wall, objects__can=far)
        poses, trace = driven(task, 40)
        paths[at_wall] = poses[:, 0]
        if at_wall == "stop":
            assert trace["bump"][0, 25:].all()
            gap = -depth(task.robot.body, poses[-1, 0], task.objects["block"].body, poses[-1, 1])
            assert -1e-4 < gap < 0.015
    assert np.ptp(paths["stop"][25:], axis=0).max() < 1e-5
    assert paths["slide"][-1, 0] > paths["stop"][-1, 0] + 0.1


@ROUND_AND_SQUARE
def test_a_robot_that_a_fixed_object_has_stopped_can_back_away(body):
    robots = robots_of(beside_fixed(body, at(0.7, 0.48, -30)), 1)
    stopped = history(robots, 30, (1, 1))[-1, 0, 0]
    assert history(robots, 10, (-1, -0.9))[-1, 0, 0, 1] > stopped[1] + 0.03


def test_a_box_goes_straight_on_if_a_fixed_object_blocks_only_its_turn():
    poses, _ = driven(beside_fixed(BOX, at(0.4, 0.3405)), 20, (1, 0.6))
    np.testing.assert_allclose(poses[-1, 0], [0.4 + 0.8 * 0.3, 0.3405, 0], atol=1e-4)


@ROUND_AND_SQUARE
def test_a_robot_that_stops_can_be_shoved_along_a_fixed_object(body):
    bully = {"robot": {"body": as_robot_body(DISC), "mass": 20, "at_wall": "slide"}}
    bully |= {"script": "ahead", "start": at(0.3, 0.37, -5)}
    poses, _ = driven(beside_fixed(body, at(0.5, 0.351), others__bully=bully), 30, (0, 0))
    assert poses[-1, 0, 0] > 0.6
    assert poses[:, 0, 1].min() > 0.335


@pytest.mark.parametrize("count", [8, 30])
@pytest.mark.parametrize(
    ("body", "at_wall", "steps"),
    [
        (DISC, "slide", 600),
        (DISC, "stop", 600),
        (BOX, "slide", 600),
        # These cannot even turn at a wall, so a jam of them loosens slowly.
        pytest.param(BOX, "stop", 1200, marks=pytest.mark.slow),
    ],
)
def test_a_crowd_that_has_jammed_in_a_corner_gets_free_again(count, body, at_wall, steps):
    """For 15 seconds they press toward the target, and then they wriggle to and fro."""
    steer = "max(-1, min(1, target_bearing / 30))"
    wriggle = "0.6 * sin(70 * time) {} 0.4 * sin(45 * time)"
    motors = [f"0.7 {sign} 0.3 * {steer} if time < 15 else {wriggle.format(sign)}" for sign in "-+"]
    task = room(
        robot={"body": as_robot_body(body), "at_wall": at_wall},
        others={"crowd": {"count": count, "script": "press"}},
        scripts={"press": {"motors": motors}},
        arena={"size": [2, 2], "target": [0, 0]},
    )
    # Boxes that walls stop are wedged in about one world in fifty, if they can be at all.
    robots = robots_of(task, 96 if steps > 600 else 16)
    robots.step(299, (0, 0))
    jammed = robots.body_poses[:, 1:, :2]
    poses = history(robots, steps, (0, 0))[:, :, 1:, :2]
    assert np.median(np.hypot(*jammed.T)) < 0.8
    gone = np.linalg.norm(poses - jammed, axis=-1).max(axis=0)
    assert gone.min() > 0.05


# Every way to run a task


def tour(count):
    """A scrum in three arenas, whose episodes end at unlike times."""
    task = scrum(2, count)
    side = task.arenas[0].size[0]
    arenas = [
        {"size": [side, side]},
        {"size": [side * 1.2, side], "walls": [[side / 2, 0, side / 2, side / 2]]},
        {"size": [side, side * 1.3], "obstacles": [{"circle": [side / 2, side / 2, 0.1]}]},
    ]
    rules = {
        "met": {"when": "touches_can or touches_wall", "reward": -1, "ends": True},
        "on": {"reward": "x + can_x + bully_y + hand_x + ball_heading / 100"},
    }
    return task.changed({"arenas": arenas, "rules": rules, "episode.steps": 40})


def onward(task, count):
    genomes = 2 * goodbot.blank_brain(task).random_genomes(np.random.default_rng(0), count)
    genomes[:, -1] = genomes[:, -4] = 3
    return genomes


FEW_AND_MANY = pytest.mark.parametrize("count", [2, 9])


@FEW_AND_MANY
def test_scores_measures_and_recordings_agree_in_several_arenas(count):
    task = tour(count)
    genomes, measures = onward(task, 7), ["sum(reward)", "last(can_x)", "min(ball_distance)"]
    together = goodbot.measure(task, genomes, [*measures, "sum(alive)"], starts=9, threads=2)
    assert len(np.unique(together[..., 3])) > 3
    np.testing.assert_allclose(together[..., 0].sum(axis=1), goodbot.score(task, genomes, 9), 1e-5)
    for genome, expected in zip(genomes[::3], together[::3], strict=True):
        assert (goodbot.measure(task, [genome], measures, starts=2)[0] == expected[:2, :3]).all()
        trace = goodbot.record(task, goodbot.blank_brain(task).with_genome(genome), starts=9)
        assert (trace["can_x"][:, -1] == expected[:, 1]).all()
        assert (trace["ball_distance"].min(axis=1) == expected[:, 2]).all()


@FEW_AND_MANY
def test_a_world_that_restarts_does_not_disturb_the_others(count):
    task = tour(count)
    brain = goodbot.blank_brain(task).with_genome(onward(task, 1)[0])
    seeds = list(range(20))
    together = Robots(task, brain, len(seeds), seeds, episode_steps=40).step(120)
    assert len({tuple(ends) for ends in together["ended"]}) > 3
    for seed in (0, 7, 19):
        alone = Robots(task, brain, 1, [seed], episode_steps=40).step(120)
        assert (poses_in(task, alone)[0] == poses_in(task, together)[seed]).all()


@FEW_AND_MANY
def test_a_restarted_episode_keeps_nothing_of_the_last(count):
    task = tour(count).changed({"rules.met.ends": False})
    brain = goodbot.blank_brain(task).with_genome(onward(task, 1)[0])
    robots = Robots(task, brain, 1, episode_steps=30)
    lived = poses_in(task, robots.step(90))[0, 1:].reshape(3, 30, -1, 3)
    recorded = poses_in(task, goodbot.record(task.in_arenas(task.arenas[:1]), brain, 3, 30))
    assert (lived == recorded[:, 1:]).all()


@FEW_AND_MANY
def test_a_vector_world_lives_the_episodes_of_a_single_one(count):
    task = tour(count)
    task = task.in_arenas(task.arenas[1:2])
    single = gymnasium.wrappers.TimeLimit(goodbot.gym.RobotEnv(task), 40)
    vector = goodbot.gym.RobotVectorEnv(task, 1)
    assert (single.reset(seed=3)[0] == vector.reset(seed=3)[0][0]).all()
    over, endings = False, 0
    for action in np.random.default_rng(0).uniform(0, 1, (400, 2)):
        expected = (single.reset()[0], 0, False, False) if over else single.step(action)[:4]
        for ours, theirs in zip(vector.step(action[None])[:4], expected, strict=True):
            assert np.array_equal(ours[0], theirs)
        over = expected[2] or expected[3]
        endings += over
    assert endings > 8


@pytest.mark.slow
@FEW_AND_MANY
@pytest.mark.parametrize("arenas", [1, 3])
def test_crbp_resumes_among_bodies_as_if_it_had_not_stopped(count, arenas, tmp_path):
    task = tour(count).changed({"brain.decoding": "bits", "episode.steps": 70})
    task = task.in_arenas(task.arenas[:arenas])

    def train(out):
        return goodbot.train(task, "crbp", settings={"max_actions": 1500, "window": 300}, out=out)

    whole = train(None)
    with stopped_after(2):
        train(tmp_path)
    assert goodbot.load_brain(tmp_path) != whole.brain
    assert goodbot.resume(tmp_path).brain == whole.brain
