"""Pairs of quotes that cannot both be true. The model only points at them, so it cannot make one up."""

from collections.abc import Collection, Sequence

from pydantic import BaseModel

from config.phrases import say
from research.crew.counsel import Counsel
from research.evidence.quotes import Quote, as_passages, named
from research.models import ModelFailed
from research.report import Contradiction, Evidence

_TASK = "Give the ids of each two passages that cannot both be true. Most often there are none."
_MOST_PAIRS = 5


class Conflict(BaseModel):
    first: int
    second: int


class Conflicts(BaseModel):
    pairs: list[Conflict]


async def contradictions_in(
    key: str, quotes: Sequence[Quote], counsel: Counsel
) -> tuple[Contradiction, ...] | None:
    """None when no model looked."""
    quotes = [quote for quote in quotes if not quote.calculated]
    if not counsel.has("critic") or len(quotes) < 2:
        return None
    answer = await counsel.consult(key, "critic", _TASK, as_passages(quotes), Conflicts)
    if isinstance(answer, ModelFailed):
        counsel.do_without(answer.detail, say("crew.compared_by_rules"))
        return None
    return pointed_at(answer.value.pairs, quotes, answer.shown)


def pointed_at(
    conflicts: Sequence[Conflict], quotes: Sequence[Quote], shown: Collection[str]
) -> tuple[Contradiction, ...]:
    pairs = dict.fromkeys(tuple(sorted((pair.first, pair.second))) for pair in conflicts)
    sides = ([_main(each) for each in named(pair, quotes, shown) if not each.calculated] for pair in pairs)
    found = [
        Contradiction(first=both[0], second=both[1])
        for both in sides
        if len(both) == 2 and both[0].quote not in both[1].quote and both[1].quote not in both[0].quote
    ]
    return tuple(found[:_MOST_PAIRS])


def _main(quote: Quote) -> Evidence:
    return max(quote.evidence, key=lambda each: len(each.quote))
