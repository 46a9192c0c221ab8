import numpy as np
import pytest
from helpers import mangled, only_clean_errors
from pydantic import TypeAdapter
from scenes import EVERYTHING

import goodbot
from goodbot import InputError
from goodbot.errors import unknown
from goodbot.tasks import built_in, units
from goodbot.tasks.loading import parse_settings


def load(tmp_path, text, encoding="utf-8"):
    file = tmp_path / "my task é.toml"
    file.write_bytes(text.encode(encoding))
    return goodbot.load_task(file)


def test_a_file_from_windows_reads_the_same(tmp_path):
    clean = load(tmp_path, EVERYTHING)
    assert load(tmp_path, EVERYTHING.replace("\n", "\r\n"), "utf-8-sig") == clean
    assert clean.name == "my task é"
    with pytest.raises(InputError, match="save it as UTF-8"):
        load(tmp_path, EVERYTHING, "utf-16")


def test_quantities_can_have_units(tmp_path):
    text = EVERYTHING.replace("radius = 0.06", 'radius = "6 cm"').replace(
        "speed = 0.3", 'speed = "300mm/s"'
    )
    robot = load(tmp_path, text.replace("ramp_time = 0.3", 'ramp_time = "300 ms"')).robot
    assert (robot.body.radius, robot.drive.speed, robot.drive.ramp_time) == pytest.approx(
        (0.06, 0.3, 0.3)
    )


@pytest.mark.parametrize(
    ("kind", "texts", "value"),
    [
        (units.Meters, ["10 inches", "10in.", '10"', "25.4 CM", "254 Millimetres"], 0.254),
        (units.Share, ["7%", " 7 % ", "7.0%", "0.07"], 0.07),
        (units.Meters, ["−1 foot", "-1 feet", "-30.48\xa0cms"], -0.3048),
        (units.Seconds, ["90 sec", "90 Seconds", "1.5 mins", "90000 ms", "90000 msec"], 90),
        (units.Degrees, ["90 degrees", "90°", "90 DEG", "0.25 turns"], 90),
        (
            units.MetersPerSecond,
            ["1.8 km/h", "1.8 kph", "50 cm / sec", "30 meters per minute"],
            0.5,
        ),
        (units.DegreesPerSecond, ["60 rpm", "360 °/s", "360 degrees a second"], 360),
        (units.Acceleration, ["1 g", "9.81 m/s²", "981 cm/s^2"], 9.81),
    ],
)
def test_units_are_read_as_people_type_them(kind, texts, value):
    assert [TypeAdapter(kind).validate_python(text) for text in texts] == pytest.approx(
        [value] * len(texts)
    )


@pytest.mark.parametrize("text", ["5 ms", "5 s", "5 degrees", "5 m/s"])
def test_a_unit_of_something_else_is_no_length(text):
    with pytest.raises(ValueError, match="unknown unit"):
        TypeAdapter(units.Meters).validate_python(text)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[(word, None) for word in ("gyro", "sin", "exp", "lidar", "night_vision", "x", "")],
        *[(word, "light") for word in ("ligth", "LIGHT", "lights")],
        ("mni", "min"),
        ("left floor", "floor_left"),
        ("comp", "compass"),
    ],
)
def test_only_a_near_miss_is_suggested(typed, meant):
    message = unknown("name", typed, ["light", "min", "max", "floor_left", "compass", "y"])
    assert f"did you mean {meant!r}" in message if meant else "did you mean" not in message
    assert "light, min, max" in message


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (
            "radius = 0.06",
            "raduis = 0.06",
            "robot.body: unknown key 'raduis'; did you mean 'radius'",
        ),
        ("[arena]", "[arenna]", "unknown key 'arenna'; did you mean 'arena'"),
        (
            "radius = 0.06",
            'radius = "6 cmm"',
            "robot.body.radius: unknown unit 'cmm'; did you mean 'cm'",
        ),
        ("radius = 0.06", 'radius = "6,5 cm"', "robot.body.radius: expected a number"),
        ("radius = 0.06", "radius = 0", "robot.body.radius: input should be greater"),
        ("radius = 0.06", "radius = nan", "robot.body.radius"),
        ('"wheels"', '"weels"', "robot.drive: unknown kind 'weels'; did you mean 'wheels'"),
        (
            "touching or",
            "tuching or",
            "rules.bumped.when: unknown signal 'tuching'; did you mean 'touching'",
        ),
        ("closing + 0.1", "closing + + * 0.1", "rules.onward.reward: cannot read the formula"),
        ("abs(speed)", "__import__('os')", "goals.arrive.reached: unknown function '__import__'"),
        ("abs(speed)", "speed.real", "'speed.real' is not allowed in a formula"),
        ("abs(speed)", "-" * 60 + "speed", "nest at most 50"),
        ("sonar < 0.1", "x < 0.1", "robot.reflexes.shy.when: only the simulator knows 'x'"),
        ("hidden = 7", 'inputs = ["closing"]', "brain.inputs: only the simulator knows 'closing'"),
        (
            "hidden = 7",
            "hidden = 1000000",
            "brain.hidden: input should be less than or equal to 256",
        ),
        ("eye =", "speed =", "'speed' is used for two signals"),
        ("eye =", '"my eye" =', "'my eye' cannot be a name"),
        ("size = [2, 1.5]", "size = [2]", "arena.size.*too short"),
        ("size = [2, 1.5]", "size = [2, 1,5]", "arena.size"),
        ("[robot]", "format = 2\n[robot]", "format 2"),
        (
            "[robot]",
            '[robot]\npreset = "xpr"',
            "robot.preset: unknown preset 'xpr'; did you mean 'xrp'",
        ),
        ("[brain]", "[brain", "not valid TOML.*line"),
        ("hidden = 7", "hidden = " + "[" * 20 + "]" * 20, "nest more than 12"),
        ("hidden = 7", "#" * 9_000_000, "over the limit of 8 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(tmp_path, right, wrong, words):
    with pytest.raises(InputError, match=f"my task é.toml: .*{words}"):
        load(tmp_path, EVERYTHING.replace(right, wrong, 1))


def test_a_wrong_task_or_condition_is_named():
    with pytest.raises(InputError, match="unknown task 'carbto'; did you mean 'carbot'"):
        goodbot.load_task("carbto")
    with pytest.raises(InputError, match="unknown condition 'dely'; did you mean 'delay'"):
        goodbot.load_task("carbot", "dely")


def test_settings_are_toml_or_plain_text():
    pairs = ["a=1", "b = [1, 2]", "c=false", "d=light > 1", "e=x == 1"]
    assert parse_settings(pairs) == {
        "a": 1,
        "b": [1, 2],
        "c": False,
        "d": "light > 1",
        "e": "x == 1",
    }


@pytest.mark.parametrize("name", built_in())
def test_every_built_in_task_runs_in_every_condition(name):
    for condition in [None, *goodbot.load_task(name).conditions]:
        task = goodbot.load_task(name, condition)
        trace = goodbot.record(task, goodbot.blank_brain(task), 2, 5)
        assert task.description
        assert all(np.isfinite(values).all() for values in trace.values())


def test_a_damaged_task_runs_or_gives_a_clean_error(tmp_path):
    def run(path):
        task = goodbot.load_task(path)
        assert np.isfinite(goodbot.score(task, [goodbot.blank_brain(task).genome + 1], 2, 3)).all()

    only_clean_errors(tmp_path / "task.toml", mangled(EVERYTHING.encode(), 0, 120), run)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r'arena.floor_picture = "C:\Users\me\a.jpg"', "/ in place of each backslash"),
        (r'arena.floor_picture = "photos\track.jpg"', "a backslash was read as an escape"),
        ("name = “mine”", "in `name = “mine”`; use straight quotes"),
        ("robot.step_time = 50 ms", "a number with a unit in quotes"),
        ("brain.hidden =\xa03", "no-break space"),
        ("brain.memory = False", "lower case"),
        ("brain.kind = fsm", "put text in quotes"),
        ("brain = {\nhidden = 3,,\n}", "not valid TOML"),
        ('preset = "xrp"', "belongs under [robot]"),
        ('robot.prest = "xrp"', "did you mean 'preset'"),
        ("robot.sensors.floor_left.at = [30, 7]", "floor_left.at: 30.8 m is far too much"),
        ("robot.drive.track = 76", "drive.track: 76 m is far too much"),
        ('rules.go = "speed"', "rules.go: expected keys and values"),
        ('rules = { a.reward = 1, b = { when = "x", reward = 2 } }', "rules.b can never apply"),
    ],
)
def test_a_beginners_slip_is_answered_with_its_fix(tmp_path, line, words):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, f'robot.preset = "cutebot"\narena.size = [1, 1]\n{line}\n')
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    "line",
    [
        "robot.drive.speed = 20",
        "robot.step_time = 50",
        "robot.drive.lag = 50",
        "robot.sensors.sonar.period = 60",
    ],
)
def test_a_speed_or_time_without_its_unit_gets_a_warning(tmp_path, line):
    with pytest.warns(match="if a unit is missing"):
        load(tmp_path, f'robot.preset = "cutebot"\narena.size = [1, 1]\n{line}\n')


def test_a_robot_or_a_file_without_its_ending_is_not_a_task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").touch()
    for name, words in (("mine", r"did you mean mine\.toml"), ("xrp", "xrp is a robot")):
        with pytest.raises(InputError, match=words):
            goodbot.load_task(name)


def test_a_presets_parts_can_be_left_out(tmp_path):
    task = load(
        tmp_path,
        """
        robot = { preset = "arduino", sensors.sonar = false }
        wiring = { buttons.reward = false, sensors.floor_left = { kind = "digital", pin = 2 } }
        arena.size = [1, 1]
        """,
    )
    assert list(task.robot.sensors) == list(task.wiring.sensors) == ["floor_left", "floor_right"]
    assert list(task.wiring.buttons) == ["punish"]


@pytest.mark.parametrize(
    ("changes", "reward"),
    [
        ({}, "progress / 0.03"),
        ({"robot.drive.speed": "50 cm/s", "robot.step_time": "20 ms"}, "progress / 0.01"),
        ({"robot.preset": "e-puck"}, "progress / 0.0064"),
        ({"signals.stride": "2 * speed"}, "progress / stride"),
    ],
)
def test_a_stride_is_a_step_at_top_speed_unless_a_signal_has_the_name(changes, reward):
    task = goodbot.load_task("avoid", changes=changes)
    assert task.rules["drive"].reward.startswith(f"{reward} *")
    assert task.changed({"robot.drive.speed": 0.1}).rules == task.rules


def test_a_mistake_in_the_robot_is_named_where_rules_need_its_stride():
    with pytest.raises(InputError, match=r"avoid: robot\.step_time"):
        goodbot.load_task("avoid", changes={"robot.step_time": -1})
