"""Reads a message as Discord's client shows it and as its server decides whom to notify."""

import re

import regex

from tests.fakes.chat import Seen, SeenButton, SeenLink

SUPPRESS_EMBEDS = 4
_INLINE = r"""
      \*\*(?P<styled>(?:\\.|[^\\])+?)\*\*(?!\*)
    | __(?P<styled>(?:\\.|[^\\])+?)__(?!_)
    | \*(?=\S)(?P<styled>(?:\\.|\*\*|[^*\\])+?)\*(?!\*)
    | \b_(?P<styled>(?:\\.|__|[^_\\])+?)_\b
    | ~~(?P<styled>.+?)~~ | \|\|(?P<styled>.+?)\|\|
    | (?P<fence>`+)(?P<code>.*?[^`])(?P=fence)(?!`)
    | (?P<picture><t:-?\d+(?::\w)?> | <a?:\w+:\d+> | <\#\d+> | </[\w ]+:\d+> | :(?:smile|warning|\+1):)
"""
_MESSAGE = r"""
      \\(?P<escaped>[^0-9A-Za-z\s])
    | ```(?:[\w+.-]*\n)?(?P<block>.+?)\n?```
    | ^(?P<marker>\#{1,3}\ |-\#\ |\ *>\ |\ *>>>\ |\ *[-*]\ |\ *\d+\.\ )
    | \[(?P<label>(?:\[[^\]]*\]|[^\[\]])*)\]\(\s*<?(?P<target>https?://[^\s>)]+)>?\s*\)
    | <(?P<quiet>[a-z]+://[^\s>]+)>
    | (?P<bare>(?:https?|steam)://[^\s<]+[^<.,:;"')\]\s]|discord(?:\.gg|(?:app)?\.com/invite)/\w+)
    | <@[!&]?(?P<mention>\d+)>
    |
"""
_FLAGS = regex.VERBOSE | regex.DOTALL | regex.MULTILINE
_IN_LABEL, _IN_MESSAGE = regex.compile(_INLINE, _FLAGS), regex.compile(_MESSAGE + _INLINE, _FLAGS)
_BREAKS_A_LINK = regex.compile(r"https?://|<[@#]|@everyone|@here|\p{Emoji_Presentation}")


def seen(body, files=()):
    reader = _Reader()
    text = reader.read((body.get("content") or "").strip(), _IN_MESSAGE)
    return Seen(
        text=text,
        links=tuple(reader.links),
        mentions=_notified(body),
        previews=() if (body.get("flags") or 0) & SUPPRESS_EMBEDS else tuple(reader.unfurling),
        code_blocks=tuple(reader.code_blocks),
        buttons=tuple(SeenButton(each["label"], each["custom_id"]) for each in buttons_of(body)),
        files=tuple(files),
    )


def buttons_of(body):
    return [button for row in body.get("components") or () for button in row["components"]]


def _notified(body):
    """The server goes by the raw text: neither a backslash nor a code span is known to stop it."""
    allowed = body.get("allowed_mentions") or {"parse": ["users", "roles", "everyone"]}
    parsed, found = allowed.get("parse") or (), []
    for match in re.finditer(r"<@([!&]?)(\d+)>|@everyone|@here", body.get("content") or ""):
        kind = "everyone" if not match[2] else "roles" if match[1] == "&" else "users"
        if kind in parsed or match[2] in (allowed.get(kind) or ()):
            found.append(match[2] or match[0])
    return tuple(dict.fromkeys(found))


class _Reader:
    def __init__(self):
        self.links, self.unfurling, self.code_blocks = [], [], []

    def read(self, text, grammar, *, opens_a_line=True):
        if opens_a_line:
            return grammar.sub(lambda match: self._shown(match, grammar), text)
        return self.read(f"\0{text}", grammar)[1:]

    def _shown(self, match, grammar):
        found = {name: value for name, value in match.groupdict().items() if value is not None}
        match found:
            case {"escaped": character}:
                return character
            case {"block": code}:
                self.code_blocks.append(_unparted(code))
                return _unparted(code)
            case {"code": code, "fence": fence}:
                return _unparted(code.removeprefix(" ").removesuffix(" ") if len(fence) > 1 else code)
            case {"marker": marker}:
                return "• " if marker.strip() in "-*" else ""
            case {"styled": inner}:
                at_line_start = match.string[: match.start()].rpartition("\n")[2] == ""
                return self.read(inner, grammar, opens_a_line=at_line_start)
            case {"label": label, "target": url}:
                if _BREAKS_A_LINK.search(label):
                    return match[0]
                return self._link(self.read(label, _IN_LABEL), url, unfurls="(<" not in match[0])
            case {"quiet": url} | {"bare": url}:
                return self._link(url, url, unfurls="bare" in found)
            case {"mention": someone}:
                return f"@{someone}"
        return "\ufffc"

    def _link(self, label, url, *, unfurls):
        self.links.append(SeenLink(label, url))
        self.unfurling += [url] * unfurls
        return label


def _unparted(code):
    """A zero-width space between backticks cannot be seen."""
    return re.sub("(?<=`)\u200b(?=`)", "", code)
