"""Libraries: their sources, their search, and adding to them."""

import asyncio
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from pydantic import BaseModel
from sqlalchemy import func, select

from config.addresses import Address
from config.errors import Invalid, NotFound
from config.phrases import Phrase, say
from config.sizes import MEBIBYTE
from gateway.access.people import Person
from gateway.access.visibility import Readers
from gateway.inquiry.attachments import LARGEST_MEGABYTES, MOST_FILES
from gateway.libraries import access, managing, ordering, orders, wording
from gateway.libraries.orders import LibraryOrder
from gateway.libraries.presenter import result_of
from gateway.panel.admin.reading import whole_number
from gateway.panel.page import Nav, get, post
from gateway.panel.visit import Visit
from gateway.projects import service as projects
from research.libraries import queries
from research.libraries.model import Change, Library
from research.libraries.versions import ALLOWANCE
from storage.runs.model import ENDED, Run
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction

PATH = "/panel/libraries"
MEGABYTES_AT_ONCE = 100
MOST_HITS = 20
MOST_WORK_SHOWN = 4
_LATEST_RUNS = 2000  # no index finds a library's runs, so only these are looked through


class Search(BaseModel):
    q: str = ""


@dataclass(frozen=True)
class Work:
    run: Run
    library: str
    lines: list[Phrase]

    @property
    def is_under_way(self) -> bool:
        return self.run.status not in ENDED


async def _list(visit: Visit) -> web.Response:
    def look(reader: Reader) -> tuple[list[Library], list[Work]]:
        readers = Readers.only(reader, visit.person)
        return access.visible(reader, readers), _recent_work(reader, readers)

    libraries, work = await visit.app.database.read(look)
    return await visit.render("admin/libraries.html", libraries=libraries, work=work, limits=_limits(visit))


async def _show(visit: Visit) -> web.Response:
    name, words = visit.params["name"], visit.query(Search).q

    def look(reader: Reader) -> dict[str, Any]:
        readers = Readers.only(reader, visit.person)
        library = _found(reader, name, readers)
        return {
            "library": library,
            "may_change": access.owns(visit.person, library),
            "origins": queries.origins_of(reader, library.name),
            "channels": managing.addresses(reader, library.channels),
            "work": [each for each in _recent_work(reader, readers) if each.library == library.name],
        }

    shown = await visit.app.database.read(look)
    return await visit.render(
        "admin/library.html", **shown, **await _hits(visit, words), limits=_limits(visit)
    )


async def _hits(visit: Visit, words: str) -> dict[str, Any]:
    def order(reader: Reader) -> LibraryOrder:
        return orders.search(reader, visit.params["name"], words, Readers.only(reader, visit.person))

    try:
        hits = (
            await visit.app.librarian.search(await visit.app.database.read(order), MOST_HITS) if words else []
        )
    except Invalid as error:
        return {"words": words, "hits": [], "why_none": error.phrase}
    linked = [(hit, wording.link_to(hit)) for hit in hits]
    return {"words": words, "hits": linked, "why_none": say("library.no_hits")}


async def _add(visit: Visit) -> web.Response:
    sent = (each for each in visit.form.getall("files", []) if isinstance(each, web.FileField))
    uploads = [
        await ordering.Upload.of(each.filename, each.content_type, await asyncio.to_thread(each.file.read))
        for each in sent
    ]
    urls = visit.text("url").split()
    if not (uploads or urls):
        raise Invalid(say("admin.nothing_chosen"))
    await visit.app.database.write(
        ordering.add,
        visit.starter,
        visit.text("name"),
        urls=urls,
        uploads=uploads,
        max_pages=whole_number(visit, "pages"),
    )
    return await visit.redirect(visit.back)


async def _refresh(visit: Visit) -> web.Response:
    await visit.app.database.write(ordering.refresh, visit.starter, visit.params["name"])
    return await visit.redirect(visit.back)


async def _remove(visit: Visit) -> web.Response:
    source = visit.text("source")

    def remove(tx: Transaction) -> Phrase:
        library = _changeable(tx, visit.params["name"], visit.person)
        if source:
            return managing.remove_origin(tx, library, [source], visit.person)
        return managing.remove(tx, library, visit.person)

    done = await visit.app.database.write(remove)
    await visit.app.libraries.prune()
    return await visit.redirect(visit.back if source else PATH, done)


async def _set_terms(visit: Visit) -> web.Response:
    """As in chat, its creator says who may read it. The rest is an admin's to say."""
    person, typed = visit.person, visit.text("channels").replace(",", " ").split()

    def change(tx: Transaction) -> None:
        library = _changeable(tx, visit.params["name"], person)
        present = dict(zip(managing.addresses(tx, library.channels), library.channels, strict=True))
        if typed != list(present):
            channels = [present.get(each) or managing.chat_at(tx, Address.parse(each)) for each in typed]
            managing.set_terms(tx, library.name, person, channels=channels)
        if person.is_admin:
            local_only = bool(visit.text("local_only"))
            managing.set_terms(
                tx,
                library.name,
                person,
                local_only=None if local_only == library.local_only else local_only,
                project=projects.checked_name(visit.text("project")),
            )

    await visit.app.database.write(change)
    return await visit.redirect(visit.back, say("admin.saved"))


def _found(reader: Reader, name: str, readers: Readers) -> Library:
    try:
        return access.readable(reader, name, readers)
    except Invalid as error:
        raise NotFound(error.phrase) from error


def _changeable(reader: Reader, name: str, person: Person) -> Library:
    return access.changeable(reader, name, person, Readers.only(reader, person))


def _recent_work(reader: Reader, readers: Readers) -> list[Work]:
    is_recent = runs.c.serial > (reader.value(select(func.max(runs.c.serial))) or 0) - _LATEST_RUNS
    found = readers.runs(reader, is_recent, runs.c.kind == "library", limit=5 * MOST_WORK_SHOWN)
    changes = [run for run in found if LibraryOrder.of(run).target]
    return [_work(reader, run) for run in changes[:MOST_WORK_SHOWN]]


def _work(reader: Reader, run: Run) -> Work:
    change = result_of(reader, run)
    told = [wording.summary_of(change), *wording.skipped_in(change)] if isinstance(change, Change) else []
    return Work(run, LibraryOrder.of(run).library, [*told, *filter(None, [run.detail])])


def _limits(visit: Visit) -> dict[str, int]:
    return {
        "files": MOST_FILES,
        "each": LARGEST_MEGABYTES,
        "together": MEGABYTES_AT_ONCE,
        "library": ALLOWANCE // MEBIBYTE,
        "pages": visit.app.services.settings.crawl.library_max_pages,
    }


PAGES = [
    get(PATH, _list, "member", Nav(say("admin.libraries"), "book")),
    post(PATH, _add, "member", largest_body=MEGABYTES_AT_ONCE * MEBIBYTE),
    get(PATH + "/{name}", _show, "member"),
    post(PATH + "/{name}/refresh", _refresh, "member"),
    post(PATH + "/{name}/remove", _remove, "member"),
    post(PATH + "/{name}/terms", _set_terms, "member"),
]
