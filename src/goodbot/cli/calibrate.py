"""`goodbot calibrate`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from goodbot.cli.common import Json, Out, TaskName, print_json, print_table
from goodbot.cli.tether import Serial
from goodbot.errors import InputError

if TYPE_CHECKING:
    from goodbot.hardware.calibration import Measurement
    from goodbot.tasks import Task

REPEATS = 3


def calibrate(
    task: TaskName,
    serial: Serial = "auto",
    sheet: Annotated[
        Path | None, Option("--csv", metavar="FILE", help="Fit these measurements; needs no robot.")
    ] = None,
    blank: Annotated[bool, Option("--blank", help="Only write a sheet to fill in.")] = False,
    repeats: Annotated[int, Option(min=1, max=100, help="Runs of each action.")] = REPEATS,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Measure the real robot, and write a task file whose simulated robot matches it."""
    from goodbot.hardware import calibration
    from goodbot.hardware.calibration.guide import blank_sheet, without_unfinished
    from goodbot.hardware.calibration.measurements import write_sheet
    from goodbot.hardware.calibration.results import draw_fit, figures_changed, write_task
    from goodbot.runs.folder import RunFolder
    from goodbot.tasks.loading import find_task, load_task

    if blank and sheet:
        raise InputError("--blank writes a sheet and --csv reads one; give one of them")
    if (blank or sheet) and serial != "auto":
        raise InputError("--serial is for measuring on the tether; --blank and --csv need no robot")
    if sheet and repeats != REPEATS:
        raise InputError("--repeats is for new measurements; --csv takes all that its sheet has")
    loaded = load_task(task)

    def new_sheet(measurements: "list[Measurement]") -> Path:
        folder = RunFolder.create(out, f"{loaded.name}-calibration", "calibration", {})
        write_sheet(folder.path / "measurements.csv", measurements)
        return folder.path / "measurements.csv"

    if blank:
        kept = new_sheet(blank_sheet(loaded.robot, repeats))
        if as_json:
            print_json({"out": kept.parent, "measurements": kept})
        else:
            print(f"Fill in {kept}, then give it to --csv.")
        return
    if sheet:
        measurements = calibration.read_sheet(sheet, loaded)
        fit = calibration.calibrate(loaded, measurements)
        kept = new_sheet(measurements)
    else:
        kept = _measure(loaded, serial, repeats, new_sheet)
        measurements = without_unfinished(loaded.robot, calibration.read_sheet(kept, loaded))
        fit = calibration.calibrate(loaded, measurements)
    written = write_task(find_task(task), loaded, fit, kept.parent)
    draw_fit(fit, kept.parent / "fit.png")
    if as_json:
        errors = {each.title: each.errors for each in fit.comparisons}
        print_json({"out": kept.parent, "task": written, "changes": fit.changes, "errors": errors})
        return
    print_table(["Figure", "Was", "Now"], figures_changed(loaded, fit))
    print(f"Task: {written}\nFit:  {kept.parent / 'fit.png'}")
    if fit.evens_out_motors:
        print("One motor was stronger and is turned down, so upload new firmware for this task.")


def _measure(
    task: "Task", port: str, repeats: int, new_sheet: "Callable[[list[Measurement]], Path]"
) -> Path:
    """Lead the user through a new sheet. It is saved before each question and at the end."""
    from goodbot.hardware.calibration.guide import measure
    from goodbot.hardware.calibration.measurements import write_sheet
    from goodbot.hardware.tether import connect

    measurements: list[Measurement] = []

    def ask(question: str) -> str:
        # Not at every row: the step test gives thousands at once.
        write_sheet(kept, measurements)
        print(question, end=" ", file=sys.stderr, flush=True)
        return input()

    with connect(task, port) as tether, suppress(KeyboardInterrupt, EOFError):
        kept = new_sheet([])
        print(f"Saving to {kept}. Ctrl-C fits what there is so far.", file=sys.stderr)
        try:
            for measurement in measure(tether, ask, repeats):
                measurements.append(measurement)
        finally:
            write_sheet(kept, measurements)
    return kept
