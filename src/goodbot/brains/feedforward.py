"""A feedforward network: layers of logistic units, with no memory."""

from itertools import accumulate, pairwise
from typing import Any, Literal, Self

from goodbot.brains.layered import LayeredNetwork
from goodbot.brains.network import Layer
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.statements import Variable
from goodbot.tasks import Task
from goodbot.tasks.brain_plan import LayerSizes


def stacked(sources: list[str], sizes: list[int], outputs: list[str]) -> list[Layer]:
    """Hidden layers of these sizes and then the outputs, each of which reads the layer before."""
    spans = pairwise(accumulate(sizes, initial=0))
    units = [[f"hidden_{unit}" for unit in range(*span)] for span in spans]
    names = [*(f"layer_{number + 1}" for number in range(len(units))), "output"]
    return list(map(Layer, names, [sources, *units], [*units, outputs]))


class Feedforward(LayeredNetwork):
    """A network without memory, in which each layer reads the one before.

    With no hidden layer, the outputs read the inputs.
    """

    title = "a feedforward network"
    can_remember = False
    settings = ("hidden", "layers", "decoding")

    kind: Literal["feedforward"] = "feedforward"
    sizes: LayerSizes
    """The units in each hidden layer."""

    @classmethod
    def blank(cls, task: Task) -> Self:
        return cls.zeroed(task, sizes=task.brain.sizes)

    def shape(self, task: Task) -> dict[str, Any]:
        return task.brain.describing(self.sizes) | super().shape(task)

    @property
    def layers(self) -> list[Layer]:
        return stacked(self.inputs, self.sizes, self.outputs)

    def write_step(self, step: BrainStep) -> None:
        before: Variable = step.inputs
        for name, _, units in self.layers[:-1]:
            before = step.dense(step.vector(name, units), [before], "logistic")
        step.respond(before)
