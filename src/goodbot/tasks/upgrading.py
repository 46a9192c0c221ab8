"""Task files that goodbot 0.1 wrote, brought to what says the same thing today."""

from pathlib import Path
from typing import Any

from goodbot.files import read_json
from goodbot.tasks.arena import MAP_KEYS, PIXEL_MAP_KEYS
from goodbot.tasks.moving import all_arenas_in, table


def upgraded(content: dict[str, Any], path: Path) -> dict[str, Any]:
    """The content of the task file at `path`, changed in place if it is such a file."""
    is_calibrated = _was_calibrated_by_first_release(path)
    # Stored tasks state their format, which people who write one by hand do not.
    if content.get("format") == 1 or is_calibrated:
        for arena in all_arenas_in(content):
            _drop_size_under_map(arena)
            _drop_floor_under_picture(arena)
            if "format" in content:
                _start_in_every_part(arena)
        if not content.get("goals"):
            # Without goals, these were ignored.
            for key in ("goal_steps", "drop_trivial"):
                table(content, "evaluation").pop(key, None)
        for name in (sensors := table(content, "robot", "sensors")):
            # Without a cone there was one ray, whatever this said.
            if not table(sensors, name).get("spread"):
                table(sensors, name).pop("rays", None)
    speed = table(content, "robot", "drive").get("speed")
    is_wired = "wiring" in content or "preset" in table(content, "robot")
    if is_calibrated and is_wired and speed and "speed" not in table(content, "wiring"):
        # The speed was measured at the motors' power, so it must not change that power.
        content["wiring"] = {"speed": speed, **table(content, "wiring")}
    return content


def _was_calibrated_by_first_release(path: Path) -> bool:
    """Such a file is a copy of the user's own, so only its folder tells its age."""
    details = read_json(file) if (file := path.with_name("run.json")).is_file() else {}
    release = table(details, "versions").get("goodbot")
    return details.get("kind") == "calibration" and release == "0.1.0"


def _drop_size_under_map(arena: dict[str, Any]) -> None:
    """A `size` was stored beside a map, which overrode it. A picture took its width from it."""
    if arena.keys().isdisjoint(MAP_KEYS) or not isinstance(arena.get("size"), list):
        return
    if "connected_to" in table(arena, "start"):
        return  # It was stored after 0.1, and its size scales its picture.
    size = arena.pop("size")
    if size and "wall_picture" in arena:
        picture = table(arena, "wall_picture") or {"file": arena["wall_picture"]}
        arena["wall_picture"] = {"width": size[0], **picture}


def _start_in_every_part(arena: dict[str, Any]) -> None:
    """Starts were spread over all the sealed parts of a map, and the stored scores count on it."""
    if arena.keys() & PIXEL_MAP_KEYS and isinstance(arena.setdefault("start", {}), dict):
        arena["start"].setdefault("connected_to", "anywhere")


def _drop_floor_under_picture(arena: dict[str, Any]) -> None:
    picture = table(arena, "floor_picture")
    if picture and not picture.get("margin") and arena.keys().isdisjoint(["size", *MAP_KEYS]):
        arena.pop("floor", None)
