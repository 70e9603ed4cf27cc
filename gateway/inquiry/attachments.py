"""Files attached in chat: checked when the command arrives, and fetched when its run starts."""

from collections.abc import Mapping, Sequence

from adapters.inbound import Attachment
from adapters.port import Adapter, CanDownload, DownloadFailed
from config.errors import Invalid
from config.phrases import say
from gateway.runs.snapshot import Snapshot
from storage.runs.journal import Job, Journal
from storage.runs.model import Outcome

MOST_FILES = 20
LARGEST_MEGABYTES = 20
_LARGEST_BYTES = LARGEST_MEGABYTES * 2**20


def check(attachments: Sequence[Attachment], *, sees_images: bool = False) -> None:
    if len(attachments) > MOST_FILES:
        raise Invalid(say("chat.too_many_files", given=len(attachments), most=MOST_FILES))
    for each in attachments:
        if (each.size or 0) > _LARGEST_BYTES:
            raise Invalid(say("chat.file_too_large", name=each.name, megabytes=LARGEST_MEGABYTES))
        medium = (each.media_type or "").partition("/")[0]
        if medium == "image" and not sees_images:
            raise Invalid(say("chat.file_needs_eyes", name=each.name))
        if medium in ("audio", "video"):
            raise Invalid(say("chat.file_unreadable", name=each.name))


def fetching_attachments(job: Job, adapters: Mapping[str, Adapter]) -> Job:
    async def fetch_then_work(journal: Journal) -> Outcome:
        for name, attachment in Snapshot.of(journal.run).downloads.items():
            if await journal.read(name) is not None:
                continue
            await journal.progress("downloading", 0)
            if not isinstance(adapter := adapters.get(journal.run.origin), CanDownload):
                raise DownloadFailed(say("chat.file_out_of_reach", name=attachment.name))
            await journal.keep(name, await adapter.download(attachment, _LARGEST_BYTES))
        return await job(journal)

    return fetch_then_work
