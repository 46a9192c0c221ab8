"""A lesson's `run.json`, and the checks of what a user asks of a new lesson."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from goodbot.brains import KINDS, Brain, blank_brain, kinds_with
from goodbot.brains.fitting import brain_for, check_settings, check_shape
from goodbot.errors import InputError, warn
from goodbot.learners.live import LiveLearner
from goodbot.learners.live_route import Route
from goodbot.learners.registry import live_learners
from goodbot.lessons.events import is_one_line
from goodbot.lessons.tricks import parts_of
from goodbot.model import Model
from goodbot.plugins import name_of, short_name
from goodbot.runs.header import RunHeader
from goodbot.runs.settings import check_tables, check_used, sort_settings, split_settings
from goodbot.tasks import Task

_TRAINER = "trainer."


class LessonHeader(RunHeader):
    """How a lesson was set up. `task.toml` has its task, and the log what happened."""

    kind: Literal["lesson"] = "lesson"
    real_robot: bool = False
    serial: str | None = None
    """The port of the real robot."""
    hide_pose: bool = False
    """Whether the learner was kept from the simulator's signals, as on a real robot."""
    trainer: str | None = None
    """The name of its simulated trainer."""
    own_trainer: bool = False
    """Whether its simulated trainer was an object from Python, which has no name."""
    trainer_settings: dict[str, Any] = Field(default_factory=dict)
    minutes: float | None = Field(None, gt=0)
    """How long the simulated trainer is to teach."""

    @property
    def simulated_trainer(self) -> bool:
        """Whether a program pressed the buttons in a person's place."""
        return bool(self.trainer) or self.own_trainer


def plan_lesson(
    task: Task | str | Path,
    condition: str | None,
    learner: str | type[LiveLearner],
    kind: type[LiveLearner],
    settings: Mapping[str, Any],
    start: Brain | str | Path | None,
    trainer: object,
    **fields: Any,
) -> tuple[Task, LessonHeader]:
    """The task with its changes, and the header, of a new lesson. `fields` are the header's."""
    name, others = name_of(learner), _without_trainer(settings)
    of_trainer = {
        key.removeprefix(_TRAINER): settings[key] for key in settings if key not in others
    }
    if of_trainer and not isinstance(trainer, str):
        raise InputError(f"{_TRAINER}{next(iter(of_trainer))}: this needs a simulated --trainer")
    task, own, of_task = split_settings(task, name, kind.Settings, others, condition)
    check_tables(task, name, of_task)

    first = None if start is None else brain_for(task, start)
    for cue in first.cue_names if first else []:
        if not is_one_line(cue):
            raise InputError(f"rename {cue!r}: a name is one line, with no space at either end")
    earlier = [part.brain for part in parts_of(first).values()] if first else []
    task = _with_teachable_brain(task, name, kind, earlier, asked="brain.kind" in of_task)
    if changed := [key for key in of_task if key.startswith("brain.")]:
        check_settings(task, changed)
        for brain in earlier:
            check_shape(task, brain, changed)
    fields |= {"trainer": trainer} if isinstance(trainer, str) else {"own_trainer": bool(trainer)}
    header = LessonHeader.describe(
        learner,
        own,
        first,
        start,
        settings,
        condition=condition,
        trainer_settings=of_trainer,
        **fields,
    )
    return task, header


def _without_trainer(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if not key.startswith(_TRAINER)}


def _with_teachable_brain(
    task: Task, name: str, kind: type[LiveLearner], earlier: list[Brain], asked: bool
) -> Task:
    """The task with the kind of brain that was asked for, or else one that the learner teaches."""
    able = [each for each in kinds_with() if kind.can_teach(KINDS[each])]
    wanted = [type(blank_brain(task))] if asked else []
    wanted += [type(brain) for brain in earlier if not Route.made(brain)]
    for each in wanted:
        if not kind.can_teach(each):
            others = [other for other, its in live_learners().items() if its.can_teach(each)]
            advice = (
                f"use --learner {' or '.join(others)}"
                if others
                else "no lesson can, so leave out --from and --brain"
            )
            raise InputError(
                f"{name} teaches {', '.join(able)} brains, not {_name(each)} ones; {advice}"
            )
    choices = [*map(_name, wanted), blank_brain(task).kind, *able]
    chosen = next(each for each in choices if each in able)
    return task if chosen == task.brain.kind else task.changed({"brain.kind": chosen})


def _name(kind: type[Brain]) -> str:
    return kind.model_fields["kind"].default


def refuse_unused(header: LessonHeader, learner: LiveLearner) -> None:
    """Refuse a setting that was asked for, and that the learner has not taken up."""
    name, task = short_name(header.learner), learner.task
    of_task, own = sort_settings(name, learner.Settings, _without_trainer(header.changes))
    check_used(name, own, learner.unused_settings())
    asked = {key.split(".")[1]: key for key in of_task if key.startswith("brain.")}
    given = [*asked, *(task.brain.model_fields_set & {"hidden"})]
    if given and not header.start:
        built, planned = learner.best().shape(task), blank_brain(task).shape(task)
        for setting in given:
            if built.get(setting) != planned.get(setting):
                shape = f"a brain of its own shape, here with {setting} = {built.get(setting)}"
                if setting in asked:
                    raise InputError(
                        f"{asked[setting]}: {name} builds {shape}; leave this out, or choose"
                        " another --learner"
                    )
                warn(f"{task.name}: brain.{setting} is for other learners; {name} builds {shape}")


def settings_of(header: LessonHeader, kind: type[LiveLearner]) -> Model:
    """The learner's settings, without any that it has lost since the lesson was stored."""
    known = {
        key: header.settings[key] for key in header.settings if key in kind.Settings.model_fields
    }
    return kind.Settings.parse(known, f"settings of {header.learner}")
