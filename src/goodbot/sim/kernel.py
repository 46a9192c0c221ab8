"""The one compiled entry point. Scoring, learning, recording and live robots all run through it."""

import functools
import sys
import threading
from typing import Any

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

import goodbot.sim.stages  # noqa: F401 (the switch needs every stage before it is compiled)
from goodbot.sim.cache import Compiled, is_stored, taking_turns
from goodbot.sim.dealing import collect, deal, lane_of, move_lane
from goodbot.sim.lanes import WIDTH, Lanes, any_lane, group, put
from goodbot.sim.stage import INTERNAL, LINE, inline, run_code, run_line

SKIP = -1
"""A table line (SKIP, row, count) skips `count` lines when the row is 0 in the whole block."""

BANDS, REPEAT = -2, -3
"""The lines between (BANDS, first row, height, count) and (REPEAT) run on each of those bands."""

CALL = -4
"""A line (CALL, low, high, count) runs the straight code at that address, which takes `count`
groups at a time. See `sim/specializing.py`."""

GROUPS = 4
"""Groups that go through a table together: enough to pay for the switch, few enough for L1."""
BANDS_AT_ONCE = 8
RELAY_STEPS = 8
"""Steps between two looks for episodes that have ended."""
FEWEST_RELAYED = 8
"""Fewer idle lanes than this are not worth putting out of step."""

_pasted = numba.njit(inline="always")
"""For what calls `play`. As a function of its own, it would be compiled with a copy of that."""


def calling_line(address: int, groups: int) -> NDArray[np.int32]:
    """A table of one CALL line."""
    line = np.zeros((1, LINE), np.int32)
    line[0, :4] = np.array([CALL, address, address >> 32, groups]).astype(np.int32)
    return line


@inline
def is_set(lanes: Lanes, row: int) -> bool:
    """Whether any lane of a row is not 0."""
    return any_lane(lanes[row] != 0)


@inline
def _next_bands(block: Any, heading: Any, turn: int) -> tuple[Any, bool]:
    """The bands for one turn through the lines under a BANDS line, and whether it is the last."""
    rows, first, height, count = (
        block.shape[1],
        np.intp(heading[0]),
        np.intp(heading[1]),
        heading[2],
    )
    if count <= len(block):
        # One body in all the groups together.
        own = first + turn * height
        return (own, rows, len(block) * rows, -own, np.intp(0)), turn + 1 == count
    # A few bodies of one group together.
    start, own = turn % len(block) * rows, first + turn // len(block) * BANDS_AT_ONCE * height
    stop = min(own + BANDS_AT_ONCE * height, first + count * height)
    is_last = stop == first + count * height and start + rows == len(block) * rows
    return (start + own, height, start + stop, -own, -height), is_last


# Inlined, the switch would be copied for each version of the loops around it.
@numba.njit(**INTERNAL)
def play(
    world: Any, block: Any, table: Any, setup_lines: int, memory: Any, steps: int, tracing: Any
) -> None:
    """Run a table's setup lines once, and the rest `steps` times, on every group of a block.

    `tracing` is the rows to trace, the trace, and where in it this block's first values go.
    """
    (traced, trace, at), rows, zero = tracing, block.shape[1], int(np.intp(0))
    groups = zero, rows, len(block) * rows, zero, zero
    bands, heading, turn, is_last = groups, zero, zero, True
    for step in range(steps + 1):
        line, end = (setup_lines, len(table)) if step else (zero, setup_lines)
        while line < end:
            kind = table[np.uintp(line), 0]
            if kind >= 0:
                run_line(block, bands, table, line, memory, world)
            elif kind == SKIP:
                first, wanted = bands[0], False
                while first < bands[2]:
                    wanted |= is_set(group(block, 0), first + table[line, 1])
                    first += bands[1]
                line += 0 if wanted else table[line, 2]
            elif kind == CALL:
                for index in range(0, len(block), table[line, 3]):
                    run_code(table[line, 1], table[line, 2], group(block, index), memory)
            elif world is not None:
                if kind == REPEAT and is_last:
                    bands = groups
                else:
                    heading, turn = (line, zero) if kind == BANDS else (heading, turn + 1)
                    line, words = heading, (table[heading, 1], table[heading, 2], table[heading, 3])
                    bands, is_last = _next_bands(block, words, turn)
            line += 1
        for signal in range(len(traced)):
            place = at + (signal * (steps + 1) + step) * trace.shape[2] * trace.shape[3]
            for index in range(len(block)):
                put(trace, place + index * WIDTH, group(block, index)[traced[signal]])


@_pasted
def _play_in_relays(
    world: Any, block: Any, program: Any, ended: int, episodes: Any, kept: Any, results: Any
) -> None:
    """Give lanes other episodes soon after their own have `ended`, or have had all their steps.

    Setting episodes up takes whole groups. So once lanes are out of step, that is done in the
    block's second half, from which the episodes are moved over one by one.
    """
    table, setup_lines, memory, steps, turns, nothing = program
    field, bench = block[: len(block) // 2], block[len(block) // 2 :]
    lanes = len(field) * WIDTH
    playing, deadlines = np.full(lanes, len(results)), np.zeros(lanes, np.intp)
    now, following, is_in_step = 0, 0, True
    while True:
        free = 0
        for lane in range(lanes):
            if deadlines[lane] <= now or lane_of(field, lane)[ended, 0] > 0:
                collect(lane_of(field, lane), playing[lane], kept, results)
                playing[lane], deadlines[lane], free = len(results), now, free + 1
        if free == lanes and following == lanes * turns:
            break
        until = now + RELAY_STEPS
        for lane in range(lanes):
            if deadlines[lane] <= now and free >= FEWEST_RELAYED and following < lanes * turns:
                turn, seat = divmod(following, lanes)
                if seat == 0:
                    is_new = turn == 0 or (is_in_step and free < lanes)
                    is_in_step &= free == lanes
                    dealt = field if is_in_step else bench
                    deal(dealt, 0, turn, turns, episodes, is_new)
                    play(world, dealt, table, setup_lines, memory, 0, nothing)
                if not is_in_step:
                    move_lane(lane_of(field, lane), lane_of(bench, seat), block.shape[1])
                playing[lane], deadlines[lane] = seat * turns + turn, now + steps
                following += 1
            if deadlines[lane] > now:
                until = min(until, deadlines[lane])
        play(world, field, table[setup_lines:], 0, memory, until - now, nothing)
        now = until


def _run(
    world: Any,
    block: Any,
    together: int,
    table: Any,
    setup_lines: int,
    memory: Any,
    steps: int,
    turns: int,
    ended: int,
    genomes: Any,
    seeds: Any,
    starts: Any,
    kept: Any,
    results: Any,
    traced: Any,
    trace: Any,
) -> None:
    """In every lane, `turns` times: run the table's setup lines once and the rest `steps` times.

    With genomes, each turn deals a new episode, one for each genome and start. Without, the robots
    in the block go on as they are. The `kept` rows end up in `results` (episode, row); the `traced`
    rows in `trace` (row, steps + 1, turn, lane). Nothing here checks a size or an index.
    `ended` is 0, or else the row that has the episodes played in relays, with no trace.

    `world` is True, or None for a robot that is alone: by its type Numba compiles two kernels.
    """
    episodes = genomes, seeds, starts
    if ended:
        program = table, setup_lines, memory, steps, turns, (traced, trace, 0)
        _play_in_relays(world, block, program, ended, episodes, kept, results)
        return
    for first_group in range(0, len(block), together):
        part, first_lane = block[first_group : first_group + together], first_group * WIDTH
        for turn in range(turns):
            if len(genomes):
                deal(part, first_lane, turn, turns, episodes, turn == 0)
            tracing = traced, trace, turn * trace.shape[3] + first_lane
            play(world, part, table, setup_lines, memory, steps, tracing)
            for lane in range(len(part) * WIDTH if len(kept) else 0):
                collect(lane_of(part, lane), (first_lane + lane) * turns + turn, kept, results)


_compiling = threading.Lock()


def kernel(has_bodies: bool = False) -> Any:
    """`_run` without its first argument, from the cache or compiled now."""
    with _compiling:
        return _load(has_bodies)


@functools.cache
def _load(has_bodies: bool) -> Any:
    floats, integers, size = types.float32, types.int32, types.intp
    arguments = (
        types.boolean if has_bodies else types.none,
        floats[:, :, ::1], size, integers[:, ::1], size, integers[::1], size, size, size,
        types.Array(floats, 2, "C", readonly=True), types.uint32[::1], types.uint32[::1],
        integers[::1], floats[:, ::1], integers[::1], floats[:, :, :, ::1],
    )  # fmt: skip
    version = ".world" if has_bodies else ""
    compiled = Compiled(_run, version)
    if is_stored(_run, version):
        compiled.compile(arguments)
    else:
        what = "the simulator for several bodies" if has_bodies else "the simulator"
        print(f"Compiling {what}; this takes some seconds, once.", file=sys.stderr)
        with taking_turns(_run, version):
            compiled.compile(arguments)
    compiled.dispatcher.disable_compile()
    return functools.partial(compiled.dispatcher, has_bodies or None)


def new_block(lanes: int, rows: int) -> NDArray[np.float32]:
    """Zeroed rows for at least `lanes` robots, each row on a cache line of its own."""
    size = -(-lanes // WIDTH) * rows * WIDTH
    raw = np.zeros(size + WIDTH, np.float32)
    first = -raw.ctypes.data % 64 // 4
    return raw[first : first + size].reshape(-1, rows, WIDTH)
