"""What shares the arena with a task's robot: objects, other robots, and scripts that drive them."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from goodbot.model import Model
from goodbot.tasks.arena import Color, Lamp, Start
from goodbot.tasks.formulas import Formula, Name
from goodbot.tasks.robot import Body, Count, Robot
from goodbot.tasks.rules import Rule, State
from goodbot.tasks.units import Mass, MetersPerSecond, Number, Point, Share
from goodbot.tasks.wiring import Wiring

Waypoints = Annotated[list[Point], Field(min_length=2, max_length=1000)]


class Object(Model):
    """A thing that is placed anew for each episode: a ball, a can, an obstacle, a lamp, a hand."""

    body: Body | None = None
    """Its outline. Without: a point that nothing meets, such as a lamp or a target."""
    count: Count = 1
    """How many there are."""
    start: Start = Start()
    """Where it is placed. Without: anywhere that it fits, or the first point of its `path`."""
    mass: Mass | None = None
    """Kilograms. Without: 1 g for each square centimeter that it covers."""
    friction: Annotated[Number, Field(ge=0, le=10)] = 0.4
    """Its coefficient of friction on the floor. A rolling ball has about 0.02."""
    bounce: Share = 0.0
    """The share of its speed that it keeps when it meets a wall or another body head on."""
    fixed: bool = False
    """It stays where it is placed."""
    path: Waypoints | Literal["random", "mouse"] | None = None
    """It goes round these points, or to one `random` place after another, and cannot be pushed.
    With `mouse` it follows the pointer on a page, and moves at random without one."""
    speed: MetersPerSecond = 0.1
    """Meters a second along its `path`. After a pointer it goes up to 6 times as fast."""
    color: Color = "orange"
    """What cameras see, and pictures show."""
    lamp: Lamp | None = None
    """A lamp at its center."""

    @property
    def can_be_pushed(self) -> bool:
        """Whether anything that meets it can move it."""
        return bool(self.body) and not (self.fixed or self.path)

    @property
    def top_speed(self) -> float:
        """The most meters a second at which it follows its `path`."""
        return self.speed * (6 if self.path == "mouse" else 1)

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        if self.fixed and self.path:
            raise ValueError("give fixed = true or a path, not both")
        if self.path and self.body and not self.body.radius:
            raise ValueError("body: a thing that follows a path is a disc; give a radius")
        idle = set[str]() if self.path else {"speed"}
        if not self.can_be_pushed:
            idle |= {"mass", "friction"}
        for key in sorted(idle):
            if getattr(self, key) != Object.model_fields[key].default:
                why = "without a path" if key == "speed" else "on a thing that cannot be pushed"
                raise ValueError(f"{key}: this has no effect {why}; leave it out")
        return self


class Script(Model):
    """Formulas that drive another robot. They can read any signal, onboard or not."""

    motors: tuple[Formula, Formula]
    """What each of its two motors is told, from -1 to 1."""
    signals: dict[Name, Formula] = Field({}, max_length=64)
    """Signals of its own, in place of the task's."""
    state: dict[Name, State] = Field({}, max_length=64)
    """State of its own, in place of the task's."""

    @field_validator("motors", mode="before")
    @classmethod
    def _numbers_are_formulas(cls, motors: Any) -> Any:
        if not isinstance(motors, list | tuple):
            return motors
        return [str(motor) if type(motor) in (int, float) else motor for motor in motors]


class Other(Model):
    """Other robots of one kind. Without a `script` or a `brain`, opponents are trained against by
    self-play, and teammates share the brain of the task's robot."""

    robot: Robot | None = None
    """A whole robot, a `preset`, or changes to the task's robot. Without: one like that. It decides
    as often as the task's robot does, whatever its own `step_time`."""
    wiring: Wiring | None = None
    """That of its own `robot`, which matters only for sensors that read one bit."""
    count: Count = 1
    """How many there are."""
    teammate: bool = False
    """It is on the side of the task's robot. Without: it is an opponent."""
    script: Name | None = None
    """The entry of `[scripts]` that drives it."""
    brain: dict[str, Any] | None = None
    """The path of a saved brain, or of its run, that drives it. A stored task holds a copy."""
    start: Start | None = None
    """Where it begins. Without: as the task's robot does."""
    turned: bool = False
    """It plays from the other end: for it the start, the target and the regions are turned half
    way round the arena's center."""
    color: Color | None = None
    """What cameras see, and pictures show. Without: red, or the team's color for a teammate."""
    rules: dict[Name, Rule] | None = Field(None, max_length=64)
    """Its rewards as an agent in PettingZoo. Without: the task's rules, from where it stands, if
    it has the sensors and the kind of drive of the task's robot."""

    @property
    def self_plays(self) -> bool:
        """Whether it is an opponent that is driven by the brain in training, or an earlier one."""
        return not (self.teammate or self.script or self.brain)

    @model_validator(mode="after")
    def _one_driver(self) -> Self:
        if self.script and self.brain:
            raise ValueError("give a script or a brain, not both")
        if self.robot and self.robot.count != 1:
            raise ValueError("robot.count: put the count beside the robot, not in it")
        return self
