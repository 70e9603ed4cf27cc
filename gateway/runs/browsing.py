"""The runs that one person may see, at a door that is no chat: the API, the panel and MCP."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, false, select

from config.errors import NotFound
from config.phrases import say
from gateway.access.people import Person
from gateway.access.visibility import Readers
from storage.listing import newest_first
from storage.runs import queries, questions, tables
from storage.runs.model import SCHEDULED, Run, Status
from storage.runs.tables import runs
from storage.transactions import Reader

_COMMON = 300  # matches


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """What is left unset does not narrow the list."""

    statuses: tuple[Status, ...] = ()
    kind: str | None = None
    project: str | None = None
    archived: bool = False
    words: str = ""
    """Each must be in the question, in any case and with or without its accents."""


def visible_run(reader: Reader, person: Person, run_id: str) -> Run:
    """One that they may not see is answered like one that does not exist."""
    run = queries.find(reader, run_id)
    if run and (person.may_steer(run) or Readers.only(reader, person).can_see(reader, run.id)):
        return run
    raise NotFound(say("storage.no_such_run", run=run_id[:40]))


def page(
    reader: Reader, person: Person, wanted: Wanted, before: int | None = None, limit: int = 50
) -> tuple[list[Run], str | None]:
    # Only numbers are asked for first, which an index has without any row being read.
    query = select(runs.c.serial).where(Readers.only(reader, person).may_see, *_conditions(wanted))
    if words := questions.holding(wanted.words):
        query = _with_words(reader, query, words)
    rows, following = newest_first(reader, query, runs.c.serial, before, limit)
    return queries.matching(reader, runs.c.serial.in_([row.serial for row in rows])), following


def _with_words(reader: Reader, query: Select[Any], words: list[ColumnElement[bool]]) -> Select[Any]:
    """Rare words are found soonest among the questions, and common ones by going down the list."""
    serial = tables.questions.c.serial
    newest = reader.values(select(serial).where(*words).order_by(serial.desc()).limit(_COMMON))
    if len(newest) < _COMMON:
        return query.where(runs.c.serial.in_(newest))
    return query.join(tables.questions).where(runs.c.serial <= newest[0], *words)


def _conditions(wanted: Wanted) -> list[ColumnElement[bool]]:
    """Those that turn most runs away come first, since SQLite tries them in this order."""
    conditions: list[ColumnElement[bool]] = []
    for column, value in ((runs.c.project, wanted.project), (runs.c.kind, wanted.kind)):
        if value:
            conditions.append(column == value.lower() if value.isprintable() else false())
    if wanted.statuses:
        conditions.append(runs.c.status.in_(wanted.statuses))
    return [
        *conditions,
        runs.c.archived == wanted.archived,
        runs.c.parent_id.is_(None),
        runs.c.origin != SCHEDULED,
    ]
