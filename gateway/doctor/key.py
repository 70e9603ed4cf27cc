"""The check of the installation's key, and of what is stored over the file."""

import stat

from config.findings import Finding
from config.installation_key import VARIABLE
from config.phrases import say
from gateway.doctor.examination import Examination
from gateway.overrides.current import Current
from storage.transactions import Reader


async def key_and_overrides(examination: Examination) -> list[Finding]:
    app = await examination.app()
    set_aside = [
        Finding("configuration", "warning", say("overrides.set_aside", key=key, why=why))
        for key, why in app.current.stored.set_aside.items()
    ]
    return [await app.database.read(_key, app.current), *set_aside]


def _key(reader: Reader, current: Current) -> Finding:
    safe, key = current.safe, current.safe.key
    if wrong_key := safe.trouble(reader):
        return Finding("key", "failed", wrong_key.phrase)
    if locked := safe.locked(reader):
        return Finding("key", "failed", say("secrets.some_locked", names=", ".join(locked)))
    if safe.is_shared and key.source != VARIABLE:
        return Finding("key", "warning", say("secrets.set_on_every_machine", file=str(key.file)))
    if not key.exists:
        return Finding("key", "ok", say("secrets.no_key_yet", file=str(key.file)))
    if key.source == str(key.file) and key.file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return Finding("key", "warning", say("secrets.key_readable", file=str(key.file)))
    return Finding("key", "ok", say("secrets.key_ok", fingerprint=key.fingerprint, source=key.source))
