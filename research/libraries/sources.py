"""A library's version as the place where a run reads."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from research.libraries.store import Heartbeat, Libraries
from research.reporting.runlog import Query
from research.sources.port import Found, Opening, Read, read_file
from research.sources.scope import chosen
from research.spec import Scope

if TYPE_CHECKING:
    from research.libraries.edition import Edition


@dataclass
class LibrarySources:
    """Every page counts as private, a crawled one too, so none of its words can enter an outside query."""

    libraries: Libraries
    scope: Scope
    heartbeat: Heartbeat
    name = "files"
    is_outside = False

    async def open(self) -> Opening:
        await self._edition()
        return Opening()

    async def search(self, query: str, limit: int) -> Found:
        edition, typed = await self._edition(), self.scope.files
        among = frozenset(chosen(typed, [file.name for file in edition.files])) if typed else None
        leads = tuple(place.file.name for place in await self.libraries.places(edition, query, limit, among))
        return Found(Query(query, len(leads)), leads)

    async def read(self, url: str) -> Read:
        file = next(file for file in (await self._edition()).files if file.name == url)
        [document] = await self.libraries.documents([file])
        return read_file(url, document, file.read_at)

    async def _edition(self) -> "Edition":
        assert self.scope.library
        assert self.scope.library_version
        return await self.libraries.edition(self.scope.library, self.scope.library_version, self.heartbeat)
