"""Compiling the step of a long job on the CPU, once it has run long enough for that to pay.

The kernel reads a table as data, so that a new task compiles nothing. As straight code a step is
about a third faster, with the same results, but compiling it takes seconds.
"""

import functools
import hashlib
import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from goodbot.sim.cache import Compiled, is_stored
from goodbot.sim.kernel import calling_line
from goodbot.sim.lanes import WIDTH, group
from goodbot.sim.program import Program
from goodbot.sim.straight import Listing, run_straight

PATIENCE, PATIENCE_WITH_BODIES = 10, 30
"""Seconds of work on one step before it is compiled: about four times what compiling takes."""
_BEFORE_LOADING = 0.1
"""The same for code that is in the cache."""
_MOST_CALLS = 200
"""Groups take turns in the code while it has no more copies of stages than this."""


class Specialized:
    """One step as straight code, which every player of that step in this process shares."""

    def __init__(self, text: str, groups: int, patience: float) -> None:
        self.groups = groups
        """It runs blocks that have a multiple of so many groups."""
        self.line: NDArray[np.int32] | None = None
        """Once it is compiled, the table line that runs it."""
        self._function = _step_function(text)
        self._version = "." + hashlib.sha256(text.encode()).hexdigest()[:16]
        self._seconds_left = (
            _BEFORE_LOADING if is_stored(self._function, self._version) else patience
        )
        self._compiling = threading.Lock()

    def count(self, seconds: float) -> None:
        """Add time that the step has taken. Other threads go on while one compiles."""
        self._seconds_left -= seconds
        if self.line is None and self._seconds_left <= 0 and not self._compiling.locked():
            self.compile()

    def compile(self) -> None:
        """Compile it now, or load it from the cache."""
        with self._compiling:
            if self.line is None:
                # Held, so that the code outlives the calls of its address.
                self._compiled = Compiled(self._function, self._version)
                self.line = calling_line(self._compiled.address(_ARGUMENTS), self.groups)


def specialized(step: NDArray[np.int32], program: Program, groups: int) -> Specialized:
    """The shared one for these lines of a program, in blocks of so many groups."""
    listing, rows = Listing.of(step, program.memory()), program.row_count
    while groups > 1 and groups * listing.calls > _MOST_CALLS:
        groups //= 2
    listing = listing._replace(groups=list(range(0, groups * rows, rows)))
    patience = PATIENCE_WITH_BODIES if program.bodies else PATIENCE
    return _shared(listing.text, groups, patience * max(1, listing.calls / _MOST_CALLS))


_shared = functools.lru_cache(maxsize=64)(Specialized)

_ARGUMENTS = types.CPointer(types.float32), types.CPointer(types.int32)


def _step_function(text: str) -> Callable[..., None]:
    def step(first: Any, memory: Any) -> None:
        lanes = group(numba.carray(first, (1, 1, WIDTH)), 0)
        run_straight(lanes, numba.carray(memory, 0), text)

    return step
