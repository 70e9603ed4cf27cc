"""200 commands from 200 people over three platforms, while four deep runs work. See docs/performance.md.

    python -m benchmarks.burst [--over SECONDS]

The gateway is a process of its own; the fake platforms, the site and this driver share another.
"""

import argparse
import asyncio
import statistics
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import psutil

from tests.fakes.discord import FakeDiscord
from tests.fakes.searxng import Searxng
from tests.fakes.site import Site
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.support.gateway import as_a_process, environment
from tests.support.shared_data import sqlite_doc
from tests.support.waiting import eventually

PEOPLE = 200
DEEP_QUESTIONS = (
    "How does a checkpoint work in SQLite's WAL mode?",
    "How does the SQLite query planner choose an index?",
    "What can corrupt a SQLite database file?",
    "How do FTS5 tokenizers work in SQLite?",
)


async def measure(folder: Path, over: float) -> None:
    async with AsyncExitStack() as stack:
        fakes = [await stack.enter_async_context(each()) for each in (FakeSlack, FakeTelegram, FakeDiscord)]
        site = await stack.enter_async_context(Site(sqlite_doc(), delay=0.1))
        searxng = await stack.enter_async_context(Searxng(site))
        everyone = ",".join(f"{fake.platform}:*" for fake in fakes)
        variables = environment(folder, *fakes, searxng=searxng, FOOTNOTES_ACCESS__ALLOW=everyone)
        gateway = psutil.Process((await stack.enter_async_context(as_a_process(folder, variables))).pid)
        for fake in fakes:
            await fake.until_connected()
        await asyncio.sleep(3)
        resident = sum(each.memory_info().rss for each in (gateway, *gateway.children(recursive=True)))
        print(f"Idle with three platforms connected: {resident / 2**20:.0f} MiB resident")

        for number, question in enumerate(DEEP_QUESTIONS):
            await fakes[0].command(f"/research deep {question}", user=fakes[0].person(PEOPLE + number))
        await eventually(lambda: len(site.pages) >= 8)

        async def ask(number: int):
            await asyncio.sleep(over * number / PEOPLE)
            fake = fakes[number % len(fakes)]
            person = fake.person(number)
            text = f"/research brief What is SQLite's limit number {number}?"
            event = await fake.command(text, user=person, chat=person.direct)
            await event.acknowledgement()
            return fake, event

        asked = await asyncio.gather(*map(ask, range(PEOPLE)))
        still_working = len(DEEP_QUESTIONS) - sum(
            "Report r_" in each.text for each in fakes[0].messages(fakes[0].public)
        )
        await eventually(lambda: all(_answer(fake, event) for fake, event in asked), within=60)

    print(f"{PEOPLE} commands sent over {over:g} s; deep runs still working at the end: {still_working}")
    print("Answers:", dict(Counter(_answer(fake, event) for fake, event in asked)))
    print("Times acknowledged:", dict(Counter(len(event.acknowledgements) for _, event in asked)))
    for name in (*(fake.platform for fake in fakes), "all"):
        times = [e.acknowledgements[0].seconds * 1000 for fake, e in asked if name in (fake.platform, "all")]
        p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
        print(
            f"{name:9} median {statistics.median(times):5.0f} ms, 99% {p99:5.0f} ms, most {max(times):5.0f} ms"
        )


def _answer(fake, event) -> str | None:
    """What the person was told, in the acknowledgement or, on Telegram, in a message."""
    shown = event.acknowledgements[0].text or "".join(each.text for each in fake.messages(event.chat))
    if not shown:
        return None
    return "queue full" if "queue is full" in shown else "queued" if "Queued" in shown else "accepted"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--over", type=float, default=1.0, help="seconds over which the commands are sent")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch), parser.parse_args().over))
