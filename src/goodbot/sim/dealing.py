"""Giving lanes their episodes, and taking their results, in the kernel.

There is an episode for each genome and start. Each lane has `turns` of them that follow one
another, so that its genome seldom changes.
"""

from typing import Any

import numpy as np

from goodbot.sim.lanes import WIDTH, Lanes, alone, band, group, take, transpose
from goodbot.sim.rows import GENOME, SEED, START
from goodbot.sim.stage import inline


@inline
def lane_of(block: Any, lane: int) -> Lanes:
    """One lane of a block, as a group of its own."""
    return alone(group(block, lane // WIDTH), lane % WIDTH)


@inline
def deal(block: Any, first_lane: int, turn: int, turns: int, episodes: Any, is_new: bool) -> None:
    """Give each lane its next episode, from the genomes, their seeds and the starts.

    Unless the block `is_new`, its lanes still hold the genomes of the turn before.
    """
    genomes, seeds, starts = episodes
    for index in range(len(block)):
        lanes, first, changes = group(block, index), first_lane + index * WIDTH, is_new
        for lane in range(WIDTH):
            genome, start = _episode_of((first + lane) * turns + turn, episodes)
            lanes[SEED, lane], lanes[START, lane] = seeds[genome], starts[start]
            changes |= start == 0
        for lane in range(WIDTH if changes else 0):
            genome, _ = _episode_of((first + lane) * turns + turn, episodes)
            _copy_genes(lanes, lane, genomes, genome)
        for square in range(genomes.shape[1] // WIDTH if changes else 0):
            transpose(band(lanes, GENOME + square * WIDTH))


@inline
def _episode_of(number: int, episodes: Any) -> tuple[Any, Any]:
    """Its genome and its start. A spare lane repeats the last episode."""
    genomes, _, starts = episodes
    episode = min(number, len(genomes) * len(starts) - 1)
    genome = np.uint32(episode) // np.uint32(len(starts))
    return genome, np.uint32(episode - genome * len(starts))


@inline
def _copy_genes(lanes: Lanes, lane: int, genomes: Any, genome: int) -> None:
    """Genes go WIDTH at a time into a row, in squares that are yet to be transposed."""
    size = genomes.shape[1]
    whole = size - size % WIDTH
    for gene in range(0, whole, WIDTH):
        lanes[GENOME + gene + lane] = take(lanes, genomes, genome * size + gene)
    for gene in range(whole, size):
        lanes[GENOME + gene, lane] = genomes[genome, gene]


@inline
def collect(robot: Lanes, episode: int, kept: Any, results: Any) -> None:
    """Copy one lane's `kept` rows to the results of its episode, unless that is a spare one."""
    if episode < len(results):
        for column in range(len(kept)):
            results[episode, column] = robot[kept[column], 0]


@inline
def move_lane(robot: Lanes, source: Lanes, rows: int) -> None:
    """Copy all of one lane to another."""
    for row in range(rows):
        robot[row] = source[row]
