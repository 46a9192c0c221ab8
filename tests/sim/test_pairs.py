"""Sweep and prune lists the pairs that are near, in the order that pushes depend on."""

import numba
import numpy as np
import pytest

from goodbot.sim.kernel import new_block
from goodbot.sim.lanes import WIDTH, group
from goodbot.sim.rows import X, Y
from goodbot.sim.stages import pairs

RADIUS, MARGIN, HEIGHT = 0.5, 0.25, 8


@numba.njit
def sort_and_sweep(block, bands, ranks, out, most, gap):
    lanes = group(block, 0)
    pairs.sort_bodies(lanes, ranks, bands, gap)
    pairs.sweep_pairs(lanes, out, most, ranks, len(bands), RADIUS, MARGIN)


@pytest.mark.parametrize(("count", "most"), [(2, 1), (7, 21), (41, 820), (41, 5)])
def test_pairs_are_listed_in_order_of_x_until_the_list_is_full(count, most):
    random, bands = np.random.default_rng(count), HEIGHT * np.arange(count, dtype=np.int32)
    ranks = HEIGHT * count
    out = ranks + pairs.RANK_ROWS * count + pairs.SPARE_ROWS
    block = new_block(WIDTH, out + most + 2)
    # On a lattice many have the same x, as along a wall, and these keep their order.
    x, y = random.integers(np.arange(1, WIDTH + 1), size=(2, count, WIDTH)) / 2
    block[0, bands + X], block[0, bands + Y] = x, y
    unsorted = np.ravel([[0, 0, place, RADIUS] for place in range(count)])
    block[0, ranks : ranks + len(unsorted)] = unsorted[:, None]
    sort_and_sweep(block, bands, ranks, out, most, 1)
    for lane in range(WIDTH):
        order, points = np.argsort(x[:, lane], kind="stable"), x[:, lane] + 1j * y[:, lane]
        expected = [
            (max(one, other), min(one, other))
            for rank, one in enumerate(order)
            for other in order[rank + 1 :]
            if abs(points[one] - points[other]) < 2 * RADIUS + MARGIN
        ]
        length, *listed = block[0, out:, lane].astype(int)
        assert [divmod(pair, 1 << pairs._BITS) for pair in listed[:length]] == expected[:most]


@pytest.mark.parametrize("count", [1, 2, 5, 300])
def test_a_comb_sort_leaves_each_body_at_its_rank(count):
    bands, ranks = HEIGHT * np.arange(count, dtype=np.int32), HEIGHT * count
    end = ranks + pairs.RANK_ROWS * count
    block = new_block(WIDTH, end + pairs.SPARE_ROWS + 3)
    x, y = np.random.default_rng(count).random((2, count, WIDTH), np.float32)
    block[0, bands + X], block[0, bands + Y] = x, y
    block[0, ranks:end] = np.ravel([[0, 0, place, -place] for place in range(count)])[:, None]
    sort_and_sweep(block, bands, ranks, end + pairs.SPARE_ROWS, 1, count)
    order = np.argsort(x, axis=0)
    expected = [*(np.take_along_axis(each, order, axis=0) for each in (x, y)), order, -order]
    np.testing.assert_array_equal(block[0, ranks:end], np.hstack(expected).reshape(-1, WIDTH))
