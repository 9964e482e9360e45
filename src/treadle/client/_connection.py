"""Requests to the server, with its refusals raised as Treadle's own errors."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import TypeAdapter, ValidationError

from treadle import limits
from treadle.errors import Conflict, Forbidden, InputError, NotFound, TooLarge, TooMany, TreadleError, Unauthenticated
from treadle.graph.problems import InvalidAgent, Problem
from treadle.graph.values import Json

Result = TypeVar("Result")

_ERRORS = {401: Unauthenticated, 403: Forbidden, 404: NotFound, 409: Conflict, 413: TooLarge}
_adapter: Callable[[Any], TypeAdapter[Any]] = functools.cache(TypeAdapter)


class ServerError(TreadleError):
    """The server cannot be reached, or failed. The request may or may not have taken effect."""


@dataclass
class _Page(Generic[Result]):
    items: list[Result]
    next_cursor: str | None


@dataclass
class _Error:
    detail: str
    problems: list[Problem] = field(default_factory=list)


class Connection:
    def __init__(self, url: str, key: str, timeout: float) -> None:
        key = key.strip()
        if not (key and key.isascii() and key.isprintable()):
            raise InputError("That is not an API key. `treadle keys create` makes one.")
        try:
            base = httpx2.URL(f"{url.strip().rstrip('/').removesuffix('/api/v1')}/api/v1")
        except httpx2.InvalidURL:
            base = httpx2.URL()
        if base.scheme not in ("http", "https") or not base.host or base.userinfo:
            raise InputError("A server's address is written like https://treadle.example.org.")
        self._host = base.netloc.decode()
        self._http = httpx2.Client(base_url=base, headers={"Authorization": f"Bearer {key}"}, timeout=timeout)
        self.timeout = timeout

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def stream(
        self, method: str, path: str, query: dict[str, Json] | None = None, **options: Any
    ) -> Iterator[httpx2.Response]:
        params = {name: value for name, value in (query or {}).items() if value is not None}
        try:
            with self._http.stream(method, path, params=params, **options) as response:
                if not response.is_success:
                    response.read()
                    raise self._refusal(response)
                yield response
        except httpx2.RequestError as error:
            raise ServerError(
                f"The server at {self._host} did not answer: {str(error) or type(error).__name__}"
            ) from error

    def send(self, method: str, path: str, query: dict[str, Json] | None = None, **options: Any) -> bytes:
        with self.stream(method, path, query, **options) as response:
            return response.read()

    def ask(
        self, kind: type[Result], method: str, path: str, query: dict[str, Json] | None = None, **options: Any
    ) -> Result:
        try:
            result: Result = _adapter(kind).validate_json(self.send(method, path, query, **options))
        except ValidationError as error:
            raise ServerError(f"The answer from {self._host} is not one of a Treadle server.") from error
        return result

    def items(self, kind: type[Result], path: str, query: dict[str, Json] | None = None) -> Iterator[Result]:
        """Of every page, each fetched when it is reached."""
        cursor = None
        while True:
            page = self.ask(_Page[kind], "GET", path, {**(query or {}), "limit": limits.PAGE_ITEMS, "cursor": cursor})  # type: ignore[valid-type]
            yield from page.items
            if not (cursor := page.next_cursor):
                return

    def _refusal(self, response: httpx2.Response) -> TreadleError:
        status = response.status_code
        try:
            error = _adapter(_Error).validate_json(response.content)
        except ValidationError:
            moved = f" It points to {response.headers.get('location')}." if response.is_redirect else ""
            error = _Error(f"The server at {self._host} answered {status} {response.reason_phrase}.{moved}")
        if not response.is_client_error:
            return ServerError(error.detail)
        if error.problems:
            return InvalidAgent(error.problems)
        if status == 429:
            seconds = response.headers.get("retry-after", "")
            return TooMany(error.detail, retry_after=int(seconds) if seconds.isdecimal() else 1)
        return _ERRORS.get(status, InputError)(error.detail)


def address(*parts: str | int) -> str:
    """Each part stays one segment, whatever it holds."""
    return "".join(f"/{quote(str(part), safe='').replace('.', '%2E')}" for part in parts)
