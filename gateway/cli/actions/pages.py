import asyncio
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from acquisition import paging
from acquisition.documents import Document, Unreadable
from acquisition.extraction.extractor import LARGEST_BYTES, Extractor
from acquisition.outcome_json import outcome_json
from acquisition.outcomes import FetchOutcome
from acquisition.urls import parse
from config.errors import Invalid
from config.phrases import Phrase, say
from gateway.cli.operator import operator
from gateway.cli.running import Exit, Shell, action

_FILES_AT_ONCE = 4


@dataclass(frozen=True)
class View:
    """The options of `fetch` that choose what is shown of a page."""

    offset: int | None
    outline: bool
    chunks: bool
    chunk: int | None
    digest: bool
    about: str
    save: bool
    screenshot: bool

    def check(self) -> None:
        flags = (self.outline, self.chunks, self.digest, self.save, self.screenshot)
        if sum(flags) + (self.offset is not None) + (self.chunk is not None) > 1:
            raise Invalid(say("paging.one_view"))


@dataclass(frozen=True)
class _Shown:
    text: str
    fields: dict[str, Any] = field(default_factory=dict)
    """What the view adds to the outcome's JSON, or replaces in it."""
    remark: Phrase | None = None


@action()
async def fetch(shell: Shell, url: str, view: View, *, fresh: bool, as_json: bool) -> Exit:
    view.check()
    url = url if "://" in url else f"https://{url}"
    if view.screenshot:
        return await _screenshot(shell, url, as_json)
    from gateway.looking import look_at  # it brings in the whole app, which `extract` does without

    async with shell.app() as app:
        app.extractor.warm()
        outcome = await app.web.fetcher.fetch(url, asked_for=True, fresh=fresh)
        outcome = await look_at(app, operator(), outcome)
    document = outcome.document
    shown = _show(document, view, outcome.url, shell.configuration.home) if document else None
    return _print(shell, outcome, shown, as_json)


@action()
async def extract(shell: Shell, files: list[str], *, as_json: bool) -> Exit:
    console, status = shell.console, Exit.DONE
    limits = shell.configuration.settings.acquisition
    async with Extractor(seconds=limits.extraction_seconds, at_once=limits.extraction_at_once) as extractor:
        async for file, read in _extracted(extractor, files, limits.extraction_at_once or _FILES_AT_ONCE):
            if isinstance(read, Unreadable):
                status = Exit.FAILED
                console.remark(say("paging.file_failed", file=file, why=read.detail))
                if as_json:
                    why = {"code": read.code, "detail": read.detail.render()}
                    console.json({"file": file, "title": None, "text": None} | why)
            elif as_json:
                console.json({"file": file, "title": read.title, "text": read.text})
            else:
                console.text(f"==> {file} <==\n{read.text}" if len(files) > 1 else read.text)
    return status


@action()
async def clear_cache(shell: Shell, place: str, *, as_json: bool) -> Exit:
    parse(place)
    async with shell.app() as app:
        cache = app.web.fetcher.cache
        is_a_page = "/" in place.strip().rstrip("/")
        count = await (cache.clear_url(place) if is_a_page else cache.clear_domain(place))
    if as_json:
        shell.console.json({"cleared": count})
    else:
        shell.console.say(say("paging.cleared", count=count))
    return Exit.DONE


async def _screenshot(shell: Shell, url: str, as_json: bool) -> Exit:
    async with shell.app() as app:
        taken = await app.web.fetcher.screenshot(url)
    if isinstance(taken, FetchOutcome):
        return _print(shell, taken, None, as_json)
    file = str(paging.save(shell.configuration.home, url, taken, ".png"))
    if as_json:
        shell.console.json({"ok": True, "code": "ok", "url": url, "file": file})
    else:
        shell.console.text(file)
    return Exit.DONE


def _print(shell: Shell, outcome: FetchOutcome, shown: _Shown | None, as_json: bool) -> Exit:
    if as_json:
        shell.console.json(outcome_json(outcome) | (shown.fields if shown else {}))
    elif shown:
        shell.console.text(shown.text)
    for remark in filter(None, (outcome.detail, shown.remark if shown else None)):
        shell.console.remark(remark)
    return Exit.DONE if outcome.ok else Exit.FAILED


def _show(document: Document, view: View, url: str, home: Path) -> _Shown:
    if view.offset is not None:
        window = paging.window(document, view.offset)
        more = say("paging.goes_on", offset=window.next_offset) if window.next_offset else None
        return _Shown(window.text, asdict(window), more)
    if view.outline:
        headings = paging.outline(document)
        lines = [f"{each.offset:>7}  {'  ' * (each.level - 1)}{each.text}" for each in headings]
        fields = {"text": None, "outline": [asdict(each) for each in headings]}
        return _Shown("\n".join(lines), fields, None if headings else say("paging.no_headings"))
    if view.chunks:
        chunks = paging.chunks(document)
        lines = [f"{each.number:>4}  {each.heading}: {each.opening}" for each in chunks]
        return _Shown("\n".join(lines), {"text": None, "chunks": [asdict(each) for each in chunks]})
    if view.chunk is not None:
        text = paging.read_chunk(document, view.chunk)
        return _Shown(text, {"text": text, "chunk": view.chunk})
    if view.digest:
        digest = paging.digest(document, view.about)
        missed = say("paging.no_match") if view.about and not digest.matches_query else None
        return _Shown(digest.text, asdict(digest), missed)
    if view.save:
        file = str(paging.save(home, url, f"{document.text}\n".encode(), ".txt"))
        return _Shown(file, {"text": None, "file": file})
    return _Shown(document.text)


async def _extracted(
    extractor: Extractor, files: list[str], at_once: int
) -> AsyncIterator[tuple[str, Document | Unreadable]]:
    """In the order given, with the next few already at the workers."""
    ahead: deque[asyncio.Task[Document | Unreadable]] = deque()
    for done, file in enumerate(files):
        for later in files[done + len(ahead) : done + at_once]:
            ahead.append(asyncio.create_task(_extract_file(extractor, Path(later))))
        yield file, await ahead.popleft()


async def _extract_file(extractor: Extractor, path: Path) -> Document | Unreadable:
    def content() -> bytes:
        with path.open("rb") as file:
            return file.read(LARGEST_BYTES + 1)

    try:
        read = await asyncio.to_thread(content)
    except OSError as error:
        return Unreadable("malformed", say("paging.cannot_open", why=error.strerror or ""))
    return await extractor.extract(read, content_type=None, name=path.name)
