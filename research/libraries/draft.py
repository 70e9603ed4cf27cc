"""What a run has read for a library. It is stored as it comes, so a crash loses little."""

import asyncio
from collections.abc import Sequence

from sqlalchemy import select

from acquisition.documents import Document
from research.libraries import queries
from research.libraries.model import Origin
from research.libraries.tables import drafts, texts
from research.libraries.texts import Packed, pack
from research.libraries.versions import LibraryFull
from storage.database import Database
from storage.runs import life
from storage.runs.journal import Journal
from storage.transactions import Reader, Transaction

_FILES_IN_A_WRITE = 32
_BYTES_IN_A_WRITE = 4 * 2**20


class Draft:
    def __init__(self, database: Database, journal: Journal, library: str, allowance: int) -> None:
        self._database = database
        self._library = library
        self._allowance = allowance
        self._unwritten: list[tuple[Origin, str, str, Packed]] = []
        self._size = 0
        self.journal = journal

    async def marks(self, origin: Origin) -> dict[str, str]:
        """Of the origin's files, in the library or drafted before a restart."""

        def read(reader: Reader) -> dict[str, str]:
            ours = (drafts.c.run_id == self.journal.run.id, drafts.c.label == origin.label)
            drafted = reader.all(select(drafts.c.name, drafts.c.mark).where(*ours))
            return queries.marks(reader, self._library, origin) | {row.name: row.mark for row in drafted}

        return await self._database.read(read)

    async def add(self, origin: Origin, name: str, document: Document, mark: str = "") -> None:
        packed = await asyncio.to_thread(pack, document)
        self._size += packed.size
        if self._size > self._allowance:
            raise LibraryFull(self._library, self._allowance)
        self._unwritten.append((origin, name, mark, packed))
        unwritten_bytes = sum(len(each.content) for *_, each in self._unwritten)
        if len(self._unwritten) >= _FILES_IN_A_WRITE or unwritten_bytes >= _BYTES_IN_A_WRITE:
            await self.flush()

    async def flush(self) -> None:
        batch, self._unwritten = self._unwritten, []
        if batch:
            await self._database.write(self._write, batch)

    def _write(self, tx: Transaction, batch: Sequence[tuple[Origin, str, str, Packed]]) -> None:
        run, names = self.journal.run, [name for _, name, _, _ in batch]
        redrafted = tx.execute(drafts.delete().where(drafts.c.run_id == run.id, drafts.c.name.in_(names)))
        life.note_progress(tx, run, fruitful=redrafted < len(batch))
        for origin, name, mark, packed in batch:
            tx.insert_if_new(texts, digest=packed.digest, packed=packed.content)
            tx.insert_if_new(
                drafts,
                run_id=run.id,
                name=name,
                label=origin.label,
                title=packed.title,
                digest=packed.digest,
                content_hash=packed.content_hash,
                size=packed.size,
                read_at=tx.now,
                mark=mark,
            )
