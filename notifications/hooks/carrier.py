"""What both kinds of hook share. The URL is looked up at each attempt, and kept in no delivery."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from adapters.layout import for_chat, text_of
from adapters.message import Message
from adapters.outbound import Pace, Part, Refused, RetryLater, SendResult, Target
from config.addresses import Address
from config.hooks import Hook
from config.ids import DeliveryId
from config.installation_key import CannotOpen
from config.phrases import say
from notifications.alerts import ledger
from notifications.alerts.ledger import Alert
from notifications.outbox import records
from notifications.routes.book import RouteBook
from storage.database import Database, StorageFailed
from storage.transactions import Reader


@dataclass(frozen=True)
class Parcel:
    to: Hook
    key: str
    text: str
    route: str
    event: str
    alerts: list[Alert]
    """Several when they were grouped, and none in a test."""


class HookCarrier(ABC):
    pace = Pace(in_chat=0.2)

    def __init__(self, database: Database, book: RouteBook) -> None:
        self._database = database
        self._book = book

    def is_group(self, _address: Address, /) -> bool:
        return False

    def render(self, message: Message) -> list[Part]:
        return [Part({"text": text_of(for_chat(message.blocks))})]

    async def send(self, part: Part, target: Target, key: str) -> SendResult:
        try:
            parcel = await self._database.read(self._parcel, part, target, key)
        except StorageFailed as error:
            return RetryLater(error.phrase)
        except CannotOpen as error:
            return Refused("credentials", error.phrase)
        return await self._bring(parcel) if parcel else Refused("destination", say("receipt.hook_gone"))

    @abstractmethod
    async def _bring(self, parcel: Parcel) -> SendResult: ...

    def _parcel(self, reader: Reader, part: Part, target: Target, key: str) -> Parcel | None:
        hook = self._book.hook_at(reader, target.address)
        delivery = records.find(reader, DeliveryId(key.rpartition("_")[0]))
        if hook is None or delivery is None:
            return None
        alerts = ledger.carried_by(reader, delivery.id)
        return Parcel(hook, key, part.body["text"], delivery.route, delivery.event, alerts)
