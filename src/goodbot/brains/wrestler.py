"""A sumo wrestler: plain reflexes, and a network that adds technique to them.

The network is told where the opponent and the border are and have lately been, and not what each
sensor reads, so it has one shape on any robot. It sees all of that as if the opponent were on its
left, so it learns each thing once for both sides.
"""

from collections.abc import Collection
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from goodbot.brains import wrestler_reflexes as reflexes
from goodbot.brains.base import Ability, Genomes
from goodbot.brains.diagram import Diagram, network_diagram
from goodbot.brains.feedforward import stacked
from goodbot.brains.layered import LayeredNetwork
from goodbot.brains.network import Layer
from goodbot.brains.wrestler_senses import NOTHING, Border, Sense, border_of, senses_of
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.equations import Equations
from goodbot.controller.statements import at
from goodbot.tasks import Task
from goodbot.tasks.brain_plan import LayerSizes
from goodbot.tasks.formulas import Name

SIDE = "hidden_side"
"""The signal that is 1 while it takes the opponent to be on its left, and otherwise -1."""

_CORNERS = ["front_left", "front_right", "rear_left", "rear_right"]

_NEAREST = "distance = min(distance, reading)"
_WEIGH = """
weight = max(min(distance + 0.05, 0.5) - reading, 0.0)
weights = weights + weight
moment = moment + weight * direction
"""
"""The bearing is the mean direction of the sensors that read within 5 cm of the nearest."""
_LOCATE = """
bearing = moment / (weights + 0.000001)
angle = abs(bearing)
side = side if angle < 0.1 else 1 if bearing > 0 else -1
seen = distance < 0.5
nearness = max(1 - 2 * distance, 0.0)
contact = max(1 - 20 * distance, 0.0)
on_border = front_left + front_right + rear_left + rear_right > 0
calm = 0.0 if on_border else min(calm + 0.2 * step_time, 2.0)
"""
_AVERAGES = {
    "recent_bearing": ("bearing", 0.17),
    "past_bearing": ("bearing", 0.8),
    "recent_nearness": ("nearness", 0.17),
    "past_contact": ("contact", 0.8),
    "recent_power": ("power", 0.17),
    "recent_turn": ("turn", 0.17),
    "past_turn": ("turn", 0.8),
}
"""Running averages: of what, and over how many seconds."""
_AVERAGE = "{name} = {name} + rate * ({of} - {name}) if abs({of} - {name}) > 0.0001 else {of}"
"""It stops short of denormal numbers, which are slow."""
_AGES = {"recent": 0.3, "past": 2.0}
"""The seconds for which a corner's meeting with the border is remembered."""

_FEATURES = {
    "bearing": "4 * bearing * side - 1.5 * seen",
    "lost": "1 - seen",
    "nearness": "3 * nearness - 3",
    "contact": "2 * contact - 2",
    "recent_bearing": "4 * recent_bearing * side - 1.5",
    "past_bearing": "4 * past_bearing * side - 1",
    "closing": "6 * (nearness - recent_nearness)",
    "past_contact": "2 * past_contact - 1.5",
    "recent_power": "2 * recent_power - 1",
    "recent_turn": "3 * recent_turn * side",
    "past_turn": "4 * past_turn * side",
    "calm": "calm",
} | {
    f"{age}{name}_{end}": f"2 * ({age}{end}_{own} if side > 0 else {age}{end}_{other})"
    for age in ("", "recent_", "past_")
    for end in ("front", "rear")
    for name, own, other in (("near", "left", "right"), ("far", "right", "left"))
}
"""What the network reads, scaled to be about 0 in a clinch. Near is on the opponent's side."""

_ADD = """
power = power + more_power
turn = turn + more_turn * side
"""
_WHEELS = """
a = clamp(power - turn, -1.0, 1.0)
b = clamp(power + turn, -1.0, 1.0)
power = 0.5 * (a + b)
turn = 0.5 * (b - a)
"""
_THROTTLE = """
power = clamp(power, -1.0, 1.0)
turn = clamp(turn, -1.0, 1.0)
a = power
b = turn
"""


class Wrestler(LayeredNetwork):
    """Plays sumo in a ring with a border. Its `parameters` are its reflexes.

    Its floor sensors find the border. The others find the opponent's distance, and its bearing in
    right angles to the left.
    """

    title = "a wrestler"
    abilities: ClassVar[tuple[Ability, ...]] = ()
    settings = ("hidden", "layers", "inputs")
    hidden_span = output_span = (-1.0, 1.0)

    kind: Literal["wrestler"] = "wrestler"
    sizes: LayerSizes
    """The units in each hidden layer."""
    senses: list[Sense]
    """One for each input."""
    border: Border = "white"
    """The color of the ring's border."""
    muted: list[Name] = []
    """Inputs that it ignores."""

    @classmethod
    def blank(cls, task: Task) -> Self:
        """It ambles toward its opponent, and knows nothing of the border."""
        senses = senses_of(task)
        zeros = cls.of_zeros(
            inputs=list(senses),
            outputs=task.robot.outputs("continuous"),
            sizes=task.brain.sizes,
            senses=list(senses.values()),
            border=border_of(task),
            muted=[name for name in senses if name in task.muted],
        )
        return zeros.with_genome(zeros.first_guess)

    def shape(self, task: Task) -> dict[str, Any]:
        own = {"inputs": self.inputs, "muted": self.muted, "border": self.border}
        return task.brain.describing(self.sizes) | own

    @property
    def layers(self) -> list[Layer]:
        features = [f"hidden_{name}" for name in _FEATURES]
        return stacked(features, self.sizes, ["hidden_more_power", "hidden_more_turn"])

    @property
    def parameter_sizes(self) -> dict[str, int]:
        return {name: len(genes) for name, genes in reflexes.PARTS.items()}

    @property
    def inner_signals(self) -> list[str]:
        layers = self.layers
        return [SIDE, *layers[0].sources, *(u for each in layers for u in each.units)]

    @property
    def input_formulas(self) -> list[str]:
        return [
            sense.formula(name, self.border)
            for name, sense in zip(self.inputs, self.senses, strict=True)
        ]

    def write_step(self, step: BrainStep) -> None:
        remembered = [*_AVERAGES, *(f"{age}_{corner}" for age in _AGES for corner in _CORNERS)]
        memory = dict.fromkeys(["power", "turn", "calm", *remembered], 0) | reflexes.MEMORY
        equations, (*hidden, last) = Equations(step, memory), self.layers
        equations.name_elements(step.vector("side", [SIDE], start=1), ["side"])
        self._write_senses(step, equations)
        self._write_memories(equations, step.robot.step_time)

        before = step.vector("features", self.layers[0].sources)
        equations.name_elements(before, [f"feature_{name}" for name in _FEATURES])
        for name, formula in _FEATURES.items():
            equations.write(f"feature_{name} = {formula}")
        for name, _, units in hidden:
            before = step.dense(step.vector(name, units), [before], "tanh")
        added = step.dense(step.vector(last.name, last.units), [before])
        equations.name_elements(added, ["more_power", "more_turn"])

        reflexes.write_reflexes(step, equations)
        equations.write(_ADD)
        equations.write(_WHEELS if self._has_wheels else _THROTTLE)

    def _write_senses(self, step: BrainStep, equations: Equations) -> None:
        write, others = equations.write, []
        write(f"distance = {NOTHING}")
        for total in (*_CORNERS, "weights", "moment"):
            write(f"{total} = 0.0")
        for index, (name, sense) in enumerate(zip(self.inputs, self.senses, strict=True)):
            reading = at(step.inputs, index)
            if name in self.muted:
                continue
            if sense.kind == "floor":
                for corner in (f"{sense.end}_{side}" for side in sense.sides):
                    write(f"{corner} = max({corner}, reading)", reading=reading)
            else:
                write(_NEAREST, reading=reading)
                others.append((reading, sense.angle / 90))
        for reading, angle in others:
            write(_WEIGH, reading=reading, direction=angle)
        write(_LOCATE, step_time=step.robot.step_time)

    def _write_memories(self, equations: Equations, step_time: float) -> None:
        for name, (of, seconds) in _AVERAGES.items():
            equations.write(_AVERAGE.format(name=name, of=of), rate=min(step_time / seconds, 1))
        for age, seconds in _AGES.items():
            for corner in _CORNERS:
                line = f"{age}_{corner} = max({corner}, {age}_{corner} - fading)"
                equations.write(line, fading=step_time / seconds)

    def muting(self, names: Collection[str]) -> Self:
        muted = [name for name in self.inputs if name in names or name in self.muted]
        return self.model_copy(update={"muted": muted})

    def diagram(self) -> Diagram:
        caption = (
            "It is a wrestler. Its network reads where the opponent and the border are and were,"
            " and adds to the power and turn of its reflexes."
        )
        spans = dict.fromkeys(self.inner_signals, self.hidden_span)
        spans |= dict.fromkeys(self.layers[0].sources, (-3.0, 3.0))
        return network_diagram(self.connections(), spans, caption)

    @property
    def first_guess(self) -> Genomes:
        return self._with_reflexes(reflexes.FIRST[None])[0]

    def random_genomes(self, random: np.random.Generator, count: int) -> Genomes:
        return self._with_reflexes(reflexes.plain_reflexes(random, count))

    def _with_reflexes(self, genes: Genomes) -> Genomes:
        """Genomes whose networks add nothing."""
        return np.pad(genes, [(0, 0), (sum(self.unit_sizes), 0)])

    @model_validator(mode="after")
    def _senses_agree(self) -> Self:
        if len(self.senses) != len(self.inputs):
            raise ValueError(f"senses: expected {len(self.inputs)}, one for each input")
        if len(self.outputs) != 2:
            raise ValueError("outputs: expected the two motors")
        return self
