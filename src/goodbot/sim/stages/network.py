"""A network's forward pass, and its back-propagation."""

from typing import Any

from goodbot.sim.lanes import Floats, Lanes, band, packed, where
from goodbot.sim.rows import GENOME
from goodbot.sim.stage import Origin, Row, Rows, inline, stage, world_stage
from goodbot.sim.stages.maths import logistic, uniform

TILE = 5
"""Units whose sums are kept in registers together, so that each input is loaded once for all."""
WIDE_TILE = 8
"""The same where weights are packed, and no longer wait for the cache."""


@inline
def _activate(total: Floats, squash: int) -> Floats:
    return logistic(total) if squash else total


@inline
def _tile(lanes: Lanes, out: Row, count: int, inputs: Rows, weights: Row, squash: int) -> None:
    size = len(inputs) + 1
    bias = weights + size - 1
    a = lanes[bias]
    b = lanes[bias + size] if count > 1 else a
    c = lanes[bias + 2 * size] if count > 2 else a
    d = lanes[bias + 3 * size] if count > 3 else a
    e = lanes[bias + 4 * size] if count > 4 else a
    for index in range(len(inputs)):
        value, weight = lanes[inputs[index]], weights + index
        a += value * lanes[weight]
        b += value * lanes[weight + size]
        c += value * lanes[weight + 2 * size]
        d += value * lanes[weight + 3 * size]
        e += value * lanes[weight + 4 * size]
    lanes[out] = _activate(a, squash)
    if count > 1:
        lanes[out + 1] = _activate(b, squash)
    if count > 2:
        lanes[out + 2] = _activate(c, squash)
    if count > 3:
        lanes[out + 3] = _activate(d, squash)
    if count > 4:
        lanes[out + 4] = _activate(e, squash)


@stage
def units(lanes: Lanes, out: Row, count: int, inputs: Rows, weights: Row, squash: int) -> None:
    """Up to TILE units of a layer. Every input is read before any unit is written."""
    _units(lanes, out, count, inputs, weights, squash)


@world_stage
def shared_units(
    lanes: Lanes, origin: Origin, out: Row, count: int, inputs: Rows, weights: Row, squash: int
) -> None:
    """`units` with the scored robot's weights, so that a team has one copy in the cache."""
    _units(lanes, out, count, inputs, origin + weights, squash)


@inline
def _units(lanes: Lanes, out: Row, count: int, inputs: Rows, weights: Row, squash: int) -> None:
    # With a constant count the compiler drops the sums that are not stored.
    if count == 5:
        _tile(lanes, out, 5, inputs, weights, squash)
    elif count == 4:
        _tile(lanes, out, 4, inputs, weights, squash)
    elif count == 3:
        _tile(lanes, out, 3, inputs, weights, squash)
    elif count == 2:
        _tile(lanes, out, 2, inputs, weights, squash)
    else:
        _tile(lanes, out, 1, inputs, weights, squash)


@stage
def packed_units(lanes: Lanes, out: Row, count: int, inputs: Rows, first: int, squash: int) -> None:
    """`units` for up to WIDE_TILE, from packed genomes. Their biases are in the places from `first`
    on, and then come their weights from each input in turn."""
    genes, at = band(lanes, GENOME), first
    a, b, c, d = _four(genes, at)
    e, f, g, h = _four(genes, at + 4)
    for row in inputs:
        value, at = lanes[row], at + count
        a, b, c, d = _add_four((a, b, c, d), value, _four(genes, at))
        e, f, g, h = _add_four((e, f, g, h), value, _four(genes, at + 4))
    sums = a, b, c, d, e, f, g, h
    for unit in range(count):
        lanes[out + unit] = _activate(sums[unit], squash)


@inline
def _four(genes: Lanes, at: int) -> tuple[Floats, Floats, Floats, Floats]:
    return packed(genes, at), packed(genes, at + 1), packed(genes, at + 2), packed(genes, at + 3)


@inline
def _add_four(sums: Any, value: Floats, weights: Any) -> tuple[Floats, Floats, Floats, Floats]:
    (a, b, c, d), (i, j, k, m) = sums, weights
    return a + value * i, b + value * j, c + value * k, d + value * m


@stage
def unpack(lanes: Lanes, out: Row, count: int, first: int) -> None:
    """Give some genes of packed genomes a row each."""
    for gene in range(count):
        lanes[out + gene] = packed(band(lanes, GENOME), first + gene)


@stage
def activate(lanes: Lanes, out: Row, sums: Row, count: int) -> None:
    """The logistic function of each sum."""
    for unit in range(count):
        lanes[out + unit] = logistic(lanes[sums + unit])


@stage
def activate_tanh(lanes: Lanes, out: Row, sums: Row, count: int) -> None:
    """The hyperbolic tangent of each sum, by way of the logistic."""
    for unit in range(count):
        lanes[out + unit] = 2 * logistic(2 * lanes[sums + unit]) - 1


@stage
def gate(lanes: Lanes, out: Row, values: Row, shares: Row, count: int) -> None:
    """Multiply two vectors, element by element."""
    for unit in range(count):
        lanes[out + unit] = lanes[values + unit] * lanes[shares + unit]


@stage
def blend(lanes: Lanes, out: Row, old: Row, new: Row, shares: Row, count: int) -> None:
    """Go a share of the way from each old value to the new one."""
    for unit in range(count):
        before = lanes[old + unit]
        lanes[out + unit] = before + (lanes[new + unit] - before) * lanes[shares + unit]


@stage
def sample_outputs(
    lanes: Lanes, sums: Row, outputs: Row, count: int, stretch: float, salt: int
) -> None:
    """Draw each output's bit, and replace its sum by one that any decoding reads as that bit."""
    for unit in range(count):
        chance = (lanes[outputs + unit] - 0.5) * stretch + 0.5
        lanes[sums + unit] = where(chance > uniform(lanes, salt + unit), 100, -100)


@stage
def reinforce(lanes: Lanes, targets: Row, sums: Row, count: int, reward: Row) -> None:
    """CRBP's targets: the sampled bits after a reward, their complement after a punishment."""
    for unit in range(count):
        lanes[targets + unit] = lanes[sums + unit] * lanes[reward] > 0


@stage
def back_propagate(
    lanes: Lanes,
    inputs: Rows,
    hidden: Row,
    hidden_count: int,
    outputs: Row,
    output_count: int,
    weights: Row,
    targets: Row,
    rate: Row,
) -> None:
    """One step down ½ Σ (target - output)². The context counts as input. Overwrites `targets`."""
    size = len(inputs) + 1
    top = weights + hidden_count * size
    for unit in range(output_count):
        output = lanes[outputs + unit]
        error = lanes[targets + unit] - output
        lanes[targets + unit] = lanes[rate] * error * output * (1 - output)
        lanes[top + unit * (hidden_count + 1) + hidden_count] += lanes[targets + unit]
    for unit in range(hidden_count):
        activation = lanes[hidden + unit]
        error = activation * 0
        for above in range(output_count):
            weight = top + above * (hidden_count + 1) + unit
            error += lanes[targets + above] * lanes[weight]
            lanes[weight] += lanes[targets + above] * activation
        error *= activation * (1 - activation)
        first = weights + unit * size
        for index in range(len(inputs)):
            lanes[first + index] += error * lanes[inputs[index]]
        lanes[first + size - 1] += error
