"""How one kind of run looks to people and to programs. `gateway.presenters` has one for each kind."""

from dataclasses import dataclass
from typing import Any, Literal

from adapters.message import Block, File, Paragraph, Text
from config.phrases import Phrase, say
from gateway.chat.buttons import Action
from storage.runs.model import Run
from storage.transactions import Reader

FileFormat = Literal["html", "md", "docx", "json", "bib"]
MEDIA_TYPES: dict[FileFormat, str] = {
    "md": "text/markdown",
    "html": "text/html",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "json": "application/json",
    "bib": "application/x-bibtex",
}
OTHER_NAMES: dict[str, FileFormat] = {
    "markdown": "md",
    "txt": "md",
    "htm": "html",
    "word": "docx",
    "bibtex": "bib",
}


@dataclass(frozen=True)
class Shown:
    """What follows the headline of a run that has ended or waits at a gate."""

    blocks: tuple[Block, ...] = ()
    actions: tuple[Action, ...] = ()
    files: tuple[File, ...] = ()
    in_full: str | None = None
    """Markdown that a terminal prints in place of all this."""
    exported_as: FileFormat | None = None
    """The run's report goes with it too, in this format."""


class Presenter:
    """The defaults suit a run whose summary is all that it has to show."""

    formats: tuple[FileFormat, ...] = ("md", "json")
    """Those in which it can be exported."""

    def label(self, run: Run) -> Phrase:
        """Such as "Research, deep"."""
        raise NotImplementedError

    def remarks(self, run: Run) -> list[Phrase]:
        """What its asker should know from the start."""
        return []

    def counts(self, run: Run) -> list[Phrase]:
        return [say("chat.sources", count=run.source_count)] if run.source_count else []

    def summary(self, reader: Reader, run: Run) -> Phrase | None:
        """`Run.summary` in no language yet, where the product worded it. An answer has its own language."""
        return None

    def shown(self, reader: Reader, run: Run, language: str, *, in_a_chat: bool) -> Shown | None:
        """None when the run is to end without a message."""
        return Shown((Paragraph((Text(run.summary),)),) if run.summary else ())

    def document(
        self, reader: Reader, run: Run, form: FileFormat, language: str | None
    ) -> str | bytes | None:
        """Its report, if it has one, in any of its formats but JSON."""
        return None

    def json(self, reader: Reader, run: Run) -> dict[str, Any]:
        """Its fields beyond those that every run has."""
        return {}


def file_of(run: Run, form: FileFormat, content: str | bytes, *, name: str = "footnotes") -> File:
    return File(
        f"{name}-{run.id}.{form}",
        MEDIA_TYPES[form],
        content.encode() if isinstance(content, str) else content,
    )
