"""What a fake model is asked, and what it can be told to do."""

import json
import re
from dataclasses import dataclass, field

from research.models import Passage

STRING = r'"(?:[^"\\]|\\.)*"'


@dataclass(frozen=True)
class Asked:
    model: str
    system: str
    user: str
    images: list
    """Pairs of media type and bytes."""
    output: str
    """json_schema, json_object or plain."""
    schema: dict | None
    max_tokens: int | None
    body: dict
    headers: dict

    @property
    def shape(self):
        """The name of the pydantic model that is wanted, when its schema was sent."""
        return self.schema and self.schema.get("title")

    @property
    def passages(self):
        found = re.findall(self._passage_pattern, self.user, re.DOTALL)
        return [
            Passage(str(json.loads(name)), json.loads(source or '""'), text) for name, source, text in found
        ]

    @property
    def task(self):
        """All of the message that is not marked as data."""
        return re.sub(self._passage_pattern, "", self.user, flags=re.DOTALL)

    @property
    def _passage_pattern(self):
        marks = re.findall(r"</(p[0-9a-f]+)>", self.system)
        tag = marks[-1] if marks else "(?!)"
        return rf"<{tag} id=(\d+|{STRING})(?: source=({STRING}))?>(.*?)</{tag}>\n"


@dataclass(frozen=True)
class Reply:
    text: str = ""
    ending: str = "whole"
    """whole, cut_off or refused; or, after the text, hang, drop or an `Error`."""
    reasoning: str = ""
    model: str | None = None
    usage: tuple | bool = True
    """Input and output tokens. True counts four characters to a token, and False reports nothing."""
    cost: float | None = None
    pause: float = 0
    """Seconds between the pieces of a stream."""


@dataclass(frozen=True)
class Error:
    kind: str
    """A name from the server's ERRORS, or html (a proxy's 502), hang or drop."""
    message: str | None = None
    headers: dict = field(default_factory=dict)
    status: int | None = None
    """In place of the usual one, as for an error inside a 200."""


def in_turn(*replies):
    """A script that gives these one after another, and then repeats the last."""
    left = list(replies)

    def script(asked):
        reply = left.pop(0) if len(left) > 1 else left[0]
        return reply(asked) if callable(reply) else reply

    return script
