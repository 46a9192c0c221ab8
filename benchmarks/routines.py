"""How often a routine of three tricks completes, in the simulator and as exported C.

    uv run --group dev benchmarks/routines.py [LESSONS [PART]]

The simulated trainers of the lessons study teach by presses. Each moves on to the next trick when
the learner is sure, or after three minutes, and comes back to any that are left in doubt.
Each set-aside kind gives LESSONS lessons in the rooms that are kept for routines. To tune a
learner, name a PART of the study instead, which gives that many in each of its cells.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from goodbot.analysis.statistics import mean_interval
from goodbot.sim.seeds import derive_seed
from goodbot.studies.exams import SECONDS, STARTS, completed, completions
from goodbot.studies.lesson_cases import PARTS, Case, drawn_routine
from goodbot.studies.lesson_report import SURE
from goodbot.studies.lesson_trials import Trial, Variant, other_tricks

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from routine_rig import driven_by_c

TURN, IN_ALL, GLANCE = 180, 595, 5
"""The most seconds for a trick at a time and for all, and those between looks at the certainty."""


def teach(trial, names):
    """The tricks as this trainer judges them, once the lesson has them as "routine"."""
    lesson, tricks, in_doubt = trial.lesson, {}, list(names)
    while in_doubt and lesson.time < IN_ALL - GLANCE / 2:
        name, end = in_doubt.pop(0), min(lesson.time + TURN, IN_ALL)
        lesson.cue(name)
        trial.want(name)
        tricks[name] = trial.trick
        while not (lesson.belief and lesson.belief.certainty >= SURE):
            if lesson.time > end - GLANCE / 2:
                in_doubt.append(name)
                break
            trial.teach(GLANCE)
    lesson.chain("routine", names)
    return list(tricks.values())


def measure(case, names, number):
    """The shares of starts that are completed, simulated and as C, and the minutes of teaching."""
    trial = Trial(case, Variant(), derive_seed(0, "until sure", *case, number))
    tricks, brain = teach(trial, names), trial.brain_for("routine")
    with tempfile.TemporaryDirectory() as folder:
        poses = driven_by_c(trial.task, brain, STARTS, number, Path(folder), 3 * SECONDS)
    return completions(tricks, brain), completed(tricks, poses).mean(), trial.lesson.time / 60


def planned(count, part):
    """The case, the three tricks and the number of each lesson."""
    if part:
        for case, number in product(PARTS[part], range(count)):
            if len(others := other_tricks(case)) >= 2:
                yield case, [case.trick, *others[:2]], number
    else:
        kinds = dict.fromkeys(case.kind for case in PARTS["set-aside"])
        for kind, number in product(kinds, range(count)):
            room, names = drawn_routine(kind, number)
            yield Case(kind, names[0], room), names, number


def main(lessons="24", part=None):
    found = []
    for case, names, number in sorted(planned(int(lessons), part), key=lambda plan: plan[0].room):
        found.append(row := measure(case, names, number))
        figures = "{:.0%} simulated, {:.0%} as C, {:.1f} minutes".format(*row)
        print(case.kind, case.room, *names, figures, flush=True)
    simulated, as_c, minutes = np.transpose(found)
    print(f"Percent of starts, simulated: {mean_interval(100 * simulated)}")
    print(f"As C: {mean_interval(100 * as_c)}")
    print(f"Minutes of teaching: a median of {np.median(minutes):.1f}, at most {minutes.max():.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
