"""A table as straight code: its stages pasted one after another, with constants for parameters.

The stages are those that the kernel runs, and they round alike, so the results are the same bits.
"""

import itertools
import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from goodbot.sim.kernel import BANDS, REPEAT, SKIP, is_set
from goodbot.sim.stage import STAGES, call_stage, compiled_call, split_line

_EMBEDDED_WORDS = 256
"""Arrays up to this size become constants, so that loops over them unroll."""
_UNROLLED_BANDS = 4
"""Up to so many bands each get a copy of their lines. More share one, in a loop."""

Lines = list[list[int]]


class Listing(NamedTuple):
    """All that straight code depends on."""

    lines: Lines
    embedded: dict[str, list[int]]
    """The words of each small array that the lines refer to, by its offset in the memory."""
    groups: list[int]
    """The first row of each group to run. Taking turns, they fill each other's waits."""

    @classmethod
    def of(cls, table: NDArray[np.int32], memory: NDArray[np.int32]) -> "Listing":
        """That of a table, for one group."""
        lines = table.tolist()
        embedded = {
            str(offset): memory[offset:][:size].tolist()
            for line in lines
            for offset, size in _arrays(line)
            if 0 < size <= _EMBEDDED_WORDS
        }
        return cls(lines, embedded, [0])

    @property
    def text(self) -> str:
        """What `run_straight` takes. Unlike an object, text can key Numba's cache."""
        return json.dumps(self)

    @property
    def calls(self) -> int:
        """How many copies of stages the code has."""
        calls, copies = 0, 1
        for kind, *words in self.lines:
            if kind == BANDS:
                copies = words[2] if words[2] <= _UNROLLED_BANDS else 1
            elif kind == REPEAT:
                copies = 1
            elif kind != SKIP:
                calls += copies
        return calls * len(self.groups)


def _arrays(line: list[int]) -> Iterator[tuple[int, int]]:
    """The offset and the size in words of each array that a line refers to."""
    number, *words = line
    for kind, own in split_line(STAGES[number], words) if number >= 0 else ():
        if isinstance(kind, np.dtype):
            offset, *shape = own
            yield offset, math.ceil(math.prod(shape) * kind.itemsize / 4)


@intrinsic(prefer_literal=True)
def run_straight(typing: Any, lanes: Any, memory: Any, text: Any) -> Any:
    """Run a `Listing` from `lanes` on. Its `text` must be a constant of the calling function."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        listing = Listing(*json.loads(text.literal_value))
        shared = context.make_array(memory)(context, builder, arguments[1]).data
        writer = _Writer(context, builder, lanes, shared, listing.embedded)
        first = _Band(arguments[0], cgutils.intp_t(0))
        groups = [writer.band(first, cgutils.intp_t(row)).lanes for row in listing.groups]
        writer.write(listing.lines, [first._replace(lanes=group) for group in groups])
        return context.get_dummy_value()

    if isinstance(text, types.StringLiteral):
        return types.none(lanes, memory, text), emit
    return None


class _Band(NamedTuple):
    """The rows of one body in one group, and their `Origin`."""

    lanes: ir.Value
    origin: ir.Value


class _Writer(NamedTuple):
    """Writes the LLVM for lines of a table."""

    context: Any
    builder: Any
    kind: Any
    """Numba's type for a group."""
    memory: ir.Value
    embedded: dict[str, list[int]]

    def write(self, lines: Lines, bands: list[_Band]) -> None:
        remaining = iter(lines)
        for number, *words in remaining:
            if number == SKIP:
                with self.builder.if_then(self._is_set(words[0], bands)):
                    self.write(list(itertools.islice(remaining, words[1])), bands)
            elif number == BANDS:
                repeated = list(itertools.takewhile(lambda line: line[0] != REPEAT, remaining))
                self._write_for_bodies(repeated, bands, *words[:3])
            else:
                given = map(cgutils.int32_t, words)
                call = call_stage(
                    self.context, self.builder, STAGES[number], self.kind, given, self._locate
                )
                for band in bands:
                    call(*band)

    def band(self, group: _Band, row: ir.Value) -> _Band:
        offset = self.builder.mul(row, cgutils.intp_t(self.kind.stride))
        return _Band(self.builder.gep(group.lanes, [offset]), self.builder.neg(row))

    def _write_for_bodies(
        self, lines: Lines, groups: list[_Band], first: int, height: int, count: int
    ) -> None:
        ends = first, first + height * count, height
        if count <= _UNROLLED_BANDS:
            rows = map(cgutils.intp_t, range(*ends))
            self.write(lines, [self.band(group, row) for row in rows for group in groups])
            return
        with cgutils.for_range_slice(self.builder, *map(cgutils.intp_t, ends)) as (row, _):
            self.write(lines, [self.band(group, row) for group in groups])

    def _is_set(self, row: int, bands: list[_Band]) -> ir.Value:
        test = compiled_call(self.context, is_set, [self.kind, types.intp])
        found = cgutils.false_bit
        for band in bands:
            found = self.builder.or_(found, test(self.builder, [band.lanes, cgutils.intp_t(row)]))
        return found

    def _locate(self, offset: ir.Constant) -> ir.Value:
        if words := self.embedded.get(str(offset.constant)):
            content = ir.Constant(ir.ArrayType(cgutils.int32_t, len(words)), words)
            return cgutils.global_constant(self.builder.module, "table", content)
        return self.builder.gep(self.memory, [offset])
