import json
import pickle
import shutil
import signal
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import mangled, only_clean_errors
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

import goodbot
from goodbot.analysis.statistics import mean_interval
from goodbot.cli import app
from goodbot.sweeps.grid import grid_points, parse_grid
from goodbot.sweeps.plan import plan_points
from goodbot.sweeps.trial import TrialInputs, run_trial

SAMPLE = Path(__file__).parents[1] / "samples/format1/sweep"
QUICK = {"crbp.max_actions": 2000, "cma.generations": 2}


def command(*arguments):
    return json.loads(
        CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout
    )


def test_each_trial_is_what_train_gives_at_any_number_of_threads():
    grid = {"learner": ["crbp", "cma"], "condition": ["nogoal"], "brain.hidden": np.array([2, 3])}
    one, three = (
        goodbot.sweep("carbot", grid, 2, seed=5, settings=QUICK, threads=n) for n in (1, 3)
    )
    assert one.cells == three.cells and len(one.cells) == 4
    task = goodbot.load_task("carbot", "nogoal", {"brain.hidden": 3})
    runs = [goodbot.train(task, "cma", seed, settings={"generations": 2}) for seed in (5, 6)]
    scores = [run.evaluate().score for run in runs]
    assert [trial["score"] for trial in one.trials[-2:]] == scores
    last = one.cells[-1]
    assert (last["score"], last["score_low"], last["score_high"]) == mean_interval(scores)[:3]
    assert "learner=cma, condition=nogoal, brain.hidden=3" in one.plot.svg()


@pytest.mark.parametrize(
    "grid",
    [
        {"episode.starts": [2, 12]},
        {"episode.steps": [20, 120]},
        {"rules.right_way.reward": [5, 500]},
    ],
)
def test_a_setting_that_only_multiplies_the_score_does_not_win(grid):
    # With nothing learned, both combinations have the same brains.
    frozen = {"reward_rate": 0, "punish_rate": 0, "max_actions": 1000}
    result = goodbot.sweep("carbot", grid, 2, settings=frozen, threads=1)
    first, second = result.cells
    assert first["score"] == pytest.approx(second["score"])
    assert result.trials[0]["score"] != pytest.approx(result.trials[2]["score"], rel=0.2)
    assert not first["best"] and not second["best"]
    assert "Every brain is measured with the episodes and rules of" in result.page.summary


def test_a_signal_is_put_on_one_scale_unless_the_brain_reads_it():
    settings = {"reward_rate": 0, "punish_rate": 0, "max_actions": 1000}
    settings["rules.right_way.reward"] = "2 * prize"
    grid = {"signals.prize": ["5", "500"]}
    first, second = goodbot.sweep("carbot", grid, 1, settings=settings).trials
    assert first["score"] == second["common_score"] < second["score"]
    settings["brain.inputs"] = ["light_left", "prize"]
    _, second = goodbot.sweep("carbot", grid, 1, settings=settings).trials
    assert second["common_score"] == second["score"]


def test_a_tasks_own_measures_are_compared_without_a_winner(tmp_path):
    own = {"lasted": "sum(1)", "score": "last(7)"}
    settings = {"generations": 1, "evaluation.measures": own}
    grid = {"episode.steps": [20, 30]}
    result = goodbot.sweep("avoid", grid, 1, settings=settings, measure="lasted", out=tmp_path)
    assert [(c["lasted"], c["own_score"], c["best"]) for c in result.cells] == [
        (20, 7, False),
        (30, 7, False),
    ]
    assert "highest for episode.steps=30, and lowest for episode.steps=20" in result.page.summary
    assert goodbot.resume_sweep(tmp_path).trials == result.trials


def test_a_setting_that_changes_nothing_is_said_to():
    grid = {"robot.color": ["red", "blue"]}
    result = goodbot.sweep("avoid", grid, 1, settings={"generations": 1})
    assert result.page.summary == "The combinations do not differ in their mean score."


def test_a_best_mean_of_only_some_trials_says_so():
    swept = goodbot.sweep(
        "carbot", {"condition": [None, "nogoal"]}, 2, settings={"max_actions": 1000}
    )
    for trial, lap_time in zip(swept.combinations[0].trials, [9.0, None], strict=True):
        trial["lap_time"] = lap_time
    laps = replace(
        swept,
        plan=swept.plan.model_copy(update={"measure": "lap_time"}),
        combinations=[replace(each) for each in swept.combinations],
    )
    assert "that of condition=none. Only 1 of its 2 trials have a lap time." in laps.page.summary


def test_a_sweep_marks_the_best_and_owns_up_to_unequal_budgets():
    settings = {"criterion": None, "condition": "control", "brain.hidden": 4}
    grid = {"max_actions": [5000, 150_000]}
    result = goodbot.sweep("carbot", grid, 3, settings=settings, measure="punished_percent")
    assert [cell["best"] for cell in result.cells] == [False, True]
    assert [cell["converged_percent"] for cell in result.cells] == [None, None]
    html = result.page.html()
    assert "max_actions=150000 (best)" in html
    assert "max_actions=150000 took 30.0 times the actions of max_actions=5000" in html
    assert "--condition control" in html and "--set brain.hidden=4" in html
    assert "Converged" not in html


def test_a_moved_sweep_resumes_alone_and_asks_for_the_users_code(home):
    whole = command(*home.arguments, "--out", "a")
    folder = Path("a").rename("b")
    shutil.rmtree("plans")
    Path("mine.py").rename("moved.py")
    lines = (folder / "cells.jsonl").read_text().splitlines(keepends=True)
    (folder / "cells.jsonl").write_text("".join(lines[:4]))
    with pytest.raises(goodbot.InputError, match=r"add --reward mine\.py:reward"):
        command("resume", "b", "--learner", "moved.py:Climber")
    with pytest.raises(goodbot.InputError, match=r"add --learner mine\.py:Climber"):
        command("resume", "b", "--reward", "moved.py:reward")
    resumed = command("resume", "b", "--learner", "moved.py:Climber", "--reward", "moved.py:reward")
    assert resumed["cells"] == whole["cells"]
    assert (folder / "cells.jsonl").read_text().startswith("".join(lines[:4]))
    assert len(list(folder.rglob("*.png"))) == 1


def test_a_sweeps_report_names_no_folder_of_the_users(home):
    here = Path.cwd()
    grid = {"arena.wall_picture.file": [str(here / "plans/room one.png")]}
    grid["learner"] = [f"{here / 'mine.py'}:Climber"]
    goodbot.sweep("room.toml", grid, 1, reward=f"{here / 'mine.py'}:reward", out="out")
    for name in ("report.html", "sweep.svg", "sweep.csv", "trials.csv"):
        text = Path("out", name).read_text(encoding="utf-8")
        assert "Climber" in text and here.name not in text


def test_a_kit_needs_none_of_the_users_files(home):
    learner, reward = "mine.py:Climber", "mine.py:reward"
    expected = goodbot.train("room.toml", learner, 1, reward=reward).evaluate().score
    points, files = plan_points("room.toml", [{}], {"learner": learner}, reward=reward)
    sent = pickle.dumps(TrialInputs(points, files, {learner: learner}, reward).packed())
    shutil.rmtree("plans")
    for name in ("room.toml", "mine.py"):
        Path(name).unlink()
    assert run_trial(0, 1, pickle.loads(sent))["score"] == expected


def test_maps_of_one_name_stay_apart(home):
    Path("open").mkdir()
    Image.new("L", (60, 15), 255).save("open/room one.png")
    grid = {"arena.wall_picture.file": ["plans/room one.png", "open/room one.png"]}
    own = {"learner": "mine.py:Climber", "reward": "mine.py:reward"}
    cells = goodbot.sweep("room.toml", grid, 1, **own).cells
    for cell, file in zip(cells, *grid.values(), strict=True):
        run = goodbot.train("room.toml", settings={"arena.wall_picture.file": file}, **own)
        assert cell["score"] == run.evaluate().score
    assert cells[0]["score"] != cells[1]["score"]


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["kill", "interrupt"])
def test_a_killed_sweep_resumes_to_the_same_result(home, stop):
    if stop == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    whole = command(*home.arguments, "--out", "whole")
    process, _ = home.start_until_the_gate("--threads", "2", "--out", "killed")
    process.kill() if stop == "kill" else process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    home.open_the_gate()
    assert not Path("killed/sweep.csv").exists()
    assert command("resume", "killed", *home.own)["cells"] == whole["cells"]
    assert Path("killed/report.html").read_bytes() == Path("whole/report.html").read_bytes()


def test_the_sample_opens_and_takes_more_seeds_but_no_other_change(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "sweep")
    logged = json.loads((folder / "cells.jsonl").read_text().splitlines()[1])["result"]
    plan = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps({**plan, "seeds": 3}))
    trials = goodbot.resume_sweep(folder).trials
    assert len(trials) == 6 and logged.items() <= trials[0].items()
    task = folder / "tasks/1/1.toml"
    task.write_text(task.read_text().replace("reward = 50", "reward = 51"))
    with pytest.raises(goodbot.InputError, match="have changed"):
        goodbot.resume_sweep(folder)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--grid stretch", "write KEY=VALUE"),
        ("--grid strech=1,2", "with strech=1: .* did you mean 'stretch'"),
        ("--grid stretch=1,-2", "with stretch=-2: "),
        ("--grid stretch=1,1", "each value once"),
        ("--grid stretch=1,nan", "with stretch=NaN"),
        ("--grid learner=crbp,cmx", "did you mean 'cma'"),
        ("--grid learner=1,2", "expected a name"),
        ("--grid condition=dleay", "did you mean 'delay'"),
        ("--grid cma.generations=1,2", "cma is not one of this sweep's learners"),
        ("--grid learner=crbp,cma --set generations=2", "as in cma.population"),
        ("--grid seed=1,2", "use --seeds"),
        ("--measure scor", "did you mean 'score'"),
        ("--seeds 60000 --grid stretch=1,2", "limit of 100,000 trials"),
        (" ".join(f"--grid {key}=1,2,3,4" for key in "abcde"), "limit of 1,000 points"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, arguments, message):
    with pytest.raises(goodbot.InputError, match=message):
        command("sweep", "carbot", *arguments.split(), "--out", str(tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_a_measure_that_the_task_lacks_is_refused():
    with pytest.raises(goodbot.InputError, match=r"avoid has no \[goals\]"):
        goodbot.sweep("avoid", measure="steps_to_goal")


def test_grid_values_are_toml_or_plain_text():
    axes = ["arena.size=[1, 2], [3,4]", "learner = cma, my file.py:Mine,", "a=true,0.5", "a=7"]
    assert parse_grid(axes) == {
        "arena.size": [[1, 2], [3, 4]],
        "learner": ["cma", "my file.py:Mine"],
        "a": [True, 0.5, 7],
    }


@given(st.text("ab=,.[]{}\"'1 \n#-:", max_size=20))
def test_any_grid_gives_points_or_a_message(text):
    try:
        assert grid_points(parse_grid([f"key={text}"]))
    except goodbot.InputError as error:
        assert "grid" in str(error)


def test_a_damaged_plan_gives_only_clean_errors(tmp_path):
    plan = shutil.copytree(SAMPLE, tmp_path / "sweep") / "run.json"
    versions = mangled(plan.read_bytes(), seed=0, count=60)
    only_clean_errors(plan, versions, lambda _: goodbot.resume_sweep(plan.parent, threads=1))
