"""Who holds a run, and whether they are alive.

Each process keeps a file locked for as long as it lives. The operating system frees that lock however the process
ends, and not while it is merely slow or stopped.
"""

import secrets
import weakref
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout


class Holders:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._name = secrets.token_hex(8)
        self.given_up: set[tuple[str, int]] = set()
        """(run, epoch) that this process no longer works on, though it could not tell the database."""

    @cached_property
    def me(self) -> str:
        lock = self._lock(self._name)
        lock.acquire()
        weakref.finalize(self, _give_up, lock)
        return self._name

    def is_alive(self, holder: str) -> bool:
        lock = self._lock(holder)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return True
        _give_up(lock)
        return False

    def _lock(self, holder: str) -> FileLock:
        # A soft lock would outlive a killed process.
        return FileLock(self._folder / f"{holder}.lock", thread_local=False, fallback_to_soft=False)


def _give_up(lock: FileLock) -> None:
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
