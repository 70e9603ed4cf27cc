"""The words of `/footnotes library`, as the platforms are told of them."""

from adapters.commands import Option
from config.phrases import say

ACTIONS = ("list", "search", "add", "refresh", "remove", "limit")
WORDS = (
    Option("action", say("library.word_action"), positional=True, choices=ACTIONS),
    Option("library", say("library.word_library"), positional=True, completes=True),
    Option("words", say("library.word_words"), positional=True),
    *(Option(name, say("library.word_file"), kind="file") for name in ("file", "file2", "file3")),
)
