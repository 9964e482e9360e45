"""The audit log at rest. Entries never change."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from treadle.store.paging import Page, Paging, read_page
from treadle.store.tables.accounts import audit_log, users


@dataclass(frozen=True)
class AuditEntry:
    id: int
    at: float
    actor_id: str | None
    """Null if nobody was logged in."""
    action: str
    subject: str
    details: dict[str, Any]
    actor_email: str | None


def append_entry(
    connection: Connection, actor_id: str | None, action: str, subject: str, details: dict[str, Any]
) -> None:
    entry = {"at": time.time(), "actor_id": actor_id, "action": action, "subject": subject, "details": details}
    connection.execute(audit_log.insert(), entry)


def list_entries(connection: Connection, paging: Paging, **equal: str | None) -> Page[AuditEntry]:
    query = select(audit_log, users.c.email).outerjoin(users, users.c.id == audit_log.c.actor_id)
    query = query.where(*(audit_log.c[name] == value for name, value in equal.items() if value is not None))
    return read_page(connection, query, [audit_log.c.id], paging, lambda row: AuditEntry(*row))
