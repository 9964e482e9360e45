import json
import math
import time
from collections.abc import Iterator, Mapping
from typing import IO, Any, Literal, Self

import httpx2

from treadle import limits
from treadle.client._connection import Connection, Result, ServerError, address
from treadle.client._results import (
    ENDED,
    AgentSummary,
    Event,
    Preset,
    Review,
    RunRecord,
    RunSummary,
    Saved,
    Share,
    SharedRight,
    Status,
    StoredTest,
    TestReport,
    Version,
    WorkspaceFile,
)
from treadle.graph.inputs import plain_json
from treadle.graph.values import Json

_POLL_SECONDS = 25
"""Shorter than the time for which proxies let a request be silent."""
_PAUSE_SECONDS = 0.5
_UNCHANGED: Any = object()


class Client:
    """Acts as the user whose `key` it is. `timeout` is how many seconds the server may be silent or away."""

    def __init__(self, url: str, key: str, *, timeout: float = 60) -> None:
        self._server = Connection(url, key, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.close()

    def agents(self, words: str = "") -> Iterator[AgentSummary]:
        """Yours and those shared with you, newest first."""
        return self._server.items(AgentSummary, "/agents", {"q": words})

    def agent(self, agent_id: str) -> AgentSummary:
        return self._server.ask(AgentSummary, "GET", address("agents", agent_id))

    def add_agent(self, text: str | bytes, *, message: str = "") -> Saved:
        """`text` is an agent file's content. Raises InvalidAgent with every problem."""
        return self._server.ask(Saved, "POST", "/agents", {"message": message}, content=text)

    def save_version(
        self, agent_id: str, text: str | bytes, *, base_version: int, message: str = "", activate: bool = True
    ) -> Saved:
        """Raises Conflict unless `base_version` is the latest. The server then keeps the text as your draft."""
        query = {"base_version": base_version, "message": message, "activate": activate}
        return self._replaying(Saved, address("agents", agent_id, "versions"), query, content=text)

    def version(self, agent_id: str, version: int) -> Version:
        return self._server.ask(Version, "GET", address("agents", agent_id, "versions", version))

    def export(self, agent_id: str, *, version: int | None = None, format: Literal["yaml", "json"] = "yaml") -> str:
        """An agent file with its nested agents inside."""
        query = {"version": version, "format": format}
        return self._server.send("GET", address("agents", agent_id, "export"), query).decode()

    def delete_agent(self, agent_id: str) -> None:
        self._server.send("DELETE", address("agents", agent_id))

    def share(self, agent_id: str, email: str, right: SharedRight) -> Share:
        """Or change the right of a teammate who has one."""
        body = {"email": email, "right": right}
        return self._server.ask(Share, "POST", address("agents", agent_id, "shares"), json=body)

    def shares(self, agent_id: str) -> Iterator[Share]:
        return self._server.items(Share, address("agents", agent_id, "shares"))

    def unshare(self, agent_id: str, user_id: str) -> None:
        self._server.send("DELETE", address("agents", agent_id, "shares", user_id))

    def add_preset(self, agent_id: str, name: str, inputs: Mapping[str, Json], *, version: int | None = None) -> Preset:
        """By default for the version that is active now."""
        body = plain_json({"name": name, "inputs": dict(inputs), "version": version}, "The request")
        return self._server.ask(Preset, "POST", address("agents", agent_id, "presets"), json=body)

    def presets(self, agent_id: str) -> Iterator[Preset]:
        return self._server.items(Preset, address("agents", agent_id, "presets"))

    def delete_preset(self, agent_id: str, preset_id: str) -> None:
        self._server.send("DELETE", address("agents", agent_id, "presets", preset_id))

    def activate(self, agent_id: str, version: int) -> AgentSummary:
        """Raises Conflict if the agent requires tests that the version does not pass."""
        return self._replaying(AgentSummary, address("agents", agent_id, "versions", version, "activate"))

    def require_tests(self, agent_id: str, required: bool = True) -> AgentSummary:
        path = address("agents", agent_id, "test-policy")
        return self._server.ask(AgentSummary, "PUT", path, json={"required": required})

    def add_test(self, agent_id: str, text: str | bytes) -> StoredTest:
        """`text` is a test file's content, such as a run's `recording`."""
        return self._server.ask(StoredTest, "POST", address("agents", agent_id, "tests"), content=text)

    def tests(self, agent_id: str) -> Iterator[StoredTest]:
        return self._server.items(StoredTest, address("agents", agent_id, "tests"))

    def test_file(self, agent_id: str, test_id: str) -> str:
        return self._server.send("GET", address("agents", agent_id, "tests", test_id)).decode()

    def replace_test(self, agent_id: str, test_id: str, text: str | bytes) -> StoredTest:
        return self._server.ask(StoredTest, "PUT", address("agents", agent_id, "tests", test_id), content=text)

    def delete_test(self, agent_id: str, test_id: str) -> None:
        self._server.send("DELETE", address("agents", agent_id, "tests", test_id))

    def run_tests(self, agent_id: str, version: int) -> TestReport:
        return self._replaying(TestReport, address("agents", agent_id, "versions", version, "tests"))

    def test_results(self, agent_id: str, version: int) -> TestReport:
        """As they were last run."""
        return self._server.ask(TestReport, "GET", address("agents", agent_id, "versions", version, "tests"))

    def recording(self, run_id: str) -> str:
        """A run that has ended, as a test file."""
        return self._server.send("GET", address("runs", run_id, "recording")).decode()

    def start(
        self,
        agent_id: str,
        inputs: Mapping[str, Json] | None = None,
        *,
        version: int | None = None,
        preset: str | None = None,
        model: str | None = None,
        budget: float | None = None,
        review_writes: bool = False,
        dry_run: bool = False,
        pins: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
    ) -> RunRecord:
        """Returns at once. The same `idempotency_key` again gives the same run.

        `pins` gives, by node, the id of an earlier run whose output that node repeats instead of running.
        """
        body: dict[str, Json] = {"inputs": dict(inputs or {}), "version": version, "preset": preset}
        body |= {"model": model, "budget_usd": budget, "review_writes": review_writes}
        body |= {"dry_run": dry_run, "pins": dict(pins or {})}
        headers = {} if idempotency_key is None else {"Idempotency-Key": idempotency_key}
        return self._post(address("agents", agent_id, "runs"), body, headers=headers)

    def wait(self, run_id: str, *, timeout: float | None = None) -> RunRecord:
        """The run once it has ended or waits for a person, or as it stands after `timeout` seconds."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        patience = _Patience(self._server.timeout)
        while True:
            seconds = max(0, min(deadline - time.monotonic(), _POLL_SECONDS))
            try:
                run = self._server.ask(
                    RunRecord, "GET", address("runs", run_id), {"wait": seconds}, timeout=seconds + self._server.timeout
                )
            except ServerError:
                if time.monotonic() >= deadline or not patience.pause():
                    raise
                continue
            patience.renew()
            if run.status in ENDED or (run.status == "waiting" and run.reviews) or time.monotonic() >= deadline:
                return run

    def get_run(self, run_id: str) -> RunRecord:
        return self._server.ask(RunRecord, "GET", address("runs", run_id))

    def runs(self, *, agent: str | None = None, status: Status | None = None) -> Iterator[RunSummary]:
        """Newest first."""
        return self._server.items(RunSummary, "/runs", {"agent": agent, "status": status})

    def cancel(self, run_id: str) -> RunRecord:
        return self._post(address("runs", run_id, "cancel"), None)

    def retry(self, run_id: str, *, model: str | None = None, budget: float | None = None) -> RunRecord:
        """Redo only what failed. Returns at once."""
        return self._post(address("runs", run_id, "retry"), {"model": model, "budget_usd": budget})

    def events(self, run_id: str, *, cursor: int = 0) -> Iterator[Event]:
        """Those after `cursor`, until the run ends. A lost connection is made again, and repeats no event."""
        patience = _Patience(self._server.timeout)
        while True:
            last = None
            try:
                had_ended = self.get_run(run_id).status in ENDED
                with self._server.stream("GET", address("runs", run_id, "events"), {"cursor": cursor}) as response:
                    patience.renew()
                    for frame in httpx2.EventSource(response, max_event_size=None):
                        if frame.data:
                            data = json.loads(frame.data)
                            last = Event(data["kind"], data.get("seq"), data.get("node"), data)
                            cursor = last.seq or cursor
                            yield last
            except ServerError:
                if not patience.pause():
                    raise
                continue
            # A stream also closes when its server stops.
            is_over = had_ended if last is None else last.data.get("status") in ENDED
            if is_over:
                return
            time.sleep(_PAUSE_SECONDS)

    def reviews(self) -> Iterator[Review]:
        """Those that wait for you."""
        return self._server.items(Review, "/reviews")

    def approve(self, review_id: str, *, value: Json = _UNCHANGED, note: str = "") -> RunRecord:
        """Optionally with an edited value. For an unknown outcome, the write is sent again."""
        return self._answer(review_id, "approve", value, note)

    def reject(self, review_id: str, *, value: Json = _UNCHANGED, note: str = "") -> RunRecord:
        """For an unknown outcome, the write is treated as done, with `value` as its result."""
        return self._answer(review_id, "reject", value, note)

    def files(self, prefix: str = "") -> Iterator[WorkspaceFile]:
        """Those in your workspace whose path starts with `prefix`."""
        return self._server.items(WorkspaceFile, "/files", {"prefix": prefix})

    def upload(self, path: str, content: bytes | IO[bytes]) -> WorkspaceFile:
        """Add or replace a file in your workspace. An open file is streamed."""
        return self._server.ask(WorkspaceFile, "PUT", address("files", "workspace", path), content=content)

    def download(self, file: str) -> bytes:
        """By its path in your workspace, or by its handle, such as a run's output."""
        if file.startswith("treadle-file:"):
            return self._server.send("GET", "/files/content", {"handle": file})
        return self._server.send("GET", address("files", "workspace", file))

    def delete_file(self, path: str) -> None:
        self._server.send("DELETE", address("files", "workspace", path))

    def _answer(self, review_id: str, answer: str, value: Json, note: str) -> RunRecord:
        body = {"note": note} if value is _UNCHANGED else {"note": note, "value": value}
        return self._post(address("reviews", review_id, answer), body)

    def _replaying(self, kind: type[Result], path: str, query: dict[str, Json] | None = None, **options: Any) -> Result:
        """The server is silent while it replays the agent's tests."""
        timeout = self._server.timeout + limits.AGENT_TESTS_SECONDS + limits.REPLAY_SECONDS
        return self._server.ask(kind, "POST", path, query, timeout=timeout, **options)

    def _post(self, path: str, body: Json, **options: Any) -> RunRecord:
        return self._server.ask(RunRecord, "POST", path, json=plain_json(body, "The request"), **options)


class _Patience:
    """Bears with a server that restarts."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._give_up: float | None = None

    def renew(self) -> None:
        self._give_up = None

    def pause(self) -> bool:
        """False once it has been away for too long."""
        self._give_up = self._give_up or time.monotonic() + self._seconds
        time.sleep(_PAUSE_SECONDS)
        return time.monotonic() < self._give_up
