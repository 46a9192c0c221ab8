"""Making the simulated robot match the real one: measure, fit, and write the task file."""

from collections.abc import Sequence
from typing import Any

from goodbot.hardware.calibration.fit import Fit
from goodbot.hardware.calibration.measurements import Measurement, read_sheet
from goodbot.hardware.calibration.motion import fit_motion, with_measured_powers
from goodbot.hardware.calibration.response import fit_response
from goodbot.hardware.calibration.sensors import fit_sensors
from goodbot.tasks import Task

__all__ = ["Fit", "Measurement", "calibrate", "read_sheet"]


def calibrate(task: Task, measurements: Sequence[Measurement]) -> Fit:
    """Fit the task's figures. Those that nothing was measured for stay as they are."""
    fit, by_hand = Fit(), [each for each in measurements if each.signal is None]
    pulsed = [each for each in measurements if each.signal is not None]
    runs = [each for each in by_hand if each.name not in task.robot.sensors]
    if pulsed or runs:
        task = with_measured_powers(task, fit)
    # The step test goes first, since the distances depend on the dead band that it finds.
    if pulsed:
        fit_response(task, pulsed, fit)
    if runs:
        fit_motion(task, runs, fit)
    fit_sensors(task, by_hand, fit)
    fit.changes = _rounded(fit.changes)
    return fit


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(part) for part in value]
    return float(f"{round(value, 6):z.4g}")
