"""The one tool of an `[mcp.NAME]` table. Its server is started on demand, and watched while it works."""

import asyncio
import shutil
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from acquisition.mcp.replies import Gone, Reply
from acquisition.providers.calling import too_large
from acquisition.providers.failures import (
    NOTHING_REPORTED,
    UNANSWERED,
    ProviderFailed,
    key_missing,
    quoting,
    refusal,
    trouble_of,
)
from acquisition.transport.failures import TimeLimit
from config.phrases import Phrase, say
from config.redaction import redact
from config.secrets import Secrets
from config.settings import Settings
from config.settings.providers import MCP_PREFIX, McpServerSettings
from config.spelling import suggestion
from storage.spending.model import Used

if TYPE_CHECKING:
    from acquisition.mcp.session import Session

START_SECONDS = 120
"""A launcher may first have to download the server."""


class McpTool:
    def __init__(self, name: str, settings: McpServerSettings, secrets: dict[str, str]) -> None:
        self.name = name
        self.is_paid = settings.paid
        self._table = _table_of(name)
        self._settings = settings
        self._secrets = secrets
        self._session: Session | None = None
        self._started_at = 0.0
        self._holders: set[asyncio.Task[None]] = set()

    @classmethod
    def named(cls, name: str, settings: Settings, secrets: Secrets) -> "McpTool | Phrase":
        """The tool behind `mcp:NAME`, or why it cannot be used. Nothing is started."""
        table = _table_of(name)
        if not (server := settings.mcp.get(name.removeprefix(MCP_PREFIX))):
            return say("providers.mcp_no_table", table=table)
        if not find_spec("mcp"):
            return say("providers.mcp_not_installed")
        if server.command and not shutil.which(server.command[0], path=server.environment.get("PATH")):
            return say("providers.mcp_no_program", program=server.command[0], table=table)
        values = {variable: secrets.named(variable) or "" for variable in server.secret_names}
        if unset := next((variable for variable, value in values.items() if not value), None):
            return key_missing(name, unset)
        return cls(name, server, values)

    async def call(self, usual_argument: str, value: str, time: TimeLimit, most_bytes: int) -> Reply:
        """Raises `ProviderFailed`, unless the tool itself answered."""
        session = await self._ready()
        arguments = self._settings.arguments | {self._settings.argument or usual_argument: value}
        call = asyncio.create_task(session.call(arguments))
        watch = asyncio.create_task(self._until_it_dies(session))
        try:
            done, _ = await asyncio.wait([call, watch], timeout=time.seconds, return_when="FIRST_COMPLETED")
            if not done:
                raise ProviderFailed(time.passed_by(self.name).phrase, used=UNANSWERED)
            if call not in done:
                raise watch.result()
            reply = call.result()
        except Gone as gone:
            raise self._lost(session, gone, UNANSWERED) from gone
        finally:
            call.cancel()
            watch.cancel()
            await asyncio.gather(call, watch, return_exceptions=True)
        if max(len(reply.text), len(reply.structured or "")) > most_bytes:
            raise ProviderFailed(too_large(most_bytes), trouble=None)
        return reply

    def error_in(self, reply: Reply) -> ProviderFailed:
        """A tool's error has no kind, so it is held against this one request."""
        why = say("providers.mcp_tool_failed", tool=self._settings.tool)
        return ProviderFailed(quoting(why, self.redacted(reply.text)), trouble=None)

    def redacted(self, text: str) -> str:
        return redact(text, self._secrets.values())

    async def aclose(self) -> None:
        if self._session:
            self._session.end()
        await asyncio.gather(*self._holders, return_exceptions=True)

    async def _ready(self) -> "Session":
        await asyncio.to_thread(import_module, "acquisition.mcp.session")  # the SDK takes a second to load
        try:
            session = await self._living_session()
        except TimeoutError:
            raise ProviderFailed(self._silent()) from None
        if (tool := self._settings.tool) not in session.tools:
            mend = suggestion(tool, session.tools[:30])
            raise ProviderFailed(say("providers.mcp_no_tool", tool=tool, table=self._table, mend=mend))
        return session

    async def _living_session(self) -> "Session":
        """One that has just answered. A server that died since its last call is replaced at no cost."""
        known = self._session if self._session and not self._session.is_over else None
        session = known or self._start()
        try:
            async with asyncio.timeout(self._settings.silence_seconds):
                await session.show_life()
        except Gone as gone:
            failure = self._lost(session, gone, NOTHING_REPORTED)
            if known and session.tools:
                return await self._living_session()
            raise failure from gone
        except TimeoutError:
            if session.tools or asyncio.get_running_loop().time() - self._started_at > START_SECONDS:
                session.end()
            raise
        return session

    def _start(self) -> "Session":
        from acquisition.mcp.session import Session

        self._session = Session(self._settings, self._secrets)
        self._started_at = asyncio.get_running_loop().time()
        self._holders.add(self._session.holder)
        self._session.holder.add_done_callback(self._holders.discard)
        return self._session

    async def _until_it_dies(self, session: "Session") -> ProviderFailed:
        """Tells a server that is slow from one that has hung."""
        silence = self._settings.silence_seconds
        try:
            while True:
                async with asyncio.timeout(silence):
                    await asyncio.sleep(silence / 4)
                    await session.show_life()
        except Gone as gone:
            return self._lost(session, gone, UNANSWERED)
        except TimeoutError:
            session.end()
            return ProviderFailed(self._silent(), used=UNANSWERED)

    def _silent(self) -> Phrase:
        return say("providers.mcp_silent", seconds=self._settings.silence_seconds, table=self._table)

    def _lost(self, session: "Session", gone: Gone, used: Used) -> ProviderFailed:
        session.end()
        if gone.status:
            variable = self._settings.bearer or f"{self._table}.bearer"
            return refusal(gone.status, "", trouble_of(gone.status, harmless=()), variable=variable)
        words = self.redacted(gone.last_words)
        return ProviderFailed(quoting(say("providers.mcp_gone", table=self._table), words), used=used)


def _table_of(name: str) -> str:
    return f"mcp.{name.removeprefix(MCP_PREFIX)}"
