"""The `name:value` options of chat commands. What a value means is the request's business."""

import re
from dataclasses import dataclass
from typing import Literal

from adapters.commands import Option
from config.phrases import say
from config.settings.search import PROVIDERS

_SWITCH = "on|off|yes|no|true|false"
_COMPLETED = ("in", "model", "playbook")


@dataclass(frozen=True)
class ChatOption:
    name: str
    looks_like: str | None = None
    """The shape of its values, by which a mistyped option is told from a word of the question."""
    kind: Literal["text", "integer", "switch"] = "text"
    choices: tuple[str, ...] = ()

    @property
    def declared(self) -> Option:
        description = say(f"commands.option_{self.name}")
        return Option(
            self.name, description, self.kind, choices=self.choices, completes=self.name in _COMPLETED
        )

    def could_take(self, value: str) -> bool:
        shape = {"integer": r"\d+", "switch": _SWITCH}.get(
            self.kind, self.looks_like or "|".join(self.choices)
        )
        return bool(shape and re.fullmatch(shape, value, re.IGNORECASE))


OPTIONS = {
    option.name: option
    for option in (
        ChatOption("in"),
        ChatOption("site", r"(https?://)?[\w-]+(\.[\w-]+)+/?"),
        ChatOption("sources", kind="integer"),
        ChatOption("lang", r"[a-z]{2}"),
        ChatOption("rounds", kind="integer"),
        ChatOption("time", r"\d+[smh]"),
        ChatOption("provider", "|".join(PROVIDERS)),
        ChatOption("files"),
        ChatOption("format", choices=("html", "docx", "md", "json", "bib")),
        ChatOption("web", kind="switch"),
        ChatOption("thin", kind="switch"),
        ChatOption("offline", kind="switch"),
        ChatOption("budget", r"\$?[\d.]+"),
        ChatOption("plan", kind="switch"),
        ChatOption("review", kind="switch"),
        ChatOption("model"),
        ChatOption("mode", choices=("arxiv", "novel")),
        ChatOption("story", choices=("fiction", "nonfiction")),
        ChatOption("category"),
        ChatOption("playbook"),
        ChatOption("workers", kind="integer"),
    )
}
