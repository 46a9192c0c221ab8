from contextlib import nullcontext

import pytest

from goodbot.brains import blank_brain
from goodbot.errors import InputError
from goodbot.files import write_json
from goodbot.hardware.calibration import Measurement, calibrate
from goodbot.hardware.calibration.results import write_task
from goodbot.hardware.export import export, targets_for
from goodbot.hardware.wired import Wired
from goodbot.runs.folder import RunFolder
from goodbot.tasks import built_in, load_task
from goodbot.tasks.loading import PRESETS


@pytest.mark.parametrize("preset", sorted(built_in(PRESETS).keys() - {"e-puck"}))
def test_a_preset_wires_every_motor_and_sensor(preset, tmp_path):
    path = tmp_path / "task.toml"
    path.write_text(f'robot.preset = "{preset}"\narena.size = [2, 2]')
    task = load_task(path)
    assert list(task.wiring.sensors) == list(task.robot.sensors)
    assert tuple(task.wiring.motors) == task.robot.drive.motors


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("motors.throttle.enable", 12, "pin 12 is not a free pwm pin of the uno; use one of 3, 5"),
        ("sensors.light_left.pin", 12, "not a free analog pin"),
        ("sensors.touch_left.pin", 0, "not a free digital pin"),
        ("sensors.touch_left.pin", 7, "pin 7 is also used by motors.throttle"),
        ("sensors.touch_left.pin", "2); evil(", "sensors.touch_left.pin"),
        ("sensors.touch_left", {"kind": "microbit-a"}, "needs board = 'microbit'"),
        ("sensors.light_left.raw", [5, 5], "the two values must differ"),
        ("board", "unno", "did you mean 'uno'"),
    ],
)
def test_impossible_wiring_is_refused_by_place(key, value, message):
    with pytest.raises(InputError, match=message):
        load_task("carbot", changes={f"wiring.{key}": value})


def powers(task):
    return [wire.power for wire in Wired.of(task).motors.values()]


@pytest.mark.parametrize(
    ("lines", "changes", "power"),
    [
        ("robot.drive.speed = 0.6", {}, 0.4),
        ("", {"robot.drive.speed": "15 cm/s"}, 0.1),
        ("robot.drive.speed = 0.6", {"robot.drive.speed": 0.9}, 0.6),
        ("robot.drive.speed = 0.6\nwiring.speed = 0.6", {}, 0.2),
        ("robot.drive.speed = 0.6\n{motors}", {}, 0.75),
        ("{motors}", {}, 0.75),
        ("{motors}", {"robot.drive.speed": 0.2}, 0.5),
    ],
)
def test_motor_power_follows_the_speed_unless_it_is_given(lines, changes, power, tmp_path):
    motors = "\n".join(f"wiring.motors.{side}_motor.power = 0.75" for side in ("left", "right"))
    path = tmp_path / "task.toml"
    head = 'robot.preset = "3pi"\nrobot.drive.dead_band = 0\narena.size = [2, 2]\n'
    path.write_text(head + lines.format(motors=motors))
    assert powers(load_task(path, changes=changes)) == pytest.approx([power] * 2)
    assert powers(load_task(path).changed(changes)) == pytest.approx([power] * 2)


def real_speeds(task, signal):
    """Of the arduino preset's wheels: they start at 12% power, and go 30 cm/s at 60%."""
    wires = Wired.of(task).motors.values()
    shares = [wire.least_power + (wire.power - wire.least_power) * signal for wire in wires]
    return [0.3 * (share - 0.12) / 0.48 for share in shares]


@pytest.mark.parametrize(
    ("speed", "signal", "share"), [(0.06, 1, 1), (0.15, 0.6, 0.5), (0.15, 0.2, 0), (0.5, 1, 1)]
)
def test_power_for_another_speed_allows_for_the_dead_band(speed, signal, share, kit):
    task = kit("arduino", **{"robot.drive.speed": speed})
    assert real_speeds(task, signal) == pytest.approx([speed * share] * 2, abs=1e-4)


def test_the_exported_program_has_the_power_for_its_speed(kit, tmp_path):
    task = kit("3pi", **{"robot.drive.speed": 0.6, "robot.drive.dead_band": 0})
    export(task, blank_brain(task), "micropython", tmp_path / "fast")
    assert "0.4 * left_motor" in (tmp_path / "fast" / "main.py").read_text()
    task = task.changed({"robot.drive.speed": 2})
    with pytest.raises(InputError, match=r"at full power this robot drives at 1\.5 m/s"):
        export(task, blank_brain(task), "micropython", tmp_path / "faster")


def test_calibration_keeps_the_power_at_which_it_measured(kit):
    task = kit("3pi", **{"robot.drive.speed": 0.6, "robot.drive.dead_band": 0})
    fit = calibrate(task, [Measurement(name="forward", seconds=1, distance=0.5, turn=0)])
    fitted = task.changed(fit.changes)
    assert fitted.robot.drive.speed == pytest.approx(0.5, rel=0.01)
    assert powers(fitted) == pytest.approx([0.4, 0.4])
    assert powers(fitted.changed({"robot.drive.speed": 1})) == pytest.approx([0.8, 0.8], rel=0.01)


@pytest.mark.parametrize("speed", [0.11, 0.4])
def test_calibrating_a_robot_at_another_speed_needs_no_new_firmware(speed, kit):
    task = kit("arduino", **{"robot.drive.speed": speed})
    fit = calibrate(task, [Measurement(name="forward", seconds=3, distance=0.37, turn=0)])
    fitted = task.changed(fit.changes | {"robot.drive.dead_band": 0.3})
    assert Wired.of(fitted).fingerprint == Wired.of(task).fingerprint
    assert not fit.evens_out_motors


def test_calibrating_a_car_settles_what_speed_its_power_gives():
    task = load_task("carbot", changes={"robot.drive.speed": 0.25})
    with pytest.raises(InputError, match="would change how it turns"):
        powers(task)
    fit = calibrate(task, [Measurement(name="forward_straight", seconds=2, distance=0.5, turn=0)])
    assert powers(task.changed(fit.changes)) == powers(load_task("carbot"))


@pytest.mark.parametrize(("measured_by_first_release", "power"), [(False, 0.36), (True, 0.6)])
def test_calibrating_only_a_sensor_leaves_the_power(measured_by_first_release, power, tmp_path):
    source = tmp_path / "slow.toml"
    source.write_text('robot = { preset = "arduino", drive.speed = 0.15 }\narena.size = [2, 2]')
    if measured_by_first_release:
        write_json(tmp_path / "run.json", {"kind": "calibration", "versions": {"goodbot": "0.1.0"}})
    task, out = load_task(source), RunFolder.create(tmp_path / "out", "", "calibration", {}).path
    rows = [Measurement(name="floor_left", surface=s, reading=800 - 600 * s) for s in (0, 1)]
    written = load_task(write_task(source, task, calibrate(task, rows), out))
    assert powers(task) == powers(written) == pytest.approx([power] * 2)


@pytest.mark.parametrize(("enable", "fits"), [(3, False), (18, False), (19, False), (4, True)])
def test_a_servo_and_a_motor_cannot_share_a_picos_timer(enable, fits, kit):
    motors = {
        "left_motor": {"kind": "servo", "pin": 2},
        "right_motor": {"kind": "h-bridge", "forward": 10, "backward": 11, "enable": enable},
    }
    task = kit("xrp", **{"wiring.motors": motors})
    with nullcontext() if fits else pytest.raises(InputError, match=f"pins 2 and {enable} share"):
        Wired.of(task)


def test_a_robot_can_set_off_at_once(kit):
    assert kit("xrp", **{"wiring.start": 0}).wiring.start == 0


@pytest.mark.parametrize(
    ("trigger", "message"), [(34, "not a free output pin of the esp32"), (13, "also used by I2C")]
)
def test_an_esp32s_inputs_and_i2c_pins_cannot_send_a_ping(trigger, message, kit):
    with pytest.raises(InputError, match=message):
        kit("esp32", **{"wiring.sensors.sonar.trigger": trigger})


def test_a_pins_number_may_stand_in_quotes(kit):
    quoted, plain = (kit("arduino", **{"wiring.sensors.sonar.trigger": pin}) for pin in ("13", 13))
    assert quoted.wiring == plain.wiring


def test_a_switch_needs_a_pin_that_can_pull_up(kit):
    with pytest.raises(InputError, match="pin 34 is not a free pull-up pin of the esp32"):
        kit("esp32", **{"wiring.buttons.reward.pin": 34})


@pytest.mark.parametrize("to", ["c", "micropython"])
def test_two_wheels_cannot_be_one_motor(to, kit, tmp_path):
    task = kit("cutebot", **{"wiring.motors.right_motor.side": "left"})
    with pytest.raises(InputError, match="left_motor and right_motor are one and the same motor"):
        export(task, blank_brain(task), to, tmp_path)


@pytest.mark.parametrize("raw", [None, [0, 1]])
def test_a_response_table_must_be_on_the_scale_of_its_wire(raw, kit):
    wire = {"kind": "analog", "pin": "A2", "raw": raw}
    table = [[0.1, 600], [0.8, 80]]
    task = kit("arduino", **{"wiring.sensors.sonar": wire, "robot.sensors.sonar.response": table})
    with (
        nullcontext() if raw else pytest.raises(InputError, match="sonar: it would always read 80")
    ):
        assert Wired.of(task).readings([0, 0, 300])["sonar"] == 300


def test_makecode_cannot_pulse_four_pins_of_a_microbit_v1(kit):
    motors = {
        "left_motor": {"kind": "h-bridge", "forward": 0, "backward": 1},
        "right_motor": {"kind": "h-bridge", "forward": 15, "backward": 16},
    }
    task = kit("cutebot", **{"wiring.motors": motors})
    assert targets_for(task)[0].name == "makecode"
    assert targets_for(task.changed({"wiring.board": "microbit-v1"}))[0].name == "micropython"


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("left_motor.reverse", "did you mean 'reversed'.* side"),
        ("left.reversed", "left: the key 'kind' is missing; .* one of left_motor, right_motor"),
    ],
)
def test_a_slip_in_reversing_a_kits_motor_is_explained(key, message, kit):
    with pytest.raises(InputError, match=message):
        kit("cutebot", **{f"wiring.motors.{key}": True})


def test_wiring_under_a_misspelled_name_is_pointed_out(kit):
    with pytest.warns(UserWarning, match="floor_lft is for no sensor.* 'floor_left'"):
        kit("arduino", **{"wiring.sensors.floor_lft": {"kind": "analog", "pin": "A3"}})
