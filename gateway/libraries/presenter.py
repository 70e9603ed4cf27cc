"""How a run on a library looks."""

from typing import Any
from urllib.parse import urlsplit

from adapters.message import Block, Bullets, Link, Spans, Text, paragraph_of, spans_of
from adapters.text import shortened
from config.phrases import Phrase, say
from gateway.libraries import wording
from gateway.libraries.orders import LibraryOrder
from gateway.runs.presenter import FileFormat, Presenter, Shown
from research.libraries.model import Change, Hit
from storage.runs import files
from storage.runs.model import Run
from storage.transactions import Reader


def result_of(reader: Reader, run: Run) -> Change | wording.Findings | None:
    shape = wording.Findings if LibraryOrder.of(run).action == "search" else Change
    stored = files.read(reader, run.id, files.RESULT)
    return shape.model_validate_json(stored) if stored else None


class LibraryPresenter(Presenter):
    def label(self, run: Run) -> Phrase:
        return say(f"library.kind_{LibraryOrder.of(run).action}")

    def counts(self, run: Run) -> list[Phrase]:
        return [say("library.files", count=run.source_count)] if run.source_count else []

    def summary(self, reader: Reader, run: Run) -> Phrase | None:
        change = result_of(reader, run)
        return wording.summary_of(change) if isinstance(change, Change) else None

    def shown(self, reader: Reader, run: Run, language: str, *, in_a_chat: bool) -> Shown:
        blocks: list[Block] = []
        match result_of(reader, run):
            case Change() as change:
                blocks.append(paragraph_of(wording.summary_of(change), language))
                if skipped := wording.skipped_in(change):
                    blocks.append(Bullets(tuple(spans_of(line, language) for line in skipped)))
            case wording.Findings(hits=[]):
                blocks.append(paragraph_of(say("library.no_hits"), language))
            case wording.Findings(hits=hits):
                blocks.append(Bullets(tuple(map(_line, hits))))
        return Shown(tuple(blocks))

    def document(self, reader: Reader, run: Run, form: FileFormat, language: str | None) -> str | None:
        match result_of(reader, run):
            case Change() as change:
                lines = (wording.summary_of(change), *wording.skipped_in(change))
                return "\n- ".join(line.render(language or "en") for line in lines)
            case wording.Findings(hits=hits):
                return wording.hits_as_text(hits) or say("library.no_hits").render(language or "en")
        return None

    def json(self, reader: Reader, run: Run) -> dict[str, Any]:
        order = LibraryOrder.of(run)
        common = {"library": order.library, "action": order.action}
        match result_of(reader, run):
            case Change() as change:
                return common | wording.change_json(change)
            case wording.Findings(hits=hits):
                return common | {"items": list(map(wording.hit_json, hits))}
        return common


def _line(hit: Hit) -> Spans:
    title, url = shortened(hit.title, 90), wording.link_to(hit)
    # A page chooses its own title, so the reader is also shown where it is.
    where = "" if hit.title == hit.name else f" ({urlsplit(url).hostname if url else hit.name})"
    return (Link(title, url) if url else Text(title, "strong"), Text(f"{where}: {hit.excerpt}"))
