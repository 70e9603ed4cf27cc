"""Files to Slack and from it."""

import json

import structlog

from adapters.download import download
from adapters.failures import unclear_answer
from adapters.inbound import Attachment
from adapters.message import File
from adapters.outbound import Delivered, Refused, SendResult, Target
from adapters.port import DownloadFailed, State
from adapters.slack.api import WebApi
from adapters.slack.failures import CallFailed
from adapters.slack.messages import Messages
from adapters.slack.payloads import private_url
from config.phrases import say

_UPLOADS = "slack.uploads"
_UPLOADS_KEPT = 100

log = structlog.get_logger()


class Files:
    """An upload's `Delivered` holds the id of the file, since Slack does not name the message."""

    def __init__(self, api: WebApi, messages: Messages) -> None:
        self._api = api
        self._messages = messages
        self._uploads: dict[str, str] = {}
        """File ids by delivery key, oldest first. A shared file carries no metadata to find it by."""
        self.state: State | None = None

    async def upload(self, file: File, target: Target, key: str) -> SendResult:
        if not file.content:
            return Refused("content", say("slack.empty_file", name=file.name))
        try:
            channel = await self._messages.channel_of(target.address)
            file_id = await self._hand_over(file)
        except CallFailed as failed:
            return failed.if_repeatable  # nobody can see the file before the last step
        await self._remember(key, file_id)
        try:
            await self._api.call(
                lambda client: client.files_completeUploadExternal(
                    files=[{"id": file_id, "title": file.name}], channel_id=channel, thread_ts=target.thread
                )
            )
        except CallFailed as failed:
            return failed.failure
        return Delivered(channel, file_id)

    async def find(self, target: Target, key: str) -> Delivered | None:
        """Raises `CallFailed`."""
        await self._recall()
        if not (file_id := self._uploads.get(key)):
            return None
        channel = await self._messages.channel_of(target.address)
        shares = (await self._api.call(lambda client: client.files_info(file=file_id)))["file"]["shares"]
        is_shared = shares["public"].each(channel) or shares["private"].each(channel)
        return Delivered(channel, file_id) if is_shared else None

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        url = attachment.handle if "://" in attachment.handle else await self._locate(attachment)
        if not self._api.is_slack(url):
            raise DownloadFailed(say("slack.file_elsewhere", name=attachment.name))
        return await download(url, attachment, max_bytes, self._api.authorization)

    async def _locate(self, attachment: Attachment) -> str:
        try:
            answer = await self._api.call(lambda client: client.files_info(file=attachment.handle))
        except CallFailed as failed:
            why = say("slack.file_hidden", name=attachment.name, why=failed.code or failed.failure.why)
            raise DownloadFailed(why) from None
        return private_url(answer["file"])

    async def _hand_over(self, file: File) -> str:
        slot = await self._api.call(
            lambda client: client.files_getUploadURLExternal(filename=file.name, length=len(file.content))
        )
        if not slot.text("file_id"):
            raise CallFailed(unclear_answer("slack", "no file_id"))
        await self._api.post(slot.text("upload_url"), file.content, "application/octet-stream")
        return slot.text("file_id")

    async def _recall(self) -> None:
        if self.state and not self._uploads:
            stored = json.loads(await self.state.get(_UPLOADS) or "{}")
            self._uploads = stored | self._uploads

    async def _remember(self, key: str, file_id: str) -> None:
        try:
            await self._recall()
            self._uploads = dict([*self._uploads.items(), (key, file_id)][-_UPLOADS_KEPT:])
            if self.state:
                await self.state.set(_UPLOADS, json.dumps(self._uploads))
        except Exception:  # it only helps to settle a doubt, so the upload goes ahead
            log.exception("the id of an upload to Slack was not stored")
