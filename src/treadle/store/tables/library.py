"""Agents, their versions, and what each user keeps beside them."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text, false

from treadle.store.tables.runs import documents
from treadle.store.tables.schema import metadata


def _agent_id(*, primary_key: bool = False) -> Column[str]:
    key = ForeignKey("agents.id", ondelete="CASCADE")
    return Column("agent_id", Text, key, primary_key=primary_key, nullable=False)


agents = Table(
    "agents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("active_version", Integer, nullable=False),
    Column("latest_version", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    # Of the active version. `folded` is both in one letter case, since the two databases fold differently.
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("folded", Text, nullable=False),
    Column("requires_tests", Boolean, nullable=False, server_default=false()),
    Index("ix_agents_owner", "owner", "created_at"),
)

versions = Table(
    "versions",
    metadata,
    _agent_id(primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("author", Text, nullable=False),
    Column("message", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("document", Text, ForeignKey(documents.c.digest), nullable=False),
    Column("nested", JSON, nullable=False),
    Column("source", Text, nullable=False),
    Index("ix_versions_document", "document"),
)

drafts = Table(
    "drafts",
    metadata,
    Column("id", Text, primary_key=True),
    _agent_id(),
    Column("owner", Text, nullable=False),
    Column("base_version", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("source", Text, nullable=False),
    Index("ix_drafts_agent", "agent_id", "owner"),
)

shares = Table(
    "shares",
    metadata,
    _agent_id(primary_key=True),
    Column("user_id", Text, primary_key=True),
    Column("right", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("ix_shares_user", "user_id"),
)

favourites = Table(
    "favourites",
    metadata,
    _agent_id(primary_key=True),
    Column("user_id", Text, primary_key=True),
)

presets = Table(
    "presets",
    metadata,
    Column("id", Text, primary_key=True),
    _agent_id(),
    Column("owner", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("inputs", JSON, nullable=False),
    Column("secret_inputs", JSON, nullable=False),
    Column("sealed", LargeBinary),
    Column("created_at", Double, nullable=False),
    Index("ix_presets_agent", "agent_id", "owner"),
)
