"""What goes to a platform, and what one attempt to send it can come to."""

from dataclasses import dataclass
from typing import Any, Literal

from config.addresses import Address
from config.phrases import Phrase


@dataclass(frozen=True)
class Part:
    """One platform message, rendered. The body is JSON that only its own adapter reads."""

    body: dict[str, Any]


@dataclass(frozen=True)
class Target:
    address: Address
    thread: str | None = None
    """The id of the message to post under: in its thread, or else as a reply to it."""


@dataclass(frozen=True)
class Delivered:
    chat: str
    """Where the platform put it, which an edit must name: a direct chat or a thread has its own id."""
    message_id: str


@dataclass(frozen=True)
class RetryLater:
    """Certainly not posted."""

    why: Phrase
    after: float | None = None
    """Seconds, when the platform named a wait."""


@dataclass(frozen=True)
class Moved:
    """Not posted: the chat has a new id."""

    new: Address


@dataclass(frozen=True)
class Refused:
    """Not posted, and the same request never will be."""

    cause: Literal["destination", "credentials", "content", "gone"]
    """`gone` is an edit of a message that was deleted or can no longer be changed."""
    why: Phrase
    """The reason and the mend."""


@dataclass(frozen=True)
class Uncertain:
    """It may have been posted."""

    why: Phrase


SendResult = Delivered | RetryLater | Moved | Refused | Uncertain


@dataclass(frozen=True)
class Pace:
    """The least seconds between requests. Whoever sends keeps to it; an adapter never waits."""

    in_chat: float = 0
    in_group: float = 0
    """For a chat that `Adapter.is_group` names, on average over a minute."""
    overall: float = 0
    between_edits: float = 0
    """Across all chats."""
