"""Hands an alert to Apprise, for mail, Teams, ntfy and its other services."""

import asyncio
import logging

from adapters.outbound import Delivered, Refused, SendResult, Uncertain
from config.phrases import say
from config.settings.alerts import EVENTS
from notifications.hooks.carrier import HookCarrier, Parcel

_NOTIFY_TYPES = {"info": "info", "warning": "warning", "error": "failure"}


class ThroughApprise(HookCarrier):
    async def _bring(self, parcel: Parcel) -> SendResult:
        return await asyncio.to_thread(_notify, parcel)


def _notify(parcel: Parcel) -> SendResult:
    try:
        import apprise  # an extra, and slow to import
    except ImportError:
        return Refused("credentials", say("receipt.apprise_missing"))
    for name in ("apprise", "urllib3"):  # their lines quote the URL
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    services = apprise.Apprise()
    if not services.add(parcel.to.url):
        return Refused("destination", say("receipt.apprise_refused"))
    kind = _NOTIFY_TYPES[EVENTS.get(parcel.event, "info")]
    if services.notify(parcel.text, title="Footnotes", notify_type=kind, body_format="text"):
        return Delivered(parcel.to.chat, parcel.key)
    return Uncertain(say("receipt.apprise_failed"))
