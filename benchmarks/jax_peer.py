# /// script
# requires-python = ">=3.11"
# dependencies = ["jax==0.6.2"]
# ///
"""The carbot and its 7-5-4 network in JAX, tuned by hand. Prints one JSON object.

It reads one too: `poses`, the pool of starts as (x, y, cos, sin), and `genomes`, whose mean scores
it reports beside its speed, so that they can be compared with goodbot's.

The batch is the last axis, the network is unrolled, the heading is a unit vector and noise comes
from a counter hash: each was faster than the usual way (vmap, matmul, angles, jax.random).
"""

import json
import math
import sys

import fast_jax
import jax
import jax.numpy as jnp
import numpy as np
from timing import fastest

STARTS, STEPS = 6, 20
COUNTS = (64, 128, 256, 1008, 8176)
"""Genomes in a call. A few hundred are much the fastest, and large powers of two the slowest."""
HALF_TURN = math.radians(12)


def noise(keys, draw):
    """From -1 to 1."""
    bits = keys + jnp.uint32(draw) * jnp.uint32(0x9E3779B9)
    bits = (bits ^ (bits >> 16)) * jnp.uint32(0x7FEB352D)
    bits = (bits ^ (bits >> 15)) * jnp.uint32(0x846CA68B)
    return (bits >> 8).astype(jnp.float32) * 2.0**-23 - 1


def layer(weights, first, units, inputs):
    size = len(inputs) + 1
    starts = range(first, first + units * size, size)
    return [
        weights[at + size - 1] + sum(weights[at + i] * v for i, v in enumerate(inputs))
        for at in starts
    ]


def rotate(cos, sin, by_cos, by_sin):
    return cos * by_cos - sin * by_sin, sin * by_cos + cos * by_sin


def lights(x, y, cos, sin, keys, draw):
    squared = x * x + y * y
    inverse, glow = jax.lax.rsqrt(squared), 1.5 / (1 + squared / 0.49)
    ahead, left = -(x * cos + y * sin) * inverse, (x * sin - y * cos) * inverse
    lobes = [0.5 + 0.433 * ahead + side * left for side in (0.25, -0.25)]
    return [
        jnp.minimum(1, 0.285 + glow * lobe**3 + 0.055 * noise(keys, draw + eye))
        for eye, lobe in enumerate(lobes)
    ]


def step(weights, keys, state, draw):
    x, y, cos, sin, touches, eyes, goal, hidden, total = state
    hidden = [jax.nn.sigmoid(s) for s in layer(weights, 0, 5, [*touches, *eyes, goal, *hidden])]
    forward, drive, right, steer = (s > 0 for s in layer(weights, 65, 4, hidden))
    throttle = jnp.where(drive, jnp.where(forward, 1.0, -1.0), 0.0)
    turn = jnp.where(steer, jnp.where(right, -throttle, throttle), 0.0)
    half = 1 - abs(turn) * (1 - math.cos(HALF_TURN)), turn * math.sin(HALF_TURN)
    half = rotate(*half, 1, drive * math.radians(2) * noise(keys, draw + 2))
    cos, sin = rotate(cos, sin, *half)
    distance = throttle * (0.178 - 0.064 * steer)
    x += distance * cos + drive * 0.05 * noise(keys, draw)
    y += distance * sin + drive * 0.05 * noise(keys, draw + 1)
    cos, sin = rotate(cos, sin, *half)
    length = 1.5 - 0.5 * (cos * cos + sin * sin)
    cos, sin = cos * length, sin * length
    wide, high = 0.115 * abs(cos) + 0.075 * abs(sin), 0.115 * abs(sin) + 0.075 * abs(cos)
    pushed = jnp.clip(x, wide, 1.25 - wide), jnp.clip(y, high, 0.625 - high)
    wall_x, wall_y = (1.0 * (d > 0) - (d < 0) for d in (x - pushed[0], y - pushed[1]))
    x, y = pushed
    ahead, left = rotate(wall_x, wall_y, cos, -sin)
    touching = (wall_x != 0) | (wall_y != 0)
    # Within 30° of ahead. In a corner the direction to the wall is not a unit vector.
    center = ahead > math.sqrt(3) * abs(left)
    side = touching & (ahead >= 0) & ~center
    touches = [1.0 * t for t in (side & (left > 0), center, side & (left <= 0), ahead < 0)]
    before, eyes = sum(eyes), lights(x, y, cos, sin, keys, draw + 3)
    reached = jnp.where(goal > 0, sum(eyes) > 1.7, sum(eyes) < 0.6)
    reward = jnp.where(touching, -2.0, jnp.where((sum(eyes) - before) * goal > 0, 5.0, -1.0))
    total += jnp.where(reached, 50.0, jnp.where(drive, reward, -4.0))
    return (x, y, cos, sin, touches, eyes, jnp.where(reached, -goal, goal), hidden, total), None


def episodes(weights, poses, keys, total=None, steps=STEPS, unroll=1):
    """One episode for each key and column of weights. Its reward is added to `total`."""
    total = jnp.zeros(len(keys)) if total is None else total
    drawn = ((noise(keys, 0) + 1) * (poses.shape[1] / 2)).astype(jnp.int32)
    pose, zero = [values[drawn] for values in poses], 0 * total
    goal = jnp.sign(noise(keys, 3))
    state = (*pose, [zero] * 4, lights(*pose, keys, 4), goal, [zero + 0.5] * 5, total)
    draws = 6 + 5 * jnp.arange(steps)
    last, _ = jax.lax.scan(lambda *each: step(weights, keys, *each), state, draws, unroll=unroll)
    return last[-1]


@jax.jit
def score(weights, poses):
    """(89, genomes) and (4, poses) -> (genomes,)"""
    lanes = jnp.arange(weights.shape[1], dtype=jnp.uint32) * jnp.uint32(0x85EBCA6B)

    def episode(total, start):
        return episodes(weights, poses, lanes + start * jnp.uint32(0xC2B2AE35), total), None

    starts = jnp.arange(STARTS, dtype=jnp.uint32)
    return jax.lax.scan(episode, jnp.zeros(weights.shape[1]), starts)[0]


def steps_per_second(count, poses):
    weights = jnp.asarray(np.random.default_rng(0).uniform(-1, 1, (89, count)), jnp.float32)
    return count * STARTS * STEPS / fastest(lambda: score(weights, poses).block_until_ready(), 25)


def mean_score(genome, poses):
    """Of one episode, and its standard error."""
    copies = jnp.tile(jnp.float32(genome)[:, None], COUNTS[-1])
    scores = np.asarray(score(copies, poses), float) / STARTS
    return scores.mean(), scores.std() / math.sqrt(len(scores))


def main():
    fast_jax.configure(wide=True)
    asked = json.load(sys.stdin)
    poses = jnp.float32(asked["poses"]).T
    rates = {count: steps_per_second(count, poses) for count in COUNTS}
    result = {
        "jax": jax.__version__,
        "steps_per_second": max(rates.values()),
        "by_genomes": rates,
        "steps": STEPS,
        "mean_scores": [mean_score(genome, poses) for genome in asked["genomes"]],
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
