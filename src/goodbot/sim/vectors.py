"""Numba types for a value in every lane of a group, and the operators on them.

Numba's own vectorizer is not enough here: it adds overlap checks to every loop, gives up on a loop
with another inside, and keeps no sums in registers. `lanes.py` has what stages import.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

FLOAT, INTEGER, INDEX = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_ELEMENTS = {"floats": FLOAT, "integers": INTEGER, "mask": ir.IntType(1)}
_SCALARS = {"floats": types.float32, "integers": types.int32, "mask": types.boolean}


@functools.cache
def has_feature(name: str) -> bool:
    """Whether Numba compiles for a processor that has it, such as "avx2"."""
    chosen = config.CPU_FEATURES
    return f"+{name}" in (get_host_cpu_features() if chosen is None else chosen).split(",")


def _register_lanes() -> int:
    return 16 if has_feature("avx512f") else 8


@functools.cache
def _can_fuse() -> bool:
    """Only old x86 processors cannot multiply and add in one instruction."""
    return "-fma" not in get_host_cpu_features().split(",")


class Vector(types.Type):
    """An array of parts, one register each. Given one wide vector, LLVM shuffles masks about."""

    def __init__(self, kind: str, width: int) -> None:
        self.kind, self.width = kind, width
        self.part_width = min(width, _register_lanes())
        super().__init__(f"{kind}{width}")

    @property
    def part(self) -> ir.Type:
        """The LLVM type of one register's worth of lanes."""
        element = _ELEMENTS[self.kind]
        return ir.VectorType(element, self.part_width) if self.width > 1 else element

    @property
    def llvm(self) -> ir.Type:
        """The LLVM type of the whole."""
        return ir.ArrayType(self.part, self.width // self.part_width)

    def of(self, kind: str) -> "Vector":
        """As many lanes of another kind: "floats", "integers" or "mask"."""
        return Vector(kind, self.width)

    def constant(self, number: float) -> ir.Value:
        """One part."""
        return ir.Constant(self.part, [number] * self.part_width if self.width > 1 else number)


class Group(types.Type):
    """The rows of one group of robots, or of one robot in a group that is `stride` wide."""

    def __init__(self, width: int, stride: int | None = None) -> None:
        self.width, self.row, self.llvm = width, Vector("floats", width), FLOAT.as_pointer()
        self.stride = stride or width
        super().__init__(f"group{width}of{self.stride}")


@register_model(Vector)
@register_model(Group)
class Model(models.PrimitiveModel):
    """Tells Numba which LLVM type holds a Vector or a Group."""

    def __init__(self, manager: Any, kind: Vector | Group) -> None:
        super().__init__(manager, kind, kind.llvm)

    def from_argument(self, builder: Any, value: ir.Value) -> ir.Value:
        # Once unrolled by a guess, a loop is never unrolled by its count in straight code.
        if self.fe_type.width > 1:
            keep_loops_rolled(builder)
        return value


def keep_loops_rolled(builder: Any) -> None:
    """The loops here run a handful of times, so unrolling them only adds tests and compile time."""
    builder.function.attributes.add("optsize")


class Call:
    """Writes the LLVM for one call. Arguments are named by their position."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.kinds, self.result = signature.args, signature.return_type
        if any(getattr(kind, "width", 1) > 1 for kind in self.kinds):
            keep_loops_rolled(builder)

    def scalar(self, index: int, kind: Any) -> ir.Value:
        """An argument that is a plain number, converted to `kind`."""
        return self.context.cast(self.builder, self.values[index], self.kinds[index], kind)

    def array(self, index: int) -> Any:
        """An argument that is an array, with its `data` and `shape`."""
        structure = self.context.make_array(self.kinds[index])
        return structure(self.context, self.builder, self.values[index])

    def parts(self, index: int, wanted: Vector | None = None) -> list[ir.Value]:
        """An argument, as `wanted` if given: a number goes to every lane, and a mask is 0 or 1."""
        kind, builder = self.kinds[index], self.builder
        if wanted and not isinstance(kind, Vector):
            return self.pack([self.scalar(index, _SCALARS[wanted.kind])] * wanted.width, wanted)
        parts = [builder.extract_value(self.values[index], i) for i in range(kind.llvm.count)]
        if wanted is None or wanted == kind:
            return parts
        if kind.kind == "mask":
            return [builder.select(part, wanted.constant(1), wanted.constant(0)) for part in parts]
        return [builder.sitofp(part, wanted.part) for part in parts]

    def pack(self, elements: list[ir.Value], kind: Vector) -> list[ir.Value]:
        """The parts of a vector, from a value for each lane."""
        if kind.width == 1:
            return elements
        parts = [ir.Constant(kind.part, ir.Undefined)] * kind.llvm.count
        if elements[0] is elements[1]:
            part = self.builder.insert_element(parts[0], elements[0], INTEGER(0))
            zeros = kind.of("integers").constant(0)
            return [self.builder.shuffle_vector(part, part, zeros)] * len(parts)
        for lane, element in enumerate(elements):
            index, place = divmod(lane, kind.part_width)
            parts[index] = self.builder.insert_element(parts[index], element, INTEGER(place))
        return parts

    def unpack(self, index: int) -> list[ir.Value]:
        """An argument's value in each lane."""
        kind, parts = self.kinds[index], self.parts(index)
        if kind.width == 1:
            return parts
        places = [INTEGER(place) for place in range(kind.part_width)]
        return [self.builder.extract_element(part, place) for part in parts for place in places]

    def each(self, operation: Callable[..., ir.Value], *operands: list[ir.Value]) -> ir.Value:
        """The call's result: an operation on each part of the operands."""
        result = ir.Constant(self.result.llvm, ir.Undefined)
        for index, parts in enumerate(zip(*operands, strict=True)):
            result = self.builder.insert_value(result, operation(*parts), index)
        return result

    def part_addresses(self, first: ir.Value, kind: Vector) -> list[ir.Value]:
        """Where each part is of a vector that lies in memory from `first` on."""
        start = self.builder.bitcast(first, kind.part.as_pointer())
        return [self.builder.gep(start, [INDEX(index)]) for index in range(kind.llvm.count)]

    def store(self, index: int, kind: Vector, first: ir.Value) -> ir.Value:
        """Write an argument to memory, from `first` on."""
        for part, address in zip(
            self.parts(index, kind), self.part_addresses(first, kind), strict=True
        ):
            # Unfenced, `row = where(mask, new, row)` becomes a masked store, 4 times slower on AMD.
            fenced = self.intrinsic("arithmetic.fence", kind, part) if kind.width > 1 else part
            self.builder.store(fenced, address, align=4)
        return self.context.get_dummy_value()

    def intrinsic(self, name: str, kind: Vector, *parts: ir.Value) -> ir.Value:
        """One of LLVM's functions from floats to floats."""
        name = f"llvm.{name}.{f'v{kind.part_width}' * (kind.width > 1)}f32"
        signature = ir.FunctionType(kind.part, [kind.part] * len(parts))
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, parts)

    def compare(self, symbol: str, pick: bool = False) -> ir.Value:
        """The mask of `first symbol second`; with `pick`, first where it holds, else second."""
        kind, builder = common(*self.kinds), self.builder
        assert kind
        test = builder.fcmp_ordered if kind.kind == "floats" else builder.icmp_signed

        def operation(first: ir.Value, second: ir.Value) -> ir.Value:
            holds = test(symbol, first, second)
            return builder.select(holds, first, second) if pick else holds

        return self.each(operation, self.parts(0, kind), self.parts(1, kind))


def define(function: Any, typer: Any, emit: Callable[[Call], Any], *patterns: Any) -> None:
    """Teach Numba a function: `typer` gives its result type or None, and `emit` its code."""
    type_callable(function)(lambda context: typer)
    for pattern in patterns:
        lower_builtin(function, *pattern)(lambda *call: emit(Call(*call)))


def common(*kinds: Any) -> Vector | None:
    """The type that mixed operands are worked in: integers only among integers."""
    vectors = [kind for kind in kinds if isinstance(kind, Vector)]
    if not vectors or not all(isinstance(k, Vector | types.Number | types.Boolean) for k in kinds):
        return None
    whole = all(kind.kind == "integers" for kind in vectors)
    whole = whole and not any(isinstance(kind, types.Float) for kind in kinds)
    return vectors[0].of("integers" if whole else "floats")


_PAIRS = [(Vector, Vector), (Vector, types.Number), (types.Number, Vector)]
_PAIRS += [(Vector, types.Boolean), (types.Boolean, Vector)]


def _fused(call: Call, instruction: str, operands: tuple[list[ir.Value], ...]) -> ir.Value | None:
    """A sum or a difference in one rounding, if either side has just been multiplied.

    Left to choose, LLVM would fuse differently wherever a stage is pasted in, and round otherwise.
    """

    def signed(side: int, parts: list[ir.Value]) -> list[ir.Value]:
        if side == 0 or instruction == "fadd":
            return parts
        return [call.builder.fsub(call.result.constant(-0.0), part) for part in parts]

    for side in (0, 1):
        if factors := getattr(call.values[side], "factors", None):
            fuse = functools.partial(call.intrinsic, "fma", call.result)
            rest = signed(1 - side, operands[1 - side])
            return call.each(fuse, signed(side, factors[0]), factors[1], rest)
    return None


def _arithmetic(functions: list[Any], on_floats: str, on_integers: str) -> None:
    def emit(call: Call) -> ir.Value:
        instruction = on_floats if call.result.kind == "floats" else on_integers
        operands = call.parts(0, call.result), call.parts(1, call.result)
        if instruction in ("fadd", "fsub") and (fused := _fused(call, instruction, operands)):
            return fused
        result = call.each(getattr(call.builder, instruction), *operands)
        if instruction == "fmul" and _can_fuse():
            result.factors = operands
        return result

    for function in functions:
        define(function, lambda first, second: common(first, second), emit, *_PAIRS)


def _bitwise(functions: list[Any], instruction: str) -> None:
    def typer(first: Any, second: Any) -> Vector | None:
        return first if isinstance(first, Vector) and first.kind != "floats" else None

    def emit(call: Call) -> ir.Value:
        operation = getattr(call.builder, instruction)
        return call.each(operation, call.parts(0), call.parts(1, call.result))

    for function in functions:
        define(function, typer, emit, *_PAIRS)


def _comparison(function: Any, symbol: str) -> None:
    def typer(first: Any, second: Any) -> Vector | None:
        kind = common(first, second)
        return kind and kind.of("mask")

    define(function, typer, lambda call: call.compare(symbol), *_PAIRS)


def _unary(function: Any, kind: str, emit: Callable[[Call], Any]) -> None:
    def typer(value: Any) -> Vector | None:
        return value if isinstance(value, Vector) and value.kind == kind else None

    define(function, typer, emit, [Vector])


def _negate(call: Call) -> ir.Value:
    return call.each(lambda part: call.builder.fsub(call.result.constant(0), part), call.parts(0))


def _absolute(call: Call) -> ir.Value:
    """By clearing the sign bit, since CUDA's compiler lacks LLVM's own function."""
    builder, bits = call.builder, call.result.of("integers")

    def clear(part: ir.Value) -> ir.Value:
        unsigned = builder.and_(builder.bitcast(part, bits.part), bits.constant(0x7FFFFFFF))
        return builder.bitcast(unsigned, call.result.part)

    return call.each(clear, call.parts(0))


def _invert(call: Call) -> ir.Value:
    return call.each(lambda part: call.builder.xor(part, call.result.constant(1)), call.parts(0))


def _item_type(lanes: Any, index: Any) -> Any:
    """`lanes[row]` is a vector and `lanes[row, lane]` is one number."""
    if isinstance(lanes, Group):
        return lanes.row if isinstance(index, types.Integer) else types.float32
    return None


def _item_address(call: Call) -> ir.Value:
    builder, index = call.builder, call.kinds[1]
    if isinstance(index, types.Integer):
        row, lane = call.scalar(1, types.int64), INDEX(0)
    else:
        row, lane = (
            call.context.cast(builder, builder.extract_value(call.values[1], i), kind, types.int64)
            for i, kind in enumerate(index)
        )
    offset = builder.add(builder.mul(row, INDEX(call.kinds[0].stride)), lane)
    return builder.gep(call.values[0], [offset])


def _get_item(call: Call) -> ir.Value:
    load, address = functools.partial(call.builder.load, align=4), _item_address(call)
    if isinstance(call.result, Vector):
        return call.each(load, call.part_addresses(address, call.result))
    return load(address)


def _set_item(call: Call) -> ir.Value:
    item, kind = _item_type(*call.kinds[:2]), call.kinds[2]
    if isinstance(item, Vector):
        return call.store(2, item, _item_address(call))
    # Seeds are kept in rows bit for bit.
    value = (
        call.builder.bitcast(call.values[2], FLOAT)
        if kind == types.uint32
        else call.scalar(2, item)
    )
    call.builder.store(value, _item_address(call))
    return call.context.get_dummy_value()


_arithmetic([operator.add, operator.iadd], "fadd", "add")
_arithmetic([operator.sub, operator.isub], "fsub", "sub")
_arithmetic([operator.mul, operator.imul], "fmul", "mul")
_arithmetic([operator.truediv], "fdiv", "sdiv")
_bitwise([operator.and_, operator.iand], "and_")
_bitwise([operator.or_, operator.ior], "or_")
_bitwise([operator.xor, operator.ixor], "xor")
_bitwise([operator.rshift], "lshr")
_comparison(operator.lt, "<")
_comparison(operator.le, "<=")
_comparison(operator.gt, ">")
_comparison(operator.ge, ">=")
_comparison(operator.eq, "==")
_comparison(operator.ne, "!=")
_unary(operator.neg, "floats", _negate)
_unary(operator.invert, "mask", _invert)
_unary(abs, "floats", _absolute)
define(
    len,
    lambda lanes: types.intp if isinstance(lanes, Group) else None,
    lambda call: INDEX(call.kinds[0].width),
    [Group],
)
define(operator.getitem, _item_type, _get_item, [Group, types.Any])
define(
    operator.setitem,
    lambda lanes, index, value: _item_type(lanes, index) and types.none,
    _set_item,
    [Group, types.Any, types.Any],
)
