"""A newcomer's slips get a message that names the fix."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

import goodbot
from goodbot.cli import app

SAMPLES = Path(__file__).parents[1] / "samples" / "format1"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train avoid --brain gru --set brain.kind=ctrnn", "leave one of them out"),
        ("train avoid --brain fsm", "or --learner rank-ga$"),
        ("train line --learner ga", "or --learner cma$"),
        ("train avoid --brain behaviors --set symmetric=true", "brain.hidden"),
        ("sweep avoid --grid brain=gru,elman", "write brain.kind=gru"),
        ("show first/brain.json", "give its run folder"),
    ],
)
def test_on_the_command_line(command, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(goodbot.InputError, match=message):
        CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert not any(tmp_path.iterdir())


def test_each_way_to_resume_names_the_others():
    with pytest.raises(goodbot.InputError, match=r"a sweep folder.*resume_sweep"):
        goodbot.resume(SAMPLES / "sweep")
    with pytest.raises(goodbot.InputError, match=r"a lesson folder.*Lesson\.resume"):
        goodbot.resume_sweep(SAMPLES / "lesson")


def test_a_name_will_do_for_a_task_but_a_run_will_not():
    assert goodbot.blank_brain("line") == goodbot.blank_brain(goodbot.load_task("line"))
    run = goodbot.load_run(SAMPLES / "lesson")
    with pytest.raises(goodbot.InputError, match=r"such as run\.task"):
        goodbot.evaluate(run, run.brain)
