import json

import numpy as np
import pytest
import scipy
from helpers import run_goodbot
from PIL import Image, ImageDraw

import goodbot
from goodbot.analysis.evaluation import evaluation_task
from goodbot.analysis.starts import describe_starts


def in_mazes(**plan):
    return goodbot.load_task("maze", changes={"arena.generated_maze": plan})


def parts(layout, pixels=100):
    """How many separate parts the floor has, and how many the walls."""
    width, height = (round(side * pixels) + 1 for side in layout.bounds[2:])
    picture = Image.new("1", (width, height))
    for wall in (layout.segments * pixels).round():
        ImageDraw.Draw(picture).line(wall.tolist(), 1)
    return tuple(scipy.ndimage.label(each)[1] for each in (~np.array(picture), np.array(picture)))


@pytest.mark.parametrize("cells", [[1, 1], [2, 1], [1, 4], [5, 3], [8, 8]])
def test_one_way_leads_to_every_cell(cells):
    for layout in in_mazes(cells=cells, count=4).layouts:
        assert layout.bounds == pytest.approx((0, 0, 0.3 * cells[0], 0.3 * cells[1]))
        assert layout.target == pytest.approx(np.multiply(cells, 0.3) - 0.15)
        # A wall that stands free would have a way on either side.
        assert parts(layout) == (1, 1)


def test_loops_open_other_ways():
    floors, walls = parts(in_mazes(cells=[10, 10], loops=0.3, count=1).layouts[0])
    assert floors == 1 < walls


def test_a_brain_is_measured_in_mazes_that_it_has_not_seen(tmp_path):
    task = in_mazes(count=3, cell_size="40 cm")
    unseen = task.in_arenas([task.evaluation.arena])
    assert len({each.segments.tobytes() for each in [*task.layouts, *unseen.layouts]}) == 6

    run = goodbot.train(task, learner="cma", settings={"generations": 1}, out=tmp_path / "run")
    assert goodbot.load_run(tmp_path / "run").task == run.task
    assert run.task.arenas == task.arenas


@pytest.mark.parametrize(
    ("plan", "message"),
    [({"count": 65}, "generated_maze.count"), ({"cells": [40, 2]}, "generated_maze.cells")],
)
def test_limits_are_refused(plan, message):
    with pytest.raises(goodbot.InputError, match=message):
        in_mazes(**plan)


def seeds(task):
    """Those of the mazes to train in, and of those to measure in."""
    both = task, evaluation_task(task)
    return [[arena.generated_maze.seed for arena in each.arenas] for each in both]


@pytest.mark.parametrize(
    "change",
    [
        {"arena.generated_maze.cells": [2, 6]},
        {"arena.generated_maze.count": 2},
        {"arena.generated_maze.count": 1},
        {"arena.generated_maze.seed": np.int64(100)},
        {"arena.start.heading": [0, 90]},
        {"evaluation.arena.generated_maze.count": 5},
    ],
)
def test_a_change_means_the_same_in_a_file_and_in_a_loaded_task(tmp_path, change):
    path = tmp_path / "mazes.toml"
    path.write_text('robot.preset = "xrp"\narena.generated_maze = { cells = [4, 3], count = 3 }')
    direct, later = goodbot.load_task(path, changes=change), goodbot.load_task(path).changed(change)
    assert later.arenas == direct.arenas
    assert later.evaluation.arena == direct.evaluation.arena
    if "arena.generated_maze.seed" in change:
        assert seeds(later) == [[100, 101, 102], [103, 104, 105]]


def test_mazes_of_ones_own_to_measure_in_are_new_and_are_kept():
    plans = {"arena.generated_maze.count": 2, "evaluation.arena.generated_maze.count": 3}
    task = goodbot.load_task("maze", changes=plans)
    assert seeds(task) == [[0, 1], [2, 3, 4]]
    assert task.changed({"arena.generated_maze.loops": 1}).evaluation == task.evaluation


def test_evaluate_with_a_change_to_the_arena_keeps_out_of_the_mazes_of_training(tmp_path):
    task = in_mazes(count=2).changed({"evaluation.starts": 4, "episode.steps": 50})
    run = goodbot.train(task, "cma", settings={"generations": 1}, out=tmp_path / "run")
    same = run_goodbot("evaluate", run.out, "--set", "arena.generated_maze.loops=0", "--json")
    assert json.loads(same.stdout)["distance"] == run.evaluation.distance


def test_a_result_says_how_many_of_its_mazes_training_saw():
    for cells, words in [
        ([5, 5], " that training never saw"),
        ([3, 1], ", of which training also used 3"),
    ]:
        task = in_mazes(cells=cells, count=3)
        assert describe_starts(task, goodbot.blank_brain(task)) == f"in 3 mazes{words}"


@pytest.mark.parametrize("plan", [[4, 3], "4x3", False, {"cells": 4}])
def test_a_faulty_plan_is_refused_under_the_key_that_was_typed(plan):
    with pytest.raises(goodbot.InputError, match=r": arena\.generated_maze"):
        goodbot.load_task("maze", changes={"arena.generated_maze": plan})


def test_a_brain_is_measured_in_every_maze_however_few_the_starts():
    task = in_mazes(count=8).changed({"evaluation.starts": 1, "episode.steps": 50})
    blank = goodbot.blank_brain(task)
    brain = blank.with_genome(blank.random_genomes(np.random.default_rng(0), 1)[0])
    in_each = task.changed({"evaluation.starts": 8})
    assert goodbot.evaluate(task, brain) == goodbot.evaluate(in_each, brain)


@pytest.mark.parametrize(("count", "first"), [(2, 6), (8, 8)])
def test_evaluate_in_fewer_or_more_mazes_uses_none_of_training(tmp_path, count, first):
    task = in_mazes(count=6).changed({"evaluation.starts": 8, "episode.steps": 50})
    run = goodbot.train(task, "cma", settings={"generations": 1}, out=tmp_path / "run")
    setting = f"arena.generated_maze.count={count}"
    result = json.loads(run_goodbot("evaluate", run.out, "--set", setting, "--json").stdout)
    unseen = task.changed({"evaluation.arena.generated_maze": {"count": count, "seed": first}})
    assert result["distance"] == run.evaluate(unseen).distance
