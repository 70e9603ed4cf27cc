"""Checks of the installation itself: its settings, its disk, its database and its port."""

import asyncio
import shutil
from pathlib import Path

from sqlalchemy import text

from config.findings import Finding
from config.phrases import say
from config.sizes import MEGABYTE
from gateway.doctor.examination import Examination
from gateway.home import prepare_home, running_gateway
from gateway.http.server import CannotListen
from gateway.vault.folder import try_writing
from gateway.vault.keeping import cannot_write, vault_of
from storage.transactions import Reader

LITTLE_SPACE_MB, NO_SPACE_MB = 1000, 100
SHORTEST_ADMIN_TOKEN = 16


async def configuration(examination: Examination) -> list[Finding]:
    """A wrong configuration never gets here: loading it has refused it."""
    file, warnings = examination.configuration.file, examination.configuration.warnings
    valid = say("cli.config_valid", file=str(file)) if file else say("cli.config_defaults")
    return [
        Finding("configuration", "ok", valid),
        *(Finding("configuration", "warning", warning) for warning in warnings),
    ]


async def disk(examination: Examination) -> list[Finding]:
    home = examination.configuration.home
    prepare_home(home)
    free = shutil.disk_usage(home).free // MEGABYTE
    if free >= LITTLE_SPACE_MB:
        return [Finding("disk", "ok", say("doctor.disk_ok", home=str(home), gigabytes=free / 1000))]
    low = say("doctor.disk_low", home=str(home), megabytes=free)
    return [Finding("disk", "failed" if free < NO_SPACE_MB else "warning", low)]


async def vault(examination: Examination) -> list[Finding]:
    if not (folder := vault_of(examination.configuration)):
        return []
    try:
        await asyncio.to_thread(try_writing, folder)
    except OSError as error:
        return [Finding("vault", "failed", cannot_write(folder, error))]
    return [Finding("vault", "ok", say("vault.works", folder=str(folder)))]


async def database(examination: Examination) -> list[Finding]:
    opened, location = (await examination.app()).database, examination.configuration.database_location
    await opened.write(lambda tx: None)  # takes the writer's lock, which a read-only database refuses
    if not isinstance(location, Path):
        return [Finding("database", "ok", say("doctor.postgres_ok"))]
    # This reads the whole file, which a quick look should not.
    if examination.live and (report := await opened.read(_integrity)) != "ok":
        return [Finding("database", "failed", say("doctor.sqlite_damaged", file=str(location), why=report))]
    return [Finding("database", "ok", say("doctor.sqlite_ok", file=str(location)))]


def _integrity(reader: Reader) -> str:
    return str(reader.value(text("PRAGMA quick_check(1)"))).splitlines()[-1]


async def gateway(examination: Examination) -> list[Finding]:
    server = examination.configuration.settings.server
    if holder := running_gateway(examination.configuration.home):
        return [Finding("gateway", "ok", say("doctor.gateway_runs", holder=holder))]
    try:
        trial = await asyncio.get_running_loop().create_server(asyncio.Protocol, *server.host_and_port)
    except OSError as error:
        return [Finding("gateway", "failed", CannotListen(server.listen, error).phrase)]
    trial.close()
    return [Finding("gateway", "ok", say("doctor.address_free", listen=server.listen))]


async def admin_token(examination: Examination) -> list[Finding]:
    token = examination.configuration.secrets.footnotes_admin_token
    if token and len(token) < SHORTEST_ADMIN_TOKEN:
        return [Finding("api", "warning", say("doctor.admin_token_short", least=SHORTEST_ADMIN_TOKEN))]
    return [Finding("api", "ok", say("doctor.admin_token_set" if token else "doctor.admin_token_unset"))]
