"""Alembic runs this with the connection that `Database` gives it."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="treadle_version")
context.run_migrations()
