"""One owner's files, each stored once under the hash of its content."""

import hashlib
import os
import tempfile
from pathlib import Path

from treadle import limits
from treadle.sdk.errors import BlockError
from treadle.sdk.files import File, make_handle, split_handle


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, file: File) -> bytes:
        digest, name = split_handle(file)
        try:
            return (self._folder / digest).read_bytes()
        except FileNotFoundError:
            raise BlockError(f"The file '{name}' is not among this user's files.", permanent=True) from None

    def save(self, content: bytes, name: str) -> File:
        if len(content) > limits.FILE_BYTES:
            message = f"The file '{name}' is larger than the limit of {limits.FILE_BYTES // limits.MIB} MiB."
            raise BlockError(message, permanent=True)
        digest = hashlib.sha256(content).hexdigest()
        write_once(self._folder / digest, content)
        return make_handle(digest, name)


def write_once(path: Path, content: bytes) -> None:
    """Put a whole, private file on disk, unless one is there already."""
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)
        os.link(partial, path)
    except FileExistsError:
        pass  # Another writer came first, and theirs stands.
    finally:
        Path(partial).unlink()
