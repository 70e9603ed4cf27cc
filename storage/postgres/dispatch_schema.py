"""Procrastinate's tables, and the trigger that adds a job whenever a run is queued.

A job only says that there is work, and the runs say which. So nothing in these tables needs keeping, and
they are upgraded by being made anew.
"""

import re
from importlib.metadata import version

from sqlalchemy import Connection

from storage.engines import begin_writing

SCHEMA = "footnotes_dispatch"
TASK = "take_a_run"
_OUR_EDITION = 1  # raise it when the trigger changes

_TRIGGER = f"""
CREATE FUNCTION {SCHEMA}.dispatch() RETURNS trigger LANGUAGE plpgsql SET search_path = {SCHEMA} AS $$
BEGIN
    PERFORM procrastinate_defer_jobs_v1(
        ARRAY[('default', '{TASK}', 0, NULL, NULL, '{{}}', NULL)::procrastinate_job_to_defer_v1]
    );
    RETURN NULL;
END $$;
CREATE TRIGGER dispatch AFTER INSERT OR UPDATE OF status ON runs
    FOR EACH ROW WHEN (NEW.status = 'queued') EXECUTE FUNCTION {SCHEMA}.dispatch()
"""


def install(connection: Connection) -> None:
    """Unless this edition is there, or a later one: an old process must not undo a rolling upgrade."""
    edition = f"{_OUR_EDITION}, Procrastinate {version('procrastinate')}"
    if _is_installed(connection, edition):
        return

    from procrastinate.schema import SchemaManager  # slow to import

    begin_writing(connection)
    if not _is_installed(connection, edition):
        for statements in (
            f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE; CREATE SCHEMA {SCHEMA}",
            f"COMMENT ON SCHEMA {SCHEMA} IS '{edition}'",
            f"SET LOCAL search_path = {SCHEMA}; {SchemaManager.get_schema()}; RESET search_path",
            _TRIGGER,
        ):
            connection.exec_driver_sql(statements, execution_options={"no_parameters": True})
    connection.commit()


def _is_installed(connection: Connection, edition: str) -> bool:
    comment = f"SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = '{SCHEMA}'"
    return _numbers_in(connection.exec_driver_sql(comment).scalar() or "") >= _numbers_in(edition)


def _numbers_in(edition: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", edition)]
