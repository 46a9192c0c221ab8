"""One robot in plain float64 Python, written from the manual. The kernels are checked against it.

It shares no code with the simulator. Points and directions are complex numbers.
"""

import cmath
import itertools
import math
import zlib

import numpy as np
from PIL import ImageColor

# Brains


def logistic(sums):
    return 1 / (1 + np.exp(-np.asarray(sums, float)))


def think(brain, signals, hidden):
    """An Elman network's new hidden state and outputs."""
    inputs = [(signals[n] - o) * s for n, (o, s) in zip(brain.inputs, brain.scaling, strict=True)]
    sums = np.dot(brain.input_weights, inputs) + np.dot(brain.context_weights, hidden)
    hidden = logistic(sums + brain.hidden_bias)
    return hidden, logistic(np.dot(brain.output_weights, hidden) + brain.output_bias)


def next_state(machine, signals, state):
    bits = [
        signals[name] > edge for name, edge in zip(machine.inputs, machine.thresholds, strict=True)
    ]
    return machine.next_state[state][int("".join(str(int(bit)) for bit in bits), 2)]


def decode(robot, decoding, outputs):
    on, actions = [output > 0.5 for output in outputs], list(robot.action_motors.values())
    if decoding == "switches":
        return on[1] * (1 if on[0] else -1), on[3] * (-1 if on[2] else 1)
    if decoding == "bits":
        return actions[int("".join(str(int(bit)) for bit in on), 2) % len(actions)]
    if decoding == "choice":
        return actions[np.argmax(outputs)]
    return tuple(2 * output - 1 for output in outputs)


def carbot_reward(goal, light, light_before, moving, touching):
    if (goal > 0 and light > 1.7) or (goal < 0 and light < 0.6):
        return 50
    if not moving:
        return -4
    if touching:
        return -2
    return 5 if (light - light_before) * goal > 0 else -1


# Chance


def scramble(number):
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        number %= 2**32
        number = (number ^ number >> shift) * factor
    return number


class Chance:
    """A draw is a hash of the seed, the start, the step and what the draw is for."""

    def __init__(self, seed, start):
        self.key, self.step = scramble(scramble(seed) + start * 0x9E3779B9), 0

    def bits(self, purpose, step, extra=0):
        salt = zlib.crc32(purpose.encode()) // 2 + extra
        return scramble(self.key + step * 0x9E3779B9 + salt)

    def share(self, purpose, step, extra=0):
        return self.bits(purpose, step, extra) // 256 / 2**24

    def either_way(self, purpose, step):
        return (self.bits(purpose, step) / 2**31 + 1) % 2 - 1

    def gain(self, purpose, spread):
        return 1 + spread * self.either_way(f"gain of {purpose}", 0)

    def around(self, purpose, usual, spread, levels=65):
        level = int(self.share(f"drawn {purpose}", 0) * levels)
        return usual * (1 + spread * (2 * level / (levels - 1) - 1))


# Motion


def speed_and_turn(drive, first, second):
    if drive.kind == "wheels":
        turn = math.degrees((second - first) * drive.speed / drive.track)
        return (first + second) / 2 * drive.speed, turn
    if drive.kind == "car":
        slowing = (drive.speed - (drive.turning_speed or drive.speed)) * abs(second)
        return first * (drive.speed - slowing), first * second * drive.turn_rate
    return first * drive.speed, second * drive.turn_rate


def clamp(value, limit):
    return min(max(value, -limit), limit)


def unit(degrees):
    return cmath.rect(1, math.radians(degrees))


def wrapped(degrees):
    return (degrees + 180) % 360 - 180


def bearing(heading, direction):
    return wrapped(math.degrees(cmath.phase(direction)) - heading)


class Twin:
    """One episode. The caller gives it each step's pose, so that rounding does not add up."""

    def __init__(self, task, seed, start):
        self.robot, self.layout, self.chance = task.robot, task.layouts[0], Chance(seed, start)
        self.walls, self.gaps = walls_of(self.layout), narrow_gaps(self.layout, task.robot.body)
        self.reflex_left, self.reflex_motors, self.powers = 0, None, [0, 0]
        self.commands, self.velocity = [], [0, 0]
        self.rolled, self.counted, self.wheel_speeds = {}, {}, {}
        self.turn_rate, self.wall = 0, None

    def begin_step(self):
        self.chance.step += 1

    def with_reflexes(self, asked, signals):
        """The motors, and whether a reflex has them."""
        robot, chance = self.robot, self.chance
        signals = signals | dict(zip(robot.drive.motors, asked, strict=True))
        for name, reflex in robot.reflexes.items():
            if not self.reflex_left and eval(reflex.when, signals):
                low, high = (max(1, round(s / robot.step_time)) for s in reflex.seconds or (0, 0))
                draws = [chance.share(f"reflex {name}", chance.step, extra) for extra in (0, 1)]
                self.reflex_left = low + int(draws[0] * (high - low + 1))
                first, second = self.reflex_motors = reflex.motors
                if reflex.either_way and draws[1] < 0.5:
                    wheels = robot.drive.kind == "wheels"
                    self.reflex_motors = (second, first) if wheels else (first, -second)
        if not self.reflex_left:
            return asked, False
        self.reflex_left -= 1
        return self.reflex_motors, True

    def ramped(self, motors):
        most = self.robot.step_time / (self.robot.drive.ramp_time or 1e-9)
        self.powers = [p + clamp(m - p, most) for p, m in zip(self.powers, motors, strict=True)]
        return self.powers

    def real_motion(self, powers):
        """The step's mean speed and turn, and whether the motors are driven."""
        wanted = speed_and_turn(self.robot.drive, *map(self._motor, (0, 1), powers))
        return *self._with_inertia(*self._late(wanted)), any(wanted)

    def _motor(self, index, power):
        drive, variation, chance = self.robot.drive, self.robot.variation, self.chance
        band = chance.around(f"dead band {index}", drive.dead_band, variation.dead_band)
        power = math.copysign(max(abs(power) - band, 0) / (1 - band), power)
        if not (drive.kind == "car" and index == 1):
            power *= chance.gain("the battery", variation.battery)
        return power * chance.gain(f"motor {index}", variation.motors)

    def _late(self, wanted):
        """Each command holds for one step, from its latency on. The mean over this step."""
        seconds, robot = self.robot.step_time, self.robot
        latency = self.chance.around("latency", robot.drive.latency, robot.variation.latency)
        self.commands.insert(0, wanted)
        mean = np.zeros(2)
        for age, command in enumerate(self.commands):
            begins = latency - age * seconds
            held = min(begins + seconds, seconds) - max(begins, 0)
            mean += np.multiply(command, max(held, 0) / seconds)
        return mean

    def _with_inertia(self, *wanted):
        drive, variation, seconds = self.robot.drive, self.robot.variation, self.robot.step_time
        lags = {
            "lag": drive.lag,
            "turn lag": drive.lag if drive.turn_lag is None else drive.turn_lag,
        }
        ends, means = [], []
        for (name, lag), now, goal in zip(lags.items(), self.velocity, wanted, strict=True):
            lag = self.chance.around(name, lag, variation.lag)
            end = goal + (now - goal) * math.exp(-seconds / lag) if lag else goal
            # From lag × dv/dt = goal - v.
            ends, means = [*ends, end], [*means, goal - lag * (end - now) / seconds]
        if drive.grip:
            grip, before = self.chance.around("grip", drive.grip, variation.grip), self.velocity[0]
            if abs(ends[0] - before) > grip * seconds:
                share = grip * seconds / abs(ends[0] - before)
                ends[0], means[0] = (before + share * (v[0] - before) for v in (ends, means))
                if drive.kind == "car":
                    turn = self.velocity[1]
                    ends[1], means[1] = (turn + share * (v[1] - turn) for v in (ends, means))
            sharpest = math.degrees(grip / (abs(means[0]) or 1e-9))
            ends[1], means[1] = clamp(ends[1], sharpest), clamp(means[1], sharpest)
        self.velocity = ends
        return means

    def move(self, at, heading, powers):
        """The pose after a step."""
        robot, began = self.robot, heading
        speed, turn, is_driven = self.real_motion(powers)
        self._count_wheels(speed, turn)
        bits = self.chance.bits("motion", self.chance.step)
        x, y, spin = (is_driven * ((bits >> shift) % 1024 / 511.5 - 1) for shift in (22, 11, 0))
        parts, self.wall = self._parts(), None
        slip, meters = complex(x, y) * robot.noise.position / parts, speed * robot.step_time / parts
        degrees = (turn * robot.step_time + spin * robot.noise.heading) / parts
        for _ in range(parts):
            moved = at + slip + meters * unit(heading + degrees / 2), heading + degrees
            at, heading = (
                self._in_box(*moved) if self._clamps else self._among_walls(at, heading, *moved)
            )
        self.turn_rate = (heading - began) / robot.step_time
        return at, heading

    @property
    def _clamps(self):
        return self.layout.is_box and self.robot.at_wall == "slide"

    @property
    def _longest_move(self):
        return (0.5 if self.robot.at_wall == "slide" else 0.85) * self.robot.body.inner_radius

    def _parts(self):
        robot = self.robot
        degrees = robot.top_turn * robot.step_time + robot.noise.heading
        meters = robot.top_speed * robot.step_time + math.sqrt(2) * robot.noise.position
        meters += 0 if robot.body.radius else math.radians(degrees) * robot.body.outer_radius
        return math.ceil(max(degrees / 90, 0 if self._clamps else meters / self._longest_move))

    def _in_box(self, at, heading):
        body, (left, bottom, right, top) = self.robot.body, self.layout.bounds
        corners = corners_of(body, 0, heading)
        wide = (body.radius or 0) + max(corner.real for corner in corners)
        high = (body.radius or 0) + max(corner.imag for corner in corners)
        x = min(max(at.real, left + wide), right - wide)
        y = min(max(at.imag, bottom + high), top - high)
        if push := complex(np.sign(at.real - x), np.sign(at.imag - y)):
            self.wall = (self.wall or 0) + push / unit(heading)
        return complex(x, y), heading

    def _among_walls(self, last_at, last_heading, at, heading):
        """Push the body out, up to three times if it slides, or else take the move back."""
        body = self.robot.body
        margin = 1e-3 * body.inner_radius + 3e-7 * max(map(abs, self.layout.bounds))
        for push in range(4 if self.robot.at_wall == "slide" else 1):
            depth, toward = overlap(body, at, heading, self.walls)
            if depth <= 0:
                break
            self.wall = self.wall if push else toward / unit(heading)
            at -= (depth + margin) * toward
        if depth > 0 or abs(at - last_at) > 1.15 * self._longest_move:
            return last_at, heading if body.radius else last_heading
        if any(crosses((last_at, at), gap) for gap in self.gaps):
            self.wall = (at - last_at) / unit(heading)
            return last_at, heading
        return at, heading

    def _count_wheels(self, speed, turn):
        seconds = self.robot.step_time
        for name, encoder in self.robot.sensors.items():
            if encoder.kind != "encoder":
                continue
            aside = {"left": -0.5, "right": 0.5}.get(encoder.wheel, 0)
            rolling = speed + (aside and aside * self.robot.drive.track * math.radians(turn))
            rolled = self.rolled[name] = self.rolled.get(name, 0) + rolling * seconds
            if encoder.resolution:
                rolled = round(rolled / encoder.resolution) * encoder.resolution
            self.wheel_speeds[name] = (rolled - self.counted.get(name, 0)) / seconds
            self.counted[name] = rolled

    def is_due(self, name):
        period = getattr(self.robot.sensors[name], "period", None) or 0
        return self.chance.step % max(1, round(period / self.robot.step_time)) == 0

    def read(self, name, at, heading):
        """Every reading of one sensor, by its name."""
        sensor, variation, chance = self.robot.sensors[name], self.robot.variation, self.chance
        if sensor.kind in ("bumper", "compass"):
            return {name: self._direction(sensor, at, heading)}
        black, white, (low, high) = 0, 1, (0, 1)
        if sensor.kind in ("light", "floor", "color"):
            black = chance.around(f"black of {name}", variation.levels / 2, 1)
            white -= chance.around(f"white of {name}", variation.levels / 2, 1)
        elif sensor.kind in ("gyro", "encoder"):
            top = self.robot.top_turn if sensor.kind == "gyro" else self.robot.top_speed
            most = 1.25 * top if sensor.kind == "gyro" else math.inf
            low, high = -(sensor.limit or most), sensor.limit or most
        else:
            table = getattr(sensor, "response", None) or [(0, 0), (0, sensor.reach)]
            low, high = min(row[1] for row in table), max(row[1] for row in table)
        gain = (white - black) * chance.gain(name, variation.sensors * (sensor.kind != "encoder"))
        drift = getattr(sensor, "drift", 0)
        bias = black + chance.around(f"drift of {name}", drift, 1) - drift
        readings = {}
        for reading, value in self._true_values(name, sensor, at, heading).items():
            noise = getattr(sensor, "noise", 0) * chance.either_way(
                f"sensor {reading}", chance.step
            )
            readings[reading] = min(max(value * gain + bias + noise, low), high)
        return readings

    def _direction(self, sensor, at, heading):
        if sensor.kind == "bumper":
            return bool(self.wall) and abs(bearing(sensor.angle, self.wall)) <= sensor.spread / 2
        off = bearing(heading + sensor.angle, complex(*self.layout.target) - at)
        return abs(off) <= sensor.spread / 2 if sensor.spread else (1 + unit(off).real) / 2

    def _true_values(self, name, sensor, at, heading):
        if sensor.kind == "gyro":
            return {name: self.turn_rate}
        if sensor.kind == "encoder":
            return {name: self.wheel_speeds.get(name, 0)}
        arm = complex(*sensor.at) * unit(heading)
        clear = ray(self.walls, at, arm / abs(arm)) if arm else math.inf
        is_buried, walls = clear < abs(arm), self.walls
        if sensor.kind in ("floor", "color"):
            at += arm * min(clear / (abs(arm) or 1), 1)
            height = len(self.layout.floor.brightness)
            spot = self.chance.around(f"spot {height}", sensor.spot, self.robot.variation.spot, 3)
            if sensor.kind == "floor":
                return {name: floor(self.layout.arena, at, spot, sensor.channel)}
            return {f"{name}_{c}": floor(self.layout.arena, at, spot, c) for c in COLORS}
        at, heading = at + arm, heading + sensor.angle
        if sensor.kind == "light":
            lamps = [] if is_buried else self.layout.arena.lights
            return {name: sensor.ambient + sum(light(walls, each, at, heading) for each in lamps)}
        reach = 0 if is_buried else sensor.reach
        if sensor.kind == "lidar":
            fan = np.linspace(-0.5, 0.5, sensor.beams) * sensor.spread
            fan = np.arange(sensor.beams) * 360 / sensor.beams if sensor.spread == 360 else fan
            beams = [min(reach, ray(walls, at, unit(heading + off))) for off in fan]
            return {f"{name}_{number}": meters for number, meters in enumerate(beams)}
        fan = np.linspace(-0.5, 0.5, sensor.rays or 0) * sensor.spread
        found = [ray(walls, at, unit(heading + off)) for off in fan]
        meters = min(reach, *found or [cone(walls, at, heading, sensor.spread)])
        if sensor.response:
            return {name: np.interp(meters, *zip(*sensor.response, strict=True))}
        return {name: meters}


# Walls


def walls_of(layout):
    """Each wall's two ends."""
    left, bottom, right, top = layout.bounds
    box = [(left, bottom, right, bottom), (right, bottom, right, top)]
    box += [(right, top, left, top), (left, top, left, bottom)]
    return [(complex(x1, y1), complex(x2, y2)) for x1, y1, x2, y2 in [*box, *layout.segments]]


def nearest_on(wall, point):
    start, end = wall
    return start + min(max(((point - start) / (end - start)).real, 0), 1) * (end - start)


def crosses(path, wall):
    start, end = path
    return start != end and ray([wall], start, (end - start) / abs(end - start)) < abs(end - start)


def narrow_gaps(layout, body):
    """Every line from the end of a wall to another wall that is shorter than a disc is wide."""
    pairs = itertools.permutations(walls_of(layout), 2)
    lines = [(end, nearest_on(other, end)) for wall, other in pairs for end in wall]
    return [(end, foot) for end, foot in lines if 0 < abs(end - foot) < 2 * (body.radius or 0)]


def corners_of(body, at, heading):
    length, width = body.half_sizes
    signs = itertools.product((-1, 1), repeat=2)
    return [at + complex(ahead * length, left * width) * unit(heading) for ahead, left in signs]


def overlap(body, at, heading, walls):
    """How deep a body is in the walls, and the direction toward them."""
    if body.radius:
        toward = min((nearest_on(wall, at) - at for wall in walls), key=abs)
        return body.radius - abs(toward), toward / abs(toward)
    corners, ways_out = corners_of(body, at, heading), []

    def shallower_side(wall, axis):
        return min(
            (
                (max((c / way).real for c in corners) - min((end / way).real for end in wall), way)
                for way in (axis, -axis)
            ),
            key=lambda way: way[0],
        )

    for start, end in walls:
        axes = 1j * (end - start) / abs(end - start), unit(heading), unit(heading + 90)
        ways = [shallower_side((start, end), axis) for axis in axes]
        if all(depth > 0 for depth, _ in ways):
            ways_out.append(ways)
    # Across the wall, or along one of its own axes: whichever clears them all soonest.
    clearing = [max(ways, key=lambda way: way[0]) for ways in zip(*ways_out, strict=True)]
    return min(clearing, key=lambda way: way[0], default=(0, None))


# Sensors

COLORS = ("red", "green", "blue")


def ray(walls, at, direction):
    nearest = math.inf
    for wall in walls:
        start, end = ((point - at) / direction for point in wall)
        if start.imag * end.imag <= 0 and start.imag != end.imag:
            distance = (start + (end - start) * start.imag / (start.imag - end.imag)).real
            nearest = min(nearest, distance) if distance >= 0 else nearest
    return nearest


def cone(walls, at, heading, spread):
    """The nearest thing is on one of its edges, or else is the nearest point of some wall."""
    points = [nearest_on(wall, at) - at for wall in walls]
    within = [abs(point) for point in points if abs(bearing(heading, point)) <= spread / 2]
    return min(*(ray(walls, at, unit(heading + side * spread / 2)) for side in (-1, 1)), *within)


def light(walls, lamp, at, heading):
    way = complex(*lamp.at) - at
    if ray(walls, at, way / abs(way)) <= 0.999 * abs(way):
        return 0
    lobe = (1 + unit(bearing(heading, way)).real) / 2
    return lamp.strength / (1 + (abs(way) / lamp.half_distance) ** 2) * lobe**3


def floor(arena, at, spot, channel):
    """For patches that are rectangles, and lie apart."""

    def covered(low, high, middle, size):
        low, high = -math.inf if low <= 0 else low, math.inf if high >= size else high
        edges = [(edge - middle) / (spot / 4 * math.sqrt(2) or 1e-9) for edge in (low, high)]
        return (math.erf(edges[1]) - math.erf(edges[0])) / 2

    value = arena.floor
    for patch in arena.patches:
        colors = (
            np.divide(ImageColor.getrgb(patch.color), 255)
            if patch.color
            else [patch.brightness] * 3
        )
        paint = colors[COLORS.index(channel)] if channel else np.dot(colors, [0.299, 0.587, 0.114])
        x1, y1, x2, y2 = patch.rectangle
        share = covered(x1, x2, at.real, arena.size[0]) * covered(y1, y2, at.imag, arena.size[1])
        value += share * (paint - arena.floor)
    return value
