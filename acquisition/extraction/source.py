"""What a reader is given, and how it gives up."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from acquisition.documents import Unreadable, UnreadableCode
from config.phrases import Phrase


@dataclass(frozen=True)
class Source:
    content: bytes
    content_type: str
    name: str
    """The final URL, or the file's name."""

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].partition(",")[0].strip().lower()

    @property
    def is_web_page(self) -> bool:
        return self.name.lower().startswith(("http://", "https://"))

    @property
    def path(self) -> PurePosixPath:
        if not self.is_web_page:
            return PurePosixPath(self.name.replace("\\", "/"))
        host, _, path = self.name.partition("#")[0].partition("?")[0].partition("//")[2].partition("/")
        return PurePosixPath(unquote(path).strip("/") or host)


class CannotRead(Exception):
    def __init__(self, code: UnreadableCode, detail: Phrase) -> None:
        super().__init__(code)
        self.outcome = Unreadable(code, detail)
