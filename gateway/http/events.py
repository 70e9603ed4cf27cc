"""A run's events as server-sent events, for the API and the panel."""

import json
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any

from aiohttp import web

from config.clock import iso
from config.errors import FootnotesError, Invalid
from config.ids import RunId
from config.phrases import say
from gateway.runs.feed import Feed, Permit
from storage.runs.events import Event

FEED = web.AppKey("feed", Feed)
MEDIA_TYPE = "text/event-stream"
MOST_STREAMS = 900  # under the usual limit of 1,024 open files
LONGEST_ID = 9
_HEADERS = {"Content-Type": MEDIA_TYPE, "Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class TooManyStreams(FootnotesError):
    code = "too_many_streams"


def event_json(event: Event) -> dict[str, Any]:
    return event.data | {"id": event.number, "run": event.run_id, "type": event.type, "at": iso(event.at)}


async def stream(
    request: web.Request,
    run_id: RunId,
    permit: Permit,
    as_json: Callable[[Event], dict[str, Any]] = event_json,
) -> web.StreamResponse:
    """For a run that the caller may see. It goes on after `Last-Event-ID`, or else after `?after=`."""
    feed, after = request.config_dict[FEED], _last_seen(request)
    if feed.follower_count >= MOST_STREAMS:
        raise TooManyStreams(say("api.too_many_streams", most=MOST_STREAMS))
    if request.method == "HEAD":
        return web.Response(headers=_HEADERS)
    response = web.StreamResponse(headers=_HEADERS)
    with suppress(ConnectionError):  # the reader has gone, and knows where to go on
        await response.prepare(request)
        async with aclosing(feed.follow(run_id, after, permit)) as batches:
            async for batch in batches:
                frames = (
                    f"id: {e.number}\nevent: {e.type}\ndata: {json.dumps(as_json(e))}\n\n" for e in batch
                )
                await response.write(("".join(frames) or ": still here\n\n").encode())
    return response


def _last_seen(request: web.Request) -> int:
    typed = request.headers.get("Last-Event-ID") or request.query.get("after") or "0"
    if not (typed.isascii() and typed.isdecimal() and len(typed) <= LONGEST_ID):
        raise Invalid(say("api.bad_event_id"))
    return int(typed)
