"""Files on S3 or Google Cloud Storage. Keys and endpoints come from the vendors' usual variables."""

import contextlib
import logging
from collections.abc import Iterator
from datetime import timedelta
from typing import IO

from obstore.exceptions import BaseError
from obstore.store import from_url

from treadle.errors import InputError
from treadle.store.storage import CHUNK_BYTES, StorageError

logger = logging.getLogger(__name__)


class Bucket:
    def __init__(self, url: str) -> None:
        try:
            self._store = from_url(url, retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=30)})
        except (BaseError, ValueError) as error:
            raise InputError(f"TREADLE_FILES_URL cannot be used: {_first_line(error)}") from None

    def put(self, key: str, content: IO[bytes]) -> None:
        try:
            with _bucket_errors():
                self._store.put(key, content, max_concurrency=2)
        except FileNotFoundError:
            raise StorageError("The bucket that TREADLE_FILES_URL names does not exist.") from None

    def get(self, key: str) -> Iterator[bytes]:
        with _bucket_errors():
            result = self._store.get(key)

        def chunks() -> Iterator[bytes]:
            with _bucket_errors():
                yield from map(bytes, result.stream(CHUNK_BYTES))

        return chunks()

    def delete(self, key: str) -> None:
        with contextlib.suppress(FileNotFoundError), _bucket_errors():
            self._store.delete(key)


@contextlib.contextmanager
def _bucket_errors() -> Iterator[None]:
    """The cause is for the operator: it names the bucket, which users need not know."""
    try:
        yield
    except BaseError as error:
        logger.warning("The bucket failed: %s", _first_line(error))
        raise StorageError("The bucket that holds files cannot be reached, or refused the request.") from None


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
