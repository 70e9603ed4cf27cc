"""Brings the vault up to date with the ledger, and tells the admins while it cannot."""

import asyncio
from contextlib import suppress
from pathlib import Path

from config.ids import RunId
from config.loading import Configuration
from config.phrases import Phrase, say
from config.settings import Settings
from gateway.app import App
from gateway.inquiry.presenter import report_of
from gateway.vault import folder, ledger
from gateway.vault.removing import remove_orphans
from notifications.alerts import Notice
from notifications.alerts.ledger import open_episodes
from research.exports.markdown import marked_up, to_markdown
from research.exports.note import to_note
from storage.database import StorageFailed
from storage.runs import queries
from storage.transactions import Reader

RETRY_SECONDS = 5
_EPISODE = "vault:folder"


def vault_of(configuration: Configuration) -> Path | None:
    named = configuration.settings.storage.vault
    return (configuration.home / named).absolute() if named else None


def cannot_write(vault: Path, error: OSError) -> Phrase:
    return say("vault.cannot_write", folder=str(vault), why=error.strerror or "")


async def keep_up(app: App) -> None:
    with app.database.wakeups.listen(ledger.VAULT_CHANGED) as changes:
        while True:
            with suppress(StorageFailed):  # the monitor reports that
                await catch_up(app)
            await changes.wait(RETRY_SECONDS)


async def catch_up(app: App) -> Phrase | None:
    """Returns what is wrong with the vault, if anything is. Any process may call it at any time."""
    unwritten, remaining = await _write_owed(app), await remove_orphans(app.database)
    trouble = unwritten or next(iter(remaining.values()), None)
    is_told = bool(await app.database.read(open_episodes, "vault"))
    if trouble and not is_told:
        notice = Notice("vault.failed", say("vault.failed"), (trouble,))
        await app.database.write(app.alerts.raise_event, notice, episode=_EPISODE)
    elif is_told and not trouble:
        await app.database.write(app.alerts.end_episodes, [_EPISODE])
    return trouble


async def _write_owed(app: App) -> Phrase | None:
    database = app.database
    if not (vault := vault_of(app.configuration)):
        return None
    for run_id in await database.read(ledger.owed):
        try:
            await asyncio.to_thread(folder.try_writing, vault)  # or each retry would be a write of ours too
            await database.write(ledger.begin, run_id, vault)
            if text := await database.read(_note, run_id, app.configuration.settings):
                await asyncio.to_thread(folder.write_note, vault, run_id, text)
        except OSError as error:
            return cannot_write(vault, error)
        await database.write(ledger.finish, run_id, vault)
    return None


def _note(reader: Reader, run_id: RunId, settings: Settings) -> str | None:
    """None when the run has just been deleted."""
    if not ((run := queries.find(reader, run_id)) and (report := report_of(reader, run))):
        return None
    assert run.finished_at
    facts = {
        folder.RUN_PROPERTY: run.id,
        "status": run.status.value,
        "finished": run.finished_at.isoformat(timespec="seconds"),
    }
    if run.private and not settings.storage.vault_include_private:
        bare = say("chat.private_run", run=run.id, status=say(f"status.{run.status}"))
        return to_note({**facts, "private": True}, marked_up(bare, settings.chat.language))
    about = {"title": report.title, "question": run.question, "project": run.project}
    return to_note({**facts, **about, "sources": len(report.sources)}, to_markdown(report))
