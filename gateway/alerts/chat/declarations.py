"""The words that follow each command, for platforms that want them declared."""

from adapters.commands import Option
from config.phrases import say


def _word(name: str, *choices: str) -> Option:
    return Option(name, say(f"routing.word_{name}"), positional=True, choices=choices)


FOR_MEMBERS: dict[str, tuple[Option, ...]] = {"notify": (_word("wish"),)}
FOR_ADMINS: dict[str, tuple[Option, ...]] = {
    "route": (_word("action", "add", "list", "test", "explain", "remove"), _word("what")),
    "silence": (_word("time"), _word("which")),
    "receipts": (_word("of"),),
}
