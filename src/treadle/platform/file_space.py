"""Where this installation keeps files, and how much each user may keep."""

import functools
from pathlib import Path

from pydantic import PositiveInt

from treadle import limits
from treadle.errors import InputError
from treadle.platform.settings import EnvironmentSettings
from treadle.store.files import FileSpace
from treadle.store.storage import Folder, Storage


class FileSettings(EnvironmentSettings):
    files_url: str | None = None
    files_quota_mib: PositiveInt = limits.USER_FILES_BYTES // limits.MIB


def open_file_space(home_folder: Path) -> FileSpace:
    settings = FileSettings.read()
    storage = _bucket(settings.files_url) if settings.files_url else Folder(home_folder / "files")
    return FileSpace(storage, settings.files_quota_mib * limits.MIB)


@functools.cache
def _bucket(url: str) -> Storage:
    from treadle.store.bucket import Bucket

    if not url.startswith(("s3://", "gs://")):
        raise InputError("TREADLE_FILES_URL must be s3://BUCKET/PREFIX or gs://BUCKET/PREFIX. Unset it for local disk.")
    return Bucket(url)
