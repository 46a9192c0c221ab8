"""Mazes that are made up from a seed."""

import numpy as np
from pydantic import ValidationError

from goodbot.tasks.arena import Arena, GeneratedMaze
from goodbot.tasks.cells import joined
from goodbot.tasks.mazes import Maze
from goodbot.tasks.moving import Content, arenas_in, table

Cell = tuple[int, int]


def carve(
    random: np.random.Generator, columns: int, rows: int
) -> tuple[set[tuple[Cell, ...]], dict[Cell, int]]:
    """A random tree over the cells: the pairs that it joins, and each cell's depth from (0, 0)."""
    doors, depths = set[tuple[Cell, ...]](), {(0, 0): 0}
    ways, (x, y) = list[tuple[Cell, Cell]](), (0, 0)
    while len(depths) < columns * rows:
        around = (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)
        ways += [((x, y), (i, j)) for i, j in around if 0 <= i < columns and 0 <= j < rows]
        ways = [way for way in ways if way[1] not in depths]
        here, (x, y) = ways[random.integers(len(ways))]
        doors.add(tuple(sorted([here, (x, y)])))
        depths[x, y] = depths[here] + 1
    return doors, depths


def generate_maze(plan: GeneratedMaze) -> Maze:
    """The first maze of a plan."""
    (columns, rows), random = plan.cells, np.random.default_rng(plan.seed)
    doors, _ = carve(random, columns, rows)
    level, upright = np.ones((rows + 1, columns), bool), np.ones((rows, columns + 1), bool)
    level[1:-1], upright[:, 1:-1] = (
        random.random(shape) >= plan.loops for shape in [(rows - 1, columns), (rows, columns - 1)]
    )
    for before, (x, y) in doors:
        (upright if before[1] == y else level)[y, x] = False
    walls = joined(level=np.pad(level, [(0, 0), (1, 1)]), upright=np.pad(upright, [(1, 1), (0, 0)]))
    size = plan.cell_size
    goal = (columns - 0.5) * size, (rows - 0.5) * size
    return Maze(walls.astype(float) * size, (size / 2, size / 2), 0, goal)


def with_each_maze(content: Content) -> Content:
    """A task's content with an arena for each maze that it asks for, and new ones to measure in."""
    arenas, next_seed = [], 0
    for arena in arenas_in(content):
        if not (plan := _plan(arena)):
            arenas.append(arena)
            continue
        seeds = range(plan.seed, plan.seed + plan.count)
        arenas += [_with(arena, count=1, seed=seed) for seed in seeds]
        next_seed = max(next_seed, seeds.stop)
    evaluation = table(content, "evaluation")
    if (own := _plan(table(evaluation, "arena"))) and "seed" not in own.model_fields_set:
        # From seed 0, they would be the very mazes of training.
        evaluation = evaluation | {"arena": _with(evaluation["arena"], seed=next_seed)}
        content = content | {"evaluation": evaluation}
    if not (unseen := _following(arenas_in(content))):
        return content
    return _in_arenas(content, arenas) | {"evaluation": {"arena": unseen, **evaluation}}


def with_mazes_together(content: Content) -> Content:
    """The reverse of `with_each_maze`, so that a change to the arena means what it does in a file.

    A new `seed` or `count` is then that of the series, and the mazes to measure in follow suit.
    """
    arenas: list[Content] = []
    for arena in arenas_in(content):
        last = _plan(arenas[-1]) if arenas else None
        if last and _are_alike(arena, _with(arenas[-1], count=1, seed=last.seed + last.count)):
            arenas[-1] = _with(arenas[-1], count=last.count + 1)
        else:
            arenas.append(arena)
    if len(arenas) == len(arenas_in(content)):
        return content
    evaluation = {"arena": None, **table(content, "evaluation")}
    if _are_alike(table(evaluation, "arena"), _following(arenas)):
        del evaluation["arena"]
    return _in_arenas(content, arenas) | {"evaluation": evaluation}


def unseen_mazes(content: Content, trained_in: list[Arena]) -> Content:
    """An arena of new mazes like those of a task's series. Empty without one."""
    arena = _following(arenas_in(with_mazes_together(content)))
    seen = [each.generated_maze.seed for each in trained_in if each.generated_maze]
    if (plan := _plan(arena)) and any(0 <= seed - plan.seed < plan.count for seed in seen):
        return _with(arena, seed=max(seen) + 1)
    return arena


def _following(arenas: list[Content]) -> Content:
    for arena in reversed(arenas):
        if (plan := _plan(arena)) and plan.count > 1:
            return _with(arena, seed=plan.seed + plan.count)
    return {}


def _plan(arena: Content) -> GeneratedMaze | None:
    """An arena's mazes. A faulty plan is left for the check of the whole task to report."""
    try:
        return GeneratedMaze.model_validate(arena.get("generated_maze"))
    except ValidationError:
        return None


def _with(arena: Content, **keys: int) -> Content:
    return arena | {"generated_maze": table(arena, "generated_maze") | keys}


def _are_alike(one: Content, other: Content) -> bool:
    return one | {"generated_maze": _plan(one)} == other | {"generated_maze": _plan(other)}


def _in_arenas(content: Content, arenas: list[Content]) -> Content:
    return {key: part for key, part in content.items() if key != "arena"} | {"arenas": arenas}
