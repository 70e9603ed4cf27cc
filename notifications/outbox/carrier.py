"""As much of an adapter as the outbox needs. A webhook has this much, and no more."""

from typing import Protocol

from adapters.message import Message
from adapters.outbound import Pace, Part, SendResult, Target
from config.addresses import Address


class Carrier(Protocol):
    @property
    def pace(self) -> Pace: ...

    def is_group(self, address: Address, /) -> bool: ...

    def render(self, message: Message) -> list[Part]: ...

    async def send(self, part: Part, target: Target, key: str) -> SendResult: ...
