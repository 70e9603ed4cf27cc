"""Keeps secrets out of logs, errors, receipts and reports."""

import re
from collections.abc import Iterable

MASK = "[redacted]"
_SHORTEST_SECRET = 6  # masking anything shorter would shred ordinary words
_SECRET_SHAPES = re.compile(
    r"""
      xox[a-z]-[\w-]+ | xapp-[\w-]+             # Slack tokens
    | (?<=/bot)\d+(?::|%3A)[\w-]+               # Telegram's token, which is in every URL
    | \b\d{5,}:[\w-]{30,}
    | \b[\w-]{23,28}\.[\w-]{6,7}\.[\w-]{27,}    # Discord's token
    | \bfnt_[0-9a-z]{40}                       # a token that we issued
    | (?<=Bearer\ )[\w.~+/=-]{8,}
    | (?<=://)[^/\s:@]*:[^/\s]*(?=@)            # user and password in a URL
    """,
    re.VERBOSE,
)


def redact(text: str, known: Iterable[str] = ()) -> str:
    for secret in sorted(known, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return _SECRET_SHAPES.sub(MASK, text)
