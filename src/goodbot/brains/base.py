"""What every kind of brain has: named inputs and outputs, a flat genome, and a file form."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, cast, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BeforeValidator, Field, SerializeAsAny

from goodbot.brains.diagram import Diagram
from goodbot.controller.brain_step import BrainStep
from goodbot.display import Displayable
from goodbot.errors import InputError, unknown
from goodbot.files import write_json
from goodbot.model import Model
from goodbot.tasks import Task
from goodbot.tasks.formulas import Name
from goodbot.tasks.robot import Decoding, Robot

MAX_GENOME = 100_000

Genomes = NDArray[np.float32]
"""(count, genome size), or one genome."""
Bounded = Annotated[float, Field(gt=-1e15, lt=1e15)]
"""A number in a brain's file."""

Ability = Literal["evolvable", "real-valued", "discrete", "differentiable", "recurrent layer"]
"""What a learner can ask of a brain.

evolvable: any genome of the right size and range is a brain, so a search may change any gene.
real-valued: it is a `Network`, whose genes are weights, grouped in `layers` of units.
discrete: each gene is a whole number below its entry in `gene_choices`.
differentiable: its step is two logistic layers, which the simulator can back-propagate through.
recurrent layer: its `layers` are one of logistic hidden units, which may read their own last
    values, and one of outputs.
"""

KINDS: dict[str, type["Brain"]] = {}
"""Every kind of brain by name. A subclass of `Brain` that gives `kind` a value enters itself."""


class Brain(Model, Displayable):
    """The network or state machine that picks a robot's actions. Its fields are its file form.

    A brain is immutable. Learners work on genomes and make brains with `with_genome`.
    """

    title: ClassVar[str]
    """The kind in words, such as "an Elman network"."""
    abilities: ClassVar[tuple[Ability, ...]] = ()
    can_remember: ClassVar[bool] = True
    """Whether this kind can carry anything from one step to the next."""
    output_span: ClassVar[tuple[float, float]] = (0, 1)
    settings: ClassVar[tuple[str, ...]] = ()
    """The keys of a task's `[brain]` that give it its shape. Without any, only learners make it."""

    format: Literal[1] = 1
    kind: str
    inputs: Annotated[list[Name], Field(min_length=1, max_length=1024)]
    """The signals it reads, in order."""
    outputs: Annotated[list[Name], Field(min_length=1, max_length=32)]
    """Their names also say how they set the motors: see `decoding`."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if isinstance(name := cls.model_fields["kind"].default, str):
            KINDS.setdefault(name, cls)

    @classmethod
    def can(cls, *abilities: Ability) -> bool:
        """Whether this kind has all of these abilities."""
        return set(abilities) <= set(cls.abilities)

    @classmethod
    def blank(cls, task: Task) -> Self:
        """The brain that a task's `[brain]` asks for, with every gene 0."""
        raise InputError(f"{task.name}: brain.kind: only a learner can make {cls.title}")

    def shape(self, task: Task) -> dict[str, Any]:
        """What the task's `[brain]` would have to say to describe this brain, key by key."""
        return {}

    @property
    @abstractmethod
    def inner_signals(self) -> list[str]:
        """What can be recorded of it besides its outputs, such as its hidden units."""

    @property
    @abstractmethod
    def input_formulas(self) -> list[str]:
        """What its step is given: each input, scaled or turned into a bit."""

    @abstractmethod
    def write_step(self, step: BrainStep) -> None:
        """Write down what it does in one step, for the simulator and for every export."""

    @abstractmethod
    def muting(self, names: Collection[str]) -> Self:
        """The same brain, reading 0 from these inputs."""

    @abstractmethod
    def diagram(self) -> Diagram:
        """A picture of it, laid out for reports and pages to draw."""

    @property
    def cue_names(self) -> list[str]:
        """The tricks and routines that it can be asked for, if it holds several."""
        return []

    def cued(self, name: str) -> Self:
        """The same brain, beginning with one of `cue_names`."""
        raise InputError(f"cue: this brain is {self.title}, and knows no tricks by name")

    @property
    def gene_choices(self) -> NDArray[np.int64] | None:
        """How many values each gene of a discrete brain can take. None for any other."""
        return None

    @property
    @abstractmethod
    def genome(self) -> Genomes:
        """Everything that learning changes, as one flat array."""

    @abstractmethod
    def with_genome(self, genome: ArrayLike) -> Self:
        """A brain of the same shape with another genome."""

    @abstractmethod
    def random_genomes(self, random: np.random.Generator, count: int) -> Genomes:
        """Untrained genomes."""

    def as_genomes(self, genomes: ArrayLike, size: int) -> NDArray[np.floating]:
        """Check that `genomes` is (count, size), without copying or reading them."""
        try:
            array = np.asarray(genomes)
        except ValueError:
            raise InputError(f"genomes: every genome must have {size} numbers") from None
        if array.ndim != 2 or array.shape[1] != size or array.dtype.kind not in "fiub":
            raise InputError(
                f"genomes: expected numbers of shape (n, {size}) for this brain,"
                f" got {array.dtype} of shape {array.shape}"
            )
        return array

    def check_genomes(self, genomes: Genomes, first: int = 0) -> None:
        """Refuse values that this brain cannot hold. `first` is the number of the first genome."""
        if np.vdot(genomes, genomes) < 1e29:
            return
        for genome, gene in np.argwhere(~(np.abs(genomes) < 1e15)):
            raise InputError(
                f"genomes[{first + genome}, {gene}] is {genomes[genome, gene]}:"
                " a genome cannot hold NaN, infinity or anything past ±1e15"
            )

    def _checked(self, genome: ArrayLike) -> Genomes:
        genomes = self.as_genomes(cast(ArrayLike, [genome]), len(self.genome)).astype(np.float32)
        self.check_genomes(genomes)
        return genomes[0]

    def decoding(self, robot: Robot) -> Decoding:
        """How the outputs set this robot's motors."""
        for decoding in get_args(Decoding):
            if robot.outputs(decoding) == self.outputs:
                return decoding
        raise InputError(
            f"the brain's outputs ({', '.join(self.outputs)}) do not fit this robot, whose motors"
            f" are {' and '.join(robot.drive.motors)} and whose actions are"
            f" {', '.join(robot.action_motors)}"
        )

    @property
    def _has_wheels(self) -> bool:
        """Whether its outputs are a left and a right motor, and not a throttle and steering."""
        return self.outputs[0].startswith("left")

    def save(self, path: str | Path) -> None:
        """Write it as JSON, for `load_brain`."""
        write_json(Path(path), self.model_dump(exclude_none=True))


def kind_named(name: object, place: str) -> type[Brain]:
    """The class of a kind of brain. An unknown name is an error at `place`."""
    if not isinstance(name, str) or name not in KINDS:
        raise InputError(f"{place}: {unknown('kind of brain', name, KINDS)}")
    return KINDS[name]


def _of_its_kind(content: Any) -> Any:
    if isinstance(content, Mapping):
        return kind_named(content.get("kind"), "kind").model_validate(content)
    return content


AnyBrain = Annotated[SerializeAsAny[Brain], BeforeValidator(_of_its_kind)]
"""A field of a model that holds a brain of any kind."""
