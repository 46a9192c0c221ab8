"""Run folders: never overwritten, never half written, and clear about what is wrong."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import mangled, only_clean_errors
from stopping import no_reports  # noqa: F401

import goodbot
from goodbot import InputError
from goodbot.runs.checkpoint import unpack
from goodbot.runs.folder import RunFolder, read_history, write_csv
from goodbot.runs.training import prepare
from goodbot.tasks import built_in

SAMPLES = Path(__file__).parents[1] / "samples" / "format1"
FILES = ["run.json", "task.toml", "brain.json", "history.csv", "checkpoint.npz", "result.json"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLES / "training", tmp_path / "moved, with é")


def test_a_folder_of_format_1_opens_and_resumes(folder):
    run = goodbot.load_run(folder)
    assert (run.task.name, run.learner, run.converged) == ("carbot", "crbp", True)
    assert run.evaluate().punished_percent < 45
    assert goodbot.resume(folder).brain == run.brain


def test_a_stopped_folder_of_format_1_resumes(tmp_path):
    folder = shutil.copytree(SAMPLES / "stopped-training", tmp_path / "run")
    before = goodbot.load_run(folder).history
    resumed = goodbot.resume(folder)
    assert len(before) < len(resumed.history) == 4
    assert resumed.history[: len(before)] == before


@pytest.mark.parametrize("name", ["run.json", "task.toml", "brain.json", "result.json"])
def test_a_newer_format_is_refused(folder, name):
    text = (folder / name).read_text().replace('"format": 1', '"format": 2', 1)
    (folder / name).write_text(text.replace("format = 1", "format = 2"))
    with pytest.raises(InputError, match=f"{name}.*format 2.*upgrade"):
        goodbot.load_run(folder)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_gives_a_clean_error(folder, name):
    def read(path):
        unpack(path.read_bytes(), path) if name == "checkpoint.npz" else goodbot.load_run(folder)

    only_clean_errors(folder / name, mangled((folder / name).read_bytes(), 0, 40), read)


def test_a_damaged_recipe_never_resumes_to_another_result(folder):
    brain = goodbot.load_brain(folder)

    def resume(_):
        assert goodbot.resume(folder).brain == brain

    only_clean_errors(
        folder / "run.json", mangled((folder / "run.json").read_bytes(), 1, 30), resume
    )


@pytest.mark.parametrize("name", ["run.json", "task.toml", "brain.json"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(InputError, match=name):
        goodbot.load_run(folder)


def test_an_edited_task_does_not_resume(folder):
    (folder / "task.toml").write_text((folder / "task.toml").read_text().replace("1.25", "2.5"))
    with pytest.raises(InputError, match="has changed"):
        goodbot.resume(folder)


def test_an_earlier_run_is_never_overwritten(folder):
    before = {name: (folder / name).read_bytes() for name in FILES}
    with pytest.raises(InputError, match="not empty"):
        goodbot.train("carbot", out=folder)
    assert before == {name: (folder / name).read_bytes() for name in FILES}


@pytest.mark.parametrize("read", [goodbot.resume, goodbot.load_task, goodbot.load_brain])
def test_a_run_that_is_zipped_or_further_in_is_pointed_out(read, folder, tmp_path_factory):
    unpacked = tmp_path_factory.mktemp("Bo")
    shutil.copytree(folder, unpacked / "Bo" / "lesson")
    with pytest.raises(InputError, match=r"did you mean .*Bo.lesson\?"):
        read(unpacked)
    with pytest.raises(InputError, match="unpack it"):
        read(shutil.make_archive(unpacked / "Bo", "zip", folder))


def test_a_folder_has_one_writer(folder):
    with RunFolder(folder), pytest.raises(InputError, match="another goodbot"):
        goodbot.resume(folder)


def test_no_file_makes_goodbot_run_python(folder, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("raise SystemExit('it ran')")
    recipe = json.loads((folder / "run.json").read_text())
    for key in ("learner", "reward"):
        (folder / "run.json").write_text(json.dumps(recipe | {key: f"{script}:it"}))
        goodbot.load_run(folder).evaluate()
        with pytest.raises(InputError, match=f"add --{key}"):
            goodbot.resume(folder)
    with pytest.raises(InputError, match="--learner"):
        goodbot.train(goodbot.load_task("carbot", changes={"learner": f"{script}:it"}))


@pytest.mark.parametrize("name", built_in())
def test_the_stored_task_is_the_task(name, tmp_path):
    task = goodbot.load_task(name)
    stored = RunFolder.create(tmp_path, name, "training", {}, task).task()
    assert stored.model_dump(exclude={"conditions"}) == task.model_dump(exclude={"conditions"})


def test_text_in_a_table_is_never_a_spreadsheet_formula(tmp_path):
    write_csv(tmp_path / "table.csv", [{"name": "=1+1", "value": -2}])
    assert (tmp_path / "table.csv").read_text().splitlines()[1] == "'=1+1,-2"


def test_a_history_that_a_spreadsheet_has_saved_reads_the_same(tmp_path):
    file = tmp_path / "history.csv"
    file.write_bytes(b"\xef\xbb\xbfactions, score \r10, 1.5\r,\r  \r")
    assert read_history(file) == [{"actions": 10, "score": 1.5}]
    file.write_text("actions;score\n10;1,5\n")
    with pytest.raises(InputError, match="line 2 should be numbers between commas"):
        read_history(file)


def brains(count):
    blank = goodbot.blank_brain(goodbot.load_task("carbot"))
    return [blank.with_genome([number] * 89) for number in range(count)]


def test_a_folder_replaces_only_the_brains_that_it_wrote(tmp_path):
    first, second, edited, third, fourth = brains(5)
    file = RunFolder(tmp_path).save_brain(first)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert RunFolder(tmp_path).save_brain(second) == file
    assert goodbot.load_brain(tmp_path) == second
    edited.save(file)
    with pytest.warns(match="brain.new.json"):
        RunFolder(tmp_path).save_brain(third)
    assert goodbot.load_brain(RunFolder(tmp_path).save_brain(fourth)) == fourth
    assert goodbot.load_brain(tmp_path) == edited
    assert {path.name for path in tmp_path.glob("brain*")} == {"brain.json", "brain.new.json"}


def test_without_checksums_a_brain_is_replaced_only_if_it_is_known(tmp_path):
    first, second, third = brains(3)
    for name in ("known.json", "same.json", "unknown.json"):
        first.save(tmp_path / name)
    folder = RunFolder(tmp_path)
    assert folder.save_brain(second, "known.json", own=[first]).name == "known.json"
    folder.save_brain(first, "same.json")
    assert folder.save_brain(second, "same.json").name == "same.json"
    with pytest.warns(match="stays"):
        assert folder.save_brain(third, "unknown.json").name == "unknown.new.json"


def test_another_robot_fills_the_tasks_sensor_patterns_and_is_kept_with_the_run(tmp_path):
    settings = {"robot.preset": "cutebot", "generations": 1, "validation_starts": 4}
    run = goodbot.train("line", settings=settings, out=tmp_path / "run", threads=1)
    expected = goodbot.load_task("line", changes={"robot.preset": "cutebot"})
    assert run.brain.inputs == goodbot.blank_brain(expected).inputs
    assert goodbot.load_task(tmp_path / "run").robot == expected.robot


def test_a_sensor_that_is_added_or_removed_changes_what_a_pattern_stands_for():
    changes = {"robot.sensors.floor_center": False, "robot.sensors.floor_rear.kind": "floor"}
    inputs = prepare("line", settings=changes).problem.brain.inputs
    assert "floor_rear" in inputs and "floor_center" not in inputs
