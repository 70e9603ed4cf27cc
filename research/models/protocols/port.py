"""What every protocol is given, and what it gives back."""

from dataclasses import dataclass
from typing import Literal, Protocol

from research.models.answers import FailureCode
from research.models.dialect import Dialect
from research.models.prompt import Packed
from research.models.shapes import Schema

Ending = Literal["whole", "cut_off", "refused"]


@dataclass(frozen=True)
class Request:
    model: str
    prompt: Packed
    schema: Schema | None
    output_tokens: int
    dialect: Dialect


@dataclass
class Reply:
    """Filled in as the pieces arrive."""

    text: str = ""
    reasoning_length: int = 0
    model: str | None = None
    ending: Ending | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None

    @property
    def length(self) -> int:
        return len(self.text) + self.reasoning_length


@dataclass(frozen=True)
class Fault:
    code: FailureCode
    words: str = ""
    """The provider's own."""
    wait_seconds: float | None = None
    may_be_billed: bool = False


class Wire(Protocol):
    def url(self, base_url: str) -> str: ...

    def headers(self, key: str | None) -> dict[str, str]: ...

    def body(self, request: Request) -> dict[str, object]: ...

    def take(self, document: bytes, reply: Reply) -> bool:
        """Add one event of a stream, or a whole response, to the reply. False if it reports an error.

        Raises `ValueError` for a document that is not of this protocol.
        """
