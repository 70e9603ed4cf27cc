"""The operator's proxy for page traffic."""

import base64
import hashlib
import secrets
from typing import Literal
from urllib.parse import unquote, urlsplit

import httpcore

from acquisition.transport.failures import RequestFailed
from config.phrases import say


class Proxy:
    def __init__(self, template: str, exits: Literal["sticky", "rotating"]) -> None:
        parts = urlsplit(template)
        self.is_secure = parts.scheme == "https"
        self.host = parts.hostname or ""
        self.port = parts.port or (443 if self.is_secure else 80)
        self.name = parts.netloc.rpartition("@")[2]
        self.rotates = exits == "rotating"
        self.url = httpcore.URL(scheme=parts.scheme, host=self.host, port=self.port, target="/")
        self._login = parts.username and f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        self._salt = secrets.token_hex()

    def headers_for(self, host: str) -> dict[str, str]:
        """Providers choose the exit by a session's name inside the login."""
        if not self._login:
            return {}
        salt = secrets.token_hex() if self.rotates else self._salt
        session = hashlib.sha256(f"{salt}{host}".encode()).hexdigest()[:8]
        login = self._login.replace("{session}", session).encode()
        return {"Proxy-Authorization": f"Basic {base64.b64encode(login).decode()}"}

    def failed(self, why: str) -> RequestFailed:
        return RequestFailed(say("fetch.proxy_failed", proxy=self.name, why=why), code="proxy_routing_error")
