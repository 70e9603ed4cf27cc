"""Reading an origin into a draft: only what is new or has changed."""

import asyncio
import os
from collections.abc import Mapping
from pathlib import Path

from acquisition.crawling import Crawl, Known, Page, known_after, read_page
from acquisition.documents import Document, Unreadable
from acquisition.fetching.reading import Extracts
from config.errors import Invalid
from config.ids import RunId
from config.phrases import Phrase, say, sentences
from research.libraries.draft import Draft
from research.libraries.model import Harvest, Origin, Skipped
from research.sources.folder import extract_files, version_of
from research.sources.scope import files_in_folder

_FILES_IN_A_REPORT = 25


async def from_disk(draft: Draft, origin: Origin, extractor: Extracts) -> Harvest:
    try:
        paths = await asyncio.to_thread(_paths, origin)
    except Invalid:  # as when a share is not mounted, which is no reason to empty the library
        return Harvest(origin=origin, failure=say("library.origin_missing", origin=origin.label))
    known, marks = await draft.marks(origin), await asyncio.to_thread(_marks, paths)
    changed = {name: path for name, path in paths.items() if known.get(name) != marks[name]}
    skipped: list[Skipped] = []
    done = len(paths) - len(changed)

    async def take(name: str, extracted: Document | Unreadable) -> None:
        nonlocal done
        if isinstance(extracted, Unreadable):
            skipped.append(Skipped(name=name, code=extracted.code, detail=extracted.detail))
            return
        await draft.add(origin, name, extracted, marks[name])
        done += 1
        if done % _FILES_IN_A_REPORT == 0:
            await draft.journal.progress("reading", done)

    await draft.journal.progress("reading", done)
    await extract_files(changed, extractor, take)
    gone = await asyncio.to_thread(_deleted, origin, known.keys() - paths.keys())
    skipped.sort(key=lambda each: each.name)
    failure = None if done else _nothing_read(origin, skipped[0].detail)
    return Harvest(origin=origin, gone=gone, skipped=tuple(skipped), failure=failure)


async def from_upload(draft: Draft, origin: Origin, extracted: Document | Unreadable) -> Harvest:
    if isinstance(extracted, Unreadable):
        return Harvest(origin=origin, failure=_nothing_read(origin, extracted.detail))
    await draft.add(origin, origin.label, extracted)
    return Harvest(origin=origin)


async def from_crawl(draft: Draft, origin: Origin, crawl: Crawl) -> Harvest:
    """A page goes only when the site says that it is gone, and not when all its pages seem to be."""
    if crawl.failure:
        return Harvest(origin=origin, failure=_nothing_read(origin, crawl.failure))
    for page in crawl.pages:
        if page.is_read:
            await _take_page(draft, origin, crawl, page)
    return Harvest(
        origin=origin,
        gone=tuple(page.url for page in crawl.pages if page.is_gone),
        skipped=tuple(
            Skipped(
                name=page.url, code=page.outcome.code, detail=page.outcome.detail or say("library.unread")
            )
            for page in crawl.failed
        ),
        cut_short=crawl.coverage if crawl.next_spec else None,
        from_private_host=any(page.outcome.private for page in crawl.pages if page.is_read),
    )


def known_from(marks: Mapping[str, str]) -> dict[str, Known]:
    return {url: Known.model_validate_json(mark) for url, mark in marks.items()}


async def _take_page(draft: Draft, origin: Origin, crawl: Crawl, page: Page) -> None:
    """A page that was not modified has no text in this run, and stays as it is."""
    kept: dict[str, bytes | None] = {}

    async def read_once(run_id: RunId, name: str) -> bytes | None:
        if name not in kept:
            kept[name] = await draft.journal.read(name, of=run_id)
        return kept[name]

    if document := await read_page(read_once, page.url, page):
        known = await known_after(read_once, crawl.model_copy(update={"pages": (page,)}), {})
        await draft.add(origin, page.url, document, known[page.url].model_dump_json(exclude={"kept_in"}))


def _paths(origin: Origin) -> dict[str, Path]:
    if origin.kind == "folder":
        return {f"{origin.label}/{name}": path for name, path in files_in_folder(origin.location).items()}
    return {origin.label: Path(origin.location)}


def _marks(paths: Mapping[str, Path]) -> dict[str, str]:
    return {name: "{1} {2}".format(*version_of(path)) for name, path in paths.items()}


def _deleted(origin: Origin, unlisted: set[str]) -> tuple[str, ...]:
    """A file in a subfolder that may not be listed just now is not deleted."""

    def is_out_of_reach(name: str) -> bool:
        try:
            os.lstat(Path(origin.location, name.removeprefix(f"{origin.label}/")))
        except OSError as error:
            return not isinstance(error, FileNotFoundError | NotADirectoryError)
        return False

    return tuple(name for name in sorted(unlisted) if not is_out_of_reach(name))


def _nothing_read(origin: Origin, why: Phrase) -> Phrase:
    return sentences(say("library.origin_unread", origin=origin.label), why)
