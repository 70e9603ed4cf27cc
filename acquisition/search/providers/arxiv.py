"""arXiv's query API, whose hits are papers."""

import re
from dataclasses import dataclass

import httpx

from acquisition.outcomes import Hit
from acquisition.providers.calling import Answer
from acquisition.providers.failures import ProviderFailed, quoting
from acquisition.search.hits import day_in, plain
from acquisition.search.provider import HttpProvider, Query, Results, request_to, require_success
from acquisition.search.providers.markup import Node
from acquisition.search.relatedness import key_words
from acquisition.urls import within
from config.phrases import say

_MOST_WORDS = 12
_MOST_REQUIRED_WORDS = 3


@dataclass(frozen=True)
class Paper(Hit):
    """With its title and date, all that a BibTeX entry needs. The snippet is its abstract's start."""

    arxiv_id: str = ""
    """With the version, such as `2601.00001v2` or `hep-th/9901001v1`."""
    authors: tuple[str, ...] = ()
    category: str | None = None
    doi: str | None = None
    journal: str | None = None


class Arxiv(HttpProvider):
    # What arXiv's terms ask for.
    at_once = 1
    gap_seconds = 3.0

    def covers(self, site: str) -> bool:
        return within(site, "arxiv.org")

    def request(self, query: Query) -> httpx.Request:
        # In lower case and without marks, no word is an operator or a field's name.
        text = " ".join(key_words(query.text)) or query.text
        words = list(dict.fromkeys(re.findall(r"[^\W_]{1,60}", text.lower())))[:_MOST_WORDS]
        # Hardly an abstract holds every word of a long question, so the ranking must decide.
        joint = " AND " if len(words) <= _MOST_REQUIRED_WORDS else " OR "
        terms = joint.join(f"all:{word}" for word in words)
        if query.category:
            terms = f"({terms}) AND cat:{query.category}{'' if '.' in query.category else '*'}"
        params = {"search_query": terms, "start": "0", "max_results": "20", "sortBy": "relevance"}
        return request_to(self.url, "/api/query", params=params)

    def results(self, query: Query, answer: Answer) -> Results:
        feed = Node.parse_xml(answer.content)
        entries = feed.all("/*/*[local-name()='entry']")
        if entries and "/api/errors" in _field(entries[0], "id"):
            raise ProviderFailed(quoting(say("search.declined"), _field(entries[0], "summary")), trouble=None)
        require_success(answer)
        if not feed.all("/*[local-name()='feed']"):
            raise ProviderFailed(say("search.not_understood"))
        return Results(tuple(map(_paper, entries)))


def _paper(entry: Node) -> Paper:
    address = _field(entry, "id")
    return Paper(
        url=re.sub(r"\Ahttp://arxiv\.org/", "https://arxiv.org/", address),
        title=_field(entry, "title"),
        snippet=_field(entry, "summary"),
        published=day_in(_field(entry, "published")),
        arxiv_id=address.partition("/abs/")[2],
        authors=tuple(_field(author, "name") for author in entry.all("*[local-name()='author']")),
        category=plain(entry.text("*[local-name()='primary_category']/@term")) or None,
        doi=_field(entry, "doi") or None,
        journal=_field(entry, "journal_ref") or None,
    )


def _field(parent: Node, name: str) -> str:
    return plain(parent.text(f"*[local-name()='{name}'][1]//text()"))
