"""The run record: what every door says of a run."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace

from pydantic_core import from_json
from sqlalchemy import Connection

from treadle.graph.values import Json
from treadle.platform.naming import call_name, state_request, step_name
from treadle.sdk.journal import Record, Status
from treadle.sdk.services import NANOS
from treadle.store.commit import Ending
from treadle.store.inbox import Review, pending_reviews
from treadle.store.records import read_records
from treadle.store.runs import RunRow
from treadle.store.tables.runs import journal


@dataclass(frozen=True)
class HeldWrite:
    step: str
    call: str
    """`http`, `state`, or the name that a block gave it."""
    request: Json


@dataclass(frozen=True)
class RunRecord:
    id: str
    status: Status
    outputs: dict[str, list[Json]] = field(default_factory=dict)
    """Every value that reached each output, in order."""
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    cost_usd: float = 0
    reviews: list[Review] = field(default_factory=list)
    """Those that wait for an answer."""
    usage: dict[str, dict[str, Json]] = field(default_factory=dict)
    """By model: `calls`, `input_tokens`, `output_tokens`, and `priced`, which is false if `cost_usd` lacks some."""
    dry_run: bool = False
    writes: list[HeldWrite] = field(default_factory=list)
    """What a dry run would have sent."""

    def to_json(self) -> dict[str, Json]:
        return {**vars(self), "reviews": [*map(asdict, self.reviews)], "writes": [*map(asdict, self.writes)]}


def last_status(connection: Connection, row: RunRow) -> Record:
    """The record that ended the latest segment, or an empty one."""
    found = list(read_records(connection, row.id, journal.c.seq == row.status_seq)) if row.status_seq else []
    return found[0] if found else Record("status", data={"error": None, "warnings": [], "skipped": {}}, values=[b"{}"])


def finished_record(run_id: str, ending: Ending) -> RunRecord:
    data, outputs = ending.record.data, from_json(ending.record.values[0])
    status = data.get("status", "running")
    return RunRecord(run_id, status, outputs, data["error"], data["warnings"], ending.cost / NANOS, [], ending.usage)


def read_run_record(connection: Connection, row: RunRow) -> RunRecord:
    record = finished_record(row.id, Ending(last_status(connection, row), row.cost, row.usage))
    if row.options.get("dry_run"):
        record = replace(record, dry_run=True, writes=list(held_writes(connection, row)))
    if row.status in ("succeeded", "failed", "cancelled"):
        return record
    return replace(record, status=row.status, error=None, reviews=pending_reviews(connection, row.id))


def held_writes(connection: Connection, row: RunRow) -> Iterator[HeldWrite]:
    for record in read_records(connection, row.id, journal.c.kind == "held"):
        step, request = step_name(record.scope, record.node or "", record.firing or 0), from_json(record.values[0])
        if "change" in record.data:
            yield HeldWrite(step, "state", state_request(record.data, *request))
        elif record.data["effect"] == "write":
            yield HeldWrite(step, call_name(record), request)
