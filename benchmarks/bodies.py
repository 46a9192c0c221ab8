"""Worlds of several bodies on one core: beside JaxMARL and VMAS, and as the robots grow many.

uv run --group dev benchmarks/bodies.py [chase] [crowds]
"""

import sys
from itertools import pairwise

from peers import peer, report, scoring_rates
from timing import processor_name, use_one_core

import goodbot


def chase():
    # Without its script the prey has a brain too.
    task = goodbot.load_task("chase", changes={"others.prey.script": None})
    rates = scoring_rates(task, 4096, 1, 250)
    for name, title in (("jaxmarl", "JaxMARL"), ("vmas", "VMAS")):
        theirs = peer(name)["steps_per_second"]
        for when, ours in rates.items():
            report(f"four robots and two obstacles, {when}, against {title}", ours, theirs)


def e_pucks(count, inputs):
    room = {"size": [count**0.5] * 2}
    changes = {"robot.count": count, "arenas": [room], "brain.inputs": inputs}
    return goodbot.load_task("swarm", changes=changes)


def hunt(count):
    """The chase, with one prey for every three hunters."""
    changes = {"robot.count": count * 3 // 4, "others.prey.count": count // 4}
    changes |= {"others.prey.script": None, "arena.size": [count**0.5] * 2}
    return goodbot.load_task("chase", changes=changes)


def crowds():
    """Each robot has a square meter, however many there are."""
    senses = {
        "a sight sensor": ["robot_ahead"],
        "eight short range sensors": ["range_*"],
        "no sensor that looks": ["floor_center"],
    }
    for title, inputs in senses.items():
        growth(f"e-pucks with {title}", {n: e_pucks(n, inputs) for n in (10, 100, 1000)})
    for counts in ((4, 40, 400), (8, 80, 800)):
        growth("robots in a chase", {count: hunt(count) for count in counts})


def growth(title, tasks):
    costs = {}
    for count, task in tasks.items():
        for when, rate in scoring_rates(task, 16_000 // count // 16 * 16, 1, 200).items():
            costs.setdefault(when, {})[count] = 1e9 / rate / count
    for when, cost in costs.items():
        each = ", ".join(f"{ns:.1f} ns with {count:,}" for count, ns in cost.items())
        times = " and ".join(f"{10 * more / fewer:.1f}" for fewer, more in pairwise(cost.values()))
        print(f"{title}, {when}: a step takes {each}; tenfold is {times} times")


if __name__ == "__main__":
    use_one_core()
    print(processor_name())
    for comparison in (chase, crowds):
        if comparison.__name__ in sys.argv or len(sys.argv) == 1:
            comparison()
