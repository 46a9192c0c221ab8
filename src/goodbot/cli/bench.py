"""`goodbot bench`."""

from typing import Annotated

from typer import Argument, Option

from goodbot.cli.common import Device, Json, Threads, print_json, print_table
from goodbot.errors import InputError


def bench(
    tasks: Annotated[
        list[str] | None, Argument(metavar="[TASK]...", help="Default: every built-in task.")
    ] = None,
    threads: Threads = None,
    device: Device = "cpu",
    specialize: Annotated[
        bool, Option("--specialize", help="First compile each task's step, as a long job does.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Measure how many robot steps a second this machine simulates."""
    from goodbot.sim.episodes import thread_count
    from goodbot.sim.speed import steps_per_second
    from goodbot.tasks import built_in, load_task

    if device == "cuda" and specialize:
        raise InputError("--specialize is for --device cpu")
    most = thread_count(threads)
    counts = [most] if device == "cuda" else sorted({1, most})
    results = [
        (name, count, steps_per_second(task, count, device, specialize))
        for name, task in [(name, load_task(name)) for name in tasks or built_in()]
        for count in counts
    ]
    if as_json:
        keys = "task", "threads", "steps_per_second"
        print_json(
            {"device": device, "results": [dict(zip(keys, row, strict=True)) for row in results]}
        )
    else:
        rows = [(task, count, rate / 1e6) for task, count, rate in results]
        print_table(["Task", "Threads", "Million steps a second"], rows)
