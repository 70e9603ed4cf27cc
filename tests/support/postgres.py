"""Databases on a PostgreSQL that is running, and a server of a test's own, which it may stop and start."""

import asyncio
import os
import secrets
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import psutil
import pytest

from config.clock import SystemClock
from storage.database import Database
from tests.support.ports import free_port


def programs():
    on_the_path = shutil.which("initdb")
    found = [*Path("/usr/lib/postgresql").glob("*/bin"), *([Path(on_the_path).parent] if on_the_path else [])]
    if not found:
        pytest.skip("needs PostgreSQL's server: Debian's package postgresql")
    return found[-1]


class Server:
    def __init__(self, folder):
        self._programs, self._folder, self._port = programs(), folder, free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.url = f"postgresql://footnotes@127.0.0.1:{self._port}/postgres"

    async def create(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        await self._run("initdb", "--auth=trust", "--username=footnotes", "--encoding=UTF8", "--no-sync")

    async def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        await self._run("pg_ctl", "start", "--log", self._folder / "data" / "server.log", "-o", options)

    async def stop(self, mode="immediate"):
        """`immediate` is a crash, and `fast` is what a service manager does."""
        if (self._folder / "data" / "postmaster.pid").exists():
            await self._run("pg_ctl", "stop", "--mode", mode)

    @property
    def process(self):
        return psutil.Process(int((self._folder / "data" / "postmaster.pid").read_text().split()[0]))

    async def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "--pgdata", self._folder / "data"]
        options = {"user": self._user, "cwd": self._folder, "stdout": subprocess.DEVNULL, "check": True}
        await asyncio.to_thread(subprocess.run, command, **options)


@asynccontextmanager
async def own_postgres():
    with tempfile.TemporaryDirectory(prefix="footnotes-postgres-") as folder:
        server = Server(Path(folder))
        await server.create()
        try:
            await server.start()
            yield server
        finally:
            await server.stop()


@contextmanager
def new_database(server_url, template="template1"):
    """On a server that is there already. Yields its URL."""
    import psycopg

    name = f"footnotes_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield f"{server_url.rpartition('/')[0]}/{name}"
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def migrated_template(server_url):
    """Migrating takes longer than most tests do, so they start from a copy. Yields its name."""

    async def migrate(url):
        async with Database.open(url, SystemClock()):
            pass

    with new_database(server_url) as url, ThreadPoolExecutor() as apart_from_any_loop:
        apart_from_any_loop.submit(asyncio.run, migrate(url)).result()
        yield url.rpartition("/")[2]
