"""A network of timed behaviors that bid for the motors, in the manner of behavior-based robotics.

A move such as twisting out of a push pays only when it is carried through, and half of it is worse
than none. A network of sums must change many weights at once to try one. Here it is three genes.
"""

from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from goodbot.brains.base import Genomes
from goodbot.brains.network import Layer, Mirror
from goodbot.brains.recurrent import RecurrentNetwork
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.layers import INDEX
from goodbot.controller.statements import Assign, Variable, at, value
from goodbot.tasks import Task
from goodbot.tasks.sensors import RangeSensor

IDLE = "hidden_idle"
"""The unit that is 0 during a behavior, and otherwise 1 if the last turned left, or -1 if right."""
MOST_STEPS = 32
LEAST_TURN = 0.1
"""A behavior that turns less than this goes straight, and leaves the side as it was."""

FIRST_WEIGHT, FIRST_RANGE_WEIGHT, FIRST_BIAS, FIRST_DURATION = 2.5, 1, -0.3, -1
"""What is underfoot or touching begins by outbidding what is only in sight, for 9 steps."""


class Behaviors(RecurrentNetwork):
    """A network whose hidden units are behaviors, of which one at a time sets the motors.

    With inputs x, and h as 1 for the behavior in force and 0 for the others, each one bids
    W [x, h, idle] + b. A bid above 0, and above the one in force, takes over for
    32 × logistic(duration) steps. Then:

    motors = clamp(1.2 × sin(60° × (W [h, idle] + b)), -1, 1)

    The sine keeps a search from drifting ever further into full power, where it would try nothing
    else. A range sensor's input is 0 when it sees nothing, and rises as a thing comes near.
    """

    title = "a network of behaviors"
    settings = ("hidden",)
    hidden_span = output_span = (-1.0, 1.0)

    kind: Literal["behaviors"] = "behaviors"

    @classmethod
    def blank(cls, task: Task) -> Self:
        brain = cls.zeroed(task, hidden=task.brain.hidden, outputs=task.robot.outputs("continuous"))
        offsets, scales = map(list, zip(*brain.scaling, strict=True))
        for index, sensor in enumerate(map(task.robot.readings.get, brain.inputs)):
            if isinstance(sensor, RangeSensor) and not sensor.response:
                offsets[index], scales[index] = sensor.reach, -scales[index]
        return brain.model_copy(update={"input_offsets": offsets, "input_scales": scales})

    @property
    def inner_signals(self) -> list[str]:
        return [*super().inner_signals, IDLE]

    @property
    def layers(self) -> list[Layer]:
        return [
            Layer("bids", [*self.inputs, *self.inner_signals], super().inner_signals),
            Layer("output", self.inner_signals, self.outputs),
        ]

    @property
    def parameter_sizes(self) -> dict[str, int]:
        return {"durations": self.hidden}

    def write_step(self, step: BrainStep) -> None:
        hidden = step.vector("hidden", self.layers[0].units, start=0)
        idle, side = step.vector("idle", [IDLE], start=0), step.number("side", start=1)
        bids = step.dense(step.vector("bids", self.hidden), [step.inputs, hidden, idle])
        winner = self._write_auction(step, bids)
        step.each(hidden, "1.0 if winner == i else 0.0", winner=winner, i=INDEX)
        step.each(idle, "side if winner < 0 else 0.0", side=side, winner=winner)
        sums = step.dense(step.vector("sums", len(self.outputs)), [hidden, idle])
        step.each(step.outputs, "clamp(1.2 * sin(60 * total), -1.0, 1.0)", total=sums)

        turn, motors = "(b - a)" if self._has_wheels else "b", step.outputs
        latest = f"side if winner < 0 or abs({turn}) < {LEAST_TURN} else 1 if {turn} > 0 else -1"
        step.add(
            Assign(side, value(latest, side=side, winner=winner, a=at(motors, 0), b=at(motors, 1)))
        )

    def _write_auction(self, step: BrainStep, bids: Variable) -> Variable:
        """Returns the number of the behavior in force, which is -1 if there is none."""
        genes = step.genes("durations", self.hidden, first=sum(self.unit_sizes))
        lengths = step.vector("lengths", self.hidden)
        step.each(lengths, f"{MOST_STEPS} * logistic(duration)", duration=genes)
        winner, top, left = (step.number(name, start=0) for name in ("winner", "top", "steps_left"))
        formula = partial(value, winner=winner, top=top, left=left)
        step.add(
            Assign(left, formula("max(left - 1, 0.0)")),
            Assign(top, formula("top if left > 0 else 0.0")),
            Assign(winner, formula("winner if left > 0 else -1.0")),
        )
        for index in range(self.hidden):
            own = partial(formula, bid=at(bids, index), length=at(lengths, index))
            step.add(
                Assign(left, own("length if bid > top else left")),
                Assign(winner, own(f"{index}.0 if bid > top else winner")),
                Assign(top, own("max(top, bid)")),
            )
        return winner

    @property
    def _watched(self) -> NDArray[np.intp]:
        """For each behavior, the input that a search first has it answer: each one in turn."""
        return np.arange(self.hidden) % len(self.inputs)

    def mirror(self, inputs: Mirror) -> Mirror | None:
        """A behavior's twin is the one that watches the twin of its input. Each must have one."""
        units = self.layers[0].units
        mirror = {**inputs, IDLE: (IDLE, -1)}
        for index, own in enumerate(self._watched):
            twin = index - own + self.inputs.index(inputs[self.inputs[own]][0])
            if twin >= self.hidden:
                return None
            mirror[units[index]] = units[twin], 1
        return {**mirror, **self._mirrored_outputs}

    @property
    def first_guess(self) -> Genomes:
        """Each behavior answers one input, and all of them stand still."""
        genome, is_range = np.zeros_like(self.genome), np.array(self.scaling)[self._watched, 1] < 0
        bids, _ = self.matrices(genome)
        weights = np.where(is_range, FIRST_RANGE_WEIGHT, FIRST_WEIGHT)
        bids[range(self.hidden), self._watched], bids[:, -1] = weights, FIRST_BIAS
        genome[-self.hidden :] = FIRST_DURATION
        return genome

    @property
    def gene_sizes(self) -> NDArray[np.float64]:
        """Bids spread little, or a behavior would fall silent before it had found its use."""
        sizes = np.full(len(self.genome), 0.7)
        bids, output = self.matrices(sizes)
        bids[:, :-1], bids[:, -1], output[:, -1] = 0.05, 0.1, 0.2
        bids[range(self.hidden), self._watched] = 0.25
        return sizes
