"""Fitting the drive's figures and its noise to measured distances and turns."""

import numpy as np
from scipy.optimize import least_squares

from goodbot.errors import InputError
from goodbot.hardware.calibration.fit import (
    CHECK_UNITS,
    FEWEST_FOR_NOISE,
    MOST_PLAUSIBLE,
    Comparison,
    Fit,
    Floats,
    past_dead_band,
    require_agreement,
    uniform_width,
)
from goodbot.hardware.calibration.measurements import Measurement
from goodbot.hardware.wired import Wired
from goodbot.tasks import Task

RULER, PROTRACTOR = 0.01, 3.0
"""Errors in meters and in degrees that count the same."""
LEAST_IMBALANCE = 0.02
MOST_MISS = 0.4
"""A run that misses the others by this share, and by more than a slip of the hand, is an error."""
WIDEST_TRACK = 1.5
"""Times the body's diameter. Wheels that skid act as if they were farther apart than they are."""

_FIGURES = {
    "wheels": ("speed", "track"),
    "car": ("speed", "turning_speed", "turn_rate"),
    "unicycle": ("speed", "turn_rate"),
}


def with_measured_powers(task: Task, fit: Fit) -> Task:
    """Write down any powers that followed from a speed, so that no new figure can change them."""
    try:
        powers = Wired(task.robot, task.wiring).powers_for_speed() if task.wiring else {}
    except InputError:
        return task  # No power gives its speed, so it can only have run at the wiring's own.
    if not powers:
        return task
    for name, figures in powers.items():
        fit.changes |= {f"wiring.motors.{name}.{key}": value for key, value in figures.items()}
    # Both, so that they are still equal when they have been rounded.
    fit.changes |= dict.fromkeys(("robot.drive.speed", "wiring.speed"), task.robot.drive.speed)
    return task.changed(fit.changes)


def fit_motion(task: Task, runs: list[Measurement], fit: Fit) -> None:
    """Add to `fit` the drive's figures that best explain some runs of the robot's actions."""
    body, drive, step_time = task.robot.body, task.robot.drive, task.robot.step_time
    keys = _FIGURES[drive.kind]
    old = np.array([getattr(drive, key) or drive.speed for key in keys])
    signals = np.array([task.robot.action_motors[run.name] for run in runs], float).T
    dead_band = fit.changes.get("robot.drive.dead_band", drive.dead_band)
    first, second = past_dead_band(signals, dead_band)
    seconds, distance, turn = np.array([(r.seconds, r.distance, r.turn) for r in runs], float).T
    distance, steps = np.abs(distance), seconds / step_time

    def predict(guess: Floats) -> tuple[Floats, Floats]:
        """`guess` is the logarithm of each figure over the file's, then the wheels' imbalance."""
        figures = dict(zip(keys, old * np.exp(guess[:-1]), strict=True))
        mix = drive.model_copy(update=figures).mixing
        imbalance = guess[-1] if drive.kind == "wheels" else 0
        a, b = first * (1 + imbalance), second * (1 - imbalance)
        path, turned = np.array(mix.motion(a, b)) * seconds
        # The path is a polygon of straight steps; a ruler measures its chord.
        return np.abs(path * np.sinc(turned / 360) / np.sinc(turned / steps / 360)), turned

    def errors(guess: Floats) -> Floats:
        gone, turned = predict(guess)
        misses = np.concatenate([(gone - distance) / RULER, (turned - turn) / PROTRACTOR])
        # A faint pull towards the file keeps what the measurements do not decide.
        return np.concatenate([np.nan_to_num(misses), 1e-2 * guess[:-1], 1e-4 * guess[-1:]])

    before = predict(np.zeros(len(keys) + 1))
    for run, expected in zip(runs, before[1], strict=True):
        if run.turn and run.turn * expected < 0 and min(abs(run.turn), abs(expected)) > 15:
            raise InputError(
                f"{run.name} should turn {'left' if expected > 0 else 'right'}, but was measured as"
                f" {run.turn:g}°. Left is positive; if the sign is right, the motors are swapped"
                " or one needs reversed = true in the wiring"
            )
    limit = np.array([*[10.0] * len(keys), 0.5])
    start, bounds = np.zeros(len(limit)), (-limit, limit)
    gone, turned = predict(least_squares(errors, start, bounds=bounds, loss="cauchy", f_scale=3).x)
    require_agreement(runs, "distance", gone, MOST_MISS * gone + 5 * RULER)
    require_agreement(runs, "turn", turned, MOST_MISS * np.abs(turned) + 10 * PROTRACTOR)
    best = least_squares(errors, start, bounds=bounds).x
    for key, was, ratio in zip(keys, old, np.exp(best), strict=False):
        too_wide = key == "track" and was * ratio > max(was, WIDEST_TRACK * 2 * body.outer_radius)
        if too_wide or not 1 / MOST_PLAUSIBLE < ratio < MOST_PLAUSIBLE:
            raise InputError(
                f"the measurements give a {key} of {was * ratio:.3g} where the file has {was:g};"
                f" {CHECK_UNITS}, or first put a closer figure in the file"
            )
        fit.changes[f"robot.drive.{key}"] = was * ratio
    if abs(best[-1]) >= LEAST_IMBALANCE:
        _even_out(task, best[-1], dead_band, fit)
    if task.wiring:
        fit.changes["wiring.speed"] = fit.changes["robot.drive.speed"]

    names = np.array([run.name for run in runs])
    rolls = before[0] > RULER  # On the spot, noise can only add to a distance.
    quantities = (("distance", "m", distance, "position"), ("turn", "degrees", turn, "heading"))
    for (title, unit, measured, noise), was, now in zip(
        quantities, before, predict(best), strict=True
    ):
        taken = np.isfinite(measured)
        if taken.any():
            shown = names[taken].tolist(), measured[taken], was[taken], now[taken]
            fit.comparisons.append(Comparison(title, "action", unit, *shown))
        misses = ((measured - now) / np.sqrt(steps))[taken & (rolls | (title == "turn"))]
        if len(misses) >= FEWEST_FOR_NOISE:
            fit.changes[f"robot.noise.{noise}"] = uniform_width(misses)


def _even_out(task: Task, imbalance: float, dead_band: float, fit: Fit) -> None:
    """Hold the stronger wheel back to the weaker one's speed. Without wiring, train for it."""
    stronger, excess = "left_motor" if imbalance > 0 else "right_motor", abs(imbalance)
    if not task.wiring or stronger not in task.wiring.motors:
        fit.changes["robot.variation.motors"] = max(task.robot.variation.motors, excess)
        return
    powers = task.wiring.motors[stronger].powers_for((1 - excess) / (1 + excess), dead_band)
    fit.changes |= {f"wiring.motors.{stronger}.{key}": value for key, value in powers.items()}
    fit.evens_out_motors = True
    fit.changes["robot.drive.speed"] *= 1 - excess
