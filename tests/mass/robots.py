"""Robots with mass, in MuJoCo: an independent check of exported controllers.

Nothing here uses goodbot's simulator, or the lag, dead band and grip that a task file assumes. A
robot takes only its size, its top speed and the places of its sensors from the task. The rest is a
rigid body on two wheels with DC motors, whose figures below are estimates for each kit.
"""

import ctypes
import math
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import mujoco
import numba
import numpy as np
from helpers import require
from scipy.ndimage import convolve

TICK = 0.002
PIXEL = 0.001
SPOT = 0.006
"""The diameter of floor that a sensor sees."""
NOISE = 0.01
"""Of a floor sensor, where black is 0 and white is 1."""
SONAR_EVERY = 0.06
NO_ECHO = 9999

# Python takes longer over a step than MuJoCo does, so compiled code calls MuJoCo's own library.
_LIBRARY = next(Path(mujoco.__file__).parent.glob("libmujoco.*"))
_tick = ctypes.CDLL(str(_LIBRARY)).mj_step
_tick.argtypes, _tick.restype = [ctypes.c_void_p] * 2, None
CONTROL = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3)
"""A controller's step in C. It takes its state, the raw readings and the motors to set."""


class Build(NamedTuple):
    kilograms: float
    wheel_radius: float
    rise_time: float
    """Seconds to 63% of a speed, which sets the motors' strength."""
    friction: float
    """The share of the largest motor signal that the gears take."""
    delay: float
    """Seconds from reading the sensors to driving the motors."""


BUILDS = {
    "3pi": Build(0.15, 0.016, 0.07, 0.12, 0.006),
    "arduino": Build(0.55, 0.033, 0.14, 0.18, 0.008),
    "cutebot": Build(0.19, 0.017, 0.08, 0.16, 0.014),
    "cutebot-pro": Build(0.33, 0.025, 0.09, 0.16, 0.016),
    "e-puck": Build(0.15, 0.0205, 0.02, 0.01, 0.004),
    "esp32": Build(0.7, 0.033, 0.14, 0.22, 0.008),
    "maqueen": Build(0.15, 0.0215, 0.09, 0.11, 0.014),
    "maqueen-plus": Build(0.26, 0.0215, 0.1, 0.12, 0.014),
    "mbot": Build(0.5, 0.032, 0.12, 0.17, 0.006),
    "spike": Build(0.5, 0.028, 0.1, 0.02, 0.014),
    "xrp": Build(0.62, 0.03, 0.12, 0.08, 0.01),
}


def through_a_spot(picture):
    """A floor of 0 to 1, one PIXEL a cell with its first row at the bottom, as a sensor sees it."""
    reach = round(SPOT / 2 / PIXEL)
    spot = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]) <= reach
    return convolve(np.float32(picture), np.float32(spot / spot.sum()), mode="nearest")


class Motion(NamedTuple):
    """What compiled code needs to move a robot."""

    model: int
    data: int
    """The addresses of MuJoCo's two structures."""
    position: np.ndarray
    motors: np.ndarray
    strengths: np.ndarray
    ticks: int
    """In a step of the controller."""
    late: int
    """Of those, how many pass before the motors get its answer."""


@numba.njit
def drive(motion, left, right):
    """Let one step of the controller pass."""
    for tick in range(motion.ticks):
        if tick == motion.late:
            motion.motors[0] = motion.strengths[0] * max(-1, min(1, left))
            motion.motors[1] = motion.strengths[1] * max(-1, min(1, right))
        _tick(motion.model, motion.data)


@numba.njit
def pose_of(position):
    """x, y and the heading in radians."""
    return position[0], position[1], 2 * math.atan2(position[6], position[3])


@numba.njit
def point_on(pose, ahead, left):
    x, y, heading = pose
    cos, sin = math.cos(heading), math.sin(heading)
    return x + ahead * cos - left * sin, y + ahead * sin + left * cos


@numba.njit
def brightness(floor, point, black, white):
    """What a floor sensor with these levels reads at a point, before its noise."""
    rows, columns = floor.shape
    row, column = int(point[1] / PIXEL), int(point[0] / PIXEL)
    seen = floor[min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)]
    return black + (white - black) * seen


@numba.njit
def on_pin(reading, zero, one, is_bit):
    """The whole number that a pin gives for a reading of 0 to 1."""
    return round(zero + (reading > 0.5 if is_bit else reading) * (one - zero))


def pin_of(wire):
    """The arguments of `on_pin` for a sensor's wire."""
    return *map(float, wire.raw or wire.driver.usual_raw), wire.driver.gives == "bit"


class Robot:
    """One build of a task's robot. `seed` picks how its motors, battery and sensors are off.

    With `only`, just the sensors of that kind are fitted, and the others' pins read 0.
    """

    def __init__(self, task, build, seed, floor=None, boxes=(), only=None):
        self.task, self.random = task, np.random.default_rng(seed)
        self.floor = np.ones((1, 1), np.float32) if floor is None else floor
        self.sensors = {n: s for n, s in task.robot.sensors.items() if only in (None, s.kind)}
        self.model = mujoco.MjModel.from_xml_string(_describe(task.robot, build, boxes))
        self.data = mujoco.MjData(self.model)
        strengths = self.random.uniform(0.92, 1.05) * self.random.uniform(0.96, 1.04, 2)
        self.levels = {
            name: (self.random.uniform(0, 0.08), self.random.uniform(0.85, 1))
            for name in self.sensors
        }
        ticks = round(task.robot.step_time / TICK)
        self.motion = Motion(
            model=self.model._address,
            data=self.data._address,
            position=self.data.qpos,
            motors=self.data.ctrl,
            strengths=strengths,
            ticks=ticks,
            late=min(round(build.delay / TICK), ticks - 1),
        )
        self.echoes = {}

    def place(self, x, y, heading):
        mujoco.mj_resetData(self.model, self.data)
        half = math.radians(heading) / 2
        self.data.qpos[:2], self.data.qpos[3:7] = (x, y), (math.cos(half), 0, 0, math.sin(half))
        mujoco.mj_step(self.model, self.data, 25)
        self.echoes = {}

    @property
    def pose(self):
        """x, y and the heading in radians."""
        return pose_of(self.data.qpos)

    @property
    def touching(self):
        """Whether the chassis is against a wall. It is the last geom, and clears the floor."""
        return bool((self.data.contact.geom == self.model.ngeom - 1).any())

    def readings(self):
        """By name: brightness for a floor sensor, and meters or None for a sonar."""
        pose, readings = self.pose, {}
        for name, sensor in self.sensors.items():
            at = point_on(pose, *map(float, getattr(sensor, "at", (0, 0))))
            if sensor.kind == "floor":
                seen = brightness(self.floor, at, *self.levels[name])
                readings[name] = seen + self.random.normal(0, NOISE)
            elif sensor.kind == "range":
                if self.data.time >= self.echoes.get(name, (0,))[0]:
                    echo = self._echo(at, pose[2] + math.radians(sensor.angle), sensor)
                    self.echoes[name] = self.data.time + SONAR_EVERY - TICK, echo
                readings[name] = self.echoes[name][1]
            else:
                readings[name] = float(sensor.kind == "bumper" and self.touching)
        return readings

    def raw(self, readings):
        """What the board's pins give for these readings, in the task's order."""
        values = []
        for name in self.task.robot.readings:
            reading, wire = readings.get(name), self.task.wiring and self.task.wiring.sensors[name]
            if name not in readings:
                values.append(0)
            elif wire is None:
                values.append(NO_ECHO if reading is None else reading)
            elif wire.driver.gives == "millimeters":
                values.append(NO_ECHO if reading is None else round(1000 * reading))
            else:
                values.append(on_pin(reading, *pin_of(wire)))
        return values

    def drive(self, left, right):
        """Let one step of the controller pass."""
        drive(self.motion, left, right)

    def _echo(self, at, direction, sensor):
        only_walls, hit = np.array([0, 1, 0, 0, 0, 0], np.uint8), np.zeros(1, np.int32)
        angles = direction + np.radians(np.linspace(-0.5, 0.5, 9) * sensor.spread)
        rays = [
            mujoco.mj_ray(
                self.model,
                self.data,
                [*at, 0.04],
                [math.cos(a), math.sin(a), 0],
                only_walls,
                1,
                -1,
                hit,
            )
            for a in angles
        ]
        nearest = min((meters for meters in rays if 0 <= meters < 1.5 * sensor.reach), default=None)
        return nearest and max(0.02, nearest + self.random.normal(0, 0.003))


def _describe(robot, build, boxes):
    """The model: `boxes` are walls, each x1, y1, x2, y2."""
    body, radius, track = robot.body, build.wheel_radius, robot.drive.track
    length, width = (body.length, body.width) if body.length else (2 * body.radius,) * 2
    # A DC motor is a torque, less a share for each turn a second. Its rotor adds inertia.
    rotor = 0.15 * build.kilograms * radius**2
    damping = (build.kilograms * radius**2 / 2 + rotor) / build.rise_time
    torque = damping * robot.drive.speed / radius / (1 - build.friction)
    wheels = "".join(
        f"""<body pos="0 {side * track / 2} 0">
          <joint name="{name}" axis="0 1 0" damping="{damping}" armature="{rotor}"
                 frictionloss="{build.friction * torque}" solreffriction="0.004 1"/>
          <geom size="{radius}" mass="{0.04 * build.kilograms}" friction="0.8" priority="1"/>
        </body>"""
        for name, side in (("left", 1), ("right", -1))
    )
    # The wheels carry the weight, and it rocks onto either caster.
    casters = "".join(
        f"""<geom pos="{end * 0.4 * length} 0 {0.0053 - radius}" size="0.005" mass="0"
                  condim="1" priority="1"/>"""
        for end in (1, -1)
    )
    shape = (
        f'type="box" size="{length / 2} {width / 2} 0.01"'
        if body.length
        else f'type="cylinder" size="{body.radius} 0.01"'
    )
    walls = "".join(
        f"""<geom type="box" group="1" contype="2" conaffinity="2" friction="0.3"
                  pos="{(x1 + x2) / 2} {(y1 + y2) / 2} 0.1"
                  size="{abs(x2 - x1) / 2} {abs(y2 - y1) / 2} 0.1"/>"""
        for x1, y1, x2, y2 in boxes
    )
    return f"""<mujoco>
      <option timestep="{TICK}" integrator="implicitfast" cone="elliptic"/>
      <default><geom solref="0.005 1"/></default>
      <worldbody>
        <geom type="plane" size="0 0 1"/>{walls}
        <body pos="0 0 {radius}">
          <freejoint/>{casters}{wheels}
          <body><geom {shape} pos="{-0.03 * length} 0 0.004" mass="{0.92 * build.kilograms}"
                      contype="2" conaffinity="2" friction="0.3"/></body>
        </body>
      </worldbody>
      <actuator>
        <motor joint="left" gear="{torque}"/><motor joint="right" gear="{torque}"/>
      </actuator>
    </mujoco>"""


class Exported:
    """A controller as `goodbot export --to c` wrote it, compiled and loaded."""

    reads_pins = True

    def __init__(self, folder):
        require(shutil.which("cc"), "a C compiler")
        sources = [path.name for path in folder.glob("*.c")]
        command = ["cc", "-O1", "-shared", "-fPIC", *sources, "-lm", "-o", "controller.so"]
        subprocess.run(command, cwd=folder, check=True)
        self.code = ctypes.CDLL(str(folder / "controller.so"))
        self.step = CONTROL(("controller_step", self.code))
        self.state, self.motors = np.zeros(1 << 13), (ctypes.c_float * 2)()

    def reset(self):
        self.code.controller_reset(self.state.ctypes)

    def __call__(self, robot):
        raw = robot.raw(robot.readings())
        self.step(self.state.ctypes, (ctypes.c_float * len(raw))(*raw), self.motors)
        return self.motors
