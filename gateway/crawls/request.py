"""The typed request for a crawl, and its snapshot."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from acquisition.crawling import CrawlSpec
from acquisition.urls import parse
from config.errors import Invalid
from config.ids import RunId
from config.phrases import say
from config.settings import Settings
from config.settings.crawl import LONGEST_DELAY_MS, MOST_DEPTH, MOST_PAGES
from gateway.runs.request import Name, Request, also
from gateway.runs.snapshot import Snapshot, policy_of


def _web_address(typed: str) -> str:
    return str(parse(typed if "://" in typed else f"https://{typed}"))


class CrawlSnapshot(Snapshot):
    crawl: CrawlSpec
    into: str | None = None
    """The library that takes its pages."""
    continues: RunId | None = None

    @property
    def kind(self) -> str:
        return "crawl"

    @property
    def title(self) -> str:
        return self.crawl.url


class CrawlRequest(Request):
    kind: Literal["crawl"] = "crawl"
    url: Annotated[str, AfterValidator(_web_address)]
    max_pages: int | None = also("max_pages", "pages", ge=1, le=MOST_PAGES)
    max_depth: int | None = also("max_depth", "depth", ge=0, le=MOST_DEPTH)
    delay_ms: int | None = also("delay_ms", ge=0, le=LONGEST_DELAY_MS)
    one_site: bool = True
    library: Name | None = also("library", "into")

    def resolve(self, settings: Settings, *, with_ceilings: bool) -> CrawlSnapshot:
        limits = settings.crawl
        given = self.model_dump(include=set(CrawlSpec.model_fields), exclude_none=True)
        spec = CrawlSpec(**limits.model_dump(include=set(CrawlSpec.model_fields)) | given)
        if with_ceilings and (
            spec.max_pages > limits.chat_max_pages or spec.max_depth > limits.chat_max_depth
        ):
            raise Invalid(
                say("chat.crawl_too_large", pages=limits.chat_max_pages, depth=limits.chat_max_depth)
            )
        if self.library and spec.max_pages > limits.library_max_pages:
            raise Invalid(say("chat.crawl_too_large_for_library", pages=limits.library_max_pages))
        return CrawlSnapshot(crawl=spec, into=self.library, policy=policy_of(settings))
