"""A crawl's index as a Markdown file. What a site wrote never becomes markup."""

import re
from urllib.parse import quote

from acquisition.crawling.model import Crawl, Page
from config.markdown import escaped
from config.phrases import Phrase, say

# What would end a cell, and whatever a viewer would turn into a link by itself.
_ACTIVE = re.compile(r"[|#@]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def index_markdown(crawl: Crawl, language: str = "en") -> str:
    def words(phrase: Phrase) -> str:
        return _inert(phrase.render(language))

    lines = [f"# {words(say('crawl.index_title'))}", "", _link(crawl.spec.url), "", words(crawl.coverage), ""]
    if crawl.digest:
        lines += [f"## {words(say('crawl.index_digest'))}", ""]
        lines += [f"- **{_inert(g.title or g.url)}** {_inert(g.opening)}".rstrip() for g in crawl.digest]
        lines += [""]
    header = say("crawl.index_columns").render(language).split(",")
    rows = [
        [
            str(n),
            _link(page.url),
            _inert(page.title),
            str(page.depth),
            page.outcome.code,
            words(_remark(page)),
        ]
        for n, page in enumerate(crawl.pages, start=1)
    ]
    lines += [f"## {words(say('crawl.index_pages'))}", ""]
    lines += [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(lines) + "\n"


def _remark(page: Page) -> Phrase:
    if page.mirror_of:
        return say("crawl.mirror_of", url=page.mirror_of)
    return page.outcome.detail or say("common.verbatim", text="")


def _inert(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", escaped(" ".join(text.split())))


def _link(url: str) -> str:
    return f"<{quote(url, safe=':/?=&%+,;@!$()*~[]')}>"
