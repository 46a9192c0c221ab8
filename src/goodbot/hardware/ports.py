"""Finding and opening the robot's serial port."""

import errno

import serial
from serial.tools import list_ports

from goodbot.errors import BodyFault
from goodbot.hardware.protocol import BAUD

# Arduino (twice), micro:bit, Raspberry Pi, Pololu, SparkFun, and the usual USB-serial chips.
_ROBOT_VENDORS = {0x2341, 0x2A03, 0x0D28, 0x2E8A, 0x1FFB, 0x1B4F, 0x1A86, 0x0403, 0x10C4}

_ADVICE = {
    errno.EACCES: "you may not use it; on Linux, join the group that owns it (often dialout)",
    errno.EBUSY: "another program has it; close any serial monitor",
    errno.EAGAIN: "another program has it; close any serial monitor or other goodbot",
}


def find_port() -> str:
    """The one port that looks like a robot. Ports are not probed: they may be other machines'."""
    usb = [port for port in list_ports.comports() if port.vid is not None]
    likely = [port for port in usb if port.vid in _ROBOT_VENDORS] or usb
    if len(likely) == 1:
        return likely[0].device
    problem = "several boards are" if likely else "no board is"
    raise BodyFault(f"{problem} plugged in; {_choices()}")


def open_port(port: str) -> serial.Serial:
    """Open a device or a pySerial URL."""
    # pySerial refuses a write timeout for RFC 2217, whose socket has one of its own.
    write_timeout = None if port.lower().startswith("rfc2217://") else 1.0
    try:
        return serial.serial_for_url(port, BAUD, write_timeout=write_timeout, exclusive=True)
    except (OSError, ValueError, TypeError, NotImplementedError) as error:
        # On Windows there is no errno, and a port that is in use is "denied".
        code = errno.EBUSY if "PermissionError(" in str(error) else getattr(error, "errno", 0)
        is_absent = code == errno.ENOENT or "FileNotFoundError(" in str(error)
        cause = "there is none of this name" if is_absent else error
        advice = _ADVICE.get(code) or f"{cause}; {_choices()}"
        raise BodyFault(f"{port}: cannot open the port: {advice}") from None


def _choices() -> str:
    ports = [f"{port.device} ({port.description})" for port in list_ports.comports() if port.vid]
    if not ports:
        return (
            "check the cable (some only charge), or give --serial a URL such as socket://HOST:PORT"
        )
    return f"give --serial one of {', '.join(ports)}"
