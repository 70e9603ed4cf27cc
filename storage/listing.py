"""A list a page at a time, newest first. A page's cursor is the serial number of its last row."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, Row, Select

from storage.transactions import Reader


def newest_first(
    reader: Reader, query: Select[Any], serial: Column[int], before: int | None, limit: int
) -> tuple[Sequence[Row[Any]], str | None]:
    """The rows, which must hold `serial`, and what to pass as `before` for the next page, if there is one."""
    if before is not None:
        query = query.where(serial < before)
    rows = reader.all(query.order_by(serial.desc()).limit(limit + 1))
    return rows[:limit], str(rows[limit - 1].serial) if len(rows) > limit else None
