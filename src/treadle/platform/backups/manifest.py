"""What an archive says of itself."""

import re
from dataclasses import dataclass

from treadle.store.snapshot import Layout

FORMAT = 1
MANIFEST = "manifest.json"
KEY = "secret.key"
FILE_MEMBER = re.compile(r"files/(?P<key>[\w-]+/(?P<digest>[0-9a-f]{64})-[0-9a-f]+)", re.ASCII)


@dataclass(frozen=True)
class Manifest:
    format: int
    revision: str
    """Of the schema."""
    created_at: float
    tables: list[Layout]
    files: list[str]
    """The key of each content in the archive."""
    lost_files: list[str]
    """Those that the database knew, but the storage lacked."""
    has_key: bool

    def rows(self, table: str) -> int:
        return sum(each.rows for each in self.tables if each.name == table)

    def members(self) -> set[str]:
        named = {*(table_member(each.name) for each in self.tables), *map(file_member, self.files)}
        return named | {MANIFEST} | ({KEY} if self.has_key else set())


def table_member(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_member(key: str) -> str:
    return f"files/{key}"
