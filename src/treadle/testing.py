"""Recorded tests from pytest, or any other test runner."""

import os
from pathlib import Path

from treadle.platform.replay import on_disk
from treadle.platform.replay.differences import as_text
from treadle.platform.replay.player import replay
from treadle.platform.settings import read_settings

__all__ = ["assert_replays", "find_tests"]


def find_tests(folder: str | os.PathLike[str]) -> list[str]:
    """Every `*.test.yaml` under a folder, for `pytest.mark.parametrize`. Raises InputError if there is none."""
    return [str(path) for path in on_disk.find_tests(Path(folder))]


def assert_replays(test: str | os.PathLike[str], *, agent: str | os.PathLike[str] | None = None) -> None:
    """Replay a test file offline. Raises AssertionError with the differences. Call it outside any event loop."""
    __tracebackhide__ = True
    settings = read_settings()
    loaded = on_disk.load_test(Path(test), None if agent is None else Path(agent), settings)
    if not (verdict := replay(loaded.test, loaded.runnable, settings)).passed:
        raise AssertionError(f"{test} no longer holds.\n{as_text(verdict.differences)}")
