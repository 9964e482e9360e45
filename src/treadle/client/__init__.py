"""A typed client for a Treadle server."""

from treadle.client._client import Client
from treadle.client._connection import ServerError
from treadle.client._results import (
    AgentSummary,
    Event,
    HeldWrite,
    Preset,
    Review,
    RunRecord,
    RunSummary,
    Saved,
    Share,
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
    "HeldWrite",
    "Preset",
    "Review",
    "RunRecord",
    "RunSummary",
    "Saved",
    "ServerError",
    "Share",
    "StoredTest",
    "TestDifference",
    "TestReport",
    "TestResult",
    "Version",
    "WorkspaceFile",
]
