"""Whether a board can hold a program, load it and run its step in time, estimated with no compiler.

The figures are fitted to avr-gcc and simavr for Arduinos, to QEMU for the micro:bit v1's
MicroPython, and to MakeCode's compiler for its program space; the tests try the largest brains that
they allow. A Pico's times are those of the XRP's firmware in rp2040js. The rest are estimates from
these and each board's clock. None is from a physical board.
"""

import re
from collections import Counter
from typing import NamedTuple

from goodbot.controller.layers import size_of
from goodbot.controller.statements import Table
from goodbot.errors import InputError
from goodbot.hardware.export.microbit import in_pieces, pieces_of
from goodbot.hardware.export.printer import Printer
from goodbot.tasks.boards import BOARDS

LARGEST_AVR_TABLE = 32_767
LONGEST_LOAD = 10.0
"""Seconds after which a robot that is still loading its program looks dead."""

_AVR_MICROSECONDS = {
    "*": 10, "+": 3.5, "-": 7, "quotient": 40, "<": 4, "<=": 4, ">": 4, ">=": 4,
    "square_root": 35, "floor": 10, "sine": 130, "exponential": 200, "raised": 400, "random": 50,
}  # fmt: skip
"""Of each operation on an Arduino; any other takes 1. Half of all additions are of indices."""
_MICROSECONDS: dict[str, dict[str, float]] = {
    "micropython": {"microbit-v1": 40, "microbit": 10, "pico": 5, "esp32": 5},
    "pybricks": {"spike": 7},
    "makecode": {"microbit-v1": 40, "microbit": 5},
    "arduino": {"esp32": 0.1},
}
"""Of any operation, for each target on the other boards."""
_MAKECODE_ROOM = {"microbit-v1": (26_000, 5000), "microbit": (175_000, 80_000)}
"""The bytes of flash and of heap that MakeCode's own code leaves free."""


class Printed(NamedTuple):
    """A program as it is about to be written."""

    files: dict[str, str]
    brain: Printer
    controller: Printer
    work: Counter[str]
    """The operations of a step."""
    waiting: float
    """The seconds that a step waits for its sensors and motors."""

    @property
    def tables(self) -> list[Table]:
        """The constants of the brain and of the controller."""
        return [*self.brain.tables.values(), *self.controller.tables.values()]

    def letters(self, *names: str) -> int:
        """How much code these files have."""
        return sum(_letters(self.files.get(name, "")) for name in names)


class Size(NamedTuple):
    """What a program needs of a board."""

    flash: int
    memory: int
    """Bytes of RAM, or of MicroPython's heap while it compiles the program."""
    seconds: float = 0.0
    """How long a step takes, with its sensors and motors."""
    load_seconds: float = 0.0


def room_on(board: str, to: str) -> tuple[int, int]:
    """The bytes of program space and of memory that a board has for a target's programs."""
    return _MAKECODE_ROOM[board] if to == "makecode" else BOARDS[board][1:3]


def require_fit(program: Printed, to: str, board: str, step_time: float) -> Size:
    """What a program needs of a board. One that is too large or too slow for it is refused."""
    size = {"arduino": _compiled, "makecode": _on_makecode}.get(to, _on_micropython)(program, board)
    on_avr = board not in _MICROSECONDS[to]
    microseconds = sum(
        count * (_AVR_MICROSECONDS.get(name, 1) if on_avr else _MICROSECONDS[to][board])
        for name, count in program.work.items()
    )
    size = size._replace(seconds=microseconds / 1e6 + program.waiting)
    flash, memory = room_on(board, to)
    numbers = sum(table.values.size for table in program.brain.tables.values())
    too_large = f"the brain is too large for the {board}: with its {numbers:,} numbers the program"
    is_cramped = (to, board) == ("micropython", "microbit-v1")
    otherwise = "export it --to makecode" if is_cramped else "name a larger board with --board"
    for what, needed, most in (
        ("program space", size.flash, flash),
        ("memory", size.memory, memory),
        ("tables", sum(map(_bytes, program.tables)) if on_avr else 0, LARGEST_AVR_TABLE),
    ):
        if needed > most:
            raise InputError(
                f"{too_large} needs about {needed:,} bytes of {what}, and the board has {most:,};"
                f" train a smaller one, or {otherwise}"
            )
    if size.load_seconds > LONGEST_LOAD:
        raise InputError(
            f"{too_large} would take about {size.load_seconds:.0f} s to load, and the limit is"
            f" {LONGEST_LOAD:.0f} s; train a smaller one"
        )
    if size.seconds > step_time:
        enough = f'"{1100 * size.seconds + 1:.0f}ms"'
        raise InputError(
            f"the {board} is too slow for this brain: a step takes it about"
            f" {1000 * size.seconds:.1f} ms, and robot.step_time is {1000 * step_time:g} ms; train"
            f" a smaller brain, or train with --set robot.step_time={enough}"
        )
    return size


def _bytes(table: Table) -> int:
    return table.values.size * (1 if table.whole else 4)


def _compiled(program: Printed, board: str) -> Size:
    sketch = [name for name in program.files if name.endswith(".ino")]
    code = 1.6 * program.letters("controller.c", "board.h", *sketch) + 0.5 * program.letters(
        "brain.c"
    )
    # A long run of formulas, as a wrestler has, makes much more code for its length than loops do.
    formulas = "".join(_OUTERMOST_LINE.findall(program.files["brain.c"]))
    code += 2.5 * max(_letters(formulas) - 2500, 0)
    floats = 2 * len(program.controller.signals)
    for each in (program.brain, program.controller):
        floats += sum(map(size_of, [*each.kept.values(), *each.temporary.values()]))
    return Size(round(2300 + code) + sum(map(_bytes, program.tables)), 300 + 4 * floats)


def _counts(program: Printed) -> tuple[int, int]:
    """How many whole numbers and how many floats the tables hold."""
    whole = sum(table.values.size for table in program.tables if table.whole)
    return whole, sum(table.values.size for table in program.tables) - whole


def _on_makecode(program: Printed, board: str) -> Size:
    whole, floats = _counts(program)
    letters = program.letters("brain.ts", "controller.ts", "board.ts", "blocks.ts")
    return Size(round(2.1 * letters + 20 * whole + 32 * floats), 1500 + 8 * (whole + floats))


def _on_micropython(program: Printed, board: str) -> Size:
    """Memory peaks while the program is compiled: whole, or on a micro:bit v1 piece by piece."""
    text, (whole, floats) = program.files["main.py"], _counts(program)
    if board == "microbit-v1":
        held = peak = 1500.0
        for piece in pieces_of(text):
            numbers = len(_NUMBER_IN_LIST.findall(piece))
            peak = max(peak, held + 5.6 * _letters(piece) + 50 * numbers)
            held += 1.0 * _letters(piece) + 6 * numbers
        return Size(len(in_pieces(text)), round(peak))
    # These boards put each float in a box.
    numbers = round(14.5 * whole + 56 * floats)
    if board == "spike":
        # Pybricks compiles on the computer.
        return Size(len(text), _letters(text) + numbers // 2)
    # A Pico loads 777 weights in 4 s, and twice as many in four times as long.
    speeds = _MICROSECONDS["micropython"]
    load = 4 * (floats / 777) ** 2 * speeds[board] / speeds["pico"]
    return Size(len(text), round(1600 + 4.6 * _letters(text) + numbers), load_seconds=load)


_OUTERMOST_LINE = re.compile(r"(?m)^  \w.*;$")
_NUMBER_IN_LIST = re.compile(r"(?<=[(\[{, ])-?\d[-\d.ef]*,")


def _letters(source: str) -> int:
    """How much code there is, without comments and the numbers in lists."""
    return len(re.sub(r"(?s:/\*.*?\*/)|#.*|// \D.*|\s", "", _NUMBER_IN_LIST.sub("", source)))
