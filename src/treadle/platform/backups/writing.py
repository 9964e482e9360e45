"""Makes an archive while the installation goes on working."""

import time
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic_core import to_json
from sqlalchemy import Connection

from treadle.errors import InputError, TreadleError
from treadle.platform.backups.manifest import FORMAT, KEY, MANIFEST, Manifest, file_member, table_member
from treadle.platform.file_space import open_file_space
from treadle.platform.home import Home
from treadle.store.contents import whole_keys
from treadle.store.snapshot import Layout, dump_table, lasting_tables, revision_of, snapshot
from treadle.store.storage import whole_file

_ATTEMPTS = 10


def write_backup(home: Home, path: Path, *, with_key: bool = False) -> Manifest:
    """The archive appears whole or not at all, and only its owner can read it."""
    if path.exists():
        raise InputError(f"{path} exists already. Give a new name.")
    try:
        with whole_file(path) as stream, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            return _Backup(home, archive).write(with_key)
    except OSError as error:
        raise TreadleError(f"No backup was made: {error.strerror} ({error.filename or path}).") from None


class _Backup:
    def __init__(self, home: Home, archive: ZipFile) -> None:
        self._home, self._archive = home, archive
        self._storage = open_file_space(home.folder).storage
        self._copied: set[str] = set()

    def write(self, with_key: bool) -> Manifest:
        earlier_keys = self._home.vault.keys() if with_key else ()
        # The bulk is copied first, so that the snapshot is open only briefly.
        self._copy_files(self._present_files())
        for _ in range(_ATTEMPTS):
            with snapshot(self._home.database) as connection:
                started, files = time.time(), whole_keys(connection)
                lost = self._copy_files(files)
                if lost - self._present_files():
                    continue  # Deleted since the snapshot began, so a later one will not refer to it.
                revision, tables = revision_of(connection), self._dump_tables(connection)
            if with_key:
                self._archive.writestr(KEY, ",".join(dict.fromkeys(self._home.vault.keys() + earlier_keys)))
            manifest = Manifest(FORMAT, revision, started, tables, sorted(files - lost), sorted(lost), with_key)
            self._archive.writestr(MANIFEST, to_json(manifest, indent=1))
            return manifest
        raise TreadleError("No backup was made: files were deleted faster than they could be copied. Try again.")

    def _present_files(self) -> set[str]:
        with self._home.database.read() as connection:
            return whole_keys(connection)

    def _copy_files(self, keys: set[str]) -> set[str]:
        """Returns those that the storage lacks."""
        for key in sorted(keys - self._copied):
            try:
                chunks = self._storage.get(key)
            except FileNotFoundError:
                continue
            with self._archive.open(file_member(key), "w") as member:
                member.writelines(chunks)
            self._copied.add(key)
        return keys - self._copied

    def _dump_tables(self, connection: Connection) -> list[Layout]:
        layouts = []
        for table in lasting_tables():
            with self._archive.open(table_member(table.name), "w", force_zip64=True) as member:
                layouts.append(dump_table(connection, table, member))
        return layouts
