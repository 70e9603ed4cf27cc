"""Adding to a library and refreshing it, from a door that is no chat. Each is a run."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from adapters.inbound import Attachment
from config.errors import Invalid
from config.phrases import say
from gateway.inquiry import attachments
from gateway.libraries import access, orders
from gateway.runs.starting import Starter
from storage.runs import files
from storage.runs.model import Run
from storage.transactions import Transaction


@dataclass(frozen=True)
class Upload:
    attachment: Attachment
    packed: bytes = field(repr=False)

    @classmethod
    async def of(cls, name: str, media_type: str | None, content: bytes) -> "Upload":
        def prepare() -> Upload:
            digest = hashlib.sha256(content).hexdigest()
            return cls(Attachment(name, media_type, len(content), handle=digest), files.pack(content))

        return await asyncio.to_thread(prepare)


def add(
    tx: Transaction,
    starter: Starter,
    name: str,
    *,
    urls: Sequence[str] = (),
    uploads: Sequence[Upload] = (),
    max_pages: int | None = None,
) -> Run:
    """No path can be named: a caller over the network has no business with this machine's files."""
    if not (urls or uploads):
        raise Invalid(say("api.nothing_to_add"))
    attached = [each.attachment for each in uploads]
    attachments.check(attached)
    additions = orders.Additions(urls=urls, uploads=attached, max_pages=max_pages)
    order = orders.add(tx, starter.target(tx, name), additions, starter.services.settings)
    contents = dict(zip(order.downloads, (each.packed for each in uploads), strict=True))
    return starter.admit(tx, order, uploads=contents)


def refresh(tx: Transaction, starter: Starter, name: str) -> Run:
    library = access.changeable(tx, name, starter.person, starter.asking(tx).readers)
    return starter.admit(tx, orders.refresh(tx, library, starter.services.settings))
