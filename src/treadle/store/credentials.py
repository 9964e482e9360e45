"""Credentials at rest."""

import time
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, select

from treadle.sdk.credentials import Credential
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


def save_credential(connection: Connection, vault: Vault, owner: str, name: str, credential: Credential) -> None:
    delete_credential(connection, owner, name)
    shown = CredentialInfo(name, credential.kind, list(credential.hosts), time.time())
    connection.execute(credentials.insert().values(owner=owner, sealed=vault.seal(asdict(credential)), **vars(shown)))


def load_credential(connection: Connection, vault: Vault, owner: str, name: str) -> Credential | None:
    query = select(credentials.c.sealed).where(credentials.c.owner == owner, credentials.c.name == name)
    if (sealed := connection.scalar(query)) is None:
        return None
    fields = vault.open(sealed)
    return Credential(**{**fields, "hosts": tuple(fields["hosts"])})


def list_credentials(connection: Connection, owner: str) -> list[CredentialInfo]:
    rows = connection.execute(select(credentials).where(credentials.c.owner == owner).order_by(credentials.c.name))
    return [CredentialInfo(row.name, row.kind, row.hosts, row.created_at) for row in rows]


def delete_credential(connection: Connection, owner: str, name: str) -> bool:
    query = delete(credentials).where(credentials.c.owner == owner, credentials.c.name == name)
    return connection.execute(query).rowcount > 0


def read_bindings(connection: Connection, owner: str, agent: str) -> dict[str, str]:
    """A credential's name for each slot that this user has bound."""
    query = select(bindings.c.slot, bindings.c.credential).where(bindings.c.owner == owner, bindings.c.agent == agent)
    return {row.slot: row.credential for row in connection.execute(query)}
