"""One inbound event while it is being handled, and what a handler answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from adapters.inbound import Inbound, Prompt
from adapters.message import Block, Bullets, Button, Message, paragraph_of, spans_of
from adapters.port import Adapter
from config.phrases import Phrase
from config.settings import Settings
from gateway.access.people import People, Person
from gateway.access.visibility import Readers
from gateway.alerts.service import Alerting
from gateway.chat import sealing
from gateway.chat.buttons import Action, button
from gateway.chat.channels import Channel, Channels
from gateway.chat.conversations import Conversations
from gateway.inquiry.resolver import Resolver
from gateway.overrides.current import Current
from gateway.runs.deciding import Decisions
from gateway.runs.service import Runs
from gateway.watches.service import Watches
from storage.transactions import Transaction


@dataclass(frozen=True)
class Services:
    current: Current
    people: People
    channels: Channels
    runs: Runs
    resolver: Resolver
    decisions: Decisions
    alerting: Alerting
    watches: Watches
    conversations: Conversations
    adapters: Mapping[str, Adapter]

    @property
    def settings(self) -> Settings:
        return self.current.settings


@dataclass(frozen=True)
class Reply:
    message: Message
    for_sender_only: bool = False
    """Where an answer would be seen by a whole chat, it goes to the sender directly."""
    only_acknowledges: bool = False
    """A message that is on its way says the same, so this one is dropped where it would be posted too."""
    prompt: Prompt | None = None
    has_a_secret: bool = False
    """One that `Turn.carried` has given."""


@dataclass(frozen=True)
class Turn:
    tx: Transaction
    services: Services
    inbound: Inbound
    person: Person
    channel: Channel

    @property
    def is_answered_alone(self) -> bool:
        return self.inbound.reply == "message" or self.inbound.place.audience == "direct"

    @property
    def sender_as_reader(self) -> Readers:
        return Readers(self.channel.id, self.inbound.place.address.topic, self.person)

    @property
    def readers_of_a_post(self) -> Readers:
        """Who would see a message posted here."""
        alone = self.person if self.inbound.place.audience == "direct" else None
        return Readers(self.channel.id, self.inbound.place.address.topic, alone)

    @property
    def readers_of_the_reply(self) -> Readers:
        return self.sender_as_reader if self.is_answered_alone else self.readers_of_a_post

    def message(self, *parts: Phrase | list[Phrase] | Block, buttons: tuple[Button, ...] = ()) -> Message:
        """A phrase is a paragraph, and a list of phrases is bullets."""
        return Message(tuple(self._block(part) for part in parts if part != []), buttons)

    def reply(self, *parts: Phrase | list[Phrase] | Block, buttons: tuple[Button, ...] = ()) -> Reply:
        return Reply(self.message(*parts, buttons=buttons))

    def carried(self, secret: str) -> str:
        """What stands for a secret in the reply: itself, unless the reply will be stored."""
        is_stored = self.inbound.reply != "message"
        return sealing.sealed(self.services.current.safe.key, secret) if is_stored else secret

    def button(self, action: Action, subject: str, *, naming: str | None = None) -> Button:
        return button(self.tx, action, subject, self.channel.language, naming=naming)

    def _block(self, part: Phrase | list[Phrase] | Block) -> Block:
        if isinstance(part, list):
            return Bullets(tuple(spans_of(each, self.channel.language) for each in part))
        return paragraph_of(part, self.channel.language) if isinstance(part, Phrase) else part


# Given the words after the command's name, or the subject of the button.
Handler = Callable[[Turn, str], Reply]
