"""Alembic's entry point. The caller owns the connection and its transaction."""

from alembic import context

from storage.schema import metadata

# The metadata lends its naming convention, so that a later migration can name a constraint.
context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
