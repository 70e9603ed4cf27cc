import asyncio
from dataclasses import asdict
from pathlib import Path

from config.clock import SystemClock, zoned_time
from config.errors import Conflict, Invalid
from config.phrases import say, sentences
from gateway.cli.running import Exit, Shell, action
from gateway.home import running_gateway
from gateway.operating import backup
from gateway.operating import restore as restoring
from gateway.operating.backup import Manifest
from gateway.operating.restore import Doubts


@action()
async def back_up(shell: Shell, file: Path, *, replace: bool, as_json: bool) -> Exit:
    made = await asyncio.to_thread(
        backup.make, shell.configuration, file, SystemClock().now(), replace=replace
    )
    if as_json:
        shell.console.json({"file": str(file), "bytes": made.size, **made.manifest.model_dump(mode="json")})
    else:
        shell.console.say(
            say("operating.backed_up", file=str(file), size=made.size / 2**20, runs=made.manifest.runs)
        )
    _tell_what_is_left_out(shell, made.manifest)
    if fingerprint := made.manifest.key_fingerprint:
        source = shell.configuration.key.source
        shell.console.remark(say("secrets.backup_needs_key", fingerprint=fingerprint, source=source))
    return Exit.DONE


@action()
async def restore(shell: Shell, file: Path | None, *, replace: bool, in_place: bool, as_json: bool) -> Exit:
    if in_place == (file is not None):
        raise Invalid(say("operating.file_or_in_place"))
    if file is None:
        doubts = await restoring.restored_by_other_means(shell.configuration, SystemClock())
        shell.console.remark(say("operating.access_is_back"))
        return _tell_doubts(shell, doubts, await _about_the_key(shell), as_json=as_json)
    done = await restoring.restore(shell.configuration, SystemClock(), file, may_replace=replace)
    shell.console.remark(say("operating.restored", made_at=zoned_time(done.manifest.made_at)))
    shell.console.remark(say("operating.access_kept" if done.access_kept else "operating.access_is_back"))
    if done.set_aside:
        shell.console.remark(say("operating.set_aside", folder=str(done.set_aside)))
    _tell_what_is_left_out(shell, done.manifest)
    facts = done.manifest.model_dump(mode="json") | {
        "set_aside": done.set_aside and str(done.set_aside),
        "access_kept": done.access_kept,
    }
    return _tell_doubts(shell, done.doubts, facts | await _about_the_key(shell), as_json=as_json)


@action()
async def compact(shell: Shell) -> Exit:
    file = backup.sqlite_file(shell.configuration)
    if holder := running_gateway(shell.configuration.home):
        raise Conflict(say("operating.gateway_runs", holder=holder))
    async with shell.app() as app:
        if not await app.database.scrub(at_any_size=True):
            raise Conflict(say("operating.not_compacted"))
    shell.console.say(say("operating.compacted", size=file.stat().st_size / 2**20))
    return Exit.DONE


async def _about_the_key(shell: Shell) -> dict[str, object]:
    async with shell.app() as app:
        wrong_key = await app.database.read(app.current.safe.trouble)
    if wrong_key:
        shell.console.remark(sentences(wrong_key.phrase, say("secrets.restored_without_key")))
    return {"key_missing": bool(wrong_key)}


def _tell_what_is_left_out(shell: Shell, manifest: Manifest) -> None:
    shell.console.remark(say("operating.no_secrets"))
    if manifest.routes_left_out:
        shell.console.remark(say("operating.routes_left_out", names=", ".join(manifest.routes_left_out)))


def _tell_doubts(shell: Shell, doubts: Doubts, facts: dict[str, object], *, as_json: bool) -> Exit:
    if as_json:
        shell.console.json(facts | asdict(doubts))
    else:
        shell.console.say(
            say("operating.doubts", runs=doubts.interrupted_runs, deliveries=doubts.uncertain_deliveries)
        )
    return Exit.DONE
