"""The sections of a run's report that show what its brain does."""

import numpy as np

from goodbot.analysis.evaluation import evaluation_task
from goodbot.analysis.sparring import against_each, self_plays
from goodbot.analysis.travels import cause_of_end, ending_in_words
from goodbot.brains import Brain
from goodbot.reports import style
from goodbot.reports.animation import animate, animation_signals
from goodbot.reports.bodies import bodies_key
from goodbot.reports.drawing import Drawing
from goodbot.reports.page import Page
from goodbot.reports.paths import ACTION_KEY, Route, draw_route, route_of
from goodbot.runs.run import Run
from goodbot.sim.scoring import record
from goodbot.sim.trace import Trace, goal_legs
from goodbot.tasks import Task

EPISODES = 4
MOST_OPPONENTS = 6
MOST_STEPS = 3000
LAPS = 2
"""On a course, episodes last at least as long as this many laps at top speed."""
CYCLING_STEPS = 120
"""Where goals take turns, episodes last at least this long, to show several turns."""


def add_behavior(page: Page, run: Run) -> None:
    """Add the brain's paths where it is evaluated, and an animation of the first."""
    task = evaluation_task(run.task)
    replays = _replays(task, run.brain)
    page.section("Paths", path_key(task, run.brain))
    page.figures(_draw_replays(run.brain, replays))
    page.section("Animation")
    opponent, task, trace = replays[0]
    player = animate(task, trace, by_rules=not (run.reward or run.details.get("reward")))
    page.figure(player, f"The first episode, with the robot at its true size. {opponent}".strip())


def draw_run(run: Run) -> list[Drawing]:
    """A run's paths where it is evaluated, or a lesson's where it was taught."""
    task = run.task if run.details.get("kind") == "lesson" else evaluation_task(run.task)
    return _draw_replays(run.brain, _replays(task, run.brain))


def _replays(task: Task, brain: Brain) -> list[tuple[str, Task, Trace]]:
    """A task's `replay`; or for self-play one against each script, with the words that say so."""
    if not self_plays(task):
        return [("", task, replay(task, brain))]
    games = list(against_each(task).items())[:MOST_OPPONENTS]
    episodes = max(1, EPISODES // len(games))
    return [(f"Against {name}.", game, replay(game, brain, episodes)) for name, game in games]


def _draw_replays(brain: Brain, replays: list[tuple[str, Task, Trace]]) -> list[Drawing]:
    return [
        drawing.captioned(opponent)
        for opponent, task, trace in replays
        for drawing in draw_paths(task, brain, trace)
    ]


def replay(task: Task, brain: Brain, episodes: int = EPISODES, steps: int | None = None) -> Trace:
    """Episodes from the starts that are kept for evaluation, with all that their pictures show."""
    steps = max(steps or task.episode.steps, CYCLING_STEPS if task.goals_take_turns else 1)
    if course := task.layouts[0].course:
        stride = task.robot.top_speed * task.robot.step_time
        steps = max(steps, round(LAPS * course.length / stride))
    signals = [*animation_signals(task), "ended"]
    return record(task, brain, episodes, min(steps, MOST_STEPS), signals=signals, fresh=True)


def path_key(task: Task, brain: Brain) -> str:
    """A sentence or two that tell a reader what the marks in `draw_paths` mean."""
    key = "An arrowhead marks the robot's center and heading."
    if _picks(task, brain):
        key += f" Beside it is the action that led there: {ACTION_KEY}"
    if len(task.roster) > 1:
        key += (
            f" {bodies_key(task.roster)} Bodies are drawn where they ended; small marks are starts."
        )
    return key


def draw_paths(task: Task, brain: Brain, trace: Trace) -> list[Drawing]:
    """The episodes of a `replay`. Where goals take turns, a typical way to each goal instead."""
    routes = [route_of(task, trace, episode) for episode in range(len(trace["x"]))]
    labels = _picks(task, brain)
    if task.goals_take_turns:
        return [
            draw_route(route, style.series_color(index), labels).captioned(caption)
            for index, (route, caption) in enumerate(_typical_legs(task, trace, routes))
        ]
    # A task with one start and no noise has only one path.
    distinct = {route.bodies.tobytes(): episode for episode, route in enumerate(routes)}
    return [
        draw_route(routes[episode], labels=labels).captioned(_caption(task, trace, episode))
        for episode in distinct.values()
    ]


def _picks(task: Task, brain: Brain) -> bool:
    """Whether the brain picks among a few actions."""
    return brain.decoding(task.robot) != "continuous"


def _caption(task: Task, trace: Trace, episode: int) -> str:
    steps = np.count_nonzero(trace["alive"][episode])
    seconds = f"{steps * task.robot.step_time:.4g}\N{NO-BREAK SPACE}s"
    if ending := cause_of_end(task, trace, episode):
        words = ending_in_words(ending)
        return f"{words[0].upper()}{words[1:]} after {seconds}."
    goals = f" Goals reached: {np.count_nonzero(trace['reached'][episode])}." if task.goals else ""
    return f"{seconds} from its start.{goals}"


def _typical_legs(task: Task, trace: Trace, routes: list[Route]) -> list[tuple[Route, str]]:
    """For each goal, its way there of median length; if there is none, a try that failed."""
    chosen = []
    for name, goal in task.goals.items():
        in_force = trace["goal"] == np.float32(goal.value)
        legs = sorted(
            (stop - first, episode, first)
            for episode in range(len(routes))
            for first, stop in goal_legs(trace, episode)
            if in_force[episode, first]
        )
        if legs:
            steps, episode, first = legs[len(legs) // 2]
            caption = f"Goal {name}: reached in {steps} steps, the median of {len(legs)} times."
        elif in_force.any():
            (episode, first), steps = np.argwhere(in_force)[0], task.episode.steps
            caption = f"Goal {name}: not reached in {len(routes)} episodes."
        else:
            continue
        chosen.append((routes[episode].part(first, first + steps), caption))
    return chosen
