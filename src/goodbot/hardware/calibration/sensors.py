"""Fitting sensors' responses and noise to their readings."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median
from scipy.optimize import least_squares

from goodbot.errors import InputError
from goodbot.hardware.calibration.fit import (
    CHECK_UNITS,
    FEWEST_FOR_NOISE,
    MOST_PLAUSIBLE,
    Comparison,
    Fit,
    Floats,
    require_agreement,
    rms,
    uniform_width,
)
from goodbot.hardware.calibration.measurements import FEWEST_GIVEN, GIVEN, Measurement
from goodbot.tasks import Task
from goodbot.tasks.sensors import RangeSensor
from goodbot.tasks.wires import NO_ECHO, SensorWire

MAX_RESPONSE = 64
MOST_MISS = 0.4
"""A reading that misses the others by this share of their range is an error."""
MOST_SONAR_MISS = 0.6
"""The speed of sound is known, so a sonar cannot miss the distance by this share."""


def fit_sensors(task: Task, measurements: list[Measurement], fit: Fit) -> None:
    """Add to `fit` the figures of each sensor that was measured."""
    lights = []
    for name, sensor in task.robot.sensors.items():
        if rows := [each for each in measurements if each.name == name]:
            wire = task.wiring.sensors.get(name) if task.wiring else None
            if wire and wire.driver.gives == "millimeters":
                rows = [row for row in rows if row.reading != NO_ECHO]
            given = np.abs([getattr(row, GIVEN[sensor.kind]) for row in rows])
            series = _Series(name, wire, rows, given, np.array([row.reading for row in rows]))
            series.require(FEWEST_GIVEN[sensor.kind], GIVEN[sensor.kind])
            if sensor.kind == "light":
                lights.append(series)
            elif sensor.kind == "range":
                _fit_range(sensor, series, fit)
            else:
                _fit_line(series, "brightness", fit)
    if lights:
        _fit_lights(task, lights, fit)


class _Series(NamedTuple):
    """One sensor's raw values at each surface or distance that it was shown."""

    name: str
    wire: SensorWire | None
    rows: list[Measurement]
    given: Floats
    raw: Floats

    @property
    def scale(self) -> tuple[float, float]:
        """The file's offset and gain: reading = (raw - offset) × gain."""
        return self.wire.scale if self.wire else (0.0, 1.0)

    @property
    def readings(self) -> Floats:
        """The raw values on the file's scale."""
        return (self.raw - self.scale[0]) * self.scale[1]

    def require(self, count: int, what: str) -> None:
        """Refuse too few different values of `what`, and readings that cannot be right."""
        if len(set(self.given)) < count:
            raise InputError(f"{self.name}: measure it at {count} or more values of {what!r}")
        if self.wire and self.wire.driver.gives == "level":
            highest = max(self.wire.driver.usual_raw)
            for row, raw in zip(self.rows, self.raw, strict=True):
                if not 0 <= raw <= highest:
                    raise InputError(
                        f"{row.place}: the reading of {self.name} is {raw:g}, but its raw values"
                        f" go from 0 to {highest:g}; correct this row or delete it"
                    )
        shown, which = np.unique(self.given, return_inverse=True)
        self.require_near(np.array(median(self.raw, which, range(len(shown))))[which])
        levels = self.levels()[1]
        if np.ptp(levels) <= 2 * rms(self.raw - np.interp(self.given, *self.levels())):
            raise InputError(
                f"{self.name}: its readings hardly change with the {what}; check its wiring"
            )

    def require_near(self, expected: Floats) -> None:
        """Refuse a raw value that is far from the one expected."""
        if span := float(np.ptp(expected)):
            require_agreement(self.rows, "reading", expected, MOST_MISS * span)

    def levels(self) -> tuple[Floats, Floats]:
        """Each different thing that it was shown, and the mean raw value there."""
        shown, which = np.unique(self.given, return_inverse=True)
        return shown, np.bincount(which, self.raw) / np.bincount(which)

    def report(self, across: str, before: Floats, after: Floats, fit: Fit, per_raw: float) -> None:
        """Add its comparison and its noise to `fit`. `before` is in readings, `after` is raw."""
        offset, gain = self.scale
        shown = self.given, self.raw, offset + before / gain, after
        fit.comparisons.append(Comparison(self.name, across, "raw", *shown))
        if len(self.raw) >= FEWEST_FOR_NOISE:
            noise = uniform_width(self.raw - after) * abs(per_raw)
            fit.changes[f"robot.sensors.{self.name}.noise"] = noise


def _fit_line(series: _Series, across: str, fit: Fit) -> None:
    """Set the raw values so that the sensor reads just what it is shown."""
    if series.wire is None:
        raise InputError(f"{series.name}: add it to [wiring], where its raw values belong")
    slope, offset = np.polyfit(series.given, series.raw, 1)
    fit.changes[f"wiring.sensors.{series.name}.raw"] = [offset, offset + slope]
    series.report(across, series.given, offset + slope * series.given, fit, 1 / slope)


def _fit_range(sensor: RangeSensor, series: _Series, fit: Fit) -> None:
    """A sonar is a straight line. Any other range sensor gets a response table."""
    if series.given.max() > MOST_PLAUSIBLE * sensor.reach:
        raise InputError(
            f"{series.name}: {series.given.max():g} m is far beyond its reach; {CHECK_UNITS}"
        )
    if series.wire and series.wire.driver.gives == "millimeters" and not sensor.response:
        millimeters = 1000 * series.given
        require_agreement(series.rows, "reading", millimeters, 50 + MOST_SONAR_MISS * millimeters)
        return _fit_line(series, "m", fit)
    distances, raw = series.levels()
    if len(distances) > MAX_RESPONSE:
        raise InputError(f"{series.name}: use at most {MAX_RESPONSE} different distances")
    offset, gain = series.scale
    response = np.column_stack([distances, (raw - offset) * gain]).tolist()
    fit.changes[f"robot.sensors.{series.name}.response"] = response
    old = np.array(sensor.response or [(0, 0), (sensor.reach, sensor.reach)]).T
    return series.report(
        "m", np.interp(series.given, *old), np.interp(series.given, distances, raw), fit, gain
    )


def _fit_lights(task: Task, lights: list[_Series], fit: Fit) -> None:
    """One lamp for all: reading = ambient + strength / (1 + (distance / half_distance)²)."""
    if len(task.arenas) != 1 or len(task.arenas[0].lights) != 1:
        raise InputError("light sensors can be calibrated in a task with one arena and one lamp")
    lamp = task.arenas[0].lights[0]
    for series in lights:
        _require_brighter_when_near(series)

    def lit(series: _Series, ambient: float, strength: float, half: float) -> Floats:
        return np.minimum(1, ambient + strength / (1 + (series.given / half) ** 2))

    def errors(guess: Floats) -> Floats:
        pairs = zip(lights, guess[1:].reshape(-1, 2), strict=True)
        return np.concatenate(
            [lit(s, a, b, guess[0]) - s.readings.clip(0, 1) for s, (a, b) in pairs]
        )

    # The start must not be saturated, or nothing would have a slope.
    start = [lamp.half_distance, *[0.1, 0.5] * len(lights)]
    bounds = 1e-3, [100, *[1, 100] * len(lights)]
    robust = least_squares(errors, start, bounds=bounds, loss="cauchy", f_scale=0.03).x
    for series, (ambient, seen) in zip(lights, robust[1:].reshape(-1, 2), strict=True):
        offset, gain = series.scale
        series.require_near(offset + lit(series, ambient, seen, robust[0]) / gain)
    best = least_squares(errors, start, bounds=bounds).x
    half, own = best[0], best[1:].reshape(-1, 2)
    wired = all(series.wire for series in lights)
    strength = own[:, 1].max() if wired else own[:, 1].mean()
    figures = {"strength": strength, "half_distance": half}
    for place, arena in (("arena", task.arenas[0]), ("evaluation.arena", task.evaluation.arena)):
        # The lamp that was measured may also stand in the room for evaluation.
        lamps = arena.lights if arena else []
        same = [each.model_copy(update={"at": lamp.at}) == lamp for each in lamps]
        if any(same):
            fit.changes[f"{place}.lights"] = [
                {"at": each.at} | (figures if is_same else each.model_dump(include={*figures}))
                for each, is_same in zip(lamps, same, strict=True)
            ]
    for series, (ambient, seen) in zip(lights, own, strict=True):
        (offset, gain), share = series.scale, seen / strength if wired else 1.0
        fit.changes[f"robot.sensors.{series.name}.ambient"] = min(1.0, ambient / share)
        if wired:  # A weaker sensor is scaled up to match the strongest.
            fit.changes[f"wiring.sensors.{series.name}.raw"] = [offset, offset + share / gain]
        was = getattr(task.robot.sensors[series.name], "ambient", 0.0)
        before = lit(series, was, lamp.strength, lamp.half_distance)
        series.report(
            "m", before, offset + lit(series, ambient, seen, half) / gain, fit, gain / share
        )


def _require_brighter_when_near(series: _Series) -> None:
    """A photoresistor under a pull-up resistor gives less in more light."""
    (offset, gain), raw = series.scale, series.levels()[1]
    # By the median, so that one mistyped row is still named as such.
    if np.median(np.diff(raw)) * gain > 0:
        raise InputError(
            f"{series.name}: it reads darker the nearer the lamp is; if it is wired that way, give"
            f" it raw = [{offset + 1 / gain:g}, {offset:g}] in [wiring]"
        )
