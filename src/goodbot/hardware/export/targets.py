"""What a brain can be exported to, which of those suit a robot, and how each gets onto it."""

from typing import NamedTuple

from goodbot.errors import InputError
from goodbot.hardware.export.languages import MICROPYTHON
from goodbot.hardware.export.platforms import platform_for
from goodbot.hardware.wired import Wired
from goodbot.tasks import Task
from goodbot.tasks.driver_code import FUNCTIONS, imports_in


class Target(NamedTuple):
    """A kind of program."""

    name: str
    """As `--to` takes it."""
    title: str
    """As a page shows it."""
    usual_board: str | None = None
    """What its size is checked for when the wiring names no board that runs it."""


TARGETS = {
    "c": Target("c", "C"),
    "arduino": Target("arduino", "Arduino", "uno"),
    "micropython": Target("micropython", "MicroPython"),
    "makecode": Target("makecode", "MakeCode", "microbit"),
    "pybricks": Target("pybricks", "Pybricks", "spike"),
}


def targets_for(task: Task) -> list[Target]:
    """The targets that suit the task's robot, best first. The last is always plain C."""
    try:
        wired = Wired.of(task)
    except InputError:
        return [TARGETS["c"]]
    return [TARGETS[to] for to in (*wired.board.targets, "c") if not why_unsuited(wired, to)]


def why_unsuited(wired: Wired, to: str) -> str | None:
    """What keeps a target's program from working the robot's parts, if anything does."""
    if to == "c":
        return None
    board = wired.wiring.board
    if to not in wired.board.targets:
        return f"the wiring is for the {board}, which does not run {to}"
    roles = [pair for _, part in wired.wiring.parts() for pair in part.roles()]
    pulsed = {pin for pin, role in roles if role in ("pwm", "servo")}
    if (to, board) == ("makecode", "microbit-v1") and len(pulsed) > 3:
        return f"the wiring pulses {len(pulsed)} pins, and MakeCode can pulse 3 on the {board}"
    platform = platform_for(to, board)
    for place, part in wired.wiring.parts():
        driver = f"wiring.{place}: the driver {part.kind!r}"
        has_library = any(imports_in(block.lines()) for block in part.blocks)
        if has_library and platform.language is not MICROPYTHON:
            return f"{driver} imports a Python library, which {to} cannot"
        for name in part.calls:
            if name in FUNCTIONS and name not in platform.functions:
                return f"{driver} calls {name}(), which the {board} lacks"
    return None


def upload_steps(to: str, name: str, board: str | None) -> list[str]:
    """How a program of this name gets from a computer onto a board."""
    plug_in = "Plug the board into the computer with its USB cable."
    match to, board:
        case "arduino", _:
            model = _ARDUINO_MODELS.get(str(board), "Arduino Uno")
            return [
                f"Open {name}.ino in the Arduino IDE. If it came in a zip file, unpack that first.",
                plug_in,
                f"Choose {model} and its port under Tools, and press Upload.",
            ]
        case "makecode", _:
            return [
                f"Go to makecode.microbit.org, choose Import File under Import, and open"
                f" {name}.mkcd.",
                plug_in,
                "Press Download, and follow what the editor says.",
            ]
        case "pybricks", _:
            return [
                "Go to code.pybricks.com. The first time, install Pybricks on the hub from there.",
                "Import main.py in the list of files, and open it.",
                "Switch the hub on, press the Bluetooth button on the page, and choose your hub.",
            ]
        case "micropython", "microbit" | "microbit-v1":
            return [
                "Go to python.microbit.org, choose Open, and open main.py.",
                plug_in,
                "Press Send to micro:bit, and follow what the editor says.",
            ]
        case "micropython", _:
            return [
                "The board needs MicroPython, and its maker's library if it has one.",
                plug_in,
                "Open main.py in Thonny, and save a copy on the board as main.py. This replaces"
                " the program that is there.",
            ]
    return ["Add the files to your own C program, and call controller_step once a step."]


_ARDUINO_MODELS = {"nano": "Arduino Nano", "mega": "Arduino Mega", "esp32": "your ESP32 board"}


def running_steps(to: str, start: str | float, has_tricks: bool, has_button: bool) -> list[str]:
    """What to do once a program is on its robot, and what the robot then does."""
    if to == "c":
        return []
    set_down = (
        "Set the robot down, and press the play button on the page."
        if to == "pybricks"
        else "Unplug the robot, set it down and switch it on."
    )
    if to == "makecode":
        sets_off = "" if start == "button" else f"It sets off after {start:g} seconds. "
        tricks = " Both together call for its next trick." if has_tricks else ""
        return [set_down, f"{sets_off}Button A starts it and B stops it.{tricks}"]
    when = "when you press its reward button" if start == "button" else f"after {start:g} seconds"
    tricks = " Its reward button calls for its next trick." if has_tricks and has_button else ""
    return [set_down, f"It sets off {when}.{tricks}"]
