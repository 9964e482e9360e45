"""Evaluations that a server has accepted, and how each case did on each variant."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text

from treadle.store.tables.schema import metadata

evaluations = Table(
    "evaluations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("agent", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("error", Text),
    Column("created_at", Double, nullable=False),
    Column("budget_usd", Double),
    Column("judge_model", Text),
    Column("concurrency", Integer, nullable=False),
    Column("holder", Text, nullable=False),
    Column("is_cancelled", Boolean, nullable=False),
    # With their totals, kept in the transaction that adds a trial.
    Column("variants", JSON, nullable=False),
    Column("case_names", JSON, nullable=False),
    # The cases, which may hold secret inputs. They are dropped when the evaluation ends.
    Column("sealed", LargeBinary),
    Index("ix_evaluations_owner", "owner", "created_at"),
    Index("ix_evaluations_status", "status"),
)

trials = Table(
    "trials",
    metadata,
    Column("evaluation_id", Text, ForeignKey(evaluations.c.id, ondelete="CASCADE"), primary_key=True),
    Column("case_index", Integer, primary_key=True, autoincrement=False),
    Column("variant_index", Integer, primary_key=True, autoincrement=False),
    Column("result", JSON, nullable=False),
)
