"""A brain and its controller as a program: C, Arduino, MicroPython, MakeCode or Pybricks."""

import io
import re
import unicodedata
import zipfile
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from goodbot.brains import Brain
from goodbot.brains.fitting import brain_for
from goodbot.controller.lowering import MOTORS, RAW, Controller
from goodbot.controller.onboard import first_goal, onboard_task
from goodbot.errors import InputError, unknown
from goodbot.hardware.export import makecode, microbit
from goodbot.hardware.export.board_code import BoardCode
from goodbot.hardware.export.languages import MICROPYTHON
from goodbot.hardware.export.platforms import platform_for
from goodbot.hardware.export.printer import Printer
from goodbot.hardware.export.rendering import render, sketch_name, write_folder
from goodbot.hardware.export.routines import Routines
from goodbot.hardware.export.sizes import Printed, Size, require_fit
from goodbot.hardware.export.targets import (
    TARGETS,
    Target,
    running_steps,
    targets_for,
    upload_steps,
    why_unsuited,
)
from goodbot.hardware.export.work import PINS_SECONDS, count_work, seconds_waiting
from goodbot.hardware.wired import MissingWiring, Wired, floor_levels
from goodbot.tasks import Task
from goodbot.tasks.boards import BOARDS
from goodbot.tasks.loading import as_task
from goodbot.tasks.wiring import START_DELAY, Button

__all__ = ["TARGETS", "Export", "Program", "Target", "build_program", "export", "targets_for"]

LONGEST_STEP = 500
"""Seconds. MicroPython's microsecond clock cannot time more."""


class Program(NamedTuple):
    """A brain's program for a robot, in memory."""

    name: str
    target: Target
    files: dict[str, str]
    """The text of each file, by its name."""
    steps: list[str]
    """How to put it on the robot, in plain sentences."""
    board: str | None
    """The board that its size was checked for."""
    size: Size | None
    unwired: str | None
    """Why the pins are left for the user to fill in, if they are."""

    def download(self) -> tuple[str, bytes]:
        """The name and the content of one file that holds it all, as its steps name it."""
        if self.target.name == "makecode":
            return f"{self.name}.mkcd", makecode.project_file(self.name, self.files)
        if len(self.files) == 1:
            [(name, text)] = self.files.items()
            return name, text.encode()
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in self.files.items():
                archive.writestr(f"{self.name}/{name}", text)
        return f"{self.name}.zip", packed.getvalue()


class Export(NamedTuple):
    """What `export` wrote. See `Program` for the other fields."""

    files: list[Path]
    board: str | None
    size: Size | None
    unwired: str | None
    steps: list[str]


def export(
    task: Task | str | Path,
    brain: Brain | str | Path,
    to: str,
    out: str | Path,
    board: str | None = None,
) -> Export:
    """Write a brain and its controller into a new folder, as one of TARGETS.

    A program that the board cannot hold, load or run in time is refused. `board` takes the place of
    the wiring's.
    """
    name = sketch_name(Path(out)) if to == "arduino" else Path(out).resolve().name
    program = build_program(task, brain, to, name=name, board=board)
    files: dict[str, str | bytes] = {**program.files}
    if to == "makecode":
        files.update([program.download()])
    elif program.board in ("microbit", "microbit-v1") and not program.unwired:
        files[f"{program.name}.hex"] = microbit.hex_file(program.files["main.py"], program.board)
    written = write_folder(Path(out), files)
    return Export(written, program.board, program.size, program.unwired, program.steps)


def build_program(
    task: Task | str | Path,
    brain: Brain | str | Path,
    to: str | None = None,
    *,
    name: str = "robot",
    board: str | None = None,
) -> Program:
    """What `export` writes, in memory. Without `to`, it is for the target that suits best.

    `name` may be any text. Files are named after its letters and digits.
    """
    task = as_task(task)
    brain = brain_for(task, brain)
    to = to or targets_for(task)[0].name
    if to not in TARGETS:
        raise InputError(unknown("target", to, TARGETS))
    if task.robot.step_time > LONGEST_STEP:
        raise InputError(f"{task.name}: robot.step_time: a board can time at most {LONGEST_STEP} s")
    suitable = [name for name, each in BOARDS.items() if _RUNS_AS.get(to, to) in each.targets]
    if board and board not in suitable:
        raise InputError(f"--to {to}: {unknown('board', board, suitable)}")
    its_own = task.wiring.board if task.wiring and task.wiring.board in suitable else None
    if board and its_own:
        task = task.changed({"wiring.board": board})

    wired, unwired = _wiring_for(task, to)
    if not board and to != "c":
        board = its_own or TARGETS[to].usual_board
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    name = re.sub(r"[^A-Za-z0-9_.-]+", "-", unaccented).lstrip("_.-")[:63] or "robot"
    # A delay may be a rule of the contest, so it holds on any board.
    start = task.wiring.start if task.wiring else START_DELAY
    if start == "button" and not wired:
        start = START_DELAY
    has_button = bool(wired and "reward" in wired.wiring.buttons)
    # MakeCode's own blocks watch the buttons.
    watches = has_button and to != "makecode" and (start == "button" or bool(brain.cue_names))
    printed = _print(task, brain, wired, to, board, name, start=start, watches_button=watches)
    size = (
        require_fit(printed, _RUNS_AS.get(to, to), board, task.robot.step_time) if board else None
    )

    files = printed.files
    if (to, board) == ("micropython", "microbit-v1"):
        files = {"main.py": microbit.in_pieces(files["main.py"])}
    steps = upload_steps(to, name, board)
    steps += running_steps(to, start, bool(brain.cue_names), has_button)
    if unwired := None if to == "c" else unwired:
        steps.insert(0, "The pins are left for you to fill in: see read and drive in the code.")
    return Program(name, TARGETS[to], files, steps, board, size, unwired)


_RUNS_AS = {"c": "arduino"}


def _wiring_for(task: Task, to: str) -> tuple[Wired | None, str | None]:
    try:
        wired = Wired.of(task)
    except MissingWiring as error:
        return None, str(error)
    reason = why_unsuited(wired, to)
    return (None, f"{task.name}: {reason}") if reason else (wired, None)


def _print(
    task: Task,
    brain: Brain,
    wired: Wired | None,
    to: str,
    board: str | None,
    name: str,
    *,
    start: str | float,
    watches_button: bool,
) -> Printed:
    controller = Controller(onboard_task(task, brain), brain, show_outputs=True)
    scales = {name: wire.scale for name, wire in wired.sensors.items()} if wired else {}
    paragraphs, platform = controller.on_robot(scales), platform_for(to, board)
    given = [controller.brain.inputs, controller.brain.outputs]
    in_brain = Printer(platform.language, "brain", given)
    in_controller = Printer(platform.language, "state", [RAW, MOTORS])
    if platform.language is MICROPYTHON:
        in_controller.share_file_with(in_brain)
    code, waiting = None, PINS_SECONDS
    if wired and to != "c":
        buttons: list[Button] = ["reward"] if watches_button else []
        routines = Routines(wired, buttons, floor_levels(task, wired), reads_once_a_step=True)
        code, waiting = BoardCode(routines, platform), seconds_waiting(routines, wired)
    files = render(
        _templates(to, name),
        task,
        wired=wired,
        platform=platform,
        board=code,
        start=start,
        watches_button=watches_button,
        brain=brain,
        brain_step=in_brain.code(controller.brain_step),
        in_brain=in_brain,
        controller_step=in_controller.code(*paragraphs),
        in_controller=in_controller,
        scales=scales,
        echoes_wait=wired.echoes_wait if wired else 0,
        starts={"goal": first_goal(task)} | {name: each.start for name, each in task.state.items()},
    )
    if to == "makecode":
        files["pxt.json"] = makecode.configuration(name)
    work = count_work(chain(controller.brain_step, *paragraphs))
    return Printed(files, in_brain, in_controller, work, waiting)


def _templates(to: str, name: str) -> dict[str, str]:
    if to == "makecode":
        return makecode.TEMPLATES
    if to in ("micropython", "pybricks"):
        return {"main.py": "python/robot.py"}
    templates = {
        file: f"c/{file}" for file in ("brain.h", "controller.h", "controller.c", "brain.c")
    }
    if to == "arduino":
        templates |= {"board.h": "arduino/board.h", f"{name}.ino": "arduino/robot.ino"}
    return templates
