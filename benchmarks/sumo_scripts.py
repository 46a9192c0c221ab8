"""Tune the numbers of sumo's three scripts against each other. See docs/research/games.md.

uv run --group dev python benchmarks/sumo_scripts.py [ROUNDS]

Run this when the robot or the physics changes, and copy what it prints into the task. In a round
each script in turn is tuned by CMA-ES against every version of all three so far. No brain plays.
"""

import sys

import numpy as np

import goodbot
from goodbot.brains.layered import LayeredNetwork
from goodbot.controller.statements import Assign, at, value
from goodbot.learners.gaussian import Gaussian
from goodbot.sim.drivers import Driver
from goodbot.sim.episodes import Episodes
from goodbot.tasks.bodies import Script

GENERATIONS, POPULATION, BOUTS, STEPS = 40, 32, 48, 1200
TRIAL_BOUTS = 1500
"""New numbers are kept only if they do better than the old in so many whole bouts."""

RANGES = {
    "sight": (0.1, 0.58),
    "close": (0, 0.2),
    "ahead_speed": (0.3, 1),
    "near_speed": (-0.5, 1),
    "far_speed": (-1, 1),
    "ahead_turn": (0, 1),
    "near_turn": (0, 1.3),
    "far_turn": (0, 1.3),
    "lost_speed": (-0.6, 1),
    "lost_turn": (0.1, 1),
    "back_steps": (0, 16),
    "spin_steps": (0, 20),
    "flee_steps": (0, 12),
    "dodge_range": (0.05, 0.3),
    "swerve_speed": (-1, 1),
    "swerve_turn": (-1, 1),
    "swerve_steps": (2, 12),
    "dash_steps": (0, 16),
    "attack_steps": (0, 80),
}
OWN_RANGES = {"charge": {"lost_speed": (0.4, 1)}, "search_and_ram": {"lost_speed": (-0.3, 0.3)}}
"""What keeps a script the strategy that its name says."""


class Tunable(LayeredNetwork):
    """A script whose numbers are genes, so that a whole generation plays in one call."""

    title = "a script"
    script: Script

    @classmethod
    def of(cls, task, name):
        inputs, outputs = list(task.robot.sensors), task.robot.outputs("continuous")
        blank = cls.of_zeros(
            kind=name, inputs=inputs, outputs=outputs, weights={}, script=task.scripts[name]
        )
        return blank.with_genome([float(blank.script.signals[each]) for each in blank.numbers])

    @property
    def numbers(self):
        return [name for name in self.script.signals if name in RANGES]

    @property
    def layers(self):
        return []

    @property
    def parameter_sizes(self):
        return {"numbers": len(self.numbers)}

    def write_step(self, step):
        script, count = self.script, len(self.numbers)
        genes = step.each(step.vector("genes", count), "n", n=step.genes("numbers", count))
        known = {name: at(genes, index) for index, name in enumerate(self.numbers)}
        known |= {name: at(step.inputs, index) for index, name in enumerate(self.inputs)}
        known |= {name: step.number(name, state.start) for name, state in script.state.items()}
        signals = {name: text for name, text in script.signals.items() if name not in RANGES}
        known |= {name: step.number(name) for name in signals}
        following = {name: step.number(f"next_{name}") for name in script.state}

        # Signals are worked out for the state's formulas, and again from the new state.
        formulas = [
            *((known[name], text) for name, text in signals.items()),
            *((following[name], state.next) for name, state in script.state.items()),
        ]
        step.add(*(Assign(target, value(text, **known)) for target, text in formulas))
        step.add(*(Assign(known[name], following[name]) for name in script.state))
        step.add(*(Assign(known[name], value(text, **known)) for name, text in signals.items()))
        for index, text in enumerate(script.motors):
            step.add(Assign(at(step.outputs, index), value(f"clamp({text}, -1.0, 1.0)", **known)))


def tuned(task, own, versions, random):
    """`own` with better numbers, if any are found. `versions` has a list for each script."""
    ranges = RANGES | OWN_RANGES.get(own.kind, {})
    low, high = np.array([ranges[name] for name in own.numbers]).T
    units = np.array([1 if name.endswith("_steps") else 0.01 for name in own.numbers])
    games = [
        Episodes(task, own, [task.match.points], drivers={"opponent": Driver(each)})
        for each in versions
    ]

    def numbers(points):
        return np.round((low + (high - low) * np.clip(points, 0, 1)) / units) * units

    def margins(genomes, bouts, steps):
        seed = int(random.integers(1 << 31))
        points = [game.run(genomes, bouts // len(games), steps, seed) for game in games]
        return np.sign(points).mean(axis=(0, 2, 3))

    search = Gaussian.around((own.genome - low) / (high - low), 0.25, diagonal=True)
    for _ in range(GENERATIONS):
        draws = search.draw(random, POPULATION)
        # Without a pull back, a number that leaves its range would drift for ever.
        beyond = np.square(draws.points - np.clip(draws.points, 0, 1)).sum(axis=1)
        search.adapt(draws, margins(numbers(draws.points), BOUTS, STEPS) - 0.05 * beyond)
    both = [own.genome, numbers(search.mean)]
    old, new = margins(both, TRIAL_BOUTS, task.episode.steps)
    print(f"{own.kind}: wins less losses from {old:+.0%} to {new:+.0%}", flush=True)
    return own.with_genome(both[1]) if new > old else own


def main(rounds=3):
    task, random = goodbot.load_task("sumo"), np.random.default_rng(0)
    versions = [[Tunable.of(task, name)] for name in task.scripts]
    for _ in range(rounds):
        for each in versions:
            each.append(tuned(task, each[-1], versions, random))
    for *_, last in versions:
        print(f"\n[scripts.{last.kind}]")
        for name, number in zip(last.numbers, last.genome, strict=True):
            print(f'signals.{name} = "{round(float(number), 2):g}"')


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
