"""A change means the same to a task's file and to the task once it is loaded."""

import pytest
from helpers import run_goodbot

import goodbot
from goodbot.runs.training import prepare
from goodbot.tasks.copying import new_task

TASK = """
robot = { preset = "xrp", count = 2 }
arenas = [{ size = [2, 1] }, { size = ["150 cm", 2] }]
evaluation.arena.size = [3, 3]
scripts.go.motors = ["1", "1"]
others.kit = { script = "go", robot = { preset = "cutebot" } }
others.alike = { script = "go", robot = { mass = 0.3 } }
"""


@pytest.fixture
def both_ways(tmp_path):
    def change(changes):
        (path := tmp_path / "task.toml").write_text(TASK)
        return goodbot.load_task(path, changes=changes), goodbot.load_task(path).changed(changes)

    return change


@pytest.mark.parametrize("name", ["kit", "alike"])
def test_another_robot_takes_a_new_preset(both_ways, name):
    typed, loaded = (t.others[name] for t in both_ways({f"others.{name}.robot.preset": "3pi"}))
    assert loaded.robot == typed.robot.model_copy(update={"mass": loaded.robot.mass})
    assert loaded.wiring == typed.wiring


def test_a_new_preset_keeps_the_number_of_robots(both_ways, tmp_path):
    typed, loaded = both_ways({"robot.preset": "3pi"})
    copy = goodbot.load_task(new_task(tmp_path / "copy", tmp_path / "task.toml", robot="3pi"))
    assert typed.robot == loaded.robot == copy.robot and typed.robot.count == 2


@pytest.mark.parametrize("size", [[2, 1], [1.5, 2]])
def test_one_of_its_own_arenas_is_no_new_room(both_ways, size):
    for task in both_ways({"arenas": [{"size": size}]}):
        assert task.evaluation.arena.size == (3, 3)


def test_a_table_of_settings_means_what_its_dotted_keys_do():
    dotted, table = (
        prepare("avoid", settings=settings).header.settings
        for settings in ({"episode.starts": 2}, {"episode": {"starts": 2}})
    )
    assert table == dotted
    with pytest.raises(goodbot.InputError, match="no such setting"):
        prepare("avoid", settings={"brain": {"states": 3}})


def test_evaluate_mutes_one_more_input_however_that_is_written(tmp_path):
    goodbot.train("carbot", condition="nogoal", settings={"max_actions": 1000}, out=tmp_path)
    dotted, table = (
        run_goodbot("evaluate", tmp_path, "--set", muted, "--set", "episode.steps=5", "--json")
        for muted in ('brain.muted=["light_left"]', 'brain={ muted = ["light_left"] }')
    )
    assert "score" in dotted.stdout and table.stdout == dotted.stdout
