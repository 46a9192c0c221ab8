"""A task's content in layers: its preset, its file, a condition, and changed settings on top."""

import copy
import re
from collections.abc import Mapping
from fnmatch import filter as matching
from pathlib import Path
from typing import Any, TypeVar

from goodbot import signals
from goodbot.errors import InputError, unknown
from goodbot.files import read_json
from goodbot.model import Model
from goodbot.tasks import moving
from goodbot.tasks.arena import FILE_KEYS, Arena
from goodbot.tasks.evaluation import Episode
from goodbot.tasks.generated_mazes import with_each_maze, with_mazes_together
from goodbot.tasks.kits import find_kit, is_kit_file, read_kit
from goodbot.tasks.moving import Content, all_arenas_in, arenas_in, table
from goodbot.tasks.robot import Robot
from goodbot.tasks.toml import MAX_NESTING
from goodbot.tasks.wiring import Wiring, with_wired_speed

_ROBOT_KEYS = ["preset", *Robot.model_fields]
_LABEL_KEYS = {"name", "description", "wiring", "learner", "conditions"}
"""Changing these leaves a task the one that a study measured."""

_MARKED_KEYS = ("corners", "height")

_Task = TypeVar("_Task", bound=Model)


class _Kit(Model):
    robot: Robot
    wiring: Wiring | None = None
    episode: Episode = Episode()


def build(
    model: type[_Task],
    content: Content,
    source: object,
    changes: Mapping[str, Any],
    folder: Path,
    condition: str | None = None,
) -> _Task:
    """Check a task's content after working in its preset, a condition and dotted `changes`.

    A kit's file is found from `folder`.
    """
    if "arena" in content and "arenas" in content:
        raise InputError(f"{source}: give one [arena] or several [[arenas]], not both")
    layers = [_condition(content, condition, source), with_changes({}, changes)]
    if moving.moves(content, layers[1]) and not moving.moves(content, layers[0]):
        # What the condition says about the room is then about the new one.
        layers = [_merged(*layers)]
    before = content = _on_preset(content, layers, folder, source)
    has_moved = False
    for layer in filter(None, layers):
        if "arena" in layer:
            content = with_mazes_together(content)
        elif table(layer, "evaluation", "arena"):
            content = with_each_maze(content)
        settled = moving.without_old_rooms(content, layer)
        has_moved |= settled != content
        content = _with_layer(_without_replaced_others(settled, layer), layer)
    content = _with_all_inputs(_without_absent_parts(content), source)
    content = with_each_maze(_with_whole_others(content, source, folder))
    changed = {key.partition(".")[0] for key in changes}
    if "published" not in changed and not changed <= _LABEL_KEYS:
        # A study's figures are for the task as the study set it.
        content.pop("published", None)
    if has_moved:
        moving.require_same_parts(before, content, source)
    # Only a stored task states its format. Without a course, its `progress` left nothing to choose.
    stored = before if "format" in before and _has_course(before) else {}
    content = _with_stride(_with_progress_along_course(content, stored), source)
    return _checked(model, content, source)


def with_changes(content: Content, changes: Mapping[str, Any]) -> Content:
    """A copy of nested tables with new values under dotted keys, such as {"brain.hidden": 8}."""
    for key, value in changes.items():
        for part in reversed(key.split(".", MAX_NESTING)):
            value = {part: value}
        content = _merged(content, value)
    return content


def dotted_keys(changes: Mapping[str, Any]) -> list[str]:
    """The keys that changes set, with "brain.hidden" also for {"brain": {"hidden": 8}}."""
    inner = {key: value for key, value in changes.items() if isinstance(value, dict)}
    return [*changes, *(f"{key}.{part}" for key, value in inner.items() for part in value)]


def _condition(content: Content, name: str | None, source: object) -> Content:
    conditions = table(content, "conditions")
    if name is not None and not isinstance(conditions.get(name), dict):
        raise InputError(f"{source}: {unknown('condition', name, conditions)}")
    return conditions.get(name, {}) if name else {}


def _on_preset(content: Content, layers: list[Content], folder: Path, source: object) -> Content:
    """The content laid over its robot's preset: the last that it or any layer names."""
    robots = [table(each, "robot") for each in (content, *layers)]
    for key in sorted({key for robot in robots for key in robot} - {*_ROBOT_KEYS}):
        raise InputError(f"{source}: robot: {unknown('key', key, _ROBOT_KEYS)}")
    names = [str(robot["preset"]) for robot in robots if "preset" in robot]
    if not names:
        return content
    kit = _kit(names[-1], folder, source)
    if "preset" not in robots[0]:
        # A whole robot would cover the preset, so the preset takes its place.
        content = copy.deepcopy(content)
        make_way_for(kit, content, folder, source)
        content["robot"] = kept_of_robot(content)
    return _with_layer(kit, content)


def kept_of_robot(content: Content) -> Content:
    """What stays of a task's robot when a kit takes its place: how many there are."""
    return {key: part for key, part in table(content, "robot").items() if key == "count"}


def _without_replaced_others(content: Content, layer: Content) -> Content:
    """The content less each other robot that is whole, and so would cover the layer's preset."""
    others = dict(table(content, "others"))
    for name, other in others.items():
        if "preset" in table(layer, "others", name, "robot") and _is_whole(table(other, "robot")):
            others[name] = {key: other[key] for key in other if key not in ("robot", "wiring")}
    return content | {"others": others} if others else content


def _is_whole(robot: Content) -> bool:
    return "preset" not in robot and "kind" in table(robot, "drive") and "body" in robot


def _kit(name: str, folder: Path, source: object) -> Content:
    """The content of a preset, or of a user's kit, which may itself start from a preset."""
    path = find_kit(name, folder, source)
    content = read_kit(path)
    if not is_kit_file(name):
        return content
    if is_kit_file(content["robot"].get("preset")):
        raise InputError(f"{path}: robot.preset: a kit can start only from a built-in preset")
    content = _without_absent_parts(_on_preset(content, [], folder, path))
    # A mistake in it is reported under its own name, and not the task's.
    _Kit.parse(content, path)
    return content


def with_preset(robot: Content, folder: Path, source: object) -> Content:
    """The tables of a kit: this robot's, laid over its preset if it names one."""
    return _on_preset({"robot": robot}, [], folder, source)


def make_way_for(kit: Content, content: Content, folder: Path, source: object) -> None:
    """Take out of a task's content what goes with its robot, when a kit is to take its place.

    That is its wiring, but for the delay before it sets off, which may be a rule of the contest;
    the scripts that drive none of its `others`, and read a sensor that the kit lacks; and a
    wrestler's hidden layers, for which most kits' boards are too slow.
    """
    if table(content, "brain").get("kind") == "wrestler":
        content["brain"]["layers"] = []
    delay = table(content, "wiring").get("start", "button")
    if delay != "button" and table(kit, "wiring"):
        content["wiring"] = {"start": delay}
    else:
        content.pop("wiring", None)
    old = with_preset(table(content, "robot"), folder, source)
    lost = table(old, "robot", "sensors").keys() - table(kit, "robot", "sensors").keys()
    in_use = [table(other).get("script") for other in table(content, "others").values()]
    for name, script in list(table(content, "scripts").items()):
        if name not in in_use and lost & {*re.findall(r"\w+", str(script))}:
            del content["scripts"][name]


def _with_layer(base: Content, layer: Content) -> Content:
    """One layer over a whole task. What it says of `arena` goes for each of several."""
    content = _merged(base, with_wired_speed(base, layer))
    if "preset" in table(content, "robot"):
        content["robot"] = {key: part for key, part in content["robot"].items() if key != "preset"}
    if "arenas" in layer:
        content.pop("arena", None)
    if "arena" in layer:
        content.pop("arenas", None)
        rooms = arenas_in({"arenas": layer["arenas"]} if "arenas" in layer else base)
        if rooms and isinstance(new := layer["arena"], dict):
            del content["arena"]
            content["arenas"] = [_merged(moving.without_old_paint(old, new), new) for old in rooms]
    return content


def _merged(base: Content, changes: Content) -> Content:
    """Tables merge key by key, unless one is of another kind. Any other value replaces the old."""
    result = dict(base)
    for key, new in changes.items():
        old = result.get(key)
        if key in FILE_KEYS and old and new and "file" not in table(old):
            # A file's name alone stands for a table with that name.
            old, new = ({"file": each} if isinstance(each, str) else each for each in (old, new))
        if "corners" in table(old) and table(new).get("file") not in (None, table(old).get("file")):
            # These were marked in the old photo.
            old = {own: part for own, part in table(old).items() if own not in _MARKED_KEYS}
        if isinstance(old, dict) and isinstance(new, dict) and _same_kind(key, old, new):
            new = _merged(old, new)
        result[key] = new
    return result


def _same_kind(key: str, old: Content, new: Content) -> bool:
    if key == "body":
        return (old.get("radius") is None) == (new.get("radius") is None)
    return key == "brain" or new.get("kind", old.get("kind")) == old.get("kind")


def _without_absent_parts(content: Content) -> Content:
    """Drop the sensors and buttons that are set to false. A sensor's wiring goes with it."""
    content, absent = dict(content), set[str]()
    for owner, group in (("robot", "sensors"), ("wiring", "sensors"), ("wiring", "buttons")):
        if parts := table(content, owner, group):
            absent |= {name for name, part in parts.items() if part is False}
            kept = {name: part for name, part in parts.items() if name not in absent}
            content[owner] = {**content[owner], group: kept}
    return content


def _with_all_inputs(content: Content, source: object) -> Content:
    """Spell out inputs such as "floor_*", which stand for every sensor of such a name."""
    inputs, sensors = table(content, "brain").get("inputs"), table(content, "robot", "sensors")
    if not isinstance(inputs, list):
        return content
    names: list[object] = []
    for name in inputs:
        found = matching(sensors, name[:100]) if isinstance(name, str) and "*" in name else [name]
        if not found:
            raise InputError(f"{source}: brain.inputs: {unknown('sensor', name, sensors)}")
        names += found
    return {**content, "brain": {**content["brain"], "inputs": names}}


def _with_whole_others(content: Content, source: object, folder: Path) -> Content:
    """Spell out each other robot that is given as a preset or as changes, and read its brain."""
    others = {}
    for name, other in table(content, "others").items():
        place, own = f"{source}: others.{name}", table(other, "robot")
        if own and not _is_whole(own):
            layer = {key: part for key, part in other.items() if key in ("robot", "wiring")}
            if "preset" in own:
                whole = _on_preset(layer, [], folder, place)
            else:
                like: Content = {
                    key: table(content, key) for key in ("robot", "wiring") if key in content
                }
                whole = _with_layer(_merged(like, {"robot": {"count": 1}}), layer)
            other = other | {key: whole[key] for key in ("robot", "wiring") if whole.get(key)}
        if own:
            # All bodies take their steps together.
            step = table(content, "robot").get("step_time", Robot.model_fields["step_time"].default)
            other = _without_absent_parts(_merged(other, {"robot": {"step_time": step}}))
        if isinstance(saved := table(other).get("brain"), str):
            path = folder / saved.replace("\\", "/")
            try:
                other = other | {"brain": read_json(path / "brain.json" if path.is_dir() else path)}
            except InputError as error:
                fix = "give the path of a brain.json or of a run, from the task's folder"
                raise InputError(f"{place}.brain: {error}; {fix}") from None
        others[name] = other
    return content | {"others": others} if others else content


def _with_progress_along_course(content: Content, stored: Content) -> Content:
    """On a course, rules pay for progress along it. Along the heading, turning back would pay.

    A formula that is as it was `stored` already says what was meant, and keeps its scores.
    """
    # A task that has its own signal of one of their names gets no signals of the course.
    is_shadowed = not _own_signals(content).isdisjoint(signals.COURSE)
    if is_shadowed or not _has_course(content):
        return content
    return _reworded(content, "progress", "course_progress", stored)


def _has_course(content: Content) -> bool:
    return all(arena.get("line") or arena.get("course") for arena in all_arenas_in(content))


def _with_stride(content: Content, source: object) -> Content:
    """Fill in `stride`, the meters of one step at top speed, unless a signal has that name.

    As a number it stays the same when a brain is measured on a slower or a faster robot.
    """
    if "stride" in _own_signals(content) or _reworded(content, "stride", "", {}) == content:
        return content
    robot = _Kit.parse({"robot": table(content, "robot")}, source).robot
    return _reworded(content, "stride", f"{robot.drive.speed * robot.step_time:g}", {})


def _own_signals(content: Content) -> set[str]:
    named = [table(content, "signals"), table(content, "state")]
    named += [table(content, "robot", key) for key in ("sensors", "actions")]
    named += [table(arena, "regions") for arena in all_arenas_in(content)]
    return {name for names in named for name in names}


def _reworded(content: Content, name: str, words: str, stored: Content) -> Content:
    """With `words` in place of a name in each rule and signal that is not as it was `stored`."""

    def reword(part: object, kept: object) -> object:
        if isinstance(part, dict):
            return {key: reword(value, table(kept).get(key)) for key, value in part.items()}
        is_typed = isinstance(part, str) and part != kept
        return re.sub(rf"\b{name}\b", words, str(part)) if is_typed else part

    formulas = content.keys() & {"rules", "signals"}
    return content | {key: reword(content[key], stored.get(key)) for key in formulas}


def _checked(model: type[_Task], content: Content, source: object) -> _Task:
    if "arena" in content:
        content = {**content, "arenas": [content["arena"]]}
        del content["arena"]
    for key in sorted(content.keys() - model.model_fields.keys()):
        for owner, keys in (("robot", _ROBOT_KEYS), ("arena", list(Arena.model_fields))):
            if key in keys:
                raise InputError(
                    f"{source}: the key {key!r} belongs under [{owner}], as {owner}.{key}"
                )
        raise InputError(f"{source}: {unknown('key', key, ['arena', *model.model_fields])}")
    try:
        return model.parse(content, source)
    except InputError as error:
        if len(arenas_in(with_mazes_together(content))) > 1:
            raise
        message = str(error).replace("arenas[1]", "arena").replace("'arenas'", "'arena'")
        raise InputError(message) from None
