"""An episode that plays in the page: a picture of the arena, and a script that moves the bodies."""

import numpy as np
from markupsafe import Markup

from goodbot.analysis.traces import from_start
from goodbot.reports import style
from goodbot.reports.arena import draw_arena, frame
from goodbot.reports.bodies import other_bodies, outlines_of
from goodbot.reports.geometry import arc
from goodbot.reports.page import render
from goodbot.reports.paths import Route, route_of, route_signals, view_of
from goodbot.reports.robot import Outline, beams, body_outlines, drawn_readings, sensor_outline
from goodbot.sim.trace import Trace
from goodbot.tasks import Task
from goodbot.tasks.layout import Bounds
from goodbot.tasks.roster import BodyGroup

LONGEST_SECONDS = 60
"""An episode that would take longer is played faster."""
MOST_POSES = 20_000
"""Of the other bodies together. With more, steps are left out, and the player fills them in."""


def animation_signals(task: Task) -> list[str]:
    """What a trace must hold for `animate`."""
    return [*route_signals(task), *beams(task.robot), "goal", "rule", "reached", "punished"]


def animate(task: Task, trace: Trace, by_rules: bool = True) -> Markup:
    """A player for a trace's first episode. `by_rules` adds what the rules say of each step."""
    robot, route = task.robot, route_of(task, trace)
    view, steps = view_of(route), len(route.actions)
    outlines = {
        name: sensor_outline(robot.body, sensor) for name, sensor in drawn_readings(robot).items()
    }

    def values(name: str) -> np.ndarray:
        return from_start(trace, name)[0, : steps + 1].astype(float)

    goals = {np.float32(goal.value): f"goal: {name}" for name, goal in task.goals.items()}
    rules = {index: f"rule: {name}" for index, name in enumerate(task.rules) if by_rules}
    notes = zip(
        [f"action: {action}" for action in route.actions],
        map(goals.get, trace["goal"][0]),
        map(rules.get, trace["rule"][0].tolist()),
        strict=False,
    )
    episode = {
        "places": route.poses[:, :2].round(4).tolist(),
        "headings": np.unwrap(route.poses[:, 2], period=360).round().tolist(),
        "punished": values("punished").astype(int).tolist() if by_rules else [],
        "notes": ["start", *(" · ".join(filter(None, note)) for note in notes)],
        "beams": {
            name: {"at": beam.at, "shares": (values(name) / beam.reach).round(3).tolist()}
            for name, beam in beams(robot).items()
        },
        "others": _other_bodies(route),
        "stepSeconds": robot.step_time,
        "stepsASecond": max(1 / robot.step_time, 3, steps / LONGEST_SECONDS),
    }
    return render(
        "animation.html",
        arena=draw_arena(route.layout, view).svg(),
        frame=frame(view),
        window=None if view == route.layout.bounds else _insets(view),
        parts=[*(("", part) for part in body_outlines(robot.body)), *outlines.items()],
        groups=[_picture(group, view) for group, _ in other_bodies(task.roster)],
        episode=episode,
    )


def _insets(view: Bounds) -> str:
    """The margins around a view, for CSS. The bottom comes first, as the overlay is upside down."""
    left, bottom, right, top = edges = frame(view)
    shares = np.abs(np.subtract(view, edges)) / ([right - left, top - bottom] * 2)
    return " ".join(f"{share:.2%}" for share in np.roll(shares, -1))


def _picture(group: BodyGroup, view: Bounds) -> list[Outline]:
    left, _, right, _ = frame(view)
    point = (right - left) / style.WIDTH
    glow = [Outline(arc(6 * point), style.YELLOW, width=0, opacity=0.7)] if group.lamp else []
    return [*glow, *outlines_of(group, point)]


def _other_bodies(route: Route) -> dict[str, object]:
    """For each group and body, x and y in millimeters and the heading, at evenly spread moments."""
    steps = len(route.actions)
    moments = np.linspace(0, steps, min(steps + 1, max(2, MOST_POSES // len(route.roster))))

    def track(values: np.ndarray) -> list[int]:
        rounded = np.interp(moments, np.arange(steps + 1), values).round().astype(int).tolist()
        return rounded if min(rounded) < max(rounded) else rounded[:1]

    x, y, headings = route.bodies.T
    parts = 1000 * x, 1000 * y, np.unwrap(headings, period=360)
    return {
        "momentsAStep": (len(moments) - 1) / steps,
        "groups": [
            [[track(part[number]) for part in parts] for number in numbers]
            for _, numbers in other_bodies(route.roster)
        ],
    }
