"""What one robots.txt allows one bot."""

import re

from protego import Protego

LONGEST_DELAY_SECONDS = 60
_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent\b[ \t]*:?[ \t]*(\*(?![^\s#])|[\w-]*).*", re.I | re.M)
_US, _OTHERS = "this-bot", "another-bot"


class Rules:
    def __init__(self, content: bytes, bot: str) -> None:
        def whole_token(line: re.Match[str]) -> str:
            token = line[1].lower()
            return f"User-agent: {'*' if token == '*' else _US if token == bot.lower() else _OTHERS}"

        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="replace"))
        # Protego would give us the group of any name that ours begins with, and not that of `Name/1.0`.
        self._parsed = Protego.parse(_AGENT_LINE.sub(whole_token, text))

    def allow(self, url: str) -> bool:
        return self._parsed.can_fetch(url, _US)

    @property
    def delay(self) -> float:
        return min(self._parsed.crawl_delay(_US) or 0, LONGEST_DELAY_SECONDS)

    @property
    def sitemaps(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._parsed.sitemaps))
