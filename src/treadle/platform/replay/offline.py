"""A journal and files that live in memory, so that a replay leaves nothing behind."""

import hashlib
from collections.abc import Callable

from treadle.sdk.errors import BlockError
from treadle.sdk.files import File, make_handle, split_handle
from treadle.sdk.journal import JournalError, Record


class MemoryJournal:
    """Implements `sdk.Journal`."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.has_mail = False
        self.fault: JournalError | None = None
        self.on_change: Callable[[], None] = lambda: None

    def append(self, record: Record) -> None:
        self.records.append(record)
        record.seq = len(self.records)

    async def flush(self) -> None:
        pass

    async def make_room(self) -> None:
        pass

    async def read_inbox(self) -> list[Record]:
        return []

    async def end(self, status: Record) -> bool:
        self.append(status)
        return True


class MemoryFiles:
    """Implements `sdk.Files`."""

    def __init__(self, contents: dict[File, bytes]) -> None:
        self._by_digest = {split_handle(file)[0]: content for file, content in contents.items()}

    def read(self, file: File) -> bytes:
        digest, name = split_handle(file)
        if digest not in self._by_digest:
            raise BlockError(f"The file '{name}' is not among this user's files.", permanent=True)
        return self._by_digest[digest]

    def save(self, content: bytes, name: str) -> File:
        digest = hashlib.sha256(content).hexdigest()
        self._by_digest[digest] = content
        return make_handle(digest, name)
