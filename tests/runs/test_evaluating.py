"""A saved brain is scored only by what it was trained for."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import goodbot
from goodbot.cli import app
from goodbot.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error::goodbot.errors.InputWarning")

SAMPLES = Path(__file__).parents[1] / "samples"
BY_A_PERSON = SAMPLES / "format1" / "lesson"
BY_A_SIMULATED_TRAINER = SAMPLES / "format1-lessons" / "tamer"


def evaluate(*arguments):
    command = ["evaluate", *map(str, arguments), "--set", "evaluation.starts=4"]
    return CliRunner().invoke(app, command, catch_exceptions=False).stdout


@pytest.mark.parametrize("lesson", [BY_A_PERSON, BY_A_SIMULATED_TRAINER])
def test_a_lesson_is_scored_by_the_rules_only_when_asked(lesson):
    plain, asked = evaluate(lesson), evaluate(lesson, "--task", lesson)
    assert "Distance" in plain and "Distance" in asked
    assert "Score" not in plain and "Steps punished" not in plain
    assert "Score" in asked and "Steps punished" in asked


def test_scripts_get_no_score_for_what_a_person_taught():
    run = goodbot.load_run(BY_A_PERSON)
    assert run.evaluate().score is json.loads(evaluate(BY_A_PERSON, "--json"))["score"] is None
    assert run.evaluate(run.task) == goodbot.evaluate(run.task, run.brain)
    assert json.loads(evaluate(BY_A_SIMULATED_TRAINER, "--json"))["score"] is not None


def test_a_setting_about_goals_is_refused_where_there_are_none():
    with pytest.raises(goodbot.InputError, match="no effect without"):
        goodbot.train("avoid", settings={"evaluation.goal_steps": 5})
    with pytest.raises(goodbot.InputError, match="no effect without"):
        evaluate(BY_A_PERSON, "--set", "evaluation.drop_trivial=true")


def test_a_brain_is_measured_in_a_task_with_its_own_robot_put_in(tmp_path):
    settings = {"robot.preset": "cutebot", "generations": 1, "validation_starts": 4}
    goodbot.train("line", settings=settings).brain.save(file := tmp_path / "brain.json")
    result = evaluate(file, "--task", "line", "--set", "robot.preset=cutebot", "--json")
    assert json.loads(result)["distance"] > 0


def test_a_brains_file_is_measured_in_the_task_beside_it(tmp_path):
    assert evaluate(BY_A_PERSON / "brain.json") == evaluate(BY_A_PERSON)
    goodbot.load_brain(BY_A_PERSON).save(tmp_path / "alone.json")
    with pytest.raises(goodbot.InputError, match="add --task"):
        evaluate(tmp_path / "alone.json")


def test_a_run_says_when_it_is_scored_without_its_python_reward(tmp_path):
    def fast(signals):
        return signals["speed"]

    trained = goodbot.train("avoid", reward=fast, settings={"generations": 1}, out=tmp_path)
    run = goodbot.load_run(tmp_path)
    with pytest.warns(InputWarning, match="trained on fast, but this score is by the task's rules"):
        assert run.evaluate() == run.evaluate(run.task)
    assert run.evaluation.score == trained.evaluation.score
    assert goodbot.load_run(tmp_path, fast).evaluate() == trained.evaluate()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--task", "avoid"], "the brain reads .* which avoid does not have"),
        (["--set", "self_play.season=3"], "no effect on an evaluation"),
    ],
)
def test_an_evaluation_that_cannot_be_as_asked_is_refused(arguments, message):
    with pytest.raises(goodbot.InputError, match=message):
        evaluate(BY_A_PERSON, *arguments)
