"""What stages are written with, so that one reads like the formula for one robot and runs many.

`lanes[ROW]` loads one signal of a group of robots. Arithmetic and comparisons on it are vector
instructions, always in float32 whatever literals they meet; a mask counts as 0 or 1. A group is
WIDTH robots on the CPU and one robot in a CUDA thread, and the stages cannot tell.

The functions here exist only in compiled code. Each decorator gives the result's type and the LLVM.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils

from goodbot.sim.vectors import (
    FLOAT,
    INDEX,
    INTEGER,
    Call,
    Group,
    Vector,
    common,
    define,
    has_feature,
)

WIDTH = 16
"""Robots in a group on the CPU. One row of a group is one cache line."""

SHARED = 4
"""Genomes in a group whose genes are packed. See `sim/packing.py`."""

# What the stages' annotations mean. Numba infers the real types.
Lanes: TypeAlias = Any
Floats: TypeAlias = Any
Integers: TypeAlias = Any
Mask: TypeAlias = Any


def _compiled(typer: Any, emit: Callable[[Call], Any]) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        define(function, typer, emit, [types.VarArg(types.Any)])
        return function

    return decorate


def _convert(instruction: str) -> Callable[[Call], ir.Value]:
    def emit(call: Call) -> ir.Value:
        convert = getattr(call.builder, instruction)
        return call.each(lambda part: convert(part, call.result.part), call.parts(0))

    return emit


def _group(call: Call) -> ir.Value:
    block, builder = call.array(0), call.builder
    size = builder.mul(builder.extract_value(block.shape, 1), INDEX(call.result.width))
    return builder.gep(block.data, [builder.mul(call.scalar(1, types.int64), size)])


@_compiled(lambda block, index: Group(WIDTH if block.ndim == 3 else 1), _group)
def group(block: Any, index: int) -> Lanes:
    """One group of a block: (groups, rows, WIDTH) or, with one robot a group, (groups, rows)."""


def _alone(call: Call) -> ir.Value:
    return call.builder.gep(call.values[0], [call.scalar(1, types.int64)])


@_compiled(lambda lanes, lane: Group(1, lanes.stride), _alone)
def alone(lanes: Lanes, lane: int) -> Lanes:
    """One robot of a group as a group of its own, for work that differs from robot to robot."""


def _band(call: Call) -> ir.Value:
    first = call.builder.mul(call.scalar(1, types.int64), INDEX(call.result.stride))
    return call.builder.gep(call.values[0], [first])


@_compiled(lambda lanes, first: lanes, _band)
def band(lanes: Lanes, first: int) -> Lanes:
    """The same lanes from the row `first` on, such as the rows of another body in their worlds."""


def _element(call: Call) -> ir.Value:
    if call.kinds[0].width == 1:
        return call.parts(0)[0]
    builder = call.builder
    first = builder.bitcast(
        cgutils.alloca_once_value(builder, call.values[0]), INTEGER.as_pointer()
    )
    return builder.load(builder.gep(first, [call.scalar(1, types.int64)]))


@_compiled(lambda values, lane: types.int32, _element)
def element(values: Integers, lane: int) -> Any:
    """One lane's integer as a plain number."""


def _words(call: Call) -> ir.Value:
    first = call.builder.mul(call.scalar(1, types.int64), INDEX(call.kinds[0].stride))
    return call.builder.bitcast(call.builder.gep(call.values[0], [first]), INTEGER.as_pointer())


@_compiled(lambda lanes, first: types.CPointer(types.uint32), _words)
def words(lanes: Lanes, first: int) -> Any:
    """The rows from `first` on as a flat run of unsigned integers, `len(lanes)` to a row."""


def _spread(call: Call) -> ir.Value:
    return call.each(lambda part: part, call.parts(1, call.result))


@_compiled(lambda lanes, number: lanes.row, _spread)
def spread(lanes: Lanes, number: float) -> Floats:
    """The same number in every lane."""


def _where(call: Call) -> ir.Value:
    choices = call.parts(1, call.result), call.parts(2, call.result)
    return call.each(call.builder.select, call.parts(0), *choices)


@_compiled(lambda mask, yes, no: common(yes, no) or mask.of("floats"), _where)
def where(mask: Mask, yes: Floats, no: Floats) -> Floats:
    """Choose lane by lane."""


@_compiled(lambda value, limit: common(value, limit), lambda call: call.compare("<", pick=True))
def minimum(value: Floats, limit: Floats) -> Floats:
    """The smaller; `limit` where `value` is NaN."""


@_compiled(lambda value, limit: common(value, limit), lambda call: call.compare(">", pick=True))
def maximum(value: Floats, limit: Floats) -> Floats:
    """The larger; `limit` where `value` is NaN."""


def _sqrt(call: Call) -> ir.Value:
    return call.each(lambda part: call.intrinsic("sqrt", call.result, part), call.parts(0))


@_compiled(lambda value: value, _sqrt)
def sqrt(value: Floats) -> Floats:
    """The square root."""


def _any_lane(call: Call) -> ir.Value:
    word, merged = (
        ir.IntType(call.kinds[0].part_width),
        functools.reduce(call.builder.or_, call.parts(0)),
    )
    return call.builder.icmp_unsigned("!=", call.builder.bitcast(merged, word), word(0))


@_compiled(lambda mask: types.boolean, _any_lane)
def any_lane(mask: Mask) -> Any:
    """Whether any lane is true: the way to skip work, or to loop until every lane is done."""


def _lane_set(call: Call) -> ir.Value:
    builder, width = call.builder, call.kinds[0].part_width
    parts = [builder.zext(builder.bitcast(p, ir.IntType(width)), INDEX) for p in call.parts(0)]
    shifted = [builder.shl(part, INDEX(index * width)) for index, part in enumerate(parts)]
    return functools.reduce(builder.or_, shifted)


@_compiled(lambda mask: types.int64, _lane_set)
def lane_set(mask: Mask) -> Any:
    """The true lanes as the bits of a plain number. `bits & bits - 1` drops the first."""


def _first_lane(call: Call) -> ir.Value:
    return call.builder.cttz(call.scalar(0, types.int64), cgutils.true_bit)


@_compiled(lambda bits: types.int64, _first_lane)
def first_lane(bits: int) -> Any:
    """The first lane of a `lane_set` that is not empty."""


@_compiled(lambda value: value.of("integers"), _convert("fptosi"))
def truncate(value: Floats) -> Integers:
    """Round toward zero. Mixing integers with floats converts them back."""


@_compiled(lambda value: value.of("integers"), _convert("bitcast"))
def to_bits(value: Floats) -> Integers:
    """Read a row that holds 32-bit integers. Their arithmetic wraps, and >> brings in zeros."""


@_compiled(lambda value: value.of("floats"), _convert("bitcast"))
def from_bits(value: Integers) -> Floats:
    """Keep integers in a row."""


_X86_DOTS = {
    8: ("avx2", "llvm.x86.avx2.pmadd.wd"),
    16: ("avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
}


def _dot_halves(call: Call) -> ir.Value:
    builder, kind = call.builder, call.result
    narrow, wide = (ir.VectorType(each, 2 * kind.part_width) for each in (ir.IntType(16), INTEGER))

    def dot(*parts: ir.Value) -> ir.Value:
        # LLVM would find this instruction by itself, but in a loop it adds several shuffles.
        feature, name = _X86_DOTS.get(kind.part_width, ("", ""))
        if name and has_feature(feature):
            signature = ir.FunctionType(kind.part, [narrow, narrow])
            function = cgutils.get_or_insert_function(builder.module, signature, name)
            return builder.call(function, [builder.bitcast(part, narrow) for part in parts])
        products = builder.mul(*(builder.sext(builder.bitcast(p, narrow), wide) for p in parts))
        if kind.width == 1:
            return builder.add(*(builder.extract_element(products, INTEGER(i)) for i in (0, 1)))
        picks = (ir.Constant(kind.part, list(range(i, wide.count, 2))) for i in (0, 1))
        return builder.add(*(builder.shuffle_vector(products, products, each) for each in picks))

    return call.each(dot, call.parts(0), call.parts(1, kind))


@_compiled(lambda vectors, other: vectors, _dot_halves)
def dot_halves(vectors: Integers, other: Integers) -> Integers:
    """The inner product of vectors that each have two signed 16-bit numbers in a word."""


def _gathered_type(source: Any, indices: Vector) -> Vector:
    floats = isinstance(source, Group) or source.dtype == types.float32
    return indices.of("floats" if floats else "integers")


def _gather(call: Call) -> ir.Value:
    builder, source = call.builder, call.kinds[0]
    indices = [builder.zext(index, INDEX) for index in call.unpack(1)]
    if isinstance(source, Group):
        start, width = call.values[0], INDEX(source.stride)
        indices = [builder.add(builder.mul(row, width), INDEX(i)) for i, row in enumerate(indices)]
    else:
        start = call.array(0).data
    elements = [builder.load(builder.gep(start, [index])) for index in indices]
    if call.result.kind == "integers":
        elements = [builder.zext(element, INTEGER) for element in elements]
    return call.each(lambda part: part, call.pack(elements, call.result))


@_compiled(_gathered_type, _gather)
def gather(source: Any, indices: Integers) -> Floats:
    """Each lane's own element of an array (by flat index) or its own row of `lanes`. Unchecked."""


def _address(call: Call, source: int) -> ir.Value:
    """In an argument that is an array or `words`, at the flat index that is the next argument."""
    is_array = isinstance(call.kinds[source], types.Array)
    start = call.array(source).data if is_array else call.values[source]
    return call.builder.gep(start, [call.scalar(source + 1, types.int64)])


def _take(call: Call) -> ir.Value:
    load = functools.partial(call.builder.load, align=4)
    return call.each(load, call.part_addresses(_address(call, 1), call.result))


@_compiled(lambda lanes, source, index: _gathered_type(source, lanes.row), _take)
def take(lanes: Lanes, source: Any, index: int) -> Floats:
    """Fill the lanes from an array of floats or from `words`, from a flat index on. Unchecked."""


def _transpose(call: Call) -> ir.Value:
    builder, half = call.builder, WIDTH // 2
    first = builder.bitcast(call.values[0], ir.VectorType(FLOAT, WIDTH).as_pointer())
    addresses = [builder.gep(first, [INDEX(row)]) for row in range(WIDTH)]
    rows = [builder.load(address, align=4) for address in addresses]
    riffles = [
        ir.Constant(
            ir.VectorType(INTEGER, WIDTH), [start + i // 2 + i % 2 * WIDTH for i in range(WIDTH)]
        )
        for start in (0, half)
    ]
    # Each riffle moves one bit of a value's row number to its lane number.
    for _ in range(half.bit_length()):
        pairs = zip(rows[:half], rows[half:], strict=True)
        rows = [builder.shuffle_vector(*pair, riffle) for pair in pairs for riffle in riffles]
    for row, address in zip(rows, addresses, strict=True):
        builder.store(row, address, align=4)
    return call.context.get_dummy_value()


@_compiled(lambda lanes: types.none, _transpose)
def transpose(lanes: Lanes) -> None:
    """Swap rows and lanes in the first WIDTH rows of a whole group, on the CPU."""


def _packed(call: Call) -> ir.Value:
    builder, kind = call.builder, call.result
    first = builder.gep(call.values[0], [builder.mul(call.scalar(1, types.int64), INDEX(SHARED))])
    if kind.width == 1:
        return call.each(builder.load, [first])
    few = builder.load(builder.bitcast(first, ir.VectorType(FLOAT, SHARED).as_pointer()), align=4)
    repeats = [lane % SHARED for lane in range(kind.part_width)]
    part = builder.shuffle_vector(few, few, ir.Constant(kind.of("integers").part, repeats))
    return call.each(lambda each: each, [part] * kind.llvm.count)


@_compiled(lambda lanes, place: lanes.row, _packed)
def packed(lanes: Lanes, place: int) -> Floats:
    """Each lane's gene in one place of the packed genomes that the rows of `lanes` begin with."""


def _lowest(call: Call) -> ir.Value:
    builder, width = call.builder, call.kinds[0].part_width

    def smaller(first: ir.Value, second: ir.Value) -> ir.Value:
        return builder.select(builder.fcmp_ordered("<", first, second), first, second)

    part = functools.reduce(smaller, call.parts(0))
    for bit in reversed(range(width.bit_length() - 1)):
        partners = [lane ^ 1 << bit for lane in range(width)]
        swapped = ir.Constant(ir.VectorType(INTEGER, width), partners)
        part = smaller(part, builder.shuffle_vector(part, part, swapped))
    return builder.extract_element(part, INTEGER(0)) if width > 1 else part


@_compiled(lambda values: types.float32, _lowest)
def lowest(values: Floats) -> Any:
    """The smallest of the lanes, as a plain number."""


def _put(call: Call) -> ir.Value:
    return call.store(2, call.kinds[2], _address(call, 0))


@_compiled(lambda array, index, value: types.none, _put)
def put(array: Any, index: int, value: Floats) -> None:
    """Write the lanes to an array or to `words`, from a flat index on. Unchecked."""
