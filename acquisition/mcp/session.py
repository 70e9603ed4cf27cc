"""One life of a connection to an MCP server. Only this module imports the `mcp` extra."""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO, cast

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED, EmbeddedResource, TextContent, TextResourceContents

from acquisition.mcp.replies import Gone, Reply
from config.settings.providers import McpServerSettings

_KEEPER = Path(__file__).with_name("keeper.py")
_LAST_WORDS_BYTES = 2000
_MOST_TOOL_PAGES = 20


class Session:
    """The SDK must be entered and left by one task, so a task of its own holds the connection."""

    def __init__(self, settings: McpServerSettings, secrets: dict[str, str]) -> None:
        self._settings = settings
        self._secrets = secrets
        self._opened: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._leave = asyncio.Event()
        self._errors = TemporaryFile("a+b", buffering=0)  # noqa: SIM115 - closed with the connection
        self._last_words = ""
        self._refusal: int | None = None
        self.tools: list[str] = []
        self.holder = asyncio.create_task(self._hold())

    @property
    def is_over(self) -> bool:
        return self._leave.is_set() or self.holder.done()

    async def opened(self) -> Client:
        """Raises `Gone`. The server goes on starting when the caller stops waiting."""
        either: list[asyncio.Future[Any]] = [self._opened, self.holder]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self.is_over:
            raise self._gone()
        return self._opened.result()

    async def call(self, arguments: dict[str, Any]) -> Reply:
        """Raises `Gone`."""
        client = await self.opened()
        self._errors.truncate(0)
        try:
            result = await client.call_tool(self._settings.tool, arguments)
        except MCPError as error:
            if error.code == CONNECTION_CLOSED or self._refusal:
                raise self._gone() from error
            return Reply((error.message,), is_error=True)
        except (RuntimeError, ValueError) as error:  # a result that breaks the protocol or its own schema
            return Reply((str(error),), is_error=True)
        parts = (each.resource if isinstance(each, EmbeddedResource) else each for each in result.content)
        texts = tuple(part.text for part in parts if isinstance(part, TextContent | TextResourceContents))
        structured = json.dumps(result.structured_content) if result.structured_content else None
        return Reply(texts, structured, result.is_error)

    async def show_life(self) -> None:
        """Raises `Gone`. Not every version of the protocol has a ping, and all list their tools."""
        client = await self.opened()
        try:
            await client.list_tools(cache_mode="refresh")
        except (MCPError, RuntimeError, ValueError) as error:
            raise self._gone() from error

    def end(self) -> None:
        """Returns at once. `holder` is done when the server has gone."""
        if not self.is_over and not self._opened.done():
            self.holder.cancel()
        self._leave.set()

    async def _hold(self) -> None:
        try:
            async with AsyncExitStack() as stack:
                client = await stack.enter_async_context(Client(await self._transport(stack)))
                self.tools = await _tools_of(client)
                self._opened.set_result(client)
                await self._leave.wait()
        except Exception as error:  # noqa: BLE001 - the SDK's transports raise groups of anything
            self._last_words = self._printed() or _words_of(error)
        finally:
            self._errors.close()

    async def _transport(self, stack: AsyncExitStack) -> Any:
        if self._settings.url:
            token = self._secrets.get(self._settings.bearer or "")
            http = httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=httpx2.Timeout(self._settings.silence_seconds, read=None),
                event_hooks={"response": [self._note_refusal]},
                trust_env=False,
            )
            await stack.enter_async_context(http)
            return streamable_http_client(self._settings.url, http_client=http, terminate_on_close=False)
        # On Windows the SDK's job object does the keeper's work.
        keeper = [] if os.name == "nt" else [sys.executable, "-I", "-S", str(_KEEPER), str(os.getpid())]
        program, *arguments = [*keeper, *self._settings.command]
        environment = self._settings.environment | self._secrets
        server = StdioServerParameters(command=program, args=arguments, env=environment)
        return stdio_client(server, errlog=cast("TextIO", self._errors))

    async def _note_refusal(self, response: httpx2.Response) -> None:
        """The SDK's errors do not carry the status."""
        if response.request.method == "POST":
            self._refusal = response.status_code if response.is_error else None

    def _gone(self) -> Gone:
        return Gone(self._printed() or self._last_words, self._refusal)

    def _printed(self) -> str:
        """The last line of the program's standard error."""
        with suppress(ValueError, IndexError):  # the file is closed, or empty
            self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES, 0))
            return self._errors.read().decode(errors="replace").strip().splitlines()[-1]
        return ""


async def _tools_of(client: Client) -> list[str]:
    names, cursor = [], None
    for _ in range(_MOST_TOOL_PAGES):
        page = await client.list_tools(cursor=cursor)
        names += [tool.name for tool in page.tools]
        if not (cursor := page.next_cursor):
            break
    return names


def _words_of(error: BaseException) -> str:
    return _words_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error)
