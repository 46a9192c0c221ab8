"""A brain's step as lines of text, for brains that are equations and not layers."""

from collections.abc import Iterable, Mapping

from goodbot.controller.brain_step import BrainStep
from goodbot.controller.statements import Assign, Table, Variable, at, value
from goodbot.tasks.formulas import Expression


class Equations:
    """Adds lines such as "turn = 2 * offset" to a step. `a` and `b` are its two outputs.

    `memory` has the numbers that last from step to step, each with its first value.
    """

    def __init__(self, step: BrainStep, memory: Mapping[str, float]) -> None:
        self._step = step
        self.named: dict[str, Expression] = {"a": at(step.outputs, 0), "b": at(step.outputs, 1)}
        """What each name in a line stands for."""
        self.named |= {name: step.number(name, start) for name, start in memory.items()}

    def name_elements(self, source: Variable | Table, names: Iterable[str]) -> None:
        """Give names to the elements of a vector or of some genes, in their order."""
        self.named |= {name: at(source, index) for index, name in enumerate(names)}

    def write(self, lines: str, **more: Expression) -> None:
        """Add the lines, with `more` names for them alone. A new name is a new number."""
        for name, formula in (line.split(" = ") for line in lines.strip().splitlines()):
            if name not in self.named:
                self.named[name] = self._step.number(name)
            self._step.add(Assign(self.named[name], value(formula, **self.named, **more)))
