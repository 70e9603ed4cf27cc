"""The ways to read a page, cheapest first: a plain request, the browser, then hosted readers."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace

from acquisition.browser import Browser
from acquisition.documents import Document
from acquisition.fetching.chains import Chains
from acquisition.fetching.hops import Hop, Reply
from acquisition.fetching.reading import Extracts, read_document, too_large
from acquisition.fetching.remote import AskReader, RemoteReader
from acquisition.fetching.rendering import Rendering
from acquisition.fetching.shells import is_html, is_placeholder, may_be_a_shell, needs_scripts
from acquisition.outcomes import Quality
from acquisition.transport.failures import Deadline, RequestFailed
from acquisition.urls import parse
from config.phrases import Phrase, say, sentences
from config.settings.web import AcquisitionSettings
from storage.spending.model import Meter

# The browser had no chance to read the page, which is no news about the page.
_NOT_TRIED = ("browser_unavailable", "browser_busy")
# A refusal, by our policy or by the site, is never among these.
_OTHERS_MAY_SUCCEED = ("timeout", "connection_failed", "connection_lost", "browser_failed")


@dataclass(frozen=True)
class Reading:
    """What one rung came to."""

    code: str
    reply: Reply | None = None
    document: Document | None = None
    detail: Phrase | None = None
    awaits_scripts: bool = False

    @property
    def quality(self) -> Quality | None:
        if not (self.document and self.reply):
            return None
        return "clipped" if self.reply.body.clipped else "thin" if self.awaits_scripts else "full"

    def also(self, why: Phrase | None) -> "Reading":
        return replace(self, detail=sentences(*filter(None, (self.detail, why))))


@dataclass(frozen=True)
class Ladder:
    settings: AcquisitionSettings
    chains: Chains
    extractor: Extracts
    browser: Browser
    readers: Sequence[RemoteReader]

    async def climb(self, hop: Hop, meter: Meter | None) -> Reading:
        deadline = Deadline(self.settings.total_seconds)
        best = await _noticing_shells(await self._read(self.chains.page(hop), hop, deadline))
        hop = replace(hop, known=None)
        if best.awaits_scripts and best.reply:
            rendered = Rendering(self.browser, self.chains, hop, best.reply).read()
            best = _after_rendering(best, await self._read(rendered, hop, deadline))
        if self._may_send_out(hop):
            best = await self._ask_readers(best, hop, meter, deadline)
        if best.reply and best.quality == "full":
            await self.chains.cache.keep(best.reply, private=hop.trail.private)
        return best

    async def _read(self, coming: Awaitable[Reply], hop: Hop, deadline: Deadline) -> Reading:
        reply = None
        try:
            async with deadline.enforced():
                reply = await coming
                if reply.status == 304 and hop.known:
                    return Reading("not_modified", reply, detail=say("fetch.not_modified"))
                document = await read_document(reply, hop.size, self.extractor)
        except RequestFailed as failure:
            return Reading(failure.code, reply, detail=failure.phrase)
        return Reading("ok", reply, document, too_large(reply, hop.size) if reply.body.clipped else None)

    def _may_send_out(self, hop: Hop) -> bool:
        is_allowed = self.settings.mode == "local_first_with_remote_fallback"
        return is_allowed and not (hop.local_only or hop.trail.private)

    async def _ask_readers(self, best: Reading, hop: Hop, meter: Meter | None, deadline: Deadline) -> Reading:
        if not _is_worth_sending_out(best):
            return best
        hop = self.chains.unexempted(replace(hop, url=parse(hop.trail.attempts[-1].url)))
        for reader in self.readers:
            if deadline.has_passed:
                break
            ask = self.chains.through(AskReader(reader, meter))
            read = await self._read(ask(replace(hop, backend=reader.name)), hop, deadline)
            if read.document and not is_placeholder(read.document):
                return read
            if read.code == "robots_disallowed":  # its own words promise an exemption that readers lack
                return best.also(say("fetch.robots_bind_readers"))
            best = best.also(read.detail)
            if read.code.startswith(("robots_", "origin_")) or read.code in ("blocked", "login_required"):
                break
        return best


async def _noticing_shells(plain: Reading) -> Reading:
    reply, document = plain.reply, plain.document
    if not reply or reply.backend != "http" or reply.body.clipped or plain.code not in ("ok", "no_text"):
        return plain
    if not (may_be_a_shell(reply, document) and await asyncio.to_thread(needs_scripts, reply, document)):
        return plain
    if document and not is_placeholder(document):
        return replace(plain, awaits_scripts=True)
    return Reading("no_text", reply, detail=say("fetch.only_a_shell"), awaits_scripts=True)


def _after_rendering(plain: Reading, rendered: Reading) -> Reading:
    if rendered.document and is_placeholder(rendered.document):
        rendered = Reading("no_text", rendered.reply, detail=say("browser.never_filled"))
    if rendered.code in _NOT_TRIED:
        return plain.also(rendered.detail)
    if plain.document and rendered.code in (*_OTHERS_MAY_SUCCEED, "no_text", "resource_limit"):
        return plain.also(rendered.detail)
    return rendered


def _is_worth_sending_out(best: Reading) -> bool:
    if best.awaits_scripts or best.code in _OTHERS_MAY_SUCCEED:
        return True
    if best.reply and best.code == "http_error":
        return best.reply.status >= 500 and not best.reply.asks_to_wait
    return best.reply is not None and best.code == "no_text" and is_html(best.reply)
