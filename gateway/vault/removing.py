"""Takes the notes of deleted runs out of the vault, even out of one that the settings no longer name."""

import asyncio

from config.ids import RunId
from config.phrases import Phrase, say
from gateway.vault import folder, ledger
from storage.database import Database


async def remove_orphans(database: Database) -> dict[RunId, Phrase]:
    """Why each that remains could not be removed. The next call tries it again."""
    remaining = {}
    for run_id, vault in await database.read(ledger.orphaned):
        try:
            if vault:
                await asyncio.to_thread(folder.remove_note, vault, run_id)
        except OSError as error:
            why = error.strerror or ""
            remaining[run_id] = say("vault.cannot_remove", run=run_id, folder=str(vault), why=why)
        else:
            await database.write(ledger.forget, run_id)
    return remaining
