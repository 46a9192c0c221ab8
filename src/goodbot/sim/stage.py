"""Stages, and the compiled switch that runs one from a line of a table.

A stage is a function of a group of robots and some parameters. A table line holds the stage's
number and the parameters, packed as their annotations say, so a new task compiles nothing.
"""

import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from goodbot.sim.lanes import WIDTH
from goodbot.sim.vectors import Group, keep_loops_rolled

Row: TypeAlias = int
"""The number of a row in a block."""
Origin: TypeAlias = Annotated[int, "origin"]
"""The first row of the world, counted from the band that a stage runs on. It takes no word."""
Rows: TypeAlias = Annotated[Any, np.int32, 1]
Table: TypeAlias = Annotated[Any, np.float32, 2]
IntegerTable: TypeAlias = Annotated[Any, np.int32, 2]
Picture: TypeAlias = Annotated[Any, np.uint8, 2]

LINE = 24
"""32-bit words in a table line."""

OPTIONS = {"error_model": "numpy", "nogil": True}

INTERNAL = {**OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
"""For functions that only compiled code calls. They make no arrays, so they count no references,
which would take a locked instruction at every call."""

STAGES: list[Any] = []

_Function = TypeVar("_Function", bound=Callable[..., Any])


def inline(function: _Function) -> _Function:
    """A part of a stage."""
    return numba.njit(forceinline=True, **INTERNAL)(function)


def stage(function: _Function) -> _Function:
    """A stage: `lanes`, then parameters of type Origin, Row, int, float, or an array type."""
    compiled: Any = inline(function)
    _, *rest = inspect.signature(function).parameters.values()
    compiled.parameters = {parameter.name: parameter.annotation for parameter in rest}
    compiled.number, compiled.needs_world = len(STAGES), False
    STAGES.append(compiled)
    return compiled


def world_stage(function: _Function) -> _Function:
    """A stage for worlds of several bodies. The kernel for a robot that is alone leaves it out."""
    compiled: Any = stage(function)
    compiled.needs_world = True
    return compiled


def split_line(function: Any, words: Iterable[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """The type of each parameter of a stage, and its share of the words after the stage's number.

    An array has the `np.dtype` of its elements for a type, and its offset and shape for words.
    """
    remaining = iter(words)
    for annotation in function.parameters.values():
        if annotation is Origin:
            yield annotation, []
        elif annotation in (int, float):
            yield annotation, [next(remaining)]
        else:
            element, dimensions = annotation.__metadata__
            yield np.dtype(element), list(itertools.islice(remaining, 1 + dimensions))


def call_stage(
    context: Any,
    builder: Any,
    function: Any,
    lanes: Group,
    words: Iterator[Any],
    locate: Callable[..., Any],
) -> Callable[[Any, Any], None]:
    """Unpack a stage's parameters from a line's words, and return what calls it on one group.

    That takes the group and its `Origin`, which is the first parameter of a stage that has one.
    `locate` turns an array's offset into its address.
    """
    kinds, values = [lanes], []
    has_origin = Origin in function.parameters.values()
    for kind, own in split_line(function, words):
        if kind is Origin:
            kinds.append(types.intp)
        elif kind is float:
            kinds.append(types.float32)
            values.append(builder.bitcast(own[0], ir.FloatType()))
        elif kind is int:
            kinds.append(types.intp)
            values.append(builder.sext(own[0], cgutils.intp_t))
        else:
            offset, *sides = own
            kinds.append(types.Array(numba.from_dtype(kind), len(sides), "C"))
            array = context.make_array(kinds[-1])(context, builder)
            data = builder.bitcast(locate(offset), array.data.type)
            shape = [builder.zext(side, cgutils.intp_t) for side in sides]
            size = cgutils.intp_t(kind.itemsize)
            strides = [*(builder.mul(columns, size) for columns in shape[1:]), size]
            populate_array(array, data, shape, strides, size, meminfo=None)
            values.append(array._getvalue())
    call = compiled_call(context, function, kinds)
    return lambda group, origin: call(builder, [group, *([origin] if has_origin else []), *values])


def compiled_call(context: Any, function: Any, kinds: list[Any]) -> Callable[[Any, Any], Any]:
    """What writes a call of a compiled function, given a builder and arguments of these types."""
    callee = context.typing_context.resolve_value_type(function)
    return context.get_function(
        callee, callee.get_call_type(context.typing_context, tuple(kinds), {})
    )


@intrinsic
def run_line(
    typing: Any, block: Any, bands: Any, table: Any, line: Any, memory: Any, world: Any
) -> Any:
    """Run `table[line]` on some bands of a block. Choosing the stage costs once for them all.

    `bands` is the first row, the rows from one band to the next and the row to stop at, counted
    through the whole block; then the first band's `Origin`, and how that changes from band to band.
    `world` is None in the kernel that has no `world_stage`.
    """
    lanes = Group(WIDTH)
    stages = [each for each in STAGES if world != types.none or not each.needs_world]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block, table, memory = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2, 4)
        )
        *rows, first_origin, origin_step = cgutils.unpack_tuple(builder, arguments[1])
        first, stride, last = (builder.mul(each, cgutils.intp_t(lanes.width)) for each in rows)
        words = builder.gep(table.data, [builder.mul(arguments[3], cgutils.intp_t(LINE))])

        def word(index: int) -> Any:
            return builder.load(builder.gep(words, [cgutils.intp_t(index)]))

        def locate(offset: Any) -> Any:
            return builder.gep(memory.data, [offset])

        keep_loops_rolled(builder)
        end = builder.gep(block.data, [last])
        group = cgutils.alloca_once_value(builder, builder.gep(block.data, [first]))
        origin = cgutils.alloca_once_value(builder, first_origin)
        done = builder.append_basic_block("done")
        switch = builder.switch(word(0), done)
        for function in stages:
            case = builder.append_basic_block(function.__name__)
            switch.add_case(cgutils.int32_t(function.number), case)
            builder.position_at_end(case)
            call = call_stage(context, builder, function, lanes, map(word, range(1, LINE)), locate)
            loop = builder.append_basic_block("group")
            builder.branch(loop)
            builder.position_at_end(loop)
            call(builder.load(group), builder.load(origin))
            builder.store(builder.add(builder.load(origin), origin_step), origin)
            following = builder.gep(builder.load(group), [stride])
            builder.store(following, group)
            builder.cbranch(builder.icmp_unsigned("<", following, end), loop, done)
        builder.position_at_end(done)
        return context.get_dummy_value()

    return types.none(block, types.UniTuple(types.intp, 5), table, types.intp, memory, world), emit


@intrinsic
def run_code(typing: Any, low: Any, high: Any, lanes: Any, memory: Any) -> Any:
    """Call the C function of (lanes, memory) whose address has these two halves."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        low, high = (builder.zext(half, cgutils.intp_t) for half in arguments[:2])
        address = builder.or_(builder.shl(high, cgutils.intp_t(32)), low)
        given = [arguments[2], context.make_array(memory)(context, builder, arguments[3]).data]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in given])
        builder.call(builder.inttoptr(address, kind.as_pointer()), given)
        return context.get_dummy_value()

    return types.none(types.int32, types.int32, lanes, memory), emit
