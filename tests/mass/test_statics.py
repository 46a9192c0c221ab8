"""Loads against Coulomb's law. docs/research/pushing.md has the figures."""

import pytest
from mass.statics import OBJECTS, ROBOTS, ROWS, Shove, shoves

import goodbot
from goodbot.sim.lowering.bodies import World
from goodbot.sim.lowering.loads import has_heavy_load

SHOVES = [
    Shove("square", "crate", step_time=0.1, speed=0.2, mass=0.8 / 0.3, hold=1.5),
    *shoves(32, OBJECTS, masses=(1, 3, 10, 50)),
    *shoves(12, ROWS, masses=(3, 10, 50), seed=1),
    *shoves(8, ROBOTS, masses=(3, 10, 50), pushers=["square"], seed=2),
    *shoves(4, ["round robot"], masses=(3, 10, 50), pushers=["round"], seed=4),
    *shoves(4, ["square robot"], masses=(3, 10, 50), pushers=["round"], seed=3),
]


@pytest.mark.parametrize("shove", SHOVES, ids=lambda shove: "-".join(map(str, shove)))
def test_a_load_moves_only_if_its_pushers_have_more_grip_than_it_has(shove):
    played, lawful = shove.speeds()
    assert played == pytest.approx(lawful, rel=0.1, abs=0.001)


@pytest.mark.parametrize("name", ["sumo", "soccer", "push", "chase", "swarm", "playmates"])
def test_a_built_in_task_keeps_the_quick_pushes_that_its_figures_were_measured_with(name):
    assert not has_heavy_load(World(goodbot.load_task(name).roster))
