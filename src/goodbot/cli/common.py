"""Options and output that the commands share."""

import contextlib
import json
import math
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from goodbot.errors import InputError, warn

if TYPE_CHECKING:
    from goodbot.reports.page import Page
    from goodbot.tasks import Task

LONGEST_WORD = 20

TaskName = Annotated[
    str, Argument(metavar="TASK", help="A built-in task (see `goodbot tasks`) or a TOML file.")
]
Folder = Annotated[Path, Argument(metavar="DIR", help="A run folder.")]
SavedBrain = Annotated[Path, Argument(metavar="DIR|BRAIN", help="A run folder, or a brain's file.")]
Condition = Annotated[str | None, Option(metavar="NAME", help="One of the task's variants.")]
BrainKind = Annotated[
    str | None,
    Option(
        "--brain",
        metavar="KIND",
        help="elman, feedforward, ctrnn, gru, behaviors, follower, wrestler or fsm.",
    ),
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="A setting of the learner (generations=50) or of the task (brain.hidden=8).",
    ),
]
TaskSettings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting of the task (episode.steps=500)."),
]
LearnerName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="crbp, ga, rank-ga, hybrid, protoplans, cma, ppo, novelty, or FILE.py:CLASS.",
    ),
]
RewardName = Annotated[
    str | None,
    Option(
        metavar="FILE.py:FUNCTION|DIR",
        help="Judge by this function, or by what a lesson learned, instead of the rules.",
    ),
]
StartFrom = Annotated[
    Path | None, Option("--from", metavar="DIR", help="Start from the brain of an earlier run.")
]
Threads = Annotated[int | None, Option(min=1, help="Threads to use. Default: one for each core.")]
Device = Annotated[str, Option(metavar="cpu|cuda", help="Where populations are scored.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run a sweep on this Dask cluster, such as tcp://host:8786."),
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="A new folder for the results. Default: under runs/.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def only_json(as_json: bool) -> contextlib.AbstractContextManager[object]:
    """With --json, what a user's learner or reward prints goes to standard error."""
    return contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout)


def chosen_settings(settings: list[str] | None, brain: str | None) -> dict[str, Any]:
    """Those of --set, with --brain as one of them."""
    from goodbot.tasks.loading import parse_settings

    chosen = parse_settings(settings or [])
    if brain and chosen.get("brain.kind", brain) != brain:
        raise InputError(f"--brain {brain}: --set brain.kind names another; leave one of them out")
    return ({"brain.kind": brain} if brain else {}) | chosen


def other_task(
    task: str | None, condition: str | None, changes: dict[str, Any] | None = None
) -> "Task | None":
    """The task that --task and --condition name, in place of a run folder's own."""
    from goodbot.tasks import load_task

    if condition and not task:
        raise InputError("--condition needs --task: a run folder holds its task in one condition")
    return load_task(task, condition, changes) if task else None


def task_of_brain(
    source: str | Path,
    task: str | None,
    condition: str | None = None,
    changes: dict[str, Any] | None = None,
) -> "Task":
    """The task that --task names, or else that of the run folder that holds a brain."""
    from goodbot.runs.folder import RunFolder
    from goodbot.tasks.loading import as_task

    if is_calibration(source):
        raise InputError(f"{source}: this is a calibrated task, with no brain; train or teach it")
    if other := other_task(task, condition, changes):
        return other
    if is_brain_file(source) and not is_run(folder_of(source)):
        raise InputError(f"{source}: a brain's file does not describe its robot; add --task TASK")
    return as_task(RunFolder(folder_of(source)).task(), changes=changes)


def task_on_robot(
    source: str | Path, task: str | None, changes: dict[str, Any] | None = None
) -> "Task":
    """The same for a real robot, on which no score would show that the brain's pace is wrong."""
    loaded = task_of_brain(source, task, changes=changes)
    if task and is_run(folder_of(source)):
        trained, step = task_of_brain(source, None).robot.step_time, loaded.robot.step_time
        if not math.isclose(trained, step):
            warn(
                f"the brain learned with a step of {1000 * trained:g} ms, but in {task} it takes"
                f" one every {1000 * step:g} ms; set robot.step_time = {trained:g} there, or train"
                " it further with --from"
            )
    return loaded


def is_brain_file(source: str | Path) -> bool:
    """Whether this names a brain's file, where a run folder or a task would do too."""
    return Path(source).suffix.lower() == ".json" and not Path(source).is_dir()


def folder_of(source: str | Path) -> Path:
    """A folder itself, or the one that a brain's file is in."""
    return Path(source).parent if is_brain_file(source) else Path(source)


def summary_file(source: Path) -> Path | None:
    """The summary of a lesson, if this is its folder or its result. It is about no other brain."""
    from goodbot.runs.folder import SUMMARY_NAME

    folder = folder_of(source)
    file = folder / SUMMARY_NAME
    return file if source in (folder, folder / "brain.json") and file.is_file() else None


def is_run(source: str | Path) -> bool:
    """Whether this is a run folder. That of a calibration counts as a task."""
    return (Path(source) / "run.json").is_file() and not is_calibration(source)


def is_calibration(source: str | Path) -> bool:
    """Whether this is a folder that `calibrate` wrote."""
    from goodbot.files import read_json

    file = Path(source) / "run.json"
    return file.is_file() and read_json(file).get("kind") == "calibration"


def print_json(content: dict[str, Any]) -> None:
    """Print what `--json` asks for, on one line."""
    print(json.dumps(content, default=str, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are plain text, whatever a user's file put in them."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True)
    texts = [
        ["-" if c is None else f"{c:,.1f}" if isinstance(c, float) else str(c) for c in row]
        for row in rows
    ]
    for title, *cells in zip_longest(header, *texts, fillvalue=""):
        # A table that is too wide runs on, which reads better than broken words.
        longest = max(map(len, " ".join([title, *cells]).split()), default=0)
        table.add_column(Text(title), overflow="fold", min_width=min(longest, LONGEST_WORD) + 1)
    for row in texts:
        table.add_row(*map(Text, row))
    Console().print(table, crop=False)


def print_headlines(page: "Page") -> None:
    """The tables that a report marks for the terminal."""
    for table in page.all_tables:
        if table.headline:
            print_table(table.header, table.cells)


def print_page(page: "Page", folder: Path) -> None:
    """A report's headline tables and verdicts, and where the rest is."""
    print_headlines(page)
    for verdict in page.all_verdicts:
        print(f"{verdict.outcome.capitalize()}: {verdict.claim}\n  {verdict.evidence}")
    if page.tally:
        print(page.tally)
    print(f"Report: {folder / 'report.html'}")
