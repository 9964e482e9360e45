"""Some Chat Completions servers ignore `stream`. Their reply was paid for, so it is read as a stream of one piece."""

import json
from typing import Any

import httpx2

from treadle.graph.values import Json

_EVENTS = "text/event-stream"


class ChatHttpClient(httpx2.AsyncClient):
    async def send(self, request: httpx2.Request, *, stream: bool = False, **options: Any) -> httpx2.Response:
        response = await super().send(request, stream=stream, **options)
        if not (stream and response.is_success) or _EVENTS in response.headers.get("content-type", "").lower():
            return response
        try:
            whole = json.loads(await response.aread())
        except ValueError:
            return response
        finally:
            await response.aclose()
        events = f"data: {json.dumps(_as_chunk(whole))}\n\ndata: [DONE]\n\n"
        return httpx2.Response(response.status_code, headers={"content-type": _EVENTS}, text=events, request=request)


def _as_chunk(whole: Json) -> Json:
    match whole:
        case {"choices": [{"message": message} as first, *_]}:
            choice = {"index": 0, "delta": message, "finish_reason": first.get("finish_reason") or "stop"}
            return {**whole, "object": "chat.completion.chunk", "choices": [choice]}
    return whole
