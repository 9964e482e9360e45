"""Tests stored with their agent."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("agents", sa.Column("requires_tests", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "agent_tests",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("recorded_version", sa.Integer(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["agent_id"], ["agents.id"], name=op.f("fk_agent_tests_agent_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_agent_tests")),
    )
    op.create_index("ix_agent_tests_agent", "agent_tests", ["agent_id"], unique=False)
    op.create_table(
        "test_results",
        sa.Column("test_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("differences", sa.JSON(), nullable=False),
        sa.Column("tested_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["test_id"], ["agent_tests.id"], name=op.f("fk_test_results_test_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("test_id", "version", name=op.f("pk_test_results")),
    )
