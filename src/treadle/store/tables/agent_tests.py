"""Tests stored with their agent, and how each version did on them."""

from sqlalchemy import JSON, Column, Double, ForeignKey, Index, Integer, Table, Text

from treadle.store.tables.library import agents
from treadle.store.tables.schema import metadata

agent_tests = Table(
    "agent_tests",
    metadata,
    Column("id", Text, primary_key=True),
    Column("agent_id", Text, ForeignKey(agents.c.id, ondelete="CASCADE"), nullable=False),
    Column("name", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("recorded_version", Integer),
    Column("digest", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("source", Text, nullable=False),
    Index("ix_agent_tests_agent", "agent_id"),
)

test_results = Table(
    "test_results",
    metadata,
    Column("test_id", Text, ForeignKey(agent_tests.c.id, ondelete="CASCADE"), primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("status", Text, nullable=False),
    Column("differences", JSON, nullable=False),
    Column("tested_at", Double, nullable=False),
)
