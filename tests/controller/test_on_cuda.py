"""State, every function of formulas, tricks and every kind of brain, under CUDA's simulator.

The simulator is chosen before Numba is imported, so the test runs this file as a program.
"""

import os
import subprocess
import sys

import numpy as np
import pytest

MEASURED = ["a", "b", "c", "level", "seen", "left_motor", "right_motor", "trick_number"]
FUNCTIONS = ["sin(900 * x)", "cos(500 * y)", "exp(x - y)", "x**y", "min(x, y, 1) if x > y else -x"]


@pytest.mark.slow
def test_the_cuda_simulator_runs_a_controller_as_the_cpu_does():
    environment = {"NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, __file__], env=os.environ | environment, check=True)


def compare():
    from controller.test_agreement import KINDS, Maker
    from cuda_checks import mend_the_simulator

    from goodbot.brains import Trick, Tricks
    from goodbot.sim.episodes import Episodes

    mend_the_simulator()
    maker = Maker(3)
    task, kinds = maker.task(), [kind for kind in KINDS if kind != "tricks"]
    tricks = {kind: Trick(brain=maker.brain(task, kind), seconds=0.2) for kind in kinds}
    brain = Tricks.of(tricks, {"all": kinds}, "all")
    genomes = brain.random_genomes(np.random.default_rng(0), 3)
    cpu, cuda = (
        Episodes(task, brain, [*MEASURED, *FUNCTIONS], ["trick_number"], device=device).run(
            genomes, starts=2, steps=16, seed=0
        )
        for device in ("cpu", "cuda")
    )
    assert cpu[..., -1].max() == len(kinds) - 1, "every trick must have had its turn"
    np.testing.assert_allclose(cuda, cpu, atol=1e-3)


if __name__ == "__main__":
    compare()
