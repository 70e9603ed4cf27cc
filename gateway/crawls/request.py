"""The typed request for a crawl, and its snapshot."""

import hashlib
from typing import Annotated, Literal

from pydantic import AfterValidator

from acquisition.crawling import CrawlSpec
from acquisition.transport.addresses import is_listed
from acquisition.urls import host_of, parse
from config.errors import Invalid
from config.ids import RunId
from config.phrases import say
from config.settings import Settings
from config.settings.crawl import LONGEST_DELAY_MS, MOST_DEPTH, MOST_PAGES, CrawlSettings
from gateway.inquiry.resolver import Asking
from gateway.libraries.access import target
from gateway.runs.request import Name, Request, also
from gateway.runs.snapshot import Snapshot, policy_of
from research.libraries.model import Target
from storage.transactions import Reader


class CrawlSnapshot(Snapshot):
    crawl: CrawlSpec
    into: Target | None = None
    """The library that takes its pages."""
    continues: RunId | None = None
    asked_as: str = ""
    """A hash of the request, by which a repeat is known although its library has moved on."""

    @property
    def kind(self) -> str:
        return "crawl"

    @property
    def title(self) -> str:
        return self.crawl.url

    @property
    def library(self) -> str | None:
        return self.into.name if self.into else None


class CrawlRequest(Request):
    kind: Literal["crawl"] = "crawl"
    url: Annotated[str, AfterValidator(lambda typed: str(parse(typed)))]
    max_pages: int | None = also("max_pages", "pages", ge=1, le=MOST_PAGES)
    max_depth: int | None = also("max_depth", "depth", ge=0, le=MOST_DEPTH)
    delay_ms: int | None = also("delay_ms", ge=0, le=LONGEST_DELAY_MS)
    one_site: bool = True
    library: Name | None = also("library", "into")

    def spec(self, defaults: CrawlSettings) -> CrawlSpec:
        shared = set(CrawlSpec.model_fields)
        return CrawlSpec(
            **defaults.model_dump(include=shared) | self.model_dump(include=shared, exclude_none=True)
        )

    def resolve(
        self, reader: Reader, settings: Settings, asking: Asking, *, in_private: bool = False
    ) -> CrawlSnapshot:
        """A library that is begun `in_private` is limited to that chat."""
        limits, into = settings.crawl, None
        spec = self.spec(limits)
        if self.library and spec.max_pages > limits.library_max_pages:
            raise Invalid(say("chat.crawl_too_large_for_library", pages=limits.library_max_pages))
        most_pages = limits.library_max_pages if self.library else limits.chat_max_pages
        if not asking.person.is_admin and (
            spec.max_pages > most_pages or spec.max_depth > limits.chat_max_depth
        ):
            raise Invalid(say("chat.crawl_too_large", pages=most_pages, depth=limits.chat_max_depth))
        if self.library:
            into = target(
                reader,
                self.library,
                asking.person,
                asking.readers,
                private=in_private,
                project=asking.project,
            )
        # Watchers hear of a crawl before its first request could make it private.
        web = settings.acquisition
        is_guarded = bool(web.private_hosts_channels) and is_listed(host_of(parse(spec.url)), web)
        return CrawlSnapshot(
            crawl=spec,
            into=into,
            private=is_guarded or bool(into and into.channels),
            policy=policy_of(settings),
            asked_as=hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16],
        )
