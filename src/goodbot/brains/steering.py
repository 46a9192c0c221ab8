"""A network for fine steering at full speed: a PID controller that also knows a bend's inside."""

from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from goodbot.brains.base import Genomes
from goodbot.brains.diagram import Connections
from goodbot.brains.network import Layer, Mirror
from goodbot.brains.recurrent import RecurrentNetwork
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.statements import Assign, Variable, at, value
from goodbot.tasks import Task

BEND = "hidden_bend"
"""The unit that moves to 1 in a bend to the left, and to -1 in one to the right. It begins at 0."""

QUICK_RATE, SLOW_RATE = -1, -3
"""The rates that a search begins with: time constants of 4 and 21 steps."""
FIRST_BENDS = -3.9, -2.0, -2.0
"""The same for `bends`: a mean over 50 steps, of which 0.12 may only make up for uneven motors."""
GENE_SIZE, BEND_GENE_SIZE = 0.4, 0.25
"""Weights from the bend begin smaller, or a search settles on weaving along one edge of a line."""


class Steering(RecurrentNetwork):
    """A network whose motors are weighted sums of its inputs and of units that change gradually.

    For inputs x, hidden units h and the side s of the latest bend, each step is:

    h = h + logistic(rate) × (tanh(W [x, h, s, s × (2x - 1)] + b) - h)
    motors = clamp(W [x, h, s, s × (2x - 1)] + b, -1, 1)

    The inputs' own weights give a proportional term, a quick unit a derivative, and a slow one an
    integral. The outputs are linear, so a wheel steers finely right up to full power. With s, it
    can treat the inner and the outer sensor differently, and so keep to the inside of a bend.

    s follows the mean m of its own turning, gradually, since a sudden change of side wastes time.
    The three numbers share, least and pace are the logistic function of its `bends`:

    m = m + share × (turn - m)
    s = clamp(s + pace × (m - clamp(m, -least, least)), -1, 1)
    """

    title = "a steering network"
    settings = ("hidden",)
    hidden_span = output_span = (-1.0, 1.0)

    kind: Literal["steering"] = "steering"

    @classmethod
    def blank(cls, task: Task) -> Self:
        return cls.zeroed(task, hidden=task.brain.hidden, outputs=task.robot.outputs("continuous"))

    @property
    def inner_signals(self) -> list[str]:
        return [*super().inner_signals, BEND]

    @property
    def layers(self) -> list[Layer]:
        sources = [*self.inputs, *self.inner_signals, *map(_in_bend, self.inputs)]
        return [
            Layer("hidden", sources, super().inner_signals),
            Layer("output", sources, self.outputs),
        ]

    @property
    def parameter_sizes(self) -> dict[str, int]:
        return {"rates": self.hidden, "bends": len(FIRST_BENDS)}

    def write_step(self, step: BrainStep) -> None:
        inputs, hidden = step.inputs, step.vector("hidden", self.layers[0].units, start=0)
        bend, side = step.vector("bend", [BEND], start=0), step.number("side")
        step.add(Assign(side, at(bend, 0)))
        in_bend = step.vector("in_bend", len(self.inputs))
        step.each(in_bend, "side * (2 * x - 1)", side=side, x=inputs)
        sources = [inputs, hidden, bend, in_bend]

        drive = step.dense(step.vector("drive", self.hidden), sources, "tanh")
        rates = step.genes("rates", self.hidden, first=sum(self.unit_sizes))
        shares = step.each(step.vector("shares", self.hidden), "logistic(rate)", rate=rates)
        step.each(hidden, "blend(h, drive, share)", h=hidden, drive=drive, share=shares)
        sums = step.dense(step.vector("sums", len(self.outputs)), sources)
        step.each(step.outputs, "clamp(total, -1.0, 1.0)", total=sums)
        self._write_bend(step, bend)

    def _write_bend(self, step: BrainStep, bend: Variable) -> None:
        """Move the side of the bend on, by the turn that the motors now give."""
        count = len(FIRST_BENDS)
        genes = step.genes("bends", count, first=len(self.genome) - count)
        figures = step.each(step.vector("bend_figures", count), "logistic(gene)", gene=genes)
        share, least, pace = (at(figures, index) for index in range(count))
        mean, turn = step.number("mean_turn", start=0), "b - a" if self._has_wheels else "b"
        a, b, side = at(step.outputs, 0), at(step.outputs, 1), at(bend, 0)
        averaged = f"blend(mean, {turn}, share)"
        moved = "clamp(side + pace * (mean - min(max(mean, -least), least)), -1.0, 1.0)"
        step.add(
            Assign(mean, value(averaged, mean=mean, a=a, b=b, share=share)),
            Assign(side, value(moved, side=side, mean=mean, least=least, pace=pace)),
        )

    def connections(self) -> list[Connections]:
        """The products with the bend are no signals, so they are not drawn."""
        drawn = len(self.inputs) + len(self.inner_signals)
        return [
            Connections(sources[:drawn], units, weights[:, :drawn])
            for sources, units, weights in super().connections()
        ]

    @property
    def _paired(self) -> int:
        """How many hidden units, from the first, come in pairs. See `mirror`."""
        return 2 * (self.hidden // 4)

    def mirror(self, inputs: Mirror) -> Mirror:
        """Half of the hidden units come in pairs, and the rest change sign, as a turn does.

        Only a pair can steer differently on all black and all white.
        """
        units, paired = self.inner_signals, self._paired
        return {
            **inputs,
            **{units[index]: (units[index ^ 1], 1) for index in range(paired)},
            **{unit: (unit, -1) for unit in units[paired:]},
            **{_in_bend(name): (_in_bend(twin), -1) for name, (twin, _) in inputs.items()},
            **self._mirrored_outputs,
        }

    @property
    def first_guess(self) -> Genomes:
        """Straight ahead at half power, with quick units and one slow one."""
        genome = np.zeros_like(self.genome)
        self.matrices(genome)[-1][:, -1] = (0.5, 0.5) if self._has_wheels else (0.5, 0)
        rates = [QUICK_RATE] * (self.hidden - 1) + [SLOW_RATE]
        genome[sum(self.unit_sizes) :] = *rates, *FIRST_BENDS
        return genome

    def turning_by(
        self, inputs: NDArray[np.float64], in_bend: NDArray[np.float64], side: float
    ) -> Genomes:
        """The genome that drives at full power, and turns left by a weighted sum.

        That is inputs · (x - 1/2) + in_bend · s × (2x - 1) + side × s. To damp its swings, it
        adds the amount by which the sum is ahead of a hidden unit that trails it.
        """
        genome, trailing = self.first_guess, self._paired
        hidden, output = self.matrices(genome)
        turn = np.hstack([inputs, np.zeros(self.hidden), side, in_bend, -inputs.sum() / 2])
        hidden[trailing] = turn
        turn *= 2
        turn[len(inputs) + trailing] = -1
        output[:] = (-turn, turn) if self._has_wheels else (0 * turn, turn)
        output[:, -1] += (1, 1) if self._has_wheels else (1, 0)
        return genome

    @property
    def gene_sizes(self) -> NDArray[np.float64]:
        sizes = np.full(len(self.genome), GENE_SIZE)
        for layer, matrix in zip(self.layers, self.matrices(sizes), strict=True):
            matrix[:, layer.sources.index(BEND) : -1] = BEND_GENE_SIZE
        return sizes


def _in_bend(name: str) -> str:
    return f"{name} × {BEND}"
