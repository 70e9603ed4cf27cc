"""The tools that read one page, whole or in parts. A later call finds the page in the cache."""

from collections.abc import Callable
from dataclasses import asdict

from pydantic import Field

from acquisition import paging
from acquisition.documents import Document
from acquisition.outcome_json import outcome_json
from gateway.looking import look_at
from gateway.mcp import shapes
from gateway.mcp.tool import Arguments, Call, Json, Tool

READS_PER_MINUTE = 120


class Page(Arguments):
    url: str = Field(min_length=1, max_length=8000)
    """Of a web page, a PDF, a Word document or a text."""


class Window(Page):
    offset: int = Field(0, ge=0)
    """An earlier call's `next_offset`, or the `offset` of a heading in `outline`."""
    fresh: bool = False
    """Ask the site even if the page is cached."""


class Chunk(Page):
    number: int = Field(ge=1)
    """From `list_chunks`."""


class Digest(Page):
    about: str = Field("", max_length=2000)
    """Words for what you look for. Without them, the main passages."""


async def read(call: Call, asked: Window) -> Json:
    """Read a page's clean text, 16,000 characters at a time. `next_offset` is null at its end."""
    return await _view(call, asked, lambda page: asdict(paging.window(page, asked.offset)), fresh=asked.fresh)


async def outline(call: Call, asked: Page) -> Json:
    """List a page's headings, each with the offset at which `read` finds it."""
    return await _view(call, asked, lambda page: {"outline": [*map(asdict, paging.outline(page))]})


async def list_chunks(call: Call, asked: Page) -> Json:
    """List a page's chunks of about 4,000 characters, each with its heading and its opening words."""
    return await _view(call, asked, lambda page: {"chunks": [*map(asdict, paging.chunks(page))]})


async def read_chunk(call: Call, asked: Chunk) -> Json:
    """Read one of the chunks that `list_chunks` listed."""
    number = asked.number
    return await _view(call, asked, lambda page: {"chunk": number, "text": paging.read_chunk(page, number)})


async def digest(call: Call, asked: Digest) -> Json:
    """Get a long page's most relevant passages, verbatim, in at most 12,000 characters."""
    return await _view(call, asked, lambda page: asdict(paging.digest(page, asked.about)))


TOOLS = (
    Tool(read, shapes.Window),
    Tool(outline, shapes.Outline),
    Tool(list_chunks, shapes.Chunks),
    Tool(read_chunk, shapes.OneChunk),
    Tool(digest, shapes.Digest),
)


async def _view(call: Call, asked: Page, show: Callable[[Document], Json], *, fresh: bool = False) -> Json:
    call.workshop.recent_calls.admit(call.person, "read", READS_PER_MINUTE)
    url = asked.url if "://" in asked.url else f"https://{asked.url}"
    # An agent is no person, so robots.txt binds it.
    outcome = await call.app.web.fetcher.fetch(url, asked_for=False, fresh=fresh)
    outcome = await look_at(call.app, call.person, outcome)
    return outcome_json(outcome) | {"text": None} | (show(outcome.document) if outcome.document else {})
