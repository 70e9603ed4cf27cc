"""The chat commands as Discord's application commands, and an invocation of one as a `Command`."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

import discord
from discord import AppCommandOptionType as Kind

from adapters.commands import CommandSpec, Option
from adapters.discord.bot import Bot
from adapters.discord.failures import INVALID_BODY
from adapters.discord.markdown import without_markup
from adapters.discord.transport import Json
from adapters.inbound import Command
from adapters.port import Host
from adapters.text import shortened
from config.phrases import LANGUAGES

MAX_CHOICES = 25
MAX_CHOICE_LENGTH = 100
_MAX_DESCRIPTION = 100
_PUBLISHED = "discord.commands"
_KINDS = {"text": Kind.string, "integer": Kind.integer, "switch": Kind.boolean, "file": Kind.attachment}
_NESTING = (Kind.subcommand.value, Kind.subcommand_group.value)
_SLASH_COMMAND: Json = {"type": 1, "contexts": [0, 1]}  # in servers, and in direct chats with the bot
_TRANSLATIONS = tuple(language for language in LANGUAGES if language != "en")


async def publish(bot: Bot, host: Host) -> None:
    """Overwrite the commands if they changed. Discord caps how many may be created in a day."""
    application = str(bot.application_id)
    wanted = definitions(host.commands, _TRANSLATIONS)
    digest = hashlib.sha256(json.dumps([bot.api_url, application, wanted]).encode()).hexdigest()
    if await host.state.get(_PUBLISHED) == digest:
        return
    path = "/applications/{application_id}/commands"
    try:
        await bot.call("PUT", path, wanted, application_id=application)
    except discord.HTTPException as error:
        if error.code != INVALID_BODY:
            raise
        # Arabic is a locale in Discord's API description but not in its SDKs, so it may be turned down.
        await bot.call("PUT", path, definitions(host.commands, ()), application_id=application)
    await host.state.set(_PUBLISHED, digest)


def definitions(commands: Sequence[CommandSpec], locales: Sequence[str]) -> list[Json]:
    return [_command(each, (), locales) | _SLASH_COMMAND for each in commands]


def _command(command: CommandSpec, inherited: tuple[Option, ...], locales: Sequence[str]) -> Json:
    # Discord takes either subcommands or options, so a command's options pass to its subcommands.
    own = (*command.options, *inherited)
    if command.subcommands:
        options = [_command(each, own, locales) for each in command.subcommands]
    else:
        required_first = sorted(own, key=lambda option: not option.required)
        options = [_described(each, locales) | _field(each) for each in required_first]
    kind = Kind.subcommand_group if command.subcommands else Kind.subcommand
    return _described(command, locales) | {"type": kind.value, "options": options}


def _described(named: CommandSpec | Option, locales: Sequence[str]) -> Json:
    def text(language: str) -> str:
        return shortened(named.description.render(language).replace("`", ""), _MAX_DESCRIPTION)

    translated = {"description_localizations": {each: text(each) for each in locales}} if locales else {}
    return {"name": named.name, "description": text("en"), **translated}


def _field(option: Option) -> Json:
    field: Json = {"type": _KINDS[option.kind].value, "required": option.required}
    if option.kind in ("text", "integer") and 0 < len(option.choices) <= MAX_CHOICES:
        value = int if option.kind == "integer" else str
        field["choices"] = [{"name": choice, "value": value(choice)} for choice in option.choices]
    elif option.completes:
        field["autocomplete"] = True
    return field


@dataclass(frozen=True)
class Invocation:
    """What was filled in, with Discord's nesting of subcommands undone."""

    path: tuple[str, ...]
    fields: tuple[Json, ...]

    @classmethod
    def read(cls, data: Json) -> "Invocation":
        path, fields = [data["name"]], data.get("options") or []
        while fields and fields[0].get("type") in _NESTING:
            path.append(fields[0]["name"])
            fields = fields[0].get("options") or []
        return cls(tuple(path), tuple(fields))

    @property
    def files(self) -> list[str]:
        return [str(each["value"]) for each in self.fields if each.get("type") == Kind.attachment.value]

    @property
    def focused(self) -> Json:
        return next(each for each in self.fields if each.get("focused"))

    def command(self, declared: Sequence[CommandSpec]) -> Command:
        values = {
            each["name"]: _as_typed(each["value"])
            for each in self.fields
            if each.get("type") != Kind.attachment.value
        }
        # Discord lists fields in the order in which they were filled. The declaration has the right one.
        bare = [
            values.pop(each.name)
            for each in self._options(declared)
            if each.positional and each.name in values
        ]
        return Command(self.path[0], " ".join(filter(None, [*self.path[1:], *bare])), values)

    def _options(self, declared: Sequence[CommandSpec]) -> tuple[Option, ...]:
        options: tuple[Option, ...] = ()
        for name in self.path:
            if not (command := next((each for each in declared if each.name == name), None)):
                break
            options, declared = (*command.options, *options), command.subcommands
        return options


def _as_typed(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return without_markup(str(value))
