"""goodbot beside its peers, on one core, in one run.

    uv run --group dev benchmarks/peers.py [scoring] [environments] [evolution]

uv installs each peer in an environment of its own. `walls.py` has the comparison with Kheperax.
"""

import functools
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from timing import fastest, processor_name, use_one_core

MOST_STANDARD_ERRORS = 4


def peer(name, *arguments, asked=None):
    """What a peer's script prints last. It gets `asked` as JSON on its standard input."""
    command = [peer_python(name), Path(__file__).with_name(f"{name}_peer.py"), *map(str, arguments)]
    printed = subprocess.check_output(command, input=json.dumps(asked), text=True)
    return json.loads(printed.splitlines()[-1])


@functools.cache
def peer_python(name):
    script = ["--script", Path(__file__).with_name(f"{name}_peer.py")]
    subprocess.run(["uv", "sync", "--quiet", "--compile-bytecode", *script], check=True)
    return subprocess.check_output(["uv", "python", "find", *script], text=True).strip()


def report(what, ours, theirs, unit="million steps/s", scale=1e-6):
    ratio = theirs / ours if unit == "s" else ours / theirs
    print(f"{what:62}{ours * scale:9.3f}{theirs * scale:9.3f}  {unit:16}{ratio:6.1f}x", flush=True)


def uncompiled():
    """Within it, goodbot runs as a job begins, whatever steps have been compiled before."""
    from goodbot.sim.scoring import _scorer

    _scorer.cache_clear()
    return mock.patch("goodbot.sim.player._BRIEF_SECONDS", math.inf)


def scoring_rates(task, count, starts, steps, repeats=9):
    """Our steps a second with untrained brains: as a job begins, and once its step is compiled."""
    import numpy as np

    import goodbot
    from goodbot.sim.scoring import _scorer

    genomes = goodbot.blank_brain(task).random_genomes(np.random.default_rng(0), count)
    score = functools.partial(goodbot.score, task, genomes, starts, steps, threads=1)
    with uncompiled():
        at_first = fastest(score, repeats)
    _scorer(task, 1, "cpu").player.specialize()
    total = count * starts * steps
    return {"at first": total / at_first, "compiled": total / fastest(score, repeats)}


def checked_jax_carbot(task):
    """The JAX carbot's steps a second, if its mean scores are goodbot's within sampling error."""
    import numpy as np

    import goodbot
    from goodbot.sim.starts import start_poses

    brain = goodbot.blank_brain(task)
    genomes = np.random.default_rng(0).normal(0, 3, (8192, len(brain.genome)))
    # On both sides, rounding decides whether a car that has stopped at a wall still touches it.
    # So one brain never drives and the others never stop. The best of many reach goals often.
    drive_bias = brain.matrices(genomes)[-1][:, brain.outputs.index("drive"), -1]
    drive_bias[0], drive_bias[1:] = -100, 100
    genomes = genomes[[*range(16), *np.argsort(goodbot.score(task, genomes, 32))[-16:]]]
    poses = start_poses(task.layouts[0], task.robot, fresh=False)
    theirs = peer("jax", asked={"genomes": genomes.tolist(), "poses": poses.tolist()})
    their_means, their_errors = np.transpose(theirs["mean_scores"])
    starts, seeds = 512, 128
    ours = [goodbot.score(task, genomes, starts, theirs["steps"], s) / starts for s in range(seeds)]
    gaps = np.abs(np.mean(ours, axis=0) - their_means)
    errors = np.hypot(np.std(ours, axis=0) / seeds**0.5, their_errors)
    print(
        f"JAX {theirs['jax']}'s carbot: {len(genomes)} mean scores from {their_means.min():.0f} to"
        f" {their_means.max():.0f} are within {gaps.max():.2f} of ours, and"
        f" {np.max(gaps / np.maximum(errors, 1e-9)):.1f} standard errors"
    )
    if not np.all(gaps <= MOST_STANDARD_ERRORS * errors):
        sys.exit("The JAX carbot does not simulate what goodbot does.")
    return theirs["steps_per_second"]


def scoring():
    import goodbot

    task = goodbot.load_task("carbot")
    theirs = checked_jax_carbot(task)
    for count, starts, steps in [
        (65536, 6, 20),
        (1024, 6, 20),
        (64, 1024, 20),
        (1, 65536, 20),
        (64, 1, 20000),
        (65536, 1, 20),
    ]:
        for when, ours in scoring_rates(task, count, starts, steps).items():
            report(f"score {count} x {starts} x {steps}, {when}, against JAX", ours, theirs)


def environments():
    import gymnasium

    import goodbot.gym  # noqa: F401

    def stepping(env, steps):
        action = env.action_space.sample()
        env.reset(seed=0)
        for _ in range(steps):
            over = env.step(action)[2:4]
            if over[0] is True or over[1] is True:
                env.reset()

    envs = [gymnasium.make_vec("goodbot/carbot-v0", count) for count in (1024, 4096, 16384)]
    ours = max(env.num_envs * 200 / fastest(functools.partial(stepping, env, 200)) for env in envs)
    for name, theirs in peer("gymnax", "steps").items():
        report(f"vector environment, against gymnax's PointRobot ({name})", ours, theirs)
    ours = 20_000 / fastest(
        functools.partial(stepping, gymnasium.make("goodbot/carbot-v0"), 20_000)
    )
    report("single environment, against aitk.robots", ours, peer("aitk")["steps_per_second"])


def evolution():
    def ours(population, starts, steps, generations):
        settings = {"population": population, "generations": generations}
        settings |= {"episode.starts": starts, "episode.steps": steps}
        # By default cma lengthens some episodes, which would give it more steps than the peer.
        settings |= {"lengthen": 1, "least_steps": 0}
        with tempfile.TemporaryDirectory() as out:
            command = [
                sys.executable,
                "-m",
                "goodbot",
                "train",
                "carbot",
                "--learner=cma",
                "--out",
                out,
            ]
            command += [f"--set={key}={value}" for key, value in settings.items()]
            subprocess.run(command, check=True, capture_output=True)

    for size in [(64, 8, 100, 100), (256, 8, 100, 250), (256, 16, 100, 500)]:
        # Each side's first run of a size fills its cache of compiled code, and is not timed.
        took = (
            fastest(functools.partial(ours, *size), 1),
            fastest(functools.partial(peer, "gymnax", "evolve", *size), 1),
        )
        report(
            f"whole run of {' x '.join(map(str, size))}, against evosax with gymnax", *took, "s", 1
        )


if __name__ == "__main__":
    use_one_core()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"{processor_name():62}{'goodbot':>9}{'peer':>9}")
    for comparison in (scoring, environments, evolution):
        if comparison.__name__ in sys.argv or len(sys.argv) == 1:
            comparison()
