"""Rows of runs: making, finding, taking and giving up."""

import hashlib
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from treadle.errors import Conflict, NotFound
from treadle.sdk.journal import Record, Status
from treadle.store.database import insert_if_new
from treadle.store.holders import Holders
from treadle.store.records import insert_records
from treadle.store.tables.runs import documents, runs

_FIND = select(runs).where(runs.c.id == bindparam("id"), runs.c.owner == bindparam("owner"))


@dataclass(frozen=True)
class RunRow:
    id: str
    owner: str
    agent: str
    """Whose state the run uses: an id in the library or, for a file, its path."""
    name: str
    document: str
    options: dict[str, Any]
    secrets: bytes | None
    status: Status
    created_at: float
    updated_at: float
    holder: str | None
    usage: dict[str, dict[str, Any]]
    version: int | None = None
    served: bool = False
    """It was started through a server, so workers see it through."""
    epoch: int = 1
    last_seq: int = 1
    status_seq: int | None = None
    cost: int = 0
    steps: int = 0
    size: int = 0


class RunExists(Conflict):
    pass


def digest_of(document: str) -> str:
    return hashlib.sha256(document.encode()).hexdigest()


def create_run(connection: Connection, row: RunRow, document: str, inputs: bytes) -> None:
    stored = {"digest": row.document, "content": document}
    connection.execute(insert_if_new(connection, documents), stored)
    if not connection.scalar(insert_if_new(connection, runs), vars(row)):
        raise RunExists(f"There is a run '{row.id}' already.")
    insert_records(connection, [(row.id, Record("start", values=[inputs], seq=row.last_seq, at=row.created_at))])


def find_run(connection: Connection, owner: str, run_id: str, *, lock: bool = False) -> RunRow:
    row = connection.execute(_FIND.with_for_update() if lock else _FIND, {"id": run_id, "owner": owner}).first()
    if row is None:
        raise NotFound(f"There is no run '{run_id}'. `treadle runs list` shows them.")
    return RunRow(**row._asdict())


def list_runs(connection: Connection, owner: str, *, status: Status | None, limit: int) -> list[RunRow]:
    query = select(runs).where(runs.c.owner == owner).order_by(runs.c.created_at.desc()).limit(limit)
    rows = connection.execute(query.where(runs.c.status == status) if status else query)
    return [RunRow(**row._asdict()) for row in rows]


def read_document(connection: Connection, digest: str) -> str:
    content: str = connection.execute(select(documents.c.content).where(documents.c.digest == digest)).scalar_one()
    return content


def is_held(row: RunRow, holders: Holders) -> bool:
    return row.holder is not None and (row.id, row.epoch) not in holders.given_up and holders.is_alive(row.holder)


def take_run(connection: Connection, row: RunRow, holders: Holders, options: dict[str, Any]) -> RunRow:
    """`row` must be locked. Raising the epoch makes every later commit of an earlier owner fail."""
    if is_held(row, holders):
        raise Conflict(f"Run {row.id} is running in another process. Wait for it, or `treadle cancel {row.id}`.")
    changes = {"holder": holders.me, "epoch": row.epoch + 1, "status": "running", "updated_at": time.time()}
    connection.execute(update(runs).where(runs.c.id == row.id).values(options=options, **changes))
    return RunRow(**{**vars(row), **changes, "options": options})


def give_up_run(connection: Connection, row: RunRow) -> None:
    connection.execute(update(runs).where(runs.c.id == row.id, runs.c.epoch == row.epoch).values(holder=None))
