"""What every robot senses of the other bodies, against the float64 version."""

import collections
import functools
import itertools
from unittest import mock

import naive
import naive_bodies
import numpy as np
import pytest
from worlds import SENSORS, gathering

import goodbot
from goodbot.sim.drivers import Driver
from goodbot.sim.robots import Robots

WORLDS, STEPS = 6, 60
NEAR = 0.02
"""Bodies that met in a step are no farther apart than this at its end."""


@functools.cache
def moments(cans, in_strips):
    """Each robot's view and signals, in a few worlds whose robots drive on and on."""
    task = gathering(cans)
    roster, own = task.roster, [*task.robot.readings, "touching"]
    # Of many single bodies, the first and the last of each name.
    singles = {label for group in roster.groups for label in group.labels[1:-1]}
    names = own + [name for name, about in roster.signals.items() if about.subject not in singles]
    drivers = {group.name: Driver(watched=names) for group in roster.robots}
    with mock.patch("goodbot.sim.lowering.lookout.MANY_TO_SEE", 0 if in_strips else 1000):
        robots = Robots(task, goodbot.blank_brain(task), WORLDS, signals=names, drivers=drivers)
    labels = [label for group in roster.robots for label in group.labels]
    random, found = np.random.default_rng(cans), []
    for label, motor in itertools.product(labels[1:], task.robot.drive.motors):
        robots[f"{motor}@{label}"] = random.uniform(0.5, 1, WORLDS)
    robots.observe()
    for step in range(STEPS + 1):
        for label in labels * (step % 20 == 0):
            ending = "" if label == labels[0] else f"@{label}"
            values = np.transpose([robots[name + ending] for name in names]).tolist()
            for poses, signals in zip(robots.body_poses, values, strict=True):
                view = naive_bodies.View(task, naive_bodies.things_of(task, poses), label)
                found.append((view, dict(zip(names, signals, strict=True))))
        robots.act([1, 0.9], observe=True)
    return found


FEW_AND_MANY = pytest.mark.parametrize("cans", [3, 36])


@pytest.mark.parametrize(("cans", "in_strips"), [(3, False), (36, False), (36, True)])
@pytest.mark.parametrize("sensor", [name for name in SENSORS if name not in ("bump", "flank")])
def test_a_sensor(sensor, cans, in_strips):
    seen = set()
    for view, signals in moments(cans, in_strips):
        for name, expected in view.read(sensor).items():
            seen.add(round(signals[name], 2))
            if signals[name] != pytest.approx(float(expected), abs=2e-4, rel=1e-3):
                # A ray that grazes something may go either way.
                near = [view.read(sensor, nudge)[name] for nudge in (-0.01, 0.01)]
                assert min(near) <= signals[name] <= max(near), (view.me.label, name, expected)
    assert len(seen) > 1


@FEW_AND_MANY
def test_the_signals_of_where_bodies_are(cans):
    checked = set()
    for view, signals in moments(cans, False):
        for subject in [name.removesuffix("_x") for name in signals if name.endswith("_x")]:
            for name, expected in view.signals(subject).items():
                if name in signals:
                    off = signals[name] - expected
                    off = naive.wrapped(off) / 100 if name.endswith(("heading", "bearing")) else off
                    assert off == pytest.approx(0, abs=2e-4), (view.me.label, name)
                    checked.add(name)
    assert checked == {name for name in signals if "touch" not in name} - {*view.me.model.readings}


def gap_to_walls(view, thing):
    if radius := thing.model.body.radius:
        way = min((naive.nearest_on(wall, thing.at) - thing.at for wall in view.walls), key=abs)
        return abs(way) - radius
    corners, ends = [end for end, _ in thing.edges], itertools.chain(*view.walls)
    ways = [naive.nearest_on(wall, corner) - corner for wall in view.walls for corner in corners]
    return min(map(abs, ways + [thing.nearest_to(end) - end for end in ends]))


@FEW_AND_MANY
def test_what_touches_is_near_and_what_overlaps_touches(cans):
    counts = collections.Counter()
    for view, signals in moments(cans, False):
        solids = [thing for thing in view.things if thing.model.body]
        gaps = collections.defaultdict(lambda: np.inf)
        for first, second in itertools.permutations(solids, 2):
            if abs(first.at - second.at) < 0.2:
                gaps[first.label, second.label] = naive_bodies.gap(first, second)[0]
        gaps |= {(thing.label, "wall"): gap_to_walls(view, thing) for thing in solids}
        for name in [name for name in signals if "touches_" in name]:
            subject, other = name.split("touches_")
            firsts = view.named(subject[:-1]) if subject else [view.me]
            seconds = [thing.label for thing in view.named(other, with_me=True)] or ["wall"]
            pairs = itertools.product([thing.label for thing in firsts], seconds)
            least = min((gaps[pair] for pair in pairs), default=np.inf)
            assert signals[name] in (0, 1), name
            assert least < NEAR if signals[name] else least > -2e-4, (view.me.label, name, least)
            counts[signals[name]] += 1
        own = [value for name, value in signals.items() if name.startswith("touches_")]
        assert signals["touching"] == max(own)
    assert min(counts[0], counts[1]) > 100


@FEW_AND_MANY
def test_a_bumper_feels_the_one_body_that_is_in_its_direction(cans):
    outcomes = set()
    for view, signals in moments(cans, False):
        near = [way for t in view.solids if (way := naive_bodies.gap(view.me, t))[0] < NEAR]
        if not signals["touching"]:
            assert signals["bump"] == signals["flank"] == 0
        elif len(near) == 1 and not signals["touches_wall"]:
            for name, bumper in view.me.model.bumpers.items():
                off = abs(naive.bearing(view.me.heading + bumper.angle, near[0][1]))
                if abs(off - bumper.spread / 2) > 10:
                    assert signals[name] == (off < bumper.spread / 2), (view.me.label, name)
                    outcomes.add((name, signals[name]))
    assert {("bump", 1), ("flank", 0), ("flank", 1)} <= outcomes
