"""A task: a robot, its arenas, what is good, and how a brain for it is built and measured."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr, model_validator

from goodbot import signals
from goodbot.display import Displayable
from goodbot.errors import InputError, unknown
from goodbot.model import Model
from goodbot.tasks.arena import MAX_ARENAS, Arena
from goodbot.tasks.bodies import Object, Other, Script
from goodbot.tasks.brain_plan import BrainPlan
from goodbot.tasks.changes import build
from goodbot.tasks.evaluation import Episode, Evaluation, Match, Published, SelfPlay, split_measure
from goodbot.tasks.formulas import Formula, Name, signals_in
from goodbot.tasks.layout import Layout, lay_out
from goodbot.tasks.robot import Robot
from goodbot.tasks.roster import Roster
from goodbot.tasks.rules import Goal, Rule, State
from goodbot.tasks.sensors import Compass, Sight
from goodbot.tasks.wiring import Wiring


class Task(Model, Displayable):
    """A robot, where it drives, and what it is rewarded for: one TOML file. See `load_task`."""

    format: Literal[1] = 1
    """Marks a task that goodbot stored, which keeps its old meaning. Leave it out of your own."""
    name: str = Field(min_length=1, max_length=100)
    """What to call it. Without: the file's name."""
    description: str = Field("", max_length=2000)
    """A sentence for lists and reports."""
    robot: Robot
    """The robot. `preset = "NAME"` starts from a built-in one, or from a kit's .toml file."""
    wiring: Wiring | None = None
    """How the real robot is connected to its board."""
    arenas: list[Arena] = Field(min_length=1, max_length=MAX_ARENAS)
    """One `[arena]`, or several `[[arenas]]` that the starts take in turn."""
    objects: dict[Name, Object] = Field({}, max_length=16)
    """Things that move, or are placed anew for each episode, by name."""
    others: dict[Name, Other] = Field({}, max_length=8)
    """Other robots, by name."""
    scripts: dict[Name, Script] = Field({}, max_length=16)
    """Formulas that can drive other robots, by name."""
    signals: dict[Name, Formula] = Field({}, max_length=64)
    """Signals of your own, worked out in order after the sensors."""
    state: dict[Name, State] = Field({}, max_length=64)
    """Signals that are kept from step to step. One whose formula is onboard is onboard too."""
    goals: dict[Name, Goal] = Field({}, max_length=16)
    """Goals, by name, in the order that they follow one another."""
    rules: dict[Name, Rule] = Field({}, max_length=64)
    """Rules, by name. A step that no rule applies to gets 0."""
    brain: BrainPlan = BrainPlan()
    """The brain to train."""
    episode: Episode = Episode()
    """The length of a score."""
    evaluation: Evaluation = Evaluation()
    """How to measure the result."""
    match: Match = Match()
    """How a bout is decided."""
    self_play: SelfPlay = SelfPlay()
    """How it is trained against opponents that have no script and no brain."""
    learner: str = "cma"
    """The learner that `train` uses unless told otherwise."""
    learners: dict[str, dict[str, Any]] = {}
    """Settings for each learner, by its name."""
    published: dict[str, Published] = {}
    """A study's figures, by learner."""
    conditions: dict[Name, dict[str, Any]] = {}
    """Named variants. Each holds the keys that it changes."""

    _folder: Path = PrivateAttr(Path())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    @cached_property
    def _content(self) -> tuple[object, ...]:
        """All that it says, in order, since the order of rules matters; and what its maps show."""
        if not self.files:
            return (self.model_dump_json(),)
        return self.model_dump_json(), self.folder, *map(_checksums, self.layouts)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy with other values in some fields, unchecked. See also `changed`."""
        copy = super().model_copy(update=update, deep=deep)
        # What was worked out from the old values no longer holds.
        for name in vars(self).keys() - Task.model_fields.keys():
            if name != "layouts" or copy.arenas != self.arenas:
                del vars(copy)[name]
        return copy

    @property
    def folder(self) -> Path:
        """Where the files that it names are."""
        return self._folder

    @property
    def files(self) -> list[str]:
        """The maps and pictures that its arenas name."""
        arenas = filter(None, [*self.arenas, self.evaluation.arena])
        return [named.file for arena in arenas for named in arena.files.values()]

    @cached_property
    def layouts(self) -> list[Layout]:
        """Each arena's walls and floor, with its files read."""
        return [lay_out(arena, self.folder) for arena in self.arenas]

    @cached_property
    def roster(self) -> Roster:
        """Every body in its arenas."""
        regions = (name for arena in self.arenas for name in arena.regions)
        return Roster(self.robot, self.others, self.objects, regions)

    @cached_property
    def signal_names(self) -> dict[str, bool]:
        """Every signal that formulas can read, and whether it is onboard."""
        found = {name: signal.onboard for name, signal in signals.STANDARD.items()}
        found["touching"] = self.robot.feels_every_touch
        regions = {name for arena in self.arenas for name in arena.regions}
        own = [*self.robot.drive.motors, *self.robot.readings, *self.outputs]
        if self.has_course:
            found |= dict.fromkeys(signals.COURSE, False)
        off_board = {*regions, *self.roster.signals}
        for name in [*own, *sorted(regions), *self.roster.signals, *self.state, *self.signals]:
            if name in found and name in self.roster.signals:
                raise self.roster.clash(self.roster.signals[name])
            if name in found or name in signals.JUDGED:
                raise InputError(f"the name {name!r} is used for two signals; rename one")
            if name in self.signals:
                _require(signals_in(self.signals[name]), found, f"signals.{name}")
            found[name] = name not in off_board
        reads = {name: signals_in(formula) for name, formula in self.own_formulas.items()}
        for name in self.state:
            _require(reads[name], found, f"state.{name}.next")
        # What reads a signal that is not onboard is not onboard either, however far removed.
        while off := [n for n in reads if found[n] and not all(found[each] for each in reads[n])]:
            found |= dict.fromkeys(off, False)
        return found

    @property
    def outputs(self) -> list[str]:
        """The outputs that its brain may have: those of `decoding`, or actions that are read."""
        outputs = self.robot.outputs(self.brain.decoding)
        formulas = [*self.own_formulas.values(), *self.judging_formulas, *(self.brain.inputs or ())]
        read = {name for formula in formulas for name in signals_in(formula)}
        regions = [name for arena in self.arenas for name in arena.regions]
        read -= {*outputs, *self.robot.readings, *regions, *self.own_formulas, *signals.STANDARD}
        return [*outputs, *(action for action in self.robot.action_motors if action in read)]

    @property
    def own_formulas(self) -> dict[str, str]:
        """The formula of each of its signals and of its state."""
        return self.signals | {name: state.next for name, state in self.state.items()}

    @property
    def has_course(self) -> bool:
        """Whether the signals of a course are on offer."""
        regions = [name for arena in self.arenas for name in arena.regions]
        own = [*self.signals, *self.state]
        is_free = signals.COURSE.keys().isdisjoint([*self.robot.readings, *regions, *own])
        return is_free and any(arena.has_course for arena in self.arenas)

    @property
    def inputs(self) -> list[str]:
        """What a new brain reads."""
        names = self.brain.inputs or list(self.robot.sensors)
        if not self.brain.inputs and self.goals_take_turns:
            names.append("goal")
        return [signal for name in names for signal in self.robot.readings_of(name)]

    @property
    def muted(self) -> list[str]:
        """The inputs that always read 0."""
        return [signal for name in self.brain.muted for signal in self.robot.readings_of(name)]

    @property
    def goals_take_turns(self) -> bool:
        """Whether there are several goals that follow one another without end."""
        return len(self.goals) > 1 and all(goal.then == "next" for goal in self.goals.values())

    @property
    def judging_formulas(self) -> list[str]:
        """The formulas of the reflexes, goals and rules."""
        found = [reflex.when for reflex in self.robot.reflexes.values()]
        found += [goal.reached for goal in self.goals.values()]
        return found + [formula for rule in self.rules.values() for formula in rule.formulas]

    @property
    def can_end(self) -> bool:
        """Whether an episode can end before its last step."""
        ends = [goal.then == "end" for goal in self.goals.values()]
        return any(ends) or any(rule.ends for rule in self.rules.values())

    def span(self, signal: str) -> tuple[float, float] | None:
        """The range of a signal that has to be scaled before a brain reads it."""
        if sensor := self.robot.readings.get(signal):
            return sensor.span
        top = {"speed": self.robot.top_speed, "turn": self.robot.top_turn}.get(signal)
        return (-top, top) if top else None

    def reads_one_bit(self, sensor: str) -> bool:
        """Whether a floor or light sensor is wired to a pin that tells only dark from light."""
        wire = self.wiring.sensors.get(sensor) if self.wiring else None
        is_bit = wire is not None and wire.driver.gives == "bit"
        return is_bit and self.robot.readings[sensor].kind in ("floor", "light")

    def require_onboard(self, names: list[str], place: str) -> None:
        """Refuse, by name, a signal that the robot itself cannot know."""
        _require(names, self.signal_names, place)
        for name in names:
            if not self.signal_names[name]:
                raise InputError(
                    f"{place}: only the simulator knows {name!r}; use the robot's own signals: "
                    + ", ".join(name for name, onboard in self.signal_names.items() if onboard)
                )

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        if not self.inputs:
            raise ValueError("robot.sensors: the robot needs a sensor for its brain to read")
        self.require_onboard(self.inputs, "brain.inputs")
        _require(self.muted, self.inputs, "brain.muted")
        _require(list(self.brain.thresholds), self.inputs, "brain.thresholds")
        self._formulas_resolve()
        judged = [*self.signal_names, *signals.JUDGED]
        _require(signals_in(self.match.points), judged, "match.points")
        for name, measure in self.evaluation.measures.items():
            _require(signals_in(split_measure(measure)[1]), judged, f"evaluation.measures.{name}")
        self._goals_are_used()
        self._others_resolve()
        return self

    def _formulas_resolve(self) -> None:
        known = self.signal_names
        for name, sensor in self.robot.sensors.items():
            key = {Compass: "toward", Sight: "of"}.get(type(sensor), "")
            if (bodies := getattr(sensor, key, None)) and bodies not in self.roster.names:
                problem = unknown("name of bodies", bodies, self.roster.names)
                raise InputError(f"robot.sensors.{name}.{key}: {problem}")
            if key == "of" and bodies in self.objects and not self.objects[bodies].body:
                raise InputError(
                    f"robot.sensors.{name}.of: no ray can meet objects.{bodies}, which is a point;"
                    " give it a body, or use a compass"
                )
        for name, reflex in self.robot.reflexes.items():
            self.require_onboard(signals_in(reflex.when), f"robot.reflexes.{name}.when")
        for name, goal in self.goals.items():
            _require(signals_in(goal.reached), known, f"goals.{name}.reached")
        for name, rule in self.rules.items():
            for key, formula in (("when", rule.when), ("reward", rule.reward)):
                if isinstance(formula, str):
                    _require(signals_in(formula), [*known, "reached"], f"rules.{name}.{key}")
        for name, later in pairwise(self.rules):
            if self.rules[name].when is None:
                raise InputError(
                    f"rules.{later} can never apply: the first rule that applies wins, and"
                    f" rules.{name} before it has no 'when'; put that one last"
                )

    def _goals_are_used(self) -> None:
        if len({goal.value for goal in self.goals.values()}) < len(self.goals):
            raise ValueError("goals: two goals have the same value; give each its own")
        for key in ("goal_steps", "drop_trivial"):
            if getattr(self.evaluation, key) and not self.goals:
                raise ValueError(
                    f"evaluation.{key}: this has no effect without [goals]; leave it out"
                )
        for place, run in (
            ("episode", self.episode),
            ("evaluation.punishment", self.evaluation.punishment),
        ):
            if run and run.goal and run.goal not in self.goals:
                raise ValueError(f"{place}.goal: {unknown('goal', run.goal, self.goals)}")

    def _others_resolve(self) -> None:
        for name, script in self.scripts.items():
            drives = [key for key, other in self.others.items() if other.script == name]
            for key in drives or list(self.others)[:1]:
                with _placed(f"scripts.{name}"):
                    known = self.seen_by(key, script).signal_names
                    for formula in script.motors:
                        _require(signals_in(formula), known, "motors")
        for name, other in self.others.items():
            with _placed(f"others.{name}"):
                if other.script and other.script not in self.scripts:
                    raise InputError(f"script: {unknown('script', other.script, self.scripts)}")
                self.seen_by(name)._formulas_resolve()

    def seen_by(self, name: str, script: Script | None = None) -> "Task":
        """The task as one of its `others` has it, or with "robot" a copy of its own robot.

        It keeps the task's signals, state, goals and rules if its robot has the same readings and
        motors. With a `script`, it has the signals and the state of that and nothing else.
        """
        other = self.others.get(name, Other())
        parts: dict[str, Any] = {"episode": Episode(), "evaluation": Evaluation()}
        if other.robot:
            parts |= {"robot": other.robot, "wiring": other.wiring}
        own, its = self.robot, other.robot or self.robot
        is_alike = own.readings.keys() <= its.readings.keys() and own.drive.kind == its.drive.kind
        if script or not is_alike:
            parts |= {"signals": {}, "state": {}, "goals": {}, "rules": {}, "brain": BrainPlan()}
        if script:
            parts |= {"signals": script.signals, "state": script.state}
        elif other.rules is not None:
            parts["rules"] = other.rules
        return self.in_same_world(parts)

    def in_same_world(self, parts: dict[str, Any], layouts: list[Layout] | None = None) -> "Task":
        """A copy with other values in some fields, unchecked, but with these very bodies."""
        view = self.model_copy(update=parts)
        vars(view)["roster"] = self.roster
        if layouts:
            vars(view)["layouts"] = layouts
        return view

    def in_arenas(self, arenas: list[Arena]) -> "Task":
        """A copy with other arenas."""
        return self.changed({"arenas": [arena.model_dump(exclude_unset=True) for arena in arenas]})

    def changed(self, changes: dict[str, Any]) -> "Task":
        """A copy with other values under some keys, such as {"brain.hidden": 8}."""
        task = build(Task, self.model_dump(exclude_unset=True), self.name, changes, self.folder)
        task._folder = self._folder
        if "layouts" in vars(self) and task.arenas == self.arenas:
            # Reading a large map again would take far longer than the rest.
            vars(task)["layouts"] = self.layouts
        return task


def _checksums(part: object) -> object:
    """A digest of each array and picture in a layout."""
    if dataclasses.is_dataclass(part):
        return tuple(_checksums(getattr(part, field.name)) for field in dataclasses.fields(part))
    if isinstance(part, tuple | list):
        return tuple(map(_checksums, part))
    if hasattr(part, "__array_interface__"):
        array = np.asarray(part)
        return array.shape, hashlib.sha256(array.tobytes()).digest()
    return repr(part)


@contextmanager
def _placed(place: str) -> Iterator[None]:
    """Put the key of a table before the message of an error from within it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _require(names: list[str], known: Any, place: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{place}: {unknown('signal', name, known)}")
