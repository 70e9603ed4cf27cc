"""The chat commands as data, for platforms that want them declared."""

from dataclasses import dataclass
from typing import Literal

from config.phrases import Phrase


@dataclass(frozen=True)
class Option:
    name: str
    description: Phrase
    kind: Literal["text", "integer", "switch", "file"] = "text"
    """A switch reaches the gateway as `on` or `off`, and a file as an attachment."""
    positional: bool = False
    """Its value is typed bare, so it joins the command's text instead of its options."""
    required: bool = False
    choices: tuple[str, ...] = ()
    completes: bool = False
    """`Inbox.complete` suggests values for it."""


@dataclass(frozen=True)
class CommandSpec:
    """A subcommand's name becomes the first word of the command's text."""

    name: str
    description: Phrase
    options: tuple[Option, ...] = ()
    subcommands: tuple["CommandSpec", ...] = ()
