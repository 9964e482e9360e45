"""Makes steps emit and end in the recorded order, which is all that decides a race between them.

A step waits for its turn until nothing else in the run can move. Then the earliest of those that wait goes on. So a
recorded step that never comes holds nobody back, and no time passes.
"""

import asyncio
import heapq
import itertools
import selectors
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from treadle.platform.replay.test_file import Step


class Turns:
    def __init__(self, steps: list[Step]) -> None:
        self._recorded: dict[str, list[tuple[int, int]]] = defaultdict(list)
        """By step: a turn, and how many deliveries of the step are done when that turn is."""
        for turn, step in enumerate(steps):
            own = self._recorded[step.step]
            own.append((turn, step.turns + (own[-1][1] if own else 0)))
        self._delivered: dict[str, tuple[int, int]] = {}
        self._working: set[asyncio.Task[Any]] = set()
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()

    def new_loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.SelectorEventLoop(_IdleSelector(self._release_next))

    def expect(self, task: asyncio.Task[Any]) -> None:
        """The task may be in a thread or a timer when the loop is idle, and no turn is given until it is back."""
        self._working.add(task)
        task.add_done_callback(self._working.discard)

    async def before_delivery(self, step: str, recorded_name: str, task: asyncio.Task[Any]) -> None:
        own = self._recorded.get(recorded_name, [])
        index, count = self._delivered.get(step, (0, 0))
        is_new_turn = count == 0
        if index + 1 < len(own) and count >= own[index][1]:
            index, is_new_turn = index + 1, True
        self._delivered[step] = index, count + 1
        if own and is_new_turn:
            await self.wait(own[index][0], task)

    async def wait(self, turn: int, task: asyncio.Task[Any]) -> None:
        released, was_working = asyncio.get_running_loop().create_future(), task in self._working
        heapq.heappush(self._waiting, (turn, next(self._arrivals), released))
        self._working.discard(task)
        try:
            await released
        finally:
            if was_working and not task.done():
                self._working.add(task)

    def _release_next(self) -> bool:
        while self._waiting and not self._working:
            if not (released := heapq.heappop(self._waiting)[2]).done():
                released.set_result(None)
                return True
        return False


class _IdleSelector(selectors.DefaultSelector):
    """The loop asks its selector to block only when it has nothing to run."""

    def __init__(self, on_idle: Callable[[], bool]) -> None:
        super().__init__()
        self._on_idle = on_idle

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        return super().select(0 if timeout != 0 and self._on_idle() else timeout)
