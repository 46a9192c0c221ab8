"""Pushes against pymunk. docs/research/pushing.md has the figures, and explains the misses."""

import pytest
from mass.pushes import HELD_OUT, PUSHES, STEERED, error_of, in_goodbot, in_pymunk

QUICK = ["box, at a corner", "box into a wall at 20°", "chain of four light cans"]
QUICK += ["square robot, heavy disc, centered", "rival lighter, at 30°, with lag"]
QUICK += ["can along a wall", "rival lighter, side on"]

EVERY_PUSH = PUSHES | STEERED | HELD_OUT
MISSES = ["round sumo robots, offset"]


def case(name):
    marks = [] if name in QUICK else [pytest.mark.slow]
    if name in MISSES:
        reason = "a round robot rolls off what blocks it too soon"
        marks.append(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))
    return pytest.param(name, marks=marks)


@pytest.mark.parametrize("name", list(map(case, EVERY_PUSH)))
def test_each_body_ends_within_a_centimeter_a_tenth_of_its_path_and_15_degrees(name):
    push = EVERY_PUSH[name]
    assert error_of(push, in_goodbot(push, 0.025), in_pymunk(push)).of_tolerance <= 1
