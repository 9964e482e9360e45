import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, WebSocket, WebSocketDisconnect
from fastapi.requests import HTTPConnection
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic_core import to_json
from starlette.responses import StreamingResponse

from treadle.errors import TreadleError
from treadle.platform.events import follow
from treadle.platform.news import Message
from treadle.platform.runs import Runs
from treadle.platform.worker import Worker
from treadle.server.auth import ReadsRuns, still_valid
from treadle.server.common import API, TheWorker

router = APIRouter(prefix=API, tags=["runs"])

CHECK_SECONDS = 10
"""How often an open stream is pinged, and its key checked again."""
Cursor = Annotated[int, Query(ge=0, lt=2**62, description="The `seq` of the last event that you have.")]


@router.get(
    "/runs/{run_id}/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}, "description": "One JSON object for each event."}},
)
async def stream_events(
    run_id: str,
    actor: ReadsRuns,
    worker: TheWorker,
    request: Request,
    cursor: Cursor = 0,
    last_event_id: Annotated[int, Header(ge=0, lt=2**62)] = 0,
) -> StreamingResponse:
    """Follow a run from a cursor until it ends, as server-sent events. A WebSocket at this address gives the same."""
    await asyncio.to_thread(Runs(worker.home, actor.id).get, run_id)

    async def frames() -> AsyncIterator[bytes]:
        async for events in _batches(request, worker, actor.id, run_id, max(cursor, last_event_id)):
            yield b"".join(map(_frame, events)) or format_sse_event(comment="ping")

    return EventSourceResponse(frames(), headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"})


@router.websocket("/runs/{run_id}/events")
async def socket_events(
    run_id: str, actor: ReadsRuns, worker: TheWorker, socket: WebSocket, cursor: Cursor = 0
) -> None:
    await asyncio.to_thread(Runs(worker.home, actor.id).get, run_id)
    await socket.accept()

    async def send() -> None:
        with contextlib.suppress(WebSocketDisconnect):
            async for events in _batches(socket, worker, actor.id, run_id, cursor):
                for event in events:
                    await socket.send_text(to_json(event).decode())
            await socket.close()

    sending = asyncio.create_task(send())
    try:
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass
    finally:
        sending.cancel()


async def _batches(
    connection: HTTPConnection, worker: Worker, owner: str, run_id: str, cursor: int
) -> AsyncIterator[list[Message]]:
    """If the database fails, the stream ends, and the subscriber comes back with its cursor."""
    next_check = time.monotonic() + CHECK_SECONDS
    with contextlib.suppress(TreadleError):
        async with contextlib.aclosing(follow(worker, owner, run_id, cursor)) as batches:
            async for events in batches:
                if is_due := time.monotonic() > next_check:
                    if not await still_valid(connection):
                        return
                    next_check = time.monotonic() + CHECK_SECONDS
                if events or is_due:
                    yield events


def _frame(event: Message) -> bytes:
    return format_sse_event(data_str=to_json(event).decode(), id=str(event["seq"]) if "seq" in event else None)
