"""Which results of a search to read first: by relevance, authority and freshness, over several sites."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from acquisition.outcomes import Hit
from acquisition.urls import site_of
from research.text.tokens import Tokeniser, tokeniser_for

_INSTITUTION = re.compile(
    r"(?:^|\.)(?:gov|edu|int|ac\.\w\w|gov\.\w\w|wikipedia\.org|arxiv\.org)$|^(?:docs|developer)\."
)
_FEEDS = re.compile(r"(?:^|\.)(?:pinterest|facebook|instagram|tiktok|youtube|quora|x)\.com$")
_AUTHORITY, _SAME_SITE_AGAIN = 0.25, 0.15
_FRESH_DAYS = 30


@dataclass(frozen=True)
class HitRanking:
    language: str
    today: date
    age_matters: bool

    def best_first(self, hits: Sequence[Hit], query: str) -> list[Hit]:
        tokeniser = tokeniser_for(self.language)
        asked = set(tokeniser.terms(query))
        merit = {
            hit: 1 / (1 + place / 4) + _relevance(hit, asked, tokeniser) + self._freshness(hit)
            for place, hit in enumerate(hits)
        }
        seen: Counter[str] = Counter()
        for hit in sorted(merit, key=merit.__getitem__, reverse=True):
            site = site_of(hit.url)
            merit[hit] += _AUTHORITY * _authority(site, query) - _SAME_SITE_AGAIN * seen[site]
            seen[site] += 1
        return sorted(merit, key=merit.__getitem__, reverse=True)

    def _freshness(self, hit: Hit) -> float:
        if not hit.published:
            return 0
        age = max((self.today - hit.published).days, 0)
        return (0.5 if self.age_matters else 0.05) * _FRESH_DAYS / (_FRESH_DAYS + age)


def _relevance(hit: Hit, asked: set[str], tokeniser: Tokeniser) -> float:
    shared = sum(len(asked.intersection(tokeniser.terms(text))) for text in (hit.title, hit.snippet))
    return shared / max(len(asked), 1) / 3


def _authority(site: str, query: str) -> int:
    """A site that is named in the query is likely to be its subject's own."""
    is_named = not set(site.split(".")[-2:-1]).isdisjoint(query.lower().split())
    return (is_named or bool(_INSTITUTION.search(site))) - bool(_FEEDS.search(site))
