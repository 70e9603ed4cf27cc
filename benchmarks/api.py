"""Every list page with 100,000 runs stored, and 500 event streams through a crash. See docs/api.md.

python -m benchmarks.api [--runs N] [--streams N] [--database URL]

The gateway is a process of its own. A URL must name an empty PostgreSQL database.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import psutil

from adapters.inbound import Sender
from benchmarks.history import MEMBER, RARE_WORD, multiply
from config.clock import SystemClock
from storage.database import Database
from storage.runs import events
from storage.runs.model import ENDED
from tests.fakes.site import Site, article
from tests.gateway.api.client import Client, frames
from tests.support.gateway import ADMIN_TOKEN, as_a_process, environment
from tests.support.panel import OPERATOR, visiting
from tests.support.ports import free_port
from tests.support.waiting import eventually

TRIES = 5
CRAWLS, PAGES = 25, 12
RUN_LISTS = (
    *("", "cursor=100", "archived=true", "status=interrupted", "status=completed&kind=crawl", "project=none"),
    *("q=the", f"q={RARE_WORD}", "q=nowhere", "q=the+how+nowhere&status=completed"),
)
FOR_MEMBERS = (
    *(f"/api/v1/runs?{each}" for each in RUN_LISTS),
    *(f"/api/v1/{each}" for each in ("libraries", "watches", "tokens")),
    *("/panel/", "/panel/runs", "/panel/runs?cursor=100", "/panel/runs?archived=yes"),
    *(f"/panel/runs?q={each}" for each in ("the", RARE_WORD, "nowhere")),
    *(f"/panel/runs?status={each}" for each in ("done", "stopped", "active")),
    *("/panel/libraries", "/panel/watches"),
)
FOR_ADMINS = (
    *(f"/api/v1/receipts?{each}" for each in ("", "state=delivered", "state=uncertain", "route=none")),
    *(f"/api/v1/{each}" for each in ("alerts", "alerts?active=true", "routes", "silences", "projects")),
    *(f"/panel/{each}" for each in ("alerts", "receipts", "receipts/all", "routes", "routes/silences")),
    *(f"/panel/{each}" for each in ("projects", "spend", "spend?days=90", "status")),
    *(f"/panel/{each}" for each in ("access", "access/audit", "tokens", "settings")),
)


class Bench:
    def __init__(self, stack, folder, database_url):
        self.stack, self.folder = stack, folder
        self.url = f"http://127.0.0.1:{free_port()}"
        self.location = database_url or folder / "data" / "footnotes.db"
        self.variables = environment(
            folder,
            FOOTNOTES_SERVER__LISTEN=self.url.removeprefix("http://"),
            FOOTNOTES_ACCESS__ALLOW=str(MEMBER),
            FOOTNOTES_ACQUISITION__BROWSER="false",
            FOOTNOTES_DATABASE_URL=database_url or "",
        )

    async def open(self):
        self.api = await self.client(ADMIN_TOKEN)
        await self.start()
        self.database = await self.stack.enter_async_context(Database.open(self.location, SystemClock()))

    async def client(self, secret):
        http = aiohttp.ClientSession(
            f"{self.url}/api/v1/",
            headers={"Authorization": f"Bearer {secret}"},
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None),
        )
        return Client(None, await self.stack.enter_async_context(http))

    async def start(self):
        self.process = await self.stack.enter_async_context(as_a_process(self.folder, self.variables))

        async def answers():
            with suppress(aiohttp.ClientError):
                return await self.api.get("me")

        await eventually(answers, within=120)

    async def kill(self):
        self.process.kill()
        await self.process.wait()

    def processor_seconds(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])


async def store_history(bench, count):
    await bench.api.post("routes", {"name": "all", "to": "terminal"})
    await bench.api.completed("runs", {"question": "What is a receipt?", "library": "manual"})
    await eventually(lambda: bench.api.listed("receipts", state="delivered"))
    await bench.kill()
    await bench.database.write(multiply, count)
    await bench.start()


async def time_lists(bench):
    gateway = SimpleNamespace(url=bench.url, app=SimpleNamespace(database=bench.database))
    member = await bench.client((await bench.api.post("tokens", {"holder": str(MEMBER)}))["secret"])
    print("median ms  longest ms  processor ms  page")
    medians = {}
    for role, api, who, paths in (
        ("admin", bench.api, OPERATOR, FOR_MEMBERS + FOR_ADMINS),
        ("member", member, Sender(MEMBER, "member"), FOR_MEMBERS),
    ):
        async with visiting(gateway, who) as visitor:
            for path in paths:
                http = api.http if path.startswith("/api") else visitor.http
                await time_page(http, path)  # templates are compiled at the first visit
                before = bench.processor_seconds()
                times = [await time_page(http, path) for _ in range(TRIES)]
                spent = (bench.processor_seconds() - before) / TRIES * 1000
                medians[f"{path} ({role})"] = median = statistics.median(times)
                print(f"{median:9.0f}  {max(times):10.0f}  {spent:12.0f}  {path} ({role})", flush=True)
    slowest = max(medians, key=medians.get)
    print(f"{sum(each < 100 for each in medians.values())} of {len(medians)} pages take under 100 ms")
    print(f"the slowest is {slowest}, with {medians[slowest]:.0f} ms")


async def time_page(http, path):
    began = time.perf_counter()
    async with http.get(path, raise_for_status=True, allow_redirects=False) as response:
        await response.read()
        assert response.status == 200, path
    return (time.perf_counter() - began) * 1000


async def follow(api, run_id, seen, drops_after):
    """As a client should: whenever the connection is lost, it goes on after the last event that it has."""
    while not (seen and seen[-1][1] in ENDED):
        headers = {"Last-Event-ID": str(seen[-1][0])} if seen else {}
        with suppress(aiohttp.ClientError, ValueError):  # a frame may be cut in two
            async with api.http.get(
                f"runs/{run_id}/events", headers=headers, raise_for_status=True
            ) as response:
                async for frame in frames(response):
                    seen += [(int(frame["id"]), frame["event"])] if "id" in frame else []
                    if len(seen) == drops_after:
                        break
        await asyncio.sleep(0.2)


async def follow_crawls(bench, count):
    """A third of the readers drop their connection once, and the gateway is killed in the middle."""
    site = await bench.stack.enter_async_context(Site())
    for crawl in range(CRAWLS):
        links = " ".join(f'<a href="/{crawl}/{page}">Page {page}</a>' for page in range(PAGES))
        for page in range(PAGES):
            site.serve(
                f"/{crawl}/{page}", article(f"Page {crawl}/{page}", f"This is page {crawl}/{page}.", links)
            )
    site.hold()
    runs = [
        (await bench.api.post("runs", {"url": site.url(f"/{n}/0"), "delay_ms": 50}))["id"]
        for n in range(CRAWLS)
    ]
    streams = [(runs[n % CRAWLS], [], 3 if n % 3 == 0 else None) for n in range(count)]
    following = asyncio.gather(*(follow(bench.api, *each) for each in streams))
    await eventually(lambda: all(seen for _, seen, _ in streams), within=120)

    before = bench.processor_seconds()
    await asyncio.sleep(5)
    share = (bench.processor_seconds() - before) / 5
    print(f"with {count} quiet streams the gateway uses {share:.1%} of a core")
    site.release()
    await eventually(lambda: len(site.pages) > CRAWLS * PAGES // 4, within=120)
    await bench.kill()
    await bench.start()
    await following

    stored = {run: [(e.number, e.type) for e in await bench.database.read(events.after, run)] for run in runs}
    whole = sum(seen == stored[run] for run, seen, _ in streams)
    got, due = sum(len(seen) for _, seen, _ in streams), sum(len(stored[run]) for run, _, _ in streams)
    print(f"{whole} of {count} streams had every event once and in order ({got} of {due} events)")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--streams", type=int, default=500)
    parser.add_argument("--database")
    arguments = parser.parse_args()
    async with AsyncExitStack() as stack:
        bench = Bench(stack, Path(stack.enter_context(tempfile.TemporaryDirectory())), arguments.database)
        await bench.open()
        if arguments.runs:
            await store_history(bench, arguments.runs)
            await time_lists(bench)
        if arguments.streams:
            await follow_crawls(bench, arguments.streams)


if __name__ == "__main__":
    asyncio.run(main())
