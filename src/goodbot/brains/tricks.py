"""Several brains in one: tricks that are called for by name, and routines that chain them."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, StringConstraints, model_validator

from goodbot.brains.base import AnyBrain, Brain, Genomes
from goodbot.brains.diagram import Diagram
from goodbot.brains.state_diagram import state_diagram
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.statements import Assign, If, Statement, Table, Variable, at, holds, value
from goodbot.errors import InputError, unknown
from goodbot.model import Model
from goodbot.tasks.formulas import (
    Change,
    Expression,
    Formula,
    apply,
    is_true,
    parse,
    parts_of,
    replaced,
    signals_in,
)
from goodbot.tasks.robot import Decoding, Robot

MAX_TRICKS = MAX_ROUTINES = 16
LONGEST_ROUTINE = 12
LONGEST_NAME = 100

_TABLES = {
    "order": "The tricks of every cue, one cue after another.",
    "first": "For each cue, the place of its first trick in that order.",
    "is_last": "For each place in the order of tricks, 1 if its cue ends there.",
    "hold": "For each trick, the seconds for which it must stay achieved.",
}
"""What an exported brain says of each table that chooses the trick."""

Cue = Annotated[str, StringConstraints(max_length=LONGEST_NAME, pattern=r"\S")]
"""The name of a trick or a routine: any text."""


class Trick(Model):
    """A brain, and when it has done its job. To both, `time` is the seconds since it began."""

    brain: AnyBrain
    achieved: Formula | None = None
    """A formula of onboard signals. Without: always."""
    seconds: float = Field(0.0, ge=0, le=1e6)
    """How long that must hold. Time for which it lapses is taken off again, down to 0."""


class Tricks(Brain):
    """A brain that does the trick or the routine of the cue in force. Make one with `of`.

    A trick begins with its memory cleared. A routine moves on when a trick is achieved, and stays
    in its last. The outputs are the two motors, and the genome is each trick's in turn.
    """

    title = "a set of tricks"
    output_span = (-1, 1)

    kind: Literal["tricks"] = "tricks"
    tricks: dict[Cue, Trick] = Field(min_length=1, max_length=MAX_TRICKS)
    routines: dict[Cue, Annotated[list[Cue], Field(min_length=1, max_length=LONGEST_ROUTINE)]] = (
        Field({}, max_length=MAX_ROUTINES)
    )
    cue: Cue
    """The cue that it begins with."""

    @classmethod
    def of(
        cls,
        tricks: Mapping[str, Trick],
        routines: Mapping[str, Sequence[str]] | None = None,
        cue: str | None = None,
    ) -> Self:
        """The brain of these tricks and routines. Without a `cue` it begins with the first."""
        content = {
            "inputs": _signals_of(tricks),
            "outputs": ["first_motor", "second_motor"],
            "tricks": dict(tricks),
            "routines": {name: list(steps) for name, steps in (routines or {}).items()},
            "cue": next(iter(tricks), "") if cue is None else cue,
        }
        return cls.parse(content, "tricks")

    @property
    def cue_names(self) -> list[str]:
        """The names of its tricks and then of its routines. A cue's number is its place here."""
        return [*self.tricks, *self.routines]

    def cued(self, name: str) -> Self:
        if name not in self.cue_names:
            raise InputError(f"cue: {unknown('trick or routine', name, self.cue_names)}")
        return self.model_copy(update={"cue": name})

    @property
    def inner_signals(self) -> list[str]:
        """The cue in force and the trick that is running, by their places in `cue_names`; and 1
        once the cue's last trick has been achieved."""
        return ["cue_number", "trick_number", "routine_done"]

    def decoding(self, robot: Robot) -> Decoding:
        for trick in self.tricks.values():
            trick.brain.decoding(robot)
        return "continuous"

    # The genome

    @property
    def genome(self) -> Genomes:
        return np.concatenate([brain.genome for brain in self._brains])

    def with_genome(self, genome: ArrayLike) -> Self:
        parts = zip(self._brains, self._split(self._checked(genome)), strict=True)
        return self._with_brains([brain.with_genome(genes) for brain, genes in parts])

    def random_genomes(self, random: np.random.Generator, count: int) -> Genomes:
        return np.hstack([brain.random_genomes(random, count) for brain in self._brains])

    def check_genomes(self, genomes: Genomes, first: int = 0) -> None:
        for brain, genes in zip(self._brains, self._split(genomes), strict=True):
            brain.check_genomes(genes, first)

    def muting(self, names: Collection[str]) -> Self:
        return self._with_brains([brain.muting(names) for brain in self._brains])

    @property
    def _brains(self) -> list[Brain]:
        return [trick.brain for trick in self.tricks.values()]

    def _split(self, genomes: Genomes) -> list[Genomes]:
        ends = list(accumulate(len(brain.genome) for brain in self._brains))
        return np.split(genomes, ends[:-1], axis=-1)

    def _with_brains(self, brains: list[Brain]) -> Self:
        pairs = zip(self.tricks.items(), brains, strict=True)
        tricks = {name: trick.model_copy(update={"brain": new}) for (name, trick), new in pairs}
        return self.model_copy(update={"tricks": tricks})

    # The step

    @property
    def input_formulas(self) -> list[str]:
        """The signals as they are, and each `change()` that says when a trick is achieved."""
        trees = [parse(trick.achieved) for trick in self.tricks.values() if trick.achieved]
        changes = [
            part.text for tree in trees for part in parts_of(tree) if isinstance(part, Change)
        ]
        return list(dict.fromkeys([*self.inputs, *changes]))

    def write_step(self, step: BrainStep) -> None:
        given = {name: at(step.inputs, index) for index, name in enumerate(self.input_formulas)}
        time, began = given["time"], step.number("began", start=0.0)
        given["time"] = apply("-", time, began)

        def inside(formula: str) -> Expression:
            return replaced(parse(formula), lambda part: _from_given(part, given))

        trick, fresh = step.index("trick", 0, "trick_number"), step.index("fresh")
        each = [
            step.nested(f"trick_{number}", brain, [*map(inside, brain.input_formulas)])
            for number, brain in enumerate(self._brains)
        ]
        achieved = [
            apply("and", apply("==", trick, number), is_true(inside(own.achieved or "1")))
            for number, own in enumerate(self.tricks.values())
        ]
        step.add(*self._choose_trick(step, trick, fresh, time, apply("or", *achieved)))
        forget = [statement for own in each for statement in own.forget()]
        step.add(If(is_true(fresh), [Assign(began, time), *forget], note="A trick begins"))
        motors = [at(step.outputs, 0), at(step.outputs, 1)]
        for number, (name, own) in enumerate(zip(self.tricks, each, strict=True)):
            body = [*own.statements, *own.show_outputs, *own.decode(motors)]
            step.add(If(apply("==", trick, number), body, note=name))

    def _choose_trick(
        self,
        step: BrainStep,
        trick: Variable,
        fresh: Variable,
        time: Expression,
        achieved: Expression,
    ) -> list[Statement]:
        """Sets `trick`, and `fresh` if it begins now. Every cue's tricks stand in one list."""
        chains = [[name] for name in self.tricks] + list(self.routines.values())
        order = [self.cue_names.index(name) for chain in chains for name in chain]
        firsts = list(accumulate(map(len, chains), initial=0))
        is_last = [place + 1 in firsts for place in range(len(order))]
        # Half a step short, so that rounding cannot add a step.
        holds_for = [own.seconds - step.robot.step_time / 2 for own in self.tricks.values()]

        def table(
            name: str, numbers: Sequence[float], index: Variable, kind: type = np.uint8
        ) -> Expression:
            return at(Table(f"brain.{name}", np.array(numbers, kind), layout=_TABLES[name]), index)

        cue = step.index("cue", self.cue_names.index(self.cue), "cue_number")
        begun, place = step.index("begun_cue", start=-1), step.index("place", start=0)
        done, met = step.index("done", 0, "routine_done"), step.index("achieved")
        since, hold = step.number("since", start=0.0), table("hold", holds_for, trick, np.float32)
        over = holds(
            "met and not fresh and now - since >= hold",
            met=met,
            fresh=fresh,
            now=time,
            since=since,
            hold=hold,
        )
        # A lapse takes back as much time as it lasts. A reflex can make it last many steps.
        before = step.number("time_before", start=0.0)
        lapse = value(
            "min(now + one_step, since + 2 * (now - before))",
            now=time,
            one_step=step.robot.step_time,
            since=since,
            before=before,
        )
        move_on = [
            Assign(done, table("is_last", is_last, place)),
            Assign(fresh, apply("-", 1, done)),
            Assign(place, apply("+", place, fresh)),
        ]
        begin_cue = [
            Assign(begun, cue),
            Assign(place, table("first", firsts[:-1], cue)),
            Assign(done, 0),
        ]
        return [
            Assign(fresh, value("cue != begun", cue=cue, begun=begun)),
            If(is_true(fresh), begin_cue, note="A new cue"),
            Assign(met, apply("number", achieved)),
            If(apply("==", met, 0), [Assign(since, lapse)]),
            Assign(before, time),
            If(over, move_on, note="The trick is achieved"),
            If(is_true(fresh), [Assign(trick, table("order", order, place)), Assign(since, time)]),
        ]

    def diagram(self) -> Diagram:
        """A circle for each trick, and the arrows of the routines. With a routine cued, only it."""
        routines = {self.cue: self.routines[self.cue]} if self.cue in self.routines else None
        names = list(dict.fromkeys(routines[self.cue] if routines else [self.cue, *self.tricks]))
        arrows: dict[tuple[int, int], str] = {}
        for routine, chain in (routines or self.routines).items():
            for start, end in dict.fromkeys(pairwise(map(names.index, chain))):
                arrows[start, end] = ", ".join(filter(None, [arrows.get((start, end)), routine]))
        caption = "Each circle is a trick. It starts in the one with the thick rim."
        if arrows:
            caption += " A routine follows its arrow when a trick is achieved."
        states = [(name, [self.cue_names.index(name)]) for name in names]
        return state_diagram(states, arrows, signal="trick_number", caption=caption)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for name in self.tricks.keys() & self.routines.keys():
            raise ValueError(f"{name!r} is both a trick and a routine; rename one")
        for name, trick in self.tricks.items():
            if trick.brain.cue_names:
                raise ValueError(f"tricks.{name}: a trick cannot be a set of tricks; use a routine")
        for routine, chain in self.routines.items():
            for name in set(chain) - self.tricks.keys():
                raise ValueError(f"routines.{routine}: {unknown('trick', name, self.tricks)}")
        if self.cue not in self.cue_names:
            raise ValueError(f"cue: {unknown('trick or routine', self.cue, self.cue_names)}")
        if self.inputs != _signals_of(self.tricks) or len(self.outputs) != 2:
            raise ValueError(f"expected two outputs, and the inputs {_signals_of(self.tricks)}")
        return self


def _signals_of(tricks: Mapping[str, Trick]) -> list[str]:
    read = ["time"]
    for trick in tricks.values():
        read += [*trick.brain.inputs, *signals_in(trick.achieved or "1")]
    return list(dict.fromkeys(read))


def _from_given(part: Expression, given: Mapping[str, Expression]) -> Expression:
    if isinstance(part, str | Change):
        return given[part if isinstance(part, str) else part.text]
    return float(part) if isinstance(part, int) else part
