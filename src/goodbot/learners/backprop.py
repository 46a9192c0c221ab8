"""Layers of units in NumPy, and Adam, by which they learn from the gradient of a loss.

D. P. Kingma and J. Ba, "Adam: A Method for Stochastic Optimization" (2015).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from goodbot.brains.network import cut_into

Floats = NDArray[np.float32]

MOMENTUM, SMOOTHING = 0.9, 0.99
"""Adam's β1 and β2."""


class Activation(NamedTuple):
    """A unit's value from its sum, and the slope there from that value."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], NDArray[np.generic]]


TANH = Activation(np.tanh, lambda units: 1 - units * units)
LOGISTIC = Activation(lambda sums: 0.5 + 0.5 * np.tanh(0.5 * sums), lambda units: units - units**2)
RELU = Activation(lambda sums: np.maximum(sums, 0), lambda units: units > 0)


@dataclass
class Stack:
    """Layers of which each reads the one before. The last has no activation."""

    sizes: Sequence[int]
    """Those of what the first layer reads, and then of each layer."""
    activation: Activation
    weights: Floats
    """As in a genome: unit after unit, a weight for each source and then the bias."""
    moments: Floats
    """Adam's running means of the gradient and of its square."""
    updates: int = 0

    @classmethod
    def new(cls, sizes: Sequence[int], activation: Activation, random: np.random.Generator) -> Self:
        """With random weights, and outputs near 0."""
        count = sum((sources + 1) * units for sources, units in pairwise(sizes))
        stack = cls(
            sizes, activation, np.zeros(count, np.float32), np.zeros((2, count), np.float32)
        )
        for matrix in stack.matrices(stack.weights):
            matrix[:, :-1] = random.normal(0, 0.7 / math.sqrt(matrix.shape[1]), matrix[:, 1:].shape)
        matrix *= 0.05
        return stack

    def matrices(self, flat: Floats) -> list[Floats]:
        """Views of weights or of their gradient: for each layer, (units, sources and the bias)."""
        return cut_into(flat, [(units, sources + 1) for sources, units in pairwise(self.sizes)])

    def forward(self, inputs: Floats) -> list[Floats]:
        """The inputs and then each layer, all as (units, samples)."""
        values, matrices = [inputs], self.matrices(self.weights)
        for matrix in matrices:
            sums = matrix[:, :-1] @ values[-1]
            sums += matrix[:, -1:]
            values.append(sums if matrix is matrices[-1] else self.activation.value(sums))
        return values

    def gradient(self, values: list[Floats], errors: Floats) -> Floats:
        """That of a loss by the weights, from what `forward` gave and the loss's by the outputs."""
        gradient = np.empty_like(self.weights)
        layers = zip(self.matrices(self.weights), self.matrices(gradient), values, strict=False)
        for matrix, own, sources in reversed(list(layers)):
            own[:, :-1], own[:, -1] = errors @ sources.T, errors.sum(axis=1)
            if sources is not values[0]:
                errors = np.dot(matrix[:, :-1].T, errors)
                errors *= self.activation.slope(sources)
        return gradient

    def descend(self, gradient: Floats, rate: float) -> None:
        """Take one of Adam's steps."""
        mean, square = self.moments
        self.updates += 1
        mean += (1 - MOMENTUM) * (gradient - mean)
        square += (1 - SMOOTHING) * (gradient * gradient + 1e-20 - square)
        self.weights -= rate * math.sqrt(1 - SMOOTHING**self.updates) * mean / np.sqrt(square)
