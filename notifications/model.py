"""What is handed in to be sent or raised, and the states that a delivery can reach."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

from adapters.message import File, Message, Paragraph
from config.addresses import Address
from config.ids import DeliveryId, RunId
from config.phrases import Phrase
from config.settings.alerts import REPLY

KEPT_FOR = timedelta(days=30)
"""Alerts that are over, and the words and files of deliveries. Receipts stay."""

Offer = Literal["get_report", "resend", "mark_delivered", "dismiss"]


class State(StrEnum):
    REQUESTED = "requested"
    DELIVERED = "delivered"
    REFUSED = "refused"
    UNCERTAIN = "uncertain"
    SILENCED = "silenced"


@dataclass(frozen=True)
class Fallback:
    """Where a letter goes when its destination refuses it, and the words that go in front."""

    to: Address
    preface: Paragraph


@dataclass(frozen=True)
class Letter:
    to: Address
    message: Message
    event: str
    route: str = REPLY
    run_id: RunId | None = None
    files: tuple[File, ...] = ()
    thread: str | None = None
    """The id of the platform's message to post under."""
    under: DeliveryId | None = None
    """An earlier delivery, in whose thread this one goes."""
    fallback: Fallback | None = None
    alert_id: str | None = None
    held_until: datetime | None = None
    """It waits until then, and goes out with its route's other letters that wait for that moment."""


@dataclass(frozen=True)
class Notice:
    """What an alert says, in no language yet."""

    event: str
    headline: Phrase
    """The bare fact, which holds nothing that anybody asked or was told."""
    details: tuple[Phrase, ...] = ()
    """A paragraph each."""
    offers: tuple[Offer, ...] = ()
    subject: str | None = None
    """The run or the delivery that its buttons act on."""
    private_details: tuple[Phrase, ...] = ()
    """Those that are not for every channel, though the alert is about no one run."""
