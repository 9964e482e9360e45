"""A typed client for a Treadle server."""

from treadle.client._client import Client
from treadle.client._connection import ServerError
from treadle.client._results import (
    AgentSummary,
    Event,
    Review,
    RunRecord,
    RunSummary,
    Saved,
    StoredTest,
    TestDifference,
    TestReport,
    TestResult,
    Version,
    WorkspaceFile,
)

__all__ = [
    "AgentSummary",
    "Client",
    "Event",
    "Review",
    "RunRecord",
    "RunSummary",
    "Saved",
    "ServerError",
    "StoredTest",
    "TestDifference",
    "TestReport",
    "TestResult",
    "Version",
    "WorkspaceFile",
]
