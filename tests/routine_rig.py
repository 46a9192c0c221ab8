"""Teaching a routine with simulated trainers, and judging it from the true pose alone."""

import ctypes
import shutil
import subprocess

import numpy as np
from helpers import require

import goodbot
from goodbot.hardware.export import export
from goodbot.sim.robots import Robots
from goodbot.teaching.trainers import make_trainer
from goodbot.teaching.tricks import SIGNALS

SECONDS = 90


class InTurn:
    """Simulated trainers who each teach one trick for some seconds, one after the other."""

    def __init__(self, task, names, manner, seed, seconds):
        self.trainers = {name: make_trainer(f"{name}:{manner}", task, seed) for name in names}
        self.seconds = seconds

    def attend(self, lesson):
        turn = int(lesson.time / self.seconds + 1e-6)
        if turn == len(self.trainers):
            return np.inf
        name = list(self.trainers)[turn]
        if lesson.cued != name:
            lesson.cue(name)
        return min(self.trainers[name].attend(lesson), (turn + 1) * self.seconds)


def teach_routine(task, names, manner="typical", seed=0, seconds=180, **options):
    """A lesson in which each trick is taught by presses, and all are chained as "routine"."""
    trainer = InTurn(task, names, manner, seed, seconds)
    lesson = goodbot.Lesson(task, seed=seed, trainer=trainer, **options)
    lesson.advance(seconds * len(names))
    lesson.chain("routine", names)
    return lesson


def simulated(task, brain, starts, seed):
    steps = round(SECONDS / task.robot.step_time)
    return goodbot.record(task, brain, starts=starts, steps=steps, seed=seed, cue="routine")


def driven_by_c(task, brain, starts, seed, folder, seconds=SECONDS):
    """The poses of simulated robots whose motors are set by the exported C controller alone."""
    require(shutil.which("cc"), "a C compiler")
    export(task, brain, "c", folder)
    command = ["cc", "-O2", "-shared", "-fPIC", "brain.c", "controller.c", "-lm", "-o", "c.so"]
    subprocess.run(command, cwd=folder, check=True)
    code, states = ctypes.CDLL(str(folder / "c.so")), np.zeros((starts, 4096), np.float32)
    for state in states:
        code.controller_reset(state.ctypes)
        code.controller_cue(state.ctypes, brain.cue_names.index("routine"))
    # The controller ramps the motors itself.
    body = task.changed({"robot.drive.ramp_time": 1e-4})
    robots = Robots(body, goodbot.blank_brain(body), starts, seed, fresh=True)
    motors, poses = np.zeros((starts, 2), np.float32), []
    for _ in range(round(seconds / task.robot.step_time)):
        readings = np.column_stack([robots[name] for name in task.robot.readings])
        for state, raw, asked in zip(states, readings, motors, strict=True):
            code.controller_step(state.ctypes, raw.ctypes, asked.ctypes)
        robots.observe()
        robots.act(motors)
        poses.append([robots[name] for name in SIGNALS])
    return dict(zip(SIGNALS, np.transpose(poses, (1, 2, 0)), strict=True))
