"""`match`: brains, runs and scripts against each other."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from goodbot.analysis.bouts import Contestant
from goodbot.analysis.matches import BOUTS, MAX_CONTESTANTS, Match, require_opponent
from goodbot.analysis.shared_game import Runs, lender, shared_game
from goodbot.brains import Brain, load_brain
from goodbot.errors import InputError, near_miss, warn
from goodbot.runs.folder import RunFolder
from goodbot.runs.run import Run
from goodbot.tasks import Task
from goodbot.tasks.loading import as_task

Given = Run | Brain | Contestant | str | Path


def match(
    task: Task | str | Path | None,
    brains: Iterable[Given] | Mapping[str, Given],
    bouts: int = BOUTS,
    seed: int = 0,
    *,
    threads: int | None = None,
    progress: bool = False,
) -> Match:
    """Play each of `brains` against each other one, with sides changed for half of the `bouts`.

    Each is a run or its folder, a brain or its file, or the name of a script of the task or of a
    run. In a mapping, the keys are their names. A run plays with its own robot and signals; the
    arena, the length of a bout and who wins are the task's. Without a `task`, it is the one the
    runs share.
    """
    game = None if task is None else as_task(task)
    if isinstance(brains, Given):
        brains = [brains]
    given = list(brains.values() if isinstance(brains, Mapping) else brains)
    if not 2 <= len(given) <= MAX_CONTESTANTS:
        raise InputError(f"a match needs 2 to {MAX_CONTESTANTS} contestants, not {len(given):,}")
    contestants = [_contestant(each, game) for each in given]
    names = list(map(str, brains)) if isinstance(brains, Mapping) else _names(contestants, given)
    contestants = [each._replace(name=name) for each, name in zip(contestants, names, strict=True)]
    runs = {each.name: each.task for each in contestants if each.task}
    if not (game or runs):
        missing = [each.brain for each in contestants if isinstance(each.brain, str)]
        found = f"{missing[0]} is not a run folder" if missing else "none of these is a run folder"
        raise InputError(f"{found}; to play brain files and scripts, name the game with --task")
    named, game = game, game or shared_game(runs)
    require_opponent(game)
    contestants = [_with_task(each, named, runs) for each in contestants]
    _warn_of_unfairness(game, contestants)
    return Match(game, contestants, bouts, seed, threads, progress)


def _contestant(given: object, game: Task | None) -> Contestant:
    match given:
        case Contestant():
            return given
        case Run():
            return Contestant(given.out.name if given.out else "run", given.brain, given.task)
        case Brain():
            return Contestant("brain", given)
        case str() if game and given in game.scripts:
            if Path(given, "brain.json").exists():
                warn(f"{given} is taken for {game.name}'s script; for the folder, write ./{given}")
            return Contestant(given, given)
        case str() if not (given and Path(given).exists()):
            return Contestant(given, given)
        case str() | Path() if Path(given).suffix == ".toml":
            raise InputError(
                f"{given}: a task is no contestant; to play one of its scripts, give the script's"
                f" name and add --task {given}"
            )
        case str() | Path():
            return stored_contestant(Path(given))
    raise InputError(
        "brains: expected runs, brains, their paths or names of scripts; got a"
        f" {type(given).__name__}"
    )


def stored_contestant(path: Path) -> Contestant:
    """A brain's file has the task of the run whose folder it is in, if it is in one."""
    folder = path if path.is_dir() else path.parent
    task = RunFolder(folder).task() if (folder / "run.json").exists() else None
    return Contestant(_name_parts(path)[-1], load_brain(path), task)


def _name_parts(path: Path) -> tuple[str, ...]:
    """The folders that lead to a run or a brain's file, and last its own name."""
    path = path.resolve()
    if path.is_dir():
        return path.parts
    return path.parent.parts if path.name == "brain.json" else (*path.parent.parts, path.stem)


def _names(contestants: list[Contestant], given: list[Given]) -> list[str]:
    """Names that all differ: by the folders above, or failing that by places in the list."""
    paths = []
    for contestant, source in zip(contestants, given, strict=True):
        path = source.out if isinstance(source, Run) else source
        if isinstance(path, str | Path) and not isinstance(contestant.brain, str):
            paths.append(_name_parts(Path(path)))
        else:
            paths.append((contestant.name,))
    names = [_shortest_ending(path, paths) for path in paths]
    # A second download is called "bot (1)", so a name with its place may be taken as well.
    while (counts := Counter(names)).total() > len(counts):
        names = [f"{name} ({n})" if counts[name] > 1 else name for n, name in enumerate(names, 1)]
    return names


def _shortest_ending(path: tuple[str, ...], paths: list[tuple[str, ...]]) -> str:
    """As few of its last parts as tell a path from all the others."""
    count = 1
    while count < len(path) and any(p != path and p[-count:] == path[-count:] for p in paths):
        count += 1
    return Path(*path[-count:]).as_posix() if count > 1 else path[-1]


def _with_task(contestant: Contestant, named: Task | None, runs: Runs) -> Contestant:
    """A script or a lone brain plays as in the game that was `named`, or else as in the runs."""
    name, brain, own = contestant
    if not isinstance(brain, str):
        return contestant if own or named else contestant._replace(task=lender(runs, name))
    if any(task and brain in task.scripts for task in (own, named)):
        return contestant
    if owners := {run: task for run, task in runs.items() if brain in task.scripts}:
        return contestant._replace(task=lender(owners, name, brain))
    scripts = sorted({each for task in (named, *runs.values()) if task for each in task.scripts})
    meant = near_miss(brain, scripts)
    raise InputError(
        f"{brain}: there is no such run folder, brain file or script"
        + (f"; did you mean {meant!r}?" if meant else ".")
        + f" The scripts: {', '.join(scripts) or 'none'}"
    )


def _warn_of_unfairness(game: Task, contestants: list[Contestant]) -> None:
    robots = Counter(group.opposes for group in game.roster.labels.values() if group.is_robot)
    if robots[False] != robots[True]:
        warn(
            f"{game.name} is {robots[False]} against {robots[True]}, and each contestant plays both"
            " parts; to measure a brain in its own part, use `goodbot evaluate`"
        )
    for name, _, own in contestants:
        if own and own.robot.step_time != game.robot.step_time:
            warn(
                f"{name} was made for steps of {own.robot.step_time:g} s, and plays with those of"
                f" {game.name}, {game.robot.step_time:g} s"
            )
