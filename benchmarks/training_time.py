"""The processor time to a brain of a given held-out score: today, in the release, and by peers.

    uv run --with cmaes==0.13.1 benchmarks/training_time.py [TASK...]

It needs the project's Git history, and those two libraries of the release. `--peers` names the
peers to run, if any, and `--targets` works out the table of targets again.
"""

import argparse
import functools
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from peers import peer
from platformdirs import user_cache_path
from timing import processor_name, use_one_core

HERE = Path(__file__).parent
RELEASE = "b64f0b2"
SEEDS, OTHER_SEEDS = list(range(20)), list(range(100, 109))
SHARE = 0.9
TASKS = {
    "avoid": ("cma", 156.39),
    "wall": ("cma", 211.55),
    "line": ("cma", 290.58),
    "t-maze": ("cma", 8.98),
    "carbot": ("cma", 209.27),
    "carbot-sonar": ("cma", 188.42),
    "maze": ("novelty", 10.0),
    "color-floor": ("rank-ga", 470.19),
}
"""Each task's learner and target. That is SHARE of the way from an untrained brain's reward an
episode to the median that the release's whole runs end with, on OTHER_SEEDS."""
MOST_DIFFERENCE = 0.02
"""Between the two simulators' scores of one brain, as a share of the target."""
EVOSAX_LIMIT = 12
"""Times our own median."""
PPO_SECONDS = 4


def runs_of(source=None, **asked):
    """What `to_target.py` finds with today's goodbot, or with the one in the folder `source`."""
    path = {"PYTHONPATH": str(source)} if source else {}
    command = [sys.executable, HERE / "to_target.py"]
    printed = subprocess.check_output(
        command, input=json.dumps(asked), text=True, env=os.environ | path
    )
    return json.loads(printed.splitlines()[-1])


@functools.cache
def release():
    """The folder of its source. It stays, since compiled code is kept by the source's path."""
    folder = user_cache_path(f"goodbot-{RELEASE}")
    if not (folder / "line").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = folder / "src.tar"
        subprocess.run(
            ["git", "archive", "-o", archive, RELEASE, "src"], cwd=HERE.parent, check=True
        )
        shutil.unpack_archive(archive, folder)
        # Today's `line` is another task, so both sides get the one that the release stores.
        train = ["-m", "goodbot", "train", "line", "--set=generations=1", "--out", folder / "line"]
        environment = os.environ | {"PYTHONPATH": str(folder / "src")}
        subprocess.run([sys.executable, *train], env=environment, check=True, capture_output=True)
    return folder / "src"


def source_of(name):
    return str(release().parent / "line" / "task.toml") if name == "line" else name


def print_target(name):
    found = runs_of(
        release(), task=name, learner=TASKS[name][0], seeds=OTHER_SEEDS, to_the_end=True
    )
    gain = median(run["score"] for run in found["runs"]) - found["untrained"]
    print(f"{name:14}{found['untrained'] + SHARE * gain:8.2f}", flush=True)


def report(name, who, runs, ours, note):
    """A run that does not get there counts as endless, so a median may be only a bound."""
    seconds, bound = median(run["reached"] for run in runs), ""
    if math.isinf(seconds):
        seconds, bound = median(run["seconds"] for run in runs), ">"
    reached = sum(math.isfinite(run["reached"]) for run in runs)
    taken, ratio = f"{bound}{1000 * seconds:,.0f} ms", f"{bound}{seconds / ours:.1f}x"
    count = f"{reached} of {len(runs)} reach it"
    print(f"{name:14}{who:9}{taken:>10}{ratio:>9}{count:>20}; {note}", flush=True)


def compare(name, peers):
    learner, target = TASKS[name]
    asked = {"task": source_of(name), "target": target}
    before = runs_of(release(), learner=learner, seeds=SEEDS, **asked)["runs"]
    genomes = [run["genome"] for run in before]
    today = runs_of(learner=learner, seeds=SEEDS, to_the_end=True, genomes=genomes, **asked)
    gap = max(abs(run["score"] - score) for run, score in zip(before, today["scores"], strict=True))
    if gap > MOST_DIFFERENCE * target:
        sys.exit(f"{name}: one brain scores {gap:.3g} apart in the two, so the physics differ.")
    runs = today["runs"]
    ours, scores = median(run["reached"] for run in runs), [run["score"] for run in runs]
    whole = median(run["seconds"] for run in runs)
    ends = (
        f"whole runs take {whole:.2f} s, and end at {median(scores):.1f} (least {min(scores):.1f})"
    )
    report(name, "today", runs, ours, ends)
    report(name, "release", before, ours, f"its brains score within {gap:.2g} today")
    trials = {
        "evosax": {"tuning_seeds": OTHER_SEEDS[:3], "seeds": SEEDS, "limit": EVOSAX_LIMIT * ours},
        "ppo": {"tuning_seeds": OTHER_SEEDS[:1], "seeds": SEEDS[:3], "limit": PPO_SECONDS},
    }
    for who in peers:
        theirs = peer(who, asked=asked | trials[who])
        score = median(run["score"] for run in theirs["runs"])
        report(name, who, theirs["runs"], ours, f"ends at {score:.1f} with {theirs['settings']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", nargs="*", metavar="TASK", default=list(TASKS))
    parser.add_argument("--peers", nargs="*", choices=["evosax", "ppo"], default=["evosax", "ppo"])
    parser.add_argument("--targets", action="store_true")
    options = parser.parse_args()
    use_one_core()
    print(processor_name())
    for task in options.tasks:
        if options.targets:
            print_target(task)
        else:
            compare(task, options.peers)
