"""Files that came with the question."""

from collections.abc import Iterable
from dataclasses import replace

from acquisition.documents import Unreadable
from acquisition.fetching.reading import Extracts
from config.clock import Clock
from config.phrases import say
from research.sight.kinds import kind_of_picture
from research.sources.port import Opening, Read, read_file
from research.spec import Attached, ResearchSpec
from storage.runs.journal import Journal


class Attachments:
    name = "attachments"
    is_outside = False

    def __init__(self, spec: ResearchSpec, journal: Journal, extractor: Extracts, clock: Clock) -> None:
        self._files = _by_distinct_name(spec.scope.attachments)
        self._follows = spec.follows
        self._journal = journal
        self._extractor = extractor
        self._clock = clock

    async def open(self) -> Opening:
        """A file that came with an earlier question is among that run's sources instead."""
        files = self._files.items()
        return Opening(
            tuple([name for name, each in files if not self._follows or await self._content(each)])
        )

    async def search(self, query: str, limit: int) -> None:
        return None

    async def read(self, url: str) -> Read:
        attached = self._files[url]
        content = await self._content(attached)
        if content is None:
            return read_file(url, Unreadable("no_text", say("research.file_gone")), self._clock.now())
        extracted = await self._extractor.extract(
            content, content_type=attached.media_type, name=attached.name
        )
        read = read_file(url, extracted, self._clock.now())
        return (
            replace(read, picture=content)
            if read.reading.code == "no_text" and kind_of_picture(content)
            else read
        )

    async def _content(self, attached: Attached) -> bytes | None:
        """A child run reads its parent's."""
        return await self._journal.read(attached.file, of=self._journal.run.parent_id)


def _by_distinct_name(attachments: Iterable[Attached]) -> dict[str, Attached]:
    named: dict[str, Attached] = {}
    for number, attached in enumerate(attachments, 1):
        name = attached.name.rpartition("/")[2] or str(number)  # so that no name passes for a web address
        named[f"{name} ({number})" if name in named else name] = attached
    return named
