"""Starting, continuing and cancelling runs, in this process."""

import asyncio
import json
import math
import re
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from treadle.engine.run_state import RunOptions
from treadle.errors import Conflict, InputError, NotFound
from treadle.graph.document import Document
from treadle.graph.inputs import plain_json
from treadle.graph.values import Json
from treadle.platform import segments
from treadle.platform.catalogue import Runnable
from treadle.platform.credentials import Credentials
from treadle.platform.home import Home
from treadle.platform.masks import make_mask, mask_of, secret_inputs_of
from treadle.platform.preflight import check_ready
from treadle.platform.run_record import RunRecord, finished_record, last_status, read_run_record
from treadle.platform.segments import Observer, Segment, open_journal
from treadle.sdk.journal import Record, Status
from treadle.sdk.services import NANOS
from treadle.store import runs as stored
from treadle.store.inbox import post_cancel
from treadle.store.records import read_records
from treadle.store.runs import RunRow
from treadle.store.tables.runs import journal

UNFINISHED: tuple[Status, ...] = ("queued", "running", "waiting")
CANCEL_SECONDS = 10
_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:@+-]{0,99}")
_KEPT_OPTIONS = ("salt", "model", "default_model", "budget", "review_writes")


@dataclass(frozen=True)
class Choices:
    """What the caller chooses for a run. When it is continued, those left out stay as they were."""

    model: str | None = None
    budget_usd: float | None = None
    review_writes: bool = False

    def applied_to(self, options: RunOptions) -> RunOptions:
        budget = options.budget
        if self.budget_usd is not None:
            if not (math.isfinite(self.budget_usd) and 0 <= self.budget_usd <= 1_000_000):
                raise InputError("A budget is a number of dollars, from 0 to 1,000,000.")
            budget = int(Decimal(str(self.budget_usd)) * NANOS)
        review_writes = self.review_writes or options.review_writes
        return replace(options, model=self.model or options.model, budget=budget, review_writes=review_writes)


class Runs:
    def __init__(self, home: Home, owner: str, observer: Observer | None = None) -> None:
        self._home, self._owner = home, owner
        self._observer = observer or Observer()

    async def start(
        self, runnable: Runnable, agent: str, inputs: Mapping[str, Json], choices: Choices, run_id: str | None = None
    ) -> RunRecord:
        """Run until the run ends or waits for a person. With the id of an earlier run, continue that one.

        `agent` says whose state the run uses.
        """
        if run_id is not None and not _RUN_ID.fullmatch(run_id):
            raise InputError(
                "A run's id has up to 100 letters, digits and _ . : @ + -, and starts with one of the first."
            )
        if run_id is not None:
            is_repeat = await asyncio.to_thread(self._is_repeat, run_id, runnable, inputs)
            if is_repeat:
                return await self.resume(run_id, choices)
        run_id = run_id or f"run_{secrets.token_hex(8)}"
        return await self._run(run_id, lambda: self._create(run_id, runnable, agent, inputs, choices))

    async def resume(self, run_id: str, choices: Choices) -> RunRecord:
        """A run that has ended is only reported."""
        return await self._run(run_id, lambda: self._take(run_id, choices))

    async def retry(self, run_id: str, choices: Choices) -> RunRecord:
        """Reopen the unhandled failures, and go on."""
        return await self._run(run_id, lambda: self._take(run_id, choices, is_retry=True))

    async def cancel(self, run_id: str) -> RunRecord:
        """No write starts after this returns. If another process holds the run, wait a little for it to stop."""
        await asyncio.to_thread(self._post_cancel, run_id)
        give_up = time.monotonic() + CANCEL_SECONDS
        while (record := await asyncio.to_thread(self.get, run_id)).status in UNFINISHED and time.monotonic() < give_up:
            try:
                await self._run(run_id, lambda: self._take(run_id, Choices(), is_cancel=True))
            except Conflict:
                await asyncio.sleep(0.05)
            except InputError:
                if taken := await asyncio.to_thread(self._take_if_free, run_id):
                    await self._end_as_cancelled(*taken)
        return record

    def get(self, run_id: str) -> RunRecord:
        with self._home.database.read() as connection:
            return read_run_record(connection, stored.find_run(connection, self._owner, run_id))

    async def _run(self, run_id: str, hold: Callable[[], Segment | None]) -> RunRecord:
        holding = asyncio.ensure_future(asyncio.to_thread(hold))
        try:
            segment = await asyncio.shield(holding)
        except asyncio.CancelledError:
            # The thread cannot be stopped, and a run that it takes must not stay held by nobody.
            if taken := await holding:
                await asyncio.to_thread(segments.give_up, self._home, taken.row)
            raise
        if segment:
            ending = await segments.run(self._home, segment, self._observer)
            if ending.record.data["status"] != "waiting":
                return finished_record(run_id, ending)
        return await asyncio.to_thread(self.get, run_id)

    def _options(self, kept: Mapping[str, Json]) -> RunOptions:
        settings = self._home.settings
        return RunOptions(**kept, scope_steps=settings.max_scope_steps, run_steps=settings.max_run_steps)

    def _create(
        self, run_id: str, runnable: Runnable, agent: str, given: Mapping[str, Json], choices: Choices
    ) -> Segment:
        home, warnings = self._home, list[str]()
        inputs = runnable.plan.dialect.admit(runnable.agent.inputs, _plain_json(given), warnings.append)
        default_model = home.models.default() if runnable.model_pins else None
        options = choices.applied_to(self._options({"salt": secrets.token_hex(16), "default_model": default_model}))
        credentials = Credentials(home, self._owner).bind(runnable.slots)
        check_ready(runnable, options, credentials, home.models)
        secret = {name: value for name, value in inputs.items() if runnable.agent.inputs[name].get("secret")}
        journalled = make_mask(secret, credentials).encode(inputs | dict.fromkeys(secret, "[secret]"))
        now = time.time()
        row = RunRow(
            id=run_id,
            owner=self._owner,
            agent=agent,
            name=" ".join(runnable.agent.name.replace("\0", " ").split())[:200],
            document=stored.digest_of(runnable.text),
            options=_kept(options),
            secrets=home.vault.seal(secret) if secret else None,
            status="running",
            created_at=now,
            updated_at=now,
            holder=home.holders.me,
            usage={},
        )
        with home.database.write() as connection:
            stored.create_run(connection, row, runnable.text, journalled)
        return Segment(row, runnable, options, credentials, secret, inputs, tuple(warnings))

    def _is_repeat(self, run_id: str, runnable: Runnable, given: Mapping[str, Json]) -> bool:
        with self._home.database.read() as connection:
            try:
                row = stored.find_run(connection, self._owner, run_id)
            except NotFound:
                return False
            [start] = read_records(connection, run_id, journal.c.seq == 1)
        advice = f"Use another id for a new run, or `treadle resume {run_id}` to continue that one as it was."
        if row.document != stored.digest_of(runnable.text):
            raise Conflict(f"Run {run_id} was started with another agent, or before this one was edited. {advice}")
        before = {**mask_of(self._home, row).decode(start.values[0]), **secret_inputs_of(self._home, row)}
        if runnable.plan.dialect.admit(runnable.agent.inputs, before | _plain_json(given), lambda _: None) != before:
            raise Conflict(f"Run {run_id} was started with other inputs. {advice}")
        return True

    def _take(
        self, run_id: str, choices: Choices, *, is_retry: bool = False, is_cancel: bool = False
    ) -> Segment | None:
        home = self._home
        wanted = ("failed", *UNFINISHED) if is_retry else UNFINISHED
        with home.database.read() as connection:
            row = stored.find_run(connection, self._owner, run_id)
            if row.status == "cancelled" and is_retry:
                raise Conflict(f"Run {run_id} was cancelled, so it cannot be retried. Start a new one.")
            if row.status not in wanted:
                return None
            text = stored.read_document(connection, row.document)
        runnable = home.catalogue.prepare(Document(f"run {run_id}", json.loads(text)))
        options = choices.applied_to(self._options(row.options))
        credentials, secret = Credentials(home, self._owner).bind(runnable.slots), secret_inputs_of(home, row)
        if not is_cancel:
            check_ready(runnable, options, credentials, home.models)
        with home.database.write() as connection:
            if (row := stored.find_run(connection, self._owner, run_id, lock=True)).status not in wanted:
                return None
            row = stored.take_run(connection, row, home.holders, _kept(options))
        return Segment(row, runnable, options, credentials, secret, is_retry=is_retry)

    def _post_cancel(self, run_id: str) -> None:
        with self._home.database.write() as connection:
            if stored.find_run(connection, self._owner, run_id, lock=True).status in UNFINISHED:
                post_cancel(connection, run_id)

    def _take_if_free(self, run_id: str) -> tuple[RunRow, Record] | None:
        with self._home.database.write() as connection:
            row = stored.find_run(connection, self._owner, run_id, lock=True)
            if row.status not in UNFINISHED or stored.is_held(row, self._home.holders):
                return None
            return stored.take_run(connection, row, self._home.holders, row.options), last_status(connection, row)

    async def _end_as_cancelled(self, row: RunRow, last: Record) -> None:
        """Without the engine, so that a run can be cancelled even if its blocks or its key are gone."""
        data = {**last.data, "status": "cancelled", "error": "The run was cancelled.", "wake_at": None}
        async with open_journal(self._home, row) as held:
            while not held.ending:
                for message in await held.read_inbox():
                    held.append(message)
                await held.end(Record("status", data=data, values=last.values))


def _kept(options: RunOptions) -> dict[str, Json]:
    return {name: getattr(options, name) for name in _KEPT_OPTIONS}


def _plain_json(inputs: Mapping[str, Json]) -> dict[str, Json]:
    return {name: plain_json(value, f"Input '{name}'") for name, value in inputs.items()}
