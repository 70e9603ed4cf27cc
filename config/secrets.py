"""Secrets, from the environment, `.env`, or the file that `NAME_FILE` names."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from config.errors import ConfigError
from config.phrases import say
from config.redaction import redact
from config.typed_files import read_typed_file


@dataclass(frozen=True, repr=False)
class Secrets:
    """Each field is read from the variable of the same name in capitals."""

    slack_bot_token: str | None = None
    slack_app_token: str | None = None
    slack_signing_secret: str | None = None
    telegram_bot_token: str | None = None
    telegram_webhook_secret: str | None = None
    discord_bot_token: str | None = None
    footnotes_admin_token: str | None = None
    footnotes_database_url: str | None = None
    openai_api_key: str | None = None
    anthropic_api_key: str | None = None
    openrouter_api_key: str | None = None
    brave_api_key: str | None = None
    tavily_api_key: str | None = None
    firecrawl_api_key: str | None = None
    jina_api_key: str | None = None

    @classmethod
    def names(cls) -> list[str]:
        return [each.name.upper() for each in fields(cls)]

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> "Secrets":
        return cls(*(_read_one(name, environment) for name in cls.names()))

    def names_set(self) -> list[str]:
        return [name for name in self.names() if getattr(self, name.lower())]

    def redact(self, text: str) -> str:
        return redact(text, (getattr(self, name.lower()) for name in self.names_set()))


def _read_one(name: str, environment: Mapping[str, str]) -> str | None:
    value = environment.get(name, "").strip()
    if file := environment.get(f"{name}_FILE"):
        if value:
            raise ConfigError(say("settings.secret_twice", name=name))
        value = read_typed_file(Path(file).expanduser()).strip()
    # Some tools keep the quotes of an environment file, and word processors curl them.
    value = value.strip("\"'“”‘’")
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise ConfigError(say("settings.secret_malformed", name=name))
    return value or None
