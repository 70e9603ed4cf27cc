"""A chat platform in memory, and the outbox, alerts and monitor wired to it."""

import asyncio
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from adapters.message import Bullets, Message, Paragraph, Text
from adapters.outbound import Delivered, Pace, Part, Refused, Target, Uncertain
from adapters.port import Condition, Health
from config.addresses import Address
from config.phrases import verbatim
from config.settings import Settings
from notifications import receipts
from notifications.alerts import Alerts
from notifications.monitor import Monitor, daily_caps
from notifications.outbox import Letter, Outbox, agenda, post, revise
from storage import destinations
from storage.runs import life
from storage.runs.model import Finished
from tests.support.runs import new_run
from tests.support.waiting import eventually

CHANNEL = Address("slack", "C1")
NO_ENTRY = Refused("destination", verbatim("The bot is not in the channel. Invite it."))
TIMED_OUT = Uncertain(verbatim("No answer came in time."))
FINISHED = Finished(b"{}", "About 281 terabytes.", 3)
PART_BREAK = "|"


def words(text):
    return Message((Paragraph((Text(text),)),))


@dataclass
class Posted:
    id: str
    target: Target
    key: str
    text: str


@dataclass
class Stored:
    """A fault: the platform keeps the message, and then answers this, or waits for this event."""

    then: object


class PlainPlatform:
    """It can only send. `faults[chat]` lists what the next requests meet; None is success."""

    def __init__(self, platform, clock, pace=None):
        self.platform, self.clock, self.pace = platform, clock, pace or Pace()
        self.posted = []
        self.requests = []
        self.faults = defaultdict(deque)
        self.condition = Condition("up")
        self._ids = count(1)

    def texts(self, chat=None):
        return [each.text for each in self.posted if chat in (None, each.target.address.chat)]

    def is_group(self, address):
        return address.chat.startswith("-")

    def health(self):
        return Health(self.condition, Condition("up"))

    def render(self, message):
        lines = [
            line
            for block in message.blocks
            for line in (block.items if isinstance(block, Bullets) else [block.spans])
        ]
        text = "\n".join("".join(span.text for span in line) for line in lines)
        return [Part({"text": each}) for each in text.split(PART_BREAK)]

    async def send(self, part, target, key):
        fault = await self._meet("send", target.address.chat)
        if fault and not isinstance(fault, Stored):
            return fault
        posted = Posted(str(next(self._ids)), target, key, part.body["text"])
        self.posted.append(posted)
        return (fault and await self._suffer(fault.then)) or self._receipt(posted)

    async def _meet(self, kind, chat):
        self.requests.append((kind, chat, self.clock.monotonic()))
        return await self._suffer(self.faults[chat].popleft() if self.faults[chat] else None)

    async def _suffer(self, fault):
        if isinstance(fault, asyncio.Event):
            await fault.wait()
            return None
        if isinstance(fault, Exception):
            raise fault
        return fault

    def _receipt(self, posted):
        return Delivered(posted.target.address.chat.replace("@U", "D"), posted.id)


class Platform(PlainPlatform):
    """It can also edit and upload."""

    async def upload(self, file, target, key):
        return await self.send(Part({"text": f"{file.name}: {file.content.decode()}"}), target, key)

    async def edit(self, sent, part):
        if fault := await self._meet("edit", sent.chat):
            return fault
        for each in self.posted:
            if each.id == sent.message_id:
                each.text = part.body["text"]
                return sent
        return Refused("gone", verbatim("It was deleted."))


class SearchablePlatform(Platform):
    async def find_sent(self, target, key, since):
        self.requests.append(("look", target.address.chat, self.clock.monotonic()))
        return next((self._receipt(each) for each in self.posted if each.key == key), None)


class Office:
    def __init__(self, db, clock, *platforms, duties=(), language="en", usage=None, hooks=None, **settings):
        self.db, self.clock = db, clock
        self.slack, self.telegram = Platform("slack", clock), Platform("telegram", clock)
        vars(self).update({each.platform: each for each in platforms})
        adapters = {each.platform: each for each in (self.slack, self.telegram, *platforms)}
        self.settings = settings = Settings.model_validate(settings)
        self.alerts = Alerts(settings, lambda *_: language, lambda _: settings.access.admins)
        self.outbox = Outbox(db, adapters | (hooks(self) if hooks else {}), clock, self.alerts)
        self.monitor = Monitor(
            db,
            clock,
            settings.monitor,
            self.alerts,
            adapters,
            duties,
            caps=lambda: daily_caps(settings),
            usage=usage,
        )
        self._running = None

    def open(self):
        self._running = self._running or asyncio.create_task(self.outbox.run())

    async def close(self):
        if self._running:
            self._running.cancel()
            with suppress(asyncio.CancelledError):
                await self._running
            self._running = None

    async def post(self, text, to=CHANNEL, **options):
        return await self.db.write(post, Letter(to, words(text), "result", **options))

    async def revise(self, delivery, text):
        await self.db.write(revise, delivery, words(text))

    async def end_run(self, ending=FINISHED, asked_in=None, **values):
        def end(tx):
            destination = asked_in and destinations.ensure(tx, asked_in)
            run = life.end(tx, life.create(tx, new_run(destination_id=destination, **values)), ending)
            self.alerts.run_changed(tx, run)
            return run

        return await self.db.write(end)

    async def drain(self, skipping=0):
        """Let the outbox work until nothing waits, pushing the clock by `skipping` seconds at a time."""
        self.open()

        async def all_settled():
            while waiting := await self.db.read(agenda.jobs):  # a refusal on one platform posts to another
                await self.outbox.settled(waiting[0].to.platform)

        settled = asyncio.create_task(all_settled())
        await eventually(settled.done, tick=lambda: self.skip(seconds=skipping) if skipping else None)
        await settled

    def skip(self, **duration):
        self.clock.advance(**duration)
        self.db.wakeups.announce(["outbox"])

    async def receipts(self, **filters):
        """Oldest first."""
        found, _ = await self.db.read(receipts.page, limit=500, **filters)
        return found[::-1]

    async def events_after_check(self, **skipped):
        self.clock.advance(**skipped)
        await self.monitor.check()
        return [each.event for each in await self.receipts()]

    async def outline(self, **filters):
        return [(each.route, each.event, each.state) for each in await self.receipts(**filters)]

    async def receipt(self, delivery):
        return next(each for each in await self.receipts() if each.id == delivery)
