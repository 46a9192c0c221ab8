"""Moving a task to another room: what goes with the old room, and what the new one must have.

Everything here works on the content of a task file, before it is checked.
"""

import re
from typing import Any

from pydantic import ValidationError

from goodbot.errors import InputError
from goodbot.tasks.arena import FILE_KEYS, FLOOR_KEYS, MAP_KEYS, Arena

Content = dict[str, Any]

LINE_MARGIN = 0.25
"""Meters of floor around a picture of a line, so that the robot meets no wall at its edge."""

FORMULA_TABLES = "signals", "state", "goals", "rules"
"""The tables whose formulas say what a task is about."""

_PAINT = ("floor", "patches", *FLOOR_KEYS)

_NEEDS = {
    # What a room has: the keys that give it, the kinds of sensor and the signals that read it.
    "lamps": (["lights"], ["light"], []),
    "target": (
        ["target", "maze", "generated_maze"],
        ["compass"],
        ["target_distance", "target_bearing"],
    ),
    "paint on the floor": (["floor_picture", *_PAINT], ["floor", "color"], []),
    "line": (["line", "course"], [], ["line_distance", "laps", "lap_time", r"course_\w+"]),
}


def table(content: object, *keys: str) -> Content:
    """The table under some keys, or an empty one if there is anything else."""
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content if isinstance(content, dict) else {}


def arenas_in(content: Content) -> list[Content]:
    """The tables of a task's `[arena]` or `[[arenas]]`."""
    arenas = content.get("arenas", [content.get("arena")])
    return [each for each in arenas if isinstance(each, dict)] if isinstance(arenas, list) else []


def all_arenas_in(content: Content) -> list[Content]:
    """The same, and then the arena for evaluation, if there is one."""
    return [*arenas_in(content), *filter(None, [table(content, "evaluation", "arena")])]


def moves(content: Content, changes: Content) -> bool:
    """Whether the changes put the task in a room that it does not have yet."""
    if "arenas" in changes:
        known = all_arenas_in(content)
        return not all(
            arena in known or _as_read(arena) in map(_as_read, known)
            for arena in arenas_in(changes)
        )
    return any(_is_another_room(old, table(changes, "arena")) for old in arenas_in(content))


def _as_read(arena: Content) -> Arena | Content:
    """An arena however it is spelled. A faulty one is left for the check of the whole task."""
    try:
        return Arena.model_validate(arena)
    except ValidationError:
        return arena


def without_old_rooms(content: Content, changes: Content) -> Content:
    """The content less all that belongs to the rooms which the changes replace."""
    content, evaluation = dict(content), dict(table(content, "evaluation"))
    first = next(iter(arenas_in(content)), {})
    if is_left := moves(content, changes):
        content.pop("arenas", None)
        content.pop("published", None)
        content["arena"] = _kept(first, table(changes, "arena"))
        evaluation.pop("arena", None)
    old, new = table(evaluation, "arena"), table(changes, "evaluation", "arena")
    if _is_another_room(old, new):
        is_left, evaluation["arena"] = True, _kept(old or first, new)
    if is_left and "evaluation" in content:
        if test := table(evaluation, "punishment"):
            evaluation["punishment"] = {**test, "start": {}}
        content["evaluation"] = evaluation
    return content


def _is_another_room(old: Content, new: Content) -> bool:
    """Whether `new`, a change to the arena `old`, replaces it instead of adding to it."""
    files = [key for key in FILE_KEYS if _file(new, key) not in (None, _file(old, key))]
    if any(key in MAP_KEYS for key in files):
        return True
    if "generated_maze" in old.keys() ^ new.keys():
        return "generated_maze" in new or bool(new.get("size"))
    if any(old.get(key) for key in MAP_KEYS):
        # A floor can be laid in a map, but a box takes its place.
        is_scaled = old.get("wall_picture") and old.get("size")
        return bool(new.get("size") and not is_scaled)
    # A floor with no width of its own is stretched over the old box, unless it is a new line.
    floor = table(old, "floor_picture") | table(new, "floor_picture")
    is_in_old_box = files == ["floor_picture"] and not floor.get("width")
    return bool(files) and bool(old.get("line") or not is_in_old_box)


def _kept(old: Content, new: Content) -> Content:
    """What the next room takes over: how its files are read, and that a line is followed."""
    kept = {key: table(old, key) if table(new, key) else {} for key in FILE_KEYS if new.get(key)}
    if "wall_picture" in kept and "size" not in new and isinstance(old.get("size"), list | tuple):
        kept["wall_picture"] = {"width": next(iter(old["size"]), None), **kept["wall_picture"]}
    if old.get("line") and any(new.get(key) for key in _PAINT):
        kept["line"] = old["line"]
        if "floor_picture" in kept and new.keys().isdisjoint(["size", *MAP_KEYS]):
            kept["floor_picture"] = {"margin": LINE_MARGIN, **kept["floor_picture"]}
    return kept


def without_old_paint(old: Content, new: Content) -> Content:
    """An arena less its paint, if the changes to it lay another floor picture."""
    if _file(new, "floor_picture") in (None, _file(old, "floor_picture")):
        return old
    return {key: part for key, part in old.items() if key not in ("floor", "patches", "course")}


def _file(arena: Content, key: str) -> object:
    return table(arena, key).get("file") if isinstance(arena.get(key), dict) else arena.get(key)


def require_same_parts(before: Content, after: Content, source: object) -> None:
    """Refuse a new room that lacks a part of the old one on which the task depends."""
    if not (after.get("rules") or after.get("goals")):
        return
    texts = [after.get(key) for key in FORMULA_TABLES]
    formulas = " ".join(_texts([*texts, table(after, "brain").get("inputs")]))
    sensors = table(after, "robot", "sensors")
    rooms = {"arena": next(iter(arenas_in(after)), {})}
    if measured := table(after, "evaluation", "arena"):
        rooms["evaluation.arena"] = measured
    old = next(iter(arenas_in(before)), {})
    for place, new in rooms.items():
        if new in (old, table(before, "evaluation", "arena")):
            continue
        lacking = {
            f"region {name!r}": (f"regions.{name}", [re.escape(name)])
            for name in table(old, "regions").keys() - table(new, "regions").keys()
        }
        for part, (keys, kinds, signals) in _NEEDS.items():
            if any(old.get(key) for key in keys) and new.keys().isdisjoint(keys):
                readers = [name for name in sensors if table(sensors, name).get("kind") in kinds]
                lacking[part] = keys[0], [*signals, *map(re.escape, readers)]
        # Without a list of inputs, the brain reads every sensor.
        read = " ".join([formulas, *(() if table(after, "brain").get("inputs") else sensors)])
        for part, (key, names) in sorted(lacking.items()):
            if found := names and re.search(rf"\b({'|'.join(names)})\b", read):
                raise InputError(
                    f"{source}: the new room has no {part}, which the task reads as"
                    f" {found[0]!r}; set {place}.{key} as well"
                )


def _texts(content: object) -> list[str]:
    """Every text among the values, which is every formula."""
    if isinstance(content, dict | list):
        values = content.values() if isinstance(content, dict) else content
        return [text for value in values for text in _texts(value)]
    return [content] if isinstance(content, str) else []
