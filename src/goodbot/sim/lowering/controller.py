"""Prints a controller's statements as lines of the table."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from goodbot.controller import layers, operations
from goodbot.controller.brain_step import BrainStep
from goodbot.controller.layers import size_of
from goodbot.controller.statements import Assign, Gathered, If, Statement, Table, Variable
from goodbot.sim.lowering.formulas import ELEMENTWISE, Formulas, Range
from goodbot.sim.program import Program, salt
from goodbot.sim.rows import GENOME, ONE, REACHED, SPEED, STARTED, ZERO
from goodbot.sim.stages import arithmetic, control, episode, motion, network, recall
from goodbot.tasks.formulas import Expression, Operation


class PrintedLayer(NamedTuple):
    """Where a layer's values are, for the stages that train it."""

    sources: list[int]
    units: list[int]
    weights: int


class TablePrinter:
    """Turns a controller's statements into lines of the simulator's table, in a `Program`.

    With `learns`, the values that each layer read are kept, since back-propagation needs them.
    """

    def __init__(self, program: Program, brain: BrainStep, learns: bool = False) -> None:
        self.program, self._learns = program, learns
        self.layers: list[PrintedLayer] = []
        self._formulas, self._paused = Formulas(program, ""), ZERO
        # The brain's signals get their rows first, since formulas and its own inputs may read them.
        for variable in [brain.outputs, *brain.variables]:
            program.rows.update(zip(variable.signals, self._formulas.rows(variable), strict=False))

    def print(self, phase: str, statements: Iterable[Statement]) -> None:
        """Append statements to a phase."""
        self._formulas.phase = phase
        for statement in statements:
            self._print(statement)

    def _add(self, stage: object, *arguments: object) -> None:
        self.program.add(self._formulas.phase, stage, *arguments)

    def _print(self, statement: Statement) -> None:
        program, row = self.program, self._formulas.row
        match statement:
            case Assign(target, value) if self._paused == ZERO:
                self._formulas.assign(row(target), value)
            case Assign(target, value):
                self._formulas.choose(row(target), [Range(self._paused, 0, 0)], value)
            case If(test, body):
                outer = self._paused
                runs = self._formulas.test(test) + ([] if outer == ZERO else [Range(outer, 0, 0)])
                self._paused = self._formulas.choose(program.row(), runs, 0, ONE)
                self.print(self._formulas.phase, body)
                self._paused = outer
            case operations.Think():
                self._think(statement)
            case layers.Gather():
                pass
            case layers.Each(target):
                with self._unless_paused(row(target), _lasting(target)):
                    self._each(statement)
            case layers.Dense(target):
                with self._unless_paused(row(target), _lasting(target)):
                    self._dense(statement)
            case layers.Transition(state, action, inputs, actions, next_state):
                rows, thresholds = zip(*map(self._bit, inputs.values), strict=True)
                tables = [self._formulas.rows(table)[0] for table in (actions, next_state)]
                bits = list(rows), list(thresholds)
                self._add(control.transition, row(state), row(action), *bits, *tables, self._paused)
            case layers.Recall(plan):
                with self._unless_paused(row(plan), _lasting(plan)):
                    self._recall(statement)
            case operations.Decode(motors):
                with self._unless_paused(row(motors[0]), 2):
                    self._decode(statement)
            case operations.TriggerReflex(name, when, motors, mirrored, shortest, longest):
                begins = row(_as_number(when)), self._held(), [motors, mirrored]
                self._add(
                    control.trigger_reflex, *begins, shortest, longest, salt(f"reflex {name}")
                )
            case operations.HoldReflex():
                self._add(control.hold_reflex, program.rows["reflex"], self._held())
            case operations.Ramp(power, asked, most):
                self._add(motion.ramp, row(power), row(asked), most)
            case operations.Mix(powers, mixing):
                program.rows["motor.power_a"], program.rows["motor.power_b"] = map(row, powers)
                self._add(motion.mix, SPEED, *map(row, powers), *mixing)
            case operations.SwitchGoal(following):
                self._add(episode.begin_step, np.reshape(list(following.items()), (-1, 2)))
            case operations.Difference(target, now, previous):
                self._add(arithmetic.change, row(target), row(now), row(previous))
            case operations.CountStep(count):
                error = program.row(f"error of {count.name}")
                self._add(arithmetic.accumulate, row(count), error, ONE, STARTED)
            case _:
                raise AssertionError(f"the simulator has no stage for {statement}")

    def _held(self) -> int:
        """The steps that a reflex has left, and then its two motors."""
        return self.program.row("reflex.held", 3)

    def _think(self, think: operations.Think) -> None:
        if self._learns:
            # Learning comes after the sensors are read again, so it needs the inputs set aside.
            rows = self.program.gathered[think.inputs.name] = []
            for value in think.inputs.values:
                rows.append(self.program.row())
                self._formulas.assign(rows[-1], value)
        self._paused = self._held() if think.paused else ZERO
        self.print(self._formulas.phase, think.step)
        self._paused = ZERO

    @contextmanager
    def _unless_paused(self, first: int, count: int) -> Iterator[None]:
        """Every robot runs every line, so these rows of the paused ones are put back after."""
        paused, self._paused = self._paused, ZERO
        if undoes := paused != ZERO and count:
            aside = self.program.row(count=count)
            self._add(arithmetic.copy_where, aside, first, count, ONE)
        yield
        if undoes:
            self._add(arithmetic.copy_where, first, aside, count, paused)
        self._paused = paused

    def _each(self, each: layers.Each) -> None:
        out, count = self._formulas.row(each.target), size_of(each.target)
        match each.value:
            case int() | float():
                self._add(arithmetic.fill, out, count, each.value)
            case Operation(name, parts) if name in ELEMENTWISE and all(map(_is_run, parts)):
                self._add(ELEMENTWISE[name], out, *map(self._formulas.row, parts), count)
            case _:
                for index in range(count):
                    self._print(each.element(index))

    def _dense(self, layer: layers.Dense) -> None:
        rows, sources = self._formulas.rows, list[int]()
        units, order = rows(layer.target), self.program.gene_order
        width = network.TILE if order is None else network.WIDE_TILE
        for source in layer.sources:
            # One tile can overwrite what it reads, unless the old values are needed afterwards.
            if source == layer.target and (self._learns or len(units) > width):
                before = self.program.row(count=len(units))
                self._add(arithmetic.copy_where, before, units[0], len(units), ONE)
                sources += range(before, before + len(units))
            else:
                sources += rows(source)
        squash = layer.activation == "logistic"
        stage: object = network.shared_units if self.program.borrows_genome else network.units
        weights = GENOME + (layer.weights.first_gene or 0)
        if order is not None:
            stage, weights = network.packed_units, weights - GENOME
        for first in range(0, len(units), width):
            tile, own = units[first : first + width], weights + first * (len(sources) + 1)
            if order is not None:
                genes = np.arange(own, own + len(tile) * (len(sources) + 1))
                order[genes] = np.roll(genes.reshape(len(tile), -1), 1, axis=1).T.ravel()
            self._add(stage, tile[0], len(tile), sources, own, squash)
        if layer.activation and not squash:
            self._add(ELEMENTWISE[layer.activation], units[0], units[0], len(units))
        self.layers.append(PrintedLayer(sources, units, weights))

    def _bit(self, value: Expression) -> tuple[int, float]:
        """The row and the threshold that give a state machine's input."""
        match value:
            case Operation("number", (Operation(">", (reading, float(threshold))),)):
                return self._formulas.row(reading), threshold
        return self._formulas.row(value), 0.5

    def _recall(self, step: layers.Recall) -> None:
        rows, (plans, entry) = self._formulas.rows, step.memory.values.shape
        inputs, memory, size = rows(step.inputs), rows(step.memory)[0], size_of(step.plan)
        self._add(recall.recall, rows(step.plan)[0], size, inputs, memory, plans, step.cues)
        if not (self._learns and step.stores):
            return

        def copy(out: int, source: int, count: int, mask: int) -> None:
            self.program.add("learn", arithmetic.copy_where, out, source, count, mask)

        width, span, newest = len(inputs), entry - size, memory + (plans - 1) * entry
        recent = self.program.row("protoplan.recent", span)
        # Both are queues. Lanes cannot write to rows of their own choice, so the rest move up.
        copy(recent, recent + width, span - width, ONE)
        for index, row in enumerate(inputs):
            copy(recent + span - width + index, row, 1, ONE)
        copy(memory, memory + entry, newest - memory, REACHED)
        copy(newest, rows(step.stores)[0], size, REACHED)
        copy(newest + size, recent, span, REACHED)

    def _decode(self, decode: operations.Decode) -> None:
        row, count = self._formulas.row, size_of(decode.outputs)
        motors, source = row(decode.motors[0]), row(decode.source)
        if decode.decoding in ("continuous", "switches"):
            smooth = decode.decoding == "continuous"
            self._add(
                control.decode_continuous if smooth else control.decode_switches, motors, source
            )
            return
        action, settings = source, list(decode.robot.action_motors.values())
        if decode.decoding == "bits":
            action = self.program.row()
            self._add(control.decode_bits, action, source, count, len(settings))
        elif decode.source.size:
            action = self.program.row()
            self._add(control.decode_choice, action, row(decode.outputs), count)
        self._add(control.take_action, motors, action, settings)


def _lasting(vector: Variable) -> int:
    """How many of its rows are read after this step, or recorded."""
    return size_of(vector) if vector.start is not None or vector.signals else 0


def _is_run(part: Expression) -> bool:
    """Whether it is a vector in rows that follow one another."""
    is_vector = isinstance(part, Variable) and part.size and not isinstance(part, Gathered)
    return isinstance(part, Table) or bool(is_vector)


def _as_number(test: Expression) -> Expression:
    """A value that is not 0 where the test holds."""
    match test:
        case Operation("!=", (value, 0)):
            return value
    return Operation("number", (test,))
