import random
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from goodbot import blank_brain, record
from goodbot.errors import InputError
from goodbot.hardware.calibration import Measurement, calibrate, read_sheet
from goodbot.hardware.calibration.guide import blank_sheet, without_unfinished
from goodbot.hardware.calibration.measurements import write_sheet
from goodbot.hardware.calibration.results import draw_fit, write_task
from goodbot.tasks import load_task
from goodbot.tasks.loading import find_task

SAMPLE = Path(__file__).parents[1] / "samples" / "format1" / "measurements.csv"
CLEAN = SAMPLE.read_text()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def task(kit):
    return kit("arduino")


@pytest.fixture
def fit_of(task, tmp_path):
    def fit(text):
        (tmp_path / "sheet.csv").write_bytes(text.encode())
        return calibrate(task, read_sheet(tmp_path / "sheet.csv", task)).changes

    return fit


def test_the_sample_sheet(fit_of):
    changes = fit_of(CLEAN)
    assert changes["robot.drive.speed"] == pytest.approx(0.38, rel=0.01)
    assert changes["robot.drive.track"] == pytest.approx(0.168, rel=0.02)
    assert changes["wiring.sensors.floor_left.raw"] == [816, 235.7]
    assert changes["wiring.sensors.sonar.raw"] == pytest.approx([8, 1040], abs=2)


@pytest.mark.parametrize(
    "saved",
    [
        EUROPEAN,
        "\ufeffMy robot, 3 May;;;;;\r\n\r\n" + EUROPEAN.replace("\n", "\r\n;;;;;\r\n"),
        "sep=;\n" + EUROPEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r").upper(),
        CLEAN.replace(",", ", ").replace("\n", ", notes\n"),
        re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
        CLEAN.replace("0.545", "54.5 cm").replace("-7.5", "−7.5°"),
        CLEAN + "right,0.5,,,,\nfloor_right,,,,white,\n",
    ],
)
def test_a_sheet_as_people_save_it_gives_the_same_fit(saved, fit_of):
    assert fit_of(saved) == fit_of(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".", ",", "line 2: .*decimal commas"),
        ("0.35", "0,35", "line 14: .*decimal commas"),
        ("turn (deg)", "trun", "line 1: unknown column 'trun'; did you mean 'turn'"),
        ("name,", "", "there is no header"),
        ("(m)", "(yards)", "line 2: distance: unknown unit 'yards'"),
        ("(m)", "(cm)", "check the units"),
        ("backward", "backwrd", "line 4: .*did you mean 'backward'"),
        ("backward,1.4", "backward,", "line 4: backward needs a value in the column 'seconds'"),
        ("812", '"1,012"', "line 8: reading: is '1,012' about 1 or in the thousands"),
        ("812", "nan", "line 8: reading"),
        ("black", "grey", "line 8: surface: unknown surface 'grey'"),
        ("black", "white", "floor_left: measure it at 2 or more values of 'surface'"),
        ("-133", "133", "right should turn right"),
    ],
)
def test_a_sheet_that_cannot_be_used_names_the_cause(old, new, message, fit_of):
    with pytest.raises(InputError, match=message):
        fit_of(CLEAN.replace(old, new))


def test_a_damaged_sheet_is_fitted_or_refused(fit_of, task):
    rng = random.Random(1)
    pieces = ["", ",", ";", '"', "\n", "\0", "0", "-", "1e9", "99999", "nan", "é", "black", " cm"]
    for _ in range(150):
        text = CLEAN
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.randrange(5) :]
        try:
            assert task.changed(fit_of(text)).robot.drive.speed > 0
        except InputError as error:
            assert len(str(error)) < 1000


def test_sheets_that_we_write_read_back(task, tmp_path):
    write_sheet(tmp_path / "copy.csv", read_sheet(SAMPLE, task))
    assert (tmp_path / "copy.csv").read_text() == CLEAN
    write_sheet(tmp_path / "blank.csv", blank_sheet(task.robot, 3))
    with pytest.raises(InputError, match="no measurements"):
        read_sheet(tmp_path / "blank.csv", task)


def test_a_robot_that_veers_gets_its_stronger_motor_turned_down(task):
    left, right, track = 0.33, 0.27, 0.13
    runs = []
    for name, (a, b) in task.robot.action_motors.items():
        speed, turn = (a * left + b * right) / 2, (b * right - a * left) / track
        chord = abs(2 * speed / turn * np.sin(turn * 0.5 / 2))
        runs += [Measurement(name=name, seconds=0.5, distance=chord, turn=np.degrees(turn * 0.5))]
    fitted = task.changed(calibrate(task, runs).changes)
    assert fitted.robot.drive.speed == pytest.approx(right, rel=0.01)
    assert fitted.robot.drive.track == pytest.approx(track, rel=0.01)
    # It starts to turn at 12% power, and went `left` at 60%.
    wire = fitted.wiring.motors["left_motor"]
    for signal, share in ((1, 1), (0.6, 0.5)):
        power = wire.least_power + (wire.power - wire.least_power) * signal
        assert left * (power - 0.12) / 0.48 == pytest.approx(right * share, rel=0.01)


def test_actions_at_part_power_are_fitted_through_the_dead_band(task):
    actions = {"creep": [0.4, 0.4], "spin": [-0.4, 0.4]}
    task = task.changed({"robot.actions": actions, "robot.drive.dead_band": 0.2})
    # A signal of 0.4 is a quarter of the way from the dead band to full power.
    runs = [
        Measurement(name="creep", seconds=4, distance=0.36, turn=0),
        Measurement(name="spin", seconds=1, distance=0, turn=np.degrees(0.18 / 0.14)),
    ]
    drive = task.changed(calibrate(task, runs).changes).robot.drive
    assert (drive.speed, drive.track) == pytest.approx((0.36, 0.14), rel=0.01)


def test_a_sensor_that_was_left_half_measured_does_not_spoil_the_rest(task):
    rows = [row for row in read_sheet(SAMPLE, task) if row.surface != 1]
    with pytest.warns(UserWarning, match="floor_left was not measured in enough places"):
        changes = calibrate(task, without_unfinished(task.robot, rows)).changes
    assert "wiring.sensors.sonar.raw" in changes and "wiring.sensors.floor_left.raw" not in changes


def test_an_infrared_ranger_gets_a_response_table_and_its_noise(task):
    task = task.changed({"wiring.sensors.sonar": {"kind": "analog", "pin": "A2"}})
    rng = np.random.default_rng(1)
    rows = [
        Measurement(name="sonar", distance=meters, reading=80 / meters + rng.uniform(-20, 20))
        for meters in (0.1, 0.2, 0.4, 0.8) * 50
    ]
    sensor = task.changed(calibrate(task, rows).changes).robot.sensors["sonar"]
    assert [reading for _, reading in sensor.response] == pytest.approx(
        np.array([800, 400, 200, 100]) / 1023, abs=0.005
    )
    assert sensor.noise == pytest.approx(20 / 1023, rel=0.1)


def with_infrared(name, sensor, folder):
    """A built-in task, as written after one of its range sensors is found to read 1 / meters."""
    wires = {sensor: {"kind": "analog", "pin": "A2"}}
    wiring = {"wiring": {"board": "uno", "motors": {}, "sensors": wires}}
    task = load_task(name)
    distances = 0.05, 0.07, 0.1, 0.13, 0.17, 0.22, 0.3, 0.4, 0.5
    rows = [Measurement(name=sensor, distance=each, reading=40 / each) for each in distances]
    fit = calibrate(task if task.wiring else task.changed(wiring), rows)
    return task, write_task(find_task(name), task, fit, folder)


def test_formulas_still_read_meters_from_a_sensor_that_got_a_response(tmp_path):
    task, path = with_infrared("wall", "range_side", tmp_path)
    still = {"robot.variation.sensors": 0}
    before, after = (
        record(each, blank_brain(each), starts=200, steps=1)
        for each in (task.changed(still), load_task(path, changes=still))
    )
    assert after["range_side"] != pytest.approx(before["range_side"], abs=0.2)
    assert after["in_lane"] == pytest.approx(before["in_lane"], abs=1e-3)
    assert before["in_lane"].max() > 0.9 and "# 1 at 15 cm" in path.read_text()


@pytest.mark.parametrize(
    "text",
    [
        'rules.near = { when = "sonar < 0.2", reward = -1 }',
        'signals.near = "sonar < 0.2"\nrules.a.reward = "-near"\nsignals.far = "not near"',
        'signals = { near = "sonar < 0.2" }\n[conditions.b]\nsignals.near = "sonar < 0.3"',
        '[scripts.a]\nmotors = ["sonar", "1"]\n[others.b]\nscript = "a"',
        'scripts.a = { motors = ["sonar", "1"] }\nothers.b.script = "a"',
        'scripts.a.motors = ["sonar", "1"]\nothers.b.script = "a"',
        'scripts.a.motors = ["b", "1"]\nscripts.a.signals.b = "sonar"\nothers.b.script = "a"',
        'signals.near = "sonar < 0.2"\nrules.a.reward = "-near"',
    ],
)
def test_a_formula_is_rewritten_however_its_table_is_written(text, tmp_path):
    head = 'robot.preset = "arduino"\narena.size = [2, 2]\n'
    source, out = tmp_path / "mine.toml", tmp_path / "out"
    source.write_text(f'{head}wiring.sensors.sonar = {{ kind = "analog", pin = "A2" }}\n{text}')
    out.mkdir()
    task = load_task(source)
    rows = [Measurement(name="sonar", distance=each, reading=80 / each) for each in (0.1, 0.4)]
    written = write_task(source, task, calibrate(task, rows), out)
    assert load_task(written).conditions.keys() == task.conditions.keys()
    assert written.read_text().count("sonar_meters") == text.count("sonar") + 1


def test_a_threshold_stays_at_its_distance_when_a_sensor_gets_a_response(tmp_path):
    source, out = tmp_path / "mine.toml", tmp_path / "out"
    source.write_text("""
robot.preset = "arduino"
arena.size = [2, 2]
wiring.sensors.sonar = { kind = "analog", pin = "A2" }
brain = { kind = "fsm", thresholds = { sonar = 0.2 } }
""")
    out.mkdir()
    task = load_task(source)
    rows = [Measurement(name="sonar", distance=each, reading=80 / each) for each in (0.1, 0.2, 0.4)]
    written = load_task(write_task(source, task, calibrate(task, rows), out))
    assert written.brain.thresholds == {"sonar": pytest.approx(400 / 1023, rel=0.001)}


def test_an_opponent_s_script_still_reads_meters(tmp_path):
    script = load_task(with_infrared("sumo", "range_ahead", tmp_path)[1]).scripts["charge"]
    assert next(iter(script.signals)) == "range_ahead_meters"
    assert script.signals["ahead"] == "range_ahead_meters < sight"


@pytest.mark.parametrize(
    "robot",
    [
        'robot.preset = "arduino"\nrobot.drive.speed = "31 cm/s"',
        'robot = { preset = "arduino" }\nwiring.motors.left_motor.reversed = true',
        '[robot]\npreset = "arduino"\nsensors.sonar.reach = 2\nstep_time = 0.1',
        '[robot.drive]\nspeed = 0.3\n[brain]\nhidden = 3\n[robot]\npreset = "arduino"',
    ],
)
def test_the_written_task_is_the_fitted_one_wherever_its_files_are(robot, tmp_path):
    Image.new("L", (8, 8), 255).save(tmp_path / "floor.png")
    source, out = tmp_path / "mine.toml", tmp_path / "out"
    source.write_text(f'# Mine.\n{robot}\n[arena]\nsize = [2, 2]\nfloor_picture="floor.png" # Mat.')
    out.mkdir()
    task = load_task(source)
    fit = calibrate(task, read_sheet(SAMPLE, task))
    path = write_task(source, task, fit, out)
    (tmp_path / "floor.png").unlink()
    written, fitted = load_task(out), task.changed(fit.changes)
    assert (written.robot, written.wiring) == (fitted.robot, fitted.wiring)
    assert written.layouts and "# Mine." in path.read_text() and "# Mat." in path.read_text()


@pytest.mark.slow
def test_the_fit_is_drawn(task, tmp_path):
    draw_fit(calibrate(task, read_sheet(SAMPLE, task)), tmp_path / "fit.png")
    assert Image.open(tmp_path / "fit.png").width > 1000


def test_light_sensors_of_different_strength_are_matched(tmp_path):
    task = load_task("carbot")
    rows = [
        Measurement(name=name, distance=d, reading=gain * (100 + 700 / (1 + (d / 0.5) ** 2)))
        for name, gain in (("light_left", 1.0), ("light_right", 0.7))
        for d in (0.1, 0.3, 0.6, 1, 2)
    ]
    written = load_task(write_task(find_task("carbot"), task, calibrate(task, rows), tmp_path))
    assert written.arenas[0].lights[0].half_distance == pytest.approx(0.5, rel=0.01)
    assert written.arenas[0].lights[0].strength == pytest.approx(700 / 1023, rel=0.01)
    assert written.wiring.sensors["light_right"].raw == pytest.approx((0, 716), abs=1)
    assert written.robot.sensors["light_right"].ambient == pytest.approx(100 / 1023, rel=0.01)


def lamp_rows(raw):
    """Readings of a lamp of strength 0.7, of which half is left at 50 cm."""
    return [
        Measurement(name="light_left", distance=d, reading=raw(0.1 + 0.7 / (1 + (d / 0.5) ** 2)))
        for d in (0.1, 0.3, 0.6, 1, 2)
    ]


def test_a_light_sensor_that_gives_less_in_more_light_is_named_as_such():
    task, rows = load_task("carbot"), lamp_rows(lambda light: 1023 * (1 - light))
    with pytest.raises(InputError, match=r"light_left: it reads darker .* raw = \[1023, 0\]"):
        calibrate(task, rows)
    fit = calibrate(task.changed({"wiring.sensors.light_left.raw": [1023, 0]}), rows)
    assert fit.changes["arena.lights"][0]["strength"] == pytest.approx(0.7, rel=0.01)


def test_the_measured_lamp_is_fitted_in_the_room_for_evaluation_too():
    task = load_task("carbot")
    lamps = [task.arenas[0].lights[0].model_dump() | {"at": [1, 1]}, {"at": [2, 1], "strength": 3}]
    task = task.changed({"evaluation.arena": {"size": [3, 2], "lights": lamps}})
    fitted = task.changed(calibrate(task, lamp_rows(lambda light: 1023 * light)).changes)
    same, other = fitted.evaluation.arena.lights
    assert (*same.at, same.strength, same.half_distance) == pytest.approx((1, 1, 0.7, 0.5), 0.01)
    assert other == task.evaluation.arena.lights[1]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("distance", "Dist"), ("turn", "angle"), ("reading", "raw"), ("seconds", "time (s)")],
)
def test_a_usual_other_heading_gives_the_same_fit(ours, theirs, fit_of):
    assert fit_of(CLEAN.replace(ours, theirs, 1)) == fit_of(CLEAN)


@pytest.mark.parametrize("ours", ["seconds", "distance (m)", "turn (deg)", "reading"])
def test_a_column_under_an_unknown_heading_is_never_dropped(ours, fit_of):
    with pytest.raises(InputError, match=f"is 'measured' the column '{ours.split()[0]}'"):
        fit_of(CLEAN.replace(ours, "measured", 1))


def test_numbers_in_a_column_of_your_own_are_left_alone(fit_of):
    numbered = CLEAN.replace("\n", ",7,8\n").replace(",7,8", ",trial,time", 1)
    assert fit_of(numbered) == fit_of(CLEAN)


def test_any_slipped_decimal_is_named_by_its_line_or_barely_matters(fit_of):
    lines, clean, named = CLEAN.splitlines(), fit_of(CLEAN), 0
    for number, line in enumerate(lines[1:], 2):
        cells = line.split(",")
        for column in (1, 2, 3, 5):
            if cells[column]:
                slipped = [*cells[:column], f"{10 * float(cells[column]):g}", *cells[column + 1 :]]
                text = "\n".join([*lines[: number - 1], ",".join(slipped), *lines[number:]])
                try:
                    changes = fit_of(text)
                except InputError as error:
                    assert f"line {number}:" in str(error), slipped
                    named += 1
                else:
                    for key in ("robot.drive.speed", "robot.drive.track"):
                        assert changes[key] == pytest.approx(clean[key], rel=0.1), slipped
                    assert cells[0] not in ("floor_left", "sonar"), slipped
    assert named > 20


def test_a_picture_that_only_a_condition_names_is_copied_too(tmp_path):
    private, out = tmp_path / "private", tmp_path / "out"
    private.mkdir(), out.mkdir()
    Image.new("L", (8, 8), 51).save(private / "mat.png")
    (private / "mine.toml").write_text(
        'robot.preset = "arduino"\narena.size = [2, 2]\n'
        'conditions.mat.arena.floor_picture = { file = "mat.png", width = 2 }'
    )
    task = load_task(private)
    path = write_task(private / "mine.toml", task, calibrate(task, read_sheet(SAMPLE, task)), out)
    (private / "mat.png").unlink()
    assert "private" not in path.read_text()
    assert (load_task(out, "mat").layouts[0].floor.brightness == 51).all()


@pytest.mark.parametrize(("typed", "meters"), [("12.", 0.12), ("12,", 0.12), ("10 in.", 0.254)])
def test_a_number_that_ends_in_a_point_has_its_column_s_unit(typed, meters, task, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(f"name;seconds;distance (cm)\nforward;1;{typed}\n")
    assert read_sheet(sheet, task)[0].distance == pytest.approx(meters)
