"""Searching and reading the web."""

from typing import Literal

from config.settings.section import Many, Section, WebAddress

ProviderName = Literal["searxng", "duckduckgo", "bing", "wikipedia"]


class SearchSettings(Section):
    providers: Many[ProviderName] = ("searxng", "duckduckgo", "bing", "wikipedia")
    """Search providers, in the order in which they are tried."""
    searxng_url: WebAddress | None = None
    """Your SearXNG."""


class AcquisitionSettings(Section):
    private_hosts: Many[str] = ()
    """Names and networks that may be read although they are not public."""
    allowed_domains: Many[str] = ()
    """When set, every other domain is denied."""
    browser: bool = True
    """Reserved for reading pages in Chromium. It has no effect yet."""
