"""What a board does around the controller, written once in the same form as its drivers.

The drivers' own code is joined with the few lines that every kit needs: motor power, slow
sensors, a sonar's median, wheel speeds, and finding black and white.
"""

import ast
from collections.abc import Iterable, Sequence

from goodbot.hardware.wired import FloorLevels, Wired
from goodbot.tasks import driver_code
from goodbot.tasks.driver_code import Lines, parse
from goodbot.tasks.drivers import Block, is_own
from goodbot.tasks.wires import NO_ECHO, MotorWire, Part, SensorWire
from goodbot.tasks.wiring import Button

DEAD_ZONE = 0.01
"""Motor signals smaller than this leave a motor off."""


class Routines:
    """The statements of `setup`, `drive`, `read`, and a routine for each button that is wanted.

    `drive` is given the two motor signals under their names, and `read` fills in `raw`. `forget`
    is the part of `setup` that clears what earlier readings have left behind.
    """

    def __init__(
        self,
        wired: Wired,
        buttons: Sequence[Button],
        levels: FloorLevels | None = None,
        *,
        reads_once_a_step: bool = False,
    ) -> None:
        self._wired, self._reads_once_a_step = wired, reads_once_a_step
        self._owners: dict[str | int, int] = {}
        self._setup: Lines = []
        pressed = {name: wired.wiring.buttons.get(name) for name in buttons}
        motors, sensors = list(wired.motors.values()), list(wired.sensors.values())

        setup = self._section("setup", [*motors, *sensors, *filter(None, pressed.values())])
        drive = parse(_MIX if wired.mixed else "")
        for name, motor in zip(wired.motor_names, motors, strict=True):
            drive += [*_share(name, motor), *self._section("drive", [motor])]
        read = [line for place, name in enumerate(wired.sensors) for line in self._raw(place, name)]
        self.lines: dict[str, Lines] = {
            "drive": self._around(motors, drive),
            "read": [*self._around(sensors, read), *self._find_black_and_white(levels)],
        }
        self.lines.update((name, self._button(wire)) for name, wire in pressed.items())
        self.lines |= {"setup": [*setup, *self._setup], "forget": self._setup}

    @property
    def everything(self) -> Lines:
        """The statements of all the routines."""
        return [line for lines in self.lines.values() for line in lines]

    def _around(self, parts: Sequence[Part], lines: Lines) -> Lines:
        return [*self._section("before", parts), *lines, *self._section("after", parts)]

    def _section(self, section: str, parts: Iterable[Part]) -> Lines:
        """The parts' code under one key. What they have in common comes once."""
        lines, done = [], set[Block]()
        for part in parts:
            for block in part.blocks:
                if block.section == section and not (block.is_shared and block in done):
                    done.add(block)
                    lines += self._numbered(block, part)
        return lines

    def _numbered(self, block: Block, part: Part) -> Lines:
        """Code with a number after each name, which keeps it apart from all other code."""

        def renamed(name: str) -> str:
            owner = id(part) if is_own(name) else block.family
            return f"{name}_{self._owners.setdefault(owner, len(self._owners) + 1)}"

        for node in driver_code.nodes_in(lines := block.lines()):
            if isinstance(node, ast.alias):
                node.asname = renamed(node.asname or node.name)
            elif isinstance(node, ast.Name) and node.id not in ("share", *driver_code.FUNCTIONS):
                node.id = renamed(node.id)
        return lines

    def _value(self, wire: SensorWire, into: str) -> Lines:
        *lines, last = self._section("read", [wire])
        value = ast.unparse(last)
        return lines + parse(
            f"{into} = {f'1 if ({value}) else 0' if wire.driver.gives == 'bit' else value}"
        )

    def _raw(self, place: int, name: str) -> Lines:
        wire, value = self._wired.sensors[name], "reading"
        lines = self._value(wire, value)
        if self._wired.readings_behind(name):
            self._setup += parse(f"older{place} = 0\nlast{place} = {NO_ECHO}")
            lines += parse(_MEDIAN.format(place))
        if wire.driver.gives == "travel":
            self._setup += [*self._section("before", [wire]), *self._value(wire, f"rolled{place}")]
            self._setup += parse(f"rolled_at{place} = microseconds()")
            lines += parse(_SPEED.format(place))
        if name in self._wired.holds:
            lines, value = self._when_due(place, name, lines), f"held{place}"
        elif len(lines) == 1 and isinstance(only := lines[0], ast.Assign):
            lines, value = [], ast.unparse(only.value)
        is_whole = wire.driver.gives == "bit"
        return lines + parse(f"raw[{place}] = {value if is_whole else f'round({value})'}")

    def _when_due(self, place: int, name: str, lines: Lines) -> Lines:
        """Counting steps is exact. By the clock, a step that an echo made late would ping again."""
        robot, hold = self._wired.robot, self._wired.holds[name]
        if self._reads_once_a_step:
            steps = robot.readings[name].steps_between(robot.step_time)
            first, text = f"due_in{place} = 0", _HOLD_FOR_STEPS.format(place, steps)
        else:
            first, text = f"read_at{place} = milliseconds() - {hold}", _HOLD.format(place, hold)
        self._setup += parse(first)
        due, *rest = parse(text)
        assert isinstance(due, ast.If)
        due.body[1:1] = lines
        return [due, *rest]

    def _button(self, wire: SensorWire | None) -> Lines:
        if wire is None:
            return parse("return 0")
        lines = self._around([wire], self._value(wire, "reading"))
        return lines + parse(f"return {'1 - reading' if wire.is_inverted else 'reading'}")

    def _find_black_and_white(self, levels: FloorLevels | None) -> Lines:
        """No floor is quite as the wiring says. The darkest and the lightest that any floor sensor
        has seen are taken for black and white, once they are near enough to be those."""
        if not levels:
            return []
        self._setup += parse("darkest = 1000\nlightest = -1000")
        spans = [
            (place, float(black), float(white - black)) for place, black, white in levels.sensors
        ]
        seen = "".join(_SEE.format(*span) for span in spans)
        found = _LEVELS.format(levels.least_contrast)
        return parse(seen + found + "".join(_RESCALE.format(*span) for span in spans))


def _share(signal: str, wire: MotorWire) -> Lines:
    least, span = wire.least_power, round(wire.power - wire.least_power, 6)
    share = f"{span} * {signal}" + (f" + ({least} if {signal} > 0 else -{least})" if least else "")
    share = f"-({share})" if wire.reversed else share
    return parse(f"share = 0 if abs({signal}) < {DEAD_ZONE} else {share}")


_MIX = """
left_motor = (throttle - steering) / 2
right_motor = (throttle + steering) / 2
"""
_MEDIAN = """
newest = reading
reading = max(min(older{0}, last{0}), min(max(older{0}, last{0}), newest))
older{0} = last{0}
last{0} = newest
"""
_SPEED = """
newest = reading
now = microseconds()
reading = (newest - rolled{0}) * 1e6 / max(1, (now - rolled_at{0}) & 0xFFFFFF)
rolled{0} = newest
rolled_at{0} = now
"""
_HOLD = """
if (milliseconds() - read_at{0}) & 0xFFFFFF >= {1}:
    read_at{0} = milliseconds()
    held{0} = reading
"""
_HOLD_FOR_STEPS = """
if not due_in{0}:
    due_in{0} = {1}
    held{0} = reading
due_in{0} = due_in{0} - 1
"""
_SEE = """
raw[{0}] = (raw[{0}] - {1}) / {2}
darkest = min(darkest, raw[{0}])
lightest = max(lightest, raw[{0}])
"""
_LEVELS = """
black = darkest if lightest - darkest > {0} or darkest < 0.3 else 0
white = lightest if lightest - darkest > {0} or lightest > 0.7 else 1
"""
_RESCALE = """
raw[{0}] = {1} + {2} * (raw[{0}] - black) / (white - black)
"""
