"""Secrets, from the environment, `.env`, or the file that `NAME_FILE` names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from config.errors import ConfigError
from config.phrases import say
from config.redaction import redact
from config.typed_files import read_typed_file


@dataclass(frozen=True, repr=False)
class Secrets:
    """Each secret is read from the variable of the same name in capitals."""

    slack_bot_token: str | None = None
    slack_app_token: str | None = None
    slack_signing_secret: str | None = None
    telegram_bot_token: str | None = None
    telegram_webhook_secret: str | None = None
    discord_bot_token: str | None = None
    footnotes_admin_token: str | None = None
    footnotes_database_url: str | None = None
    footnotes_webhook_secret: str | None = None
    footnotes_secret_key: str | None = None
    openai_api_key: str | None = None
    anthropic_api_key: str | None = None
    openrouter_api_key: str | None = None
    brave_api_key: str | None = None
    tavily_api_key: str | None = None
    firecrawl_api_key: str | None = None
    jina_api_key: str | None = None
    others: Mapping[str, str | None] = field(default_factory=dict, hash=False, kw_only=True)
    """Those that the settings name, such as an endpoint's `key_variable`."""

    @classmethod
    @cache
    def names(cls) -> tuple[str, ...]:
        return tuple(each.name.upper() for each in fields(cls) if not each.kw_only)

    @classmethod
    def read(cls, environment: Mapping[str, str], other_names: Iterable[str] = ()) -> "Secrets":
        keys = {name: _read_one(name, environment) for name in other_names if name not in cls.names()}
        return cls(*(_read_one(name, environment) for name in cls.names()), others=keys)

    def named(self, name: str) -> str | None:
        return getattr(self, name.lower()) if name in self.names() else self.others.get(name)

    def over(self, stored: Mapping[str, str | None]) -> "Secrets":
        """With those that were entered in the panel, wherever the environment gives none."""
        added = {name: value for name, value in stored.items() if value and not self.named(name)}
        usual: dict[str, Any] = {name.lower(): added.pop(name) for name in self.names() if name in added}
        return replace(self, others={**self.others, **added}, **usual)

    def names_set(self) -> list[str]:
        return [name for name in (*self.names(), *self.others) if self.named(name)]

    def values(self) -> list[str]:
        return [value for name in (*self.names(), *self.others) if (value := self.named(name))]

    def redact(self, text: str) -> str:
        return redact(text, self.values())


def _read_one(name: str, environment: Mapping[str, str]) -> str | None:
    value = environment.get(name, "").strip()
    if file := environment.get(f"{name}_FILE"):
        if value:
            raise ConfigError(say("settings.secret_twice", name=name))
        try:
            value = read_typed_file(Path(file).expanduser())
        except ConfigError as error:
            raise ConfigError(say("settings.named_by", name=f"{name}_FILE", why=error.phrase)) from error
    return cleaned(name, value) or None


def cleaned(name: str, typed: str) -> str:
    # Some tools keep the quotes of an environment file, and word processors curl them.
    value = typed.strip().strip("\"'“”‘’")
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise ConfigError(say("settings.secret_malformed", name=name))
    return value
