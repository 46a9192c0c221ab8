"""A sweep refuses what it would otherwise ignore, before it trains anything."""

import pytest

import goodbot


@pytest.mark.parametrize(
    ("grid", "options", "words"),
    [
        ({"stretch": [1, 2]}, {"settings": {"stretch": 3}}, "also set for the whole sweep"),
        ({"learner": ["cma", "ga"]}, {"learner": "crbp"}, "also set for the whole sweep"),
        ({"learners.ga.population": [8, 9]}, {}, "ga is not one of this sweep's learners"),
        ({}, {"learner": "cma", "measure": "converged_percent"}, "no learner here has a criterion"),
        ({}, {"measure": "lap_time"}, "no line to follow"),
    ],
)
def test_an_option_without_effect_is_refused(grid, options, words):
    with pytest.raises(goodbot.InputError, match=words):
        goodbot.sweep("carbot", grid, 1, **options)


def test_points_with_more_starts_are_also_scored_on_the_first_points_scale():
    sweep = goodbot.sweep("carbot", {"episode.starts": [2, 6]}, 1, settings={"max_actions": 5000})
    few, many = sweep.trials
    assert many["score"] == pytest.approx(3 * few["score"])
    assert many["common_score"] == few["common_score"] == few["score"]


@pytest.mark.parametrize(
    ("grid", "measure"),
    [
        ({"episode.steps": [20, 5]}, "steps_to_goal"),
        ({"episode.steps": [5, 20]}, "distance"),
        ({"rules.wrong_way.reward": [-1, 0]}, "punished_percent"),
    ],
)
def test_no_measure_is_won_by_a_setting_that_only_changes_its_scale(grid, measure):
    # With nothing learned, both combinations have the same brain.
    frozen = {"reward_rate": 0, "punish_rate": 0, "max_actions": 1000}
    frozen["evaluation.goal_steps"] = None
    sweep = goodbot.sweep("carbot", grid, 1, settings=frozen, measure=measure)
    assert sweep.trials[0][measure] != sweep.trials[1][measure]
    assert sweep.cells[0][measure] == sweep.cells[1][measure] and not sweep.best


def test_a_learner_that_a_condition_names_gets_its_own_settings():
    task = goodbot.load_task("carbot").changed({"conditions.evolved.learner": "ga"})
    settings = {"condition": "evolved", "generations": 1, "ga.population": 4}
    [point] = goodbot.sweep(task, {}, 1, settings=settings).plan.points
    assert point.recipe.settings["population"] == 4


@pytest.mark.parametrize("grid", [{"learner": ["hybrid"]}, {"learner": ["hybrid", "crbp"]}])
def test_a_hybrid_reads_the_tables_of_its_parts_as_in_train(grid):
    settings = {"hybrid.generations": 1, "max_actions": 5000, "learners.crbp.reward_rate": 0}
    settings["hybrid.validation_starts"] = 0  # So that the tuned brain is the one that is kept.
    trial = goodbot.sweep("carbot", grid, 1, settings=settings).trials[0]
    assert trial["score"] == goodbot.train("carbot", "hybrid", settings=settings).evaluate().score
