"""Files, and the bindings of credential slots."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "contents",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("is_whole", sa.Boolean(), nullable=False),
        sa.Column("used_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_contents")),
    )
    op.create_index("ix_contents_owner", "contents", ["owner", "digest", "size"], unique=False)
    op.create_table(
        "bindings",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("slot", sa.Text(), nullable=False),
        sa.Column("credential", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["agent"], ["agents.id"], name=op.f("fk_bindings_agent"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("owner", "agent", "slot", name=op.f("pk_bindings")),
    )
    op.create_index("ix_bindings_agent", "bindings", ["agent"], unique=False)
    op.create_table(
        "workspace_files",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["content"], ["contents.key"], name=op.f("fk_workspace_files_content")),
        sa.PrimaryKeyConstraint("owner", "path", name=op.f("pk_workspace_files")),
    )
    op.create_index("ix_workspace_files_content", "workspace_files", ["content"], unique=False)
    op.create_table(
        "run_files",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["content"], ["contents.key"], name=op.f("fk_run_files_content")),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_run_files_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "content", name=op.f("pk_run_files")),
    )
    op.create_index("ix_run_files_content", "run_files", ["content"], unique=False)
