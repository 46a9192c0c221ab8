"""What a robot can tell of its situation from its own signals, and a goal put in those terms."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from goodbot.judges.preference import Feature, Limit
from goodbot.learners.rehearsal.landmarks import Floats, Mask
from goodbot.learners.rehearsal.places import Signals
from goodbot.tasks import Task
from goodbot.tasks.sensors import Reading

MOTION = [Feature(signals=("speed",)), Feature(signals=("turn",))]
MOTION.append(Feature(signals=("turn",), take="size"))
MOST_LIMITS = 6
MOST_OF_A_KIND = 12
"""Of more readings than this, as from a lidar, an even sample is used."""
STEADY = 4
"""Moments in a row for which a goal must be met, so that passing through does not count."""


def onboard_features(task: Task) -> dict[Feature, float]:
    """Numbers worth looking at, each with a weight. Every kind of sensor weighs the same.

    They are each sensor and onboard signal, the mean and the lowest of each kind of sensor, and
    the difference of each pair that mirror each other.
    """
    kinds: dict[str, dict[str, Reading]] = defaultdict(dict)
    for name, sensor in task.robot.readings.items():
        # Compasses toward different bodies have no more in common than other kinds do.
        kinds[sensor.kind + (getattr(sensor, "toward", None) or "")][name] = sensor
    own = [name for name in task.signals if task.signal_names[name]]
    found = {Feature(signals=(name,)): 1 / len(own) for name in own}
    for kind, every in kinds.items():
        sensors = dict(list(every.items())[:: math.ceil(len(every) / MOST_OF_A_KIND)])
        group = {Feature(signals=(name,)): 4 / len(sensors) for name in sensors}
        if len(sensors) > 1:
            group[Feature(signals=tuple(sensors))] = 4
            group[Feature(signals=tuple(sensors), take="lowest")] = 1
        for first, second in combinations(sensors, 2):
            if _mirrors(sensors[first], sensors[second]):
                group[Feature(signals=(first, second), take="difference")] = 2
        # A bumper says one thing, where the others tell many situations apart.
        total = sum(group.values()) * (5 if kind == "bumper" else 1)
        found |= {feature: weight / total for feature, weight in group.items()}
    return found


def _mirrors(first: Reading, second: Reading) -> bool:
    (x1, y1), (x2, y2) = (getattr(sensor, "at", (0, 0)) for sensor in (first, second))
    angles = getattr(first, "angle", 0) + getattr(second, "angle", 0)
    return x1 == x2 and y1 == -y2 and angles % 360 == 0


def fit_limits(features: list[Feature], signals: Signals, wanted: Floats) -> tuple[Limit, ...]:
    """A few limits that all hold at the moments that are wanted, and at few others.

    `wanted` is from 0 to 1. Each limit in turn is the one that most raises the F-score.
    """
    values = np.array([feature.of(signals) for feature in features])
    order, total = values.argsort(axis=1, kind="stable"), wanted.sum()
    ordered = np.take_along_axis(values, order, axis=1)
    gaps = np.diff(ordered) / (np.ptp(values, axis=1, keepdims=True) + 1e-9)
    held = np.ones(len(wanted), bool)
    limits: list[Limit] = []
    score = 2 * total / (total + len(wanted))
    while len(limits) < MOST_LIMITS:
        hits, count = (np.cumsum(each[order], axis=1) for each in (wanted * held, held))
        hits, count = (np.stack([each, each[:, -1:] - each])[..., :-1] for each in (hits, count))
        # Of cuts that do about as well, the one in the widest gap is the safest.
        scores = np.where(gaps > 0, 2 * hits / (total + count + 1e-9) + 0.02 * np.sqrt(gaps), 0)
        above, row, at = np.unravel_index(scores.argmax(), scores.shape)
        reached = 2 * hits[above, row, at] / (total + count[above, row, at] + 1e-9)
        if reached < score + 0.005:
            break
        cut = float(f"{ordered[row, at : at + 2].mean():.4g}")
        limits.append(Limit(feature=features[row], value=cut, above=bool(above)))
        held, score = held & ((values[row] > cut) == above), reached
    return tuple(limits)


def false_start(seems: Mask, met: Floats) -> float:
    """The moments for which a goal seems met before it is, in all but the worst 3% of episodes.

    Both are (episodes, moments), and `met` is from 0 to 1. As in a routine, a moment at which it
    does not seem so takes one off again.
    """
    steady = sliding_window_view(met, min(STEADY, met.shape[1]), axis=1).min(axis=2)
    # A goal is met once the brain does nearly as well as it usually does in the end.
    arrival = (steady >= 0.7 * np.quantile(steady[:, -1], 0.6)).argmax(axis=1)
    net = np.where(seems, 1, -1).cumsum(axis=1)
    count = net - np.minimum.accumulate(net.clip(max=0), axis=1)
    most = np.maximum.accumulate(count, axis=1)
    return float(np.quantile(most[np.arange(len(met)), arrival], 0.97))
