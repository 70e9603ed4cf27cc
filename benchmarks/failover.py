"""Strikes at two gateways, three workers and their PostgreSQL while they work. See docs/reliability.md.

    python -m benchmarks.failover [--rounds N] [--lease SECONDS] [--seed N] [--keep FOLDER]

A round deals each kind of blow once. The world around them and the judge are those of `benchmarks.crashes`.
"""

import argparse
import asyncio
import logging
import signal
import sys
import tempfile
import time
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

import aiohttp

from benchmarks.crash_verdict import Verdict, judge
from benchmarks.crashes import LOOK_UP_SECONDS, Trial, report
from config.settings.gateway import ServerSettings
from tests.support.cluster import cluster_in
from tests.support.gateway import environment
from tests.support.waiting import eventually

TAKEOVER_SECONDS = 30
AT_ONCE_AT_A_SITE = 2
PAGE_SECONDS = 0.25  # long enough for the requests of several processes to meet


class Failover(Trial):
    def __init__(self, folder: Path, seed: int, lease: float) -> None:
        super().__init__(folder, seed)
        self.lease = lease
        self.site.delay = PAGE_SECONDS
        self.takeovers = []
        self._struck = set()
        self._may_answer = asyncio.Event()
        self._may_answer.set()

    @asynccontextmanager
    async def running(self):
        async with super().running():
            variables = environment(self.folder, *self.fakes, searxng=self.searxng) | {
                "FOOTNOTES_ACCESS__ALLOW": ",".join(f"{fake.platform}:*" for fake in self.fakes),
                "FOOTNOTES_SERVER__LEASE_SECONDS": str(self.lease),
                "FOOTNOTES_RUNS__AT_ONCE": "2",
            }
            async with cluster_in(self.folder, variables) as self.cluster:
                await self.replace_the_dead()
                yield self

    async def replace_the_dead(self) -> None:
        wanted = {"serve": 2, "worker": 3}
        missing = [kind for kind, n in wanted.items() for _ in range(n - len(self.cluster.living(kind)))]
        await self.cluster.start(*missing)

    async def kill_a_worker(self) -> None:
        await self._kill(await self._a_busy_worker())
        self.tally["workers killed"] += 1

    async def freeze_a_worker(self) -> None:
        worker = await self._a_busy_worker()
        async with self._frozen(worker):
            await asyncio.sleep(self.lease)
            await eventually(partial(self._has_no_runs, worker), within=300)
        self.tally["workers frozen past their lease"] += 1

    async def kill_the_leader(self) -> None:
        leader = await self._a_busy_leader()
        await self._kill(leader)
        await self._time_takeover(leader)
        self.tally["leading gateways killed"] += 1

    async def freeze_the_leader(self) -> None:
        leader = await self._a_busy_leader()
        async with self._frozen(leader):
            await self._time_takeover(leader)
            await self._command()
        await self.cluster.until_joined(leader)
        self.tally["leading gateways frozen past their lease"] += 1

    async def kill_the_standby(self) -> None:
        leader = await self._a_busy_leader()
        await self._kill(next(each for each in self.cluster.living("serve") if each is not leader))
        self.tally["standby gateways killed"] += 1

    async def restart_postgres(self) -> None:
        """Paid answers arrive while it is down, which at times lasts longer than every process's lease."""
        self._may_answer.clear()
        while not self.model.active:
            await self._ask_for_more()
            await asyncio.sleep(1)
        await self.cluster.postgres.stop(self.chance.choice(["immediate", "fast"]))
        self.tally["paid answers while PostgreSQL was down"] += self.model.active
        self._may_answer.set()
        await asyncio.sleep(self.chance.uniform(0.1, 1.5) * self.lease)
        await self.cluster.postgres.start()
        await self.cluster.until_joined(*self.cluster.living("serve"), *self.cluster.living("worker"))
        self.tally["restarts of PostgreSQL"] += 1

    async def verdict(self, look_up_seconds: float) -> Verdict:
        self.listen = (await self._leader()).url.removeprefix("http://")
        runs, receipts = await self.finish(look_up_seconds)
        verdict = judge(self, runs, receipts)
        verdict.counts["most requests at once at the site"] = self.site.most_active
        verdict.faults.update(self.faults_of_the_cluster(runs))
        return verdict

    def faults_of_the_cluster(self, runs: list[dict]) -> dict[str, list[str]]:
        """The crash test forgives a crash loop, which these few blows cannot excuse."""
        most = self.site.most_active
        died = [each for each in self.cluster.nodes if each.process.returncode is not None]
        return {
            "runs given up as a crash loop": [run["id"] for run in runs if run["reason"] == "crash_loop"],
            "processes that died by themselves": [e.command for e in died if e not in self._struck],
            "too many requests at once at the site": [str(most)] * (most > AT_ONCE_AT_A_SITE),
            "late takeovers": [f"{each:.1f} s" for each in self.takeovers if each > TAKEOVER_SECONDS],
        }

    def _gateway(self):
        return nullcontext()

    async def _answer(self, asked):
        answer = await super()._answer(asked)
        await self._may_answer.wait()
        return answer

    async def _ask_for_more(self) -> None:
        await self._leader()
        await self._busy_spell(self.chance.uniform(0, 1))

    async def _a_busy_worker(self):
        while True:
            await self._ask_for_more()
            owners = await self._owners()
            if busy := [each for each in self.cluster.living("worker") if each.process.pid in owners]:
                return self.chance.choice(busy)

    async def _a_busy_leader(self):
        await self._ask_for_more()
        await asyncio.sleep(self.chance.uniform(0, 1))
        return await self._leader()

    async def _owners(self) -> set[int]:
        return {
            pid for (pid,) in await self.cluster.ask("SELECT pid FROM processes JOIN runs ON owner = name")
        }

    async def _has_no_runs(self, node) -> bool:
        await asyncio.sleep(0.2)
        return node.process.pid not in await self._owners()

    async def _leader(self, but=None):
        """The gateway that is ready and hears every platform."""

        async def find():
            await asyncio.sleep(0.1)
            for node in self.cluster.living("serve"):
                if node is not but and await self._leads(node):
                    return node
            return None

        return await eventually(find, within=300)

    async def _leads(self, node) -> bool:
        with suppress(aiohttp.ClientError):
            async with self.api.get(f"{node.url}/readyz") as response:
                state = await response.json()
            return all(state["platforms"][fake.platform]["inbound"] == "up" for fake in self.fakes)
        return False

    async def _time_takeover(self, former) -> None:
        began = time.monotonic()
        await self._leader(but=former)
        self.takeovers.append(time.monotonic() - began)

    async def _kill(self, node) -> None:
        self._struck.add(node)
        node.process.kill()
        await node.process.wait()

    @asynccontextmanager
    async def _frozen(self, node):
        node.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            node.process.send_signal(signal.SIGCONT)


async def strike(folder: Path, rounds: int, lease: float, seed: int) -> bool:
    async with Failover(folder, seed, lease).running() as trial:
        blows = [
            *(trial.kill_a_worker, trial.freeze_a_worker, trial.restart_postgres),
            *(trial.kill_the_leader, trial.freeze_the_leader, trial.kill_the_standby),
        ]
        for number in range(1, rounds + 1):
            for blow in trial.chance.sample(blows, len(blows)):
                print(f"round {number} of {rounds}: {blow.__name__}", file=sys.stderr)
                await blow()
                await trial.replace_the_dead()
        has_faults = report([await trial.verdict(LOOK_UP_SECONDS)])
    print(f"Takeovers took {min(trial.takeovers):.1f} to {max(trial.takeovers):.1f} s.")
    return has_faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--lease", type=float, default=ServerSettings().lease_seconds, help="server.lease_seconds"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the logs")
    options = parser.parse_args()
    logging.getLogger("aiohttp.server").disabled = True  # the fakes would log each request that is cut off
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as scratch:
        sys.exit(asyncio.run(strike(Path(scratch).resolve(), options.rounds, options.lease, options.seed)))
