"""Exported line followers on MuJoCo robots, beside the best PD controller tuned there.

uv run --group dev benchmarks/line_followers.py [--set-aside] [--seeds 10] [--robots 3pi xrp]

Each row is printed as soon as it is measured.
"""

import argparse
import json
import math
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from mass import courses
from mass.jobs import ROBOTS, laps_for, line_task, trained_controller
from mass.pd import Gains, Pd, tune_pd

COURSES = courses.TUNING | courses.MORE_TUNING | courses.SET_ASIDE | {"contest": courses.CONTEST}
KEPT = Path(__file__).parents[1] / "build" / "pd"
PEER_TRIES = 600
PEER_SOURCES = "courses", "laps", "pd", "robots"


def peer_times(task, tuning, laps, kept):
    """The laps of the PD controller that is best on those of `tuning`. A file keeps its gains."""
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(tune_pd(task, tuning, PEER_TRIES)))
    gains = json.loads(kept.read_text())
    return [lap.time(Pd(task, Gains(*gains))) if gains else math.inf for lap in laps]


def kept_file(task, robot, name, laps):
    """Its name changes with anything that the PD controller's laps depend on."""
    sources = [Path(courses.__file__).with_name(f"{each}.py") for each in PEER_SOURCES]
    floors = [sensor.at for sensor in task.robot.sensors.values() if sensor.kind == "floor"]
    drive = task.robot.drive
    figures = task.robot.body, drive.speed, drive.track, task.robot.step_time, floors, PEER_TRIES
    depends_on = repr(figures) + "".join(path.read_text() for path in sources)
    return KEPT / f"{robot}-{name}-{laps}-{zlib.crc32(depends_on.encode())}.json"


def measure(robot, name, seeds, count, fresh, folder):
    """One row of the table.

    The PD controller is tuned on `count` laps. Both are timed on those very robots, starts and
    noise, or else on `fresh` further ones.
    """
    course = COURSES[name]
    task = line_task(robot, course, folder)
    every = laps_for(task, robot, course, count + fresh)
    tuning, laps = every[:count], every[count:] or every
    peer = peer_times(task, tuning, laps, kept_file(task, robot, name, count))
    began = time.process_time()
    controllers = [trained_controller(task, seed, folder / str(seed)) for seed in range(seeds)]
    training = (time.process_time() - began) / seeds
    ours = np.array([[lap.time(each) for lap in laps] for each in controllers])
    finished = np.isfinite(ours)
    return (
        f"| {robot} | {name} | {finished.sum()} of {ours.size}"
        f" | {(finished.mean(axis=1) > 0.5).sum()} of {seeds} | {np.median(ours):.2f}"
        f" | {np.median(peer):.2f} | {np.median(ours) / np.median(peer):.3f} | {training:.1f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", default=list(ROBOTS), choices=ROBOTS)
    parser.add_argument("--courses", nargs="+", default=list(courses.TUNING), choices=COURSES)
    parser.add_argument(
        "--set-aside", dest="courses", action="store_const", const=list(courses.SET_ASIDE)
    )
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--laps", type=int, default=4)
    parser.add_argument("--fresh", type=int, default=0, help="time so many further laps instead")
    given = parser.parse_args()
    print("| Robot | Course | Laps | Seeds that lap | Median s | PD, s | Ratio | Training, CPU s |")
    print("|---" * 8 + "|")
    for robot in given.robots:
        for name in given.courses:
            with tempfile.TemporaryDirectory() as folder:
                row = measure(robot, name, given.seeds, given.laps, given.fresh, Path(folder))
                print(row, flush=True)


if __name__ == "__main__":
    main()
