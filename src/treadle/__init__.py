"""Treadle runs AI agents as graphs of typed blocks, durably. Block authors import `treadle.sdk`."""

import importlib
from typing import TYPE_CHECKING, Any

from treadle.errors import InputError, TreadleError

if TYPE_CHECKING:
    from treadle.api import Agent, Review, RunRecord, approve, cancel, load, read_file, reject, resume, retry
    from treadle.graph.problems import InvalidAgent

__all__ = [
    "Agent",
    "InputError",
    "InvalidAgent",
    "Review",
    "RunRecord",
    "TreadleError",
    "approve",
    "cancel",
    "load",
    "read_file",
    "reject",
    "resume",
    "retry",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `treadle --help` and a block's `import treadle.sdk` stay quick.
    if name not in __all__:
        raise AttributeError(f"module 'treadle' has no attribute '{name}'")
    return getattr(importlib.import_module("treadle.graph.problems" if name == "InvalidAgent" else "treadle.api"), name)
