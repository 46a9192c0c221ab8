"""Runs main.py under the host's MicroPython, with stand-ins for a board's and a maker's modules.

Inputs come from inputs.json, by pin or part name. Each output is appended to outputs.jsonl.
"""

# ruff: noqa: PTH123, SIM115 (MicroPython has no pathlib)
import json
import select
import sys
import time

log = open("outputs.jsonl", "a")


class Clock:
    """Milliseconds. It stands still while the process waits its turn on a busy machine."""

    now, real = 0, time.ticks_ms()

    def ticks_ms(self):
        before, self.real = self.real, time.ticks_ms()
        self.now += min(2, self.real - before)
        return self.now

    def sleep_ms(self, milliseconds):
        time.sleep_ms(min(20, milliseconds))
        self.now, self.real = self.now + milliseconds, time.ticks_ms()
        with open("clock", "w") as file:
            file.write(str(self.now))


clock = Clock()


def given(name, usual=0):
    with open("inputs.json") as file:
        return json.load(file).get(str(name), usual)


def put(name, value):
    log.write(json.dumps([clock.now, str(name), value]) + "\n")
    log.flush()


class Thing:
    def __init__(self, **parts):
        for name, part in parts.items():
            setattr(self, name, part)


class Pin:
    """Both `machine.Pin` and a micro:bit pin."""

    IN, OUT, PULL_UP, NO_PULL = "in", "out", 1, 0

    def __init__(self, name, mode=None, pull=0, value=None):
        self.name, self.pull = name, pull

    def set_pull(self, pull):
        self.pull = pull

    def value(self, level=None):
        return int(given(self.name, self.pull) == 1) if level is None else put(self.name, level)

    read_digital = write_digital = value

    def init(self, mode):
        put(f"{self.name} mode", mode)

    def read_analog(self):
        return given(self.name)

    def write_analog(self, duty):
        put(self.name, duty / 1023)


def button(name):
    return Thing(is_pressed=lambda: bool(given(name)))


def time_pulse_us(pin, level, limit):
    """Each ping takes the next of "echoes", or else the pin's input. Pings are logged."""
    pings.append(level)
    with open("pings.jsonl", "a") as file:
        file.write(json.dumps([clock.now, level]) + "\n")
    clock.now += given("echo milliseconds")
    echoes = given("echoes", [given(pin.name, -1)])
    return echoes[min(len(pings), len(echoes)) - 1]


def i2c_write(address, data):
    if given("switched off"):
        raise OSError(19)
    asked[:] = [str(byte) for byte in data]
    put(f"i2c {address}", list(data))


def i2c_read(address, count):
    """The input "i2c ADDRESS BYTES..." answers the message before, and "i2c ADDRESS" any."""
    if given("switched off"):
        raise OSError(19)
    answer = given(" ".join([f"i2c {address}"] + asked), given(f"i2c {address}", []))  # noqa: RUF005
    return bytes((answer + [0] * count)[:count])


def counter(name):
    """An encoder on a wheel that turns at the given counts a second."""
    return lambda: given(name) * clock.now / 1000


pings, asked = [], []
keyboard = select.poll()
keyboard.register(sys.stdin, select.POLLIN)
sys.modules["time"] = Thing(
    ticks_ms=clock.ticks_ms,
    ticks_us=lambda: 1000 * clock.ticks_ms(),
    sleep_ms=clock.sleep_ms,
    sleep_us=lambda microseconds: clock.sleep_ms(microseconds // 1000),
    ticks_add=time.ticks_add,
    ticks_diff=time.ticks_diff,
)
sys.modules["machine"] = Thing(
    Pin=Pin,
    ADC=lambda pin: Thing(read_u16=lambda: given(pin.name) * 64),
    PWM=lambda pin, freq, duty_u16: Thing(duty_u16=lambda duty: put(pin.name, duty / 65535)),
    SoftI2C=lambda sda, scl, freq: Thing(writeto=i2c_write, readfrom=i2c_read),
    time_pulse_us=time_pulse_us,
)
microbit = {
    "i2c": Thing(write=i2c_write, read=i2c_read),
    "uart": Thing(
        init=lambda baud: None,
        any=lambda: keyboard.poll(1),
        read=sys.stdin.buffer.read,
        write=sys.stdout.write,
    ),
    "button_a": button("a"),
    "button_b": button("b"),
}
for number in range(17):
    microbit[f"pin{number}"] = Pin(number)
sys.modules["microbit"] = Thing(**microbit)
sys.modules["XRPLib.encoded_motor"] = sys.modules["XRPLib"] = Thing(
    EncodedMotor=Thing(
        get_default_encoded_motor=lambda index: Thing(
            set_effort=lambda effort: put(f"motor {index}", effort),
            get_position_counts=counter(f"encoder {index}"),
        )
    )
)
sys.modules["XRPLib.imu"] = Thing(
    IMU=Thing(get_default_imu=lambda: Thing(get_gyro_z_rate=lambda: 1000 * given("gyro")))
)
sys.modules["pololu_3pi_2040_robot"] = Thing(
    robot=Thing(
        Motors=lambda: Thing(
            MAX_SPEED=6000,
            set_left_speed=lambda speed: put("left", speed),
            set_right_speed=lambda speed: put("right", speed),
        ),
        LineSensors=lambda: Thing(read=lambda: given("line", [0] * 5)),
        BumpSensors=lambda: Thing(
            calibrate=lambda: None,
            read=lambda: None,
            left_is_pressed=button("bumper left").is_pressed,
            right_is_pressed=button("bumper right").is_pressed,
        ),
        Encoders=lambda: Thing(get_counts=lambda: (counter("encoder 1")(), counter("encoder 2")())),
        IMU=lambda: Thing(
            reset=lambda: None,
            enable_default=lambda: None,
            gyro=Thing(read=lambda: None, last_reading_dps=[0, 0, given("gyro")]),
        ),
        ButtonA=lambda: button("a"),
        ButtonC=lambda: button("c"),
    )
)
sys.modules["pybricks"] = sys.modules["pybricks.tools"] = Thing(
    StopWatch=lambda: Thing(time=clock.ticks_ms), wait=clock.sleep_ms
)
sys.modules["pybricks.parameters"] = Thing(
    Port=Thing(**{letter: letter for letter in "ABCDEF"}), Button=Thing(LEFT="left", RIGHT="right")
)
sys.modules["pybricks.hubs"] = Thing(
    PrimeHub=lambda: Thing(buttons=Thing(pressed=lambda: set(filter(given, ("left", "right")))))
)
sys.modules["pybricks.pupdevices"] = Thing(
    Motor=lambda port: Thing(
        run=lambda speed: put(port, speed), control=Thing(limits=lambda speed, acceleration: None)
    ),
    ColorSensor=lambda port: Thing(reflection=lambda: given(port)),
    UltrasonicSensor=lambda port: Thing(distance=lambda: given(port, 2000)),
    ForceSensor=lambda port: Thing(touched=lambda: bool(given(port))),
)
with open("main.py") as file:
    program = file.read()
if "pybricks" in program:
    sys.modules.update(umath=__import__("math"), urandom=__import__("random"))
    # A hub has none of these.
    for name in ("time", "machine", "math", "random"):
        sys.modules[name] = Thing()
exec(program, {"__name__": "__main__"})
