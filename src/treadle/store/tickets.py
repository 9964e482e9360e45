"""Tickets at rest. A ticket is what a one-time link carries."""

from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias

from sqlalchemy import Connection, Select, delete, select

from treadle.store.paging import Page, Paging, read_page
from treadle.store.tables.accounts import tickets

TicketKind: TypeAlias = Literal["setup", "invitation", "reset"]


@dataclass(frozen=True)
class Ticket:
    id: str
    kind: TicketKind
    email: str | None
    """Whom it is for. Null for the first admin, who gives their own."""
    is_admin: bool
    created_by: str
    created_at: float
    expires_at: float


def insert_ticket(connection: Connection, digest: str, ticket: Ticket) -> None:
    expired = select(tickets.c.id).where(tickets.c.expires_at <= ticket.created_at).with_for_update(skip_locked=True)
    connection.execute(delete(tickets).where(tickets.c.id.in_(expired)))
    connection.execute(tickets.insert().values(digest=digest, **vars(ticket)))


def live_ticket(connection: Connection, now: float, **equal: str) -> Ticket | None:
    row = connection.execute(_live(now).filter_by(**equal)).first()
    return Ticket(*row) if row else None


def list_invitations(connection: Connection, now: float, paging: Paging) -> Page[Ticket]:
    query = _live(now).filter_by(kind="invitation")
    return read_page(connection, query, [tickets.c.created_at, tickets.c.id], paging, lambda row: Ticket(*row))


def delete_tickets(connection: Connection, **equal: str) -> bool:
    return connection.execute(delete(tickets).filter_by(**equal)).rowcount > 0


def _live(now: float) -> Select[*tuple[Any, ...]]:
    return select(*(tickets.c[each.name] for each in fields(Ticket))).where(tickets.c.expires_at > now)
