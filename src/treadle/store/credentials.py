"""Credentials at rest, and the slots that each user has bound to them."""

import time
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, Table, delete, select, update

from treadle.sdk.credentials import Credential
from treadle.store.database import insert_if_new
from treadle.store.paging import Page, Paging, read_page
from treadle.store.tables.runs import credentials
from treadle.store.tables.workspace import bindings
from treadle.store.vault import Vault


@dataclass(frozen=True)
class CredentialInfo:
    """All that is ever shown of a credential."""

    name: str
    kind: str
    hosts: list[str]
    created_at: float


_SHOWN = select(*credentials.c["name", "kind", "hosts", "created_at"])


def save_credential(
    connection: Connection, vault: Vault, owner: str, name: str, credential: Credential
) -> CredentialInfo:
    shown = CredentialInfo(name, credential.kind, list(credential.hosts), time.time())
    _put(connection, credentials, {"owner": owner, "sealed": vault.seal(asdict(credential)), **vars(shown)})
    return shown


def load_credential(connection: Connection, vault: Vault, owner: str, name: str) -> Credential | None:
    if (sealed := connection.scalar(select(credentials.c.sealed).filter_by(owner=owner, name=name))) is None:
        return None
    fields = vault.open(sealed)
    return Credential(**{**fields, "hosts": tuple(fields["hosts"])})


def list_credentials(connection: Connection, owner: str) -> list[CredentialInfo]:
    rows = connection.execute(_SHOWN.filter_by(owner=owner).order_by(credentials.c.name))
    return [CredentialInfo(*row) for row in rows]


def page_credentials(connection: Connection, owner: str, paging: Paging) -> Page[CredentialInfo]:
    query = _SHOWN.filter_by(owner=owner)
    return read_page(
        connection, query, [credentials.c.name], paging, lambda row: CredentialInfo(*row), descending=False
    )


def delete_credential(connection: Connection, owner: str, name: str) -> bool:
    return connection.execute(delete(credentials).filter_by(owner=owner, name=name)).rowcount > 0


def read_bindings(connection: Connection, owner: str, agent: str) -> dict[str, str]:
    """A credential's name for each slot that this user has bound."""
    rows = connection.execute(select(bindings).filter_by(owner=owner, agent=agent))
    return {row.slot: row.credential for row in rows}


def save_binding(connection: Connection, owner: str, agent: str, slot: str, credential: str) -> None:
    _put(connection, bindings, {"owner": owner, "agent": agent, "slot": slot, "credential": credential})


def delete_binding(connection: Connection, owner: str, agent: str, slot: str) -> bool:
    return connection.execute(delete(bindings).filter_by(owner=owner, agent=agent, slot=slot)).rowcount > 0


def _put(connection: Connection, table: Table, row: dict[str, Any]) -> None:
    """Add or replace, whatever others do to the same key meanwhile."""
    replace = update(table).where(*(column == row[column.name] for column in table.primary_key)).values(row)
    while not (connection.execute(replace).rowcount or connection.scalar(insert_if_new(connection, table), row)):
        pass
