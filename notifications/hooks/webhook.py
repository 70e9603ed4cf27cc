"""Posts an alert as JSON, signed as the Standard Webhooks specification describes."""

import base64
import binascii
import hmac
import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from adapters.outbound import Delivered, Refused, RetryLater, SendResult, Uncertain
from config.clock import Clock, iso
from config.phrases import say
from config.settings.alerts import EVENTS
from notifications.hooks.carrier import HookCarrier, Parcel
from notifications.routes.book import RouteBook
from storage.database import Database

_NOT_NOW = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)


@dataclass(frozen=True)
class Answer:
    status: int
    retry_after: float | None


# Makes one attempt, with a URL, a body and headers. What it says of a failure does not hold the URL.
Post = Callable[[str, bytes, Mapping[str, str]], Awaitable[Answer | RetryLater | Refused | Uncertain]]


class Webhooks(HookCarrier):
    def __init__(
        self, database: Database, book: RouteBook, clock: Clock, secret: str | None, post: Post
    ) -> None:
        super().__init__(database, book)
        self._clock = clock
        self._signing_key = _key_of(secret) if secret else None
        self._post = post

    async def _bring(self, parcel: Parcel) -> SendResult:
        body = _body(parcel)
        answer = await self._post(parcel.to.url, body, self._headers(parcel.key, body))
        if not isinstance(answer, Answer):
            return answer
        status = answer.status
        if HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
            return Delivered(parcel.to.chat, parcel.key)
        if status in _NOT_NOW:
            return RetryLater(say("receipt.webhook_busy", status=status), answer.retry_after)
        if status < HTTPStatus.INTERNAL_SERVER_ERROR:
            return Refused("destination", say("receipt.webhook_refused", status=status))
        return Uncertain(say("receipt.webhook_unclear", status=status))

    def _headers(self, key: str, body: bytes) -> dict[str, str]:
        stamp = str(int(self._clock.now().timestamp()))
        headers = {"content-type": "application/json", "webhook-id": key, "webhook-timestamp": stamp}
        if self._signing_key:
            signature = hmac.digest(self._signing_key, f"{key}.{stamp}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
        return headers


def _body(parcel: Parcel) -> bytes:
    """Beside the text, which holds what the route may be told, there are only bare facts."""
    alerts = [
        {
            "id": alert.id,
            "event": alert.notice.event,
            "severity": EVENTS[alert.notice.event],
            "run": alert.run.id if alert.run else None,
            "raised_at": iso(alert.raised_at),
        }
        for alert in parcel.alerts
    ]
    return json.dumps(
        {"event": parcel.event, "route": parcel.route, "text": parcel.text, "alerts": alerts}
    ).encode()


def _key_of(secret: str) -> bytes:
    """A secret in the specification's own form is base64. Any other is taken as it is."""
    if secret.startswith("whsec_"):
        with suppress(binascii.Error):
            return base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    return secret.encode()
