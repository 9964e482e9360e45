"""Rows of an agent's tests, and of each version's latest result on them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Literal, TypeAlias

from sqlalchemy import Connection, delete, func, insert, select

from treadle.errors import NotFound
from treadle.store.paging import Page, Paging, read_page
from treadle.store.tables.agent_tests import agent_tests, test_results


@dataclass(frozen=True)
class StoredTest:
    id: str
    name: str
    author: str
    recorded_version: int | None
    """Null for a file that was uploaded."""
    digest: str
    """The SHA-256 of its file."""
    size: int
    created_at: float


@dataclass(frozen=True)
class TestDifference:
    step: str
    summary: str
    detail: str


@dataclass(frozen=True)
class TestResult:
    test_id: str
    name: str
    status: Literal["passed", "failed", "untested"]
    differences: list[TestDifference] = field(default_factory=list)
    tested_at: float | None = None


Replayed: TypeAlias = Mapping[str, TestResult]
"""By the digest of the file that was replayed."""

_SHOWN = select(*agent_tests.c["id", "name", "author", "recorded_version", "digest", "size", "created_at"])
_ORDER = (agent_tests.c.created_at, agent_tests.c.id)


def insert_test(connection: Connection, agent_id: str, test: StoredTest, source: str) -> None:
    connection.execute(insert(agent_tests).values(**vars(test), agent_id=agent_id, source=source))


def count_and_size(connection: Connection, agent_id: str) -> tuple[int, int]:
    query = select(func.count(), func.sum(agent_tests.c.size)).where(agent_tests.c.agent_id == agent_id)
    count, size = connection.execute(query).one()
    return count, size or 0


def list_tests(connection: Connection, agent_id: str, paging: Paging) -> Page[StoredTest]:
    return read_page(connection, _SHOWN.filter_by(agent_id=agent_id), _ORDER, paging, lambda row: StoredTest(*row))


def find_test(connection: Connection, agent_id: str, test_id: str) -> tuple[StoredTest, str]:
    """With its file."""
    query = _SHOWN.add_columns(agent_tests.c.source).filter_by(agent_id=agent_id, id=test_id)
    if (row := connection.execute(query).first()) is None:
        raise NotFound(f"There is no test '{test_id}'.")
    return StoredTest(*row[:-1]), row.source


def find_same(connection: Connection, agent_id: str, digest: str) -> StoredTest | None:
    row = connection.execute(_SHOWN.filter_by(agent_id=agent_id, digest=digest)).first()
    return StoredTest(*row) if row else None


def all_tests(connection: Connection, agent_id: str) -> list[tuple[StoredTest, str]]:
    query = _SHOWN.add_columns(agent_tests.c.source).filter_by(agent_id=agent_id).order_by(*_ORDER)
    return [(StoredTest(*row[:-1]), row.source) for row in connection.execute(query)]


def recorded_versions(connection: Connection, agent_id: str) -> dict[str, int]:
    """By test, but for those that were uploaded."""
    query = select(*agent_tests.c["id", "recorded_version"]).filter_by(agent_id=agent_id)
    return {test_id: version for test_id, version in connection.execute(query) if version}


def delete_test(connection: Connection, test_id: str) -> None:
    connection.execute(delete(agent_tests).filter_by(id=test_id))


def put_results(connection: Connection, agent_id: str, version: int, results: Replayed) -> None:
    """Those of tests that were deleted or replaced meanwhile are dropped."""
    for test_id, digest in connection.execute(
        select(*agent_tests.c["id", "digest"]).filter_by(agent_id=agent_id)
    ).all():
        if result := results.get(digest):
            key = {"test_id": test_id, "version": version}
            found = {"status": result.status, "differences": [asdict(each) for each in result.differences]}
            connection.execute(delete(test_results).filter_by(**key))
            connection.execute(insert(test_results).values(**key, **found, tested_at=result.tested_at))


def find_results(connection: Connection, agent_id: str, version: int) -> list[TestResult]:
    """One for each test that the agent has now, oldest first."""
    of_version = (test_results.c.test_id == agent_tests.c.id) & (test_results.c.version == version)
    query = (
        select(*agent_tests.c["id", "name"], *test_results.c["status", "differences", "tested_at"])
        .outerjoin_from(agent_tests, test_results, of_version)
        .where(agent_tests.c.agent_id == agent_id)
        .order_by(*_ORDER)
    )
    return [
        TestResult(test_id, name, status or "untested", [TestDifference(**each) for each in found or ()], tested_at)
        for test_id, name, status, found, tested_at in connection.execute(query)
    ]
