from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from adapters.text import shortened
from config.addresses import Address
from config.phrases import Phrase, say
from config.sizes import MEBIBYTE
from gateway.cli.actions.working import start_and_work
from gateway.cli.operator import operator
from gateway.cli.output import Output
from gateway.cli.running import Exit, Shell, action
from gateway.libraries import access, managing, orders, wording
from gateway.projects import service as projects
from gateway.projects.options import read_changes
from research.libraries import queries
from research.sources.scope import printable
from storage.transactions import Reader, Transaction


@dataclass(frozen=True)
class Terms:
    """As they were typed. None leaves one as it is."""

    local_only: bool | None
    channels: str | None
    project: str | None

    def read(self, tx: Transaction) -> dict[str, Any]:
        terms: dict[str, Any] = {} if self.local_only is None else {"local_only": self.local_only}
        if self.project is not None:
            terms["project"] = projects.checked_name(self.project)
        if self.channels is not None:
            is_open = self.channels.lower() == "everyone"
            typed = [] if is_open else self.channels.replace(",", " ").split() or [""]
            terms["channels"] = tuple(managing.chat_at(tx, Address.parse(each)) for each in typed)
        return terms


@action()
async def add(
    shell: Shell,
    name: str,
    sources: Sequence[str],
    terms: Terms,
    max_pages: int | None,
    delay_ms: int | None,
    *,
    as_json: bool,
) -> Exit:
    paths, urls = [each for each in sources if "://" not in each], [each for each in sources if "://" in each]
    additions = orders.Additions(paths, urls, max_pages=max_pages, delay_ms=delay_ms)

    def prepare(tx: Transaction) -> orders.LibraryOrder:
        target, wanted = access.target(tx, name, operator(), None), terms.read(tx)
        if target.first_version:  # its terms hold before anything new is in it
            managing.set_terms(tx, target.name, operator(), **wanted)
        return orders.add(tx, target.model_copy(update=wanted), additions, app.services.settings)

    async with shell.app() as app:
        order = await app.database.write(prepare)
        return await start_and_work(shell, app, lambda _: order, Output(), as_json=as_json)


@action()
async def refresh(shell: Shell, name: str, *, as_json: bool) -> Exit:
    def order(reader: Reader) -> orders.LibraryOrder:
        return orders.refresh(reader, access.readable(reader, name, None), app.services.settings)

    async with shell.app() as app:
        return await start_and_work(shell, app, order, Output(), as_json=as_json)


@action()
async def list_libraries(shell: Shell, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        items = await app.database.read(
            lambda r: [managing.library_json(r, each) for each in queries.every(r)]
        )
    if as_json:
        shell.console.json({"items": items, "next": None})
        return Exit.DONE
    if items:
        shell.console.table(say("library.header"), [_library_row(each) for each in items])
    shell.console.remark(say("library.line_manual"))
    return Exit.DONE


@action()
async def search(shell: Shell, name: str, words: str, limit: int, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        hits = await app.librarian.search(await app.database.read(orders.search, name, words, None), limit)
    if as_json:
        shell.console.json({"items": [wording.hit_json(hit) for hit in hits], "next": None})
    elif hits:
        shell.console.text(wording.hits_as_text(hits))
    else:
        shell.console.remark(say("library.no_hits"))
    return Exit.DONE


@action()
async def set_terms(shell: Shell, name: str, terms: Terms, *, as_json: bool) -> Exit:
    def change(tx: Transaction) -> dict[str, Any]:
        managing.set_terms(tx, access.readable(tx, name, None).name, operator(), **terms.read(tx))
        return managing.library_json(tx, access.readable(tx, name, None))

    async with shell.app() as app:
        item = await app.database.write(change)
    if as_json:
        shell.console.json(item)
    else:
        shell.console.table(say("library.header"), [_library_row(item)])
    return Exit.DONE


@action()
async def remove(shell: Shell, name: str, source: str | None, *, as_json: bool) -> Exit:
    def change(tx: Transaction) -> Phrase:
        library = access.readable(tx, name, None)
        if source is None:
            return managing.remove(tx, library, operator())
        return managing.remove_origin(tx, library, [printable(source), orders.resolved(source)], operator())

    async with shell.app() as app:
        done = await app.database.write(change)
        await app.libraries.prune()
    shell.console.confirm(done, as_json=as_json)
    return Exit.DONE


@action()
async def list_projects(shell: Shell, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        return _show_projects(shell, await app.database.read(projects.every), as_json=as_json)


@action()
async def set_project(shell: Shell, name: str, typed: str, *, as_json: bool) -> Exit:
    changes = read_changes(typed)
    async with shell.app() as app:
        project = await app.database.write(projects.change, name, changes, operator(), app.services.settings)
    if as_json:
        shell.console.json(project.as_json())
        return Exit.DONE
    return _show_projects(shell, [project], as_json=False)


@action()
async def remove_project(shell: Shell, name: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        shell.console.confirm(await app.database.write(projects.remove, name, operator()), as_json=as_json)
        return Exit.DONE


def _show_projects(shell: Shell, found: Sequence[projects.Project], *, as_json: bool) -> Exit:
    if as_json:
        shell.console.json({"items": [each.as_json() for each in found], "next": None})
    else:
        rows = [(p.name, str(p.options), ", ".join(p.libraries), ", ".join(p.channels)) for p in found]
        shell.console.table(say("project.header"), [[cell or "-" for cell in row] for row in rows])
    return Exit.DONE


def _library_row(item: dict[str, Any]) -> list[str]:
    limits = " ".join([*(["local_only"] if item["local_only"] else []), *item["channels"]])
    sources = shortened(", ".join(each["label"] for each in item["sources"]), 60)
    size = f"{item['bytes'] / MEBIBYTE:.1f} MiB"
    return [
        item["name"],
        str(item["files"]),
        size,
        str(item["version"]),
        item["project"],
        limits or "-",
        sources,
    ]
