"""The wrestler: what it does at each event, what it reads, and how it is exported."""

import numpy as np
import pytest
from hardware.exported import run_exported
from mass.jobs import exported

import goodbot
from goodbot import InputError
from goodbot.brains import parse_brain
from goodbot.brains.wrestler_reflexes import MOVES, PARTS
from goodbot.hardware.export import build_program
from goodbot.tasks import built_in
from goodbot.tasks.boards import BOARDS
from goodbot.tasks.loading import PRESETS

PURSUIT = {
    "sight": 0.4,
    "speed": 1,
    "slowing": 0.9,
    "steering": 0.6,
    "tolerance": 0.3,
    "lean": 0,
    "search_power": 0.1,
    "search_turn": 0.5,
    "touching": 0.03,
    "dodge_range": -1,
    "dodge_rest": 0.3,
}


def wrestler(task, technique=0.0, **pursuit):
    """Its nth move has the wheels at (n / 10, -1) for 3 steps, and then at (1, n / 10) for 2.

    `technique` is the spread of its network's weights.
    """
    blank, random = goodbot.blank_brain(task), np.random.default_rng(0)
    content = blank.with_genome(random.normal(0, technique, len(blank.genome))).model_dump()
    content["parameters"]["pursuit"] = [(PURSUIT | pursuit)[name] for name in PARTS["pursuit"]]
    for number, name in enumerate(MOVES):
        content["parameters"][name] = [number / 10, -1, 0.07, 1, number / 10, 0.05]
    return parse_brain(content, "wrestler")


class Held:
    """A robot whose sensors read what a test says, and otherwise nothing."""

    def __init__(self, task, **readings):
        self.task, self._given = task, readings

    def readings(self):
        return {name: self._given.get(name, 0.6 * ("range" in name)) for name in self.task.inputs}

    def raw(self, readings):
        return [round(each * (1000 if "range" in name else 1)) for name, each in readings.items()]


@pytest.fixture(scope="module")
def motors(tmp_path_factory):
    """The motors of an exported wrestler that is given these readings, one set for each step."""
    task = goodbot.load_task("sumo")
    code = exported(task, wrestler(task, dodge_range=0.2), tmp_path_factory.mktemp("c") / "c")

    def run(*steps):
        code.reset()
        return np.array([list(code(Held(task, **readings))) for readings in steps])

    return run


def close(expected):
    return pytest.approx(np.array(expected), abs=1e-3)


def test_it_steers_at_the_nearest_thing_and_searches_where_that_was(motors):
    right = {"range_far_right": 0.25, "range_left": 0.35}
    assert motors(right, {}, {"range_left": 0.52}) == close([[0.75, -0.25], *[[0.6, -0.4]] * 2])
    assert motors({"range_ahead": 0.3}, {}) == close([[1, 1], [-0.4, 0.6]])


@pytest.mark.parametrize(
    ("move", "readings"),
    [
        ("backed", {"floor_back_left": 1, "floor_right": 1}),
        ("edge", {"floor_left": 1}),
        ("dodge", {"range_ahead": 0.15}),
    ],
)
def test_an_event_begins_its_move_which_is_carried_through(motors, move, readings):
    own = list(MOVES).index(move) / 10
    expected = [*[[own, -1]] * 3, *[[1, own]] * 2]
    assert motors(readings, *[{}] * 4) == close(expected)


def test_a_move_is_toward_the_side_on_the_border(motors):
    assert motors({"floor_right": 1}, {}, {"floor_left": 1}) == close([*[[-1, 0.1]] * 2, [0.1, -1]])


def test_it_does_not_steer_at_what_is_nearly_ahead(motors):
    assert motors({"range_left": 0.3}) == close([[1, 1]])


def test_it_heeds_no_border_ahead_while_it_touches_its_opponent(motors):
    assert motors({"floor_left": 1, "range_far_right": 0.01}) == close([[0.75, -0.25]])


def test_its_network_treats_left_and_right_alike(tmp_path):
    task, random = goodbot.load_task("sumo"), np.random.default_rng(1)
    code = exported(task, wrestler(task, technique=0.1), tmp_path / "c")
    steps = [{"range_far_left": 0.1}]
    for _ in range(200):
        names = random.choice(task.inputs, 2)
        steps.append({name: random.uniform(0, 0.2) if "range" in name else 1 for name in names})

    def driven(rename):
        code.reset()
        held = (Held(task, **{rename(name): each[name] for name in each}) for each in steps)
        return np.array([list(code(robot)) for robot in held])

    def mirrored(name):
        return name.replace("left", "right") if "left" in name else name.replace("right", "left")

    motors = driven(str)
    assert len(np.unique(motors, axis=0)) > 100
    assert driven(mirrored)[:, ::-1] == close(motors)


@pytest.mark.parametrize("kit", [name for name in built_in(PRESETS) if name != "e-puck"])
def test_the_board_of_every_kit_has_time_and_room_for_one(kit):
    task = goodbot.load_task("sumo", changes={"robot.preset": kit})
    for to in BOARDS[task.wiring.board].targets:
        program = build_program(task, wrestler(task, technique=1), to)
        assert program.size.seconds < task.robot.step_time


@pytest.mark.parametrize(("kit", "steps"), [(None, 130), ("3pi", 400), ("cutebot", 150)])
def test_an_export_drives_as_the_simulator_does(kit, steps, tmp_path):
    """Each gets to the border in its steps, and its bout has not ended."""
    task = goodbot.load_task("sumo", changes={"robot.preset": kit} if kit else {})
    if kit:
        # Kits have few sensors, so two can meet side to side, and circle without ever knowing.
        task = task.changed({"arena.start.heading": 150})
    brain = wrestler(task, technique=0.02, search_power=1, search_turn=0)
    exports, simulated = run_exported(task, brain, "c", tmp_path / "c", steps=steps)
    assert exports == pytest.approx(simulated, abs=1e-3)
    assert len(np.unique(simulated, axis=0)) > 2


def test_it_waits_the_five_seconds_on_a_board_that_it_is_not_wired_for():
    task = goodbot.load_task("sumo", changes={"brain.layers": []})
    program = build_program(task, wrestler(task), "micropython")
    assert program.unwired and "after 5 seconds" in program.steps[-1]


def test_a_muted_sensor_is_not_heeded():
    task = goodbot.load_task("sumo")
    brain = wrestler(task)
    for each, sees in ((brain, True), (brain.muting(task.inputs[4:]), False)):
        assert goodbot.record(task, each, starts=4, steps=40)["hidden_bearing"].any() == sees


def test_other_sensors_are_left_out_unless_they_are_asked_for():
    task = goodbot.load_task("carbot", changes={"brain.kind": "wrestler", "brain.inputs": None})
    assert {sense.kind for sense in goodbot.blank_brain(task).senses} == {"bumper"}
    with pytest.raises(InputError, match=r"light_left is none of these.*--brain elman"):
        goodbot.blank_brain(task.changed({"brain.inputs": ["light_left"]}))


def test_it_is_refused_if_only_a_sensor_that_it_cannot_read_finds_the_opponent():
    sensors = {"sonar": False, "finder": {"kind": "compass", "toward": "opponent"}}
    task = goodbot.load_task("sumo", changes={"robot.preset": "xrp", "robot.sensors": sensors})
    with pytest.raises(InputError, match="finder is none of these"):
        goodbot.blank_brain(task)


def alone(changes=None, **pursuit):
    """The task against an opponent that stands still, and a wrestler for it."""
    still = {"scripts.still.motors": ["0", "0"], "others.opponent.script": "still"}
    task = goodbot.load_task("sumo", changes=still | (changes or {}))
    return task, wrestler(task, **pursuit)


def test_it_plays_alike_in_a_white_ring_with_a_black_border():
    patches = goodbot.load_task("sumo").arenas[0].model_dump(exclude_none=True)["patches"]
    negative = [each | {"brightness": 1 - each["brightness"]} for each in patches]
    black, white = (
        goodbot.record(*alone(changes, sight=0, search_power=1, search_turn=0), starts=4, steps=80)
        for changes in ({}, {"arena.floor": 1, "arena.patches": negative})
    )
    assert black["hidden_near_front"].any()
    assert (
        white["hidden_near_front"][:, :30].tolist() == black["hidden_near_front"][:, :30].tolist()
    )


def test_a_move_lasts_its_seconds_at_any_step_time(tmp_path):
    task = goodbot.load_task("sumo")
    slower = task.changed({"robot.step_time": 0.05})
    code = exported(slower, wrestler(task), tmp_path / "c")
    code.reset()
    motors = [list(code(Held(slower, **each))) for each in ({"floor_left": 1}, {}, {}, {})]
    assert np.array(motors) == close([[0.1, -1], [0.1, -1], [1, 0.1], [-0.4, 0.6]])


INFRARED = [(0, 0.1), (0.02, 0.9), (0.1, 0.5), (0.3, 0.2), (0.5, 0.1), (0.55, 0.11), (0.6, 0.1)]
LONG_TABLE = [(meters, 1 - 1 / (1 + 9 * meters)) for meters in np.linspace(0, 0.6, 64).tolist()]


@pytest.mark.parametrize("response", [INFRARED, LONG_TABLE])
def test_a_calibrated_range_sensor_is_read_in_meters(response):
    plain = {"noise": 0, "angle": 0, "at": [0.04, 0], "kind": "range", "reach": 0.6}
    sensors = {"range_ahead": plain, "range_left": plain | {"response": response}}
    task, brain = alone({"robot.sensors": sensors, "robot.variation.sensors": 0})
    formula = brain.input_formulas[brain.inputs.index("range_left")]
    trace = goodbot.record(task, brain, 16, 30, signals=[formula, "range_ahead"])
    meters, read = trace["range_ahead"], trace[formula]
    sees = (meters > 0.02) & (meters < 0.44)
    assert sees.sum() > 50
    assert read[sees] == pytest.approx(meters[sees], abs=0.01)
    assert set(read[meters > 0.59]) == {100}


def test_it_steers_by_sensors_that_only_tell_whether_they_see_something():
    eyes = {f"eye_{n}": {"kind": "sight", "angle": 25 * (n - 1), "reach": 0.5} for n in range(3)}
    kit = {"robot.preset": "xrp", "robot.sensors": {"sonar": False, **eyes}}
    trace = goodbot.record(*alone(kit), starts=8, steps=150)
    assert trace["hidden_bearing"].any()
    assert trace["touches_opponent"].any(axis=1).all()


def test_a_file_needs_a_sense_for_each_input():
    content = goodbot.blank_brain(goodbot.load_task("sumo")).model_dump()
    with pytest.raises(InputError, match="senses: expected 9"):
        parse_brain(content | {"senses": content["senses"][1:]}, "file")


def test_a_lesson_says_that_no_learner_teaches_one():
    with pytest.raises(InputError, match="not wrestler ones; no lesson can"):
        goodbot.Lesson("sumo", "tamer", settings={"brain.kind": "wrestler"})


def test_its_diagram_names_what_the_network_reads_in_plain_words():
    nodes = goodbot.blank_brain(goodbot.load_task("sumo")).diagram().nodes
    assert (nodes[0].label, nodes[0].signal) == ("bearing", "hidden_bearing")
    assert nodes[-1].label == "more_turn"
