"""The paths in each user's workspace. A path is only a name: it never reaches a disk or a bucket."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from treadle.sdk.files import make_handle
from treadle.store.database import insert_if_new
from treadle.store.paging import Page, Paging, read_page
from treadle.store.tables.workspace import contents, workspace_files

_FILES = select(workspace_files.c.path, contents.c.digest, contents.c.size, workspace_files.c.updated_at).join(contents)


@dataclass(frozen=True)
class WorkspaceFile:
    path: str
    handle: str
    """Give this as a run's file input. It names the content as it is now."""
    size: int
    updated_at: float


def _file(row: Any) -> WorkspaceFile:
    return WorkspaceFile(row.path, make_handle(row.digest, row.path), row.size, row.updated_at)


def _at(owner: str, path: str) -> ColumnElement[bool]:
    return (workspace_files.c.owner == owner) & (workspace_files.c.path == path)


def find_file(connection: Connection, owner: str, path: str) -> WorkspaceFile | None:
    row = connection.execute(_FILES.where(_at(owner, path))).first()
    return _file(row) if row else None


def list_files(connection: Connection, owner: str, prefix: str, paging: Paging) -> Page[WorkspaceFile]:
    # Not LIKE, which ignores letter case on SQLite only.
    starts = func.substr(workspace_files.c.path, 1, len(prefix)) == prefix
    query = _FILES.where(workspace_files.c.owner == owner, starts)
    return read_page(connection, query, [workspace_files.c.path], paging, _file, descending=False)


def set_path(connection: Connection, owner: str, path: str, key: str) -> str | None:
    """The key of the content that was there before, if any."""
    values = {"content": key, "updated_at": time.time()}
    before = select(workspace_files.c.content).where(_at(owner, path)).with_for_update()
    while not connection.scalar(insert_if_new(connection, workspace_files), {"owner": owner, "path": path, **values}):
        if replaced := connection.scalar(before):
            connection.execute(update(workspace_files).where(_at(owner, path)).values(values))
            return str(replaced)
    return None


def delete_path(connection: Connection, owner: str, path: str) -> str | None:
    """The key of the content that was there, if any."""
    query = delete(workspace_files).where(_at(owner, path)).returning(workspace_files.c.content)
    key: str | None = connection.scalar(query)
    return key
