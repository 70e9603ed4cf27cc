"""An MCP server's tool as a search provider. The protocol has no form for results, so several are read."""

import asyncio
import re
from collections.abc import Iterator

from acquisition.mcp.replies import Reply
from acquisition.mcp.tool import McpTool
from acquisition.outcomes import Hit
from acquisition.providers.failures import ProviderFailed, quoting
from acquisition.search.provider import Provider, Query, Results
from acquisition.transport.failures import TimeLimit
from config.phrases import say
from config.sizes import MEGABYTE

_URL = ("url", "link", "href")
_TITLE = ("title", "name")
_SNIPPET = ("description", "snippet", "summary", "content", "text")
_DEEPEST = 4
_NO_RESULTS = re.compile(r"no (\w+ )?results", re.IGNORECASE)
_LABELLED = re.compile(r"^\W{0,4}(\w{1,20}): *(.+)$", re.MULTILINE)
_MARKDOWN_LINK = re.compile(
    r"\[([^\[\]\n]{1,300})\]\((https?://(?:[^\s()]|\([^\s()]*\)){1,2000})\)([^\n\[]*)"
)


class McpSearch(Provider):
    def __init__(self, tool: McpTool, time: TimeLimit) -> None:
        self._tool = tool
        self._time = time
        self.is_paid = tool.is_paid

    async def ask(self, query: Query) -> Results:
        reply = await self._tool.call("query", query.for_an_engine(400), self._time, 2 * MEGABYTE)
        says_none = _NO_RESULTS.match(reply.text.strip())  # Brave's server says so as an error
        if reply.is_error and not says_none:
            raise self._tool.error_in(reply)
        hits = await asyncio.to_thread(hits_in, reply)
        if hits is None and not says_none:
            why = quoting(say("search.mcp_not_understood"), self._tool.redacted(reply.text))
            raise ProviderFailed(why, trouble=None)
        return Results(hits or ())


def hits_in(reply: Reply) -> tuple[Hit, ...] | None:
    """From JSON, from `Title:` and `URL:` lines, or from Markdown's links. None if it is none of these."""
    data = list(reply.data())
    records = data[:1] if reply.structured and any(_in_data(data[:1])) else data
    hits = tuple(_in_data(records)) or tuple(_in_data(_labelled_records(reply.text)))
    if not data:
        links = _MARKDOWN_LINK.findall(reply.text)
        hits = hits or tuple(Hit(url, title, rest.strip(" :-–")) for title, url, rest in links)
    return hits if hits or not reply.texts or any(map(_holds_an_empty_list, data)) else None


def _in_data(data: object, depth: int = 0) -> Iterator[Hit]:
    if isinstance(data, dict):
        if url := _first(data, _URL):
            yield Hit(url, _first(data, _TITLE), _first(data, _SNIPPET))
            return
        data = list(data.values())
    if isinstance(data, list) and depth <= _DEEPEST:
        for each in data:
            yield from _in_data(each, depth + 1)


def _first(record: dict[str, object], names: tuple[str, ...]) -> str:
    return next((value for name in names if isinstance(value := record.get(name), str) and value), "")


def _labelled_records(text: str) -> list[dict[str, str]]:
    """A label that comes again begins the next record."""
    records: list[dict[str, str]] = [{}]
    for label, value in _LABELLED.findall(text):
        if label.lower() in records[-1]:
            records.append({})
        records[-1][label.lower()] = value.strip()
    return records


def _holds_an_empty_list(data: object, depth: int = 0) -> bool:
    if isinstance(data, dict) and depth <= _DEEPEST:
        return any(_holds_an_empty_list(value, depth + 1) for value in data.values())
    return data == []
