"""The queue of updates, which a poll or a webhook empties."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import aiohttp

from tests.fakes.telegram.protocol import ApiError, Breach, ok

_RETRY_SECONDS = 0.1


@dataclass(eq=False)
class Queued:
    update: dict
    lane: object
    """A webhook gets the updates of one lane one at a time."""
    on_confirmed: Callable[[], None] | None = None
    is_repeat: bool = False
    """Its id was confirmed before, so no offset removes it until it has been handed out again."""


class Updates:
    def __init__(self, spawn, now):
        self.next_id = 500_000_001
        self.waiting: list[Queued] = []
        self.offsets = []
        """The offset of every poll."""
        self.allowed = None
        self.webhook_url = ""
        self.webhook_secret = ""
        self._spawn = spawn
        self._now = now
        self._last_error = {}
        self._poller = None
        self._changed = asyncio.Event()
        self._busy_lanes = set()
        self._session = None

    @property
    def is_polled(self):
        return self._poller is not None and self._poller.transport is not None

    def numbered(self, **content):
        self.next_id += 1
        return {"update_id": self.next_id - 1, **content}

    def add(self, queued):
        if self.allowed is None or not self.allowed.isdisjoint(queued.update):
            self.waiting.append(queued)
            self.wake()

    def wake(self):
        self._changed.set()
        self._changed = asyncio.Event()
        if self.webhook_url:
            for lane in {each.lane for each in self.waiting} - self._busy_lanes:
                self._busy_lanes.add(lane)
                self._spawn(self._call_webhook(lane))

    async def close(self):
        session, self._session, self._poller = self._session, None, None
        self._busy_lanes.clear()
        if session:
            await session.close()

    async def poll(self, request, arguments):
        self._check_no_webhook()
        self._subscribe(arguments)
        self.offsets.append(offset := arguments.get("offset"))
        for each in list(self.waiting):
            if offset and each.update["update_id"] < offset and not each.is_repeat:
                self._confirm(each)
        self._poller = request
        self.wake()
        with suppress(TimeoutError):
            async with asyncio.timeout(arguments.get("timeout", 0)):
                while not self.waiting and self._poller is request and not self.webhook_url:
                    await self._changed.wait()
        self._check_no_webhook()
        if self._poller is not request:
            raise ApiError(409, "Conflict: terminated by other getUpdates request")
        batch = sorted(self.waiting, key=lambda each: each.update["update_id"])[: arguments.get("limit", 100)]
        for each in batch:
            each.is_repeat = False
        return ok([each.update for each in batch])

    def set_webhook(self, arguments):
        url, secret = arguments.get("url", ""), arguments.get("secret_token", "")
        if url and not url.startswith(("https://", "http://127.0.0.1:")):
            raise ApiError(400, "Bad Request: bad webhook: An HTTPS URL must be provided for webhook")
        if not re.fullmatch(r"[A-Za-z0-9_-]{0,256}", secret):
            raise Breach("secret token contains unallowed characters")
        if arguments.get("drop_pending_updates"):
            raise Breach("dropping pending updates loses what people sent")
        if url:
            self._subscribe(arguments)
        self.webhook_url, self.webhook_secret = url, secret
        self.wake()
        return ok()

    def webhook_info(self):
        info = {"url": self.webhook_url, "pending_update_count": len(self.waiting)}
        return info | {"has_custom_certificate": False} | self._last_error

    def _subscribe(self, arguments):
        if "allowed_updates" not in arguments:
            raise Breach("without allowed_updates, the list of an earlier program stays in force")
        self.allowed = set(arguments["allowed_updates"])

    def _check_no_webhook(self):
        if self.webhook_url:
            raise ApiError(409, "Conflict: can't use getUpdates method while webhook is active")

    def _confirm(self, queued):
        self.waiting.remove(queued)
        if queued.on_confirmed:
            queued.on_confirmed()

    async def _call_webhook(self, lane):
        while self.webhook_url and (queued := next((q for q in self.waiting if q.lane == lane), None)):
            if error := await self._post(queued.update):
                self._last_error = {"last_error_date": self._now(), "last_error_message": error}
                await asyncio.sleep(_RETRY_SECONDS)
            elif queued in self.waiting:
                self._confirm(queued)
        self._busy_lanes.discard(lane)

    async def _post(self, update):
        if not self.webhook_url.startswith("http://127.0.0.1:"):
            return "Connection timed out"  # the fake calls nothing but loopback
        self._session = self._session or aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=40))
        headers = {"X-Telegram-Bot-Api-Secret-Token": self.webhook_secret}
        try:
            async with self._session.post(self.webhook_url, json=update, headers=headers) as response:
                return (
                    None if response.status < 300 else f"Wrong response from the webhook: {response.status}"
                )
        except aiohttp.ClientError:
            return "Connection refused"
