"""What a task asks of the robot: its goals, the state that it keeps, and the rules."""

from typing import Literal

from goodbot.model import Model
from goodbot.tasks.formulas import Formula
from goodbot.tasks.units import Number

LARGEST_STATE = 1e9


class State(Model):
    """A signal that is kept from step to step, such as a battery, a timer, a latch or a counter."""

    start: Number = 0.0
    """Its value when an episode begins."""
    next: Formula
    """Its value after each step, from the new readings. Here all state still has its old value."""


class Goal(Model):
    """Something to reach. One goal is in force at a time."""

    reached: Formula
    """When it counts as reached."""
    value: Number = 1.0
    """What the `goal` signal reads while it is in force. Each goal needs its own."""
    then: Literal["next", "end"] = "next"
    """Go on to the next goal (after the last, the first), or end the episode."""


class Rule(Model):
    """Gives a step its reward. Rules are tried in order, and the first that applies wins."""

    when: Formula | None = None
    """When it applies. Without: always."""
    reward: Number | Formula
    """A number or a formula. Negative is punishment."""
    withheld: bool = False
    """The learner gets 0 instead, but the step still counts in percent punished."""
    ends: bool = False
    """End the episode."""

    @property
    def formulas(self) -> list[str]:
        """Its condition and its reward, where those are formulas."""
        return [part for part in (self.when, self.reward) if isinstance(part, str)]


def arrival(goals: dict[str, Goal]) -> str | None:
    """A formula for "reached a goal that ends the episode". None if there is no such goal."""
    last = [f"goal == {goal.value}" for goal in goals.values() if goal.then == "end"]
    return f"reached and ({' or '.join(last)})" if last else None
