"""Libraries: listing, adding to, refreshing, searching, limiting and removing them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Literal

from aiohttp import web
from pydantic import AfterValidator, Field

from config.errors import Forbidden, Invalid, NotFound
from config.phrases import Phrase, say
from config.settings.section import Many, WrittenAddress
from gateway.access.people import Person
from gateway.access.visibility import Readers
from gateway.http.api.call import Call
from gateway.http.api.operation import Json, Operations
from gateway.http.api.reading import Input, Paging
from gateway.http.api.replies import Page
from gateway.libraries import access, managing, ordering, orders, wording
from gateway.libraries.ordering import Upload
from gateway.projects.service import checked_name
from gateway.shapes import Done, Reply
from gateway.shapes.runs import Passage, Run
from research.libraries import model
from storage.transactions import Reader, Transaction

api = Operations("libraries", needs="members")


class Sites(Input):
    name: str
    """Of the library, which is begun if there is none."""
    urls: Many[str] = Field(min_length=1, max_length=20)
    """Each is crawled under its own path."""
    max_pages: int | None = Field(None, ge=1)


class Terms(Input):
    """What is left out stays as it is."""

    channels: Many[WrittenAddress] | None = Field(None, max_length=100)
    """The chats that may read it. With an empty list, all may."""
    local_only: bool | None = None
    """Whether its excerpts may go only to models on this machine. For admins."""
    project: Annotated[str, AfterValidator(checked_name)] | None = None
    """For admins."""


class PassagesQuery(Input):
    q: str = Field(min_length=1, max_length=orders.LONGEST_QUERY)
    limit: int = Field(10, ge=1, le=50)


class RemovalQuery(Input):
    source: str | None = None
    """The label of one source, to take out only that."""


class LibrarySource(Reply):
    kind: Literal["folder", "file", "upload", "site"]
    label: str
    location: str | None
    """Shown to admins."""


class Library(Reply):
    name: str
    version: int
    files: int
    bytes: int
    project: str
    creator: str
    local_only: bool
    limited: bool
    """Only some chats may read it."""
    channels: list[str]
    """Those chats. Shown to its creator and to admins."""
    sources: list[LibrarySource]
    changed_at: datetime


@api("GET", "/libraries", Page[Library])
async def list_libraries(call: Call, query: Paging) -> Json:
    """List the libraries that the caller may read."""

    def listed(reader: Reader) -> Json:
        page = query.page(access.visible(reader, Readers.only(reader, call.person)))
        return page | {"items": [_as_json(reader, each, call.person) for each in page["items"]]}

    return await call.database.read(listed)


@api(
    "POST",
    "/libraries",
    Run,
    status=202,
    keyed=True,
    example={"name": "guide", "urls": ["https://docs.example/guide/"]},
)
async def add_sites(call: Call, body: Sites) -> web.Response:
    """Add sites to a library."""
    return await call.start_once(
        lambda tx: ordering.add(tx, call.starter, body.name, urls=body.urls, max_pages=body.max_pages)
    )


@api("POST", "/libraries/{name}/files", Run, status=202, keyed=True)
async def upload_files(call: Call, name: str, uploads: list[Upload]) -> web.Response:
    """Upload files to a library, which is begun if there is none."""
    return await call.start_once(lambda tx: ordering.add(tx, call.starter, name, uploads=uploads))


@api("GET", "/libraries/{name}", Library)
async def get_library(call: Call, name: str) -> Json:
    """Read a library."""

    def found(reader: Reader) -> Json:
        return _as_json(reader, access.readable(reader, name, Readers.only(reader, call.person)), call.person)

    with _named_in_the_path():
        return await call.database.read(found)


@api("POST", "/libraries/{name}/refresh", Run, status=202, keyed=True)
async def refresh_library(call: Call, name: str) -> web.Response:
    """Look at a library's sites and folders again."""
    with _named_in_the_path():
        return await call.start_once(lambda tx: ordering.refresh(tx, call.starter, name))


@api("GET", "/libraries/{name}/search", Page[Passage])
async def search_library(call: Call, name: str, query: PassagesQuery) -> Json:
    """Find a library's passages, best first.

    `manual`, the product's own documentation, can always be searched.
    """
    with _named_in_the_path():
        order = await call.database.read(
            lambda r: orders.search(r, name, query.q, Readers.only(r, call.person))
        )
    hits = await call.app.librarian.search(order, query.limit)
    return {"items": [wording.hit_json(hit) for hit in hits], "next": None}


@api("PATCH", "/libraries/{name}", Library)
async def set_library_terms(call: Call, name: str, body: Terms) -> Json:
    """Change who may read a library."""
    if not call.person.is_admin and (body.local_only is not None or body.project):
        raise Forbidden(say("access.admins_only"))

    def change(tx: Transaction) -> None:
        library = _changeable(tx, name, call.person)
        chats = None if body.channels is None else [managing.chat_at(tx, each) for each in body.channels]
        managing.set_terms(
            tx, library.name, call.person, channels=chats, local_only=body.local_only, project=body.project
        )

    await call.database.write(change)
    return await get_library(call, name)


@api("DELETE", "/libraries/{name}", Done)
async def remove_library(call: Call, name: str, query: RemovalQuery) -> Json:
    """Remove a library, or one of its sources."""

    def change(tx: Transaction) -> Phrase:
        library = _changeable(tx, name, call.person)
        if query.source is None:
            return managing.remove(tx, library, call.person)
        return managing.remove_origin(tx, library, [query.source], call.person)

    done = await call.database.write(change)
    await call.app.libraries.prune()
    return {"detail": done.render()}


def _changeable(reader: Reader, name: str, person: Person) -> model.Library:
    with _named_in_the_path():
        return access.changeable(reader, name, person, Readers.only(reader, person))


@contextmanager
def _named_in_the_path() -> Iterator[None]:
    """An unknown library is a wrong value in a body, and a missing resource in a path."""
    try:
        yield
    except Invalid as error:
        raise NotFound(error.phrase, code=error.code) if error.code == "unknown_library" else error from None


def _as_json(reader: Reader, library: model.Library, person: Person) -> Json:
    shown: Json = managing.library_json(reader, library) | {"limited": bool(library.channels)}
    if not person.is_admin:
        shown["sources"] = [each | {"location": None} for each in shown["sources"]]
        if library.creator not in person.accounts:
            shown["channels"] = []
    return shown
