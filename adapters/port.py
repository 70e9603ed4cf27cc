"""What the rest of the product may ask of a platform, and what a platform's adapter is given."""

from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from adapters.commands import CommandSpec
from adapters.inbound import Ack, Attachment, Inbound, Place, Sender
from adapters.message import File, Message
from adapters.outbound import Delivered, Pace, Part, SendResult, Target
from config.addresses import Address
from config.errors import FootnotesError
from config.findings import Finding
from config.phrases import Phrase

if TYPE_CHECKING:
    from aiohttp.web import RouteDef


class Inbox(Protocol):
    async def accept(self, inbound: Inbound) -> Ack:
        """Store and admit in one transaction. If this raises, the event must not be acknowledged."""

    async def chat_moved(self, old: Address, new: Address) -> None: ...

    async def complete(self, sender: Sender, place: Place, option: str, typed: str) -> Sequence[str]: ...


class State(Protocol):
    """An adapter's own few values, kept across restarts."""

    async def get(self, key: str) -> str | None: ...

    async def set(self, key: str, value: str) -> None: ...

    async def change(self, key: str, changed: Callable[[str | None], str]) -> None:
        """In one step, for a value that two gateways write."""


Work = Callable[[], Coroutine[Any, Any, None]]


@dataclass(frozen=True)
class Host:
    inbox: Inbox
    state: State
    commands: Sequence[CommandSpec]
    while_leading: Callable[[Work], Coroutine[Any, Any, None]] = field(default=lambda work: work())
    """Runs what only one gateway may do, for as long and as often as this is the one."""


@dataclass(frozen=True)
class Condition:
    state: Literal["starting", "up", "down", "standby"]
    why: Phrase | None = None
    """When down: the cause and the mend."""


@dataclass(frozen=True)
class Health:
    inbound: Condition
    outbound: Condition


class Adapter(Protocol):
    @property
    def platform(self) -> str: ...

    @property
    def pace(self) -> Pace: ...

    def is_group(self, address: Address) -> bool: ...

    async def start(self, host: Host) -> None:
        """Begin to listen, and return at once. Trouble with the platform shows in `health`."""

    async def stop(self) -> None:
        """Close everything, whether or not it was started."""

    def health(self) -> Health: ...

    def render(self, message: Message) -> list[Part]:
        """Pure: parts that the platform accepts, in order."""

    async def send(self, part: Part, target: Target, key: str) -> SendResult:
        """Make exactly one attempt, and never raise. It needs no `start`.

        `key`, at most 25 ASCII characters, is the same on every attempt to send one part.
        """


@runtime_checkable
class CanEdit(Protocol):
    async def edit(self, sent: Delivered, part: Part) -> SendResult:
        """Replace text and buttons. An edit is safe to repeat, so it is never `Uncertain`."""


@runtime_checkable
class CanUpload(Protocol):
    async def upload(self, file: File, target: Target, key: str) -> SendResult: ...


class DownloadFailed(FootnotesError):
    code = "download_failed"


@runtime_checkable
class CanDownload(Protocol):
    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        """Raises `DownloadFailed`, also for a file that turns out to be larger than `max_bytes`."""


@runtime_checkable
class CanFindSent(Protocol):
    async def find_sent(self, target: Target, key: str, since: datetime) -> Delivered | None:
        """A hit proves that an uncertain send arrived. A miss proves nothing."""


@runtime_checkable
class CanTellAudience(Protocol):
    async def is_public(self, address: Address) -> bool:
        """As it is now. False when the platform does not say. It needs no `start`, and never raises."""


@runtime_checkable
class CanServeHttp(Protocol):
    def http_routes(self) -> Sequence["RouteDef"]:
        """Routes for the gateway's server, when the platform is set to call us."""


@runtime_checkable
class CanDiagnose(Protocol):
    async def diagnose(self, destinations: Sequence[Address], *, live: bool) -> list[Finding]:
        """Check the tokens' shape; if `live`, also ask about them, the scopes and the destinations.

        It posts nothing, needs no `start`, and does not disturb a gateway that is running.
        """
