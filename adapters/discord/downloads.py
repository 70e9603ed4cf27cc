"""Fetches an attachment, from Discord and from nowhere else."""

from yarl import URL

from adapters.discord.transport import is_discords_own
from adapters.download import download
from adapters.inbound import Attachment
from adapters.port import DownloadFailed
from config.phrases import say

_CDN = ("cdn.discordapp.com", "media.discordapp.net")


async def download_attachment(attachment: Attachment, max_bytes: int, api_url: str) -> bytes:
    """The handle is a signed address, which needs no token and lasts about a day."""
    if not is_trusted(attachment.handle, api_url):
        raise DownloadFailed(say("discord.file_elsewhere", name=attachment.name))
    return await download(attachment.handle, attachment, max_bytes)


def is_trusted(address: str, api_url: str) -> bool:
    try:
        url, api = URL(address), URL(api_url)
        origin = (url.scheme, url.raw_host, url.port)
    except ValueError:
        return False
    if is_discords_own(api_url):
        return origin in {("https", host, 443) for host in _CDN}
    return origin == (api.scheme, api.raw_host, api.port)
