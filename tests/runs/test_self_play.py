"""Self-play: seasons against a league, with every learner that has generations."""

from pathlib import Path

import numpy as np
import pytest
from stopping import no_reports, stopped_after  # noqa: F401

import goodbot
from goodbot import InputError
from goodbot.learners.league import PLACES, League
from goodbot.runs.training import prepare

OWN = f"{Path(__file__).parents[2] / 'examples' / 'own_learner.py'}:HillClimber"
by_learner = pytest.mark.parametrize(
    "learner", ["ppo", "cma", "ga", "novelty", "rank-ga", OWN], ids=lambda name: name[-11:]
)
BRIEF = {
    "generations": 7,
    "validation_starts": 4,
    "episode": {"starts": 2, "steps": 40},
    "evaluation.starts": 2,
    "self_play": {"season": 2, "challenges": 1, "challenger_life": 2, "league": 10, "bouts": 4},
}


def train(learner="ppo", seed=1, **options):
    own = {"moves": 2048} if learner == "ppo" else {"brain.kind": "behaviors"}
    own |= {"least_steps": 0} if learner == "cma" else {}
    return goodbot.train("sumo", learner, seed, settings=BRIEF | own, **options)


@pytest.mark.slow
@by_learner
def test_a_run_that_is_stopped_in_any_kind_of_season_resumes_to_the_same_result(learner, tmp_path):
    whole = train(learner, threads=1)
    assert whole.history[-1]["season"] == 7
    # In its own season, in a challenger's, and just as one challenger makes way for the next.
    for stop in (1, 3, 8):
        with stopped_after(stop):
            train(learner, out=tmp_path / str(stop))
        resumed = goodbot.resume(tmp_path / str(stop), learner=learner)
        assert (resumed.brain, resumed.history) == (whole.brain, whole.history)


@pytest.mark.slow
def test_one_seed_gives_one_result_at_any_number_of_threads():
    settings = {"generations": 3, "self_play": {"season": 1, "founders": 8}, "episode.steps": 100}
    first, again, other = (
        goodbot.train("sumo", seed=seed, settings=settings, threads=threads)
        for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    assert (first.brain, first.history) == (again.brain, again.history)
    assert first.brain != other.brain


@pytest.mark.parametrize("learner", ["crbp", "hybrid"])
def test_a_learner_without_generations_is_refused_with_the_way_out(learner):
    changes = {"brain.kind": "elman", "brain.decoding": "bits"}
    with pytest.raises(InputError, match=r"self-play.*use one of cma.*others\.opponent\.script"):
        prepare("sumo", learner, settings=changes)
    prepare("sumo", learner, settings=changes | {"others.opponent.script": "charge"})


def test_a_criterion_is_refused():
    with pytest.raises(InputError, match="criterion: self-play has none"):
        prepare("sumo", "ga", settings={"criterion": 5, "brain.kind": "elman"})


def test_its_settings_are_refused_where_they_do_nothing():
    with pytest.raises(InputError, match=r"self_play\.season: this has no effect"):
        prepare("chase", settings={"self_play.season": 5})


def test_the_leagues_own_bouts_do_not_count_as_actions():
    def actions(bouts):
        rules = BRIEF["self_play"] | {"bouts": bouts}
        run = goodbot.train("sumo", settings=BRIEF | {"moves": 2048, "self_play": rules})
        return [row["actions"] for row in run.history]

    assert actions(1) == actions(8)


def test_training_never_meets_the_scripts():
    task = goodbot.load_task("sumo").model_copy(update={"scripts": {}})
    assert goodbot.train(task, seed=1, settings=BRIEF | {"moves": 2048}).brain == train().brain


@pytest.mark.parametrize("is_better", [True, False])
def test_the_learner_goes_on_from_a_challenger_only_if_that_scores_more(is_better):
    changes = {"brain.kind": "elman", "generations": 9, "episode.steps": 200}
    changes["self_play"] = {"season": 1, "challenges": 1, "founders": 8, "tryouts": 1}
    play = prepare("sumo", "cma", settings=changes).learner
    play.advance()
    main, challenger = play.main, play.challenger
    stands, falls = (constant(play.problem.brain, power) for power in (0, 1))
    main.best, challenger.best = (falls, stands) if is_better else (stands, falls)
    searches = [each.state()["strategy"]["mean"] for each in (main, challenger)]
    play._retire(challenger)
    assert np.array_equal(main.best, stands) and main.generation == 1
    assert np.array_equal(main.state()["strategy"]["mean"], searches[is_better])


def constant(brain, power):
    """The genome of a network that runs both motors at about this power, whatever it senses."""
    genome = np.zeros_like(brain.genome)
    brain.matrices(genome)[-1][:, -1] = 4 * power
    return genome


@pytest.fixture
def league():
    """Of a robot that stands still, and two that drive out of the ring."""
    task = goodbot.load_task(
        "sumo",
        changes={"brain.kind": "elman", "self_play": {"league": 4}, "episode.steps": 200},
    )
    problem = goodbot.Problem(task, goodbot.blank_brain(task))
    members = np.array([constant(problem.brain, power) for power in (1, 0, -1)])
    return League(problem, members, np.full(3, 0.5))


def test_hard_opponents_are_played_most_and_none_is_forgotten(league):
    still = league.members[1]
    league.admit(constant(league.problem.brain, 0.5), champion=still, seed=0)
    drawn = [brain.genome for brain in league.drivers()["opponent"].brains]
    counts = [sum(np.array_equal(genome, each) for each in drawn) for genome in league.members]
    assert sum(counts) == PLACES
    assert counts[1] > 2 * max(counts[0], counts[2]) and min(counts) > 0


def test_a_full_league_loses_an_easy_member_and_keeps_the_newest(league):
    still = league.members[1]
    for power in (0.9, 0.8, 0.7):
        league.admit(newest := constant(league.problem.brain, power), champion=still, seed=0)
    assert len(league.members) == len(league.hardness) == 4
    assert np.array_equal(league.members[-1], newest)
    assert any(np.array_equal(still, member) for member in league.members)


def test_the_standings_are_against_the_whole_league(league):
    standings = league.standings(league.members, seed=0)
    assert standings.argmax() == 1
    # It beats two of the three, and draws with itself.
    assert standings[1] == pytest.approx(7 / 9, abs=0.15)


def test_tryouts_choose_founders_that_beat_those_drawn_at_random():
    def founded(tryouts):
        rules = {"founders": 16, "tryouts": tryouts, "bouts": 24}
        task = goodbot.load_task("sumo", changes={"self_play": rules, "episode.steps": 300})
        problem = goodbot.Problem(task, goodbot.blank_brain(task))
        return League.founded(problem, np.random.default_rng(tryouts))

    chosen, drawn = founded(8), founded(1)
    assert len(chosen.members) == len(chosen.hardness) == len(drawn.members) == 16
    chosen.members = np.vstack([chosen.members, drawn.members])
    standings = chosen.standings(chosen.members, seed=0)
    # The margin is about twice the standard error of the difference.
    assert standings[:16].mean() > standings[16:].mean() + 0.025
