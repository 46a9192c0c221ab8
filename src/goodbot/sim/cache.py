"""Compiled code, kept on disk by Numba so that a second run compiles nothing."""

import contextlib
import functools
import getpass
import hashlib
import os
import shutil
import stat
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import platformdirs

from goodbot.controller import activation
from goodbot.sim.stage import OPTIONS

_MOST_SECONDS_TO_WAIT = 90
_choosing_folder = threading.Lock()


class Compiled:
    """A function that Numba compiles on its first call, or loads from the cache.

    Numba raises an error for a damaged file or a full disk. Here either costs only a compile.
    Each `version`, such as for other types of argument, is stored by itself.
    """

    def __init__(self, function: Callable[..., Any], version: str = "") -> None:
        self._function = function
        self._folder = _folder_of(function, version)
        self.dispatcher = self._with_cache() or numba.njit(**OPTIONS)(function)
        """Numba's own object for the function."""

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self.dispatcher(*arguments)
        except OSError:
            # Compiled code raises no such error, so it has not run.
            pass
        except Exception:
            if tuple(map(numba.typeof, arguments)) in self.dispatcher.signatures:
                raise
        self.compile(tuple(map(numba.typeof, arguments)))
        return self.dispatcher(*arguments)

    def compile(self, types: tuple[Any, ...]) -> None:
        """Make it ready for arguments of these Numba types."""
        for remedy in (self._empty_cache, self._leave_cache):
            try:
                self.dispatcher.compile(types)
            except numba.NumbaError:
                raise
            except Exception:
                pass
            # It is here even if it could not be stored.
            if types in self.dispatcher.signatures:
                return
            remedy()
        self.dispatcher.compile(types)

    def address(self, types: tuple[Any, ...]) -> int:
        """Where C code would call it with arguments of these Numba types."""
        self.compile(types)
        return numba.types.CompileResultWAP(self.dispatcher.overloads[types]).__wrapper_address__()

    def _empty_cache(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _leave_cache(self) -> None:
        self.dispatcher = numba.njit(**OPTIONS)(self._function)

    def _with_cache(self) -> Any:
        with _choosing_folder:
            before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self._folder)
            try:
                dispatcher = numba.njit(cache=True, **OPTIONS)(self._function)
            except RuntimeError:
                return None
            finally:
                numba.config.CACHE_DIR = before
        # Numba falls back on places of its own, where it would not notice that a stage has changed.
        return dispatcher if Path(dispatcher.stats.cache_path).parent == self._folder else None


@functools.cache
def cached(function: Callable[..., Any]) -> Compiled:
    """A function compiled on its first call, and kept on disk where that is possible."""
    return Compiled(function)


def is_stored(function: Callable[..., Any], version: str = "") -> bool:
    """Whether the cache has code for a function."""
    return any(_folder_of(function, version).glob("*/*"))


@contextlib.contextmanager
def taking_turns(function: Callable[..., Any], version: str = "") -> Iterator[None]:
    """Wait for a process that is compiling the same code. Beside it, both would be slower."""
    import filelock

    lock = filelock.FileLock(f"{_folder_of(function, version)}.lock", _MOST_SECONDS_TO_WAIT)
    with contextlib.ExitStack() as held:
        # The other process may be suspended, and the folder may allow no files or no locks.
        with contextlib.suppress(OSError, NotImplementedError):
            held.enter_context(lock)
        yield


def _folder_of(function: Callable[..., Any], version: str) -> Path:
    return cache_root() / _sources_name() / f"{function.__module__}.{function.__name__}{version}"


@functools.cache
def _sources_name() -> str:
    """A name for the shared sources: Numba's own check sees only a function's file."""
    here = Path(__file__).parent
    names = ("dealing", "grid", "kernel", "lanes", "rows", "stage", "straight", "vectors")
    sources = [*(here / f"{name}.py" for name in names), *sorted(here.glob("stages/*.py"))]
    content = b"".join(source.read_bytes() for source in [*sources, Path(activation.__file__)])
    name = hashlib.sha256(content + f"{here}{numba.__version__}{sys.version}".encode()).hexdigest()
    return f"kernel-{name[:16]}"


def cache_root() -> Path:
    """The folder for what can be made again: GOODBOT_CACHE, or else the user's cache folder.

    If that cannot be written to, it is a temporary folder that only this user can open.
    """
    chosen = Path(os.environ.get("GOODBOT_CACHE") or platformdirs.user_cache_path("goodbot"))
    with contextlib.suppress(OSError):
        chosen.mkdir(parents=True, exist_ok=True)
        if os.access(chosen, os.W_OK):
            return chosen
    with contextlib.suppress(OSError):
        spare = Path(tempfile.gettempdir()) / f"goodbot-{this_user()}"
        spare.mkdir(mode=0o700, exist_ok=True)
        if _is_private(spare):
            return spare
    return chosen


def this_user() -> str:
    """What tells this user's folders from another's. In a container, a user may have no name."""
    return str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()


def _is_private(folder: Path) -> bool:
    """What is in the cache gets run, so nobody else may have been able to put it there."""
    if not hasattr(os, "getuid"):
        return True  # On Windows each user has a temporary folder of their own.
    status = folder.lstat()
    is_closed = stat.S_ISDIR(status.st_mode) and not status.st_mode & 0o077
    return is_closed and status.st_uid == os.getuid()
