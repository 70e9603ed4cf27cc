"""What lies behind a report: its footnotes, its log and its exports."""

import asyncio
from typing import Any

from aiohttp import web
from pydantic import BaseModel

from acquisition.documents import Document
from config.errors import NotFound
from config.phrases import say
from gateway.panel.footnotes import excerpts
from gateway.panel.page import get
from gateway.panel.runs import Opened, opened
from gateway.panel.visit import Visit
from gateway.runs import reports
from gateway.runs.presenter import FileFormat
from research.exports import wording
from research.exports.bibtex import to_bibtex
from research.exports.links import link_to
from research.report import paragraphs
from research.reporting.runlog import Reading
from research.sources import kept
from storage.runs import files

RIGHT_TO_LEFT = ("ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi")


class Export(BaseModel):
    format: FileFormat


def reader_values(shown: Opened, base: str) -> dict[str, Any]:
    """For reader.html. Its footnotes are under `base`."""
    report = shown.required_report()
    return {
        "shown": shown,
        "report": report,
        "base": base,
        "direction": "rtl" if report.language in RIGHT_TO_LEFT else "ltr",
        "wording": wording,
        "paragraphs": paragraphs,
        "link_to": link_to,
        "to_bibtex": to_bibtex,
    }


async def footnote_in(visit: Visit, shown: Opened, base: str, *, for_outsiders: bool = False) -> web.Response:
    """The reader's script asks for it bare. Outsiders see no more of a private source than is quoted."""
    if not (note := shown.footnotes.numbered(visit.params["number"])):
        raise NotFound(say("panel.no_such_page"))
    reading = shown.footnotes.reading_behind(note)
    is_withheld = for_outsiders and bool(reading and (reading.private or not note.source.is_on_the_web))
    document = await _kept(visit, shown, reading) if reading and not is_withheld else None
    values: dict[str, Any] = {
        "note": note,
        "excerpts": excerpts(note, document),
        "base": base,
        "wording": wording,
    }
    if "bare" in visit.url.query:
        return visit.fragment("footnote.html", **values)
    return await visit.render("footnote_page.html", for_outsiders=for_outsiders, **values)


async def _kept(visit: Visit, shown: Opened, reading: Reading) -> Document | None:
    content = await visit.app.database.read(files.read, shown.run.id, kept.file_name(reading))
    return await asyncio.to_thread(kept.document_in, content) if content else None


async def footnote(visit: Visit) -> web.Response:
    shown = await opened(visit)
    return await footnote_in(visit, shown, shown.path)


async def log(visit: Visit) -> web.Response:
    shown = await opened(visit)
    return await visit.render("log.html", shown=shown, tables=wording.log_tables(shown.required_report().log))


async def export(visit: Visit) -> web.Response:
    run, form = (await opened(visit)).run, visit.query(Export).format
    return visit.download(await visit.app.database.read(reports.exported, run.id, form))


PAGES = [
    get("/panel/runs/{id}/footnotes/{number}", footnote, "member"),
    get("/panel/runs/{id}/log", log, "member"),
    get("/panel/runs/{id}/export", export, "member"),
]
