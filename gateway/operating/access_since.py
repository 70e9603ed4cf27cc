"""A restore must not let back in whoever was shut out after the backup was made."""

import sqlite3
from contextlib import closing
from pathlib import Path

from gateway.access.tables import grants, linked_accounts, one_time_codes, tokens
from gateway.panel.tables import sessions
from storage.audit import audit

_ACCESS = (grants, linked_accounts, one_time_codes, tokens, sessions)
# Each grant and each token is audited, so a backup with an empty trail has none to bring back.
_GOES_ON_FROM_IT = f"""
    SELECT NOT EXISTS (
        SELECT * FROM (SELECT * FROM main.{audit.name} ORDER BY serial DESC LIMIT 1)
        EXCEPT SELECT * FROM present.{audit.name}
    ) AND EXISTS (SELECT * FROM main.{audit.name})
"""


def carry_over(present: Path, restored: Path) -> bool:
    """Give the restored database the access of the present one, if that is readable and went on from it."""
    if not present.exists():
        return False
    try:
        with closing(sqlite3.connect(restored)) as database, database:
            database.execute("ATTACH ? AS present", [str(present)])
            [goes_on] = database.execute(_GOES_ON_FROM_IT).fetchone()
            for table in _ACCESS if goes_on else ():
                columns = ", ".join(table.columns.keys())
                database.execute(f"DELETE FROM main.{table.name}")
                database.execute(
                    f"INSERT INTO main.{table.name} ({columns}) SELECT {columns} FROM present.{table.name}"
                )
    except sqlite3.DatabaseError:
        return False
    return bool(goes_on)
