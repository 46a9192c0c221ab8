"""A kit is a file with a robot and its wiring. A preset is a kit that comes with goodbot."""

from pathlib import Path
from typing import Any

from goodbot.errors import InputError, unknown
from goodbot.tasks.toml import read_toml

PRESETS = Path(__file__).parent / "presets"
_TABLES = ("robot", "wiring", "episode")


def is_kit_file(name: object) -> bool:
    """Whether what stands for a preset is the path of a user's own kit."""
    return isinstance(name, str | Path) and str(name).lower().endswith(".toml")


def looks_like_kit(content: dict[str, Any]) -> bool:
    """Whether a file has a robot and its wiring, and nothing that only a task has."""
    return {"robot", "wiring"} <= content.keys() <= {*_TABLES}


def find_kit(name: str, folder: Path, source: object) -> Path:
    """The file of a preset's name, or of a path from `folder`."""
    if is_kit_file(name):
        return folder / name.replace("\\", "/")
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    if name not in presets:
        problem = unknown("preset", name, presets)
        raise InputError(f"{source}: robot.preset: {problem}, or the path of a kit's .toml file")
    return presets[name]


def read_kit(path: Path) -> dict[str, Any]:
    """The content of a kit's file."""
    content = read_toml(path)
    if others := ", ".join(map(repr, sorted(content.keys() - {*_TABLES}))):
        raise InputError(
            f"{path}: a kit has only [robot], [wiring] and [episode]; take out {others:.200}"
        )
    if not isinstance(content.get("robot"), dict):
        raise InputError(f"{path}: a kit needs a [robot]")
    return content
