"""Users and their ways in. Of a key, a login or a ticket, only the SHA-256 digest is kept."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, Table, Text

from treadle.store.tables.schema import metadata


def _user_id() -> Column[str]:
    return Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE"), nullable=False)


users = Table(
    "users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("email", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("timezone", Text, nullable=False),
    Column("is_admin", Boolean, nullable=False),
    Column("is_disabled", Boolean, nullable=False),
    Column("password_hash", Text),
    Column("model", Text),
    Column("model_keys", LargeBinary),
    Column("created_at", Double, nullable=False),
    Index("ix_users_email", "email", unique=True),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    _user_id(),
    Column("digest", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("prefix", Text, nullable=False),
    Column("scopes", JSON(none_as_null=True)),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("last_used_at", Double),
    Column("made_with", Text),
    Index("ix_api_keys_digest", "digest", unique=True),
    Index("ix_api_keys_user", "user_id", "created_at"),
)

logins = Table(
    "logins",
    metadata,
    Column("digest", Text, primary_key=True),
    _user_id(),
    Column("expires_at", Double, nullable=False),
    Index("ix_logins_user", "user_id"),
)

tickets = Table(
    "tickets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("email", Text),
    Column("is_admin", Boolean, nullable=False),
    Column("created_by", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Index("ix_tickets_digest", "digest", unique=True),
)

identities = Table(
    "identities",
    metadata,
    Column("issuer", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    _user_id(),
    Index("ix_identities_user", "user_id", "issuer", unique=True),
)

guesses = Table(
    "guesses",
    metadata,
    Column("bucket", Text, primary_key=True),
    Column("used", Integer, nullable=False),
    Column("ends_at", Double, nullable=False),
    Index("ix_guesses_end", "ends_at"),
)

flags = Table(
    "flags",
    metadata,
    Column("name", Text, primary_key=True),
    # Empty for everyone.
    Column("user_id", Text, primary_key=True),
    Column("enabled", Boolean, nullable=False),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("at", Double, nullable=False),
    Column("actor_id", Text),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("details", JSON, nullable=False),
    Index("ix_audit_log_actor", "actor_id", "id"),
    Index("ix_audit_log_subject", "subject", "id"),
)
