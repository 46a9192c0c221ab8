"""What a calibration leaves in its folder: the task file and a picture of the fit."""

import functools
import math
import operator
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np
import tomlkit

from goodbot.files import read_text, replacing, write_text
from goodbot.hardware.calibration.fit import Fit
from goodbot.hardware.calibration.meters import keep_meters
from goodbot.reports import style
from goodbot.tasks import Task, load_task
from goodbot.tasks.bundling import bundle
from goodbot.tasks.kits import find_kit, is_kit_file
from goodbot.tasks.moving import table
from goodbot.tasks.paths import rename_files
from goodbot.tasks.sensors import RangeSensor
from goodbot.tasks.toml import MAX_FILE_SIZE
from goodbot.tasks.upgrading import upgraded

PANELS_ACROSS = 3


def write_task(source: Path, task: Task, fit: Fit, folder: Path) -> Path:
    """Copy the task's file into `folder` with the fitted figures, keeping its comments."""
    copies = dict(zip(task.files, bundle(task, folder).files, strict=True))
    for condition in task.conditions:
        variant = load_task(source, condition)
        if not copies.keys() >= set(variant.files):
            own = Path("conditions", condition)
            stored = [(own / name).as_posix() for name in bundle(variant, folder / own).files]
            copies = dict(zip(variant.files, stored, strict=True)) | copies
    document = tomlkit.parse(read_text(source, MAX_FILE_SIZE))
    upgraded(document, source)
    if is_kit_file(kit := table(document, "robot").get("preset")):
        copies[str(kit).replace("\\", "/")] = _copy_kit(
            find_kit(str(kit), source.parent, source), folder
        )
    # What is left is named but never read, and its path would show the user's folders.
    rename_files(document, lambda name: copies.get(name) or Path(name).name)
    for key, value in fit.changes.items():
        first, *rest = keys = key.split(".")
        if first == "arena" and "arenas" in document:
            _set(cast(Any, document["arenas"])[0], rest, value)
        else:
            _set(document, keys, value)
    for name, sensor in task.robot.sensors.items():
        response = fit.changes.get(f"robot.sensors.{name}.response")
        if response and isinstance(sensor, RangeSensor) and not sensor.response:
            keep_meters(document, task, name, response)
    path = folder / source.name
    write_text(path, tomlkit.dumps(document))
    return path


def _copy_kit(kit: Path, folder: Path) -> str:
    """It goes in a subfolder, so that the task stays the one TOML file that stands for `folder`."""
    (folder / "kit").mkdir(exist_ok=True)
    write_text(folder / "kit" / kit.name, read_text(kit, MAX_FILE_SIZE))
    return f"kit/{kit.name}"


def _set(table: Any, keys: list[str], value: Any) -> None:
    key, *rest = keys
    if not rest:
        table[key] = _array(value) if isinstance(value, list) else value
        return
    if key not in table:
        # Under a dotted key, a new [table] would swallow the lines that follow it.
        at_top = isinstance(table, tomlkit.TOMLDocument)
        table[key] = tomlkit.table() if at_top else tomlkit.inline_table()
    _set(table[key], rest, value)


def _array(value: list[Any]) -> Any:
    """A list on one line, even if it holds tables."""
    array = tomlkit.array()
    array.extend(value)
    return array


def figures_changed(task: Task, fit: Fit) -> Iterator[tuple[str, str, str]]:
    """Each key, with its old and its new value as text."""
    content = task.model_dump(mode="json") | {"arena": task.arenas[0].model_dump(mode="json")}
    for key, value in fit.changes.items():
        old = functools.reduce(operator.getitem, key.split("."), content)
        yield key, "-" if old is None else str(old), str(value)


def draw_fit(fit: Fit, path: Path) -> None:
    """Write a PNG with a panel for each comparison: measured, as the file had it, and fitted."""
    across = min(PANELS_ACROSS, len(fit.comparisons))
    down = math.ceil(len(fit.comparisons) / across)
    figure, panels = style.new_figure(across, down, (4.2 * across, 3.3 * down + 0.4))
    for axes in panels[len(fit.comparisons) :]:
        axes.remove()
    for axes, comparison in zip(panels, fit.comparisons, strict=False):
        actions = comparison.across == "action"
        given = np.asarray(comparison.given)
        order = np.arange(len(given)) if actions else np.argsort(given)
        for label, values, color in (
            ("the file", comparison.before, style.SILVER),
            ("the fit", comparison.after, style.BLUE),
        ):
            shape = "_" if actions else "-"
            axes.plot(given[order], values[order], shape, markersize=22, color=color, label=label)
        axes.plot(given, comparison.measured, ".", color=style.RED, label="measured")
        before, after = np.round(comparison.errors, 6)
        axes.set_title(f"{comparison.title}: error {before:.3g} → {after:.3g}", fontsize=11)
        axes.set(xlabel="" if actions else comparison.across, ylabel=comparison.unit)
        axes.margins(x=0.12)
        axes.tick_params("x", labelrotation=30 if actions else 0)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=110)
