"""Where a report goes, and in which format."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from config.errors import FootnotesError, Invalid
from config.phrases import say
from config.spelling import suggestion
from gateway.cli.console import Console
from gateway.runs.presenter import MEDIA_TYPES, OTHER_NAMES, FileFormat

_FORMATS: dict[str, FileFormat] = {form: form for form in MEDIA_TYPES} | OTHER_NAMES


@dataclass(frozen=True)
class Output:
    form: FileFormat = "md"
    file: Path | None = None

    @classmethod
    def chosen(cls, form: str | None, file: Path | None) -> "Output":
        """Checked before any work is done."""
        name = (form or (file and file.suffix[1:]) or "md").lower()
        if name not in _FORMATS:
            raise Invalid(say("cli.unknown_format", typed=name, mend=suggestion(name, MEDIA_TYPES)))
        if file and (file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK)):
            raise Invalid(say("cli.bad_output", file=str(file)))
        if _FORMATS[name] == "docx" and file is None and sys.stdout.isatty():
            raise Invalid(say("export.needs_a_file"))
        return cls(_FORMATS[name], file)

    def write(self, console: Console, run_id: str, content: bytes) -> None:
        if self.file is None and self.form == "docx":
            sys.stdout.buffer.write(content)
            return
        if self.file is None:
            (console.markdown if self.form == "md" else console.text)(content.decode())
            return
        try:
            self.file.write_bytes(content)
        except OSError as error:
            why = error.strerror or ""
            raise FootnotesError(say("cli.cannot_write", file=str(self.file), why=why, run=run_id)) from error
        console.remark(say("cli.written", file=str(self.file)))
