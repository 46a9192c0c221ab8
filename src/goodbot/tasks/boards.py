"""The boards that programs are written for."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from goodbot.tasks.drivers import Pin

BoardName = Literal[
    "uno", "nano", "mega", "mcore", "microbit", "microbit-v1", "pico", "esp32", "spike"
]


class Board(NamedTuple):
    """What a kind of board can run and hold, and the pins that it offers."""

    targets: tuple[str, ...]
    """The kinds of program that it runs, best first."""
    flash: int
    """Bytes for a program."""
    memory: int
    """Bytes of RAM, or of MicroPython's heap."""
    pins: dict[str, list[Pin]] | None
    """The free digital, analog and pwm pins, and those for output and pull-up if not every digital
    pin is one. None where the firmware has names of its own."""
    i2c: tuple[Pin, ...] | None = ()
    """Those of its pins that I²C takes; None where the wiring chooses them."""


def _avr(flash: int, memory: int, digital: int, analog: int, pwm: Iterable[int]) -> Board:
    inputs: list[Pin] = [f"A{number}" for number in range(analog)]
    # Pins 0 and 1 carry the serial line, and a Nano's A6 and A7 are analog only.
    either: list[Pin] = [*range(2, digital), *inputs[: 6 if analog == 8 else None]]
    pins: dict[str, list[Pin]] = {"digital": either, "analog": inputs, "pwm": [*pwm]}
    return Board(("arduino",), flash, memory, pins, (20, 21) if digital > 14 else ("A4", "A5"))


# The micro:bit's other pins belong to its display, its buttons and I2C.
_FREE: list[Pin] = [0, 1, 2, 8, 12, 13, 14, 15, 16]
_MICROBIT: dict[str, list[Pin]] = {"digital": _FREE, "analog": [0, 1, 2], "pwm": _FREE}

# An ESP32's pins 1 and 3 carry the serial line, 6 to 11 its flash, and those from 34 are inputs.
_OUTPUTS: list[Pin] = [0, 2, 4, 5, *range(12, 20), 21, 22, 23, 25, 26, 27, 32, 33]
_INPUTS: list[Pin] = [34, 35, 36, 39]
_ESP32: dict[str, list[Pin]] = {
    "digital": [*_OUTPUTS, *_INPUTS],
    "analog": [0, 2, 4, 12, 13, 14, 15, 25, 26, 27, 32, 33, *_INPUTS],
    "pwm": _OUTPUTS,
    "output": _OUTPUTS,
    "pull-up": _OUTPUTS,
}

BOARDS = {
    "uno": _avr(32_256, 2048, 14, 6, [3, 5, 6, 9, 10, 11]),
    "nano": _avr(30_720, 2048, 14, 8, [3, 5, 6, 9, 10, 11]),
    "mega": _avr(253_952, 8192, 54, 16, range(2, 14)),
    "mcore": _avr(32_256, 2048, 14, 8, [3, 5, 6, 9, 10, 11]),
    "microbit": Board(("makecode", "micropython"), 20_000, 64_000, _MICROBIT),
    "microbit-v1": Board(("makecode", "micropython"), 27_000, 9500, _MICROBIT),
    "pico": Board(("micropython",), 800_000, 160_000, None, None),
    "esp32": Board(("micropython", "arduino"), 800_000, 100_000, _ESP32, None),
    "spike": Board(("pybricks",), 250_000, 150_000, {"digital": [], "analog": [], "pwm": []}),
}
