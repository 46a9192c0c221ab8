"""Entrants as a club brings them: in any order, from changed tasks, in folders of any name."""

from itertools import permutations

import pytest
from helpers import run_goodbot
from match_rig import DUEL, duel, random_brain

import goodbot
from goodbot.analysis.bouts import Contestant
from goodbot.errors import InputError, InputWarning
from goodbot.runs.folder import RunFolder

MINE = {"motors": ["0.5 - veer", "0.5 + veer"], "signals": {"veer": "target_bearing / 30"}}


def entrant(name, seed=0, **changes):
    task = duel(**changes)
    return Contestant(name, random_brain(task, seed), task)


def stored(folder, seed=0):
    RunFolder.create(folder, "duel", "train", {}, duel()).save_brain(random_brain(duel(), seed))
    return folder


def in_every_order(entrants, task=None):
    first, *others = (goodbot.match(task, order, bouts=10) for order in permutations(entrants))
    for other in others:
        assert (other.standings, other.task) == (first.standings, first.task)
    return first


@pytest.mark.filterwarnings("ignore:.*was made for steps")
def test_the_game_has_the_pace_of_most_runs_and_among_equals_the_longer_bout():
    usual, twin = entrant("usual"), entrant("twin", 1)
    brief, long = entrant("brief", 2, episode__steps=10), entrant("long", 3, episode__steps=90)
    coarse = entrant("coarse", 4, robot__step_time=0.1, episode__steps=30)
    for entrants in ([usual, brief], [usual, coarse], [usual, twin, long]):
        game = in_every_order(entrants).task
        assert (game.robot.step_time, game.episode.steps) == (0.05, 60)


def test_a_script_of_any_run_plays_with_that_runs_robot():
    author = entrant("author", scripts__mine=MINE, robot__drive__speed=0.6)
    entrants = [entrant("another", 1), author, "mine"]
    result = in_every_order(entrants)
    assert result.tally("mine").wins > 10
    for number in range(2):
        bout = result.bout("mine", "another", number)
        speeds = [bout.task.seen_by(side).robot.drive.speed for side in ("robot", "opponent")]
        assert speeds == ([0.6, 0.3] if bout.home == "mine" else [0.3, 0.6])
    assert goodbot.match(duel(), entrants, bouts=10).standings == result.standings


@pytest.mark.parametrize("borrower", ["seeker", random_brain(duel())])
def test_whatever_has_no_robot_is_not_lent_one_by_the_order(borrower):
    entrants = [entrant("fast", robot__drive__speed=0.6), entrant("usual"), borrower]
    with pytest.raises(InputError, match="no robot of its own, and those of fast and usual differ"):
        goodbot.match(None, entrants)
    in_every_order(entrants, duel())


def test_unlike_scripts_of_one_name_are_refused():
    with pytest.raises(InputError, match="a and b have unlike scripts"):
        goodbot.match(None, [entrant("a"), entrant("b", scripts__seeker=MINE), "seeker"])


@pytest.mark.parametrize(
    ("changes", "part"),
    [
        ({"signals__lead": "1"}, "decides a bout"),
        ({"rules__ahead": {"when": "time > 1", "ends": True}}, "decides a bout"),
        ({"others__opponent__robot": {"mass": 2}}, "their sides"),
        ({"evaluation__arena": {"size": [3, 1], "target": [1, 0.5]}}, "their arenas"),
    ],
)
def test_no_run_brings_its_own_referee(changes, part):
    with pytest.raises(InputError, match=f"unlike games: .*{part}"):
        goodbot.match(None, [entrant("sly", **changes), entrant("usual")])


def test_rewards_may_differ_unless_they_are_the_points():
    in_every_order([entrant("a"), entrant("b", 1, rules__ahead__reward="speed")])
    scored = [entrant(n, match__points="reward", rules__ahead__reward=n) for n in ("lead", "speed")]
    with pytest.raises(InputError, match="decides a bout"):
        goodbot.match(None, scored)


def test_folders_of_one_name_are_told_apart_by_those_above(tmp_path):
    folders = ["Ada/runs/duel-1", "Bo's team/runs/duel-1", "Cy/runs/duel-2"]
    paths = [stored(tmp_path / folder, seed) for seed, folder in enumerate(folders)]
    assert in_every_order(paths).names == [*folders[:2], "duel-2"]


def test_a_second_download_keeps_its_line_in_the_table(tmp_path):
    bot, download = stored(tmp_path / "bot"), stored(tmp_path / "bot (1)", 1)
    assert len(goodbot.match(None, [bot, bot, download], bouts=2).standings) == 3


def test_a_folder_that_is_named_like_a_script_is_pointed_out(tmp_path, monkeypatch):
    monkeypatch.chdir(stored(tmp_path / "seeker").parent)
    with pytest.warns(InputWarning, match=r"for the folder, write \./seeker"):
        result = goodbot.match(duel(), ["seeker", "./seeker"], bouts=2)
    assert result.names == ["seeker", f"{tmp_path.name}/seeker"]


def test_what_only_holds_a_contestant_is_told_where_that_is(tmp_path):
    run = stored(tmp_path / "Bo" / "Bo")
    (tmp_path / "Bo.zip").write_bytes(b"PK\x03\x04\xff")
    for given, advice in (
        (run.parent, r"did you mean .*Bo.Bo\?"),
        (tmp_path / "Bo.zip", "unpack it"),
        (DUEL, "give the script's name and add --task"),
    ):
        with pytest.raises(InputError, match=advice):
            goodbot.match(None, [run, given])


@pytest.mark.slow
def test_a_full_folder_is_refused_before_anything_is_played(tmp_path):
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    done = run_goodbot("match", "no", "body", "--out", ".", cwd=tmp_path, status=2)
    assert "will not be overwritten" in done.stderr
