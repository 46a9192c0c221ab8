"""Expressions to stages.

Sums stay symbolic and comparisons become ranges for as long as they can, so that a rule such as
"goal == 1 and light > 1.7" is one line of the table.
"""

from typing import NamedTuple

import numpy as np

from goodbot.controller.layers import size_of
from goodbot.controller.statements import Gathered, Table, Variable
from goodbot.sim.program import Program
from goodbot.sim.rows import GENOME, ONE, ZERO
from goodbot.sim.stages import arithmetic, bodies, functions, network
from goodbot.tasks.formulas import Expression, Operation

Sum = dict[int, float]
"""A weight for each row. The constant is the weight of ONE."""

ELEMENTWISE = {
    "logistic": network.activate,
    "tanh": network.activate_tanh,
    "*": network.gate,
    "blend": network.blend,
}
"""The operations that have a stage for whole vectors."""

_ANY = 3e38
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Range(NamedTuple):
    """The test that a row is from `low` to `high`, both included."""

    row: int
    low: float
    high: float


Test = list[Range]
"""True where every row is in its range."""


class Formulas:
    """Appends to one phase of a program the stages that work expressions out.

    Only the last line for an expression writes its target, so the expression may read it.
    """

    def __init__(self, program: Program, phase: str) -> None:
        self.program, self.phase = program, phase

    def row(self, value: Expression) -> int:
        """A row that holds the value. That of a signal, a variable or an element is its own."""
        return self._row(self._sum(value))

    def rows(self, vector: Variable | Table) -> list[int]:
        """The row of each element. Unless it is `Gathered`, they follow one another."""
        program = self.program
        if isinstance(vector, Table):
            assert vector.first_gene is not None
            first, count = GENOME + vector.first_gene, vector.values.size
            if program.gene_order is not None or program.borrows_genome:
                # A variable may have the table's name.
                name = f"copy of {vector.name}"
                is_new, first = name not in program.rows, program.row(name, count)
                if is_new and program.borrows_genome:
                    # A lesson changes the scored robot's brain in mid-episode, and has it forget.
                    program.add("forget", bodies.borrow, first, count, vector.first_gene)
                elif is_new:
                    program.add("place", network.unpack, first, count, vector.first_gene)
            return list(range(first, first + count))
        if isinstance(vector, Gathered):
            if vector.name not in program.gathered:
                program.gathered[vector.name] = [self.row(each) for each in vector.values]
            return program.gathered[vector.name]
        first = program.row(vector.name, size_of(vector))
        return list(range(first, first + size_of(vector)))

    def assign(self, out: int, value: Expression) -> None:
        """Set a row."""
        if isinstance(value, int | float):
            self._add(arithmetic.fill, out, 1, value)
        elif (row := self._row(self._sum(value, out), out)) != out:
            self._add(arithmetic.copy_where, out, row, 1, ONE)

    def choose(self, out: int, test: Test, value: Expression, otherwise: int | None = None) -> int:
        """Set `out` to a value where the test holds, and elsewhere to `otherwise`. Returns it."""
        otherwise, constant = (
            out if otherwise is None else otherwise,
            isinstance(value, int | float),
        )
        while len(test) > (2 if constant else 1):
            test = [Range(self.truth(test[:2]), 1, 1), *test[2:]]
        if not test:
            self.assign(out, value)
        elif isinstance(value, int | float):
            stage = arithmetic.choose if len(test) == 1 else arithmetic.choose_on_both
            self._add(stage, out, value, otherwise, *(part for each in test for part in each))
        else:
            self._add(arithmetic.select, out, self.row(value), otherwise, *test[0])
        return out

    def truth(self, test: Test, out: int | None = None) -> int:
        """A row that is 1 where the test holds, and 0 elsewhere."""
        return self.choose(out or self.program.row(), test, 1, ZERO)

    def test(self, test: Expression) -> Test:
        """The ranges that a test comes to."""
        assert isinstance(test, Operation)
        match test:
            case Operation("and", parts):
                return [each for part in parts for each in self.test(part)]
            case Operation("or", parts):
                return [Range(self._any(parts), 1, 1)]
            case Operation("not", (part,)):
                return [Range(self.truth(self.test(part)), 0, 0)]
        return [self._range(self._sum(test.operands[0]), test.name, self._sum(test.operands[1]))]

    def _add(self, stage: object, *arguments: object) -> None:
        self.program.add(self.phase, stage, *arguments)

    def _new(self, out: int | None, stage: object, *arguments: object) -> int:
        out = out or self.program.row()
        self._add(stage, out, *arguments)
        return out

    def _row(self, total: Sum, out: int | None = None) -> int:
        constant = total.get(ONE, 0)
        terms = [term for term in total.items() if term[0] != ONE]
        if not constant and [weight for _, weight in terms] in ([], [1]):
            return terms[0][0] if terms else ZERO
        first, second, *rest = terms + [(ZERO, 0)] * (2 - len(terms))
        row = self._new(None if rest else out, arithmetic.add, constant, *first, *second)
        for index, term in enumerate(rest, 1):
            target = out if out and index == len(rest) else row
            row = self._new(target, arithmetic.add, 0, row, 1, *term)
        return row

    def _sum(self, value: Expression, out: int | None = None) -> Sum:
        """`out` is where to put the value if it needs a row."""
        match value:
            case str(name):
                return {self.program.rows[name]: 1}
            case int() | float():
                return {ONE: float(value)}
            case Variable() | Table():
                return {self.rows(value)[0]: 1}
            case Operation("at", (Variable() | Table() as vector, int(index))):
                return {self.rows(vector)[index]: 1}
            case Operation("at", (Table(first_gene=None) as table, place)):
                return {self._new(out, arithmetic.look_up, self.row(place), table.values): 1}
            case Operation("clamp", (operand, float(low), float(high))):
                return {self._new(out, functions.limit, self.row(operand), low, high): 1}
            case Operation("negative", (operand,)):
                return _scaled(self._sum(operand), -1)
            case Operation("+" | "-" | "*" | "divide" as sign, (left, right)):
                return self._combine(self._sum(left), sign, self._sum(right), out)
            case Operation("number", (Operation("or", parts),)):
                return {self._any(parts, out): 1}
            case Operation("number", (test,)):
                return {self.truth(self.test(test), out): 1}
            case Operation("if", (test, then, otherwise)):
                chosen = out or self.program.row()
                return {self.choose(chosen, self.test(test), then, self.row(otherwise)): 1}
        assert isinstance(value, Operation)
        return {self._call(out, value.name, *map(self.row, value.operands)): 1}

    def _combine(self, left: Sum, sign: str, right: Sum, out: int | None = None) -> Sum:
        if sign in "+-":
            right = _scaled(right, -1 if sign == "-" else 1)
            return {row: left.get(row, 0) + right.get(row, 0) for row in left | right}
        if sign == "divide":
            if right.keys() == {ONE}:
                return _scaled(left, 1 / right[ONE] if right[ONE] else 0)
            return {self._new(out, arithmetic.divide, self._row(left), self._row(right)): 1}
        for factor, other in ((left, right), (right, left)):
            if factor.keys() == {ONE}:
                return _scaled(other, factor[ONE])
        return {self._new(out, arithmetic.multiply_add, self._row(left), self._row(right), ZERO): 1}

    def _call(self, out: int | None, function: str, *rows: int) -> int:
        calls = {
            "abs": (arithmetic.larger, *rows, *rows, -1),
            "max": (arithmetic.larger, *rows, 1),
            "min": (arithmetic.smaller, *rows),
            "sqrt": (arithmetic.root, *rows),
            "sin": (functions.sine, *rows, 0),
            "cos": (functions.sine, *rows, 90),
            "exp": (functions.exponential, *rows),
            "power": (functions.power, *rows),
        }
        return self._new(out, *(calls.get(function) or (ELEMENTWISE[function], *rows, 1)))

    def _any(self, tests: tuple[Expression, ...], out: int | None = None) -> int:
        found, scratch = ZERO, self.program.row() if tests[1:] or not out else out
        for index, test in enumerate(tests, 1):
            target = out if out and index == len(tests) else scratch
            found = self.choose(target, self.test(test), 1, found)
        return found

    def _range(self, left: Sum, sign: str, right: Sum) -> Range:
        if left.keys() == {ONE}:
            left, sign, right = right, _MIRRORED.get(sign, sign), left
        if right.keys() != {ONE}:
            left, right = self._combine(left, "-", right), {ONE: 0}
        row, edge = self._row(left), np.float32(np.clip(right[ONE], -_ANY, _ANY))
        below, above = (float(np.nextafter(edge, np.float32(way))) for way in (-np.inf, np.inf))
        at = float(edge)
        match sign:
            case "<" | "<=":
                return Range(row, -_ANY, below if sign == "<" else at)
            case ">" | ">=":
                return Range(row, above if sign == ">" else at, _ANY)
            case "==":
                return Range(row, at, at)
        if at == 0 and row in self.program.flags:
            return Range(row, 1, 1)
        return Range(self.truth([Range(row, at, at)]), 0, 0)


def _scaled(total: Sum, factor: float) -> Sum:
    return {row: weight * factor for row, weight in total.items()}
