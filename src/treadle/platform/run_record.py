"""The run record: what every door says of a run."""

from dataclasses import asdict, dataclass, field

from pydantic_core import from_json
from sqlalchemy import Connection

from treadle.graph.values import Json
from treadle.sdk.journal import Record, Status
from treadle.sdk.services import NANOS
from treadle.store.inbox import Review, pending_reviews
from treadle.store.records import read_records
from treadle.store.runs import RunRow
from treadle.store.tables import journal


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


def read_run_record(connection: Connection, row: RunRow) -> RunRecord:
    ending = last_status(connection, row)
    return RunRecord(
        id=row.id,
        status=row.status,
        outputs=from_json(ending.values[0]),
        error=ending.data["error"] if row.status in ("failed", "cancelled") else None,
        warnings=ending.data["warnings"],
        cost_usd=row.cost / NANOS,
        reviews=pending_reviews(connection, row.owner, row.id) if row.status in ("running", "waiting") else [],
        usage=row.usage,
    )
