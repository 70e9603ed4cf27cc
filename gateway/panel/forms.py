"""A refused form comes back as it was typed. The other forms of its page do not."""

from dataclasses import dataclass
from itertools import count

from multidict import MultiDict
from yarl import URL

from config.phrases import Phrase


@dataclass(frozen=True, repr=False)
class Refusal:
    why: Phrase
    action: str
    typed: MultiDict[str]


class Forms:
    """The forms of one page, while it is drawn."""

    def __init__(self, refusal: Refusal | None) -> None:
        self._refusal = refusal
        self._typed: MultiDict[str] | None = None
        self._ids = count(1)

    def enter(self, action: str | None) -> None:
        refusal = self._refusal
        self._typed = refusal.typed if refusal and action and URL(action).path == refusal.action else None

    def typed(self, name: str, otherwise: object) -> object:
        return self._typed.get(name, otherwise) if self._typed else otherwise

    def ticked(self, name: str, value: str, otherwise: bool) -> bool:
        return value in self._typed.getall(name, []) if self._typed else otherwise

    def new_id(self) -> str:
        return f"field-{next(self._ids)}"
