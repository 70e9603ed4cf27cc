"""`python -m tests.releases.make` uses this release against the fakes, and keeps its data folder.

Run it once for each release, and never again for one that is out: its file is what users have.
"""

import asyncio
import json
import os
import re
import socket
import sqlite3
import sys
import zipfile
import zlib
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from adapters.message import File
from config.clock import SystemClock
from config.errors import Conflict
from config.logs import configure_logs
from config.secrets import Secrets
from gateway.cli.operator import operator
from gateway.overrides import changes
from gateway.presenters import presenter_of
from gateway.runs.reports import exported
from notifications import receipts
from storage.runs import queries
from tests.conftest import stay_on_loopback  # noqa: F401 - importing it keeps this process on loopback
from tests.fakes.models.sensible import job_of
from tests.fakes.platform import Fault
from tests.gateway.talking import QUESTION, next_result, results, told
from tests.gateway.watching import Bot
from tests.releases.stage import HOOK_PATH, STORED_KEY, api_of, staged
from tests.support.gateway import as_a_process, environment, footnotes, in_process
from tests.support.panel import link_for
from tests.support.ports import free_port
from tests.support.waiting import eventually

HERE = Path(__file__).parent
NOTES = File("notes.txt", "text/plain", b"The harbour at Tarn has twelve berths for fishing boats.\n")
_OF_THE_MACHINE = ("gateway.lock", "gateway.holder", "processes")


async def make():
    ports = {"site": free_port(), "model": free_port()}
    with TemporaryDirectory() as scratch:
        folder, clock = Path(scratch), SystemClock()
        async with staged(ports) as stage:
            write_files(folder / "data", stage)
            facts = {"ports": ports} | await use_the_command_line(folder, stage)
            async with in_process(folder, clock, *stage.chats, **stage.options) as gateway:
                await set_things_up(gateway, stage)
                facts |= await do_research(gateway, stage, facts["token"])
            await die_during_a_paid_call(folder, stage)
            async with in_process(folder, clock, *stage.chats, **stage.options) as gateway:
                [run] = await eventually(
                    lambda: gateway.app.database.read(queries.with_status, ["interrupted"])
                )
                facts["interrupted"] = run.id
                await Bot(gateway, clock).settled()
                await link_for(gateway)
                facts |= await gateway.app.database.read(what_is_stored)
        facts["made_at"] = clock.now().isoformat()
        require_nothing_of_this_machine(folder)
        return pack(folder / "data", facts)


def write_files(home, stage):
    (home / "playbooks" / "tides").mkdir(parents=True)
    playbook = "---\nname: tides\ndescription: For questions about the sea.\n---\nMind the tides.\n"
    (home / "playbooks" / "tides" / "SKILL.md").write_text(playbook)
    settings = stage.model.settings(price=(1, 2)) | {"research": {"allow_thin": True}}
    (home / "footnotes.toml").write_text(tomlkit.dumps(settings))


async def use_the_command_line(folder, stage):
    async def run(*arguments):
        ran = await footnotes(folder, environment(folder, **stage.options), *arguments, installed=True)
        assert ran.status == 0, ran.err
        return ran.out

    await run(
        "routes", "add", "hook", "--to", f"webhook:{stage.site.url(HOOK_PATH)}", "--events", "run.completed"
    )
    return {"token": re.search(r"fnt_\w+", await run("tokens", "issue", "reporter", "--admin"))[0]}


async def set_things_up(gateway, stage):
    slack, telegram, app = stage.slack, stage.telegram, gateway.app
    for words in (
        "set timezone Asia/Riyadh",
        "project depth:brief",
        f"access allow {slack.person(2)}",
        "route add failures",
        "silence 2h",
        "notify me failures",
    ):
        await told(slack, f"/footnotes {words}", user=slack.admin)
    code = re.search(r"\w{4}-\w{4}-\w{4}", (await told(slack, "/footnotes link")).text)[0]
    await told(telegram, f"/footnotes link {code}", user=telegram.stranger, chat=telegram.stranger.direct)
    await told(slack, "/footnotes link", user=slack.person(1))
    await told(slack, f"/research {QUESTION}", user=slack.stranger)
    await app.database.write(changes.set_settings, app.current, {"budgets.run_usd": 3}, operator())
    await app.database.write(changes.set_secret, app.current, "BRAVE_API_KEY", STORED_KEY, operator())


async def do_research(gateway, stage, token):
    slack, telegram, site = stage.slack, stage.telegram, stage.site
    bot = Bot(gateway, None)

    async def do(chat, command, **who):
        await told(chat, command, **who)
        await bot.settled()

    await slack.say("/footnotes library add harbour", chat=slack.private, files=[NOTES])
    await slack.message_with("holds one file")
    await do(slack, f"/crawl {site.url('/tarn')} into:tarn")
    await next_result(slack, slack.command(f"/research brief {QUESTION}"))
    await next_result(slack, slack.say("When was it first lit?", replying_to=results(slack)[0], mention=True))
    await do(telegram, "/research brief When did the lamp become electric? in:tarn model:none")
    await do(slack, "/swarm research How did the keepers of the Tarn lighthouse live? plan:off workers:2")
    await do(slack, f"/watch {site.url('/tarn')} every week")
    await do(slack, "/watch research brief When was the Tarn lighthouse first lit? every week model:none")
    telegram.fail("create", Fault.STORE_THEN_DROP, after=1)
    await do(telegram, "/research brief What did the lamp of the Tarn lighthouse burn? model:none")
    async with api_of(gateway, token) as api:
        asked = {"question": "Who brought the supplies to the Tarn lighthouse?", "model": "none"}
        assert (await api.post("runs", json=asked)).status == 202
        silence = {"duration": "1h", "events": ["run.stalled"]}
        assert (await api.post("silences", json=silence, headers={"Idempotency-Key": "once"})).status == 201
    await bot.settled()
    await do(slack, f"/crawl {site.url('/missing')}")
    await do(slack, "/research deep How tall is the tower of the lighthouse at Tarn, in metres?")
    await do(slack, "/research brief What is the height of the Tarn lighthouse? review:on plan:off")
    stage.searxng.fault = "error"
    await do(telegram, "/research brief Where is the nearest harbour? model:none", user=telegram.admin)
    stage.searxng.fault = None
    waiting = await bot.read(queries.with_status, ["waiting"])
    assert len(waiting) == 2, "one at each kind of gate"
    return {"gates": [run.id for run in waiting]}


async def die_during_a_paid_call(folder, stage):
    model, asked_before = stage.model, len(stage.model.requests)
    await eventually(lambda: not stage.slack.connected)
    model.hold(lambda asked: job_of(asked) == "draft")
    async with as_a_process(folder, environment(folder, *stage.chats, **stage.options)):
        await stage.slack.until_connected()
        await stage.slack.command(
            "/research brief How many metres tall is the lighthouse? plan:off", user=stage.slack.admin
        )
        await eventually(lambda: "draft" in map(job_of, model.requests[asked_before:]), within=100)
    model.release()
    await eventually(lambda: not stage.slack.connected)


def what_is_stored(reader):
    runs = {
        run.id: {"kind": run.kind, "status": run.status, "question": run.question, "answer": run.summary}
        | {"formats": list(formats_of(reader, run))}
        for run in queries.oldest(reader)
    }
    return {"runs": runs, "receipts": {each.id: each.state for each in receipts.page(reader, limit=200)[0]}}


def formats_of(reader, run):
    for form in presenter_of(run).formats:
        with suppress(Conflict):  # it has no report
            exported(reader, run.id, form)
            yield form


def require_nothing_of_this_machine(folder):
    words = (folder, HERE.parents[1], sys.prefix, socket.gethostname())
    telling = re.compile(rb"(?<!\w)(%s)(?!\w)" % b"|".join(re.escape(str(each).encode()) for each in words))
    with closing(sqlite3.connect(folder / "data" / "footnotes.db")) as database:
        database.execute("VACUUM")
        for [table] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for value in (value for row in database.execute(f"SELECT * FROM {table}") for value in row):
                content = value if isinstance(value, bytes) else str(value).encode()
                with suppress(zlib.error):
                    content = zlib.decompress(content)
                assert not (found := telling.search(content)), f"{table} holds {found[0]}"


def pack(home, facts):
    file = HERE / f"{version('footnotes')}.zip"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        archive.writestr("facts.json", json.dumps(facts, indent=1))
        for path in sorted(home.rglob("*")):
            if path.is_file() and path.relative_to(home).parts[0] not in _OF_THE_MACHINE:
                archive.write(path, path.relative_to(home.parent))
    return file


if __name__ == "__main__":
    os.environ["LOGNAME"] = "operator"  # the audit trail names whoever types a command
    configure_logs(Secrets(), level="error", as_json=False)
    sys.stdout.write(f"{asyncio.run(make())}\n")
