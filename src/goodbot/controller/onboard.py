"""The part of a task that a real robot can follow by itself."""

from goodbot.controller.brain_step import BrainLike
from goodbot.controller.derived import DerivedSignals
from goodbot.tasks import Task
from goodbot.tasks.formulas import signals_in
from goodbot.tasks.rules import Goal


def first_goal(task: Task) -> float:
    """The value of the goal that a real robot begins with."""
    test = task.evaluation.punishment
    name = (test and test.goal) or task.episode.goal or next(iter(task.goals), None)
    return task.goals[name].value if name else 0.0


def onboard_goals(task: Task, brain: BrainLike) -> dict[str, Goal]:
    """The goals, if the robot can tell when it reaches them.

    If it cannot, it goes without, unless it would need to know which of them is in force.
    """
    control = DerivedSignals(task)
    for formula in [*brain.input_formulas, *(each.when for each in task.robot.reflexes.values())]:
        control.expression(formula)
    needed = "goal" in control.read
    switches = len(task.goals) > 1 and any(goal.then == "next" for goal in task.goals.values())
    for name, goal in task.goals.items():
        read = signals_in(goal.reached)
        if needed and switches:
            task.require_onboard(read, f"{task.name}: goals.{name}.reached")
        elif not all(task.signal_names[signal] for signal in read):
            return {}
    return task.goals


def onboard_task(task: Task, brain: BrainLike) -> Task:
    """The task as a real robot follows it: without the goals and rules that it cannot sense."""
    return task.model_copy(
        update={
            "goals": onboard_goals(task, brain),
            "rules": {} if why_unjudged(task, brain) else task.rules,
            "episode": task.episode.model_copy(update={"goal": None}),
        }
    )


def why_unjudged(task: Task, brain: BrainLike) -> str | None:
    """What keeps the task's rules from being applied to a real robot, if anything does."""
    if not task.rules:
        return "the task has no rules"
    goals_known = onboard_goals(task, brain) == task.goals
    for name, rule in task.rules.items():
        for signal in (signal for formula in rule.formulas for signal in signals_in(formula)):
            known = goals_known if signal in ("goal", "reached") else task.signal_names[signal]
            if not known:
                return f"rules.{name} reads {signal!r}, which only the simulator knows"
    return None
