"""Matches, in a game whose winner can be seen from where the two robots end."""

import json

import numpy as np
import pytest
from helpers import run_goodbot
from match_rig import DUEL, duel, random_brain

import goodbot
from goodbot.analysis.bouts import Contestant
from goodbot.errors import InputError, InputWarning
from goodbot.reports.match import outcome

SCRIPTS = ["slowpoke", "sleeper", "seeker"]


def nearer_to_the_flag(bout):
    home, away = (
        np.hypot(bout.trace[x][0, -1] - 1, bout.trace[y][0, -1] - 0.5)
        for x, y, _ in bout.task.roster.pose_signals()
    )
    return None if abs(home - away) < 0.01 else bout.home if home < away else bout.away


def test_the_faster_script_comes_first():
    result = goodbot.match(duel(), SCRIPTS, bouts=101)
    assert [(rank, name) for rank, name, _ in result.standings] == [
        (1, "seeker"),
        (2, "slowpoke"),
        (3, "sleeper"),
    ]
    assert result.wins + result.draws + result.losses == 202
    assert result.tally("seeker", "sleeper") == (101, 0, 0) == result.tally(1, 2)[::-1]
    assert result.tally("seeker", "sleeper").win_percent.low == pytest.approx(96.3, abs=0.05)


@pytest.mark.parametrize("arenas", [1, 3])
def test_each_recording_is_the_bout_that_was_counted(arenas):
    rooms = [duel().arenas[0].model_copy(update={"floor": 1 - n / 4}) for n in range(arenas)]
    task = duel().in_arenas(rooms)
    machine = random_brain(duel(brain__kind="fsm", brain__decoding="choice"))
    result = goodbot.match(task, {"net": random_brain(task), "machine": machine}, bouts=9, seed=4)
    assert result.wins
    assert result.losses
    for number, points in enumerate(result.points("net", "machine")):
        bout = result.bout("machine", "net", number)
        assert bout.home == ("net", "machine")[number % 2]
        assert bout.task.arenas == [rooms[number // 2 % arenas]]
        assert bout.winner == nearer_to_the_flag(bout) == {1: "net", 0: None, -1: "machine"}[points]


def test_a_side_that_always_wins_gives_neither_contestant_an_advantage():
    unfair = duel(others__opponent={"turned": False, "start": {"x": 1, "y": 0.5}})
    result = goodbot.match(unfair, ["sleeper", "slowpoke"], bouts=40)
    assert result.points().tolist() == [-1, 1] * 20
    assert [standing.rank for standing in result.standings] == [1, 1]


def test_neither_side_of_a_symmetric_game_has_an_advantage():
    result = goodbot.match(duel(), ["seeker", "seeker"], bouts=8000)
    at_home = result.points()[::2]
    assert result.names == ["seeker (1)", "seeker (2)"]
    assert abs(at_home.sum()) < 3 * np.sqrt(np.count_nonzero(at_home))


def test_one_seed_gives_one_result_at_any_number_of_threads():
    one, two, other = (
        goodbot.match(duel(), ["sleeper", random_brain(duel())], 2000, seed, threads=threads)
        for seed, threads in ((0, 1), (0, 2), (1, 1))
    )
    assert one.points().tolist() == two.points().tolist() != other.points().tolist()


def test_a_contestant_has_its_own_robot_and_signals_on_both_sides():
    sensors = {"flag": False, "flag_left": False, "nose": {"kind": "compass", "angle": 45}}
    kit = duel(
        robot={"drive": {"speed": 0.1}, "body": {"radius": 0.03}, "sensors": sensors},
        signals={"lead": "1 - nose"},
        brain__inputs=["lead"],
    )
    blank = goodbot.blank_brain(kit)
    ahead = blank.with_genome(np.full_like(blank.genome, 9))
    result = goodbot.match(duel(), [Contestant("kit", ahead, kit), "seeker"], bouts=20)
    # Its own `lead` is always positive, and would win every bout if the referee read it.
    assert result.tally() == (0, 0, 20)
    for number in range(2):
        bout = result.bout(number=number)
        radii = [group.body.radius for group in bout.task.roster.groups]
        strides = [
            np.hypot(np.diff(bout.trace[x]), np.diff(bout.trace[y]))[0, :25].max() / 0.05
            for x, y, _ in bout.task.roster.pose_signals()
        ]
        assert (radii[number], radii[1 - number]) == (0.03, 0.05)
        assert (strides[number], strides[1 - number]) == pytest.approx((0.1, 0.3), abs=0.03)


def test_a_team_shares_its_contestant_on_both_sides():
    teams = duel(robot__count=2, others__opponent__count=2)
    result = goodbot.match(teams, ["sleeper", "seeker"], bouts=2)
    for number, expected in enumerate([[0, 0, 1, 1], [1, 1, 0, 0]]):
        bout = result.bout(number=number)
        moved = [np.ptp(bout.trace[x]) > 0.3 for x, _, _ in bout.task.roster.pose_signals()]
        assert moved == expected


@pytest.mark.filterwarnings("error")
def test_a_rule_that_ends_an_episode_ends_a_bout():
    rules = {"there": {"when": "abs(lead) > 0.4", "reward": 1, "ends": True}}
    game = duel(match__points="(lead > 0.4) - (lead < -0.4)")
    game = game.model_copy(update={"rules": {}}).changed({"rules": rules})
    result = goodbot.match(game, ["seeker", "sleeper"], bouts=20)
    assert set(result.points()) <= {0, 1}
    assert result.bout().winner == "seeker"
    assert result.bout().trace["alive"].sum() < 60


def test_the_two_bouts_of_a_start_count_once_against_luck():
    for bouts, chance in ((8, 2 / 2**4), (11, 2 / 2**6)):
        result = goodbot.match(duel(), ["seeker", "sleeper"], bouts)
        assert (result.wins, result.p_value()) == (bouts, chance)
        assert ("more than luck" in outcome(result)) == (chance < 0.05)
    assert goodbot.match(duel(), ["seeker", "seeker"]).p_value() == 1


def test_a_leader_that_loses_to_the_runner_up_is_not_called_the_better():
    result = goodbot.match(duel(), SCRIPTS, bouts=40)
    # The first now beats the last in every bout, and loses 12 against the second.
    result._points = {(0, 1): -np.float32(np.arange(40) < 12), (0, 2): np.ones(40)}
    result._points[1, 2] = np.zeros(40)
    assert outcome(result).startswith("slowpoke comes first")
    assert outcome(result).endswith("sleeper is the better by more than luck.")


def test_unlike_sides_are_pointed_out():
    with pytest.warns(InputWarning, match="3 against 1"):
        goodbot.match("chase", ["flee", "flee"], bouts=2)


def test_a_brain_that_cannot_drive_the_other_side_is_told_that_it_has_to():
    game = duel(others__opponent__robot={"preset": "cutebot"})
    with pytest.raises(InputError, match=r"both sides, and brain cannot drive .* reads flag"):
        goodbot.match(game, [random_brain(game), "seeker"], bouts=2)


def test_bouts_that_are_all_alike_are_pointed_out():
    with pytest.warns(InputWarning, match="the same way"):
        goodbot.match(duel(arena__start={"x": 0.3, "y": 0.5, "heading": 0}), SCRIPTS[:2])


@pytest.mark.parametrize(
    ("task", "brains", "bouts", "reason"),
    [
        ("avoid", SCRIPTS, 2, "avoid has no opponent"),
        (DUEL, "seeker", 2, "2 to 64 contestants, not 1"),
        (DUEL, ["seeker"] * 65, 2, "2 to 64 contestants, not 65"),
        (DUEL, ["seeker", "sleper"], 2, "no such run folder.*did you mean 'sleeper'"),
        (DUEL, ["seeker", np.zeros(3)], 2, "got a ndarray"),
        (DUEL, ["seeker", goodbot.blank_brain(goodbot.load_task("avoid"))], 2, "brain cannot play"),
        (DUEL, SCRIPTS, 0, "bouts: expected a whole number"),
        (None, SCRIPTS, 2, "name the game"),
    ],
)
def test_what_cannot_be_played_is_refused(task, brains, bouts, reason):
    with pytest.raises(InputError, match=reason):
        goodbot.match(task, brains, bouts)


def test_runs_of_unlike_games_play_only_in_a_game_that_is_named():
    tasks = duel(), duel(arena__size=[3, 1])
    runs = [Contestant(name, random_brain(t), t) for name, t in zip("ab", tasks, strict=True)]
    with pytest.raises(InputError, match="unlike games: they differ in their arenas"):
        goodbot.match(None, runs)
    assert sum(goodbot.match(tasks[1], runs, bouts=10).tally()) == 10


@pytest.mark.slow
def test_the_command(tmp_path):
    goodbot.train(DUEL, out=tmp_path / "elman", settings={"others.opponent.script": "sleeper"})
    goodbot.train(DUEL, out=tmp_path / "gru", settings={"brain.kind": "gru", "generations": 1})
    found = json.loads(run_goodbot("match", "elman", "gru", "--json", cwd=tmp_path).stdout)
    assert found["wins"] + found["draws"] + found["losses"] == 200
    assert found["win_percent_low"] > 50

    done = run_goodbot("match", "elman", "gru/brain.json", "sleeper", "--out", "cup", cwd=tmp_path)
    assert "elman comes first" in done.stdout
    assert "data-episode" in (tmp_path / "cup" / "report.html").read_text(encoding="utf-8")
    assert len((tmp_path / "cup" / "pairs.csv").read_text(encoding="utf-8").splitlines()) == 4
    again = run_goodbot("match", "elman", "gru", "--out", "cup", cwd=tmp_path, status=2)
    assert "will not be overwritten" in again.stderr
