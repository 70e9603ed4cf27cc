"""What a writer hands in. Its evidence numbers the sources by their place in the pool, from 1."""

from dataclasses import dataclass
from typing import Protocol

from config.phrases import Phrase
from research.brief import Brief
from research.evidence.pool import Pool
from research.planning import Plan
from research.report import Claim, Contradiction, Section


@dataclass(frozen=True)
class Draft:
    answered: bool
    answer: tuple[Claim, ...] = ()
    sections: tuple[Section, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    limitations: tuple[Phrase, ...] = ()


class Writer(Protocol):
    async def write(self, brief: Brief, plan: Plan, pool: Pool) -> Draft: ...
