"""The run record: what every door says of a run."""

from dataclasses import asdict, dataclass, field, replace

from pydantic_core import from_json
from sqlalchemy import Connection

from treadle.graph.values import Json
from treadle.sdk.journal import Record, Status
from treadle.sdk.services import NANOS
from treadle.store.commit import Ending
from treadle.store.inbox import Review, pending_reviews
from treadle.store.records import read_records
from treadle.store.runs import RunRow
from treadle.store.tables.runs import journal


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

    def to_json(self) -> dict[str, Json]:
        return {**vars(self), "reviews": [asdict(review) for review in self.reviews]}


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
    if row.status in ("succeeded", "failed", "cancelled"):
        return record
    return replace(record, status=row.status, error=None, reviews=pending_reviews(connection, row.id))
