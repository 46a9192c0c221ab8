"""The result of training or teaching."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from goodbot.analysis.evaluation import evaluate
from goodbot.analysis.figures import Evaluation
from goodbot.brains import Brain, load_brain
from goodbot.display import Displayable
from goodbot.errors import warn
from goodbot.files import read_json
from goodbot.judges import stored_reward
from goodbot.judges.preference import Preference
from goodbot.judges.python import Reward
from goodbot.model import Model
from goodbot.plugins import name_of
from goodbot.runs.folder import RunFolder, read_history
from goodbot.tasks import Task
from goodbot.tasks.evaluation import Published
from goodbot.tasks.rules import arrival


class Result(Model):
    """`result.json`, which is there once a training run has ended."""

    format: int = 1
    converged: bool | None = None
    actions: int = 0
    seconds: float = 0.0
    evaluation: dict[str, float | dict[str, float] | None] | None = None
    """Kept because a Python reward is not there to measure with when the folder is opened."""


@dataclass(frozen=True)
class Run(Displayable):
    """A trained or taught brain, with its task and the record of how it learned."""

    task: Task = field(repr=False)
    learner: str
    brain: Brain = field(repr=False)
    history: list[dict[str, float]] = field(repr=False)
    """One row a round. Each has `actions`; the other columns depend on the learner."""
    converged: bool | None
    """Whether the learner met its criterion. None if it has none, or has not finished."""
    actions: int
    seconds: float
    out: Path | None = None
    reward: Reward | None = field(default=None, repr=False)
    finished: bool = field(default=True, repr=False)
    """False for a training run that was stopped, whose brain is the best so far."""
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    """The content of its `run.json`."""
    brain_file: Path | None = field(default=None, repr=False)
    stored_evaluation: Evaluation | None = field(default=None, repr=False)
    """Figures by a Python reward that was not given again."""

    def evaluate(
        self, task: Task | None = None, seed: int = 0, *, robustness: bool = False
    ) -> Evaluation:
        """Measure the brain on fresh starts, in its own task or in another.

        What a person taught is scored only by a `task` or a reward that is given for it. A Python
        reward has to be given to `load_run` again.
        """
        if self.details.get("reward") and not (self.reward or task):
            warn(
                f"{self.out} was trained on {self.details['reward']}, but this score is by the"
                " task's rules; give load_run the reward=, or ask for the rules with task=run.task"
            )
        return self._measure(task, seed, robustness)

    def _measure(self, task: Task | None, seed: int, robustness: bool) -> Evaluation:
        result = evaluate(task or self.task, self.brain, seed, self.reward, robustness=robustness)
        is_scored = task or self.reward or not taught_by_person(self.details)
        return result if is_scored else result.without_scores()

    @cached_property
    def evaluation(self) -> Evaluation:
        """All the brain's figures in its own task, by `judge`."""
        return self.stored_evaluation or self._measure(None, seed=0, robustness=True)

    @property
    def judge(self) -> str:
        """Who gave the rewards in `evaluation`, in words."""
        if not self.reward and not self.stored_evaluation:
            return "the task's rules"
        name = Path(str(self.details.get("reward") or name_of(self.reward))).name
        return f"the lesson {name}" if isinstance(self.reward, Preference) else name

    @property
    def published(self) -> Published | None:
        """A paper's figures for this task and learner, unless the run departs from the paper."""
        departs = any(self.details.get(key) for key in ("changes", "reward", "start"))
        is_lesson = self.details.get("kind") == "lesson"
        return None if departs or is_lesson else self.task.published.get(self.learner)


def load_run(path: str | Path, reward: Reward | None = None) -> Run:
    """Open the folder of a training run or a lesson, finished or not. It runs no Python."""
    folder = RunFolder(path)
    details, task = folder.details(), folder.task()
    brain, history = load_brain(folder.path), read_history(folder.path / "history.csv")
    file = folder.path / "result.json"
    result = Result.parse(read_json(file), file) if file.exists() else Result()
    converged, stored = result.converged, None
    if not result.evaluation:
        converged = former_verdict(converged, details, task)
    if details.get("reward") and not reward:
        reward = stored_reward(folder.path)
        if not reward and result.evaluation and folder.wrote("brain.json"):
            figures: list[Any] = [result.evaluation.get(key) for key in Evaluation._fields]
            stored = Evaluation(*figures)
    return Run(
        task,
        str(details.get("learner")),
        brain,
        history,
        converged=converged,
        actions=result.actions or int(history[-1].get("actions", 0) if history else 0),
        seconds=result.seconds,
        out=folder.path,
        reward=reward,
        finished=file.exists() or details.get("kind") != "training",
        details=details,
        brain_file=folder.path / "brain.json",
        stored_evaluation=stored,
    )


def taught_by_person(header: Mapping[str, Any]) -> bool:
    """Whether a `run.json` is that of a lesson without a simulated trainer."""
    is_simulated = header.get("trainer") or header.get("own_trainer")
    return header.get("kind") == "lesson" and not is_simulated


def former_verdict(converged: bool | None, header: Mapping[str, Any], task: Task) -> bool | None:
    """`converged` as goodbot 0.1 stored it, which was False even if there was no criterion."""
    settings = header.get("settings")
    if header.get("learner") == "novelty":
        had_criterion = arrival(task.goals) is not None
    else:
        had_criterion = isinstance(settings, dict) and settings.get("criterion") is not None
    return converged if converged or had_criterion else None
