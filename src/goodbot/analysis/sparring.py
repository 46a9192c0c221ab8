"""The opponents that a brain is measured against, since beating itself would show nothing."""

from pathlib import Path

from goodbot.analysis.bouts import Tally, opponents_in
from goodbot.brains import Brain, blank_brain
from goodbot.brains.fitting import brain_for
from goodbot.errors import InputError, unknown
from goodbot.sim.episodes import Episodes
from goodbot.sim.seeds import generator
from goodbot.tasks import Task

UNTRAINED, SAVED = "an untrained brain", "its saved opponent"


def self_plays(task: Task) -> bool:
    """Whether an opponent has the brain that is being measured, unless it is given another."""
    return any(other.self_plays for other in task.others.values())


def against_each(task: Task) -> dict[str, Task]:
    """The task against each script that is not needed elsewhere, by the script's name.

    It is empty unless there are opponents, and either self-play or a `[match]`.
    """
    taken = opponents_in(task)
    if not (self_plays(task) or (taken and "match" in task.model_fields_set)):
        return {}
    busy = {other.script for name, other in task.others.items() if name not in taken}
    tasks = {SAVED: task} if any(task.others[name].brain for name in taken) else {}
    tasks |= {name: against(task, name) for name in task.scripts if name not in busy}
    if not tasks:
        blank = blank_brain(task)
        untrained = blank.with_genome(blank.random_genomes(generator(0, "opponent"), 1)[0])
        tasks[UNTRAINED] = _driven(task, brain=untrained)
    return tasks


def against(task: Task, opponent: Brain | str | Path) -> Task:
    """The task against one of its scripts, by name; or a brain, or the path of one or of a run."""
    if not (taken := opponents_in(task)):
        raise InputError(f"opponent: {task.name} has no opponent under [others]; leave it out")
    if isinstance(opponent, str) and opponent in task.scripts:
        return _driven(task, script=opponent)
    if isinstance(opponent, str | Path) and not Path(opponent).exists():
        raise InputError(f"opponent: {unknown('script, run or brain', opponent, task.scripts)}")
    return _driven(task, brain=brain_for(task.seen_by(taken[0]), opponent))


def _driven(task: Task, script: str | None = None, brain: Brain | None = None) -> Task:
    driver = {"script": script, "brain": brain and brain.model_dump(exclude_none=True)}
    others = {name: task.others[name].model_copy(update=driver) for name in opponents_in(task)}
    return task.model_copy(update={"others": task.others | others})


def without_self_play(task: Task) -> list[Task]:
    """The task itself; or if its opponents self-play, the task against each script."""
    return list(against_each(task).values()) if self_plays(task) else [task]


def tally_in(task: Task, brain: Brain, starts: int, seed: int) -> Tally:
    """How a brain's episodes from fresh starts end, by the task's `[match]`."""
    episodes = Episodes(task, brain, [task.match.points], fresh=True)
    return Tally.of(episodes.run([brain.genome], starts, task.episode.steps, seed))
