"""How each kind of board, in each language that it runs, carries out a driver's functions."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from goodbot.hardware.export.languages import MAKECODE, MICROPYTHON, C
from goodbot.hardware.export.printer import Language
from goodbot.tasks.drivers import Pin


class Platform(NamedTuple):
    """A language with one set of calls for pins and time. Its board template has the helpers."""

    name: str
    language: Language
    functions: Mapping[str, str]
    """A pattern for each function that it has; `rest` is every argument but the first."""
    pin: Callable[[Pin], str] = str
    """How a pin is written in those patterns."""
    factor: str = "{}"
    """A whole number in a sum or a product."""
    quotient: str = "{}"
    """Any other operand of a division."""


def _digital_input(read: str) -> dict[str, str]:
    """A switch pulls its pin low when it is closed."""
    return {"read_digital": read, "read_switch": f"(1 - {read})"}


def _clocks(milliseconds: str, microseconds: str, cast: str = "") -> dict[str, str]:
    """They wrap around at 2²⁴, which a 32-bit float still holds."""
    calls = {"milliseconds": milliseconds, "microseconds": microseconds}
    return {name: f"{cast}({call} & 0xFFFFFF)" for name, call in calls.items()}


def _python_pin(pin: Pin) -> str:
    return f"pin{pin}" if isinstance(pin, int) else f"pin_{pin}"


_PYTHON = {
    "abs": "abs({})",
    "round": "round({})",
    "min": "min({}, {})",
    "max": "max({}, {})",
    "whole": "int({})",
    "fail": "raise ValueError({})",
}
_MICROPYTHON = _PYTHON | {
    "ping": "ping({}, {}, {})",
    "i2c_write": "i2c_write({0}, {rest})",
    "i2c_read": "i2c_read({}, {})",
    "spells": "({} == b{})",
    "wait": "sleep_ms({})",
    **_clocks("ticks_ms()", "ticks_us()"),
}

_MACHINE = Platform(
    "machine",
    MICROPYTHON,
    _MICROPYTHON
    | {
        **_digital_input("{}.value()"),
        "read_analog": "({}.read_u16() >> 6)",
        "write_digital": "{}.value({})",
        "write_pwm": "{}.duty_u16(round(65535 * ({})))",
        "write_servo": "{}.duty_u16(round(65535 / 20000 * ({})))",
    },
    _python_pin,
)

_MICROBIT = Platform(
    "microbit",
    MICROPYTHON,
    _MICROPYTHON
    | {
        **_digital_input("{}.read_digital()"),
        "read_analog": "{}.read_analog()",
        "write_digital": "{}.write_digital({})",
        "write_pwm": "{}.write_analog(round(1023 * ({})))",
        "write_servo": "{}.write_analog(round(1023 / 20000 * ({})))",
        "button_a": "int(button_a.is_pressed())",
        "button_b": "int(button_b.is_pressed())",
    },
    _python_pin,
)

_PYBRICKS = Platform(
    "pybricks",
    MICROPYTHON,
    _PYTHON
    | {
        "wait": "wait({})",
        "milliseconds": "(clock.time() & 0xFFFFFF)",
        # A thousand times the clock would soon be too large a number for the hub.
        "microseconds": "(8 * (125 * (clock.time() & 0x1FFFFF) & 0x1FFFFF))",
    },
)

_ARDUINO = Platform(
    "arduino",
    C,
    {
        "abs": "fabs({})",
        "round": "lround({})",
        "min": "fmin({}, {})",
        "max": "fmax({}, {})",
        "whole": "(long)({})",
        **_digital_input("digitalRead({})"),
        "read_analog": "(float)analogRead({})",
        "write_digital": "digitalWrite({}, {})",
        "write_pwm": "analogWrite({}, lround(255 * ({})))",
        "write_servo": "pulse{} = {}",
        "ping": "ping({}, {}, {})",
        "i2c_write": "i2c_write({0}, {rest})",
        "i2c_read": "i2c_read({}, {})",
        "spells": "{}.spells({})",
        "wait": "delay({})",
        "fail": "fail(/* {} */)",
        **_clocks("millis()", "micros()", cast="(float)"),
    },
    factor="{}.0f",
    quotient="(float){}",
)

_MAKECODE = Platform(
    "makecode",
    MAKECODE,
    {
        "abs": "Math.abs({})",
        "round": "Math.round({})",
        "min": "Math.min({}, {})",
        "max": "Math.max({}, {})",
        "whole": "({})",
        **_digital_input("pins.digitalReadPin(DigitalPin.P{})"),
        "read_analog": "pins.analogReadPin(AnalogPin.P{})",
        "write_digital": "pins.digitalWritePin(DigitalPin.P{}, {})",
        "write_pwm": "pins.analogWritePin(AnalogPin.P{}, Math.round(1023 * ({})))",
        "write_servo": "pins.servoSetPulse(AnalogPin.P{}, {})",
        "ping": "ping(DigitalPin.P{}, DigitalPin.P{}, {})",
        "i2c_write": "i2cWrite({0}, [{rest}])",
        "i2c_read": "pins.i2cReadBuffer({}, {})",
        "spells": "({}.toString() == {} ? 1 : 0)",
        "button_a": "(input.buttonIsPressed(Button.A) ? 1 : 0)",
        "button_b": "(input.buttonIsPressed(Button.B) ? 1 : 0)",
        # A pause would let other blocks run in the middle of a step.
        "wait": "control.waitMicros(1000 * {})",
        "fail": "fail({})",
        **_clocks("control.millis()", "control.micros()"),
    },
)


def platform_for(target: str, board: str | None) -> Platform:
    """The platform of a target's programs on a board."""
    if target == "micropython":
        return _MICROBIT if board and board.startswith("microbit") else _MACHINE
    return {"makecode": _MAKECODE, "pybricks": _PYBRICKS}.get(target, _ARDUINO)
