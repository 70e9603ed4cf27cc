"""Which notes are owed, and which are to go. Both are decided in the transaction that changes the run."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Boolean, Column, ForeignKey, Table, Text, select

from config.ids import RunId
from config.settings.storage import StorageSettings
from storage.runs.model import SCHEDULED, Run, Status
from storage.runs.tables import runs
from storage.schema import metadata
from storage.transactions import Reader, Transaction

VAULT_CHANGED = "vault"

notes = Table(
    "vault_notes",
    metadata,
    Column("name", Text, primary_key=True),
    # Deleting the run empties this, and so leaves word that its note has to go.
    Column("run_id", Text, ForeignKey(runs.c.id, ondelete="SET NULL"), index=True),
    Column("folder", Text),
    Column("written", Boolean, nullable=False, index=True),
)


def owe_note(settings: StorageSettings, tx: Transaction, run: Run) -> None:
    """An announcer, once it is given the settings."""
    has_a_report = run.kind in ("research", "swarm") and run.status in (Status.COMPLETED, Status.PARTIAL)
    if settings.vault and has_a_report and run.parent_id is None and run.origin != SCHEDULED:
        tx.insert_if_new(notes, name=run.id, run_id=run.id, written=False)
        tx.announce(VAULT_CHANGED)


def owed(reader: Reader) -> Sequence[RunId]:
    return reader.values(
        select(notes.c.run_id).where(notes.c.written.is_(False), notes.c.run_id.is_not(None))
    )


def orphaned(reader: Reader) -> list[tuple[RunId, Path | None]]:
    """The deleted runs, each with the vault that may hold its note."""
    rows = reader.all(select(notes).where(notes.c.run_id.is_(None)))
    return [(row.name, row.folder and Path(row.folder)) for row in rows]


def begin(tx: Transaction, run_id: RunId, vault: Path) -> None:
    """Before the file is written, so that a note is found again however the process ends."""
    tx.execute(notes.update().where(notes.c.name == run_id).values(folder=str(vault)))


def finish(tx: Transaction, run_id: RunId, vault: Path) -> None:
    """If the run was deleted meanwhile, and its row with it, the note is an orphan again."""
    tx.insert_if_new(notes, name=run_id, run_id=None, folder=str(vault), written=True)
    tx.execute(notes.update().where(notes.c.name == run_id).values(written=True))


def forget(tx: Transaction, run_id: RunId) -> None:
    tx.execute(notes.delete().where(notes.c.name == run_id))
