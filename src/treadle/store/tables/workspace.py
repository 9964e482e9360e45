"""Files, what keeps each of them, and the bindings of credential slots."""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Index, Table, Text

from treadle.store.tables.library import agents
from treadle.store.tables.runs import runs
from treadle.store.tables.schema import metadata

contents = Table(
    "contents",
    metadata,
    # Where it is in the storage. A key is used once, so deleting one cannot harm a later save of the same bytes.
    Column("key", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("size", BigInteger, nullable=False),
    # False while it is being saved or deleted.
    Column("is_whole", Boolean, nullable=False),
    Column("used_at", Double, nullable=False),
    Index("ix_contents_owner", "owner", "digest", "size"),
)

workspace_files = Table(
    "workspace_files",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    Column("content", Text, ForeignKey(contents.c.key), nullable=False),
    Column("updated_at", Double, nullable=False),
    Index("ix_workspace_files_content", "content"),
)

run_files = Table(
    "run_files",
    metadata,
    Column("run_id", Text, ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("content", Text, ForeignKey(contents.c.key), primary_key=True),
    Index("ix_run_files_content", "content"),
)

# No foreign key to the credential: a slot whose credential was removed must not fall back to another.
bindings = Table(
    "bindings",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("agent", Text, ForeignKey(agents.c.id, ondelete="CASCADE"), primary_key=True),
    Column("slot", Text, primary_key=True),
    Column("credential", Text, nullable=False),
    Index("ix_bindings_agent", "agent"),
)
