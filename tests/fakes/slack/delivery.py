"""The two ways by which the fake hands an event to the bot, and what comes back."""

import hashlib
import hmac
import itertools
import json
import time
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from tests.fakes.chat import Event, Seen
from tests.fakes.slack.blocks import read_message, together
from tests.fakes.slack.workspace import SIGNING_SECRET
from tests.support.waiting import eventually


class SlackEvent(Event):
    """A form or a whispered answer travels apart from the acknowledgement. Here they read as one."""

    def __init__(self, deliver, kind, payload, **who_and_where):
        super().__init__(deliver, **who_and_where)
        self.kind = kind
        """The type of its envelope."""
        self.payload = payload
        self.statuses = []
        """What the gateway answered over HTTP."""
        self.replies_left = 5
        self.view = self.view_id = self._prompt = None
        self._inline, self._whispers = Seen(), []

    def acknowledged_with(self, body):
        self._inline = read_message(body) if body else Seen()
        self.acknowledge(together([self._inline, *self._whispers]), prompt=self._prompt, native=body)

    def whisper(self, seen):
        self._whispers.append(seen)
        if self.acknowledgements:
            vars(self.acknowledgements[-1]).update(together([self._inline, *self._whispers]).as_seen())

    def open_form(self, view, prompt):
        self.view, self.view_id, self._prompt = view, f"V{self.payload['trigger_id']}", prompt
        if self.acknowledgements:
            self.acknowledgements[-1].prompt = prompt


class Sockets:
    """Socket Mode. An event goes to the newest connection, and waits for one if there is none."""

    def __init__(self, slack):
        self._slack = slack
        self._numbers = itertools.count()
        self._tickets = set()
        self._envelopes = {}
        self._transports = {}
        self.open = []
        self.opened = 0

    def new_address(self):
        self._tickets.add(ticket := str(next(self._numbers)))
        return f"ws://127.0.0.1:{self._slack.port}/link?ticket={ticket}"

    async def serve(self, request):
        if request.query["ticket"] not in self._tickets:
            raise web.HTTPForbidden
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self._transports[socket] = request.transport
        self.open.append(socket)
        self.opened += 1
        try:
            async for frame in socket:
                if frame.type is aiohttp.WSMsgType.PING:
                    await socket.pong(frame.data)
                elif frame.type is aiohttp.WSMsgType.TEXT:
                    answer = frame.json()
                    self._slack.acknowledged(
                        self._envelopes.pop(answer["envelope_id"]), answer.get("payload")
                    )
        finally:
            self._transports.pop(socket)
            if socket in self.open:
                self.open.remove(socket)
        return socket

    async def deliver(self, event):
        await eventually(lambda: self.open)
        self._envelopes[envelope := f"e{next(self._numbers)}"] = event
        frame = {"type": event.kind, "envelope_id": envelope, "payload": event.payload}
        await self.open[-1].send_json({**frame, "accepts_response_payload": event.kind != "events_api"})

    async def ask_to_reconnect(self):
        """The old connection gets no more events, and still takes acknowledgements."""
        await self.open.pop().send_json({"type": "disconnect", "reason": "refresh_requested"})

    def fall_silent(self):
        self._transports[self.open.pop()].pause_reading()

    def cut(self):
        self.open.clear()
        for transport in self._transports.values():
            transport.abort()


def signed(event, *, secret=SIGNING_SECRET, age=0):
    """The body and the headers of the request by which Slack would send an event."""
    if event.kind == "events_api":
        body, content_type = json.dumps(event.payload), "application/json"
    else:
        form = event.payload if event.kind == "slash_commands" else {"payload": json.dumps(event.payload)}
        body, content_type = urlencode(form), "application/x-www-form-urlencoded"
    moment = str(int(time.time() - age))
    digest = hmac.new(secret.encode(), f"v0:{moment}:{body}".encode(), hashlib.sha256).hexdigest()
    headers = {"X-Slack-Request-Timestamp": moment, "X-Slack-Signature": f"v0={digest}"}
    return {"data": body, "headers": {**headers, "Content-Type": content_type}}


async def call_gateway(slack, event, request):
    """One request, whose status is returned and kept with the event. None when nobody answered."""
    url = slack.manifest["settings"]["interactivity"]["request_url"]
    try:
        async with aiohttp.ClientSession() as session, session.post(url, **request) as response:
            status, body = response.status, await response.text()
    except aiohttp.ClientError:
        status = None
    event.statuses.append(status)
    if status == 200:
        slack.acknowledged(event, json.loads(body) if body else None)
    return status
