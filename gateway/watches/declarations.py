"""`/watch` as the platforms are told of it."""

from typing import get_args

from adapters.commands import CommandSpec, Option
from config.phrases import say
from gateway.chat.options import OPTIONS
from research.spec import Depth


def _word(name: str, *, completes: bool = False) -> Option:
    return Option(name, say(f"watch.word_{name}"), positional=True, required=True, completes=completes)


_EVERY = Option("every", say("watch.option_every"))
_DEPTH = Option("depth", say("watch.option_depth"), positional=True, choices=get_args(Depth))
_OF_A_TOPIC = ("in", "site", "sources", "lang", "provider", "budget", "model", "plan", "web")
SUBCOMMANDS: dict[str, tuple[Option, ...]] = {
    "run": (_word("run", completes=True),),
    "crawls": (),
    "site": (_word("url"), _EVERY, Option("pages", say("commands.option_pages"), kind="integer")),
    "research": (_DEPTH, _word("question"), _EVERY, *(OPTIONS[name].declared for name in _OF_A_TOPIC)),
    "list": (),
    "stop": (_word("id"),),
    "resume": (_word("id"),),
}

WATCH = CommandSpec(
    "watch",
    say("watch.command"),
    subcommands=tuple(
        CommandSpec(name, say(f"watch.sub_{name}"), words) for name, words in SUBCOMMANDS.items()
    ),
)
