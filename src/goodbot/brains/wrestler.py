"""A sumo wrestler: it steers at its opponent, and answers six events with timed moves.

A move such as twisting out of a push pays only when it is carried through, and half of it is worse
than none. A network must change many weights at once to try one. Here it is seven genes.
"""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from goodbot.brains.base import Brain, Genomes
from goodbot.brains.diagram import Connections, Diagram, network_diagram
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
from goodbot.errors import InputError
from goodbot.model import Model
from goodbot.tasks import Task
from goodbot.tasks.formulas import Name
from goodbot.tasks.sensors import Bumper, FloorSensor, RangeSensor

NOTHING = 100.0
"""The meters that stand for seeing nothing."""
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
white = rear_side if backed else front_side if edge else 0.0
toward = (1 if white > 0 else -1 if white < 0 else side) if begins else toward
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


class Sense(Model):
    """What a wrestler knows of one of its inputs."""

    kind: Literal["floor", "range", "bumper"]
    angle: Annotated[float, Field(ge=-180, le=180)]
    """Degrees to the left of ahead: where it points, or where a floor sensor is."""
    reach: Annotated[float, Field(ge=0, lt=1e15)] = 0
    """The meters within which a range sensor's reading is a thing that it sees."""

    def formula(self, name: str) -> str:
        """1 on the white border, or else the meters to the opponent."""
        return {
            "floor": f"{name} > 0.5",
            "range": f"{name} if {name} < {self.reach} else {NOTHING}",
            "bumper": f"0 if {name} > 0.5 else {NOTHING}",
        }[self.kind]

    @property
    def end(self) -> str:
        """The end of the robot at which it is."""
        return "front" if abs(self.angle) <= 90 else "rear"

    @property
    def side(self) -> int:
        """1 on the left, -1 on the right, and 0 in the middle."""
        return 0 if abs(self.angle) == 180 else int(np.sign(self.angle))


class Wrestler(Brain):
    """Plays sumo in a black ring with a white border. Its genes are its `tactics`.

    From its range sensors and bumpers it finds the opponent's distance, and its `bearing` in right
    angles to the left. It pursues and pushes, except while one of its timed moves is in force.
    """

    title = "a wrestler"
    settings = ("inputs",)
    output_span = (-1.0, 1.0)

    kind: Literal["wrestler"] = "wrestler"
    senses: list[Sense]
    """One for each input."""
    step_time: Annotated[float, Field(gt=0, lt=1e6)]
    muted: list[Name] = []
    """Inputs that it ignores."""
    tactics: Tactics

    @classmethod
    def blank(cls, task: Task) -> Self:
        """It has the tactics around which a search begins."""
        senses = _senses_of(task)
        return cls(
            inputs=list(senses),
            outputs=task.robot.outputs("continuous"),
            senses=list(senses.values()),
            step_time=task.robot.step_time,
            muted=[name for name in senses if name in task.muted],
            tactics=Tactics.of(FIRST_GUESS),
        )

    def shape(self, task: Task) -> dict[str, Any]:
        return {"inputs": self.inputs, "muted": self.muted}

    @property
    def inner_signals(self) -> list[str]:
        return [f"hidden_{name}" for name in ("bearing", *MOVES)]

    @property
    def input_formulas(self) -> list[str]:
        return list(map(Sense.formula, self.senses, self.inputs))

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
        write(_NOTICE, step_time=self.step_time)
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


def _senses_of(task: Task) -> dict[str, Sense]:
    """The inputs that a wrestler can use. It leaves out others, unless the task names them."""
    senses, refused = {}, []
    for name in task.inputs:
        match sensor := task.robot.readings.get(name):
            case FloorSensor():
                ahead, left = sensor.at
                angle = round(math.degrees(math.atan2(left, ahead)), 3)
                senses[name] = Sense(kind="floor", angle=angle)
            case RangeSensor(response=None):
                # Noise and a sensor's own error take a reading of nothing a little below its reach.
                angle, reach = math.remainder(sensor.angle, 360), round(0.9 * sensor.reach, 6)
                senses[name] = Sense(kind="range", angle=angle, reach=reach)
            case Bumper():
                senses[name] = Sense(kind="bumper", angle=math.remainder(sensor.angle, 360))
            case _ if task.brain.inputs or isinstance(sensor, RangeSensor):
                refused.append(name)
    if refused or not senses:
        raise InputError(
            f"{task.name}: brain.inputs: a wrestler reads only floor sensors, bumpers and range"
            f" sensors that give meters, and {(refused or task.inputs)[0]} is none of these; leave"
            " it out, or use --brain behaviors"
        )
    return senses
