"""Files, and the bindings of credential slots."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
