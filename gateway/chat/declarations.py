"""The commands as the platforms are told of them. A typed form ends up as the same text and options."""

from typing import get_args

from adapters.commands import CommandSpec, Option
from config.phrases import say
from gateway.chat.options import OPTIONS
from research.spec import Depth

_FILE_SLOTS = ("file", "file2", "file3")


def _word(name: str, *, required: bool = False, choices: tuple[str, ...] = ()) -> Option:
    description = say(f"commands.word_{name}")
    return Option(
        name, description, positional=True, required=required, choices=choices, completes=name == "run"
    )


_RESEARCH_OPTIONS = (
    _word("question", required=True),
    *(option.declared for option in OPTIONS.values() if option.available),
    *(Option(name, say("commands.option_file"), kind="file") for name in _FILE_SLOTS),
)

# Each subcommand of /footnotes, with the words that follow it.
FOR_MEMBERS: dict[str, tuple[Option, ...]] = {
    "help": (),
    "status": (),
    "runs": (),
    "show": (_word("run"),),
    "cancel": (_word("run"),),
    "whoami": (),
    "link": (_word("code"),),
}
FOR_ADMINS: dict[str, tuple[Option, ...]] = {
    "set": (_word("setting", choices=("language", "timezone", "project")), _word("value")),
    "pair": (_word("code"),),
    "access": (_word("change", choices=("allow", "admin", "revoke", "forget")), _word("who")),
    "audit": (),
    "doctor": (),
}

COMMANDS = (
    CommandSpec(
        "research",
        say("commands.research"),
        subcommands=tuple(
            CommandSpec(depth, say(f"commands.depth_{depth}"), _RESEARCH_OPTIONS) for depth in get_args(Depth)
        ),
    ),
    CommandSpec(
        "footnotes",
        say("commands.footnotes"),
        subcommands=tuple(
            CommandSpec(name, say(f"commands.sub_{name}"), words)
            for name, words in (FOR_MEMBERS | FOR_ADMINS).items()
        ),
    ),
)
