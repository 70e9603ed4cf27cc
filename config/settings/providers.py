"""Providers that are named or keyed: their allowance, the hosted readers, and MCP servers."""

import re
from collections.abc import Sequence
from functools import partial
from shlex import split
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from config.errors import Invalid
from config.phrases import say
from config.settings.section import Many, Section, WebAddress, written
from config.spelling import suggestion

MCP_PREFIX = "mcp:"
READERS = ("firecrawl", "jina")
_MCP_NAME = r"[a-z0-9][a-z0-9_-]{0,39}"


def known_name(typed: str, names: Sequence[str]) -> str:
    """One of the names, or `mcp:NAME`."""
    name = re.sub(r"\Amcp\s*[:.]\s*", MCP_PREFIX, typed.strip().lower())
    if name in names or re.fullmatch(MCP_PREFIX + _MCP_NAME, name):
        return name
    mend = suggestion(typed, [*names, f"{MCP_PREFIX}NAME"])
    raise Invalid(say("providers.unknown", typed=typed[:60], mend=mend))


def _mcp_name(typed: str) -> str:
    if not re.fullmatch(_MCP_NAME, typed.lower()):
        raise Invalid(say("providers.mcp_bad_name", typed=typed[:60]))
    return typed.lower()


def _variable(typed: str) -> str:
    # What was typed is not repeated, since it may be the secret itself.
    if not re.fullmatch(r"[A-Z][A-Z0-9_]{0,63}", typed.strip()):
        raise Invalid(say("providers.not_a_variable"))
    return typed.strip()


def _words(command: object) -> object:
    try:
        return split(command) if isinstance(command, str) else command
    except ValueError:
        raise Invalid(say("providers.mcp_open_quote")) from None


ReaderName = Annotated[str, written(partial(known_name, names=READERS))]
McpName = Annotated[str, written(_mcp_name)]
_Variable = Annotated[str, written(_variable)]


class ProviderSettings(Section):
    requests_per_run: int = Field(256, ge=0, le=1_000_000)
    """Paid searches and hosted readings that one run may make, with its children. 0 allows none."""
    requests_per_day: int = Field(1024, ge=0, le=1_000_000)
    """Paid searches and hosted readings in one UTC day, by everyone. 0 allows none."""
    firecrawl_url: WebAddress = "https://api.firecrawl.dev"
    """Where Firecrawl's API is."""
    jina_url: WebAddress = "https://r.jina.ai"
    """Where Jina Reader is."""


class McpServerSettings(Section):
    command: Annotated[tuple[str, ...], BeforeValidator(_words)] = ()
    """The program that serves on its standard input and output, with its arguments. No shell runs it."""
    url: WebAddress | None = None
    """The address of a server that speaks streamable HTTP, in place of `command`."""
    tool: str = Field(min_length=1)
    """The one tool that is ever called."""
    argument: str | None = None
    """The tool's argument that takes the query or the page's address. By default `query` or `url`."""
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    """Further arguments, sent with every call."""
    environment: dict[str, str] = Field(default_factory=dict)
    """Variables for the program that are no secret."""
    secrets: Many[_Variable] = ()
    """The names of the secrets that the program gets as variables. It gets no other."""
    bearer: _Variable | None = None
    """The name of the secret that is sent to `url` as a bearer token."""
    paid: bool = True
    """Count each call as a paid request."""
    silence_seconds: float = Field(8, gt=0, le=300)
    """Time for which the server may give no sign of life before the next provider is tried."""

    @property
    def secret_names(self) -> tuple[str, ...]:
        return (self.bearer,) if self.bearer else self.secrets

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise Invalid(say("providers.mcp_command_or_url"))
        if (self.secrets or self.environment) if self.url else self.bearer:
            raise Invalid(say("providers.mcp_mixed_secrets"))
        return self
