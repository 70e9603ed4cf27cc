"""200 commands from 200 people over three platforms, while four deep runs work. See docs/performance.md.

    python -m benchmarks.burst [--over SECONDS]

The gateway is a process of its own; the fake platforms, the site and this driver share another.
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack
from itertools import chain
from pathlib import Path

import psutil

import tests.support.gateway
from tests.fakes.discord import FakeDiscord
from tests.fakes.searxng import Searxng
from tests.fakes.site import Site
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.fakes.telegram.updates import Updates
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


class TimedUpdates(Updates):
    """Times each update from the poll that hands it over to the one that confirms it, after its commit."""

    def __init__(self, spawn):
        super().__init__(spawn, time.time)
        self.seconds_to_confirm = []
        self._handed_over = {}

    async def poll(self, request, arguments):
        response = await super().poll(request, arguments)
        for each in json.loads(response.body)["result"]:
            self._handed_over.setdefault(each["update_id"], time.monotonic())
        return response

    def _confirm(self, queued):
        super()._confirm(queued)
        self.seconds_to_confirm.append(time.monotonic() - self._handed_over[queued.update["update_id"]])


async def measure(folder: Path, over: float) -> None:
    fakes = slack, telegram, _ = FakeSlack(), FakeTelegram(), FakeDiscord()
    telegram.updates = TimedUpdates(telegram.spawn)
    load = os.getloadavg()[0]
    async with AsyncExitStack() as stack:
        for fake in fakes:
            await stack.enter_async_context(fake)
        site = await stack.enter_async_context(Site(sqlite_doc(), delay=0.1))
        searxng = await stack.enter_async_context(Searxng(site))
        everyone = ",".join(f"{fake.platform}:*" for fake in fakes)
        variables = environment(folder, *fakes, searxng=searxng, FOOTNOTES_ACCESS__ALLOW=everyone)
        gateway = psutil.Process((await stack.enter_async_context(as_a_process(folder, variables))).pid)
        await eventually(lambda: all(fake.connected for fake in fakes), within=120)
        await asyncio.sleep(3)
        resident = sum(each.memory_info().rss for each in (gateway, *gateway.children(recursive=True)))

        for number, question in enumerate(DEEP_QUESTIONS):
            await slack.command(f"/research deep {question}", user=slack.person(PEOPLE + number))
        await eventually(lambda: len(site.pages) >= 8)

        busy_before = _busy_seconds(gateway)
        asked = await asyncio.gather(*(_ask(fakes, number, over) for number in range(PEOPLE)))
        busy = _busy_seconds(gateway) - busy_before
        ended = sum("Report r_" in each.text for each in slack.messages(slack.public))
        await eventually(lambda: all(_answer(fake, event) for fake, event in asked), within=60)

    print(f"Load average before the start: {load:.1f} on {os.cpu_count()} cores")
    print(f"Idle with three platforms connected: {resident / 2**20:.0f} MiB resident")
    print(f"{PEOPLE} commands sent over {over:g} s, which kept the gateway busy for {busy:.2f} s")
    print("Deep runs still working at the end:", len(DEEP_QUESTIONS) - ended)
    print("Answers:", dict(Counter(_answer(fake, event) for fake, event in asked)))
    print("Times acknowledged:", dict(Counter(len(event.acknowledgements) for _, event in asked)))
    from_sending = {
        fake.platform: [event.acknowledgements[0].seconds for to, event in asked if to is fake]
        for fake in fakes
    }
    # Slack and Discord push a command as it is sent. At Telegram it waits for the next poll.
    _print_times("From receipt", from_sending | {"telegram": telegram.updates.seconds_to_confirm})
    _print_times("From sending", from_sending)


async def _ask(fakes, number: int, over: float):
    await asyncio.sleep(over * number / PEOPLE)
    fake = fakes[number % len(fakes)]
    person, text = fake.person(number), f"/research brief What is SQLite's limit number {number}?"
    event = await fake.command(text, user=person, chat=person.direct)
    await event.acknowledgement()
    return fake, event


def _busy_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def _print_times(title: str, seconds: dict[str, list[float]]) -> None:
    print(f"{title} to the acknowledgement:")
    for name, own in (seconds | {"all": list(chain(*seconds.values()))}).items():
        times = [each * 1000 for each in own]
        median, p99 = statistics.median(times), statistics.quantiles(times, n=100, method="inclusive")[-1]
        print(f"  {name:9} median {median:5.0f} ms, 99% {p99:5.0f} ms, most {max(times):5.0f} ms")


def _answer(fake, event) -> str | None:
    """What the person was told, in the acknowledgement or, on Telegram, in a message."""
    shown = event.acknowledgements[0].text or "".join(each.text for each in fake.messages(event.chat))
    if not shown:
        return None
    return "queue full" if "queue is full" in shown else "queued" if "Queued" in shown else "accepted"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--over", type=float, default=1.0, help="seconds over which the commands are sent")
    parser.add_argument("--footnotes", type=Path, help="the command of another installation to measure")
    arguments = parser.parse_args()
    tests.support.gateway.FOOTNOTES = arguments.footnotes or tests.support.gateway.FOOTNOTES
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch), arguments.over))
