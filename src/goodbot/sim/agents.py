"""One world whose robots are each driven from outside, as the agents of a parallel environment."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from goodbot.brains import Brain
from goodbot.sim import rows
from goodbot.sim.drivers import Driver
from goodbot.sim.program import DRIVE, MOVE
from goodbot.sim.robots import Robots
from goodbot.tasks import Task


class Agents:
    """The robots of some groups, of which the first is that of the task's own robot.

    `signals` has the formulas that each robot of a group reports, by the group's name. `brain`
    never thinks.
    """

    def __init__(self, task: Task, brain: Brain, signals: Mapping[str, Sequence[str]]) -> None:
        drivers = {name: Driver(watched=formulas) for name, formulas in signals.items()}
        self.world = Robots(task, brain, signals=next(iter(signals.values())), drivers=drivers)
        """The world itself, to seed, reset and look at."""
        groups = {label: g.name for label, g in task.roster.labels.items() if g.name in signals}
        bodies = self.world.program.bodies
        ends = {label: f"@{label}" if label in bodies else "" for label in groups}
        names = [each + ends[label] for label, name in groups.items() for each in signals[name]]
        self._reported = self.world.rows(names)
        firsts = [bodies[label][1] if label in bodies else 0 for label in groups]
        self._motors = np.add.outer(firsts, [rows.MOTOR_A, rows.MOTOR_B])

    def observe(self) -> NDArray[np.float32]:
        """Begin a step. Returns every agent's signals, one after another."""
        return self._run("observe", "tally")

    def act(self, motors: NDArray[np.float32], *, observe: bool) -> NDArray[np.float32]:
        """End a step with these motors, (agents, 2). With `observe`, begin the next one too."""
        self.world.block.array[0, self._motors] = motors[..., None]
        following = ["observe"] if observe else []
        return self._run(*DRIVE, *MOVE, "derive", "judge", *following, "tally")

    def _run(self, *phases: str) -> NDArray[np.float32]:
        return self.world.block.run_once(self.world.table(*phases), self._reported)[:, 0].copy()
