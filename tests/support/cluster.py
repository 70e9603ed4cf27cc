"""Gateways and workers as real processes, each with a data folder of its own, on one PostgreSQL."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import psycopg

from tests.support.gateway import as_a_process
from tests.support.ports import free_port
from tests.support.postgres import own_postgres
from tests.support.waiting import eventually

SECRET_KEY = "a-secret-key-that-every-process-of-the-test-has"


@dataclass(frozen=True)
class Node:
    command: str
    process: asyncio.subprocess.Process
    url: str


class Cluster:
    def __init__(self, folder, variables, postgres, stack):
        self.postgres = postgres
        self.nodes = []
        self._folder, self._variables, self._stack = folder, variables, stack

    def living(self, command):
        return [node for node in self.nodes if node.command == command and node.process.returncode is None]

    async def start(self, *commands):
        """All at once, each `serve` or `worker`. It returns when all have joined."""
        nodes = [await self._spawn(command) for command in commands]
        await self.until_joined(*nodes)
        return nodes

    async def until_joined(self, *nodes):
        async def have_joined():
            assert all(node.process.returncode is None for node in nodes), f"see the logs in {self._folder}"
            alive = await self.ask("SELECT pid FROM processes WHERE until > timezone('UTC', now())")
            await asyncio.sleep(0.2)
            return {node.process.pid for node in nodes} <= {pid for (pid,) in alive}

        await eventually(have_joined, within=300)

    async def ask(self, query, *parameters):
        async with await psycopg.AsyncConnection.connect(self.postgres.url, autocommit=True) as connection:
            try:
                return await (await connection.execute(query, parameters)).fetchall()
            except psycopg.errors.UndefinedTable:  # no process has made the schema yet
                return []

    async def _spawn(self, command):
        folder, listen = self._folder / f"{len(self.nodes) + 1}-{command}", f"127.0.0.1:{free_port()}"
        folder.mkdir()
        variables = self._variables | {
            "FOOTNOTES_HOME": str(folder / "data"),
            "FOOTNOTES_CONFIG": str(self._folder / "footnotes.toml"),
            "FOOTNOTES_DATABASE_URL": self.postgres.url,
            "FOOTNOTES_SECRET_KEY": SECRET_KEY,
            "FOOTNOTES_SERVER__LISTEN": listen,
        }
        process = await self._stack.enter_async_context(as_a_process(folder, variables, command))
        self.nodes.append(Node(command, process, f"http://{listen}"))
        return self.nodes[-1]


@asynccontextmanager
async def cluster_in(folder, variables):
    """The folder holds `footnotes.toml`, and gets each process's log."""
    async with own_postgres() as postgres, AsyncExitStack() as stack:
        yield Cluster(folder, variables, postgres, stack)
