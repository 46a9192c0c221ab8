"""Worlds of several bodies on one core: beside JaxMARL and VMAS, and as the robots grow many.

uv run --group dev benchmarks/bodies.py [chase] [crowds]
"""

import sys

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


def crowds():
    """Each robot has a square meter, however many there are."""
    senses = {
        "a sight sensor": ["robot_ahead"],
        "eight short range sensors": ["range_*"],
        "no sensor that looks": ["floor_center"],
    }
    for title, inputs in senses.items():
        costs = {}
        for count in (10, 100, 1000):
            room = {"size": [count**0.5] * 2}
            changes = {"robot.count": count, "arenas": [room], "brain.inputs": inputs}
            task = goodbot.load_task("swarm", changes=changes)
            for when, rate in scoring_rates(task, 16_000 // count, 1, 200).items():
                costs.setdefault(when, {})[count] = 1e9 / rate / count
        for when, cost in costs.items():
            each = ", ".join(f"{ns:.1f} ns with {count:,}" for count, ns in cost.items())
            growth = " and ".join(f"{10 * cost[10 * n] / cost[n]:.0f}" for n in (10, 100))
            print(f"e-pucks with {title}, {when}: a step takes {each}; tenfold is {growth} times")


if __name__ == "__main__":
    use_one_core()
    print(processor_name())
    for comparison in (chase, crowds):
        if comparison.__name__ in sys.argv or len(sys.argv) == 1:
            comparison()
