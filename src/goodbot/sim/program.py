"""A program under construction: named rows, and lines of stages grouped into phases."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from goodbot.sim import rows
from goodbot.sim.kernel import SKIP
from goodbot.sim.stage import LINE, Origin
from goodbot.sim.stages import arithmetic

STEP = (
    "observe",  # switch a reached goal
    "think",  # scale the inputs, and take the brain's step
    "explore",  # a step learner samples the outputs
    "decode",  # outputs to motors
    "reflex",
    "drive",  # acceleration limit; speed, turn, moving
    "act",  # move among the walls
    "sense",
    "derive",  # the task's own signals
    "judge",
    "learn",
    "tally",
)
"""The phases of one step, in order. A real robot replaces `act` and `sense`."""


def _between(first: str, last: str) -> tuple[str, ...]:
    return STEP[STEP.index(first) : STEP.index(last) + 1]


THINK = _between("think", "decode")
"""The brain's part, which motors that are held by hand or set by an agent take the place of."""
DRIVE = _between("reflex", "drive")
"""From what is asked of the motors to their power. A real robot is then sent that."""
MOVE = _between("act", "sense")
"""The simulator's part, which a real robot does by itself."""
CONCLUDE = _between("derive", "tally")
"""From new readings to the end of the step."""

RESET = ("clear", "place", "forget", "sense", "derive", "ready")
"""The phases that begin an episode. `forget` alone clears what the brain remembers."""


Line = tuple[int | None, Any, list[int]]
"""The arena that a line is for, or None for all; its stage; and its words."""


def salt(purpose: str) -> int:
    """Tells random draws apart by what they are for, so that adding one never changes another."""
    return zlib.crc32(purpose.encode()) >> 1


_shared: WeakValueDictionary[tuple[int, int], NDArray[np.int32]] = WeakValueDictionary()
"""Memories by their sizes and sums. The programs of one room mostly have the same, with its
pictures."""


class Memory:
    """The arrays that a table's lines refer to, one after another.

    They are read when `words` is first asked for, so an array may be filled in after it is stored.
    """

    def __init__(self) -> None:
        self._stored: dict[int, tuple[Any, int, NDArray[Any]]] = {}
        self._size, self._words = 0, np.zeros(0, np.int32)

    def store(self, given: Any, dtype: Any, dimensions: int) -> list[int]:
        """Add an array, once however many lines use it. Returns its offset and its shape."""
        if id(given) not in self._stored:
            array = np.array(given, dtype, ndmin=dimensions, copy=None)
            # Holding on to `given` keeps its id from being used again.
            self._stored[id(given)] = given, self._size, array
            self._size += -(-array.nbytes // 64) * 16
        _, offset, array = self._stored[id(given)]
        return [offset, *array.shape]

    def words(self) -> NDArray[np.int32]:
        """All of them. Other programs may share the array, so nothing writes to it."""
        if len(self._words) != self._size:
            words = np.zeros(self._size, np.int32)
            for _, offset, array in self._stored.values():
                words[offset:].view(array.dtype)[: array.size] = array.ravel()
            alike = _shared.setdefault((len(words), int(words.sum(dtype=np.int32))), words)
            self._words = alike if alike is words or np.array_equal(alike, words) else words
        return self._words


class Program:
    """The rows of a body's band by name, and the lines of the table for each phase.

    That of the scored robot is the whole block's. Any other body has a program of its own, which is
    made `beside` that one and then given bands in it.
    """

    def __init__(self, genome_size: int = 0, beside: "Program | None" = None) -> None:
        self.rows = dict(rows.NAMED)
        self.row_count = self.first_own_row = rows.GENOME + genome_size
        self._counts: dict[str, int] = {}
        self.flags = {rows.MOVING, rows.REACHED, rows.STARTED}
        """Rows that only ever hold 0 or 1."""
        self.gathered: dict[str, list[int]] = {}
        """The rows of each vector whose elements are anywhere in the block."""
        self.episode_rows: list[tuple[int, int]] = []
        """The first and the count of each run of rows that a reset clears."""
        self.lines: dict[str, list[Line]] = defaultdict(list)
        self.bodies: dict[str, tuple[Program, int]] = {}
        """The program and the first row of every other body, by its name."""
        self.gene_order: NDArray[np.intp] | None = None
        """If genomes are packed, which gene is in each place. See `sim/packing.py`."""
        self.beside = beside
        self.borrows_genome = False
        """Whether it has no genome of its own, and reads that of the scored robot."""
        self._memory: Memory = beside._memory if beside else Memory()

    def row(self, name: str | None = None, count: int = 1) -> int:
        """The first of `count` rows: those of a name, made on first use, or new nameless ones."""
        if name in self.rows:
            return self.rows[name]
        first = self.row_count
        self.row_count += count
        if name:
            self.name(name, first, count)
        return first

    def name(self, name: str, first: int, count: int) -> None:
        """Give a name to some rows."""
        self.rows[name], self._counts[name] = first, count

    def find(self, name: str) -> int | None:
        """The row of a name. That of another body's is NAME@BODY."""
        own, _, body = name.rpartition("@")
        if body in self.bodies and own in (its := self.bodies[body])[0].rows:
            return its[1] + its[0].rows[own]
        return self.rows.get(name)

    def constant(self, value: float) -> int:
        """A row that always holds `value`."""
        name = f"constant {float(value)}"
        if name not in self.rows:
            self.add("place", arithmetic.fill, self.row(name), 1, value)
        return self.rows[name]

    def named_spans(self) -> dict[str, slice]:
        """Every row that lasts from one step to the next has a name, so that a checkpoint does not
        depend on how this release lays rows out."""
        spans = {n: slice(row, row + self._counts.get(n, 1)) for n, row in self.rows.items()}
        spans["brain.genome"] = slice(rows.GENOME, self.first_own_row)
        for body, (program, first) in self.bodies.items():
            for name, span in program.named_spans().items():
                spans[f"{name}@{body}"] = slice(first + span.start, first + span.stop)
        return spans

    def named_rows(self, names: list[str]) -> int:
        """The first of new rows that follow one another."""
        first = self.row(count=len(names))
        self.rows.update({name: first + index for index, name in enumerate(names)})
        return first

    def add(
        self, phase: str, stage: Any, *given: Any, arena: int | None = None, **named: Any
    ) -> None:
        """Append a call of `stage` to a phase, in every arena or in one."""
        parameters = {name: kind for name, kind in stage.parameters.items() if kind is not Origin}
        arguments = {**dict(zip(parameters, given, strict=False)), **named}
        assert arguments.keys() == parameters.keys(), f"{stage.__name__}: {list(arguments)}"
        words = [stage.number]
        for name, kind in parameters.items():
            if kind is float:
                finite = min(max(arguments[name], -3e38), 3e38)
                words.append(int(np.float32(finite).view(np.int32)))
            elif kind is int:
                words.append(int(arguments[name]))
            else:
                words += self._memory.store(arguments[name], *kind.__metadata__)
        self.lines[phase].append((arena, stage, words))

    def memory(self) -> NDArray[np.int32]:
        """Every array that the lines refer to."""
        return self._memory.words()

    def table(self, phases: Iterable[str], arena: int = 0) -> NDArray[np.int32]:
        """The lines of some phases in one arena, for the kernel."""
        lines = [
            words + [0] * (LINE - len(words))
            for phase in phases
            for only_in, _, words in self.lines[phase]
            if only_in in (None, arena)
        ]
        return np.array(lines, np.int32).reshape(-1, LINE)


def only_if(row: int, table: NDArray[np.int32]) -> NDArray[np.int32]:
    """The table, skipped when `row` is 0 in every lane of a block."""
    guard = np.array([[SKIP, row, len(table)] + [0] * (LINE - 3)], np.int32)
    return np.concatenate([guard, table])
