"""Searching the web."""

from typing import Annotated

from pydantic import Field, field_validator

from config.settings.providers import known_name
from config.settings.section import Many, Section, written
from config.settings.web import ProviderUrl

KEYLESS = ("searxng", "duckduckgo", "bing", "wikipedia")
PROVIDERS = (*KEYLESS, "brave", "tavily", "arxiv")


def provider_name(typed: str) -> str:
    return known_name(typed, PROVIDERS)


ProviderName = Annotated[str, written(provider_name)]


class SearchSettings(Section):
    providers: Many[ProviderName] = KEYLESS
    """Search providers, in the order in which they are tried: also `brave`, `tavily`, `arxiv`, `mcp:NAME`."""
    searxng_url: ProviderUrl | None = None
    """Your SearXNG, with `json` among its `search.formats`."""
    searxng_usual_urls: Many[ProviderUrl] = ("http://127.0.0.1:8888", "http://127.0.0.1:8080")
    """Where to look for a SearXNG while `searxng_url` is unset and other providers are listed too."""
    duckduckgo_url: ProviderUrl = "https://html.duckduckgo.com"
    """Where DuckDuckGo's pages of results are."""
    bing_url: ProviderUrl = "https://www.bing.com"
    """Where Bing's pages of results are."""
    wikipedia_url: ProviderUrl = "https://{language}.wikipedia.org"
    """Where Wikipedia is. `{language}` stands for the language of the search."""
    brave_url: ProviderUrl = "https://api.search.brave.com"
    """Where the Brave Search API is."""
    brave_per_second: float = Field(1, ge=0.1, le=100)
    """The queries a second that your plan with Brave allows."""
    tavily_url: ProviderUrl = "https://api.tavily.com"
    """Where Tavily's API is."""
    arxiv_url: ProviderUrl = "https://export.arxiv.org"
    """Where arXiv's API is."""
    provider_seconds: float = Field(30, gt=0, le=300)
    """Time that one provider has to answer."""
    total_seconds: float = Field(90, gt=0, le=900)
    """Time for one search, with all its fallbacks."""
    rest_seconds: float = Field(60, ge=0, le=3600)
    """Time for which a provider that is down is left alone."""

    @field_validator("providers")
    @classmethod
    def _each_once(cls, providers: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(providers))
