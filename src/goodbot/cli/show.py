"""`goodbot show`."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

from goodbot.cli.common import (
    Condition,
    Json,
    TaskSettings,
    is_brain_file,
    is_calibration,
    print_json,
)
from goodbot.errors import InputError, unknown, warn

KINDS = ("png", "svg", "pdf", "jpg", "jpeg")
DPI = 240


def show(
    source: Annotated[
        str,
        Argument(
            metavar="TASK|MAP|DIR",
            help="A task; a ROS map, maze file or wall picture; or a run folder.",
        ),
    ],
    out: Annotated[
        Path | None,
        Option(
            metavar="PICTURE",
            help="A new .png, .svg, .pdf or .jpg file, or .html for a run's report."
            " Default: NAME.png, or no picture with --json.",
        ),
    ] = None,
    condition: Condition = None,
    settings: TaskSettings = None,
    width: Annotated[
        str | None,
        Option(metavar="LENGTH", help="The real width of a wall picture, such as 2.5 or 80cm."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Draw an arena with the robot and its sensors, or a trained brain's paths."""
    from goodbot.reports.arena import draw_arena
    from goodbot.reports.drawing import Drawing, encode
    from goodbot.tasks.layout import is_map, load_map
    from goodbot.tasks.loading import built_in, load_task, parse_settings

    if is_brain_file(source):
        raise InputError(f"{source}: a brain's file has no arena to draw; give its run folder")
    is_run = Path(source).is_dir() and not is_calibration(source)
    if is_run and source in built_in():
        is_run = False
        warn(f"{source}: this is the built-in task; for the folder of that name, write ./{source}")
    kind, kinds = out.suffix[1:].lower() if out else "png", (*KINDS, "html") if is_run else KINDS
    if kind not in kinds:
        raise InputError(f"{out}: {unknown('kind of picture', kind, kinds)}")
    if (condition or settings) and (is_run or is_map(source)):
        raise InputError(f"{source}: --condition and --set change a task, and this is not one")
    draw: Callable[[], list[Drawing]]
    if is_run:
        from goodbot.reports.behavior import draw_run
        from goodbot.reports.run import run_page
        from goodbot.runs.run import load_run

        run = load_run(source)
        layout, draw = run.task.layouts[0], partial(draw_run, run)
    elif is_map(source):
        layout, draw = load_map(source, cast(Any, width)), lambda: [draw_arena(layout)]
    else:
        from goodbot.reports.task import draw_task

        task = load_task(source, condition, parse_settings(settings or []))
        layout, draw = task.layouts[0], partial(draw_task, task)
    is_picture = is_map(source) and layout.arena.wall_picture
    if width is not None and not is_picture:
        raise InputError(f"{source}: --width is the width of a wall picture, and this is not one")
    if out or not as_json:
        content = run_page(run).html().encode() if kind == "html" else encode(draw(), kind, DPI)
        out = _write_new(out or _free_name(Path(source).resolve().stem), content)
    if as_json:
        print_json({**layout.facts(), "out": out})
    else:
        note = " (unless you give its --width)" if is_picture and width is None else ""
        print(f"{_in_words(layout.facts(), note)}\nPicture: {out}")


def _in_words(facts: dict[str, Any], note: str) -> str:
    cells = [f"{count:,} {state} cells" for state, count in facts.get("cells", {}).items()]
    count = facts["walls"]
    walls = [f"{count:,} {'wall' if count == 1 else 'walls'}"] if count else []
    if course := facts.get("course"):
        walls.append(f"a {course['length']:.2f} m {'loop' if course['closed'] else 'open course'}")
    return ", ".join([f"{facts['width']:g} × {facts['height']:g} m{note}", *walls, *cells])


def _free_name(stem: str) -> Path:
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    return next(path for ending in endings if not (path := Path(f"{stem}{ending}.png")).exists())


def _write_new(path: Path, content: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError as error:
        raise InputError(
            f"{error.filename}: this exists and will not be overwritten; choose another --out"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot write this file: {error.strerror}") from None
    return path
