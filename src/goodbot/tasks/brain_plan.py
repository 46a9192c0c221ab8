"""A task's `[brain]`. The kinds themselves, and which keys each uses, are in `brains/`."""

from typing import Annotated, Any

from pydantic import Field

from goodbot.model import Model
from goodbot.tasks.formulas import Name
from goodbot.tasks.robot import Decoding
from goodbot.tasks.units import Number

LayerSizes = Annotated[list[Annotated[int, Field(ge=1, le=256)]], Field(max_length=8)]


class BrainPlan(Model):
    """The brain that training starts from."""

    kind: str = "elman"
    """Which kind of network or state machine. Each kind uses only some of the keys below."""
    inputs: Annotated[list[Name], Field(min_length=1, max_length=128)] | None = None
    """The onboard signals it reads; a sensor's name stands for all of its signals. Without: every
    sensor, and the goal if goals take turns."""
    muted: list[Name] = []
    """Inputs that always read 0."""
    hidden: int = Field(5, ge=1, le=256)
    """A network's hidden units."""
    layers: LayerSizes | None = None
    """Hidden layers of a `feedforward` or `wrestler`; [] for none. Without: one of `hidden`."""
    memory: bool = True
    """Whether a network's hidden units see their own last values."""
    decoding: Decoding = "continuous"
    """How a network's outputs set the motors: `continuous`, `switches`, `bits` or `choice`."""
    states: int = Field(8, ge=1, le=256)
    """A state machine's states."""
    thresholds: dict[Name, Number] = {}
    """A state machine reads an input as 1 above this. Without: the middle of its range."""

    @property
    def sizes(self) -> list[int]:
        """The units in each hidden layer of a kind that can have several."""
        return [self.hidden] if self.layers is None else self.layers

    def describing(self, sizes: list[int]) -> dict[str, Any]:
        """The key that it would need for other `sizes`."""
        return (
            {"hidden": sizes[0]} if self.layers is None and len(sizes) == 1 else {"layers": sizes}
        )
