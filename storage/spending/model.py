"""What a call may cost, what it did cost, and the caps that it must fit under."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

from config.errors import FootnotesError
from config.phrases import say

T = TypeVar("T")

Kind = Literal["model", "request"]
Measure = Literal["usd", "tokens", "calls"]
Per = Literal["run", "person", "day"]


@dataclass(frozen=True)
class Cap:
    """`run` is a run with its children. `person` and `day` count a UTC day.

    Money is counted over all kinds of call, and tokens and calls over the kind being reserved.
    """

    measure: Measure
    per: Per
    most: float


@dataclass(frozen=True)
class Charge:
    """The most that one call can cost."""

    kind: Kind
    provider: str
    what: str
    """The call as a person would know it, such as `writer on openai/gpt-5`. It holds no one's words."""
    is_paid: bool = True
    """A free call that a crash left unanswered is simply made again."""
    usd: float | None = None
    tokens: int = 0
    caps: tuple[Cap, ...] = ()


@dataclass(frozen=True)
class Used:
    """What the provider reported. None is unknown, and the reservation then stands in its place."""

    usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    credits: float | None = None
    is_uncertain: bool = False
    """No answer came, as after a time-out, so the provider may or may not have charged."""


@dataclass(frozen=True)
class Totals:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    """With the reservations of calls whose cost is unknown. None if no call had a price."""
    uncertain: int = 0


class OverBudget(FootnotesError):
    code = "over_budget"

    def __init__(self, cap: Cap, kind: Kind, overshoot: float) -> None:
        what = f"{kind}_calls" if cap.measure == "calls" else cap.measure
        limit = say(f"spending.limit_{what}", most=cap.most)
        super().__init__(
            say(
                f"spending.over_{cap.per}",
                limit=limit,
                over=say(f"spending.amount_{cap.measure}", amount=overshoot),
            )
        )
        self.cap = cap


class Meter(Protocol):
    async def metered(
        self, key: str, shape: type[T], charge: Charge, call: Callable[[], Awaitable[tuple[T, Used]]]
    ) -> T:
        """Reserve durably, make the call, and record its cost. Raises `OverBudget` with nothing sent.

        `call` makes one attempt and returns a failure as a value. A retry is a call with a key of its own.
        """
