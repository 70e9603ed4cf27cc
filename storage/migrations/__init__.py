"""Brings a database up to this release's schema. A file in `versions` is named for its revision."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from config.errors import ConfigError
from config.phrases import say
from storage.engines import begin_writing

HERE = Path(__file__).parent
STRUCTURE = HERE / "structure.sql"


def revisions() -> list[str]:
    return sorted(path.name.partition("_")[0] for path in (HERE / "versions").glob("[0-9]*.py"))


def is_up_to_date(connection: Connection) -> bool:
    return _current_revision(connection) == revisions()[-1]


def furnish(connection: Connection) -> tuple[()] | None:
    """For `Backend.writing`: fill a new SQLite file at once. Alembic would stay in memory for good."""
    if inspect(connection).get_table_names():
        return None
    _header, *statements = STRUCTURE.read_text().splitlines()
    for statement in statements:
        connection.exec_driver_sql(statement)
    return ()


def migrate(connection: Connection) -> None:
    current, known = _current_revision(connection), revisions()
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise ConfigError(say("storage.too_new", revision=current))

    from alembic import command  # slow to import, and needed only after an upgrade
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(HERE).replace("%", "%%"))
    on_sqlite = connection.dialect.name == "sqlite"
    if on_sqlite:
        # Altering a table rebuilds it, and dropping the old one would cascade into its children.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
    try:
        begin_writing(connection)
        command.upgrade(config, "head")
        connection.commit()
    finally:
        connection.rollback()
        if on_sqlite:
            connection.exec_driver_sql("PRAGMA foreign_keys = ON")


def _current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
