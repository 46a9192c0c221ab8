import numpy as np

from goodbot.sim.program import Memory


def words_of(picture):
    memory = Memory()
    memory.store(picture, np.uint8, 2)
    return memory.words()


def test_programs_share_their_memory_only_if_it_is_the_same():
    picture = np.random.default_rng(0).integers(255, size=(50, 70), dtype=np.uint8)
    first = words_of(picture)
    assert words_of(picture.copy()) is first
    picture[-1, -1] += 1
    assert not np.array_equal(words_of(picture), first)


def test_memories_with_one_sum_are_told_apart():
    picture = np.arange(64, dtype=np.uint8).reshape(8, 8)
    first = words_of(picture)
    assert words_of(picture[::-1]).tobytes() == picture[::-1].tobytes() != first.tobytes()
