"""The report of a match."""

from pathlib import Path

from goodbot.analysis.bouts import Bout
from goodbot.analysis.matches import Match
from goodbot.analysis.statistics import CONFIDENCE
from goodbot.reports.animation import animate
from goodbot.reports.page import Page
from goodbot.runs.folder import RunFolder

MOST_IN_GRID = 8
"""With more contestants, each pair gets a row and not a cell."""


def match_page(match: Match) -> Page:
    """The standings, each pair's result, and an animation of a bout between the best two."""
    standings, names = match.standings, [standing.name for standing in match.standings]
    title = " against ".join(match.names) if len(names) == 2 else f"{len(names)} contestants"
    page = Page(f"{match.task.name}: {title}", outcome(match))
    seconds = match.task.episode.steps * match.task.robot.step_time
    page.table(
        (
            {"rank": rank, "contestant": name, **tally._asdict(), "Won, %": tally.win_percent}
            for rank, name, tally in standings
        ),
        f"Each pair played {match.bouts:,} bouts of at most {seconds:g}\N{NO-BREAK SPACE}s,"
        " changing sides after each. The ranking is by wins less losses. The small figures are 95%"
        " intervals.",
        name="standings",
        headline=True,
    )
    if len(names) > 2:
        _add_pairs(page, match, names)
    bout = match.bout(names[0], names[1])
    page.section("A bout", "The first that ended as most of this pair's did.")
    page.figure(animate(bout.task, bout.trace, by_rules=False), describe_bout(bout))
    return page


def _add_pairs(page: Page, match: Match, names: list[str]) -> None:
    page.section("Pair by pair")
    if len(names) <= MOST_IN_GRID:
        page.table(
            (
                {"contestant": name}
                | {
                    f"against {rival}": None
                    if rival == name
                    else match.tally(name, rival).win_percent
                    for rival in names
                }
                for name in names
            ),
            "The percent of bouts won.",
            headline=True,
        )
    tallies = {(a, b): match.tally(a, b) for n, a in enumerate(names, 1) for b in names[n:]}
    page.table(
        (
            {"contestant": name, "against": rival, **tally._asdict(), "Won, %": tally.win_percent}
            for (name, rival), tally in tallies.items()
        ),
        name="pairs",
    )


def outcome(match: Match) -> str:
    """A sentence or two on the best two, and whether luck could explain the gap between them."""
    first, second = (standing.name for standing in match.standings[:2])
    wins, draws, losses = match.tally(first, second)
    counts = f"{first} won {wins:,}, drew {draws:,} and lost {losses:,} against {second}."
    is_clear = match.p_value(first, second) < 1 - CONFIDENCE
    if not is_clear:
        gap = "That is too close to say which is better."
    elif wins < losses:
        # The leader of a table can lose to the runner-up.
        gap = f"Between these two, {second} is the better by more than luck."
    else:
        gap = "That is more than luck."
    leaders = [standing.name for standing in match.standings if standing.rank == 1]
    lead = f"{first} comes first." if len(leaders) == 1 else f"{len(leaders)} share first place."
    return f"{lead} {counts} {gap}" if len(match.names) > 2 else f"{counts} {gap}"


def describe_bout(bout: Bout) -> str:
    """Who is who in a picture, and who won."""
    seconds = f"{bout.trace['alive'].sum() * bout.task.robot.step_time:.3g}\N{NO-BREAK SPACE}s"
    result = f"{bout.winner} wins" if bout.winner else "A draw"
    return f"{bout.home}, in blue, against {bout.away}. {result} after {seconds}."


def save_match(match: Match, page: Page, out: Path) -> Path:
    """Write a match's page and its tables in a new folder, which is returned."""
    details = {
        "task": match.task.name,
        "contestants": match.names,
        "bouts": match.bouts,
        "seed": match.seed,
    }
    folder = RunFolder.create(out, f"{match.task.name}-match", "match", details, fill=page.save)
    return folder.path
