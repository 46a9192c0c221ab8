"""What all neural networks share: scaled inputs, and a genome that is layers of units."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import model_validator

from goodbot.brains.base import Ability, Bounded, Brain, Genomes
from goodbot.brains.diagram import Connections, Diagram, network_diagram
from goodbot.controller.lowering import scaled
from goodbot.tasks import Task

Weights = list[Bounded]

GeneTable = dict[str, tuple[int, ...]]
"""Stored fields that stand side by side as one table, each with its shape. The genome holds the
table row by row. "weights.hidden" names the entry "hidden" of the field `weights`."""

Mirror = dict[str, tuple[str, int]]
"""The signal that each one becomes when left and right are exchanged, and with which sign."""


class Layer(NamedTuple):
    """Units that read the same signals. A unit's genes are a weight for each, then its bias."""

    name: str
    sources: list[str]
    """The brain's inputs, or units of any layer."""
    units: list[str]


class Network(Brain):
    """A brain of weights. Its genome is its layers, unit after unit, and then any other genes."""

    abilities: ClassVar[tuple[Ability, ...]] = ("evolvable", "real-valued")
    hidden_span: ClassVar[tuple[float, float]] = (0.0, 1.0)
    """The range of a hidden unit's values. At rest it is in the middle."""

    input_offsets: Weights | None = None
    input_scales: Weights | None = None
    """The network reads (signal - offset) × scale. Without: the signal itself."""

    @classmethod
    def zeroed(cls, task: Task, **size: Any) -> Self:
        """A network for a task's robot, with every gene 0. `size` fills the kind's own fields."""
        spans = [task.span(name) or (0.0, 1.0) for name in task.inputs]
        size.setdefault("outputs", task.robot.outputs(task.brain.decoding))
        return cls.of_zeros(
            inputs=task.inputs,
            input_offsets=[low for low, _ in spans],
            input_scales=[
                0.0 if name in task.muted else 1 / (high - low)
                for name, (low, high) in zip(task.inputs, spans, strict=True)
            ],
            **size,
        )

    @classmethod
    def of_zeros(cls, **fields: Any) -> Self:
        """A network with these fields, and with 0 for every gene."""
        shapes = cls.model_construct(**fields)._shapes
        return cls(**fields | _as_fields({key: np.zeros(shape) for key, shape in shapes.items()}))

    @property
    @abstractmethod
    def layers(self) -> list[Layer]:
        """In the genome's order. The last one's units are the outputs."""

    @property
    @abstractmethod
    def gene_tables(self) -> list[GeneTable]:
        """Where its file form keeps the genome: a table for each layer, and then any others."""

    @property
    def _mirrored_outputs(self) -> Mirror:
        """In a mirror two wheels trade places, and steering changes sign."""
        first, second = self.outputs
        if self._has_wheels:
            return {first: (second, 1), second: (first, 1)}
        return {first: (first, 1), second: (second, -1)}

    @property
    def _shapes(self) -> GeneTable:
        return {key: shape for table in self.gene_tables for key, shape in table.items()}

    def _stored(self, key: str) -> Any:
        field, _, entry = key.partition(".")
        return getattr(self, field).get(entry, []) if entry else getattr(self, field)

    @property
    def genome(self) -> Genomes:
        tables = [
            np.hstack([np.reshape(self._stored(key), (table[key][0], -1)) for key in table])
            for table in self.gene_tables
        ]
        return np.concatenate(tables, axis=None, dtype=np.float32)

    def with_genome(self, genome: ArrayLike) -> Self:
        genes, parts = self._checked(genome), {}
        for table in self.gene_tables:
            own, genes = np.split(genes, [sum(map(math.prod, table.values()))])
            for key, shape in table.items():
                part, own = np.hsplit(own.reshape(shape[0], -1), [math.prod(shape[1:])])
                parts[key] = part.reshape(shape)
        return self.model_copy(update=_as_fields(parts))

    @property
    def inner_signals(self) -> list[str]:
        """By default, the units of every layer but the last."""
        return [unit for layer in self.layers[:-1] for unit in layer.units]

    @property
    def scaling(self) -> list[tuple[float, float]]:
        """Each input's offset and scale."""
        count = len(self.inputs)
        offsets, scales = self.input_offsets or [0.0] * count, self.input_scales or [1.0] * count
        return list(zip(offsets, scales, strict=True))

    @property
    def input_formulas(self) -> list[str]:
        return [scaled(name, *each) for name, each in zip(self.inputs, self.scaling, strict=True)]

    @property
    def unit_sizes(self) -> list[int]:
        """How many genes each unit has, in the genome's order."""
        return [len(layer.sources) + 1 for layer in self.layers for _ in layer.units]

    def matrices(self, genomes: NDArray[Any]) -> list[Genomes]:
        """Views of genomes (..., genes), one for each layer: (..., units, sources and the bias)."""
        return cut_into(genomes, [(len(each.units), len(each.sources) + 1) for each in self.layers])

    def mirror(self, inputs: Mirror) -> Mirror | None:
        """The mirror images of all that its layers name, if this kind can be made symmetric.

        Its genome must then be its layers, followed by one more gene for each unit of the first.
        """
        return None

    @property
    def first_guess(self) -> Genomes:
        """The genome around which a search from nothing begins."""
        return np.zeros_like(self.genome)

    @property
    def gene_sizes(self) -> NDArray[np.float64]:
        """How far a search spreads each gene, beside the weights of a logistic unit."""
        return np.ones(len(self.genome))

    def random_genomes(self, random: np.random.Generator, count: int) -> Genomes:
        return random.random((count, len(self.genome)), np.float32) * 2 - 1

    def muting(self, names: Collection[str]) -> Self:
        pairs = zip(self.inputs, self.scaling, strict=True)
        scales = [0.0 if name in names else scale for name, (_, scale) in pairs]
        return self.model_copy(update={"input_scales": scales})

    def shape(self, task: Task) -> dict[str, Any]:
        pairs = zip(self.inputs, self.scaling, strict=True)
        return {
            "inputs": self.inputs,
            "muted": [name for name, (_, scale) in pairs if not scale],
            "decoding": self.decoding(task.robot),
        }

    def connections(self) -> list[Connections]:
        """The weights that its diagram shows: by default, every layer's."""
        return [
            Connections(layer.sources, layer.units, matrix[:, :-1])
            for layer, matrix in zip(self.layers, self.matrices(self.genome), strict=True)
        ]

    def diagram(self) -> Diagram:
        spans = dict.fromkeys(self.inner_signals, self.hidden_span)
        spans |= dict.fromkeys(self.outputs, self.output_span)
        for name, (offset, scale) in zip(self.inputs, self.scaling, strict=True):
            spans[name] = offset, offset + 1 / (scale or 1)
        layers = self.connections()
        hidden = sum(len(layer.units) for layer in layers[:-1])
        caption = f"It is {self.title} with {hidden} hidden units and {len(self.genome):,} genes."
        return network_diagram(layers, spans, caption)

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        scaling = [
            key for key in ("input_offsets", "input_scales") if self._stored(key) is not None
        ]
        for key, shape in (dict.fromkeys(scaling, (len(self.inputs),)) | self._shapes).items():
            if not _has_shape(self._stored(key), shape):
                raise ValueError(f"{key}: expected {' rows of '.join(map(str, shape))} numbers")
        return self


def cut_into(genomes: NDArray[Any], shapes: Iterable[tuple[int, int]]) -> list[Genomes]:
    """Views of the first genes of genomes (..., genes), as matrices of these shapes in turn."""
    views, first = [], 0
    for rows, columns in shapes:
        end = first + rows * columns
        views.append(genomes[..., first:end].reshape(*genomes.shape[:-1], rows, columns))
        first = end
    return views


def _as_fields(parts: dict[str, Any]) -> dict[str, Any]:
    """Arrays under the keys of a `GeneTable`, as the lists that a network's fields hold."""
    fields: dict[str, Any] = {}
    for key, part in parts.items():
        field, _, entry = key.partition(".")
        fields[field] = {**fields.get(field, {}), entry: part.tolist()} if entry else part.tolist()
    return fields


def _has_shape(lists: Any, shape: tuple[int, ...]) -> bool:
    rows = lists if len(shape) > 1 else []
    return len(lists) == shape[0] and all(_has_shape(row, shape[1:]) for row in rows)
