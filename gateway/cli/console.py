"""Results on standard output, and everything else on standard error."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from adapters.text import harmless, one_line
from config.phrases import Phrase


@dataclass(frozen=True)
class Console:
    language: str = "en"

    def remark(self, phrase: Phrase) -> None:
        sys.stderr.write(f"{harmless(phrase.render(self.language))}\n")
        sys.stderr.flush()

    def say(self, phrase: Phrase) -> None:
        self.text(phrase.render(self.language))

    def text(self, text: str) -> None:
        sys.stdout.write(harmless(text).rstrip("\n") + "\n")
        sys.stdout.flush()

    def json(self, value: object) -> None:
        self.text(json.dumps(value))

    def confirm(self, done: Phrase, *, as_json: bool) -> None:
        if as_json:
            self.json({"ok": True, "detail": done.render()})
        else:
            self.say(done)

    def markdown(self, text: str) -> None:
        if sys.stdout.isatty():
            from rich.console import Console as Screen
            from rich.markdown import Markdown

            Screen().print(Markdown(harmless(text), hyperlinks=False))
        else:
            self.text(text)

    def table(self, header: Phrase, rows: Sequence[Sequence[str]]) -> None:
        """`header` has its columns' names with commas between them."""
        lines = [header.render(self.language).split(","), *([one_line(cell) for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        self.text("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))
