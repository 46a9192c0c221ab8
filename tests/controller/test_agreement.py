"""Random controllers give the same motors, step by step, in the simulator and in every export.

Exported code runs freely, on the readings of a simulated robot. Thresholds are odd numbers, so that
no rounding decides a comparison.
"""

import numpy as np
import pytest
from hardware.exported import QUICK, run_exported

import goodbot
from goodbot.brains import Protoplan, Trick, Tricks, blank_brain, kinds_with

SENSORS = ["range_left", "range_ahead", "range_right"]
SMOOTH = [
    *("({} + {})", "({} - {})", "({} * {})", "({} / (1.3 + abs({})))", "(-{})", "abs({})"),
    *("sqrt({} + 9)", "sin(200 * {})", "cos(150 * {})", "exp(-abs({}))", "({}) ** 2"),
    *("(1.1 + abs({})) ** min(1, {})", "min({}, {}, 0.4)", "max({}, {})", "change({})"),
]
TESTS = ["({} > 0.2137)", "(0.0531 < {} <= 0.4173)", "({} < 0.3119 and not {} > 0.1713)"]
KINDS = [*kinds_with("evolvable"), "protoplan", "tricks"]


class Maker:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def number(self, names, depth=2):
        if depth == 0:
            return self.pick([*names, "0.7"])
        if self.random.random() < 0.25:
            then, otherwise = (self.number(names, depth - 1) for _ in range(2))
            return f"({then} if {self.test(names, depth - 1)} else {otherwise})"
        return self.pick(SMOOTH).format(*(self.number(names, depth - 1) for _ in range(2)))

    def test(self, names, depth=1):
        return self.pick(TESTS).format(*(self.number(names, depth) for _ in range(2)))

    def task(self):
        known = [*SENSORS, "goal", "speed", "moving", "reflex", "time", "level", "seen"]
        signals = {}
        for name in ("a", "b", "c"):
            signals[name] = f"max(-2, min(2, {self.number([*known, *signals])}))"
        signals["c"] += " + goal * range_left + change(goal + level)"
        known += signals
        reflex = {
            "when": f"range_ahead < 0.1713 or ({self.test(known)} and sin(130 * time) > 0.97)"
        }
        changes = {
            "signals": signals,
            "state.level": {
                "start": 1,
                "next": f"0.6 * level + 0.3 * sin(50 * {self.number(known)})",
            },
            "state.seen": {"next": f"{self.test(known)} or (seen and level > 0.1137)"},
            "goals.near": {"value": 0.5, "reached": f"{self.test(known)} or sin(300 * time) > 0.9"},
            "goals.far": {"value": -1, "reached": "cos(200 * time) > 0.8"},
            "robot.reflexes.back": reflex | {"motors": [-1, -0.4], "seconds": [0.3, 0.3]},
            "robot.drive.ramp_time": self.pick([None, 0.35]),
            "robot.step_time": 0.1,
            "brain.inputs": ["range_left", "a", "b", "c", "level", "seen"],
        }
        return goodbot.load_task("avoid", changes=changes)

    def brain(self, task, kind):
        if kind == "tricks":
            tricks = {
                name: Trick(brain=self.brain(task, self.pick(KINDS[:-1])), **until)
                for name, until in {
                    "one": {"seconds": 0.5},
                    "two": {"achieved": "change(range_left) > 0.0013 or time > 0.95"},
                    "three": {"achieved": "sin(90 * time) > 0.3", "seconds": 0.4},
                }.items()
            }
            return Tricks.of(tricks, {"all": ["three", "one", "two", "one", "three"]}, "all")
        plan = {
            "kind": "elman" if kind == "protoplan" else kind,
            "hidden": self.pick([1, 4, 7]),
            "decoding": self.pick(["continuous", "switches", "bits", "choice"]),
            "thresholds": dict.fromkeys(task.inputs, 0.2137),
        }
        brain = blank_brain(task.changed({"brain": plan}))
        if kind == "protoplan":
            memory = self.random.random((4, 3)), self.random.random((4, 2, len(brain.inputs)))
            brain = Protoplan.around(brain, *memory, cue_only=["a"])
            if self.pick([False, True]):
                shapes = (2, len(brain.inputs) + 1), (3, 3)
                brain = brain.recalling_by(*map(self.random.random, shapes))
        return brain.with_genome(brain.random_genomes(self.random, 1)[0])


def check(kind, seed, folder, targets=QUICK):
    maker = Maker([seed, *kind.encode()])
    task = maker.task()
    brain = maker.brain(task, kind)
    for to in targets:
        exported, simulated = run_exported(task, brain, to, folder / to, steps=60)
        assert exported == pytest.approx(simulated, abs=2e-4), to
    return simulated


@pytest.mark.parametrize("kind", KINDS)
def test_a_random_controller_agrees(kind, tmp_path):
    check(kind, 0, tmp_path, [*QUICK, "pybricks"])


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_random_controller_agrees_in_makecode(kind, tmp_path):
    check(kind, 0, tmp_path, ["makecode"])


@pytest.mark.parametrize("to", QUICK)
def test_a_decay_never_reaches_0_and_names_in_any_script_stay_comments(to, tmp_path):
    changes = {
        "signals.left": "exp(-2000 * time) > 0 and 0.5 ** (3000 * time) > 0",
        "brain.inputs": ["left"],
    }
    task, name = goodbot.load_task("avoid", changes=changes), "転がる roll */\u202e\n#error \\"
    blank = blank_brain(task)
    brain = blank.with_genome(blank.random_genomes(np.random.default_rng(0), 1)[0])
    tricks = Tricks.of({name: Trick(brain=brain)})
    exported, simulated = run_exported(task, tricks, to, tmp_path, steps=5)
    assert exported == pytest.approx(simulated, abs=2e-4)
    code = tmp_path / ("brain.c" if to == "c" else "main.py")
    assert "___ roll _____error _" in code.read_text(encoding="ascii")


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_many_random_controllers_agree(kind, tmp_path):
    motors = [check(kind, seed, tmp_path / str(seed)) for seed in range(1, 11)]
    assert np.mean([len(np.unique(each, axis=0)) > 2 for each in motors]) > 0.5
