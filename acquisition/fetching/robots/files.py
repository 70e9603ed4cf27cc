"""Getting an origin's robots.txt, and keeping what came of it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, select

from acquisition.fetching.hops import Hop, Reply, Send
from acquisition.fetching.tables import robots_files
from acquisition.transport.bodies import SizeLimit
from acquisition.transport.client import status_line
from acquisition.transport.failures import RequestFailed, TimeLimit
from config.clock import Clock
from config.phrases import Phrase, say, sentences
from storage.database import Database
from storage.transactions import Reader, Transaction

SIZE = SizeLimit(500 * 1024)
RULES_KEPT = timedelta(hours=1)
DENIAL_KEPT = timedelta(minutes=10)
FAILURE_KEPT = timedelta(seconds=30)

_IS_FRESH = robots_files.c.expires_at > bindparam("now")
_FRESH = select(robots_files).where(robots_files.c.origin == bindparam("origin"), _IS_FRESH)
_FORGET_EXPIRED = delete(robots_files).where(~_IS_FRESH)


@dataclass(frozen=True)
class RobotsFile:
    expires_at: datetime
    content: bytes = b""
    refusal_code: str | None = None
    refusal: Phrase | None = None
    """Why nothing at this origin may be read."""


@dataclass(frozen=True)
class RobotsFiles:
    send: Send
    seconds: float
    database: Database
    clock: Clock

    async def of(self, page: Hop) -> RobotsFile:
        if stored := await self.database.read(_stored, page.origin):
            return stored
        time = TimeLimit(self.seconds, "acquisition.robots_seconds")
        hop = Hop(page.url.copy_with(raw_path=b"/robots.txt"), time, SIZE)
        try:
            file = self._from_reply(hop, await self.send(hop))
        except RequestFailed as failure:
            if failure.code == "origin_throttled":  # we did not ask, so there is nothing to keep
                return RobotsFile(self.clock.now(), refusal_code=failure.code, refusal=failure.phrase)
            file = self._from_failure(failure)
        await self.database.write(_store, page.origin, file)
        return file

    def _from_reply(self, hop: Hop, reply: Reply) -> RobotsFile:
        now = self.clock.now()
        if reply.status in (401, 403):
            why = say("fetch.robots_forbidden", host=hop.host, status=status_line(reply.status))
            return RobotsFile(now + DENIAL_KEPT, refusal_code="robots_disallowed", refusal=why)
        if reply.succeeded:
            content = reply.body.content
            if reply.body.clipped:  # half a rule can say the opposite of the whole
                content = content[: max(content.rfind(b"\n"), content.rfind(b"\r"), 0)]
            return RobotsFile(now + RULES_KEPT, content)
        if 400 <= reply.status < 500 and reply.status not in (408, 429):
            return RobotsFile(now + RULES_KEPT)
        why = say("fetch.http_error", host=hop.host, status=status_line(reply.status))
        return self._from_failure(RequestFailed(why))

    def _from_failure(self, failure: RequestFailed) -> RobotsFile:
        expires_at = self.clock.now() + FAILURE_KEPT
        if failure.code in ("tls_failure", "proxy_routing_error"):  # the page's own trouble as well
            return RobotsFile(expires_at, refusal_code=failure.code, refusal=failure.phrase)
        why = sentences(say("fetch.robots_unavailable"), failure.phrase)
        return RobotsFile(expires_at, refusal_code="robots_unavailable", refusal=why)


def _stored(reader: Reader, origin: str) -> RobotsFile | None:
    row = reader.first(_FRESH, origin=origin, now=reader.now)
    return RobotsFile(row.expires_at, row.content, row.refusal_code, row.refusal) if row else None


def _store(tx: Transaction, origin: str, file: RobotsFile) -> None:
    tx.execute(_FORGET_EXPIRED, now=tx.now)
    tx.upsert(robots_files, {"origin": origin}, **vars(file))
