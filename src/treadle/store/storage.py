"""Where the bytes of files are kept: a folder, or a bucket."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Protocol

from treadle import limits
from treadle.errors import TreadleError

CHUNK_BYTES = limits.MIB


class StorageError(TreadleError):
    """Files cannot be read or written just now."""


class Storage(Protocol):
    def put(self, key: str, content: IO[bytes]) -> None:
        """Whole or not at all."""

    def get(self, key: str) -> Iterator[bytes]:
        """Raises FileNotFoundError at once, not at the first chunk."""

    def delete(self, key: str) -> None:
        """It need not exist."""


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def put(self, key: str, content: IO[bytes]) -> None:
        with disk_errors(), whole_file(self._path / key) as stream:
            shutil.copyfileobj(content, stream)

    def get(self, key: str) -> Iterator[bytes]:
        def chunks() -> Iterator[bytes]:
            with (self._path / key).open("rb") as stream:
                yield b""
                yield from iter(lambda: stream.read(CHUNK_BYTES), b"")

        next(opened := chunks())
        return opened

    def delete(self, key: str) -> None:
        path = self._path / key
        with disk_errors():
            # If it never appeared, a process that was killed may have left a part of it.
            for each in [path] if path.exists() else path.parent.glob(f"{path.name}.*.partial"):
                each.unlink(missing_ok=True)


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"The disk that holds files cannot be written: {error.strerror}.") from error


@contextmanager
def whole_file(path: Path, *, replace: bool = True) -> Iterator[IO[bytes]]:
    """A private file that appears whole, and on disk, when the block ends. Otherwise nothing changes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        (os.replace if replace else os.link)(partial, path)
        _sync_folder(path.parent)
    finally:
        Path(partial).unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
