"""The motors' step response: lag, dead band and latency, which the robot measures by itself."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares

from goodbot.errors import InputError
from goodbot.hardware.calibration.fit import MOST_PLAUSIBLE, Comparison, Fit, Floats, past_dead_band
from goodbot.hardware.calibration.measurements import Measurement
from goodbot.hardware.tether import Clock, Tether
from goodbot.hardware.wired import Wired
from goodbot.tasks import Task
from goodbot.tasks.drives import Motors
from goodbot.tasks.robot import Robot
from goodbot.tasks.sensors import RangeSensor
from goodbot.tasks.wires import NO_ECHO

SIGNALS = (1.0, 0.5, 1.0, 0.25) * 3
"""Each is a pulse ahead, a rest, a pulse back and a rest."""
PULSE_METERS, LONGEST_PULSE, REST = 0.2, 0.6, 0.7
FEWEST_SAMPLES, MOST_SAMPLES = 40, 20_000
SHORTEST_SAMPLE = 0.015


def motion_sensor(robot: Robot) -> str | None:
    """The sensor that best shows the robot's own motion, if it has any."""
    sensors = robot.sensors
    found = [name for name, sensor in sensors.items() if sensor.kind == "encoder"]
    if robot.drive.kind != "car":
        found += [name for name, sensor in sensors.items() if sensor.kind == "gyro"]
    for name, sensor in sensors.items():
        if isinstance(sensor, RangeSensor) and not (sensor.angle or sensor.response):
            found += [name] if sensor.reach >= 3 * PULSE_METERS else []
    return next(iter(found), None)


def _pulsed_motors(robot: Robot, kind: str) -> Motors:
    """A spin to the left for a gyro. For other sensors, a drive's first action: straight ahead."""
    actions = robot.drive.actions
    return actions["left"] if kind == "gyro" else next(iter(actions.values()))


def step_test(tether: Tether, name: str, clock: Clock) -> Iterator[Measurement]:
    """Pulse the motors to and fro. Each row is a reading, and the signal that was sent after it."""
    robot = tether.wired.robot
    sensor, place = robot.readings[name], list(robot.readings).index(name)
    first, second = _pulsed_motors(robot, sensor.kind)
    pulse = min(LONGEST_PULSE, PULSE_METERS / robot.drive.speed)
    every = max(SHORTEST_SAMPLE, getattr(sensor, "period", None) or 0)
    rows, began = [], clock.monotonic() - every
    for size in SIGNALS:
        for signal, seconds in ((size, pulse), (0, REST), (-size, pulse), (0, REST)):
            end = clock.monotonic() + seconds
            while (asked := clock.monotonic()) < end:
                raw, now = tether.raw()[place], round(clock.monotonic() - began, 4)
                tether.act((first * signal, second * signal))
                rows.append(Measurement(name=name, seconds=now, reading=raw, signal=signal))
                clock.sleep(max(0, asked + every - clock.monotonic()))
    tether.stop()
    # Only now, since a test that is cut short cannot be fitted.
    yield from rows


def fit_response(task: Task, rows: list[Measurement], fit: Fit) -> None:
    """Add to `fit` the lag, dead band and latency that best explain a `step_test`."""
    name, drive = rows[0].name, task.robot.drive
    times, signals, raw = np.array([(r.seconds, r.signal, r.reading) for r in rows], float).T
    is_whole = FEWEST_SAMPLES <= len(rows) <= MOST_SAMPLES and (np.diff(times) > 0).all()
    if not (is_whole and name == motion_sensor(task.robot) and {r.name for r in rows} == {name}):
        raise InputError(
            f"{rows[0].place}: the rows with a signal are not one whole step test of this robot;"
            " delete them, or calibrate on the tether again"
        )
    wired, kind = Wired.of(task), task.robot.readings[name].kind
    offset, gain = wired.sensors[name].scale
    measured, gaps = (raw - offset) * gain, np.diff(times, prepend=0)
    begins = (signals != 0) & (np.diff(signals, prepend=0) != 0)
    # The end of each rest goes with the next pulse, since it shows where that begins.
    pulse = np.searchsorted(times[begins] - REST / 3, times)
    began, signal = (np.append(0, each[begins])[pulse] for each in (times, signals))
    since = times - began - wired.readings_behind(name) * np.median(gaps)
    # Friction helps a motor to stop, so only its starts show its lag.
    driven = (pulse > 0) & ((since < 0) | (signals != 0) | (np.roll(signals, 1) != 0))
    seen = driven & ((raw != NO_ECHO) | (kind != "range"))

    def predict(top: float, lag: float, dead_band: float, latency: float) -> Floats:
        speed = top * past_dead_band(signal, dead_band)
        moving = np.maximum([since - latency, since - latency - gaps], 0)
        risen = -np.expm1(-moving / lag)
        travel, travel_before = speed * (moving - lag * risen)
        if kind == "gyro":
            return speed * risen[0]
        if kind == "encoder":
            return (travel - travel_before) / gaps
        # Each pulse begins from a distance of its own.
        sums = np.bincount(pulse, (measured + travel) * seen)
        return (sums / np.maximum(np.bincount(pulse, seen), 1))[pulse] - travel

    top = max(drive.mixing.motion(*_pulsed_motors(task.robot, kind)))
    lowest, highest = np.array([(-np.inf, 1e-3, 0, 0), (np.inf, 1, 0.6, 0.3)])
    old = np.clip([top, drive.lag, drive.dead_band, drive.latency], lowest + 1e-4, highest - 1e-4)
    error = 0.005 if kind == "range" else 0.02 * top

    def misses(figures: Floats) -> Floats:
        return ((predict(*figures) - measured) / error)[seen]

    best = old * 0
    if seen.sum() > 0.8 * driven.sum():
        best = least_squares(misses, old, bounds=(lowest, highest), loss="soft_l1", x_scale="jac").x
    if not 1 / MOST_PLAUSIBLE < best[0] / old[0] < MOST_PLAUSIBLE:
        raise InputError(
            f"{rows[0].place}: {name} did not see the robot move as its motors were told; check the"
            " battery and the wiring, and that a range sensor faces a flat wall"
        )
    figures = dict(zip(("lag", "dead_band", "latency"), best[1:], strict=True))
    if kind == "gyro":
        figures["turn_lag"] = figures["lag"]
    fit.changes |= {f"robot.drive.{key}": value for key, value in figures.items()}
    shown = times[seen], measured[seen], predict(*old)[seen], predict(*best)[seen]
    unit = {"range": "m", "encoder": "m/s", "gyro": "degrees/s"}[kind]
    fit.comparisons.append(Comparison("step response", "seconds", unit, *shown))
