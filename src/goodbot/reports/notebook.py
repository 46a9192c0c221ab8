"""How tasks, brains, runs and matches show themselves in a notebook."""

from goodbot.analysis.matches import Match
from goodbot.brains import Brain
from goodbot.reports.brain import draw_each_trick
from goodbot.reports.match import match_page
from goodbot.reports.page import Page
from goodbot.reports.run import run_page
from goodbot.reports.task import draw_task
from goodbot.runs.run import Run
from goodbot.tasks import Task


def as_html(thing: object) -> str:
    """What a notebook shows of a task, a brain, a run or a match."""
    match thing:
        case Run():
            page = run_page(thing)
        case Match():
            page = match_page(thing)
        case Brain():
            page = Page("")
            page.figures(draw_each_trick(thing))
        case Task():
            page = Page(thing.name, thing.description)
            page.figures(draw_task(thing))
            page.table(
                (
                    {"rule": name, "when": rule.when or "always", "reward": rule.reward}
                    for name, rule in thing.rules.items()
                ),
                "The first rule that applies gives a step its reward.",
            )
    return page._repr_html_()
