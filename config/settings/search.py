"""Searching the web."""

from typing import Annotated, Literal, get_args

from pydantic import Field, field_validator

from config.errors import Invalid
from config.phrases import say
from config.settings.section import Many, Section, written
from config.settings.web import ProviderUrl
from config.spelling import suggestion

ProviderName = Literal["searxng", "duckduckgo", "bing", "wikipedia"]
PROVIDERS: tuple[ProviderName, ...] = get_args(ProviderName)


def provider_name(typed: str) -> ProviderName:
    for name in PROVIDERS:
        if name == typed.strip().lower():
            return name
    raise Invalid(say("search.unknown_provider", typed=typed, mend=suggestion(typed, PROVIDERS)))


class SearchSettings(Section):
    providers: Many[Annotated[ProviderName, written(provider_name)]] = PROVIDERS
    """Search providers, in the order in which they are tried. No other is ever contacted."""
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
    provider_seconds: float = Field(30, gt=0, le=300)
    """Time that one provider has to answer."""
    total_seconds: float = Field(90, gt=0, le=900)
    """Time for one search, with all its fallbacks."""
    rest_seconds: float = Field(60, ge=0, le=3600)
    """Time for which a provider that is down is left alone."""

    @field_validator("providers")
    @classmethod
    def _each_once(cls, providers: tuple[ProviderName, ...]) -> tuple[ProviderName, ...]:
        return tuple(dict.fromkeys(providers))
