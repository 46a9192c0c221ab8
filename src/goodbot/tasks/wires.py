"""The motors, sensors and buttons that a board can be wired to.

A few general kinds are described here. Any other kind is the name of a driver, which is data.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Discriminator, Field, PrivateAttr, Tag, model_validator

from goodbot.errors import unknown
from goodbot.model import Model
from goodbot.tasks.driver_code import Role
from goodbot.tasks.drivers import (
    Block,
    Driver,
    Pin,
    blocks_of,
    built_in_drivers,
    lineage,
    values_of,
)
from goodbot.tasks.units import Number, Share

NO_ECHO = 9999
"""A sonar's raw value when nothing is in reach."""


class Part(Model):
    """A motor, a sensor or a button."""

    kind: str

    _driver: Driver = PrivateAttr()
    _blocks: tuple[Block, ...] = PrivateAttr(())

    @property
    def driver(self) -> Driver:
        """The driver of its kind."""
        return self._driver

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The code that works this very part."""
        return self._blocks

    @property
    def calls(self) -> list[str]:
        """The name in each call that its code makes."""
        return [name for block in self.blocks for name in block.calls]

    def roles(self) -> list[tuple[Pin, Role]]:
        """Its pins, and what each is for."""
        return list(dict.fromkeys(pin for block in self.blocks for pin in block.pins))

    def connect(self, own: Mapping[str, Driver]) -> list[Driver]:
        """Find its drivers, among a wiring's `own` or the built-in ones, and return them."""
        drivers = self._drivers(own)
        keys = [key for driver in drivers.values() for key in driver.keys]
        for key in sorted((self.model_extra or {}).keys() - set(keys)):
            raise ValueError(unknown("key", key, [*type(self).model_fields, *keys]))
        given = {key: value for key, value in self if key in keys} | (self.model_extra or {})
        self._driver = drivers[self.kind]
        self._blocks = blocks_of(drivers, values_of(list(drivers.values()), given))
        return list(drivers.values())

    def _drivers(self, own: Mapping[str, Driver]) -> dict[str, Driver]:
        job, general = ("drive", _MOTORS) if isinstance(self, _Motor) else ("read", _SENSORS)
        if self.kind not in own or not getattr(own[self.kind], job):
            able = [kind for kind, d in (built_in_drivers() | {**own}).items() if getattr(d, job)]
            if self.kind not in able:
                raise ValueError(unknown("kind", self.kind, [*general, *able]))
        return lineage(self.kind, own)


def _on_pins(*keys: str, **more: Any) -> Driver:
    return Driver(keys=dict.fromkeys(keys, "pin"), **more)


class _Motor(Part):
    power: Annotated[Share, Field(gt=0)] = 1.0
    """The share of its full power that a motor signal of 1 gives."""
    least_power: Share = 0.0
    """The share at which it just starts to turn. Small motor signals start from here."""
    reversed: bool = False
    """It runs the wrong way round."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.least_power > self.power:
            raise ValueError("least_power must not be more than power")
        return self

    def powers_for(self, ratio: float, dead_band: float) -> dict[str, float]:
        """The `power` and `least_power` at which it runs `ratio` times as fast.

        Only the power beyond the dead band moves it, so only that is scaled.
        """
        span = self.power - self.least_power
        least = self.least_power + span * dead_band * (1 - ratio)
        return {"power": round(least + span * ratio, 4), "least_power": round(max(0.0, least), 4)}


class Bridge(_Motor):
    """A motor on an H-bridge, such as an L298N, TB6612 or DRV8833."""

    kind: Literal["h-bridge"]
    forward: Pin
    """High to run forward."""
    backward: Pin
    """High to run backward."""
    enable: Pin | None = None
    """Sets the power. Without it, `forward` and `backward` are pulsed."""

    standby: Pin | None = None
    """Held high, as a TB6612's STBY must be. Both motors may name the same pin."""

    @model_validator(mode="after")
    def _pins_differ(self) -> Self:
        if self.forward == self.backward or self.standby in (self.forward, self.backward):
            raise ValueError("it names one pin twice")
        return self

    def _drivers(self, own: Mapping[str, Driver]) -> dict[str, Driver]:
        awake = {"standby": _on_pins("standby", setup="write_digital(standby, 1)")}
        if self.enable is None:
            drive = "write_pwm(forward, max(share, 0)); write_pwm(backward, max(-share, 0))"
            driver = _on_pins("forward", "backward", drive=drive)
        else:
            drive = "write_digital(forward, share > 0); write_digital(backward, share < 0)"
            drive += "; write_pwm(enable, abs(share))"
            driver = _on_pins("forward", "backward", "enable", drive=drive)
        return ({} if self.standby is None else awake) | {self.kind: driver}


class Servo(_Motor):
    """A steering or continuous-rotation servo: pulses of 1.5 ms, up to 0.5 ms more or less."""

    kind: Literal["servo"]
    pin: Pin
    """Its signal pin."""

    def _drivers(self, own: Mapping[str, Driver]) -> dict[str, Driver]:
        return {self.kind: _on_pins("pin", drive="write_servo(pin, 1500 + 500 * share)")}


class KitMotor(_Motor):
    """A motor that a driver works. It also takes the driver's `keys`, such as `side`."""

    model_config = ConfigDict(extra="allow")

    kind: str
    """The name of one of `wiring.drivers`, or of a built-in driver."""


class _Input(Part):
    raw: tuple[Number, Number] | None = None
    """The board's raw values at which the sensor reads 0 and 1. `goodbot calibrate` finds them."""

    @model_validator(mode="after")
    def _ends_differ(self) -> Self:
        if self.raw and abs(self.raw[1] - self.raw[0]) < 1e-3:
            raise ValueError("raw: the two values must differ")
        return self

    @property
    def scale(self) -> tuple[float, float]:
        """Offset and gain: reading = (raw - offset) × gain."""
        zero, one = self.raw or self.driver.usual_raw
        return zero, 1 / (one - zero)

    @property
    def is_inverted(self) -> bool:
        """Whether its reading falls as its raw value rises. Such a button is pressed at 0."""
        return self.scale[1] < 0


class Analog(_Input):
    """A voltage. Its raw value is 0 to 1023 on every board."""

    kind: Literal["analog"]
    pin: Pin
    """An analog input."""

    def _drivers(self, own: Mapping[str, Driver]) -> dict[str, Driver]:
        return {self.kind: _on_pins("pin", read="read_analog(pin)", gives="level", raw=(0, 1023))}


class Digital(_Input):
    """`digital` is 1 when the pin is high. A `switch` joins the pin to ground: 1 when closed."""

    kind: Literal["digital", "switch"]
    pin: Pin
    """Its pin."""

    def _drivers(self, own: Mapping[str, Driver]) -> dict[str, Driver]:
        return {self.kind: _on_pins("pin", read=f"read_{self.kind}(pin)", gives="bit")}


class Sonar(_Input):
    """An HC-SR04 or the like. Its raw value is millimeters."""

    kind: Literal["sonar"]
    trigger: Pin
    """The pin that starts a ping."""
    echo: Pin
    """The pin that times it. On a sonar with one signal pin, this is the same as `trigger`."""

    def _drivers(self, own: Mapping[str, Driver]) -> dict[str, Driver]:
        setup, ping = "", "ping(trigger, echo, 1)"
        if self.trigger != self.echo:
            # Some modules idle high, and their echo is a low pulse. Away from its idle level, the
            # last ping is still out, and its tail is no wall.
            setup = "my_idle = read_digital(echo)"
            ping = "ping(trigger, echo, 1 - my_idle) if read_digital(echo) == my_idle else 0"
        read = f"my_time = {ping}; my_time * 0.1715 if my_time > 0 else {NO_ECHO}"
        return {
            # A ping from before a reset may still be out.
            "quiet": Driver(setup="wait(250)"),
            self.kind: _on_pins("trigger", "echo", setup=setup, read=read, gives="millimeters"),
        }


class KitSensor(_Input):
    """A sensor or a button that a driver reads. It also takes the driver's `keys`."""

    model_config = ConfigDict(extra="allow")

    kind: str
    """The name of one of `wiring.drivers`, or of a built-in driver."""


_MOTORS = {"h-bridge": "Bridge", "servo": "Servo"}
_SENSORS = {"analog": "Analog", "digital": "Digital", "switch": "Digital", "sonar": "Sonar"}
GENERAL_KINDS = (*_MOTORS, *_SENSORS)


def _by_kind(general: Mapping[str, str]) -> Discriminator:
    def tag(part: Any) -> str:
        kind = part.get("kind") if isinstance(part, dict) else getattr(part, "kind", None)
        return general.get(str(kind), "Kit")

    return Discriminator(tag)


MotorWire = Annotated[
    Annotated[Bridge, Tag("Bridge")]
    | Annotated[Servo, Tag("Servo")]
    | Annotated[KitMotor, Tag("Kit")],
    _by_kind(_MOTORS),
]
SensorWire = Annotated[
    Annotated[Analog, Tag("Analog")]
    | Annotated[Digital, Tag("Digital")]
    | Annotated[Sonar, Tag("Sonar")]
    | Annotated[KitSensor, Tag("Kit")],
    _by_kind(_SENSORS),
]
