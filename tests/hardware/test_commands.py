"""The commands, as a user types them."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hardware.micropython import HostBoard
from typer.testing import CliRunner

import goodbot
from goodbot.cli import app
from goodbot.errors import InputError
from goodbot.hardware.calibration import Measurement, guide, measurements

pytestmark = pytest.mark.slow

SAMPLE = Path(__file__).parents[1] / "samples" / "format1" / "measurements.csv"
TASK = """
robot = { preset = "xrp", step_time = 0.02 }
arena.size = [1, 1]
rules.close = { when = "sonar < 0.5", reward = -1 }
brain.decoding = "switches"
"""
SEEN = {"LINE_L": 750, "LINE_R": 550, "RANGE_ECHO": 2000}


def goodbot_says(line, typed=None):
    return CliRunner().invoke(app, line.split(), typed, catch_exceptions=False).stdout


def goodbot_json(line, typed=None):
    return json.loads(goodbot_says(f"{line} --json", typed))


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text(TASK)


@pytest.fixture
def robot(tmp_path):
    assert "Open main.py in Thonny" in goodbot_says("firmware mine.toml --out tether")
    with HostBoard(tmp_path / "tether", SEEN) as board:
        yield board


def test_sense_learn_drive_and_export(robot):
    port = f"--serial {robot.port}"
    assert goodbot_json(f"sense mine.toml {port}")["readings"]["floor_left"] == 0.5
    learned = goodbot_json(f"drive mine.toml --learn {port} --steps 10 --set punish_rate=1 --out a")
    assert (learned["steps"], learned["punished_percent"]) == (10, 100)
    assert 0 <= learned["simulated_punished_percent"] <= 100
    assert "Simulator" in goodbot_says(f"drive a {port} --steps 3 --out b")
    assert goodbot.load_run("a").brain == goodbot.load_run("b").brain
    rows = list(csv.DictReader(Path("b/log.csv").read_text().splitlines()))
    assert [row["sonar"] for row in rows] == ["0.343"] * 3 and "x" not in rows[0]
    assert not any(robot.outputs.values())

    assert goodbot_json("export a --to micropython --out robot")["board"] == "pico"
    assert "left for you to fill in" in goodbot_says("export a --to arduino --out sketch")
    with pytest.raises(InputError, match="did you mean 'arduino'"):
        goodbot_says("export a --to ardino --out other")


def test_learning_goes_on_from_a_brains_file_and_begins_afresh_from_a_calibration(robot):
    learn = f"--learn --serial {robot.port} --steps 1"
    brain = goodbot.blank_brain(goodbot.load_task("mine.toml"))
    brain.with_genome(np.full_like(brain.genome, 20)).save("sure.json")
    goodbot_says(f"drive sure.json --task mine.toml {learn} --out a")
    assert goodbot.load_brain("a").genome.min() > 15

    Path("sheet.csv").write_text("name,distance (cm),reading\nsonar,10,112\nsonar,70,731\n")
    goodbot_says("calibrate mine.toml --csv sheet.csv --out fit")
    assert goodbot_json(f"drive fit {learn} --out b")["steps"] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("drive run --set punish_rate=1", "punish_rate: .*--learn"),
        ("calibrate mine.toml --csv sheet.csv --repeats 5", "--repeats is for new"),
        ("calibrate mine.toml --blank --serial loop://", "--serial is for"),
        ("bench --device cuda --specialize", "--specialize is for"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        goodbot_says(line)


def test_calibrate_from_a_sheet():
    Path("sheet.csv").write_bytes(SAMPLE.read_bytes())
    assert "robot.drive.speed" in goodbot_says("calibrate mine.toml --csv sheet.csv --out fit")
    assert goodbot.load_task("fit/mine.toml").robot.drive.speed == pytest.approx(0.38, abs=0.005)
    assert goodbot_json("calibrate carbot --blank --out blank")["measurements"]
    assert "light_left,,0.1,,," in Path("blank/measurements.csv").read_text()


def test_a_step_test_is_not_saved_again_for_each_of_its_rows(robot, monkeypatch):
    rows, saved = [Measurement(name="left", seconds=0.5, turn=120)] * 50, []
    monkeypatch.setattr(guide, "step_test", lambda *_: rows)
    write = measurements.write_sheet
    monkeypatch.setattr(measurements, "write_sheet", lambda *given: saved.append(write(*given)))
    goodbot_says(f"calibrate mine.toml --serial {robot.port} --out fit", "\n")
    assert len(Path("fit/measurements.csv").read_text().splitlines()) == 51 and len(saved) < 5


def test_a_guided_calibration_keeps_what_was_measured_when_it_is_cut_short(robot):
    typed = "s\ns\n\nabout none\n0\n90,5\n"
    result = goodbot_json(f"calibrate mine.toml --serial {robot.port} --repeats 1 --out fit", typed)
    (row,) = csv.DictReader(Path("fit/measurements.csv").read_text().splitlines())
    assert (row["name"], row["turn (deg)"]) == ("left", "90.5")
    assert result["errors"]["turn"][1] < 0.1 < result["errors"]["turn"][0]
