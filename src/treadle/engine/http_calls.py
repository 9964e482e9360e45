"""An HTTP request as a journalled call."""

import base64
import json
from dataclasses import replace

from treadle.engine.calls import Calls
from treadle.graph.values import Json
from treadle.sdk.credentials import Credential
from treadle.sdk.http import Request, Response

READ_METHODS = ("GET", "HEAD", "OPTIONS")


async def send(calls: Calls, request: Request, credential: Credential | None, effect: str | None) -> Response:
    is_write = effect == "write" or (effect is None and request.method.upper() not in READ_METHODS)

    async def perform(key: str) -> Json:
        keyed = request
        if is_write and "idempotency-key" not in map(str.lower, request.headers):
            keyed = replace(request, headers={**request.headers, "Idempotency-Key": key})
        response = await calls.run.services.http.send(keyed, credential)
        # A cookie is a secret that no mask knows of.
        headers = {name: value for name, value in response.headers.items() if name != "set-cookie"}
        return {"status": response.status, "url": response.url, "headers": headers, **_pack(response.content)}

    def given(value: Json) -> Json:
        """A person gives the response's body, or an object with its `body` and `status`."""
        whole = isinstance(value, dict) and "body" in value and value.keys() <= {"body", "status"}
        status = value.get("status", 200) if whole else 200
        text = json.dumps(value["body"] if whole else value)
        return {"status": status, "url": request.url, "headers": {"content-type": "application/json"}, "text": text}

    described = _describe(request)
    result = await (
        calls.write("http", described, perform, given) if is_write else calls.read("http", described, perform)
    )
    content = result["text"].encode() if "text" in result else base64.b64decode(result["base64"])
    return Response(result["status"], result["url"], result["headers"], content)


def _describe(request: Request) -> dict[str, Json]:
    parts = {
        "method": request.method.upper(),
        "url": request.url,
        "query": dict(request.query) or None,
        "headers": dict(request.headers) or None,
        "json": request.json,
        "form": request.form and dict(request.form),
    }
    body = {} if request.content is None else _pack(request.content)
    return {name: part for name, part in parts.items() if part is not None} | body


def _pack(content: bytes) -> dict[str, str]:
    """Kept as text where that is exact, so that it can be read and its secrets masked."""
    try:
        return {"text": content.decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(content).decode()}
