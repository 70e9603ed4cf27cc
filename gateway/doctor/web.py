"""Checks of what research needs: a way to search, and a way to read."""

from dataclasses import replace

from acquisition.documents import Unreadable
from config.findings import Finding
from config.loading import Configuration
from config.phrases import say
from gateway.doctor.examination import Examination

_SENTENCE = "A footnote tells the reader where a statement comes from."
_PAGE = f"""<!doctype html><html><head><title>Footnotes</title></head><body><article><h1>Footnotes</h1>
<p>{_SENTENCE} It names the source, and quotes the passage that the statement rests on.</p>
<p>A reader who doubts the statement can follow the note, read that passage in its place, and judge.</p>
</article></body></html>"""


def without_looking_around(configuration: Configuration) -> Configuration:
    """Even to look for a SearXNG at its usual addresses is to contact somebody."""
    search = configuration.settings.search.model_copy(update={"searxng_usual_urls": ()})
    return replace(configuration, settings=configuration.settings.model_copy(update={"search": search}))


async def search(examination: Examination) -> list[Finding]:
    findings = await (await examination.app()).web.searcher.diagnose(live=examination.live)
    if not (examination.live or examination.configuration.settings.search.searxng_url):
        not_sought = Finding("searxng", "ok", say("doctor.searxng_not_sought"))
        findings = [not_sought if each.subject == "searxng" else each for each in findings]
    if any(each.verdict == "ok" for each in findings):  # a search goes on to the provider that works
        return [replace(each, verdict="warning") if each.verdict == "failed" else each for each in findings]
    return findings


async def extraction(examination: Examination) -> list[Finding]:
    extractor = (await examination.app()).extractor
    read = await extractor.extract(_PAGE.encode(), content_type="text/html", name="trial.html")
    if isinstance(read, Unreadable) or _SENTENCE not in read.text:
        return [Finding("extraction", "failed", say("doctor.extraction_failed"))]
    return [Finding("extraction", "ok", say("doctor.extraction_ok"))]


async def browser_and_proxy(examination: Examination) -> list[Finding]:
    return await (await examination.app()).web.fetcher.diagnose(live=examination.live)
