"""Networks that do to the left just what they do to the right, and so have half the free genes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goodbot.brains import Network
from goodbot.brains.network import Mirror
from goodbot.tasks.robot import Robot
from goodbot.tasks.sensors import Bumper, FloorSensor, LightSensor, RangeSensor


class Symmetry(NamedTuple):
    """Each gene of a symmetric network is one of its free numbers, that number negated, or 0."""

    numbers: NDArray[np.intp]
    """(genes,): which free number each gene is."""
    signs: NDArray[np.float64]
    """(genes,): 1, -1 or 0."""

    @property
    def size(self) -> int:
        """How many free numbers there are."""
        return int(self.numbers.max()) + 1

    def genes(self, free: NDArray[np.float64]) -> NDArray[np.float64]:
        """(..., genes) from (..., free numbers)."""
        return free[..., self.numbers] * self.signs

    def nearest(self, genes: NDArray[np.float64]) -> NDArray[np.float64]:
        """The free numbers of the symmetric network that is nearest to one with these genes."""
        totals = np.bincount(self.numbers, genes * self.signs)
        return np.asarray(totals / np.bincount(self.numbers, abs(self.signs)))


def symmetry_of(brain: Network, robot: Robot) -> Symmetry | None:
    """How a network's genes are tied. None unless its kind and its inputs have mirror images."""
    inputs = _input_mirror(brain, robot)
    if not (mirror := inputs and brain.mirror(inputs)):
        return None
    mirror[""] = "", 1
    # A gene is named by its unit and its source. A bias has the source "", and a rate has None.
    genes: list[tuple[str, str | None]] = [
        (unit, source)
        for _, sources, units in brain.layers
        for unit in units
        for source in [*sources, ""]
    ]
    genes += [(unit, None) for unit in brain.layers[0].units]
    places = {gene: place for place, gene in enumerate(genes)}
    numbers, signs, size = np.zeros(len(genes), np.intp), np.zeros(len(genes)), 0
    for place, (unit, source) in enumerate(genes):
        twin, sign = mirror[unit]
        twin_source, source_sign = (None, sign) if source is None else mirror[source]
        other, sign = places[twin, twin_source], sign * source_sign
        if other < place:
            numbers[place], signs[place] = numbers[other], sign
        elif other > place or sign > 0:
            numbers[place], signs[place], size = size, 1, size + 1
    return Symmetry(numbers, signs)


def _input_mirror(brain: Network, robot: Robot) -> Mirror | None:
    """For each input, the like sensor on the other side; itself, if it is in the middle."""

    def mounting(name: str, side: int) -> object:
        sensor = robot.readings[name]
        ahead, left = getattr(sensor, "at", (0, 0))
        facing = math.radians(side * getattr(sensor, "angle", 0))
        place = np.round([ahead, side * left, math.cos(facing), math.sin(facing)], 4)
        return sensor.kind, getattr(sensor, "channel", None), scaling[name], *place

    scaling = dict(zip(brain.inputs, brain.scaling, strict=True))
    mirrorable = Bumper | FloorSensor | LightSensor | RangeSensor
    if not all(isinstance(robot.readings.get(name), mirrorable) for name in brain.inputs):
        return None
    mounted = {mounting(name, 1): name for name in brain.inputs}
    twins = {name: mounted.get(mounting(name, -1), "") for name in brain.inputs}
    if set(twins.values()) != set(brain.inputs):
        return None
    # With sensors only in the middle, a symmetric network could never turn.
    if all(name == twin for name, twin in twins.items()):
        return None
    return {name: (twin, 1) for name, twin in twins.items()}
