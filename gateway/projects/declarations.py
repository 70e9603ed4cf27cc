"""The words of `/footnotes project`, as the platforms are told of them."""

from adapters.commands import Option
from config.phrases import say

WORDS = (Option("settings", say("project.word_settings"), positional=True),)
