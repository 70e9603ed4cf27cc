"""How soon an alert leaves, what a burst costs, and how long a check of the monitor takes.

    python -m benchmarks.alerts [latency] [burst] [monitor]

Alerts go through the real Telegram SDK to a fake on loopback, which runs in this process too.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from sqlalchemy import Table, func, select

from adapters.message import Message
from adapters.outbound import Delivered, Pace, Part, SendResult, Target
from adapters.port import Adapter
from config.addresses import Address
from config.clock import Clock
from config.loading import Configuration
from config.logs import configure_logs
from config.secrets import Secrets
from config.settings import Settings
from gateway.app import open_app
from gateway.chat.inbox import ChatInbox
from gateway.upkeep import Upkeep
from notifications.alerts import Alerts
from notifications.model import State
from notifications.monitor import Monitor
from notifications.outbox import Outbox
from notifications.tables import alerts as alerts_table
from notifications.tables import deliveries
from storage.database import Database
from storage.runs import life
from storage.runs.model import Finished
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction
from tests.fakes.platform import Fault
from tests.fakes.telegram import FakeTelegram
from tests.support.clock import SkippingClock
from tests.support.runs import new_run

TIMED_ALERTS, BURST, ROUTES, FINISHED_RUNS, CHECKS = 100, 1000, 10, 100_000, 50


class Watched:
    """An adapter whose requests are noted. With `is_real` off, each succeeds at once and goes nowhere."""

    def __init__(self, adapter: Adapter, clock: Clock, *, is_real: bool) -> None:
        self._adapter, self._clock, self._is_real = adapter, clock, is_real
        self.pace: Pace = adapter.pace
        self.requests: defaultdict[Address, list[float]] = defaultdict(list)

    def is_group(self, address: Address) -> bool:
        return self._adapter.is_group(address)

    def render(self, message: Message) -> list[Part]:
        return self._adapter.render(message)

    async def send(self, part: Part, target: Target, key: str) -> SendResult:
        self.requests[target.address].append(self._clock.monotonic())
        return await self._adapter.send(part, target, key) if self._is_real else Delivered("chat", key)


@dataclass(frozen=True)
class Rig:
    database: Database
    clock: SkippingClock
    settings: Settings
    alerts: Alerts
    fake: FakeTelegram
    telegram: Watched
    home: Path

    def end_a_run(self, tx: Transaction) -> None:
        ended = life.end(tx, life.create(tx, new_run()), Finished(b"{}", "About 281 terabytes.", 3))
        self.alerts.run_changed(tx, ended)

    def skip(self, seconds: float) -> None:
        self.clock.advance(seconds=seconds)
        self.database.wakeups.announce(["outbox"])


@asynccontextmanager
async def rig(routes: int, *, is_real: bool = True) -> AsyncIterator[Rig]:
    clock = SkippingClock()
    with tempfile.TemporaryDirectory() as scratch:
        async with FakeTelegram() as fake, Database.open(Path(scratch, "footnotes.db"), clock) as database:
            tables = [{"name": f"route-{n}", "to": str(fake.person(n + 1).direct)} for n in range(routes)]
            settings, adapter = Settings.model_validate({"routes": tables}), fake.adapter(clock, timeout=250)
            alerts = Alerts(settings, lambda *_: "en", lambda _: [])
            telegram = Watched(adapter, clock, is_real=is_real)
            outbox = asyncio.create_task(Outbox(database, {"telegram": telegram}, clock, alerts).run())
            try:
                yield Rig(database, clock, settings, alerts, fake, telegram, Path(scratch))
            finally:
                fake.release()
                outbox.cancel()
                await asyncio.wait([outbox])
                await adapter.stop()


async def latency() -> None:
    """From the start of the transaction that ends a run until the fake holds the alert."""
    for routes, label in ((1, "alone"), (2, "while another route hangs")):
        async with rig(routes) as r:
            r.fake.fail("create", Fault.HANG, times=routes - 1)
            chat, taken = r.settings.routes[-1].to, []
            for number in range(TIMED_ALERTS):
                r.skip(2)  # past the chat's own pace
                began = time.perf_counter()
                await r.database.write(r.end_a_run)
                while len(r.fake.messages(chat)) <= number:  # noqa: ASYNC110
                    await asyncio.sleep(0.001)
                taken.append(time.perf_counter() - began)
                await asyncio.sleep(0.05)
            print(f"end of run to request, {label}: {_spread(taken)}")


async def burst() -> None:
    """The clock is pushed ahead whenever the outbox waits for the pace, and requests stop at the adapter."""
    async with rig(ROUTES, is_real=False) as r:
        began = time.process_time()
        await asyncio.gather(*(r.database.write(r.end_a_run) for _ in range(BURST)))
        raised = time.process_time()
        while (states := await r.database.read(_states))[State.REQUESTED]:
            for _ in range(100):
                r.skip(r.telegram.pace.overall)
                await asyncio.sleep(0.001)
        sent, pace, chats = time.process_time(), r.telegram.pace, r.telegram.requests.values()
        print(f"{BURST} alerts to {ROUTES} routes: {dict(states)}, in {sum(map(len, chats))} requests")
        print(f"  CPU: {raised - began:.1f} s to raise them, {sent - raised:.1f} s to send them")
        print(f"  least gap in a chat: {min(map(_least_gap, chats)):.3f} s, allowed {pace.in_chat:.3f} s")
        overall = _least_gap(sorted(moment for chat in chats for moment in chat))
        print(f"  least gap overall: {overall:.3f} s, allowed {pace.overall:.3f} s")


async def monitor() -> None:
    """The gateway's own, with all its duties."""
    async with rig(1) as r, open_app(Configuration(r.settings, Secrets(), r.home), r.clock) as app:
        watch = Upkeep(app, ChatInbox(app.database, app.services), {}).monitor
        await r.database.write(r.end_a_run)
        while (await r.database.read(_states))[State.REQUESTED]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        few = await _checks(watch)
        for table in (runs, alerts_table, deliveries):
            await r.database.write(_multiply, table)
        many = await _checks(watch)
        print(f"monitor check with 1 finished run: {_spread(few)}")
        print(f"  with {FINISHED_RUNS:,}, each with an alert and a receipt: {_spread(many)}")
        print(f"  ratio of the medians: {statistics.median(many) / statistics.median(few):.2f}")


async def _checks(watch: Monitor) -> list[float]:
    taken = []
    for _ in range(CHECKS):
        began = time.perf_counter()
        await watch.check()
        taken.append(time.perf_counter() - began)
        assert watch.healthy
    return taken


def _multiply(tx: Transaction, table: Table) -> None:
    """Copies of its one row, each with an id of its own."""
    numbers = select(func.abs(1).label("n")).cte(recursive=True)
    numbers = numbers.union_all(select(numbers.c.n + 1).where(numbers.c.n < FINISHED_RUNS - 1))
    names = [column.name for column in table.c if column.name != "serial"]
    own = [
        table.c[name].concat(numbers.c.n) if name in ("id", "run_id", "alert_id") else table.c[name]
        for name in names
    ]
    tx.execute(table.insert().from_select(names, select(*own).join_from(table, numbers, table.c.serial == 1)))


def _states(reader: Reader) -> Counter[str]:
    return Counter(dict(map(tuple, reader.all(select(deliveries.c.state, func.count()).group_by("state")))))


def _least_gap(moments: Sequence[float]) -> float:
    return min(later - earlier for earlier, later in pairwise(moments))


def _spread(seconds: Sequence[float]) -> str:
    median, most = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"median {median * 1000:.1f} ms, 95% within {most * 1000:.1f} ms"


def main() -> None:
    measures = {each.__name__: each for each in (latency, burst, monitor)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="MEASURE", help=", ".join(measures))
    names = parser.parse_args().names or list(measures)
    if unknown := set(names) - measures.keys():
        parser.error(f"there is no measure {unknown.pop()}")
    configure_logs(Secrets(), level="critical", as_json=False)
    for name in names:
        asyncio.run(measures[name]())


if __name__ == "__main__":
    main()
