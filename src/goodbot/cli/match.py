"""`goodbot match`."""

from typing import Annotated

from typer import Argument, Option

from goodbot.cli.common import (
    Condition,
    Json,
    Out,
    Seed,
    Threads,
    other_task,
    print_headlines,
    print_json,
)


def match(
    contestants: Annotated[
        list[str],
        Argument(
            metavar="DIR DIR...",
            help="Run folders, brain files, or names of scripts.",
        ),
    ],
    bouts: Annotated[int, Option(min=1, help="How many bouts each pair plays.")] = 200,
    task: Annotated[
        str | None, Option(metavar="TASK", help="The game. Default: that of the runs.")
    ] = None,
    condition: Condition = None,
    seed: Seed = 0,
    threads: Threads = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Play brains against each other, and write a report with an animation."""
    from goodbot import matches
    from goodbot.reports.match import match_page, save_match
    from goodbot.reports.page import flattened
    from goodbot.runs.folder import NEW_FOLDER, RunFolder

    # A large table takes minutes, and would be lost if it were refused only then.
    if out:
        RunFolder(out).require_empty()
    game = other_task(task, condition)
    result = matches.match(game, contestants, bouts, seed, threads=threads, progress=True)
    if out or not as_json:
        page = match_page(result)
        out = save_match(result, page, out or NEW_FOLDER)
    if as_json:
        names, first = result.names, result.tally()
        standings = [
            flattened({"rank": rank, "name": name, **t._asdict(), "win_percent": t.win_percent})
            for rank, name, t in result.standings
        ]
        pairs = [
            {"name": name, "against": rival, **result.tally(name, rival)._asdict()}
            for number, name in enumerate(names, 1)
            for rival in names[number:]
        ]
        facts = flattened({**first._asdict(), "win_percent": first.win_percent, "bouts": bouts})
        print_json({**facts, "standings": standings, "pairs": pairs, "out": out})
        return
    print_headlines(page)
    print(f"{page.summary}\nReport: {out}/report.html")
