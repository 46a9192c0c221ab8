"""The most carbot steps a second that one core could make, by its multiplications alone.

    uv run benchmarks/bound.py

They are counted in one robot's step, compiled as straight code with every constant folded in. The
core's rate is that of a loop that does nothing else.
"""

import re

import numba
import numpy as np
from timing import fastest, processor_name, use_one_core

import goodbot
from goodbot.sim.episodes import Episodes
from goodbot.sim.kernel import new_block
from goodbot.sim.lanes import WIDTH, group
from goodbot.sim.stage import OPTIONS
from goodbot.sim.straight import Listing, run_straight

ROUNDS = 5_000_000


@numba.njit(**OPTIONS)
def multiply_and_add(block):
    """Twelve sums that do not wait for each other."""
    lanes = group(block, 0)
    a, b, c, d, e, f = lanes[0], lanes[1], lanes[2], lanes[3], lanes[4], lanes[5]
    g, h, i, j, k, m = lanes[6], lanes[7], lanes[8], lanes[9], lanes[10], lanes[11]
    x = lanes[12]
    for _ in range(ROUNDS):
        a, b, c, d, e, f = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x, f * x + x
        g, h, i, j, k, m = g * x + x, h * x + x, i * x + x, j * x + x, k * x + x, m * x + x
    lanes[0] = a + b + c + d + e + f + g + h + i + j + k + m


def multiplications(table, memory):
    """Of floats, with or without an addition, in these lines."""
    text = Listing.of(table, memory).text
    step = numba.njit(**OPTIONS)(lambda block, memory: run_straight(group(block, 0), memory, text))
    step.compile((numba.float32[:, :, ::1], numba.int32[::1]))
    code = step.inspect_llvm(step.signatures[0]).split("\ndefine")[1]
    if "!llvm.loop" in code:
        raise RuntimeError("a loop was left, so the count would be too low")
    widths = re.findall(r"(?:fmul |call (?=[^@]*@llvm\.fma\.))<(\d+) x float", code)
    return sum(map(int, widths)) // WIDTH


def main():
    task = goodbot.load_task("carbot")
    brain = goodbot.blank_brain(task)
    player = Episodes(task, brain).player
    table, setup_lines = player.tables[0]
    block = new_block(WIDTH, 13)
    rate = 12 * WIDTH * ROUNDS / fastest(lambda: multiply_and_add(block))
    print(f"{processor_name()}: {rate / 1e9:.0f} billion multiplications a second")
    parts = {"its network": player.program.table(["think"]), "its step": table[setup_lines:]}
    for name, lines in parts.items():
        count = multiplications(lines, player.memory)
        print(f"{name} has {count}, which allows {rate / count / 1e6:.0f} million steps a second")
    player.specialize()
    genomes = brain.random_genomes(np.random.default_rng(0), 64)
    seconds = fastest(lambda: goodbot.score(task, genomes, 1, 20_000, threads=1))
    print(f"goodbot makes {64 * 20_000 / seconds / 1e6:.0f} million")


if __name__ == "__main__":
    use_one_core()
    main()
