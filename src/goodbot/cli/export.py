"""`goodbot export` and `firmware`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from goodbot.cli.common import Json, SavedBrain, TaskName, print_json, summary_file, task_on_robot
from goodbot.errors import InputError, warn

NewFolder = Annotated[Path, Option(metavar="DIR", help="A new folder for the code.")]
OtherTask = Annotated[
    str | None, Option(metavar="TASK", help="Use this task's robot and wiring, not the run's.")
]


def export(
    source: SavedBrain,
    to: Annotated[
        str, Option(metavar="TARGET", help="c, arduino, micropython, makecode or pybricks.")
    ],
    out: NewFolder,
    task: OtherTask = None,
    board: Annotated[
        str | None,
        Option(metavar="NAME", help="Another board, such as mega or microbit-v1."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a brain as a program for a robot to run by itself."""
    from goodbot.brains import load_brain
    from goodbot.hardware.export import export
    from goodbot.hardware.export.sizes import room_on

    _require_found(source)
    loaded, brain = task_on_robot(source, task), load_brain(source)
    result = export(loaded, brain, to, out, board)
    _warn_of_untaught(source)
    if as_json:
        size = result.size._asdict() if result.size else None
        print_json({"out": out, **result._asdict(), "size": size})
        return
    print(f"Wrote {', '.join(path.name for path in result.files)} in {out}.")
    if result.size and result.board:
        flash, memory = room_on(result.board, to)
        print(
            f"It needs about {result.size.flash:,} of the {result.board}'s {flash:,} bytes"
            f" of program space, and {result.size.memory:,} of {memory:,} bytes of memory."
        )
        print(
            f"A step takes it about {1000 * result.size.seconds:.1f} ms, of the"
            f" {1000 * loaded.robot.step_time:g} ms that there are."
        )
    if brain.cue_names:
        # The code's comments are ASCII, which cannot spell every name.
        cues = ", ".join(f"{number} {name!r}" for number, name in enumerate(brain.cue_names))
        print(f"Its cues are numbered: {cues}.")
    if result.unwired:
        print(f"{result.unwired}.")
    _print_steps(result.steps, result.files, result.board)


def _warn_of_untaught(source: Path) -> None:
    if file := summary_file(source):
        from goodbot.files import read_json
        from goodbot.reports.lesson import LessonSummary

        if omission := LessonSummary.parse(read_json(file), file).omission:
            warn(omission)


def _require_found(source: Path) -> None:
    """The lesson page names a kept brain without its folder."""
    if not source.exists() and len(source.parts) == 1:
        folders = [*Path().glob("*/"), *Path().glob("runs/*/")]
        if found := [each / source for each in folders if os.access(each / source, os.R_OK)]:
            newest = max(found, key=lambda file: file.stat().st_mtime)
            raise InputError(f"{source}: there is no such file here; did you mean {newest}?")


def firmware(task: TaskName, out: NewFolder, as_json: Json = False) -> None:
    """Write the program that puts a robot on the tether, for drive, teach and calibrate."""
    from goodbot.hardware.export.firmware import firmware_steps, write_firmware
    from goodbot.tasks import load_task

    loaded = load_task(task)
    files, steps = write_firmware(loaded, out), firmware_steps(loaded, out)
    if as_json:
        print_json({"out": out, "files": files, "steps": steps})
        return
    print(f"Wrote {', '.join(path.name for path in files)} in {out}.")
    _print_steps(steps, files, loaded.wiring.board if loaded.wiring else None)


def _print_steps(steps: list[str], files: list[Path], board: str | None) -> None:
    for number, step in enumerate(steps, 1):
        print(f"{number}. {step}")
    for path in files:
        if path.suffix == ".hex":
            model = "v1" if board == "microbit-v1" else "V2"
            print(f"Or, with no editor, copy {path.name} onto the drive of a micro:bit {model}.")
