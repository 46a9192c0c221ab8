"""Keeping a task's formulas in meters when a range sensor that they read gets a response."""

import re
from typing import Any

import numpy as np
import tomlkit
from tomlkit.items import Table

from goodbot.errors import warn
from goodbot.tasks import Task
from goodbot.tasks.moving import FORMULA_TABLES, table
from goodbot.tasks.responses import Response, meters_formula, one_way

_WITH_FORMULAS = *FORMULA_TABLES, "match", "motors"


def keep_meters(document: Any, task: Task, sensor: str, response: Response) -> None:
    """Have the formulas in a task's file read a new signal of the sensor's meters instead.

    A state machine's threshold becomes the reading at that distance.
    """
    for part in (document, *table(document, "conditions").values()):
        if sensor in (thresholds := table(part, "brain", "thresholds")):
            reading = np.interp(float(thresholds[sensor]), *np.transpose(response))
            thresholds[sensor] = float(f"{reading:.4g}")
    signal = f"{sensor}_meters"
    if signal in task.signal_names or any(other.robot for other in task.others.values()):
        warn(f"{sensor} no longer reads meters; rewrite any formula that takes it so")
        return
    formula = meters_formula(sensor, one_way(response))
    whole = [document, *table(document, "conditions").values()]
    whole += table(document, "others").values()
    # A script has only its own signals.
    for parts in (whole, *([script] for script in table(document, "scripts").values())):
        holders = [part[key] for part in parts for key in _WITH_FORMULAS if key in part]
        holders += [table(part, "robot", "reflexes") for part in parts]
        holders += [table(part, "evaluation", "measures") for part in parts]
        if _rename(holders, re.compile(rf"\b{sensor}\b"), signal):
            _put_first(parts[0], signal, formula)


def _rename(holder: Any, old: re.Pattern[str], new: str) -> int:
    """Replace a name in every text among the values. Returns how often it was there."""
    count = 0
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        if isinstance(value := holder[key], dict | list):
            count += _rename(value, old, new)
        elif isinstance(value, str) and old.search(value):
            holder[key], times = old.subn(new, value)
            count += times
    return count


def _put_first(part: Any, signal: str, formula: str) -> None:
    """Signals are worked out in order, so this one has to come before those that read it."""
    old = table(part, "signals")
    is_section = isinstance(part, Table) and not part.is_super_table()
    if not (is_section or isinstance(part, tomlkit.TOMLDocument)):
        # Under a dotted key, a new [table] would swallow the lines that follow it.
        signals = tomlkit.inline_table()
        signals.update({signal: formula, **part.pop("signals", {})})
        part["signals"] = signals
    elif isinstance(old, Table):
        # By way of text, which keeps the table's comments.
        text = tomlkit.dumps({signal: formula}) + tomlkit.dumps(old)
        part["signals"] = tomlkit.parse(f"[signals]\n{text}")["signals"]
    else:
        part["signals"] = {signal: formula, **old}
