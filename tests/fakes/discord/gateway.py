"""The gateway socket: sessions, heartbeats, resuming, and events by intent."""

import asyncio
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.fakes.discord.world import BOT, SERVER, TOKEN, user

GUILDS, GUILD_MESSAGES, DIRECT_MESSAGES = 1 << 0, 1 << 9, 1 << 12
PRIVILEGED = 1 << 1 | 1 << 8 | 1 << 15
DISPATCH, HEARTBEAT, IDENTIFY, RESUME = 0, 1, 2, 6
RECONNECT, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 7, 9, 10, 11


class Line:
    """One socket. Frames leave in order, compressed as one stream if the client asked for that."""

    def __init__(self, socket, request):
        self.socket, self.request = socket, request
        self.silent = False
        self._frames = asyncio.Queue()
        self._zlib = zlib.compressobj() if request.query.get("compress") == "zlib-stream" else None

    def send(self, op, data=None, **fields):
        if not self.silent:
            self._frames.put_nowait(json.dumps({"op": op, "d": data, **fields}))

    async def write(self):
        with suppress(ConnectionError):
            while frame := await self._frames.get():
                if self._zlib:
                    packed = self._zlib.compress(frame.encode()) + self._zlib.flush(zlib.Z_SYNC_FLUSH)
                    await self.socket.send_bytes(packed)
                else:
                    await self.socket.send_str(frame)


@dataclass
class Session:
    intents: int
    line: Line | None
    events: list = field(default_factory=list)

    def dispatch(self, name, data):
        self.events.append((name, data))
        if self.line:
            self.line.send(DISPATCH, data, t=name, s=len(self.events))


class Gateway:
    def __init__(self, world):
        self.heartbeat_ms = 41_250
        self.refuse_with = None
        """A close code that answers every IDENTIFY."""
        self.identifies = self.resumes = 0
        self._world = world
        self._sessions = {}
        self._lines = set()

    @property
    def connected(self):
        return any(each.line and not each.line.silent for each in self._sessions.values())

    def dispatch(self, name, data, intent=0):
        """A session that is cut off gets it when it resumes. With no session, it is lost."""
        for session in self._sessions.values():
            if session.intents & intent == intent:
                session.dispatch(name, data)

    def ask_to_reconnect(self):
        for line in self._detached():
            line.send(RECONNECT)

    def invalidate_session(self, *, resumable=False):
        for line in self._detached():
            line.send(INVALID_SESSION, resumable)
        if not resumable:
            self._sessions.clear()

    def fall_silent(self):
        for line in self._lines:
            line.silent = True

    async def close(self, code):
        lines = self._detached()
        if code in (4003, 4007, 4009):
            self._sessions.clear()
        await asyncio.gather(*(line.socket.close(code=code) for line in lines))

    def cut(self):
        for line in self._detached():
            if line.request.transport:
                line.request.transport.abort()

    def _detached(self):
        for session in self._sessions.values():
            session.line = None
        return list(self._lines)

    async def serve(self, request):
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        line = Line(socket, request)
        self._lines.add(line)
        writing = asyncio.create_task(line.write())
        line.send(HELLO, {"heartbeat_interval": self.heartbeat_ms})
        try:
            while (frame := await socket.receive()).type is WSMsgType.TEXT:
                if code := self._receive(line, **frame.json()):
                    await socket.close(code=code)
            self._leave(line, for_good=frame.type is WSMsgType.CLOSE and frame.data in (1000, 1001))
        finally:
            self._leave(line, for_good=False)
            writing.cancel()
        return socket

    def _leave(self, line, *, for_good):
        self._lines.discard(line)
        for key, session in list(self._sessions.items()):
            if session.line is line:
                session.line = None
                if for_good:
                    del self._sessions[key]

    def _receive(self, line, op, d):
        """Returns the code to close with, if any."""
        if op == HEARTBEAT:
            return line.send(HEARTBEAT_ACK)
        if op not in (IDENTIFY, RESUME):
            return 4001
        if d["token"] != TOKEN:
            return 4004
        return self._identify(line, d["intents"]) if op == IDENTIFY else self._resume(line, d)

    def _identify(self, line, intents):
        self.identifies += 1
        if self.refuse_with or intents & PRIVILEGED:
            return self.refuse_with or 4014
        key = self._world.new_id()
        session = self._sessions[key] = Session(intents, line)
        ready = {
            "user": user(BOT),
            "guilds": [{"id": SERVER, "unavailable": True}],
            "session_id": key,
            "resume_gateway_url": f"ws://{line.request.host}/resume",
            "application": {"id": BOT, "flags": 0},
        }
        session.dispatch("READY", ready)
        if intents & GUILDS:
            session.dispatch("GUILD_CREATE", self._world.server())
        return None

    def _resume(self, line, asked):
        self.resumes += 1
        if not (session := self._sessions.get(asked["session_id"])):
            return line.send(INVALID_SESSION, False)
        session.line = line
        for sequence, (name, data) in list(enumerate(session.events, 1))[asked["seq"] :]:
            line.send(DISPATCH, data, t=name, s=sequence)
        return session.dispatch("RESUMED", {})
