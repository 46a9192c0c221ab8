"""`goodbot tasks` and `new`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from goodbot.cli.common import Json, print_json, print_table
from goodbot.errors import InputError


def tasks(as_json: Json = False) -> None:
    """List the built-in tasks."""
    from goodbot.tasks import built_in, load_task

    listed = [
        {
            "name": name,
            "learner": (task := load_task(name)).learner,
            "conditions": list(task.conditions),
            "description": task.description,
        }
        for name in built_in()
    ]
    if as_json:
        print_json({"tasks": listed})
    else:
        rows = [
            (t["name"], t["learner"], ", ".join(t["conditions"]), t["description"]) for t in listed
        ]
        print_table(["Task", "Learner", "Conditions", "What happens"], rows)


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The file to write, NAME.toml.")],
    source: Annotated[
        str | None,
        Option(
            "--from",
            metavar="TASK",
            help="Copy a built-in task or a TOML file. Default: a starter, or with --robot avoid.",
        ),
    ] = None,
    robot: Annotated[
        str | None, Option(metavar="PRESET", help="Another robot: a preset, or a kit's .toml file.")
    ] = None,
    picture: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own room or track: a photo, drawing, SVG or CSV."),
    ] = None,
    width: Annotated[
        str | None, Option(metavar="LENGTH", help="The real width of what it shows, as in 120cm.")
    ] = None,
    corners: Annotated[
        str | None,
        Option(
            metavar="PIXELS",
            help="In a slanted photo, the mat's corners, clockwise from the top left, as in"
            ' "410,220 3650,260 3980,2800 90,2750".',
        ),
    ] = None,
    height: Annotated[
        str | None, Option(metavar="LENGTH", help="The real height between those corners.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a commented task file to edit."""
    from goodbot.tasks import load_task
    from goodbot.tasks.copying import new_task

    pixels = _read_corners(corners) if corners else None
    path = new_task(
        name, source, robot=robot, picture=picture, width=width, height=height, corners=pixels
    )
    if as_json:
        print_json({"out": path})
        return
    if picture and (course := (layout := load_task(path).layouts[0]).course):
        print(
            f"Found {'a loop' if course.closed else 'an open line'} of {layout.arena.line} tape,"
            f" {course.length:.2f} m long and {course.width * 1000:.0f} mm wide."
        )
    word = f'"{path}"' if " " in str(path) else path
    print(
        f"Wrote {path}. Look at it, then train it:\n  goodbot show {word}\n  goodbot train {word}"
    )


def _read_corners(text: str) -> list[list[float]]:
    numbers = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]
    if len(numbers) != 8:
        raise InputError(
            f"--corners: give the x and y of four corners, which is 8 numbers, not {len(numbers)}"
        )
    return [numbers[first : first + 2] for first in range(0, 8, 2)]
