"""One owner's files. Equal content is stored once, and stays while a run or a workspace path refers to it."""

import contextlib
import hashlib
import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from sqlalchemy import Connection

from treadle import limits
from treadle.errors import InputError, NotFound, TooLarge
from treadle.graph.values import Json
from treadle.sdk.errors import BlockError
from treadle.sdk.files import File, is_file, make_handle, split_handle
from treadle.store import contents
from treadle.store.database import Database, StoreError, insert_if_new
from treadle.store.storage import Storage, StorageError
from treadle.store.tables.workspace import run_files

Keep = Callable[[Connection, str], None]
"""Given a content's key, adds the row that refers to it."""


@dataclass(frozen=True)
class FileSpace:
    storage: Storage
    quota: int
    """Bytes for each owner."""


@dataclass(frozen=True)
class Download:
    name: str
    size: int
    chunks: Iterator[bytes]


class FileStore:
    """Implements `sdk.Files`. What is saved with a `run_id` stays as long as that run."""

    def __init__(
        self, database: Database, open_space: Callable[[], FileSpace], owner: str, run_id: str | None = None
    ) -> None:
        self._database, self._open_space, self._owner, self._run_id = database, open_space, owner, run_id

    @cached_property
    def space(self) -> FileSpace:
        """Opened on first use, since most runs touch no file."""
        return self._open_space()

    def read(self, file: File) -> bytes:
        try:
            return b"".join(self.open(*split_handle(file)).chunks)
        except (NotFound, StorageError) as error:
            raise BlockError(str(error), permanent=isinstance(error, NotFound)) from None

    def save(self, content: bytes, name: str) -> File:
        def keep(connection: Connection, key: str) -> None:
            if self._run_id:
                _tie(connection, self._run_id, key)

        try:
            check_size(len(content), name)
            digest = hashlib.sha256(content).hexdigest()
            self.put(io.BytesIO(content), digest, len(content), keep)
        except (TooLarge, StorageError) as error:
            raise BlockError(str(error), permanent=isinstance(error, TooLarge)) from None
        return make_handle(digest, name)

    def open(self, digest: str, name: str) -> Download:
        missing = None
        # A copy may be deleted between the look-up and the read, while another copy stays.
        while (content := self._find(digest)) and content != missing:
            try:
                return Download(name, content.size, self.space.storage.get(content.key))
            except FileNotFoundError:
                missing = content
        if content is None:
            raise NotFound(_not_theirs(name))
        raise NotFound(f"The content of '{name}' is missing. Every process needs the same folder or TREADLE_FILES_URL.")

    def _find(self, digest: str) -> contents.Content | None:
        with self._database.read() as connection:
            return contents.find_content(connection, self._owner, digest)

    def put(self, content: IO[bytes], digest: str, size: int, keep: Keep) -> None:
        space = self.space
        with self._database.write() as connection:
            if key := contents.use_content(connection, self._owner, digest):
                return keep(connection, key)
            key = contents.begin_content(connection, self._owner, digest, size)
        try:
            # Counted after the commit, so that saves at the same time see each other.
            if self.used_bytes() > space.quota:
                raise over_quota(space.quota)
            space.storage.put(key, content)
            with self._database.write() as connection:
                if not contents.finish_content(connection, key):
                    raise StorageError("Saving the file took too long. Try again.")
                return keep(connection, key)
        except BaseException:
            self.release(key)
            raise

    def release(self, key: str) -> None:
        """Delete content now, if nothing refers to it. If that fails, the next clean-up does it."""
        with contextlib.suppress(StoreError, StorageError):
            delete_if_unused(self._database, self.space.storage, key)

    def used_bytes(self) -> int:
        with self._database.read() as connection:
            return contents.used_bytes(connection, self._owner)


def delete_if_unused(database: Database, storage: Storage, key: str, before: float = math.inf) -> bool:
    """No transaction is open while the storage works, and a crash between the steps leaves it for the next call."""
    with database.write() as connection:
        if not contents.retire_content(connection, key, before):
            return False
    storage.delete(key)
    with database.write() as connection:
        contents.forget_content(connection, key)
    return True


def keep_for_run(connection: Connection, owner: str, run_id: str, value: Json) -> None:
    """Keep each file in the value for as long as the run, whose row must exist. Raises InputError for another's."""
    try:
        names = dict(split_handle(file) for file in handles_in(value))
    except BlockError as error:
        raise InputError(str(error)) from None
    for digest in sorted(names):
        if (key := contents.use_content(connection, owner, digest)) is None:
            raise InputError(_not_theirs(names[digest]))
        _tie(connection, run_id, key)


def handles_in(value: Json) -> Iterator[File]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from handles_in(member)
    elif is_file(value):
        yield value


def check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise TooLarge(f"The file '{name}' is larger than the limit of {limits.FILE_BYTES // limits.MIB} MiB.")


def over_quota(quota: int) -> TooLarge:
    return TooLarge(
        f"This user's files would pass their quota of {quota // limits.MIB:,} MiB. "
        "Delete files or runs, or raise TREADLE_FILES_QUOTA_MIB."
    )


def _tie(connection: Connection, run_id: str, key: str) -> None:
    connection.execute(insert_if_new(connection, run_files), {"run_id": run_id, "content": key})


def _not_theirs(name: str) -> str:
    return f"The file '{name}' is not among this user's files."
