"""What happened in past runs, read from their journals."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from pydantic_core import from_json

from treadle.graph.values import Json
from treadle.platform.home import Home
from treadle.sdk.journal import Record, Status
from treadle.sdk.services import NANOS
from treadle.store import runs as stored
from treadle.store.records import read_records
from treadle.store.tables.runs import journal


@dataclass(frozen=True)
class RunSummary:
    id: str
    name: str
    status: Status
    interrupted: bool
    """It says `running`, but no process holds it."""
    created_at: float
    seconds: float
    steps: int
    cost_usd: float


@dataclass
class StepReport:
    scope: str
    node: str
    status: str = "open"
    """`succeeded`, `failed`, `handled` (failed, with `error` linked), `skipped` or `open`."""
    outputs: dict[str, list[Json]] = field(default_factory=dict)
    error: str | None = None
    seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0

    @property
    def label(self) -> str:
        return step_label(self.scope, self.node)


def step_label(scope: str, node: str) -> str:
    """`digest[2].summary` for the node `summary` in the third item of the loop `digest`."""
    parents = (part.split(":") for part in scope.split("/")[1:])
    return "".join(f"{unquote(name)}[{index}]." for name, _, index in parents) + node


def update_report(report: StepReport, record: Record) -> None:
    data = record.data
    for pin, value in zip(data.get("pins", ()), record.values, strict=False):
        report.outputs.setdefault(pin, []).append(from_json(value))
    if record.kind in ("step", "failure"):
        report.error = data.get("error")
        report.status = "failed" if record.kind == "failure" else "handled" if report.error else "succeeded"
        report.seconds = record.at - data.get("started", record.at)
        report.input_tokens, report.output_tokens = data.get("input_tokens", 0), data.get("output_tokens", 0)
        report.cost_usd = data.get("cost", 0) / NANOS


class History:
    def __init__(self, home: Home, owner: str) -> None:
        self._home, self._owner = home, owner

    def list(self, *, status: Status | None = None, limit: int = 20) -> list[RunSummary]:
        with self._home.database.read() as connection:
            rows = stored.list_runs(connection, self._owner, status=status, limit=limit)
        return [
            RunSummary(
                id=row.id,
                name=row.name,
                status=row.status,
                interrupted=row.status == "running" and not stored.is_held(row, self._home.holders),
                created_at=row.created_at,
                seconds=row.updated_at - row.created_at,
                steps=row.steps,
                cost_usd=row.cost / NANOS,
            )
            for row in rows
        ]

    def steps(self, run_id: str) -> Iterator[StepReport]:
        """In the order in which they ended, then those that failed or are open."""
        kinds = journal.c.kind.in_(("step", "emit", "failure", "intent", "review", "attempt", "summary", "status"))
        open_steps: dict[tuple[str, str, int | None], StepReport] = {}
        with self._home.database.read() as connection:
            row = stored.find_run(connection, self._owner, run_id)
            for record in read_records(connection, run_id, kinds):
                if record.node is not None:
                    key = (record.scope, record.node, record.firing)
                    update_report(open_steps.setdefault(key, StepReport(record.scope, record.node)), record)
                    if record.kind == "step":
                        yield open_steps.pop(key)
                elif record.kind == "summary" or record.seq == row.status_seq:
                    for node, pin in record.data.get("skipped", {}).items():
                        yield StepReport(record.scope, node, "skipped", error=f"Nothing came on '{pin}'.")
        yield from open_steps.values()
