"""Targets that are a URL and no chat. Such a URL is often a secret, so it is known by its host."""

import re
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import urlsplit

from config.addresses import Address
from config.errors import Invalid
from config.phrases import say

WEBHOOK, APPRISE = HOOKS = ("webhook", "apprise")
LONGEST_URL = 2000


def host_of(url: str) -> str:
    """Its error does not repeat the URL."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and _is_one_word(url):
            return parts.hostname
    except ValueError:
        pass
    raise Invalid(say("routes.bad_url"))


def _service_of(url: str) -> str:
    if _is_one_word(url) and (found := re.fullmatch("([a-z0-9]{1,32})://.*", url, re.IGNORECASE)):
        return found[1].lower()
    raise Invalid(say("routes.bad_apprise_url"))


def _is_one_word(url: str) -> bool:
    return url.isprintable() and " " not in url and len(url) <= LONGEST_URL


@dataclass(frozen=True)
class Hook(Address):
    """A target that is a URL. Rows, logs and people see only a name: `webhook:example.org~1a2b3c4d5e`."""

    url: str = field(default="", repr=False)

    @classmethod
    def of(cls, kind: str, url: str) -> "Hook":
        label = host_of(url) if kind == WEBHOOK else _service_of(url)
        return cls(kind, f"{label}~{sha256(url.encode()).hexdigest()[:10]}", url=url)
