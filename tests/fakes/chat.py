"""What a person in a chat can see and do, in terms that hold on every platform."""

import asyncio
import time
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from adapters.inbound import Prompt
from adapters.message import File
from config.addresses import Account, Address


class SeenLink(NamedTuple):
    label: str
    url: str


class SeenButton(NamedTuple):
    label: str
    id: str
    """The payload that the platform sends back when it is pressed."""


@dataclass(kw_only=True)
class Seen:
    """What a reader sees, once the fake has read the markup as its platform would."""

    text: str = ""
    """Everything visible, in order: link labels and code too, with no markup."""
    links: tuple[SeenLink, ...] = ()
    """Everything that can be clicked. A bare URL that the platform links is its own label."""
    mentions: tuple[str, ...] = ()
    """Whoever would be notified: a user id, or the word as written, such as `@everyone`."""
    previews: tuple[str, ...] = ()
    """URLs that would unfurl."""
    code_blocks: tuple[str, ...] = ()
    buttons: tuple[SeenButton, ...] = ()
    files: tuple[File, ...] = ()

    def as_seen(self):
        return {each.name: getattr(self, each.name) for each in fields(Seen)}


@dataclass(kw_only=True)
class Posted(Seen):
    """A message of the bot's, as it reads now."""

    id: str
    chat: Address
    """A direct chat is named as `Account.direct` names it."""
    thread: str | None = None
    """The id of the message that it stands under, in a thread or as a reply."""
    edits: list[Seen] = field(default_factory=list)
    """How it read before each edit, oldest first."""
    native: dict = field(default_factory=dict, repr=False)
    """Whatever its own fake needs to keep with it."""

    def edit(self, seen):
        self.edits.append(Seen(**self.as_seen()))
        vars(self).update(seen.as_seen())


@dataclass(kw_only=True)
class Acknowledgement(Seen):
    """The protocol's own word that an event was handled, with whatever the sender alone is shown."""

    seconds: float
    prompt: Prompt | None = None
    native: dict = field(default_factory=dict, repr=False)


class Event:
    """One thing that a person did. `deliver(event)` hands it to the bot, and waits for no answer."""

    def __init__(self, deliver, *, user: Account, chat: Address, message_id: str | None = None):
        self.user = user
        self.chat = chat
        self.message_id = message_id
        """The person's own message, where the platform makes one."""
        self.acknowledgements: list[Acknowledgement] = []
        self._deliver = deliver
        self._sent_at = time.monotonic()
        self._acknowledged = asyncio.Event()

    async def deliver(self):
        self._sent_at = time.monotonic()
        await self._deliver(self)
        return self

    redeliver = deliver

    def acknowledge(self, seen=None, *, prompt=None, native=None):
        shown, seconds = (seen or Seen()).as_seen(), time.monotonic() - self._sent_at
        self.acknowledgements.append(
            Acknowledgement(**shown, seconds=seconds, prompt=prompt, native=native or {})
        )
        self._acknowledged.set()

    async def acknowledgement(self, within=30):
        """The first one. A later one is in `acknowledgements`."""
        async with asyncio.timeout(within):
            await self._acknowledged.wait()
        return self.acknowledgements[0]
