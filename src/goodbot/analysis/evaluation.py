"""How good a brain is, on starts that training never saw."""

from collections.abc import Container, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from goodbot.analysis.bouts import Tally
from goodbot.analysis.course import lap_figures
from goodbot.analysis.figures import Evaluation
from goodbot.analysis.robustness import with_other_robots
from goodbot.analysis.sparring import against_each, self_plays, tally_in, without_self_play
from goodbot.analysis.travels import has_course, travels
from goodbot.brains import Brain, blank_brain
from goodbot.brains.fitting import brain_for
from goodbot.errors import InputError
from goodbot.judges import find_reward
from goodbot.judges.python import JudgedEpisodes, Reward
from goodbot.sim.episodes import Episodes
from goodbot.sim.measuring import Measures
from goodbot.sim.robots import Robots
from goodbot.sim.seeds import derive_seed, generator
from goodbot.tasks import Task
from goodbot.tasks.loading import as_task
from goodbot.tasks.rules import arrival

UNTRAINED_BRAINS, UNTRAINED_STARTS = 64, 4
"""The untrained score is the mean of this many brains, each on this many starts of its own."""
LEAST_PUNISHMENT = 1e-5
"""A smaller loss is rounding: a robot that pushes at a wall jitters in the last digit of its place,
and a reward such as `-change(target_distance)` then falls either side of 0."""
_PUNISHED = f"punished and (reward == 0 or reward <= {-LEAST_PUNISHMENT})"
"""A punishment that is withheld leaves the reward at 0."""


def evaluate(
    task: Task | str | Path,
    brain: Brain | str | Path,
    seed: int = 0,
    reward: Reward | str | None = None,
    *,
    robustness: bool = False,
) -> Evaluation:
    """Measure a brain as the task's `[evaluation]` says.

    `reward` takes the place of its rules. `robustness` adds that figure, which doubles the time.
    """
    task = evaluation_task(as_task(task))
    brain, judge = brain_for(task, brain), find_reward(reward)
    result = Evaluation(None, None, None, None)
    if not self_plays(task):
        [result] = evaluate_genomes(task, brain, [brain.genome], seed, judge)
    starts, seed = task.evaluation.starts, derive_seed(seed, "evaluation")
    tasks = without_self_play(task)

    def score_in(tasks: Iterable[Task]) -> float:
        return fmean(_scores(each, brain, [brain.genome], starts, seed, judge)[0] for each in tasks)

    if not self_plays(task):
        result = result._replace(**_movement(task, brain, starts, seed))
    elif task.rules or judge:
        result = result._replace(score=score_in(tasks))
    result = result._replace(
        **_bouts(task, brain, starts, seed), measures=_measures(tasks, brain, starts, seed)
    )
    if task.rules or judge:
        untrained = fmean(_untrained_score(each, brain, judge) for each in tasks)
        result = result._replace(untrained_score=untrained)
    if robustness and result.score is not None:
        unlike = [with_other_robots(each) for each in tasks]
        scores = {words: score_in(each[words] for each in unlike) for words in unlike[0]}
        result = result._replace(robustness=scores)
    return result


def _movement(task: Task, brain: Brain, starts: int, seed: int) -> dict[str, Any]:
    figures = travels(task, brain, starts, seed)._asdict()
    if "neighbor" in task.roster.names:
        # To turn on the spot in a swarm, or to stand before a cornered prey, is no fault.
        figures["idle_percent"] = None
    return figures | (lap_figures(task, brain, starts, seed)._asdict() if has_course(task) else {})


def _bouts(task: Task, brain: Brain, starts: int, seed: int) -> dict[str, Any]:
    games = against_each(task)
    tallies = {name: tally_in(game, brain, starts, seed) for name, game in games.items()}
    if not tallies:
        return {}
    counts = {key: {n: getattr(t, key) for n, t in tallies.items()} for key in Tally._fields}
    return {**counts, "win_percent": 100 * fmean(counts["wins"].values()) / starts}


def _measures(tasks: list[Task], brain: Brain, starts: int, seed: int) -> dict[str, float] | None:
    measures, steps = tasks[0].evaluation.measures, tasks[0].episode.steps
    if not measures:
        return None
    values = [
        Measures(task, brain, measures.values(), fresh=True).run(
            [brain.genome], starts, steps, seed
        )
        for task in tasks
    ]
    means = np.nan_to_num(np.mean(values, axis=(0, 1, 2), dtype=np.float64))
    return dict(zip(measures, means.tolist(), strict=True))


def evaluate_genomes(
    task: Task, brain: Brain, genomes: ArrayLike, seed: int = 0, reward: Reward | None = None
) -> list[Evaluation]:
    """The first four figures of an `Evaluation`, for many genomes of one shape of brain."""
    task, seed = evaluation_task(task), derive_seed(seed, "evaluation")
    nothing = [None] * len(np.asarray(genomes))
    scores = punished = steps = reached = nothing
    if task.rules or reward:
        scores = _scores(task, brain, genomes, task.evaluation.starts, seed, reward).tolist()
        punished = _punished_percent(task, brain, genomes, seed, reward).tolist()
    if task.goals:
        steps, reached = _goal_figures(task, brain, genomes, seed) or (nothing, nothing)
    return [Evaluation(*each) for each in zip(scores, punished, steps, reached, strict=True)]


def _scores(
    task: Task,
    brain: Brain,
    genomes: ArrayLike,
    starts: int,
    seed: int | NDArray[np.uint32],
    reward: Reward | None,
) -> NDArray[np.float64]:
    """Each genome's mean reward from fresh starts, times the task's starts."""
    judged = (
        JudgedEpisodes(task, brain, reward, fresh=True)
        if reward
        else Episodes(task, brain, fresh=True)
    )
    totals = judged.run(genomes, starts, task.episode.steps, seed)[:, :, 0]
    return totals.mean(axis=1, dtype=np.float64) * task.episode.starts


def _untrained_score(task: Task, brain: Brain, reward: Reward | None) -> float:
    shape, random = brain if brain.abilities else blank_brain(task), generator(0, "untrained")
    genomes = shape.random_genomes(random, UNTRAINED_BRAINS)
    seeds = random.integers(2**32, size=UNTRAINED_BRAINS, dtype=np.uint32)
    starts = max(UNTRAINED_STARTS, len(task.arenas))
    return float(_scores(task, shape, genomes, starts, seeds, reward).mean())


def check_evaluation(task: Task, brain: Brain, changed: Container[str] = ()) -> None:
    """Refuse an `[evaluation]` that could not be run, or a `changed` key of it with no effect."""
    for key in ("evaluation.goal_steps", "evaluation.drop_trivial"):
        if key in changed and not task.goals:
            raise InputError(f"{key}: this has no effect without [goals]; leave it out")
    if task.evaluation.arena or task.evaluation.punishment:
        try:
            _punishment_episodes(task, brain)
        except InputError as error:
            raise InputError(f"{task.name}: evaluation: {error}") from None
    if measures := task.evaluation.measures:
        try:
            Measures(evaluation_task(task), brain, measures.values(), fresh=True)
        except InputError as error:
            raise InputError(f"{task.name}: evaluation.measures: {error}") from None


def evaluation_task(task: Task) -> Task:
    """The task in the arenas where it is evaluated, with at least one start in each."""
    if (arena := task.evaluation.arena) and task.arenas != [arena]:
        task = task.in_arenas([arena])
    if task.evaluation.starts < len(task.arenas):
        return task.changed({"evaluation.starts": len(task.arenas)})
    return task


def punishment_task(task: Task) -> Task:
    """The task whose episodes are the run that percent punished is measured on."""
    task, test = evaluation_task(task), task.evaluation.punishment
    if test is None:
        return task.changed({"episode.starts": task.evaluation.starts})
    episode = {
        "starts": max(test.repeats, len(task.arenas)),
        "steps": test.steps,
        "goal": test.goal,
    }
    placed = task.in_arenas(
        [arena.model_copy(update={"start": test.start}) for arena in task.arenas]
    )
    return placed.changed({"episode": episode})


def _punishment_episodes(task: Task, brain: Brain) -> Episodes:
    try:
        return Episodes(punishment_task(task), brain, [_PUNISHED, "alive"], fresh=True)
    except InputError as error:
        place = "evaluation.punishment.start" if task.evaluation.punishment else "arena.start"
        raise InputError(str(error).replace("arena.start", place)) from None


def _punished_percent(
    task: Task, brain: Brain, genomes: ArrayLike, seed: int, reward: Reward | None
) -> NDArray[np.floating]:
    episodes = _punishment_episodes(task, brain)
    task = episodes.task
    run = genomes, task.episode.starts, task.episode.steps, seed
    punished, steps = episodes.run(*run).sum(axis=1, dtype=np.float64).T
    if reward:
        negative = JudgedEpisodes(
            task,
            brain,
            lambda signals: np.less_equal(reward(signals), -LEAST_PUNISHMENT),
            fresh=True,
        )
        punished = negative.run(*run).sum(axis=(1, 2), dtype=np.float64)
    return 100 * punished / steps


def _goal_figures(
    task: Task, brain: Brain, genomes: ArrayLike, seed: int
) -> tuple[Any, Any] | None:
    """Each genome's steps to goal and percent reached. None if every start is trivial."""
    starts, allowed = task.evaluation.starts, task.evaluation.goal_steps or task.episode.steps
    there = arrival(task.goals) or "goals_reached > 0"
    episodes = Episodes(task, brain, [f"not ({there})"], [there], fresh=True)
    results = episodes.run(genomes, starts, allowed, seed).astype(np.float64)
    if task.evaluation.drop_trivial:
        results = results[:, ~trivial_starts(task, brain, starts, seed)]
    if not results.shape[1]:
        return None
    reached = results[:, :, 1] > 0
    steps = np.where(reached, results[:, :, 0], allowed) + 1
    return steps.mean(axis=1).tolist(), (100 * reached.mean(axis=1)).tolist()


def trivial_starts(task: Task, brain: Brain, starts: int, seed: int) -> NDArray[np.bool_]:
    """Which fresh starts need no action, or one, to reach their goal. The brain plays no part."""
    there = arrival(task.goals) or "reached"
    robots = Robots(task, brain, starts, seed, signals=[there], fresh=True)
    trivial = np.zeros(starts, bool)
    for arena in range(len(task.arenas)):
        robots.arena, here = arena, slice(arena, None, len(task.arenas))
        for motors in [None, *task.robot.action_motors.values()]:
            robots.reseed(seed)
            robots.reset()
            if motors:
                trivial[here] |= robots.step(1, motors)[there][here, 0] > 0
            else:
                robots.judge()
                trivial[here] |= robots["reached"][here] > 0
    return trivial
