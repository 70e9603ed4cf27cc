"""What arrives from a platform, once its own JSON has been left behind."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from adapters.message import Message
from config.addresses import Account, Address

_SPELT_OUT = re.compile(r"/([\w-]+)(?:@\w+)?(?:\s+(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Sender:
    account: Account
    name: str
    groups: tuple[str, ...] = ()
    """What else an access list may know them by: `slack:<workspace>`, `discord:<server or role>`."""
    anonymous: bool = False
    """They wrote as the group, so `account` names nobody and must never be authorised."""


@dataclass(frozen=True)
class Place:
    address: Address
    audience: Literal["direct", "private", "public"]
    """Who can read there. When the platform does not say, it is `private`."""
    thread: str | None = None
    """The id of the message that an answer belongs under, if any."""


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str | None
    size: int | None
    handle: str
    """What the adapter needs to download it later, after a restart too. It holds no token of ours."""


@dataclass(frozen=True)
class Command:
    """`/Research@bot deep why` is `Command("research", "deep why")`, with the platform's markup undone."""

    name: str
    text: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    """Options that the platform's own form collected, as they would be typed."""

    @classmethod
    def spelt_in(cls, text: str) -> "Command | None":
        """The command that a plain message spells out, if it does."""
        match = _SPELT_OUT.fullmatch(text)
        return cls(match[1].lower(), match[2] or "") if match else None


@dataclass(frozen=True)
class Said:
    """Plain words meant for the bot: a direct message, a mention (left out of the text) or a reply."""

    text: str
    replies_to: tuple[str, ...] = ()
    """Ids of the message that it answers and of its thread's root, nearest first."""


@dataclass(frozen=True)
class Press:
    button: str
    text: str | None = None
    """What was typed into the `Prompt` that an earlier press opened."""


@dataclass(frozen=True)
class Inbound:
    key: str
    """The same for every redelivery of one event, and for no other event on any platform."""
    sender: Sender
    place: Place
    content: Command | Said | Press
    reply: Literal["message", "notice", "none"]
    """What the platform lets the adapter show to the sender alone, as the acknowledgement: a whole
    message, one short plain sentence, or nothing. The gateway sends what does not fit by the outbox."""
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Prompt:
    """A form with one text field. Its answer arrives as a `Press` of `button`."""

    button: str
    title: str
    label: str


@dataclass(frozen=True)
class Ack:
    """The inbound event is stored. A redelivery gets an empty one."""

    message: Message | None = None
    prompt: Prompt | None = None
    """Opened in place of the message, where the platform has forms."""
