"""Posting and editing, and finding a post again when its answer was lost."""

from collections.abc import AsyncIterator
from datetime import datetime
from functools import partial

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.failures import unclear_answer
from adapters.outbound import Delivered, Part, SendResult, Target
from adapters.slack.api import WebApi
from adapters.slack.failures import CallFailed
from adapters.slack.fields import Fields
from adapters.slack.render import NO_PREVIEWS, without_links
from config.addresses import Address

_DELIVERY = "footnotes_delivery"  # Slack silently drops a type with a dot in it
_CLOCK_SKEW_SECONDS = 300
_PAGE_SIZE = 200
_MOST_PAGES = 10


class Messages:
    def __init__(self, api: WebApi) -> None:
        self._api = api
        self._direct_chats: dict[str, str] = {}

    async def post(self, part: Part, target: Target, key: str) -> SendResult:
        channel = target.address.person or target.address.chat  # this one method takes a user id too
        try:
            answer = await self._api.call(
                lambda client: client.chat_postMessage(
                    channel=channel,
                    thread_ts=target.thread,
                    metadata={"event_type": _DELIVERY, "event_payload": {"id": key}},
                    parse="none",
                    mrkdwn=False,
                    **{**NO_PREVIEWS, **part.body},
                )
            )
        except CallFailed as failed:
            return failed.failure
        if not answer.text("ts"):
            return unclear_answer("slack", "no ts")
        return Delivered(answer.text("channel") or channel, answer.text("ts"))

    async def edit(self, sent: Delivered, part: Part) -> SendResult:
        try:
            await self._api.call(
                lambda client: client.chat_update(
                    channel=sent.chat, ts=sent.message_id, parse="none", **without_links(part).body
                )
            )
        except CallFailed as failed:
            return failed.if_repeatable
        return sent

    async def channel_of(self, address: Address) -> str:
        person = address.person
        if person is None:
            return address.chat
        if person not in self._direct_chats:
            answer = await self._api.call(lambda client: client.conversations_open(users=person))
            self._direct_chats[person] = answer["channel"].text("id")
        return self._direct_chats[person]

    async def find(self, target: Target, key: str, since: datetime) -> Delivered | None:
        """Raises `CallFailed`, as it does for a channel whose history the bot has no scope to read."""
        channel = await self.channel_of(target.address)
        bot = self._api.identity or await self._api.identify()
        async for message in self._history(channel, target.thread, since):
            label = message["metadata"]
            # Every app of the workspace can read our metadata, and so could copy it.
            is_ours = message.text("user") in (bot.user, "")
            if is_ours and (label.text("event_type"), label["event_payload"].text("id")) == (_DELIVERY, key):
                return Delivered(channel, message.text("ts"))
        return None

    async def _history(self, channel: str, thread: str | None, since: datetime) -> AsyncIterator[Fields]:
        cursor = None

        async def next_page(client: AsyncWebClient) -> AsyncSlackResponse:
            read = (
                partial(client.conversations_replies, ts=thread) if thread else client.conversations_history
            )
            oldest = f"{since.timestamp() - _CLOCK_SKEW_SECONDS:.6f}"
            return await read(
                channel=channel, oldest=oldest, cursor=cursor, limit=_PAGE_SIZE, include_all_metadata=True
            )

        for _ in range(_MOST_PAGES):
            page = await self._api.call(next_page)
            for message in page.each("messages"):
                yield message
            if not (cursor := page["response_metadata"].text("next_cursor")):
                return
