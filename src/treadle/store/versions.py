"""Rows of versions, which never change, and of drafts: the saves that were refused as stale."""

import secrets
import time
from dataclasses import dataclass
from typing import Any, TypeAlias

from sqlalchemy import Connection, delete, func, insert, select, update

from treadle import limits
from treadle.errors import Conflict, NotFound
from treadle.store.database import insert_if_new
from treadle.store.paging import Page, Paging, read_page
from treadle.store.runs import digest_of
from treadle.store.tables.accounts import users
from treadle.store.tables.agent_tests import agent_tests, test_results
from treadle.store.tables.library import agents, drafts, versions
from treadle.store.tables.runs import documents

Borrowed: TypeAlias = dict[str, list[str]]
"""Agents that someone other than their owner nested, by id, each with the users who could see it then."""


@dataclass(frozen=True)
class Content:
    """What a version holds, apart from its text."""

    name: str
    description: str
    document: str
    """The digest of the agent as it runs, with nested agents inlined."""
    nested: dict[str, Borrowed]
    """By each ID@VERSION that was inlined from the library."""


@dataclass(frozen=True)
class TestCounts:
    """How a version last did on the tests that its agent has now."""

    passed: int
    failed: int
    untested: int


@dataclass(frozen=True)
class VersionSummary:
    version: int
    name: str
    author: str
    author_email: str | None
    message: str
    created_at: float
    tests: TestCounts


@dataclass(frozen=True)
class DraftSummary:
    id: str
    base_version: int
    created_at: float


@dataclass(frozen=True)
class Draft(DraftSummary):
    source: str


_TESTS = select(func.count()).select_from(agent_tests).where(agent_tests.c.agent_id == versions.c.agent_id)
_RESULTS = _TESTS.join(test_results).where(test_results.c.version == versions.c.version)
_SUMMARIES = select(
    *versions.c["version", "name", "author"],
    users.c.email,
    *versions.c["message", "created_at"],
    _TESTS.scalar_subquery(),
    *(_RESULTS.where(test_results.c.status == status).scalar_subquery() for status in ("passed", "failed")),
).outerjoin_from(versions, users, users.c.id == versions.c.author)


def _summary(row: Any) -> VersionSummary:
    version, name, author, email, message, created_at, tests, passed, failed = row
    counts = TestCounts(passed, failed, tests - passed - failed)
    return VersionSummary(version, name, author, email, message, created_at, counts)


def keep_document(connection: Connection, text: str) -> None:
    connection.execute(insert_if_new(connection, documents), {"digest": digest_of(text), "content": text}).all()


def insert_version(
    connection: Connection, agent_id: str, version: int, content: Content, source: str, author: str, message: str
) -> None:
    now = time.time()
    row = {"agent_id": agent_id, "version": version, "source": source, "author": author, "message": message}
    connection.execute(insert(versions).values(**row, **vars(content), created_at=now))
    connection.execute(update(agents).where(agents.c.id == agent_id).values(latest_version=version, updated_at=now))


def find_content(connection: Connection, agent_id: str, version: int) -> Content:
    return Content(
        *_one(connection, select(*versions.c["name", "description", "document", "nested"]), agent_id, version)
    )


def find_source(connection: Connection, agent_id: str, version: int) -> str:
    source: str = _one(connection, select(versions.c.source), agent_id, version).source
    return source


def find_summary(connection: Connection, agent_id: str, version: int) -> VersionSummary:
    return _summary(_one(connection, _SUMMARIES, agent_id, version))


def _one(connection: Connection, query: Any, agent_id: str, version: int) -> Any:
    query = query.where(versions.c.agent_id == agent_id, versions.c.version == version)
    if not 0 < version < 2**31 or (row := connection.execute(query).first()) is None:
        raise NotFound(f"Agent '{agent_id}' has no version {version}.")
    return row


def list_versions(connection: Connection, agent_id: str, paging: Paging) -> Page[VersionSummary]:
    query = _SUMMARIES.where(versions.c.agent_id == agent_id)
    return read_page(connection, query, [versions.c.version], paging, _summary)


def keep_draft(connection: Connection, agent_id: str, owner: str, base_version: int, source: str) -> str:
    """Its id. The same text is kept once, however often it is refused."""
    same = {"agent_id": agent_id, "owner": owner, "source": source}
    draft_id: str | None = connection.scalar(select(drafts.c.id).filter_by(**same))
    if draft_id is None:
        kept = connection.execute(select(func.count()).select_from(drafts).filter_by(agent_id=agent_id, owner=owner))
        if kept.scalar_one() >= limits.USER_DRAFTS:
            raise Conflict(
                f"This save did not start from the latest version. It was not kept as a draft, since you have "
                f"{limits.USER_DRAFTS} of this agent already. Merge it with the latest version, or delete a draft."
            )
        draft_id = f"dft_{secrets.token_hex(8)}"
        connection.execute(
            insert(drafts).values(id=draft_id, base_version=base_version, created_at=time.time(), **same)
        )
    return draft_id


def list_drafts(connection: Connection, agent_id: str, owner: str, paging: Paging) -> Page[DraftSummary]:
    query = select(*drafts.c["id", "base_version", "created_at"]).filter_by(agent_id=agent_id, owner=owner)
    return read_page(connection, query, [drafts.c.created_at, drafts.c.id], paging, lambda row: DraftSummary(*row))


def find_draft(connection: Connection, agent_id: str, owner: str, draft_id: str) -> Draft:
    query = select(*drafts.c["id", "base_version", "created_at", "source"])
    if (row := connection.execute(query.filter_by(id=draft_id, agent_id=agent_id, owner=owner)).first()) is None:
        raise NotFound(f"There is no draft '{draft_id}'.")
    return Draft(*row)


def delete_drafts(connection: Connection, agent_id: str, owner: str, source: str) -> None:
    connection.execute(delete(drafts).filter_by(agent_id=agent_id, owner=owner, source=source))
