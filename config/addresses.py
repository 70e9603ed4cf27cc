"""How people and places are written: `slack:U012AB3CD`, `telegram:-100123/7`, `terminal`."""

import re
from dataclasses import dataclass, replace

from config.errors import Invalid
from config.phrases import say
from config.spelling import suggestion

TERMINAL = "terminal"
_ID_FORMS = {
    "slack": re.compile(r"[A-Z][A-Z0-9]+"),
    "telegram": re.compile(r"-?[0-9]+"),
    "discord": re.compile(r"[0-9]+"),
}
PLATFORMS = tuple(_ID_FORMS)


@dataclass(frozen=True)
class Account:
    """One person on one platform. Doors that are no platform have accounts too: `api:admin`."""

    platform: str
    user: str

    @classmethod
    def parse(cls, text: str) -> "Account":
        platform, user = _split(text)
        return cls(platform, _checked(platform, user.removeprefix("@"), text))

    @classmethod
    def stored(cls, text: str) -> "Account":
        platform, _, user = text.partition(":")
        return cls(platform, user)

    @property
    def direct(self) -> "Address":
        """Where a direct message to this person goes."""
        return Address(TERMINAL) if self.platform == TERMINAL else Address(self.platform, f"@{self.user}")

    def __str__(self) -> str:
        return f"{self.platform}:{self.user}"


@dataclass(frozen=True)
class Address:
    """A chat, or a topic in one: a Telegram forum topic or a Discord thread."""

    platform: str
    chat: str = ""
    topic: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Address":
        if text.strip().lower() == TERMINAL:
            return cls(TERMINAL)
        platform, place = _split(text)
        if place.startswith("@"):
            return Account.parse(text).direct
        chat, _, topic = place.partition("/")
        if topic and (platform == "slack" or not topic.isdecimal()):
            raise Invalid(say(f"settings.bad_{platform}_id", typed=text))
        return cls(platform, _checked(platform, chat, text), topic or None)

    @classmethod
    def stored(cls, text: str) -> "Address":
        platform, _, place = text.partition(":")
        chat, _, topic = place.partition("/")
        return cls(platform, chat, topic or None)

    @property
    def person(self) -> str | None:
        """The user id, when this stands for a direct message whose chat the adapter must open."""
        return self.chat[1:] if self.chat.startswith("@") else None

    @property
    def whole_chat(self) -> "Address":
        return replace(self, topic=None)

    def __str__(self) -> str:
        place = f"{self.chat}/{self.topic}" if self.topic else self.chat
        return f"{self.platform}:{place}" if place else self.platform


def access_entry(text: str) -> str:
    """An entry of an access list in its one spelling: an id, or `platform:*` for everyone."""
    platform, name = _split(text)
    return f"{platform}:*" if name == "*" else str(Account.parse(text))


def _split(text: str) -> tuple[str, str]:
    platform, colon, rest = (each.strip() for each in text.partition(":"))
    if not colon:
        raise Invalid(say("settings.no_platform", typed=text))
    if platform.lower() not in PLATFORMS:
        raise Invalid(say("settings.unknown_platform", typed=platform, mend=suggestion(platform, PLATFORMS)))
    return platform.lower(), rest


def _checked(platform: str, name: str, typed: str) -> str:
    # Word processors turn the minus of a Telegram group's id into a dash.
    name = re.sub("^[\u2010-\u2014\u2212]", "-", name)
    if not _ID_FORMS[platform].fullmatch(name):
        raise Invalid(say(f"settings.bad_{platform}_id", typed=typed))
    return name
