"""The two tools, each as a process that is already running and is asked for one report after another."""

import asyncio
import json
import math
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psutil

from benchmarks.peer.stage import HOSTS, Stage
from benchmarks.peer.subjects import TOPICS
from research.brief import LIMITS
from research.stages.gathering import SHARE_OF_A_ROUND
from tests.support.gateway import ADMIN_TOKEN, as_a_process, environment
from tests.support.ports import free_port

ROOT = Path(__file__).parents[2]
_MOST_SOURCES = 200
_CONFIGURATION = """
[endpoints.fake]
base_url = "{url}"
context_window = 128000

[models]
default = "fake/model"
"""


@dataclass
class Peer:
    child: asyncio.subprocess.Process
    version: str = ""

    @property
    def process(self) -> psutil.Process:
        return psutil.Process(self.child.pid)

    @classmethod
    @asynccontextmanager
    async def running(cls, python: Path, folder: Path, stage: Stage) -> AsyncIterator["Peer"]:
        """With its default settings but for these. It inherits no variable, so no key and no proxy."""
        variables = {
            "RETRIEVER": "searx",
            "SEARX_URL": stage.searxng.url(),
            "OPENAI_BASE_URL": stage.model.url,
            "OPENAI_API_KEY": "none",
            "ALLOW_PRIVATE_URLS": "true",
            "DO_NOT_TRACK": "true",
            "PIP_NO_INDEX": "true",  # it runs pip when it misses a package
            "PYTHONPATH": str(ROOT),
            "HOME": str(folder),
            "PATH": os.defpath,
        }
        pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "limit": 2**24}
        with (folder / "peer.log").open("wb") as log:
            child = await asyncio.create_subprocess_exec(
                python, "-m", "benchmarks.peer.driver", cwd=folder, env=variables, stderr=log, **pipes
            )
        try:
            yield cls(child)
        finally:
            if child.returncode is None:
                child.kill()
            if await child.wait() > 0:
                print((folder / "peer.log").read_text()[-2000:])

    async def report(self, question: str) -> str:
        request = {"query": question, "report_type": "research_report" if question in TOPICS else "deep"}
        self.child.stdin.write(f"{json.dumps(request)}\n".encode())
        if not (line := await self.child.stdout.readline()):
            await self.child.wait()
            raise RuntimeError("the peer has ended, with the output above")
        reply = json.loads(line)
        if reply["refused"]:
            raise RuntimeError(f"the peer was kept from reaching {reply['refused']}")
        self.version = reply["version"]
        return reply["report"]


@dataclass
class Footnotes:
    process: psutil.Process
    api: aiohttp.ClientSession

    @classmethod
    @asynccontextmanager
    async def running(cls, folder: Path, stage: Stage) -> AsyncIterator["Footnotes"]:
        """`footnotes serve` on SQLite, with its default settings but for the fakes' addresses."""
        (folder / "footnotes.toml").write_text(_CONFIGURATION.format(url=stage.model.url))
        listen = f"127.0.0.1:{free_port()}"
        variables = environment(
            folder,
            searxng=stage.searxng,
            FOOTNOTES_SERVER__LISTEN=listen,
            FOOTNOTES_ACQUISITION__PRIVATE_HOSTS=",".join(HOSTS),
        )
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        async with (
            as_a_process(folder, variables) as child,
            aiohttp.ClientSession(f"http://{listen}", headers=headers, raise_for_status=True) as api,
        ):
            while not await _is_ready(api):
                if child.returncode is not None:
                    raise RuntimeError((folder / "serve.log").read_text()[-2000:])
                await asyncio.sleep(0.2)
            yield cls(psutil.Process(child.pid), api)

    async def report(self, question: str, pages: int) -> str:
        """The body of a report on so many pages: without the log, and the list of what was kept out."""
        run = await self.run(question=question, plan_gate=False, **_to_read(pages, question not in TOPICS))
        if run["status"] != "completed":
            raise RuntimeError(f"the run ended as {run['status']}: {run['detail']}")
        return run["report"].partition("## Flagged citations")[0].partition("## Run log")[0]

    async def run(self, **request: object) -> dict:
        async with self.api.post("/api/v1/runs", json=request) as response:
            path = response.headers["Location"]
        async with self.api.get(f"{path}/events") as response:
            await response.read()  # the stream closes when the run ends
        async with self.api.get(path) as response:
            return await response.json()


def _to_read(pages: int, is_deep: bool) -> dict[str, object]:
    """The fake critic is content after one round, so that round must have room and tasks for every page."""
    depth = "deep" if is_deep else "balanced"
    limits = LIMITS[depth]
    more_tasks = max(math.ceil(pages / limits.pages_per_task) - limits.tasks, 0)
    seeds = [parts[1] for parts in TOPICS.values()][:more_tasks]
    sources = min(math.floor(pages / SHARE_OF_A_ROUND), _MOST_SOURCES)
    return {"depth": depth, "max_sources": sources, "topic_seeds": seeds}


async def _is_ready(api: aiohttp.ClientSession) -> bool:
    try:
        async with api.get("/readyz"):
            return True
    except aiohttp.ClientError:
        return False
