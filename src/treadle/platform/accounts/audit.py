"""Who changed what, for a team's admins."""

from typing import Any

from sqlalchemy import Connection

from treadle.platform.home import Home
from treadle.store.audit import AuditEntry, append_entry, list_entries
from treadle.store.paging import Page, Paging


def audit(connection: Connection, actor_id: str | None, action: str, subject: str, /, **details: Any) -> None:
    """Call it in the transaction of the change, so that neither exists without the other. Never give it a secret."""
    append_entry(connection, actor_id, action, subject, details)


def read_audit_log(
    home: Home, paging: Paging, *, actor_id: str | None = None, action: str | None = None, subject: str | None = None
) -> Page[AuditEntry]:
    with home.database.read() as connection:
        return list_entries(connection, paging, actor_id=actor_id, action=action, subject=subject)
