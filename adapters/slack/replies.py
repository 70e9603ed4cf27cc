"""What the sender alone is shown, where the acknowledgement itself cannot carry it."""

import asyncio
import json
from collections.abc import Coroutine, Sequence
from typing import Any

import structlog

from adapters.inbound import Ack, Prompt
from adapters.outbound import Part
from adapters.slack.api import WebApi
from adapters.slack.failures import CallFailed
from adapters.slack.payloads import Arrival
from adapters.slack.render import NO_PREVIEWS, Json, modal, render
from config.phrases import say

_PATIENCE_SECONDS = 1.0

log = structlog.get_logger()


def ephemeral(part: Part) -> Json:
    return {**part.body, **NO_PREVIEWS, "response_type": "ephemeral"}


class Replies:
    """These get no receipt: the event is stored by now, and a failure here changes nothing about it."""

    def __init__(self, api: WebApi, language: str) -> None:
        self._api = api
        self._language = language
        self._under_way: set[asyncio.Task[None]] = set()

    async def show(self, arrival: Arrival, ack: Ack) -> None:
        """Waits a moment, so that the button spins until its answer is there, and then goes on alone."""
        await asyncio.wait([self._begin(self._show(arrival, ack))], timeout=_PATIENCE_SECONDS)

    def add(self, arrival: Arrival, parts: Sequence[Part]) -> None:
        """For what follows an acknowledgement, and so must not be waited for."""
        if parts:
            self._begin(self._tell(arrival, parts))

    async def close(self) -> None:
        for task in self._under_way:
            task.cancel()
        await asyncio.gather(*self._under_way, return_exceptions=True)

    def _begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)
        return task

    async def _show(self, arrival: Arrival, ack: Ack) -> None:
        if ack.prompt and arrival.trigger and await self._open(arrival, ack.prompt):
            return
        if ack.message:
            await self._tell(arrival, render(ack.message))

    async def _open(self, arrival: Arrival, prompt: Prompt) -> bool:
        view = modal(prompt, submit=say("slack.submit").render(self._language), memo=arrival.memo)
        try:
            await self._api.call(lambda client: client.views_open(trigger_id=arrival.trigger, view=view))
        except CallFailed as failed:
            log.warning("a Slack form did not open", why=str(failed))
            return False
        return True

    async def _tell(self, arrival: Arrival, parts: Sequence[Part]) -> None:
        try:
            for part in parts:
                if not await self._respond(arrival, part):
                    await self._whisper(arrival, part)
        except CallFailed as failed:
            log.warning("an answer for one person did not reach Slack", why=str(failed))

    async def _respond(self, arrival: Arrival, part: Part) -> bool:
        """The reply handle also works where the bot is no member, but it expires."""
        if not self._api.is_slack(arrival.response_url):
            return False
        thread = {"thread_ts": arrival.shown_in_thread} if arrival.shown_in_thread else {}
        body = json.dumps({**ephemeral(part), **thread, "replace_original": False})
        try:
            await self._api.post(arrival.response_url, body.encode(), "application/json")
        except CallFailed:
            return False
        return True

    async def _whisper(self, arrival: Arrival, part: Part) -> None:
        await self._api.call(
            lambda client: client.chat_postEphemeral(
                channel=arrival.channel,
                user=arrival.sender.account.user,
                thread_ts=arrival.shown_in_thread,
                parse="none",
                **part.body,
            )
        )
