"""Logins at rest."""

from typing import Any

from sqlalchemy import Connection, Row, delete, select

from treadle.store.tables.accounts import logins, users


def insert_login(connection: Connection, user_id: str, digest: str, *, now: float, expires_at: float) -> None:
    connection.execute(delete(logins).where(logins.c.user_id == user_id, logins.c.expires_at <= now))
    connection.execute(logins.insert().values(digest=digest, user_id=user_id, expires_at=expires_at))


def active_user_of_login(connection: Connection, digest: str, now: float) -> Row[*tuple[Any, ...]] | None:
    query = select(users.c.id, users.c.email, users.c.is_admin).join(logins)
    query = query.where(logins.c.digest == digest, logins.c.expires_at > now, ~users.c.is_disabled)
    return connection.execute(query).first()


def delete_login(connection: Connection, digest: str) -> None:
    connection.execute(delete(logins).where(logins.c.digest == digest))


def delete_logins(connection: Connection, user_id: str) -> None:
    connection.execute(delete(logins).where(logins.c.user_id == user_id))
