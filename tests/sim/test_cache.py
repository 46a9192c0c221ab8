import errno
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from goodbot.sim.cache import Compiled, cache_root, taking_turns


def first(values):
    if not len(values):
        raise ValueError("empty")
    values[0] += 1
    return values[0]


def compiles():
    """Whether a new process would have to. Either way the function runs exactly once."""
    function = Compiled(first)
    assert function(np.ones(3)) == 2
    return not function.dispatcher.stats.cache_hits


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GOODBOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / "cache"


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_file_costs_only_a_compile(ending, cache):
    assert compiles()
    [file] = cache.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:40])
    assert [compiles(), compiles()] == [True, False]


def test_a_full_disk_costs_only_a_compile(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse)
        assert compiles()
    assert [compiles(), compiles()] == [True, False]


def compiles_in_turn(_=None):
    with taking_turns(first):
        return compiles()


def test_of_those_that_begin_together_one_compiles():
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(compiles_in_turn, range(3))) == 1


def test_one_that_never_finishes_is_not_waited_for(monkeypatch):
    monkeypatch.setattr("goodbot.sim.cache._MOST_SECONDS_TO_WAIT", 0.05)
    with taking_turns(first), ThreadPoolExecutor(1) as pool:
        assert pool.submit(compiles_in_turn).result()


def test_an_error_of_the_function_itself_is_raised_and_keeps_the_cache():
    with pytest.raises(ValueError, match="empty"):
        Compiled(first)(np.ones(0))
    assert not compiles()


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs POSIX permissions")
def test_without_a_cache_folder_a_private_one_is_used_but_no_shared_one(cache, tmp_path):
    cache.touch()
    assert [compiles(), compiles()] == [True, False]
    spare = cache_root()
    assert spare.parent == tmp_path and spare.stat().st_mode & 0o777 == 0o700
    spare.chmod(0o777)
    assert [compiles(), compiles_in_turn()] == [True, True]
