"""Kills the gateway at random moments, and judges by what the fakes hold. See docs/reliability.md.

    python -m benchmarks.crashes [--kills N] [--trials N] [--seed N] [--keep FOLDER]

The seed fixes what is asked, which faults are injected and when each kill comes. It cannot fix how far
the gateway has got by then.
"""

import argparse
import asyncio
import logging
import math
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from pathlib import Path

import aiohttp

from benchmarks.crash_verdict import Verdict, calls_named, judge
from tests.fakes.discord import FakeDiscord
from tests.fakes.models import Error, FakeOpenAI
from tests.fakes.models.sensible import sensible
from tests.fakes.platform import Fault
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import Site, article
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.support.gateway import ADMIN_TOKEN, as_a_process, environment
from tests.support.ports import free_port
from tests.support.waiting import eventually

LONGEST_LIFE = 1.2  # times what its start took, so that a gateway gets as far on a slow machine
KILLED_WHILE_STARTING = 0.1
LOOK_UP_SECONDS = 60  # for so long the outbox asks a platform about an uncertain message
FAULTS = [
    fault
    for fault in Fault
    if fault.name.endswith(("DROP", "HANG", "ERROR", "HTML", "LATE", "SHORT_RATE_LIMIT"))
]
SETTINGS = """
endpoints.fake = {{ kind = "openai", base_url = "{model}", context_window = 32000 }}
models.default = "fake/model"
prices."fake/model" = {{ input = 0.1, output = 0.2 }}
runs.waiting = 1000
acquisition.browser = false
"""
ROUTE = """
[[routes]]
name = "for-{origin}"
to = "{to}"
events = ["run.*"]
origins = ["{origin}"]
include_private = true
"""


class Trial:
    """The world around the gateway. Each command is about a lighthouse whose name no other has."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.chance = random.Random(seed)
        self._models_chance = random.Random(seed)
        self.fakes = [FakeSlack(), FakeTelegram(), FakeDiscord()]
        self.site = Site(delay=0.05)
        self.searxng = Searxng(self.site)
        self.model = FakeOpenAI(self._answer)
        self.listen = f"127.0.0.1:{free_port()}"
        self.commands = {}
        self.paid_calls = []
        self.presses = {}
        self.told_by_api = Counter()
        self.tally = Counter()

    @asynccontextmanager
    async def running(self):
        async with AsyncExitStack() as stack:
            for server in (*self.fakes, self.site, self.searxng, self.model):
                await stack.enter_async_context(server)
            self.searxng.results = self._search
            # A platform's runs are alerted on the next platform.
            routes = (
                ROUTE.format(origin=asked_on.platform, to=told_on.person(0).direct)
                for asked_on, told_on in zip(self.fakes, [*self.fakes[1:], self.fakes[0]], strict=True)
            )
            (self.folder / "footnotes.toml").write_text(
                SETTINGS.format(model=self.model.url) + "".join(routes)
            )
            self.api = await stack.enter_async_context(
                aiohttp.ClientSession(
                    headers={"Authorization": f"Bearer {ADMIN_TOKEN}"},
                    raise_for_status=True,
                )
            )
            yield self

    async def live_and_die(self) -> None:
        async with self._gateway():
            if self.chance.random() < KILLED_WHILE_STARTING:
                await asyncio.sleep(self.chance.uniform(0, 2))
            else:
                began = time.monotonic()
                await self._until_connected()
                await self._busy_spell(self.chance.uniform(0, LONGEST_LIFE) * (time.monotonic() - began))
            self.tally["kills"] += 1
            self.tally["kills during a model's call"] += bool(self.model.active)
        self._end_hangs()
        slack, _, discord = self.fakes
        await eventually(lambda: not (slack.connected or discord.connected))

    async def finish(self, look_up_seconds: float) -> tuple[list[dict], list[dict]]:
        """A last gateway works off what is left. Returns its runs and its receipts."""
        async with self._gateway():
            await self._until_connected()
            await eventually(self._all_is_done, within=900)
            await asyncio.sleep(look_up_seconds)
            await eventually(self._all_is_done, within=900)
            return await self._listed("runs"), await self._listed("receipts")

    @asynccontextmanager
    async def _gateway(self):
        everyone = ",".join(f"{fake.platform}:*" for fake in self.fakes)
        variables = {"FOOTNOTES_ACCESS__ALLOW": everyone, "FOOTNOTES_SERVER__LISTEN": self.listen}
        async with as_a_process(
            self.folder, environment(self.folder, *self.fakes, searxng=self.searxng, **variables)
        ) as process:
            yield
            assert process.returncode is None, "the gateway died by itself: see serve.log"

    async def _until_connected(self) -> None:
        await eventually(lambda: all(fake.connected for fake in self.fakes), within=300)

    async def _busy_spell(self, seconds: float) -> None:
        if self.chance.random() < 0.5:
            kind, fault = (
                self.chance.choice(["create", "create", "edit", "upload"]),
                self.chance.choice(FAULTS),
            )
            self.chance.choice(self.fakes).fail(kind, fault)
            self.tally["platform faults"] += 1
        deeds = [self._press_resume, self._redeliver, *[self._command] * self.chance.randint(1, 2)]
        began = time.monotonic()
        moments = sorted(self.chance.uniform(0, seconds) for _ in deeds)
        for moment, deed in zip(moments, deeds, strict=True):
            await asyncio.sleep(began + moment - time.monotonic())
            await deed()
        await asyncio.sleep(began + seconds - time.monotonic())

    async def _command(self) -> None:
        number = len(self.commands) + 1
        name, fake = f"Tarn{number:04}", self.fakes[number % len(self.fakes)]
        self._publish(name)
        person, is_a_crawl = fake.person(number), self.chance.random() < 0.3
        crawl = f"/crawl {self.site.url(f'/{name}/')} pages:4"
        text = crawl if is_a_crawl else f"/research brief How tall is the {name} lighthouse?"
        chat = fake.public if self.chance.random() < 0.25 else person.direct
        self.commands[name] = await fake.command(text, user=person, chat=chat)

    async def _redeliver(self) -> None:
        """As a platform does that is not sure of having been answered."""
        if recent := list(self.commands.values())[-3:]:
            await self.chance.choice(recent).redeliver()
            self.tally["redeliveries"] += 1

    async def _press_resume(self) -> None:
        """Its asker presses each Resume that can be seen, until the press is acknowledged."""
        for fake in self.fakes:
            for message in fake.messages():
                press = self.presses.get(key := (message.chat, message.id))
                offers_it = any(button.label == "Resume" for button in message.buttons)
                if offers_it and not (press and press.acknowledgements):
                    asker = next(each.user for name, each in self.commands.items() if name in message.text)
                    self.presses[key] = await fake.press("Resume", message, user=asker)

    async def _all_is_done(self) -> bool:
        self._end_hangs()
        await self._press_resume()
        await asyncio.sleep(0.5)
        unfinished = [run for run in await self._listed("runs") if not run["finished_at"]]
        if await self._listed("receipts", state="requested"):
            return False
        if all(run["status"] == "interrupted" for run in unfinished) and not self._can_resume_in_chat():
            for run in unfinished:  # its message never arrived, so an admin reads why and resumes it
                self.told_by_api[run["id"]] += calls_named(run["detail"])
                (await self.api.post(f"http://{self.listen}/api/v1/runs/{run['id']}/resume")).release()
        return not unfinished

    def _can_resume_in_chat(self) -> bool:
        return any(not press.acknowledgements for press in self.presses.values())

    async def _listed(self, what: str, **query) -> list[dict]:
        async with self.api.get(
            f"http://{self.listen}/api/v1/{what}", params={"limit": 200, **query}
        ) as response:
            page = await response.json()
        return page["items"] + (
            await self._listed(what, **query | {"cursor": page["next"]}) if page["next"] else []
        )

    def _end_hangs(self) -> None:
        for fake in self.fakes:
            fake.release()

    def _publish(self, name: str) -> None:
        facts = {
            "tower": f"The {name} lighthouse is 41 metres tall, and was first lit in 1874.",
            "lamp": f"The lamp of the tall {name} lighthouse burned paraffin until 1952.",
        }
        links = " ".join(f'<a href="/{name}/{page}">{page}</a>' for page in (*facts, "missing"))
        self.site.serve(f"/{name}/", article(name, f"These pages are about the {name} lighthouse: {links}."))
        for page, fact in facts.items():
            self.site.serve(f"/{name}/{page}", article(f"The {name} lighthouse and its {page}", fact))

    def _search(self, query: str) -> list:
        return [
            result(self.site.url(f"/{name}/{page}"), f"The {name} lighthouse", "How tall it is")
            for name in self.commands
            for page in ("tower", "lamp")
            if name.lower() in query.lower()
        ]

    async def _answer(self, asked):
        """A call is charged as it arrives, unless it is refused."""
        if self._models_chance.random() < 0.03:
            self.tally["model faults"] += 1
            return Error(self._models_chance.choice(["rate_limited", "server"]))
        self.paid_calls.append(asked)
        await asyncio.sleep(self._models_chance.uniform(0, 0.4))
        return sensible(asked)


async def crash(folder: Path, kills: int, seed: int) -> Verdict:
    async with Trial(folder, seed).running() as trial:
        for kill in range(1, kills + 1):
            await trial.live_and_die()
            print(f"seed {seed}: kill {kill} of {kills}", file=sys.stderr)
        return judge(trial, *await trial.finish(LOOK_UP_SECONDS))


async def side_by_side(folder: Path, kills: int, seeds: range) -> list[Verdict]:
    """Each seed has a gateway, a database and fakes of its own, and its share of the kills."""
    for seed in seeds:
        (folder / str(seed)).mkdir()
    each = math.ceil(kills / len(seeds))
    return await asyncio.gather(*(crash(folder / str(seed), each, seed) for seed in seeds))


def report(verdicts: list[Verdict]) -> bool:
    """Whether there was a fault."""
    counts = Counter()
    for verdict in verdicts:
        counts.update(verdict.counts)
    for what, count in counts.items():
        print(f"{count:6}  {what}")
    faults = {kind: [each for v in verdicts for each in v.faults[kind]] for kind in verdicts[0].faults}
    print("Faults:")
    for kind, found in faults.items():
        print(f"{len(found):6}  {kind}", *found, sep="\n          ")
    return any(faults.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    # After 30 starts, an installation spaces its logins to Discord two minutes apart.
    parser.add_argument("--trials", type=int, default=8, help="installations that share the kills")
    parser.add_argument("--seed", type=int, default=1, help="of the first trial")
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the data and the logs")
    options = parser.parse_args()
    logging.getLogger("aiohttp.server").disabled = True  # the fakes would log each request that is cut off
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as scratch:
        seeds = range(options.seed, options.seed + options.trials)
        sys.exit(report(asyncio.run(side_by_side(Path(scratch).resolve(), options.kills, seeds))))
