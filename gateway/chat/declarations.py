"""The commands as the platforms are told of them. A typed form ends up as the same text and options."""

from typing import get_args

from adapters.commands import CommandSpec, Option
from config.phrases import say
from gateway.alerts.chat import declarations as alerts
from gateway.chat.options import OPTIONS
from gateway.libraries import declarations as libraries
from gateway.projects import declarations as projects
from gateway.watches.declarations import WATCH
from research.spec import Depth


def _word(name: str, *, required: bool = False, choices: tuple[str, ...] = ()) -> Option:
    description = say(f"commands.word_{name}")
    return Option(
        name, description, positional=True, required=required, choices=choices, completes=name == "run"
    )


def _options(*but: str) -> tuple[Option, ...]:
    return tuple(option.declared for name, option in OPTIONS.items() if name not in but)


_FILES = tuple(Option(name, say("commands.option_file"), kind="file") for name in ("file", "file2"))
_RESEARCH = (_word("question", required=True), *_options("workers"), *_FILES)
_SWARM = _options("mode", "story", "category", "rounds", "thin")
_CRAWL = (
    _word("url", required=True),
    *(Option(name, say(f"commands.option_{name}"), kind="integer") for name in ("pages", "depth")),
    Option("into", say("commands.option_into"), completes=True),
)

# Each subcommand of /footnotes, with the words that follow it.
FOR_MEMBERS: dict[str, tuple[Option, ...]] = {
    "help": (),
    "status": (),
    "runs": (),
    "show": (_word("run"),),
    "cancel": (_word("run"),),
    "resume": (_word("run"),),
    "approve": (_word("run"),),
    "whoami": (),
    "link": (_word("code"),),
    "panel": (),
    "token": (_word("action", choices=("list", "new", "revoke")), _word("label")),
    "library": libraries.WORDS,
    "project": projects.WORDS,
    **alerts.FOR_MEMBERS,
}
FOR_ADMINS: dict[str, tuple[Option, ...]] = {
    "set": (_word("setting", choices=("language", "timezone", "project", "model")), _word("value")),
    "pair": (_word("code"),),
    "access": (_word("change", choices=("allow", "admin", "revoke", "forget")), _word("who")),
    **alerts.FOR_ADMINS,
    "audit": (),
    "doctor": (),
}

COMMANDS = (
    CommandSpec(
        "research",
        say("commands.research"),
        subcommands=tuple(
            CommandSpec(depth, say(f"commands.depth_{depth}"), _RESEARCH) for depth in get_args(Depth)
        ),
    ),
    CommandSpec(
        "swarm",
        say("commands.swarm"),
        subcommands=(
            CommandSpec(
                "research", say("commands.swarm_research"), (_word("question", required=True), *_SWARM)
            ),
            CommandSpec("compare", say("commands.swarm_compare"), (_word("what", required=True), *_SWARM)),
        ),
    ),
    CommandSpec("crawl", say("commands.crawl"), _CRAWL),
    WATCH,
    CommandSpec(
        "footnotes",
        say("commands.footnotes"),
        subcommands=tuple(
            CommandSpec(name, say(f"commands.sub_{name}"), words)
            for name, words in (FOR_MEMBERS | FOR_ADMINS).items()
        ),
    ),
)
