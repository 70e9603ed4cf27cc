"""Every paid request is reserved in the ledger before it leaves, and none is refunded."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from acquisition.providers.failures import ProviderFailed
from acquisition.providers.standing import Standing
from config.phrases import Phrase, say
from config.settings.providers import ProviderSettings
from storage.database import Database
from storage.providers import Trouble
from storage.spending.meter import LooseMeter
from storage.spending.model import Cap, Charge, Meter, OverBudget, Used


class Goods(Protocol):
    @property
    def used(self) -> Used: ...


T = TypeVar("T", bound=Goods)
Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Order(Generic[T]):
    verb: Literal["search", "reading"]
    subject: str
    """The query or the URL. A run that orders the same again gets what it got the first time."""
    shape: type[T]
    call: Callable[[], Awaitable[T]]


@dataclass(frozen=True)
class _Failure:
    why: Phrase
    trouble: Trouble | None


@dataclass(frozen=True)
class _Delivery(Generic[Stored]):
    """What a run's journal keeps. A failure was paid for too."""

    outcome: Stored | _Failure


class Allowance:
    def __init__(self, settings: ProviderSettings, database: Database) -> None:
        self._loose_meter = LooseMeter(database)
        self._per_run = Cap("calls", "run", settings.requests_per_run)
        self._per_day = Cap("calls", "day", settings.requests_per_day)

    async def spend(self, standing: Standing, order: Order[T], meter: Meter | None) -> T:
        """Raises `ProviderFailed`, with nothing sent if the allowance is spent."""

        async def call() -> tuple[_Delivery[T], Used]:
            try:
                goods = await standing.watching(order.call)
            except ProviderFailed as failure:
                return _Delivery(_Failure(failure.phrase, failure.trouble)), failure.used
            return _Delivery(goods), goods.used

        key = f"{order.verb}:{standing.name}:{hashlib.sha256(order.subject.encode()).hexdigest()}"
        caps = (self._per_day, self._per_run)
        charge = Charge("request", standing.name, f"{order.verb} on {standing.name}", caps=caps)
        generic: Any = _Delivery
        shape: type[_Delivery[T]] = generic[order.shape]
        try:
            if not self._per_run.most:  # the ledger holds a request outside any run to the day's cap alone
                raise OverBudget(self._per_run, "request", 1)
            delivery = await (meter or self._loose_meter).metered(key, shape, charge, call)
        except OverBudget as over:
            spent = ProviderFailed(_spent(over.cap), trouble="allowance_spent")
            await standing.note(spent)
            raise spent from over
        if isinstance(delivery.outcome, _Failure):
            raise ProviderFailed(delivery.outcome.why, trouble=delivery.outcome.trouble)
        return delivery.outcome


def _spent(cap: Cap) -> Phrase:
    setting = f"providers.requests_per_{cap.per}"
    if not cap.most:
        return say("providers.none_allowed", setting=setting)
    return say(f"providers.spent_{cap.per}", most=int(cap.most), setting=setting)
