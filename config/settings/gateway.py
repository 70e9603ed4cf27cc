"""The gateway process: its server, its logs, who may use it, and its queue of runs."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from config.addresses import access_entry
from config.errors import Invalid
from config.phrases import Language, say
from config.settings.section import Many, Section, TimeZone, WebAddress, WrittenAccount, written


class ServerSettings(Section):
    listen: str = "127.0.0.1:8470"
    """Host and port of the HTTP server."""
    public_url: WebAddress | None = None
    """Where people and platforms reach this server: for links to the panel, and for webhooks."""
    shared_link_days: int = Field(7, ge=0, le=365)
    """How long a link that opens one report works. 0: there are no such links."""
    lease_seconds: float = Field(15, ge=2, le=300)
    """On PostgreSQL, how long a gateway or worker may be silent before the others take over from it."""

    @field_validator("listen", mode="before")
    @classmethod
    def _has_host_and_port(cls, listen: object) -> str:
        host, _, port = str(listen).strip().rpartition(":")
        if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
            raise Invalid(say("settings.bad_listen", typed=str(listen)))
        return f"{host}:{port}"

    @property
    def host_and_port(self) -> tuple[str, int]:
        host, _, port = self.listen.rpartition(":")
        return host.strip("[]"), int(port)


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] | None = None
    """The least level that is logged. Unset: `info` under `serve`, `error` elsewhere."""
    format: Literal["text", "json"] = "text"
    """Lines for people, or one JSON object a line."""


class AccessSettings(Section):
    admins: Many[WrittenAccount] = ()
    """People who manage the bot."""
    allow: Many[Annotated[str, written(access_entry)]] = ()
    """People, channels, Slack workspaces, Discord servers or roles. `slack:*` is everyone there."""


class ChatSettings(Section):
    language: Language = "en"
    """The language of the bot's own messages, until a channel sets its own."""
    timezone: TimeZone = "UTC"
    """The time zone of times in messages, until a channel sets its own."""
    active_runs: int = Field(2, ge=1, le=100)
    """Runs that one person may have queued or running."""
    runs_per_hour: int = Field(30, ge=1, le=10_000)
    """Runs that one person may start in an hour."""


class RunSettings(Section):
    at_once: int = Field(4, ge=1, le=64)
    """Runs that one process works at the same time."""
    in_gateway: bool = True
    """On PostgreSQL, whether a gateway works runs too, or leaves them all to workers."""
    waiting: int = Field(32, ge=0, le=10_000)
    """Runs that may wait for their turn."""
    auto_resume: bool = True
    """After a restart, a run goes on by itself unless a paid call is in doubt."""
    shutdown_seconds: float = Field(25, ge=0, le=600)
    """Time that paid calls get to finish when the gateway is told to stop."""
    plan_gate: Literal["deep", "always", "never"] = "deep"
    """Which plans wait for approval: those of deep runs and swarms that use a model, all, or none."""
    second_reviewer: bool = False
    """A report that waits for review must be approved by an admin other than its asker."""
