"""Complementary reinforcement back-propagation (Ackley and Littman), as Meeden uses it.

One network lives one long life. Each output S is the chance of a bit, and the bits O that are drawn
set the motors. After a reward the error O - S is back-propagated, and after a punishment
(1 - O) - S: steps 1 to 7 in section III.A of L. A. Meeden, "An incremental approach to developing
intelligent neural network controllers for robots" (1996). The simulator takes those steps.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

from goodbot.brains import Brain, Genomes
from goodbot.errors import InputError, unknown
from goodbot.judges.python import as_judge
from goodbot.learners.base import Learner
from goodbot.sim.lowering.learning import Reinforcement
from goodbot.sim.robots import Robots
from goodbot.tasks import Task

_Rate = Annotated[float, Field(ge=0, le=100)]


class Crbp(Learner):
    """One robot whose network is trained after every step, toward or away from what it did."""

    class Settings(Learner.Settings):
        reward_rate: _Rate = 0.3
        """The learning rate after a reward."""
        punish_rate: _Rate = 0.1
        """The learning rate after a punishment."""
        rule_rates: dict[str, _Rate] = {}
        """A rate of its own for each named rule."""
        stretch: float = Field(2.0, ge=0, le=1000)
        """A bit is 1 with chance (output - 0.5) × stretch + 0.5. The paper's wording is 1."""
        max_actions: int = Field(750_000, ge=1, le=10**12)
        """Actions before it gives up."""
        window: int = Field(5000, ge=1, le=1_000_000)
        """Actions in a round."""
        criterion: float | None = Field(None, ge=0, le=100)
        """Stop once at most this percent of a round's actions is punished."""
        restart: bool = True
        """Begin a new episode after the task's steps. The paper never does."""

        def reinforcement(self, task: Task, brain: Brain) -> Reinforcement:
            """These settings as the simulator takes them, checked against a task and a brain."""
            if brain.decoding(task.robot) == "choice":
                raise InputError(
                    "crbp draws each output as a bit of its own, so it cannot train a brain that"
                    ' picks its highest output; set brain.decoding = "bits" for a new brain,'
                    " or choose another --learner"
                )
            rules = list(task.rules)
            for name in self.rule_rates.keys() - set(rules):
                raise InputError(f"rule_rates: {unknown('rule', name, rules)}")
            own = tuple((rules.index(name), rate) for name, rate in self.rule_rates.items())
            return Reinforcement(self.stretch, self.reward_rate, self.punish_rate, own)

    needs = ("differentiable",)
    checkpointed: ClassVar[tuple[str, ...]] = ("actions",)

    settings: Settings
    actions: int = 0

    def begin(self) -> None:
        if self.problem.device != "cpu":
            raise InputError("crbp trains one robot, which a GPU cannot speed up; use --device cpu")
        self._robots = self._new_robots(1)
        self.start_from(self.best)

    def _new_robots(self, count: int) -> Robots:
        problem = self.problem
        return Robots(
            problem.task,
            problem.brain,
            count,
            seed=[problem.seed_for("life")] * count,
            signals=None if problem.reward else [],
            sums=["reward", "punished"],
            episode_steps=problem.task.episode.steps if self.settings.restart else None,
            reinforcement=self.settings.reinforcement(problem.task, problem.brain),
        )

    def start_from(self, genome: Genomes) -> None:
        """Give the robot another genome, before its first round."""
        self._robots.genomes = self.best = genome
        self._state = self._robots.states[0]

    def unused_settings(self) -> dict[str, str]:
        if self.settings.max_actions < self.settings.window and self.has_criterion:
            return {"criterion": "when max_actions is less than the window that it is tested on"}
        return {}

    def state(self) -> dict[str, Any]:
        return super().state() | {"rows": self._robots.describe_state(self._state)}

    def restore(self, state: dict[str, Any]) -> None:
        self._state = self._robots.state_from(state.pop("rows"))
        super().restore(state)

    def advance(self) -> dict[str, float]:
        return self.advance_together([self])[0]

    @classmethod
    def advance_together(cls, trials: Sequence[Self]) -> list[dict[str, float]]:
        """The trials' robots take their steps side by side."""
        leader = trials[0]
        if leader._robots.count != len(trials):
            leader._robots = leader._new_robots(len(trials))
        robots, settings = leader._robots, leader.settings
        steps = min(settings.window, settings.max_actions - leader.actions)
        robots.states = [trial._state for trial in trials]
        if len(robots.task.arenas) > 1:
            robots.arena = leader.actions // settings.window % len(robots.task.arenas)
            robots.reset()
        robots.clear_sums()
        reward = leader.problem.reward
        robots.advance(steps, as_judge(robots.task, reward) if reward else None)
        history = []
        ends = robots.states, robots.genomes, robots["sum punished"], robots["sum reward"]
        for trial, state, genome, punishments, total in zip(trials, *ends, strict=True):
            trial._state, trial.best = state, genome
            trial.actions += steps
            trial.problem.actions += steps
            punished = 100 * float(punishments) / steps
            if settings.criterion is not None and steps == settings.window:
                trial.converged = punished <= settings.criterion
            history.append({"punished_percent": punished, "mean_reward": float(total) / steps})
        return history

    @property
    def progress(self) -> float:
        return self.actions / self.settings.max_actions
