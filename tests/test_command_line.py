"""The commands, each in a process of its own as a user runs it."""

import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from helpers import run_goodbot

import goodbot
from goodbot.brains import kinds_with
from goodbot.cli.common import BrainKind


def test_help_names_the_kinds_of_brain_that_there_are():
    listed = BrainKind.__metadata__[0].help.removesuffix(".").replace(" or ", ", ")
    assert sorted(listed.split(", ")) == sorted(kinds_with())


def test_version_is_that_of_the_installed_package():
    assert run_goodbot("--version").stdout.split() == ["goodbot", version("goodbot")]


def test_help_imports_no_numerical_library():
    imported = run_goodbot("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "typer" in imported.split()
    assert not {"numba", "numpy", "scipy", "matplotlib"} & set(imported.split())


def test_train_evaluate_and_resume_agree_and_compile_nothing(tmp_path):
    in_python = goodbot.train("carbot", seed=3)
    watching = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    shown = run_goodbot("train", "carbot", "--seed", 3, cwd=tmp_path, env=watching)
    assert "paper" in shown.stdout
    assert "data loaded" in shown.stdout
    assert "data saved" not in shown.stdout
    assert "Compiling" not in shown.stderr
    folder = tmp_path / "runs" / "carbot-crbp-1"
    assert goodbot.load_brain(folder / "brain.json") == in_python.brain
    assert (folder / "report.html").stat().st_size > 10_000
    resumed = json.loads(run_goodbot("resume", folder, "--json").stdout)
    assert resumed.keys() >= {"out", "converged", "actions", "seconds", "evaluation"}
    assert resumed["evaluation"] == in_python.evaluation._asdict()
    assert resumed["evaluation"] == json.loads(run_goodbot("evaluate", folder, "--json").stdout)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["train", "carbto"], "did you mean 'carbot'"),
        (["train", "carbot", "--set", "strech=1"], "did you mean 'stretch'"),
        (["train", "carbot", "--brain", "fsm"], "not fsm ones"),
        (["evaluate", "nowhere"], "nowhere: this is not a run folder"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, words, tmp_path):
    done = run_goodbot(*arguments, "--json", status=2, cwd=tmp_path)
    assert words in done.stderr
    assert not done.stdout
    assert not list(tmp_path.iterdir())


def test_a_letter_that_the_output_lacks_is_escaped(tmp_path):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = run_goodbot("show", "carbot", "--out", "Zoë.png", cwd=tmp_path, env=ascii_only)
    assert r"Zo\xeb.png" in done.stdout


STOPPING = """
import os, signal, sys
from goodbot import cli
from goodbot.runs import loop

name, advance = sys.argv.pop(1), loop.Training.advance

def advance_or_stop(training):
    if len(training.history) == 3:
        os.kill(os.getpid(), getattr(signal, name))
    return advance(training)

signal.signal(signal.SIGINT, signal.default_int_handler)
loop.Training.advance, loop.CHECKPOINT_SECONDS, loop.MOST_TIME_SAVING = advance_or_stop, 0, 1e99
cli.main()
"""
"""The real command, which gets a real signal in its fourth round however fast the machine is."""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_command_resumes_to_the_same_brain(stop, tmp_path):
    settings = {"criterion": 0, "max_actions": 50_000}
    options = [f"--set={key}={value}" for key, value in settings.items()]
    command = [sys.executable, "-c", STOPPING, stop, "train", "carbot", *options, "--out", tmp_path]
    said = subprocess.run(command, stderr=subprocess.PIPE, text=True).stderr
    assert len(goodbot.load_run(tmp_path).history) == 3
    assert not (tmp_path / "result.json").exists()
    assert "Traceback" not in said
    assert stop == "SIGKILL" or f"goodbot resume {tmp_path}" in said
    run_goodbot("resume", tmp_path)
    assert goodbot.load_brain(tmp_path) == goodbot.train("carbot", settings=settings).brain
