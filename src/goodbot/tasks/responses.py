"""From the reading of a range sensor with a `response` back to meters."""

from collections.abc import Sequence

import numpy as np

MOST_POINTS = 9
"""Of a response that is read backward. Each costs a small board time in every step."""

Response = Sequence[tuple[float, float]]
"""[meters, reading] pairs from near to far."""


def one_way(response: Response) -> list[tuple[float, float]]:
    """The part of a response in which each reading stands for one distance.

    An infrared sensor's reading peaks some centimeters away, and levels out in noise far off.
    """
    farthest = response[-1][1]
    peak = max(response, key=lambda pair: (abs(pair[1] - farthest), pair[0]))
    kept = [peak]
    for meters, reading in response:
        if meters > peak[0] and (reading - kept[-1][1]) * (farthest - peak[1]) > 0:
            kept.append((meters, reading))
    # The curve bends most near the sensor, so more of those points are kept.
    shares = np.linspace(0, 1, min(len(kept), MOST_POINTS)) ** 2
    spare = len(kept) - len(shares)
    return [kept[number + round(spare * share)] for number, share in enumerate(shares.tolist())]


def meters_formula(sensor: str, response: Response) -> str:
    """The meters that a sensor's reading stands for, by a response that goes `one_way`."""
    meters, readings = np.transpose(response)
    past = "max" if readings[0] < readings[-1] else "min"
    # Past each point, the slope changes.
    bends = np.diff(np.diff(meters) / np.diff(readings), prepend=0)
    terms = "".join(
        f" {'-' if bend < 0 else '+'} {abs(bend):.7g} * {past}({sensor} - {reading:.7g}, 0)"
        for bend, reading in zip(bends, readings[:-1], strict=True)
    )
    return f"{meters[0]:.7g}{terms}"
