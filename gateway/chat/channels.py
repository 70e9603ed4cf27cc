"""A chat's own language, time zone and project, over the file's."""

from dataclasses import dataclass

from sqlalchemy import bindparam, select

from config.addresses import Address
from config.ids import DestinationId
from config.settings.gateway import ChatSettings
from gateway.chat.tables import channels
from storage import destinations
from storage.runs.model import DEFAULT_PROJECT
from storage.transactions import Reader, Transaction

_SETTINGS_OF = select(channels).where(channels.c.destination_id == bindparam("id"))


@dataclass(frozen=True)
class Channel:
    id: DestinationId
    language: str
    timezone: str
    project: str
    model: str
    """Empty unless the chat has chosen one."""


class Channels:
    def __init__(self, defaults: ChatSettings) -> None:
        self._defaults = {
            "language": defaults.language,
            "timezone": defaults.timezone,
            "project": DEFAULT_PROJECT,
            "model": "",
        }

    def get(self, reader: Reader, destination: DestinationId) -> Channel:
        row = reader.first(_SETTINGS_OF, id=destination)
        return Channel(
            destination, **{key: getattr(row, key, None) or v for key, v in self._defaults.items()}
        )

    def language_of(self, reader: Reader, address: Address) -> str:
        destination = destinations.find(reader, address)
        return self.get(reader, destination).language if destination else self._defaults["language"]

    def set(self, tx: Transaction, destination: DestinationId, name: str, value: str) -> None:
        tx.upsert(channels, {"destination_id": destination}, **{name: value})
