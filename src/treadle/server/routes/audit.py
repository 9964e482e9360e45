from typing import Annotated

from fastapi import APIRouter, Query

from treadle.platform.accounts.audit import read_audit_log
from treadle.server.auth import IsAdmin
from treadle.server.common import API, Paged, TheHome
from treadle.store.audit import AuditEntry
from treadle.store.paging import Page

router = APIRouter(prefix=API, tags=["admin"])

Exactly = Annotated[str | None, Query(max_length=500)]


@router.get("/audit-log")
def list_audit_log(
    home: TheHome, _: IsAdmin, paging: Paged, actor_id: Exactly = None, action: Exactly = None, subject: Exactly = None
) -> Page[AuditEntry]:
    """Who changed what, newest first."""
    return read_audit_log(home, paging, actor_id=actor_id, action=action, subject=subject)
