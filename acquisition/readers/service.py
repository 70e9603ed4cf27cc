"""What a service that reads pages for us is, and what it gives."""

from dataclasses import dataclass
from typing import Protocol

from acquisition.providers.failures import NOTHING_REPORTED
from storage.spending.model import Used


@dataclass(frozen=True)
class Reading:
    markdown: str
    status: int = 200
    """The site's own. A service reports success for a site's error page too."""
    final_url: str | None = None
    used: Used = NOTHING_REPORTED


class Service(Protocol):
    @property
    def is_paid(self) -> bool: ...

    async def read(self, url: str) -> Reading:
        """One request. Raises `ProviderFailed`."""


def titled(markdown: str, title: str | None) -> str:
    """Services give the title beside the text, and a document takes it from its first heading."""
    has_heading = markdown.lstrip().startswith("# ")
    if has_heading or not (markdown.strip() and title and title.strip()):
        return markdown
    return f"# {' '.join(title.split())}\n\n{markdown}"
