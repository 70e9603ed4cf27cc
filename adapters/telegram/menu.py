"""The list of commands that Telegram offers after a slash."""

from collections.abc import Sequence

import structlog

from adapters.commands import CommandSpec
from adapters.telegram.api import Api
from adapters.text import shortened
from config.phrases import LANGUAGES

_LONGEST_DESCRIPTION = 256

log = structlog.get_logger()


async def publish_menu(api: Api, commands: Sequence[CommandSpec]) -> None:
    """Typed commands work without the menu, so a failure stops nothing."""
    for language in LANGUAGES:
        menu = [
            (each.name, shortened(each.description.render(language), _LONGEST_DESCRIPTION))
            for each in commands
        ]
        try:
            # The list without a language is the one that all other readers get.
            await api.bot.set_my_commands(menu, language_code=None if language == "en" else language)
        except Exception as error:  # noqa: BLE001
            log.warning("could not set Telegram's command menu", language=language, why=str(api.why(error)))
