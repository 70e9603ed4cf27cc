"""One web search, outside any run."""

from pydantic import Field

from acquisition.fetching.terms import under
from acquisition.search_json import search_json
from config.errors import Conflict
from gateway.access.limits import SEARCHES_PER_MINUTE
from gateway.http.api.call import Call
from gateway.http.api.operation import Json, Operations
from gateway.http.api.reading import Input
from gateway.runs.clearance import terms_outside_a_run
from gateway.runs.request import Line
from gateway.shapes.web import Search

api = Operations("search", needs="members")


class SearchQuery(Input):
    q: str = Field(min_length=1, max_length=500)
    limit: int = Field(10, ge=1, le=50)
    site: Line | None = None
    """Only results from this domain."""
    provider: Line | None = None
    """Unset: those of `search.providers`, in order."""
    language: Line | None = None


@api("GET", "/search", Search, per_minute=SEARCHES_PER_MINUTE)
async def search_the_web(call: Call, query: SearchQuery) -> Json:
    """Search the web, and tell what each provider did."""
    searcher = call.app.web.searcher
    if why := await searcher.preflight(query.provider):
        raise Conflict(why, code="no_search")
    with under(terms_outside_a_run(call.person, call.services.settings)):
        return search_json(await searcher.search(query.q, **query.model_dump(exclude={"q"})))
