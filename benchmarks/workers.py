"""What one worker and four get done, how soon a run starts, and what a run costs. See docs/workers.md.

    python -m benchmarks.workers [--model-seconds S] [--waves N]

One gateway that works no runs, the workers, PostgreSQL and the fakes all share this machine.
"""

import argparse
import asyncio
import logging
import math
import os
import random
import statistics
import tempfile
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

import aiohttp
import psutil
import psycopg

from benchmarks.crash_verdict import NAME
from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import sensible
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import SENTENCE, Site, article
from tests.support.cluster import cluster_in
from tests.support.gateway import ADMIN_TOKEN, environment
from tests.support.waiting import eventually

SLOTS, SITES, PAGES, PAGE_SECONDS, STARTS = 4, 64, 3, 0.5, 20
SPARE = 2  # runs that wait, so that no slot is ever idle
RAMP = 4  # answers of the model, over which the first runs are spread: nearly a run's length
SETTINGS = """
endpoints.fake = {{ kind = "openai", base_url = "{model}", context_window = 32000, concurrency = 64 }}
models.default = "fake/model"
prices."fake/model" = {{ input = 0.1, output = 0.2 }}
runs = {{ at_once = {slots}, waiting = 1000, in_gateway = false }}
acquisition.browser = false
"""
STANDING = """
SELECT (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND granted),
       count(*) - count(finished_at), count(finished_at) FROM runs
"""


@dataclass(frozen=True)
class Batch:
    runs: int
    seconds: float
    spent: dict[str, float]
    lock_share: float
    worker_mib: float

    @property
    def per_minute(self) -> float:
        return self.runs / self.seconds * 60


class Bench:
    def __init__(self, cluster, api, sites) -> None:
        self.cluster, self._api, self._sites = cluster, api, sites
        self._numbers = count(1)

    async def ask(self) -> str:
        """About a lighthouse with a site of its own, so that no site's limit holds up a run."""
        name = f"Tarn{next(self._numbers):04}"
        for page in range(PAGES):
            fact = f"The {name} lighthouse is 41 metres tall, and had {page + 2} keepers."
            filling = [f"{SENTENCE} That was noted on day {day} of year {page}." for day in range(100)]
            site_of(self._sites, name).serve(
                f"/{name}/{page}", article(f"The {name} lighthouse", fact, *filling)
            )
        request = {"question": f"How tall is the {name} lighthouse?", "depth": "brief"}
        async with self._api.post("runs", json=request) as response:
            return (await response.json())["id"]

    async def batch(self, slots: int, waves: int, ramp_seconds: float) -> Batch:
        """The steady state: every slot is busy and out of step, from one run's end to a later one's."""
        asked = []
        for _ in range(slots):
            asked.append(await self.ask())
            await asyncio.sleep(ramp_seconds / slots)
        runs, ended = slots * waves, len(await self._ends(asked))
        await self._keep_busy(asked, slots, until_ended=1)
        before = await self._spent()
        held = await self._keep_busy(asked, slots, until_ended=runs)
        spent = {what: amount - before[what] for what, amount in (await self._spent()).items()}
        ends = await self._ends(asked)
        workers = [psutil.Process(node.process.pid) for node in self.cluster.living("worker")]
        seconds = (ends[ended + runs] - ends[ended]).total_seconds()
        return Batch(runs, seconds, spent, statistics.mean(held), max(map(_resident_mib, workers)))

    async def cancel_the_rest(self) -> None:
        while unfinished := await self.cluster.ask("SELECT id FROM runs WHERE finished_at IS NULL"):
            for (run,) in unfinished:  # one may have ended meanwhile
                (await self._api.post(f"runs/{run}/cancel", raise_for_status=False)).release()
            await asyncio.sleep(0.1)

    async def waits_for_a_start(self) -> list[float]:
        """One run at a time, from the transaction that queues it to the one that claims it."""
        waits = []
        for _ in range(STARTS):
            run = await self.ask()
            await asyncio.sleep(random.uniform(0.2, 0.3))
            query = "SELECT started_at - created_at FROM runs WHERE id = %s AND started_at IS NOT NULL"
            [(waited,)] = await eventually(partial(self.cluster.ask, query, run))
            waits.append(waited.total_seconds() * 1000)
            await self.cancel_the_rest()
        return waits

    async def _keep_busy(self, asked: list[str], slots: int, *, until_ended: int) -> list[int]:
        """Until so many more have ended. Returns samples of whether the writers' lock was held."""
        samples, goal = [], math.inf
        async with await psycopg.AsyncConnection.connect(
            self.cluster.postgres.url, autocommit=True
        ) as server:
            while True:
                held, active, ended = await (await server.execute(STANDING)).fetchone()
                samples.append(held)
                goal = min(goal, ended + until_ended)
                if ended >= goal:
                    return samples
                asked += [await self.ask() for _ in range(slots + SPARE - active)]
                await asyncio.sleep(random.uniform(0, 0.06))

    async def _ends(self, asked: list[str]) -> list[datetime]:
        query = "SELECT finished_at, status, reason FROM runs WHERE id = ANY(%s) AND finished_at IS NOT NULL"
        ended = sorted(await self.cluster.ask(query, asked))
        assert all(status == "completed" for _, status, _ in ended), ended
        return [moment for moment, *_ in ended]

    async def _spent(self) -> dict[str, float]:
        def of(command: str) -> float:
            return sum(
                _cpu_seconds(psutil.Process(node.process.pid)) for node in self.cluster.living(command)
            )

        [(writes, size)] = await self.cluster.ask(
            "SELECT sum(number), pg_database_size(current_database()) FROM last_commits"
        )
        return {
            "CPU seconds of the workers": of("worker"),
            "CPU seconds of the gateway": of("serve"),
            "CPU seconds of PostgreSQL": _cpu_seconds(self.cluster.postgres.process),
            "transactions under the writers' lock": float(writes or 0),
            "KiB stored": size / 1024,
        }


def site_of(sites: list[Site], name: str) -> Site:
    return sites[int(name[4:]) % len(sites)]


def _cpu_seconds(process: psutil.Process) -> float:
    seconds = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(each.cpu_times()[:4])  # with that of its children which have ended
    return seconds


def _resident_mib(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 2**20


async def measure(folder: Path, model_seconds: float, waves: int) -> None:
    print(f"Load average before the start: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    async with AsyncExitStack() as stack:
        sites = [await stack.enter_async_context(Site(delay=PAGE_SECONDS)) for _ in range(SITES)]
        searxng = await stack.enter_async_context(Searxng(delay=PAGE_SECONDS))
        searxng.results = lambda query: [
            result(site_of(sites, name).url(f"/{name}/{page}"), f"The {name} lighthouse", "How tall it is")
            for name in NAME.findall(query.title())
            for page in range(PAGES)
        ]
        model = await stack.enter_async_context(FakeOpenAI(sensible))
        model.delay = model_seconds
        (folder / "footnotes.toml").write_text(SETTINGS.format(model=model.url, slots=SLOTS))
        cluster = await stack.enter_async_context(cluster_in(folder, environment(folder, searxng=searxng)))
        [gateway] = await cluster.start("serve")
        await _until_listening(gateway.url)
        api = aiohttp.ClientSession(
            f"{gateway.url}/api/v1/",
            headers={"Authorization": f"Bearer {ADMIN_TOKEN}"},
            raise_for_status=True,
        )
        bench, batches = Bench(cluster, await stack.enter_async_context(api), sites), {}
        for workers in (1, 4):
            await cluster.start(*["worker"] * (workers - len(cluster.living("worker"))))
            batches[workers] = batch = await bench.batch(workers * SLOTS, waves, RAMP * model_seconds)
            await bench.cancel_the_rest()
            print(f"{workers} × {SLOTS} slots: {batch.runs} runs, {batch.per_minute:.1f} a minute")
        waits = await bench.waits_for_a_start()
    _report(batches[1], batches[4], waits)


async def _until_listening(url: str) -> None:
    async with aiohttp.ClientSession() as session:
        while True:
            with suppress(aiohttp.ClientError):
                return (await session.get(f"{url}/healthz")).release()
            await asyncio.sleep(0.1)


def _report(one: Batch, four: Batch, waits: list[float]) -> None:
    print(f"Four workers finish {four.per_minute / one.per_minute:.2f} times as many as one (target: 3.5)")
    median = statistics.median(waits)
    print(f"From queued to started: median {median:.0f} ms, most {max(waits):.0f} ms (target: 100)")
    print("For each run, with four workers:")
    for what, amount in four.spent.items():
        print(f"{amount / four.runs:9.2f}  {what}")
    held = four.lock_share * four.seconds / four.runs
    print(f"{held:9.2f}  seconds of the writers' lock, which is full at {60 / held:.0f} runs a minute")
    print(f"The largest worker, with its parsing processes: {four.worker_mib:.0f} MiB resident")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model-seconds", type=float, default=4, help="for each answer of the model")
    parser.add_argument("--waves", type=int, default=2, help="timed runs for each slot")
    options = parser.parse_args()
    logging.getLogger("aiohttp.server").disabled = True  # the fakes would log each request that is cut off
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch), options.model_seconds, options.waves))
