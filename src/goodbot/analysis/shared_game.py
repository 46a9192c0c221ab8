"""What the runs in a match decide together, whatever order they are given in."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from goodbot.analysis.bouts import in_place_of, opponents_in, referee_of
from goodbot.errors import InputError
from goodbot.tasks import Task

Runs = Mapping[str, Task]
"""The task of each contestant that has one, by the contestant's name."""


def shared_game(runs: Runs) -> Task:
    """The most usual of the runs' tasks, if they agree on the arena, the bodies and who wins."""
    usual = _most_usual(runs)
    game = runs[usual]
    ours = _game_in(game)
    for name, task in runs.items():
        theirs = _game_in(task)
        if unlike := [part for part in ours if ours[part] != theirs[part]]:
            raise InputError(
                f"{usual} ({game.name}) and {name} ({task.name}) are runs of unlike games: they"
                f" differ in {', '.join(unlike)}; to play both in one game, name it with --task"
            )
    return game


def lender(runs: Runs, borrower: str, script: str | None = None) -> Task:
    """The task that lends its robot to a brain's file, or its robot and `script` to a script.

    The robot can decide a match, so runs that would lend unlike ones are refused.
    """
    usual = _most_usual(runs)
    ours = runs[usual]
    for name, task in runs.items():
        if script and task.scripts[script] != ours.scripts[script]:
            raise InputError(
                f"{borrower}: {usual} and {name} have unlike scripts of this name; give --task a"
                " game with the one that should play"
            )
        if in_place_of(ours.robot, task.robot) != ours.robot:
            raise InputError(
                f"{borrower} has no robot of its own, and those of {usual} and {name} differ; give"
                f" --task a game with {'this script and ' if script else ''}the robot for it"
            )
    return ours


def _most_usual(runs: Runs) -> str:
    """The run with the step and the length of a bout that most have.

    Among equals it has the longer bout and the shorter step, which cut nobody short.
    """
    paces = {name: (task.robot.step_time, task.episode.steps) for name, task in runs.items()}
    same_pace, same_title = Counter(paces.values()), Counter(task.name for task in runs.values())

    def standing(name: str) -> tuple[float, ...]:
        step, steps = paces[name]
        return same_pace[step, steps], round(step * steps, 6), -step, same_title[runs[name].name]

    return max(sorted(runs), key=standing)


def _game_in(task: Task) -> dict[str, Any]:
    """What two runs must share, by the words for it.

    Their robots may differ, and so may rewards that neither end a bout nor decide it.
    """
    taken, referee = opponents_in(task), referee_of(task)
    places = {"count", "teammate", "start", "turned", "robot"}
    others = {name: other.model_dump(include=places) for name, other in task.others.items()}
    drivers = {
        name: (task.scripts[other.script] if other.script else other.brain)
        for name, other in task.others.items()
        if name not in taken
    }
    return {
        "their arenas": (task.arenas, task.evaluation.arena),
        "their objects": task.objects,
        "their sides": (task.robot.count, others, drivers),
        "match.points": task.match,
        "what ends or decides a bout": (
            list(referee["rules"].values()),
            [referee[part] for part in ("goals", "signals", "state")],
            task.episode.goal,
        ),
    }
