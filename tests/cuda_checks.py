"""Checks of the CUDA back end. Each needs a process of its own, so test_cuda.py runs this file."""

import math
import sys
import types
from unittest import mock

import numba
import numpy as np
from numba import cuda
from scenes import EVERYTHING, REAL, task_from
from worlds import BOX, DISC, SENSORS, room

import goodbot
from goodbot.sim.cuda import SIGNATURE, CudaPlayer, Episode, episode_kernel
from goodbot.sim.episodes import Episodes
from goodbot.sim.program import STEP
from goodbot.sim.robots import Robots
from goodbot.sim.rows import GENOME
from goodbot.sim.stage import STAGES
from goodbot.sim.stages import arithmetic

ROBOTS = 48


def tasks():
    """Between them they have every stage that moves or senses."""
    yield goodbot.load_task("carbot")
    yield task_from(EVERYTHING, REAL | {"robot.body": {"length": 0.14, "width": 0.08}})
    # A disc that is fast enough to keep the walls that are near.
    yield room(robot__step_time=0.3, arena__walls=[[0.5, 0, 1, 0.6], [1, 0.6, 1.5, 0.5]])
    posts = [
        [x, y, x, y + 0.001] for x in np.arange(0.1, 2, 0.115) for y in np.arange(0.1, 1.5, 0.2)
    ]
    yield task_from(EVERYTHING, {"arena.walls": np.array(posts).tolist()})


OF_BODIES = ["touching", "crate_x", "crate_y", "hand_x", "neighbor_x", "neighbor_bearing"]
OF_BODIES += ["robot_spread", "robot_in_home", "crate_target_distance", "neighbor_touches_crate"]


def sorts_for_sensors(check):
    """Few bodies are then found by their keys, and many by sorting. Hundreds would be too slow."""
    limits = {"SOME_TO_SEE": 0, "MANY_TO_SEE": 24, "MANY_LOOKING": 24, "SMALL_CIRCLE": math.inf}
    check = mock.patch.multiple("goodbot.sim.lowering.lookout", **limits)(check)
    return mock.patch("goodbot.sim.lowering.bodies.TESTS_A_WALK", 3)(check)


def world(robots):
    """Between few bodies every pair is tested, and over 24 are sorted. Each line is compiled, so
    this has only enough to use every stage."""
    side, sensors = 0.25 * np.sqrt(robots + 4), ("sonar", "eye", "to_mate", "sees")
    return room(
        robot={"count": robots, "step_time": 0.04, "sensors": {n: SENSORS[n] for n in sensors}},
        objects={
            "crate": {"body": BOX, "friction": 0.1},
            "post": {"body": DISC, "fixed": True},
            "hand": {"body": DISC, "path": "random", "lamp": {}},
            "dot": {"path": [[0.1, 0.1], [0.11, 0.1], [0.11, 0.11]]},
        },
        arena={
            "size": [side, side],
            "target": [0, 0],
            "lights": [{"at": [0.2, 0.2], "strength": 0.1}],
            "regions": {"home": {"circle": [0, 0, side]}},
        },
        rules={"far": {"reward": "x + neighbor_x + crate_y"}},
    )


def one_step_on_cuda(robots):
    """A function from the robots' states to their signals after one more step.

    A thread begins with nothing but a genome. So the whole state is passed as one, and a first
    line moves the rows that come before the genome into their places.
    """
    program = robots.program
    rows = program.row_count
    program.add("load", arithmetic.copy_where, 0, rows, GENOME, rows + GENOME)
    table, kept = program.table(["load", *STEP]), robots.rows(robots.signals)
    memory = program.memory()
    player = CudaPlayer(memory, Episode.of(memory, table, 1, rows + GENOME + 1, rows + 1, kept, 0))

    def step(states):
        genomes = np.hstack([states[:, GENOME:], states[:, :GENOME], np.ones((ROBOTS, 1), "f4")])
        seeds, found = np.zeros(ROBOTS, np.uint32), np.empty((ROBOTS, len(kept)), np.float32)
        player.play(np.ascontiguousarray(genomes), seeds, seeds[:1], 1, found)
        return found

    return step


def mend_the_simulator():
    if numba.config.ENABLE_CUDASIM:
        # The simulator wraps arrays in a class that compiled stages cannot take.
        sys.modules["numba.cuda.simulator.kernel"].FakeWithinKernelCUDAArray = np.asarray


def agree_step_by_step(task, signals=None, lead_in=0):
    """Each step begins from the CPU's state, since over a long path rounding tips a threshold."""
    brain = goodbot.blank_brain(task)
    robots = Robots(task, brain, ROBOTS, signals=signals)
    robots.genomes = 3 * brain.random_genomes(np.random.default_rng(0), ROBOTS)
    robots.run(*STEP, steps=lead_in)
    on_cuda, touches = one_step_on_cuda(robots), 0
    for step in range(12):
        found = on_cuda(robots.states)
        robots.run(*STEP)
        for name, values in zip(robots.signals, found.T, strict=True):
            place = f"{task.name}, step {step}, {name}"
            np.testing.assert_allclose(values, robots[name], 1e-4, 1e-3, err_msg=place)
        touches += robots["touching"].sum()
    assert touches


def agree_on_scores(task):
    """Whole episodes, too short to drift, for how they begin and are added up."""
    genomes = goodbot.blank_brain(task).random_genomes(np.random.default_rng(0), 40)
    scores = [goodbot.score(task, genomes, 3, 3, device=device) for device in ("cpu", "cuda")]
    assert np.ptp(scores[0]) > 0
    np.testing.assert_allclose(*scores, atol=1e-4)


def agree_in_slices(task):
    """Batches that grow and shrink, sent by several threads. The simulator has only one."""
    brain, random = goodbot.blank_brain(task), np.random.default_rng(0)
    for count, starts in ((3, 1), (70_001, 3), (5, 500_000), (9_000, 7)):
        genomes = brain.random_genomes(random, count)
        seeds = random.integers(1 << 32, size=count, dtype=np.uint32)
        cpu, gpu = (
            Episodes(task, brain, finals=["x"], threads=4, device=device).run(
                genomes, starts, 3, seeds
            )
            for device in ("cpu", "cuda")
        )
        assert np.isclose(cpu, gpu, atol=1e-4).mean() > 0.9999


def agree():
    """On a GPU, or under the simulator, every signal of every step is the CPU's."""
    mend_the_simulator()
    for task in tasks():
        agree_step_by_step(task)
    agree_on_scores(goodbot.load_task("carbot"))
    if not numba.config.ENABLE_CUDASIM:
        agree_in_slices(goodbot.load_task("carbot"))


@sorts_for_sensors
def agree_on_bodies():
    """The same among few bodies, and among many."""
    mend_the_simulator()
    for task in (world(3), world(26)):
        agree_step_by_step(task, ["x", "y", *task.robot.readings, *OF_BODIES], lead_in=40)
    agree_on_scores(world(3))


def compile_ptx(*program):
    # Compiling a call asks the current device for its capability, and there is none.
    cuda.dispatcher.get_current_device = lambda: types.SimpleNamespace(compute_capability=(9, 0))
    return cuda.compile_ptx(episode_kernel(Episode.of(*program)), SIGNATURE, cc=(9, 0))[0]


def ptx_of(task):
    player = Episodes(task, goodbot.blank_brain(task)).player
    return compile_ptx(player.memory, *player.tables[0], *player.sizes)


def ptx():
    """A whole kernel compiles, and the carbot's lives in registers."""
    code = ptx_of(goodbot.load_task("carbot"))
    assert ".entry" in code
    assert "ld.local" not in code
    assert ".f64" not in code

    # One line of every stage, with parameters that cannot be folded away.
    table = np.array([[stage.number] + [300] * 23 for stage in STAGES], np.int32)
    assert ".entry" in compile_ptx(np.zeros(1, np.int32), table, 0, 4096, 1, np.array([300]), 0)


@sorts_for_sensors
def ptx_of_bodies():
    """So does that of a world, with its loops over bands."""
    for task in (world(3), world(26)):
        assert ".entry" in ptx_of(task)


if __name__ == "__main__":
    checks = agree, agree_on_bodies, ptx, ptx_of_bodies
    {check.__name__: check for check in checks}[sys.argv[1]]()
