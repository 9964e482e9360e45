"""Holds a run, and has the engine run one segment of it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass

from treadle.engine.budget import Budget
from treadle.engine.run_state import RunOptions, RunState, Watcher
from treadle.engine.runner import run_segment
from treadle.graph.values import Json
from treadle.platform.catalogue import Runnable
from treadle.platform.home import Home
from treadle.platform.masks import make_mask
from treadle.sdk.credentials import Credential
from treadle.sdk.journal import Record
from treadle.sdk.services import Services
from treadle.store.commit import Ending, Lease
from treadle.store.database import StoreError
from treadle.store.records import needed_for_recovery, read_records
from treadle.store.runs import RunRow, give_up_run
from treadle.store.state import AgentState
from treadle.store.writer import RunJournal


class Observer(Watcher):
    """Follows a run in this process."""

    run_id: str | None = None

    def segment_started(self, segment: "Segment") -> None:
        self.run_id = segment.row.id

    def segment_ended(self) -> None:
        pass

    def committed(self, records: list[Record]) -> None:
        pass


@dataclass(frozen=True)
class Segment:
    """A run that this process holds, with all that it needs to go on."""

    row: RunRow
    runnable: Runnable
    options: RunOptions
    credentials: Mapping[str, Credential]
    secret_inputs: Mapping[str, Json]
    inputs: Mapping[str, Json] | None = None
    """Given for a new run, whose journal need not be read."""
    warnings: tuple[str, ...] = ()
    is_retry: bool = False


@contextlib.asynccontextmanager
async def open_journal(
    home: Home, row: RunRow, on_commit: Callable[[list[Record]], None] | None = None
) -> AsyncIterator[RunJournal]:
    """However the block ends, what was appended is committed if it can be, and the run is given up."""
    lease = Lease(row.id, row.epoch, AgentState(home.database, row.owner, row.agent, row.id))
    journal = RunJournal(home.writer, lease, row.last_seq, on_commit)
    try:
        yield journal
    finally:
        await journal.close()
        if not journal.ending:
            await asyncio.to_thread(give_up, home, row)


def give_up(home: Home, row: RunRow) -> None:
    try:
        with home.database.write() as connection:
            give_up_run(connection, row)
    except StoreError:
        home.holders.given_up.add((row.id, row.epoch))


async def run(home: Home, segment: Segment, observer: Observer) -> Ending:
    try:
        return await _run(home, segment, observer)
    finally:
        observer.segment_ended()


async def _run(home: Home, segment: Segment, observer: Observer) -> Ending:
    row, options = segment.row, segment.options
    async with open_journal(home, row, observer.committed) as journal, home.connections():
        observer.segment_started(segment)
        services = Services(home.http, home.models, home.files(row.owner), journal.lease.state, segment.credentials)
        state = RunState(journal, services, options, make_mask(segment.secret_inputs, segment.credentials), observer)
        state.steps, state.size = row.steps, row.size
        state.budget = None if options.budget is None else Budget(options.budget, row.cost)
        if segment.is_retry:
            journal.append(Record("retry"))
            await journal.flush()
        if (inputs := segment.inputs) is None:
            start, *history = await asyncio.to_thread(_read_history, home, row.id)
            inputs = {**state.mask.decode(start.values[0]), **segment.secret_inputs}
            state.load(history)
            del history
            await state.read_inbox()
        for warning in segment.warnings:
            state.warn(warning)
        await run_segment(state, segment.runnable.plan, inputs)
        assert journal.ending is not None
        return journal.ending


def _read_history(home: Home, run_id: str) -> list[Record]:
    with home.database.read() as connection:
        return list(read_records(connection, run_id, needed_for_recovery()))
