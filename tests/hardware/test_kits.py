"""A user's own kit: a file that works wherever a preset's name does."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hardware.makecode import run_project
from hardware.micropython import HostBoard
from hardware.test_presets import run
from hardware.uno import compile_sketch
from helpers import mangled, only_clean_errors

import goodbot
from goodbot.errors import InputError
from goodbot.hardware.calibration import Measurement, calibrate
from goodbot.hardware.calibration.results import write_task
from goodbot.hardware.export import build_program, targets_for
from goodbot.hardware.export.firmware import write_firmware
from goodbot.hardware.tether import connect
from goodbot.hardware.wired import Wired
from goodbot.tasks.copying import new_task
from goodbot.tasks.loading import PRESETS, load_task, parse_settings

KIT = '''
[robot]
body = { radius = "5 cm" }
drive = { kind = "wheels", speed = "20 cm/s", track = "9 cm" }
step_time = "20 ms"
sensors.floor_left = { kind = "floor", at = ["3 cm", "1 cm"] }

[wiring]
board = "microbit"
start = 0
motors.left_motor = { kind = "bug", side = "left" }
motors.right_motor = { kind = "bug", side = "right", power = 0.5 }
sensors.floor_left = { kind = "bug-floor", register = 7 }

[wiring.drivers.bug]
keys.side = { left = 1, right = 2 }
drive = "i2c_write(0x22, side, share < 0, round(200 * abs(share)))"

[wiring.drivers.bug-floor]
keys.register = "number"
read = """
i2c_write(0x22, register)
data = i2c_read(0x22, 2)
data[0] << 8 | data[1]
"""
gives = "level"
raw = [0, 4000]
'''


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kits").mkdir()
    Path("kits/bug.toml").write_text(KIT)


def with_kit(**changes):
    return load_task("line", changes=parse_settings(["robot.preset=kits/bug.toml"]) | changes)


def test_a_kit_goes_from_new_to_export_and_its_run_stands_alone():
    path = new_task("tasks/mine", "line", robot="kits/bug.toml")
    assert 'preset = "../kits/bug.toml"' in path.read_text()
    assert load_task(path).wiring == with_kit().wiring == load_task(new_task("copy", path)).wiring
    goodbot.train(load_task(path), settings={"generations": 1}, threads=1, out="run")

    task = load_task(path)
    fit = calibrate(task, [Measurement(name="forward", seconds=1, distance=0.25, turn=0)])
    Path("measured").mkdir()
    write_task(path, task, fit, Path("measured"))

    Path("kits/bug.toml").unlink()
    assert load_task("measured").wiring.drivers == task.wiring.drivers
    program = build_program(load_task("run"), "run")
    assert program.target.name == "makecode" and "i2cWrite(34, [2," in program.files["board.ts"]


def test_a_kit_can_start_from_a_preset():
    Path("slow.toml").write_text('robot = { preset = "maqueen", sensors.sonar = false }')
    task = load_task(new_task("mine", "line", robot="slow.toml"))
    assert list(Wired.of(task).sensors) == ["floor_left", "floor_right"]


def test_a_preset_is_a_kit_that_a_user_could_have_written():
    for preset in PRESETS.glob("*.toml"):
        Path("copy.toml").write_text(preset.read_text().replace("\n", "\r\n"), "utf-8-sig")
        copied = load_task("line", changes=parse_settings(["robot.preset=copy.toml"]))
        assert copied == load_task("line", changes={"robot.preset": preset.stem})


def test_a_task_that_names_a_presets_kind_needs_no_drivers_of_its_own(kit):
    task = kit("3pi")
    bare = task.changed({"wiring": None}).changed(
        {"wiring": task.wiring.model_dump(exclude={"drivers"}, exclude_unset=True)}
    )
    brain = goodbot.blank_brain(task.changed({"brain.hidden": 2}))
    assert not bare.wiring.drivers
    assert build_program(bare, brain).files == build_program(task, brain).files
    assert Wired.of(bare).fingerprint == Wired.of(task).fingerprint


def test_a_kit_on_the_tether_whose_firmware_must_be_for_its_drivers(tmp_path):
    task = with_kit()
    write_firmware(task, "tether")
    other = task.changed({"wiring.drivers.bug.drive": "i2c_write(0x23, side)"})
    with HostBoard(tmp_path / "tether", {"i2c 34 7": [3, 232]}) as board:
        with connect(task, board.port) as tether:
            assert tether.sense() == {"floor_left": 0.25}
            tether.act((-1, 1))
            assert {(1, 1, 200), (2, 0, 100)} <= {tuple(data) for _, _, data in board.log}
        with pytest.raises(InputError, match="made for other wiring"):
            connect(other, board.port)


def sums(seed, count):
    """Random sums, each with the value that the manual gives it."""
    random = np.random.default_rng(seed)
    forms = {
        "{} + {}": lambda a, b: a + b,
        "{} - {}": lambda a, b: a - b,
        "min(300, abs({})) * min(300, abs({}))": lambda a, b: min(300, abs(a)) * min(300, abs(b)),
        "{} / 4 + {}": lambda a, b: a / 4 + b,
        "{} & {}": lambda a, b: int(a) & int(b),
        "{} | {} >> 1": lambda a, b: int(a) | int(b) >> 1,
        "({} & 255) << 8 | {}": lambda a, b: (int(a) & 255) << 8 | int(b),
        "({} < {}) / 2": lambda a, b: (a < b) / 2,
        "{} == {}": lambda a, b: int(a == b),
        "{} or not {}": lambda a, b: int(bool(a) or not b),
        "{} and {}": lambda a, b: int(bool(a and b)),
        "-{} if {} else 3": lambda a, b: -a if b else 3,
        "round(max({}, {}) + 0.01)": lambda a, b: math.floor(max(a, b) + 0.51),
    }

    def made(depth):
        if not depth:
            return [("x", 7), ("0", 0), ("1", 1), ("200", 200), ("2.5", 2.5)][random.integers(5)]
        form, (left, a), (right, b) = random.choice(list(forms)), made(depth - 1), made(depth - 1)
        return str(form).format(f"({left})", f"({right})"), forms[form](a, b)

    return [made(2) for _ in range(count)]


@pytest.mark.parametrize(
    "to",
    ["micropython", *(pytest.param(to, marks=pytest.mark.slow) for to in ("arduino", "makecode"))],
)
def test_a_drivers_code_means_the_same_in_every_language(to, tmp_path):
    made = sums(1, 40)
    lines = [f"y = 4 * ({text})\ni2c_write(9, y, y >> 8, y >> 16)" for text, _ in made]
    board = {"board": "esp32", "i2c": [21, 22]} if to == "arduino" else {}
    task = with_kit(wiring=board | {"drivers": {"bug": {"setup": "\n".join(["x = 7", *lines])}}})
    goodbot.export(task, goodbot.blank_brain(task), to, tmp_path / "robot")
    sent = [data for _, name, data in run(to, tmp_path / "robot", {}) if name == "i2c 9"]
    got = [int.from_bytes(data, "little", signed=True) for data in sent]
    assert got == [int(4 * value) for _, value in made]


@pytest.mark.slow
def test_every_function_of_a_driver_compiles(tmp_path):
    driver = {
        "setup": 'wait(2)\nif spells(i2c_read(1, 2), "no"): fail("It is not it")',
        "read": "write_servo({3}, 1500); write_pwm({0}, 0.5); write_digital({1}, 1)\n"
        "read_switch({2}) + read_analog({4}) + ping({5}, {5}, 1)",
        "gives": "travel",
    }
    for to, board, pins in (
        ("arduino", "uno", [3, 4, 5, 6, '"A0"', 7]),
        ("makecode", "microbit", [8, 12, 13, 14, 0, 15]),
    ):
        scripts = driver | {"read": driver["read"].format(*pins)}
        task = with_kit(wiring={"board": board, "drivers": {"bug-floor": scripts}})
        goodbot.export(task, goodbot.blank_brain(task), to, tmp_path / to)
    assert compile_sketch(tmp_path / "arduino")
    outputs = {name: value for _, name, value in run_project(tmp_path / "makecode", 100)}
    assert [outputs[pin] for pin in ("8", "12", "14")] == pytest.approx([0.5, 1, 0.075], abs=1e-3)


def test_a_kit_that_is_given_as_a_task_says_how_to_make_one():
    with pytest.raises(InputError, match=r"`goodbot new NAME --robot kits/bug\.toml`"):
        load_task("kits/bug.toml")


def test_a_makers_library_is_for_python_only():
    driver = {
        "setup": "from bugs import Bug\nbug = Bug(unit='mm')",
        "drive": "bug.run(side, share)",
    }
    task = with_kit(**{"wiring.drivers.bug": driver})
    assert [target.name for target in targets_for(task)] == ["micropython", "c"]
    program = build_program(task, goodbot.blank_brain(task), "makecode")
    assert "imports a Python library" in program.unwired and "bugs" not in str(program.files)


def test_only_what_was_checked_gets_into_a_program():
    task = with_kit(**{"wiring.drivers.bug.drive": "read = 1  # */ BOOM\ni2c_write(side, read)"})
    for target in targets_for(task):
        text = json.dumps(build_program(task, goodbot.blank_brain(task), target.name).files)
        assert "BOOM" not in text and "read = 1" not in text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("i2c_write(0x22, side", "i2c_wirte(0x22, side", "bug.drive: .*did you mean 'i2c_write'"),
        ("share < 0", "shar < 0", "did you mean 'share'"),
        ("share < 0", "share <", "cannot read"),
        ("share < 0", "'a'", "is not allowed"),
        ("share < 0", "share.real", "is not allowed"),
        ("share < 0", "wait(1)", "should be a number"),
        ("share < 0", "1e99", "is not allowed"),
        ("share < 0", "-" * 99 + "1", "nest at most"),
        ("share < 0", "0, " * 40 + "0", "1 to 32 bytes"),
        ("i2c_read(0x22, 2)", "i2c_read(0x22, 99)", "at most 32"),
        ("data[0] << 8 | data[1]", "data", "should be a number"),
        ("data[0] << 8 | data[1]", "x = 1", "last line must be the value"),
        ("i2c_write(0x22, register)", "while 1: wait(1)", "is not allowed"),
        ("i2c_write(0x22, register)", "from a import b", "in setup"),
        ("i2c_write(0x22, register)", "fail('a\"); b(\"')", "should be text"),
        ("i2c_write(0x22, register)", "write_digital(register + 1, 1)", "should be a pin"),
        ("i2c_write(0x22, register)", "write_digital(register, 1)", "pin 7 is not a free"),
        ("i2c_write(0x22, register)", "é = 1", "cannot be the name"),
        ("i2c_write(0x22, register)", "register = 1", "is not allowed"),
        ("register = 7", 'register = "1); evil("', "register: expected a number"),
        ("register = 7", "regster = 7", "did you mean 'register'"),
        (", register = 7", "", "'register' is missing"),
        ('side = "left"', 'side = "Left"', "did you mean 'left'"),
        ('"bug-floor", reg', '"bug-flor", reg', "did you mean 'bug-floor'"),
        ('"bug-floor", reg', '"bug", reg', "unknown kind 'bug'"),
        ('kind = "bug-floor", ', "", "'kind' is missing"),
        ('gives = "level"', 'gives = "level"\ndefaults.registr = 1', "defaults: .*'register'"),
        ("keys.side =", 'extends = "bug"\nkeys.side =', "in a circle"),
        ("keys.side =", 'extends = "bugs"\nkeys.side =', "unknown driver 'bugs'"),
        (
            "keys.side =",
            "setup = 'from a import b; b.__class__()'\nkeys.side =",
            "cannot be a name",
        ),
        ("keys.side =", "setup = 'from a import *'\nkeys.side =", "cannot be the name"),
        ("drivers.bug]", "drivers.servo]", "this kind is built in"),
        ('"microbit"', '"pico"', "give its pins"),
        ("[wiring]", "[arena]\n[rules]\n[wiring]", "a kit has only .* 'arena', 'rules'"),
        ("[robot]", '[robot]\npreset = "bug.toml"', "only from a built-in preset"),
        ('"9 cm"', '"9 cubits"', "robot.drive.track"),
    ],
)
def test_a_mistake_in_a_kit_is_refused_with_its_file_and_place(old, new, message):
    assert old in KIT
    Path("kits/bug.toml").write_text(KIT.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=rf"bug\.toml: .*{message}"):
        with_kit()


def test_a_damaged_kit_is_refused_cleanly_or_exports():
    def read(_):
        task = with_kit()
        build_program(task, goodbot.blank_brain(task))

    only_clean_errors(Path("kits/bug.toml"), mangled(KIT.encode(), 0, 60), read)
