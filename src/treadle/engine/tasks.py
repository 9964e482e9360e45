"""The tasks of one scope or one loop."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from treadle.engine.run_state import RunState


class Tasks:
    def __init__(self, run: RunState) -> None:
        self._run = run
        self._running: set[asyncio.Task[None]] = set()
        self._error: BaseException | None = None
        self.changed = asyncio.Event()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        # Only `cancel` below may cancel a task, and nothing waits after that. Work must never vanish unnoticed.
        self._error = self._error or (RuntimeError("A task was cancelled.") if task.cancelled() else task.exception())
        self.changed.set()

    async def wait(self) -> None:
        """Until a task ends, `changed` is set, or the run has news for what is suspended."""
        self._run.wake_listeners.add(self.changed)
        try:
            await self.changed.wait()
        finally:
            self._run.wake_listeners.discard(self.changed)
        self.changed.clear()
        if self._error:
            raise self._error

    async def cancel(self) -> None:
        for task in self._running:
            task.cancel()
        if self._running:
            await asyncio.wait(self._running)
