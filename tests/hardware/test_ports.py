import socket
import threading
from types import SimpleNamespace

import pytest
import serial
from serial.rfc2217 import PortManager

from goodbot.errors import BodyFault
from goodbot.hardware.ports import open_port


def echo_over_rfc2217(server):
    connection, _ = server.accept()
    with connection, serial.serial_for_url("loop://") as port:
        manager = PortManager(port, SimpleNamespace(write=connection.sendall))
        while received := connection.recv(1024):
            connection.sendall(b"".join(manager.filter(received)))


def test_a_bridge_that_speaks_rfc_2217_opens():
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=echo_over_rfc2217, args=[server], daemon=True).start()
        with open_port(f"rfc2217://127.0.0.1:{server.getsockname()[1]}") as link:
            link.timeout = 10
            link.write(b"hello\n")
            assert link.read_until() == b"hello\n"


def test_a_busy_port_on_windows_is_explained(monkeypatch):
    def refuse(port, *_, **__):
        denied = PermissionError(13, "Access is denied.")
        raise serial.SerialException(f"could not open port {port!r}: {denied!r}")

    monkeypatch.setattr(serial, "serial_for_url", refuse)
    with pytest.raises(BodyFault, match=r"COM4: .* close any serial monitor"):
        open_port("COM4")


def test_a_port_that_is_not_there_is_explained(tmp_path):
    with pytest.raises(BodyFault, match="ttyACM0: cannot open the port: there is none of this"):
        open_port(str(tmp_path / "ttyACM0"))
