"""API keys at rest."""

from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, select, update

from treadle.store.paging import Page, Paging, read_page
from treadle.store.tables.accounts import api_keys, users


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    prefix: str
    """Its first characters, to tell it from others."""
    scopes: list[str] | None
    """Null for all that the user's role allows."""
    created_at: float
    expires_at: float | None
    last_used_at: float | None
    made_with: str | None
    """The id of the key that asked for it. Revoking that one revokes this too."""


_SHOWN = [api_keys.c[each.name] for each in fields(Key)]
_WITH_USER = (
    select(*_SHOWN, api_keys.c.user_id, users.c.email, users.c.is_admin)
    .join(users)
    .where(api_keys.c.digest == bindparam("digest"), ~users.c.is_disabled)
)


def insert_key(connection: Connection, user_id: str, digest: str, key: Key) -> None:
    connection.execute(api_keys.insert().values(user_id=user_id, digest=digest, **vars(key)))


def key_of_active_user(connection: Connection, digest: str) -> Row[*tuple[Any, ...]] | None:
    return connection.execute(_WITH_USER, {"digest": digest}).first()


def note_use(connection: Connection, key_id: str, now: float) -> None:
    connection.execute(update(api_keys).where(api_keys.c.id == key_id).values(last_used_at=now))


def lock_keys(connection: Connection, user_id: str) -> dict[str, str | None]:
    """Each key's `made_with`, by its id. Until the commit, nobody else makes or revokes one of this user's."""
    connection.execute(select(users.c.id).where(users.c.id == user_id).with_for_update(key_share=True))
    rows = connection.execute(select(*api_keys.c["id", "made_with"]).where(api_keys.c.user_id == user_id))
    return {row.id: row.made_with for row in rows}


def list_keys(connection: Connection, user_id: str, paging: Paging) -> Page[Key]:
    query = select(*_SHOWN).where(api_keys.c.user_id == user_id)
    return read_page(connection, query, [api_keys.c.created_at, api_keys.c.id], paging, lambda row: Key(*row))


def delete_key(connection: Connection, user_id: str, key_id: str) -> list[str]:
    """The ids of those deleted: the key, those made with it, and so on."""
    makers = lock_keys(connection, user_id)
    ended = [key_id] if key_id in makers else []
    for maker in ended:
        ended += [each for each, made_with in makers.items() if made_with == maker]
    connection.execute(delete(api_keys).where(api_keys.c.id.in_(ended)))
    return ended
