"""Each kit's exported program, run in each of its languages, against its maker's library.

The brain turns the first floor sensor into the left wheel and the sonar into the right one, so one
step shows that both are read rightly and that both motors are told rightly.
"""

import subprocess
import sys

import numpy as np
import pytest
from hardware.arduino import run_sketch
from hardware.makecode import run_project
from hardware.micropython import HostBoard
from hardware.uno import Uno, compile_sketch, wait_for

import goodbot
from goodbot.errors import InputError
from goodbot.hardware.export import build_program, targets_for
from goodbot.hardware.export.firmware import write_firmware
from goodbot.tasks import built_in
from goodbot.tasks.loading import PRESETS

ECHO = 2000
"""Microseconds, which is 34.3 cm."""


def probe(task):
    """Left: full ahead on white and full back on black. Right: back, only if a wall is at 34 cm."""
    floor = next(iter(task.robot.sensors))
    task = task.changed(
        {
            "signals": {"white": f"{floor} > 0.5", "wall": "0.338 < sonar < 0.348"},
            "brain": {"kind": "feedforward", "layers": [], "inputs": ["white", "wall"]},
            "wiring.start": 0,
        }
    )
    return task, goodbot.blank_brain(task).with_genome(np.array([40, 0, -20, 0, -20, 0]))


def run(to, folder, inputs):
    if to == "makecode":
        return run_project(folder, 500, inputs)
    if to == "arduino":
        return run_sketch(folder, 500, inputs)
    with HostBoard(folder, inputs) as board:
        wait_for(lambda: board.milliseconds > 500 or board.process.poll() is not None)
        return board.log


def i2c(address, *messages):
    return [(f"i2c {address}", list(message)) for message in messages]


PULSE = [0, 0, 2457 % 256, 2457 // 256]
VERSION = "i2c 16 153 21 1 0 0 0 136"
# The preset, its inputs with only its first floor sensor on white, and what must then be sent.
CASES = {
    "cutebot": ("cutebot", {13: 1, 12: ECHO}, i2c(16, (1, 2, 30, 0), (2, 1, 30, 0))),
    "maqueen": ("maqueen", {13: 1, 2: ECHO}, i2c(16, (0, 0, 153), (2, 1, 153))),
    "maqueen-plus": (
        "maqueen-plus",
        {"i2c 16 29": [0b10111], "i2c 16": [255], 14: ECHO},
        i2c(16, (0, 0, 153), (2, 1, 153)),
    ),
    "cutebot-pro 1": (
        "cutebot-pro",
        {VERSION: [1], "i2c 16 153 18 0 0 0 0 136": [0b1110], "i2c 16": [255], 12: ECHO},
        i2c(16, (0x99, 1, 1, 1, 40, 0, 0x88), (0x99, 1, 2, 0, 40, 0, 0x88)),
    ),
    "cutebot-pro 2": (
        "cutebot-pro",
        {"i2c 16 255 249 96 1 0": [0b1110], "i2c 16": [255], 12: ECHO},
        i2c(16, (0xFF, 0xF9, 0x10, 4, 2, 40, 40, 2)),
    ),
    # Channels 9 and 15 drive the left side forward, and 11 and 13 the right side back.
    "esp32": (
        "esp32",
        {"i2c 32": [0b110], 15: ECHO},
        i2c(0x5F, *((6 + 4 * even, 0, 0, 0, 0, *PULSE) for even in (8, 14, 10, 12))),
    ),
    "spike": ("spike", {"C": 90, "D": 343}, [("A", -400), ("B", -400)]),
}
TARGETS = {"esp32": ["micropython", "arduino"], "spike": ["pybricks"]}


@pytest.mark.parametrize(
    ("case", "to"),
    [
        pytest.param(case, to, marks=[pytest.mark.slow] * (to in ("makecode", "arduino")))
        for case in CASES
        for to in TARGETS.get(case, ["makecode", "micropython"])
    ],
)
def test_a_program_sends_what_the_makers_library_would(case, to, kit, tmp_path):
    preset, inputs, expected = CASES[case]
    task, brain = probe(kit(preset))
    assert [each.name for each in targets_for(task)].count(to) == 1
    assert not goodbot.export(task, brain, to, tmp_path / "robot").unwired
    log = run(to, tmp_path / "robot", inputs)
    # The activation ends just short of 1, which is a fraction of one count.
    times = [
        [time for time, *write in log if write == [name, pytest.approx(value, abs=0.3)]]
        for name, value in expected
    ]
    assert all(times), log[-8:]
    assert np.median(np.diff(times[0])) == pytest.approx(1000 * task.robot.step_time, abs=2)


@pytest.mark.slow
def test_an_mbot_reads_its_one_pin_sonar_and_waits_for_its_analog_button(kit, tmp_path):
    task, brain = probe(kit("mbot"))
    task = task.changed({"wiring.start": "button"})
    size = goodbot.export(task, brain, "arduino", tmp_path / "robot").size
    elf, flash, memory = compile_sketch(tmp_path / "robot")
    assert flash <= size.flash and memory <= size.memory
    uno = Uno(elf, task, at_rest=False)
    uno.call("set_pin", 9, 1)
    uno.call("set_sonar", 17, 17, ECHO)
    for millivolts in (5000, 0, 5000):
        assert uno.level(6) == 0
        uno.call("set_millivolts", 7, millivolts)
        uno.sleep(0.4)
    uno.sleep(0.3)
    # The library runs the left motor with its direction low to go ahead, and the right to go back.
    assert [uno.level(pin) for pin in (6, 7, 5, 4)] == pytest.approx([0.55, 0, 0.55, 0], abs=0.005)
    write_firmware(task, tmp_path / "tether")
    compile_sketch(tmp_path / "tether")


# Pybricks' own package has every name and signature of a hub, but its functions give nothing.
ON_STUBS = """
import math, random, runpy, sys, umath, urandom
from pybricks import _common, parameters, pupdevices, tools
for stub, real in ((umath, math), (urandom, random)):
    vars(stub).update({n: f for n, f in vars(real).items() if callable(f) and hasattr(stub, n)})
waits, presses = iter(range(9)), iter([{parameters.Button.RIGHT}])
def give(owner, name, result):
    stub = getattr(owner, name)
    setattr(owner, name, lambda *given: (stub(*given), result())[1])
give(tools, "wait", lambda: next(waits, None) is None and sys.exit(0))
give(tools.StopWatch, "time", lambda: 50)
give(pupdevices.ColorSensor, "reflection", lambda: 50)
give(pupdevices.UltrasonicSensor, "distance", lambda: 300)
give(pupdevices.ForceSensor, "touched", lambda: True)
give(_common.Keypad, "pressed", lambda: next(presses, set()))
runpy.run_path("main.py", run_name="__main__")
sys.exit("it ended by itself")
"""


@pytest.mark.slow
def test_a_pybricks_program_uses_only_what_pybricks_has(kit, tmp_path):
    reflex = {"when": "bump", "motors": [-1, 1], "seconds": [0.2, 0.4]}
    task = kit(
        "spike",
        robot={"sensors": {"bump": {"kind": "bumper"}}, "reflexes": {"back": reflex}},
        wiring={"sensors": {"bump": {"kind": "spike-force", "port": "E"}}, "start": "button"},
        signals={"wave": "sin(time) + exp(sonar) + sqrt(sonar)"},
        brain={"inputs": ["wave"]},
    )
    goodbot.export(task, goodbot.blank_brain(task), "pybricks", tmp_path)
    done = subprocess.run([sys.executable, "-c", ON_STUBS], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_a_spike_has_no_tether(kit, tmp_path):
    with pytest.raises(InputError, match="no serial line for the tether"):
        write_firmware(kit("spike"), tmp_path)


@pytest.mark.parametrize("preset", built_in(PRESETS))
def test_every_preset_has_a_program_and_steps_for_each_of_its_targets(preset, kit):
    task = kit(preset)
    for kind in goodbot.brains.kinds_with("evolvable"):
        # At 10 ms a step, the 3pi has time for three hidden units, but not for five.
        sized = task.changed(
            {"brain.kind": kind} | ({"brain.hidden": 3} if preset == "3pi" else {})
        )
        for target in targets_for(task):
            program = build_program(sized, goodbot.blank_brain(sized), target.name, name="Zoë's")
            assert not program.unwired
            name, content = program.download()
            stem = name.removesuffix(".zip")
            assert program.name == "Zoe-s"
            assert content and (target.name == "c" or stem in " ".join(program.steps))
