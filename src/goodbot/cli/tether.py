"""`goodbot sense` and `drive`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from goodbot.cli.common import (
    Json,
    Out,
    Seed,
    Settings,
    TaskName,
    is_brain_file,
    print_json,
    print_table,
    task_on_robot,
)
from goodbot.cli.export import OtherTask
from goodbot.errors import InputError

Serial = Annotated[
    str,
    Option(metavar="PORT", help="The robot's port, a URL such as socket://HOST:PORT, or auto."),
]


def sense(task: TaskName, serial: Serial = "auto", as_json: Json = False) -> None:
    """Show the tethered robot's sensors and buttons, live, to check its wiring."""
    import time

    from rich.live import Live
    from rich.table import Table

    from goodbot.hardware.tether import connect
    from goodbot.tasks import load_task

    with connect(load_task(task), serial) as tether, suppress(KeyboardInterrupt):
        if as_json:
            raw = tether.raw()
            readings = tether.wired.readings(raw)
            print_json({"raw": dict(zip(readings, raw, strict=True)), "readings": readings})
            return
        presses: list[int] = []
        with Live(auto_refresh=False) as screen:
            while True:
                raw, table = tether.raw(), Table("Ctrl-C stops", "Raw", "Reading", box=None)
                readings = tether.wired.readings(raw)
                for name, value in zip(readings, raw, strict=True):
                    table.add_row(name, str(value), f"{readings[name]:.3f}")
                presses += tether.presses()
                for name in tether.wired.wiring.buttons:
                    count = presses.count(1 if name == "reward" else -1)
                    table.add_row(f"{name} presses", str(count))
                screen.update(table, refresh=True)
                time.sleep(0.1)


def drive(
    source: Annotated[
        str,
        Argument(metavar="DIR|BRAIN", help="A run folder or a brain; with --learn, a task too."),
    ],
    serial: Serial = "auto",
    steps: Annotated[
        int | None, Option(min=1, max=10**6, help="Default: as in the task's evaluation.")
    ] = None,
    task: OtherTask = None,
    learn: Annotated[bool, Option("--learn", help="CRBP learns from the task's rules.")] = False,
    settings: Settings = None,
    seed: Seed = 0,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Run a brain on the tethered robot, log it, and compare it with the simulator."""
    import numpy as np

    from goodbot.brains import blank_brain, load_brain
    from goodbot.hardware.transplant import transplant
    from goodbot.learners.crbp import Crbp
    from goodbot.runs.settings import learner_settings, sort_settings
    from goodbot.tasks.loading import load_task, parse_settings

    of_task, of_crbp = sort_settings("crbp", Crbp.Settings, parse_settings(settings or []))
    if of_crbp and not learn:
        raise InputError(f"{min(of_crbp)}: this is not a key of the task; CRBP's need --learn")
    if learn and not (is_brain_file(source) or Path(source, "brain.json").is_file()):
        loaded = load_task(task or source, changes=of_task)
        brain = blank_brain(loaded)
        brain = brain.with_genome(brain.random_genomes(np.random.default_rng(seed), 1)[0])
    else:
        loaded, brain = task_on_robot(source, task, changes=of_task), load_brain(source)
    crbp = learner_settings(loaded, "crbp", Crbp.Settings, of_crbp)
    reinforcement = crbp.reinforcement(loaded, brain) if learn else None
    result = transplant(
        loaded, brain, serial, steps, reinforcement=reinforcement, seed=seed, out=out, progress=True
    )
    if as_json:
        print_json(result._asdict())
        return
    figures = [result.punished_percent, result.simulated_punished_percent]
    if figures != [None, None]:
        print_table([f"{result.steps:,} steps", "Robot", "Simulator"], [["Punished, %", *figures]])
    if result.unjudged:
        print(f"The robot is not judged: {result.unjudged}.")
    if result.late_steps:
        print(f"{result.late_steps:,} steps were late. If many are, raise robot.step_time.")
    print(f"Log: {result.out / 'log.csv'}")
