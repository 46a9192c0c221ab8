"""`goodbot play`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from goodbot.cli.common import (
    Condition,
    Seed,
    folder_of,
    is_brain_file,
    is_run,
    summary_file,
    task_of_brain,
)
from goodbot.cli.serving import Host, NoBrowser, Port, progress_bars
from goodbot.errors import InputError


def play(
    source: Annotated[
        str,
        Argument(metavar="TASK|DIR", help="A task to drive in; a run folder or brain to watch."),
    ],
    replay: Annotated[bool, Option("--replay", help="Show a lesson as it happened.")] = False,
    task: Annotated[str | None, Option(metavar="TASK", help="Watch it in another task.")] = None,
    against: Annotated[
        str | None,
        Option(metavar="SCRIPT|DIR", help="What drives the opponent: a script, a run or a brain."),
    ] = None,
    condition: Condition = None,
    seed: Seed = 0,
    host: Host = None,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Watch a saved brain, or drive a task's robot by keyboard, alone or against an opponent."""
    from goodbot.lessons.lesson import Lesson
    from goodbot.lessons.playing import Player
    from goodbot.tasks import load_task
    from goodbot.web import server
    from goodbot.web.bouts import playroom
    from goodbot.web.classroom import Classroom

    taught = None
    if replay:
        if task or against or condition or seed:
            raise InputError(
                "--replay shows the lesson as it was, with no --task, --against, --condition or"
                " --seed"
            )
        with progress_bars() as progress:
            lesson = Lesson.replay(source, progress=progress)
    elif task or is_run(source) or is_brain_file(source):
        lesson = Lesson(task_of_brain(source, task, condition), Player, seed, start=source)
        taught = _taught(Path(source))
    else:
        lesson = Lesson(load_task(source, condition), Player, seed)
    classroom = Classroom(lesson, "replay") if replay else playroom(lesson, taught, against)
    server.serve(classroom, host, port, not no_browser)


def _taught(source: Path) -> str | None:
    """What a brain was taught, in words or "". None if it learned from its task's rules."""
    from goodbot.files import read_json
    from goodbot.runs.folder import RunFolder

    folder = folder_of(source)
    details = RunFolder(folder).details() if is_run(folder) else {}
    if details.get("kind") != "lesson" and not details.get("reward"):
        return None
    if file := summary_file(source):
        match read_json(file):
            case {"tricks": [{"words": str(words)}]}:
                return words
    return ""
