"""The tools that search the web and the libraries."""

from pydantic import Field

from acquisition.search_json import search_json
from config.errors import FootnotesError
from gateway.access.limits import SEARCHES_PER_MINUTE
from gateway.access.visibility import Readers
from gateway.libraries import access, orders
from gateway.libraries.wording import hit_json
from gateway.mcp import shapes
from gateway.mcp.standing import require_shareable
from gateway.mcp.tool import Arguments, Call, Json, Tool
from gateway.shapes.web import Search


class Query(Arguments):
    query: str = Field(min_length=1, max_length=500)
    limit: int = Field(10, ge=1, le=50)
    """At most this many results."""


class LibraryQuery(Query):
    library: str
    """From `list_libraries`."""


async def search(call: Call, asked: Query) -> Json:
    """Search the web. Returns each result's title, URL and snippet, and which providers were asked."""
    call.workshop.recent_calls.admit(call.person, "search", SEARCHES_PER_MINUTE)
    searcher = call.app.web.searcher
    if why := await searcher.preflight(None):
        raise FootnotesError(why, code="no_search")
    return search_json(await searcher.search(asked.query, limit=asked.limit))


async def list_libraries(call: Call, asked: Arguments) -> Json:
    """Name the document libraries that you may use. `manual` holds the documentation of Footnotes."""
    database = call.app.database
    return {"libraries": await database.read(access.names, await database.read(Readers.only, call.person))}


async def search_library(call: Call, asked: LibraryQuery) -> Json:
    """Find the passages of a library that best match some words."""
    database = call.app.database
    readers = await database.read(Readers.only, call.person)
    order = await database.read(orders.search, asked.library, asked.query, readers)
    await database.read(require_shareable, order.library)
    return {"items": [*map(hit_json, await call.app.librarian.search(order, asked.limit))]}


TOOLS = (
    Tool(search, Search),
    Tool(list_libraries, shapes.Libraries, reaches_out=False),
    Tool(search_library, shapes.Passages, reaches_out=False),
)
