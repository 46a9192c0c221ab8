"""Which of a real robot's parts is connected to which of its board's pins."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from goodbot.model import Model
from goodbot.tasks.boards import BOARDS, BoardName
from goodbot.tasks.drivers import Driver, Kind, Pin
from goodbot.tasks.formulas import Name
from goodbot.tasks.moving import table
from goodbot.tasks.units import Duration, MetersPerSecond
from goodbot.tasks.wires import GENERAL_KINDS, MotorWire, Part, SensorWire

START_DELAY = 2.0
"""Seconds that a robot waits after it is switched on, unless its wiring says otherwise."""
MAX_SONARS = 4
"""Each may wait 30 ms for its echo, and the tether must stay free to stop the motors in time."""
_PINS_FOR = {"out": "output", "servo": "output"}

Button = Literal["reward", "punish"]


class Wiring(Model):
    """What `export`, `firmware`, `drive` and `teach --serial` need to know of the real robot."""

    board: BoardName
    """The board. `pico` is any RP2040 or RP2350 board that runs MicroPython, `mcore` is the mBot's,
    and `spike` is a SPIKE Prime hub that runs Pybricks."""
    motors: dict[Name, MotorWire] = Field(max_length=4)
    """`left_motor` and `right_motor`, or for a car `throttle` and `steering`."""
    speed: MetersPerSecond | None = None
    """The robot's speed with its motors at their `power`. Where `robot.drive.speed` is another, the
    motors get more or less power to match. Without: the drive's speed where `power` is given."""
    sensors: dict[Name, SensorWire] = Field({}, max_length=64)
    """Each of the robot's sensors, by its name."""
    buttons: dict[Button, SensorWire] = {}
    """Buttons to teach with: `reward` and `punish`. On its own, a robot that knows several tricks
    goes on to the next at `reward`."""
    start: Literal["button"] | Annotated[Duration, Field(le=600)] = START_DELAY
    """The seconds that an exported program waits when it is switched on, or "button" to wait for
    the `reward` button."""
    i2c: tuple[Pin, Pin] | None = None
    """The pins of SDA and SCL, on a pico or an esp32. The other boards have fixed ones."""
    drivers: dict[Kind, Driver] = Field({}, max_length=32)
    """How kinds of parts of your own are worked, by the name that their `kind` gives."""

    def parts(self) -> Iterator[tuple[str, MotorWire | SensorWire]]:
        """Every part, with its place in the file."""
        for group in ("motors", "sensors", "buttons"):
            for name, part in getattr(self, group).items():
                yield f"{group}.{name}", part

    @field_validator("motors", "sensors", mode="before")
    @classmethod
    def _changed_parts_exist(cls, parts: Any) -> Any:
        """A change to a preset's part under a wrong name makes a new part, which has no kind."""
        whole = [name for name in table(parts) if "kind" in table(parts, name)]
        for name in table(parts):
            if whole and table(parts, name) and name not in whole:
                raise ValueError(
                    f"{name!s:.60}: the key 'kind' is missing; or to change a part that is"
                    f" there, name it as one of {', '.join(whole):.200}"
                )
        return parts

    @model_validator(mode="after")
    def _parts_have_drivers(self) -> Self:
        for kind in self.drivers.keys() & GENERAL_KINDS:
            raise ValueError(f"drivers.{kind}: this kind is built in; choose another name")
        for place, part in self.parts():
            try:
                drivers = part.connect(self.drivers)
            except ValueError as error:
                raise ValueError(f"{place}: {error}") from None
            for boards in (driver.boards for driver in drivers):
                if boards and self.board not in boards:
                    needed = " or ".join(map(repr, boards))
                    raise ValueError(f"{place}: {part.kind!r} needs board = {needed}")
            if place.startswith("buttons") and part.driver.gives != "bit":
                raise ValueError(f"{place}: {part.kind!r} is no button; its driver must give a bit")
        return self

    @model_validator(mode="after")
    def _fits_board(self) -> Self:
        called = [name for _, part in self.parts() for name in part.calls]
        users = dict.fromkeys(self._i2c_pins("i2c_write" in called or "i2c_read" in called), "I2C")
        shared = set()
        for place, part in self.parts():
            self._require_pins(place, part)
            for block in (block for block in part.blocks if block not in shared):
                for pin, _ in block.pins:
                    if users.setdefault(pin, place) != place:
                        raise ValueError(f"{place}: pin {pin} is also used by {users[pin]}")
            shared |= {block for block in part.blocks if block.is_shared}
        if self.start == "button" and "reward" not in self.buttons:
            raise ValueError('start: "button" needs a buttons.reward')
        if called.count("ping") > MAX_SONARS:
            raise ValueError(f"sensors: a board can time at most {MAX_SONARS} sonars")
        return self

    def _i2c_pins(self, is_used: bool) -> tuple[Pin, ...]:
        fixed = BOARDS[self.board].i2c
        if self.i2c and fixed is not None:
            raise ValueError(f"i2c: the {self.board} has fixed pins for it; leave this out")
        if is_used and fixed is None and not self.i2c:
            raise ValueError("i2c: a part uses I2C, so give its pins, as in i2c = [21, 22]")
        for pin in self.i2c or ():
            self._require_free("i2c", pin, "output")
        return self.i2c or (fixed if is_used and fixed else ())

    def _require_pins(self, place: str, part: Part) -> None:
        roles = part.roles()
        for pin, role in roles:
            self._require_free(place, pin, _PINS_FOR.get(role, role))
            # A sonar with one pin sends on it and then listens.
            if len(uses := {r for p, r in roles if p == pin}) > 1 and not (
                uses == {"out", "in"} and "ping" in part.calls
            ):
                raise ValueError(f"{place}: it names one pin twice")

    def _require_free(self, place: str, pin: Pin, use: str) -> None:
        able = BOARDS[self.board].pins
        use = use if able and use in able else "digital"
        if able and pin not in able[use]:
            free = ", ".join(map(str, able[use]))
            raise ValueError(
                f"{place}: pin {pin!r} is not a free {use} pin of the {self.board};"
                + (f" use one of {free}" if free else " it has none")
            )


def with_wired_speed(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Changes to a task's content, with the `wiring.speed` that keeps power and speed together.

    A new speed alone is a wish, so the old one is kept as what the motors' power gives. A new
    `power` says that it gives the drive's speed.
    """
    wiring = table(changes, "wiring")
    if (
        not table(base, "wiring")
        or "speed" in wiring
        or changes.get("wiring", wiring) is not wiring
    ):
        return changes
    if any("power" in table(wiring, "motors", name) for name in table(wiring, "motors")):
        return changes | {"wiring": wiring | {"speed": None}}
    if "speed" in table(changes, "robot", "drive") and not base["wiring"].get("speed"):
        return changes | {"wiring": wiring | {"speed": table(base, "robot", "drive").get("speed")}}
    return changes
