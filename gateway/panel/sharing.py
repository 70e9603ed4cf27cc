"""Links that open one report, read-only, until they expire. They are signed, and never stored.

A chat message is stored before it is sent, so it holds a blank where the signature goes. The outbox has
the blank filled in on the way out, and the database alone opens nothing.
"""

import hmac
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from adapters.outbound import Part
from config.clock import Clock
from config.errors import NotFound
from config.ids import RunId
from config.loading import Configuration
from config.phrases import say
from config.settings.gateway import ServerSettings

PATH = "/panel/shared"
_BLANK = "0" * 40  # as long as what replaces it, so that the message still fits
_TICKET = re.compile(r"([0-9a-f]{8})([0-9a-f]{32})")


def address_of(server: ServerSettings) -> str:
    """Where people reach the panel, without a path."""
    if server.public_url:
        return server.public_url.rstrip("/")
    host, _, port = server.listen.rpartition(":")
    return f"http://{'localhost' if host in ('0.0.0.0', '[::]') else host}:{port}"


def unsigned_link(server: ServerSettings, run_id: RunId) -> str | None:
    is_offered = server.public_url and server.shared_link_days
    return f"{address_of(server)}{PATH}/{run_id}/{_BLANK}" if is_offered else None


@dataclass(frozen=True)
class SharedLinks:
    configuration: Configuration
    clock: Clock

    @property
    def lifetime(self) -> timedelta:
        return timedelta(days=self.configuration.settings.server.shared_link_days)

    def path(self, run_id: RunId) -> str:
        until = f"{int((self.clock.now() + self.lifetime).timestamp()):08x}"
        return f"{PATH}/{run_id}/{until}{self._signature(run_id, until)}"

    def expiry(self, run_id: str, ticket: str) -> datetime:
        """Raises unless the ticket is ours, for this run, and still good."""
        parts = _TICKET.fullmatch(ticket)
        if self.lifetime and parts and hmac.compare_digest(parts[2], self._signature(run_id, parts[1])):
            until = datetime.fromtimestamp(int(parts[1], 16), UTC)
            if self.clock.now() < until:
                return until
        raise NotFound(say("panel.shared_link_ended"))

    def signed(self, part: Part, run_id: RunId) -> Part:
        """Only the blank of the message's own run: one that somebody typed gets them no other report."""
        blank, text = f"{PATH}/{run_id}/{_BLANK}", json.dumps(part.body)
        return Part(json.loads(text.replace(blank, self.path(run_id)))) if blank in text else part

    def _signature(self, run_id: str, until: str) -> str:
        key = self.configuration.key.derive("shared links")
        return hmac.new(key, f"{run_id} {until}".encode(errors="replace"), "sha256").hexdigest()[:32]
