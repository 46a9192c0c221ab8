"""A line follower that estimates where the line is, and steers by that estimate.

Floor sensors say little: often only which of two sees tape. So it keeps a model of itself beside
the line, and corrects the model by what the sensors were expected to read. In control engineering
that is an observer with state feedback. Training finds its gains.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from goodbot.brains.base import Brain, Genomes
from goodbot.brains.diagram import Connections, Diagram, network_diagram
from goodbot.brains.follower_gains import HIGHEST, Build, Gains
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.equations import Equations
from goodbot.controller.statements import at
from goodbot.errors import InputError
from goodbot.tasks import Task
from goodbot.tasks.formulas import Name
from goodbot.tasks.sensors import FloorSensor

_ESTIMATES = {"offset": 0.04, "angle": 0.5, "bend": 0.5, "side": 1.0}
"""What can be recorded of it, each with about its largest size."""
_OTHER_MEMORY = "turn", "speed", "turned", "unrest", "trust"

_SENSE = """
beside = offset + place
tape = clamp((floor_level - reading) * contrast, 0.0, 1.0)
seen = seen + tape
expected = clamp(0.5 + (half_width - abs(beside)) * sharpness, 0.0, 1.0)
surprise = surprise + (expected - tape) * clamp({outward}, -1.0, 1.0)
"""
"""For each sensor. Less tape than expected means that it is farther from the line's middle."""
_OUTWARD, _OUTWARD_ON_EDGE = "300 * beside", "300 * beside + side"
"""Which way that is, in full from 3 mm off. A lone sensor trusts the edge that it aims for."""
_CORRECT = """
trust = min(trust + waking, 1)
surprise = trust * trust * clamp(surprise, -1.0, 1.0) * blend(lost_gain, 1, min(seen, 1))
unrest = blend(unrest, surprise * surprise, unrest_share)
surprise = surprise * min(0.6 + bend_alertness * abs(bend), 1.5) / (1 + calming * unrest)
offset = offset + offset_gain * surprise
angle = angle + angle_gain * surprise
bend = bend - bend_gain * surprise - bend_fading * bend
"""
_AIM = """
turned = clamp(turned + turned_gain * turn, -1.0, 1.0)
side = clamp(side + side_pace * (turned - min(max(turned, -least_turned), least_turned)), -1.0, 1.0)
aim = loop_inset * side + bend_inset * clamp(bend_sureness * bend, -1.0, 1.0)
"""
_STEER = """
steer = bend_steering * bend + offset_steering * (aim - offset) - angle_steering * angle
steer = steer - damping * (turn - bend) - kick * surprise
"""
_WHEELS = """
a = clamp(power - steer, -1.0, 1.0)
b = clamp(power + steer, -1.0, 1.0)
turn = blend(turn, 0.5 * (b - a), agility)
speed = blend(speed, 0.5 * (a + b), agility)
"""
"""With `power` above 1 the outer wheel stays at full power, and a small `steer` costs no speed."""
_THROTTLE = """
a = min(power, 1)
b = clamp(0.5 * steer, -1.0, 1.0)
turn = blend(turn, b, agility)
speed = blend(speed, a, agility)
"""
_PREDICT = """
offset = offset + stride * speed * angle + swing * turn
angle = angle + turn_stride * (turn - bend * speed)
"""


class LineFollower(Brain):
    """Follows a line with floor sensors. Its genes are its `gains`, of which none is negative.

    It estimates its sensors' `offset` to the left of the line in meters, its `angle` to the line in
    radians, and the line's `bend` as the share of its hardest turn that would follow it. It also
    adds up its turning, and so finds on which `side` the inside of a loop is: 1 for the left.
    The shortest lap keeps to the inside, of the loop and of each bend, so it aims there.
    """

    title = "a line follower"
    settings = ("inputs",)
    output_span = (-1.0, 1.0)

    kind: Literal["follower"] = "follower"
    line: Literal["black", "white"]
    """The color of the tape."""
    build: Build
    muted: list[Name] = []
    """Inputs that it ignores."""
    gains: Gains

    @classmethod
    def blank(cls, task: Task) -> Self:
        """It has the gains that suit a robot of this build before any training."""
        build = _build_of(task)
        return cls(
            inputs=task.inputs,
            outputs=task.robot.outputs("continuous"),
            line=task.arenas[0].line or "black",
            build=build,
            muted=[name for name in task.inputs if name in task.muted],
            gains=build.guesses()[0],
        )

    @property
    def guesses(self) -> list[Genomes]:
        """Genomes from which a search can begin, each with its own way round a course."""
        return [gains.genome for gains in self.build.guesses()]

    def shape(self, task: Task) -> dict[str, Any]:
        return {"inputs": self.inputs, "muted": self.muted}

    @property
    def inner_signals(self) -> list[str]:
        return [f"hidden_{name}" for name in _ESTIMATES]

    @property
    def input_formulas(self) -> list[str]:
        """Each reading as it would be if the tape were black."""
        return [name if self.line == "black" else f"1 - {name}" for name in self.inputs]

    def write_step(self, step: BrainStep) -> None:
        on_edge, names = self.build.follows_edge, list(Gains.model_fields)
        genes = replace(step.genes("gains", len(names)), layout=f"In order: {', '.join(names)}.")
        equations = Equations(step, dict.fromkeys(_OTHER_MEMORY, 0))
        equations.name_elements(genes, names)
        for name, signal in zip(_ESTIMATES, self.inner_signals, strict=True):
            start = 1 if on_edge and name == "side" else 0
            equations.name_elements(step.vector(name, [signal], start), [name])

        write = equations.write
        write("seen = 0.0\nsurprise = 0.0")
        sense = _SENSE.format(outward=_OUTWARD_ON_EDGE if on_edge else _OUTWARD)
        for index, (name, place) in enumerate(zip(self.inputs, self.build.places, strict=True)):
            if name not in self.muted:
                write(sense, reading=at(step.inputs, index), place=place)
        for lines in (_CORRECT, _AIM, _STEER, _WHEELS if self._has_wheels else _THROTTLE):
            write(lines)
        write(_PREDICT)

    def muting(self, names: Collection[str]) -> Self:
        muted = [name for name in self.inputs if name in names or name in self.muted]
        return self.model_copy(update={"muted": muted})

    def diagram(self) -> Diagram:
        gains, sizes = self.gains, np.array([*_ESTIMATES.values()])
        # A sensor that leaves the tape says that the robot has moved toward that sensor's side.
        sides = 1 if self.build.follows_edge else np.sign(self.build.places)
        is_read = np.array([name not in self.muted for name in self.inputs])
        leaving = sides * is_read * (1 if self.line == "black" else -1)
        corrections = np.array([gains.offset_gain, gains.angle_gain, -gains.bend_gain, 0]) / sizes
        steering = sizes * [
            -gains.offset_steering,
            -gains.angle_steering,
            gains.bend_steering + gains.damping,
            gains.offset_steering * gains.loop_inset,
        ]
        motors = (-1, 1) if self._has_wheels else (0, 1)
        layers = [
            Connections(self.inputs, self.inner_signals, np.outer(corrections, leaving)),
            Connections(self.inner_signals, self.outputs, np.outer(motors, steering)),
        ]
        spans = {name: (-size, size) for name, size in zip(self.inner_signals, sizes, strict=True)}
        caption = (
            "It is a line follower. From the top, its units estimate its offset from the line, its"
            " angle to it, the line's bend, and the side on which the inside of the loop is."
        )
        return network_diagram(
            layers, spans | dict.fromkeys(self.outputs, self.output_span), caption
        )

    @property
    def genome(self) -> Genomes:
        return self.gains.genome

    def with_genome(self, genome: ArrayLike) -> Self:
        named = dict(zip(Gains.model_fields, self._checked(genome).tolist(), strict=True))
        return self.model_copy(update={"gains": Gains.parse(named, "genome")})

    def random_genomes(self, random: np.random.Generator, count: int) -> Genomes:
        """Its first guess, with each gain off by up to a half."""
        factors = 0.5 + random.random((count, len(self.genome)), np.float32)
        return np.minimum(self.guesses[0] * factors, HIGHEST)

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if len(self.build.places) != len(self.inputs):
            raise ValueError(
                f"build.places: expected {len(self.inputs)} numbers, one for each input"
            )
        if len(self.outputs) != 2:
            raise ValueError("outputs: expected the two motors")
        return self


def _build_of(task: Task) -> Build:
    sensors = []
    for name in task.inputs:
        if not isinstance(sensor := task.robot.readings.get(name), FloorSensor):
            raise InputError(
                f"{task.name}: brain.inputs: a line follower reads only floor sensors, and {name}"
                " is not one; leave it out, or use --brain elman"
            )
        sensors.append(sensor)
    course = task.layouts[0].course
    return Build.of(task.robot, sensors, course.width if course else None)
