"""A whole gateway for a test: in this process, or as a process of its own that can be killed."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from adapters.terminal import TerminalAdapter
from config.loading import load
from gateway.serving import serving
from tests.support.database import migrated
from tests.support.forking import forked

FOOTNOTES = Path(sys.executable).with_name("footnotes")
ADMIN_TOKEN = "an-admin-token-for-tests"


def environment(folder, *fakes, searxng=None, **variables):
    """Unless it is given a SearXNG, such a gateway has no way to search, and so contacts nobody."""
    values = {
        "FOOTNOTES_HOME": str(folder / "data"),
        "FOOTNOTES_ADMIN_TOKEN": ADMIN_TOKEN,
        "FOOTNOTES_SERVER__LISTEN": "127.0.0.1:0",
        "FOOTNOTES_SEARCH__PROVIDERS": "searxng",
        "FOOTNOTES_ACQUISITION__PRIVATE_HOSTS": "127.0.0.1",
    }
    if searxng:
        values["FOOTNOTES_SEARCH__SEARXNG_URL"] = searxng.url()
    if fakes:
        values["FOOTNOTES_ACCESS__ADMINS"] = ",".join(str(fake.admin) for fake in fakes)
        allowed = (account for fake in fakes for account in (fake.member, fake.person(1)))
        values["FOOTNOTES_ACCESS__ALLOW"] = ",".join(map(str, allowed))
    for fake in fakes:
        values |= fake.environment()
    return values | variables


@asynccontextmanager
async def in_process(folder, clock, *fakes, file=None, connect=True, **options):
    if file is not None:
        (folder / "footnotes.toml").write_text(file)
    configuration = load(environment(folder, *fakes, **options), folder)
    if isinstance(configuration.database_location, Path):
        migrated(configuration.database_location)
    async with serving(configuration, clock, TerminalAdapter(reads_input=False)) as gateway:
        for fake in fakes if connect else ():
            fake.gateway_url = gateway.url
            await fake.until_connected()
        yield gateway


@dataclass
class Ran:
    status: int
    out: str
    err: str


async def spawn(folder, variables, *arguments, output=asyncio.subprocess.PIPE):
    return await asyncio.create_subprocess_exec(
        FOOTNOTES,
        *map(str, arguments),
        cwd=folder,
        env=os.environ | variables,
        stdin=asyncio.subprocess.PIPE,
        stdout=output,
        stderr=output,
    )


async def footnotes(folder, variables, *arguments, typed="", installed=False):
    """With `installed`, the real command starts from nothing, and has its worker processes."""
    if installed:
        process = await spawn(folder, variables, *arguments)
        out, err = await process.communicate(typed.encode())
        status = process.returncode
    else:
        status, out, err = await forked(
            folder, os.environ | variables, [*map(str, arguments)], typed.encode()
        )
    assert b"Traceback" not in err, err.decode()
    return Ran(status, out.decode(), err.decode())


@asynccontextmanager
async def as_a_process(folder, variables, command="serve"):
    """`footnotes serve`, whose output is added to `serve.log`. It is killed at the end if it still lives."""
    with (folder / f"{command}.log").open("ab") as log:
        process = await spawn(folder, variables, command, output=log)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
