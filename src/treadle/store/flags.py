"""Feature flags at rest."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, select, update

from treadle.store.database import insert_if_new
from treadle.store.paging import Page, Paging, read_page
from treadle.store.tables.accounts import flags

_EVERYONE = ""


@dataclass(frozen=True)
class Flag:
    name: str
    user_id: str | None
    """Null for everyone who has no value of their own."""
    enabled: bool


def save_flag(connection: Connection, flag: Flag) -> None:
    key = {"name": flag.name, "user_id": flag.user_id or _EVERYONE}
    connection.execute(insert_if_new(connection, flags).values(**key, enabled=flag.enabled))
    connection.execute(update(flags).filter_by(**key).values(enabled=flag.enabled))


def delete_flag(connection: Connection, name: str, user_id: str | None) -> bool:
    return connection.execute(delete(flags).filter_by(name=name, user_id=user_id or _EVERYONE)).rowcount > 0


def list_flags(connection: Connection, paging: Paging) -> Page[Flag]:
    order = [flags.c.name, flags.c.user_id]
    return read_page(connection, select(flags), order, paging, _flag, descending=False)


def flags_in_force(connection: Connection, user_id: str | None, name: str | None = None) -> dict[str, Flag]:
    """By name. A user's own value sorts after everyone's, and so replaces it."""
    query = select(flags).where(flags.c.user_id.in_([_EVERYONE, user_id or _EVERYONE]))
    if name is not None:
        query = query.where(flags.c.name == name)
    return {row.name: _flag(row) for row in connection.execute(query.order_by(flags.c.name, flags.c.user_id))}


def _flag(row: Any) -> Flag:
    return Flag(row.name, row.user_id or None, row.enabled)
