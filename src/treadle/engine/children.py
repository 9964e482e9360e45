"""Runs a step's child scopes: the items of a loop, or a nested agent."""

from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TypeAlias

from treadle.engine.run_state import RunState
from treadle.engine.tasks import Tasks
from treadle.engine.waiting import Suspended
from treadle.graph.values import Json
from treadle.sdk.context import ScopeResult

Item: TypeAlias = tuple[int, Mapping[str, Json]]
Enter: TypeAlias = Callable[[int, Mapping[str, Json]], Awaitable[ScopeResult]]


class Children:
    """`concurrency` slots work through the items in order. A review frees its item's slot; a sleep keeps it."""

    def __init__(self, run: RunState, enter: Enter, each: Iterable[Mapping[str, Json]], concurrency: int) -> None:
        self._run, self._enter, self._concurrency = run, enter, concurrency
        self._fresh = enumerate(each)
        self._woken: deque[Item] = deque()
        self._parked: dict[int, tuple[Item, Suspended]] = {}
        self._asleep = 0
        self._results: dict[int, ScopeResult] = {}
        self._wakes = run.wakes

    async def run(self) -> list[ScopeResult]:
        tasks = Tasks(self._run)
        try:
            while True:
                self._wake()
                while len(tasks) + self._asleep < self._concurrency and (item := self._next()):
                    tasks.start(self._fill_slot(item))
                if not tasks:
                    break
                await tasks.wait()
        finally:
            await tasks.cancel()
        if self._parked:
            waits = [wait for _, wait in self._parked.values()]
            # Items that were answered but have no slot go on once a sleeper frees one.
            raise Suspended.for_all(waits)
        return [self._results[index] for index in range(len(self._results))]

    def _next(self) -> Item | None:
        return self._woken.popleft() if self._woken else next(self._fresh, None)

    def _wake(self) -> None:
        if self._wakes != self._run.wakes:
            self._wakes = self._run.wakes
            for index, (item, wait) in list(self._parked.items()):
                if self._run.is_due(wait):
                    del self._parked[index]
                    self._asleep -= wait.until is not None
                    self._woken.append(item)

    async def _fill_slot(self, item: Item | None) -> None:
        while item:
            try:
                self._results[item[0]] = await self._enter(*item)
            except Suspended as wait:
                if self._run.is_due(wait):
                    continue
                self._parked[item[0]] = item, wait.with_traceback(None)
                if wait.until is not None:
                    self._asleep += 1
                    return
            if self._run.must_pause():
                await self._run.pause()
            self._wake()
            item = self._next()
