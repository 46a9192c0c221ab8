"""A sumo wrestler: it steers at its opponent, and answers six events with timed moves.

A move such as twisting out of a push pays only when it is carried through, and half of it is worse
than none. A network must change many weights at once to try one. Here it is seven genes.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from goodbot.brains.base import Brain, Genomes
from goodbot.brains.diagram import Connections, Diagram, network_diagram
from goodbot.brains.wrestler_senses import NOTHING, Border, Sense, border_of, senses_of
from goodbot.brains.wrestler_tactics import (
    FIRST_GUESS,
    MOVES,
    Move,
    Pursuit,
    Tactics,
    plain_genomes,
)
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.equations import Equations
from goodbot.controller.layers import INDEX
from goodbot.controller.statements import Table, at
from goodbot.model import Model
from goodbot.tasks import Task
from goodbot.tasks.formulas import Name

_MEMORY = {"side": 1, "toward": 1, "move": -1, "pushed": 0, "elapsed": 1000, "distance": NOTHING}

_NEAREST = "distance = min(distance, reading)"
_WEIGH = """
weight = max(min(distance + 0.05, sight) - reading, 0.0)
weights = weights + weight
moment = moment + weight * angle
"""
"""The bearing is the mean direction of the sensors that read within 5 cm of the nearest."""
_PURSUE = """
bearing = moment / (weights + 0.000001)
ahead = abs(bearing) < 0.35
pushes = distance < touching
side = side if abs(bearing) < 0.025 or (pushes and ahead) else 1 if bearing > 0 else -1
power = (push_power if pushes else 1) - slowing * abs(bearing)
turn = push_steering * bearing + lean * side if pushes else steering * bearing
power = power if distance < sight else search_power
turn = turn if distance < sight else search_turn * side
"""
_NOTICE = """
elapsed = min(elapsed + step_time, 1000.0)
pushed = pushed + step_time if pushes else 0.0
length = seconds + max(then_seconds, 0.0)
free = move >= 4 or elapsed >= min(firmness, 1.0) * length
backed = free and rear > 0
edge = free and front > 0
cornered = backed and distance < near
brink = edge and distance < near
stalemate = elapsed >= length and pushed > patience
dodge = elapsed > length + 0.25 and ahead and distance < dodge_range < earlier
begins = backed or edge or stalemate or dodge
on_border = rear_side if backed else front_side if edge else 0.0
toward = (1 if on_border > 0 else -1 if on_border < 0 else side) if begins else toward
elapsed = 0.0 if begins else elapsed
pushed = 0.0 if stalemate else pushed
"""
"""A move is toward the side that is on the border, or else toward the opponent's."""
_MOVE = """
moves = elapsed < seconds + max(then_seconds, 0.0)
own_wheel = clamp(own if elapsed < seconds else then_own, -1.0, 1.0)
other_wheel = clamp(other if elapsed < seconds else then_other, -1.0, 1.0)
power = 0.5 * (own_wheel + other_wheel) if moves else power
turn = 0.5 * (other_wheel - own_wheel) * toward if moves else turn
"""
_WHEELS = "a = clamp(power - turn, -1.0, 1.0)\nb = clamp(power + turn, -1.0, 1.0)"
_THROTTLE = "a = clamp(power, -1.0, 1.0)\nb = clamp(turn, -1.0, 1.0)"


class Wrestler(Brain):
    """Plays sumo in a ring with a border. Its genes are its `tactics`.

    Its floor sensors find the border. The others find the opponent's distance, and its `bearing` in
    right angles to the left. It pursues and pushes, except while a timed move is in force.
    """

    title = "a wrestler"
    settings = ("inputs",)
    output_span = (-1.0, 1.0)

    kind: Literal["wrestler"] = "wrestler"
    senses: list[Sense]
    """One for each input."""
    border: Border = "white"
    """The color of the ring's border."""
    muted: list[Name] = []
    """Inputs that it ignores."""
    tactics: Tactics

    @classmethod
    def blank(cls, task: Task) -> Self:
        """It has the tactics around which a search begins."""
        senses = senses_of(task)
        return cls(
            inputs=list(senses),
            outputs=task.robot.outputs("continuous"),
            senses=list(senses.values()),
            border=border_of(task),
            muted=[name for name in senses if name in task.muted],
            tactics=Tactics.of(FIRST_GUESS),
        )

    def shape(self, task: Task) -> dict[str, Any]:
        return {"inputs": self.inputs, "muted": self.muted, "border": self.border}

    @property
    def inner_signals(self) -> list[str]:
        return [f"hidden_{name}" for name in ("bearing", *MOVES)]

    @property
    def input_formulas(self) -> list[str]:
        return [
            sense.formula(name, self.border)
            for name, sense in zip(self.inputs, self.senses, strict=True)
        ]

    def write_step(self, step: BrainStep) -> None:
        def genes(name: str, model: type[Model]) -> Table:
            layout = f"In order: {', '.join(model.model_fields)}."
            return replace(step.genes(name, len(model.model_fields)), layout=layout)

        equations = Equations(step, _MEMORY)
        named, write = equations.named, equations.write
        equations.name_elements(genes("pursuit", Pursuit), Pursuit.model_fields)
        plan = step.vector("plan", len(Move.model_fields), start=0)
        equations.name_elements(plan, Move.model_fields)
        named["bearing"] = at(step.vector("bearing", self.inner_signals[:1]), 0)

        self._write_senses(step, equations)
        write(_PURSUE)
        write(_NOTICE, step_time=step.robot.step_time)
        offers = {name: genes(name, Move) for name in MOVES}
        for number, name in reversed(list(enumerate(MOVES))):
            step.each(plan, "new if now else old", new=offers[name], now=named[name], old=plan)
            write(f"move = {number}.0 if {name} else move")
        write(_MOVE)
        write(_WHEELS if self._has_wheels else _THROTTLE)
        in_force = step.vector("in_force", self.inner_signals[1:], start=0)
        step.each(in_force, "1.0 if moves and move == i else 0.0", **named, i=INDEX)

    def _write_senses(self, step: BrainStep, equations: Equations) -> None:
        write, others = equations.write, []
        write(f"earlier = distance\ndistance = {NOTHING}")
        for total in ("front", "front_side", "rear", "rear_side", "weights", "moment"):
            write(f"{total} = 0.0")
        for index, (name, sense) in enumerate(zip(self.inputs, self.senses, strict=True)):
            reading, end = at(step.inputs, index), sense.end
            if name in self.muted:
                continue
            if sense.kind == "floor":
                write(f"{end} = {end} + reading", reading=reading)
                write(f"{end}_side = {end}_side + {sense.side} * reading", reading=reading)
            else:
                write(_NEAREST, reading=reading)
                others.append((reading, sense.angle / 90))
        for reading, angle in others:
            write(_WEIGH, reading=reading, angle=angle)

    def muting(self, names: Collection[str]) -> Self:
        muted = [name for name in self.inputs if name in names or name in self.muted]
        return self.model_copy(update={"muted": muted})

    def diagram(self) -> Diagram:
        watched = {
            "bearing": ["other"],
            "cornered": ["rear", "other"],
            "backed": ["rear"],
            "brink": ["front", "other"],
            "edge": ["front"],
            "stalemate": ["other"],
            "dodge": ["other"],
        }
        roles = [sense.end if sense.kind == "floor" else "other" for sense in self.senses]
        is_read = np.array([name not in self.muted for name in self.inputs])
        reads = np.array([np.isin(roles, each) & is_read for each in watched.values()], float)
        steering = self.tactics.pursuit.steering
        strokes = np.clip(
            [(-steering, steering), *((move.own, move.other) for _, move in self.tactics.moves)],
            -1,
            1,
        )
        motors = strokes if self._has_wheels else strokes @ [[0.5, -0.5], [0.5, 0.5]]
        layers = [
            Connections(self.inputs, self.inner_signals, reads),
            Connections(self.inner_signals, self.outputs, motors.T),
        ]
        spans = dict.fromkeys([self.inner_signals[0], *self.outputs], self.output_span)
        caption = (
            "It is a wrestler. From the top, its units are the opponent's bearing and its moves:"
            f" {', '.join(MOVES)}. Each move is shown by its first stroke, toward the left."
        )
        return network_diagram(layers, spans, caption)

    @property
    def genome(self) -> Genomes:
        return self.tactics.genome

    def with_genome(self, genome: ArrayLike) -> Self:
        return self.model_copy(update={"tactics": Tactics.of(self._checked(genome))})

    def random_genomes(self, random: np.random.Generator, count: int) -> Genomes:
        return plain_genomes(random, count)

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if len(self.senses) != len(self.inputs):
            raise ValueError(f"senses: expected {len(self.inputs)}, one for each input")
        if len(self.outputs) != 2:
            raise ValueError("outputs: expected the two motors")
        return self
