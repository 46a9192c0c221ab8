"""Write task-reference.md from the models, so that it cannot disagree with them.

uv run docs/make_reference.py
"""

import inspect
import re
import typing
from pathlib import Path

import tomlkit
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from goodbot import signals
from goodbot.learners.registry import find_learner, training_learners
from goodbot.tasks import Task, built_in, robot
from goodbot.tasks.loading import PRESETS
from goodbot.tasks.roster import SIDES
from goodbot.tasks.units import LARGEST, Number

PAGE = Path(__file__).with_name("task-reference.md")

INTRODUCTION = f"""\
<!-- Written by make_reference.py. To change it, edit the docstrings of the models and run that. -->

# Task reference

A task is one TOML file. This page lists every key; the [tutorial](tutorial.md) builds one up.

- [Keys](#task) · [Formulas](signals.md) · [Signals](#signals) · [Learners](#learner-settings)
- Numbers are meters, seconds and degrees. A quantity can also be text with a unit, such as
  `"8 cm"` or `"30 cm/s"`, and a share can be `"10%"`. None can pass ±{LARGEST:,}.
- x goes right and y goes up. Angles are counterclockwise, so left is positive.
- Names of your own have up to 40 letters, digits and underscores, and start with a letter.
- `robot.preset` is one of {", ".join(f"`{name}`" for name in built_in(PRESETS))}. Your keys are
  laid over the preset's.
- `--set KEY=VALUE` changes a key for one run, as in `--set brain.hidden=8`."""

SIGNALS = """\
## Signals

Every sensor, motor, region and entry of `[signals]` or `[state]` is a signal under its own name,
and so is each output of the brain."""

BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
EVERY_QUANTITY = typing.get_args(Number)[1].metadata


def reference():
    parts = [INTRODUCTION]
    for model, places in find_models(Task, "", {}).items():
        parts += [f"## {model.__name__}", inspect.cleandoc(model.__doc__)]
        if any(places):
            parts.append("Under " + ", ".join(f"`{place}`" for place in places) + ".")
        parts.append(key_table(model))
        if "decoding" in model.model_fields:
            parts.append(decodings())
    standard = [(f"`{n}`", "yes" * s.onboard, s.help) for n, s in signals.STANDARD.items()]
    judged = [(f"`{name}`", words) for name, words in signals.JUDGED.items()]
    parts += [
        SIGNALS,
        table(["Signal", "Onboard", "Meaning"], standard),
        "The judge adds these after each step. Rules can read `reached`; recordings hold them all.",
        table(["Signal", "Meaning"], judged),
        "An arena with a line or a course adds these. Only the simulator knows them.",
        table(["Signal", "Meaning"], [(f"`{n}`", words) for n, words in signals.COURSE.items()]),
        "An arena with [other bodies](bodies.md) adds these, for each NAME of a group or a body."
        " Only the simulator knows them.",
        "\n".join(f"- {words}" for words in signals.OF_BODIES.values()),
        "Three more names mean what they say to the robot that uses them.",
        table(["NAME", "Meaning"], [(f"`{name}`", words) for name, words in SIDES.items()]),
        "## Learner settings",
        "Give them under `[learners.NAME]` or with `--set`. See [learners](learners.md).",
    ]
    for name in sorted(training_learners()):
        parts += [f"### `{name}`", key_table(find_learner(name).Settings)]
    return "\n\n".join(parts) + "\n"


def decodings():
    """The text that follows the definition of `Decoding`, as a list."""
    text = re.search(r'^Decoding = .*?"""(.*?)"""', inspect.getsource(robot), re.M | re.S)[1]
    return re.sub(r"^(\w+):", r"- `\1`:", text.strip(), flags=re.M)


def find_models(model, place, found):
    """Every model that can stand in a task file, with the dotted keys where it does."""
    is_new = model not in found
    found.setdefault(model, []).append(place)
    for key, field in model.model_fields.items() if is_new else ():
        name = "arena" if key == "arenas" else key
        name += ".NAME" * (typing.get_origin(field.annotation) is dict)
        for inner in filter(is_model, leaves(field.annotation)):
            find_models(inner, f"{place}.{name}".lstrip("."), found)
    return found


def leaves(annotation):
    """The plain types and the literal values inside an annotation."""
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Annotated:
        arguments = arguments[:1]
    elif typing.get_origin(annotation) is dict:
        arguments = arguments[1:]
    return [leaf for part in arguments for leaf in leaves(part)] or [annotation]


def is_model(leaf):
    return isinstance(leaf, type) and issubclass(leaf, BaseModel)


def key_table(model):
    model.model_rebuild()
    fields = sorted(model.model_fields.items(), key=lambda item: item[0] != "kind")
    rows = [(f"`{key}`", default(f), allowed(f), f.description or "") for key, f in fields]
    return table(["Key", "Default", "Values", "Meaning"], rows)


def default(field):
    if field.is_required():
        return "" if "Without:" in (field.description or "") else "required"
    if isinstance(field.default, float):
        return f"`{field.default:g}`"
    if field.default in (None, "", [], {}) or isinstance(field.default, BaseModel):
        return ""
    return f"`{tomlkit.item(to_jsonable_python(field.default)).as_string()}`"


def allowed(field):
    parts = leaves(field.annotation)
    choices = [f"[{leaf.__name__}](#{leaf.__name__.lower()})" for leaf in filter(is_model, parts)]
    choices += [f'`"{leaf}"`' for leaf in parts if isinstance(leaf, str)]
    limits = {
        sign: getattr(rule, name)
        for rule in field.metadata
        for name, sign in BOUNDS.items()
        if hasattr(rule, name) and not any(rule is common for common in EVERY_QUANTITY)
    }
    if ">" in limits:
        limits.pop("≥", None)
    shown = sorted(limits.items(), key=lambda limit: limit[1])
    return ", ".join(choices + [f"{sign} {limit:,}" for sign, limit in shown])


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(' '.join(c.split()) for c in line)} |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
