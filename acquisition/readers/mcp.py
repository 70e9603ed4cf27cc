"""An MCP server's tool as a reader."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from acquisition.mcp.tool import McpTool
from acquisition.readers.firecrawl import Scraped
from acquisition.readers.service import Reading
from acquisition.transport.failures import TimeLimit


@dataclass(frozen=True)
class McpReader:
    tool: McpTool
    time: TimeLimit
    most_bytes: int

    @property
    def is_paid(self) -> bool:
        return self.tool.is_paid

    async def read(self, url: str) -> Reading:
        """The tool's text is the page, unless it is Firecrawl's JSON around one."""
        reply = await self.tool.call("url", url, self.time, self.most_bytes)
        if reply.is_error:
            raise self.tool.error_in(reply)
        for data in reply.data():
            with suppress(ValidationError):
                if (scraped := Scraped.model_validate(data)).markdown is not None:
                    return scraped.reading()
        return Reading(reply.text)
