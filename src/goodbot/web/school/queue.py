"""Who gets the next turn of a worker."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from goodbot.errors import InputError
from goodbot.web.school.roster import TEACHER

MAX_WAITING = 4
"""Calls of one person."""

Result = TypeVar("Result")


class Runner(Protocol):
    """Makes one call at a time, as a `Worker` does."""

    async def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function, and give its result."""


class _Call(NamedTuple):
    owner: int
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    result: asyncio.Future[Any]


class FairQueue:
    """Shares workers equally among the people who want them, by start-time fair queuing.

    Each person has an account of the seconds that they have used, and the lowest goes next.
    Someone who comes to the queue starts level with whoever went last: they neither wait for all
    of a long training nor save up time. The teacher always goes next. Nobody has two workers at
    once, so one person's calls are made in order.
    """

    def __init__(self, workers: Sequence[Runner]) -> None:
        self._idle = list(workers)
        self._waiting: list[_Call] = []
        self._running: dict[int, tuple[_Call, asyncio.Task[None]]] = {}
        self._used: dict[int, float] = defaultdict(float)
        self._level = 0.0
        self._is_closed = False

    async def run(self, owner: int, function: Callable[..., Result], *arguments: Any) -> Result:
        """As `run_anyway`, but refuse someone who has many calls waiting."""
        if sum(call.owner == owner for call in self._in_order()) >= MAX_WAITING:
            raise InputError("Wait until what you asked for before is done.")
        return await self.run_anyway(owner, function, *arguments)

    async def run_anyway(
        self, owner: int, function: Callable[..., Result], *arguments: Any
    ) -> Result:
        """Wait for a turn, and call a function in a worker. Once begun, it runs to its end."""
        if self._is_closed:
            raise asyncio.CancelledError
        self._used[owner] = max(self._used[owner], self._level)
        result = asyncio.get_running_loop().create_future()
        self._waiting.append(_Call(owner, function, arguments, result))
        self._give_turns()
        return await result

    def places(self) -> dict[int, int]:
        """For each person who is waiting, their place from 1; and 0 for those who have a turn."""
        owners = (call.owner for call in self._in_order() if call.owner not in self._running)
        places = {owner: place for place, owner in enumerate(dict.fromkeys(owners), 1)}
        return places | dict.fromkeys(self._running, 0)

    def close(self) -> None:
        """Give no more turns, and cancel every call, so that nobody waits for ever."""
        self._is_closed = True
        self._idle.clear()
        for call in self._waiting:
            call.result.cancel()
        for call, turn in self._running.values():
            call.result.cancel()
            turn.cancel()

    def _in_order(self) -> list[_Call]:
        self._waiting = [call for call in self._waiting if not call.result.cancelled()]
        return sorted(
            self._waiting,
            key=lambda call: -math.inf if call.owner == TEACHER else self._used[call.owner],
        )

    def _give_turns(self) -> None:
        for call in self._in_order():
            if self._idle and call.owner not in self._running:
                self._waiting = [other for other in self._waiting if other is not call]
                if call.owner != TEACHER:
                    self._level = max(self._level, self._used[call.owner])
                # The last to be idle is the likeliest to have started already.
                turn = self._take_turn(call, self._idle.pop())
                self._running[call.owner] = call, asyncio.create_task(turn)

    async def _take_turn(self, call: _Call, worker: Runner) -> None:
        began = time.monotonic()
        try:
            result = await worker.run(call.function, *call.arguments)
            if not call.result.cancelled():
                call.result.set_result(result)
        except Exception as error:
            if not call.result.cancelled():
                call.result.set_exception(error)
        self._used[call.owner] += time.monotonic() - began
        del self._running[call.owner]
        self._idle.append(worker)
        # Its owner first gets the chance to ask again, or many short calls would each go last.
        asyncio.get_running_loop().call_soon(self._give_turns)
