"""Fetches an attachment from its platform, and never holds more of it than is allowed."""

from collections.abc import Mapping

import aiohttp

from adapters.connection import proxy_for
from adapters.inbound import Attachment
from adapters.port import DownloadFailed
from config.phrases import say

_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=15, sock_read=30)
_CHUNK_BYTES = 64 * 1024


def check_size(attachment: Attachment, size: int | None, max_bytes: int) -> None:
    if size is not None and size > max_bytes:
        raise DownloadFailed(say("adapter.file_too_large", name=attachment.name, limit=max_bytes))


async def download(
    url: str, attachment: Attachment, max_bytes: int, headers: Mapping[str, str] | None = None
) -> bytes:
    """The URL or the headers may hold a token, so no redirect is followed and no error names either."""
    check_size(attachment, attachment.size, max_bytes)
    try:
        async with (
            aiohttp.ClientSession(timeout=_TIMEOUT, proxy=proxy_for(url)) as session,
            session.get(url, headers=headers, allow_redirects=False) as response,
        ):
            if response.status != 200:
                raise DownloadFailed(
                    say("adapter.file_refused", name=attachment.name, status=response.status)
                )
            content = bytearray()
            async for chunk in response.content.iter_chunked(_CHUNK_BYTES):
                content += chunk
                check_size(attachment, len(content), max_bytes)
            return bytes(content)
    except (aiohttp.ClientError, TimeoutError):
        raise DownloadFailed(say("adapter.file_unreachable", name=attachment.name)) from None
