"""The space that evolution searches in, which is easier than the raw weights of a network.

Most of what a unit reads lies around 0.5, so changing one raw weight also shifts the unit as if
its bias had changed. Here a bias is the unit's sum when everything it reads is at its middle, and a
weight only tilts the unit about that point.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.brains import Genomes, LineFollower, Network
from goodbot.brains.follower_gains import HIGHEST, SPREADS
from goodbot.learners.problem import Problem
from goodbot.learners.symmetry import symmetry_of
from goodbot.sim.episodes import Episodes
from goodbot.tasks.sensors import Bumper, Compass

Points = NDArray[np.float64]
"""(count, size), or one point."""


class Coordinates:
    """A linear map between points and the genomes of any network.

    The gains multiply the weights from graded sensors, and those into the outputs. The origin is
    the network's first guess. With `symmetric`, only networks that are their own mirror image have
    a point, if the robot and the kind of network allow that. With `centered`, an input's middle is
    what it usually reads as an episode begins.
    """

    def __init__(
        self,
        problem: Problem,
        sensor_gain: float = 1.0,
        output_gain: float = 1.0,
        symmetric: bool = False,
        centered: bool = False,
    ) -> None:
        brain, readings = problem.brain, problem.task.robot.readings
        assert isinstance(brain, Network)
        scaled = zip(brain.inputs, brain.scaling, strict=True)
        graded = {name for name, (_, scale) in scaled if scale and _is_graded(readings.get(name))}
        of_input = {name: 0.5 if name in graded else 0.0 for name in brain.inputs}
        if centered:
            of_input = _usual_inputs(problem)
        at_rest = sum(brain.hidden_span) / 2

        size = len(brain.genome)
        self.middles, self.gains = np.zeros(size, float), np.ones(size, float)
        parts = brain.layers, brain.matrices(self.middles), brain.matrices(self.gains)
        for layer, middles, gains in zip(*parts, strict=True):
            middles[:, :-1] = [of_input.get(name, at_rest) for name in layer.sources]
            gains[:, :-1] = [sensor_gain if name in graded else 1.0 for name in layer.sources]
        gains[:, :-1] *= output_gain
        self.gains *= brain.gene_sizes
        self.origin = brain.first_guess
        self.symmetry = symmetry_of(brain, problem.task.robot) if symmetric else None
        self.size = self.symmetry.size if self.symmetry else size
        """How many numbers a point has."""
        self.biases = np.cumsum(brain.unit_sizes) - 1
        self.firsts = self.biases + 1 - brain.unit_sizes

    def genomes(self, points: Points) -> Genomes:
        """The genome of each point."""
        genes = (self.symmetry.genes(points) if self.symmetry else points) * self.gains
        genes[..., self.biases] -= self._shifts(genes)
        return (genes + self.origin).astype(np.float32)

    def points(self, genomes: ArrayLike) -> Points:
        """The point of each genome. With a symmetry, the nearest point to one genome."""
        genes = np.array(genomes, np.float64) - self.origin
        genes[..., self.biases] += self._shifts(genes)
        genes /= self.gains
        return self.symmetry.nearest(genes) if self.symmetry else genes

    def _shifts(self, genes: Points) -> Points:
        return np.add.reduceat(genes * self.middles, self.firsts, axis=-1)


class Logarithms:
    """The map for a line follower: a point is the logarithms of its gains over the usual ones."""

    symmetry = None

    def __init__(self, brain: LineFollower) -> None:
        self.origin, self.size = brain.guesses[0], len(brain.genome)

    # What the C library computes is rounded to single precision, as in `gaussian.py`.
    def genomes(self, points: Points) -> Genomes:
        """The genome of each point."""
        factors = np.exp(np.clip(points * SPREADS, -20, 20)).astype(np.float32)
        return np.minimum(self.origin * factors, HIGHEST)

    def points(self, genomes: ArrayLike) -> Points:
        """The point of each genome."""
        factors = np.maximum(np.array(genomes, np.float64) / self.origin, 1e-9)
        return np.asarray(np.log(factors).astype(np.float32) / SPREADS)


def _usual_inputs(problem: Problem) -> dict[str, float]:
    """The median of each of the brain's inputs, scaled as it gets them, before the first step."""
    brain = problem.brain
    episodes = Episodes(problem.task, brain, traced=brain.input_formulas)
    readings = episodes.sample([brain.genome], problem.starts(64), 1, seed=0, at=[0])
    pairs = zip(brain.inputs, brain.input_formulas, strict=True)
    return {name: float(np.median(readings[formula])) for name, formula in pairs}


def _is_graded(sensor: object) -> bool:
    """A bumper or a slice of a compass is 0 most of the time, and so has its middle there."""
    is_switch = isinstance(sensor, Bumper) or (isinstance(sensor, Compass) and sensor.spread)
    return sensor is not None and not is_switch
