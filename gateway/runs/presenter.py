"""How one kind of run looks to people and to programs. `gateway.presenters` has one for each kind."""

from dataclasses import dataclass
from typing import Any, Literal

from adapters.message import Block, File, Paragraph, Text
from config.phrases import Phrase, say
from gateway.chat.buttons import Action
from storage.runs.model import Run
from storage.transactions import Reader

FileFormat = Literal["html", "md", "json"]
MEDIA_TYPES: dict[FileFormat, str] = {"md": "text/markdown", "html": "text/html", "json": "application/json"}


@dataclass(frozen=True)
class Shown:
    """What follows the headline of a run that has ended or waits at a gate."""

    blocks: tuple[Block, ...] = ()
    actions: tuple[Action, ...] = ()
    files: tuple[File, ...] = ()
    in_full: str | None = None
    """Markdown that a terminal prints in place of all this."""


class Presenter:
    """The defaults suit a run whose summary is all that it has to show."""

    def label(self, run: Run) -> Phrase:
        """Such as "Research, deep"."""
        raise NotImplementedError

    def remarks(self, run: Run) -> list[Phrase]:
        """What its asker should know from the start."""
        return []

    def counts(self, run: Run) -> list[Phrase]:
        return [say("chat.sources", count=run.source_count)] if run.source_count else []

    def shown(self, reader: Reader, run: Run, language: str, *, in_a_chat: bool) -> Shown | None:
        """None when the run is to end without a message."""
        return Shown((Paragraph((Text(run.summary),)),) if run.summary else ())

    def document(self, reader: Reader, run: Run, form: FileFormat, language: str | None) -> str | None:
        """Its report as Markdown or HTML, if it has one."""
        return None

    def json(self, reader: Reader, run: Run) -> dict[str, Any]:
        """Its fields beyond those that every run has."""
        return {}


def file_of(run: Run, form: FileFormat, text: str, *, name: str = "footnotes") -> File:
    return File(f"{name}-{run.id}.{form}", MEDIA_TYPES[form], text.encode())
