"""Runs a user's synchronous block off the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


async def in_own_thread(work: Callable[[], Result]) -> Result:
    """Not in a pool: a block that never returns must neither use one up nor keep the process from ending."""
    outcome: Future[Result] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except Exception as error:  # noqa: BLE001 - raised again in the caller
                outcome.set_exception(RuntimeError(repr(error)) if isinstance(error, StopIteration) else error)
            except BaseException as error:  # noqa: BLE001 - SystemExit would end the event loop
                outcome.set_exception(RuntimeError(repr(error)))

    threading.Thread(target=run, name="treadle-block", daemon=True).start()
    return await asyncio.wrap_future(outcome)
