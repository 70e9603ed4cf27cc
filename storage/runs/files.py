"""What a run keeps: its result, its sources' texts, its attachments. They go when the run does."""

import zlib

from sqlalchemy import bindparam, select

from config.ids import RunId
from storage.runs.tables import files
from storage.transactions import Reader, Transaction

RESULT = "result"

_CONTENT = select(files.c.content).filter_by(run_id=bindparam("run"), name=bindparam("name"))


def pack(content: bytes) -> bytes:
    return zlib.compress(content, level=1)


def unpack(packed: bytes) -> bytes:
    return zlib.decompress(packed)


def keep(tx: Transaction, run_id: RunId, name: str, packed: bytes) -> None:
    """A file never changes: the first content under a name stays."""
    tx.insert_if_new(files, run_id=run_id, name=name, content=packed)


def read(reader: Reader, run_id: RunId, name: str) -> bytes | None:
    packed = reader.value(_CONTENT, run=run_id, name=name)
    return None if packed is None else unpack(packed)
